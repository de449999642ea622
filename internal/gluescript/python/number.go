package python

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"tarn/internal/sql/lib/strictmath"
)

// number returns a bool as an int, and anything else as it is.
func number(v Value) Value {
	if b, ok := v.(bool); ok {
		if b {
			return int64(1)
		}
		return int64(0)
	}
	return v
}

// Int returns n as a value: an int64 if it fits.
func Int(n *big.Int) Value {
	if n.IsInt64() {
		return n.Int64()
	}
	limitSize(float64(n.BitLen()), maxBits, "bits")
	return n
}

func toBig(v Value) (*big.Int, bool) {
	switch v := number(v).(type) {
	case int64:
		return big.NewInt(v), true
	case *big.Int:
		return v, true
	}
	return nil, false
}

func toFloat(v Value) (float64, bool) {
	switch v := number(v).(type) {
	case float64:
		return v, true
	case int64:
		return float64(v), true
	case *big.Int:
		f, _ := v.Float64()
		return f, true
	case Decimal:
		f, _ := v.rat().Float64()
		return f, true
	}
	return 0, false
}

// toRat returns a finite number exactly, or nil.
func toRat(v Value) *big.Rat {
	if n, ok := toBig(v); ok {
		return new(big.Rat).SetInt(n)
	}
	switch v := v.(type) {
	case float64:
		return new(big.Rat).SetFloat64(v)
	case Decimal:
		return v.rat()
	}
	return nil
}

// unordered is the order of NaN and anything.
const unordered = 2

func compareNumbers(a, b Value) (int, bool) {
	x, isX := toFloat(a)
	y, isY := toFloat(b)
	switch {
	case !isX || !isY:
		return 0, false
	case math.IsNaN(x) || math.IsNaN(y):
		return unordered, true
	case x != y || math.IsInf(x, 0):
		return cmp.Compare(x, y), true
	}
	return toRat(a).Cmp(toRat(b)), true
}

// arithmetic is a op b for ints and floats, or nil.
func arithmetic(op string, a, b Value) Value {
	if x, ok := a.(int64); ok && x == int64(int32(x)) {
		if y, ok := b.(int64); ok && y == int64(int32(y)) {
			switch {
			case op == "+":
				return x + y
			case op == "-":
				return x - y
			case op == "*":
				return x * y
			case op == "%" && y > 0:
				return (x%y + y) % y
			}
		}
	}
	if !TypeOf(a).Is(IntType) && TypeOf(a) != FloatType || !TypeOf(b).Is(IntType) && TypeOf(b) != FloatType {
		return nil
	}
	m, isM := toBig(a)
	n, isN := toBig(b)
	if isM && isN && (op != "**" || n.Sign() >= 0) {
		result := intArithmetic(op, m, n)
		if TypeOf(a) == BoolType && TypeOf(b) == BoolType && strings.ContainsAny(op, "&|^") {
			return result == int64(1)
		}
		return result
	}
	x, _ := toFloat(a)
	y, _ := toFloat(b)
	return floatArithmetic(op, x, y)
}

func intArithmetic(op string, x, y *big.Int) Value {
	z := new(big.Int)
	switch op {
	case "+":
		z.Add(x, y)
	case "-":
		z.Sub(x, y)
	case "*":
		z.Mul(x, y)
	case "/":
		if y.Sign() == 0 {
			Raise(ZeroDivisionError, "division by zero")
		}
		f, _ := new(big.Rat).SetFrac(x, y).Float64()
		return f
	case "//", "%":
		if y.Sign() == 0 {
			Raise(ZeroDivisionError, "integer division or modulo by zero")
		}
		_, rest := z.QuoRem(x, y, new(big.Int))
		if rest.Sign() != 0 && rest.Sign() != y.Sign() {
			z.Sub(z, big.NewInt(1))
			rest.Add(rest, y)
		}
		if op == "%" {
			z = rest
		}
	case "**":
		power, _ := y.Float64()
		limitSize(float64(x.BitLen()-1)*power, maxBits, "bits")
		z.Exp(x, y, nil)
	case "&":
		z.And(x, y)
	case "|":
		z.Or(x, y)
	case "^":
		z.Xor(x, y)
	case "<<", ">>":
		count := toIndex(Int(y))
		if count < 0 {
			Raise(ValueError, "negative shift count")
		}
		if op == ">>" {
			return Int(z.Rsh(x, uint(count)))
		}
		limitSize(float64(count), maxBits, "bits")
		z.Lsh(x, uint(count))
	default:
		return nil
	}
	return Int(z)
}

