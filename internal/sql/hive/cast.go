package hive

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"tarn/internal/diag"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/decimal"
	"tarn/internal/sql/lib/javanum"
	"tarn/internal/sql/lib/sparktime"
	"tarn/internal/sql/lib/unsupported"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

// Cast wraps, saturates or gives null where a value does not fit. In the modes Try and Store it is as strict as ANSI mode.
func (r rules) Cast(env *expr.Env, x expr.Expr, to types.Type, mode expr.CastMode) (expr.Expr, error) {
	if to.Units == paddedUnits {
		return padChar(env, shared.NativeCast(x, to), to.Length), nil
	}
	if mode != expr.Store {
		to = inExpression(to)
	}
	if x.Type.Kind == types.Char {
		x = padChar(env, x, x.Type.Length).As(types.String.Type())
	}
	from := x.Type
	c := shared.Conversion{Env: env, X: x, To: to, Mode: mode, OrNull: mode != expr.Store}
	switch {
	case from.Equal(to):
		return x.Folded(), nil
	case from.Kind == types.Null:
		return shared.CastNull(env, x, to), nil
	case mode == expr.Store && !IsAssignable(from, to):
		return expr.Expr{}, diag.New("a value of type %s cannot be stored in a column of type %s", r.Spell(from), r.Spell(to)).Try("cast it first")
	case to.Kind.IsText() && !to.Equal(types.String.Type()):
		var err error
		if c.X, err = r.Cast(env, x, types.String.Type(), mode); err != nil {
			return expr.Expr{}, err
		}
		return c.StoreText(), nil
	case isCalendarInterval(from):
		return castTemporal(env, x, to, mode)
	case from.Kind.IsNested() || to.Kind.IsNested():
		return castNested(env, x, to, mode)
	case shared.IsTimeOrInterval(from) || shared.IsTimeOrInterval(to):
		return castTemporal(env, x, to, mode)
	case to.Kind == types.String:
		return castToString(c), nil
	case from.Kind == types.String && to.Kind != types.Null:
		return castFromString(c), nil
	case to.Kind == types.Binary && from.Kind.IsInteger() && mode == expr.Explicit:
		return shared.GoWide(env, "big-endian", to, kernel.Of1(func(v int64) ([]byte, error) {
			return binary.BigEndian.AppendUint64(nil, uint64(v))[8-from.Kind.Bits()/8:], nil
		}), x), nil
	case from.Kind == types.Binary || to.Kind == types.Binary || to.Kind == types.Null:
		return expr.Expr{}, shared.CannotCast(env, from, to)
	}
	return castNumber(c), nil
}

// IsAssignable is Spark's rule for inserts, and also takes a string for any simple type, as Hive does.
func IsAssignable(from, to types.Type) bool {
	if from.Kind.IsNested() || to.Kind.IsNested() {
		return from.Kind == to.Kind
	}
	return from.Kind == to.Kind || from.Kind == types.String || to.Kind.IsText() ||
		from.Kind.IsNumber() && to.Kind.IsNumber() || hasDay(from) && hasDay(to)
}

func padChar(env *expr.Env, x expr.Expr, length int) expr.Expr {
	return env.SQL(x.Type, fmt.Sprintf("$1 || repeat(' ', %d - length($1))", length), x)
}

func castToString(c shared.Conversion) expr.Expr {
	const exponentScale = 7 // the least at which a decimal can be below a millionth
	switch from := c.X.Type; {
	case from.Kind.IsText():
		return c.X.As(c.To)
	case from.Kind == types.Binary:
		return c.Go("as string", c.To, kernel.Of1(func(text string) (string, error) {
			if !utf8.ValidString(text) {
				return "", unsupported.Errorf("the bytes %s are not UTF-8, so a string cannot hold them", diag.Quote(text))
			}
			return text, nil
		}), c.X)
	case from.Kind.IsFloating():
		return shared.Spelled(c.Env, "spell", c.X, func(dst []byte, f float64) []byte { return javanum.AppendFloat(dst, f, shared.FloatSize(from)) })
	case from.Kind == types.Decimal && from.Scale >= exponentScale && c.Mode == expr.Explicit:
		return shared.Spelled(c.Env, "spell", c.X, func(dst []byte, n decimal.Num) []byte {
			return decimal.Value{Num: n, Scale: from.Scale}.AppendJava(dst)
		})
	}
	return shared.PlainText(c.Env, c.X)
}

