package awsglue

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"tarn/internal/gluescript/frame"
	py "tarn/internal/gluescript/python"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// visual is one of Glue Studio's transforms: a module, and a method of the same name.
type visual struct {
	name, params string
	run          func(*frame.Frame, *py.Call) *frame.Frame
}

func studioModules() (modules []*py.Module) {
	for _, v := range visuals() {
		modules = append(modules, &py.Module{Name: v.name})
	}
	return modules
}

func studioMethods() (members []py.Member) {
	for _, v := range visuals() {
		members = append(members, py.Method(v.name+"("+v.params+") -> DynamicFrame", onRows(v.run)))
	}
	return members
}

func visuals() []visual {
	// column makes a transform that sets the column colName, or newColName if the call has one.
	column := func(name, params string, value func(*frame.Frame, *py.Call) string) visual {
		return visual{name, params + ", newColName=None", func(f *frame.Frame, c *py.Call) *frame.Frame {
			return py.Must(f.WithColumn(outputName(c), sql(value(f, c))))
		}}
	}
	return []visual{
		column("gs_derived", "colName, expr", func(_ *frame.Frame, c *py.Call) string { return c.String("expr") }),
		column("gs_uuid", "colName='uuid'", func(*frame.Frame, *py.Call) string { return "uuid()" }),
		column("gs_sequence_id", "colName='id', unique=False", func(*frame.Frame, *py.Call) string {
			return "CAST(row_number() OVER (ORDER BY 0) - 1 AS bigint)"
		}),
		column("gs_now", "colName='timestamp', dateFormat=None", func(_ *frame.Frame, c *py.Call) string {
			if now := py.In(time.Now(), nil); c.Has("dateFormat") {
				return ast.HiveString(py.Strftime(now, c.String("dateFormat")))
			}
			return "current_timestamp()"
		}),
		column("gs_concat", "colName, colList, spacer='', nullValue=None", concatenate),
		column("gs_split", "colName, pattern", func(f *frame.Frame, c *py.Call) string {
			return "split(" + input(f, c).sql + ", " + ast.HiveString(c.String("pattern")) + ")"
		}),
		column("gs_to_timestamp", "colName, colType='autodetect'", toTimestamp),
		column("gs_format_timestamp", "colName, dateFormat", func(f *frame.Frame, c *py.Call) string {
			return "date_format(" + input(f, c).sql + ", " + ast.HiveString(javaPattern(c.String("dateFormat"))) + ")"
		}),
		{"gs_repartition", "numPartitionsStr=None", func(f *frame.Frame, _ *py.Call) *frame.Frame { return f }},
		{"gs_flatten", "maxLevels=0, separator='.'", func(f *frame.Frame, c *py.Call) *frame.Frame {
			return flatten(f, cmp.Or(c.Int("maxLevels"), anyDepth-1)+1, c.String("separator"))
		}},
		{"gs_null_rows", "extended=False", dropNullRows},
		{"gs_explode", "colName, newCol, valueCol=None, outer=True", explode},
		{"gs_array_to_cols", "colName, colList, indexes=None", func(f *frame.Frame, c *py.Call) *frame.Frame {
			indexes := commaList(c.String("indexes"))
			return withColumns(f, c.String("colList"), func(i int) string {
				if i < len(indexes) {
					return "element_at(" + input(f, c).sql + ", " + strconv.Itoa(py.Must(strconv.Atoi(indexes[i]))) + ")"
				}
				return input(f, c).sql + "[" + strconv.Itoa(i) + "]"
			})
		}},
		{"gs_regex_extract", "colName, regex, newCols", func(f *frame.Frame, c *py.Call) *frame.Frame {
			groups := c.GetAttr(c.CallMethod(c.Import("re"), "compile", c.Arg("regex")), "groups").(int64)
			return withColumns(f, c.String("newCols"), func(i int) string {
				return "regexp_extract(" + input(f, c).sql + ", " + ast.HiveString(c.String("regex")) + ", " + strconv.Itoa(i+int(min(groups, 1))) + ")"
			})
		}},
		{"gs_parse_json", "colName, newColName=None", func(f *frame.Frame, c *py.Call) *frame.Frame {
			return py.Must(f.WithColumn(outputName(c), parsedJSON(f, input(f, c), c)))
		}},
	}
}

