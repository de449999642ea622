package athena

import (
	"tarn/internal/diag"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/trinotime"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

func today(env *expr.Env) expr.Expr {
	return shared.DateConstant(calendar.FloorDiv(env.Now.UnixMicro(), calendar.Day))
}

func currentTimeFuncs() []expr.Func {
	funcs := []expr.Func{
		{Names: "current_date", Result: "date", Bind: func(c *expr.Call) (expr.Expr, error) { return today(c.Env), nil }},
		{Names: "current_timezone", Result: "string", SQL: "CAST('UTC' AS VARCHAR)"},
		{Names: "now", Result: "zoned", Bind: bindNow},
	}
	for _, precision := range []string{"", "integer"} {
		funcs = append(funcs,
			expr.Func{Names: "current_timestamp", Args: precision, Result: "zoned", Bind: bindNow},
			expr.Func{Names: "localtimestamp", Args: precision, Result: "timestamp", Bind: bindNow},
			expr.Func{Names: "localtime", Args: precision, Result: "time", Bind: bindNow})
	}
	return funcs
}

func bindNow(c *expr.Call) (expr.Expr, error) {
	t := timeType(c.Result.Kind, defaultTimePrecision)
	if len(c.Args) > 0 {
		precision, ok := c.Args[0].Literal.(int64)
		if !ok || precision < 0 || precision > trinotime.MaxPrecision {
			return expr.Expr{}, diag.New("the precision of %s must be a constant from 0 to %d", c.Name, trinotime.MaxPrecision)
		}
		t.Precision = int(precision)
	}
	now := calendar.Round(c.Now.UnixMicro(), t.Precision)
	if t.Kind == types.Time {
		now %= calendar.Day
	}
	return shared.TimeConstant(now, t), nil
}
