package query

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/table"
)

// temporary is a view or table that ends with the session. It hides the catalog's of its name.
type temporary struct {
	catalog.Table
	query    *ast.Query // of a view
	database string     // that was current when it was made
}

// found is a table or view, of the catalog or of the session.
type found struct {
	catalog.Table
	temporary *temporary
}

// withoutCatalog drops the name that Athena, Spark or Trino gives its catalog, from a name of so many parts.
func withoutCatalog(name ast.Name, length int) ([]string, error) {
	parts := name.Parts
	if len(parts) == length+1 && slices.Contains([]string{athenaCatalog, "spark_catalog", "hive"}, data.Fold(parts[0])) {
		parts = parts[1:]
	}
	if len(parts) > length {
		return nil, at(name, diag.New("the name %s has too many parts, or names another catalog", diag.Quote(strings.Join(name.Parts, "."))))
	}
	return parts, nil
}

// DatabaseName is the name of a database, without any catalog before it.
func DatabaseName(name ast.Name) (string, error) {
	parts, err := withoutCatalog(name, 1)
	if err != nil {
		return "", err
	}
	return data.Fold(parts[0]), nil
}

// TableName completes a name, which is in the given database unless it says otherwise.
func TableName(name ast.Name, database string) (catalog.Name, error) {
	parts, err := withoutCatalog(name, 2)
	if err != nil {
		return catalog.Name{}, err
	}
	if len(parts) == 1 {
		parts = []string{database, parts[0]}
		// Hive takes `db.table` for two names.
		if first, second, _ := strings.Cut(parts[1], "."); first != "" && second != "" {
			parts = []string{first, second}
		}
	}
	return catalog.Name{Database: parts[0], Table: parts[1]}.Folded(), nil
}

// find looks a name up as a statement of the session means it.
func (s *Session) find(ctx context.Context, name ast.Name) (found, error) {
	return s.findIn(ctx, name, s.database, true)
}

func (s *Session) findIn(ctx context.Context, name ast.Name, database string, seesTemporary bool) (found, error) {
	full, err := TableName(name, database)
	if err != nil {
		return found{}, err
	}
	t, ok := s.temporary[catalog.Name{Table: full.Table}]
	if !ok || len(name.Parts) > 1 {
		t, ok = s.temporary[full]
	}
	if ok && seesTemporary {
		return found{t.Table, &t}, nil
	}
	c, err := s.env.Lake.Catalog(ctx)
	if err != nil {
		return found{}, err
	}
	def, err := c.Table(ctx, full)
	if errors.Is(err, catalog.ErrNotFound) {
		def.Name, err = full, at(name, s.suggest(ctx, err, full, name))
	}
	return found{Table: def}, err
}

func (s *Session) suggest(ctx context.Context, notFound error, full catalog.Name, written ast.Name) error {
	err := diag.New("%w", notFound)
	text := strings.Join(written.Parts, ".")
	if extension, _ := dataset.Extension(text); dataset.IsFormat(extension) || strings.Contains(text, "/") {
		return err.Try("to query a file, put its name in single quotes")
	}
	return err.Suggest(full.Table, s.tableNames(ctx, full.Database))
}

// maxSearchedDatabases bounds the calls of the catalog that advice may cost.
const maxSearchedDatabases = 20

// suggestElsewhere improves the error for a missing table, if another database has one of its name.
func (s *Session) suggestElsewhere(ctx context.Context, notFound error, name catalog.Name) error {
	databases, _ := s.databaseNames(ctx)
	for _, database := range databases[:min(len(databases), maxSearchedDatabases)] {
		other := catalog.Name{Database: database, Table: name.Table}
		if _, missing := s.env.Lake.Find(ctx, other); missing == nil {
			return diag.New("%w", catalog.TableError(name, catalog.ErrNotFound)).Try("did you mean %s?", diag.Quote(other.String()))
		}
	}
	return notFound
}

// tableNames lists what it can of a database's tables and the temporary ones.
func (s *Session) tableNames(ctx context.Context, database string) (names []string) {
	tables, _ := s.tablesOf(ctx, database)
	for _, t := range tables {
		names = append(names, t.Name.Table)
	}
	return names
}

// tablesOf lists a database's tables and views, and then the temporary ones.
func (s *Session) tablesOf(ctx context.Context, database string) ([]found, error) {
	c, err := s.env.Lake.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	defs, err := c.Tables(ctx, database)
	var all []found
	for _, def := range defs {
		all = append(all, found{Table: def})
	}
	for name, t := range s.temporary {
		if name.Database == "" || name.Database == database {
			all = append(all, found{t.Table, &t})
		}
	}
	slices.SortFunc(all[len(defs):], func(a, b found) int { return strings.Compare(a.Name.Table, b.Name.Table) })
	return all, err
}

// findTable is find for a statement that needs files, which a view lacks.
func (s *Session) findTable(ctx context.Context, name ast.Name) (found, *table.Table, error) {
	f, err := s.find(ctx, name)
	if err != nil {
		return found{}, nil, err
	}
	if f.Kind == catalog.View {
		return found{}, nil, at(name, diag.New("%s is a view, and this needs a table", f))
	}
	t, err := s.open(f.Table)
	return f, t, err
}

// checkReadable refuses a definition that tarn could not read, with no look at any data.
func (s *Session) checkReadable(def catalog.Table) (err error) {
	if isDynamoDB(def) {
		_, err = s.mapping(def)
	} else {
		_, err = s.open(def)
	}
	return err
}

func (s *Session) open(def catalog.Table) (*table.Table, error) {
	if isDynamoDB(def) {
		return nil, diag.New("%s is in DynamoDB, and this needs a table of files", found{Table: def})
	}
	return s.env.Lake.Open(def, table.Options{BadValuesAsNull: s.setting(badValues) == "null"})
}

func (f found) String() string { return strings.TrimPrefix(f.Name.String(), ".") }

// allColumns is the columns as a query sees them, with the partition keys last.
func (f found) allColumns() []catalog.Column { return slices.Concat(f.Columns, f.PartitionKeys) }

func columnIndex(columns []catalog.Column, name string) int {
	return slices.IndexFunc(columns, func(c catalog.Column) bool { return data.Fold(c.Name) == data.Fold(name) })
}

func columnNames(columns []catalog.Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// requireColumn is columnIndex for a column that must be there.
func requireColumn(columns []catalog.Column, name string) (int, error) {
	i := columnIndex(columns, name)
	if i < 0 {
		names := columnNames(columns)
		return 0, diag.New("%s is not among the columns %s", diag.Quote(name), diag.List(names)).Suggest(name, names)
	}
	return i, nil
}
