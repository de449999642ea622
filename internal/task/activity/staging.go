package activity

import (
	"cmp"
	"fmt"
	"strings"

	"tarn/internal/connector/dynamodb"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/task/activity/spec"
)

// Whole items pass through Hive as a map from each attribute to its value in JSON, which keeps
// the sets, nulls and mixed types that columns could not. These turn one into a line, and back.
const (
	itemAsJSON = `concat('{', array_join(array_sort(transform(map_entries(item), ` +
		`e -> concat(substr(to_json(array(e.key)), 2, length(to_json(array(e.key))) - 2), ':', e.value))), ','), '}')`
	lineAsItem = `CASE WHEN substr(line, 1, 1) <> '{' THEN str_to_map(line, '\002', '\003') ` +
		`WHEN line RLIKE '^\\{\\s*"Item"\\s*:\\s*\\{\\s*"[^"]*"\\s*:\\s*\\{' AND size(from_json(line, 'map<string,string>')) = 1 ` +
		`THEN from_json(get_json_object(line, '$.Item'), 'map<string,string>') ELSE from_json(line, 'map<string,string>') END`
)

// stagedTable is a data node as a table of Hive's.
type stagedTable struct {
	spec.Node
	name     string
	folder   string // on this machine, if its files pass through one
	isOutput bool
	asLines  bool // items are written to it as lines of JSON
	others   existing
	lenient  []string // the attributes that only a filter reads, and that are null where they do not fit
}

func (a attempt) stagedTable(variable string, node spec.Node, isOutput bool) *stagedTable {
	if node.DynamoDB != nil && node.Format.Columns == nil {
		node.Format.Kind = spec.Items
	}
	name := "default." + variable + "_" + strings.ToLower(cut(a.Token, 8))
	return &stagedTable{Node: node, name: name, folder: a.path(variable), isOutput: isOutput, others: removeOthers}
}

func (t *stagedTable) holdsItems() bool {
	return t.Format.Kind == spec.Items || t.Format.Kind == spec.OldItems
}

func (t *stagedTable) isLocal() bool {
	return t.Table != nil || t.Files != nil && (t.Files.IsFile || t.Files.IsManifest || t.holdsItems())
}

// isView says that it shows the items of another table, along with the attributes that its format names.
func (t *stagedTable) isView() bool { return t.holdsItems() && !t.isOutput }

func (t *stagedTable) extension() string {
	if t.asLines {
		return ".json"
	}
	return ".txt"
}

func (t *stagedTable) removal() []string {
	if t.isView() {
		return []string{"DROP VIEW IF EXISTS " + t.name, "DROP TABLE IF EXISTS " + t.name + "_items"}
	}
	return []string{"DROP TABLE IF EXISTS " + t.name}
}

// statements returns those that define it.
func (t *stagedTable) statements() ([]string, error) {
	switch {
	case t.Table != nil && t.isOutput:
		return nil, diag.Usage("%s cannot be staged for Hive to write, since it is in a database", diag.Quote(t.ID)).Try("write an S3DataNode, and add a CopyActivity")
	case t.Table != nil:
		return []string{fmt.Sprintf("CREATE TABLE %s USING parquet LOCATION %s", t.name, ast.InertHiveString(t.folder))}, nil
	case t.Format.Columns == nil && !t.holdsItems():
		return nil, diag.Usage("%s cannot be staged for Hive, since it has no columns", diag.Quote(t.ID)).Try("give it a dataFormat that lists them")
	case t.Format.Kind == spec.Regex && t.isOutput:
		return nil, diag.Usage("%s has the format RegEx, which can only be read", diag.Quote(t.ID))
	}
	var columns, attributes []string
	for _, column := range t.Format.Columns {
		columns = append(columns, ast.Backticked(column.Name)+" "+column.Type)
		attributes = append(attributes, ", "+attributeAsColumn(column, !containsFold(t.lenient, column.Name)))
	}
	item := "item"
	if t.asLines || t.isView() && t.Files != nil {
		columns, item = []string{"line STRING"}, lineAsItem
	} else if t.holdsItems() {
		columns = []string{"item MAP<STRING, STRING>"}
	}
	create := func(name string) string {
		return fmt.Sprintf("CREATE EXTERNAL TABLE %s (%s) %s", name, strings.Join(columns, ", "), t.storage())
	}
	if !t.isView() {
		return []string{create(t.name)}, nil
	}
	items := fmt.Sprintf("SELECT %s AS item FROM %s_items", item, t.name)
	if t.Files != nil {
		items += " WHERE trim(line) <> ''"
	}
	return []string{create(t.name + "_items"), fmt.Sprintf("CREATE VIEW %s AS SELECT item%s FROM (%s) items", t.name, strings.Join(attributes, ""), items)}, nil
}

func attributeAsColumn(column spec.Column, mustFit bool) string {
	attribute := "item[" + ast.InertHiveString(column.Name) + "]"
	var spellings []string
	for _, kind := range []string{"s", "n", "bOOL", "S", "N", "BOOL"} {
		spellings = append(spellings, fmt.Sprintf("get_json_object(%s, '$.%s')", attribute, kind))
	}
	value := fmt.Sprintf("CAST(coalesce(%s) AS %s)", strings.Join(spellings, ", "), column.Type)
	if mustFit {
		problem := ast.InertHiveString("the attribute " + diag.Quote(column.Name) + " does not fit " + column.Type + ": ")
		value = fmt.Sprintf(`CASE WHEN %[1]s IS NULL AND lower(%[2]s) NOT LIKE '{"null%%' THEN raise_error(concat(%[3]s, %[2]s)) ELSE %[1]s END`, value, attribute, problem)
	}
	return value + " AS " + ast.Backticked(column.Name)
}

func (t *stagedTable) storage() string {
	if t.DynamoDB != nil {
		return t.dynamoDBStorage()
	}
	f, location := t.Format, t.Files.URL
	if t.isLocal() {
		location = t.folder
	}
	var rows string
	switch f.Kind {
	case spec.Regex:
		rows = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe' WITH SERDEPROPERTIES ('input.regex' = " + ast.InertHiveString(f.Regex) + ")"
	case spec.Delimited:
		if rows = "ROW FORMAT DELIMITED FIELDS TERMINATED BY " + ast.InertHiveString(cmp.Or(f.Delimiter, ",")); f.Escape != "" {
			rows += " ESCAPED BY " + ast.InertHiveString(f.Escape)
		}
	}
	if rows += " STORED AS TEXTFILE LOCATION " + ast.InertHiveString(location); t.Files.Gzip {
		rows += " TBLPROPERTIES ('write.compression' = 'gzip')"
	}
	return rows
}

func (t *stagedTable) dynamoDBStorage() string {
	properties := "'dynamodb.table.name' = " + ast.InertHiveString(t.DynamoDB.Table)
	if share := t.DynamoDB.WritePercent; share != "" {
		properties += ", 'dynamodb.throughput.write.percent' = " + ast.InertHiveString(share)
	}
	if t.DynamoDB.Region != "" {
		properties += ", 'dynamodb.region' = " + ast.InertHiveString(t.DynamoDB.Region)
	}
	if !t.holdsItems() {
		var pairs []string
		for _, column := range t.Format.Columns {
			pairs = append(pairs, column.Name+":"+column.Name)
		}
		properties += ", 'dynamodb.column.mapping' = " + ast.InertHiveString(strings.Join(pairs, ","))
	}
	return fmt.Sprintf("STORED BY '%s' TBLPROPERTIES (%s)", dynamodb.HiveHandler, properties)
}
