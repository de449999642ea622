package spark

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/engine/spark/connect"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/hive"
	"tarn/internal/sql/types"
)

// Frame is rows that Spark computes when they are written or fetched.
type Frame struct {
	Fields  []types.Field
	session *Session
	rows    connect.Relation
	from    *reading // if the rows are still those of its files, and say where each came from
}

// Schema is the columns as tarn holds them.
func (f *Frame) Schema() data.Schema {
	schema := make(data.Schema, len(f.Fields))
	for i, field := range f.Fields {
		schema[i] = data.Field{Name: field.Name, Type: stored(field.Type)}
	}
	return schema
}

// Query returns the result of SQL, with the views that it names as they are now.
func (s *Session) Query(ctx context.Context, sql string) (*Frame, error) {
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	fields, err := s.server.Analyze(ctx, connect.SQL(sql))
	if err != nil {
		return nil, err
	}
	names, name := make([]string, len(fields)), s.NewName()
	for i := range names {
		names[i] = columnName(i)
	}
	_, err = s.execute(ctx, connect.SQL(sql).Named(names).View(name), nil)
	return &Frame{Fields: fields, session: s, rows: connect.SQL("TABLE " + name)}, err
}

// NewName returns one that no view has.
func (s *Session) NewName() string {
	s.views++
	return fmt.Sprint("tarn_", s.views)
}

// Register makes the rows a view, for the queries that follow.
func (f *Frame) Register(ctx context.Context, name string) error {
	columns := make([]connect.Column, len(f.Fields))
	for i, field := range f.Fields {
		columns[i] = connect.Column{Name: field.Name, SQL: columnName(i)}
		if field.Type.Length > 0 {
			metadata, _ := json.Marshal(map[string]string{connect.LengthKey: hive.Rules().Spell(field.Type)}) // text always has a spelling
			columns[i].Metadata = string(metadata)
		} else if field.Type.Has(func(t types.Type) bool { return t.Kind == types.Char }) {
			return refuse("cannot compare the char(n) inside the column %s", diag.Quote(field.Name))
		}
	}
	_, err := f.session.execute(ctx, f.rows.Select(columns...).View(ast.Backticked(name)), nil)
	return err
}

// Pick is a column that is made of a frame's.
type Pick struct {
	types.Field
	// Path is a column's number, and those of fields within it. With none, the column is Constant, or else null.
	Path     []int
	Constant *data.Column
}

// Picks returns those that give the frame's columns, in order, other names and types.
func Picks(fields []types.Field) []Pick {
	picks := make([]Pick, len(fields))
	for i, field := range fields {
		picks[i] = Pick{Field: field, Path: []int{i}}
	}
	return picks
}

// Convert makes columns as a copy does: no value may change.
func (f *Frame) Convert(picks []Pick) (*Frame, error) { return f.pick(picks, true) }

// As converts the columns of a schema's names to its types. Those that the frame lacks are null.
func (f *Frame) As(schema data.Schema) (*Frame, error) {
	held, picks := f.Schema(), make([]Pick, len(schema))
	for i, field := range schema {
		picks[i].Field = types.Field{Name: field.Name, Type: types.Of(field.Type)}
		if at := held.Index(field.Name); at >= 0 {
			picks[i].Path = []int{at}
		}
	}
	return f.Convert(picks)
}

// Assign makes columns as INSERT does.
func (f *Frame) Assign(picks []Pick) (*Frame, error) { return f.pick(picks, false) }

func (f *Frame) pick(picks []Pick, exact bool) (_ *Frame, err error) {
	picked, columns := &Frame{session: f.session, from: f.from}, make([]connect.Column, len(picks))
	for i, p := range picks {
		columns[i] = connect.Column{Name: columnName(i), SQL: constant(p.Constant, p.Type)}
		if picked.Fields = append(picked.Fields, p.Field); p.Path == nil {
			continue
		}
		x, t := columnName(p.Path[0]), f.Fields[p.Path[0]].Type
		for _, at := range p.Path[1:] {
			x, t = x+"."+ast.Backticked(t.Fields[at].Name), t.Fields[at].Type
		}
		if columns[i].SQL, err = (conversion{p.Name, exact}).of(x, t, p.Type, 0); err != nil {
			return nil, err
		}
	}
	picked.rows = f.rows.Select(slices.Concat(columns, f.places())...)
	return picked, nil
}

func (f *Frame) places() []connect.Column {
	if f.from == nil {
		return nil
	}
	return kept(places())
}

// IsCounted reports whether RowCounts needs no job, since the files' footers have told.
func (f *Frame) IsCounted() bool { return f.from != nil && f.from.Format.IsTyped() }

// RowCounts returns the number of rows in each of the files that the frame was read from.
func (f *Frame) RowCounts(ctx context.Context) ([]int64, error) {
	counts := make([]int64, len(f.from.Files))
	if f.IsCounted() || len(f.from.runs) == 0 {
		for i, file := range f.from.Files {
			counts[i] = file.Rows
		}
		return counts, nil
	}
	rows, err := f.summarize(ctx, fmt.Sprintf("%s, %s, count(1)", runColumn, fileColumn), " GROUP BY 1, 2")
	if err != nil {
		return nil, err
	}
	for row := range rows.Rows {
		if i := f.from.find(int(data.Values[int32](rows.Columns[0])[row]), string(rows.Columns[1].Bytes(row))); i >= 0 {
			counts[i] = data.Values[int64](rows.Columns[2])[row]
		}
	}
	return counts, nil
}

// FirstValues returns one row, in which a column is null only if it is so in every row.
func (f *Frame) FirstValues(ctx context.Context) (data.Source, error) {
	items := make([]string, len(f.Fields))
	for i, field := range f.Fields {
		if field.Type.Has(func(t types.Type) bool { return t.Kind == types.Struct }) {
			return nil, refuse("cannot look for null fields inside the column %s", diag.Quote(field.Name))
		}
		items[i] = "first(" + columnName(i) + ", true)"
	}
	row, err := f.summarize(ctx, strings.Join(items, ", "), "")
	return data.Held{Columns: f.Schema(), Batch: row}, err
}

// summarize returns the few rows of a query of the frame.
func (f *Frame) summarize(ctx context.Context, items, clauses string) (all data.Batch, _ error) {
	name := f.session.NewName()
	if _, err := f.session.execute(ctx, f.rows.View(name), nil); err != nil {
		return all, err
	}
	summary, err := f.session.Query(ctx, "SELECT "+items+" FROM "+name+clauses)
	if err != nil {
		return all, err
	}
	rows, err := summary.Fetch(ctx)
	if err != nil {
		return all, err
	}
	defer rows.Close()
	return data.Collect(ctx, rows)
}
