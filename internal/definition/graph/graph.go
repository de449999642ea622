// Package graph compiles steps that need each other to a state machine.
//
// States Language has no edges between branches, only Parallel states within sequences. So a graph
// is cut into stages, each a Parallel state with a branch for every group of steps that needs nothing
// of the others; a group of several steps is cut likewise. Each step's branch catches its error and
// gives it as its output, so that only the steps that need it are skipped. The first failure is
// raised at the end. The states that are not steps start with ~.
package graph

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"tarn/internal/diag"
)

// Step is one task, and what it waits for.
type Step struct {
	Action
	Needs   []string
	Retry   Retry
	Final   []string      // the errors after which it is not tried again
	Timeout time.Duration // of each attempt; 0 is none
	// OnSuccess and OnFailure run after its last attempt.
	OnSuccess, OnFailure []Action
	OnSkip               []Action // run in its place, if a step that it needs did not succeed
	At                   diag.Place
}

// Action is a Task state. One that follows a failure finds $.failure.Step, .Error and
// .Cause in its input. The failure of one that is no step changes nothing else.
type Action struct {
	Name       string // unique, and not starting with ~
	Resource   string
	Parameters any
}

// Retry says how often a step is tried.
type Retry struct {
	Attempts int // the first included
	Delay    time.Duration
	Backoff  float64 // 0 is 1
}

// Graph is steps, and what follows them all.
type Graph struct {
	Steps                []Step
	OnSuccess, OnFailure []Action
}

type object = map[string]any

// Machine returns the definition, in Amazon States Language. Its input must be an object.
func (g Graph) Machine() ([]byte, error) {
	if err := g.check(); err != nil {
		return nil, err
	}
	const ended = "~ended"
	c := &compiler{outcomes: map[string]string{}}
	start, states, _ := c.sequence(g.Steps, ended, 0)
	var failures []any
	for _, step := range slices.Concat(inWaves(g.Steps)...) {
		outcome, raise := "$"+c.outcomes[step.Name], "~raise "+step.Name
		failures = append(failures, object{"Variable": outcome + ".failure", "IsPresent": true, "Next": raise})
		states[raise] = object{"Type": "Pass", "InputPath": outcome, "Next": first(g.OnFailure, "~failed")}
	}
	states[ended] = object{"Type": "Choice", "Choices": failures, "Default": first(g.OnSuccess, "~succeeded")}
	maps.Copy(states, chain(g.OnSuccess, "~succeeded"))
	maps.Copy(states, chain(g.OnFailure, "~failed"))
	states["~succeeded"] = object{"Type": "Pass", "Result": object{}, "End": true}
	states["~failed"] = object{"Type": "Fail", "ErrorPath": "$.failure.Error", "CausePath": "States.Format('step {}: {}', $.failure.Step, $.failure.Cause)"}
	return json.Marshal(object{"StartAt": start, "States": states})
}

type compiler struct {
	stages   int
	outcomes map[string]string // where each step's is, in the data of the sequence that is being compiled
}

// sequence returns states that run some steps and go on to last, and the parameters that pick out what they have added to the data.
func (c *compiler) sequence(steps []Step, last string, depth int) (start string, states, added object) {
	states, added = object{}, object{}
	previous := object{}
	for _, groups := range inStages(steps, depth) {
		c.stages++
		name, key := fmt.Sprint("~stage ", c.stages), fmt.Sprint("stage", c.stages)
		var branches []any
		for i, group := range groups {
			branches = append(branches, c.group(group, depth))
			for _, step := range group {
				c.outcomes[step.Name] = fmt.Sprintf(".%s[%d]%s", key, i, c.outcomes[step.Name])
			}
		}
		state := object{"Type": "Parallel", "Branches": branches, "ResultPath": "$." + key, "Next": last}
		previous["Next"] = name
		start, previous = cmp.Or(start, name), state
		states[name], added[key+".$"] = state, "$."+key
	}
	return start, states, added
}

// group returns a branch whose output has the outcomes of its own steps alone.
func (c *compiler) group(steps []Step, depth int) object {
	if len(steps) == 1 {
		return steps[0].branch(c.outcomes)
	}
	gather := fmt.Sprint("~gather ", c.stages+1)
	start, states, added := c.sequence(steps, gather, depth+1)
	states[gather] = object{"Type": "Pass", "Parameters": added, "End": true}
	return object{"StartAt": start, "States": states}
}

func first(actions []Action, otherwise string) string {
	if len(actions) == 0 {
		return otherwise
	}
	return actions[0].Name
}

func (a Action) state(next string) object {
	state := object{"Type": "Task", "Resource": a.Resource, "ResultPath": nil, "Next": next}
	if a.Parameters != nil {
		state["Parameters"] = a.Parameters
	}
	return state
}

func catchAll(next string, resultPath any) []object {
	return []object{{"ErrorEquals": []string{"States.ALL"}, "ResultPath": resultPath, "Next": next}}
}

func chain(actions []Action, last string) object {
	states := object{}
	for i, action := range actions {
		next := first(actions[i+1:], last)
		state := action.state(next)
		state["Catch"], states[action.Name] = catchAll(next, nil), state
	}
	return states
}

// Seconds rounds a duration up to what States Language can wait for.
func Seconds(d time.Duration) int { return max(int(math.Ceil(d.Seconds())), 1) }

func (s Step) branch(outcomes map[string]string) object {
	done, caught, failed, skipped := "~done "+s.Name, "~caught "+s.Name, "~failed "+s.Name, "~skipped "+s.Name
	task := s.state(first(s.OnSuccess, done))
	task["Catch"] = catchAll(caught, "$")
	if s.Timeout > 0 {
		task["TimeoutSeconds"] = Seconds(s.Timeout)
	}
	if r := s.Retry; r.Attempts > 1 {
		var retriers []object
		if len(s.Final) > 0 {
			retriers = append(retriers, object{"ErrorEquals": s.Final, "MaxAttempts": 0})
		}
		task["Retry"] = append(retriers, object{"ErrorEquals": []string{"States.ALL"}, "MaxAttempts": r.Attempts - 1, "IntervalSeconds": Seconds(r.Delay), "BackoffRate": max(r.Backoff, 1)})
	}
	states := object{
		s.Name: task,
		done:   object{"Type": "Pass", "Result": object{"ok": true}, "End": true},
		caught: object{"Type": "Pass", "Next": first(s.OnFailure, failed), "Parameters": object{
			"ok": false, "failure": object{"Step": s.Name, "Error.$": "$.Error", "Cause.$": "$.Cause"},
		}},
		failed: object{"Type": "Succeed"},
	}
	maps.Copy(states, chain(s.OnSuccess, done))
	maps.Copy(states, chain(s.OnFailure, failed))
	if len(s.Needs) == 0 {
		return object{"StartAt": s.Name, "States": states}
	}
	var unmet []object
	for _, need := range s.Needs {
		unmet = append(unmet, object{"Variable": "$" + outcomes[need] + ".ok", "BooleanEquals": false, "Next": first(s.OnSkip, skipped)})
	}
	maps.Copy(states, chain(s.OnSkip, skipped))
	states["~ready "+s.Name] = object{"Type": "Choice", "Choices": unmet, "Default": s.Name}
	states[skipped] = object{"Type": "Pass", "Result": object{"ok": false}, "End": true}
	return object{"StartAt": "~ready " + s.Name, "States": states}
}