func input(f *frame.Frame, c *py.Call) field { return mustFind(f, c.String("colName")) }

func outputName(c *py.Call) string {
	return strings.Trim(cmp.Or(c.String("newColName"), c.String("colName")), "`")
}

func commaList(text string) []string {
	items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}

func withColumns(f *frame.Frame, list string, value func(int) string) *frame.Frame {
	names := commaList(list)
	values := make([]ast.Expr, len(names))
	for i := range values {
		values[i] = sql(value(i))
	}
	return py.Must(f.WithColumns(names, values))
}

func concatenate(f *frame.Frame, c *py.Call) string {
	parts := []string{ast.HiveString(c.String("spacer"))}
	for _, name := range c.Strings("colList") {
		part := "CAST(" + mustFind(f, name).sql + " AS string)"
		if c.Has("nullValue") {
			part = "coalesce(" + part + ", " + ast.HiveString(c.String("nullValue")) + ")"
		}
		parts = append(parts, part)
	}
	return "concat_ws(" + strings.Join(parts, ", ") + ")"
}

func toTimestamp(f *frame.Frame, c *py.Call) string {
	from, kind := input(f, c), c.String("colType")
	n := "CAST(" + from.sql + " AS bigint)"
	switch kind {
	case "seconds", "milliseconds", "microseconds":
		return map[string]string{"seconds": "timestamp_seconds", "milliseconds": "timestamp_millis", "microseconds": "timestamp_micros"}[kind] + "(" + n + ")"
	case "autodetect", "iso":
		if !from.of.Kind.IsNumber() {
			return "to_timestamp(" + from.sql + ")"
		}
		// The unit is the one that puts the time before the year 5000.
		return "timestamp_micros(" + n + " * CASE WHEN abs(" + n + ") < 1e11 THEN 1000000 WHEN abs(" + n + ") < 1e14 THEN 1000 ELSE 1 END)"
	}
	return "to_timestamp(" + from.sql + ", " + ast.HiveString(javaPattern(kind)) + ")"
}

// javaPattern turns a format of strftime into a pattern of Spark's, and leaves one of those as it is.
func javaPattern(format string) string {
	if !strings.Contains(format, "%") {
		return format
	}
	letters := map[string]string{"Y": "yyyy", "y": "yy", "m": "MM", "d": "dd", "H": "HH", "I": "hh", "M": "mm", "S": "ss", "f": "SSSSSS", "p": "a", "b": "MMM", "B": "MMMM", "a": "EEE", "A": "EEEE", "j": "DDD"}
	pattern := ""
	for i, part := range strings.Split(format, "%") {
		if letter := (part + " ")[:1]; i > 0 && letters[letter] == "" {
			py.Refuse("the date directive %%%s is not supported here", letter)
		} else if i > 0 {
			pattern, part = pattern+letters[letter], part[1:]
		}
		if part != "" {
			pattern += "'" + strings.ReplaceAll(part, "'", "''") + "'"
		}
	}
	return pattern
}

func dropNullRows(f *frame.Frame, c *py.Call) *frame.Frame {
	var filled []ast.Expr
	for _, column := range root(f).children() {
		test := column.sql + " IS NOT NULL"
		switch kind := column.of.Kind; {
		case c.Bool("extended") && kind == types.String:
			test = column.sql + " != ''"
		case c.Bool("extended") && (kind == types.Array || kind == types.Map):
			test = "size(" + column.sql + ") > 0"
		}
		filled = append(filled, sql(test))
	}
	return py.Must(f.Filter(frame.Call("array_contains", frame.Call("array", filled...), frame.Bool(true))))
}

func explode(f *frame.Frame, c *py.Call) *frame.Frame {
	function, names := "explode", []string{c.String("newCol")}
	if c.Bool("outer") {
		function = "explode_outer"
	}
	if input(f, c).of.Kind == types.Map {
		names = append(names, cmp.Or(c.String("valueCol"), "value"))
	}
	var kept []ast.Expr
	for _, name := range f.Drop(names...).Names() {
		kept = append(kept, frame.Name(name))
	}
	return py.Must(f.Select(append(kept, &frame.Spread{X: sql(function, "(", input(f, c).sql, ")"), Names: names})...))
}
