package python

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

func sequence(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case Tuple:
		return v, true
	case *List:
		return v.Items, true
	}
	return nil, false
}

func likeSequence(model Value, items []Value) Value {
	if _, ok := model.(Tuple); ok {
		return Tuple(items)
	}
	return NewList(items...)
}

// Iterate returns a function that gives v's items in turn.
func (t *Thread) Iterate(v Value) func() (Value, bool) {
	next := t.iterator(v)
	return func() (Value, bool) {
		t.step()
		return next()
	}
}

func (t *Thread) iterator(v Value) func() (Value, bool) {
	i := int64(-1)
	switch v := v.(type) {
	case *Iterator:
		return func() (Value, bool) {
			t.enter()
			item, ok := v.Next()
			t.depth--
			return item, ok
		}
	case Tuple, *List, Bytes, Range:
		return func() (Value, bool) {
			if i++; i >= int64(t.Len(v)) {
				return nil, false
			}
			return t.GetItem(v, i), true
		}
	case string:
		return func() (Value, bool) {
			_, size := utf8.DecodeRuneInString(v)
			char := v[:size]
			v = v[size:]
			return char, size > 0
		}
	case *Dict:
		return view{v, "keys"}.iterator()
	case *Set:
		return t.iterator(Tuple(v.items()))
	case view:
		return v.iterator()
	}
	method, ok := t.special(v, "__iter__")
	if !ok {
		Raise(TypeError, "'%s' object is not iterable", TypeOf(v).Name)
	}
	source := t.Invoke(method)
	next, ok := t.special(source, "__next__")
	if !ok {
		defer t.Nest()()
		return t.iterator(source)
	}
	return func() (item Value, ok bool) {
		done := t.Catch(StopIteration, func() { item = t.Invoke(next) })
		return item, !done
	}
}

// Iter gives v's items.
func (t *Thread) Iter(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for next := t.Iterate(v); ; {
			if item, ok := next(); !ok || !yield(item) {
				return
			}
		}
	}
}

// Items returns v's items in a new slice.
func (t *Thread) Items(v Value) []Value {
	if items, ok := sequence(v); ok {
		return slices.Clone(items)
	}
	return slices.Collect(t.Iter(v))
}

// Len is len(v).
func (t *Thread) Len(v Value) int {
	n, ok := t.length(v)
	if !ok {
		Raise(TypeError, "object of type '%s' has no len()", TypeOf(v).Name)
	}
	return n
}

func (t *Thread) length(v Value) (int, bool) {
	switch v := v.(type) {
	case string:
		return utf8.RuneCountInString(v), true
	case Bytes:
		return len(v), true
	case Tuple:
		return len(v), true
	case *List:
		return len(v.Items), true
	case *Dict:
		return v.Len(), true
	case *Set:
		return v.members.Len(), true
	case view:
		return v.dict.Len(), true
	case Range:
		return int(v.len()), true
	}
	if method, ok := t.special(v, "__len__"); ok {
		return int(toIndex(t.Invoke(method))), true
	}
	return 0, false
}

// Contains is "item in v".
func (t *Thread) Contains(v, item Value) bool {
	switch v := v.(type) {
	case string:
		return strings.Contains(v, As[string](item, "the left operand of 'in <string>'"))
	case Bytes:
		return strings.Contains(string(v), string(As[Bytes](item, "the left operand of 'in <bytes>'")))
	case *Dict:
		_, ok := v.Get(item)
		return ok
	case *Set:
		return t.Contains(&v.members, item)
	case view:
		if v.of == "keys" {
			return t.Contains(v.dict, item)
		}
	case nil, int64, float64, bool:
		Raise(TypeError, "argument of type '%s' is not iterable", TypeOf(v).Name)
	}
	if method, ok := t.special(v, "__contains__"); ok {
		return t.Truth(t.Invoke(method, item))
	}
	for next := t.iterator(v); ; {
		if TypeOf(v) != ListType && TypeOf(v) != TupleType {
			t.step()
		}
		if other, ok := next(); !ok || t.same(other, item) {
			return ok
		}
	}
}

