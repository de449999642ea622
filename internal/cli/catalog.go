package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tarn/internal/catalog"
	"tarn/internal/diag"
	"tarn/internal/location"
)

func newCatalog(s *settings) *cobra.Command {
	command := &cobra.Command{
		Use: "catalog", Short: "List, show and drop tables",
		Example: "  tarn catalog ls\n  tarn catalog show shop.orders --partitions\n  tarn catalog drop shop.orders",
	}
	var databases, partitions bool
	var drop dropOptions
	ls := catalogCommand(s, "ls [DATABASE]", "List the tables of one database, or of all", func(ctx context.Context, c catalog.Catalog, args []string) error {
		if databases {
			return s.listDatabases(ctx, c)
		}
		return s.listTables(ctx, c, args)
	})
	ls.Flags().BoolVar(&databases, "databases", false, "list the databases instead")
	show := catalogCommand(s, "show [DATABASE.]TABLE", "Show a table's columns and storage", func(ctx context.Context, c catalog.Catalog, args []string) error {
		return s.showTable(ctx, c, args[0], partitions)
	})
	show.Flags().BoolVar(&partitions, "partitions", false, "list its partitions instead")
	remove := catalogCommand(s, "drop [DATABASE.]TABLE...", "Drop tables, views or databases. Only a managed table's data goes with it",
		func(ctx context.Context, c catalog.Catalog, args []string) error { return s.drop(ctx, c, args, drop) })
	remove.Flags().BoolVar(&drop.databases, "databases", false, "the names are those of databases")
	remove.Flags().BoolVar(&drop.cascade, "cascade", false, "drop a database's tables with it")
	remove.Flags().BoolVar(&drop.ifExists, "if-exists", false, "pass over what does not exist")
	return group(command, ls, show, remove)
}

func catalogCommand(s *settings, use, short string, run func(context.Context, catalog.Catalog, []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: asInUse, RunE: func(command *cobra.Command, args []string) error {
		c, err := s.catalog(command.Context())
		if err != nil {
			return err
		}
		return run(command.Context(), c, args)
	}}
}

// findTable looks up db.table, or a table of the default database. If there is none, it suggests what may be meant.
func findTable(ctx context.Context, c catalog.Catalog, text string) (catalog.Table, error) {
	name, err := location.CatalogTable("catalog:" + strings.TrimPrefix(text, "catalog:"))
	if err != nil {
		return catalog.Table{}, err
	}
	def, err := c.Table(ctx, *name)
	if !errors.Is(err, catalog.ErrNotFound) {
		return def, err
	}
	missing := diag.New("%w", err).Try("see tarn catalog ls")
	if _, err := c.Database(ctx, text); err == nil {
		return def, missing.Try("%s is a database: see tarn catalog ls %[1]s, or drop it with --databases", text)
	}
	others, _ := c.Tables(ctx, name.Database) // with none, nothing is suggested
	names := make([]string, len(others))
	for i, other := range others {
		names[i] = other.Table
	}
	return def, missing.Suggest(name.Table, names)
}

func (s *settings) listDatabases(ctx context.Context, c catalog.Catalog) error {
	record := func(d catalog.Database) []member {
		return []member{{"database", d.Name}, {"location", d.Location}, {"comment", d.Comment}}
	}
	databases, err := c.Databases(ctx)
	if err != nil {
		return err
	}
	var records [][]member
	for _, d := range databases {
		records = append(records, record(d))
	}
	return s.printRecords(ctx, record(catalog.Database{}), records)
}

func (s *settings) listTables(ctx context.Context, c catalog.Catalog, databases []string) error {
	record := func(t catalog.Table) []member {
		return []member{{"database", t.Database}, {"table", t.Table}, {"kind", t.KindName()}, {"format", t.FormatName()}, {"location", t.Storage.Location}}
	}
	if len(databases) == 0 {
		all, err := c.Databases(ctx)
		if err != nil {
			return err
		}
		for _, d := range all {
			databases = append(databases, d.Name)
		}
	}
	var records [][]member
	for _, database := range databases {
		tables, err := c.Tables(ctx, database)
		if err != nil {
			return err
		}
		for _, t := range tables {
			records = append(records, record(t))
		}
	}
	return s.printRecords(ctx, record(catalog.Table{}), records)
}

type dropOptions struct{ databases, cascade, ifExists bool }

// drop looks up every name before it drops anything.
func (s *settings) drop(ctx context.Context, c catalog.Catalog, names []string, o dropOptions) error {
	if o.cascade && !o.databases {
		return diag.Usage("--cascade is for --databases")
	}
	var tables []catalog.Table
	var databases []string
	for _, name := range names {
		held, err := o.tablesOf(ctx, c, name)
		if errors.Is(err, catalog.ErrNotFound) && o.ifExists {
			continue
		} else if err != nil {
			return err
		}
		if tables = append(tables, held...); o.databases {
			databases = append(databases, name)
		}
	}
	locations, err := s.locations()
	if err != nil {
		return err
	}
	lake := s.lake(locations, s.newStatus(false))
	var records [][]member
	record := func(name, kind string, withData bool) []member {
		return []member{{"dropped", name}, {"kind", kind}, {"data_removed", withData}}
	}
	for _, t := range tables {
		if err := lake.Drop(ctx, t); err != nil {
			return fmt.Errorf("dropping %s: %w", t.Name, err)
		}
		records = append(records, record(t.String(), t.KindName(), t.Kind == catalog.Managed))
	}
	for _, name := range databases {
		if err := c.DropDatabase(ctx, name); err != nil {
			return err
		}
		records = append(records, record(name, "database", false))
	}
	if s.quiet {
		return nil
	}
	return s.printRecords(ctx, record("", "", false), records)
}

// tablesOf returns the tables that dropping a name drops.
func (o dropOptions) tablesOf(ctx context.Context, c catalog.Catalog, name string) ([]catalog.Table, error) {
	if !o.databases {
		t, err := findTable(ctx, c, name)
		return []catalog.Table{t}, err
	}
	if err := catalog.CheckDroppable(name); err != nil {
		return nil, err
	}
	tables, err := c.Tables(ctx, name)
	if len(tables) > 0 && !o.cascade {
		return nil, diag.New("the database %s holds %s", name, diag.Count(len(tables), "table")).Try("add --cascade to drop them too")
	}
	return tables, err
}
