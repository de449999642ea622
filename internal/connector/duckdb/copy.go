package duckdb

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/duck"
)

func (s *session) Copy(ctx context.Context, into sqldb.Bulk, rows data.Source) (sent, stored int64, err error) {
	schema := slices.Clone(rows.Schema())
	for i, c := range into.Columns {
		schema[i].Name = c.Name
	}
	appender, err := s.conn.Append(into.Name.Schema, into.Name.Table, schema)
	if err != nil {
		return 0, 0, err
	}
	sink := &sink{appender: appender, schema: schema}
	sent, err = data.Transfer(ctx, rows, sink, s.threads)
	if closing := appender.Close(); err == nil {
		err = closing
	}
	if failure, ok := errors.AsType[*duck.Error](err); ok && strings.HasPrefix(failure.Message, "type mismatch") {
		err = diag.New("a value does not fit a type that only DuckDB can judge, such as UUID or ENUM (%w)", err).Try("mend the value")
	}
	return sent, sink.stored, err
}

type sink struct {
	appender *duck.Appender
	schema   data.Schema
	stored   int64
}

func (s *sink) NewEncoder() data.Encoder { return &encoder{s, data.NewBatch(s.schema)} }

// encoder holds rows until their turn, so that the table has them in order.
type encoder struct {
	sink *sink
	data.Batch
}

func (e *encoder) Encode(batch data.Batch) error {
	for i, c := range e.Columns {
		c.AppendRange(batch.Columns[i], 0, batch.Rows)
	}
	e.Rows += batch.Rows
	return nil
}

func (*encoder) Seal() error { return nil }

func (e *encoder) Append(context.Context) error {
	e.sink.stored += int64(e.Rows)
	return e.sink.appender.Add(e.Batch)
}
