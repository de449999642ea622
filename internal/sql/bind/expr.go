package bind

import (
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/types"
)

// expr types and prints an expression.
func (s scope) expr(e ast.Expr) expr.Expr {
	if key, ok := s.groupKey(e); ok {
		return key
	}
	x := s.compute(e)
	s.spend(e, len(x.SQL))
	return x
}

func (s scope) compute(e ast.Expr) expr.Expr {
	switch e := e.(type) {
	case *ast.Literal, *ast.TypedLiteral, *ast.Interval:
		return check(s.env.Literal(s.env, e)).at(e)
	case *ast.Ident, *ast.Field:
		return s.name(e)
	case *starred:
		return s.column(e, e.field)
	case *nthField:
		return fieldAt(s.expr(e.of), e.index)
	case *ast.Aliased:
		x := s.expr(e.X)
		x.Name = e.Name
		return x
	case *ast.Call:
		return s.call(e)
	case *ast.Cast:
		return s.cast(e)
	case *ast.Case:
		return s.caseOf(e)
	case *ast.Between:
		return s.once(e, s.expr(e.X), func(x expr.Expr) expr.Expr { return s.between(e, x) })
	case *ast.In:
		if e.Query != nil {
			return s.inQuery(e, position{})
		}
		return s.inList(e)
	case *ast.Quantified:
		return s.quantified(e)
	case *ast.Exists:
		r, _ := s.subquery(e.Query)
		return s.exists(r.node)
	case *ast.Subquery:
		return s.scalar(e)
	case *ast.Lambda:
		fail(e, diag.New("a lambda can only be an argument of a function that takes one"))
	}
	fail(e, diag.New("* cannot be used here"))
	return expr.Expr{}
}

func (s scope) exprs(list []ast.Expr) []expr.Expr {
	bound := make([]expr.Expr, len(list))
	for i, e := range list {
		bound[i] = s.expr(e)
	}
	return bound
}

func (s scope) apply(at ast.Node, name string, args ...expr.Expr) expr.Expr {
	return check(s.env.Apply(name, args...)).at(at)
}

func (s scope) coerce(at ast.Node, x expr.Expr, to types.Type) expr.Expr {
	return check(s.env.Coerce(x, to)).at(at)
}

func (s scope) unify(at ast.Node, purpose expr.Purpose, values ...expr.Expr) []expr.Expr {
	return check(s.env.Unify(purpose, values...)).at(at)
}

// derived is a value whose text is made from those of others.
func derived(t types.Type, sql string, from ...expr.Expr) expr.Expr {
	return expr.Expr{SQL: sql, Type: t, Volatile: slices.ContainsFunc(from, func(x expr.Expr) bool { return x.Volatile })}
}

func texts(values []expr.Expr) []string {
	list := make([]string, len(values))
	for i, x := range values {
		list[i] = x.SQL
	}
	return list
}

func commas(values []expr.Expr) string { return strings.Join(texts(values), ", ") }

// once lets use repeat x, which is still computed and printed once.
func (s scope) once(at ast.Node, x expr.Expr, use func(expr.Expr) expr.Expr) expr.Expr {
	unusable := false
	result := check(s.env.Let([]expr.Expr{x}, func(held []expr.Expr) (expr.Expr, error) {
		body := use(held[0])
		unusable = held[0].SQL != x.SQL && expr.HasSubquery(body.SQL) // DuckDB takes no subquery in a lambda
		return body, nil
	})).at(at)
	if unusable && x.Volatile {
		fail(at, diag.New("a random value beside a subquery is not supported here").Try("compute it in a subquery in FROM"))
	}
	if unusable {
		return use(x)
	}
	return result
}

func (s scope) cast(e *ast.Cast) expr.Expr {
	mode := expr.Explicit
	if e.Try {
		mode = expr.Try
	}
	x := check(s.env.Cast(s.env, s.expr(e.X), check(s.env.Type(e.Type)).at(e.Type), mode)).at(e)
	x.Name = ""
	return x
}

// member returns x.name.
func (s scope) member(at ast.Node, x expr.Expr, name string) (member expr.Expr) {
	switch t := x.Type; {
	case t.Kind == types.Struct:
		member = fieldAt(x, s.fieldIndex(at, t, name))
	case t.Kind == types.Map && s.dotsReachInside:
		member = s.apply(at, "[]", x, expr.String(name))
	case t.Kind == types.Array && t.Item().Kind == types.Struct && s.dotsReachInside:
		v := s.env.Variable(t.Item())
		each := fieldAt(v, s.fieldIndex(at, v.Type, name))
		member = s.env.SQL(types.ArrayOf(each.Type), "list_transform($1, $2)", x, expr.Lambda(each, v))
	default:
		fail(at, diag.New("a value of type %s has no field %s", s.env.Spell(t), diag.Quote(name)))
	}
	member.Name = name
	return member
}

func (s scope) fieldIndex(at ast.Node, t types.Type, name string) int {
	matches := func(f types.Field) bool { return data.Fold(f.Name) == data.Fold(name) }
	i := slices.IndexFunc(t.Fields, matches)
	if i < 0 {
		var names []string
		for _, f := range t.Fields {
			names = append(names, f.Name)
		}
		fail(at, diag.New("%s has no field %s", s.env.Spell(t), diag.Quote(name)).Suggest(name, names))
	}
	if slices.ContainsFunc(t.Fields[i+1:], matches) {
		fail(at, diag.New("the field %s of %s is ambiguous", diag.Quote(name), s.env.Spell(t)))
	}
	return i
}

func fieldAt(x expr.Expr, i int) expr.Expr {
	f := x.Type.Fields[i]
	member := derived(f.Type, "struct_extract("+x.SQL+", "+expr.Quote(x.Type.StoredName(i))+")", x)
	member.Name = f.Name
	return member
}

func fieldsOf(x expr.Expr) []expr.Expr {
	members := make([]expr.Expr, len(x.Type.Fields))
	for i := range members {
		members[i] = fieldAt(x, i)
	}
	return members
}
