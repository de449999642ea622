package pyspark

import (
	"math/big"
	"slices"
	"strconv"

	"tarn/internal/data"
	"tarn/internal/gluescript/frame"
	"tarn/internal/gluescript/python"
	"tarn/internal/sql/types"
)

// CreateFrame is createDataFrame. The schema is None, a list of names, or a DataType or its text.
func CreateFrame(t *python.Thread, rows []python.Value, schema python.Value) *frame.Frame {
	var row dataType
	var names []string
	switch schema.(type) {
	case string, *typeObject:
		row = toType(schema)
	default:
		row.Type, names = inferRows(t, rows), t.StringsOf(schema, "the schema")
	}
	if row.Kind != types.Struct {
		row, rows = structOf([]frame.Field{row.field("value", true)}), mapped(rows, func(v value) value { return python.Tuple{v} })
	}
	whole := row.field("of a row", false)
	column := data.NewColumn(row.Stored())
	for _, v := range rows {
		AppendValue(t, column, whole, v)
	}
	fields := row.fields()
	if len(names) > len(fields) {
		python.Raise(python.ValueError, "there are %d names for %d columns", len(names), len(fields))
	}
	for i, name := range names {
		fields[i].Name = name
	}
	return sessionOf(t).Rows(fields, data.Batch{Rows: len(rows), Columns: column.Children})
}

func inferRows(t *python.Thread, rows []value) types.Type {
	if len(rows) == 0 {
		python.Raise(python.ValueError, "cannot infer a schema from no rows")
	}
	all := types.StructOf()
	for _, v := range rows {
		switch row := v.(type) {
		case *python.List:
			v = python.Tuple(row.Items)
		case *python.Instance:
			v = sortedRow(t, row.Attrs)
		case *python.Dict:
			v = sortedRow(t, row)
		}
		one := inferType(t, v)
		if one.Kind != types.Struct {
			python.Raise(python.TypeError, "cannot infer a schema for rows of type %s", python.TypeOf(v).Name)
		}
		all = mergeTypes(all, one)
	}
	for _, f := range all.Fields {
		if f.Type.Has(func(t types.Type) bool { return t.Kind == types.Null }) {
			python.Raise(python.ValueError, "the type of %s cannot be inferred, as it has no values", f.Name)
		}
	}
	return all
}

func sortedRow(t *python.Thread, dict *python.Dict) *Row {
	row := &Row{Names: t.StringsOf(dict, "a row's keys")}
	slices.Sort(row.Names)
	row.Values = mapped(row.Names, func(name string) value { return t.GetItem(dict, name) })
	return row
}

func inferType(t *python.Thread, v value) types.Type {
	defer t.Nest()()
	switch v := v.(type) {
	case nil:
		return types.Null.Type()
	case bool:
		return types.Boolean.Type()
	case int64, *big.Int:
		return types.BigInt.Type()
	case float64:
		return types.Double.Type()
	case string:
		return types.String.Type()
	case python.Bytes:
		return types.Binary.Type()
	case python.Decimal:
		return types.DecimalOf(data.MaxPrecision, 18)
	case python.Date:
		return types.Date.Type()
	case python.DateTime:
		return types.Timestamp.Type()
	case *python.List:
		var item types.Type
		for _, each := range v.Items {
			item = mergeTypes(item, inferType(t, each))
		}
		return types.ArrayOf(item)
	case *python.Dict:
		var key, item types.Type
		for k, each := range v.All() {
			key, item = mergeTypes(key, inferType(t, k)), mergeTypes(item, inferType(t, each))
		}
		return types.MapOf(key, item)
	case python.Tuple:
		return inferType(t, &Row{Values: v})
	case *python.NamedTuple:
		return inferType(t, &Row{v.Class.Fields, v.Values})
	case *Row:
		row := types.StructOf()
		for i, each := range v.Values {
			name := "_" + strconv.Itoa(i+1)
			if v.Names != nil {
				name = v.Names[i]
			}
			row.Fields = append(row.Fields, types.Field{Name: name, Type: inferType(t, each)})
		}
		return row
	}
	python.Raise(python.TypeError, "a column cannot hold values of type %s", python.TypeOf(v).Name)
	return types.Type{}
}

// mergeTypes returns the type of a column that has values of both.
func mergeTypes(a, b types.Type) types.Type {
	switch {
	case a.Kind == types.Null:
		return b
	case b.Kind == types.Null || a.Equal(b):
		return a
	case a.Kind != b.Kind && !a.Kind.IsNested() && !b.Kind.IsNested() && (a.Kind == types.String || b.Kind == types.String):
		return types.String.Type()
	case a.Kind != b.Kind:
		python.Raise(python.TypeError, "cannot merge the types %s and %s", className(a), className(b))
	}
	a.Fields = slices.Clone(a.Fields)
	for _, f := range b.Fields {
		if i := slices.IndexFunc(a.Fields, func(own types.Field) bool { return own.Name == f.Name }); i >= 0 {
			a.Fields[i].Type = mergeTypes(a.Fields[i].Type, f.Type)
		} else {
			a.Fields = append(a.Fields, f)
		}
	}
	return a
}
