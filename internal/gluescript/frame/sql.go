package frame

import (
	"context"
	"maps"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/hive"
	"tarn/internal/sql/parser"
	"tarn/internal/sql/types"
)

// SQL runs one statement of Hive SQL, in which views can be named. A query only becomes a frame.
func (s *Session) SQL(text string) (*Frame, error) {
	statements, err := s.sql.Check(text)
	if err != nil {
		return nil, err
	}
	if len(statements) != 1 {
		return nil, diag.New("one statement of SQL is needed, and this is %d", len(statements))
	}
	s.shown = s.Rows(nil, data.Batch{})
	token := ""
	switch st := statements[0].(type) {
	case *ast.Query:
		return s.query(st)
	case *ast.CreateView:
		if st.Temporary {
			return s.shown, s.createView(st)
		}
		reads := inputs{}
		if _, err := s.check(st.Query, reads); err == nil && len(reads) > 0 {
			return nil, diag.New("a view in the catalog cannot read a temporary one").Try("use CREATE TEMPORARY VIEW")
		}
		token = s.nextToken(text)
	case *ast.DropTable:
		if s.DropView(strings.Join(st.Name.Parts, ".")) {
			return s.shown, nil
		}
		token = s.nextToken(text)
	case *ast.Advice:
		if st.Table != nil && s.views[viewKey(st.Table.Parts)] != nil {
			return s.shown, nil
		}
	case *ast.DescribeTable:
		if s.views[viewKey(st.Table.Parts)] != nil {
			text = "DESCRIBE QUERY SELECT * FROM " + Quote(st.Table.Parts...)
		}
	case *ast.ShowList, *ast.ShowTable, *ast.DescribeDatabase, *ast.DescribeQuery, *ast.Explain:
	default:
		token = s.nextToken(text)
	}
	err = s.refining(func() error { return s.sql.RunAs(s.ctx, token, text) })
	return s.shown, err
}

// Quote spells a name, with any qualifiers, for SQL.
func Quote(parts ...string) string {
	return strings.Join(mapped(parts, ast.Backticked), ".")
}

func (s *Session) keepShown(ctx context.Context, rows data.Source) (int64, error) {
	batch, err := collect(ctx, rows)
	s.shown = s.Rows(mapped(rows.Schema(), func(f data.Field) Field { return Field{Name: f.Name, Type: types.Of(f.Type)} }), batch)
	return int64(batch.Rows), err
}

func (s *Session) query(q *ast.Query) (*Frame, error) {
	st, names, err := s.newStep(q, inputs{}, 1)
	if err != nil {
		return nil, err
	}
	f := s.over(st, names)
	for i, nulls := range s.nullsOfQuery(q, len(names)) {
		f.columns[i].value.nulls = nulls
	}
	return f, nil
}

// TableName reads the name of a table or view as SQL does.
func TableName(text string) (ast.Name, error) {
	q, err := parser.Query("the table's name", "SELECT * FROM "+text, ast.Hive)
	if err == nil {
		if body, ok := q.Body.(*ast.Select); ok {
			if t, ok := body.From.(*ast.Table); ok {
				return ast.Name{Parts: t.Parts}, nil
			}
		}
	}
	return ast.Name{}, diag.New("%s is not the name of a table", diag.Quote(text)).Try("put `backticks` around a part that has other characters than letters, digits and _")
}

// CatalogName completes the name of a table with the current database.
func (s *Session) CatalogName(name ast.Name) catalog.Name {
	parts := slices.Concat([]string{s.Database()}, name.Parts)
	return catalog.Name{Database: parts[len(parts)-2], Table: parts[len(parts)-1]}.Folded()
}

// Database is the current one.
func (s *Session) Database() string { return s.sql.Database() }

// Table makes a frame of whatever SQL would find under a name.
func (s *Session) Table(name ast.Name) (*Frame, error) {
	alias := name.Parts[len(name.Parts)-1]
	if v := s.views[viewKey(name.Parts)]; v != nil {
		return v.Alias(alias), nil
	}
	f, err := s.query(ast.SelectAll(&ast.Table{Name: name}))
	if err != nil {
		return nil, err
	}
	if !s.sql.IsTemporary(s.ctx, name) {
		f.rows.ofCatalog = new(s.CatalogName(name))
	}
	return f.Alias(alias), nil
}

// view is a frame that SQL can name.
type view struct {
	*Frame
	named *step // whose fields have the names of the frame's columns
}

func viewKey(parts []string) string { return data.Fold(strings.Join(parts, ".")) }

// SetView gives a frame a name in SQL, until the session ends. Frames that read an earlier one of that name still do.
func (s *Session) SetView(name string, f *Frame) {
	reads := inputs{}
	q, levels := f.selection(f.columns, nil, reads)
	st := s.stepOf(q, reads, levels, mapped(f.columns, func(c *column) types.Field { return types.Field{Name: c.name, Type: c.value.typ} }))
	s.views[data.Fold(name)] = &view{f, st}
}

// LendView is SetView until the function that it returns is called, which brings back any view that had the name.
func (s *Session) LendView(name string, f *Frame) (takeBack func()) {
	before := s.views[data.Fold(name)]
	s.SetView(name, f)
	return func() {
		if s.DropView(name); before != nil {
			s.views[data.Fold(name)] = before
		}
	}
}

// DropView removes a view, and reports whether there was one.
func (s *Session) DropView(name string) bool {
	_, found := s.views[data.Fold(name)]
	delete(s.views, data.Fold(name))
	return found
}

// Views lists the views' names, sorted.
func (s *Session) Views() []string { return slices.Sorted(maps.Keys(s.views)) }

func (s *Session) createView(st *ast.CreateView) error {
	name := viewKey(st.Name.Parts)
	if s.views[name] != nil && !st.Replace {
		return diag.New("the temporary view %s %w", diag.Quote(name), catalog.ErrExists)
	}
	f, err := s.query(st.Query)
	if err != nil {
		return err
	}
	if st.Columns != nil {
		if len(st.Columns) != len(f.columns) {
			return diag.New("the query gives %s, for %s", diag.Count(len(f.columns), "column"), diag.Count(len(st.Columns), "name"))
		}
		f = f.Rename(mapped(st.Columns, func(c ast.Column) string { return c.Name }))
	}
	s.SetView(name, f)
	return nil
}

// Set changes one of Spark's settings, unless it would change answers in a way that tarn cannot follow.
func (s *Session) Set(key, value string) error { return s.sql.Set(s.ctx, key, value) }

// Setting returns the value of one, if it has any.
func (s *Session) Setting(key string) (string, bool) { return s.sql.Setting(key) }

// Spell names a type as Spark's SQL does.
func Spell(t types.Type) string { return hive.Rules().Spell(t) }

// TypeText spells a type so that SQL reads it back, whatever its fields are called.
func TypeText(t types.Type) string {
	if !t.Kind.IsNested() {
		return Spell(t)
	}
	return t.Stored().Kind.String() + "<" + strings.Join(mapped(t.Fields, func(f types.Field) string {
		if t.Kind == types.Struct {
			return Quote(f.Name) + ":" + TypeText(f.Type)
		}
		return TypeText(f.Type)
	}), ",") + ">"
}

// ParseType reads a type as SQL spells it.
func ParseType(text string) (types.Type, error) {
	name, err := parser.Type("the type", text, ast.Hive)
	if err != nil {
		return types.Type{}, err
	}
	return hive.Rules().Type(name)
}
