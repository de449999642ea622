package hive

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

// operandsOf lists an operator once for each pair of operands, so that each fits with no cast.
func operandsOf(names string, lefts, rights []string, bind func(*expr.Call) (expr.Expr, error)) (funcs []expr.Func) {
	for _, left := range lefts {
		for _, right := range rights {
			funcs = append(funcs, expr.Func{Names: names, Args: left + ", " + right, Bind: bind})
		}
	}
	return funcs
}

func timeOperators() []expr.Func {
	times, steps := []string{"date", "timestamp", "string"}, []string{"daytime", "yearmonth", "struct"}
	funcs := operandsOf("+, -", times, steps, shiftTime)
	funcs = append(funcs, operandsOf("+", steps, times, shared.Swapped)...)
	return append(funcs,
		expr.Func{Names: "+, -", Args: "date, integer", Bind: func(c *expr.Call) (expr.Expr, error) { return addDays(c, c.Name) }},
		expr.Func{Names: "+", Args: "integer, date", Bind: shared.Swapped},
		expr.Func{Names: "-", Args: "any, timestamp", Bind: subtractTimes},
		expr.Func{Names: "-", Args: "any, date", Bind: subtractTimes},
		expr.Func{Names: "-", Args: "timestamp, null", Bind: subtractTimes},
		expr.Func{Names: "-", Args: "date, null", Bind: subtractTimes},
		expr.Func{Names: "+", Args: "date, null", Result: "timestamp", SQL: "CAST($1 + CAST(NULL AS INTERVAL) AS $T)"},
		expr.Func{Names: "+", Args: "timestamp, null", Result: "$1", SQL: "$1 + CAST(NULL AS INTERVAL)"},
		expr.Func{Names: "+", Args: "null, date", Bind: shared.Swapped},
		expr.Func{Names: "+", Args: "null, timestamp", Bind: shared.Swapped})
}

func wrongOperands(c *expr.Call) error {
	names := make([]string, len(c.Given))
	for i, t := range c.Given {
		names[i] = c.Spell(t)
	}
	return diag.New("%s does not take (%s)", diag.Quote(c.Name), strings.Join(names, ", "))
}

// withoutCoercion makes functions refuse an argument that fits only with a cast, a bare NULL aside.
func withoutCoercion(funcs []expr.Func) []expr.Func {
	for i, f := range funcs {
		funcs[i].Bind = func(c *expr.Call) (expr.Expr, error) {
			for i, given := range c.Given {
				if taken := c.Args[i].Type.Kind; given.Kind != taken && given.Kind != types.Null && (!given.Kind.IsText() || !taken.IsText()) {
					return expr.Expr{}, wrongOperands(c)
				}
			}
			if f.Bind == nil {
				return c.SQL(c.Result, f.SQL, c.Args...), nil
			}
			return f.Bind(c)
		}
	}
	return funcs
}

// tryingOperators adds try_add and its kin for each signature of an operator. They give null for an overflow.
func tryingOperators(operators []expr.Func) []expr.Func {
	funcs := slices.Clone(operators)
	for _, name := range [...][2]string{{"+", "try_add"}, {"-", "try_subtract"}, {"*", "try_multiply"}, {"/", "try_divide"}} {
		for _, f := range operators {
			if strings.Contains(f.Names, name[0]) && strings.Contains(f.Args, ",") {
				funcs = append(funcs, expr.Func{Names: name[1], Args: f.Args, Bind: func(c *expr.Call) (expr.Expr, error) {
					if slices.ContainsFunc(c.Given, isCalendarInterval) && slices.ContainsFunc(c.Given, types.Date.Type().Equal) {
						return expr.Expr{}, diag.New("%s of a date and this kind of interval is not supported", c.Name).Try("use %s", name[0])
					}
					x, err := c.Apply(name[0], c.Args...)
					if err == nil && x.Type.Kind.IsInterval() {
						return c.Try(x)
					}
					return x, err
				}})
			}
		}
	}
	return funcs
}

// shiftTime keeps the type of what it moves, unless that is a date and the interval has hours or less.
func shiftTime(c *expr.Call) (expr.Expr, error) {
	x, step := c.Args[0], c.Args[1]
	switch {
	case step.Type.Kind == types.Struct && !isCalendarInterval(step.Type), x.Type.Kind.IsText() && step.Type.Kind == types.YearMonth:
		return x, wrongOperands(c)
	case x.Type.Kind.IsText():
		moved, err := c.Apply(c.Name, timeFromText(c.Env, x, types.Timestamp.Type(), expr.Explicit), step)
		return timeAsText(c.Env, moved), err
	case isCalendarInterval(step.Type):
		months, days, micros := calendarParts(c.Env, step)
		template := fmt.Sprintf("CAST($1 %s to_months(CAST($2 AS INTEGER)) %[1]s to_microseconds($3 * %d + $4) AS $T)", c.Name, calendar.Day)
		return c.SQL(x.Type, template, x, months, days, micros), nil
	case x.Type.Kind == types.Date && step.Type.Units == "day":
		return c.SQL(x.Type, fmt.Sprintf("$1 %s CAST($2 // %d AS INTEGER)", c.Name, calendar.Day), x, step), nil
	case x.Type.Kind == types.Date && step.Type.Kind == types.DayTime:
		return shared.Shift(c.Env, types.Timestamp.Type(), x, c.Name, step), nil
	}
	return shared.Shift(c.Env, x.Type, x, c.Name, step), nil
}

