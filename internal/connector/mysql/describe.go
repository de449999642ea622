package mysql

import (
	"context"
	"slices"
	"strings"

	"tarn/internal/connector/sqldb"
	"tarn/internal/diag"
)

func (s *session) Describe(ctx context.Context, table sqldb.Name) ([]sqldb.Column, error) {
	unique, err := s.dialect.Ask(ctx, s, "SELECT column_name FROM information_schema.statistics WHERE table_schema = {'schema'} AND table_name = {'table'} AND non_unique = 0", table)
	if err != nil {
		return nil, err
	}
	rows, err := s.dialect.Ask(ctx, s, `SELECT column_name, is_nullable, COALESCE(column_default, 'NULL') <> 'NULL', extra,
		data_type, column_type, character_maximum_length, character_octet_length, numeric_precision, numeric_scale, datetime_precision,
		character_set_name, collation_name, column_comment
		FROM information_schema.columns WHERE table_schema = {'schema'} AND table_name = {'table'} ORDER BY ordinal_position`, table)
	if err != nil {
		return nil, err
	}
	columns := make([]sqldb.Column, len(rows))
	for i, row := range rows {
		name, nullable, hasDefault, extra := row[0], row[1] == "YES", row[2] == "1", strings.ToUpper(row[3])
		size := func(at int) int { return sqldb.IntOr(row[at], -1) }
		c := s.column(declared{
			kind: row[4], spelled: row[5], chars: size(6), bytes: size(7), precision: size(8), scale: size(9), fraction: sqldb.IntOr(row[10], 0),
			charset: row[11], collation: row[12], comment: row[13], unique: slices.Contains(slices.Concat(unique...), name),
		})
		c.Name, c.Serial = name, strings.Contains(extra, "AUTO_INCREMENT")
		c.Computed = strings.Contains(extra, "VIRTUAL GENERATED") || strings.Contains(extra, "STORED GENERATED")
		if c.Optional = hasDefault || c.Serial || c.Computed; !nullable {
			c.Rules = append(c.Rules, sqldb.NotNull)
		}
		columns[i] = c
	}
	return columns, nil
}

// Admit refuses a table whose change could not be undone.
func (s *session) Admit(ctx context.Context, table sqldb.Name) error {
	name := diag.Quote(table.Table)
	rows, err := s.dialect.Ask(ctx, s, `SELECT t.engine, e.transactions FROM information_schema.tables t
		LEFT JOIN information_schema.engines e ON e.engine = t.engine WHERE t.table_schema = {'schema'} AND t.table_name = {'table'}`, table)
	switch {
	case err != nil:
		return err
	case len(rows) == 0 || rows[0][0] == "":
		return diag.New("%s is a view, and tarn cannot tell whether a failed load of it could be undone", name).Try("load the table behind it")
	case rows[0][1] != "YES":
		return diag.New("%s has the engine %s, which cannot undo a failed load", name, rows[0][0]).Try("run ALTER TABLE %s ENGINE = InnoDB", quoteName(table.Table))
	}
	return nil
}
