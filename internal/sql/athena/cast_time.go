package athena

import (
	"errors"
	"fmt"

	"tarn/internal/data"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/trinotime"
	"tarn/internal/sql/lib/unsupported"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

// castTemporal keeps a value's zone, so its result may have another type than the one asked for.
func castTemporal(env *expr.Env, x expr.Expr, to types.Type, mode expr.CastMode) (expr.Expr, error) {
	from := x.Type
	switch {
	case to.Kind == types.String:
		return timeAsText(env, x, to, mode)
	case from.Kind == types.String && to.Kind.IsTemporal():
		return timeFromText(env, x, to, mode)
	case !from.Kind.IsTemporal() || !to.Kind.IsTemporal(),
		from.Kind == types.Date && to.Kind == types.Time, from.Kind == types.Time && to.Kind == types.Date:
		return expr.Expr{}, shared.CannotCast(env, from, to)
	case to.Zone == mixedZones:
		return castLocalTime(env, utcTime(env, x), to), nil
	case from.Kind == types.Zoned && to.Kind == types.Zoned:
		return changeInstant(env, x, func(utc expr.Expr) expr.Expr { return roundTime(env, utc, to.Precision) })
	}
	local, err := localTime(env, x)
	to.Zone = ""
	return castLocalTime(env, local, to), err
}

// castLocalTime casts a date, a time or a timestamp. A time alone is one of today.
func castLocalTime(env *expr.Env, x expr.Expr, to types.Type) expr.Expr {
	if x.Type.Kind == types.Time && to.Kind != types.Time {
		x = env.SQL(timeType(types.Timestamp, x.Type.Precision), "$1 + $2", today(env), x)
	}
	if x.Type.Kind == types.Timestamp && to.Kind == types.Time && x.Type.Precision > 0 {
		x = env.Go("whole before 1970", x.Type, kernel.Of1(func(t int64) (int64, error) {
			if t < 0 && t%calendar.Second != 0 { // Trino's answer is a second early
				return 0, unsupported.Errorf("a timestamp before 1970 with a part of a second cannot be cast to time; cast it to timestamp(0) first")
			}
			return t, nil
		}), x)
	}
	if to.Kind != types.Date {
		x = roundTime(env, x, to.Precision)
	}
	if x.Type.Duck() == to.Duck() {
		return x.As(to)
	}
	return env.SQL(to, "CAST($1 AS $T)", x)
}

// roundTime rounds a time or a timestamp, and halves to the later.
func roundTime(env *expr.Env, x expr.Expr, precision int) expr.Expr {
	t := timeType(x.Type.Kind, precision)
	switch {
	case x.Type.Kind == types.Date:
		return x
	case precision >= min(x.Type.Precision, 6):
		return x.As(t)
	}
	return env.Go("round", t, kernel.Of1(func(v int64) (int64, error) {
		if v = calendar.Round(v, precision); t.Kind == types.Time {
			v %= calendar.Day
		}
		return v, nil
	}), x)
}

func timeAsText(env *expr.Env, x expr.Expr, to types.Type, mode expr.CastMode) (text expr.Expr, err error) {
	precision, unbounded := x.Type.Precision, types.String.Type()
	var run kernel.Kernel
	switch x.Type.Kind {
	case types.Date:
		run = shared.Printed(trinotime.AppendDate)
	case types.YearMonth:
		run = shared.Printed(trinotime.AppendMonths)
	case types.DayTime:
		run = shared.Printed(trinotime.AppendLength)
	case types.Time:
		run = shared.Printed(func(dst []byte, clock int64) []byte { return calendar.AppendClock(dst, clock, precision) })
	case types.Timestamp:
		run = shared.Printed(func(dst []byte, t int64) []byte { return calendar.AppendTimestamp(dst, t, ' ', precision) })
	}
	if run != nil {
		text = env.Go("time as text", unbounded, run, x)
	} else {
		text, err = printZoned(env, "zoned as text", unbounded, x, func(dst []byte, zone calendar.Zone, instant int64) ([]byte, error) {
			return append(append(calendar.AppendTimestamp(dst, zone.Local(instant), ' ', precision), ' '), zone.String()...), nil
		})
	}
	if !to.Bounded || err != nil {
		return text, err
	}
	return env.Go(fmt.Sprint("time that fits ", mode), to, kernel.Of1(func(text string) (string, error) {
		if len(text) <= to.Length {
			return text, nil
		} else if mode == expr.Try && !x.Type.Kind.IsInterval() {
			return "", kernel.ErrNull
		}
		return "", fmt.Errorf("%s does not fit a varchar(%d)", text, to.Length)
	}), text), nil
}

func printZoned(env *expr.Env, key string, result types.Type, x expr.Expr, appendText func([]byte, calendar.Zone, int64) ([]byte, error)) (expr.Expr, error) {
	zoneName, err := zoneOf(env, x)
	if err != nil {
		return x, err
	}
	return byZone(env, key, result, utcTime(env, x), zoneName, func(out *data.Column, zone calendar.Zone, instant int64) (err error) {
		out.Values, err = appendText(out.Values, zone, instant)
		out.EndValue()
		return err
	})
}

func timeFromText(env *expr.Env, x expr.Expr, to types.Type, mode expr.CastMode) (expr.Expr, error) {
	key, typeName := fmt.Sprint("text as time ", mode), env.Spell(to)
	explain := func(text string, err error) error {
		switch {
		case err == nil || errors.Is(err, errors.ErrUnsupported):
			return err
		case mode == expr.Try:
			return kernel.ErrNull
		}
		return notATime(text, typeName)
	}
	switch to.Kind {
	case types.Date:
		return env.Go(key, to, kernel.Of1(func(text string) (int32, error) {
			days, err := trinotime.ParseDate(text)
			return days, explain(text, err)
		}), x), nil
	case types.Time:
		return env.Go(key, to, kernel.Of1(func(text string) (int64, error) {
			clock, err := trinotime.ParseTime(text, to.Precision)
			return clock, explain(text, err)
		}), x), nil
	case types.Timestamp:
		return env.Go(key, to, kernel.Of1(func(text string) (int64, error) {
			instant, zone, err := trinotime.ParseTimestamp(text, to.Precision)
			return zone.Local(instant), explain(text, err)
		}), x), nil
	}
	return zonedFromText(env, key, to.Precision, x, expr.String(""), func(string) (int, error) { return to.Precision, nil },
		func(precision int, text string) (int64, calendar.Zone, error) {
			instant, zone, err := trinotime.ParseTimestamp(text, precision)
			if err == nil {
				zone, err = trinotime.Checked(zone)
			}
			return instant, zone, explain(text, err)
		})
}