// indices returns the places that a slice picks among n.
func (s Slice) indices(n int) Range {
	r := Range{0, int64(n), 1}
	if s.Step != nil {
		r.Step = toIndex(s.Step)
	}
	if r.Step == 0 {
		Raise(ValueError, "slice step cannot be zero")
	}
	low, high := int64(0), int64(n)
	if r.Step < 0 {
		low, high = -1, high-1
		r.Start, r.Stop = high, low
	}
	bound := func(v Value, otherwise int64) int64 {
		if v == nil {
			return otherwise
		}
		i := toIndex(v)
		if i < 0 {
			i += int64(n)
		}
		return min(max(i, low), high)
	}
	return Range{bound(s.Low, r.Start), bound(s.High, r.Stop), r.Step}
}

func pick[T any](items []T, s Slice) []T {
	r := s.indices(len(items))
	picked := make([]T, r.len())
	for i := range picked {
		picked[i] = items[r.Start+int64(i)*r.Step]
	}
	return picked
}

func place(key Value, n int, what string) int {
	if !TypeOf(key).Is(IntType) {
		Raise(TypeError, "%s indices must be integers or slices, not %s", what, TypeOf(key).Name)
	}
	i := int(toIndex(key))
	if i < -n || i >= n {
		Raise(IndexError, "%s index out of range", what)
	}
	return (i + n) % n
}

// GetItem is v[key].
func (t *Thread) GetItem(v, key Value) Value {
	s, slicing := key.(Slice)
	switch v := v.(type) {
	case *Dict:
		return t.dictItem(v, key)
	case Tuple, *List:
		items, _ := sequence(v)
		if slicing {
			return likeSequence(v, pick(items, s))
		}
		return items[place(key, len(items), TypeOf(v).Name)]
	case string:
		if s.Step == nil && utf8.RuneCountInString(v) == len(v) {
			if r := s.indices(len(v)); slicing {
				return v[r.Start:max(r.Start, r.Stop)]
			}
			return v[place(key, len(v), "string"):][:1]
		}
		chars := []rune(v)
		if slicing {
			return string(pick(chars, s))
		}
		return string(chars[place(key, len(chars), "string")])
	case Bytes:
		if slicing {
			return Bytes(pick([]byte(v), s))
		}
		return int64(v[place(key, len(v), "bytes")])
	case Range:
		if slicing {
			r := s.indices(int(v.len()))
			return Range{v.Start + r.Start*v.Step, v.Start + r.Stop*v.Step, v.Step * r.Step}
		}
		return v.Start + int64(place(key, int(v.len()), "range object"))*v.Step
	case *Type:
		if _, ok := v.find("__class_getitem__"); !ok {
			return v // list[str], as a type's hint
		}
	}
	method, ok := t.special(v, "__getitem__")
	if !ok {
		Raise(TypeError, "'%s' object is not subscriptable", TypeOf(v).Name)
	}
	return t.Invoke(method, key)
}

// SetItem is v[key] = to.
func (t *Thread) SetItem(v, key, to Value) {
	switch v := v.(type) {
	case *Dict:
		v.Set(key, to)
	case *List:
		s, slicing := key.(Slice)
		if !slicing {
			v.Items[place(key, len(v.Items), "list assignment")] = to
			return
		}
		items := t.Items(to)
		r := s.indices(len(v.Items))
		if r.Step != 1 {
			Refuse("changing a slice with a step is not supported")
		}
		limitItems(len(v.Items) + len(items))
		v.Items = slices.Replace(v.Items, int(r.Start), int(max(r.Start, r.Stop)), items...)
	default:
		method, ok := t.special(v, "__setitem__")
		if !ok {
			Raise(TypeError, "'%s' object does not support item assignment", TypeOf(v).Name)
		}
		t.Invoke(method, key, to)
	}
}

func (t *Thread) deleteItem(v, key Value) {
	switch _, slicing := key.(Slice); {
	case TypeOf(v) == ListType && slicing:
		t.SetItem(v, key, Tuple{})
	case TypeOf(v) == ListType || TypeOf(v).Is(DictType):
		t.CallMethod(v, "pop", key)
	default:
		t.CallMethod(v, "__delitem__", key)
	}
}

