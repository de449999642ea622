package spark

import (
	"fmt"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// checkText refuses the ways of reading text that Spark has no expression for.
func (r *reading) checkText() error {
	switch o := r.Options; {
	case o.Regex != nil:
		return refuse("does not read tables of the Regex and MultiDelimit SerDes")
	case !o.Encoding.IsUTF8():
		return refuse("reads only UTF-8")
	case o.Text.SkipEmptyRows || o.Text.Values.DateFormat != nil:
		return refuse("does not take --skip-empty-rows or --date-format")
	}
	for _, plan := range r.Plan.Fields {
		seen := r.Seen.Find(plan.Name)
		if plan.HasDecimalComma() || seen != nil && seen.Text.NeedsCare(plan.Reading) {
			return refuse("reads only ISO dates and bare numbers, and the column %s has others", diag.Quote(plan.Name)).In(r.Files[0].URL)
		}
	}
	return nil
}

// parse returns the value of some text, if that is what tarn would make of it without changing its plan.
func (r *reading) parse(column int, plan *format.Plan, text string) string {
	proved := r.Proved(r.fields[column].Name) || r.Final && !plan.Declared
	t := types.Of(plan.Type)
	if t.Kind == types.String {
		switch seen := r.Seen.Find(plan.Name); {
		case proved || plan.Declared:
			return text
		case seen == nil || !seen.Text.StaysText(): // any value may give the column another type
			return fmt.Sprintf("IF(%s IS NULL, %[1]s, %s)", text, r.doubt(column, text))
		case r.Options.Text.Values.Exhaustive: // a number or a boolean would make it mixed
			return fmt.Sprintf("IF(%s RLIKE %s, %s, %[1]s)", text, ast.HiveString(`(?i)\A\h*(?:[-+.,]*\d|true|false|[-+]*(?:nan|inf))`), r.doubt(column, text))
		}
		return text
	}
	given := text
	if proved {
		text = "trim(" + text + ")"
	}
	doubt := r.doubt(column, given)
	return fmt.Sprintf("CASE WHEN %s IS NULL OR %[1]s = '' THEN NULL WHEN %s THEN coalesce(TRY_CAST(%[1]s AS %[3]s), %s) ELSE %[4]s END",
		text, isPlain(text, plan, proved), spell(t), doubt)
}

// isPlain returns a condition on text that Spark's cast reads as tarn does, or else turns to null.
// Unless proved, it also holds the text to what leaves the column's type as it is, and arrives unchanged.
func isPlain(text string, plan *format.Plan, proved bool) string {
	matches := func(pattern string) string { return text + " RLIKE " + ast.HiveString(`\A(?:`+pattern+`)\z`) }
	whole := `-?(?!0\d)` // 012 is a code
	if proved || plan.Declared && !plan.NoCodes {
		whole = `[-+]?0*`
	}
	const date, clock = `\d{4}-\d\d-\d\d`, `[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6}0{0,3})?)?`
	switch t := plan.Type; {
	case t.Kind == data.Boolean && (proved || plan.Declared):
		return matches(`(?i)true|false|[tf01]`)
	case t.Kind == data.Boolean:
		return matches(`(?i)true|false`)
	case t.Kind.IsInteger() && (proved || plan.Declared):
		return matches(whole + `\d+`)
	case t.Kind.IsInteger():
		return matches(`0|-?[1-9]\d*`)
	case t.Kind == data.Decimal && proved:
		return matches(whole + `(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)
	case t.Kind == data.Decimal && plan.Declared:
		return matches(fmt.Sprintf(`%s(?:\d+|\d*\.\d{0,%d}0*)`, whole, t.Scale))
	case t.Kind == data.Decimal:
		return matches(fmt.Sprintf(`%s(?:\d+|\d*\.\d{0,%d})`, whole, t.Scale))
	case t.Kind.IsNumber() && proved:
		return matches(whole + `(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan|[-+]?inf(?:inity)?)`)
	case t.Kind.IsNumber():
		// So few digits always come back. More do if they are how Java spells the number.
		digits := map[data.Kind]int{data.Float: 6, data.Double: 15}[t.Kind]
		return matches(fmt.Sprintf(`%s(?:\d{1,%d}|(?=[\d.]{2,%d}(?:[eE]|\z))\d*\.\d+)(?:[eE][-+]?[0-2]?\d)?`, whole, digits, digits+1)) +
			fmt.Sprintf(" OR CAST(TRY_CAST(%s AS %s) AS STRING) = %[1]s", text, t)
	case t.Kind == data.Date:
		return matches(date)
	case t.Zoned && !proved && !plan.Declared:
		return matches(date + clock + `(?<=:\d\d:\d\d|\.\d{1,9})(?:Z|[-+]\d\d(?::?\d\d)?)`)
	case t.Zoned:
		return matches(date + `(?:` + clock + `(?:Z| UTC|[-+]\d\d(?::?\d\d)?)?)?`)
	}
	return matches(date + `(?:` + clock + `)?`)
}
