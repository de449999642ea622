package bind

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"tarn/internal/sql/ast"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/lib/javanum"
)

// defaultName names an item that has no alias.
func (s scope) defaultName(it ast.Item) string {
	e := it.X
	for cast, ok := e.(*ast.Cast); ok && s.namesExpressions; cast, ok = e.(*ast.Cast) {
		e = cast.X
	}
	switch e := e.(type) {
	case *ast.Ident:
		return e.Shown()
	case *ast.Field:
		if ast.Dotted(e) != nil || !s.namesExpressions {
			return e.Name
		}
	}
	if s.namesExpressions {
		return s.spell(it.X)
	}
	return ""
}

// spell writes an expression as Spark does to name its column.
func (s scope) spell(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Literal:
		return s.spellLiteral(e)
	case *ast.TypedLiteral:
		return strings.ToUpper(e.Type) + " '" + e.Text + "'"
	case *ast.Interval:
		return spellInterval(e)
	case *ast.Ident:
		for _, v := range s.variables {
			if strings.EqualFold(v.name, e.Name) {
				return "namedlambdavariable()"
			}
		}
		return e.Shown()
	case *ast.Field:
		if parts := ast.Dotted(e); parts != nil && s.lookUp(e, parts).parts == len(parts) {
			return e.Name
		}
		return s.spell(e.X) + "." + e.Name
	case *ast.Aliased:
		return s.spell(e.X) + " AS " + e.Name
	case *ast.Lambda:
		for _, name := range e.Params {
			s.variables = append([]field{{name: name}}, s.variables...)
		}
		return "lambdafunction(" + s.spell(e.Body) + strings.Repeat(", namedlambdavariable()", len(e.Params)) + ")"
	case *ast.Cast:
		return s.spellCast(e)
	case *ast.Case:
		return s.spellCase(e)
	case *ast.Between:
		return "between(" + s.spellAll(operands(e)) + ")"
	case *ast.In:
		if e.Query != nil {
			return "(" + s.spell(e.X) + " IN (listquery()))"
		}
		return "(" + s.spell(e.X) + " IN (" + s.spellAll(e.List) + "))"
	case *ast.Exists:
		return "exists()"
	case *ast.Star:
		if len(s.input.fields) == 0 {
			return "*"
		}
		var names []string
		for _, it := range s.star(e) {
			names = append(names, it.name)
		}
		return strings.Join(names, ", ")
	case *ast.Call:
		return s.spellCall(e)
	}
	return "scalarsubquery()"
}

func (s scope) spellAll(list []ast.Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = s.spell(e)
	}
	return strings.Join(texts, ", ")
}

func (s scope) spellLiteral(l *ast.Literal) string {
	switch l.Kind {
	case ast.Null:
		return "NULL"
	case ast.Bytes:
		return "X'" + strings.ToUpper(hex.EncodeToString([]byte(l.Text))) + "'"
	}
	x := s.compute(l)
	v, isFloating := x.Literal.(float64)
	if !isFloating {
		return fmt.Sprint(x.Literal)
	}
	return string(javanum.AppendFloat(nil, v, 8*x.Type.Stored().Kind.Width()))
}

func spellInterval(e *ast.Interval) string {
	text := "INTERVAL"
	for _, part := range e.Parts {
		if part.Negative {
			part.Text = "-" + part.Text
		}
		if text += strings.TrimSuffix(" '"+part.Text+"' "+strings.ToUpper(part.Unit), " "); part.To != "" {
			text += " TO " + strings.ToUpper(part.To)
		}
	}
	return text
}

func (s scope) spellCast(e *ast.Cast) string {
	text := "CAST(" + s.spell(e.X) + " AS " + strings.ToUpper(s.env.Spell(check(s.env.Type(e.Type)).at(e.Type))) + ")"
	if e.Try {
		return "TRY_" + text
	}
	return text
}

func (s scope) spellCase(e *ast.Case) string {
	words, operand := []string{"CASE"}, ""
	if e.Operand != nil {
		operand = s.spell(e.Operand)
	}
	for _, when := range e.Whens {
		test := s.spell(when.If)
		if e.Operand != nil {
			test = "(" + operand + " = " + test + ")"
			s.spend(e, len(test))
		}
		words = append(words, "WHEN", test, "THEN", s.spell(when.Then))
	}
	if e.Else != nil {
		words = append(words, "ELSE", s.spell(e.Else))
	}
	return strings.Join(words, " ") + " END"
}

