package hive

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/decimal"
	"tarn/internal/sql/lib/javaformat"
	"tarn/internal/sql/lib/numberformat"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

func formatFuncs() []expr.Func {
	formats := func(t types.Type) bool { return !t.Kind.IsNested() && t.Kind != types.Binary }
	patterns := kernel.Cached(func(text string) (*javaformat.Pattern, error) { return javaformat.Compile(cmp.Or(text, "#,##0")) })
	return []expr.Func{
		{Names: "format_string, printf", Args: "string, any...", Result: "string", Bind: shared.Printf(formats, valueToFormat)},
		{Names: "format_number", Args: "any, int", Result: "string", Bind: formatNumberBy(func(places int32) (*javaformat.Pattern, error) {
			if places < 0 {
				return nil, kernel.ErrNull
			}
			return javaformat.Grouped(int(places))
		})},
		{Names: "format_number", Args: "any, string", Result: "string", Bind: formatNumberBy(patterns)},
		{Names: "to_number, try_to_number", Args: "string, string", Bind: bindToNumber},
		{Names: "to_char, to_varchar", Args: "number, string", Result: "string", Bind: numberToChar},
		{Names: "to_char, to_varchar", Args: "string, string", Result: "string", Bind: numberToChar},
		{Names: "to_char, to_varchar", Args: "binary, string", Bind: func(c *expr.Call) (expr.Expr, error) {
			switch format, _ := c.Args[1].Literal.(string); strings.ToLower(format) {
			case "base64", "hex":
				return c.Apply(strings.ToLower(format), c.Args[0])
			case "utf-8":
				return c.Apply("decode", c.Args...)
			}
			return expr.Expr{}, errors.New("the format of a binary value must be 'base64', 'hex' or 'utf-8'")
		}},
	}
}

// valueToFormat makes a decimal its text, since Spark's decimals are no numbers to Java's formatter.
func valueToFormat(c *data.Column, i int) any {
	value := shared.JavaValue(c, i)
	if _, isDecimal := value.(decimal.Value); isDecimal {
		return javaformat.String(value)
	}
	return value
}

func formatNumberBy[F int32 | string](compile func(F) (*javaformat.Pattern, error)) func(*expr.Call) (expr.Expr, error) {
	return func(c *expr.Call) (expr.Expr, error) {
		if t := c.Args[0].Type; !t.Kind.IsNumber() && t.Kind != types.Null {
			return expr.Expr{}, fmt.Errorf("format_number takes a number, not %s; cast it", c.Spell(t))
		}
		if t := c.Given[1]; t.Kind != types.Int && t.Kind != types.Null && !t.Kind.IsText() {
			return expr.Expr{}, fmt.Errorf("format_number takes an int of places or a pattern, not %s; cast it", c.Spell(t))
		}
		return c.Go(c.Name, c.Result, func(args []*data.Column, rows int, out *data.Column) error {
			format := kernel.Reader[F](args[1])
			return kernel.EachText(args, rows, out, func(dst []byte, i int) ([]byte, error) {
				pattern, err := compile(format(i))
				if err != nil {
					return nil, err
				}
				return pattern.Append(dst, shared.JavaValue(args[0], i)), nil
			})
		}, c.Args...), nil
	}
}

func numberFormatOf(c *expr.Call) (*numberformat.Format, string, error) {
	written, ok := c.Args[1].Literal.(string)
	if !ok {
		return nil, "", fmt.Errorf("the format of %s must be a string in quotes", c.Name)
	}
	format, err := numberformat.Compile(written)
	return format, written, err
}

func bindToNumber(c *expr.Call) (expr.Expr, error) {
	format, written, err := numberFormatOf(c)
	if err != nil {
		return expr.Expr{}, err
	}
	orNull := c.Name == "try_to_number"
	if orNull && format.Precision == format.Scale {
		return expr.Expr{}, errors.New("try_to_number needs a format with a digit before the point")
	}
	return c.Go(c.Name+written, types.DecimalOf(format.Precision, format.Scale), kernel.Of1(func(text string) (decimal.Num, error) {
		n, ok := format.Parse(text)
		if !ok && orNull {
			return n, kernel.ErrNull
		} else if !ok {
			return n, diag.New("%s does not fit the format %s", diag.Quote(text), diag.Quote(written)).Try("use try_to_number to get null instead")
		}
		return n, nil
	}), c.Args[0]), nil
}

func numberToChar(c *expr.Call) (expr.Expr, error) {
	if kind := c.Given[0].Kind; !kind.IsNumber() && !kind.IsText() && kind != types.Null {
		return expr.Expr{}, wrongOperands(c)
	}

	format, written, err := numberFormatOf(c)
	if err != nil {
		return expr.Expr{}, err
	}
	t := decimalFor(c.Args[0].Type)
	if t.Kind != types.Decimal {
		t = types.DecimalOf(38, 18)
	}
	x, err := c.Coerce(c.Args[0], t)
	return c.Go("to_char "+written, c.Result, kernel.Text1(func(dst []byte, n decimal.Num) ([]byte, error) {
		return format.Append(dst, decimal.Value{Num: n, Scale: t.Scale}), nil
	}), x), err
}
