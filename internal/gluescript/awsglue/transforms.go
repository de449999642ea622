package awsglue

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/gluescript/frame"
	py "tarn/internal/gluescript/python"
	"tarn/internal/job/copyjob"
	"tarn/internal/sql/ast"
)

const errorParams = "transformation_ctx='', info='', stageThreshold=0, totalThreshold=0"

// transform is both a class with apply and a method of DynamicFrame, either of which may be missing.
type transform struct {
	class, method string
	params        string // but for the frame
	result        string
	run           func(*dynamicFrame, *py.Call) py.Value
	check         func(*py.Site)
}

// member takes the start of a signature, and how to find the frame.
func (t transform) member(start string, subject func(py.Value, *py.Call) py.Value) py.Member {
	signature := start + ", " + errorParams + ") -> " + cmp.Or(t.result, "DynamicFrame")
	run := func(self py.Value, c *py.Call) py.Value { return t.run(frameOf(subject(self, c)), c) }
	if strings.HasPrefix(start, "apply|") {
		return py.Func(signature, func(c *py.Call) py.Value { return run(nil, c) }).Checked(t.check)
	}
	return py.Method(signature, run).Checked(t.check)
}

// onRows makes a transform's run of a function of plain frames.
func onRows(change func(*frame.Frame, *py.Call) *frame.Frame) func(*dynamicFrame, *py.Call) py.Value {
	return func(d *dynamicFrame, c *py.Call) py.Value { return wrap(change(d.rows(), c)) }
}

func transforms() []transform {
	const several = "DynamicFrameCollection"
	checkSpigot := func(s *py.Site) { s.Touch("write", py.Text(s.Arg("path"))) }
	return []transform{
		{class: "ApplyMapping", method: "apply_mapping|applyMapping", params: "mappings, case_sensitive=False", run: onRows(applyMapping)},
		{class: "ResolveChoice", method: "resolveChoice", params: "specs=None, choice='', database=None, table_name=None, catalog_id=None, name_space=None", run: onRows(resolveChoice)},
		{class: "DropNullFields", run: func(d *dynamicFrame, _ *py.Call) py.Value { return &dynamicFrame{frame: d.rows(), dropsNulls: true} }},
		{class: "SelectFields", method: "select_fields", params: "paths", run: onRows(func(f *frame.Frame, c *py.Call) *frame.Frame { return pickFields(c, f, true) })},
		{class: "DropFields", method: "drop_fields", params: "paths", run: onRows(func(f *frame.Frame, c *py.Call) *frame.Frame { return pickFields(c, f, false) })},
		{class: "RenameField", params: "old_name, new_name", run: onRows(renameField("old_name", "new_name"))},
		{method: "rename_field", params: "oldName, newName", run: onRows(renameField("oldName", "newName"))},
		{class: "Filter", method: "filter", params: "f", run: onRows(filterRecords)},
		{class: "Map", method: "map", params: "f, preservesPartitioning=False", run: onRows(mapRecords)},
		{class: "Join", params: "frame2, keys1, keys2", run: onRows(join("keys1", "keys2"))},
		{method: "join", params: "paths1, paths2, frame2", run: onRows(join("paths1", "paths2"))},
		{class: "Union", method: "union", params: "frame2", run: onRows(func(f *frame.Frame, c *py.Call) *frame.Frame {
			return py.Must(f.UnionByName(frameOf(c.Arg("frame2")).rows()))
		})},
		{method: "mergeDynamicFrame", params: "stage_dynamic_frame, primary_keys, options=None", run: onRows(merge)},
		{class: "UnnestFrame", method: "unnest", run: onRows(func(f *frame.Frame, _ *py.Call) *frame.Frame { return flatten(f, anyDepth, ".") })},
		{class: "Unbox", method: "unbox", params: "path, format", run: onRows(unbox)},
		{class: "Spigot", method: "spigot", params: "path, options=None", run: spigot, check: checkSpigot},
		{class: "ErrorsAsDynamicFrame", method: "errorsAsDynamicFrame", run: onRows(func(f *frame.Frame, _ *py.Call) *frame.Frame { return py.Must(f.Limit(0)) })},
		{class: "SplitFields", method: "split_fields", params: "paths, name1='frame1', name2='frame2'", result: several, run: func(d *dynamicFrame, c *py.Call) py.Value {
			return newCollection().add(c.String("name1"), pickFields(c, d.rows(), true)).add(c.String("name2"), pickFields(c, d.rows(), false))
		}},
		{class: "SplitRows", method: "split_rows", params: "comparison_dict, name1='frame1', name2='frame2'", result: several, run: splitRows},
		{class: "Relationalize", params: "staging_path=None, name='roottable', options=None", result: several, run: tables("name")},
		{method: "relationalize", params: "root_table_name, staging_path, options=None", result: several, run: tables("root_table_name")},
	}
}

