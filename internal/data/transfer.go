package data

import (
	"context"
	"errors"
	"iter"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Source is a table to be read.
type Source interface {
	Schema() Schema
	// Splits cuts the rows into consecutive parts, by input bytes and never by
	// thread count, so that the result is the same on any machine.
	Splits(ctx context.Context) iter.Seq2[Split, error]
}

// Split is a part of a Source. Its methods are called from one goroutine, while
// other splits are read on others.
type Split interface {
	// Read passes the split's rows to out, in order.
	Read(ctx context.Context, out Output) error
	// Settle is called when all earlier splits are done: before any of this
	// one's rows are appended, and last with what Read returned. What depends on
	// earlier splits happens here. The result is the split's verdict; ErrReadAgain
	// drops what was read so far and calls Read once more.
	Settle(readErr error) error
}

// ErrReadAgain is the verdict of a split that was read on a wrong guess.
var ErrReadAgain = errors.New("the split must be read again")

// Output takes a split's rows.
type Output interface {
	Emit(Batch) error
	// Flush waits for the split's turn, settles it and appends its rows so far.
	Flush() error
}

// Sink takes rows in parallel and keeps their order. Committing or aborting
// what it has taken is up to its owner.
type Sink interface {
	// NewEncoder is called once by each worker.
	NewEncoder() Encoder
}

// Streamer is a Sink that is slower than any encoding, and so should never wait for a whole split.
type Streamer interface {
	// Budget is the number of bytes at which an encoder's rows are appended.
	Budget() int
}

// Encoder prepares a run of rows for its Sink. Only Append is serialised.
type Encoder interface {
	Encode(Batch) error
	// Size is the number of bytes held.
	Size() int
	// Seal does the rest of the work that needs no turn.
	Seal() error
	// Append hands the sealed rows to the sink.
	Append(ctx context.Context) error
	// Reset drops all rows, and keeps the memory.
	Reset()
}

// encoderBudget bounds a worker's memory, however many rows its split holds.
const encoderBudget = 28 << 20

// Transfer moves all rows from src to sink and returns their number. Of
// several failures, it returns the one that comes first in the data.
func Transfer(ctx context.Context, src Source, sink Sink, threads int) (int64, error) {
	group, ctx := errgroup.WithContext(ctx)
	next, stop := iter.Pull2(src.Splits(ctx))
	defer stop()
	t := &transfer{next: next, lastDone: make(chan struct{})}
	close(t.lastDone)
	for range max(threads, 1) {
		group.Go(func() error { return t.work(ctx, sink) })
	}
	err := group.Wait()
	return t.rows, err
}

type transfer struct {
	mu       sync.Mutex
	next     func() (Split, error, bool)
	lastDone chan struct{} // closed when the split taken last is done
	rows     int64         // belongs to whoever has the turn
}

func (t *transfer) work(ctx context.Context, sink Sink) error {
	var encoder Encoder
	budget := encoderBudget
	if streamer, ok := sink.(Streamer); ok {
		budget = streamer.Budget()
	}
	for ctx.Err() == nil {
		t.mu.Lock()
		split, err, more := t.next()
		turn, done := t.lastDone, make(chan struct{})
		t.lastDone = done
		t.mu.Unlock()
		if !more || err != nil {
			return err
		}
		if encoder == nil {
			encoder = sink.NewEncoder()
		}
		run := splitRun{ctx: ctx, split: split, encoder: encoder, budget: budget, turn: turn, total: &t.rows}
		if err := run.do(); err != nil {
			return err
		}
		close(done)
	}
	return context.Cause(ctx)
}

// splitRun is the Output of one split.
type splitRun struct {
	ctx     context.Context
	split   Split
	encoder Encoder
	budget  int
	turn    <-chan struct{}
	rows    int64 // in the encoder
	total   *int64
}

func (r *splitRun) do() error {
	for {
		err := r.split.Read(r.ctx, r)
		if !errors.Is(err, ErrReadAgain) {
			err = r.finish(err)
		}
		if !errors.Is(err, ErrReadAgain) {
			return err
		}
		r.reset()
	}
}

func (r *splitRun) Emit(batch Batch) error {
	if r.ctx.Err() != nil {
		return context.Cause(r.ctx)
	}
	if batch.Rows == 0 {
		return nil
	}
	if err := r.encoder.Encode(batch); err != nil {
		return err
	}
	r.rows += int64(batch.Rows)
	if r.encoder.Size() >= r.budget {
		return r.Flush()
	}
	return nil
}

func (r *splitRun) Flush() error { return r.finish(nil) }

func (r *splitRun) finish(err error) error {
	if err == nil && r.rows > 0 {
		err = r.encoder.Seal()
	}
	select {
	case <-r.turn:
	case <-r.ctx.Done():
		return context.Cause(r.ctx)
	}
	if err := r.split.Settle(err); err != nil || r.rows == 0 {
		return err
	}
	if err := r.encoder.Append(r.ctx); err != nil {
		return err
	}
	*r.total += r.rows
	r.reset()
	return nil
}

func (r *splitRun) reset() {
	r.encoder.Reset()
	r.rows = 0
}

// Drain reads a source to its end for its errors and effects, and returns the number of its rows.
func Drain(ctx context.Context, source Source, threads int) (int64, error) {
	return Transfer(ctx, source, Visitor(func(Batch) error { return nil }), threads)
}

// Visitor is a Sink that keeps nothing. It is called with each batch, from
// several goroutines and in no order.
type Visitor func(Batch) error

// NewEncoder implements Sink.
func (v Visitor) NewEncoder() Encoder { return visit{v} }

type visit struct{ visitor Visitor }

func (v visit) Encode(b Batch) error       { return v.visitor(b) }
func (visit) Size() int                    { return 0 }
func (visit) Seal() error                  { return nil }
func (visit) Append(context.Context) error { return nil }
func (visit) Reset()                       {}

// Collect reads into one batch a source whose splits need no second reading, such as a result.
func Collect(ctx context.Context, r Source) (Batch, error) {
	all := NewBatch(r.Schema())
	_, err := Transfer(ctx, r, Visitor(func(batch Batch) error {
		for i, c := range all.Columns {
			c.AppendRange(batch.Columns[i], 0, batch.Rows)
		}
		all.Rows += batch.Rows
		return nil
	}), 1)
	return all, err
}
