package value

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
)

// The exponents that plain.double takes. No result in this range is subnormal or infinite.
const (
	minExponent = -80
	exponents   = 128
)

// widePowers holds each power of ten as the sum of two doubles.
var widePowers = func() (powers [exponents]struct{ high, low float64 }) {
	ten := big.NewFloat(10)
	power := big.NewFloat(1).SetPrec(400)
	for range -minExponent {
		power.Quo(power, ten)
	}
	var rest big.Float
	for i := range powers {
		powers[i].high, _ = power.Float64()
		powers[i].low, _ = rest.Sub(power, big.NewFloat(powers[i].high)).Float64()
		power.Mul(power, ten)
	}
	return powers
}()

// These leave room for the error of arithmetic on about 104 bits.
const (
	pastMidpoint = 1 + 0x1p-30
	halfDigit    = 0.5 + 0x1p-34
)

// double returns the double nearest to the number, if it can tell that printing
// it with as many digits gives those digits back.
//
// It multiplies digits and power as sums of two doubles each. What is left of the
// product after rounding is the error, and the power is the worth of the last
// digit, so the proof costs one comparison. The assembly does the same steps.
func (n *plain) double() (float64, bool) {
	index := uint(n.exponent - minExponent)
	power := &widePowers[index%exponents]
	top, low := float64(n.high)*1e8+float64(n.middle), float64(n.low)
	digits := math.FMA(top, 1e8, low)
	digitsRest := math.FMA(top, 1e8, -digits) + low
	product := float64(digits * power.high)
	rest := math.FMA(digitsRest, power.high, math.FMA(digits, power.low, math.FMA(digits, power.high, -product)))
	nearest := product + rest
	miss := product - nearest + rest
	ok := index < exponents && n.flags != 0 && math.FMA(miss, pastMidpoint, nearest) == nearest && math.Abs(miss) <= halfDigit*power.high
	return math.Float64frombits(math.Float64bits(nearest) | uint64(n.flags)<<63), ok
}

// float returns the nearest float of the given size, and whether that gives the
// number back, at its shortest or at as many digits as were written.
func (n *number) float(size int) (float64, bool) {
	f, ok := 0.0, len(n.digits) == 0
	if !ok && size == 64 {
		f, ok = quickDouble(n.digits, n.exponent)
	}
	if !ok {
		f, ok = n.nearest(size)
		ok = ok && (n.isPrinted(f, -1, size) || n.isPrinted(f, len(n.digits)-1, size))
	}
	if n.negative {
		f = -f
	}
	return f, ok
}

func quickDouble(digits []byte, exponent int) (float64, bool) {
	if len(digits) > 19 {
		return 0, false
	}
	v := smallNumber(digits)
	quick := plain{plainValid, 0, int16(exponent), uint32(v / 1e16), uint32(v / 1e8 % 1e8), uint32(v % 1e8)}
	return quick.double()
}

// nearest returns the float nearest to the number's magnitude, unless that is out of range. Large
// numbers are often padded with zeros, and often lie midway between two doubles, where strconv is slow.
func (n *number) nearest(size int) (float64, bool) {
	digits := bytes.TrimRight(n.digits, "0")
	exponent := n.exponent + len(n.digits) - len(digits)
	if size == 64 {
		if exponent >= 0 && len(digits)+exponent <= 19 {
			return float64(smallNumber(digits) * powersOfTen[exponent]), true
		}
		if f, ok := quickDouble(digits, exponent); ok {
			return f, true
		}
	}
	var buf [64]byte
	f, err := strconv.ParseFloat(string(strconv.AppendInt(append(append(buf[:0], digits...), 'e'), int64(exponent), 10)), size)
	return f, err == nil
}

func (n *number) hasFraction() bool {
	return len(bytes.TrimRight(n.digits, "0")) > len(n.digits)+n.exponent
}

func (n *number) isPrinted(f float64, precision, size int) bool {
	var buf [64]byte
	printed := strconv.AppendFloat(buf[:0], f, 'e', precision, size)
	end, exponent := cutExponent(printed)
	digits := printed[:end]
	if end > 1 { // the first digit moves onto the point
		digits, printed[1] = digits[1:], printed[0]
	}
	return exponent == len(n.digits)+n.exponent-1 &&
		bytes.Equal(bytes.TrimRight(digits, "0"), bytes.TrimRight(n.digits, "0"))
}

func smallNumber(digits []byte) (v uint64) {
	for _, c := range digits {
		v = v*10 + uint64(c-'0')
	}
	return v
}

// specialFloat reads NaN and the infinities.
func specialFloat(text []byte) (float64, bool) {
	name := bytes.TrimLeft(text, "+-")
	if !isWord(name, "nan") && !isWord(name, "inf") && !isWord(name, "infinity") {
		return 0, false
	}
	f, err := strconv.ParseFloat(string(text), 64)
	return f, err == nil
}

// isWord compares text with a word of lower-case ASCII letters, in any case.
func isWord(text []byte, word string) bool {
	if len(text) != len(word) {
		return false
	}
	for i, c := range text {
		if c|0x20 != word[i] {
			return false
		}
	}
	return true
}
