package sqldb

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/diag"
)

// Texts runs a query with a small result, and spells its values. Null is empty.
func Texts(ctx context.Context, session Session, query string) (rows [][]string, err error) {
	err = session.Query(ctx, query, func(result data.Source) error {
		_, err := data.Transfer(ctx, result, data.Visitor(func(batch data.Batch) error {
			for i := range batch.Rows {
				row := make([]string, len(batch.Columns))
				for j, c := range batch.Columns {
					if !c.IsNull(i) {
						row[j] = string(value.AppendText(nil, c, i))
					}
				}
				rows = append(rows, row)
			}
			return nil
		}), 1)
		return err
	})
	return rows, err
}

// Ask is Texts for a query about a table. In that, {database} and {table}, which is the name in full, are quoted
// as names. The literals are {'database'}, {'schema'}, {'table'} and {'qualified'}, which holds {table}.
func (d *Dialect) Ask(ctx context.Context, session Session, template string, about Name) ([][]string, error) {
	return Texts(ctx, session, d.on(template, about, "database", d.Quote(about.Database), "'database'", d.Literal(about.Database),
		"'schema'", d.Literal(about.Schema), "'table'", d.Literal(about.Table), "'qualified'", d.Literal(d.Spell(about))))
}

func (db *database) names(ctx context.Context, template string, about Name) ([]string, error) {
	rows, err := db.Ask(ctx, db.session, template, about)
	return slices.Concat(rows...), err
}

func (db *database) row(ctx context.Context, query string) ([]string, error) {
	rows, err := Texts(ctx, db.session, query)
	if err != nil {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, fmt.Errorf("%s gave %s where one is expected", db.Name, diag.Count(len(rows), "row"))
	}
	return rows[0], nil
}

func (db *database) numbers(ctx context.Context, query string) ([]int64, error) {
	row, err := db.row(ctx, query)
	if err != nil {
		return nil, err
	}
	numbers := make([]int64, len(row))
	for i, text := range row {
		if numbers[i], err = number(text); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

// number reads a count, which some databases give as a decimal or a double.
func number(text string) (int64, error) {
	n, err := strconv.ParseFloat(text, 64)
	return int64(n), err
}

// IntOr reads a size that a catalog gives, or may leave null.
func IntOr(text string, null int) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	return null
}
