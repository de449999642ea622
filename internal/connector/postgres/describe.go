package postgres

import (
	"context"
	"encoding/json"
	"slices"

	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
	"tarn/internal/diag"
)

// describe follows each column's type through domains and one level of array.
const describe = `WITH RECURSIVE walk AS (
	SELECT attnum, atttypid AS type, atttypmod AS modifier, 0::oid AS item, attnotnull AS required, false AS filled, 0 AS depth
	FROM pg_attribute WHERE attrelid = {'qualified'}::regclass AND attnum > 0 AND NOT attisdropped
	UNION ALL
	SELECT attnum, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, greatest(modifier, typtypmod), CASE typtype WHEN 'd' THEN item ELSE typelem END,
		required OR item = 0 AND typnotnull, filled OR typdefault IS NOT NULL, depth + 1
	FROM walk JOIN pg_type t ON t.oid = type WHERE typtype = 'd' OR typinput = 'array_in'::regproc AND item = 0)
SELECT DISTINCT ON (a.attnum) json_build_object(
	'Name', attname, 'SQL', format_type(atttypid, atttypmod), 'OID', type::bigint, 'Item', item::bigint, 'Modifier', modifier, 'Required', required,
	'Optional', filled OR atthasdef OR attidentity <> '', 'Computed', attgenerated <> '',
	'Serial', attidentity <> '' OR coalesce(pg_get_expr(adbin, adrelid) ~ 'nextval\(|uuid', false),
	'Labels', (SELECT json_agg(enumlabel) FROM pg_enum WHERE enumtypid = type))
FROM walk JOIN pg_attribute a ON attrelid = {'qualified'}::regclass AND a.attnum = walk.attnum LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = a.attnum
ORDER BY a.attnum, depth DESC`

type attribute struct {
	Name, SQL                            string
	OID, Item                            uint32
	Modifier                             int
	Required, Optional, Computed, Serial bool
	Labels                               []string
}

func (s *session) Describe(ctx context.Context, table sqldb.Name) (columns []sqldb.Column, err error) {
	rows, err := s.dialect.Ask(ctx, s, describe, table)
	for _, row := range rows {
		var a attribute
		if err := json.Unmarshal([]byte(row[0]), &a); err != nil {
			return nil, err
		}
		columns = append(columns, a.column())
	}
	return columns, err
}

func (a attribute) column() sqldb.Column {
	c, w := a.item()
	c.Name, c.SQL, c.Optional, c.Computed, c.Serial = a.Name, a.SQL, a.Optional, a.Computed, a.Serial
	if w.array, w.itemOID = a.Item != 0, a.Item; w.array {
		if c.Type == nil {
			c.Type, c.Read = new(data.String.Type()), "text"
		}
		if c.Type, c.Takes = new(data.ListOf(*c.Type)), nil; w.via != "" {
			w.via, w.itemOID = w.via+"[]", w.oid
		}
		for i, rule := range c.Rules {
			c.Rules[i] = sqldb.Within(rule)
		}
		if c.Read != "" {
			c.Read += "[]"
		}
	}
	if c.Native = w; c.Read != "" {
		c.Read = "{a}::" + c.Read
	}
	if a.Required {
		c.Rules = append(c.Rules, sqldb.NotNull)
	}
	return c
}

// item describes the column's values, or an array's items. Read is only the type that they are read as.
func (a attribute) item() (c sqldb.Column, w wire) {
	const asText = "{a}::text IS DISTINCT FROM {b}::text"
	b, known := findBuiltin(func(b builtin) bool { return b.oid == a.OID })
	c.Type, c.Rules, w.oid = &b.t, rulesOf(a.OID, a.Modifier), a.OID
	switch {
	case a.OID == oidNumeric:
		return numericColumn(a.Modifier), w
	case a.OID == oidMoney:
		c.Type, c.Read, w = new(data.DecimalOf(19, 2)), "numeric", wire{oid: oidNumeric, via: "numeric"}
	case a.OID == oidJSON || a.OID == oidJSONB:
		c.Type, c.Takes, c.Read, c.Distinct = nil, func(data.Type) bool { return true }, "text", asText
	case a.OID == oidUUID:
		c.Read = "text"
	case a.Labels != nil:
		c.Read, w.oid = "text", oidText
		c.Rules = []sqldb.Rule{sqldb.UnlessText("is none of "+diag.List(a.Labels), func(text []byte) bool { return slices.Contains(a.Labels, string(text)) })}
	case !known:
		c.Read, c.Distinct, c.Rules, w = "text", asText, []sqldb.Rule{sqldb.NoNUL}, wire{oid: oidText, via: "text"}
	}
	return c, w
}