// callForm is how Spark writes a call with so many arguments, if that is not name(arguments).
// Most show the arguments that were left to their defaults.
func callForm(name string, args int) string {
	switch name + "/" + strconv.Itoa(args) {
	case "+/2", "-/2", "*/2", "//2", "%/2", "div/2", "&/2", "|/2", "^/2", "=/2", "</2", "<=/2", ">/2", ">=/2", "<=>/2", "<</2", ">>/2", ">>>/2":
		return "(%s " + strings.ReplaceAll(name, "%", "%%") + " %s)"
	case "and/2", "or/2":
		return "(%s " + strings.ToUpper(name) + " %s)"
	case "positive/1":
		return "(+ %s)"
	case "array_agg/1":
		return "collect_list(%s)"
	case "from_json/2", "from_json/3", "to_json/2":
		return name + "(%[1]s)"
	case "+/1", "-/1", "not/1":
		return "(" + strings.ToUpper(name) + " %s)"
	case "<>/2":
		return "(NOT (%s = %s))"
	case "~/1":
		return "~%s"
	case "is null/1", "isnull/1":
		return "(%s IS NULL)"
	case "isnotnull/1":
		return "(%s IS NOT NULL)"
	case "is true/1", "is false/1":
		return "(%s <=> " + name[len("is "):] + ")"
	case "like/2":
		return "%s LIKE %s"
	case "[]/2":
		return "%s[%s]"
	case "||/2":
		return "concat(%s, %s)"
	case "if/3":
		return "(IF(%s, %s, %s))"
	case "round/1", "bround/1":
		return name + "(%s, 0)"
	case "substr/2", "substring/2":
		return name + "(%s, %s, 2147483647)"
	case "split/2":
		return "split(%s, %s, -1)"
	case "lag/1", "lead/1":
		return name + "(%s, 1, NULL)"
	case "lag/2", "lead/2":
		return name + "(%s, %s, NULL)"
	case "regexp_replace/3":
		return name + "(%s, %s, %s, 1)"
	case "regexp_extract/2", "regexp_extract_all/2", "locate/2", "position/2", "percentile/2":
		return name + "(%s, %s, 1)"
	case "percentile_approx/2", "approx_percentile/2":
		return name + "(%s, %s, 10000)"
	case "from_unixtime/1", "unix_timestamp/1":
		return name + "(%s, yyyy-MM-dd HH:mm:ss)"
	case "months_between/2":
		return name + "(%s, %s, true)"
	case "sort_array/1":
		return name + "(%s, true)"
	case "extract/2":
		return "extract(%s FROM %s)"
	case "rlike/2", "floor/1", "ceil/1", "sqrt/1", "exp/1", "power/2", "log10/1", "log2/1", "sin/1", "cos/1", "tan/1", "cbrt/1", "pi/0",
		"acos/1", "acosh/1", "asin/1", "asinh/1", "atan/1", "atanh/1", "cosh/1", "cot/1", "csc/1", "sec/1", "sinh/1", "tanh/1", "degrees/1", "radians/1",
		"expm1/1", "log1p/1", "log/2", "signum/1", "atan2/2", "hypot/2", "rank/0", "dense_rank/0", "percent_rank/0":
		return strings.ToUpper(name) + "(" + strings.TrimSuffix(strings.Repeat("%s, ", args), ", ") + ")"
	}
	return ""
}

func (s scope) spellCall(c *ast.Call) string {
	if c.Name == "not" && len(c.Args) == 1 {
		if inner, ok := c.Args[0].(*ast.Call); ok && inner.Name == "is null" {
			return "(" + s.spell(inner.Args[0]) + " IS NOT NULL)"
		}
	}
	var text string
	switch form := callForm(c.Name, len(c.Args)); {
	case form != "":
		args := make([]any, len(c.Args))
		for i, arg := range c.Args {
			args[i] = s.spell(arg)
		}
		text = fmt.Sprintf(form, args...)
	case countsRows(c):
		text = "count(1)"
	case c.Distinct:
		text = c.Name + "(DISTINCT " + s.spellAll(c.Args) + ")"
	default:
		text = c.Name + "(" + s.spellAll(c.Args) + ")"
	}
	if c.Filter != nil {
		text += " FILTER (WHERE " + s.spell(c.Filter) + ")"
	}
	if c.Over != nil && c.Name != rowID {
		text += " OVER (" + s.spellWindow(c, s.extended(c.Over)) + ")"
	}
	return text
}

func (s scope) spellWindow(c *ast.Call, w *ast.Window) (text string) {
	if w.PartitionBy != nil {
		text = "PARTITION BY " + s.spellAll(w.PartitionBy) + " "
	}
	lead := "ORDER BY "
	for _, key := range w.OrderBy {
		text, lead = text+lead+s.spell(key.X)+s.direction(key), ", "
	}
	frame := ast.Frame{Unit: "rows", Start: ast.Bound{Side: "preceding"}, End: ast.Bound{Side: "following"}}
	if w.OrderBy != nil {
		text, frame.End.Side = text+" ", "current"
		if s.class(c) != expr.Window || c.Name == "cume_dist" || c.Name == "nth_value" {
			frame.Unit = "range"
		}
	}
	if c.Name == "lag" || c.Name == "lead" {
		offset := "1"
		if len(c.Args) > 1 {
			offset = s.spell(c.Args[1])
		}
		if c.Name == "lag" {
			offset = strings.TrimPrefix("-"+offset, "--")
		}
		return text + fmt.Sprintf("ROWS BETWEEN %s FOLLOWING AND %[1]s FOLLOWING", offset)
	}
	return text + spellFrame(cmp.Or(w.Frame, &frame), s.spell)
}
