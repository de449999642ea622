package stdlib

import py "tarn/internal/gluescript/python"

func collectionsMembers() []py.Member {
	class := &py.Type{Name: "Counter", Module: "collections", Base: py.DictType}
	class.Members = func() []py.Member { return counterMembers(class) }
	return []py.Member{
		py.Class(class),
		py.Const("OrderedDict", py.DictType),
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
