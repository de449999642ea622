package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/connector"
	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
	"tarn/internal/diag"
)

const beginReading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

// snapshot holds a transaction open, whose view of the database the connections that read share.
type snapshot struct {
	*session
	table    sqldb.Table
	schema   data.Schema
	exported string
	pages    int64 // 0 if the table cannot be read by ranges of them
	surveyed bool
	readers  *readers
}

func (s *session) Snapshot(ctx context.Context, table sqldb.Table, _ connector.Stage) (connector.Snapshot, error) {
	fixed := &snapshot{session: s, table: table}
	if err := fixed.begin(ctx); err != nil {
		_ = fixed.Close()
		return nil, err
	}
	return fixed, nil
}

func (s *snapshot) begin(ctx context.Context) error {
	if err := s.beginLocked(ctx); err != nil {
		return err
	}
	// Ranges of pages are read without a scan of the rest since version 14.
	rows, err := s.dialect.Ask(ctx, s.session, `SELECT pg_export_snapshot(), CASE WHEN relkind IN ('r', 'm') AND current_setting('server_version_num')::int >= 140000
		THEN pg_relation_size(oid) / current_setting('block_size')::int ELSE 0 END FROM pg_class WHERE oid = {'qualified'}::regclass`, s.table.Name)
	if err != nil {
		return err
	}
	s.exported = rows[0][0]
	if s.pages, err = strconv.ParseInt(rows[0][1], 10, 64); err != nil {
		return err
	}
	if s.schema = s.table.Schema(); slices.ContainsFunc(s.table.Columns, isOpenNumeric) {
		_, err = s.Refine(ctx)
	}
	return err
}

// replaced finds a table that the transaction has locked, and that got its storage or its name after the view was fixed.
// The catalog's rows are as the view has them, while its functions answer as things are now.
const replaced = `SELECT 1 FROM pg_locks LEFT JOIN pg_class c ON c.oid = relation
	WHERE pid = pg_backend_pid() AND locktype = 'relation' AND relation >= 16384
	AND (nullif(relfilenode, 0), relnamespace::regnamespace || '.' || quote_ident(relname))
		IS DISTINCT FROM (pg_relation_filenode(relation), (pg_identify_object('pg_class'::regclass, relation, 0)).identity)`

// maxRestarts bounds how often a snapshot is begun anew because its table was replaced meanwhile.
const maxRestarts = 20

// beginLocked fixes the transaction's view when it holds the table's lock. To a view from before a TRUNCATE
// or a rewriting ALTER TABLE, which the first query might have waited for, the table is empty.
// LOCK TABLE fixes no view. Where it is not allowed, a query takes the lock, and a view that is too old is given up.
func (s *snapshot) beginLocked(ctx context.Context) error {
	lockable, err := s.dialect.Ask(ctx, s.session, "SELECT 1 FROM pg_class WHERE oid = {'qualified'}::regclass AND relkind IN ('r', 'p', 'v') AND has_table_privilege(oid, 'SELECT')", s.table.Name)
	if err != nil {
		return err
	}
	const begin = beginReading + "; " + mayIdle + "; "
	if len(lockable) > 0 {
		_, err = s.Exec(ctx, begin+"LOCK TABLE "+s.dialect.Spell(s.table.Name)+" IN ACCESS SHARE MODE; "+s.touch())
		return err
	}
	for range maxRestarts {
		if stale, err := s.Exec(ctx, begin+s.touch()+"; "+replaced); err != nil || stale == 0 {
			return err
		}
		if _, err := s.Exec(ctx, "ROLLBACK"); err != nil {
			return err
		}
	}
	return diag.New("%s was truncated or replaced each of the %d times that its reading began", diag.Quote(s.table.Name.Table), maxRestarts).
		Try("grant SELECT on the whole table, which lets tarn wait for its turn")
}

// touch is a query that takes the same lock, even where LOCK TABLE is not allowed.
func (s *snapshot) touch() string { return s.dialect.Select(s.table, nil, nil) + " LIMIT 0" }

func isOpenNumeric(c sqldb.Column) bool { return c.Type == nil && c.Native.(wire).oid == oidNumeric }

func (s *snapshot) Schema() data.Schema { return s.schema }

// unusual is the condition of errUnusual.
func unusual(t data.Type, a string) string {
	switch t.Kind {
	case data.Date:
		return "NOT isfinite(" + a + ")"
	case data.Timestamp:
		return fmt.Sprintf("NOT isfinite(%[1]s) OR %[1]s >= '294247-01-01'", a)
	case data.Time:
		return a + " = '24:00'"
	case data.Decimal:
		return "scale(" + a + "::numeric) IS NULL AND " + a + " IS NOT NULL"
	case data.List:
		return fmt.Sprintf("array_ndims(%[1]s) > 1 OR array_lower(%[1]s, 1) <> 1 OR EXISTS (SELECT FROM unnest(%[1]s) item WHERE %s)", a, unusual(t.Fields[0].Type, "item"))
	}
	return "false"
}

// Refine scans the table. It finds the decimals that hold open numerics, and makes text of columns with unusual values.
func (s *snapshot) Refine(ctx context.Context) (changed bool, err error) {
	if s.surveyed {
		return false, nil
	}
	s.surveyed = true
	var questions []string
	var asked []int
	for i, c := range s.table.Columns {
		a := "t." + s.dialect.Quote(c.Name)
		if isOpenNumeric(c) {
			// All 38 digits, since a destination keeps the type of its first load and later values may be greater.
			questions = append(questions, fmt.Sprintf("CASE WHEN bool_or(%s) THEN 'text' ELSE format('decimal(%%s,%%s)', "+
				"greatest(38, length(trunc(coalesce(max(abs(%[2]s)), 0))::text) + coalesce(max(scale(%[2]s)), 0)), coalesce(max(scale(%[2]s)), 0)) END", unusual(data.Decimal.Type(), a), a))
		} else if condition := unusual(s.schema[i].Type, a); condition != "false" {
			questions = append(questions, "CASE WHEN bool_or("+condition+") THEN 'text' END")
		} else {
			continue
		}
		asked = append(asked, i)
	}
	if asked == nil {
		return false, nil
	}
	rows, err := sqldb.Texts(ctx, s.session, fmt.Sprintf("SELECT %s FROM %s t", strings.Join(questions, ", "), s.dialect.Spell(s.table.Name)))
	if err != nil {
		return false, err
	}
	s.schema = slices.Clone(s.schema)
	for at, i := range asked {
		if rows[0][at] == "" {
			continue
		}
		t, err := data.ParseType(rows[0][at])
		if changed = true; err != nil || t.Kind == data.String { // or it has too many digits
			t, s.table.Columns[i].Read = data.String.Type(), "{a}::text"
		}
		s.schema[i].Type = t
	}
	return changed, nil
}

func (s *snapshot) Read(_ context.Context, columns []int, from *connector.Bound) (data.Source, error) {
	if s.readers == nil {
		s.readers = newReaders(s)
	}
	return &reading{snapshot: s, query: s.dialect.Select(s.table, columns, from), columns: s.schema.Pick(columns)}, nil
}

func (s *snapshot) Close() error {
	if s.readers != nil {
		s.readers.close()
	}
	if s.conn.IsClosed() || s.conn.TxStatus() == 'I' {
		return nil
	}
	_, err := s.Exec(context.Background(), "ROLLBACK")
	return err
}
