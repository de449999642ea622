// Package duckdb is the connector for a DuckDB file, which needs no server.
package duckdb

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"

	"tarn/internal/connector"
	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/duck"
	"tarn/internal/duck/syntax"
	"tarn/internal/pause"
	"tarn/internal/store/local"
)

// Open returns the connector for duckdb:///path/file.db, or duckdb://file.db in the working folder.
func Open(_ context.Context, address *url.URL, options connector.Options) (connector.Connector, error) {
	if address.Host+address.Path == "" || address.RawQuery != "" || address.User != nil {
		return nil, diag.Usage("a DuckDB connection is a file and nothing else").Try("write duckdb:///path/file.db")
	}
	path, err := filepath.Abs(local.ExpandHome(address.Host + address.Path))
	if err != nil {
		return nil, err
	}
	return file{connect(path, options), connect("", options), path}, nil
}

// connect creates a missing file when it is first used. With no path, the database is in memory.
func connect(path string, options connector.Options) connector.Connector {
	return sqldb.New(dialect(), func(ctx context.Context) (sqldb.Session, error) { return dial(ctx, path, options) }, options)
}

func dialect() *sqldb.Dialect {
	d := sqldb.Standard()
	d.Name, d.TransactionalDDL, d.Direct, d.Temporary = "DuckDB", true, true, true
	d.Version = "SELECT 'DuckDB ' || ltrim(version(), 'v')"
	d.Path = "SELECT current_database(), current_schema()"
	d.CreateStage = "CREATE OR REPLACE TEMPORARY TABLE {table} ({columns})"
	d.Column = func(t data.Type) (sqldb.Column, error) {
		return sqldb.Column{SQL: syntax.Type(t), Rules: rulesFor(t)}, nil
	}
	return &d
}

// dial waits while another process has the file, as DuckDB lets only one write to it.
func dial(ctx context.Context, path string, options connector.Options) (sqldb.Session, error) {
	opening := duck.Options{Path: path, Threads: options.Threads}
	if path != "" {
		if err := create(ctx, path); err != nil {
			return nil, err
		}
		opening.SpillDir = path + ".tmp"
	}
	for tries := 1; ; tries++ {
		db, err := duck.Open(ctx, opening)
		if err == nil {
			conn, err := db.Connect()
			if err != nil {
				db.Close()
				return nil, err
			}
			return &session{db: db, conn: conn, path: path, threads: options.Threads}, nil
		}
		if !strings.Contains(err.Error(), "Could not set lock on file") {
			return nil, err
		}
		if tries == 1 && options.Note != nil {
			options.Note("waiting for another program to close " + path)
		}
		if err := pause.ForLock(ctx, tries); err != nil {
			return nil, err
		}
	}
}
