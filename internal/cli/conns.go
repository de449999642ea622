package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/job/query"
	"tarn/internal/location"
)

const connsHelp = `List and test connections.

A connection is a URL in TARN_CONN_<NAME>, or under connections: in tarn.yaml:
postgres://, mysql://, oracle://, redshift://, snowflake:// or duckdb:///path/file.db.
In it, ${VARIABLE} stands for a variable, and ${secret:ID} or ${secret:ID#key}
for a secret in AWS Secrets Manager.`

// signInPatience is how long conns test waits for a server.
const signInPatience = 30 * time.Second

func newConns(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use: "conns", Short: "List and test connections to databases", Long: connsHelp,
		Example: "  export TARN_CONN_SHOP='postgres://etl:${secret:prod/shop#password}@db.example.com/shop'\n  tarn conns test shop",
	}
	return group(command, &cobra.Command{
		Use: "ls", Short: "List the connections, without their secrets", Args: asInUse,
		RunE: func(command *cobra.Command, _ []string) error {
			var records [][]member
			for _, name := range s.connections.Names() {
				definition := s.connections.Defined[name]
				records = append(records, []member{{"name", name}, {"url", definition.Shown()}, {"defined_in", definition.From}})
			}
			return s.printRecords(command.Context(), []member{{"name", ""}, {"url", ""}, {"defined_in", ""}}, records)
		},
	}, &cobra.Command{
		Use: "test [NAME...]", Short: "Sign in to some connections, or to all",
		RunE: func(command *cobra.Command, names []string) error { return s.testConns(command.Context(), names) },
	})
}

func (s *settings) testConns(ctx context.Context, names []string) error {
	if len(names) == 0 {
		if names = s.connections.Names(); len(names) == 0 {
			return diag.Usage("no connection is defined").Try("set TARN_CONN_<NAME> to a URL")
		}
	}
	var records [][]member
	var failures []error
	for _, name := range names {
		if err := location.CheckName(name); err != nil {
			return err
		}
		var server string
		limited, cancel := context.WithTimeout(ctx, signInPatience)
		err := s.withConnection(limited, name, func(database connector.Connector) (err error) {
			server, err = database.Ping(limited)
			return err
		})
		if cancel(); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
		records = append(records, []member{{"name", name}, {"ok", err == nil}, {"server", server}})
	}
	return errors.Join(append(failures, s.printRecords(ctx, records[0], records))...)
}

func (s *settings) withConnection(ctx context.Context, name string, use func(connector.Connector) error) error {
	locations, err := s.locations()
	if err != nil {
		return err
	}
	database, err := s.connections.Open(ctx, name, connector.Options{Threads: s.threads, Stores: locations.Stores, Note: s.note})
	if err != nil {
		return err
	}
	return errors.Join(use(database), database.Close())
}

// runOnConnection sends a script to a database as it is.
func runOnConnection(ctx context.Context, s *settings, connection string, options query.Options, args []string) error {
	script, err := readScript(ctx, options.File, args)
	if err != nil {
		return err
	}
	return s.withConnection(ctx, connection, func(database connector.Connector) error {
		return database.Run(ctx, script, func(rows data.Source) error {
			_, err := s.printRows(ctx, rows)
			return err
		})
	})
}
