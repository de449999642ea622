package bind

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/types"
)

func (s scope) direction(key ast.Order) string {
	direction, nullsFirst := " ASC", s.nullsAreLeast && !key.Descending
	if key.Descending {
		direction = " DESC"
	}
	if key.NullsFirst != nil {
		nullsFirst = *key.NullsFirst
	}
	if nullsFirst {
		return direction + " NULLS FIRST"
	}
	return direction + " NULLS LAST"
}

// sortKeys prints what follows ORDER BY.
func (s scope) sortKeys(keys []ast.Order, bind func(ast.Expr) expr.Expr) string {
	printed := make([]string, len(keys))
	for i, key := range keys {
		x := bind(key.X)
		if x.Type.Has(func(t types.Type) bool { return t.Kind == types.Map || t.Kind == types.JSON }) {
			fail(key.X, diag.New("values of type %s have no order", s.env.Spell(x.Type)))
		}
		printed[i] = s.sortable(x, s.putsNaNFirst(key)).SQL + s.direction(key)
	}
	return strings.Join(printed, ", ")
}

// putsNaNFirst reports whether NaN is the least number, as it is to Trino under NULLS FIRST.
func (s scope) putsNaNFirst(key ast.Order) bool {
	return !s.nanEqualsItself && key.NullsFirst != nil && *key.NullsFirst
}

// sortable returns a value that DuckDB orders as the dialect orders x. They differ in NaN, and in the nulls within it.
func (s scope) sortable(x expr.Expr, nanFirst bool) expr.Expr {
	part := func(x expr.Expr) expr.Expr {
		if s.nullsAreLeast {
			return s.env.SQL(x.Type, "row($1 IS NOT NULL, $2)", x, s.sortable(x, nanFirst))
		}
		return s.env.SQL(x.Type, "CASE WHEN $1 IS NULL THEN error('an array or a row that holds a null has no order') ELSE $2 END", x, s.sortable(x, nanFirst))
	}
	if nanFirst && x.Type.Kind.IsFloating() {
		return s.env.SQL(x.Type, "CASE WHEN $1 IS NOT NULL THEN row(NOT isnan($1), $1) END", x)
	}
	switch x.Type.Kind {
	case types.Array:
		v := s.env.Variable(x.Type.Item())
		return s.env.SQL(x.Type, "list_transform($1, $2)", x, expr.Lambda(part(v), v))
	case types.Struct:
		parts := []expr.Expr{x}
		for _, member := range fieldsOf(x) {
			parts = append(parts, part(member))
		}
		return s.env.SQL(x.Type, "CASE WHEN $1 IS NOT NULL THEN row($2...) END", parts...)
	}
	return x
}

// orderAndLimit ends a SELECT. All rows are in one partition, so SORT BY orders them all.
func (s scope) orderAndLimit(rows node, q *ast.Query, items []*item) node {
	s = s.seeing(items, beforeColumns).in("ORDER BY")
	s.exprs(q.DistributeBy)
	keys := s.sortKeys(s.orderOf(q, items), func(e ast.Expr) expr.Expr {
		it := ordinal(e, items, "ORDER BY")
		if it == nil {
			if _, isItem := s.groupKey(e); !isItem && ast.Dotted(e) == nil && !s.sortsResult && s.group != nil && s.group.node == nil {
				fail(e, diag.New("with DISTINCT, ORDER BY takes only what the select list has"))
			}
			it = &item{value: s.expr(e)}
		}
		if it.value.Literal = nil; !isColumn(it.value) {
			it.value, _ = s.addLayered(it.value)
		}
		return it.value
	})
	if rows = s.layers.onto(rows); keys == "" && q.Limit == nil && q.Offset == nil {
		return rows
	}
	limit, offset := s.rowCount(q.Limit, "LIMIT"), s.rowCount(q.Offset, "OFFSET")
	step := &sorted{from: rows, keys: keys, limit: limit.SQL, offset: offset.SQL}
	taken, knowsLimit := limit.Literal.(int64)
	skipped, knowsOffset := offset.Literal.(int64)
	if knowsLimit && (knowsOffset || q.Offset == nil) && taken <= math.MaxInt64-skipped {
		step.reads = taken + skipped
	}
	if q.WithTies {
		if keys == "" {
			fail(q.Limit, diag.New("WITH TIES needs an ORDER BY"))
		}
		ranked := &project{from: rows, extends: true}
		rank := s.defineOpaque(&ranked.bindings, "rank() OVER (ORDER BY "+keys+")", types.BigInt.Type())
		ranked.windows = map[string][]string{rank.SQL: nil}
		step.from, step.limit = &filter{ranked, predicate{Expr: expr.Expr{SQL: fmt.Sprint(rank.SQL, " <= ", step.reads)}}}, ""
	} else if knowsLimit && taken == 0 {
		step.reads = 1 // since a scan takes 0 for no limit
	}
	return step
}

