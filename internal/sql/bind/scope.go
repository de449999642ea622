package bind

import (
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/expr"
)

// field is a column as a query sees it.
type field struct {
	expr.Expr
	name      string   // empty if it has none
	qualifier []string // folded, such as database and table
	hidden    bool     // only a qualified name or star finds it
	pseudo    bool     // only its name finds it
}

// relation is rows and the names of their columns.
type relation struct {
	node   node
	fields []field
	file   expr.Expr // of a query's result: the column that names each row's file, if it has one
	byName map[string][]int
}

func (r *relation) named(name string) []int {
	if r.byName == nil {
		r.byName = make(map[string][]int, len(r.fields))
		for i, f := range r.fields {
			r.byName[data.Fold(f.name)] = append(r.byName[data.Fold(f.name)], i)
		}
		delete(r.byName, "")
	}
	return r.byName[data.Fold(name)]
}

// find returns the column that a name, with any qualifiers, stands for.
func (r *relation) find(at ast.Node, parts []string) (found *field) {
	last := len(parts) - 1
	for _, i := range r.named(parts[last]) {
		f := &r.fields[i]
		if !f.isUnder(parts[:last]) {
			continue
		}
		if found != nil && found.SQL != f.SQL {
			fail(at, diag.New("the column %s is ambiguous", diag.Quote(strings.Join(parts, "."))).Try("put its table's name or alias before it, or give the columns different names"))
		}
		found = f
	}
	return found
}

func (f *field) isUnder(qualifier []string) bool {
	if len(qualifier) == 0 {
		return !f.hidden
	}
	extra := len(f.qualifier) - len(qualifier)
	return extra >= 0 && slices.EqualFunc(f.qualifier[extra:], qualifier, func(a, b string) bool { return a == data.Fold(b) })
}

func (r *relation) visible() []field {
	return slices.DeleteFunc(slices.Clone(r.fields), func(f field) bool { return f.hidden || f.pseudo })
}

// scope is what names mean at one place in a query, and what is allowed there. It is passed by value.
type scope struct {
	*binder
	*traits
	outer *scope // where the enclosing query has this one
	ctes  *cteScope
	// searched says that a subquery has looked here for a column.
	searched bool

	clause    string // for messages
	input     *relation
	variables []field // of lambdas, outermost first
	shapes    *shapes

	group   *grouping // if set, the input is seen only through its keys and aggregates
	layers  *layers   // if set, window functions are allowed
	windows map[string]*ast.Window

	aliases   map[string][]*item
	aliasRule aliasRule
}

// aliasRule is when a name means an item of the select list.
type aliasRule uint8

const (
	noAliases     aliasRule = iota
	afterColumns            // if the input has no such column
	afterKeys               // if it is no key of the group
	beforeColumns           // always
)

func (b *binder) topScope() scope {
	return scope{binder: b, traits: traitsOf(b.env.Dialect()), input: &relation{}}
}

// inner returns the scope of a query within an expression of s, or to the right of its input.
func (s scope) inner() scope {
	s.searched = false
	return scope{binder: s.binder, traits: s.traits, outer: &s, ctes: s.ctes, input: &relation{}}
}

// over returns the scope of a clause that reads a relation.
func (s scope) over(input *relation, clause string) scope {
	return scope{binder: s.binder, traits: s.traits, outer: s.outer, ctes: s.ctes, input: input, clause: clause, shapes: newShapes()}
}

func (s scope) in(clause string) scope {
	s.clause = clause
	return s
}

// meaning is what the first parts of a dotted name stand for: a field or an item.
type meaning struct {
	parts int
	field *field
	item  *item
	owner *scope // whose input has the field; nil for a variable
}

// maxQualifiers is a database and a table.
const maxQualifiers = 2

