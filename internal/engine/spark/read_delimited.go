package spark

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/engine/spark/connect"
	"tarn/internal/format/csv"
	"tarn/internal/sql/ast"
)

// rowNumber counts a task's rows from 0. To Spark it is unpredictable, so no condition is moved past it or copies it.
const rowNumber = "(monotonically_increasing_id() % 8589934592)"

// lines returns the lines of files that are rows, as the column line. Those that are not plain stop the job.
func (r *reading) lines(paths []string, run int, lineEnd byte, headerLines int, blank, plain string) connect.Relation {
	rows := open("text", "value STRING", map[string]string{"lineSep": string(lineEnd)}, paths, run, []connect.Column{
		{Name: "line", SQL: `TRIM(TRAILING '\r' FROM value)`}, {Name: "valid", SQL: "is_valid_utf8(value)"},
	})
	return rows.Where(fmt.Sprintf("CASE WHEN %s < %d AND %s = 0 THEN false WHEN %s THEN false WHEN valid AND (%s) THEN true ELSE %s END",
		rowNumber, headerLines, offsetColumn, blank, plain, r.doubt(-1, "line")))
}

// once has Spark compute x once for each row, before any condition that uses it.
func once(x string) string { return "IF(" + rowNumber + " < 0, NULL, " + x + ")" }

// delimitedReader cuts lines into fields.
type delimitedReader struct{ *reading }

func escaped(c byte) string { return fmt.Sprintf(`\x%02x`, c) }

func (r delimitedReader) scan(like *dataset.FileOutline, paths []string, run int) (connect.Relation, []connect.Column, error) {
	s := like.Syntax
	if s.Delimiter == csv.None {
		s.Delimiter = s.LineEnd
	}
	delimiter, field := escaped(s.Delimiter), "[^"+escaped(s.Delimiter)+"]*+"
	fields, unquoted := "split(line, "+ast.HiveString(splitter(s.Delimiter))+", -1)", "true"
	if s.Quote != csv.None {
		field = fmt.Sprintf("%[1]s[^%[1]s]*+(?:%[1]s%[1]s[^%[1]s]*+)*+%[1]s|[^%[1]s%[2]s][^%[2]s]*+|", escaped(s.Quote), delimiter)
		if unquoted = "NOT contains(line, " + ast.HiveString(string(s.Quote)) + ")"; s.SkipSpaces {
			field = " *+(?:" + field + ")"
		}
		fields = fmt.Sprintf("IF(%s, %s, regexp_extract_all(concat(line, %s), %s, 1))", unquoted, fields, ast.HiveString(string(s.Delimiter)), ast.HiveString("("+field+")"+delimiter))
	}
	plain := unquoted + " OR line RLIKE " + ast.HiveString(fmt.Sprintf(`\A(?:(?:%s)%s)*+(?:%[1]s)\z`, field, delimiter))
	if r.Options.Text.Declared == nil { // every row must have the file's width
		n := len(s.Names)
		row := fmt.Sprintf(`\A(?:(?:%[1]s)%[2]s){%[3]d}+(?:%[1]s)(?:|%[2]s{%[4]d}|%[2]s{%[5]d})\z`, field, delimiter, n-1, max(s.Widths[1]-n, 0), max(s.Widths[2]-n, 0))
		plain = fmt.Sprintf("%s AND octet_length(line) - octet_length(replace(line, %s)) = %d OR line RLIKE %s", unquoted, ast.HiveString(string(s.Delimiter)), n-1, ast.HiveString(row))
	}
	if s.Escape != csv.None {
		plain = "NOT contains(line, " + ast.HiveString(string(s.Escape)) + ") AND (" + plain + ")"
	}
	blank := "false" // in a file of one column, a blank line is a null
	if len(s.Names) > 1 {
		blank = "btrim(line, " + ast.HiveString(strings.ReplaceAll(" \t\r\x1a", string(s.Delimiter), "")) + ") = ''"
	}
	return r.lines(paths, run, s.LineEnd, s.HeaderLines, blank, plain), []connect.Column{{Name: "fields", SQL: once(fields)}}, r.requireAny(like, s.Names)
}

// splitter spells a delimiter so that Java splits at it without a regular expression.
func splitter(delimiter byte) string {
	if strings.IndexByte(`.$|()[{^?*+\`, delimiter) >= 0 {
		return `\` + string(delimiter)
	}
	return string(delimiter)
}

func (r delimitedReader) columns(like *dataset.FileOutline) ([][]connect.Column, error) {
	var texts []connect.Column
	values := make([]connect.Column, len(r.Plan.Fields))
	for j, at := range r.positions(like.Syntax.Names) {
		plan := r.Plan.Fields[j]
		if at < 0 {
			continue
		}
		if plan.Type.Kind.IsNested() || plan.Type.Kind == data.Binary {
			return nil, refuse("cannot read the column %s, of type %s, from delimited text", diag.Quote(plan.Name), plan.Type)
		}
		text := "t" + strconv.Itoa(j)
		texts = append(texts, connect.Column{Name: text, SQL: r.content(like.Syntax, "get(fields, "+strconv.Itoa(at)+")", plan.Type.Kind == data.String)})
		if values[j].SQL = r.parse(j, plan, text); !plan.Declared && !r.Final {
			values[j].SQL = once(values[j].SQL) // also for the rows that a query drops, which have a say in the type
		}
	}
	return [][]connect.Column{texts, values}, nil
}

// content returns a field without its quotes, or null.
func (r delimitedReader) content(s csv.Syntax, field string, isText bool) string {
	if s.SkipSpaces {
		field = "ltrim(" + field + ")"
	}
	isIn := func(x string, texts []string) string {
		spelled := []string{"NULL"}
		for _, text := range texts {
			spelled = append(spelled, ast.HiveString(text))
		}
		return x + " IN (" + strings.Join(spelled, ", ") + ")"
	}
	markers, declared := r.Options.Text.Nulls, r.Options.Text.Declared
	nulls := slices.Clone(markers)
	if declared == nil || !declared.EmptyIsText || !isText {
		nulls = append(nulls, "")
	}
	if s.Quote != csv.None {
		quote := string(s.Quote)
		for _, marker := range markers {
			if s.QuotesAll || marker == "" {
				nulls = append(nulls, quote+marker+quote)
			}
		}
		inside := fmt.Sprintf("replace(substr(%[1]s, 2, length(%[1]s) - 2), %[2]s, %[3]s)", field, ast.HiveString(quote+quote), ast.HiveString(quote))
		return fmt.Sprintf("CASE WHEN %s THEN NULL WHEN startswith(%s, %s) THEN %s ELSE %[2]s END", isIn(field, nulls), field, ast.HiveString(quote), inside)
	}
	return "IF(" + isIn(field, nulls) + ", NULL, " + field + ")"
}
