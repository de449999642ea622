package hive

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/unsupported"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

func calendarFuncs() []expr.Func {
	return []expr.Func{
		{Names: "date_add, dateadd", Args: "date, any", Result: "date", Bind: func(c *expr.Call) (expr.Expr, error) { return addDays(c, "+") }},
		{Names: "date_sub", Args: "date, any", Result: "date", Bind: func(c *expr.Call) (expr.Expr, error) { return addDays(c, "-") }},
		{Names: "datediff, date_diff", Args: "date, date", Result: "int", SQL: "CAST($1 - $2 AS INTEGER)"},
		{Names: "add_months", Args: "date, int", Result: "date", SQL: "CAST($1 + to_months($2) AS DATE)"},
		{Names: "last_day", Args: "date", Result: "date", SQL: "last_day($1)"},
		{Names: "next_day", Args: "date, string", Result: "date", Go: kernel.Of2(nextDay)},
		{Names: "months_between", Args: "timestamp, timestamp", Result: "double", Go: kernel.Of2(func(end, start int64) (float64, error) {
			return monthsBetween(end, start, true)
		})},
		{Names: "months_between", Args: "timestamp, timestamp, boolean", Result: "double", Go: kernel.Of3(monthsBetween)},
		{Names: "trunc", Args: "date, string", Result: "date", Bind: func(c *expr.Call) (expr.Expr, error) { return truncateTime(c, c.Args[0], c.Args[1]) }},
		{Names: "date_trunc", Args: "string, timestamp", Result: "timestamp", Bind: func(c *expr.Call) (expr.Expr, error) {
			return truncateTime(c, c.Args[1], c.Args[0])
		}},
		{Names: "timestampadd, dateadd, date_add", Args: "string, bigint, timestamp", Result: "$3", Bind: bindTimestampAdd},
		{Names: "timestampdiff, datediff, date_diff, timediff", Args: "string, timestamp, timestamp", Result: "bigint", Bind: bindTimestampDiff},
	}
}

// addDays takes no number wider than an int, and a string only if it is a constant.
func addDays(c *expr.Call, operator string) (expr.Expr, error) {
	days := c.Args[1]
	if text, ok := days.Literal.(string); ok && days.Type.Kind.IsText() && c.Name != operator {
		if n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32); err == nil {
			days = expr.Integer(n, types.Int.Type())
		}
	}
	if kind := days.Type.Kind; kind != types.Null && (!kind.IsInteger() || kind == types.BigInt) {
		return expr.Expr{}, diag.New("%s does not take a number of days that is a %s", diag.Quote(c.Name), c.Spell(days.Type)).Try("cast it to int")
	}
	return c.SQL(types.Date.Type(), "$1 "+operator+" CAST($2 AS INTEGER)", c.Args[0], days), nil
}

func nextDay(days int32, name string) (int32, error) {
	for i, full := range [...]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"} {
		if n := len(name); (n == 2 || n == 3 || n == len(full)) && strings.EqualFold(name, full[:n]) {
			return days + 1 + int32(calendar.FloorMod(int64(i)-calendar.Weekday(int64(days)), 7)), nil
		}
	}
	return 0, kernel.ErrNull
}

// monthsBetween is whole for the same day of two months, or their last days. Otherwise a month has 31 days.
func monthsBetween(end, start int64, round bool) (float64, error) {
	endDate, endClock := calendar.Split(end)
	startDate, startClock := calendar.Split(start)
	months := float64(endDate.MonthsFrom(startDate))
	if endDate.Day == startDate.Day || endDate.Day == endDate.MonthLength() && startDate.Day == startDate.MonthLength() {
		return months, nil
	}
	const secondsPerDay = calendar.Day / calendar.Second
	seconds := (endDate.Day-startDate.Day)*secondsPerDay + endClock/calendar.Second - startClock/calendar.Second
	months += float64(seconds) / float64(31*secondsPerDay)
	if round {
		return math.Floor(float64(months*1e8)+0.5) / 1e8, nil // the conversion keeps the product from being fused
	}
	return months, nil
}

