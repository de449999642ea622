package shared

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/diag"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/decimal"
	"tarn/internal/sql/lib/javanum"
	"tarn/internal/sql/types"
)

// Conversion is one cast among booleans, numbers and text.
type Conversion struct {
	*expr.Env
	X      expr.Expr
	To     types.Type
	Mode   expr.CastMode
	OrNull bool // a value that does not fit gives null, not an error

	native bool
}

// nativeIf says whether DuckDB's cast gives the same, and never fails.
func (c Conversion) nativeIf(same bool) Conversion {
	c.native = same
	return c
}

// Convert casts by a function of values, as GoWide passes them, which reports false for one that does not fit.
func Convert[A, R kernel.Value](c Conversion, convert func(A) (R, bool)) expr.Expr {
	if v, ok := literalValue[A](c.X); ok {
		if result, fits := convert(v); fits {
			return literalOf(result, c.To)
		}
	}
	if c.native {
		return NativeCast(c.X, c.To)
	}
	name := c.Spell(c.To)
	return GoWide(c.Env, fmt.Sprint("cast ", c.Mode, c.OrNull, name), c.To, kernel.Of1(func(v A) (R, error) {
		result, fits := convert(v)
		if fits || c.OrNull {
			return OrNull(result, fits)
		}
		var shown any = v
		if n, ok := shown.(decimal.Num); ok {
			shown = c.decimal(n)
		}
		return result, diag.New("the value %s does not fit the type %s", diag.Quote(fmt.Sprint(shown)), name).Try("try_cast gives null for such values")
	}), c.X)
}

func (c Conversion) decimal(n decimal.Num) decimal.Value {
	return decimal.Value{Num: n, Scale: c.X.Type.Scale}
}

// Holds reports whether v is a value of the integer type that is cast to.
func (c Conversion) Holds(v int64) (int64, bool) { return v, javanum.Wrap(v, c.To.Kind.Bits()) == v }

// HoldsDecimal is Holds for a whole decimal.
func (c Conversion) HoldsDecimal(n decimal.Num) (int64, bool) {
	v, small := decimal.Small(n)
	_, holds := c.Holds(v)
	return v, small && holds
}

// Exactly does the casts among booleans and numbers on which the dialects agree. It reports false
// for the rest: from floating-point to exact numbers, and from decimals to other numbers.
func (c Conversion) Exactly() (expr.Expr, bool) {
	from, to, result := c.X.Type, c.To, DecimalResult(c.To, decimal.HalfUp)
	switch {
	case to.Kind == types.Boolean || from.Kind == types.Boolean && (to.Kind != types.Decimal || to.Digits() > 0):
		return NativeCast(c.X, to), true
	case from.Kind == types.Boolean:
		c.X = NativeCast(c.X, types.Int.Type())
		return c.Exactly()
	case from.Kind.IsInteger() && to.Kind.IsInteger():
		return Convert(c.nativeIf(from.Kind < to.Kind), c.Holds), true
	case from.Kind.IsInteger() && to.Kind == types.Float:
		return Convert(c.nativeIf(true), func(v int64) (float64, bool) { return float64(float32(v)), true }), true
	case from.Kind.IsInteger() && to.Kind == types.Double:
		return Convert(c.nativeIf(true), func(v int64) (float64, bool) { return float64(v), true }), true
	case from.Kind.IsInteger():
		return Convert(c.nativeIf(from.Digits() <= to.Digits()), func(v int64) (decimal.Num, bool) {
			return result.Rescale(decimal.Value{Num: decimal128.FromI64(v)})
		}), true
	case from.Kind.IsFloating() && to.Kind.IsFloating():
		return Convert(c.nativeIf(to.Kind == types.Double), func(f float64) (float64, bool) { return Narrowed(f, to), true }), true
	case from.Kind == types.Decimal && to.Kind == types.Decimal:
		return Convert(c.nativeIf(from.Digits() <= to.Digits() && from.Scale <= to.Scale), func(n decimal.Num) (decimal.Num, bool) {
			return result.Rescale(c.decimal(n))
		}), true
	}
	return expr.Expr{}, false
}

// exactDoubleDigits is the most digits that a double always holds.
const exactDoubleDigits = 15

// DecimalToFloating converts a decimal by a function that rounds correctly where its digits fit a double.
func (c Conversion) DecimalToFloating(convert func(v decimal.Value) float64) expr.Expr {
	c = c.nativeIf(c.To.Kind == types.Double && c.X.Type.Precision <= exactDoubleDigits)
	return Convert(c, func(n decimal.Num) (float64, bool) { return convert(c.decimal(n)), true })
}

// WordToBoolean reads the words that a dialect has for true and false, in any case.
func WordToBoolean(word string, yes, no []string) (value, ok bool) {
	for i := range yes {
		if strings.EqualFold(word, yes[i]) {
			return true, true
		}
		if strings.EqualFold(word, no[i]) {
			return false, true
		}
	}
	return false, false
}

// StoreText fits text to a column of a char or varchar type. Only spaces may be cut off.
func (c Conversion) StoreText() expr.Expr {
	if c.To.Kind == types.String && !c.To.Bounded {
		return c.X.As(c.To)
	}
	return Convert(c, func(text string) (string, bool) {
		excess := utf8.RuneCountInString(text) - c.To.Length
		if excess > 0 {
			return text[:len(text)-excess], len(text)-len(strings.TrimRight(text, " ")) >= excess
		}
		if c.To.Kind == types.Char {
			text += strings.Repeat(" ", -excess)
		}
		return text, true
	})
}

// CastNull gives a type to a value that has none. It is still computed, as it may fail.
// DuckDB would drop from a coalesce what it can tell is null, and any type can be cast from text.
func CastNull(env *expr.Env, x expr.Expr, to types.Type) expr.Expr {
	if x.SQL == expr.Null(x.Type).SQL {
		return expr.Null(to)
	}
	return env.SQL(to, "CAST(CAST($1 AS VARCHAR) AS $T)", x)
}

// IsTimeOrInterval reports whether casts to and from t follow the rules for times.
func IsTimeOrInterval(t types.Type) bool { return t.Kind.IsTemporal() || t.Kind.IsInterval() }
