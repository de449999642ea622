package athena

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sort"

	"tarn/internal/data"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/javanum"
	"tarn/internal/sql/lib/strictmath"
	"tarn/internal/sql/lib/unsupported"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

func mathFuncs() []expr.Func {
	const nan = "CAST('NaN' AS DOUBLE)"
	return []expr.Func{
		{Names: "abs, sign, round, floor, ceil, ceiling", Args: "null", Result: "tinyint", SQL: "CAST(NULL AS $T)"},
		{Names: "abs", Args: "number", Result: "$1", SQL: "abs($1)"},
		{Names: "sign", Args: "number", Result: "$1", Bind: signOf},
		{Names: "exp", Args: "double", Result: "double", SQL: "exp($1)"},
		{Names: "pow, power", Args: "double, double", Result: "double", SQL: "CASE WHEN abs($1) = 1 AND NOT isfinite($2) THEN " + nan + " ELSE pow($1, $2) END"},
		{Names: "ln", Args: "double", Result: "double", SQL: "ln($1)"},
		shared.OfDouble("log10", strictmath.NearestLog10),
		{Names: "log2", Args: "double", Result: "double", SQL: "ln($1) / ln(2)"},
		{Names: "log", Args: "double, double", Result: "double", SQL: "ln($2) / ln($1)"},
		shared.OfDoubles("atan2", strictmath.Atan2),
		shared.DoubleConstant("nan", math.NaN()),
		shared.DoubleConstant("infinity", math.Inf(1)),
		{Names: "is_nan", Args: "double", Result: "boolean", SQL: "isnan($1)"},
		{Names: "is_finite", Args: "double", Result: "boolean", SQL: "isfinite($1)"},
		{Names: "is_infinite", Args: "double", Result: "boolean", SQL: "isinf($1)"},
		{Names: "rand, random", Args: "integer", Result: "$1", Volatile: true, Bind: func(c *expr.Call) (expr.Expr, error) {
			return c.Apply(c.Name, expr.Integer(0, c.Result), c.Args[0])
		}},
		{Names: "rand, random", Args: "integer, integer", Volatile: true, Bind: randomBetween},
		{Names: "width_bucket", Args: "double, double, double, bigint", Result: "bigint", Go: kernel.Of4(bucketOf)},
		{Names: "width_bucket", Args: "double, array<double>", Result: "bigint", Go: bucketAmong},
	}
}

func signOf(c *expr.Call) (expr.Expr, error) {
	switch kind := c.Result.Kind; {
	case kind.IsFloating():
		return c.SQL(c.Result, shared.FloatingSign, c.Args...), nil
	case kind == types.Decimal:
		c.Result = types.DecimalOf(1, 0)
	}
	return c.SQL(c.Result, "CAST(sign($1) AS $T)", c.Args...), nil
}

func randomBetween(c *expr.Call) (expr.Expr, error) {
	t, _ := c.Common(expr.Elements, c.Args...)
	perRow := expr.Expr{SQL: "random()", Type: types.Double.Type(), Volatile: true}
	return shared.GoWide(c.Env, "random", t, kernel.Of2(func(from, to int64) (int64, error) {
		if from >= to {
			return 0, fmt.Errorf("random needs a range that is not empty, but got %d to %d", from, to)
		}
		return from + int64(rand.Uint64N(uint64(to-from))), nil
	}), c.Args[0], c.Args[1], perRow), nil
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

func bucketOf(x, from, to float64, buckets int64) (bucket int64, _ error) {
	lower, upper := min(from, to), max(from, to)
	switch {
	case buckets <= 0 || math.IsNaN(x) || !isFinite(from) || !isFinite(to) || from == to:
		return 0, errors.New("width_bucket needs a value that is not NaN, two different finite bounds, and at least one bucket")
	case x >= upper && buckets == math.MaxInt64:
		return 0, errors.New("the result of width_bucket does not fit a bigint")
	case x >= upper:
		bucket = buckets + 1
	case x >= lower:
		bucket = javanum.Truncate(float64(buckets)*(x-lower)/(upper-lower)+1, 64)
	}
	if from > to {
		bucket = buckets - bucket + 1
	}
	return bucket, nil
}

func bucketAmong(args []*data.Column, rows int, out *data.Column) error {
	value, offsets, all := kernel.Reader[float64](args[0]), args[1].Offsets, args[1].Children[0]
	return kernel.Each(args, rows, out, func(i int) (int64, error) {
		bins := data.Values[float64](all)[offsets[i]:offsets[i+1]]
		if len(bins) == 0 || math.IsNaN(value(i)) {
			return 0, errors.New("width_bucket needs a value that is not NaN, and at least one bin")
		}
		for j, bin := range bins {
			if all.IsNull(int(offsets[i])+j) || !isFinite(bin) || j > 0 && bin < bins[j-1] {
				return 0, unsupported.Errorf("the bins of width_bucket must be finite and in ascending order")
			}
		}
		return int64(sort.Search(len(bins), func(j int) bool { return value(i) < bins[j] })), nil
	})
}