// truncateTime gives null for a unit that is unknown, or too short for a date.
func truncateTime(c *expr.Call, x, unitName expr.Expr) (expr.Expr, error) {
	find := func(name string) (calendar.Unit, error) {
		if full, ok := map[string]string{"yyyy": "year", "yy": "year", "mm": "month", "mon": "month", "dd": "day"}[strings.ToLower(name)]; ok {
			name = full
		}
		unit, _ := calendar.UnitNamed(name)
		if c.Result.Kind == types.Date && unit.Length < calendar.Week {
			unit.Length = 0
		}
		return unit, nil
	}
	if name, ok := unitName.Literal.(string); ok {
		if unit, _ := find(name); unit != (calendar.Unit{}) {
			return shared.Truncate(c.Env, c.Result, x, unit), nil
		}
	}
	timestamp := types.Timestamp.Type()
	truncated, err := shared.Directed[calendar.Unit, int64]{Key: c.Name, Result: timestamp, Compile: find,
		Append: func(out *data.Column, unit calendar.Unit, t int64) error {
			if unit == (calendar.Unit{}) {
				return kernel.ErrNull
			}
			data.Append(out, unit.Truncate(t))
			return nil
		}}.Bind(c.Env, c.SQL(timestamp, "CAST($1 AS $T)", x), unitName)
	return c.SQL(c.Result, "CAST($1 AS $T)", truncated), err
}

func constantUnit(c *expr.Call) (calendar.Unit, error) {
	name, _ := c.Args[0].Literal.(string)
	if strings.EqualFold(name, "dayofyear") && strings.HasSuffix(c.Name, "add") {
		name = "day"
	}
	unit, ok := calendar.UnitNamed(name)
	if !ok {
		return unit, diag.New("%s needs a unit first", c.Name).Try("write one from YEAR to MICROSECOND, with no quotes")
	}
	return unit, nil
}

func bindTimestampAdd(c *expr.Call) (expr.Expr, error) {
	unit, err := constantUnit(c)
	step := fmt.Sprintf("to_microseconds($2 * %d)", unit.Length)
	if unit.Months > 0 {
		step = fmt.Sprintf("to_months(CAST($2 * %d AS INTEGER))", unit.Months)
	}
	return c.SQL(c.Result, "$3 + "+step, c.Args...), err
}

func bindTimestampDiff(c *expr.Call) (expr.Expr, error) {
	unit, err := constantUnit(c)
	if unit.Months == 0 {
		return c.SQL(c.Result, fmt.Sprintf("(epoch_us($3) - epoch_us($2)) // %d", unit.Length), c.Args...), err
	}
	run := kernel.Of2(func(from, to int64) (int64, error) { return unit.Elapsed(from, to), nil })
	return c.Go("timestampdiff "+unit.Name(), c.Result, run, c.Args[1:]...), nil
}

func timeSequenceFuncs() []expr.Func {
	var funcs []expr.Func
	for _, ends := range []string{"date, date", "timestamp, timestamp", "date, timestamp", "timestamp, date"} {
		for _, step := range []string{"", ", any"} {
			funcs = append(funcs, expr.Func{Names: "sequence", Args: ends + step, Bind: bindTimeSequence})
		}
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
	switch step := c.Args[len(c.Args)-1]; {
	case len(c.Args) == 2:
		length = c.SQL(bigint, fmt.Sprintf("CASE WHEN $1 <= $2 THEN %d ELSE -%[1]d END", calendar.Day), ends...)
	case step.Type.Kind == types.YearMonth:
		months = step
	case step.Type.Kind == types.DayTime:
		length = step
	case isCalendarInterval(step.Type):
		var days expr.Expr
		months, days, length = calendarParts(c.Env, step)
		length = c.SQL(bigint, fmt.Sprintf("$1 * %d + $2", calendar.Day), days, length)
	default:
		return expr.Expr{}, diag.New("the step of a sequence of times must be an interval, not %s", c.Spell(step.Type))
	}
	ofDates := ends[0].Type.Kind == types.Date
	return shared.TimeSequence(c.Env, ends[0], ends[1], months, length, func(start, stop int64, step shared.Stride) (int64, error) {
		if ofDates && step.Months == 0 && step.Length/calendar.Day == 0 {
			return 0, diag.New("the step of a sequence of dates must be at least a day")
		}
		return countTimeSequence(start, stop, step)
	}), nil
}

// maxTimeSequence is the most items in a sequence of times: every second of half a year.
const maxTimeSequence = 1 << 24

func countTimeSequence(start, stop int64, step shared.Stride) (int64, error) {
	shortest := step.Months*28*calendar.Day + step.Length
	switch {
	case start == stop:
		return 1, nil
	case shortest == 0 || shortest > 0 != (stop > start):
		return 0, diag.New("the step of a sequence does not lead from its start to its stop")
	case (stop-start)/shortest >= maxTimeSequence:
		return 0, unsupported.Errorf("a sequence has more than %d items", maxTimeSequence)
	}
	for n := (stop - start) / shortest; ; n-- {
		if last, err := step.Times(start, n); err != nil || last == stop || last < stop == (shortest > 0) {
			return n + 1, err
		}
	}
}
