package runs

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"tarn/internal/diag"
	"tarn/internal/workflow/journal"
)

// Story is what a run's journal tells, for people.
type Story struct {
	Steps    []*Step
	Sittings Sittings
	Outline  journal.Outline // of the last sitting; nil if the run recorded none
}

// Line is a line of a run's log.
type Line struct {
	Time       time.Time
	Kind       journal.Kind
	Step, Text string
}

// Story reads a run's journal, and passes on each line of its log.
func (s Store) Story(run Run, take func(Line)) (story Story, _ error) {
	var steps Steps
	err := s.Read(run.ID, func(e journal.Event) {
		if story.Sittings.add(e); e.Kind == journal.Begin {
			story.Outline = e.Outline
		}
		if step := steps.Add(e); step != nil && (step.Shown() || e.Kind == journal.Log) {
			if text := step.Tell(e); text != "" {
				take(Line{e.Time, e.Kind, step.Name, text})
			}
		}
	})
	if run.End.Status != Running {
		steps.Stop()
	}
	story.Steps = steps.List()
	return story, err
}

// Caught returns the task whose error most likely led the last sitting to a Fail state, or nil. A machine
// often catches an error to clean up, and then ends in a Fail state that says nothing of it.
func (s Story) Caught() *Step {
	var failed []*Step
	for _, step := range s.Steps {
		if step.Status == Failed && !step.Ended.Before(s.Sittings[len(s.Sittings)-1].From) {
			failed = append(failed, step)
		}
	}
	if !slices.ContainsFunc(failed, func(step *Step) bool { return step.Type == "Fail" }) {
		return nil
	}
	var last *Step
	for i, step := range failed {
		// A task that started a machine only repeats the failure of the steps within it, which follow it.
		isOuter := i+1 < len(failed) && strings.HasPrefix(failed[i+1].Name, step.Name+"/")
		if step.Type == "Task" && !isOuter {
			last = step
		}
	}
	return last
}

// Within reports whether the line is of the named step, or of a part of it, in any iteration.
func (l Line) Within(name string) bool {
	return strings.Contains("/"+l.Step+"/", "/"+name+"/") || strings.Contains("/"+l.Step, "/"+name+"[")
}

// Tell says what an event has done to the step, or nothing if that is of no interest.
func (s *Step) Tell(e journal.Event) string {
	switch e.Kind {
	case journal.Log:
		return e.Text
	case journal.Retry:
		return "will be retried after " + FailureText(e.Error, e.Text)
	case journal.Start:
		if s.Status == Skipped {
			return "skipped"
		}
		return "started"
	case journal.Done, journal.Fail, journal.Stop:
		text := strings.ToLower(s.Status) + " in " + diag.Duration(s.Ended.Sub(s.Started))
		if s.Rows > 0 {
			text += ", " + s.Counted()
		}
		if s.Bytes > 0 {
			text += ", " + diag.Size(s.Bytes)
		}
		return strings.TrimSuffix(text+": "+FailureText(s.Error, s.Cause), ": ")
	}
	return ""
}

// Counted spells the step's rows, which for a Map state are items.
func (s *Step) Counted() string {
	if s.Type == "Map" {
		return diag.Count(s.Rows, "item")
	}
	return diag.Count(s.Rows, "row")
}

// FailureText leaves out the name that every error of a task has, unless it is given another.
func FailureText(name, cause string) string {
	// The cause of a nested machine's failure describes the whole execution, its input included.
	var nested struct{ StateMachineArn, Error, Cause string }
	if json.Unmarshal([]byte(cause), &nested) == nil && nested.StateMachineArn != "" {
		machine := nested.StateMachineArn[strings.LastIndexByte(nested.StateMachineArn, ':')+1:]
		cause = strings.TrimSuffix("the machine "+machine+" failed: "+FailureText(nested.Error, nested.Cause), ": ")
	}
	if name == "" || cause != "" && name == "States.TaskFailed" {
		return cause
	}
	return strings.TrimSuffix(name+": "+cause, ": ")
}

// Sitting is a stretch of time in which a run was going: from its start or a resumption, to its last event.
type Sitting struct {
	From, To time.Time
	ended    bool
}

// Sittings are those of one run, in order.
type Sittings []Sitting

func (s *Sittings) add(e journal.Event) {
	if e.Kind == journal.Begin {
		*s = append(*s, Sitting{From: e.Time})
	}
	if n := len(*s); n > 0 && !(*s)[n-1].ended {
		(*s)[n-1].To, (*s)[n-1].ended = e.Time, e.Kind == journal.End
	}
}

// Worked returns for how long the run had been going at a moment. The wait for a resumption does not count.
func (s Sittings) Worked(until time.Time) (total time.Duration) {
	for _, sitting := range s {
		total += max(min(until.Sub(sitting.From), sitting.To.Sub(sitting.From)), 0)
	}
	return total
}
