package athena

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/trinotime"
	"tarn/internal/sql/lib/unsupported"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

func calendarFuncs() (funcs []expr.Func) {
	for _, kind := range []string{"date", "time", "timestamp", "zoned"} {
		funcs = append(funcs,
			expr.Func{Names: "date_trunc", Args: "string, " + kind, Result: "$2", Bind: withTimeUnit(truncateTime)},
			expr.Func{Names: "date_add", Args: "string, bigint, " + kind, Result: "$3", Bind: withTimeUnit(addTimeUnits)},
			expr.Func{Names: "date_diff", Args: "string, " + kind + ", " + kind, Result: "bigint", Bind: withTimeUnit(countTimeUnits)})
	}
	return funcs
}

// withTimeUnit binds a function whose first argument is a unit that its last must have. A unit in a column chooses among them all.
func withTimeUnit(bind func(*expr.Call, calendar.Unit) (expr.Expr, error)) func(*expr.Call) (expr.Expr, error) {
	return func(c *expr.Call) (expr.Expr, error) {
		names := []string{"millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"}
		last := c.Args[len(c.Args)-1].Type
		if c.Given[len(c.Args)-1].Kind == types.Null && (c.Name != "date_diff" || c.Given[1].Kind == types.Null) {
			return expr.Expr{}, errUntypedNull
		}
		switch last.Kind {
		case types.Date:
			names = names[4:]
		case types.Time:
			names = names[:4]
		}
		wrong := fmt.Sprintf("the unit of %s for a %s must be one of %s", c.Name, c.Spell(last), strings.Join(names, ", "))
		constant, isConstant := c.Args[0].Literal.(string)
		template, args := "CASE", []expr.Expr{c.Args[0], expr.String(wrong)}
		for _, name := range names {
			unit, _ := calendar.UnitNamed(name)
			if isConstant && strings.EqualFold(constant, name) {
				return bind(c, unit)
			} else if !isConstant {
				x, err := bind(c, unit)
				if err != nil {
					return x, err
				}
				args = append(args, x)
				template += fmt.Sprintf(" WHEN lower($1) = '%s' THEN $%d", name, len(args))
			}
		}
		if isConstant {
			return expr.Expr{}, diag.New("%s, not %s", wrong, diag.Quote(constant))
		}
		return c.SQL(c.Result, template+" WHEN $1 IS NOT NULL AND $3 IS NOT NULL THEN error($2) END", args...), nil
	}
}

func truncateTime(c *expr.Call, unit calendar.Unit) (expr.Expr, error) {
	if c.Result.Kind == types.Time {
		return c.SQL(c.Result, fmt.Sprintf("$1 - to_microseconds(epoch_us($1) %% %d)", unit.Length), c.Args[1]), nil
	}
	return changeLocally(c.Env, c.Args[1], func(x expr.Expr) expr.Expr { return shared.Truncate(c.Env, x.Type, x, unit) })
}

func addTimeUnits(c *expr.Call, unit calendar.Unit) (expr.Expr, error) {
	count := "CAST($2 AS INTEGER)"
	if c.Result.Kind == types.Time {
		count = fmt.Sprintf("($2 %% %d)", calendar.Day/unit.Length)
	}
	template := fmt.Sprintf("CAST($1 + to_microseconds(CAST(%s AS BIGINT) * %d) AS $T)", count, unit.Length)
	if unit.Months > 0 {
		template = fmt.Sprintf("CAST($1 + to_months(%s * %d) AS $T)", count, unit.Months)
	} else if c.Result.Kind == types.Date {
		template = fmt.Sprintf("$1 + %s * %d", count, unit.Length/calendar.Day)
	}
	add := func(x expr.Expr) expr.Expr {
		sum := c.SQL(x.Type, template, x, c.Args[1])
		if unit.Length == calendar.Millisecond && x.Type.Precision < 3 {
			return roundTime(c.Env, sum.As(timeType(x.Type.Kind, 3)), x.Type.Precision)
		}
		return sum
	}
	if unit.OfClock() {
		return changeInstant(c.Env, c.Args[2], add)
	}
	return changeLocally(c.Env, c.Args[2], add)
}

// countTimeUnits drops what is finer than a millisecond, and counts days and more by the clocks of the first value's zone.
// With more than three digits after the second, Trino counts them in UTC instead.
func countTimeUnits(c *expr.Call, unit calendar.Unit) (expr.Expr, error) {
	from, to := utcTime(c.Env, c.Args[1]), utcTime(c.Env, c.Args[2])
	if c.Args[1].Type.Kind == types.Zoned && !unit.OfClock() && max(from.Type.Precision, to.Type.Precision) <= 3 {
		zone, err := zoneOf(c.Env, c.Args[1])
		if err != nil {
			return zone, err
		}
		from, _ = clocksIn(c.Env, from, zone)
		to, _ = clocksIn(c.Env, to, zone)
	}
	if from.Type.Kind == types.Date && unit.Months == 0 {
		return c.SQL(c.Result, fmt.Sprintf("($2 - $1) // %d", unit.Length/calendar.Day), from, to), nil
	}
	micros := func(x expr.Expr) expr.Expr {
		if x.Type.Kind == types.Timestamp && x.Type.Precision > 3 {
			x = shared.Truncate(c.Env, x.Type, x, calendar.Unit{Length: calendar.Millisecond})
		}
		return c.SQL(c.Result, "epoch_us($1)", x)
	}
	if unit.Months == 0 {
		return c.SQL(c.Result, fmt.Sprintf("($2 - $1) // %d", unit.Length), micros(from), micros(to)), nil
	}
	run := kernel.Of2(func(from, to int64) (int64, error) { return unit.Steps(from, to), nil })
	return c.Go("date_diff "+unit.Name(), c.Result, run, micros(from), micros(to)), nil
}

