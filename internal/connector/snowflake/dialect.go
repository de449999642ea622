package snowflake

import (
	"context"
	"fmt"
	"math"
	"strings"

	"tarn/internal/connector/sqldb"
	"tarn/internal/connector/warehouse"
	"tarn/internal/data"
	"tarn/internal/diag"
)

// Snowflake's limits.
const (
	maxScale  = 37
	maxText   = 16 << 20 // bytes in a VARCHAR or VARIANT of no stated size
	maxBinary = 8 << 20
)

const (
	microDigits  = 6
	nanoDigits   = 9
	bigIntDigits = 18 // that always fit
)

func newDialect(parameters map[string]string) (sqldb.Dialect, error) {
	d, err := warehouse.Dialect(parameters)
	d.Name, d.Plain, d.MaxName, d.Column = "Snowflake", strings.ToUpper, 255, newColumn
	d.Version = "SELECT 'Snowflake ' || CURRENT_VERSION()"
	d.Databases = "SELECT database_name FROM information_schema.databases"
	d.Schemas = "SELECT schema_name FROM {database}.information_schema.schemata"
	d.Tables = "SELECT table_name FROM {database}.information_schema.tables WHERE table_schema = {'schema'}"
	d.Begin = "BEGIN TRANSACTION"
	d.CreateStage = "CREATE TRANSIENT TABLE {table} ({columns})" // which is not kept, at a cost, once dropped
	d.CreateAs = "CREATE TRANSIENT TABLE {table} AS SELECT {values}"
	d.Rename = "ALTER TABLE {table} RENAME TO {qualified}" // a bare name would move it to the session's schema
	d.Timestamp, d.Instant = "CAST('{text}' AS TIMESTAMP_NTZ)", "CAST('{text}+00:00' AS TIMESTAMP_TZ)"
	d.Piece = 1 << 20
	return d, err
}

// kind is a type as DESCRIBE TABLE spells it. It is each column's Native.
type kind struct {
	name  string
	size  int // a length, the precision of a number, or the digits after the second
	scale int
}

func newColumn(t data.Type) (sqldb.Column, error) {
	var k kind
	if t.Nanos {
		k.size = nanoDigits
	} else if t.Kind == data.Time || t.Kind == data.Timestamp {
		k.size = microDigits
	}
	switch {
	case t.Kind.IsInteger(): // as Snowflake's own INT and BIGINT are
		k = kind{name: "NUMBER", size: data.MaxPrecision}
	case t.Scale > maxScale:
		return sqldb.Column{}, diag.New("Snowflake holds at most %d digits after the point", maxScale).Try("use --cast")
	case t.Kind == data.Decimal:
		k = kind{name: "NUMBER", size: int(t.Precision), scale: int(t.Scale)}
	case t.Kind.IsNested():
		c := kind{name: "VARIANT"}.column()
		c.Rules = []sqldb.Rule{sqldb.MaxBytes(maxText)}
		return c, nil
	case t.Zoned:
		k.name = "TIMESTAMP_TZ"
	default:
		k.name = map[data.Kind]string{
			data.String: "VARCHAR", data.Binary: "BINARY", data.Boolean: "BOOLEAN", data.Float: "FLOAT", data.Double: "FLOAT",
			data.Date: "DATE", data.Time: "TIME", data.Timestamp: "TIMESTAMP_NTZ",
		}[t.Kind]
	}
	c := k.column()
	if c.Takes != nil {
		c.Rules = nil // nanoseconds span fewer years than Snowflake does
	}
	return c, nil
}

func numberType(precision, scale int) data.Type {
	if scale == 0 && precision <= bigIntDigits {
		return data.BigInt.Type()
	}
	return data.DecimalOf(precision, scale)
}

func (k kind) isJSON() bool { return k.name == "VARIANT" || k.name == "OBJECT" || k.name == "ARRAY" }

// isFine reports whether it is a timestamp that no one type holds, having both nanoseconds and all years.
func (k kind) isFine() bool { return strings.HasPrefix(k.name, "TIMESTAMP") && k.size > microDigits }

func (k kind) isZoned() bool { return k.name == "TIMESTAMP_TZ" || k.name == "TIMESTAMP_LTZ" }

