// Package oracle connects to Oracle Database 12.2 and later.
//
// Values are bound as text and converted by the server, with formats that no setting of
// it changes. So a number never passes through a float, nor a date through a time zone.
package oracle

import (
	"context"
	"database/sql/driver"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	ora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/converters"

	"tarn/internal/connector"
	"tarn/internal/connector/sqldb"
	"tarn/internal/connector/sqlrows"
	"tarn/internal/diag"
)

const sessionSetup = "ALTER SESSION SET TIME_ZONE = '+00:00' NLS_NUMERIC_CHARACTERS = '.,' NLS_CALENDAR = 'GREGORIAN' NLS_SORT = BINARY NLS_COMP = BINARY NLS_NCHAR_CONV_EXCP = TRUE"

// differs is true or unknown, which is all that a merge asks. DECODE is documented only for numbers and text.
const differs = "{a} <> {b} OR " + sqldb.OneIsNull

const reservedColumn = "ROWID" // even in quotes

// The IDs of character sets.
const (
	cesu8    = 871 // which Oracle calls UTF8
	al32utf8 = 873
)

// server is what all sessions of a URL share.
type server struct {
	settings
	options connector.Options
	source  driver.Connector
	dialect sqldb.Dialect

	learned bool                        // by the first dial
	charset converters.IStringConverter // the database's, unless that is UTF-8
}

// Open returns the connector of an oracle:// URL. It signs in when first used.
func Open(_ context.Context, address *url.URL, options connector.Options) (connector.Connector, error) {
	settings, err := parseURL(address)
	if err != nil {
		return nil, err
	}
	return open(settings, ora.NewConnector(settings.driver.String()), options), nil
}

func open(settings settings, source driver.Connector, options connector.Options) connector.Connector {
	s := &server{settings: settings, options: options, source: source}
	s.dialect = s.newDialect()
	return sqldb.New(&s.dialect, func(ctx context.Context) (sqldb.Session, error) { return s.dial(ctx) }, options)
}

// newDialect leaves locking to sqldb's lease, since DBMS_LOCK needs a grant that few users have.
func (s *server) newDialect() sqldb.Dialect {
	d := sqldb.Standard()
	d.Name, d.Direct, d.MaxName = "Oracle", true, 128
	d.Plain, d.ColumnName, d.Column = plain, columnName, s.newColumn
	d.Version = "SELECT banner FROM v$version WHERE ROWNUM = 1"
	d.Path = "SELECT CAST(NULL AS VARCHAR2(1)), SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') FROM dual"
	d.Schemas = "SELECT username FROM all_users"
	d.Tables = "SELECT table_name FROM all_tables WHERE owner = {'schema'} UNION ALL SELECT view_name FROM all_views WHERE owner = {'schema'}"
	d.AnyRow = "SELECT 1 FROM {table} WHERE ROWNUM = 1"
	d.Cascades = "SELECT c.table_name FROM all_constraints c JOIN all_constraints p ON p.owner = c.r_owner AND p.constraint_name = c.r_constraint_name " +
		"WHERE p.owner = {'schema'} AND p.table_name = {'table'} AND c.status = 'ENABLED' AND c.delete_rule IN ('CASCADE', 'SET NULL') AND NOT (c.owner = p.owner AND c.table_name = p.table_name)"
	d.Begin = "SET TRANSACTION READ WRITE"
	d.LockTable = "LOCK TABLE {table} IN SHARE ROW EXCLUSIVE MODE"
	d.CreateAs = "CREATE TABLE {table} AS SELECT {values} FROM dual"
	d.Drop = "DROP TABLE {table} PURGE"
	d.AddColumn = "ALTER TABLE {table} ADD ({column} {type})"
	// What is in ON cannot be updated, so the other conditions come last.
	d.Update = "MERGE INTO {table} {t} USING {stage} s ON ({keys}) WHEN MATCHED THEN UPDATE SET {set} WHERE {where}"
	d.Assign = "{t}.{column} = {value}"
	d.Distinct = differs
	d.True, d.False = "1", "0"
	d.Instant = "TIMESTAMP '{text} +00:00'"
	d.Varchar, d.BigInt, d.Piece = "VARCHAR2({n} BYTE)", "NUMBER(18)", maxVarchar
	return d
}

var bareName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\pL[\pL\d_$#]*$`) })

// plain folds a name that could be written without quotes, as Oracle would, so that users need none.
func plain(name string) string {
	if bareName().MatchString(name) {
		return strings.ToUpper(name)
	}
	return name
}

func columnName(name string) (string, error) {
	if strings.Contains(name, `"`) {
		return "", diag.New("Oracle cannot have a column named %s, with a double quote", diag.Quote(name)).Try("rename it")
	}
	switch {
	case name == reservedColumn:
		return "", diag.New("Oracle cannot have a column named %s", name).Try("rename it")
	case plain(name) == reservedColumn: // in any other case it may be one
		return name, nil
	}
	return plain(name), nil
}

func (s *server) dial(ctx context.Context) (*session, error) {
	conn, err := sqlrows.Dial(ctx, s.source, sessionSetup)
	if err != nil {
		return nil, diag.New("cannot connect to Oracle at %s: %w", s.driver.Host, explain(ctx, err))
	}
	c := &session{server: s, conn: conn}
	if s.learned {
		return c, nil
	}
	rows, err := sqldb.Texts(ctx, c, "SELECT NLS_CHARSET_ID('CHAR_CS') FROM dual")
	if err != nil {
		_ = c.Close()
		return nil, err
	}
	if id, _ := strconv.Atoi(rows[0][0]); id != al32utf8 {
		s.charset = converters.NewStringConverter(id)
	}
	s.learned = true
	return c, nil
}

// explain takes the line break off the server's message.
func explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return &diag.Error{What: strings.Join(strings.Fields(err.Error()), " "), Cause: err}
}
