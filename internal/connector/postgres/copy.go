package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
)

// Copy goes by way of a temporary table where COPY cannot do it all: for a type with no
// binary form here, a view, or a table with rules or row security.
func (s *session) Copy(ctx context.Context, into sqldb.Bulk, rows data.Source) (sent, stored int64, err error) {
	direct := !slices.ContainsFunc(into.Columns, func(c sqldb.Column) bool { return c.Native.(wire).via != "" })
	if direct && !into.Fresh {
		found, err := s.dialect.Ask(ctx, s, "SELECT 1 FROM pg_class WHERE oid = {'qualified'}::regclass AND (relkind = 'v' OR relhasrules OR row_security_active(oid))", into.Name)
		if direct = len(found) == 0; err != nil {
			return 0, 0, err
		}
	}
	table, d := s.dialect.Spell(into.Name), s.dialect
	if direct {
		waker := newWALWaker(*s)
		if into.Name.Schema != "" { // or it is temporary, and has no log
			defer waker.start(ctx)()
		}
		return s.copyIn(ctx, table, into, rows, waker.sent)
	}
	const passage = "pg_temp.tarn_passage"
	var definitions, casts []string
	for _, c := range into.Columns {
		definitions = append(definitions, d.Quote(c.Name)+" "+cmp.Or(c.Native.(wire).via, c.SQL))
		casts = append(casts, d.Quote(c.Name)+"::"+c.SQL)
	}
	if _, err := s.Exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s)", passage, strings.Join(definitions, ", "))); err != nil {
		return 0, 0, err
	}
	if sent, _, err = s.copyIn(ctx, passage, into, rows, func() {}); err != nil {
		return 0, 0, err
	}
	if stored, err = s.Exec(ctx, fmt.Sprintf("INSERT INTO %s (%s)%s SELECT %s FROM %s", table, d.List(into.Columns), d.Overriding, strings.Join(casts, ", "), passage)); err == nil {
		_, err = s.Exec(ctx, "DROP TABLE "+passage)
	}
	return sent, stored, err
}
