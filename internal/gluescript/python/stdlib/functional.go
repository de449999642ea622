package stdlib

import (
	"errors"
	"slices"

	py "tarn/internal/gluescript/python"
)

func functoolsMembers() []py.Member {
	return []py.Member{
		py.Func("reduce(function, iterable, initial=None)", func(c *py.Call) py.Value {
			items := c.Items(c.Arg("iterable"))
			if c.Given("initial") {
				items = slices.Insert(items, 0, c.Arg("initial"))
			}
			if len(items) == 0 {
				py.Raise(py.TypeError, "reduce() of empty iterable with no initial value")
			}
			for _, item := range items[1:] {
				items[0] = c.Invoke(c.Arg("function"), items[0], item)
			}
			return items[0]
		}),
		py.Func("partial(func, *args, **keywords)", func(bound *py.Call) py.Value {
			return py.NewBuiltin("partial(*args, **keywords)", func(c *py.Call) py.Value {
				c.Keywords = c.Binary("|", bound.Keywords, c.Keywords).(*py.Dict)
				return c.Apply(bound.Arg("func"), slices.Concat(bound.Rest, c.Rest), c.KeywordList())
			})
		}),
		py.Func("cache|lru_cache(maxsize=None)", func(c *py.Call) py.Value {
			if py.Callable(c.Arg("maxsize")) { // as a decorator with no brackets
				return cached(c.Arg("maxsize"))
			}
			return py.NewBuiltin("lru_cache(function)", func(c *py.Call) py.Value { return cached(c.Arg("function")) })
		}),
		py.Func("wraps(wrapped)", func(outer *py.Call) py.Value {
			return py.NewBuiltin("wraps(wrapper)", func(c *py.Call) py.Value {
				c.SetAttr(c.Arg("wrapper"), "__name__", c.GetAttr(outer.Arg("wrapped"), "__name__"))
				return c.Arg("wrapper")
			})
		}),
	}
}

// cached remembers all of a function's results, whatever size the script allows.
func cached(fn py.Value) py.Value {
	results := py.NewDict()
	return py.NewBuiltin("cached(*args, **keywords)", func(c *py.Call) py.Value {
		key := py.Tuple{py.Tuple(c.Rest), py.Tuple(c.Items(c.CallMethod(c.Keywords, "items")))}
		result, known := results.Get(key)
		if !known {
			result = c.Apply(fn, c.Rest, c.KeywordList())
			results.Set(key, result)
		}
		return result
	})
}

func iterator(c *py.Call, items []py.Value) py.Value {
	return &py.Iterator{Name: "iterator", Next: c.Iterate(py.Tuple(items))}
}

var chainType = &py.Type{Name: "chain", Members: func() []py.Member {
	chain := func(c *py.Call, iterables []py.Value) py.Value {
		all := py.NewList()
		for _, iterable := range iterables {
			c.CallMethod(all, "extend", iterable)
		}
		return iterator(c, all.Items)
	}
	return []py.Member{
		py.Func("__new__(*iterables)", func(c *py.Call) py.Value { return chain(c, c.Rest) }),
		py.Func("from_iterable(iterables)", func(c *py.Call) py.Value { return chain(c, c.Items(c.Arg("iterables"))) }),
	}
}}

func itertoolsMembers() []py.Member {
	return []py.Member{
		py.Class(chainType),
		py.Func("product(*iterables)", func(c *py.Call) py.Value {
			rows := []py.Value{py.Tuple{}}
			for _, iterable := range c.Rest {
				items, longer := py.Tuple(c.Items(iterable)), []py.Value{}
				for _, row := range rows {
					for item := range c.Iter(items) {
						longer = append(longer, c.Binary("+", row, py.Tuple{item}))
					}
				}
				rows = longer
			}
			return iterator(c, rows)
		}),
		py.Func("count(start=0, step=1)", func(c *py.Call) py.Value {
			n := c.Arg("start")
			return &py.Iterator{Name: "count", Next: func() (py.Value, bool) {
				v := n
				n = c.Binary("+", n, c.Arg("step"))
				return v, true
			}}
		}),
		py.Func("groupby(iterable, key=None)", func(c *py.Call) py.Value {
			var keys []py.Value
			var groups [][]py.Value
			for item := range c.Iter(c.Arg("iterable")) {
				key := item
				if c.Has("key") {
					key = c.Invoke(c.Arg("key"), item)
				}
				if len(keys) == 0 || !c.Equal(keys[len(keys)-1], key) {
					keys, groups = append(keys, key), append(groups, nil)
				}
				groups[len(groups)-1] = append(groups[len(groups)-1], item)
			}
			pairs := make([]py.Value, len(keys))
			for i, key := range keys {
				pairs[i] = py.Tuple{key, iterator(c, groups[i])}
			}
			return iterator(c, pairs)
		}),
		py.Func("islice(iterable, stop)", func(c *py.Call) py.Value {
			next, left := c.Iterate(c.Arg("iterable")), c.Int("stop")
			return &py.Iterator{Name: "islice", Next: func() (py.Value, bool) {
				if left--; left < 0 {
					return nil, false
				}
				return next()
			}}
		}),
	}
}

