package postgres

import (
	"context"
	"errors"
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
	rows, err := s.about(ctx, `SELECT pg_export_snapshot(), CASE WHEN relkind IN ('r', 'm') AND current_setting('server_version_num')::int >= 140000
		THEN pg_relation_size(oid) / current_setting('block_size')::int ELSE 0 END FROM pg_class WHERE oid = {table}::regclass`, s.table.Name)
	if err != nil {
		return err
	}
	s.exported = rows[0][0]
	if s.pages, err = strconv.ParseInt(rows[0][1], 10, 64); err != nil {
		return err
	}
	open := false
	for _, c := range s.table.Columns {
		field := data.Field{Name: c.Name}
		if c.Type != nil {
			field.Type = *c.Type
		}
		s.schema, open = append(s.schema, field), open || isOpenNumeric(c)
	}
	if open {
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
	lockable, err := s.about(ctx, "SELECT 1 FROM pg_class WHERE oid = {table}::regclass AND relkind IN ('r', 'p', 'v') AND has_table_privilege(oid, 'SELECT')", s.table.Name)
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
	r := &reading{snapshot: s, query: s.dialect.Select(s.table, columns, from)}
	for _, i := range columns {
		r.columns = append(r.columns, s.schema[i])
	}
	return r, nil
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
