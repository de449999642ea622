package query

import (
	"maps"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/sql/ast"
)

// ddl is the lines of a statement.
type ddl []string

// list adds a clause with its items in brackets, if it has any.
func (d *ddl) list(clause string, items []string) {
	if len(items) > 0 {
		*d = append(*d, clause+" (\n  "+strings.Join(items, ",\n  ")+")")
	}
}

// text adds a clause with its string, if that is not empty.
func (d *ddl) text(clause, text string) {
	if text != "" {
		*d = append(*d, clause+" "+ast.HiveString(text))
	}
}

func (d *ddl) columns(clause string, columns []catalog.Column) {
	var items []string
	for _, c := range columns {
		item := ddl{ast.Backticked(c.Name), c.Type}
		item.text("COMMENT", c.Comment)
		items = append(items, strings.Join(item, " "))
	}
	d.list(clause, items)
}

func (d *ddl) properties(clause string, properties map[string]string) {
	var items []string
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		items = append(items, ast.HiveString(key)+" = "+ast.HiveString(properties[key]))
	}
	d.list(clause, items)
}

// createStatement returns a statement that makes the table or view again.
func createStatement(f found) string {
	quoted := ast.Backticked
	if f.View.Dialect == string(ast.Athena) {
		quoted = func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
	}
	create, name := "CREATE ", quoted(f.Database)+"."+quoted(f.Name.Table)
	if f.temporary != nil {
		create, name = "CREATE TEMPORARY ", quoted(f.Name.Table)
	}
	var d ddl
	if f.Kind == catalog.View {
		var columns []string
		for _, c := range f.Columns {
			columns = append(columns, quoted(c.Name))
		}
		d.list(create+"VIEW "+name, columns)
		return strings.Join(append(d, "AS "+f.View.SQL), "\n")
	}
	if f.Kind == catalog.External {
		create += "EXTERNAL "
	}
	d.columns(create+"TABLE "+name, f.Columns)
	d.text("COMMENT", f.Comment)
	d.columns("PARTITIONED BY", f.PartitionKeys)
	properties := maps.Clone(f.Properties)
	if delete(properties, storageHandler); isDynamoDB(f.Table) {
		d.text("STORED BY", f.Properties[storageHandler])
	} else {
		d.text("ROW FORMAT SERDE", f.Storage.SerDe)
	}
	d.properties("WITH SERDEPROPERTIES", f.Storage.SerDeProperties)
	d.text("STORED AS INPUTFORMAT", f.Storage.InputFormat)
	d.text("OUTPUTFORMAT", f.Storage.OutputFormat)
	if f.Kind == catalog.External {
		d.text("LOCATION", f.Storage.Location)
	}
	d.properties("TBLPROPERTIES", properties)
	return strings.Join(d, "\n")
}
