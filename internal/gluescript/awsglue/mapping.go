package awsglue

import (
	"cmp"
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/gluescript/frame"
	py "tarn/internal/gluescript/python"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// bareDecimal is the type of "decimal" with no digits given, for a field that is no decimal already.
const bareDecimal = "decimal(38,10)"

// namedType reads Glue's name of a type. Some names, such as "array", mean the type that the field has.
func namedType(name string, has types.Type) types.Type {
	name = strings.ToLower(strings.TrimSpace(name))
	bare, _, _ := strings.Cut(name, "(")
	switch {
	case slices.Contains([]string{"", "array", "set", "struct", "object", "map", "choice", "null", "unknown"}, name), name == typeName(has):
		if has.Kind != types.Null {
			return has
		}
		name = "string"
	case name == "decimal":
		name = bareDecimal
	case bare == "varchar" || bare == "char":
		name = "string"
	}
	name = cmp.Or(map[string]string{"long": "bigint", "short": "smallint", "byte": "tinyint"}[name], name)
	return types.Of(py.Must(data.ParseType(name)))
}

// convert gives a field another type, exactly or not at all.
func convert(c *py.Call, f field, name string) ast.Expr {
	to := namedType(name, f.of)
	switch {
	case to.Equal(f.of):
		return sql(f.sql)
	case f.of.Kind == types.Null:
		return frame.Cast(frame.Null(), to)
	case f.of.Kind == types.Timestamp && to.Kind == types.Date: // which can only be meant to drop the time
		return frame.Cast(sql(f.sql), to)
	}
	return session(c.Thread).Convert(sql(f.sql), to, strings.Join(f.path, "."))
}

// target is a field of a mapping's result: a value, a struct of others, or an array of such structs.
type target struct {
	name   string
	value  ast.Expr
	fields []*target
	array  string // if set, the SQL of the array from whose items the fields come
}

// mappedItem names an item of a target's array.
const mappedItem = "mapped_item"

// put adds a value. If it comes from the items of an array, the first depth names of its path are those of the new array.
func (t *target) put(path []string, value ast.Expr, array string, depth int) {
	for i, name := range path {
		over := ""
		if i == depth-1 {
			over = array
		}
		at := slices.IndexFunc(t.fields, func(f *target) bool { return strings.EqualFold(f.name, name) })
		if at < 0 {
			at, t.fields = len(t.fields), append(t.fields, &target{name: name, array: over})
		} else if t.fields[at].value != nil || t.fields[at].array != over || i == len(path)-1 {
			py.Raise(py.ValueError, "two mappings give the field %s", strings.Join(path[:i+1], "."))
		}
		t = t.fields[at]
	}
	t.value = value
}

func (t *target) parts() (names []string, values []ast.Expr) {
	for _, f := range t.fields {
		if f.value == nil {
			f.value = namedStruct(f.parts())
		}
		if f.array != "" {

			f.value = frame.Call("transform", sql(f.array), &ast.Lambda{Params: []string{mappedItem}, Body: unlessNull(mappedItem, f.value)})
		}
		names, values = append(names, f.name), append(values, f.value)
	}
	return names, values
}

// mapping is one of ApplyMapping's. Its types may be empty.
type mapping struct{ from, fromType, to, toType string }

func mappingsOf(c *py.Call) (mappings []mapping) {
	for item := range c.Iter(c.Arg("mappings")) {
		switch m := c.StringsOf(item, "a mapping"); len(m) {
		case 2:
			mappings = append(mappings, mapping{m[0], "", m[1], ""})
		case 3:
			mappings = append(mappings, mapping{m[0], "", m[1], m[2]})
		case 4:
			mappings = append(mappings, mapping{m[0], m[1], m[2], m[3]})
		default:
			py.Raise(py.ValueError, "a mapping is (source, source type, target, target type), and not %s", c.Repr(item))
		}
	}
	return mappings
}

// arrayDepth is how many names of the target lead to the array that takes the place of the source's.
func (m mapping) arrayDepth(array field) int {
	depth := len(array.path)
	if before, _, marked := strings.Cut(m.to, "[]"); marked {
		depth = len(splitPath(nil, before))
	}
	if depth >= len(splitPath(nil, m.to)) {
		py.Refuse("mapping %s, a field within an array, to %s, which is within none, is not supported", m.from, m.to)
	}
	return depth
}

// applyMapping converts each field from the type that it has. Glue would make nulls of one whose source type is stated wrongly.
func applyMapping(f *frame.Frame, c *py.Call) *frame.Frame {
	var result target
	var absent, mistyped []string
	mappings := mappingsOf(c)
	choices := choicesIn(f, mappings)
	for _, m := range mappings {
		source, rest := follow(f, m.from)
		array, depth := "", 0
		if source.of.Kind == types.Array && len(rest) > 0 {
			array, depth = source.sql, m.arrayDepth(source)
			source, rest = field{source.path, mappedItem, source.of.Item()}.follow(rest)
		}
		switch mixed := choiceAt(choices, source); {
		case len(rest) == 0:
			if !alike(namedType(m.fromType, source.of), source.of) {
				mistyped = append(mistyped, m.from+" is "+typeName(source.of)+", not "+m.fromType)
			}
		case mixed != nil && len(rest) == 1 && slices.Contains(mixed.branches, rest[0]):
			source, m.toType = mixed.only(rest[0]), cmp.Or(m.toType, rest[0])
		default:
			requireAbsent(m.from, source, rest)
			absent, source = append(absent, m.from), field{sql: "NULL"}
		}
		path := splitPath(nil, m.to)
		if array == "" && (slices.Contains(path, "") || m.to == m.from && f.Index(m.from) >= 0) {
			path = []string{m.to}
		}
		result.put(path, convert(c, source, m.toType), array, depth)
	}
	for _, mixed := range choices {
		mixed.noteLeftOut(f, c)
	}
	if absent != nil {
		note(c.Thread, here(c)+"the mapping gives nulls for what the frame lacks: "+strings.Join(absent, ", "))
	}
	if mistyped != nil {
		note(c.Thread, here(c)+"the mapping has a wrong source type, so values are converted from the real one: "+strings.Join(mistyped, "; "))
	}
	names, values := result.parts()
	if names == nil {
		py.Raise(py.ValueError, "there are no mappings")
	}
	for i, name := range names {
		values[i] = frame.As(values[i], name)
	}
	return py.Must(f.Select(values...))
}

// requireAbsent refuses a path that names no field, and yet has values in Glue.
func requireAbsent(text string, at field, rest []string) {
	if at.of.Kind == types.Array || at.of.Kind == types.Map {
		py.Refuse("mapping %s, a field within a map or two arrays, is not supported", text)
	}
	if at.of.Kind != types.Struct && slices.Contains(append(branchOrder(), "struct", "array"), rest[0]) {
		py.Refuse("mapping %s, a nested type of a choice or a choice within an array, is not supported: map %s itself", text, strings.Join(at.path, "."))
	}
}

// alike overlooks the differences that come of tarn and Glue inferring types in their own ways.
func alike(stated, has types.Type) bool {
	return typeName(stated) == typeName(has) || has.Kind == types.Null || stated.Kind.IsInteger() && has.Kind.IsInteger()
}
