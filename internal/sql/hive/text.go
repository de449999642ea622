package hive

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/chars"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

func intOf(v int64) expr.Expr { return expr.Integer(v, types.Int.Type()) }

func stringFuncs() []expr.Func {
	space := shared.WithDefaults(expr.String(" "))
	return []expr.Func{
		{Names: "concat, ||", Args: "string...", Result: "string", Bind: shared.Concatenate},
		{Names: "concat, ||", Args: "binary...", Result: "binary", Bind: shared.Concatenate},
		{Names: "concat, ||", Args: "null, any...", Result: "string", Bind: concatAfterNull},
		{Names: "concat_ws", Args: "string, any...", Result: "string", Bind: concatWithSeparator},
		{Names: "elt", Args: "int, any, any...", Bind: pickText},
		{Names: "length, len, char_length, character_length", Args: "string", Result: "int", SQL: "CAST(length($1) AS $T)"},
		{Names: "length, len, char_length, character_length", Args: "binary", Result: "int", SQL: "CAST(octet_length($1) AS $T)"},
		{Names: "octet_length", Args: "string", Result: "int", SQL: "CAST(strlen($1) AS $T)"},
		{Names: "octet_length", Args: "binary", Result: "int", SQL: "CAST(octet_length($1) AS $T)"},
		{Names: "bit_length", Args: "string", Result: "int", SQL: "CAST(8 * strlen($1) AS $T)"},
		{Names: "bit_length", Args: "binary", Result: "int", SQL: "CAST(8 * octet_length($1) AS $T)"},
		{Names: "upper, ucase", Args: "string", Result: "string", Bind: shared.ChangeCase("upper", chars.Upper)},
		{Names: "lower, lcase", Args: "string", Result: "string", Bind: shared.ChangeCase("lower", chars.Lower)},
		{Names: "initcap", Args: "string", Result: "string", Go: kernel.Text1(chars.Capitalize)},
		{Names: "reverse", Args: "string", Result: "string", Go: kernel.Text1(chars.Characters.Reverse)},
		{Names: "trim, btrim, ltrim, rtrim, trim both, trim leading, trim trailing", Args: "string", Bind: func(c *expr.Call) (expr.Expr, error) {
			if c.Name == "btrim" || strings.Contains(c.Name, " ") {
				return space(c)
			}
			return c.Apply(c.Name, expr.String(" "), c.Args[0])
		}},
		{Names: "btrim, trim both", Args: "string, string", Result: "string", SQL: "trim($1, $2)"},
		{Names: "trim leading", Args: "string, string", Result: "string", SQL: "ltrim($1, $2)"},
		{Names: "trim trailing", Args: "string, string", Result: "string", SQL: "rtrim($1, $2)"},
		{Names: "trim", Args: "string, string", Result: "string", SQL: "trim($2, $1)"},
		{Names: "ltrim", Args: "string, string", Result: "string", SQL: "ltrim($2, $1)"},
		{Names: "rtrim", Args: "string, string", Result: "string", SQL: "rtrim($2, $1)"},
		{Names: "lpad, rpad", Args: "any, int", Bind: func(c *expr.Call) (expr.Expr, error) {
			if c.Args[0].Type.Kind == types.Binary {
				return shared.WithDefaults(expr.Bytes("\x00"))(c)
			}
			return space(c)
		}},
		{Names: "lpad, rpad", Args: "any, int, any", Bind: padText},
		{Names: "repeat", Args: "string, int", Result: "string", Go: kernel.Text2(func(dst []byte, s string, times int32) ([]byte, error) {
			return chars.Repeat(dst, s, int64(times))
		})},
		{Names: "space", Args: "int", Bind: func(c *expr.Call) (expr.Expr, error) { return c.Apply("repeat", expr.String(" "), c.Args[0]) }},
		{Names: "replace", Args: "string, string", Result: "string", SQL: "replace($1, $2, '')"},
		{Names: "replace", Args: "string, string, string", Result: "string", SQL: "replace($1, $2, $3)"},
		{Names: "translate", Args: "string, string, string", Result: "string", Go: kernel.Text3(translateText)},
		{Names: "ascii", Args: "string", Result: "int", SQL: "ascii($1)"},
		{Names: "chr, char", Args: "bigint", Result: "string", SQL: "CASE WHEN $1 < 0 THEN '' ELSE chr(CAST($1 & 255 AS INTEGER)) END"},
		{Names: "quote", Args: "string", Result: "string", SQL: `'''' || replace($1, '''', '\''') || ''''`},
	}
}

