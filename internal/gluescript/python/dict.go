package python

import (
	"cmp"
	"iter"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"
)

// Dict is Python's dict, which keeps its keys in the order that they came. A nil *Dict reads as empty.
type Dict struct {
	// Default makes the value of a missing key, as in a defaultdict.
	Default Value
	// Record makes its keys attributes too, and lets them be read in any letter case.
	Record bool
	// Class, if set, derives from dict.
	Class *Type

	entries []entry
	index   map[any]int
}

type entry struct {
	key, value Value
	deleted    bool
}

// NewDict returns a dict of the keys and values that alternate in pairs.
func NewDict(pairs ...Value) *Dict {
	d := &Dict{}
	for pair := range slices.Chunk(pairs, 2) {
		d.Set(pair[0], pair[1])
	}
	return d
}

func (d *Dict) Type() *Type {
	if d == nil || d.Class == nil {
		return DictType
	}
	return d.Class
}

// hashKey returns a Go value that is equal for keys that Python holds equal.
func hashKey(v Value, depth int) any {
	type exact string
	type link struct{ head, tail any }
	switch v := number(v).(type) {
	case nil, string, int64:
		return v
	case float64, *big.Int, Decimal:
		r := toRat(v)
		if r == nil {
			return v
		} else if r.IsInt() && r.Num().IsInt64() {
			return r.Num().Int64()
		}
		return exact(r.String())
	case Tuple:
		limitSize(float64(depth), maxDepth, "levels")
		key := link{}
		for _, item := range v {
			key = link{key, hashKey(item, depth+1)}
		}
		return key
	case Keyed:
		return hashKey(v.Key(), depth)
	case *Instance:
		if _, byValue := v.Class.find("__eq__"); !byValue {
			return v
		}
		key := Tuple{v.Class} // Only a frozen dataclass has both __eq__ and a hash.
		for _, field := range v.Attrs.All() {
			key = append(key, field)
		}
		return hashKey(key, depth)
	case *List, *Dict, *Set:
	default:
		if reflect.ValueOf(v).Comparable() {
			return v
		}
	}
	Raise(TypeError, "unhashable type: '%s'", TypeOf(v).Name)
	return nil
}

// Len is the number of keys.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.index)
}

// Get returns a key's value.
func (d *Dict) Get(key Value) (Value, bool) {
	if d == nil {
		return nil, false
	}
	if i, ok := d.index[hashKey(d.spelled(key), 0)]; ok {
		return d.entries[i].value, true
	}
	return nil, false
}

// spelled returns a key as a Record has it.
func (d *Dict) spelled(key Value) Value {
	name, isName := key.(string)
	if !d.Record || !isName {
		return key
	}
	if _, exact := d.index[key]; !exact {
		for other := range d.All() {
			if text, _ := other.(string); strings.EqualFold(text, name) {
				return other
			}
		}
	}
	return key
}

// Set is d[key] = v.
func (d *Dict) Set(key, v Value) {
	key, v = normal(key), normal(v)
	hash := hashKey(key, 0)
	if i, ok := d.index[hash]; ok {
		d.entries[i].value = v
		return
	}
	if d.index == nil {
		d.index = map[any]int{}
	}
	if len(d.entries) > 2*len(d.index)+8 {
		d.entries = slices.DeleteFunc(d.entries, func(e entry) bool { return e.deleted })
		for i, e := range d.entries {
			d.index[hashKey(e.key, 0)] = i
		}
	}
	d.index[hash] = len(d.entries)
	d.entries = append(d.entries, entry{key: key, value: v})
}

// Delete removes a key and returns its value.
func (d *Dict) Delete(key Value) (Value, bool) {
	hash := hashKey(d.spelled(key), 0)
	i, ok := d.index[hash]
	if !ok {
		return nil, false
	}
	v := d.entries[i].value
	d.entries[i] = entry{deleted: true}
	delete(d.index, hash)
	return v, true
}

