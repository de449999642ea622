package postgres

import (
	"context"
	"fmt"
	"sync"
	"time"

	"tarn/internal/pause"
)

const (
	wakeAfter = 128                  // messages of rows: a smaller load would not repay a connection
	wakeEvery = 5 * time.Millisecond // in which a COPY fills less than the usual wal_buffers
)

// hasRoom gives a row if a connection can be in no one's way: no limit is set or near,
// and no pooler, which makes up the process id that it tells its clients, stands between.
const hasRoom = `SELECT FROM pg_roles, pg_database WHERE rolname = session_user AND datname = current_database()
	AND rolconnlimit < 0 AND datconnlimit < 0 AND pg_backend_pid() = %d
	AND 2 * (SELECT sum(numbackends) FROM pg_stat_database) < current_setting('max_connections')::int`

// walWaker keeps the server's WAL writer at work beside a COPY. That process sleeps for 200 ms at a time,
// which leaves the COPY to write its log page by page, and to wait for each flush. The commit of an
// empty transaction that has an id wakes it. The load depends on none of this, so failures are ignored.
type walWaker struct {
	beside   session
	messages chan struct{} // sent lately, so that it rests when no rows flow
}

func newWALWaker(beside session) *walWaker { return &walWaker{beside, make(chan struct{}, 32)} }

func (w *walWaker) start(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { w.run(ctx) })
	return func() { cancel(); running.Wait() }
}

// sent counts a message of rows, and never waits.
func (w *walWaker) sent() {
	select {
	case w.messages <- struct{}{}:
	default:
	}
}

func (w *walWaker) awaitMessage(ctx context.Context) bool {
	select {
	case <-w.messages:
		return true
	case <-ctx.Done():
		return false
	}
}

func (w *walWaker) run(ctx context.Context) {
	for range wakeAfter {
		if !w.awaitMessage(ctx) {
			return
		}
	}
	s, err := w.beside.another(ctx)
	if err != nil {
		return
	}
	defer func() { _ = s.Close() }()
	room, err := s.Exec(ctx, fmt.Sprintf(hasRoom, s.conn.PID()))
	for err == nil && room > 0 && pause.For(ctx, wakeEvery) == nil && w.awaitMessage(ctx) {
		_, err = s.Exec(ctx, "SELECT txid_current()")
	}
}
