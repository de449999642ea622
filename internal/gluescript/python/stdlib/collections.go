package stdlib

import (
	"slices"
	"strings"

	py "tarn/internal/gluescript/python"
)

func collectionsMembers() []py.Member {
	class := &py.Type{Name: "Counter", Module: "collections", Base: py.DictType}
	class.Members = func() []py.Member { return counterMembers(class) }
	return []py.Member{
		py.Class(class),
		py.Const("OrderedDict", py.DictType),
		py.Func("namedtuple(typename, field_names, *, defaults=())", namedTuple),
		py.Func("defaultdict(factory=None) -> dict", func(c *py.Call) py.Value { return &py.Dict{Default: c.Arg("factory")} }),
	}
}

func counterMembers(class *py.Type) []py.Member {
	return []py.Member{
		py.Func("__new__(iterable=None, **counts)", func(c *py.Call) py.Value { return tally(c, &py.Dict{Class: class}, "+") }),
		py.Procedure("update(iterable=None, **counts)", func(d *py.Dict, c *py.Call) { tally(c, d, "+") }),
		py.Procedure("subtract(iterable=None, **counts)", func(d *py.Dict, c *py.Call) { tally(c, d, "-") }),
		py.Method("copy() -> Counter", func(d *py.Dict, _ *py.Call) py.Value { return d.Clone() }),
		py.Func("__missing__(key)", func(*py.Call) py.Value { return 0 }),
		py.Method("total()", func(d *py.Dict, c *py.Call) py.Value {
			return c.CallMethod(c.Import("builtins"), "sum", c.CallMethod(d, "values"))
		}),
		py.Method("most_common(n=None) -> list", func(d *py.Dict, c *py.Call) py.Value {
			return c.GetItem(mostCommon(c, d), py.Slice{High: c.Arg("n")})
		}),
		py.Method("__repr__()", func(d *py.Dict, c *py.Call) py.Value {
			if d.Len() == 0 {
				return "Counter()"
			}
			return "Counter(" + c.Repr(c.Invoke(py.DictType, mostCommon(c, d))) + ")"
		}),
		py.Method("__add__|__sub__(iterable, **counts) -> Counter", func(d *py.Dict, c *py.Call) py.Value {
			positive := &py.Dict{Class: class}
			for key, count := range tally(c, d.Clone(), map[string]string{"__add__": "+", "__sub__": "-"}[c.Name]).All() {
				if c.Truth(c.Compare(">", count, int64(0))) {
					positive.Set(key, count)
				}
			}
			return positive
		}),
		py.Func("__or__|__and__(other)", func(*py.Call) py.Value { py.Refuse("| and & on a Counter are not supported"); return nil }),
	}
}

// tally adds or subtracts what a call gives: items that count one each, or a dict of counts.
func tally(c *py.Call, d *py.Dict, op string) *py.Dict {
	for _, from := range []py.Value{c.Arg("iterable"), c.Keywords} {
		if from == nil {
			continue
		}
		counts, _ := from.(*py.Dict)
		for key := range c.Iter(from) {
			var count py.Value = int64(1)
			if counts != nil {
				count, _ = counts.Get(key)
			}
			d.Set(key, c.Binary(op, c.GetItem(d, key), count))
		}
	}
	return d
}

func mostCommon(c *py.Call, d *py.Dict) *py.List {
	return py.NewList(c.Sorted(c.CallMethod(d, "items"), itemGetter(int64(1)), true)...)
}

// defaultsKey is the attribute of a named tuple's class that has the defaults of its fields.
const defaultsKey = "_field_defaults"

func namedTuple(c *py.Call) py.Value {
	class := &py.Type{Name: c.String("typename"), Module: "__main__", Base: namedTupleType, Attrs: py.NewDict()}
	class.Fields = strings.Fields(strings.ReplaceAll(strings.Join(c.Strings("field_names"), " "), ",", " "))
	defaults := c.Items(c.Arg("defaults"))
	if len(defaults) > len(class.Fields) {
		py.Raise(py.TypeError, "Got more default values than field names")
	}
	for i, v := range defaults {
		class.Attrs.Set(class.Fields[len(class.Fields)-len(defaults)+i], v)
	}
	defineFields(class, c)
	return class
}

// defineFields replaces the attributes that are defaults by properties that read the fields.
func defineFields(class *py.Type, c *py.Call) {
	if class.Base.Attrs != nil {
		class.Fields = class.Base.Fields
		return
	}
	defaults := py.NewDict()
	for i, name := range class.Fields {
		if v, ok := class.Attrs.Get(name); ok {
			defaults.Set(name, v)
		}
		class.Attrs.Set(name, c.CallMethod(c.Import("builtins"), "property", itemGetter(int64(i))))
	}
	class.Attrs.Set(defaultsKey, defaults)
	class.Attrs.Set("_fields", py.Tuple(py.ListOf(class.Fields).Items))
}

var namedTupleType = &py.Type{Name: "NamedTuple", Base: py.TupleType, Members: func() []py.Member {
	asDict := func(n *py.NamedTuple, _ *py.Call) py.Value {
		dict := py.NewDict()
		for i, name := range n.Class.Fields {
			dict.Set(name, n.Values[i])
		}
		return dict
	}
	return append(py.TupleMembers(),
		py.Procedure("__init_subclass__()", defineFields),
		py.Method("__new__(*values, **named)", func(class *py.Type, c *py.Call) py.Value {
			if class.Attrs == nil {
				py.Refuse("calling NamedTuple is not supported; derive a class from it")
			}
			return filledTuple(c, class, c.Rest, py.As[*py.Dict](c.GetAttr(class, defaultsKey), defaultsKey))
		}),
		py.Method("_replace(**named)", func(n *py.NamedTuple, c *py.Call) py.Value {
			return filledTuple(c, n.Class, nil, asDict(n, c).(*py.Dict))
		}),
		py.Method("_asdict() -> dict", asDict),
		py.Method("__getitem__(key)", func(n *py.NamedTuple, c *py.Call) py.Value { return c.GetItem(n.Values, c.Arg("key")) }),
		py.Method("__repr__()", func(n *py.NamedTuple, c *py.Call) py.Value { return spellFields(c, n) }),
	)
}}

// filledTuple has the values, and for the other fields what the call names or else the default.
func filledTuple(c *py.Call, class *py.Type, values []py.Value, defaults *py.Dict) *py.NamedTuple {
	n, unused := &py.NamedTuple{Class: class, Values: slices.Clone(values)}, c.Keywords.Len()
	for _, name := range class.Fields[min(len(values), len(class.Fields)):] {
		v, ok := c.Keywords.Get(name)
		if ok {
			unused--
		} else if v, ok = defaults.Get(name); !ok {
			py.Raise(py.TypeError, "%s() missing 1 required positional argument: '%s'", class.Name, name)
		}
		n.Values = append(n.Values, v)
	}
	if unused > 0 || len(values) > len(class.Fields) {
		py.Raise(py.TypeError, "%s() takes each of %s once, and nothing else", class.Name, strings.Join(class.Fields, ", "))
	}
	return n
}
