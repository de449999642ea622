package bind

import (
	"slices"
	"strings"
	"time"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/types"
)

// layers is columns that are added to rows, each in the first step that has all it needs.
type layers struct {
	steps []*project
	depth map[string]int
}

func (s scope) addLayered(x expr.Expr) (expr.Expr, *project) {
	l, depth := s.layers, 0
	for _, name := range expr.GeneratedNames(x.SQL) {
		depth = max(depth, l.depth[name])
	}
	if depth == len(l.steps) {
		l.steps = append(l.steps, &project{extends: true, windows: map[string][]string{}})
	}
	column := s.define(&l.steps[depth].bindings, x)
	l.depth[column.SQL] = depth + 1
	return column, l.steps[depth]
}

func (l *layers) onto(input node) node {
	for _, step := range l.steps {
		step.from, input = input, step
	}
	return input
}

func (s scope) window(c *ast.Call) expr.Expr {
	if s.layers == nil || s.sortsResult && s.aliasRule == beforeColumns {
		fail(c, diag.New("the window function %s cannot be used in %s", diag.Quote(c.Name), s.clause).Try("compute it in a subquery"))
	}
	if c.Distinct || c.OrderBy != nil || c.Filter != nil {
		fail(c, diag.New("a window function takes no DISTINCT, FILTER or ORDER BY of its own"))
	}
	w := s.extended(c.Over)
	s.checkWindow(c, w)
	inside := s.in("another window function")
	s.refuseVariablesWithin(c)
	if inside.variables = nil; !s.windowsNest {
		inside.layers = nil
	}
	if s.aliasRule == afterColumns {
		inside = inside.withoutAliases()
	}

	var keys, clauses []string
	for _, e := range w.PartitionBy {
		keys = append(keys, s.groupable(e, inside.expr(e)).SQL)
	}
	if keys != nil {
		clauses = append(clauses, "PARTITION BY "+strings.Join(keys, ", "))
	}
	clauses = append(clauses, inside.orderAndFrame(w)...)
	x := inside.overRows(c, &rows{over: " OVER (" + strings.Join(clauses, " ") + ")", define: func(sql string) string {
		column, step := s.addLayered(expr.Expr{SQL: sql, Volatile: true})
		step.windows[column.SQL] = keys
		return column.SQL
	}})
	x.Volatile, x.Literal = false, nil
	return x
}

// extended returns a window with the parts of the one that it names.
func (s scope) extended(w *ast.Window) *ast.Window {
	if w.Base == "" {
		return w
	}
	base := s.windows[data.Fold(w.Base)]
	if base == nil {
		fail(w, diag.New("there is no window %s", diag.Quote(w.Base)).Try("define it in a WINDOW clause"))
	}
	if w.PartitionBy != nil || w.OrderBy != nil && base.OrderBy != nil || base.Frame != nil && (w.OrderBy != nil || w.Frame != nil) {
		fail(w, diag.New("a window can only add an order or a frame that %s lacks", diag.Quote(w.Base)))
	}
	whole := *base
	if whole.OrderBy = slices.Concat(base.OrderBy, w.OrderBy); w.Frame != nil {
		whole.Frame = w.Frame
	}
	return &whole
}

func (s scope) namedWindows(list []ast.NamedWindow) map[string]*ast.Window {
	s.windows = map[string]*ast.Window{}
	for _, w := range list {
		if s.windows[data.Fold(w.Name)] != nil {
			fail(w.Window, diag.New("the window %s is defined twice", diag.Quote(w.Name)))
		}
		s.windows[data.Fold(w.Name)] = s.extended(w.Window)
	}
	return s.windows
}

func (s scope) checkWindow(c *ast.Call, w *ast.Window) {
	if s.class(c) != expr.Window || c.Name == "first_value" || c.Name == "last_value" {
		return
	}
	shifts := c.Name == "lag" || c.Name == "lead"
	if w.OrderBy == nil && (s.strictWindows && c.Name != rowID || shifts) {
		fail(c, diag.New("%s needs an ORDER BY in its window", diag.Quote(c.Name)))
	}
	if f := w.Frame; f != nil && c.Name != "nth_value" {
		running := f.Unit == "rows" && f.Start == ast.Bound{Side: "preceding"} && f.End.Side == "current"
		if shifts || s.strictWindows && !running {
			fail(c, diag.New("%s takes no frame", diag.Quote(c.Name)))
		}
	}
}

