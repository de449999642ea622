package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/bind"
)

func newDescription() *listing { return newListing("col_name", "data_type", "comment") }

func (l *listing) addColumns(columns []catalog.Column) {
	for _, c := range columns {
		if c.Comment == "" {
			l.add(c.Name, c.Type, nil)
		} else {
			l.add(c.Name, c.Type, c.Comment)
		}
	}
}

func (s *Session) describeTable(ctx context.Context, st *ast.DescribeTable) (data.Source, error) {
	f, err := s.find(ctx, st.Table)
	if err != nil {
		return nil, err
	}
	if st.Column != "" {
		return describeColumn(f, st.Column)
	}
	if st.Partition != nil {
		t, err := s.open(f.Table)
		if err != nil {
			return nil, err
		}
		p, err := s.existingPartition(ctx, f, t, st.Partition)
		if err != nil {
			return nil, err
		}
		f.Storage.Location = p.Location
	}
	rows := newDescription()
	if rows.addColumns(f.allColumns()); len(f.PartitionKeys) > 0 {
		rows.add("# Partition Information", "", "")
		rows.add("# col_name", "data_type", "comment")
		rows.addColumns(f.PartitionKeys)
	}
	if st.Extended {
		rows.addDetails(f)
	}
	return rows, nil
}

func describeColumn(f found, name string) (data.Source, error) {
	columns := f.allColumns()
	i, err := requireColumn(columns, name)
	if err != nil {
		return nil, err
	}
	rows := newListing("info_name", "info_value")
	rows.add("col_name", columns[i].Name)
	rows.add("data_type", columns[i].Type)
	rows.add("comment", cmp.Or(columns[i].Comment, "NULL"))
	return rows, nil
}

func (l *listing) addDetails(f found) {
	l.add("", "", "")
	l.add("# Detailed Table Information", "", "")
	kind, from := strings.TrimSuffix(string(f.Kind), "_TABLE"), cmp.Or(f.Properties[catalog.Provider], "hive")
	if f.Kind == catalog.View {
		kind, from = "VIEW", ""
	}
	for _, detail := range [][2]string{
		{"Database", f.Database}, {"Table", f.Name.Table}, {"Type", kind}, {"Provider", from}, {"Comment", f.Comment}, {"View Text", f.View.SQL},
		{"Table Properties", spellPairs("[%s]", "%s=%s", shownProperties(f))}, {"Location", f.Storage.Location}, {"Serde Library", f.Storage.SerDe},
		{"InputFormat", f.Storage.InputFormat}, {"OutputFormat", f.Storage.OutputFormat},
		{"Storage Properties", spellPairs("[%s]", "%s=%s", f.Storage.SerDeProperties)},
	} {
		if detail[1] != "" {
			l.add(detail[0], detail[1], "")
		}
	}
}

// spellPairs lists properties in order of their keys, or returns "" if there are none.
func spellPairs(whole, each string, pairs map[string]string) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		parts = append(parts, fmt.Sprintf(each, key, pairs[key]))
	}
	if parts == nil {
		return ""
	}
	return fmt.Sprintf(whole, strings.Join(parts, ", "))
}

func (s *Session) describeDatabase(ctx context.Context, st *ast.DescribeDatabase) (data.Source, error) {
	_, database, err := s.findDatabase(ctx, st.Database)
	rows := newListing("info_name", "info_value")
	rows.add("Namespace Name", database.Name)
	rows.add("Comment", database.Comment)
	rows.add("Location", database.Location)
	if st.Extended {
		rows.add("Properties", spellPairs("(%s)", "(%s,%s)", database.Properties))
	}
	return rows, err
}

func (s *Session) describeQuery(ctx context.Context, st *ast.DescribeQuery) (data.Source, error) {
	rows := newDescription()
	return rows, s.attempt(ctx, func(sc *scope) error {
		plan, err := sc.bind(ctx, st.Query, bind.Options{})
		if err == nil {
			err = sc.requireTypes(plan.Scans...)
		}
		if err != nil {
			return err
		}
		for _, c := range plan.Columns {
			rows.add(c.Name, rulesOf(s.dialect).Spell(c.Type), nil)
		}
		return nil
	})
}

// explain binds a statement's queries, and tells what they read and what DuckDB would be given. It runs nothing.
func (s *Session) explain(ctx context.Context, st *ast.Explain) (data.Source, error) {
	var plans []string
	err := s.attempt(ctx, func(sc *scope) (err error) {
		plans, err = sc.explain(ctx, st.Statement)
		return err
	})
	return s.document(s.pick("plan", "Query Plan"), strings.Join(plans, "\n")), err
}

func (sc *scope) explain(ctx context.Context, statement ast.Statement) (lines []string, err error) {
	switch st := statement.(type) {
	case *ast.Query:
		plan, err := sc.bind(ctx, st, bind.Options{})
		if err != nil {
			return nil, err
		}
		return sc.explainPlan(plan), nil
	case *ast.CreateTable:
		if st.Query != nil {
			return sc.explain(ctx, st.Query)
		}
	case *ast.Insert, *ast.Export:
		w, err := sc.prepare(ctx, st)
		if w == nil || err != nil {
			return []string{"Write nothing"}, err
		}
		return append([]string{fmt.Sprintf("Write to %s, in the mode %s", w.name, w.options.Mode)}, sc.explainPlan(w.plan)...), nil
	case *ast.MultiInsert:
		for _, branch := range st.Branches {
			more, err := sc.explain(ctx, branch)
			if lines = append(lines, more...); err != nil {
				return nil, err
			}
		}
		return lines, nil
	}
	return nil, diag.Usage("only a statement with a query can be explained")
}

func (sc *scope) explainPlan(plan *bind.Plan) (lines []string) {
	var columns, scans []string
	for _, c := range plan.Columns {
		columns = append(columns, c.Name+" "+rulesOf(sc.dialect).Spell(c.Type))
	}
	lines = append(lines, "Result: "+strings.Join(columns, ", "))
	for i, scan := range plan.Scans {
		r, read := scan.Relation, []string{}
		for _, column := range scan.Columns {
			read = append(read, r.Columns[column].Name)
		}
		name := strings.TrimPrefix(r.Database+"."+cmp.Or(r.Name, "files"), ".")
		line := fmt.Sprintf("Scan %d: %s (%s)", i+1, name, strings.Join(read, ", "))
		if scan.Filter != "" {
			line += ", in the partitions where " + scan.Filter
		}
		if scan.Limit > 0 {
			line += ", up to " + diag.Count(scan.Limit, "row")
		}
		lines, scans = append(lines, line), append(scans, fmt.Sprintf("(scan %d)", i+1))
	}
	return append(lines, "DuckDB: "+plan.SQL(scans))
}
