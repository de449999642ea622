package athena

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/chars"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

type textBind = func(*expr.Call) (expr.Expr, error)

// unboundedLength is what Trino takes for the length of plain varchar.
const unboundedLength = math.MaxInt32

// varcharUpTo is varchar(length), or plain varchar if that is too long to say.
func varcharUpTo(length int) types.Type {
	if length >= unboundedLength {
		return types.String.Type()
	}
	return types.VarcharOf(length)
}

func lengthOf(x expr.Expr) int {
	if x.Type.Bounded || x.Type.Kind == types.Char {
		return x.Type.Length
	}
	return unboundedLength
}

// asLongAsFirst gives the text in a call's result the length of its first argument.
func asLongAsFirst(bind textBind) textBind {
	return func(c *expr.Call) (expr.Expr, error) {
		c.Result = c.Result.Rewrite(func(t types.Type) types.Type {
			if t.Kind == types.String {
				return varcharUpTo(lengthOf(c.Args[0]))
			}
			return t
		})
		return bind(c)
	}
}

func byKernel(run kernel.Kernel) textBind {
	return func(c *expr.Call) (expr.Expr, error) { return c.Go(c.Name, c.Result, run, c.Args...), nil }
}

func bigintOf(v int64) expr.Expr { return expr.Integer(v, types.BigInt.Type()) }

func stringFuncs() []expr.Func {
	const trims = "trim, ltrim, rtrim, trim both, trim leading, trim trailing"
	upper, lower := shared.ChangeCase("upper", strings.ToUpper), shared.ChangeCase("lower", strings.ToLower)
	return []expr.Func{
		{Names: "concat, ||", Args: "string, string, string...", Result: "string", Bind: func(c *expr.Call) (expr.Expr, error) {
			// Trino takes a bare NULL beside one value for an array to add that to.
			if i := slices.IndexFunc(c.Given, func(t types.Type) bool { return t.Kind == types.Null }); i >= 0 && len(c.Args) == 2 {
				if !c.Given[1-i].Bounded {
					return refuseBareNull(c)
				}
				return expr.Null(types.ArrayOf(c.Given[1-i])), nil
			}
			return shared.Concatenate(c)
		}},
		{Names: "concat, ||", Args: "char, char", Bind: func(c *expr.Call) (expr.Expr, error) {
			if c.Result = types.CharOf(lengthOf(c.Args[0]) + lengthOf(c.Args[1])); c.Result.Length > maxCharLength {
				return expr.Expr{}, errors.New("the result is too long for a char; cast the char to varchar")
			}
			return shared.Concatenate(c)
		}},
		{Names: "concat, ||", Args: "binary, binary, binary...", Result: "binary", Bind: shared.Concatenate},
		{Names: "concat_ws", Args: "string, string, string...", Result: "string", Bind: shared.JoinTexts},
		{Names: "concat_ws", Args: "string, array<string>", Result: "string", Bind: func(c *expr.Call) (expr.Expr, error) {
			joined, err := shared.JoinTexts(c)
			return c.SQL(c.Result, "CASE WHEN $1 IS NOT NULL THEN $2 END", c.Args[1], joined), err
		}},
		{Names: "concat_ws", Args: "string, null", Bind: refuseBareNull},
		{Names: "length", Args: "string", Result: "bigint", SQL: "length($1)"},
		{Names: "length", Args: "char", Result: "bigint", SQL: "length($1)"},
		{Names: "length", Args: "binary", Result: "bigint", SQL: "octet_length($1)"},
		{Names: "upper", Args: "string", Result: "$1", Bind: upper},
		{Names: "upper", Args: "char", Result: "$1", Bind: upper},
		{Names: "lower", Args: "string", Result: "$1", Bind: lower},
		{Names: "lower", Args: "char", Result: "$1", Bind: lower},
		{Names: "reverse", Args: "string", Result: "$1", Go: kernel.Text1(chars.Characters.Reverse)},
		{Names: "reverse", Args: "binary", Result: "$1", Go: kernel.Text1(chars.Bytes.Reverse)},
		{Names: trims, Args: "string", Result: "string", Bind: asLongAsFirst(trimText)},
		{Names: trims, Args: "string, string", Result: "string", Bind: asLongAsFirst(trimText)},
		{Names: trims, Args: "char", Result: "string", Bind: asLongAsFirst(trimText)},
		{Names: trims, Args: "char, string", Result: "string", Bind: asLongAsFirst(trimText)},
		{Names: "lpad, rpad", Args: "string, bigint, string", Result: "string", Bind: padText},
		{Names: "lpad, rpad", Args: "binary, bigint, binary", Result: "binary", Bind: padText},
		{Names: "lpad, rpad", Args: "null, integer, null", Bind: refuseBareNull},
		{Names: "replace", Args: "string, string", Result: "$1", SQL: "replace($1, $2, '')"},
		{Names: "replace", Args: "string, string, string", Bind: replaceText},
		{Names: "translate", Args: "string, string, string", Result: "string", Go: kernel.Text3(func(dst []byte, s, from, to string) ([]byte, error) {
			return chars.Translate(dst, s, from, to), nil
		})},
		{Names: "chr", Args: "bigint", Bind: func(c *expr.Call) (expr.Expr, error) {
			return c.Go("chr", types.VarcharOf(1), kernel.Text1(appendCodePoint), c.Args...), nil
		}},
		{Names: "codepoint", Args: "string", Result: "int", Bind: func(c *expr.Call) (expr.Expr, error) {
			if lengthOf(c.Args[0]) > 1 {
				return expr.Expr{}, fmt.Errorf("codepoint takes varchar(1), not %s; cast it", c.Spell(c.Args[0].Type))
			}
			return c.SQL(c.Result, "CASE WHEN $1 = '' THEN error('codepoint takes one character, not none') ELSE unicode($1) END", c.Args...), nil
		}},
		{Names: "normalize", Args: "string", Bind: shared.WithDefaults(expr.String("NFC"))},
		{Names: "normalize", Args: "string, string", Result: "string", Go: kernel.Text2(normalizeText)},
	}
}