// orderOf returns a query's sort keys, with ALL written out.
func (s scope) orderOf(q *ast.Query, items []*item) []ast.Order {
	keys := slices.Concat(q.OrderBy, q.SortBy)
	if len(keys) != 1 || !s.sortsResult {
		return keys
	}
	all, ok := keys[0].X.(*ast.Ident)
	if !ok || !strings.EqualFold(all.Name, "all") || s.lookUp(all, ast.Dotted(all)).parts > 0 {
		return keys
	}
	keys = slices.Repeat(keys, len(items))
	for i := range keys {
		keys[i].X = &ast.Literal{Pos: all.Pos, Kind: ast.Number, Text: strconv.Itoa(i + 1)}
	}
	return keys
}

// refuseItemsWithin fails for an aggregate in ORDER BY that names an item, which hides the input's column.
func (s scope) refuseItemsWithin(c *ast.Call) {
	contains(c, func(e ast.Expr) bool {
		if id, ok := e.(*ast.Ident); ok {
			if it := s.lookUp(id, ast.Dotted(id)).item; it != nil && (it.aliases != nil || !s.columnsKeepNames) {
				fail(id, diag.New("in ORDER BY, %s is a column of the result, which cannot be aggregated", diag.Quote(id.Name)).Try("order by an alias, or put the table's name before it"))
			}
		}
		return false
	})
}

// source binds a query that another reads.
func (s scope) source(q *ast.Query) *relation {
	r := s.query(q)
	if step := orderedBy(r.node); step != nil && step.limit == "" && step.offset == "" && !q.WithTies && !s.sourcesKeepOrder && q.OrderBy != nil {
		step.keys = ""
	}
	return r
}

// orderedBy returns the sort whose order the rows of a step still have, if any.
func orderedBy(n node) *sorted {
	switch n := n.(type) {
	case *sorted:
		if n.keys != "" {
			return n
		}
		return orderedBy(n.from)
	case *filter:
		return orderedBy(n.from)
	case *with:
		return orderedBy(n.body)
	case *reference:
		return orderedBy(n.of.node)
	case *project:
		if !n.distinct && len(n.windows) == 0 {
			return orderedBy(n.from)
		}
	}
	return nil
}

// rowCount binds a constant number of rows, if there is one.
func (s scope) rowCount(e ast.Expr, clause string) expr.Expr {
	if e == nil {
		return expr.Expr{}
	}
	x := s.constant(e, clause)
	n, isLiteral := x.Literal.(int64)
	if !x.Type.Kind.IsInteger() || x.IsNull() || n < 0 || s.limitIsInt && x.Type.Kind != types.Int {
		fail(e, diag.New("%s takes an int that is not negative", clause))
	}
	if !isLiteral {
		return s.env.SQL(x.Type, "coalesce($1, -1)", x) // DuckDB refuses -1, but takes null for no limit
	}
	return x
}

func (s scope) constant(e ast.Expr, clause string) expr.Expr {
	x := s.topScope().in(clause).expr(e)
	if x.Volatile || expr.HasSubquery(x.SQL) {
		fail(e, diag.New("%s takes a constant", clause))
	}
	return x
}
