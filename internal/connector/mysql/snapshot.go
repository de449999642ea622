package mysql

import (
	"context"
	"fmt"

	"tarn/internal/connector"
	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
)

// snapshot is a read-only transaction, on a connection of its own.
type snapshot struct {
	*session
	table   sqldb.Table
	schema  data.Schema
	reading *cursor // the last, if any
}

func (s *session) Snapshot(ctx context.Context, table sqldb.Table, _ connector.Stage) (connector.Snapshot, error) {
	own, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	fixed := &snapshot{session: own, table: table}
	if err := fixed.begin(ctx); err != nil {
		_ = own.Close()
		return nil, err
	}
	return fixed, nil
}

// begin leaves it to the first reading to fix the transaction's view. To a view from before
// the table's lock, a table that was filled meanwhile and renamed into its place is empty.
func (s *snapshot) begin(ctx context.Context) error {
	table := s.dialect.Spell(s.table.Name)
	for _, statement := range []string{
		"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
		"START TRANSACTION READ ONLY",
		"SELECT 1 FROM " + table + " LIMIT 0", // from here on the table cannot be altered
	} {
		if _, err := s.Exec(ctx, statement); err != nil {
			return err
		}
	}
	var doubtful []int
	var tests string
	for i, c := range s.table.Columns {
		n := nativeOf(c)
		s.schema = append(s.schema, data.Field{Name: c.Name, Type: s.readAs(n.read)})
		if n.unless != "" {
			doubtful, tests = append(doubtful, i), tests+", MAX("+sqldb.Fill(n.unless, "a", quoteName(c.Name))+")"
		}
	}
	if doubtful == nil {
		return nil
	}
	rows, err := sqldb.Texts(ctx, s.session, fmt.Sprintf("SELECT %s FROM %s", tests[len(", "):], table))
	if err != nil {
		return err
	}
	for i, at := range doubtful {
		if rows[0][i] == "1" {
			s.schema[at].Type = nativeOf(s.table.Columns[at]).wider
		}
	}
	return nil
}

func (s *snapshot) Schema() data.Schema { return s.schema }

func (s *snapshot) Read(ctx context.Context, columns []int, from *connector.Bound) (_ data.Source, err error) {
	s.stopReading()
	if from != nil && s.zeroDates == zeroDatesNull && isDated(from.Least.Type) {
		from = nil // the server would take those nulls for early dates
	}
	if s.reading, err = s.open(ctx, s.dialect.Select(s.table, columns, from), false); err != nil {
		return nil, err
	}
	return s.result(s.reading, s.schema.Pick(columns), s.table.Name.Table), nil
}

func (s *snapshot) stopReading() {
	if s.reading != nil {
		s.reading.close()
		s.reading = nil
	}
}

func (s *snapshot) Close() error {
	s.stopReading()
	return s.session.Close()
}
