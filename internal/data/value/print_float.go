package value

import (
	"math"
	"math/big"
	"math/bits"
	"sync"
)

// A float is spelled in the fewest digits that give it back, with a point or an exponent so
// that they do not read as an integer. It has an exponent below 1e-5 and from 1e16.

// millionths returns f's size in millionths, and whether that is its shortest spelling, as for most
// prices and measurements. No two numbers of 15 digits share a double, so it is if it gives f back.
func millionths(f float64) (uint64, bool) {
	abs := math.Abs(f)
	n := int64(abs*1e6 + 0.5)
	return uint64(n), float64(n)/1e6 == abs && uint64(n) < 1e14 && uint64(n-1) >= 9
}

// shortWords spells a double for which millionths holds.
func shortWords(f float64) (sign, whole, fraction uint64) {
	n, _ := millionths(f)
	fraction = trimRight(spreadDigits(n%1e6)>>8, firstDigit<<8) ^ ('0' ^ '.')
	return math.Float64bits(f) >> 63 * '-', trimLeft(spreadDigits(n/1e6), lastDigit), fraction
}

// floatWords are the sign with the first digit, the other whole digits, the point, the fraction and the exponent.
type floatWords = [7]uint64

// floatFormat is how the bits of a float or a double are laid out.
type floatFormat struct {
	mantissaBits, exponentBits uint
	widen                      uint64 // brings the digits near to 17
	widenDigits                int
}

var (
	doubleFormat = floatFormat{52, 11, 1, 0}
	singleFormat = floatFormat{23, 8, 1e8, 8}
)

// spell sets all words to the spelling of the float that has these bits.
func (format *floatFormat) spell(words *floatWords, raw uint64) {
	unit, top := uint64(1)<<(format.mantissaBits%64), 1<<(format.exponentBits%64)-1
	mantissa, rest := raw&(unit-1), int(raw>>(format.mantissaBits%64))
	biased, sign := rest&top, uint64(bit(rest > top))*'-'
	switch {
	case biased != 0 && biased != top:
		mantissa |= unit
	case biased == top && mantissa != 0:
		*words = floatWords{wordOf("NaN")}
		return
	case biased == top:
		*words = floatWords{sign, wordOf("Infinity")}
		return
	case mantissa == 0:
		*words = floatWords{sign, wordOf("0.0")}
		return
	default:
		biased = 1
	}
	digits, scale := printingPowers().shortest(mantissa, biased-top/2-int(format.mantissaBits), bit(mantissa == unit)&bit(biased > 1))
	digits *= format.widen
	short := bit(digits < 1e16)
	digits, scale = digits*uint64(1+9*short), scale+format.widenDigits+int(short)
	for digits < 1e16 {
		digits, scale = 10*digits, scale+1
	}
	layOut(words, sign, digits, 17-scale)
}

// layOut spells 17 digits, of which so many come before the point, without the zeros that end a fraction.
func layOut(words *floatWords, sign, digits uint64, whole int) {
	upper := digits / 1e8
	first := uint64(uint32(upper) / 1e8)
	middle, last := spreadDigits(upper-first*1e8), spreadDigits(digits-upper*1e8)
	var exponent uint64
	if uint(whole+4) > 20 {
		minus, size := signAndSize(int64(whole - 1))
		exponent = 'e' | max(minus, '+')<<8 | trimLeft(spreadDigits(size), lastDigit>>8)>>(48-8*bit(size >= 100))<<16
		whole = 1
	}
	place := &places[(whole+4)%32]
	fractionMiddle := trimRight(middle, uint64(bit(last != 0))*lastDigit) &^ place.wholeMiddle
	fractionLast := trimRight(last, 0) &^ place.wholeLast
	point := place.point
	if fractionMiddle|fractionLast == 0 && point != 0 {
		point = ('.' | '0'<<8) * uint64(bit(exponent == 0))
	}
	words[0] = sign | place.lead | first*place.firstUnit
	words[1], words[2] = (middle|zeros)&place.wholeMiddle, (last|zeros)&place.wholeLast
	words[3], words[4], words[5], words[6] = point, fractionMiddle, fractionLast, exponent
}

// places says where the digits go, for each number of whole digits from -4, as in 0.00001, to 16.
var places = func() (all [32]struct{ lead, firstUnit, wholeMiddle, wholeLast, point uint64 }) {
	for whole := -4; whole <= 16; whole++ {
		p, lead := &all[whole+4], "0"
		if p.point = '.'; whole <= 0 {
			p.point, lead = 0, "0.00000"[:3-whole]
		}
		p.lead, p.firstUnit = wordOf(lead)<<8, 1<<(8*len(lead))
		p.wholeMiddle, p.wholeLast = prefixMask(whole-1), prefixMask(whole-9)
	}
	return all
}()

// The powers of ten that a double may need.
const leastPower, mostPower = -292, 324

// powersOfTen128 holds the first 128 bits of each, rounded up.
type powersOfTen128 [mostPower - leastPower + 1]struct{ high, low uint64 }

var printingPowers = sync.OnceValue(func() *powersOfTen128 {
	var powers powersOfTen128
	var leading, low big.Int
	const spareBits = 1200 // keep more than 128 bits of the least power
	power, one, ten := big.NewInt(1), big.NewInt(1), big.NewInt(10)
	power.Lsh(power, spareBits)
	set := func(tens int, inexact bool) {
		dropped := uint(power.BitLen() - 128)
		if leading.Rsh(power, dropped); inexact || power.TrailingZeroBits() < dropped {
			leading.Add(&leading, one)
		}
		powers[tens-leastPower].low = low.And(&leading, low.SetUint64(math.MaxUint64)).Uint64()
		powers[tens-leastPower].high = leading.Rsh(&leading, 64).Uint64()
	}
	for tens := 0; tens <= mostPower; tens++ {
		set(tens, false)
		power.Mul(power, ten)
	}
	power.Lsh(one, spareBits)
	for tens := -1; tens >= leastPower; tens-- {
		power.Quo(power, ten)
		set(tens, true)
	}
	return &powers
})

// shortest returns the number digits / 10^scale that has the fewest significant digits of those that
// round to mantissa * 2^exponent. lopsided is 1 for a power of two, whose neighbour below is nearer.
//
// The method is Giulietti's Schubfach: at this scale the numbers that round to it
// include a whole one, and at most one multiple of ten.
func (powers *powersOfTen128) shortest(mantissa uint64, exponent int, lopsided uint) (digits uint64, scale int) {
	const log10Of2, log10Of4Thirds, log2Of10 = 1262611, 524031, 1741647 // times 2^22, and the last 2^19
	scale = -((exponent*log10Of2 - int(lopsided)*log10Of4Thirds) >> 22)
	power, shift := powers[scale-leastPower], uint(exponent+scale*log2Of10>>19+1)%64
	inQuarters := func(v uint64) uint64 { // odd unless exact, so that comparisons hold
		below, _ := bits.Mul64(v<<shift, power.low)
		high, low := bits.Mul64(v<<shift, power.high)
		low, carry := bits.Add64(low, below, 0)
		return high + carry | uint64(bit(low > 1))
	}
	exact := inQuarters(4 * mantissa)
	least, most := inQuarters(4*mantissa-2+uint64(lopsided))+mantissa&1, inQuarters(4*mantissa+2)-mantissa&1
	digits = (exact + 1 + exact>>2&1) / 4 // the nearest, or the even one of two
	digits += uint64(bit(4*digits < least))
	round := most / 40 * 10
	return digits ^ (digits^round)&-uint64(bit(4*round >= least)), scale
}
