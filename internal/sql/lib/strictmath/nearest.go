package strictmath

import "math"

// wide is a number as the sum of two doubles, which has about twice their digits.
type wide struct{ high, low float64 }

func sum(a, b float64) wide {
	s := a + b
	fromB := s - a
	return wide{s, (a - (s - fromB)) + (b - fromB)}
}

func (a wide) plus(b wide) wide {
	s := sum(a.high, b.high)
	return sum(s.high, s.low+a.low+b.low)
}

func (a wide) times(b wide) wide {
	p := float64(a.high * b.high)
	return sum(p, math.FMA(a.high, b.high, -p)+a.high*b.low+a.low*b.high)
}

func (a wide) over(b wide) wide {
	q := a.high / b.high
	return sum(q, a.plus(b.times(wide{-q, 0})).high/b.high)
}

// NearestLog10 is the double nearest to the logarithm. That is what Math.log10 nearly always gives on x86-64,
// while Log10 and the C library's are a bit or two off for one value in ten.
func NearestLog10(x float64) float64 {
	if !(x > 0) || math.IsInf(x, 1) {
		return Log10(x)
	}
	m, e := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, e = 2*m, e-1
	}
	// The natural logarithm of m is 2(s + s³/3 + s⁵/5 + …), in which only the first terms need all digits.
	s := wide{m - 1, 0}.over(sum(m, 1))
	square, series := s.times(s), wide{}
	for n := 31.0; n > 5; n -= 2 {
		series.high = series.high*square.high + 1/n
	}
	for n := 5.0; n > 0; n -= 2 {
		series = series.times(square).plus(wide{1, 0}.over(wide{n, 0}))
	}
	twiceLog10E, log10Two := wide{2 * math.Log10E, 2 * 1.098319650216765e-17}, wide{math.Ln2 * math.Log10E, -2.8037281277851704e-18}
	return s.times(series).times(twiceLog10E).plus(log10Two.times(wide{float64(e), 0})).high
}

// NearestPow is Pow, but for a small whole y it is the nearest double, as the C library's is: 10 to the -5 is 1e-05.
func NearestPow(x, y float64) float64 {
	rough := Pow(x, y)
	if size := math.Abs(rough); y != math.Trunc(y) || math.Abs(y) > 1024 || !(1e-280 < size && size < 1e280) {
		return rough
	}
	power := wide{1, 0}
	for n, square := int(math.Abs(y)), (wide{x, 0}); n > 0; n, square = n/2, square.times(square) {
		if n%2 == 1 {
			power = power.times(square)
		}
	}
	if y < 0 {
		power = wide{1, 0}.over(power)
	}
	return power.high
}