func transformClasses() []py.Member {
	class := func(name string, apply func() py.Member) py.Member {
		t := &py.Type{Name: name}
		t.Members = func() []py.Member {
			return []py.Member{apply(), py.Func("__new__()", func(*py.Call) py.Value { return facade{t} })}
		}
		return py.Class(t)
	}
	members := []py.Member{
		py.Class(dynamicFrameType), py.Class(collectionType),
		class("SelectFromCollection", func() py.Member {
			return py.Func("apply|__call__(dfc, key, transformation_ctx='') -> DynamicFrame", func(c *py.Call) py.Value { return py.Arg[*collection](c, "dfc").pick(c) })
		}),
		py.Unsupported("MapToCollection|FlatMap", "loop over the collection's keys"),
	}
	for _, t := range transforms() {
		subject := "frame"
		if strings.HasPrefix(t.params, "frame2") {
			subject = "frame1"
		}
		if t.class != "" {
			members = append(members, class(t.class, func() py.Member {
				return t.member("apply|__call__("+subject+", "+t.params, func(_ py.Value, c *py.Call) py.Value { return c.Arg(subject) })
			}))
		}
	}
	return members
}

func renameField(from, to string) func(*frame.Frame, *py.Call) *frame.Frame {
	return func(f *frame.Frame, c *py.Call) *frame.Frame {
		old, path := splitPath(f, c.String(from)), splitPath(nil, c.String(to))
		name := path[len(path)-1]
		switch source, ok := find(f, c.String(from)); {
		case len(path) == len(old) && hasPrefix(path, old[:len(old)-1]):
		case len(path) == 1 && ok: // It moves to the top.
			f, _ = rewriteAt(py.Must(f.WithColumn(name, sql(source.sql))), []string{c.String(from)}, fate{}, func(int, field) fate { return fate{drop: true} })
			return f
		case ok:
			py.Refuse("moving a field into another struct is not supported; put backticks around a name that has a dot")
		}
		f, absent := rewriteAt(f, []string{c.String(from)}, fate{}, func(int, field) fate { return fate{name: name} })
		noteAbsent(c, absent)
		return f
	}
}

// equalKeys is the condition of a join.
func equalKeys(left, right *frame.Frame, leftKeys, rightKeys []string) ast.Expr {
	if len(leftKeys) != len(rightKeys) || len(leftKeys) == 0 {
		py.Raise(py.ValueError, "a join needs keys, and as many for one frame as for the other")
	}
	on := frame.Bool(true)
	for i := range leftKeys {
		on = frame.Call("and", on, sql("l.", mustFind(left, leftKeys[i]).sql, " = r.", mustFind(right, rightKeys[i]).sql))
	}
	return on
}

func join(leftKeys, rightKeys string) func(*frame.Frame, *py.Call) *frame.Frame {
	return func(left *frame.Frame, c *py.Call) *frame.Frame {
		right := frameOf(c.Arg("frame2")).rows()
		return py.Must(left.Alias("l").Join(right.Alias("r"), "inner", equalKeys(left, right, c.Strings(leftKeys), c.Strings(rightKeys))))
	}
}

func merge(f *frame.Frame, c *py.Call) *frame.Frame {
	staged, keys := frameOf(c.Arg("stage_dynamic_frame")).rows(), c.Strings("primary_keys")
	kept := py.Must(f.Alias("l").Join(staged.Alias("r"), "anti", equalKeys(f, staged, keys, keys)))
	return py.Must(kept.UnionByName(staged))
}

func splitRows(d *dynamicFrame, c *py.Call) py.Value {
	f, holds := d.rows(), frame.Bool(true)
	for path, comparisons := range py.Arg[*py.Dict](c, "comparison_dict").All() {
		for op, v := range py.As[*py.Dict](comparisons, "a comparison").All() {
			value := c.Str(v)
			if py.TypeOf(v) != py.IntType && py.TypeOf(v) != py.FloatType {
				value = ast.HiveString(value)
			}
			if !slices.Contains([]string{"=", "==", "!=", "<", "<=", ">", ">="}, c.Str(op)) {
				py.Raise(py.ValueError, "%s is no comparison", c.Repr(op))
			}
			holds = frame.Call("and", holds, sql("coalesce(", mustFind(f, c.Str(path)).sql, " ", c.Str(op), " ", value, ", false)"))
		}
	}
	return newCollection().add(c.String("name1"), py.Must(f.Filter(holds))).add(c.String("name2"), py.Must(f.Filter(frame.Call("not", holds))))
}

func tables(name string) func(*dynamicFrame, *py.Call) py.Value {
	return func(d *dynamicFrame, c *py.Call) py.Value {
		frames := newCollection()
		relationalize(frames, c.String(name), c.String(name), d.rows())
		return frames
	}
}

func spigot(d *dynamicFrame, c *py.Call) py.Value {
	o := optionsOf(c.Thread, c.Arg("options"))
	o.allow("Spigot", "topk prob")
	chance := py.Must(strconv.ParseFloat(cmp.Or(o.text("prob"), "1"), 64))
	sample := py.Must(d.rows().Filter(sql("rand() < ", py.FloatRepr(chance))))
	sample = py.Must(sample.Limit(py.Must(strconv.ParseInt(cmp.Or(o.text("topk"), "100"), 10, 64))))
	wrap(sample).write(c.Thread, copyjob.Options{To: strings.TrimSuffix(c.String("path"), "/") + "/", Mode: "append", SchemaChange: "add", Format: "json"})
	return d
}