// All gives the keys and values in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i := 0; d != nil && i < len(d.entries); i++ {
			if e := d.entries[i]; !e.deleted && !yield(e.key, e.value) {
				return
			}
		}
	}
}

// Clone returns a shallow copy.
func (d *Dict) Clone() *Dict {
	if d == nil {
		return NewDict()
	}
	return &Dict{Default: d.Default, Record: d.Record, Class: d.Class, entries: slices.Clone(d.entries), index: maps.Clone(d.index)}
}

func (t *Thread) dictItem(d *Dict, key Value) Value {
	v, ok := d.Get(key)
	if !ok {
		if missing, ok := t.special(d, "__missing__"); ok {
			return t.Invoke(missing, key)
		}
		if d.Default == nil {
			Throw(NewError(KeyError, key))
		}
		v = t.Invoke(d.Default)
		d.Set(key, v)
	}
	return v
}

// Update is d.update(from).
func (t *Thread) Update(d *Dict, from Value) {
	if other, ok := from.(*Dict); ok {
		for key, v := range other.All() {
			d.Set(key, v)
		}
		return
	}
	for item := range t.Iter(from) {
		pair := t.Items(item)
		if len(pair) != 2 {
			Raise(ValueError, "dictionary update sequence element has length %d; 2 is required", len(pair))
		}
		d.Set(pair[0], pair[1])
	}
}

func (v view) iterator() func() (Value, bool) {
	i, size := 0, v.dict.Len()
	return func() (Value, bool) {
		if v.dict.Len() != size {
			Raise(RuntimeError, "dictionary changed size during iteration")
		}
		for i < len(v.dict.entries) {
			e := v.dict.entries[i]
			switch i++; {
			case e.deleted:
			case v.of == "keys":
				return e.key, true
			case v.of == "values":
				return e.value, true
			default:
				return Tuple{e.key, e.value}, true
			}
		}
		return nil, false
	}
}

func dictMembers() []Member {
	update := func(d *Dict, c *Call) *Dict {
		for _, from := range append(slices.Clip(c.Rest), c.Keywords) {
			c.Update(d, from)
		}
		return d
	}
	return []Member{
		Func("__new__(*from, **items)", func(c *Call) Value { return update(NewDict(), c) }),
		Procedure("update(*from, **items)", func(d *Dict, c *Call) { update(d, c) }),
		Func("fromkeys(keys, value=None) -> dict", func(c *Call) Value {
			d := NewDict()
			for key := range c.Iter(c.Arg("keys")) {
				d.Set(key, c.Arg("value"))
			}
			return d
		}),
		Method("keys|values|items()", func(d *Dict, c *Call) Value { return view{d, c.Name} }),
		Method("iteritems()", func(d *Dict, _ *Call) Value { return view{d, "items"} }),
		Method("has_key(key) -> bool", func(d *Dict, c *Call) Value { return c.Contains(d, c.Arg("key")) }),
		Method("copy() -> dict", func(d *Dict, _ *Call) Value { return d.Clone() }),
		Procedure("clear()", func(d *Dict, _ *Call) { d.entries, d.index = nil, nil }),
		Method("get|setdefault(key, default=None)", func(d *Dict, c *Call) Value {
			if v, ok := d.Get(c.Arg("key")); ok {
				return v
			}
			if c.Name == "setdefault" {
				d.Set(c.Arg("key"), c.Arg("default"))
			}
			return c.Arg("default")
		}),
		Method("pop(key, default=None)", func(d *Dict, c *Call) Value {
			if v, ok := d.Delete(c.Arg("key")); ok {
				return v
			}
			if !c.Given("default") {
				Throw(NewError(KeyError, c.Arg("key")))
			}
			return c.Arg("default")
		}),
		Method("popitem() -> tuple", func(d *Dict, _ *Call) Value {
			for i, e := range slices.Backward(d.entries) {
				if !e.deleted {
					d.Delete(e.key)
					d.entries = d.entries[:i]
					return Tuple{e.key, e.value}
				}
			}
			Raise(KeyError, "popitem(): dictionary is empty")
			return nil
		}),
	}
}

