package athena

import (
	"errors"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/timepattern"
	"tarn/internal/sql/lib/trinotime"
	"tarn/internal/sql/lib/unsupported"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

type patternCompiler = func(string) (*timepattern.Joda, error)

func jodaCompiler(env *expr.Env) patternCompiler {
	year := int64(env.Now.Year())
	return func(pattern string) (*timepattern.Joda, error) { return timepattern.CompileJoda(pattern, year) }
}

func timeTextFuncs() []expr.Func {
	writing := func(compile patternCompiler) func(*expr.Call) (expr.Expr, error) {
		return func(c *expr.Call) (expr.Expr, error) { return formatLocalTime(c, compile) }
	}
	reading := func(compile patternCompiler) func(*expr.Call) (expr.Expr, error) {
		return func(c *expr.Call) (expr.Expr, error) { return parseLocalTime(c, c.Args[1], compile) }
	}
	return []expr.Func{
		{Names: "date_format", Args: "timestamp, string", Result: "string", Bind: writing(timepattern.MySQLWriter)},
		{Names: "date_format", Args: "zoned, string", Result: "string", Bind: writing(timepattern.MySQLWriter)},
		{Names: "date_parse", Args: "string, string", Result: "timestamp", Bind: reading(timepattern.MySQLReader)},
		{Names: "to_char", Args: "zoned, string", Result: "string", Bind: writing(timepattern.CompileTeradata)},
		{Names: "to_timestamp", Args: "string, string", Result: "timestamp", Bind: reading(timepattern.CompileTeradata)},
		{Names: "to_date", Args: "string, string", Result: "date", Bind: reading(timepattern.CompileTeradata)},
		{Names: "format_datetime", Args: "timestamp, string", Result: "string", Bind: bindFormatDatetime},
		{Names: "format_datetime", Args: "zoned, string", Result: "string", Bind: bindFormatDatetime},
		{Names: "parse_datetime", Args: "string, string", Result: "zoned", Bind: func(c *expr.Call) (expr.Expr, error) {
			return zonedFromText(c.Env, c.Name, 3, c.Args[0], c.Args[1], jodaCompiler(c.Env), parseByPattern)
		}},
		{Names: "from_iso8601_timestamp", Args: "string", Result: "zoned", Bind: func(c *expr.Call) (expr.Expr, error) {
			return zonedFromText(c.Env, c.Name, 3, c.Args[0], expr.String(""), fixedPattern(timepattern.ISOTimestamp()), parseByPattern)
		}},
		{Names: "from_iso8601_date", Args: "string", Result: "date", Bind: func(c *expr.Call) (expr.Expr, error) {
			return parseLocalTime(c, expr.String(""), fixedPattern(timepattern.ISODate()))
		}},
		{Names: "to_iso8601", Args: "date", Result: "string", Bind: func(c *expr.Call) (expr.Expr, error) {
			return c.Go(c.Name, types.VarcharOf(16), shared.Printed(trinotime.AppendDate), c.Args[0]), nil
		}},
		{Names: "to_iso8601", Args: "timestamp", Result: "string", Bind: bindToISO8601},
		{Names: "to_iso8601", Args: "zoned", Result: "string", Bind: bindToISO8601},
		{Names: "parse_duration", Args: "string", Result: "daytime", Go: kernel.Of1(trinotime.ParseDuration)},
		{Names: "human_readable_seconds", Args: "double", Result: "string", Go: kernel.Of1(trinotime.SpellSeconds)},
	}
}

func fixedPattern(p *timepattern.Joda) patternCompiler {
	return func(string) (*timepattern.Joda, error) { return p, nil }
}

func parseByPattern(pattern *timepattern.Joda, text string) (int64, calendar.Zone, error) {
	instant, zone, err := pattern.Parse(text)
	if err != nil {
		err = diag.New("%s cannot be read as a time: %w", diag.Quote(text), err)
	}
	return instant, zone, err
}

func parseLocalTime(c *expr.Call, pattern expr.Expr, compile patternCompiler) (expr.Expr, error) {
	x, err := shared.Directed[*timepattern.Joda, string]{Key: c.Name, Result: timeType(types.Timestamp, 3), Compile: compile,
		Append: func(out *data.Column, pattern *timepattern.Joda, text string) error {
			t, _, err := parseByPattern(pattern, text)
			data.Append(out, t)
			return err
		}}.Bind(c.Env, c.Args[0], pattern)
	if c.Result.Kind == types.Date {
		x = castLocalTime(c.Env, x, c.Result)
	}
	return x, err
}

// formatTime writes a time in UTC as a zone's clocks show it, to the nearest millisecond.
func formatTime(c *expr.Call, utc expr.Expr, zone calendar.Zone, compile patternCompiler) (expr.Expr, error) {
	key := c.Name + " " + c.Spell(c.Args[0].Type) + " " + zone.String()
	return shared.Directed[*timepattern.Joda, int64]{Key: key, Result: c.Result, Compile: compile,
		Append: func(out *data.Column, pattern *timepattern.Joda, t int64) error {
			out.Values = pattern.Append(out.Values, t, zone)
			out.EndValue()
			return nil
		}}.Bind(c.Env, roundTime(c.Env, utc, 3), c.Args[1])
}

// formatLocalTime is for patterns that do not show the zone.
func formatLocalTime(c *expr.Call, compile patternCompiler) (expr.Expr, error) {
	local, err := localTime(c.Env, c.Args[0])
	if err != nil {
		return local, err
	}
	return formatTime(c, local, calendar.Zone{}, compile)
}

func bindFormatDatetime(c *expr.Call) (expr.Expr, error) {
	x, compile := c.Args[0], jodaCompiler(c.Env)
	if pattern, ok := c.Args[1].Literal.(string); ok {
		if p, err := compile(pattern); err == nil && !p.HasZone() {
			return formatLocalTime(c, compile)
		}
	}
	zoneName, err := zoneOf(c.Env, x)
	if err != nil {
		return x, err
	}
	name, _ := zoneName.Literal.(string)
	zone, _ := trinotime.Zone(name) // a zone that varies stays behind its guard, so it is UTC
	_, fixed := zone.FixedOffset()
	return formatTime(c, x, zone, func(pattern string) (*timepattern.Joda, error) {
		p, err := compile(pattern)
		switch {
		case err != nil:
		case p.HasZone() && x.Type.Kind != types.Zoned:
			err = errors.New("a timestamp has no zone for the pattern to show; use with_timezone")
		case p.NamesZone() && !fixed && !timepattern.Abbreviates(zone):
			err = unsupported.Errorf("tarn has no short name for the zone %s; write ZZ or ZZZ in place of z", zone)
		}
		return p, err
	})
}

func bindToISO8601(c *expr.Call) (expr.Expr, error) {
	x, precision := c.Args[0], c.Args[0].Type.Precision
	length := len("+yyyyyy-mm-ddThh:mm:ss") + min(precision, 1) + precision
	if x.Type.Kind == types.Timestamp {
		return c.Go(c.Name, types.VarcharOf(length), shared.Printed(func(dst []byte, t int64) []byte {
			return calendar.AppendTimestamp(dst, t, 'T', precision)
		}), x), nil
	}
	return printZoned(c.Env, c.Name, types.VarcharOf(length+len("+hh:mm")), x, func(dst []byte, zone calendar.Zone, instant int64) ([]byte, error) {
		dst, offset := calendar.AppendTimestamp(dst, zone.Local(instant), 'T', precision), zone.Offset(instant)
		if offset == 0 {
			return append(dst, 'Z'), nil
		} else if offset%calendar.Minute != 0 {
			return dst, diag.New("at that time the offset of %s had seconds, which ISO 8601 cannot show", zone)
		}
		return calendar.AppendOffset(dst, offset, ":"), nil
	})
}
