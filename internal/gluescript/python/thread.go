package python

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"runtime/metrics"
	"sync"

	"tarn/internal/diag"
	"tarn/internal/gluescript/python/syntax"
)

// Limits, which docs/limits.md states.
const (
	// MaxSteps bounds the turns of loops and the calls of a script, or of one Callback.
	MaxSteps = 30_000_000
	// MaxMemory bounds how much the heap grows while a script runs.
	MaxMemory = 1 << 30
	maxDepth  = 1000
	maxItems  = 1 << 25
	maxText   = 1 << 30
	maxBits   = 1 << 20
)

// Options are what a script runs with.
type Options struct {
	Modules []*Module
	// Find returns a module that is written in Python, or nil if there is none of that name. It may be nil.
	Find           func(name string) (*syntax.File, error)
	Stdout, Stderr io.Writer
	// Host holds the state that libraries keep for one run, a value of each Go type.
	Host []any
	// Steps and Memory replace MaxSteps and MaxMemory.
	Steps  int
	Memory int64
}

// Thread runs one script. Only Callback may be called from several goroutines.
type Thread struct {
	Options
	ctx      context.Context
	modules  map[string]*module
	builtins *module
	frame    *frame
	depth    int
	steps    int
	// ticks counts the steps of callbacks too, and heap is the size that the thread began with.
	ticks    int
	heap     int64
	handling *Error
	// suspended has a way to stop each generator that has started and not ended.
	suspended map[*frame]func()
	callbacks sync.Mutex
}

type frame struct {
	Place
	caller *frame
	yield  func(Value) bool
}

// NewThread returns a thread that stops when ctx does.
func NewThread(ctx context.Context, options Options) *Thread {
	options.Steps, options.Memory = cmp.Or(options.Steps, MaxSteps), cmp.Or(options.Memory, MaxMemory)
	return &Thread{
		Options: options, ctx: ctx, heap: heapSize(), modules: map[string]*module{}, suspended: map[*frame]func(){},
		builtins: newModule("builtins", &Module{Members: builtinFunctions}),
	}
}

// Run runs a file as __main__. What it raises is an *Error; sys.exit(0) is success.
func (t *Thread) Run(file *syntax.File) error {
	defer func() {
		for _, stop := range t.suspended {
			_ = t.catch(stop) // A generator is stopped by an error of its own.
		}
	}()
	return t.Try(func() {
		e := t.catch(func() { t.runModule(newModule("__main__", nil), file) })
		if e != nil && !t.exitsWell(e.Exception) {
			panic(e)
		}
	})
}

func (t *Thread) exitsWell(e *Instance) bool {
	if e == nil || !e.Class.Is(SystemExit) {
		return false
	}
	args := t.Items(t.GetAttr(e, "args"))
	return len(args) == 0 || args[0] == nil || t.Equal(args[0], int64(0))
}

// Context is the context of the run.
func (t *Thread) Context() context.Context { return t.ctx }

// Place is where the script is.
func (t *Thread) Place() Place {
	if t.frame == nil {
		return Place{}
	}
	return t.frame.Place
}

// Host returns the value of Options.Host that is a T.
func Host[T any](t *Thread) T {
	for _, v := range t.Host {
		if v, ok := v.(T); ok {
			return v
		}
	}
	panic(fmt.Sprintf("python: the host has no %T", *new(T)))
}

// Callback calls fn while the script waits in a member, from any goroutine. Calls take turns, and each has its own steps.
func (t *Thread) Callback(fn Value, args ...Value) (result Value, err error) {
	t.callbacks.Lock()
	defer t.callbacks.Unlock()
	err = t.Try(func() { result = t.InvokeForRow(fn, args...) })
	return result, err
}

// InvokeForRow is Invoke with steps of its own, for a function that is called for each of many rows.
func (t *Thread) InvokeForRow(fn Value, args ...Value) Value {
	defer func(steps int) { t.steps = steps }(t.steps)
	t.steps = 0
	return t.Invoke(fn, args...)
}

// step counts a turn of a loop or a call.
func (t *Thread) step() {
	t.steps++
	if t.steps > t.Steps {
		Abort(diag.New("the script passed the limit of %d turns of loops and calls", t.Steps).
			Try("look for a loop that never ends, and leave work on rows to frames"))
	}
	if t.ticks++; t.ticks%1024 == 0 {
		t.limitMemory()
	}
	select {
	case <-t.ctx.Done():
		Abort(context.Cause(t.ctx))
	default:
	}
}

// heapSize is that of the whole process, with its garbage.
func heapSize() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

func (t *Thread) limitMemory() {
	// The margin keeps a script that is near the limit from collecting at every step.
	if heapSize()-t.heap <= t.Memory+t.Memory/8 {
		return
	}
	if runtime.GC(); heapSize()-t.heap > t.Memory {
		Abort(diag.New("the script's values passed the limit of %d MiB", t.Memory>>20).
			Try("look for a loop that never ends, and leave work on rows to frames"))
	}
}

// sized returns v, and checks memory at once if it is large.
func (t *Thread) sized(v Value) Value {
	const large = 1 << 16
	items, _ := sequence(v)
	if text, _ := v.(string); len(text)+len(items) > large {
		t.limitMemory()
	}
	return v
}

// Nest counts a level of recursion until the function that it returns is called.
func (t *Thread) Nest() (leave func()) {
	t.enter()
	return func() { t.depth-- }
}

func (t *Thread) enter() {
	if t.depth >= maxDepth {
		t.steps += maxDepth // the work of its traceback, so that a script that catches it for ever ends soon
		Raise(RecursionError, "maximum recursion depth exceeded")
	}
	t.depth++
}

func limitSize(size float64, limit int, what string) {
	if size > float64(limit) {
		Abort(diag.New("a value would pass the limit of %d %s", limit, what).Try("leave work on that much data to frames"))
	}
}

func limitItems(n int) { limitSize(float64(n), maxItems, "items") }

// LimitText ends a script that would make a str or bytes of a size past the limit.
func LimitText(size int) { limitSize(float64(size), maxText, "bytes") }
