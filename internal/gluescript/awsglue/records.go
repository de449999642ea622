package awsglue

import (
	"math/big"
	"slices"
	"strings"
	"sync/atomic"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/gluescript/frame"
	"tarn/internal/gluescript/pyspark"
	py "tarn/internal/gluescript/python"
	"tarn/internal/gluescript/python/stdlib"
	"tarn/internal/gluescript/python/syntax"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// record turns the Rows in a value into DynamicRecords.
func record(v py.Value) py.Value {
	switch v := v.(type) {
	case *pyspark.Row:
		fields := &py.Dict{Record: true}
		for i, name := range v.Names {
			fields.Set(name, record(v.Values[i]))
		}
		return fields
	case *py.List:
		for i, item := range v.Items {
			v.Items[i] = record(item)
		}
	}
	return v
}

func records(f *frame.Frame) []py.Value {
	return record(py.NewList(pyspark.Collect(f)...)).(*py.List).Items
}

// columnsRead returns the columns that a function takes from its record by name, or all if it uses the record otherwise.
func columnsRead(f *frame.Frame, fn py.Value) []string {
	function, ok := fn.(*py.Function)
	if !ok || len(function.Def.Params) == 0 || function.Def.Params[0].Stars > 0 {
		return f.Names()
	}
	keys, ok := syntax.KeysOf(function.Def, function.Def.Params[0].Name)
	if !ok || len(keys) == 0 {
		return f.Names()
	}
	return slices.DeleteFunc(f.Names(), func(name string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, name) })
	})
}

// filterRecords runs now, since the variables that the function uses may change.
func filterRecords(f *frame.Frame, c *py.Call) *frame.Frame {
	names := columnsRead(f, c.Arg("f"))
	var undecided atomic.Int64
	decide := py.NewBuiltin("filter(*values)", func(call *py.Call) py.Value {
		keep := false
		test := func() { keep = c.Truth(c.Invoke(c.Arg("f"), record(&pyspark.Row{Names: names, Values: call.Rest}))) }
		if !slices.Contains(call.Rest, nil) {
			test()
		} else if c.Catch(py.Tuple{py.TypeError, py.AttributeError}, test) { // As in SQL, a comparison with null is not true.
			undecided.Add(1)
		}
		return keep
	})
	call := frame.Call(session(c.Thread).Register("", frame.Function{
		Result: types.Boolean.Type(),
		Run: func(_ []types.Type, args []*data.Column, rows int, out *data.Column) error {
			for row := range rows {
				values := make([]py.Value, len(args))
				for i, column := range args {
					values[i] = pyspark.ValueAt(column, row)
				}
				keep, err := c.Callback(decide, values...)
				if err != nil {
					return err
				}
				data.Append(out, keep.(bool))
			}
			return nil
		},
	}))
	for _, name := range names {
		call.Args = append(call.Args, frame.Name(name))
	}
	f = computed(py.Must(f.Filter(call)))
	if n := undecided.Load(); n > 0 {
		note(c.Thread, here(c)+"the filter left out "+diag.Count(n, "row")+" on whose nulls it failed")
	}
	return f
}

// mapRecords holds the records in memory, since only all of its results tell their types.
func mapRecords(f *frame.Frame, c *py.Call) *frame.Frame {
	results := records(f)
	if len(results) == 0 {
		return f
	}
	var all types.Type
	for i, r := range results {
		results[i] = py.As[*py.Dict](c.InvokeForRow(c.Arg("f"), r), "what the function of a Map returns")
		all = widen(all, typeOfValue(c.Thread, results[i]))
	}
	all = withoutNullTypes(all)
	var fields []frame.Field
	for _, field := range all.Fields {
		fields = append(fields, frame.Field{Name: field.Name, Type: field.Type})
	}
	for i, r := range results {
		results[i] = conform(c.Thread, r, all)
	}
	return pyspark.CreateFrame(c.Thread, results, pyspark.NewStructType(fields))
}