func floatArithmetic(op string, x, y float64) Value {
	if y == 0 && (op == "/" || op == "//" || op == "%") || op == "**" && x == 0 && y < 0 {
		Raise(ZeroDivisionError, "float division by zero")
	}
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		return x / y
	case "//", "%":
		rest := math.Mod(x, y)
		if rest != 0 && (rest < 0) != (y < 0) {
			rest += y
		}
		if op == "%" {
			return math.Copysign(rest, y)
		}
		return math.Round((x - rest) / y)
	case "**":
		if x < 0 && y != math.Trunc(y) {
			Refuse("complex numbers are not supported")
		}
		return strictmath.NearestPow(x, y)
	}
	return nil
}

// truncate is int(f).
func truncate(f float64) Value {
	if math.IsNaN(f) {
		Raise(ValueError, "cannot convert float NaN to integer")
	} else if math.IsInf(f, 0) {
		Raise(OverflowError, "cannot convert float infinity to integer")
	}
	n, _ := big.NewFloat(f).Int(nil)
	return Int(n)
}

// withoutUnderscores trims a number's text, and drops the underscores that stand between its digits.
func withoutUnderscores(text string) string {
	text = strings.TrimSpace(text)
	if strings.Contains(text, "__") || strings.Trim(text, "_") != text {
		return ""
	}
	return strings.ReplaceAll(text, "_", "")
}

func intMembers() []Member {
	return []Member{
		Func("__new__(x=0, base=10)", func(c *Call) Value {
			switch x := number(c.Arg("x")).(type) {
			case int64, *big.Int:
				return x
			case float64:
				return truncate(x)
			case Decimal:
				return Int(x.rescale(0, "ROUND_DOWN").Unscaled)
			case string, Bytes:
				text, base := withoutUnderscores(textOf(x)), c.Int("base")
				if prefix := map[int]string{2: "0b", 8: "0o", 16: "0x"}[base]; prefix != "" {
					text = strings.TrimPrefix(strings.ToLower(text), prefix)
				}
				if base >= 0 && base != 1 && base <= 36 && len(text) <= 4300 {
					if n, ok := new(big.Int).SetString(text, base); ok {
						return Int(n)
					}
				}
				Raise(ValueError, "invalid literal for int() with base %d: %s", base, c.Repr(x))
			}
			Raise(TypeError, "int() argument must be a string, a bytes-like object or a real number, not '%s'", TypeOf(c.Arg("x")).Name)
			return nil
		}),
		Method("bit_length() -> int", func(v Value, _ *Call) Value { n, _ := toBig(v); return n.BitLen() }),
		Unsupported("to_bytes|from_bytes|bit_count|as_integer_ratio", ""),
	}
}

func floatMembers() []Member {
	return []Member{
		Func("__new__(x=0)", func(c *Call) Value {
			x := c.Arg("x")
			if f, ok := toFloat(x); ok {
				return f
			}
			if TypeOf(x) != StrType && TypeOf(x) != BytesType {
				Raise(TypeError, "float() argument must be a string or a real number, not '%s'", TypeOf(x).Name)
			}
			text := withoutUnderscores(textOf(x))
			f, err := strconv.ParseFloat(text, 64)
			if err != nil && !math.IsInf(f, 0) || strings.ContainsAny(text, "xX") {
				Raise(ValueError, "could not convert string to float: %s", c.Repr(x))
			}
			return f
		}),
		Method("is_integer() -> bool", func(f float64, _ *Call) Value { return f == math.Trunc(f) && !math.IsInf(f, 0) }),
		Unsupported("hex|fromhex|as_integer_ratio", ""),
	}
}

func round(c *Call) Value {
	x, digits := c.Arg("number"), 0
	if c.Has("ndigits") {
		digits = min(max(c.Int("ndigits"), -400), 400)
	}
	exact := toRat(x)
	if exact == nil {
		if !c.Has("ndigits") {
			return truncate(c.Float("number"))
		}
		return c.Float("number")
	}
	rounded := roundRat(exact, digits, halfEven)
	switch {
	case !c.Has("ndigits") || TypeOf(x).Is(IntType):
		return Int(rounded.rescale(0, halfEven).Unscaled)
	case TypeOf(x) == FloatType:
		f, _ := toFloat(rounded)
		return math.Copysign(f, x.(float64))
	}
	return rounded
}

// FloatRepr prints a float as Python does.
func FloatRepr(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
