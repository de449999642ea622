package data

import (
	"cmp"
	"context"
	"errors"
)

// worker reads one split after another, and is their Output.
type worker struct {
	ctx   context.Context
	line  *line
	split Split
	turn  <-chan struct{}

	open       *run
	early      []*run // sealed, and not yet in line
	earlyBytes int
	inLine     []*run
	spare      []*run
	copies     []*Batch // spare too, and kept apart since few runs need one at a time
}

func (w *worker) read(split Split, turn <-chan struct{}) error {
	w.split, w.turn = split, turn
	for {
		err := split.Read(w.ctx, w)
		if !errors.Is(err, ErrReadAgain) {
			err = w.finish(err)
		}
		if !errors.Is(err, ErrReadAgain) {
			return err
		}
		w.dropUnsettled()
	}
}

func (w *worker) Emit(batch Batch) error {
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	if batch.Rows == 0 {
		return nil
	}
	if w.open == nil {
		w.open = takeLast(&w.spare, func() *run { return &run{encoder: w.line.sink.NewEncoder()} })
		if w.line.runBytes > 0 && w.line.idle.Load() > 0 && happened(w.turn) {
			w.open.copied = takeLast(&w.copies, func() *Batch { return &Batch{} })
		}
	}
	r := w.open
	if r.rows += int64(batch.Rows); r.copied != nil {
		r.copied.appendBatch(batch)
	} else if err := r.encoder.Encode(batch); err != nil {
		return err
	}
	if w.line.runBytes > 0 {
		// Runs are cut by their rows alone, so that they are the same however the workers are timed.
		if r.columnBytes += batch.Size(); r.columnBytes >= w.line.runBytes {
			return w.endShortRun()
		}
	} else if r.encoder.Size() >= w.line.budget {
		return w.Flush()
	}
	return nil
}

// endShortRun puts the open run in line if the turn has come, and otherwise keeps it while the budget allows.
func (w *worker) endShortRun() error {
	if !happened(w.turn) {
		if err := w.sealEarly(); err != nil || w.earlyBytes < w.line.budget {
			return err
		}
		return w.Flush()
	}
	if err := w.settle(nil); err != nil {
		return err
	}
	r := w.open
	w.open = nil
	if w.enter(r); r.copied != nil {
		w.line.offer(r)
	} else {
		w.line.complete(r)
	}
	return w.reclaim(w.line.room())
}

func (w *worker) Flush() error { return w.finish(nil) }

// finish waits for the turn, settles the split, and returns once all its rows so far have been appended.
func (w *worker) finish(readErr error) error {
	if w.open != nil && readErr == nil {
		readErr = w.sealEarly()
	} else if w.open != nil {
		readErr = cmp.Or(w.open.encodeCopied(), readErr) // a fault in those rows comes first
	}
	if err := w.line.helpUntil(w.turn); err != nil {
		return err
	}
	// A run in line may yet fail, which would come before readErr.
	if err := w.reclaim(0); err != nil {
		return err
	}
	if err := w.settle(readErr); err != nil {
		return err
	}
	return w.reclaim(0)
}

func (w *worker) sealEarly() error {
	r := w.open
	err := r.seal()
	r.sealed = true
	w.open, w.early, w.earlyBytes = nil, append(w.early, r), w.earlyBytes+r.encoder.Size()+runOverhead
	return err
}

// settle takes the turn, which has come, and appends the early runs.
func (w *worker) settle(readErr error) error {
	if err := w.split.Settle(readErr); err != nil || len(w.early) == 0 {
		return err
	}
	for _, r := range w.early {
		w.enter(r)
	}
	w.early, w.earlyBytes = w.early[:0], 0
	w.line.advance()
	return nil
}

func (w *worker) enter(r *run) {
	w.inLine = append(w.inLine, r)
	w.line.add(r)
}

// reclaim takes back the runs that have been appended, and waits until at most some are left.
func (w *worker) reclaim(left int) error {
	for len(w.inLine) > left || len(w.inLine) > 0 && happened(w.inLine[0].appended) {
		if err := w.line.helpUntil(w.inLine[0].appended); err != nil {
			return err
		}
		w.recycle(w.inLine[0])
		w.inLine = w.inLine[1:]
	}
	return nil
}

func (w *worker) dropUnsettled() {
	if w.open != nil {
		w.recycle(w.open)
	}
	for _, r := range w.early {
		w.recycle(r)
	}
	w.open, w.early, w.earlyBytes = nil, w.early[:0], 0
}

func (w *worker) recycle(r *run) {
	r.encoder.Reset()
	if r.copied != nil {
		r.copied.Reset()
		w.copies, r.copied = append(w.copies, r.copied), nil
	}
	r.rows, r.columnBytes, r.sealed = 0, 0, false
	w.spare = append(w.spare, r)
}

// takeLast reuses the last of some spares, which is the likeliest to be in cache.
func takeLast[T any](spares *[]T, makeNew func() T) (taken T) {
	last := len(*spares) - 1
	if last < 0 {
		return makeNew()
	}
	taken, *spares = (*spares)[last], (*spares)[:last]
	return taken
}
