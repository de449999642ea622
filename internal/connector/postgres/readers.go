package postgres

import (
	"context"
	"errors"
)

// maxReaders bounds the load that an extraction puts on a server.
const maxReaders = 8

// readers are the connections that read a snapshot. If the server allows no more, the snapshot's own does.
type readers struct {
	of    *snapshot
	idle  chan *session // nil stands for one that may be opened
	count int           // of those, idle or not
}

func newReaders(of *snapshot) *readers {
	r := &readers{of: of, idle: make(chan *session, maxReaders), count: min(max(of.threads, 1), maxReaders)}
	for range r.count {
		r.idle <- nil
	}
	return r
}

// take is called in the order of the splits, so that none waits for a connection that a later one holds.
func (r *readers) take(ctx context.Context) (s *session, err error) {
	for s == nil {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case s = <-r.idle:
		}
		if s != nil && !s.conn.IsClosed() {
			break
		}
		if s, err = r.open(ctx); ctx.Err() != nil {
			r.idle <- s
			return nil, context.Cause(ctx)
		} else if err != nil && r.count == 1 {
			s = r.of.session
		} else if err != nil {
			r.count--
		}
	}
	return s, nil
}

func (r *readers) open(ctx context.Context) (*session, error) {
	s, err := r.of.another(ctx)
	if err != nil {
		return nil, err
	}
	begin := beginReading + "; SET TRANSACTION SNAPSHOT " + s.dialect.Literal(r.of.exported) + "; " + mayIdle
	// Behind an ALTER TABLE that is waiting for the snapshot's own lock, a reader would wait for ever.
	begin += "; SET LOCAL lock_timeout = '250ms'; " + r.of.touch()
	if r.of.pages > 0 { // a range is too short to repay compiling it, or starting workers for it
		begin += "; SET LOCAL jit = off; SET LOCAL max_parallel_workers_per_gather = 0"
	}
	if _, err := s.Exec(ctx, begin); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (r *readers) close() {
	for len(r.idle) > 0 {
		if s := <-r.idle; s != nil && s != r.of.session {
			_ = s.Close() // it has only read
		}
	}
}
