package bind_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestScans(t *testing.T) {
	r := newRunner(t)
	// Each scan is its table, its columns, the values of k that it reads, and any limit.
	for _, c := range []struct{ sql, want string }{
		{"SELECT b FROM t", "t[1] all"},
		{"SELECT count(*) FROM t", "t[] all"},
		{"SELECT a FROM (SELECT *, b + 1 AS c FROM (SELECT * FROM t))", "t[0] all"},
		{"SELECT a FROM (SELECT DISTINCT a, b FROM t)", "t[0 1] all"},
		{"SELECT a FROM (SELECT a, max(b), (SELECT max(a) FROM u) FROM t GROUP BY a)", "t[0] all"},
		{"SELECT a FROM (SELECT *, rank() OVER (ORDER BY b) FROM t) WHERE k = 1", "t[0 2] 1"},
		{"SELECT a FROM (SELECT * FROM t UNION ALL SELECT * FROM u) WHERE k = 1", "t[0 2] 1; u[0 2] 1"},
		{"SELECT a FROM (SELECT a, k FROM t EXCEPT SELECT b, k FROM u) WHERE k = 1", "t[0 2] 1; u[1 2] 1"},
		{"WITH w AS (SELECT * FROM t), idle AS (SELECT * FROM u) SELECT b FROM w", "t[1] all"},
		{"WITH w AS (SELECT * FROM t) SELECT a FROM w WHERE k = 0 UNION ALL SELECT b FROM w WHERE k = 2", "t[0 1 2] 0,2"},
		{"WITH w AS (SELECT * FROM t) SELECT a FROM w WHERE k = 0 UNION ALL SELECT a FROM w", "t[0 2] all"},
		{"SELECT a FROM recent WHERE k < 2", "t[0 2] 1"},
		{"SELECT 1 FROM t WHERE EXISTS (SELECT * FROM u WHERE u.a = t.b AND k = 2 AND t.k = 1)", "t[1 2] all; u[0 2] 2"},
		{"SELECT 1 FROM t, LATERAL (SELECT a + 1 AS x) WHERE x > 0", "t[0] all"},

		{"SELECT 1 FROM t WHERE k IN (0, 2) AND a > 0", "t[0 2] 0,2"},
		{"SELECT 1 FROM t WHERE k IS NULL", "t[2] null"},
		{"SELECT 1 FROM t WHERE k = 0 AND a = 1 OR k = 2 AND a = 2", "t[0 2] 0,2"},
		{"SELECT 1 FROM t WHERE k = 0 OR a = 1", "t[0 2] all"},
		{"SELECT 1 FROM t WHERE k < rand()", "t[2] all"},
		{"SELECT 1 FROM (SELECT k + rand() AS x FROM t) WHERE x < 1", "t[2] all"},
		{"SELECT 1 FROM t WHERE k = (SELECT 1)", "t[2] all"},
		{"SELECT 1 FROM (SELECT k + 1 AS next FROM t) WHERE next = '2'", "t[2] 1"},
		{"SELECT count(*) FROM t GROUP BY k HAVING k = 1", "t[2] 1"},
		{"SELECT count(*) FROM t GROUP BY ROLLUP (k) HAVING k IS NULL", "t[2] all"},
		{"SELECT n FROM (SELECT k, count(*) OVER (PARTITION BY k) AS n FROM t) WHERE k = 1", "t[2] 1"},
		{"SELECT n FROM (SELECT k, count(*) OVER () AS n FROM t) WHERE k = 1", "t[2] all"},
		{"SELECT x FROM t LATERAL VIEW explode(array(a)) e AS x WHERE k = 1", "t[0 2] 1"},
		{"SELECT 1 FROM t JOIN u ON t.k = u.k WHERE t.k = 2", "t[2] 2; u[2] 2"},
		{"SELECT 1 FROM t LEFT JOIN u USING (k) WHERE k = 2", "t[2] 2; u[2] 2"},
		{"SELECT 1 FROM t LEFT JOIN u ON t.k = 1 AND u.k = 2", "t[2] all; u[2] 2"},
		{"SELECT 1 FROM t LEFT JOIN u ON t.a = u.a WHERE u.k = 2", "t[0] all; u[0 2] 2"},
		{"SELECT 1 FROM t LEFT JOIN u ON t.a = u.a WHERE u.k IS NULL", "t[0] all; u[0 2] 0,1,2,null"},
		{"SELECT 1 FROM t ANTI JOIN u ON t.k = 1 AND u.k = 2", "t[2] all; u[2] 2"},

		{"SELECT a FROM t LIMIT 5 OFFSET 2", "t[0] all limit 7"},
		{"WITH w AS (SELECT a + 1 AS x FROM t) SELECT * FROM w LIMIT 5", "t[0] all limit 5"},
		{"SELECT 1 FROM (SELECT k FROM t LIMIT 5) WHERE k = 1", "t[2] all limit 5"},
		{"SELECT a FROM t LIMIT 0", "t[0] all limit 1"},
		{"SELECT a FROM t WHERE a > 0 LIMIT 5", "t[0] all"},
		{"SELECT a FROM t ORDER BY a LIMIT 5", "t[0] all"},
		{"SELECT DISTINCT a FROM t LIMIT 5", "t[0] all"},
		{"SELECT count(*) FROM t LIMIT 5", "t[] all"},
		{"SELECT count(*) OVER () FROM t LIMIT 5", "t[] all"},
		{"SELECT explode(array(a)) FROM t LIMIT 5", "t[0] all"},
	} {
		plan := planOf(t, c.sql)
		var scans []string
		for _, scan := range plan.Scans {
			text := fmt.Sprint(scan.Relation.Name, fmt.Sprint(scan.Columns), " ", r.partitions(plan, scan))
			if scan.Limit > 0 {
				text += fmt.Sprint(" limit ", scan.Limit)
			}
			scans = append(scans, text)
		}
		if slices.Sort(scans); strings.Join(scans, "; ") != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.sql, strings.Join(scans, "; "), c.want)
		}
		r.mustRows(plan, true)
	}
}

