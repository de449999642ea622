package hive

import (
	"strings"

	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/collection"
	"tarn/internal/sql/lib/stats"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

func aggregateFuncs() []expr.Func {
	return shared.OfClass(expr.Aggregate, append(shared.Aggregates(), []expr.Func{
		{Names: "count", Args: "any", Result: "bigint", SQL: "@count($1)"},
		{Names: "count", Args: "any, any, any...", Result: "bigint", Bind: countWholeRows},
		{Names: "sum, try_sum", Args: "number", Bind: sumOfNumbers},
		{Names: "sum", Args: "yearmonth", Result: "$1", SQL: "CAST(@sum($1) AS $T)"},
		{Names: "sum", Args: "daytime", Result: "$1", SQL: "CAST(@sum($1) AS $T)"},
		{Names: "try_sum", Args: "yearmonth", Result: "$1", SQL: "TRY_CAST(@sum($1) AS $T)"},
		{Names: "try_sum", Args: "daytime", Result: "$1", SQL: "TRY_CAST(@sum($1) AS $T)"},
		{Names: "avg, mean, try_avg", Args: "number", Bind: averageOfNumbers},
		{Names: "avg, mean, try_avg", Args: "yearmonth", Bind: averageOfIntervals("year to month")},
		{Names: "avg, mean, try_avg", Args: "daytime", Bind: averageOfIntervals("day to second")},
		{Names: "sum, try_sum, avg, mean, try_avg", Args: "timestamp", Bind: ofSeconds},
		{Names: "min, max", Args: "any", Result: "$1", Bind: extremeValue},
		{Names: "min_by, max_by", Args: "any, any", Result: "$1", Bind: valueAtExtreme},
		{Names: "any, some", Args: "boolean", Result: "boolean", SQL: "@bool_or($1)"},
		{Names: "bit_and, bit_or, bit_xor", Args: "any", Bind: combineBits},
		{Names: "first, first_value, any_value, last, last_value", Args: "any", Result: "$1", Bind: valueAtEnd},
		{Names: "first, first_value, any_value, last, last_value", Args: "any, boolean", Result: "$1", Bind: valueAtEnd},
		{Names: "first ignore nulls, first_value ignore nulls, any_value ignore nulls, last ignore nulls, last_value ignore nulls", Args: "any", Result: "$1", Bind: valueAtEnd},
		{Names: "collect_list, array_agg", Args: "T", Result: "array<T>", SQL: "coalesce(@list($1 WHERE $1 IS NOT NULL), CAST([] AS $T))"},
		{Names: "collect_set", Args: "T", Result: "array<T>", Bind: collectSet},
		{Names: "listagg, string_agg", Args: "string", Result: "string", Bind: joinValues},
		{Names: "listagg, string_agg", Args: "string, string", Result: "string", Bind: joinValues},
		{Names: "listagg, string_agg", Args: "binary", Result: "binary", Bind: joinValues},
		{Names: "listagg, string_agg", Args: "binary, binary", Result: "binary", Bind: joinValues},
	}...))
}

// countWholeRows counts the rows in which no argument is null.
func countWholeRows(c *expr.Call) (expr.Expr, error) {
	return c.Template(c.Result, "@count(row($1...) WHERE "+shared.AllPresent(1, len(c.Args))+")", c.Args...), nil
}

func sumOfNumbers(c *expr.Call) (expr.Expr, error) {
	x := c.Args[0]
	switch {
	case x.Type.Kind.IsFloating():
		return c.Template(types.Double.Type(), "@sum(CAST($1 AS DOUBLE))", x), nil
	case x.Type.Kind == types.Decimal:
		return c.SQL(types.DecimalOf(min(x.Type.Precision+10, 38), x.Type.Scale), "TRY_CAST($1 AS $T)", decimalSumOrNull(c)), nil
	case c.Name == "try_sum":
		return c.Template(types.BigInt.Type(), "TRY_CAST(@sum($1) AS $T)", x), nil
	case x.Type.Kind != types.BigInt:
		return c.Template(types.BigInt.Type(), "CAST(@sum($1) AS $T)", x), nil
	}
	// DuckDB adds in 128 bits, of which Spark keeps the low 64.
	return c.Template(x.Type, "CAST(((@sum($1) + 9223372036854775808) & 18446744073709551615) - 9223372036854775808 AS $T)", x), nil
}

// decimalSumOrNull adds up whole numbers that may overflow 38 digits in two halves, to give null where DuckDB would fail.
func decimalSumOrNull(c *expr.Call) expr.Expr {
	if t := c.Args[0].Type; t.Scale > 0 || t.Precision <= 28 || c.Distinct {
		return shared.DecimalSum(c)
	}
	const half = "10000000000000000000"
	high := c.Template(types.Type{}, "@sum(CAST($1 AS HUGEINT) // "+half+")", c.Args[0])
	low := c.Template(types.Type{}, "@sum(CAST($1 AS HUGEINT) % "+half+")", c.Args[0])
	return c.SQL(types.DecimalOf(38, 0), "CASE WHEN abs($1 + $2 // "+half+") <= "+half+" THEN TRY_CAST($1 * "+half+" + $2 AS $T) END", high, low)
}

func averageOfIntervals(units string) func(*expr.Call) (expr.Expr, error) {
	return func(c *expr.Call) (expr.Expr, error) {
		t := types.Type{Kind: c.Args[0].Type.Kind, Units: units}
		sum := "CAST(@sum($1) AS $T)"
		if c.Name == "try_avg" {
			sum = "TRY_" + sum
		}
		return c.SQL(t, "CAST((2 * CAST($1 AS HUGEINT) + sign($1) * $2) // (2 * $2) AS $T)", c.Template(t, sum, c.Args...), shared.CountOfValues(c)), nil
	}
}

// ofSeconds is an aggregate of numbers given timestamps, which count as seconds since 1970.
func ofSeconds(c *expr.Call) (_ expr.Expr, err error) {
	if c.Given[0].Kind == types.Date || c.Given[0].Units == "ntz" {
		return expr.Expr{}, wrongTypes(c, "numbers or intervals")
	}
	if c.Args[0], err = c.Coerce(c.Args[0], types.Double.Type()); err != nil {
		return expr.Expr{}, err
	}
	return c.Functions().Bind(c)
}

func averageOfNumbers(c *expr.Call) (expr.Expr, error) {
	t := c.Args[0].Type
	if t.Kind != types.Decimal {
		return c.Template(types.Double.Type(), "@avg(CAST($1 AS DOUBLE))", c.Args...), nil
	}
	divide := stats.DecimalAverage(true)
	result := types.DecimalOf(min(t.Precision+4, 38), min(t.Scale+4, 38))
	if result.Precision <= 15 {
		divide = stats.DecimalAverageByDouble()
	}
	return c.Go("avg", result, divide, decimalSumOrNull(c), shared.CountOfValues(c)), nil
}

func extremeValue(c *expr.Call) (expr.Expr, error) {
	if !c.Result.Kind.IsNested() {
		return c.Template(c.Result, "@"+c.Name+"($1)", c.Args...), nil
	}
	// DuckDB would put the nulls within them last.
	key := c.Go("sort key", types.Binary.Type(), collection.SortKey, c.Args[0])
	return c.Template(c.Result, "@arg_"+c.Name+"($1, $2)", c.Args[0], key), shared.NoMapsIn(c, c.Result)
}

// valueAtExtreme is min_by or max_by. Of rows that tie, Spark takes the last and DuckDB would take the first.
func valueAtExtreme(c *expr.Call) (expr.Expr, error) {
	value, by := c.Args[0], c.Args[1]
	key := c.Go(c.Name, types.Binary.Type(), collection.RankKey(c.Name == "max_by"), by, c.SQL(types.Boolean.Type(), "$1 IS NULL", value))
	return c.Template(c.Result, "@arg_"+strings.TrimSuffix(c.Name, "_by")+"_null($1, $2)", value, key), shared.NoMapsIn(c, by.Type)
}

func combineBits(c *expr.Call) (expr.Expr, error) {
	t := c.Args[0].Type
	if t.Kind == types.Null {
		t = types.Int.Type()
	} else if !t.Kind.IsInteger() {
		return expr.Expr{}, wrongTypes(c, "integers")
	}
	return c.Template(t, "@"+c.Name+"($1)", c.Args...), nil
}

// valueAtEnd is the first or last value. DuckDB has other functions for those of a window.
func valueAtEnd(c *expr.Call) (expr.Expr, error) {
	skipNulls, err := literalFlag(c, 1)
	skipNulls = skipNulls || strings.HasSuffix(c.Name, " ignore nulls")
	name, operand := "first", "$1"
	if strings.HasPrefix(c.Name, "last") {
		name = "last"
	}
	if c.Over {
		name += "_value"
	}
	switch {
	case skipNulls && c.Over:
		operand += " IGNORE NULLS"
	case skipNulls:
		operand += " WHERE $1 IS NOT NULL"
	}
	return c.Template(c.Result, "@"+name+"("+operand+")", c.Args[0]), err
}

// collectSet has Spark's order for integers, dates and strings, and else the values' own.
func collectSet(c *expr.Call) (expr.Expr, error) {
	values := c.Template(c.Result, "coalesce(@list("+shared.Distinct(c)+"$1 WHERE $1 IS NOT NULL), CAST([] AS $T))", c.Args...)
	item, code := c.Variable(c.Result.Item()), types.Int.Type()
	var hash expr.Expr
	switch kind := item.Type.Kind; {
	case kind.IsInteger():
		hash = c.Go("hash code", code, kernel.Of1(boxedHashCode), shared.NativeCast(item, types.BigInt.Type()))
	case kind == types.Timestamp:
		hash = c.Go("hash code", code, kernel.Of1(boxedHashCode), c.SQL(types.BigInt.Type(), "epoch_us($1)", item))
	case kind == types.Date:
		hash = c.SQL(code, "CAST($1 - DATE '1970-01-01' AS $T)", item)
	case kind == types.String:
		var err error
		if hash, err = c.Apply("hash", item); err != nil {
			return hash, err
		}
	default:
		return c.Go("sort set", c.Result, collection.Order{}.Sort, values), shared.NoMapsIn(c, c.Result)
	}
	return c.Go("hash table order", c.Result, collection.HashTableOrder, values, shared.Transform(c.Env, values, hash, item)), nil
}

// boxedHashCode is Scala's hash code of a number.
func boxedHashCode(v int64) (int32, error) {
	if v != int64(int32(v)) {
		v ^= v >> 32
	}
	return int32(v), nil
}

func joinValues(c *expr.Call) (expr.Expr, error) {
	separator := c.SQL(c.Result, "CAST('' AS $T)")
	if len(c.Args) == 2 {
		if given := c.Given[1].Kind; given != types.Null && (given == types.Binary) != (c.Given[0].Kind == types.Binary) {
			return expr.Expr{}, wrongTypes(c, "strings or bytes, and a separator of the same kind")
		}
		separator = c.SQL(c.Result, "coalesce($1, $2)", c.Args[1], separator)
	}
	return shared.Join(c.Env, c.Result, shared.Values(c, c.Args[0]), separator), checkConstants(c, c.Args[1:]...)
}
