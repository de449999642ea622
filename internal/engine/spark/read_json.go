package spark

import (
	"fmt"
	"strings"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/engine/spark/connect"
	"tarn/internal/format"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// jsonReader reads JSON Lines. It takes each value as its text, which then parses as a field of delimited text does.
// That cannot show a new key, or a number in quotes, so the types must be declared or final.
type jsonReader struct{ *reading }

func fromJSON(text, schema string) string {
	return fmt.Sprintf("from_json(%s, '%s', map('mode', 'FAILFAST', 'allowSingleQuotes', 'false'))", text, schema)
}

// members returns an object's values by their names in lower case.
func members(text string, depth int) string {
	return fmt.Sprintf("transform_keys(%s, (k%d, v%[2]d) -> lower(k%[2]d))", fromJSON(text, "map<string,string>"), depth)
}

func (r jsonReader) scan(_ *dataset.FileOutline, paths []string, run int) (connect.Relation, []connect.Column, error) {
	// In brackets, anything after the object is an error, which Spark would otherwise pass over.
	plain := `line RLIKE '^[ \t]*[{]' AND json_array_length(concat('[', line, ']')) = 1`
	// Spark would take each number by way of a double, so they are put in quotes first.
	numbersAsText := "regexp_replace(line, " + ast.HiveString(`\G((?:"(?:[^"\\]++|\\.)*+"|[^"\d-])*+)([-\d][-+.\deE]*+)`) + `, '$1"$2"')`
	return r.lines(paths, run, '\n', 0, `btrim(line, ' \t') = ''`, plain), []connect.Column{{Name: "members", SQL: once(members(numbersAsText, 0))}}, nil
}

func (r jsonReader) columns(*dataset.FileOutline) (_ [][]connect.Column, err error) {
	texts, values := make([]connect.Column, len(r.Plan.Fields)), make([]connect.Column, len(r.Plan.Fields))
	for j, plan := range r.Plan.Fields {
		texts[j] = connect.Column{Name: fmt.Sprint("t", j), SQL: "members[lower(" + ast.HiveString(plan.Name) + ")]"}
		if values[j].SQL, err = r.value(j, plan, r.fields[j].Type, texts[j].Name, 1); err != nil {
			return nil, err
		}
	}
	return [][]connect.Column{texts, values}, nil
}

func (r jsonReader) value(column int, plan *format.Plan, t types.Type, text string, depth int) (_ string, err error) {
	if !t.Kind.IsNested() {
		if plan.Type.Kind == data.Binary || strings.Contains(plan.Why, "JSON") {
			return "", refuse("cannot read the column %s from JSON, since it is binary or mixed", diag.Quote(r.fields[column].Name))
		}
		if plan.Declared && t.Kind == types.String { // a nested value would not keep its spelling
			return fmt.Sprintf("IF(left(%s, 1) IN ('{', '[') AND try_parse_json(%[1]s) IS NOT NULL, %s, %[1]s)", text, r.doubt(column, text)), nil
		}
		return r.parse(column, plan, text), nil
	}
	k, v, parts := fmt.Sprint("k", depth), fmt.Sprint("v", depth), make([]string, len(t.Fields))
	for i, field := range t.Fields {
		part := v
		if t.Kind == types.Struct {
			part = v + "[lower(" + ast.HiveString(field.Name) + ")]"
		} else if t.Kind == types.Map && i == 0 {
			part = k
		}
		if parts[i], err = r.value(column, plan.Fields[i], field.Type, part, depth+1); err != nil {
			return "", err
		}
	}
	opening, built := "{", ""
	switch t.Kind {
	case types.Array:
		opening, built = "[", fmt.Sprintf("transform(%s, %s -> %s)", fromJSON(text, "array<string>"), v, parts[0])
	case types.Map:
		built = mapped(fromJSON(text, "map<string,string>"), k, v, parts)
	default:
		built = fmt.Sprintf("transform(array(%s), %s -> %s)[0]", members(text, depth+1), v, namedStruct(t, parts))
	}
	return fmt.Sprintf("CASE WHEN %s IS NULL THEN NULL WHEN startswith(%[1]s, '%s') THEN %s ELSE %s END", text, opening, built, r.doubt(column, text)), nil
}
