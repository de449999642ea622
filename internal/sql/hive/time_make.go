package hive

import (
	"math"
	"slices"

	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/types"
)

func epochFuncs() []expr.Func {
	toUnix := func(unit int64) func(*expr.Call) (expr.Expr, error) {
		return func(c *expr.Call) (expr.Expr, error) {
			if isNTZ(c.Args[0].Type) {
				return expr.Expr{}, wrongOperands(c)
			}
			return unixTime(c.Env, c.Args[0], unit), nil
		}
	}
	return append(withoutCoercion([]expr.Func{
		{Names: "unix_seconds", Args: "timestamp", Result: "bigint", Bind: toUnix(calendar.Second)},
		{Names: "unix_millis", Args: "timestamp", Result: "bigint", Bind: toUnix(calendar.Millisecond)},
		{Names: "unix_micros", Args: "timestamp", Result: "bigint", Bind: toUnix(1)},
		{Names: "unix_date", Args: "date", Result: "int", SQL: "CAST($1 - DATE '1970-01-01' AS $T)"},
		{Names: "timestamp_seconds", Args: "number", Result: "timestamp", Bind: bindTimestampSeconds},
		{Names: "timestamp_millis", Args: "integer", Result: "timestamp", SQL: "make_timestamp(CAST($1 AS BIGINT) * 1000)"},
		{Names: "timestamp_micros", Args: "integer", Result: "timestamp", SQL: "make_timestamp(CAST($1 AS BIGINT))"},
		{Names: "make_timestamp, try_make_timestamp", Args: "date", Result: "timestamp", SQL: "CAST($1 AS $T)"},
	}), expr.Func{Names: "date_from_unix_date", Args: "int", Result: "date", SQL: "DATE '1970-01-01' + $1"})
}

func bindTimestampSeconds(c *expr.Call) (expr.Expr, error) {
	x := c.Args[0]
	if x.Type.Scale > 6 {
		x = c.SQL(x.Type, "CASE WHEN $1 <> trunc($1, 6) THEN error('timestamp_seconds takes no more than six digits after the point') ELSE $1 END", x)
	}
	return timestampOfSeconds(c.Env, x), nil
}

func timeMakingFuncs() []expr.Func {
	const fields = "int, int, int, int, int, any"
	const zoned = "make_timestamp, make_timestamp_ltz, try_make_timestamp, try_make_timestamp_ltz"
	return []expr.Func{
		{Names: "make_date", Args: "int, int, int", Result: "date", Go: kernel.Of3(makeDate)},
		{Names: zoned, Args: fields, Result: "timestamp", Bind: bindMakeTimestamp},
		{Names: zoned, Args: fields + ", string", Result: "timestamp", Bind: func(c *expr.Call) (expr.Expr, error) {
			local, err := bindMakeTimestamp(c)
			if err != nil {
				return local, err
			}
			// An unknown zone is an error even where the fields make no time.
			return c.Let([]expr.Expr{local, c.Args[6]}, func(args []expr.Expr) (expr.Expr, error) {
				utc, err := c.Apply("to_utc_timestamp", c.SQL(c.Result, "coalesce($1, TIMESTAMP '2000-01-01')", args[0]), args[1])
				return c.SQL(c.Result, "CASE WHEN $2 IS NULL THEN NULL WHEN $1 IS NOT NULL THEN $2 END", args[0], utc), err
			})
		}},
		{Names: "make_timestamp_ntz, try_make_timestamp_ntz", Args: fields, Result: "timestamp", Bind: func(c *expr.Call) (expr.Expr, error) {
			c.Result = timestampNTZ()
			return bindMakeTimestamp(c)
		}},
	}
}

func makeDate(year, month, day int32) (int32, error) {
	date := calendar.Date{Year: int64(year), Month: int64(month), Day: int64(day)}
	if !date.Valid() {
		return 0, kernel.ErrNull
	}
	if days := date.Days(); math.MinInt32 < days && days < math.MaxInt32 {
		return int32(days), nil
	}
	return 0, calendar.ErrRange
}

