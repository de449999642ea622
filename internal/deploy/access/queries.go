package access

import (
	"reflect"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/sql/ast"
)

// reads grants every table and file that the queries within a node read.
func (s *script) reads(node any) { s.walk(reflect.ValueOf(node), nil) }

// walk goes by reflection, so that no kind of expression can hide a subquery. It is given the names that a WITH has taken.
func (s *script) walk(v reflect.Value, taken []string) {
	switch v.Kind() {
	case reflect.Interface:
		s.walk(v.Elem(), taken)
	case reflect.Slice:
		for i := range v.Len() {
			s.walk(v.Index(i), taken)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Type != reflect.TypeFor[[]ast.CTE]() {
				s.walk(value, taken)
			}
		}
	case reflect.Pointer:
		if v.IsNil() {
			return
		}
		switch node := v.Interface().(type) {
		case *ast.Query:
			taken = s.with(node, taken)
		case *ast.File:
			s.files(node.Location, reading)
		case *ast.Table:
			if len(node.Parts) > 1 || !slices.Contains(taken, data.Fold(node.Parts[0])) {
				s.readTable(node.Name)
			}
		}
		s.walk(v.Elem(), taken)
	}
}

// with reads the named queries, each of which sees those before it.
func (s *script) with(q *ast.Query, taken []string) []string {
	for _, named := range q.With {
		before := taken
		if taken = append(slices.Clip(taken), data.Fold(named.Name)); q.Recursive {
			before = taken
		}
		s.walk(reflect.ValueOf(named.Query), before)
	}
	return taken
}

func (s *script) readTable(name ast.Name) {
	full := s.tableName(name)
	if of, ok := strings.CutSuffix(full.Table, "$partitions"); ok {
		s.useTable(catalog.Name{Database: full.Database, Table: of}, readEntry)
	} else if full.Database == "information_schema" {
		s.grants.add(listDatabases, "catalog", "database/*")
		s.grants.add(readDatabases, "catalog", "database/*")
		s.grants.add(listTables, "catalog", "database/*", "table/*/*")
	} else {
		s.does(name, readRows)
	}
}