// typeOfValue differs from Spark's inference as DynamicFrames do: a dict is a struct, and a decimal keeps its scale.
func typeOfValue(t *py.Thread, v py.Value) (of types.Type) {
	defer t.Nest()()
	switch v := v.(type) {
	case nil:
	case bool:
		of.Kind = types.Boolean
	case int64, *big.Int:
		of.Kind = types.BigInt
	case float64:
		of.Kind = types.Double
	case string:
		of.Kind = types.String
	case py.Bytes:
		of.Kind = types.Binary
	case py.Date:
		return types.Date.Type()
	case py.DateTime:
		return types.Timestamp.Type()
	case py.Decimal:
		return types.DecimalOf(data.MaxPrecision, min(max(v.Scale, 0), data.MaxPrecision))
	case *py.Dict:
		of = types.StructOf()
		for key, item := range v.All() {
			of.Fields = append(of.Fields, types.Field{Name: py.As[string](key, "a field's name"), Type: typeOfValue(t, item)})
		}
	case *py.List, py.Tuple:
		for _, item := range t.Items(v) {
			of = widen(of, typeOfValue(t, item))
		}
		return types.ArrayOf(of)
	default:
		py.Raise(py.TypeError, "a record cannot hold a %s", py.TypeOf(v).Name)
	}
	return of
}

// widen returns a type for the values of both, which for a mixed field is text.
func widen(a, b types.Type) types.Type {
	switch {
	case a.Kind == types.Null, a.Kind == types.BigInt && b.Kind.IsNumber(), a.Kind == types.Decimal && b.Kind == a.Kind && b.Scale > a.Scale:
		return b
	case b.Kind == types.Null, b.Kind == types.BigInt && a.Kind.IsNumber():
		return a
	case a.Kind != b.Kind:
		return types.String.Type()
	}
	for i, field := range b.Fields {
		if i >= len(a.Fields) || a.Fields[i].Name != field.Name { // most records have their fields in one order
			i = slices.IndexFunc(a.Fields, func(own types.Field) bool { return own.Name == field.Name })
		}
		if i >= 0 {
			a.Fields[i].Type = widen(a.Fields[i].Type, field.Type)
		} else {
			a.Fields = append(a.Fields, field)
		}
	}
	return a
}

func withoutNullTypes(t types.Type) types.Type {
	return t.Rewrite(func(t types.Type) types.Type {
		if t.Kind == types.Null || t.Kind == types.Struct && len(t.Fields) == 0 {
			return types.String.Type()
		}
		return t
	})
}

// conform returns a value as createDataFrame takes it for a type that widen gave.
func conform(t *py.Thread, v py.Value, to types.Type) py.Value {
	switch {
	case v == nil:
	case to.Kind == types.Struct:
		row := make(py.Tuple, len(to.Fields))
		for i, field := range to.Fields {
			item, _ := v.(*py.Dict).Get(field.Name)
			row[i] = conform(t, item, field.Type)
		}
		return row
	case to.Kind == types.Array:
		items := t.Items(v)
		for i, item := range items {
			items[i] = conform(t, item, to.Item())
		}
		return py.NewList(items...)
	case to.Kind == types.String:
		return t.Str(v)
	case to.Kind == types.Decimal:
		return t.Invoke(py.DecimalType, v)
	case to.Kind == types.Double && py.TypeOf(v) == py.IntType:
		if f := t.Invoke(py.FloatType, v); t.Equal(f, v) {
			return f
		}
		py.Raise(py.ValueError, "a field has floats, and the int %s that no float holds", t.Str(v))
	}
	return v
}

// parsedJSON reads a field of JSON text, as the type that holds all of its values.
func parsedJSON(f *frame.Frame, from field, c *py.Call) ast.Expr {
	var all types.Type
	for _, row := range pyspark.Collect(py.Must(f.Select(sql(from.sql)))) {
		if text := row.(*pyspark.Row).Values[0]; text != nil {
			all = widen(all, typeOfValue(c.Thread, stdlib.Loads(c.Thread, py.As[string](text, from.name()))))
		}
	}
	if all = withoutNullTypes(all); !all.Kind.IsNested() {
		return sql(from.sql)
	}
	return sql("from_json(", from.sql, ", ", ast.HiveString(frame.TypeText(all)), ", map('mode', 'FAILFAST'))")
}

func unbox(f *frame.Frame, c *py.Call) *frame.Frame {
	if !strings.EqualFold(c.String("format"), "json") {
		py.Refuse("unboxing %s is not supported", c.String("format"))
	}
	value := parsedJSON(f, mustFind(f, c.String("path")), c)
	f, _ = rewriteAt(f, []string{c.String("path")}, fate{}, func(int, field) fate { return fate{value: value} })
	return f
}
