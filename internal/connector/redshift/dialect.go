package redshift

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tarn/internal/connector/sqldb"
	"tarn/internal/connector/warehouse"
	"tarn/internal/data"
	"tarn/internal/diag"
)

// Redshift's limits.
const (
	maxVarchar = 65_535 // bytes
	maxVarbyte = 1_024_000
	maxScale   = 37
	maxName    = 127 // bytes
)

const wideText = "VARCHAR(65535)"

func newDialect(parameters map[string]string) (sqldb.Dialect, error) {
	d, err := warehouse.Dialect(parameters)
	d.Name, d.TransactionalDDL, d.MaxName, d.Fold, d.Column = "Redshift", true, maxName, fold, newColumn
	d.Version = "SELECT VERSION()"
	d.Schemas = "SELECT nspname FROM pg_namespace"
	d.Tables = "SELECT table_name FROM svv_tables WHERE table_catalog = {'database'} AND table_schema = {'schema'}"
	d.LockLedger = "LOCK {table}"
	d.Assert = "SELECT 1 / CASE WHEN {condition} THEN 1 ELSE 0 END"
	d.Distinct = "{a} <> {b} OR " + sqldb.OneIsNull
	d.Instant = "CAST('{text}+00' AS TIMESTAMPTZ)"
	return d, err
}

// fold is what Redshift makes of a name, even in quotes.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToLower(r)
		}
		return r
	}, name)
}

// kind is a type as svv_columns describes it.
type kind struct {
	name                     string
	length, precision, scale int
}

func newColumn(t data.Type) (sqldb.Column, error) {
	k := kind{precision: int(t.Precision), scale: int(t.Scale)}
	switch {
	case t.Kind == data.String: // the widest, so that the rows of later loads fit too
		k.name, k.length = "character varying", maxVarchar
	case t.Kind == data.Binary:
		k.name, k.length = "binary varying", maxVarbyte
	case t.Kind.IsNested():
		c := kind{name: "super"}.column()
		c.Rules = []sqldb.Rule{sqldb.MaxBytes(maxVarchar), sqldb.Within(sqldb.NoNUL)}
		return c, nil
	case t.Scale > maxScale:
		return sqldb.Column{}, diag.New("Redshift holds at most %d digits after the point", maxScale).Try("use --cast")
	case t.Zoned:
		k.name = "timestamp with time zone"
	default:
		k.name = map[data.Kind]string{
			data.Boolean: "boolean", data.TinyInt: "smallint", data.SmallInt: "smallint", data.Int: "integer", data.BigInt: "bigint",
			data.Float: "real", data.Double: "double precision", data.Decimal: "numeric",
			data.Date: "date", data.Time: "time without time zone", data.Timestamp: "timestamp without time zone",
		}[t.Kind]
	}
	c := k.column()
	if t.Nanos {
		c.Rules = append(c.Rules, sqldb.Fraction(6))
	}
	return c, nil
}

