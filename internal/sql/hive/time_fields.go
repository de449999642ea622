package hive

import (
	"fmt"
	"slices"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/sparktime"
	"tarn/internal/sql/types"
)

func timeFieldFuncs() []expr.Func {
	field := func(names, arg, sql string) expr.Func {
		return expr.Func{Names: names, Args: arg, Result: "int", SQL: "CAST(" + sql + " AS INTEGER)"}
	}
	return []expr.Func{
		field("year", "date", "year($1)"),
		field("quarter", "date", "quarter($1)"),
		field("month", "date", "month($1)"),
		field("day, dayofmonth", "date", "day($1)"),
		field("dayofyear", "date", "dayofyear($1)"),
		field("weekofyear", "date", "week($1)"),
		field("dayofweek", "date", "dayofweek($1) + 1"),
		field("weekday", "date", "isodow($1) - 1"),
		field("hour", "timestamp", "hour($1)"),
		field("minute", "timestamp", "minute($1)"),
		field("second", "timestamp", "second($1)"),
		{Names: "monthname", Args: "date", Result: "string", SQL: "left(monthname($1), 3)"},
		{Names: "dayname", Args: "date", Result: "string", SQL: "left(dayname($1), 3)"},
		{Names: "extract, date_part, datepart", Args: "string, any", Bind: bindExtract},
	}
}

// extractedField returns the usual name of a field, or nothing.
func extractedField(spelling string) string {
	for _, names := range [...]string{
		"year y years yr yrs", "yearofweek", "quarter qtr", "month mon mons months", "week w weeks", "day d days",
		"dayofweek dow", "dayofweek_iso dow_iso", "doy", "hour h hours hr hrs", "minute m min mins minutes", "second s sec seconds secs",
	} {
		words := strings.Fields(names)
		if slices.Contains(words, strings.ToLower(spelling)) {
			return words[0]
		}
	}
	return ""
}

func bindExtract(c *expr.Call) (expr.Expr, error) {
	spelling, constant := c.Args[0].Literal.(string)
	x, field := c.Args[1], extractedField(spelling)
	switch {
	case c.Args[0].IsNull():
		return expr.Null(types.Double.Type()), nil
	case !constant:
		return expr.Expr{}, diag.New("the field of %s must be a constant", c.Name)
	case x.Type.Kind.IsInterval() || isCalendarInterval(x.Type):
		if part, ok := intervalField(c.Env, field, x); ok {
			return part, nil
		}
	case field == "second":
		x, err := implicitlyAs(c, x, types.Timestamp.Type())
		return secondsOf(c.Env, c.SQL(types.BigInt.Type(), "microsecond($1)", x)), err
	case field == "yearofweek":
		x, err := implicitlyAs(c, x, types.Date.Type())
		return c.SQL(types.Int.Type(), "CAST(isoyear($1) AS $T)", x), err
	case field == "dayofweek_iso":
		x, err := implicitlyAs(c, x, types.Date.Type())
		return c.SQL(types.Int.Type(), "CAST(isodow($1) AS $T)", x), err
	case field == "week":
		return c.Apply("weekofyear", x)
	case field == "doy":
		return c.Apply("dayofyear", x)
	case field != "":
		return c.Apply(field, x)
	}
	return expr.Expr{}, diag.New("%s has no field %s", c.Spell(x.Type), diag.Quote(spelling))
}

// secondsOf gives the seconds within the minute, with their fraction.
func secondsOf(env *expr.Env, micros expr.Expr) expr.Expr {
	return env.SQL(types.DecimalOf(8, 6), fmt.Sprintf("CAST(CAST($1 %% %d AS DECIMAL(8,0)) * 0.000001 AS $T)", calendar.Minute), micros)
}

func intervalField(env *expr.Env, name string, x expr.Expr) (expr.Expr, bool) {
	f := sparktime.Field(slices.Index(intervalUnitOrder, name))
	if isCalendarInterval(x.Type) {
		months, days, micros := calendarParts(env, x)
		switch x = micros; {
		case f == sparktime.Day:
			return env.SQL(types.Int.Type(), "CAST($1 AS $T)", days), true
		case f < sparktime.Day:
			x = months
		}
	} else if span := intervalSpan(x.Type); f < span.First || f > span.Last {
		return x, false
	}
	switch f {
	case sparktime.Second:
		return secondsOf(env, x), true
	case sparktime.Year, sparktime.Day:
		return env.SQL(types.Int.Type(), fmt.Sprintf("CAST($1 // %d AS $T)", f.Size()), x), true
	case sparktime.Month, sparktime.Hour, sparktime.Minute:
		return env.SQL(types.TinyInt.Type(), fmt.Sprintf("CAST($1 %% %d // %d AS $T)", (f-1).Size(), f.Size()), x), true
	}
	return x, false
}
