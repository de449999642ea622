package postgres

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
)

// The numbers of the built-in types that have a binary form here.
const (
	oidBool        = 16
	oidBytea       = 17
	oidInt8        = 20
	oidInt2        = 21
	oidInt4        = 23
	oidText        = 25
	oidJSON        = 114
	oidFloat4      = 700
	oidFloat8      = 701
	oidMoney       = 790
	oidChar        = 1042
	oidVarchar     = 1043
	oidDate        = 1082
	oidTime        = 1083
	oidTimestamp   = 1114
	oidTimestampTZ = 1184
	oidNumeric     = 1700
	oidUUID        = 2950
	oidJSONB       = 3802
)

// wire is the binary form in which a column is loaded.
type wire struct {
	oid     uint32 // of the values, or of an array's items
	array   bool
	itemOID uint32 // by which an array names its items' type, which may be a domain or an enum
	via     string // if set, values are sent as this type and cast by the server
}

type builtin struct {
	oid uint32
	sql string
	t   data.Type
}

var builtins = [...]builtin{
	{oidText, "text", data.Type{Kind: data.String}},
	{oidVarchar, "varchar", data.Type{Kind: data.String}},
	{oidChar, "char", data.Type{Kind: data.String}},
	{oidUUID, "uuid", data.Type{Kind: data.String}},
	{oidJSON, "json", data.Type{Kind: data.String}},
	{oidJSONB, "jsonb", data.Type{Kind: data.String}},
	{oidBytea, "bytea", data.Type{Kind: data.Binary}},
	{oidBool, "boolean", data.Type{Kind: data.Boolean}},
	{oidInt2, "smallint", data.Type{Kind: data.SmallInt}},
	{oidInt2, "smallint", data.Type{Kind: data.TinyInt}},
	{oidInt4, "integer", data.Type{Kind: data.Int}},
	{oidInt8, "bigint", data.Type{Kind: data.BigInt}},
	{oidFloat4, "real", data.Type{Kind: data.Float}},
	{oidFloat8, "double precision", data.Type{Kind: data.Double}},
	{oidNumeric, "numeric", data.Type{Kind: data.Decimal}},
	{oidDate, "date", data.Type{Kind: data.Date}},
	{oidTime, "time", data.Type{Kind: data.Time}},
	{oidTimestamp, "timestamp", data.Type{Kind: data.Timestamp}},
	{oidTimestampTZ, "timestamptz", data.Type{Kind: data.Timestamp, Zoned: true}},
}

func findBuiltin(is func(builtin) bool) (builtin, bool) {
	if at := slices.IndexFunc(builtins[:], is); at >= 0 {
		return builtins[at], true
	}
	return builtin{}, false
}

// newColumn makes an array of a list of plain values, and jsonb of whatever else is nested.
func newColumn(t data.Type) (sqldb.Column, error) {
	item, suffix := t, ""
	if t.Kind == data.List {
		item, suffix = t.Fields[0].Type, "[]"
	}
	b, ok := findBuiltin(func(b builtin) bool { return b.t.Kind == item.Kind && b.t.Zoned == item.Zoned })
	if !ok {
		return sqldb.Column{SQL: "jsonb", Native: wire{oid: oidJSONB}, Rules: []sqldb.Rule{sqldb.Within(sqldb.NoNUL)}}, nil
	}
	if item.Kind == data.Decimal {
		b.sql = fmt.Sprintf("numeric(%d,%d)", item.Precision, item.Scale)
	}
	column := sqldb.Column{SQL: b.sql + suffix, Native: wire{oid: b.oid, array: suffix != "", itemOID: b.oid}}
	for _, rule := range rulesOf(b.oid, -1) {
		column.Rules = append(column.Rules, sqldb.Within(rule))
	}
	return column, nil
}

// rulesOf takes a type's modifier as the catalog stores it: -1 for none.
func rulesOf(oid uint32, modifier int) []sqldb.Rule {
	const header = 4 // is added to a length
	digits := 6
	if modifier >= 0 {
		digits = modifier
	}
	switch oid {
	case oidText, oidVarchar, oidChar:
		if modifier < 0 {
			return []sqldb.Rule{sqldb.NoNUL}
		}
		return []sqldb.Rule{sqldb.NoNUL, sqldb.MaxChars(modifier - header)}
	case oidDate:
		return []sqldb.Rule{sqldb.Years(-4712, 5874897)}
	case oidTime:
		return []sqldb.Rule{sqldb.Fraction(digits)}
	case oidTimestamp, oidTimestampTZ:
		return []sqldb.Rule{sqldb.Fraction(digits), sqldb.Years(-4712, 294276)}
	case oidUUID:
		return []sqldb.Rule{sqldb.UnlessText("is not a UUID", func(text []byte) bool { _, ok := parseUUID(text); return ok })}
	case oidJSON, oidJSONB:
		return []sqldb.Rule{sqldb.Within(sqldb.NoNUL), sqldb.UnlessText("is not JSON", json.Valid)}
	}
	return nil
}

// numericColumn has no Type where no decimal is the same.
func numericColumn(modifier int) (c sqldb.Column) {
	precision, scale := (modifier-4)>>16, ((modifier-4)&0x7ff^1024)-1024
	if modifier >= 0 && 0 <= scale && scale <= precision && precision <= data.MaxPrecision {
		c.Type = new(data.DecimalOf(precision, scale))
		return c
	}
	c.Takes = func(t data.Type) bool { return t.Kind.IsNumber() || t.Kind == data.String }
	c.Rules = []sqldb.Rule{sqldb.UnlessText("is not a number", func(text []byte) bool { _, ok := appendNumericText(nil, text); return ok })}
	if modifier >= 0 {
		c.Rules = append(c.Rules, sqldb.Digits(precision, scale))
	}
	return c
}

func parseUUID(text []byte) (id [16]byte, ok bool) {
	digits := 0
	for _, char := range bytes.TrimSuffix(bytes.TrimPrefix(text, []byte("{")), []byte("}")) {
		if char == '-' && digits%4 == 0 {
			continue
		}
		nibble, err := strconv.ParseUint(string(char), 16, 4)
		if err != nil || digits == 2*len(id) {
			return id, false
		}
		id[digits/2] = id[digits/2]<<4 | byte(nibble)
		digits++
	}
	return id, digits == 2*len(id)
}
