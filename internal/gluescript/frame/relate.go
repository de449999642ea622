package frame

import (
	"slices"

	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// Filter keeps the rows for which a condition is true.
func (f *Frame) Filter(condition ast.Expr) (*Frame, error) {
	r := &resolver{frame: f, looksBack: true}
	if condition = r.expr(Unnamed(condition)); r.err != nil {
		return nil, r.err
	}
	return f.carry(r.uses, func(_ *ast.Query, body *ast.Select) { body.Where = condition })
}

// Sort orders the rows.
func (f *Frame) Sort(keys []ast.Order) (*Frame, error) {
	r := &resolver{frame: f, looksBack: true}
	var uses []*slot
	keys = slices.Clone(keys)
	for i, key := range keys {
		c, err := r.item(key.X)
		if err != nil {
			return nil, err
		}
		keys[i].X, uses = Name(c.value.name), append(uses, c.value)
	}
	return f.carry(uses, func(q *ast.Query, _ *ast.Select) { q.OrderBy = keys })
}

// Limit keeps the first n rows.
func (f *Frame) Limit(n int64) (*Frame, error) {
	return f.carry(nil, func(q *ast.Query, _ *ast.Select) { q.Limit = Int(n) })
}

// Offset drops the first n rows.
func (f *Frame) Offset(n int64) (*Frame, error) {
	return f.carry(nil, func(q *ast.Query, _ *ast.Select) { q.Offset = Int(n) })
}

// Distinct keeps one of the rows that agree in some columns: the first, if they are sorted. With no names, all must agree.
func (f *Frame) Distinct(names ...string) (*Frame, error) {
	bare := edited(f, func(f *Frame) { f.hidden = nil })
	if len(names) == 0 {
		return bare.carry(nil, func(_ *ast.Query, body *ast.Select) { body.Distinct = true })
	}
	var keys []*column
	for _, name := range names {
		if f.Index(name) < 0 {
			_, err := f.Find(name)
			return nil, err
		}
		keys = append(keys, slices.DeleteFunc(slices.Clone(f.columns), func(c *column) bool { return c.name != f.columns[f.Index(name)].name })...)
	}
	return bare.carry(nil, func(_ *ast.Query, body *ast.Select) {
		body.GroupBy = &ast.GroupBy{Elements: []ast.Grouping{{Sets: [][]ast.Expr{mapped(keys, (*column).expr)}}}}
		for i, c := range f.columns {
			if !slices.Contains(keys, c) {
				body.Items[i] = named(Call("first", c.expr()), c.name)
			}
		}
	})
}

// Combine is a set operation, named as in ast.SetOperation. Columns go by position.
func (f *Frame) Combine(op string, all bool, other *Frame) (*Frame, error) {
	reads := inputs{}
	left, leftLevels := f.selection(f.columns, nil, reads)
	right, rightLevels := other.selection(other.columns, nil, reads)
	st, _, err := f.session.newStep(&ast.Query{Body: &ast.SetOperation{Op: op, All: all, Left: left, Right: right}}, reads, max(leftLevels, rightLevels))
	if err != nil {
		return nil, err
	}
	next := &Frame{session: f.session, rows: st}
	for i, c := range f.columns {
		if next.columns = append(next.columns, c.carried(f, st.fields[i])); op == "union" {
			next.columns[i].value.nulls = c.value.nulls.or(other.columns[i].value.nulls)
		}
	}
	return next, nil
}

// UnionByName puts another frame's rows after these, with nulls for the columns that one of them lacks.
func (f *Frame) UnionByName(other *Frame) (_ *Frame, err error) {
	names := append(f.Names(), other.Drop(f.Names()...).Names()...)
	sides := []*Frame{f, other}
	for i, side := range sides {
		if sides[i], err = side.Select(mapped(names, func(name string) ast.Expr {
			if side.Index(name) < 0 {
				return As(Null(), name)
			}
			return Name(name)
		})...); err != nil {
			return nil, err
		}
	}
	return sides[0].Combine("union", true, sides[1])
}

// Join pairs rows by a condition, which may be nil. The kind is as in ast.Join.
func (f *Frame) Join(other *Frame, kind string, on ast.Expr) (*Frame, error) {
	reads, both := inputs{}, &Frame{session: f.session}
	join := &ast.Join{Kind: kind}
	var leftLevels, rightLevels int
	join.Left, leftLevels = both.addSide(f, kind == "right" || kind == "full", reads)
	result := *both
	join.Right, rightLevels = both.addSide(other, kind == "left" || kind == "full", reads)
	if r := (&resolver{frame: both, isJoining: true}); on != nil {
		if join.On = r.expr(Unnamed(on)); r.err != nil {
			return nil, r.err
		}
	}
	if kind != "semi" && kind != "anti" {
		result = *both
	}
	all := slices.Concat(result.columns, result.hidden)
	st, _, err := f.session.newStep(selecting(mapped(all, func(c *column) ast.Item { return ast.Item{X: c.expr()} }), join), reads, max(leftLevels, rightLevels)+1)
	if err != nil {
		return nil, err
	}
	for i, c := range all {
		c.value.name = st.fields[i].Name
	}
	result.rows = st
	return &result, nil
}

// addSide adds the columns of one side of a join, under names that the other cannot have.
func (f *Frame) addSide(side *Frame, isPadded bool, reads inputs) (_ ast.Relation, levels int) {
	all := slices.Concat(side.columns, side.hidden)
	q, levels := side.selection(all, nil, reads)
	for i, c := range all {
		c = c.carried(side, types.Field{Name: f.session.Unique(c.name), Type: c.value.typ})
		c.value.nulls.Never = c.value.nulls.Never && !isPadded
		if q.Body.(*ast.Select).Items[i].Aliases = []string{c.value.name}; i < len(side.columns) {
			f.columns = append(f.columns, c)
		} else {
			f.hidden = append(f.hidden, c)
		}
	}
	return &ast.Derived{Query: q}, levels
}

// JoinUsing pairs the rows that are equal in the columns of some names. Those come first, and once.
func (f *Frame) JoinUsing(other *Frame, kind string, names []string) (*Frame, error) {
	// Each side gets a frame of its own, so that a Ref tells them apart in a self-join.
	left, right := f.with(f.columns), other.with(other.columns)
	var on ast.Expr
	var pairs [][2]int
	for _, name := range names {
		a, errLeft := findIn(left.columns, []string{name})
		b, errRight := findIn(right.columns, []string{name})
		if errLeft != nil || errRight != nil {
			return nil, errAmbiguous(name)
		} else if a == nil || b == nil {
			return nil, diag.New("the column %s must be on both sides of the join", diag.Quote(name)).Try("they have %s, and %s", diag.List(f.Names()), diag.List(other.Names()))
		}
		var equal ast.Expr = Call("=", &Ref{frame: left, column: a}, &Ref{frame: right, column: b})
		if on != nil {
			equal = Call("and", on, equal)
		}
		on, pairs = equal, append(pairs, [2]int{slices.Index(left.columns, a), len(left.columns) + slices.Index(right.columns, b)})
	}
	joined, err := left.Join(right, kind, on)
	if err != nil {
		return nil, err
	}
	var keys, taken []*column
	for _, pair := range pairs {
		key := joined.columns[pair[0]]
		if taken = append(taken, key); pair[1] < len(joined.columns) {
			taken = append(taken, joined.columns[pair[1]])
		}
		switch kind {
		case "right":
			key = joined.columns[pair[1]]
		case "full":
			if key, err = (&resolver{frame: joined}).item(As(Call("coalesce", joined.Ref(pair[0]), joined.Ref(pair[1])), key.name)); err != nil {
				return nil, err
			}
		}
		keys = append(keys, key)
	}
	result := joined.with(slices.Concat(keys, without(joined.columns, taken)))
	result.hidden, result.before = slices.Concat(joined.hidden, without(taken, keys)), nil
	return result, nil
}

func without(columns, others []*column) []*column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return slices.Contains(others, c) })
}
