package bind

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/types"
)

// maxWork bounds the bytes of SQL that are made while a query is bound. A few
// constructs repeat an operand, and nesting those would otherwise have no end.
const (
	maxWork  = 1 << 29
	nodeWork = 100 // what a node counts for, besides its text
)

// binder is what the parts of one query share.
//
// Every column gets a name that is unique in the query (c1, c2…), so DuckDB has nothing
// to resolve, and the columns that an expression uses can be read from its text. A subquery
// stands in that text as a name too (q1, q2…), until the whole query is printed.
type binder struct {
	ctx   context.Context
	env   *expr.Env
	names Catalog // the catalog as the query or view being bound sees it

	lastName    int
	partitioned bool // some table has partitions
	work        int
	subqueries  map[string]node
	views       map[[2]string]*shared
	viewOrder   []*shared // each after those that it reads
}

// Query binds a query. Its errors have the position of what is wrong.
func Query(ctx context.Context, env *expr.Env, catalog Catalog, q *ast.Query, options Options) (plan *Plan, err error) {
	defer catch(&err)
	b := &binder{ctx: ctx, env: env, names: catalog, subqueries: map[string]node{}, views: map[[2]string]*shared{}}
	s := b.topScope()
	result := s.query(q)
	if options.Into != nil && len(options.Into) != len(result.fields) {
		fail(q, diag.New("the query gives %s, and the table takes %d", diag.Count(len(result.fields), "column"), len(options.Into)))
	}

	plan = &Plan{}
	output := &project{from: result.node, whole: true}
	for i, f := range result.fields {
		column, x := types.Field{Name: f.name, Type: f.Type}, f.Expr
		if options.Into != nil {
			column = options.Into[i]
			x = s.store(q, x, column)
		} else if x.Type.Has(isUnstorable) {
			x = s.display(q, f, options)
		}
		if column.Name == "" {
			column.Name = "_col" + strconv.Itoa(i)
		}
		b.define(&output.bindings, x)
		plan.Columns = append(plan.Columns, column)
		plan.Schema = append(plan.Schema, data.Field{Name: column.Name, Type: storedWithZones(x.Type)})
	}

	root := &with{queries: b.viewOrder, body: output}
	u := &usage{binder: b, used: map[string]bool{}}
	root.need(u, demand{})
	plan.Scans, plan.Natives = u.scans, env.Natives
	plan.SQL = func(scans []string) string { return u.print(root, scans) }
	return plan, nil
}

func (s scope) store(at ast.Node, x expr.Expr, column types.Field) expr.Expr {
	if x.Type.Equal(column.Type) {
		return x
	}
	x, err := s.env.Cast(s.env, x, column.Type, expr.Store)
	if err != nil {
		fail(at, diag.New("column %s: %w", diag.Quote(column.Name), err))
	}
	return x
}

func (s scope) display(at ast.Node, f field, options Options) expr.Expr {
	if options.ToStore && f.Type.Has(func(t types.Type) bool { return isUnstorable(t) && t.Kind != types.Zoned }) {
		fail(at, diag.New("column %s has the type %s, which a table cannot hold", diag.Quote(f.name), s.env.Spell(f.Type)).Try("cast it to another"))
	}
	if options.ToStore {
		return f.Expr
	}
	return check(s.env.Cast(s.env, f.Expr, shown(f.Type, true), expr.Display)).at(at)
}

// shown is a type with a string for each part that cannot be stored. The items of an empty array need none.
func shown(t types.Type, whole bool) types.Type {
	if isUnstorable(t) && (whole || t.Kind != types.Null) {
		return types.String.Type()
	}
	t.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		t.Fields[i].Type = shown(f.Type, false)
	}
	return t
}

func isUnstorable(t types.Type) bool {
	return t.Kind == types.Null || t.Kind == types.JSON || t.Kind.IsInterval() || t.Zone != "" || t.Units == "calendar"
}

func storedWithZones(t types.Type) data.Type {
	stored := t.Stored()
	stored.Zoned = t.Kind == types.Zoned
	for i, f := range t.Fields {
		stored.Fields[i].Type = storedWithZones(f.Type)
	}
	return stored
}

// spend counts the work of making some text.
func (b *binder) spend(at ast.Node, bytes int) {
	if b.work += bytes + nodeWork; b.work > maxWork {
		fail(at, diag.New("the query is too complex").Try("compute its deepest expressions in subqueries"))
	}
}

func (b *binder) newName(prefix string) string {
	b.lastName++
	return prefix + strconv.Itoa(b.lastName)
}

func (b *binder) newColumn(t types.Type) expr.Expr { return expr.Expr{SQL: b.newName("c"), Type: t} }

// define adds a column that holds x.
func (b *binder) define(to *[]binding, x expr.Expr) expr.Expr {
	column := b.newColumn(x.Type)
	*to = append(*to, binding{name: column.SQL, sql: x.SQL, opaque: x.Volatile})
	return column
}

// defineOpaque adds a column that is not a function of one row.
func (b *binder) defineOpaque(to *[]binding, sql string, t types.Type) expr.Expr {
	return b.define(to, expr.Expr{SQL: sql, Type: t, Volatile: true})
}

// refusal carries the first error out of the recursion, to catch.
type refusal struct{ error }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case refusal:
		*err = r.error
	default:
		panic(r)
	}
}

// fail ends binding with err, placed at a node unless it has a place already.
func fail(at ast.Node, err error) {
	e, ok := errors.AsType[*diag.Error](err)
	if ok && e.Place != (diag.Place{}) {
		panic(refusal{err})
	}
	placed := diag.Error{What: err.Error(), Cause: err}
	if ok && e.Error() == err.Error() {
		placed = *e
	}
	panic(refusal{placed.At(at.Position().Place())})
}

// checked is a result that may be an error.
type checked[T any] struct {
	value T
	err   error
}

func check[T any](value T, err error) checked[T] { return checked[T]{value, err} }

// at returns the value, or fails at a node.
func (c checked[T]) at(node ast.Node) T {
	if c.err != nil {
		fail(node, c.err)
	}
	return c.value
}
