package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"tarn/internal/workflow/journal"
	"tarn/internal/workflow/tree"
)

const deepestNesting = 50

// visit is one stay in a state, with all its attempts. For a Task state it is the task's Step.
type visit struct {
	*thread
	state   *state
	number  int // among the thread's visits to the state
	key     string
	entered time.Time
	past    journal.Visit
	random  *rand.Rand

	attempt int  // in all sessions
	retries int  // in this one
	open    bool // its start is in the journal, and its end is not
	stands  bool // its recorded failure is replayed
	final   bool // its task's error is ErrFinal

	rows, bytes atomic.Int64
	nested      atomic.Int64 // the epoch that a nested machine ended in
}

func (v *visit) note(event journal.Event) {
	event.Key = v.key
	_ = v.record(event) // which has stopped the run
}

func (v *visit) begin(input string) {
	if !v.open {
		v.open = true
		v.note(journal.Event{
			Kind: journal.Start, Parent: v.parent, State: v.state.name, Label: v.label + v.state.name,
			Type: v.state.kind, Resource: v.state.resource, Digest: input, Epoch: v.epoch,
		})
	}
}

func (v *visit) end(result json.RawMessage, err error) {
	f, failed := errors.AsType[*Failure](err)
	if failed && !v.stands && v.past.End.Kind != journal.Done && v.state.kind == taskState {
		v.begin("") // it failed before it could start
	}
	if !v.open {
		return
	}
	event := journal.Event{Kind: journal.Done, Epoch: v.epoch, Data: result, Rows: v.rows.Load(), Bytes: v.bytes.Load()}
	if failed {
		event.Kind, event.Error, event.Text = journal.Fail, f.Name, f.Cause
	} else if err != nil {
		event.Kind = journal.Stop
	}
	v.open, v.past.End = false, event
	v.note(event)
}

func (v *visit) task(ctx context.Context, data any) (any, error) {
	result, done := v.past.Result()
	if done && v.retries == 0 {
		v.epoch = max(v.epoch, v.past.End.Epoch)
	} else {
		var err error
		if result, err = v.call(ctx, data); err != nil {
			return nil, err
		}
	}
	value, err := tree.Parse(result)
	if err == nil {
		err = v.limit(value, largestPayload)
	}
	if err != nil {
		return nil, asFailure(ctx, taskFailed, err)
	}
	v.end(result, nil) // now, so that a wrong ResultSelector can be mended without running the task again
	return value, nil
}

func (v *visit) call(ctx context.Context, data any) (json.RawMessage, error) {
	limit, err := v.amount(v.state.timeout, data)
	var heartbeat float64
	if err == nil {
		heartbeat, err = v.amount(v.state.heartbeat, data)
	}
	if err == nil {
		data, err = v.apply(data, v.state.parameters)
	}
	if err != nil {
		return nil, err
	}
	task := &Task{Resource: v.state.resource, Input: tree.JSON(data), State: v.state.name, Token: v.token(), Clock: v.Clock, Step: v}
	input := digest(string(task.Input))
	if v.stands = v.madeUpFor(input); v.stands {
		return nil, &Failure{v.past.End.Error, v.past.End.Text}
	}
	if v.begin(input); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	v.rows.Store(0)
	v.bytes.Store(0)
	var result json.RawMessage
	late := v.failure(timedOut, "it did not finish in %s", seconds(limit))
	if heartbeat > 0 && (limit == 0 || heartbeat < limit) && task.isSilent() {
		limit, late = heartbeat, v.failure(heartbeatTimeout, "it sent no heartbeat in %s, as a job can only if it is given $$.Task.Token", seconds(heartbeat))
	}
	err = v.within(ctx, seconds(limit), late, func(ctx context.Context) (err error) {
		result, err = v.tasks.Run(ctx, task)
		return err
	})
	v.final = errors.Is(err, ErrFinal)
	if v.epoch = max(v.epoch, int(v.nested.Load())); len(result) == 0 {
		result = json.RawMessage("{}")
	}
	return result, asFailure(ctx, taskFailed, err)
}

// madeUpFor reports whether this visit failed and the machine itself came back to do the
// same work. Running it again now would do that work twice, under two tokens.
func (v *visit) madeUpFor(input string) bool {
	if v.past.End.Kind != journal.Fail {
		return false
	}
	for number := v.number + 1; ; number++ {
		later := v.History.Visit(v.thread.key(v.state, number), v.epoch)
		if later.Start.Kind == "" || later.Start.Digest == input {
			return later.Start.Kind != ""
		}
	}
}

func (v *visit) Log(text string) { v.note(journal.Event{Kind: journal.Log, Text: text}) }

func (v *visit) Print(line string) {
	v.note(journal.Event{Kind: journal.Log, Text: line, Printed: true})
}

func (v *visit) Count(rows, bytes int64) {
	v.rows.Add(rows)
	v.bytes.Add(bytes)
}

func (v *visit) Undo(key, resource string, input json.RawMessage) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	event := journal.Event{Kind: journal.Undo, Key: v.key, State: v.state.name, Thing: key, Resource: resource, Data: input}
	v.left = append(v.left, event)
	return v.record(event)
}

func (v *visit) Settle(key string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	before := len(v.left)
	if v.left = slices.DeleteFunc(v.left, func(e journal.Event) bool { return e.Thing == key }); len(v.left) == before {
		return nil
	}
	return v.record(journal.Event{Kind: journal.Settle, Key: v.key, Thing: key})
}

func (v *visit) Nest(ctx context.Context, name string, text []byte, input json.RawMessage, tasks Tasks) (json.RawMessage, error) {
	if v.depth >= deepestNesting {
		return nil, v.failure(runtimeError, "machines are nested over %d deep", deepestNesting)
	}
	machine, err := Parse(name, text)
	if err != nil {
		return nil, err
	}
	child := &thread{
		execution: &execution{run: v.run, id: v.token(), name: name, tasks: tasks, started: v.enteredTime(), parent: v.key, depth: v.depth + 1},
		place:     v.key + "/", label: v.label + v.state.name + "/", iterating: v.iterating, epoch: v.epoch,
	}
	output, err := child.execute(ctx, machine, input)
	v.nested.Store(int64(child.epoch))
	return output, err
}
