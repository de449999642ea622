package query

import (
	"context"
	"errors"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/engine/duckdb"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/bind"
	"tarn/internal/sql/parser"
	"tarn/internal/table"
)

func (s *Session) query(ctx context.Context, q *ast.Query) error {
	return s.showResult(ctx, func(sc *scope) (*duckdb.Result, error) { return sc.startQuery(ctx, q) })
}

func (s *Session) verbatim(ctx context.Context, st *ast.Verbatim) error {
	return s.showResult(ctx, func(sc *scope) (*duckdb.Result, error) { return sc.startText(ctx, st) })
}

func (s *Session) showResult(ctx context.Context, start func(*scope) (*duckdb.Result, error)) error {
	return s.attempt(ctx, func(sc *scope) error {
		result, err := start(sc)
		if err != nil {
			return err
		}
		defer result.Close()
		sc.settled = true
		return s.show(ctx, result)
	})
}

func (sc *scope) startQuery(ctx context.Context, q *ast.Query) (*duckdb.Result, error) {
	plan, err := sc.bind(ctx, q, bind.Options{})
	if err != nil {
		return nil, err
	}
	return sc.start(ctx, plan)
}

// startText runs DuckDB's own SQL, in which the catalog's tables and files can be named.
func (sc *scope) startText(ctx context.Context, st *ast.Verbatim) (*duckdb.Result, error) {
	return sc.counted(sc.env.Engine.RunText(ctx, st.Text, func(ctx context.Context, parts []string) (*bind.Plan, error) {
		var from ast.Relation = &ast.Table{Name: ast.Name{Pos: st.Pos, Parts: parts}}
		if extension, _ := dataset.Extension(parts[0]); len(parts) == 1 && (extension != "" || strings.Contains(parts[0], "/")) {
			from = &ast.File{Pos: st.Pos, Location: parts[0]}
		}
		plan, err := sc.bind(ctx, ast.SelectAll(from), bind.Options{})
		if errors.Is(err, catalog.ErrNotFound) && len(sc.named) == 0 {
			return nil, nil
		}
		return plan, err
	}))
}

// Transform is a change to rows on their way through a copy. One of its fields is set.
type Transform struct {
	SQL   string // a query of the table named input
	Where string
}

const inputName = "input"

func isInput(name ast.Name) bool {
	return len(name.Parts) == 1 && data.Fold(name.Parts[0]) == inputName
}

// Transform starts a query of the input. The result must be closed.
func (s *Session) Transform(ctx context.Context, transform Transform, input *table.Table) (result *duckdb.Result, err error) {
	statement, err := s.parseTransform(transform)
	if err != nil {
		return nil, err
	}
	err = s.attempt(ctx, func(sc *scope) (err error) {
		sc.tables[inputName] = input // so that it is refined as any other
		sc.input = &bind.Relation{Name: inputName, Columns: fieldsOf(input.Schema(), nil), PartitionKeys: len(input.Keys()), Handle: input}
		if text, ok := statement.(*ast.Verbatim); ok {
			result, err = sc.startText(ctx, text)
		} else {
			result, err = sc.startQuery(ctx, statement.(*ast.Query))
		}
		return err
	})
	return result, err
}

func (s *Session) parseTransform(t Transform) (ast.Statement, error) {
	switch {
	case t.SQL != "" && t.Where != "":
		return nil, diag.Usage("--sql and --where cannot be combined").Try("put the condition in the query")
	case s.dialect == DuckDB && t.SQL != "":
		return &ast.Verbatim{Pos: ast.Pos{File: "--sql"}, Text: t.SQL}, nil
	case s.dialect == DuckDB:
		return &ast.Verbatim{Pos: ast.Pos{File: "--where"}, Text: "FROM input WHERE (" + t.Where + "\n)"}, nil
	case t.SQL != "":
		return parser.Query("--sql", t.SQL, s.dialect)
	}
	condition, err := parser.Expr("--where", t.Where, s.dialect)
	q := ast.SelectAll(&ast.Table{Name: ast.Name{Parts: []string{inputName}}})
	q.Body.(*ast.Select).Where = condition
	return q, err
}
