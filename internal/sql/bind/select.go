package bind

import (
	"slices"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/expr"
)

// query binds a query. Its fields are columns of their own, with no qualifiers.
func (s scope) query(q *ast.Query) *relation {
	if q.With != nil {
		return s.with(q)
	}
	body := q.Body
	for inner, ok := body.(*ast.Query); ok && isBare(inner) && s.sortsResult; inner, ok = body.(*ast.Query) {
		body = inner.Body
	}
	if sel, ok := body.(*ast.Select); ok {
		return s.selectOf(sel, q)
	}
	r := s.queryBody(body)
	if isBare(q) {
		return r
	}
	return s.selectFrom(r, &ast.Select{Pos: q.Pos, Items: []ast.Item{{X: &ast.Star{Pos: q.Pos}}}}, q)
}

// isBare reports whether a query is no more than its body.
func isBare(q *ast.Query) bool {
	return q.With == nil && q.OrderBy == nil && q.SortBy == nil && q.DistributeBy == nil && q.Limit == nil && q.Offset == nil
}

func (s scope) queryBody(body ast.Body) *relation {
	switch body := body.(type) {
	case *ast.Query:
		return s.query(body)
	case *ast.SetOperation:
		return s.setOperation(body)
	case *ast.Values:
		return s.values(body)
	}
	return s.selectOf(body.(*ast.Select), &ast.Query{})
}

// item is one column of a select list.
type item struct {
	node    ast.Expr
	name    string
	aliases []string
	earlier []*item
	key     expr.Expr // the group's key that it is, if GROUP BY points at it
	value   expr.Expr
}

func (s scope) selectOf(sel *ast.Select, q *ast.Query) *relation {
	if sel.From == nil {
		return s.selectFrom(&relation{node: oneRow{}}, sel, q)
	}
	return s.selectFrom(s.from(sel.From), sel, q)
}

// selectFrom binds the clauses of a SELECT in the order in which they apply.
func (s scope) selectFrom(input *relation, sel *ast.Select, q *ast.Query) *relation {
	s = s.over(input, "WHERE")
	rows := input.node
	if sel.Where != nil {
		rows = &filter{rows, s.predicate(sel.Where)}
	}
	s = s.in("the select list")
	s.windows = s.namedWindows(sel.Windows)
	items := s.items(sel.Items)
	if s.isGrouped(sel, q) {
		s.group = s.seeing(items, afterColumns).groupBy(rows, sel.GroupBy, items)
		rows = s.group.node
	}
	if sel.Having != nil {
		rows = &filter{rows, s.seeing(items, afterKeys).in("HAVING").predicate(sel.Having)}
	}
	rows, items = s.generateItems(rows, items)

	s.layers = &layers{depth: map[string]int{}}
	s.bindItems(items)
	if sel.Distinct {
		s, rows = s.distinct(rows, items)
	}
	rows = s.orderAndLimit(rows, q, items)

	r := s.output(rows, items)
	if file := input.files(); s.filesReachOut && len(file) == 1 && s.group == nil {
		r.file = s.define(&r.node.(*project).bindings, file[0].Expr)
	}
	return r
}

func (s scope) output(rows node, items []*item) *relation {
	output := &project{from: rows}
	r := &relation{node: output}
	columns := map[string]expr.Expr{}
	for _, it := range items {
		column, repeats := columns[it.value.SQL]
		if isPlain := s.columnsKeepNames && it.aliases == nil && isColumn(it.value); !repeats || !isPlain {
			if column = s.define(&output.bindings, it.value); isPlain {
				columns[it.value.SQL] = column
			}
		}
		r.fields = append(r.fields, field{Expr: column.As(it.value.Type), name: it.name})
	}
	return r
}

func (s scope) isGrouped(sel *ast.Select, q *ast.Query) bool {
	var list []ast.Expr
	for _, it := range sel.Items {
		list = append(list, it.X)
	}
	for _, w := range sel.Windows {
		list = append(list, windowOperands(w.Window)...)
	}
	if !s.sortsResult {
		list = append(list, sortedBy(q.OrderBy)...)
	}
	return sel.GroupBy != nil || sel.Having != nil || slices.ContainsFunc(list, func(e ast.Expr) bool { return contains(e, s.isAggregate) })
}

func (s scope) items(list []ast.Item) (items []*item) {
	for _, written := range list {
		if star, ok := written.X.(*ast.Star); ok {
			items = append(items, s.starItems(star, written.Aliases)...)
			continue
		}
		it := &item{node: written.X, aliases: written.Aliases, earlier: items}
		if written.Aliases != nil {
			it.name = written.Aliases[0]
		} else {
			it.name = s.defaultName(written)
		}
		items = append(items, it)
	}
	if len(items) > data.MaxColumns {
		fail(list[0].X, diag.New("the select list has more than %s", diag.Count(data.MaxColumns, "column")))
	}
	return items
}

// seeing lets names stand for items, where the dialect does.
func (s scope) seeing(items []*item, rule aliasRule) scope {
	if !s.aliasesReach && rule != beforeColumns {
		return s
	}
	s.aliases, s.aliasRule = map[string][]*item{}, rule
	for _, it := range items {
		if it.aliases != nil || rule == beforeColumns {
			s.addAlias(it)
		}
	}
	return s
}

func (s scope) addAlias(it *item) {
	s.aliases[data.Fold(it.name)] = append(s.aliases[data.Fold(it.name)], it)
}

func (s scope) bindItems(items []*item) {
	s = s.seeing(nil, afterColumns)
	for _, it := range items {
		if it.key.SQL != "" {
			it.value = it.key
		} else if it.value.SQL == "" {
			it.value = s.expr(it.node)
		}
		if s.aliasesReach && it.aliases != nil {
			s.addAlias(it)
		}
	}
}

// aliased returns the value of an item that another expression names.
func (s scope) aliased(it *item) expr.Expr {
	switch {
	case it.key.SQL != "":
		return it.key
	case it.value.SQL == "" && s.group != nil: // HAVING comes before the select list
		s.spend(it.node, len(it.earlier)*nodeWork)
		return s.seeing(it.earlier, afterColumns).expr(it.node)
	case it.value.SQL == "":
		return s.withoutAliases().expr(it.node)
	case s.layers != nil && it.value.Literal == nil && !isColumn(it.value):
		it.value, _ = s.addLayered(it.value)
	}
	return it.value
}

func isColumn(x expr.Expr) bool {
	for _, name := range expr.GeneratedNames(x.SQL) {
		return name == x.SQL && name[0] == 'c'
	}
	return false
}

// distinct drops repeated rows. After it, only the items can be seen.
func (s scope) distinct(rows node, items []*item) (scope, node) {
	step := &project{from: s.layers.onto(rows), distinct: true}
	g := &grouping{keys: map[int]expr.Expr{}, complaint: "is not in the select list of SELECT DISTINCT", advice: "order by a name or a number from that list"}
	for _, it := range items {
		s.refuseMaps(it.node, it.value.Type)
		it.value, it.key = s.define(&step.bindings, s.groupable(it.node, it.value)), expr.Expr{}
		if _, isStarred := it.node.(*starred); !s.sortsResult || it.aliases == nil && (isStarred || ast.Dotted(it.node) != nil) {
			g.keys[s.shape(it.node)] = it.value
		}
	}
	s.group, s.layers = g, &layers{depth: map[string]int{}}
	return s, step
}
