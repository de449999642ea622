package query

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/bind"
)

// starredView is a property of a view, "true" if its query has a *. It keeps the
// columns that it was made with, by name, when its tables gain others.
const starredView = "tarn.view.starred"

func selectColumns(q *ast.Query, names []string) *ast.Query {
	outer := ast.SelectAll(&ast.Derived{Pos: q.Pos, Query: q})
	items, quoted := make([]ast.Item, len(names)), make([]string, len(names))
	for i, name := range names {
		items[i].X = &ast.Ident{Pos: q.Pos, Name: name, Quoted: true}
		quoted[i] = ast.Backticked(name)
	}
	outer.Body.(*ast.Select).Items = items
	outer.Text = "SELECT " + strings.Join(quoted, ", ") + " FROM (" + q.Text + ")"
	return outer
}

func (s *Session) createView(ctx context.Context, st *ast.CreateView) error {
	view, replaces, err := s.viewTarget(ctx, st)
	if st.IfNotExists && errors.Is(err, catalog.ErrExists) {
		return nil
	}
	if err == nil {
		err = s.attempt(ctx, func(sc *scope) error { return sc.defineView(ctx, st, &view) })
	}
	if err != nil {
		return err
	}
	if s.tell("created the view %s", view); view.temporary != nil {
		s.temporary[view.Name] = temporary{Table: view.Table, query: st.Query, database: s.database}
		return nil
	}
	c, err := s.env.Lake.Catalog(ctx)
	if err != nil {
		return err
	}
	if replaces {
		return c.UpdateTable(ctx, view.Table)
	}
	return c.CreateTable(ctx, view.Table)
}

// viewTarget returns the view that a statement is to define, and whether it takes another's place.
func (s *Session) viewTarget(ctx context.Context, st *ast.CreateView) (view found, replaces bool, err error) {
	if st.Alter {
		if view, err = s.find(ctx, st.Name); err == nil {
			err = requireKind(view, true, "ALTER")
		}
		return view, true, err
	}
	view.Table = catalog.Table{Kind: catalog.View, Comment: st.Comment}.Normal()
	if view.Name, err = TableName(st.Name, s.database); err != nil {
		return view, false, err
	}
	if st.Temporary {
		if view.Database, view.temporary = "", new(temporary); len(st.Name.Parts) > 1 {
			return view, false, at(st.Name, diag.Usage("a temporary view is in no database"))
		}
	}
	if err = s.requireNew(ctx, view.Name, st.Temporary); !st.Replace || !errors.Is(err, catalog.ErrExists) {
		return view, false, at(st.Name, err)
	}
	old, err := s.findIn(ctx, st.Name, s.database, st.Temporary)
	if view.Version = old.Version; err == nil && !st.Temporary && old.Kind != catalog.View {
		err = diag.New("%s is a table, which a view cannot replace", old)
	}
	return view, true, err
}

func (sc *scope) defineView(ctx context.Context, st *ast.CreateView, view *found) error {
	if view.temporary == nil && view.Database != sc.database {
		view.Properties[catalog.ViewDatabase] = sc.database
	} else {
		delete(view.Properties, catalog.ViewDatabase)
	}
	plan, err := sc.bind(ctx, st.Query, bind.Options{})
	if err != nil {
		return err
	}
	for _, named := range sc.named {
		switch isTemporary := named.temporary != nil; {
		case named.Name == view.Name && isTemporary == (view.temporary != nil):
			return diag.New("the view %s would refer to itself", view)
		case isTemporary && view.temporary == nil:
			return diag.New("the view %s cannot refer to %s, which is temporary", view, named).Try("use CREATE TEMPORARY VIEW")
		}
	}
	view.Columns, view.View = columnsOf(plan.Columns), catalog.ViewText{SQL: st.Text, Dialect: string(sc.dialect)}
	if err := rename(view.Columns, st.Columns); err != nil {
		return err
	}
	setProperties(&view.Table, st.Properties)
	delete(view.Properties, starredView)
	if body, ok := st.Query.Body.(*ast.Select); ok && st.Columns == nil && st.Query.OrderBy == nil && slices.ContainsFunc(body.Items, isStar) {
		view.Properties[starredView] = "true"
	}
	return view.Check()
}

func isStar(item ast.Item) bool {
	_, ok := item.X.(*ast.Star)
	return ok
}