// isJavaSpace is Character.isWhitespace, which leaves out the spaces that do not break.
func isJavaSpace(r rune) bool {
	return unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", r) || 0x1c <= r && r <= 0x1f
}

func trimText(c *expr.Call) (expr.Expr, error) {
	name, trim := "trim", strings.TrimFunc
	switch c.Name {
	case "ltrim", "trim leading":
		name, trim = "ltrim", strings.TrimLeftFunc
	case "rtrim", "trim trailing":
		name, trim = "rtrim", strings.TrimRightFunc
	}
	isChar := c.Args[0].Type.Kind == types.Char
	if isChar {
		c.Args[0] = c.SQL(c.Result, "rtrim($1, ' ')", c.Args[0])
	}
	switch {
	case len(c.Args) == 1:
		return c.Go(name, c.Result, kernel.Of1(func(s string) (string, error) { return trim(s, isJavaSpace), nil }), c.Args...), nil
	case isChar:
		return c.SQL(c.Result, "rtrim("+name+"($1, $2), ' ')", c.Args...), nil
	}
	return c.SQL(c.Result, name+"($1, $2)", c.Args...), nil
}

func padText(c *expr.Call) (expr.Expr, error) {
	name, unit := c.Name, shared.UnitOf(c.Result)
	return c.Go(name, c.Result, kernel.Text3(func(dst []byte, s string, length int64, fill string) ([]byte, error) {
		if length < 0 || length > math.MaxInt32 || fill == "" {
			return nil, fmt.Errorf("%s needs a length from 0 up, and something to pad with", name)
		}
		return unit.Pad(dst, s, length, fill, name == "lpad")
	}), c.Args...), nil
}

func replaceText(c *expr.Call) (expr.Expr, error) {
	length := lengthOf(c.Args[0])
	result := varcharUpTo(length + lengthOf(c.Args[2])*(length+1))
	if part, _ := c.Args[1].Literal.(string); part != "" {
		return c.SQL(result, "replace($1, $2, $3)", c.Args...), nil
	}
	return c.Go("replace", result, kernel.Of3(func(s, part, replacement string) (string, error) {
		if strings.Count(s, part)*len(replacement) > chars.MaxLength {
			return "", chars.ErrTooLong
		}
		return strings.ReplaceAll(s, part, replacement), nil
	}), c.Args...), nil
}

func appendCodePoint(dst []byte, code int64) ([]byte, error) {
	if code != int64(rune(code)) || !utf8.ValidRune(rune(code)) {
		return nil, fmt.Errorf("%d is not the number of a character", code)
	}
	return utf8.AppendRune(dst, rune(code)), nil
}

func normalizeText(dst []byte, s, name string) ([]byte, error) {
	i := slices.Index([]string{"NFC", "NFD", "NFKC", "NFKD"}, strings.ToUpper(name))
	if i < 0 {
		return nil, errors.New("the form of normalize must be NFC, NFD, NFKC or NFKD")
	}
	return append(dst, []norm.Form{norm.NFC, norm.NFD, norm.NFKC, norm.NFKD}[i].String(s)...), nil
}

func substringFuncs() (funcs []expr.Func) {
	for _, text := range []string{"string", "char"} {
		funcs = append(funcs,
			expr.Func{Names: "substring, substr", Args: text + ", bigint", Result: "string", Bind: asLongAsFirst(bindSubstring)},
			expr.Func{Names: "substring, substr", Args: text + ", bigint, bigint", Result: "string", Bind: asLongAsFirst(bindSubstring)})
	}
	return append(funcs,
		expr.Func{Names: "substr", Args: "null, integer...", Bind: refuseBareNull},
		expr.Func{Names: "substr", Args: "binary, bigint", Result: "binary", Bind: bindSubstring},
		expr.Func{Names: "substr", Args: "binary, bigint, bigint", Result: "binary", Bind: bindSubstring})
}

func bindSubstring(c *expr.Call) (expr.Expr, error) {
	if x, ok := shared.PlainSubstring(c); ok {
		return x, nil
	}
	unit := shared.UnitOf(c.Result)
	return c.Go("substring", c.Result, kernel.Of3(func(s string, position, length int64) (string, error) {
		start := position - 1
		if position < 0 {
			start = unit.Count(s) + position
		}
		if start < 0 || start >= int64(len(s)) || length <= 0 {
			return "", nil
		}
		return unit.Slice(s, start, start+min(length, int64(len(s)))), nil
	}), append(c.Args, bigintOf(math.MaxInt32))[:3]...), nil
}
