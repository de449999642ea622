package workflow

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"tarn/internal/diag"
	"tarn/internal/workflow/journal"
	"tarn/internal/workflow/tree"
)

const (
	largestPayload = 256 << 10 // that a Task or Pass state may make, as on AWS
	largestData    = 1 << 30   // that Map and Parallel states may gather
	mostVisits     = 100_000   // of one branch to one state; AWS stops at 25,000 events in all
)

// thread is one passage through a branch.
type thread struct {
	*execution
	place     string // sets the keys of its visits apart from those of other passages
	label     string // the same, for people
	iterating bool   // it is within a Map state, where only tasks and waits are recorded
	epoch     int    // the last session that began from a state that it has passed
	variables *tree.Object
}

// follow goes from state to state until the branch ends.
func (t *thread) follow(ctx context.Context, b *branch, data any) (any, error) {
	visits := map[*state]int{}
	for s := b.start; s != nil; {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if visits[s]++; visits[s] > mostVisits {
			return nil, failure(runtimeError, "the state %s was entered over %s", diag.Quote(s.name), diag.Count(mostVisits, "time"))
		}
		needs, isStep := t.Needs[s.name]
		if isStep = isStep && t.depth == 0; isStep {
			t.epoch = t.epochAfter(needs)
		}
		t.epoch = max(t.epoch, t.History.Epoch(s.name))
		v := &visit{thread: t, state: s, number: visits[s], key: t.key(s, visits[s]), entered: t.Clock.Now()}
		v.past = t.History.Visit(v.key, t.epoch)
		var err error
		if data, s, err = v.pay(ctx, data); err != nil {
			return nil, err
		}
		if isStep {
			t.stepEpochs.Store(v.state.name, t.epoch)
		}
	}
	return data, nil
}

func (t *thread) epochAfter(steps []string) (epoch int) {
	for _, step := range steps {
		ended, _ := t.stepEpochs.Load(step)
		if n, ok := ended.(int); ok {
			epoch = max(epoch, n)
		}
	}
	return epoch
}

func (t *thread) key(s *state, number int) string {
	return t.place + strconv.Quote(s.name) + strconv.Itoa(number)
}

// pay makes the visit, and returns the state's output and the state that follows.
func (v *visit) pay(ctx context.Context, raw any) (any, *state, error) {
	if v.state.kind != taskState && v.past.End.Kind != journal.Done && (!v.iterating || v.state.kind == waitState) {
		v.begin("")
	}
	output, next, err := v.attempts(ctx, raw)
	v.end(nil, err)
	f, failed := errors.AsType[*Failure](err)
	if !failed || ctx.Err() != nil {
		return output, next, err
	}
	for _, c := range v.state.catchers {
		if matches(c.errors, f) {
			output, err = v.leave(c.exit, raw, f.object())
			return output, c.next, err
		}
	}
	return nil, nil, err
}

func (f *Failure) object() *tree.Object {
	object := tree.Of("Error", f.Name, "Cause", f.Cause)
	for i, m := range object.Members {
		if m.Value == "" {
			object.Members[i].Value = nil
		}
	}
	return object
}

func matches(names []string, f *Failure) bool {
	terminal, late := f.Name == runtimeError || f.Name == dataLimit, f.Name == timedOut || f.Name == heartbeatTimeout
	return f.Name != runtimeError && slices.ContainsFunc(names, func(name string) bool {
		return name == f.Name || name == timedOut && late || !terminal && (name == anyError || name == taskFailed && !late)
	})
}

// attempts runs the state until it succeeds or its retriers give up.
func (v *visit) attempts(ctx context.Context, raw any) (any, *state, error) {
	used := make([]int, len(v.state.retriers))
	for v.attempt = v.past.Attempt; ; v.retries++ {
		output, next, err := v.try(ctx, raw)
		f, failed := errors.AsType[*Failure](err)
		if !failed || v.stands || v.final || ctx.Err() != nil {
			return output, next, err
		}
		i := slices.IndexFunc(v.state.retriers, func(r retrier) bool { return matches(r.errors, f) })
		if i < 0 || used[i] >= v.state.retriers[i].attempts {
			return nil, nil, err
		}
		r := v.state.retriers[i]
		delay := min(r.interval*min(math.Pow(r.backoff, float64(used[i])), math.MaxInt32), r.maxDelay)
		if used[i]++; r.jitter {
			delay *= v.draw("jitter" + strconv.Itoa(v.attempt)).Float64()
		}
		v.attempt++
		v.note(journal.Event{Kind: journal.Retry, Attempt: v.attempt, Error: f.Name, Text: f.Cause})
		if err := v.Clock.Sleep(ctx, seconds(delay)); err != nil {
			return nil, nil, err
		}
	}
}

