// Package postgres is the connector for PostgreSQL and Aurora. Rows travel by COPY both ways.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tarn/internal/connector"
	"tarn/internal/connector/sqldb"
	"tarn/internal/diag"
)

// Open returns the connector for a URL as libpq reads it.
func Open(_ context.Context, address *url.URL, options connector.Options) (connector.Connector, error) {
	// The password goes round the parser, whose errors quote the URL.
	public, query := *address, address.Query()
	password, _ := address.User.Password()
	if password = cmp.Or(query.Get("password"), password); address.User != nil {
		public.User = url.User(address.User.Username())
	}
	query.Del("password")
	public.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	config, err := pgconn.ParseConfig(public.String())
	if err != nil {
		return nil, diag.Usage("the connection's URL is not one for PostgreSQL: %v", cmp.Or(errors.Unwrap(err), err))
	}
	config.Password = cmp.Or(password, config.Password)
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 30*time.Second)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "tarn")
	first := session{config: config, dialect: dialect(), threads: options.Threads}
	return sqldb.New(first.dialect, func(ctx context.Context) (sqldb.Session, error) { return first.another(ctx) }, options), nil
}

func dialect() *sqldb.Dialect {
	d := sqldb.Standard()
	d.Name, d.TransactionalDDL, d.Direct, d.Temporary, d.MaxName = "PostgreSQL", true, true, true, 63
	d.Column = newColumn
	d.Version = "SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1)"
	d.Path = "SELECT current_database(), unnest(current_schemas(false) || ''::name)"
	d.Schemas = "SELECT nspname FROM pg_namespace"
	d.Tables = "SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = {'schema'} AND relkind IN ('r', 'p', 'v', 'm', 'f')"
	d.Cascades = cascading
	d.Begin = "BEGIN ISOLATION LEVEL READ COMMITTED; " + mayIdle + "; " + preferLZ4
	d.LockTable = "LOCK TABLE {table} IN SHARE ROW EXCLUSIVE MODE"
	d.CreateStage = "CREATE TEMPORARY TABLE {table} ({columns}) ON COMMIT DROP"
	d.Overriding = " OVERRIDING SYSTEM VALUE"
	d.Index = func(stage string, key []sqldb.Column) []string {
		return []string{"SET LOCAL work_mem = '128MB'", fmt.Sprintf("ANALYZE %s (%s)", stage, d.List(key))}
	}
	return &d
}

// cascading finds the tables that a DELETE from a table, or from its partitions and children, would change.
const cascading = `WITH RECURSIVE cleared (id) AS (
		SELECT {'qualified'}::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN cleared ON inhparent = id)
	SELECT DISTINCT conrelid::regclass::text FROM pg_constraint
	WHERE contype = 'f' AND confdeltype IN ('c', 'n', 'd') AND confrelid IN (TABLE cleared) AND conrelid NOT IN (TABLE cleared) ORDER BY 1`

// mayIdle lets a transaction wait for the other end of a copy.
const mayIdle = "SET LOCAL idle_in_transaction_session_timeout = 0"

// preferLZ4 lasts for a transaction. With pglz, compressing is half of the server's work on long text.
// A method that anyone has chosen, for the server, the user, the connection or a column, stays.
const preferLZ4 = `SELECT set_config(name, 'lz4', true) FROM pg_settings WHERE name = 'default_toast_compression' AND source = 'default' AND 'lz4' = ANY (enumvals)`

// settings make text mean the same on every server, and scans start at a table's first row.
const settings = `SET client_encoding = 'UTF8'; SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET IntervalStyle = 'postgres'; SET bytea_output = 'hex';
	SET standard_conforming_strings = on; SET extra_float_digits = 3; SET synchronize_seqscans = off`

type session struct {
	conn    *pgconn.PgConn
	config  *pgconn.Config
	dialect *sqldb.Dialect
	threads int
}

// another opens a further connection to the server.
func (s session) another(ctx context.Context) (_ *session, err error) {
	if s.conn, err = pgconn.ConnectConfig(ctx, s.config); err != nil {
		return nil, err
	}
	if _, err := s.Exec(ctx, settings); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return &s, nil
}

func (s *session) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return s.conn.Close(ctx)
}

func (s *session) Exec(ctx context.Context, sql string) (int64, error) {
	results, err := s.conn.Exec(ctx, sql).ReadAll()
	if err != nil || len(results) == 0 {
		return 0, explain(ctx, err)
	}
	return results[len(results)-1].CommandTag.RowsAffected(), nil
}

func (s *session) TryLock(ctx context.Context, key string) (bool, error) {
	rows, err := sqldb.Texts(ctx, s, fmt.Sprintf("SELECT pg_try_advisory_lock(x'%s'::bigint)", key))
	return err == nil && rows[0][0] == "true", err
}

func (s *session) Unlock(ctx context.Context, key string) error {
	_, err := s.Exec(ctx, fmt.Sprintf("SELECT pg_advisory_unlock(x'%s'::bigint)", key))
	return err
}

// explain adds what the server says besides its message.
func explain(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	what := "PostgreSQL says: " + failure.Message
	if failure.Detail != "" {
		what += " (" + strings.TrimSuffix(failure.Detail, ".") + ")"
	}
	return &diag.Error{What: what, Fix: strings.TrimSuffix(failure.Hint, "."), Cause: err}
}
