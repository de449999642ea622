package awsglue

import (
	"slices"
	"strconv"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/gluescript/frame"
	py "tarn/internal/gluescript/python"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// field is a column, or a field within one, with the SQL that reads it.
type field struct {
	path []string
	sql  string
	of   types.Type
}

func (f field) name() string { return f.path[len(f.path)-1] }

// root is the row of a frame, as a struct.
func root(f *frame.Frame) field { return field{of: structOf(f)} }

// children are the fields of a struct.
func (f field) children() (children []field) {
	for _, child := range f.of.Fields {
		sql := strings.TrimPrefix(f.sql+"."+frame.Quote(child.Name), ".")
		children = append(children, field{append(slices.Clip(f.path), child.Name), sql, child.Type})
	}
	return children
}

// leaves are the fields that are no structs, down to a depth.
func (f field) leaves(depth int) (leaves []field) {
	if f.of.Kind != types.Struct || depth == 0 {
		return []field{f}
	}
	for _, child := range f.children() {
		leaves = append(leaves, child.leaves(depth-1)...)
	}
	return leaves
}

const anyDepth = -1

func fieldIndex(t types.Type, name string) int {
	if t.Kind != types.Struct {
		return -1
	}
	return slices.IndexFunc(t.Fields, func(f types.Field) bool { return strings.EqualFold(f.Name, name) })
}

// splitPath reads a.b, in which backticks make a dot part of a name. So does a column that has that very name.
func splitPath(f *frame.Frame, text string) []string {
	if f != nil && f.Index(text) >= 0 {
		return []string{text}
	}
	path := []string{""}
	for i, part := range strings.Split(strings.ReplaceAll(text, "[]", ""), "`") {
		names := []string{part}
		if i%2 == 0 {
			names = strings.Split(part, ".")
		}
		path[len(path)-1] += names[0]
		path = append(path, names[1:]...)
	}
	return path
}

func find(f *frame.Frame, text string) (field, bool) {
	at, rest := follow(f, text)
	if len(rest) > 0 {
		return field{}, false
	}
	return at, true
}

// follow goes along a path as far as there are fields, and returns the rest of it too.
func follow(f *frame.Frame, text string) (at field, rest []string) {
	return root(f).follow(splitPath(f, text))
}

func (f field) follow(path []string) (at field, rest []string) {
	for at, rest = f, path; len(rest) > 0; rest = rest[1:] {
		i := fieldIndex(at.of, rest[0])
		if i < 0 {
			break
		}
		at = at.children()[i]
	}
	return at, rest
}

func mustFind(f *frame.Frame, text string) field {
	found, ok := find(f, text)
	if !ok {
		py.Raise(py.ValueError, "%w", diag.New("there is no field %s", diag.Quote(text)).Suggest(text, f.Names()))
	}
	return found
}

// fate is what becomes of a field in a rewrite.
type fate struct {
	drop    bool
	descend bool     // into its fields, or those of its items
	name    string   // if set, another
	value   ast.Expr // if set, another
	parts   *target  // if set, fields that take its place, each with its own name as a suffix
}

// rewrite changes the fields of a frame, at any depth.
func rewrite(f *frame.Frame, decide func(field) fate) *frame.Frame {
	names, values := rewriteFields(root(f), decide)
	for i, name := range names {
		values[i] = frame.As(values[i], name)
	}
	if len(values) == 0 {
		return f.Pick(nil)
	}
	return py.Must(f.Select(values...))
}

func rewriteFields(parent field, decide func(field) fate) (names []string, values []ast.Expr) {
	for _, child := range parent.children() {
		fate := decide(child)
		if fate.parts != nil {
			for _, part := range fate.parts.fields {
				names, values = append(names, child.name()+"_"+part.name), append(values, part.value)
			}
			continue
		}
		if fate.descend {
			fate.value = rewriteWithin(child, decide)
		} else if fate.value == nil {
			fate.value = sql(child.sql)
		}
		if fate.name == "" {
			fate.name = child.name()
		}
		if !fate.drop && fate.value != nil {
			names, values = append(names, fate.name), append(values, fate.value)
		}
	}
	return names, values
}

// rewriteWithin returns nil for a struct that is left with no fields.
func rewriteWithin(f field, decide func(field) fate) ast.Expr {
	switch f.of.Kind {
	case types.Struct:
		if names, values := rewriteFields(f, decide); names != nil {
			return unlessNull(f.sql, namedStruct(names, values))
		}
	case types.Array:
		item := field{f.path, "item" + strconv.Itoa(len(f.sql)) + "_" + strconv.Itoa(len(f.path)), f.of.Item()}
		if value := rewriteWithin(item, decide); value != nil {
			return frame.Call("transform", sql(f.sql), &ast.Lambda{Params: []string{item.sql}, Body: value})
		}
	default:
		return sql(f.sql)
	}
	return nil
}

// unlessNull is a value that is made of another, and is null where that is.
func unlessNull(other string, value ast.Expr) ast.Expr {
	return frame.Call("if", sql(other, " IS NULL"), frame.Null(), value)
}

func namedStruct(names []string, values []ast.Expr) ast.Expr {
	call := frame.Call("named_struct")
	for i, name := range names {
		call.Args = append(call.Args, frame.String(name), values[i])
	}
	return call
}

func hasPrefix(path, prefix []string) bool {
	return len(prefix) <= len(path) && slices.EqualFunc(path[:len(prefix)], prefix, strings.EqualFold)
}

// rewriteAt gives each field that a path names its fate, and the fields off those paths another. Paths that lead nowhere are returned.
func rewriteAt(f *frame.Frame, texts []string, others fate, decide func(i int, f field) fate) (_ *frame.Frame, absent []string) {
	paths, found := make([][]string, len(texts)), map[int]bool{}
	for i, text := range texts {
		paths[i] = splitPath(f, text)
	}
	f = rewrite(f, func(at field) fate {
		result := others
		for i, path := range paths {
			if hasPrefix(path, at.path) && len(path) == len(at.path) {
				result, found[i] = decide(i, at), true
			} else if hasPrefix(path, at.path) && result == others {
				result = fate{descend: true}
			}
		}
		return result
	})
	for i, text := range texts {
		if !found[i] {
			absent = append(absent, text)
		}
	}
	return f, absent
}

// pickFields keeps or drops the fields that paths name. As in Glue, one that is absent is no error.
func pickFields(c *py.Call, f *frame.Frame, keep bool) *frame.Frame {
	f, absent := rewriteAt(f, c.Strings("paths"), fate{drop: keep}, func(int, field) fate { return fate{drop: !keep} })
	noteAbsent(c, absent)
	return f
}

func noteAbsent(c *py.Call, absent []string) {
	if absent != nil {
		note(c.Thread, here(c)+"the frame has no field "+diag.List(absent))
	}
}

// here starts a note about a line of the script.
func here(c *py.Call) string { return "line " + strconv.Itoa(c.Place().Line) + ": " }

func dropNullFields(f *frame.Frame) *frame.Frame {
	leaves := root(f).leaves(anyDepth)
	counts := []ast.Expr{sql("count(*)")}
	for _, leaf := range leaves {
		counts = append(counts, sql("count(", leaf.sql, ")"))
	}
	batch := py.Must(py.Must(f.Select(counts...)).Collect())
	count := func(i int) int64 { return data.Values[int64](batch.Columns[i])[0] }
	var empty []string
	for i, leaf := range leaves {
		if count(i+1) == 0 && count(0) > 0 {
			empty = append(empty, leaf.sql)
		}
	}
	if empty != nil {
		f.Session().Env().Note("dropped what is null in every row: " + strings.Join(empty, ", "))
		f, _ = rewriteAt(f, empty, fate{}, func(int, field) fate { return fate{drop: true} })
	}
	return f
}

// flatten makes columns of the fields of structs.
func flatten(f *frame.Frame, depth int, separator string) *frame.Frame {
	var items []ast.Expr
	for _, leaf := range root(f).leaves(depth) {
		items = append(items, frame.As(sql(leaf.sql), strings.Join(leaf.path, separator)))
	}
	return py.Must(f.Select(items...))
}

// relationalize adds a frame to a collection, flattened, and a frame for each of its arrays.
func relationalize(frames *collection, table, name string, f *frame.Frame) {
	const rowID = "row id"
	f = flatten(f, anyDepth, ".")
	arrays := slices.DeleteFunc(root(f).children(), func(f field) bool { return f.of.Kind != types.Array })
	if len(arrays) == 0 {
		frames.add(name, f)
		return
	}
	f = computed(py.Must(f.WithColumn(rowID, sql("CAST(row_number() OVER (ORDER BY 0) AS bigint)"))))
	parent := f
	for _, array := range arrays {
		parent = py.Must(parent.WithColumn(array.name(), frame.Name(rowID)))
	}
	frames.add(name, parent.Drop(rowID))
	for _, array := range arrays {
		items := &frame.Spread{X: sql("posexplode_outer(", array.sql, ")"), Names: []string{"index", array.name() + ".val"}}
		relationalize(frames, table, table+"_"+array.name(), py.Must(f.Select(frame.As(frame.Name(rowID), "id"), items)))
	}
}
