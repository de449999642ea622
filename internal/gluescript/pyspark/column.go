package pyspark

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/gluescript/frame"
	"tarn/internal/gluescript/python"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// column is a Column: an expression, and how to sort by it.
type column struct {
	ast.Order
	all *frame.Frame // of df["*"] and colRegex
}

func (*column) Type() *python.Type { return columnType }

func newColumn(x ast.Expr) *column { return &column{Order: ast.Order{X: x}} }

// nameParts splits a.b.`c.d` at the dots that are outside backticks.
func nameParts(text string) []string {
	parts, quoted := []string{""}, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '`' && quoted && strings.HasPrefix(text[i+1:], "`"):
			parts[len(parts)-1], i = parts[len(parts)-1]+"`", i+1
		case c == '`':
			quoted = !quoted
		case c == '.' && !quoted:
			parts = append(parts, "")
		default:
			parts[len(parts)-1] += text[i : i+1]
		}
	}
	return parts
}

// byName is col(text).
func byName(text string) ast.Expr {
	if text == "*" {
		return &ast.Star{}
	}
	if qualifier, ok := strings.CutSuffix(text, ".*"); ok {
		return &ast.Star{X: byName(qualifier)}
	}
	parts := nameParts(text)
	x := frame.Name(parts[0])
	for _, name := range parts[1:] {
		x = &ast.Field{X: x, Name: name}
	}
	return x
}

// toColumn reads an argument in which a str names a column.
func toColumn(v value) ast.Expr {
	if name, ok := v.(string); ok {
		return byName(name)
	}
	return toLiteral(v)
}

// toColumns is toColumn for a select list, which takes no other values.
func toColumns(values []value) (list []ast.Expr) {
	for _, v := range values {
		if name, ok := v.(string); ok {
			list = append(list, byName(name))
		} else if c := python.As[*column](v, "each column"); c.all != nil {
			list = append(list, c.all.Refs()...)
		} else {
			list = append(list, c.X)
		}
	}
	return list
}

// toLiteral reads an argument in which a str is a value.
func toLiteral(v value) ast.Expr {
	number := func(text string) ast.Expr { return &ast.Literal{Kind: ast.Number, Text: text} }
	switch v := v.(type) {
	case *column:
		return v.X
	case nil:
		return frame.Null()
	case bool:
		return frame.Bool(v)
	case int64:
		return frame.Int(v)
	case *big.Int:
		return number(v.String())
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return frame.Cast(frame.String(scalarText(v, 64)), types.Double.Type())
		}
		return number(strconv.FormatFloat(v, 'E', -1, 64))
	case string:
		return frame.String(v)
	case python.Bytes:
		return &ast.Literal{Kind: ast.Bytes, Text: string(v)}
	case python.Decimal:
		return number(v.Plain() + "BD")
	case python.Date:
		return &ast.TypedLiteral{Type: "date", Text: scalarText(v, 0)}
	case python.DateTime:
		return &ast.TypedLiteral{Type: "timestamp", Text: scalarText(v, 0)}
	case python.TimeDelta:
		return &ast.Interval{Parts: []ast.IntervalPart{{Text: strconv.FormatInt(int64(v), 10), Unit: "microsecond"}}}
	case *python.List:
		return frame.Call("array", mapped(v.Items, toLiteral)...)
	}
	python.Raise(python.TypeError, "a Column or a plain value is needed, not %s", python.TypeOf(v).Name)
	return nil
}

var columnType = &python.Type{Name: "Column", Module: "pyspark.sql.column", Members: func() []member {
	return slices.Concat(operatorMembers(), sortMembers(), []member{
		python.Method("alias|name(*alias, metadata=None) -> Column", func(x *column, c *call) value {
			names := c.StringsOf(python.Tuple(c.Rest), "the names")
			if len(names) == 1 {
				return newColumn(frame.As(x.X, names[0]))
			}
			return newColumn(&frame.Spread{X: x.X, Names: names})
		}),
		python.Method("cast|astype|try_cast(dataType) -> Column", func(x *column, c *call) value {
			cast := frame.Cast(frame.Unnamed(x.X), toType(c.Arg("dataType")).Type).(*ast.Cast)
			cast.Try = c.Name == "try_cast"
			if as, ok := x.X.(*ast.Aliased); ok {
				return newColumn(frame.As(cast, as.Name))
			}
			return newColumn(cast)
		}),
		python.Method("isin(*cols) -> Column", func(x *column, c *call) value {
			if list := flat(c); len(list) > 0 {
				return newColumn(&ast.In{X: x.X, List: mapped(list, toLiteral)})
			}
			return newColumn(frame.Bool(false))
		}),
		python.Method("between(lowerBound, upperBound) -> Column", func(x *column, c *call) value {
			return newColumn(frame.Call("and", frame.Call(">=", x.X, toLiteral(c.Arg("lowerBound"))), frame.Call("<=", x.X, toLiteral(c.Arg("upperBound")))))
		}),
		python.Method("substr(startPos, length) -> Column", func(x *column, c *call) value {
			return newColumn(frame.Call("substr", x.X, toLiteral(c.Arg("startPos")), toLiteral(c.Arg("length"))))
		}),
		python.Method("when(condition, value) -> Column", func(x *column, c *call) value { return x.openCase().when(c) }),
		python.Method("otherwise(value) -> Column", func(x *column, c *call) value {
			return newColumn(&ast.Case{Whens: x.openCase(), Else: toLiteral(c.Arg("value"))})
		}),
		python.Method("over(window) -> Column", (*column).over),
		python.Method("getItem|__getitem__(key) -> Column", func(x *column, c *call) value { return x.item(c.Arg("key")) }),
		python.Method("getField|__getattr__(name) -> Column", func(x *column, c *call) value { return x.item(c.Arg("name")) }),
		python.Method("withField(fieldName, col) -> Column", func(x *column, c *call) value {
			return newColumn(withField(x.X, nameParts(c.String("fieldName")), toLiteral(c.Arg("col"))))
		}),
		python.Method("dropFields(*fieldNames) -> Column", func(x *column, c *call) value {
			changed := x.X
			for _, name := range c.StringsOf(python.Tuple(c.Rest), "the names") {
				changed = withField(changed, nameParts(name), nil)
			}
			return newColumn(changed)
		}),
		python.Method("__bool__()", func(*column, *call) value {
			python.Raise(python.ValueError, "a Column has no truth value: use & for and, | for or, and ~ for not")
			return nil
		}),
		python.Method("__iter__|__call__(*args, **kwargs)", func(*column, *call) value {
			python.Raise(python.TypeError, "a Column cannot be called or iterated")
			return nil
		}),
		python.Method("__repr__()", func(x *column, _ *call) value { return "Column<'" + frame.Label(x.X) + "'>" }),
	})
}}

