package data

import (
	"context"
	"sync"
	"sync/atomic"
)

// These bound a worker's memory, however many rows its split holds.
const (
	encoderBudget   = 28 << 20
	shortRunsBudget = 12 << 20
)

// runOverhead stands for what an encoder keeps beyond its Size.
const runOverhead = 32 << 10

// run is consecutive rows of one split, which are appended at once.
type run struct {
	encoder     Encoder
	rows        int64
	columnBytes int
	copied      *Batch // its rows, if any worker may encode them later
	sealed      bool   // guarded by the line's lock once the run is in line
	failure     error  // of sealing, which counts when the run is first
	appended    chan struct{}
}

func (r *run) encodeCopied() error {
	if r.copied == nil {
		return nil
	}
	return r.encoder.Encode(*r.copied)
}

func (r *run) seal() error {
	if err := r.encodeCopied(); err != nil {
		return err
	}
	return r.encoder.Seal()
}

// line appends the runs of the split whose turn it is, in order, whoever seals them.
//
// A worker that waits, for its turn or for the end, encodes runs of a Divisible sink for
// the one that has the turn. So large splits, or a source of one, still use every core.
// Whoever seals the first run in line appends it, while its bytes are in that core's cache.
type line struct {
	ctx      context.Context
	fail     context.CancelCauseFunc // ends the transfer, since the worker that meets a failure may not own the run
	sink     Sink
	threads  int
	budget   int       // of each worker, in encoded bytes
	runBytes int       // 0 unless the sink is Divisible
	offered  chan *run // in line, and not yet encoded

	idle atomic.Int32 // workers that wait

	mu        sync.Mutex
	runs      []*run
	appending bool
	rows      int64 // that have been appended
	largest   int   // of the runs that have been appended, in encoded bytes
}

func newLine(ctx context.Context, fail context.CancelCauseFunc, sink Sink, threads int) *line {
	l := &line{ctx: ctx, fail: fail, sink: sink, threads: threads, budget: encoderBudget}
	if streamer, ok := sink.(Streamer); ok {
		l.budget = streamer.Budget()
	}
	if divisible, ok := sink.(Divisible); ok {
		l.runBytes = divisible.RunBytes()
	}
	if l.runBytes > 0 {
		l.budget, l.offered = shortRunsBudget, make(chan *run, 2*(threads-1))
	}
	return l
}

// room is how many runs a worker may have in line as it reads on. Text can be a hundred
// times as large as its columns, which shows only once a run has been encoded.
func (l *line) room() int {
	const runsPerThread = 4
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.largest == 0 {
		return 0
	}
	return min(l.threads*runsPerThread, l.threads*l.budget/l.largest)
}

func (l *line) add(r *run) {
	r.appended = make(chan struct{})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.runs = append(l.runs, r)
}

// offer leaves a run that is in line to another worker, unless they have enough to do.
func (l *line) offer(r *run) {
	select {
	case l.offered <- r:
	default:
		l.complete(r)
	}
}

// complete seals a run that is in line.
func (l *line) complete(r *run) {
	r.failure = r.seal()
	l.mu.Lock()
	r.sealed = true
	l.mu.Unlock()
	l.advance()
}

// advance appends the sealed runs that are first in line, unless another worker is doing so.
// After a failure nothing more is appended.
func (l *line) advance() {
	l.mu.Lock()
	for !l.appending && len(l.runs) > 0 && l.runs[0].sealed {
		first := l.runs[0]
		l.appending = true
		l.mu.Unlock()
		size, err := 0, first.failure
		if err == nil {
			size = first.encoder.Size() + runOverhead
			err = first.encoder.Append(l.ctx)
		}
		if err != nil {
			l.fail(err)
			return
		}
		l.mu.Lock()
		l.runs, l.appending = l.runs[1:], false
		l.rows, l.largest = l.rows+first.rows, max(l.largest, size)
		close(first.appended)
	}
	l.mu.Unlock()
}

// helpUntil completes the runs that are offered while it waits for an event.
func (l *line) helpUntil(event <-chan struct{}) error {
	if happened(event) {
		return nil
	}
	l.idle.Add(1)
	defer l.idle.Add(-1)
	for !happened(event) {
		select {
		case r := <-l.offered:
			l.complete(r)
		case <-event:
		case <-l.ctx.Done():
			return context.Cause(l.ctx)
		}
	}
	return nil
}

func happened(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	default:
		return false
	}
}
