// Package types is the types of SQL values. There are more than tarn stores, so
// each has a stored type, which is how DuckDB and kernels hold its values.
package types

import (
	"slices"
	"strconv"

	"tarn/internal/data"
	"tarn/internal/duck/syntax"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds, and how those are stored that data has no kind for.
const (
	Null Kind = iota // of a bare NULL; stored as an int
	Boolean
	TinyInt
	SmallInt
	Int
	BigInt
	Float
	Double
	Decimal
	String
	Char // a string, padded to its length
	Binary
	JSON // a string
	Date
	Time
	Timestamp // with no zone; the session's zone is always UTC
	Zoned     // a timestamp, in UTC; its zone is part of its type
	YearMonth // an interval: an int of months
	DayTime   // an interval: a bigint of microseconds
	Array
	Map
	Struct
)

// IsInteger reports whether k is one of the four integer kinds.
func (k Kind) IsInteger() bool { return TinyInt <= k && k <= BigInt }

// IsFloating reports whether k is Float or Double.
func (k Kind) IsFloating() bool { return k == Float || k == Double }

// IsNumber reports whether k is an integer, floating-point or decimal kind.
func (k Kind) IsNumber() bool { return TinyInt <= k && k <= Decimal }

// IsText reports whether k is String or Char.
func (k Kind) IsText() bool { return k == String || k == Char }

// IsTemporal reports whether k is a date, a time or a timestamp.
func (k Kind) IsTemporal() bool { return Date <= k && k <= Zoned }

// IsInterval reports whether k is one of the two interval kinds.
func (k Kind) IsInterval() bool { return k == YearMonth || k == DayTime }

// IsNested reports whether values of k hold other values.
func (k Kind) IsNested() bool { return k >= Array }

// Type is the type of an expression.
type Type struct {
	Kind Kind
	// Precision is the digits of a Decimal, or those after the second of a time or timestamp.
	Precision, Scale int
	// Length is that of a Char, or of a String that is Bounded.
	Length  int
	Bounded bool
	Zone    string  // of a Zoned; empty for UTC
	Units   string  // in Hive: an interval's, such as "day to second"; "ntz" of a timestamp_ntz; "calendar" of make_interval's struct
	Fields  []Field // an Array's item, a Map's key and value, or a Struct's fields
}

// Field is a part of a nested type, or a column. A row's fields may have no names.
type Field struct {
	Name string
	Type Type
}

// Type returns the usual type of kind k: for times, that is to the microsecond.
func (k Kind) Type() Type {
	if k.IsTemporal() && k != Date {
		return Type{Kind: k, Precision: 6}
	}
	return Type{Kind: k}
}

// DecimalOf returns decimal(precision,scale).
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: precision, Scale: scale}
}

// VarcharOf returns varchar(length).
func VarcharOf(length int) Type { return Type{Kind: String, Length: length, Bounded: true} }

// ArrayOf returns array<item>.
func ArrayOf(item Type) Type { return Type{Kind: Array, Fields: []Field{{"element", item}}} }

// MapOf returns map<key,value>.
func MapOf(key, value Type) Type {
	return Type{Kind: Map, Fields: []Field{{"key", key}, {"value", value}}}
}

// StructOf returns struct<fields>.
func StructOf(fields ...Field) Type { return Type{Kind: Struct, Fields: fields} }

// Item is the type of an Array's items.
func (t Type) Item() Type { return t.Fields[0].Type }

// Key is the type of a Map's keys.
func (t Type) Key() Type { return t.Fields[0].Type }

// Value is the type of a Map's values.
func (t Type) Value() Type { return t.Fields[1].Type }

// Equal reports whether t and u are the same type, field names included.
func (t Type) Equal(u Type) bool {
	return t.Kind == u.Kind && t.Precision == u.Precision && t.Scale == u.Scale &&
		t.Length == u.Length && t.Bounded == u.Bounded && t.Zone == u.Zone && t.Units == u.Units &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// Has reports whether t, or any type within it, passes the test.
func (t Type) Has(test func(Type) bool) bool {
	return test(t) || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.Has(test) })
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

// Bits is the width of an integer kind.
func (k Kind) Bits() int { return 8 << (k - TinyInt) }

// CharOf returns char(length).
func CharOf(length int) Type { return Type{Kind: Char, Length: length} }

var storedKinds = [...]data.Kind{
	Null: data.Int, Boolean: data.Boolean, TinyInt: data.TinyInt, SmallInt: data.SmallInt, Int: data.Int, BigInt: data.BigInt,
	Float: data.Float, Double: data.Double, Decimal: data.Decimal,
	String: data.String, Char: data.String, Binary: data.Binary, JSON: data.String,
	Date: data.Date, Time: data.Time, Timestamp: data.Timestamp, Zoned: data.Timestamp,
	YearMonth: data.Int, DayTime: data.BigInt, Array: data.List, Map: data.Map, Struct: data.Struct,
}

// Stored is how values of the type are held while a query runs. Times are in microseconds, with no zone.
func (t Type) Stored() data.Type {
	if t.Kind == Decimal {
		return data.DecimalOf(t.Precision, t.Scale)
	}
	stored := storedKinds[t.Kind].Type()
	for i, f := range t.Fields {
		stored.Fields = append(stored.Fields, data.Field{Name: t.StoredName(i), Type: f.Type.Stored()})
	}
	return stored
}

// Duck spells the stored type for DuckDB.
func (t Type) Duck() string { return syntax.Type(t.Stored()) }

// StoredName is the name that field i is held under: its own, unless it has none or shares it.
func (t Type) StoredName(i int) string {
	name := t.Fields[i].Name
	if name == "" || slices.ContainsFunc(t.Fields[:i], func(f Field) bool { return data.Fold(f.Name) == data.Fold(name) }) {
		return "field" + strconv.Itoa(i)
	}
	return name
}

// Of returns the type of values that a file stores as t.
func Of(t data.Type) Type {
	of := Kind(slices.Index(storedKinds[Boolean:], t.Kind) + int(Boolean)).Type()
	if t.Kind == data.Decimal {
		of = DecimalOf(int(t.Precision), int(t.Scale))
	} else if t.Zoned {
		of.Kind = Zoned
	}
	for _, f := range t.Fields {
		of.Fields = append(of.Fields, Field{f.Name, Of(f.Type)})
	}
	return of
}

// Digits is the most digits that an integer or decimal of type t has before the point.
func (t Type) Digits() int {
	if t.Kind.IsInteger() {
		return [...]int{3, 5, 10, 19}[t.Kind-TinyInt]
	}
	return t.Precision - t.Scale
}