func (l *List) extend(items ...Value) {
	limitItems(len(l.Items) + len(items))
	l.Items = append(l.Items, items...)
}

func searchMembers() []Member {
	return []Member{
		Method("count(value) -> int", func(v Value, c *Call) Value {
			return len(slices.DeleteFunc(c.Items(v), func(item Value) bool { return !c.same(item, c.Arg("value")) }))
		}),
		Method("index(value, start=0) -> int", func(v Value, c *Call) Value {
			items := c.Items(v)
			start := int(Slice{Low: c.Arg("start")}.indices(len(items)).Start)
			i := slices.IndexFunc(items[start:], func(item Value) bool { return c.same(item, c.Arg("value")) })
			if i < 0 {
				Raise(ValueError, "%s is not in %s", c.Repr(c.Arg("value")), TypeOf(v).Name)
			}
			return start + i
		}),
	}
}

func tupleMembers() []Member {
	return append(searchMembers(), Func("__new__(items=())", func(c *Call) Value { return Tuple(c.Items(c.Arg("items"))) }))
}

// Procedure is a Method that returns None.
func Procedure[T any](sig string, run func(T, *Call)) Member {
	return Method(sig, func(self T, c *Call) Value {
		run(self, c)
		return nil
	})
}

func listMembers() []Member {
	return append(searchMembers(),
		Func("__new__(items=())", func(c *Call) Value { return c.Items(c.Arg("items")) }),
		Procedure("append(item)", func(l *List, c *Call) { l.extend(c.Arg("item")) }),
		Procedure("extend(items)", func(l *List, c *Call) { l.extend(c.Items(c.Arg("items"))...) }),
		Procedure("insert(index, item)", func(l *List, c *Call) {
			c.SetItem(l, Slice{Low: c.Arg("index"), High: c.Arg("index")}, Tuple{c.Arg("item")})
		}),
		Procedure("remove(value)", func(l *List, c *Call) { c.deleteItem(l, c.CallMethod(l, "index", c.Arg("value"))) }),
		Procedure("clear()", func(l *List, _ *Call) { l.Items = nil }),
		Procedure("reverse()", func(l *List, _ *Call) { slices.Reverse(l.Items) }),
		Procedure("sort(*, key=None, reverse=False)", func(l *List, c *Call) { l.Items = c.Sorted(l, c.Arg("key"), c.Bool("reverse")) }),
		Method("copy() -> list", func(l *List, c *Call) Value { return c.Items(l) }),
		Method("pop(index=-1)", func(l *List, c *Call) Value {
			if len(l.Items) == 0 {
				Raise(IndexError, "pop from empty list")
			}
			i := place(c.Arg("index"), len(l.Items), "pop")
			item := l.Items[i]
			l.Items = slices.Delete(l.Items, i, i+1)
			return item
		}),
	)
}

// Sorted is sorted(v, key=key, reverse=reverse).
func (t *Thread) Sorted(v, key Value, reverse bool) []Value {
	items := t.Items(v)
	entries := make([]entry, len(items))
	for i, item := range items {
		entries[i] = entry{key: t.keyOf(item, key), value: item}
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		if reverse {
			a, b = b, a
		}
		// A stable sort only asks whether a comes before b.
		if t.Truth(t.Compare("<", a.key, b.key)) {
			return -1
		}
		return 0
	})
	for i, e := range entries {
		items[i] = e.value
	}
	return items
}

func (t *Thread) keyOf(item, key Value) Value {
	if key == nil {
		return item
	}
	return t.Invoke(key, item)
}

func rangeMembers() []Member {
	return append(searchMembers(), Func("__new__(start, stop=None, step=1)", func(c *Call) Value {
		if !c.Has("stop") {
			return Range{0, toIndex(c.Arg("start")), 1}
		}
		if c.Int("step") == 0 {
			Raise(ValueError, "range() arg 3 must not be zero")
		}
		return Range{toIndex(c.Arg("start")), toIndex(c.Arg("stop")), toIndex(c.Arg("step"))}
	}))
}