func castFromString(c shared.Conversion) expr.Expr {
	switch to := c.To; {
	case to.Kind == types.Binary:
		return c.SQL(to, "encode($1)", c.X)
	case to.Kind == types.Boolean:
		yes, no := []string{"true", "t", "yes", "y", "1"}, []string{"false", "f", "no", "n", "0"}
		return shared.Convert(c, func(text string) (bool, bool) { return shared.WordToBoolean(sparktime.Trim(text), yes, no) })
	case to.Kind.IsInteger():
		return shared.Convert(c, func(text string) (int64, bool) {
			v, ok := parseWholePart(sparktime.Trim(text), c.Mode == expr.Explicit)
			_, holds := c.Holds(v)
			return v, ok && holds
		})
	case to.Kind.IsFloating():
		return shared.Convert(c, func(text string) (float64, bool) { return parseFloating(text, shared.FloatSize(to)) })
	}
	result := shared.DecimalResult(c.To, decimal.HalfUp)
	return shared.Convert(c, func(text string) (decimal.Num, bool) { return result.Parse(javanum.Trim(text)) })
}

// parseWholePart reads an integer, and drops any digits after a point if those are allowed.
func parseWholePart(text string, allowFraction bool) (int64, bool) {
	whole, fraction, hasPoint := strings.Cut(text, ".")
	if hasPoint && (!allowFraction || strings.Trim(fraction, "0123456789") != "") {
		return 0, false
	}
	whole, negative := strings.CutPrefix(whole, "-")
	if !negative {
		whole = strings.TrimPrefix(whole, "+")
	}
	var size uint64
	for _, b := range []byte(whole) {
		if b < '0' || b > '9' || size > math.MaxInt64/10 {
			return 0, false
		}
		size = size*10 + uint64(b-'0')
	}
	if negative {
		return -int64(size), size <= 1<<63 && (whole != "" || hasPoint)
	}
	return int64(size), size < 1<<63 && (whole != "" || hasPoint)
}

func parseFloating(text string, size int) (float64, bool) {
	if f, ok := javanum.ParseFloat(text, size); ok {
		return f, true
	}
	switch strings.ToLower(javanum.Trim(text)) {
	case "inf", "+inf", "infinity", "+infinity":
		return math.Inf(1), true
	case "-inf", "-infinity":
		return math.Inf(-1), true
	case "nan":
		return math.NaN(), true
	}
	return 0, false
}

func castNumber(c shared.Conversion) expr.Expr {
	from, to := c.X.Type, c.To
	if to.Kind.IsInteger() && from.Kind > to.Kind {
		if c.Mode == expr.Explicit {
			return castWrapping(c)
		}
		return castWithinRange(c)
	}
	if x, ok := c.Exactly(); ok {
		return x
	}
	if to.Kind == types.Decimal {
		result := shared.DecimalResult(to, decimal.HalfUp)
		return shared.Convert(c, func(f float64) (decimal.Num, bool) { return result.FromFloat(f, 64) })
	}
	return c.DecimalToFloating(func(v decimal.Value) float64 { return v.Float(shared.FloatSize(to)) })
}

// castWrapping narrows a number to an integer as Java does.
func castWrapping(c shared.Conversion) expr.Expr {
	from, bits := c.X.Type, c.To.Kind.Bits()
	switch {
	case from.Kind.IsFloating():
		return shared.Convert(c, func(f float64) (int64, bool) { return javanum.Wrap(javanum.Truncate(f, max(bits, 32)), bits), true })
	case from.Kind == types.Decimal:
		return shared.Convert(c, func(n decimal.Num) (int64, bool) {
			return javanum.Wrap(int64(decimal.Value{Num: n, Scale: from.Scale}.Whole().LowBits()), bits), true
		})
	}
	return shared.Convert(c, func(v int64) (int64, bool) { return javanum.Wrap(v, bits), true })
}

// castWithinRange narrows a number to an integer that holds its whole part.
func castWithinRange(c shared.Conversion) expr.Expr {
	switch from := c.X.Type; {
	case from.Kind.IsFloating():
		return shared.Convert(c, func(f float64) (int64, bool) {
			v, holds := c.Holds(javanum.Truncate(f, 64))
			return v, holds && math.Abs(f) <= 1<<63
		})
	case from.Kind == types.Decimal:
		return shared.Convert(c, func(n decimal.Num) (int64, bool) {
			return c.HoldsDecimal(decimal.Value{Num: n, Scale: from.Scale}.Whole())
		})
	}
	return shared.Convert(c, c.Holds)
}
