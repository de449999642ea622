package python

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"
)

// operatorName gives the middle of an operator's special method.
func operatorName(op string) string {
	const names = " + add - sub * mul / truediv // floordiv % mod ** pow & and | or ^ xor << lshift >> rshift @ matmul" +
		" == eq != ne < lt <= le > gt >= ge "
	_, rest, _ := strings.Cut(names, " "+op+" ")
	name, _, _ := strings.Cut(rest, " ")
	return name
}

// overloaded calls a's method, or else b's reflected one.
func (t *Thread) overloaded(a Value, name string, b Value, reflected string) (Value, bool) {
	for range 2 {
		if method, ok := t.special(a, "__"+name+"__"); ok {
			result := t.Invoke(method, b)
			if _, declined := result.(NotImplemented); !declined {
				return result, true
			}
		}
		a, b, name = b, a, reflected
	}
	return nil, false
}

// Binary is a op b, for arithmetic.
func (t *Thread) Binary(op string, a, b Value) Value {
	if result := arithmetic(op, a, b); result != nil {
		return result
	}
	if result := t.combine(op, a, b); result != nil {
		return t.sized(result)
	}
	name := operatorName(op)
	result, ok := t.overloaded(a, name, b, "r"+name)
	if !ok {
		if class := TypeOf(a); op == "+" && (class == StrType || class == ListType || class == TupleType) {
			Raise(TypeError, `can only concatenate %s (not "%s") to %[1]s`, class.Name, TypeOf(b).Name)
		}
		Raise(TypeError, "unsupported operand type(s) for %s: '%s' and '%s'", op, TypeOf(a).Name, TypeOf(b).Name)
	}
	return result
}

// combine is a op b for the other built-in types, or nil.
func (t *Thread) combine(op string, a, b Value) Value {
	same := TypeOf(a) == TypeOf(b)
	if TypeOf(a) == DecimalType || TypeOf(b) == DecimalType {
		return decimalArithmetic(op, a, b)
	}
	if op == "*" && TypeOf(a).Is(IntType) {
		a, b = b, a
	}
	repeat := op == "*" && TypeOf(b).Is(IntType)
	switch x := a.(type) {
	case string, Bytes:
		switch text := textOf(x); {
		case op == "+" && same:
			LimitText(len(text) + len(textOf(b)))
			return like(x, text+textOf(b))
		case repeat:
			limitSize(float64(len(text))*float64(toIndex(b)), maxText, "bytes")
			return like(x, strings.Repeat(text, int(max(toIndex(b), 0))))
		case op == "%":
			return like(x, t.Percent(text, b))
		}
	case Tuple, *List:
		switch items, _ := sequence(x); {
		case op == "+" && same:
			more, _ := sequence(b)
			limitItems(len(items) + len(more))
			return likeSequence(x, slices.Concat(items, more))
		case repeat:
			limitSize(float64(len(items))*float64(toIndex(b)), maxItems, "items")
			return likeSequence(x, slices.Repeat(items, int(max(toIndex(b), 0))))
		}
	case *Dict:
		if op == "|" && same && x.Class == nil {
			merged := x.Clone()
			t.Update(merged, b)
			return merged
		}
	case *Set, view:
		if TypeOf(b) == SetType || TypeOf(b) == viewType || TypeOf(a) == viewType {
			return setOperation(op, t.setOf(a), t.setOf(b))
		}
	}
	return nil
}

func (t *Thread) inPlace(op string, a, b Value) Value {
	if list, ok := a.(*List); ok && op == "+" {
		list.extend(t.Items(b)...)
		return list
	}
	result := t.Binary(op, a, b)
	if TypeOf(result) != TypeOf(a) {
		return result
	}
	switch a := a.(type) {
	case *List:
		*a = *result.(*List)
	case *Dict:
		*a = *result.(*Dict)
	case *Set:
		*a = *result.(*Set)
	default:
		return result
	}
	return a
}

// Unary is op v.
func (t *Thread) Unary(op string, v Value) Value {
	if op == "not" {
		return !t.Truth(v)
	}
	if f, ok := v.(float64); ok && op == "-" {
		return -f
	}
	if TypeOf(v).Is(IntType) && op == "~" {
		return arithmetic("-", int64(-1), v)
	}
	if result := arithmetic(op, int64(0), v); result != nil {
		return result
	}
	method, ok := t.special(v, map[string]string{"-": "__neg__", "+": "__pos__", "~": "__invert__"}[op])
	if !ok {
		Raise(TypeError, "bad operand type for unary %s: '%s'", op, TypeOf(v).Name)
	}
	return t.Invoke(method)
}