func operatorMembers() (members []member) {
	binary := func(names, function string, isReflected bool) {
		members = append(members, python.Method(names+"(other) -> Column", func(x *column, c *call) value {
			if isReflected {
				return newColumn(frame.Call(function, toLiteral(c.Arg("other")), x.X))
			}
			return newColumn(frame.Call(function, x.X, toLiteral(c.Arg("other"))))
		}))
	}
	for name, op := range map[string]string{"add": "+", "sub": "-", "mul": "*", "truediv": "/", "mod": "%", "pow": "power", "and": "and", "or": "or"} {
		binary("__"+name+"__", op, false)
		binary("__r"+name+"__", op, true)
	}
	for name, op := range map[string]string{
		"__eq__": "=", "__ne__": "<>", "__lt__": "<", "__le__": "<=", "__gt__": ">", "__ge__": ">=", "eqNullSafe": "<=>", "bitwiseAND": "&", "bitwiseOR": "|", "bitwiseXOR": "^",
		"like": "like", "ilike": "ilike", "rlike": "rlike", "contains": "contains", "startswith": "startswith", "endswith": "endswith",
	} {
		binary(name, op, false)
	}
	for name, function := range map[string]string{"__neg__": "negative", "__invert__": "not", "isNull": "isnull", "isNotNull": "isnotnull", "isNaN": "isnan"} {
		members = append(members, python.Method(name+"() -> Column", func(x *column, _ *call) value { return newColumn(frame.Call(function, x.X)) }))
	}
	return members
}

// sortNames are those of the methods and functions that give a direction.
const sortNames = "asc|desc|asc_nulls_first|asc_nulls_last|desc_nulls_first|desc_nulls_last"

func sortMembers() []member {
	return []member{python.Method(sortNames+"() -> Column", func(x *column, c *call) value { return sorted(x.X, c.Name) })}
}

func sorted(x ast.Expr, name string) *column {
	key := ast.Order{X: x, Descending: strings.HasPrefix(name, "desc")}
	if _, place, given := strings.Cut(name, "_nulls_"); given {
		key.NullsFirst = new(place == "first")
	}
	return &column{Order: key}
}

func toOrder(v value) ast.Order {
	if c, ok := v.(*column); ok {
		return c.Order
	}
	return ast.Order{X: byName(python.As[string](v, "each key"))}
}

// branches is those of a when that has no otherwise yet.
type branches []ast.When

func (x *column) openCase() branches {
	c, ok := x.X.(*ast.Case)
	if !ok || c.Else != nil || c.Operand != nil {
		python.Raise(python.ValueError, "when() and otherwise() can only follow when()")
	}
	return c.Whens
}

func (b branches) when(c *call) value {
	return newColumn(&ast.Case{Whens: append(slices.Clip(b), ast.When{If: python.Arg[*column](c, "condition").X, Then: toLiteral(c.Arg("value"))})})
}

// item is x[key]. A field of a struct is named by its path.
func (x *column) item(key value) value {
	if span, ok := key.(python.Slice); ok {
		return newColumn(frame.Call("substr", x.X, toLiteral(span.Low), toLiteral(span.High)))
	}
	whole, subscript := frame.Unnamed(x.X), toLiteral(key)
	name, isName := key.(string)
	if !isName {
		return newColumn(frame.Call("[]", whole, subscript))
	}
	return newColumn(&frame.Member{X: whole, Name: name})
}

// withField sets the field of a struct at a path, or drops it if to is nil.
func withField(x ast.Expr, path []string, to ast.Expr) ast.Expr {
	return &frame.Deferred{Build: func(typeOf func(ast.Expr) (frame.Field, error)) (ast.Expr, error) {
		whole, err := typeOf(x)
		if err != nil {
			return nil, err
		}
		if whole.Type.Kind != types.Struct {
			return nil, diag.New("only a struct has fields, and %s is %s", diag.Quote(whole.Name), frame.Spell(whole.Type))
		}
		changed := to
		if len(path) > 1 {
			changed = withField(&ast.Field{X: x, Name: path[0]}, path[1:], to)
		}
		var parts []ast.Expr
		for _, f := range whole.Type.Fields {
			if !strings.EqualFold(f.Name, path[0]) {
				parts = append(parts, frame.String(f.Name), &ast.Field{X: x, Name: f.Name})
			} else if changed != nil {
				parts, changed = append(parts, frame.String(path[0]), changed), nil
			}
		}
		if changed != nil {
			parts = append(parts, frame.String(path[0]), changed)
		}
		return frame.Call("if", frame.Call("isnull", x), frame.Null(), frame.Call("named_struct", parts...)), nil
	}}
}
