package query

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
)

// inspect returns the rows of a statement that only looks at the catalog.
func (s *Session) inspect(ctx context.Context, statement ast.Statement) (data.Source, error) {
	switch st := statement.(type) {
	case *ast.ShowList:
		return s.showList(ctx, st)
	case *ast.ShowTable:
		return s.showTable(ctx, st)
	case *ast.DescribeTable:
		return s.describeTable(ctx, st)
	case *ast.DescribeDatabase:
		return s.describeDatabase(ctx, st)
	case *ast.DescribeQuery:
		return s.describeQuery(ctx, st)
	case *ast.Explain:
		return s.explain(ctx, st)
	}
	panic(fmt.Sprintf("a statement of the type %T is not handled", statement))
}

// namePattern reads the pattern of SHOW: regular expressions with | between, in which * is any text.
func (s *Session) namePattern(pattern *string) (*regexp.Regexp, error) {
	text := "*"
	if pattern != nil {
		text = strings.TrimSpace(*pattern)
	}
	if s.dialect == ast.Athena {
		text = strings.NewReplacer(".*", "*", "%", "*").Replace(text)
	}
	compiled, err := regexp.Compile("^(?is:" + strings.ReplaceAll(text, "*", ".*") + ")$")
	if err != nil {
		return nil, diag.Usage("%s is not a pattern", diag.Quote(text)).Try("use * for any text, and | between alternatives")
	}
	return compiled, nil
}

func (s *Session) showList(ctx context.Context, st *ast.ShowList) (data.Source, error) {
	pattern, err := s.namePattern(st.Pattern)
	if err != nil {
		return nil, err
	}
	var names []string
	var rows *listing
	switch st.What {
	case "functions":
		rows, names = newListing("function"), s.functionNames()
	case "databases":
		rows = newListing(s.pick("namespace", "database_name"))
		names, err = s.databaseNames(ctx)
	default:
		return s.showTables(ctx, st, pattern)
	}
	for _, name := range names {
		if pattern.MatchString(name) {
			rows.add(name)
		}
	}
	return rows, err
}

func (s *Session) functionNames() []string {
	return slices.DeleteFunc(rulesOf(s.dialect).Functions().Names(), func(name string) bool {
		return strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != ""
	})
}

func (s *Session) databaseNames(ctx context.Context) (names []string, err error) {
	c, err := s.env.Lake.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	databases, err := c.Databases(ctx)
	for _, database := range databases {
		names = append(names, database.Name)
	}
	return names, err
}

func (s *Session) showTables(ctx context.Context, st *ast.ShowList, pattern *regexp.Regexp) (_ data.Source, err error) {
	database := s.database
	if st.Database != nil {
		if database, err = DatabaseName(*st.Database); err != nil {
			return nil, err
		}
	}
	tables, err := s.tablesOf(ctx, database)
	column := s.pick("tableName", "tab_name")
	if st.What == "views" {
		column = s.pick("viewName", "views")
	}
	rows := newListing(column)
	if s.dialect == ast.Hive {
		rows = newListing("namespace", column, isTemporary)
	}
	for _, t := range tables {
		switch {
		case !pattern.MatchString(t.Name.Table) || st.What == "views" && t.Kind != catalog.View:
		case s.dialect == ast.Hive:
			rows.add(t.Database, t.Name.Table, t.temporary != nil)
		default:
			rows.add(t.Name.Table)
		}
	}
	return rows, err
}

func (s *Session) showTable(ctx context.Context, st *ast.ShowTable) (data.Source, error) {
	if st.What == "partitions" {
		return s.showPartitions(ctx, st)
	}
	f, err := s.find(ctx, st.Table)
	if err != nil {
		return nil, err
	}
	switch st.What {
	case "create":
		return s.document("createtab_stmt", createStatement(f)), nil
	case "columns":
		rows := newListing(s.pick("col_name", "field"))
		for _, c := range f.allColumns() {
			rows.add(c.Name)
		}
		return rows, nil
	}
	rows := newListing(s.pick("key", "prpt_name"), s.pick("value", "prpt_value"))
	if st.Property == nil {
		rows.addSorted("", shownProperties(f))
	} else if value, ok := f.Properties[*st.Property]; ok {
		rows.add(*st.Property, value)
	} else {
		rows.add(*st.Property, fmt.Sprintf("Table %s does not have property: %s", f, *st.Property))
	}
	return rows, nil
}

// shownProperties leaves out those that stand for a part of the statement.
func shownProperties(f found) map[string]string {
	properties := maps.Clone(f.Properties)
	for _, key := range []string{starredView, catalog.ViewDatabase, catalog.Provider, unstatedFormat, "EXTERNAL"} {
		delete(properties, key)
	}
	return properties
}

func (s *Session) showPartitions(ctx context.Context, st *ast.ShowTable) (data.Source, error) {
	f, t, err := s.findTable(ctx, st.Table)
	if err != nil {
		return nil, err
	}
	filter, err := s.partitionFilter(f, t, st.Partition, allowNoMore)
	if err != nil {
		return nil, err
	}
	partitions, err := s.partitions(ctx, f, filter)
	names := make([]string, len(partitions))
	for i, p := range partitions {
		names[i] = partitionName(f, p)
	}
	slices.Sort(names)
	rows := newListing("partition")
	for _, name := range names {
		rows.add(name)
	}
	return rows, err
}
