// Package data is how rows travel: typed columns in batches, from a Source to
// a Sink, moved by Transfer.
package data

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds, with the Go type that a Column stores for each.
const (
	String    Kind = iota // UTF-8 bytes
	Binary                // bytes
	Boolean               // bool
	TinyInt               // int32
	SmallInt              // int32
	Int                   // int32
	BigInt                // int64
	Float                 // float32
	Double                // float64
	Decimal               // decimal128.Num, unscaled
	Date                  // int32, days since 1970
	Time                  // int64, ticks since midnight
	Timestamp             // int64, ticks since 1970
	List                  // one child
	Map                   // two children: keys, which are never null, and values
	Struct                // a child for each field
)

// Limits on types, past which input is refused.
const (
	MaxPrecision = 38 // digits of a decimal
	MaxDepth     = 64 // levels of nesting
	MaxColumns   = 20_000
)

var kinds = [...]struct {
	name  string
	width int
}{
	String: {"string", 0}, Binary: {"binary", 0}, Boolean: {"boolean", 1},
	TinyInt: {"tinyint", 4}, SmallInt: {"smallint", 4}, Int: {"int", 4}, BigInt: {"bigint", 8},
	Float: {"float", 4}, Double: {"double", 8}, Decimal: {"decimal", 16},
	Date: {"date", 4}, Time: {"time", 8}, Timestamp: {"timestamp", 8},
	List: {"array", 0}, Map: {"map", 0}, Struct: {"struct", 0},
}

func (k Kind) String() string { return kinds[k].name }

// Width is the size of a value in bytes, or 0 if it varies.
func (k Kind) Width() int { return kinds[k].width }

// IsInteger reports whether k is one of the four integer kinds.
func (k Kind) IsInteger() bool { return TinyInt <= k && k <= BigInt }

// MaxInteger is the greatest value of a kind that IsInteger.
func (k Kind) MaxInteger() int64 {
	return [...]int64{math.MaxInt8, math.MaxInt16, math.MaxInt32, math.MaxInt64}[k-TinyInt]
}

// IsNumber reports whether k is an integer, floating-point or decimal kind.
func (k Kind) IsNumber() bool { return TinyInt <= k && k <= Decimal }

// IsNested reports whether values of k hold other values.
func (k Kind) IsNested() bool { return k >= List }

// Type is a column's type. Every value of every type may be null.
type Type struct {
	Kind             Kind
	Precision, Scale uint8  // of a Decimal
	Nanos            bool   // a Time or Timestamp ticks in nanoseconds, not microseconds
	Zoned            bool   // a Timestamp is an instant, held in UTC
	Fields           Schema // of a nested type
}

// Type returns the type of kind k that has no parameters.
func (k Kind) Type() Type { return Type{Kind: k} }

// DecimalOf returns the type decimal(precision,scale).
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: uint8(precision), Scale: uint8(scale)}
}

// ListOf returns the type array<item>.
func ListOf(item Type) Type { return Type{Kind: List, Fields: Schema{{"element", item}}} }

// MapOf returns the type map<key,value>.
func MapOf(key, value Type) Type {
	return Type{Kind: Map, Fields: Schema{{"key", key}, {"value", value}}}
}

// StructOf returns the type struct<fields>.
func StructOf(fields ...Field) Type { return Type{Kind: Struct, Fields: fields} }

// TicksPerSecond is the resolution of a Time or Timestamp.
func (t Type) TicksPerSecond() int64 {
	if t.Nanos {
		return 1e9
	}
	return 1e6
}

// Rewrite returns t with change applied to each type within it that is not nested.
func (t Type) Rewrite(change func(Type) Type) Type {
	if !t.Kind.IsNested() {
		return change(t)
	}
	t.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		t.Fields[i].Type = f.Type.Rewrite(change)
	}
	return t
}

// WithoutZones returns t with every timestamp in it as one that has no zone.
func (t Type) WithoutZones() Type {
	return t.Rewrite(func(t Type) Type { t.Zoned = false; return t })
}

// Equal reports whether t and u are the same type, field names included.
func (t Type) Equal(u Type) bool {
	return t.Kind == u.Kind && t.Precision == u.Precision && t.Scale == u.Scale &&
		t.Nanos == u.Nanos && t.Zoned == u.Zoned && t.Fields.Equal(u.Fields)
}

// String spells the type as Hive does, in a form that ParseType reads.
func (t Type) String() string {
	name := t.Kind.String()
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case List:
		return fmt.Sprintf("array<%s>", t.Fields[0].Type)
	case Map:
		return fmt.Sprintf("map<%s,%s>", t.Fields[0].Type, t.Fields[1].Type)
	case Struct:
		return fmt.Sprintf("struct<%s>", t.Fields)
	}
	if t.Zoned {
		name += "tz"
	}
	if t.Nanos {
		name += "(9)"
	}
	return name
}

// Field is a named column, or a part of a nested type.
type Field struct {
	Name string
	Type Type
}

// Schema is the columns of a table, in order.
type Schema []Field

// Fold returns the form in which names that differ only by case are equal.
func Fold(name string) string { return strings.ToLower(name) }

// Index finds a field by its name in any letter case, or returns -1.
func (s Schema) Index(name string) int {
	name = Fold(name)
	return slices.IndexFunc(s, func(f Field) bool { return Fold(f.Name) == name })
}

// Names lists the fields' names.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, f := range s {
		names[i] = f.Name
	}
	return names
}

// Pick returns the fields at some indexes.
func (s Schema) Pick(indexes []int) Schema {
	picked := make(Schema, len(indexes))
	for i, at := range indexes {
		picked[i] = s[at]
	}
	return picked
}

// Equal reports whether s and other have the same names and types in the same order.
func (s Schema) Equal(other Schema) bool {
	return slices.EqualFunc(s, other, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

func (s Schema) String() string {
	parts := make([]string, len(s))
	for i, f := range s {
		name := f.Name
		if name == "" || strings.ContainsFunc(name, endsWord) {
			name = "`" + strings.ReplaceAll(name, "`", "``") + "`"
		}
		parts[i] = name + ":" + f.Type.String()
	}
	return strings.Join(parts, ",")
}
