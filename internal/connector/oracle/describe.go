package oracle

import (
	"context"

	"tarn/internal/connector/sqldb"
)

// usualCollation follows the session, which compares bytes.
const usualCollation = "USING_NLS_COMP"

func (s *session) Describe(ctx context.Context, table sqldb.Name) ([]sqldb.Column, error) {
	rows, err := s.dialect.Ask(ctx, s, "SELECT column_name, nullable, default_length, identity_column, virtual_column, "+
		"data_type, data_length, char_used, char_length, data_precision, data_scale, collation "+
		"FROM all_tab_cols WHERE owner = {'schema'} AND table_name = {'table'} AND user_generated = 'YES' ORDER BY column_id", table)
	if err != nil {
		return nil, err
	}
	columns := make([]sqldb.Column, len(rows))
	for i, row := range rows {
		d := declared{kind: row[5], bytes: sqldb.IntOr(row[6], 0), precision: sqldb.IntOr(row[9], 0), scale: sqldb.IntOr(row[10], noScale)}
		if row[7] == "C" {
			d.chars = sqldb.IntOr(row[8], 0)
		}
		c := s.column(d)
		c.Name, c.Serial, c.Computed = row[0], row[3] == "YES", row[4] == "YES"
		if c.Optional = row[2] != "" || c.Serial || c.Computed; row[1] == "N" {
			c.Rules = append(c.Rules, sqldb.NotNull, sqldb.NotEmpty)
		}
		// The stage gets the collation too, since Oracle refuses to compare columns of two.
		if collation := row[11]; collation != "" && collation != usualCollation {
			c.SQL += " COLLATE " + collation
			c.Exact, c.Distinct = "{a} COLLATE BINARY", "{a} COLLATE BINARY <> {b} COLLATE BINARY OR "+sqldb.OneIsNull
		}
		columns[i] = c
	}
	return columns, nil
}