func (s scope) orderAndFrame(w *ast.Window) (clauses []string) {
	f := w.Frame
	if f != nil && f.Unit == "range" && (f.Start.Offset != nil || f.End.Offset != nil) {
		return s.rangeFrame(w)
	}
	if w.OrderBy != nil {
		clauses = append(clauses, "ORDER BY "+s.sortKeys(w.OrderBy, s.expr))
	}
	if f == nil {
		return clauses
	}
	if w.OrderBy == nil && (f.Unit == "groups" || s.strictWindows && f.Unit == "range" && (f.Start.Side == "current" || f.End.Side == "current")) {
		fail(w, diag.New("this frame needs an ORDER BY"))
	}
	return append(clauses, s.frame(w, func(e ast.Expr) string {
		x := s.constant(e, "a frame")
		if !x.Type.Kind.IsInteger() {
			fail(e, diag.New("a frame's number of rows must be an integer, and this is %s", s.env.Spell(x.Type)))
		}
		return x.SQL
	}))
}

// rangeFrame prints a frame whose ends are distances from the sort key.
func (s scope) rangeFrame(w *ast.Window) []string {
	if len(w.OrderBy) != 1 {
		fail(w, diag.New("RANGE with a distance needs exactly one key in ORDER BY"))
	}
	key := s.expr(w.OrderBy[0].X)
	kind := key.Type.Kind
	if kind.IsFloating() && s.putsNaNFirst(w.OrderBy[0]) {
		key = s.env.SQL(key.Type, "CASE WHEN isnan($1) THEN error('RANGE with a distance and NULLS FIRST is not supported over NaN') ELSE $1 END", key)
	}
	// The key is widened so that no end overflows.
	wide := key.Type.Duck()
	switch {
	case kind.IsInteger() || kind.IsInterval():
		wide = "HUGEINT"
	case kind == types.Decimal:
		wide = types.DecimalOf(data.MaxPrecision, key.Type.Scale).Duck()
	case kind == types.Date:
		wide = "TIMESTAMP"
	}
	frame := s.frame(w, func(e ast.Expr) string {
		x := s.constant(e, "a frame")
		switch by, isMoment := x.Type.Kind, kind.IsTemporal() && kind != types.Time; {
		case isMoment && by == types.YearMonth && key.Type.Zone == "":
			return "to_months(" + x.SQL + ")"
		case isMoment && by == types.DayTime && (kind != types.Date || isWholeDays(x)):
			return "to_microseconds(" + x.SQL + ")"
		case kind == types.Date && by == types.Int && s.datesAddDays:
			return "to_days(" + x.SQL + ")"
		case kind.IsInterval() && by == kind, kind.IsInteger() && by.IsInteger(), kind.IsFloating() && by.IsNumber(),
			kind == types.Decimal && (by.IsInteger() || by == types.Decimal && x.Type.Scale <= key.Type.Scale):
			return "CAST(" + x.SQL + " AS " + wide + ")"
		}
		fail(e, diag.New("a distance of type %s is not supported for a key of type %s", s.env.Spell(x.Type), s.env.Spell(key.Type)).Try("cast them to one type"))
		return ""
	})
	return []string{"ORDER BY CAST(" + key.SQL + " AS " + wide + ")" + s.direction(w.OrderBy[0]), frame}
}

func isWholeDays(interval expr.Expr) bool {
	micros, ok := interval.Literal.(int64)
	return ok && micros%(24*time.Hour).Microseconds() == 0
}

func (s scope) frame(w *ast.Window, offset func(ast.Expr) string) string {
	f := w.Frame
	sides := []string{"preceding", "current", "following"}
	if f.Start == (ast.Bound{Side: "following"}) || f.End == (ast.Bound{Side: "preceding"}) || slices.Index(sides, f.Start.Side) > slices.Index(sides, f.End.Side) {
		fail(w, diag.New("the frame ends before it starts"))
	}
	for _, e := range []ast.Expr{f.Start.Offset, f.End.Offset} {
		if l, ok := e.(*ast.Literal); ok && (l.Kind == ast.Null || strings.HasPrefix(l.Text, "-")) {
			fail(l, diag.New("a frame's distance cannot be null or negative"))
		}
	}
	if s.strictWindows && f.Start.Side == f.End.Side && f.Start.Offset != nil && f.End.Offset != nil {
		start, isStart := s.expr(f.Start.Offset).Literal.(int64)
		end, isEnd := s.expr(f.End.Offset).Literal.(int64)
		if isStart && isEnd && start != end && (start > end) == (f.Start.Side == "following") {
			fail(w, diag.New("the frame ends before it starts"))
		}
	}
	return spellFrame(f, offset)
}

func spellFrame(f *ast.Frame, offset func(ast.Expr) string) string {
	bound := func(b ast.Bound) string {
		switch {
		case b.Side == "current":
			return "CURRENT ROW"
		case b.Offset == nil:
			return "UNBOUNDED " + strings.ToUpper(b.Side)
		}
		return offset(b.Offset) + " " + strings.ToUpper(b.Side)
	}
	return strings.ToUpper(f.Unit) + " BETWEEN " + bound(f.Start) + " AND " + bound(f.End)
}
