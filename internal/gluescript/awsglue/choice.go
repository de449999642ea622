package awsglue

import (
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/gluescript/frame"
	py "tarn/internal/gluescript/python"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// branchOrder lists the types of a choice that a mapping may name, narrowest first.
func branchOrder() []string { return []string{"boolean", "int", "long", "double", "string"} }

// choice is a mixed field, and those of its types that mappings name, as price.int does.
// The reader has given it one type, so each value belongs to the narrowest of them that holds it.
type choice struct {
	field
	branches []string
}

// choicesIn finds the choices that the sources of mappings name.
func choicesIn(f *frame.Frame, mappings []mapping) (choices []*choice) {
	for _, m := range mappings {
		at, rest := follow(f, m.from)
		if len(rest) != 1 || at.of.Kind.IsNested() || !slices.Contains(branchOrder(), rest[0]) {
			continue
		}
		if choiceAt(choices, at) == nil {
			choices = append(choices, &choice{field: at})
		}
		found := choiceAt(choices, at)
		found.branches = append(found.branches, rest[0])
	}
	return choices
}

func choiceAt(choices []*choice, at field) *choice {
	if i := slices.IndexFunc(choices, func(ch *choice) bool { return ch.sql == at.sql }); i >= 0 {
		return choices[i]
	}
	return nil
}

// holds is the condition that a type holds the value.
func (ch *choice) holds(branch string) string {
	const whole = `^-?(0|[1-9][0-9]*)`
	x, isText := ch.sql, ch.of.Kind == types.String
	switch {
	case branch == "string", branch == "boolean" && ch.of.Kind == types.Boolean, branch == "double" && ch.of.Kind.IsNumber():
		return "true"
	case branch == "boolean" && isText:
		return x + " IN ('true', 'false')"
	case branch == "double" && isText:
		return x + " RLIKE '" + whole + "([.][0-9]+)?([eE][-+]?[0-9]+)?$'"
	case branch != "boolean" && isText:
		return x + " RLIKE '" + whole + "$' AND try_cast(" + x + " AS " + branch + ") IS NOT NULL"
	case branch != "boolean" && ch.of.Kind.IsNumber():
		return "try_cast(" + x + " AS " + branch + ") = " + x
	}
	return "false"
}

// kind is the SQL for the name of a value's type, which is empty if no mapping takes it.
func (ch *choice) kind() string {
	var cases strings.Builder
	for _, branch := range branchOrder() {
		if slices.Contains(ch.branches, branch) {
			cases.WriteString(" WHEN " + ch.holds(branch) + " THEN '" + branch + "'")
		}
	}
	return "CASE" + cases.String() + " ELSE '' END"
}

// only is the field with nulls for the values of its other types.
func (ch *choice) only(branch string) field {
	return field{ch.path, "if(" + ch.kind() + " = '" + branch + "', " + ch.sql + ", NULL)", ch.of}
}

// noteLeftOut tells how many values no mapping takes.
func (ch *choice) noteLeftOut(f *frame.Frame, c *py.Call) {
	if n := py.Must(py.Must(f.Filter(sql(ch.only("").sql, " IS NOT NULL"))).Count()); n > 0 {
		note(c.Thread, here(c)+"the mapping leaves out "+diag.Count(n, "value")+" of "+strings.Join(ch.path, ".")+
			", since it takes only the type "+strings.Join(ch.branches, " or "))
	}
}

// split converts a field of text to each of the types that its values have, or returns nil if they have only one.
func split(f *frame.Frame, c *py.Call, at field) *target {
	ch, counts := &choice{at, []string{"boolean", "long", "double", "string"}}, []ast.Expr(nil)
	for _, branch := range ch.branches {
		counts = append(counts, sql("count(", ch.only(branch).sql, ")"))
	}
	var parts target
	for i, count := range py.Must(py.Must(f.Select(counts...)).Collect()).Columns {
		if branch := ch.branches[i]; data.Values[int64](count)[0] > 0 {
			parts.fields = append(parts.fields, &target{name: branch, value: convert(c, ch.only(branch), branch)})
		}
	}
	if len(parts.fields) < 2 {
		return nil
	}
	return &parts
}

// resolveChoice acts only on the fields that are named, since a mixed column is text from the start.
func resolveChoice(f *frame.Frame, c *py.Call) *frame.Frame {
	if strings.EqualFold(c.String("choice"), "match_catalog") {
		def := py.Must(session(c.Thread).Env().Find(c.Context(), tableName(c).Folded()))
		var paths, names []string
		for _, column := range slices.Concat(def.Columns, def.PartitionKeys) {
			paths, names = append(paths, frame.Quote(column.Name)), append(names, column.Type)
		}
		f, _ = rewriteAt(f, paths, fate{}, func(i int, at field) fate { return fate{value: convert(c, at, names[i])} })
	}
	if !c.Has("specs") {
		return f
	}
	var paths, actions []string
	for item := range c.Iter(c.Arg("specs")) {
		spec := c.StringsOf(item, "a spec")
		if len(spec) != 2 {
			py.Raise(py.ValueError, "a spec is (path, action), and not %s", c.Repr(item))
		}
		paths, actions = append(paths, spec[0]), append(actions, spec[1])
	}
	f, absent := rewriteAt(f, paths, fate{}, func(i int, at field) fate {
		switch action, name, _ := strings.Cut(actions[i], ":"); {
		case action == "cast", action == "project" && at.of.Kind != types.String:
			return fate{value: convert(c, at, name)}
		case action == "project": // It asks to lose the values of other types.
			return fate{value: frame.Cast(sql(at.sql), namedType(name, at.of))}
		case action != "make_cols" && action != "make_struct":
			py.Raise(py.ValueError, "%s is not cast:TYPE, project:TYPE, make_cols or make_struct", diag.Quote(actions[i]))
		}
		if at.of.Kind != types.String {
			return fate{}
		}
		if _, ok := find(f, paths[i]); !ok {
			py.Refuse("%s on %s, a field within an array, is not supported: use cast or project", actions[i], paths[i])
		}
		parts := split(f, c, at)
		if parts != nil && actions[i] == "make_struct" {
			return fate{value: unlessNull(at.sql, namedStruct(parts.parts()))}
		}
		return fate{parts: parts}
	})
	noteAbsent(c, absent)
	return f
}
