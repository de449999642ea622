package duckdb

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
)

func (s *session) Describe(ctx context.Context, table sqldb.Name) ([]sqldb.Column, error) {
	r, err := s.conn.Query(ctx, "SELECT * FROM "+dialect().Spell(table)+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	schema := r.Schema()
	r.Close()
	rows, err := dialect().Ask(ctx, s, `SELECT data_type, is_nullable, column_default, is_generated FROM duckdb_columns()
		WHERE database_name = {'database'} AND schema_name = {'schema'} AND table_name = {'table'} ORDER BY column_index`, table)
	if err != nil {
		return nil, err
	}
	if len(rows) != len(schema) {
		return nil, errors.New("the table's columns changed while they were being read")
	}
	columns := make([]sqldb.Column, len(rows))
	for i, row := range rows {
		c, t := &columns[i], schema[i].Type
		c.Name, c.Type, c.SQL, c.Rules = schema[i].Name, &t, row[0], append(rulesFor(t), narrowing(row[0])...)
		c.Computed, c.Serial = row[3] == "true", strings.Contains(row[2], "nextval(") || strings.Contains(row[2], "uuid")
		if c.Optional = row[2] != "" || c.Computed; row[1] == "false" {
			c.Rules = append(c.Rules, sqldb.NotNull)
		}
	}
	return columns, nil
}

// narrowing returns the rules of a type that tarn reads as a wider one.
func narrowing(sql string) []sqldb.Rule {
	switch strings.TrimRight(sql, "[]") {
	case "TIMESTAMP_S":
		return []sqldb.Rule{sqldb.Within(sqldb.Fraction(0))}
	case "TIMESTAMP_MS":
		return []sqldb.Rule{sqldb.Within(sqldb.Fraction(3))}
	case "UTINYINT":
		return []sqldb.Rule{sqldb.Within(sqldb.Between(0, 1<<8-1))}
	case "USMALLINT":
		return []sqldb.Rule{sqldb.Within(sqldb.Between(0, 1<<16-1))}
	case "UINTEGER":
		return []sqldb.Rule{sqldb.Within(sqldb.Between(0, 1<<32-1))}
	}
	return nil
}

func rulesFor(t data.Type) []sqldb.Rule {
	if t.Kind == data.Date || t.Kind == data.Timestamp || slices.ContainsFunc(t.Fields, func(f data.Field) bool { return rulesFor(f.Type) != nil }) {
		return []sqldb.Rule{sqldb.Within(notInfinity)}
	}
	return nil
}

// notInfinity refuses the two extreme values that DuckDB sets aside.
func notInfinity(c *data.Column, bad func(int, string)) {
	const reason = "is what DuckDB takes for infinity"
	switch c.Type.Kind {
	case data.Date:
		sqldb.Refuse(c, bad, reason, func(v int32) bool { return max(v, -v) == 1<<31-1 })
	case data.Timestamp:
		sqldb.Refuse(c, bad, reason, func(v int64) bool { return max(v, -v) == 1<<63-1 })
	}
}
