package pyspark

import (
	"slices"
	"strings"

	"tarn/internal/gluescript/python"
)

// Row is a pyspark.sql.Row. One with no Names can be called, to make rows that have its values as their names.
type Row struct {
	Names  []string
	Values python.Tuple
}

func (*Row) Type() *python.Type  { return RowType }
func (r *Row) Key() python.Value { return r.Values }

// RowType is the class Row.
var RowType = &python.Type{Name: "Row", Module: "pyspark.sql.types", Members: func() []member {
	return append(python.TupleMembers(),
		python.Func("__new__(*args, **kwargs)", newRow),
		python.Method("__call__(*args) -> Row", func(r *Row, c *call) value {
			if len(c.Rest) != len(r.Values) {
				python.Raise(python.ValueError, "the Row has %d fields, and got %d values", len(r.Values), len(c.Rest))
			}
			return &Row{c.StringsOf(r.Values, "a Row's names"), slices.Clone(c.Rest)}
		}),
		python.Method("asDict(recursive=False) -> dict", func(r *Row, c *call) value {
			if c.Bool("recursive") {
				return withDicts(r)
			}
			return r.dict(func(v value) value { return v })
		}),
		python.Property("__fields__ -> list", func(r *Row, _ *call) value { return r.Names }),
		python.Method("__getattr__(name)", func(r *Row, c *call) value { return r.field(c.String("name"), python.AttributeError) }),
		python.Method("__getitem__(key)", func(r *Row, c *call) value {
			if name, ok := c.Arg("key").(string); ok {
				return r.field(name, python.ValueError)
			}
			return c.GetItem(r.Values, c.Arg("key"))
		}),
		python.Method("__contains__(item)", func(r *Row, c *call) value {
			if r.Names == nil {
				return c.Contains(r.Values, c.Arg("item"))
			}
			return c.Contains(python.ListOf(r.Names), c.Arg("item"))
		}),
		python.Method("__repr__()", (*Row).repr),
	)
}}

func newRow(c *call) value {
	r := &Row{Values: slices.Clone(c.Rest)}
	if len(c.Rest) > 0 && c.Keywords.Len() > 0 {
		python.Raise(python.ValueError, "a Row takes values with names or without, and not both")
	}
	for _, field := range c.KeywordList() {
		r.Names, r.Values = append(r.Names, field.Name), append(r.Values, field.Value)
	}
	return r
}

func (r *Row) field(name string, missing *python.Type) value {
	i := slices.Index(r.Names, name)
	if i < 0 {
		python.Raise(missing, "%s", name)
	}
	return r.Values[i]
}

func (r *Row) dict(change func(value) value) *python.Dict {
	dict := python.NewDict()
	for i, name := range r.Names {
		dict.Set(name, change(r.Values[i]))
	}
	return dict
}

// withDicts replaces the rows within a value by dicts.
func withDicts(v value) value {
	switch v := v.(type) {
	case *Row:
		return v.dict(withDicts)
	case *python.List:
		return python.NewList(mapped(v.Items, withDicts)...)
	case *python.Dict:
		dict := python.NewDict()
		for key, item := range v.All() {
			dict.Set(key, withDicts(item))
		}
		return dict
	}
	return v
}

func (r *Row) repr(c *call) value {
	parts := mapped(r.Values, c.Repr)
	if r.Names == nil {
		return "<Row(" + strings.Join(parts, ", ") + ")>"
	}
	for i, name := range r.Names {
		parts[i] = name + "=" + parts[i]
	}
	return "Row(" + strings.Join(parts, ", ") + ")"
}