// secondsOperand coerces a number of seconds to a decimal of six places, and counts its microseconds.
func secondsOperand(c *expr.Call, x expr.Expr, precision int) (expr.Expr, error) {
	x, err := implicitlyAs(c, x, types.DecimalOf(precision, 6))
	if err != nil {
		return x, err
	}
	return c.SQL(types.BigInt.Type(), "CAST($1 AS $T)", decimalMicros(c.Env, x)), nil
}

func bindMakeTimestamp(c *expr.Call) (expr.Expr, error) {
	micros, err := secondsOperand(c, c.Args[5], 16)
	date := c.Go("make_date", types.Date.Type(), kernel.Of3(makeDate), c.Args[:3]...)
	return c.Go("make_timestamp", c.Result, kernel.Of4(func(days, hour, minute int32, micros int64) (int64, error) {
		clock, ok := calendar.Clock(int64(hour), int64(minute), 0)
		micros = int64(int32(calendar.FloorDiv(micros, calendar.Second)))*calendar.Second + calendar.FloorMod(micros, calendar.Second) // Spark's seconds wrap
		if !ok || micros < 0 || micros > calendar.Minute {                                                                             // exactly 60 seconds is the next minute
			return 0, kernel.ErrNull
		}
		return calendar.At(int64(days), clock+micros)
	}), date, c.Args[3], c.Args[4], micros), err
}

func intervalMakingFuncs() []expr.Func {
	return slices.Concat(
		withDefaults("make_ym_interval", 2, false, func(c *expr.Call) expr.Expr {
			return c.SQL(fullInterval(types.YearMonth), "$1 * 12 + $2", c.Args...)
		}),
		withDefaults("make_dt_interval", 4, true, func(c *expr.Call) expr.Expr {
			return c.SQL(fullInterval(types.DayTime), "((CAST($1 AS BIGINT) * 24 + $2) * 60 + $3) * 60000000 + $4", c.Args...)
		}),
		withDefaults("make_interval", 7, true, makeCalendarInterval),
		withDefaults("try_make_interval", 7, true, makeCalendarInterval)[1:]) // it needs an argument
}

// withDefaults gives the signatures of a function of ints that are 0 if left out. The last may be seconds, which it gets in microseconds.
func withDefaults(names string, count int, endsInSeconds bool, compute func(*expr.Call) expr.Expr) []expr.Func {
	bind := func(c *expr.Call) (_ expr.Expr, err error) {
		for len(c.Args) < count {
			c.Args = append(c.Args, expr.Integer(0, types.Int.Type()))
		}
		if endsInSeconds {
			c.Args[count-1], err = secondsOperand(c, c.Args[count-1], 18)
		}
		return compute(c), err
	}
	funcs, args := []expr.Func{{Names: names, Bind: bind}}, ""
	for i := range count {
		last := "int"
		if endsInSeconds && i == count-1 {
			last = "any"
		}
		funcs, args = append(funcs, expr.Func{Names: names, Args: args + last, Bind: bind}), args+"int, "
	}
	return funcs
}

func makeCalendarInterval(c *expr.Call) expr.Expr {
	bigint := types.BigInt.Type()
	months, days := c.SQL(types.Int.Type(), "$1 * 12 + $2", c.Args...), c.SQL(types.Int.Type(), "$3 * 7 + $4", c.Args...)
	micros := c.SQL(bigint, "(CAST($5 AS BIGINT) * 60 + $6) * 60000000 + $7", c.Args...)
	t := types.StructOf(types.Field{Name: "months", Type: bigint}, types.Field{Name: "days", Type: bigint}, types.Field{Name: "micros", Type: bigint})
	t.Units = "calendar"
	return c.SQL(t, "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL AND $3 IS NOT NULL THEN CAST({months: $1, days: $2, micros: $3} AS $T) END", months, days, micros)
}

func calendarParts(env *expr.Env, x expr.Expr) (months, days, micros expr.Expr) {
	part := func(name string) expr.Expr { return env.SQL(types.BigInt.Type(), "struct_extract($1, '"+name+"')", x) }
	return part("months"), part("days"), part("micros")
}
