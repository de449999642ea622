package python

import (
	"fmt"
	"math/big"

	"tarn/internal/gluescript/python/syntax"
)

// Value is a Python value; the package's comment lists its forms.
type Value = any

// Object is a value whose behaviour is in the members of its type.
type Object interface{ Type() *Type }

// Keyed is an Object that stands for another value in dicts and sets. Other objects are keys by their identity.
type Keyed interface{ Key() Value }

// Bytes is Python's bytes.
type Bytes string

// Tuple is Python's tuple.
type Tuple []Value

// List is Python's list.
type List struct{ Items []Value }

// NewList returns a list that owns items.
func NewList(items ...Value) *List { return &List{Items: items} }

// ListOf returns a list of Go values that are Python values too.
func ListOf[T any](items []T) *List {
	list := &List{Items: make([]Value, len(items))}
	for i, item := range items {
		list.Items[i] = normal(item)
	}
	return list
}

// Slice is what x[Low:High:Step] passes to __getitem__.
type Slice struct{ Low, High, Step Value }

// Range is Python's range.
type Range struct{ Start, Stop, Step int64 }

func (r Range) len() int64 {
	if r.Step > 0 && r.Start < r.Stop {
		return (r.Stop-r.Start-1)/r.Step + 1
	}
	if r.Step < 0 && r.Start > r.Stop {
		return (r.Start-r.Stop-1)/-r.Step + 1
	}
	return 0
}

// NotImplemented is what an operator's member returns for an operand that it does not take.
type NotImplemented struct{}

// Iterator gives values once.
type Iterator struct {
	Name string
	Next func() (Value, bool)
}

// view is a dict's keys, values or items.
type view struct {
	dict *Dict
	of   string
}

// Instance is an object of a class that a script defined, or an exception.
type Instance struct {
	Class *Type
	Attrs *Dict
	// raised is how an exception last unwound.
	raised *Error
}

// NewInstance returns an object with no attributes.
func NewInstance(class *Type) *Instance { return &Instance{Class: class, Attrs: NewDict()} }

func (i *Instance) Type() *Type { return i.Class }

// The built-in types. Their members are in builtinMembers, since naming them here would make a cycle.
var (
	ObjectType    = &Type{Name: "object"}
	TypeType      = &Type{Name: "type"}
	NoneType      = &Type{Name: "NoneType"}
	IntType       = &Type{Name: "int"}
	BoolType      = &Type{Name: "bool", Base: IntType}
	FloatType     = &Type{Name: "float"}
	StrType       = &Type{Name: "str"}
	BytesType     = &Type{Name: "bytes"}
	TupleType     = &Type{Name: "tuple"}
	ListType      = &Type{Name: "list"}
	DictType      = &Type{Name: "dict"}
	SetType       = &Type{Name: "set"}
	RangeType     = &Type{Name: "range"}
	DateType      = &Type{Name: "date", Module: "datetime"}
	DateTimeType  = &Type{Name: "datetime", Module: "datetime", Base: DateType}
	TimeDeltaType = &Type{Name: "timedelta", Module: "datetime"}
	TimeZoneType  = &Type{Name: "timezone", Module: "datetime"}
	DecimalType   = &Type{Name: "Decimal", Module: "decimal"}

	sliceType    = &Type{Name: "slice"}
	viewType     = &Type{Name: "dict_view"}
	iteratorType = &Type{Name: "iterator"}
	functionType = &Type{Name: "function"}
	moduleType   = &Type{Name: "module"}
	propertyType = &Type{Name: "property"}
)

func builtinMembers(t *Type) []Member {
	switch t {
	case ObjectType:
		return objectMembers()
	case TypeType:
		return []Member{Func("__new__(x)", func(c *Call) Value { return TypeOf(c.Arg("x")) })}
	case IntType:
		return intMembers()
	case BoolType:
		return []Member{Func("__new__(x=False)", func(c *Call) Value { return c.Bool("x") })}
	case FloatType:
		return floatMembers()
	case StrType:
		return strMembers()
	case BytesType:
		return bytesMembers()
	case TupleType:
		return tupleMembers()
	case ListType:
		return listMembers()
	case DictType:
		return dictMembers()
	case SetType:
		return setMembers()
	case RangeType:
		return rangeMembers()
	case DateType:
		return dateMembers()
	case DateTimeType:
		return dateTimeMembers()
	case TimeDeltaType:
		return timeDeltaMembers()
	case TimeZoneType:
		return timeZoneMembers()
	case DecimalType:
		return decimalMembers()
	case propertyType:
		return propertyMembers()
	case BaseException:
		return exceptionMembers()
	}
	return nil
}

// TypeOf is Python's type(v).
func TypeOf(v Value) *Type {
	switch v := v.(type) {
	case nil:
		return NoneType
	case Object:
		return v.Type()
	case bool:
		return BoolType
	case int64, *big.Int:
		return IntType
	case float64:
		return FloatType
	case string:
		return StrType
	case Bytes:
		return BytesType
	case Tuple:
		return TupleType
	case *List:
		return ListType

	case *Set:
		return SetType
	case Range:
		return RangeType
	case Slice:
		return sliceType
	case view:
		return viewType
	case *Iterator:
		return iteratorType
	case *Function, *Builtin, *bound:
		return functionType
	case *Type:
		return TypeType
	case *module:
		return moduleType
	case NotImplemented, syntax.Ellipsis, *missing:
		return ObjectType
	}
	panic(fmt.Sprintf("python: a Go %T is not a value", v))
}

// normal lets members return the Go types that are handiest.
func normal(v Value) Value {
	switch v := v.(type) {
	case int:
		return int64(v)
	case []string:
		return ListOf(v)
	case []Value:
		return NewList(v...)
	case []byte:
		return Bytes(v)
	}
	return v
}
