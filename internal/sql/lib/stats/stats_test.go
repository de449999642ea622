package stats

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tarn/internal/data"
	"tarn/internal/sql/kernel"
)

func arrayOf[T data.Fixed](kind data.Kind, values []T) *data.Column {
	c := data.NewColumn(data.ListOf(kind.Type()))
	copy(data.Extend[T](c.Children[0], len(values)), values)
	c.EndValue()
	return c
}

func bigint(v int64) *data.Column {
	c := data.NewColumn(data.BigInt.Type())
	data.Append(c, v)
	return c
}

func run(t *testing.T, k kernel.Kernel, result data.Type, args ...*data.Column) *data.Column {
	t.Helper()
	out := data.NewColumn(result)
	if err := k(args, 1, out); err != nil {
		t.Fatal(err)
	}
	return out
}

var someFractions = []float64{0, 0.001, 0.1, 0.25, 0.5, 0.9, 0.99, 1}

func TestSummaryRanksAreWithinTheirError(t *testing.T) {
	for _, count := range []int64{1, 2, 99, 5000, 123_457, 3_000_000_000} {
		for _, accuracy := range []int64{1, 10, 100, 10_000} {
			ranks := run(t, SummaryRanks, data.ListOf(data.BigInt.Type()), arrayOf(data.Double, someFractions), bigint(count), bigint(accuracy))
			for i, rank := range items[int64](ranks, 0) {
				if off := math.Abs(float64(rank) - someFractions[i]*float64(count)); off > float64(count/accuracy)+1 {
					t.Errorf("percentile %g of %d values at accuracy %d has rank %d", someFractions[i], count, accuracy, rank)
				}
			}
		}
	}
}

func TestDigestIsCloseInRank(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	values := make([]float64, 100_000)
	for i := range values {
		values[i] = math.Exp(3 * random.NormFloat64())
	}
	estimates := run(t, DigestPercentiles, data.ListOf(data.Double.Type()), arrayOf(data.Double, someFractions), arrayOf(data.Double, values))
	slices.Sort(values)
	for i, estimate := range items[float64](estimates, 0) {
		if rank, _ := slices.BinarySearch(values, estimate); math.Abs(float64(rank)/float64(len(values))-someFractions[i]) > 0.01 {
			t.Errorf("percentile %g has rank %d of %d", someFractions[i], rank, len(values))
		}
	}
}

func TestHyperLogLogIsWithinItsError(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, deviation := range []float64{0.2, 0.05, 0.01} {
		sketch, err := NewHyperLogLog(deviation)
		if err != nil {
			t.Fatal(err)
		}
		for count := 0; count < 300_000; count = 3*count + 1 {
			marks := map[int64]bool{}
			for range count {
				mark, _ := sketch.Mark(int64(random.Uint64()))
				marks[mark] = true
			}
			estimate := data.Values[int64](run(t, sketch.Estimate, data.BigInt.Type(), arrayOf(data.BigInt, slices.Collect(maps.Keys(marks)))))[0]
			if math.Abs(float64(estimate)-float64(count)) > 3*deviation*float64(count) {
				t.Errorf("%d values at deviation %g are estimated as %d", count, deviation, estimate)
			}
		}
	}
}
