package stats

import (
	"errors"
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/data"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/decimal"
)

// DecimalAverage divides a decimal sum by a count, rounding halves away from zero. A result
// that does not fit is null or an error, as asked.
func DecimalAverage(nullOnOverflow bool) kernel.Kernel {
	overflow := errors.New("the average does not fit its decimal type")
	if nullOnOverflow {
		overflow = kernel.ErrNull
	}
	return averaged(overflow, func(t decimal.Type, sum decimal.Value, count int64) (decimal.Num, bool) {
		return t.Div(sum, decimal.Value{Num: decimal128.FromI64(count)})
	})
}

// DecimalAverageByDouble is DecimalAverage as Spark computes it for up to 11 digits: in doubles,
// whose shortest digits are then rounded. The two differ only where the mean is close to a half.
func DecimalAverageByDouble() kernel.Kernel {
	return averaged(kernel.ErrNull, func(t decimal.Type, sum decimal.Value, count int64) (decimal.Num, bool) {
		return t.FromFloat(sum.Num.ToFloat64(0)/float64(count)/math.Pow10(sum.Scale), 64)
	})
}

func averaged(overflow error, divide func(t decimal.Type, sum decimal.Value, count int64) (decimal.Num, bool)) kernel.Kernel {
	return func(args []*data.Column, rows int, out *data.Column) error {
		sums, counts := kernel.Reader[decimal.Num](args[0]), kernel.Reader[int64](args[1])
		t := decimal.Type{Precision: int(out.Type.Precision), Scale: int(out.Type.Scale)}
		return kernel.Each(args, rows, out, func(i int) (decimal.Num, error) {
			mean, fits := divide(t, decimal.Value{Num: sums(i), Scale: int(args[0].Type.Scale)}, counts(i))
			if !fits {
				return mean, overflow
			}
			return mean, nil
		})
	}
}