// try takes the state's input through its work to its output.
func (v *visit) try(ctx context.Context, raw any) (any, *state, error) {
	s, way := v.state, v.state.exit
	v.random = nil // so that a value does not depend on the attempts before it
	data, err := v.apply(raw, s.input)
	if err != nil {
		return nil, nil, err
	}
	switch s.kind {
	case choiceState:
		way, err = v.choose(data)
	case waitState:
		err = v.wait(ctx, data)
	case failState:
		err = v.fail(data)
	case passState:
		if data, err = v.apply(data, s.parameters, s.result); err == nil && (s.parameters != nil || s.result != nil) {
			err = v.limit(data, largestPayload)
		}
	case taskState:
		data, err = v.task(ctx, data)
	case parallelState:
		data, err = v.parallel(ctx, data)
	case mapState:
		data, err = v.mapItems(ctx, data)
	}
	if err == nil {
		data, err = v.apply(data, s.selector)
	}
	before := v.variables
	if err == nil {
		data, err = v.leave(way, raw, data)
	}
	if err != nil {
		return nil, nil, err
	}
	// What a state assigns is seen only by the states after it.
	after := v.variables
	v.variables = before
	if data, err = v.apply(data, s.output); err == nil {
		v.variables = after
	}
	return data, way.next, err
}

// leave assigns an exit's variables from a result, and puts the result in its place in the state's input.
func (v *visit) leave(way exit, raw, result any) (any, error) {
	if way.assign != nil {
		assigned, err := v.apply(result, way.assign)
		if err == nil {
			err = v.limit(assigned, largestPayload)
		}
		if err != nil {
			return nil, err
		}
		if object, ok := assigned.(*tree.Object); ok {
			v.variables = v.variables.With(object.Members...)
		}
	}
	if way.discard {
		return raw, nil
	}
	if way.resultPath == nil {
		return result, nil
	}
	output, err := way.resultPath.Set(raw, result)
	if err != nil {
		return nil, v.failure("States.ResultPathMatchFailure", "ResultPath %s does not fit the input: %v", way.resultPath.Text, err)
	}
	return output, v.limit(output, largestData)
}

func (v *visit) limit(data any, limit int) error {
	if tree.Exceeds(data, limit) {
		return v.failure(dataLimit, "its result is larger than %s", diag.Count(limit, "byte"))
	}
	return nil
}

func (v *visit) choose(data any) (exit, error) {
	for _, r := range v.state.rules {
		if holds, err := r.holds(&scope{visit: v, data: data}); holds || err != nil {
			return r.exit, err
		}
	}
	if v.state.next == nil {
		return exit{}, v.failure("States.NoChoiceMatched", "no rule matches, and there is no Default")
	}
	return v.state.exit, nil
}

func (v *visit) wait(ctx context.Context, data any) error {
	duration, err := v.amount(v.state.seconds, data)
	if err != nil || v.past.End.Kind == journal.Done {
		return err
	}
	end := v.enteredTime().Add(seconds(duration))
	if v.state.until != nil {
		value, err := v.apply(data, v.state.until)
		if err != nil {
			return err
		}
		var ok bool
		if end, ok = timestamp(value); !ok {
			return v.failure(runtimeError, "TimestampPath gives %s, which is not like 2030-01-31T08:00:00Z", tree.Show(value))
		}
	}
	return v.Clock.Sleep(ctx, max(end.Sub(v.Clock.Now()), 0))
}

func (v *visit) fail(data any) error {
	name, err := v.apply(data, v.state.errorName)
	if err != nil {
		return err
	}
	cause, err := v.apply(data, v.state.cause)
	if err != nil {
		return err
	}
	if !is[string](name) || !is[string](cause) {
		return v.failure(runtimeError, "ErrorPath and CausePath must give strings, and give %s and %s", tree.Show(name), tree.Show(cause))
	}
	return failure(asText(name), "%s", cause)
}

func asText(value any) string { text, _ := value.(string); return text }
