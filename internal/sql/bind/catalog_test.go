package bind_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"tarn/internal/data"
	"tarn/internal/data/datatest"
	"tarn/internal/engine/duckdb"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/athena"
	"tarn/internal/sql/bind"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/hive"
	"tarn/internal/sql/parser"
	"tarn/internal/sql/types"
)

// lake is a catalog. Its tables t and u have the int columns a and b, and the partition keys k and m.
type lake struct{}

func rulesOf(dialect ast.Dialect) expr.Rules {
	if dialect == ast.Hive {
		return hive.Rules()
	}
	return athena.Rules()
}

func ints(names ...string) (columns []types.Field) {
	for _, name := range names {
		columns = append(columns, types.Field{Name: name, Type: types.Int.Type()})
	}
	return columns
}

func (lake) Table(_ context.Context, name ast.Name) (*bind.Relation, error) {
	r := &bind.Relation{Database: "default", Name: name.Parts[len(name.Parts)-1]}
	if len(name.Parts) > 1 {
		r.Database = name.Parts[0]
	}
	dialect, text := ast.Hive, ""
	switch r.Name {
	case "t", "u":
		r.Columns, r.PartitionKeys = ints("a", "b", "k", "m"), 2
		return r, nil
	case "recent":
		text = "SELECT * FROM t WHERE k > 0"
	case "hive_half":
		text, r.Columns = "SELECT 7 / 2", ints("half")
	case "athena_half":
		dialect, text = ast.Athena, "SELECT 7 / 2 AS half, half AS other FROM hive_half"
	case "grown":
		text, r.Columns = "SELECT * FROM t", ints("a", "k", "m")
	case "stale":
		text, r.Columns = "SELECT * FROM t", ints("a", "gone")
	case "hen":
		text = "SELECT * FROM egg"
	case "egg":
		text = "SELECT * FROM hen"
	default:
		return nil, fmt.Errorf("there is no table %s", r.Name)
	}
	query, err := parser.Query("", text, dialect)
	r.View = &bind.View{Query: query, Rules: rulesOf(dialect), Catalog: lake{}}
	return r, err
}

func (lake) File(context.Context, *ast.File) (*bind.Relation, error) {
	return &bind.Relation{Columns: ints("a", "b")}, nil
}

func tryPlan(t *testing.T, dialect ast.Dialect, sql string, options bind.Options) (*bind.Plan, error) {
	t.Helper()
	query, err := parser.Query("", sql, dialect)
	if err != nil {
		t.Fatalf("%.200s: %v", sql, err)
	}
	return bind.Query(t.Context(), &expr.Env{Rules: rulesOf(dialect), Database: "default"}, lake{}, query, options)
}

func planOf(t *testing.T, sql string) *bind.Plan {
	t.Helper()
	plan, err := tryPlan(t, ast.Hive, sql, bind.Options{})
	if err != nil {
		t.Fatalf("%.200s: %v", sql, err)
	}
	return plan
}

// tableRows is what t and u hold: some rows for each of 0, 1, 2 and null in each key, but for one in u.
func tableRows(name string) string {
	const keys = "(VALUES (0), (1), (2), (NULL))"
	return fmt.Sprintf(`(SELECT CAST((n + coalesce(p0, 3) * 2 + coalesce(p1, 3)) %% 4 AS INTEGER) AS a, n AS b, p0 AS k, p1 AS m, p0, p1
		FROM %s AS x(p0), %[1]s AS y(p1), (VALUES (0), (1)) AS z(n) WHERE %t OR p0 IS DISTINCT FROM 1)`, keys, name == "t")
}

// runner runs plans on the lake's rows.
type runner struct {
	*testing.T
	engine *duckdb.Engine
}

func newRunner(t *testing.T) runner {
	engine := duckdb.New(duckdb.Options{Threads: 1})
	t.Cleanup(func() { engine.Close() })
	return runner{t, engine}
}

// rows runs a plan, with or without its scans' filters.
func (r runner) rows(plan *bind.Plan, pruned bool) ([]string, error) {
	var scans []string
	for _, scan := range plan.Scans {
		columns, filter := []string{"true"}, "true"
		for i, c := range scan.Columns {
			columns = append(columns[:i], scan.Relation.Columns[c].Name)
		}
		if pruned && scan.Filter != "" {
			filter = scan.Filter
		}
		scans = append(scans, fmt.Sprintf("(SELECT %s FROM %s WHERE %s)", strings.Join(columns, ", "), tableRows(scan.Relation.Name), filter))
	}
	whole := *plan
	whole.Scans, whole.SQL = nil, func([]string) string { return plan.SQL(scans) }
	result, err := r.engine.Run(r.Context(), &whole)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	batch, err := data.Collect(r.Context(), result)
	rows := datatest.Rows(batch)
	for i, row := range rows {
		rows[i] = row[1 : len(row)-1]
	}
	return rows, err
}

func (r runner) mustRows(plan *bind.Plan, pruned bool) []string {
	r.Helper()
	rows, err := r.rows(plan, pruned)
	if err != nil {
		r.Fatalf("%.500v", err)
	}
	return rows
}

// partitions lists the values of k that a scan's filter keeps.
func (r runner) partitions(plan *bind.Plan, scan *bind.Scan) string {
	r.Helper()
	if scan.Filter == "" {
		return "all"
	}
	keys := &bind.Plan{Schema: planOf(r.T, "SELECT 1").Schema, Natives: plan.Natives, SQL: func([]string) string {
		return "SELECT DISTINCT p0 FROM (SELECT p0, p1 FROM " + tableRows("t") + ") WHERE " + scan.Filter + " ORDER BY 1"
	}}
	return strings.Join(r.mustRows(keys, false), ",")
}
