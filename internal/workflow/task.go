// Package workflow interprets Amazon States Language, durably. It knows no service.
package workflow

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

// Tasks does what Task states ask for.
type Tasks interface {
	// Run is called from several goroutines. An error that is no *Failure is States.TaskFailed.
	Run(ctx context.Context, task *Task) (json.RawMessage, error)
}

// Task is one attempt at a Task state.
type Task struct {
	Resource string
	Input    json.RawMessage // after Parameters
	State    string
	// Token names this visit to the state: by run, state and iteration, in at most 64
	// letters and digits. Retries and resumed runs get the same, so what is stored with it happens once.
	Token string
	Clock Clock
	Step
}

// isSilent reports whether it is a job whose heartbeats AWS would wait for in vain. One that
// has its token may be sending them there, and here it is taken for alive.
func (t *Task) isSilent() bool {
	return strings.Contains(t.Resource, ".sync") && !bytes.Contains(t.Input, []byte(t.Token))
}

// Step is a task's part of its run's record. It is safe for concurrent use.
type Step interface {
	// Log adds to what tarn runs logs shows.
	Log(text string)
	// Print is Log for a line of the task's own output, which is a result and not a note.
	Print(line string)
	// Count adds to the step's figures.
	Count(rows, bytes int64)
	// Undo records a task that must run if the run is interrupted or cancelled, or once a
	// killed one is found, unless Settle is first called with the same key, by any step.
	Undo(key, resource string, input json.RawMessage) error
	Settle(key string) error
	// Nest runs another machine as a part of this step, and returns its output.
	Nest(ctx context.Context, name string, machine []byte, input json.RawMessage, tasks Tasks) (json.RawMessage, error)
}

// Clock is the time that a run sees.
type Clock interface {
	Now() time.Time
	// Sleep fails only if ctx ends first.
	Sleep(ctx context.Context, d time.Duration) error
}

// ErrFinal marks the error of a task that would fail alike however often it were tried. It is caught like any other, but not retried.
var ErrFinal = errors.New("no retry can mend it")

// Failure is an error that Retry and Catch can name.
type Failure struct{ Name, Cause string }

func (f *Failure) Error() string { return f.Name + ": " + f.Cause }
