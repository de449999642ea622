package pyspark

import (
	"slices"

	"tarn/internal/gluescript/frame"
	"tarn/internal/gluescript/python"
)

// rdd is as much of an RDD as scripts use beside frames. It is a list in the script's memory, and is not lazy.
type rdd struct {
	frame *frame.Frame // until its rows are needed
	items []value
}

func (*rdd) Type() *python.Type { return rddType }

func (r *rdd) all() []value {
	if r.frame != nil {
		r.items, r.frame = Collect(r.frame), nil
	}
	return r.items
}

// partition is the one that has all items.
func (r *rdd) partition(c *call) value {
	return &python.Iterator{Name: "iterator", Next: c.Iterate(python.Tuple(r.all()))}
}

var rddType = &python.Type{Name: "RDD", Members: func() []member {
	// each makes an RDD of what a function gives for each item.
	each := func(name string, results func(c *call, item, result value) []value) member {
		return python.Method(name+"(f, preservesPartitioning=False) -> RDD", func(r *rdd, c *call) value {
			next := &rdd{}
			for _, item := range r.all() {
				next.items = append(next.items, results(c, item, c.InvokeForRow(c.Arg("f"), item))...)
			}
			return next
		})
	}
	return []member{
		each("map", func(_ *call, _, result value) []value { return []value{result} }),
		each("flatMap", func(c *call, _, result value) []value { return c.Items(result) }),
		each("filter", func(c *call, item, result value) []value {
			if c.Truth(result) {
				return []value{item}
			}
			return nil
		}),
		python.Method("mapPartitions(f, preservesPartitioning=False) -> RDD", func(r *rdd, c *call) value {
			return &rdd{items: c.Items(c.Invoke(c.Arg("f"), r.partition(c)))}
		}),
		python.Method("distinct(numPartitions=None) -> RDD", func(r *rdd, c *call) value { return &rdd{items: c.Items(python.NewSet(r.all()...))} }),
		python.Method("keys|values() -> RDD", func(r *rdd, c *call) value {
			side := map[string]int64{"keys": 0, "values": 1}[c.Name]
			return &rdd{items: mapped(r.all(), func(pair value) value { return c.GetItem(pair, side) })}
		}),
		python.Method("reduceByKey(func, numPartitions=None) -> RDD", func(r *rdd, c *call) value {
			reduced := python.NewDict()
			for _, pair := range r.all() {
				key, v := c.GetItem(pair, int64(0)), c.GetItem(pair, int64(1))
				if soFar, ok := reduced.Get(key); ok {
					v = c.InvokeForRow(c.Arg("func"), soFar, v)
				}
				reduced.Set(key, v)
			}
			return &rdd{items: c.Items(c.CallMethod(reduced, "items"))}
		}),
		python.Method("sortBy(keyfunc, ascending=True, numPartitions=None) -> RDD", func(r *rdd, c *call) value {
			return &rdd{items: c.Sorted(python.Tuple(r.all()), c.Arg("keyfunc"), !c.Bool("ascending"))}
		}),
		python.Method("sum|min|max()", func(r *rdd, c *call) value { return c.CallMethod(c.Import("builtins"), c.Name, python.Tuple(r.all())) }),
		python.Method("reduce(f)", func(r *rdd, c *call) value {
			return c.CallMethod(c.Import("functools"), "reduce", c.Arg("f"), python.Tuple(r.all()))
		}),
		python.Procedure("foreach(f)", func(r *rdd, c *call) {
			for _, item := range r.all() {
				c.InvokeForRow(c.Arg("f"), item)
			}
		}),
		python.Procedure("foreachPartition(f)", func(r *rdd, c *call) { c.Invoke(c.Arg("f"), r.partition(c)) }),
		python.Method("collect() -> list", func(r *rdd, _ *call) value { return slices.Clone(r.all()) }),
		python.Method("collectAsMap() -> dict", func(r *rdd, c *call) value { return c.Invoke(python.DictType, python.NewList(r.all()...)) }),
		python.Method("take(num) -> list", func(r *rdd, c *call) value { return slices.Clone(r.all()[:min(max(c.Int("num"), 0), len(r.all()))]) }),
		python.Method("first()", func(r *rdd, c *call) value { return c.GetItem(python.Tuple(r.all()), int64(0)) }),
		python.Method("count() -> int", func(r *rdd, _ *call) value {
			if r.frame != nil {
				return must(r.frame.Count())
			}
			return len(r.items)
		}),
		python.Method("isEmpty() -> bool", func(r *rdd, _ *call) value {
			return r.frame != nil && isEmpty(r.frame) || r.frame == nil && len(r.items) == 0
		}),
		python.Method("zipWithIndex() -> RDD", func(r *rdd, _ *call) value {
			next := &rdd{}
			for i, item := range r.all() {
				next.items = append(next.items, python.Tuple{item, int64(i)})
			}
			return next
		}),
		python.Method("getNumPartitions() -> int", func(*rdd, *call) value { return 1 }),
		python.Method("cache|persist|coalesce|repartition(*args) -> RDD", itself),
		python.Method("toDF(schema=None, sampleRatio=None) -> DataFrame", func(r *rdd, c *call) value {
			return NewDataFrame(CreateFrame(c.Thread, r.all(), c.Arg("schema")))
		}),
	}
}}