// column says how values of the type are checked, staged and read.
func (k kind) column() sqldb.Column {
	c := sqldb.Column{SQL: strings.ToUpper(k.name)}
	form := func(t data.Kind, sql, cast string) { c.Native = warehouse.Form{Type: t.Type(), SQL: sql, Cast: cast} }
	t := data.String.Type()
	switch k.name {
	case "character varying", "character":
		c.SQL = fmt.Sprintf("VARCHAR(%d)", k.length)
		form(data.String, c.SQL, "")
		c.Rules = []sqldb.Rule{sqldb.MaxBytes(k.length), sqldb.NoNUL}
		if k.name == "character" {
			c.Read, c.SQL, c.Rules = "CAST({a} AS "+c.SQL+")", c.SQL[len("VAR"):], append(c.Rules, sqldb.UnlessText("has a character of several bytes, which a CHAR column cannot hold", isASCII))
		} else { // comparisons overlook spaces at the end
			c.Distinct = "{a} <> {b} OR OCTET_LENGTH({a}) <> OCTET_LENGTH({b}) OR " + sqldb.OneIsNull
			c.Exact = "({a} || '.')"
		}
	case "binary varying":
		t, c.SQL, c.Read = data.Binary.Type(), fmt.Sprintf("VARBYTE(%d)", k.length), "TO_HEX({a})"
		c.Rules = []sqldb.Rule{sqldb.MaxBytes(k.length)}
	case "super":
		form(data.String, wideText, "JSON_PARSE({a})")
		c.Rules = []sqldb.Rule{sqldb.MaxBytes(maxVarchar), warehouse.JSON("")}
		c.Read, c.Distinct = "JSON_SERIALIZE({a})", "JSON_SERIALIZE({a}) <> JSON_SERIALIZE({b}) OR "+sqldb.OneIsNull
	case "smallint":
		t = data.SmallInt.Type()
		form(data.Int, "INTEGER", "")
	case "numeric":
		t, c.SQL = data.DecimalOf(k.precision, k.scale), fmt.Sprintf("NUMERIC(%d,%d)", k.precision, k.scale)
	case "time without time zone": // which Redshift's Parquet lacks
		t, c.SQL, c.Read = data.Time.Type(), "TIME", "CAST({a} AS VARCHAR(32))"
		form(data.String, "VARCHAR(32)", "CAST({a} AS TIME)")
	case "timestamp without time zone":
		t, c.SQL = data.Timestamp.Type(), "TIMESTAMP"
		form(data.Timestamp, c.SQL, "")
	case "timestamp with time zone": // the files have no zone, and the session's must not matter
		t, c.SQL, c.Read = data.Type{Kind: data.Timestamp, Zoned: true}, "TIMESTAMPTZ", "{a} AT TIME ZONE 'UTC'"
		form(data.Timestamp, "TIMESTAMP", c.Read)
	default:
		plain, ok := map[string]data.Kind{
			"boolean": data.Boolean, "integer": data.Int, "bigint": data.BigInt, "real": data.Float, "double precision": data.Double, "date": data.Date,
		}[k.name]
		if !ok { // it can be read, and not loaded
			c.Read = "CAST({a} AS " + wideText + ")"
			return c
		}
		t = plain.Type()
	}
	if c.Type = &t; c.Native == nil {
		c.Native = warehouse.Form{Type: t, SQL: c.SQL}
	}
	if t.Kind == data.Date || t.Kind == data.Timestamp {
		c.Rules = append(c.Rules, sqldb.Years(-4712, 294276))
	}
	return c
}

func isASCII(text []byte) bool {
	return !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf })
}

func (s session) Describe(ctx context.Context, table sqldb.Name) (columns []sqldb.Column, err error) {
	rows, err := s.dialect.Ask(ctx, s, "SELECT column_name, data_type, character_maximum_length, numeric_precision, numeric_scale, is_nullable, column_default FROM svv_columns "+
		"WHERE table_catalog = {'database'} AND table_schema = {'schema'} AND table_name = {'table'} ORDER BY ordinal_position", table)
	for _, row := range rows {
		c := describedKind(row[1], row[2], row[3], row[4]).column()
		if row[5] == "NO" {
			c.Rules = append(c.Rules, sqldb.NotNull)
		}
		preset := row[6]
		c.Name, c.Optional = row[0], preset != ""
		c.Computed, c.Serial = strings.HasPrefix(preset, `"identity"(`), strings.HasPrefix(preset, "default_identity(")
		columns = append(columns, c)
	}
	if err == nil && columns == nil {
		err = diag.New("the user may see no column of %s", s.dialect.Spell(table)).Try("grant it SELECT")
	}
	return columns, err
}

// describedKind also knows the names that external tables have for types, and that views may lack sizes.
func describedKind(name, length, precision, scale string) kind {
	k := kind{name, sqldb.IntOr(length, 0), sqldb.IntOr(precision, 0), sqldb.IntOr(scale, 0)}
	if own, ok := map[string]string{
		"int": "integer", "float": "real", "double": "double precision", "decimal": "numeric", "timestamp": "timestamp without time zone",
	}[name]; ok {
		k.name = own
	}
	if k.name == "numeric" && k.precision <= 0 {
		k.name = "numeric of unknown size"
	}
	if k.length <= 0 {
		k.length = maxVarchar
	}
	return k
}
