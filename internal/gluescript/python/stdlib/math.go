package stdlib

import (
	"math"
	"math/rand/v2"

	py "tarn/internal/gluescript/python"
	"tarn/internal/sql/lib/strictmath"
)

func mathMembers() []py.Member {
	inDomain := func(result, x float64) py.Value {
		if math.IsNaN(result) && !math.IsNaN(x) || math.IsInf(result, -1) && x == 0 {
			py.Raise(py.ValueError, "math domain error")
		}
		return result
	}
	members := []py.Member{
		py.Const("pi", math.Pi), py.Const("e", math.E), py.Const("inf", math.Inf(1)), py.Const("nan", math.NaN()),
		py.Func("isnan(x) -> bool", func(c *py.Call) py.Value { return math.IsNaN(c.Float("x")) }),
		py.Func("isinf(x) -> bool", func(c *py.Call) py.Value { return math.IsInf(c.Float("x"), 0) }),
		py.Func("isfinite(x) -> bool", func(c *py.Call) py.Value { return math.Abs(c.Float("x")) <= math.MaxFloat64 }),
		py.Func("log(x, base=None) -> float", func(c *py.Call) py.Value {
			log := inDomain(strictmath.Log(c.Float("x")), c.Float("x"))
			if c.Has("base") {
				return c.Binary("/", log, inDomain(strictmath.Log(c.Float("base")), c.Float("base")))
			}
			return log
		}),
	}
	// These go by way of int, since a float would round a Decimal.
	members = append(members, py.Func("floor|ceil|trunc(x) -> int", func(c *py.Call) py.Value {
		c.Float("x") // which raises for what is no number
		whole := c.Invoke(py.IntType, c.Arg("x"))
		if c.Name == "floor" && c.Truth(c.Compare(">", whole, c.Arg("x"))) {
			return c.Binary("-", whole, int64(1))
		} else if c.Name == "ceil" && c.Truth(c.Compare("<", whole, c.Arg("x"))) {
			return c.Binary("+", whole, int64(1))
		}
		return whole
	}))
	for name, f := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "exp": strictmath.Exp, "log2": math.Log2, "log10": strictmath.NearestLog10, "fabs": math.Abs,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"radians": func(x float64) float64 { return x * (math.Pi / 180) }, "degrees": func(x float64) float64 { return x * (180 / math.Pi) },
	} {
		members = append(members, py.Func(name+"(x) -> float", func(c *py.Call) py.Value { return inDomain(f(c.Float("x")), c.Float("x")) }))
	}
	for name, f := range map[string]func(x, y float64) float64{"pow": strictmath.NearestPow, "atan2": math.Atan2, "hypot": math.Hypot, "fmod": math.Mod} {
		members = append(members, py.Func(name+"(x, y) -> float", func(c *py.Call) py.Value {
			return inDomain(f(c.Float("x"), c.Float("y")), c.Float("x"))
		}))
	}
	return members
}

func decimalMembers() []py.Member {
	members := []py.Member{py.Class(py.DecimalType), py.Class(py.InvalidOperation)}
	for _, mode := range []string{"HALF_EVEN", "HALF_UP", "HALF_DOWN", "UP", "DOWN", "CEILING", "FLOOR"} {
		members = append(members, py.Const("ROUND_"+mode, "ROUND_"+mode))
	}
	return members
}

func randomMembers() []py.Member {
	choose := func(c *py.Call, from py.Value) py.Value {
		if c.Len(from) <= 0 {
			py.Raise(py.IndexError, "Cannot choose from an empty sequence")
		}
		return c.GetItem(from, rand.Int64N(int64(c.Len(from))))
	}
	return []py.Member{
		py.Func("random() -> float", func(*py.Call) py.Value { return rand.Float64() }),
		py.Func("uniform(a, b) -> float", func(c *py.Call) py.Value { return c.Float("a") + (c.Float("b")-c.Float("a"))*rand.Float64() }),
		py.Func("randint(a, b) -> int", func(c *py.Call) py.Value {
			return choose(c, py.Range{Start: int64(c.Int("a")), Stop: int64(c.Int("b")) + 1, Step: 1})
		}),
		py.Func("randrange(*range) -> int", func(c *py.Call) py.Value { return choose(c, c.Invoke(py.RangeType, c.Rest...)) }),
		py.Func("choice(seq)", func(c *py.Call) py.Value { return choose(c, c.Arg("seq")) }),
		py.Unsupported("seed", "the numbers would not be Python's"),
	}
}
