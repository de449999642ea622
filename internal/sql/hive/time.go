package hive

import (
	"tarn/internal/sql/expr"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

func currentTimeFuncs() []expr.Func {
	now := func(t types.Type) func(*expr.Call) (expr.Expr, error) {
		return func(c *expr.Call) (expr.Expr, error) { return shared.TimeConstant(c.Now.UnixMicro(), t), nil }
	}
	return []expr.Func{
		{Names: "current_date, curdate", Result: "date", Bind: func(c *expr.Call) (expr.Expr, error) {
			return shared.DateConstant(calendar.FloorDiv(c.Now.UnixMicro(), calendar.Day)), nil
		}},
		{Names: "current_timestamp, now", Result: "timestamp", Bind: now(types.Timestamp.Type())},
		{Names: "localtimestamp", Result: "timestamp", Bind: now(timestampNTZ())},
		{Names: "current_timezone", Result: "string", SQL: "CAST('UTC' AS VARCHAR)"},
		{Names: "unix_timestamp", Result: "bigint", Bind: func(c *expr.Call) (expr.Expr, error) {
			return expr.Integer(c.Now.Unix(), c.Result), nil
		}},
	}
}
