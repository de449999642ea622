package cast

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/data"
	"tarn/internal/data/value"
)

// typedLoop returns a converter that needs no text, or nil. Besides being fast,
// these hold what text does not: years past 9999, and every digit of a large double.
func typedLoop(from data.Type, to *target) converter {
	switch t := to.plan.Type; {
	case from.Kind == data.BigInt:
		return fromInteger[int64](to)
	case from.Kind.IsInteger():
		return fromInteger[int32](to)
	case from.Kind == data.Float:
		return fromFloat[float32](to)
	case from.Kind == data.Double:
		return fromFloat[float64](to)
	case from.Kind == data.Decimal && t.Kind == data.Decimal && t.Scale >= from.Scale:
		return loop(to, rescale(int32(t.Scale-from.Scale), t))
	case from.Kind == data.Date && t.Kind == data.Timestamp:
		return loop(to, multiply[int32](86400*t.TicksPerSecond()))
	case from.Kind != t.Kind || t.Kind != data.Time && t.Kind != data.Timestamp:
		return nil
	case from.Nanos && !t.Nanos:
		return loop(to, func(v int64) (int64, bool) { return v / 1000, v%1000 == 0 })
	default:
		return loop(to, multiply[int64](t.TicksPerSecond()/from.TicksPerSecond()))
	}
}

func fromInteger[From int32 | int64](to *target) converter {
	switch t := to.plan.Type; t.Kind {
	case data.TinyInt, data.SmallInt, data.Int:
		most := t.Kind.MaxInteger()
		return loop(to, func(v From) (int32, bool) { return int32(v), -most-1 <= int64(v) && int64(v) <= most })
	case data.BigInt:
		return loop(to, func(v From) (int64, bool) { return int64(v), true })
	case data.Float:
		return loop(to, integerToFloat[From, float32])
	case data.Double:
		return loop(to, integerToFloat[From, float64])
	case data.Decimal:
		scale := rescale(int32(t.Scale), t)
		return loop(to, func(v From) (decimal128.Num, bool) { return scale(decimal128.FromI64(int64(v))) })
	}
	return nil
}

func integerToFloat[From int32 | int64, To float32 | float64](v From) (To, bool) {
	back, ok := floatToInteger(To(v))
	return To(v), ok && back == int64(v)
}

func floatToInteger[From float32 | float64](v From) (int64, bool) {
	return int64(v), -(1<<63) <= v && v < 1<<63 && From(int64(v)) == v
}

func fromFloat[From float32 | float64](to *target) converter {
	switch to.plan.Type.Kind {
	case data.Double:
		return loop(to, func(v From) (float64, bool) { return float64(v), true })
	case data.BigInt:
		return loop(to, floatToInteger[From])
	case data.TinyInt, data.SmallInt, data.Int:
		most := to.plan.Type.Kind.MaxInteger()
		return loop(to, func(v From) (int32, bool) {
			whole, ok := floatToInteger(v)
			return int32(whole), ok && -most-1 <= whole && whole <= most
		})
	}
	return nil
}

func rescale(digits int32, t data.Type) func(decimal128.Num) (decimal128.Num, bool) {
	factor := decimal128.GetScaleMultiplier(int(digits))
	limit := decimal128.GetScaleMultiplier(int(t.Precision) - int(digits))
	return func(v decimal128.Num) (decimal128.Num, bool) { return v.Mul(factor), v.Abs().Less(limit) }
}

func multiply[From int32 | int64](factor int64) func(From) (int64, bool) {
	least, most := math.MinInt64/factor, math.MaxInt64/factor
	return func(v From) (int64, bool) { return int64(v) * factor, least <= int64(v) && int64(v) <= most }
}

func loop[From, To data.Fixed](to *target, convert func(From) (To, bool)) converter {
	dst := data.NewColumn(to.plan.Type)
	var failures []failure
	return func(src *data.Column) (*data.Column, []failure) {
		dst.Reset()
		failures = failures[:0]
		out := data.Extend[To](dst, src.Len)
		dst.MarkNulls(src.Nulls)
		for i, v := range data.Values[From](src) {
			var fits bool
			if out[i], fits = convert(v); !fits && !src.IsNull(i) {
				failures = append(failures, to.fail(src, i, value.Unfit))
			}
		}
		return dst, failures
	}
}