// Truth is bool(v).
func (t *Thread) Truth(v Value) bool {
	switch v := v.(type) {
	case nil:
		return false
	case bool:
		return v
	case int64:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	}
	if method, ok := t.special(v, "__bool__"); ok {
		return t.Truth(t.Invoke(method))
	}
	n, ok := t.length(v)
	return !ok || n > 0
}

// Equal is the truth of a == b.
func (t *Thread) Equal(a, b Value) bool { return t.Truth(t.Compare("==", a, b)) }

// Compare is a op b, for comparisons, "in" and "is". An object may give something other than a bool.
func (t *Thread) Compare(op string, a, b Value) Value {
	switch op {
	case "is", "is not":
		return identical(a, b) == (op == "is")
	case "in", "not in":
		return t.Contains(b, a) == (op == "in")
	}
	if order, ok := order(a, b); ok {
		return holds(op, order)
	}
	mirror := strings.Map(func(r rune) rune {
		if r == '<' || r == '>' {
			return '<' + '>' - r
		}
		return r
	}, op)
	if result, ok := t.overloaded(a, operatorName(op), b, operatorName(mirror)); ok {
		return result
	}
	if op == "!=" {
		return !t.Equal(a, b)
	}
	defer t.Nest()()
	if result, ok := t.compareCollections(op, a, b); ok {
		return result
	}
	if op != "==" {
		Raise(TypeError, "'%s' not supported between instances of '%s' and '%s'", op, TypeOf(a).Name, TypeOf(b).Name)
	}
	return identical(a, b)
}

func order(a, b Value) (int, bool) {
	switch x := a.(type) {
	case int64:
		if y, ok := b.(int64); ok {
			return cmp.Compare(x, y), true
		}
	case string:
		y, ok := b.(string)
		return cmp.Compare(x, y), ok
	case Bytes:
		y, ok := b.(Bytes)
		return cmp.Compare(x, y), ok
	case Date:
		y, ok := b.(Date)
		return x.Compare(y.Time), ok
	case DateTime:
		y, ok := b.(DateTime)
		return x.Time.Compare(y.Time), ok && (x.Zone == nil) == (y.Zone == nil)
	case TimeDelta:
		y, ok := b.(TimeDelta)
		return cmp.Compare(x, y), ok
	}
	return compareNumbers(a, b)
}

func holds(op string, order int) bool {
	switch {
	case op == "!=":
		return order != 0
	case order == 0:
		return strings.HasSuffix(op, "=")
	}
	return order == -1 && op[0] == '<' || order == 1 && op[0] == '>'
}

func (t *Thread) compareCollections(op string, a, b Value) (result, ok bool) {
	switch x := a.(type) {
	case Tuple, *List:
		if TypeOf(a) != TypeOf(b) {
			return false, false
		}
		left, _ := sequence(a)
		right, _ := sequence(b)
		for i := range min(len(left), len(right)) {
			if t.step(); !t.same(left[i], right[i]) {
				return op != "==" && t.Truth(t.Compare(op, left[i], right[i])), true
			}
		}
		return holds(op, cmp.Compare(len(left), len(right))), true
	case *Dict:
		y, ok := b.(*Dict)
		if !ok || op != "==" {
			return false, false
		}
		for key, v := range x.All() {
			if other, ok := y.Get(key); !ok || !t.same(v, other) {
				return false, true
			}
		}
		return x.Len() == y.Len(), true
	case *Set, view:
		if TypeOf(b) != SetType && TypeOf(b) != viewType {
			return false, false
		}
		left, right := t.setOf(a), t.setOf(b)
		if !left.within(right) && !right.within(left) {
			return false, true
		}
		return holds(op, cmp.Compare(left.members.Len(), right.members.Len())), true
	}
	return false, false
}

// same is how collections compare their items.
func (t *Thread) same(a, b Value) bool { return identical(a, b) || t.Equal(a, b) }

func identical(a, b Value) bool {
	if x, ok := a.(Tuple); ok {
		y, ok := b.(Tuple)
		return ok && len(x) == len(y) && (len(x) == 0 || &x[0] == &y[0])
	}
	return a == nil && b == nil || a != nil && reflect.ValueOf(a).Comparable() && a == b
}

func abs(c *Call) Value {
	x := c.Arg("x")
	if f, ok := x.(float64); ok {
		return math.Abs(f)
	}
	if method, ok := c.special(x, "__abs__"); ok {
		return c.Invoke(method)
	}
	if c.Truth(c.Compare("<", x, int64(0))) {
		return c.Unary("-", x)
	}
	return number(x)
}