func itemGetter(key py.Value) py.Value {
	return py.NewBuiltin("itemgetter(x)", func(c *py.Call) py.Value { return c.GetItem(c.Arg("x"), key) })
}

func operatorMembers() []py.Member {
	members := []py.Member{py.Func("itemgetter(item)", func(c *py.Call) py.Value { return itemGetter(c.Arg("item")) })}
	for name, op := range map[string]string{"add": "+", "sub": "-", "mul": "*", "truediv": "/", "and_": "&", "or_": "|"} {
		members = append(members, py.Func(name+"(a, b)", func(c *py.Call) py.Value { return c.Binary(op, c.Arg("a"), c.Arg("b")) }))
	}
	return members
}

func copyMembers() []py.Member {
	return []py.Member{py.Func("copy|deepcopy(x)", func(c *py.Call) py.Value { return duplicate(c.Thread, c.Arg("x"), c.Name == "deepcopy") })}
}

func duplicate(t *py.Thread, v py.Value, deep bool) py.Value {
	defer t.Nest()()
	switch v := v.(type) {
	case *py.Set:
		return py.NewSet(t.Items(v)...)
	case *py.Instance:
		if v.Class.Is(enumType) {
			return v
		}
		return &py.Instance{Class: v.Class, Attrs: duplicate(t, v.Attrs, deep).(*py.Dict)}
	case *py.Dict:
		clone := v.Clone()
		for key, item := range v.All() {
			if deep {
				clone.Set(key, duplicate(t, item, deep))
			}
		}
		return clone
	case py.Tuple, *py.List:
		var items py.Tuple
		for item := range t.Iter(v) {
			if deep {
				item = duplicate(t, item, deep)
			}
			items = append(items, item)
		}
		return t.Invoke(py.TypeOf(v), items)
	}
	return v
}

// executor does what it is given at once, which is one of the orders that threads may take.
type executor struct{}

type future struct {
	value py.Value
	err   error
}

var (
	executorType = &py.Type{Name: "ThreadPoolExecutor", Members: func() []py.Member {
		return []py.Member{
			py.Func("__new__|__enter__(max_workers=None, thread_name_prefix=None)", func(*py.Call) py.Value { return executor{} }),
			py.Func("shutdown|__exit__(*args, wait=True)", nothing),
			py.Func("submit(fn, *args, **keywords) -> Future", func(c *py.Call) py.Value {
				f := &future{}
				f.err = c.Attempt(func() { f.value = c.Apply(c.Arg("fn"), c.Rest, c.KeywordList()) })
				return f
			}),
			py.Func("map(fn, iterable)", func(c *py.Call) py.Value {
				var results []py.Value
				for item := range c.Iter(c.Arg("iterable")) {
					results = append(results, c.Invoke(c.Arg("fn"), item))
				}
				return iterator(c, results)
			}),
		}
	}}
	futureType = &py.Type{Name: "Future", Members: func() []py.Member {
		return []py.Member{
			py.Method("result(timeout=None)", func(f *future, _ *py.Call) py.Value { return py.Must(f.value, f.err) }),
			py.Method("exception(timeout=None)", func(f *future, _ *py.Call) py.Value {
				if raised, ok := errors.AsType[*py.Error](f.err); ok {
					return raised.Exception
				}
				return nil
			}),
		}
	}}
)

func (executor) Type() *py.Type { return executorType }
func (*future) Type() *py.Type  { return futureType }

func futuresMembers() []py.Member {
	return []py.Member{
		py.Class(executorType), py.Class(futureType),
		py.Func("as_completed(fs, timeout=None)", func(c *py.Call) py.Value { return iterator(c, c.Items(c.Arg("fs"))) }),
		py.Func("wait(fs, timeout=None) -> tuple", func(c *py.Call) py.Value { return py.Tuple{py.NewSet(c.Items(c.Arg("fs"))...), py.NewSet()} }),
	}
}
