package duckdb

import (
	"context"
	"errors"

	"tarn/internal/connector"
	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
	"tarn/internal/duck"
)

func (s *session) Snapshot(ctx context.Context, table sqldb.Table, _ connector.Stage) (connector.Snapshot, error) {
	fixed := &snapshot{conn: s.conn, table: table}
	if err := s.conn.Exec(ctx, "BEGIN; SELECT 1 FROM "+dialect().Spell(table.Name)+" LIMIT 0"); err != nil {
		return nil, errors.Join(err, fixed.Close())
	}
	return fixed, nil
}

type snapshot struct {
	conn    *duck.Conn
	table   sqldb.Table
	reading *duck.Result
}

func (s *snapshot) Schema() data.Schema { return s.table.Schema() }

func (s *snapshot) Read(ctx context.Context, columns []int, from *connector.Bound) (_ data.Source, err error) {
	s.stop()
	if s.reading, err = s.conn.Query(ctx, dialect().Select(s.table, columns, from)); err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return sqldb.WithoutColumns(s.reading), nil
	}
	return data.Convert(s.reading, s.Schema().Pick(columns), func() data.Converter {
		return func(batch data.Batch) (data.Batch, error) { return batch, nil }
	}), nil
}

func (s *snapshot) stop() {
	if s.reading != nil {
		s.reading.Close()
		s.reading = nil
	}
}

func (s *snapshot) Close() error {
	if s.stop(); s.conn == nil {
		return nil
	}
	defer func() { s.conn = nil }()
	return s.conn.Exec(context.Background(), "ROLLBACK")
}