// Set is Python's set. Python promises no order; here ints ascend, as small ones do there, and the rest keep theirs.
type Set struct{ members Dict }

// NewSet returns a set of the items.
func NewSet(items ...Value) *Set {
	s := &Set{}
	for _, item := range items {
		s.members.Set(item, nil)
	}
	return s
}

func (s *Set) items() []Value {
	items, ints := make([]Value, 0, s.members.Len()), true
	for item := range s.members.All() {
		_, isInt := item.(int64)
		items, ints = append(items, item), ints && isInt
	}
	if ints {
		slices.SortFunc(items, func(a, b Value) int { return cmp.Compare(a.(int64), b.(int64)) })
	}
	return items
}

func (s *Set) has(item Value) bool {
	_, ok := s.members.Get(item)
	return ok
}

func (s *Set) within(other *Set) bool {
	return !slices.ContainsFunc(s.items(), func(item Value) bool { return !other.has(item) })
}

func (t *Thread) setOf(v Value) *Set {
	if s, ok := v.(*Set); ok {
		return s
	}
	return NewSet(t.Items(v)...)
}

func setOperation(op string, a, b *Set) Value {
	switch op {
	case "|":
		return NewSet(append(a.items(), b.items()...)...)
	case "&":
		return NewSet(slices.DeleteFunc(a.items(), func(item Value) bool { return !b.has(item) })...)
	case "-":
		return NewSet(slices.DeleteFunc(a.items(), b.has)...)
	case "^":
		return NewSet(append(slices.DeleteFunc(a.items(), b.has), slices.DeleteFunc(b.items(), a.has)...)...)
	}
	return nil
}

func setMembers() []Member {
	members := []Member{
		Func("__new__(items=())", func(c *Call) Value { return NewSet(c.Items(c.Arg("items"))...) }),
		Procedure("add(item)", func(s *Set, c *Call) { s.members.Set(c.Arg("item"), nil) }),
		Procedure("update(*others)", func(s *Set, c *Call) {
			for _, other := range c.Rest {
				c.Update(&s.members, &c.setOf(other).members)
			}
		}),
		Procedure("discard(item)", func(s *Set, c *Call) { s.members.Delete(c.Arg("item")) }),
		Procedure("remove(item)", func(s *Set, c *Call) { c.deleteItem(&s.members, c.Arg("item")) }),
		Procedure("clear()", func(s *Set, _ *Call) { *s = Set{} }),
		Method("pop()", func(s *Set, c *Call) Value { return c.CallMethod(&s.members, "popitem").(Tuple)[0] }),
		Method("copy() -> set", func(s *Set, _ *Call) Value { return NewSet(s.items()...) }),
		Method("issubset(other) -> bool", func(s *Set, c *Call) Value { return s.within(c.setOf(c.Arg("other"))) }),
		Method("issuperset(other) -> bool", func(s *Set, c *Call) Value { return c.setOf(c.Arg("other")).within(s) }),
		Method("isdisjoint(other) -> bool", func(s *Set, c *Call) Value { return !slices.ContainsFunc(c.Items(c.Arg("other")), s.has) }),
	}
	for name, op := range map[string]string{"union": "|", "intersection": "&", "difference": "-", "symmetric_difference": "^"} {
		members = append(members, Method(name+"|"+name+"_update(*others) -> set", func(s *Set, c *Call) Value {
			result := NewSet(s.items()...)
			for _, other := range c.Rest {
				result = setOperation(op, result, c.setOf(other)).(*Set)
			}
			if c.Name != name {
				*s = *result
				return nil
			}
			return result
		}))
	}
	return members
}
