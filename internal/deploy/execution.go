package deploy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"tarn/internal/awsapi"
	"tarn/internal/deploy/function"
	"tarn/internal/deploy/stack"
	"tarn/internal/diag"
	"tarn/internal/workflow/journal"
	"tarn/internal/workflow/runs"
)

// Run starts the deployed pipeline, and follows it to its end, as the events of a run here. If ctx ends, it stops the execution.
func (c Cloud) Run(ctx context.Context, t *Target, start function.Start, observe func(journal.Event)) (runs.Run, error) {
	found, err := c.stackOf(ctx, t)
	if err != nil {
		return runs.Run{}, err
	}
	now := time.Now().UTC()
	run := runs.Run{Header: runs.Header{ID: runs.NewID(now), Name: t.Name, File: t.File, Started: now}}
	var execution struct{ ExecutionArn string }
	in := awsapi.Object{"stateMachineArn": found.locate(t.machineARN()), "name": run.ID, "input": stack.JSON(start, "")} // with a name, it starts once
	if err := c.API.CallInto(ctx, awsapi.StepFunctions(), "StartExecution", in, &execution); err != nil {
		return run, err
	}
	observe(journal.Event{Kind: journal.Begin, Time: now, Label: run.ID})
	c.Tell("it is " + execution.ExecutionArn + ", and its log is in " + t.logGroup())
	f := follower{Cloud: c, arn: execution.ExecutionArn, observe: observe, states: map[int64]string{}, pending: map[string]journal.Event{}}
	err = poll(ctx, func() (done bool, err error) {
		if run.End, err = f.end(ctx); err == nil {
			err = f.catchUp(ctx)
		}
		return run.End.Status != runs.Running, err
	})
	if ctx.Err() != nil {
		in := awsapi.Object{"executionArn": f.arn, "error": runs.Interrupted, "cause": "the run was interrupted"}
		_, stopErr := c.API.Call(context.WithoutCancel(ctx), awsapi.StepFunctions(), "StopExecution", in)
		if stopErr != nil {
			c.Tell("it could not be stopped, and goes on: " + stopErr.Error())
		}
		return run, errors.Join(err, stopErr)
	} else if err != nil {
		return run, diag.New("cannot follow the run, which goes on: %w", err)
	}
	observe(run.End)
	return run, nil
}

// follower turns the history of an execution into events.
type follower struct {
	Cloud
	arn     string
	observe func(journal.Event)
	states  map[int64]string         // the state that each event so far belongs to
	pending map[string]journal.Event // how the last attempt at each step that is under way ended
}

// ask tries for about a minute, since a run may take hours, and Step Functions may not yet know a new one.
func (f *follower) ask(ctx context.Context, action string, in awsapi.Object, out any) error {
	service := awsapi.StepFunctions()
	service.Attempts, service.Passing = 20, []string{"ExecutionDoesNotExist"}
	return f.API.CallInto(ctx, service, action, in, out)
}

func (f *follower) end(ctx context.Context) (journal.Event, error) {
	var e struct{ Status, Output, Error, Cause string }
	err := f.ask(ctx, "DescribeExecution", awsapi.Object{"executionArn": f.arn}, &e)
	end := journal.Event{Kind: journal.End, Time: time.Now().UTC(), Status: e.Status}
	switch e.Status {
	case runs.Running:
	case runs.Succeeded:
		end.Data = json.RawMessage(cmp.Or(e.Output, "{}"))
	default:
		end.Status, end.Error, end.Text = runs.Failed, cmp.Or(e.Error, e.Status), e.Cause
		if step, cause, ok := strings.Cut(e.Cause, ": "); ok {
			end.Text = step + ": " + function.CauseOf(cause)
		}
	}
	return end, err
}

type historyEvent struct {
	ID, PreviousEventID int64
	Type                string
	Timestamp           float64

	StateEnteredEventDetails, StateExitedEventDetails struct{ Name string }
	TaskSucceededEventDetails                         struct{ Output string }
	TaskFailedEventDetails, TaskTimedOutEventDetails  struct{ Error, Cause string }
}

// catchUp reads from the newest event back to the last that it has seen.
func (f *follower) catchUp(ctx context.Context) error {
	var fresh []historyEvent
	for in := (awsapi.Object{"executionArn": f.arn, "reverseOrder": true}); ; {
		var page struct {
			Events    []historyEvent
			NextToken string
		}
		if err := f.ask(ctx, "GetExecutionHistory", in, &page); err != nil {
			return err
		}
		all := len(page.Events)
		unseen := slices.DeleteFunc(page.Events, func(e historyEvent) bool { _, seen := f.states[e.ID]; return seen })
		if fresh, in["nextToken"] = append(fresh, unseen...), page.NextToken; page.NextToken == "" || len(unseen) < all {
			break
		}
	}
	slices.SortFunc(fresh, func(a, b historyEvent) int { return cmp.Compare(a.ID, b.ID) })
	for _, e := range fresh {
		f.add(e)
	}
	return nil
}

func (f *follower) add(e historyEvent) {
	name := cmp.Or(e.StateEnteredEventDetails.Name, e.StateExitedEventDetails.Name, f.states[e.PreviousEventID])
	f.states[e.ID] = name
	at := time.UnixMilli(int64(e.Timestamp * 1000)).UTC()
	tell := func(event journal.Event) {
		event.Key, event.Time = name, at
		f.observe(event)
	}
	last, isUnderWay := f.pending[name]
	switch kind, entered := strings.CutSuffix(e.Type, "StateEntered"); {
	case entered && !isUnderWay: // a step that waits for a file is entered for each look
		f.pending[name] = journal.Event{Kind: journal.Done}
		tell(journal.Event{Kind: journal.Start, State: name, Label: name, Type: kind})
	case e.Type == "TaskScheduled" && last.Kind == journal.Fail:
		tell(journal.Event{Kind: journal.Retry, Error: last.Error, Text: last.Text})
	case e.Type == "TaskFailed" || e.Type == "TaskTimedOut":
		failure := cmp.Or(e.TaskFailedEventDetails, e.TaskTimedOutEventDetails)
		f.pending[name] = journal.Event{Kind: journal.Fail, Error: failure.Error, Text: function.CauseOf(failure.Cause)}
	case e.Type == "TaskSucceeded":
		var result struct{ Payload function.Reply }
		_ = json.Unmarshal([]byte(e.TaskSucceededEventDetails.Output), &result) // only the function gives one
		for _, line := range result.Payload.Log {
			tell(journal.Event{Kind: journal.Log, Text: line})
		}
		if f.pending[name] = (journal.Event{Kind: journal.Done, Rows: result.Payload.Rows, Bytes: result.Payload.Bytes}); result.Payload.Pause > 0 {
			f.pending[name] = journal.Event{}
		}
	case strings.HasSuffix(e.Type, "StateExited") && last.Kind != "":
		delete(f.pending, name)
		tell(last)
	}
}