func epochFuncs() []expr.Func {
	return []expr.Func{
		{Names: "to_unixtime", Args: "zoned", Result: "double", Bind: func(c *expr.Call) (expr.Expr, error) {
			return c.Go("to_unixtime", c.Result, kernel.Of1(func(t int64) (float64, error) {
				return float64(calendar.FloorDiv(t, calendar.Millisecond))/1e3 + float64(calendar.FloorMod(t, calendar.Millisecond))/1e6, nil
			}), utcTime(c.Env, c.Args[0])), nil
		}},
		{Names: "from_unixtime", Args: "double", Result: "zoned", Bind: func(c *expr.Call) (expr.Expr, error) { return fromUnixTime(c, expr.String("UTC")) }},
		{Names: "from_unixtime", Args: "double, string", Result: "zoned", Bind: func(c *expr.Call) (expr.Expr, error) { return fromUnixTime(c, c.Args[1]) }},
		{Names: "from_unixtime", Args: "double, bigint, bigint", Result: "zoned", Bind: func(c *expr.Call) (expr.Expr, error) {
			offset := c.SQL(types.DayTime.Type(), "($2 * 60 + $3) * 60000000", c.Args...)
			hours, hasHours := c.Args[1].Literal.(int64)
			if minutes, ok := c.Args[2].Literal.(int64); ok && hasHours && max(hours, -hours, minutes, -minutes) < math.MaxInt16 {
				offset.Literal = hours*calendar.Hour + minutes*calendar.Minute
			}
			return fromUnixTime(c, zoneNamed(c.Env, offset))
		}},
		{Names: "from_unixtime_nanos", Args: "bigint", Result: "zoned", Bind: func(c *expr.Call) (expr.Expr, error) {
			return c.Go("from_unixtime_nanos", timeType(types.Zoned, 9), kernel.Of1(func(nanos int64) (int64, error) {
				if nanos%1000 != 0 {
					return 0, trinotime.ErrTooFine
				}
				return nanos / 1000, nil
			}), c.Args[0]), nil
		}},
	}
}

func fromUnixTime(c *expr.Call, zone expr.Expr) (expr.Expr, error) {
	return inZone(c.Env, c.Go("from_unixtime", timeType(types.Timestamp, 3), kernel.Of1(func(seconds float64) (int64, error) {
		millis := math.Floor(float64(seconds*1000) + 0.5) // the conversion keeps the product from being fused
		if math.IsNaN(millis) {
			return 0, nil
		} else if math.Abs(millis) >= 1<<51 {
			return 0, diag.New("%v seconds from 1970 is too far for a timestamp", seconds)
		}
		return trinotime.Milliseconds(millis)
	}), c.Args[0]), zone)
}

func timeSequenceFuncs() (funcs []expr.Func) {
	for _, args := range []string{"date, date", "date, date, daytime", "date, date, yearmonth", "timestamp, timestamp, daytime", "timestamp, timestamp, yearmonth"} {
		funcs = append(funcs, expr.Func{Names: "sequence", Args: args, Bind: bindTimeSequence})
	}
	return funcs
}

func bindTimeSequence(c *expr.Call) (expr.Expr, error) {
	ends, err := c.Unify(expr.Elements, c.Args[:2]...)
	if err != nil {
		return expr.Expr{}, err
	}
	bigint := types.BigInt.Type()
	months, length := expr.Integer(0, bigint), expr.Integer(0, bigint)
	switch step := c.Args[len(c.Args)-1]; step.Type.Kind {
	case types.YearMonth:
		months = step
	case types.DayTime:
		length = step
	default:
		length = c.SQL(bigint, fmt.Sprintf("CASE WHEN $1 <= $2 THEN %d ELSE -%[1]d END", calendar.Day), ends...)
	}
	tick := calendar.Tick(ends[0].Type.Precision)
	if ends[0].Type.Kind == types.Date {
		tick = calendar.Day
	}
	return shared.TimeSequence(c.Env, ends[0], ends[1], months, length, func(start, stop int64, step shared.Stride) (int64, error) {
		if step.Length%tick != 0 {
			return 0, unsupported.Errorf("the step of a sequence is finer than the type of its ends; cast them to timestamp")
		}
		return countTimeSequence(start, stop, step)
	}), nil
}

func countTimeSequence(start, stop int64, step shared.Stride) (int64, error) {
	const most = 10_000
	size, distance := step.Length, stop-start
	if step.Months != 0 {
		millisecond := calendar.Unit{Length: calendar.Millisecond}
		size, distance = step.Months, calendar.Unit{Months: 1}.Steps(millisecond.Truncate(start), millisecond.Truncate(stop))
	}
	switch {
	case size == 0 || cmp.Compare(stop, start) == -cmp.Compare(size, 0):
		return 0, diag.New("the step of a sequence does not lead from its start to its stop")
	case distance/size >= most:
		return 0, diag.New("a sequence has more than %d items", most)
	}
	return distance/size + 1, nil
}