// queries makes random queries, each with the columns a, k and m.
type queries struct{ *rand.Rand }

func (g queries) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g queries) condition(tables ...string) string {
	column := func() string { return g.pick(tables...) + "." + g.pick("k", "k", "k", "m", "a") }
	switch g.IntN(9) {
	case 0, 1:
		return "(" + g.condition(tables...) + g.pick(" AND ", " OR ") + g.condition(tables...) + ")"
	case 2:
		return "NOT " + g.condition(tables...)
	case 3:
		return column() + " = " + column()
	}
	return column() + g.pick(" = 0", " = 1", " > 0", " <> 2", " IS NULL", " IS NOT NULL", " <=> 2")
}

func (g queries) query(depth int) string {
	if depth == 0 {
		return "SELECT a, k, m FROM " + g.pick("t", "u", "recent")
	}
	x, y := "("+g.query(depth-1)+")", "("+g.query(g.IntN(depth))+")"
	where := " WHERE " + g.condition("x")
	switch g.IntN(10) {
	case 0:
		return "SELECT a, coalesce(m, 1) AS k, k AS m FROM " + x + " x" + where
	case 1:
		return "SELECT count(*) % 3 AS a, k, m FROM " + x + " x GROUP BY " + g.pick("k, m", "ROLLUP (k, m)", "k, CUBE (m)")
	case 2:
		return "SELECT sum(a) OVER (PARTITION BY " + g.pick("k", "m", "k, m") + ") % 3 AS a, k, m FROM " + x + " x"
	case 3:
		return x + g.pick(" UNION ALL ", " UNION ", " EXCEPT ", " INTERSECT ALL ") + y
	case 4:
		return "SELECT * FROM " + x + " x ORDER BY a, k, m LIMIT 9"
	case 5:
		return "SELECT * FROM " + x + " x " + g.pick("SEMI", "ANTI") + " JOIN " + y + " y ON x.k = y.k AND " + g.condition("x", "y") + where
	case 6:
		return "SELECT x.a, k, y.m FROM " + x + " x " + g.pick("INNER", "LEFT", "RIGHT", "FULL") + " JOIN " + y + " y USING (k, a)"
	case 7:
		return "WITH w AS " + x + " SELECT * FROM w x" + where + " UNION ALL SELECT * FROM w y WHERE " + g.condition("y")
	}
	return "SELECT DISTINCT x.a, " + g.pick("x.k, y.m", "y.k, x.m") + " FROM " + x + " x " + g.pick("INNER", "LEFT", "RIGHT", "FULL") + " JOIN " + y +
		" y ON " + g.pick("x.k = y.k", "x.a = y.a", "y.m = x.k") + " AND " + g.condition("x", "y") + " WHERE " + g.condition("x", "y")
}

func TestPruningChangesNoAnswer(t *testing.T) {
	r, g := newRunner(t), queries{rand.New(rand.NewPCG(1, 2))}
	const count = 150
	filtered := 0
	for range count {
		sql := "SELECT * FROM (" + g.query(1+g.IntN(3)) + ") x WHERE " + g.condition("x") + " ORDER BY a, k, m"
		plan := planOf(t, sql)
		if got, want := r.mustRows(plan, true), r.mustRows(plan, false); !slices.Equal(got, want) {
			t.Errorf("%s\n got %v\nwant %v", sql, got, want)
		}
		for _, scan := range plan.Scans {
			if scan.Filter != "" {
				filtered++
			}
		}
	}
	if filtered < count {
		t.Errorf("only %d scans had a filter", filtered)
	}
}