func (s scope) lookUp(at ast.Node, parts []string) meaning {
	for i := len(s.variables) - 1; i >= 0; i-- {
		if data.Fold(s.variables[i].name) == data.Fold(parts[0]) {
			return meaning{parts: 1, field: &s.variables[i]}
		}
	}
	hasAlias := s.aliasRule != noAliases && s.aliases[data.Fold(parts[0])] != nil
	if hasAlias && s.aliasRule == beforeColumns {
		if it := s.alias(at, parts[0]); len(parts) == 1 || it.value.Type.Kind.IsNested() {
			return meaning{parts: 1, item: it}
		}
	}
	for owner := &s; owner != nil; owner = owner.outer {
		owner.searched = true
		for n := min(len(parts), maxQualifiers+1); n > 0; n-- {
			if f := owner.input.find(at, parts[:n]); f != nil {
				return meaning{parts: n, field: f, owner: owner}
			}
		}
		if hasAlias && s.aliasRule != beforeColumns {
			return meaning{parts: 1, item: s.alias(at, parts[0])}
		}
	}
	return meaning{}
}

func (s scope) alias(at ast.Node, name string) *item {
	items := s.aliases[data.Fold(name)]
	for _, other := range items[1:] {
		if plain := s.withoutAliases(); !s.columnsKeepNames || plain.shape(other.node) != plain.shape(items[0].node) {
			fail(at, diag.New("%s is ambiguous, as the select list has it twice", diag.Quote(name)).Try("give the columns different names"))
		}
	}
	return items[0]
}

func (s scope) withoutAliases() scope {
	s.aliasRule = noAliases
	return s
}

// name binds an *ast.Ident or an *ast.Field.
func (s scope) name(e ast.Expr) expr.Expr {
	parts := ast.Dotted(e)
	var m meaning
	if parts != nil {
		if m = s.lookUp(e, parts); m.parts == 0 {
			return s.unknownName(e, parts)
		}
	}
	if f, ok := e.(*ast.Field); ok && (parts == nil || m.parts < len(parts)) {
		return s.member(f, s.expr(f.X), f.Name)
	}
	var x expr.Expr
	switch {
	case m.item != nil:
		x = s.aliased(m.item)
	case m.owner == nil:
		x = m.field.Expr
	case s.aliasRule == afterKeys && m.parts == 1 && m.owner.input == s.input && !s.group.exposes(m.field) && s.aliases[data.Fold(parts[0])] != nil:
		x = s.aliased(s.alias(e, parts[0]))
	default:
		x = m.owner.column(e, m.field)
	}
	x.Name = lastName(e)
	return x
}

// lastName is what a struct calls an *ast.Ident or an *ast.Field.
func lastName(e ast.Expr) string {
	if id, ok := e.(*ast.Ident); ok {
		return id.Shown()
	}
	return e.(*ast.Field).Name
}

// column returns a field of the input.
func (s scope) column(at ast.Node, f *field) expr.Expr {
	if s.group != nil && !s.group.exposes(f) {
		fail(at, diag.New("the column %s %s", diag.Quote(f.name), s.group.complaint).Try("%s", s.group.advice))
	}
	x := f.Expr
	x.Name = f.name
	return x
}

func (s scope) unknownName(e ast.Expr, parts []string) expr.Expr {
	if id, ok := e.(*ast.Ident); ok && s.groupingIsOneBit && data.Fold(id.Name) == "grouping__id" {
		return s.expr(&ast.Call{Pos: id.Pos, Name: "grouping_id"})
	}
	var known []string
	for owner := &s; owner != nil; owner = owner.outer {
		for _, f := range owner.input.fields {
			if extra := len(f.qualifier) - len(parts) + 1; f.name != "" && !f.pseudo {
				known = append(known, strings.Join(append(slices.Clone(f.qualifier[max(extra, 0):]), f.name), "."))
			}
		}
	}
	name := strings.Join(parts, ".")
	err := diag.New("there is no column %s", diag.Quote(name))
	if known != nil {
		err = err.Try("the columns are %s", diag.List(known))
	}
	if id, ok := e.(*ast.Ident); ok && id.Quoted && s.env.Dialect() == ast.Athena && known != nil {
		err = err.Try("a string takes single quotes; the columns are %s", diag.List(known))
	}
	fail(e, err.Suggest(name, known))
	return expr.Expr{}
}