// column says how values of the type are checked and read.
func (k kind) column() sqldb.Column {
	c := sqldb.Column{SQL: k.name, Native: k}
	t := data.String.Type()
	switch k.name {
	case "VARCHAR":
		if c.Rules = []sqldb.Rule{sqldb.MaxBytes(max(k.size, maxText))}; k.size > 0 {
			c.SQL, c.Rules = fmt.Sprintf("VARCHAR(%d)", k.size), append(c.Rules, sqldb.MaxChars(k.size))
		}
	case "BINARY":
		if t, c.Rules = data.Binary.Type(), []sqldb.Rule{sqldb.MaxBytes(maxBinary)}; k.size > 0 {
			c.SQL, c.Rules = fmt.Sprintf("BINARY(%d)", k.size), []sqldb.Rule{sqldb.MaxBytes(k.size)}
		}
	case "NUMBER":
		if t, c.SQL = numberType(k.size, k.scale), fmt.Sprintf("NUMBER(%d,%d)", k.size, k.scale); t.Kind == data.BigInt {
			greatest := int64(math.Pow10(k.size)) - 1
			c.Rules = []sqldb.Rule{sqldb.Between(-greatest, greatest)}
		}
	case "FLOAT":
		t = data.Double.Type()
	case "BOOLEAN":
		t = data.Boolean.Type()
	case "DATE":
		t, c.Rules = data.Date.Type(), []sqldb.Rule{sqldb.Years(1, 9999)}
	case "TIME":
		t, c.SQL = data.Type{Kind: data.Time, Nanos: k.size > microDigits}, fmt.Sprintf("TIME(%d)", k.size)
		c.Rules = []sqldb.Rule{sqldb.Fraction(k.size)}
	case "TIMESTAMP_NTZ", "TIMESTAMP_TZ", "TIMESTAMP_LTZ":
		t, c.SQL = data.Type{Kind: data.Timestamp, Zoned: k.isZoned()}, fmt.Sprintf("%s(%d)", k.name, k.size)
		if c.Rules = []sqldb.Rule{sqldb.Years(1, 9999), sqldb.Fraction(k.size)}; k.isFine() {
			c.Takes = func(given data.Type) bool {
				return given.Kind == data.Date || given.Kind == data.String || given.Kind == data.Timestamp && (k.isZoned() || !given.Zoned)
			}
			c.Rules = append(c.Rules, onlyNullText)
			return c
		}
	case "VARIANT", "OBJECT", "ARRAY":
		c.Read = "TO_JSON({a})"
		c.Rules = []sqldb.Rule{sqldb.MaxBytes(maxText), warehouse.JSON(map[string]string{"OBJECT": "{", "ARRAY": "["}[k.name])}
	default: // it can be read, and not loaded
		c.Read = map[string]string{
			"GEOGRAPHY": "ST_ASEWKT({a})", "GEOMETRY": "ST_ASEWKT({a})",
			"VECTOR(...)": "TO_JSON(CAST({a} AS ARRAY))", "ARRAY(...)": "TO_JSON(CAST({a} AS ARRAY))",
			"MAP(...)": "TO_JSON(CAST({a} AS OBJECT))", "OBJECT(...)": "TO_JSON(CAST({a} AS OBJECT))",
		}[k.name]
		if c.Read == "" {
			c.Read = "TO_VARCHAR({a})"
		}
		return c
	}
	c.Type = &t
	return c
}

// onlyNullText lets a column of text pass for one of timestamps if it has no values to tell its type by.
func onlyNullText(c *data.Column, bad func(int, string)) {
	sqldb.UnlessText("is in a column that was read as text; give that a timestamp's type with --cast", func([]byte) bool { return false })(c, bad)
}

// Describe does not ask information_schema, which documents neither collations nor the digits of times.
func (s *session) Describe(ctx context.Context, table sqldb.Name) (columns []sqldb.Column, err error) {
	records, err := s.records(ctx, "DESCRIBE TABLE "+s.dialect.Spell(table))
	for _, record := range records {
		declared, collation, collated := strings.Cut(record["type"], " COLLATE ")
		c := parseKind(declared).column()
		if collated {
			c.SQL += " COLLATE " + collation
			c.Exact, c.Distinct = "COLLATE({a}, '')", "COLLATE({a}, '') IS DISTINCT FROM COLLATE({b}, '')"
		}
		if record["null?"] == "N" {
			c.Rules = append(c.Rules, sqldb.NotNull)
		}
		preset := record["default"]
		c.Name, c.Computed = record["name"], record["kind"] == "VIRTUAL"
		c.Optional, c.Serial = c.Computed || preset != "", strings.HasPrefix(preset, "IDENTITY") || strings.HasSuffix(preset, ".NEXTVAL")
		columns = append(columns, c)
	}
	return columns, err
}

// parseKind reads a type such as NUMBER(38,0). One such as ARRAY(INT), which has types for sizes, is of its own kind.
func parseKind(declared string) kind {
	name, sizes, sized := strings.Cut(declared, "(")
	k := kind{name: name}
	if n, _ := fmt.Sscanf(sizes, "%d,%d", &k.size, &k.scale); sized && n == 0 {
		k.name += "(...)"
	}
	return k
}
