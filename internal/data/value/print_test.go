package value_test

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/data"
	"tarn/internal/data/datatest"
	"tarn/internal/data/value"
)

func columnOfOne[T data.Fixed](t data.Type, v T) *data.Column {
	c := data.NewColumn(t)
	data.Append(c, v)
	return c
}

func checkPrinted[T data.Fixed](t *testing.T, of data.Type, v T, want string) {
	t.Helper()
	if got := string(value.AppendText([]byte("<"), columnOfOne(of, v), 0)); got != "<"+want {
		t.Fatalf("%s %v is spelled %q, want %q", of, v, got[1:], want)
	}
}

func TestPrintedSpellings(t *testing.T) {
	for v, want := range map[float64]string{
		1: "1.0", -2.5: "-2.5", 0.00001: "0.00001", 0.000009: "9e-06", 1e15: "1000000000000000.0", 1e16: "1e+16",
		999999999.999999: "999999999.999999", 0.30000000000000004: "0.30000000000000004", 5e-324: "5e-324",
		math.Copysign(0, -1): "-0.0", math.Inf(-1): "-Infinity", math.NaN(): "NaN",
	} {
		checkPrinted(t, data.Double.Type(), v, want)
	}
	checkPrinted(t, data.Float.Type(), float32(0.1), "0.1")
	checkPrinted(t, data.Boolean.Type(), true, "true")
	checkPrinted(t, data.Boolean.Type(), false, "false")
	checkPrinted(t, data.Int.Type(), int32(math.MinInt32), "-2147483648")
	checkPrinted(t, data.BigInt.Type(), int64(math.MinInt64), "-9223372036854775808")
	checkPrinted(t, data.Time.Type(), int64(24*3600e6), "24:00:00")
	checkPrinted(t, data.Time.Type(), int64(-838*3600e6-500e3), "-838:00:00.5")
}

func TestPrintedNumbersAgreeWithTheStandardLibrary(t *testing.T) {
	r := datatest.Seeded(1)
	for range 30000 {
		n := int64(r.Uint64()) >> r.IntN(64)
		checkPrinted(t, data.BigInt.Type(), n, strconv.FormatInt(n, 10))

		short, twos := float64(n)/math.Pow10(r.IntN(9)), math.Ldexp(float64(n>>r.IntN(64)), r.IntN(80)-70)
		for _, f := range []float64{short, math.Nextafter(short, 0), twos, r.NormFloat64() * math.Pow10(r.IntN(22)-5)} {
			if want := strconv.FormatFloat(f, 'f', -1, 64); 1e-5 <= math.Abs(f) && math.Abs(f) < 1e16 {
				if !strings.Contains(want, ".") {
					want += ".0"
				}
				checkPrinted(t, data.Double.Type(), f, want)
			}
		}

		v, scale := decimal128.FromI64(n).Mul(decimal128.FromU64(r.Uint64()>>r.IntN(80)|1)), r.IntN(data.MaxPrecision+1)
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
		checkPrinted(t, data.DecimalOf(38, scale), v, new(big.Rat).SetFrac(v.BigInt(), unit).FloatString(scale))
	}
}

func TestPrintedMomentsAgreeWithTheStandardLibrary(t *testing.T) {
	r := datatest.Seeded(2)
	for i := range 30000 {
		for _, days := range []int32{int32(i - 1000), int32(r.Uint32()) >> r.IntN(32)} {
			checkPrinted(t, data.Date.Type(), days, time.Unix(int64(days)*86400, 0).UTC().Format(time.DateOnly))
		}
		round := int64(math.Pow10(r.IntN(10)))
		ticks := int64(r.Uint64()) >> r.IntN(30) / round * round
		checkPrinted(t, data.Timestamp.Type(), ticks, time.UnixMicro(ticks).UTC().Format("2006-01-02 15:04:05.999999"))
		instant := data.Type{Kind: data.Timestamp, Zoned: true, Nanos: true}
		checkPrinted(t, instant, ticks, time.Unix(0, ticks).UTC().Format(time.RFC3339Nano))
		ticks = r.Int64N(86400e6) / round * round
		checkPrinted(t, data.Time.Type(), ticks, time.UnixMicro(ticks).UTC().Format("15:04:05.999999"))
	}
}

func TestJSONStringsEscapeEachByteAtEachPosition(t *testing.T) {
	for c := range rune(0x100) {
		for at := range 70 {
			text := strings.Repeat([]string{"é", "!", "#", "]"}[at%4], at) + string(c) + "0123456789"
			quoted := value.AppendJSONString(nil, []byte(text))
			var back string
			if err := json.Unmarshal(quoted, &back); err != nil || back != text {
				t.Fatalf("%q is spelled %s: %v", text, quoted, err)
			}
			if needed := c < ' ' || c == '"' || c == '\\'; needed != (len(quoted) > len(text)+2) {
				t.Fatalf("%q is spelled %s", text, quoted)
			}
		}
	}
}

func TestJSONSpellings(t *testing.T) {
	byDay := data.NewColumn(data.MapOf(data.Date.Type(), data.ListOf(data.Double.Type())))
	data.Append(byDay.Children[0], int32(1))
	items := byDay.Children[1].Children[0]
	copy(data.Extend[float64](items, 2), []float64{1.5, math.Inf(1)})
	items.AppendNulls(1)
	byDay.Children[1].EndValue()
	byDay.EndValue()
	byDay.EndValue()
	for i, want := range []string{`{"1970-01-02":[1.5,"Infinity",null]}`, `{}`} {
		if got := value.AppendJSON(nil, byDay, i); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
