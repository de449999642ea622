package value

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/data"
)

// checkStencil compares each value's words with its text, and requires that no other word changes.
func checkStencil(t *testing.T, c *data.Column, want func(i int) string) {
	t.Helper()
	s := TextStencil(c)
	if s.Width == 0 {
		t.Fatalf("%s has no stencil", c.Type)
	}
	stride, from := s.Width+1, min(c.Len, 3)
	grid := make([]uint64, (c.Len+8)*stride)
	for _, part := range [][2]int{{0, from}, {from, c.Len}} {
		if part[0] < part[1] {
			s.Fill(grid[part[0]*stride:], stride, c, part[0], part[1])
		}
	}
	for i := range c.Len {
		words := grid[i*stride:][:stride]
		portable := make([]byte, 8*stride)
		portable = portable[:squeezePortable(portable, words)]
		if got := string(Squeeze(nil, words)); !c.IsNull(i) && (got != want(i) || string(portable) != got) || words[s.Width] != 0 {
			t.Fatalf("%s is spelled %q, or %q with no assembly, and not %q: %x", c.Type, got, portable, want(i), words)
		}
	}
	if rest := Squeeze(nil, grid[c.Len*stride:]); len(rest) > 0 {
		t.Fatalf("%s leaves %q after its last value", c.Type, rest)
	}
}

func columnWith[T data.Fixed](t data.Type, n int, next func() T) *data.Column {
	c := data.NewColumn(t)
	for range n {
		data.Append(c, next())
	}
	return c
}

func standardFloat(f float64, size int) string {
	if size == 32 && math.Abs(f) == 0x1p-12 { // it ends in 625, and here alone strconv does not round to even
		return strconv.FormatFloat(f, 'f', 11, size)
	}
	text := strconv.FormatFloat(f, 'e', -1, size)
	if _, exponent, finite := strings.Cut(text, "e"); !finite {
		return strings.Replace(strings.TrimPrefix(text, "+"), "Inf", "Infinity", 1)
	} else if n, _ := strconv.Atoi(exponent); n < -5 || n >= 16 {
		return text
	}
	if text = strconv.FormatFloat(f, 'f', -1, size); !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func floatMakers(r *rand.Rand) []func() float64 {
	whole := func() float64 { return float64(int64(r.Uint64()) >> r.IntN(64)) }
	near := func(f float64) float64 { return math.Float64frombits(math.Float64bits(f) + r.Uint64N(5) - 2) }
	return []func() float64{
		func() float64 { return math.Float64frombits(r.Uint64() >> (r.IntN(8) / 7 * r.IntN(64))) },
		func() float64 { return r.NormFloat64() * math.Pow10(r.IntN(150)-40) },
		func() float64 { return r.NormFloat64() * math.Pow10(r.IntN(26)-7) },
		func() float64 { return near(math.Pow10(r.IntN(630) - 321)) },
		func() float64 { return near(math.Ldexp(1, r.IntN(2100)-1075)) },
		func() float64 { return near(math.Ldexp(whole(), r.IntN(80)-60)) },
		func() float64 { return near(whole() / math.Pow10(r.IntN(20))) },
		func() float64 { return float64(r.Int64N(2e7)-1e7) / math.Pow10(r.IntN(6)) },
		func() float64 { return float64(r.Int64N(1e14+1e12)>>r.IntN(48)) / 1e6 },
		func() float64 {
			return []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1}[r.IntN(6)]
		},
	}
}

func TestFloatsAgreeWithTheStandardLibrary(t *testing.T) {
	r := seeded(3)
	for range 300 {
		for _, next := range floatMakers(r) {
			doubles := columnWith(data.Double.Type(), r.IntN(150), next)
			values := data.Values[float64](doubles)
			checkStencil(t, doubles, func(i int) string { return standardFloat(values[i], 64) })
			if areShort(values) != areShortPortable(values) {
				t.Fatalf("the assembly and its twin differ on whether %v are short", values)
			}
			for i, f := range values {
				if got := AppendText(nil, doubles, i); string(got) != standardFloat(f, 64) {
					t.Fatalf("%v is spelled %s", f, got)
				}
			}
			floats := columnWith(data.Float.Type(), 20, func() float32 { return float32(next()) })
			checkStencil(t, floats, func(i int) string { return standardFloat(float64(data.Values[float32](floats)[i]), 32) })
		}
	}
}

func TestStencilsSpellAsPrintersDo(t *testing.T) {
	r := seeded(4)
	for range 2000 {
		bits, n := 1+r.IntN(64), r.IntN(40)
		least := []int64{0, leastSmall - 1, leastSmall, -1 << (bits - 1)}[r.IntN(4)]
		number := func() int64 { return least + int64(r.Uint64()>>(64-bits)) }
		texts, decimals := data.NewColumn(data.String.Type()), data.NewColumn(data.DecimalOf(38, r.IntN(19)))
		for range n {
			texts.AppendBytes([]byte(strings.Repeat("aé9", maxStencilText)[:r.IntN(min(bits, maxStencilText)+1)]))
			data.Append(decimals, decimal128.FromI64(number()))
		}
		for _, c := range []*data.Column{
			texts, decimals,
			columnWith(data.Boolean.Type(), n, func() bool { return number()%2 == 0 }),
			columnWith(data.Int.Type(), n, func() int32 { return int32(number()) }),
			columnWith(data.BigInt.Type(), n, number),
			columnWith(data.Date.Type(), n, func() int32 { return int32(number()) }),
			columnWith(data.Type{Kind: data.Timestamp, Zoned: bits%2 == 0, Nanos: bits%3 == 0}, n, number),
		} {
			checkStencil(t, c, func(i int) string { return string(AppendText(nil, c, i)) })
		}
	}
}
