// Package mysql connects to MySQL 8 and later, and to Aurora and MariaDB, which speak its protocol.
package mysql

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"

	"tarn/internal/connector"
	"tarn/internal/connector/sqldb"
	"tarn/internal/connector/sqlrows"
	"tarn/internal/diag"
)

// sessionSetup overrides every default of the server that could change a value, cut a result short or end a slow transfer.
// The comment is for MariaDB, whose cache of subqueries takes keys that differ in case for one, and which joins by hash only if told.
const sessionSetup = `SET NAMES utf8mb4, time_zone = '+00:00', autocommit = 1,
	sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION,ERROR_FOR_DIVISION_BY_ZERO',
	sql_notes = 1, sql_safe_updates = 0, sql_auto_is_null = 0, sql_big_selects = 1, sql_select_limit = 18446744073709551615,
	completion_type = 'NO_CHAIN', max_sort_length = 65536, sort_buffer_size = 16777216, join_buffer_size = 67108864, lock_wait_timeout = 60,
	net_read_timeout = 86400, net_write_timeout = 86400, wait_timeout = 86400
	/*M! , optimizer_switch = 'subquery_cache=off', join_cache_level = 4 */`

// server is what all sessions of a URL share.
type server struct {
	settings
	options   connector.Options
	dialect   sqldb.Dialect
	collation string // one that compares bytes, trailing spaces too; known after the first dial
}

// Open returns the connector of a mysql:// URL. It signs in when first used.
func Open(_ context.Context, address *url.URL, options connector.Options) (connector.Connector, error) {
	settings, err := parseURL(address)
	if err != nil {
		return nil, err
	}
	s := &server{settings: settings, options: options}
	s.dialect = s.newDialect()
	return sqldb.New(&s.dialect, func(ctx context.Context) (sqldb.Session, error) { return s.dial(ctx) }, options), nil
}

func (s *server) newDialect() sqldb.Dialect {
	d := sqldb.Standard()
	d.Name, d.Direct = "MySQL", true
	d.Quote, d.Literal, d.Column, d.Index = quoteName, quoteText, s.newColumn, index
	d.Version = "SELECT CONCAT('MySQL ', VERSION())"
	d.Path = "SELECT '', DATABASE()"
	d.Schemas = "SELECT schema_name FROM information_schema.schemata"
	d.Tables = "SELECT table_name FROM information_schema.tables WHERE table_schema = {'schema'}"
	d.Cascades = `SELECT table_name FROM information_schema.referential_constraints
		WHERE unique_constraint_schema = {'schema'} AND referenced_table_name = {'table'} AND delete_rule IN ('CASCADE', 'SET NULL')
		AND NOT (constraint_schema = {'schema'} AND table_name = {'table'})`
	// A stage is no temporary table, since one statement cannot name that twice.
	d.Create = "CREATE TABLE {table} ({columns}) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4"
	d.CreateStage = d.Create
	d.Rename = "RENAME TABLE {table} TO {qualified}"
	d.Update = "UPDATE {table} {t} JOIN {stage} s ON {keys} SET {set} WHERE {where}"
	d.Assign = "{t}.{column} = {value}"
	d.Distinct = "NOT ({a} <=> {b})"
	d.Instant = d.Timestamp
	d.Piece = 12_000 // a row of tarn_loads may have 65,535 bytes, at four to a character
	return d
}

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func quoteText(text string) string {
	return string(sqldb.AppendEscaped([]byte("'"), []byte(text))) + "'"
}

// index covers as much of the key as InnoDB allows. Without it an UPDATE scans the stage for each row of the table.
func index(stage string, key []sqldb.Column) []string {
	const maxParts, maxChars = 16, 760
	key = key[:min(len(key), maxParts)]
	parts := make([]string, len(key))
	for i, c := range key {
		if parts[i] = quoteName(c.Name); nativeOf(c).length > 0 {
			parts[i] += fmt.Sprintf("(%d)", min(nativeOf(c).length, maxChars/len(key)))
		}
	}
	return []string{fmt.Sprintf("ALTER TABLE %s ADD INDEX (%s)", stage, strings.Join(parts, ", "))}
}

func (s *server) connect(ctx context.Context, setup ...string) (*sqlrows.Conn, error) {
	source, err := mysql.NewConnector(s.driver)
	if err != nil {
		return nil, err
	}
	// The driver's own timeout ends with the dial, and a server may accept and say nothing.
	ctx, cancel := context.WithTimeout(ctx, s.driver.Timeout)
	defer cancel()
	conn, err := sqlrows.Dial(ctx, source, setup...)
	if err == nil {
		return conn, nil
	}
	failure := diag.New("cannot connect to MySQL at %s: %w", s.driver.Addr, explain(err))
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, failure.Try("add ssl-ca=FILE to the URL, with its authority's certificate; ssl-mode=required encrypts without checking who answers")
	}
	if errors.Is(err, mysql.ErrNoTLS) {
		return nil, failure.Try("turn TLS on in the server, or add ssl-mode=disabled to the URL if the network is safe")
	}
	if errors.Is(err, mysql.ErrCleartextPassword) {
		return nil, failure.Try("use ssl-mode=verify_identity: only then does tarn send a password as it is")
	}
	return nil, failure
}

func (s *server) dial(ctx context.Context) (*session, error) {
	conn, err := s.connect(ctx, sessionSetup)
	if err != nil {
		return nil, err
	}
	c := &session{server: s, conn: conn}
	var collation, logFormat string
	err = conn.QueryRowContext(ctx, `SELECT CONNECTION_ID(), @@local_infile, @@max_allowed_packet, @@binlog_format, COALESCE(MIN(collation_name), '')
		FROM information_schema.collations WHERE collation_name IN ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin')`).Scan(&c.id, &c.localInfile, &c.maxPacket, &logFormat, &collation)
	if err == nil && collation == "" {
		err = diag.New("the server is too old: it has no collation that compares text exactly").Try("use MySQL 8.0.17, Aurora MySQL 3 or MariaDB 10.11, or later")
	}
	// At a higher level, loads of two tables could lock each other out of the gaps of tarn_loads.
	if err == nil && logFormat != "STATEMENT" {
		_, err = c.Exec(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")
	}
	if err != nil {
		_ = conn.Close()
		return nil, explain(err)
	}
	if s.collation == "" {
		s.collation = collation
		s.dialect.Varchar = s.exactText("VARCHAR({n})")
	}
	return c, nil
}

// explain words an error of the server, and leaves any other alone.
func explain(err error) error {
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return &diag.Error{What: fmt.Sprintf("%s (MySQL error %d)", failure.Message, failure.Number), Cause: err}
	}
	return err
}
