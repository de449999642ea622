package athena

import (
	"cmp"
	"fmt"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/trinotime"
	"tarn/internal/sql/lib/unsupported"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

// In Trino each timestamp with time zone has its own zone. Here only the instant is stored,
// and the zone is part of the type. That leaves two cases in which rows may differ.
//
// Where values of several zones meet, as in CASE, the type has mixedZones. Such a value compares
// and sorts, and whatever needs its zone is refused.
//
// Where the zone comes from a column, as with from_iso8601_timestamp, the expression is a pair of
// instant and zone inside a call of a guard. The guard gives the instant, typed as UTC, and fails on
// a row of another zone. A function that is applied directly takes the guard off and uses the pair,
// so only a value that is shown, stored or passed between queries has to be in UTC.
const mixedZones = "?"

func zonedPairType() types.Type {
	return types.StructOf(types.Field{Name: "instant", Type: types.Timestamp.Type()}, types.Field{Name: "zone", Type: types.String.Type()})
}

func appendZonedPair(out *data.Column, instant int64, zone calendar.Zone) {
	data.Append(out.Children[0], instant)
	out.Children[1].Values = append(out.Children[1].Values, zone.String()...)
	out.Children[1].EndValue()
	out.EndValue()
}

func guardZone(env *expr.Env, pair expr.Expr, precision int) expr.Expr {
	return env.Go("only UTC", timeType(types.Zoned, precision), func(args []*data.Column, rows int, out *data.Column) error {
		instant, zone := kernel.Reader[int64](args[0].Children[0]), kernel.Reader[string](args[0].Children[1])
		return kernel.Each(args, rows, out, func(i int) (int64, error) {
			if zone(i) != "UTC" {
				return 0, unsupported.Errorf("a timestamp has the zone %s, and tarn keeps one zone for a column; add AT TIME ZONE 'UTC' where it is made, or cast it there", zone(i))
			}
			return instant(i), nil
		})
	}, pair)
}

// maxUnguarded is the longest pair that is taken apart. Each use copies it, so there must be an end.
const maxUnguarded = 8000

func unguardZone(env *expr.Env, x expr.Expr) (instant, zone expr.Expr, ok bool) {
	name, pair, _ := strings.Cut(x.SQL, "(")
	if env.Natives[name] == nil || x.Volatile || len(pair) > maxUnguarded ||
		guardZone(env, expr.Expr{Type: zonedPairType()}, x.Type.Precision).SQL != name+"()" {
		return x, zone, false
	}
	return expr.Expr{SQL: "CAST(struct_extract((" + pair + ", 'instant') AS TIMESTAMP)", Type: timeType(types.Timestamp, x.Type.Precision)},
		expr.Expr{SQL: "CAST(struct_extract((" + pair + ", 'zone') AS VARCHAR)", Type: types.String.Type()}, true
}

// instantOf returns a timestamp with time zone for a use in which its zone does not matter.
func instantOf(env *expr.Env, x expr.Expr) expr.Expr {
	if instant, _, ok := unguardZone(env, x); ok {
		x.SQL, x.Type.Zone = instant.SQL, mixedZones
	}
	return x
}

// utcTime is the time in UTC of a timestamp with time zone. Other values stay as they are.
func utcTime(env *expr.Env, x expr.Expr) expr.Expr {
	if x.Type.Kind != types.Zoned {
		return x
	}
	return instantOf(env, x).As(timeType(types.Timestamp, x.Type.Precision))
}

// zoneOf returns the name of a value's zone.
func zoneOf(env *expr.Env, x expr.Expr) (expr.Expr, error) {
	if _, zone, ok := unguardZone(env, x); ok {
		return zone, nil
	} else if x.Type.Zone == mixedZones {
		return x, diag.New("these timestamps may each have another time zone").Try("bring them into one with AT TIME ZONE")
	}
	return expr.String(cmp.Or(x.Type.Zone, "UTC")), nil
}

// inZone makes a timestamp with time zone from its time in UTC and the name of its zone.
func inZone(env *expr.Env, utc, zoneName expr.Expr) (expr.Expr, error) {
	t := timeType(types.Zoned, utc.Type.Precision)
	if name, ok := zoneName.Literal.(string); ok {
		zone, err := trinotime.Zone(name)
		if zone != (calendar.Zone{}) {
			t.Zone = zone.String()
		}
		return utc.As(t), err
	}
	pair, err := byZone(env, "zoned pair", zonedPairType(), utc, zoneName, func(out *data.Column, zone calendar.Zone, instant int64) error {
		appendZonedPair(out, instant, zone)
		return nil
	})
	return guardZone(env, pair, t.Precision), err
}

func byZone(env *expr.Env, key string, result types.Type, x, zoneName expr.Expr, add func(*data.Column, calendar.Zone, int64) error) (expr.Expr, error) {
	return shared.Directed[calendar.Zone, int64]{Key: key, Result: result, Compile: trinotime.Zone, Append: add}.Bind(env, x, zoneName)
}

// clocksIn is what the clocks of a zone show at a time in UTC.
func clocksIn(env *expr.Env, utc, zoneName expr.Expr) (expr.Expr, error) {
	if zoneName.Literal == "UTC" {
		return utc, nil
	}
	return byZone(env, "local time", utc.Type, utc, zoneName, func(out *data.Column, zone calendar.Zone, instant int64) error {
		data.Append(out, zone.Local(instant))
		return nil
	})
}

// localTime is a timestamp with time zone as its zone's clocks show it. Other values stay as they are.
func localTime(env *expr.Env, x expr.Expr) (expr.Expr, error) {
	if x.Type.Kind != types.Zoned {
		return x, nil
	}
	zone, err := zoneOf(env, x)
	if err != nil {
		return x, err
	}
	return clocksIn(env, utcTime(env, x), zone)
}

// changeInstant applies a function of timestamps to a value's time in UTC, and keeps any zone.
func changeInstant(env *expr.Env, x expr.Expr, change func(expr.Expr) expr.Expr) (expr.Expr, error) {
	changed := change(utcTime(env, x))
	if x.Type.Kind != types.Zoned {
		return changed, nil
	} else if x.Type.Zone == mixedZones {
		return changed.As(types.Type{Kind: types.Zoned, Precision: changed.Type.Precision, Zone: mixedZones}), nil
	}
	zone, _ := zoneOf(env, x)
	return inZone(env, changed, zone)
}

// changeLocally applies a function of timestamps to what a value's clocks show, and keeps any zone.
func changeLocally(env *expr.Env, x expr.Expr, change func(expr.Expr) expr.Expr) (expr.Expr, error) {
	zoneName, err := zoneOf(env, x)
	if err != nil || zoneName.Literal == "UTC" {
		changed, _ := changeInstant(env, x, change)
		return changed, err
	}
	if x.Volatile || len(x.SQL) > 10*maxUnguarded {
		return x, diag.New("this timestamp with time zone is too involved to be moved on its zone's calendar").Try("compute it in a subquery first")
	}
	local, err := localTime(env, x)
	if err != nil {
		return x, err
	}
	changed := change(local)
	utc := env.Go("instant like another", changed.Type, func(args []*data.Column, rows int, out *data.Column) error {
		local, before, name := kernel.Reader[int64](args[0]), kernel.Reader[int64](args[1]), kernel.Reader[string](args[2])
		find := shared.Remembering(trinotime.Zone)
		return kernel.Each(args, rows, out, func(i int) (int64, error) {
			zone, err := find(name(i))
			return zone.InstantLike(local(i), before(i)), err
		})
	}, changed, utcTime(env, x), zoneName)
	return inZone(env, utc, zoneName)
}

// zonedFromText binds a parser of texts that may have zones. It gets the zone of a constant now.
func zonedFromText[P any](env *expr.Env, key string, precision int, text, pattern expr.Expr,
	compile func(string) (P, error), parse func(P, string) (int64, calendar.Zone, error),
) (expr.Expr, error) {
	checked := func(p P, text string) (instant int64, zone calendar.Zone, err error) {
		if instant, zone, err = parse(p, text); err == nil {
			zone, err = trinotime.Checked(zone)
		}
		return instant, zone, err
	}
	constant, isConstant := text.Literal.(string)
	if patternText, ok := pattern.Literal.(string); ok && isConstant {
		p, err := compile(patternText)
		if err != nil {
			return text, err
		}
		if instant, zone, err := checked(p, constant); err == nil { // an error waits, since try may catch it
			return inZone(env, shared.TimeConstant(instant, timeType(types.Timestamp, precision)), expr.String(zone.String()))
		}
	}
	pair, err := shared.Directed[P, string]{Key: fmt.Sprint(key, precision), Result: zonedPairType(), Compile: compile,
		Append: func(out *data.Column, p P, text string) error {
			instant, zone, err := checked(p, text)
			appendZonedPair(out, instant, zone)
			return err
		}}.Bind(env, text, pattern)
	return guardZone(env, pair, precision), err
}

func zoneFuncs() []expr.Func {
	at := func(c *expr.Call) (expr.Expr, error) {
		return inZone(c.Env, utcTime(c.Env, c.Args[0]), zoneNamed(c.Env, c.Args[1]))
	}
	offset := func(template string) func(*expr.Call) (expr.Expr, error) {
		return func(c *expr.Call) (expr.Expr, error) {
			local, err := localTime(c.Env, c.Args[0])
			return c.SQL(c.Result, "(epoch_us($1) - epoch_us($2)) "+template, local, utcTime(c.Env, c.Args[0])), err
		}
	}
	return []expr.Func{
		{Names: "at_timezone", Args: "null, any", Bind: refuseBareNull},
		{Names: "at_timezone", Args: "zoned, string", Bind: at},
		{Names: "at_timezone", Args: "zoned, daytime", Bind: at},
		{Names: "at time zone", Args: "any, any", Bind: func(c *expr.Call) (expr.Expr, error) {
			if kind := c.Args[0].Type.Kind; kind != types.Timestamp && kind != types.Zoned {
				return expr.Expr{}, diag.New("AT TIME ZONE takes a timestamp, not %s", c.Spell(c.Args[0].Type))
			}
			if c.Args[1].Literal == nil {
				return expr.Expr{}, diag.New("AT TIME ZONE takes a constant zone").Try("use at_timezone")
			}
			return c.Apply("at_timezone", c.Args...)
		}},
		{Names: "with_timezone", Args: "timestamp, string", Bind: bindWithTimezone},
		{Names: "timezone_hour", Args: "zoned", Result: "bigint", Bind: offset("// 3600000000")},
		{Names: "timezone_minute", Args: "zoned", Result: "bigint", Bind: offset("// 60000000 % 60")},
	}
}

// zoneNamed turns an interval into the name of the zone with that offset.
func zoneNamed(env *expr.Env, x expr.Expr) expr.Expr {
	if x.Type.Kind != types.DayTime {
		return x
	}
	name := func(offset int64) (string, error) {
		zone, err := trinotime.Checked(calendar.Fixed(offset))
		return zone.String(), err
	}
	if offset, ok := x.Literal.(int64); ok {
		if text, err := name(offset); err == nil {
			return expr.String(text)
		}
	}
	return env.Go("zone of offset", types.String.Type(), kernel.Of1(name), x)
}

func bindWithTimezone(c *expr.Call) (expr.Expr, error) {
	if c.Given[0].Kind == types.Null {
		return expr.Expr{}, errUntypedNull
	}
	utc, err := byZone(c.Env, "with_timezone", c.Args[0].Type, c.Args[0], c.Args[1], func(out *data.Column, zone calendar.Zone, local int64) error {
		instant, _ := zone.Instant(local)
		data.Append(out, instant)
		return nil
	})
	zoned, zoneErr := inZone(c.Env, utc, c.Args[1])
	return zoned, cmp.Or(err, zoneErr)
}
