package pyspark

import (
	"math/big"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/data"
	printing "tarn/internal/data/value"
	"tarn/internal/gluescript/frame"
	"tarn/internal/gluescript/python"
	"tarn/internal/sql/types"
)

const secondsPerDay = 24 * 60 * 60

// Collect computes a frame's rows. Each is a *Row.
func Collect(f *frame.Frame) []python.Value {
	batch, names := must(f.Collect()), f.Names()
	rows := make([]value, batch.Rows)
	for i := range rows {
		rows[i] = &Row{names, mapped(batch.Columns, func(c *data.Column) value { return ValueAt(c, i) })}
	}
	return rows
}

// ValueAt returns a value of a column as PySpark gives it. A struct is a *Row.
func ValueAt(c *data.Column, i int) python.Value {
	if c.IsNull(i) {
		return nil
	}
	switch c.Type.Kind {
	case data.String:
		return string(c.Bytes(i))
	case data.Binary:
		return python.Bytes(c.Bytes(i))
	case data.Boolean:
		return data.Values[bool](c)[i]
	case data.TinyInt, data.SmallInt, data.Int:
		return int64(data.Values[int32](c)[i])
	case data.BigInt:
		return data.Values[int64](c)[i]
	case data.Float:
		return float64(data.Values[float32](c)[i])
	case data.Double:
		return data.Values[float64](c)[i]
	case data.Decimal:
		return python.Decimal{Unscaled: data.Values[decimal128.Num](c)[i].BigInt(), Scale: int(c.Type.Scale)}
	case data.Date:
		return python.Date{Time: time.Unix(int64(data.Values[int32](c)[i])*secondsPerDay, 0).UTC()}
	case data.Timestamp:
		return python.DateTime{Time: time.UnixMicro(data.Values[int64](c)[i]).UTC()}
	case data.List:
		list := python.NewList()
		for j := c.Offsets[i]; j < c.Offsets[i+1]; j++ {
			list.Items = append(list.Items, ValueAt(c.Children[0], int(j)))
		}
		return list
	case data.Map:
		dict := python.NewDict()
		for j := c.Offsets[i]; j < c.Offsets[i+1]; j++ {
			dict.Set(ValueAt(c.Children[0], int(j)), ValueAt(c.Children[1], int(j)))
		}
		return dict
	case data.Struct:
		return &Row{c.Type.Fields.Names(), mapped(c.Children, func(child *data.Column) value { return ValueAt(child, i) })}
	}
	return string(printing.AppendText(nil, c, i))
}

// AppendValue adds a value to a column that holds the field's type. It raises an error for one that does not fit.
func AppendValue(t *python.Thread, c *data.Column, field frame.Field, v python.Value) {
	switch {
	case v == nil && field.Nulls.Never:
		python.Raise(python.ValueError, "field %s: it is not nullable, and got None", field.Name)
	case v == nil:
		c.AppendNulls(1)
	case field.Type.Kind.IsNested() && appendNested(t, c, field, v), !field.Type.Kind.IsNested() && appendScalar(t, c, field.Type, v):
	default:
		python.Raise(python.TypeError, "field %s: %s cannot hold %s, of type %s", field.Name, dataType{Type: field.Type}.repr(), t.Repr(v), python.TypeOf(v).Name)
	}
}

func appendScalar(t *python.Thread, c *data.Column, as types.Type, v value) bool {
	if as.Kind.IsNumber() {
		return appendNumber(c, as, v)
	}
	switch v := v.(type) {
	case bool:
		if as.Kind == types.Boolean {
			data.Append(c, v)
			return true
		}
		if as.Kind == types.String {
			c.AppendBytes(strconv.AppendBool(nil, v))
			return true
		}
	case python.Bytes:
		if as.Kind == types.Binary {
			c.AppendBytes([]byte(v))
		}
		return as.Kind == types.Binary
	case python.Date:
		return appendMoment(t, c, v.Time, v)
	case python.DateTime:
		return appendMoment(t, c, v.Time, v)
	}
	if as.Kind == types.String {
		c.AppendBytes([]byte(t.Str(v)))
	}
	return as.Kind == types.String
}

func appendMoment(t *python.Thread, c *data.Column, at time.Time, v value) bool {
	switch c.Type.Kind {
	case data.Date:
		data.Append(c, int32(time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC).Unix()/secondsPerDay))
	case data.Timestamp:
		data.Append(c, at.UnixMicro())
	case data.String:
		c.AppendBytes([]byte(t.Str(v)))
	default:
		return false
	}
	return true
}

func appendNumber(c *data.Column, as types.Type, v value) bool {
	n, isInt := v.(int64)
	f, isFloat := v.(float64)
	if isInt && as.Kind.IsFloating() {
		f = float64(n)
		isFloat = int64(f) == n
	}
	switch kind := as.Kind; {
	case kind == types.BigInt && isInt:
		data.Append(c, n)
	case kind.IsInteger() && isInt && n == n<<(64-kind.Bits())>>(64-kind.Bits()):
		data.Append(c, int32(n))
	case kind == types.Double && isFloat:
		data.Append(c, f)
	case kind == types.Float && isFloat:
		data.Append(c, float32(f))
	case kind == types.Decimal:
		d, isDecimal := v.(python.Decimal)
		if isInt {
			d = python.Decimal{Unscaled: big.NewInt(n)}
		} else if !isDecimal {
			return false
		}
		rounded, err := decimal128.FromString(d.Plain(), int32(as.Precision), int32(as.Scale))
		if err != nil {
			return false
		}
		data.Append(c, rounded)
	default:
		return false
	}
	return true
}

func appendNested(t *python.Thread, c *data.Column, field frame.Field, v value) bool {
	parts := dataType{field.Type, field.Nulls}.fields()
	dict, isDict := v.(*python.Dict)
	switch field.Type.Kind {
	case types.Struct:
		values, ok := fieldValues(t, parts, v)
		if !ok {
			return false
		}
		for i, part := range parts {
			AppendValue(t, c.Children[i], part, values[i])
		}
	case types.Map:
		if !isDict {
			return false
		}
		parts[0].Nulls.Never = true
		for key, item := range dict.All() {
			AppendValue(t, c.Children[0], parts[0], key)
			AppendValue(t, c.Children[1], parts[1], item)
		}
	default:
		items, ok := sequence(v)
		if !ok {
			return false
		}
		for _, item := range items {
			AppendValue(t, c.Children[0], parts[0], item)
		}
	}
	c.EndValue()
	return true
}

func sequence(v value) ([]value, bool) {
	switch v := python.AsTuple(v).(type) {
	case python.Tuple:
		return v, true
	case *python.List:
		return v.Items, true
	}
	return nil, false
}

// fieldValues returns a value for each field: those of a dict or an object by name, and others by position.
func fieldValues(t *python.Thread, fields []frame.Field, v value) ([]value, bool) {
	if instance, ok := v.(*python.Instance); ok {
		v = instance.Attrs
	}
	if dict, ok := v.(*python.Dict); ok {
		return mapped(fields, func(f frame.Field) value { item, _ := dict.Get(f.Name); return item }), true
	}
	values, ok := sequence(v)
	if ok && len(values) != len(fields) {
		python.Raise(python.ValueError, "%s has %d values, for %d fields", t.Repr(v), len(values), len(fields))
	}
	return values, ok
}
