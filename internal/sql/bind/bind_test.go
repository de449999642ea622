package bind_test

import (
	"fmt"
	"strings"
	"testing"

	"tarn/internal/sql/ast"
	"tarn/internal/sql/bind"
	"tarn/internal/sql/types"
)

func TestErrors(t *testing.T) {
	for _, c := range []struct{ sql, want string }{
		{"SELECT total FROM (SELECT 1 AS totals)", `line 1, column 8: there is no column "total"; did you mean "totals"?`},
		{"SELECT 1,\n  nothing FROM t", `line 2, column 3: there is no column "nothing"; the columns are "a", "b", "k", "m"`},
		{"SELECT sales.amont FROM t AS sales(amount, b, k, m)", `line 1, column 8: there is no column "sales.amont"; did you mean "sales.amount"?`},
		{"SELECT a FROM t, u", `line 1, column 8: the column "a" is ambiguous; put its table's name or alias before it, or give the columns different names`},
		{"SELECT a, 1 + b FROM t GROUP BY a", `line 1, column 15: the column "b" is neither grouped by nor inside an aggregate; add it to GROUP BY, or use an aggregate such as max`},
		{"SELECT 1 FROM t WHERE a", "line 1, column 23: a condition must be a boolean, and this is int; compare it with something"},
		{"SELECT 1 FROM t WHERE max(a) > 1", `line 1, column 23: the aggregate "max" cannot be used in WHERE`},
		{"SELECT a FROM t ORDER BY 2", "line 1, column 26: ORDER BY 2 is not in the select list, which has 1 column"},
		{"SELECT counnt(*) FROM t", `line 1, column 8: the function "counnt" is not supported in hive SQL; did you mean "count"?`},
		{"SELECT transform(array(1), x -> x + nothing)", `line 1, column 37: there is no column "nothing"`},
		{"SELECT s.namee FROM (SELECT struct(1 AS name) AS s)", `line 1, column 8: struct<name:int> has no field "namee"; did you mean "name"?`},
		{"SELECT 1 FROM t JOIN nowhere", "line 1, column 22: there is no table nowhere"},
		{"SELECT (SELECT max(t.a) FROM u) FROM t", "line 1, column 16: an aggregate of an enclosing query's columns alone is not supported; compute it in that query, under an alias"},
		{"SELECT * FROM hen", `line 1, column 15: in the view "hen": line 1, column 15: in the view "egg": line 1, column 15: the view "hen" reads itself`},
		{"SELECT * FROM stale", `line 1, column 15: in the view "stale": its query no longer gives the column "gone"; create it again`},
	} {
		if _, err := tryPlan(t, ast.Hive, c.sql, bind.Options{}); fmt.Sprint(err) != c.want {
			t.Errorf("%s\n got %v\nwant %s", c.sql, err, c.want)
		}
	}
}

func TestViews(t *testing.T) {
	r := newRunner(t)
	for _, c := range []struct{ sql, want string }{
		{"SELECT *, 7 / 2 AS own FROM athena_half", "half:int,other:double,own:double [3,3.5,3.5]"},
		{"WITH t AS (SELECT 1) SELECT count(*) AS n FROM recent", "n:bigint [16]"},
		{"SELECT count(*) AS n FROM other.recent, recent WHERE other.recent.b = 0", "n:bigint [128]"},
		{"SELECT * FROM grown WHERE k = 0 AND m = 1 AND a = 1", "a:int,k:int,m:int [1,0,1]"},
	} {
		plan := planOf(t, c.sql)
		if got := fmt.Sprint(plan.Schema, r.mustRows(plan, true)); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.sql, got, c.want)
		}
	}

}

func TestOutput(t *testing.T) {
	r := newRunner(t)
	into := bind.Options{Into: []types.Field{{Name: "n", Type: types.TinyInt.Type()}, {Name: "s", Type: types.String.Type()}}}
	for _, c := range []struct {
		sql     string
		options bind.Options
		want    string
	}{
		{"SELECT 1L, 2", into, `n:tinyint,s:string [1,"2"]`},
		{"SELECT 300, 2", into, "300"},
		{"SELECT 1", into, "the query gives 1 column, and the table takes 2"},
		{"SELECT array(1), 2", into, `column "n": `},
		{"SELECT NULL AS n, INTERVAL '3' MONTH AS i", bind.Options{}, `n:string,i:string [null,"INTERVAL '3' MONTH"]`},
		{"SELECT INTERVAL '3' MONTH AS i", bind.Options{ToStore: true}, `column "i" has the type interval month, which a table cannot hold`},
	} {
		plan, err := tryPlan(t, ast.Hive, c.sql, c.options)
		var rows []string
		if err == nil {
			rows, err = r.rows(plan, true)
		}
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(plan.Schema, rows)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s\n got %s\nwant %s", c.sql, got, c.want)
		}
	}
}

// repeat joins n copies of a format, which is given each number from 1 and the one before.
func repeat(n int, format, between string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("#", fmt.Sprint(i+1), "@", fmt.Sprint(i)).Replace(format)
	}
	return strings.Join(parts, between)
}

func TestLongStatements(t *testing.T) {
	r := newRunner(t)
	for name, c := range map[string]struct{ sql, want string }{
		"or":      {"SELECT count(*) FROM t WHERE " + repeat(1200, "k = #", " OR "), "16"},
		"and":     {"SELECT count(*) FROM t WHERE " + repeat(1200, "k <> #", " AND "), "8"},
		"case":    {"SELECT max(CASE a " + repeat(1200, "WHEN # THEN @", " ") + " END) FROM t", "2"},
		"in":      {"SELECT count(*) FROM t WHERE k IN (" + repeat(12000, "#", ", ") + ")", "16"},
		"union":   {"SELECT count(*) FROM (" + repeat(1200, "SELECT #", " UNION ") + ")", "1200"},
		"values":  {"SELECT count(*) FROM VALUES " + repeat(2000, "(#, 'x')", ", "), "2000"},
		"sum":     {"SELECT max(" + repeat(100, "b", " + ") + ") FROM t", "100"},
		"ctes":    {"WITH w0 AS (SELECT 0 AS x), " + repeat(150, "w# AS (SELECT x + 1 AS x FROM w@)", ", ") + " SELECT * FROM w150", "150"},
		"doubles": {"WITH w0 AS (SELECT k FROM t), " + repeat(30, "w# AS (SELECT k FROM w@ WHERE k = 1 UNION SELECT k FROM w@ WHERE k = 2)", ", ") + " SELECT count(*) FROM w30", "2"},
		"aliases": {"SELECT x60 FROM (SELECT 1L AS x0, " + repeat(60, "x@ + x@ AS x#", ", ") + ")", fmt.Sprint(1 << 60)},
		"joins":   {"SELECT count(*) FROM (SELECT 1 AS x) " + repeat(100, "LEFT JOIN (SELECT 1 AS x) t# USING (x)", " "), "1"},
		"nesting": {"SELECT x FROM " + repeat(60, "(SELECT x + 1 AS x FROM", " ") + " (SELECT 0 AS x)" + repeat(60, "WHERE x >= 0 ORDER BY x)", " "), "60"},
		"between": {"SELECT " + repeat(40, "(", "") + "a > 0 " + repeat(40, "BETWEEN false AND true)", " ") + " FROM t LIMIT 1", "true"},
	} {
		t.Run(name, func(t *testing.T) {
			r.T = t
			if got := r.mustRows(planOf(t, c.sql), true); len(got) != 1 || got[0] != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
		})
	}
}
