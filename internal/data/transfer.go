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
	// one's rows are appended, any number of times within Emit and Flush, and last
	// with what Read returned. What depends on earlier splits happens here. The result
	// is the split's verdict; ErrReadAgain, which can only be the first, drops what
	// was read so far and calls Read once more.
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
	// NewEncoder is called at most once by each worker, unless the sink is Divisible.
	NewEncoder() Encoder
}

// Streamer is a Sink that is slower than any encoding, and so should never wait for a whole split.
type Streamer interface {
	// Budget is the number of bytes at which an encoder's rows are appended.
	Budget() int
}

// Divisible is a Sink that may take short runs, from any number of encoders. Then
// the workers share the encoding of a split, and little waits in memory.
type Divisible interface {
	// RunBytes is the size of the columns that make a run. It is 0 if runs must be
	// long, or if an encoder may reject a row, since it gets a copy with no Reject.
	RunBytes() int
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

// Transfer moves all rows from src to sink and returns their number. Of
// several failures, it returns the one that comes first in the data.
func Transfer(ctx context.Context, src Source, sink Sink, threads int) (int64, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	next, stop := iter.Pull2(src.Splits(ctx))
	defer stop()
	threads = max(threads, 1)
	t := &transfer{next: next, lastDone: make(chan struct{}), line: newLine(ctx, fail, sink, threads)}
	close(t.lastDone)
	var workers errgroup.Group
	for range threads {
		workers.Go(func() error {
			err := t.work(ctx)
			if err != nil {
				fail(err)
			}
			return err
		})
	}
	if workers.Wait() != nil {
		return t.line.rows, context.Cause(ctx)
	}
	return t.line.rows, nil
}

type transfer struct {
	line     *line
	mu       sync.Mutex
	next     func() (Split, error, bool)
	lastDone chan struct{} // closed when the split taken last is done
}

func (t *transfer) work(ctx context.Context) error {
	w := &worker{ctx: ctx, line: t.line}
	for ctx.Err() == nil {
		t.mu.Lock()
		split, err, more := t.next()
		turn, done := t.lastDone, make(chan struct{})
		if more {
			t.lastDone = done
		}
		t.mu.Unlock()
		switch {
		case err != nil:
			return err
		case !more:
			return t.line.helpUntil(turn)
		}
		if err := w.read(split, turn); err != nil {
			return err
		}
		close(done)
	}
	return context.Cause(ctx)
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
		all.appendBatch(batch)
		return nil
	}), 1)
	return all, err
}
