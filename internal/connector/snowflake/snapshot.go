package snowflake

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"tarn/internal/connector"
	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
)

// snapshot reads a clone of a table, which copies no data and keeps its state.
// What cannot be cloned, such as a view or a shared table, is read as it is at the time.
type snapshot struct {
	session *session
	table   sqldb.Table
	schema  data.Schema
	cloned  bool
}

func (s *session) Snapshot(ctx context.Context, table sqldb.Table, _ connector.Stage) (connector.Snapshot, error) {
	snap, clone := &snapshot{session: s, table: table}, temporary(table.Name)
	if _, err := s.Exec(ctx, fmt.Sprintf("CREATE TEMPORARY TABLE %s CLONE %s", s.dialect.Spell(clone), s.dialect.Spell(table.Name))); err == nil {
		snap.table.Name, snap.cloned = clone, true
	}
	if err := snap.findTypes(ctx); err != nil {
		_ = snap.Close()
		return nil, err
	}
	return snap, nil
}

// findTypes lets the values decide where Snowflake's usual types are wider than tarn's: its integers
// have 38 digits, and its timestamps both nanoseconds and the year 9999.
func (s *snapshot) findTypes(ctx context.Context) error {
	type choice struct {
		column int
		wider  data.Type
	}
	var choices []choice
	var needs []string // of the wider type
	for i, c := range s.table.Columns {
		k, name := c.Native.(kind), s.session.dialect.Quote(c.Name)
		t := *cmp.Or(c.Type, new(data.String.Type()))
		switch {
		case k.isFine():
			t = data.Type{Kind: data.Timestamp, Zoned: k.isZoned()}
			choices = append(choices, choice{i, data.Type{Kind: data.Timestamp, Zoned: t.Zoned, Nanos: true}})
			needs = append(needs, fmt.Sprintf("MAX(MOD(DATE_PART(NANOSECOND, %s), 1000)) > 0", name))
		case t.Kind == data.Decimal && t.Scale == 0:
			choices, t = append(choices, choice{i, t}), data.BigInt.Type()
			needs = append(needs, fmt.Sprintf("MIN(%[1]s) < %[2]d OR MAX(%[1]s) > %[3]d", name, math.MinInt64, math.MaxInt64))
		}
		s.schema = append(s.schema, data.Field{Name: c.Name, Type: t})
	}
	if choices == nil {
		return nil
	}
	rows, err := sqldb.Texts(ctx, s.session, fmt.Sprintf("SELECT %s FROM %s", strings.Join(needs, ", "), s.session.dialect.Spell(s.table.Name)))
	for _, row := range rows {
		for i, c := range choices {
			if row[i] == "true" {
				s.schema[c.column].Type = c.wider
			}
		}
	}
	return err
}

func (s *snapshot) Schema() data.Schema { return s.schema }

func (s *snapshot) Read(ctx context.Context, columns []int, from *connector.Bound) (rows data.Source, err error) {
	err = s.session.results(ctx, s.session.dialect.Select(s.table, columns, from), func(r *result) error {
		r.schema, rows = s.schema.Pick(columns), r
		return nil
	})
	return rows, err
}

func (s *snapshot) Close() error {
	if s.cloned {
		s.session.tidy(context.Background(), "DROP TABLE "+s.session.dialect.Spell(s.table.Name))
	}
	return nil
}
