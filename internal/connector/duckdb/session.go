package duckdb

import (
	"context"
	"sync"

	"tarn/internal/data"
	"tarn/internal/duck"
)

type session struct {
	db      *duck.DB
	conn    *duck.Conn
	path    string
	threads int
}

func (s *session) Exec(ctx context.Context, sql string) (int64, error) {
	return s.conn.Change(ctx, sql)
}

func (s *session) Query(ctx context.Context, text string, each func(data.Source) error) error {
	return s.conn.Script(ctx, text, func(r *duck.Result) error { return each(r) })
}

// loading has the session that holds each table's lock. Only this process can have the file open.
var loading sync.Map

type lockKey struct{ path, table string }

func (s *session) TryLock(_ context.Context, key string) (bool, error) {
	_, taken := loading.LoadOrStore(lockKey{s.path, key}, s)
	return !taken, nil
}

func (s *session) Unlock(_ context.Context, key string) error {
	loading.CompareAndDelete(lockKey{s.path, key}, s)
	return nil
}

func (s *session) Close() error {
	s.conn.Close()
	s.db.Close()
	for key := range loading.Range {
		loading.CompareAndDelete(key, s)
	}
	return nil
}