// textOrBinary casts values to string, unless all of them are binary.
func textOrBinary(c *expr.Call, values ...expr.Expr) (_ []expr.Expr, err error) {
	if !slices.ContainsFunc(values, func(x expr.Expr) bool { return x.Type.Kind != types.Binary }) {
		return values, nil
	}
	values = slices.Clone(values)
	for i, x := range values {
		if values[i], err = implicitlyAs(c, x, types.String.Type()); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// concatAfterNull takes a bare NULL for a string, unless an array comes with it.
func concatAfterNull(c *expr.Call) (expr.Expr, error) {
	if slices.ContainsFunc(c.Args, func(x expr.Expr) bool { return x.Type.Kind == types.Array }) {
		return concatArrays(c)
	}
	texts, err := textOrBinary(c, c.Args...)
	if c.Args = texts; err != nil {
		return expr.Expr{}, err
	}
	return shared.Concatenate(c)
}

func concatWithSeparator(c *expr.Call) (_ expr.Expr, err error) {
	for i, x := range c.Args {
		want := types.String.Type()
		if x.Type.Kind == types.Array {
			want = types.ArrayOf(want)
		}
		if c.Args[i], err = implicitlyAs(c, x, want); err != nil {
			return expr.Expr{}, err
		}
	}
	return shared.JoinTexts(c)
}

func pickText(c *expr.Call) (expr.Expr, error) {
	choices, err := textOrBinary(c, c.Args[1:]...)
	if err != nil {
		return expr.Expr{}, err
	}
	return c.SQL(choices[0].Type, "CASE WHEN $1 > 0 THEN list_value($2...)[$1] END", append(c.Args[:1], choices...)...), nil
}

func padText(c *expr.Call) (expr.Expr, error) {
	texts, err := textOrBinary(c, c.Args[0], c.Args[2])
	if err != nil {
		return expr.Expr{}, err
	}
	unit, left := shared.UnitOf(texts[0].Type), c.Name == "lpad"
	return c.Go(c.Name, texts[0].Type, kernel.Text3(func(dst []byte, s string, length int32, fill string) ([]byte, error) {
		if unit != chars.Characters && length < 0 {
			return nil, fmt.Errorf("%s cannot make bytes of a negative length", c.Name)
		}
		return unit.Pad(dst, s, int64(length), fill, left)
	}), texts[0], c.Args[1], texts[1]), nil
}

// translateText deletes a character whose replacement is NUL, as Spark does.
func translateText(dst []byte, s, from, to string) ([]byte, error) {
	if !strings.Contains(to, "\x00") {
		return chars.Translate(dst, s, from, to), nil
	}
	for _, r := range s {
		if next := chars.Translate(dst, string(r), from, to); !strings.ContainsRune(from, r) || string(next[len(dst):]) != "\x00" {
			dst = next
		}
	}
	return dst, nil
}

func substringFuncs() []expr.Func {
	return []expr.Func{
		{Names: "substring, substr", Args: "string, int", Result: "string", Bind: bindSubstring},
		{Names: "substring, substr", Args: "string, int, int", Result: "string", Bind: bindSubstring},
		{Names: "left", Args: "string, int", Result: "string", SQL: "left($1, CASE WHEN $2 < 0 THEN 0 ELSE $2 END)"},
		{Names: "right", Args: "string, int", Result: "string", SQL: "right($1, CASE WHEN $2 < 0 THEN 0 ELSE $2 END)"},
		{Names: "substring, substr", Args: "binary, int", Result: "binary", Bind: bindSubstring},
		{Names: "substring, substr", Args: "binary, int, int", Result: "binary", Bind: bindSubstring},
		{Names: "left", Args: "binary, int", Bind: func(c *expr.Call) (expr.Expr, error) { return c.Apply("substr", c.Args[0], intOf(1), c.Args[1]) }},
		{Names: "overlay", Args: "any, any, int", Bind: shared.WithDefaults(intOf(-1))},
		{Names: "overlay", Args: "any, any, int, int", Bind: overlayText},
		{Names: "substring_index", Args: "string, string, int", Result: "string", Go: kernel.Of3(substringIndex)},
		{Names: "split_part", Args: "string, string, int", Result: "string", Go: kernel.Of3(splitPart)},
	}
}

func bindSubstring(c *expr.Call) (expr.Expr, error) {
	if start, ok := c.Args[1].Literal.(int64); ok && start == 0 {
		c.Args[1] = intOf(1)
	}
	if x, ok := shared.PlainSubstring(c); ok {
		return x, nil
	}
	unit := shared.UnitOf(c.Result)
	return c.Go("substring", c.Result, kernel.Of3(func(s string, start, length int32) (string, error) {
		return substringOf(unit, s, start, length), nil
	}), append(c.Args, intOf(math.MaxInt32))[:3]...), nil
}

func substringOf(unit chars.Unit, s string, position, length int32) string {
	start := max(int64(position)-1, 0)
	if position < 0 {
		start = unit.Count(s) + int64(position)
	}
	return unit.Slice(s, start, start+int64(length))
}

func overlayText(c *expr.Call) (expr.Expr, error) {
	if (c.Args[0].Type.Kind == types.Binary) != (c.Args[1].Type.Kind == types.Binary) {
		return expr.Expr{}, errors.New("overlay takes two strings or two binary values, not one of each")
	}
	texts, err := textOrBinary(c, c.Args[:2]...)
	if err != nil {
		return expr.Expr{}, err
	}
	unit := shared.UnitOf(texts[0].Type)
	return c.Go("overlay", texts[0].Type, kernel.Text4(func(dst []byte, s, part string, position, length int32) ([]byte, error) {
		if length < 0 {
			length = int32(unit.Count(part))
		}
		dst = append(append(dst, substringOf(unit, s, 1, position-1)...), part...)
		return append(dst, substringOf(unit, s, position+length, math.MaxInt32)...), nil
	}), texts[0], texts[1], c.Args[2], c.Args[3]), nil
}

func substringIndex(s, delimiter string, count int32) (string, error) {
	if delimiter == "" || count == 0 {
		return "", nil
	}
	switch at := chars.Occurrence(s, delimiter, int64(count)); {
	case at < 0:
		return s, nil
	case count > 0:
		return s[:at], nil
	default:
		return s[at+len(delimiter):], nil
	}
}

func splitPart(s, delimiter string, number int32) (string, error) {
	if number == 0 {
		return "", errors.New("split_part counts from 1, or from -1 at the end, not from 0")
	}
	if delimiter == "" && (number == 1 || number == -1) {
		return s, nil
	} else if delimiter == "" {
		return "", nil
	}
	if number < 0 {
		number += int32(strings.Count(s, delimiter)) + 2
	}
	for part := range strings.SplitSeq(s, delimiter) {
		if number--; number == 0 {
			return part, nil
		}
	}
	return "", nil
}