// subtractTimes takes a string only before a date.
func subtractTimes(c *expr.Call) (_ expr.Expr, err error) {
	kind, result := types.Date, types.Type{Kind: types.DayTime, Units: "day"}
	if c.Args[0].Type.Kind == types.Timestamp || c.Args[1].Type.Kind == types.Timestamp {
		kind, result = types.Timestamp, fullInterval(types.DayTime)
	}
	if kind == types.Timestamp && c.Args[0].Type.Kind.IsText() {
		return expr.Expr{}, wrongOperands(c)
	}
	for i, x := range c.Args {
		if c.Args[i], err = implicitlyAs(c, x, kind.Type()); err != nil {
			return expr.Expr{}, err
		}
	}
	return c.SQL(result, "epoch_us($1) - epoch_us($2)", c.Args...), nil
}

func intervalOperators() (funcs []expr.Func) {
	for _, kind := range []string{"yearmonth", "daytime"} {
		one, factors := []string{kind}, []string{"number", "string", "null"}
		funcs = append(funcs, operandsOf("+, -", one, []string{kind, "null"}, addIntervals)...)
		funcs = append(funcs, operandsOf("*, /", one, factors, scaleInterval)...)
		funcs = append(funcs, operandsOf("*", factors, one, shared.Swapped)...)
		funcs = append(funcs,
			expr.Func{Names: "+, -", Args: "null, " + kind, Bind: addIntervals},
			expr.Func{Names: "div", Args: kind + ", " + kind, Result: "bigint", SQL: "CAST($1 AS BIGINT) // nullif($2, 0)"},
			expr.Func{Names: "-, negative", Args: kind, Result: "$1", SQL: "-$1"},
			expr.Func{Names: "+, positive", Args: kind, Result: "$1", SQL: "$1"},
			expr.Func{Names: "abs", Args: kind, Result: "$1", SQL: "abs($1)"},
			expr.Func{Names: "sign, signum", Args: kind, Result: "double", SQL: "CAST(sign($1) AS DOUBLE)"})
	}
	return funcs
}

func addIntervals(c *expr.Call) (expr.Expr, error) {
	t, _ := c.Common(expr.Elements, c.Args...)
	return c.SQL(t, "$1 "+c.Name+" $2", c.Args...), nil
}

// intervalCount is the months or microseconds of an interval.
func intervalCount(env *expr.Env, x expr.Expr) expr.Expr {
	return env.SQL(types.BigInt.Type(), "CAST($1 AS $T)", x)
}

var (
	errIntervalOverflow = errors.New("an interval is too long for its type")
	errIntervalByZero   = errors.New("an interval is divided by zero; try_divide gives null")
)

// scaleInterval rounds halves away from zero.
func scaleInterval(c *expr.Call) (expr.Expr, error) {
	count, factor, divide := intervalCount(c.Env, c.Args[0]), c.Args[1], c.Name == "/"
	switch kind := factor.Type.Kind; {
	case kind.IsInteger() && !divide:
		count = c.SQL(count.Type, "$1 * $2", count, factor)
	case kind.IsInteger() || kind == types.Decimal:
		count = c.Go("interval "+c.Name+" decimal", count.Type, kernel.Of2(func(v int64, digits string) (int64, error) {
			return scaleExactly(v, digits, divide)
		}), count, c.SQL(types.String.Type(), "CAST($1 AS $T)", factor))
	default:
		factor, err := c.Coerce(factor, types.Double.Type())
		if err != nil {
			return factor, err
		}
		count = c.Go("interval "+c.Name+" double", count.Type, kernel.Of2(func(v int64, by float64) (int64, error) {
			return scaleRoughly(v, by, divide)
		}), count, factor)
	}
	return c.SQL(fullInterval(c.Args[0].Type.Kind), "CAST($1 AS $T)", count), nil
}

func scaleExactly(v int64, digits string, divide bool) (int64, error) {
	by, _ := new(big.Rat).SetString(digits)
	if divide && by.Sign() == 0 {
		return 0, errIntervalByZero
	} else if divide {
		by.Inv(by)
	}
	by.Mul(by, new(big.Rat).SetInt64(v))
	by.Add(by, big.NewRat(int64(by.Sign()), 2))
	if whole := new(big.Int).Quo(by.Num(), by.Denom()); whole.IsInt64() {
		return whole.Int64(), nil
	}
	return 0, errIntervalOverflow
}

func scaleRoughly(v int64, by float64, divide bool) (int64, error) {
	scaled := float64(v) * by
	if divide && by == 0 {
		return 0, errIntervalByZero
	} else if divide {
		scaled = float64(v) / by
	}
	if math.Abs(scaled) < math.MaxInt64 {
		return int64(math.Round(scaled)), nil
	}
	return 0, errIntervalOverflow
}
