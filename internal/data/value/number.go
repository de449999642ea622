package value

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/data"
)

// maxDigits is more than it takes to write any double in full.
const maxDigits = 1100

// number is a number in any spelling: ±digits × 10^exponent.
type number struct {
	digits   []byte // with no zeros in front, so empty for zero
	exponent int
	negative bool
	marked   bool // written with a decimal mark
	scaled   bool // written with an exponent
	groups   int  // how many separators of thousands
	code     bool // written like a code or a phone number: 012, +4420
}

// parse reads text whose decimal mark is mark, and whose thousands, if grouped,
// are separated by the other mark, a space or an apostrophe.
func (n *number) parse(text []byte, mark byte) bool {
	*n = number{digits: n.digits[:0]}
	text, plus := n.cutSign(text)
	if len(text) == 0 || len(text) > maxDigits {
		return false
	}
	if end, exponent := cutExponent(text); end > 0 {
		text, n.exponent, n.scaled = text[:end], exponent, true
	}
	whole, fraction := text, []byte(nil)
	if i := bytes.IndexByte(text, mark); i >= 0 {
		whole, fraction, n.marked = text[:i], text[i+1:], true
	}
	if len(whole)+len(fraction) == 0 || !n.addWhole(whole, mark) || n.add(fraction) < len(fraction) {
		return false
	}
	n.exponent -= len(fraction)
	n.code = len(whole) > 1 && whole[0] == '0' || plus && !n.marked && !n.scaled
	return true
}

func (n *number) cutSign(text []byte) (rest []byte, plus bool) {
	if rest, n.negative = bytes.CutPrefix(text, []byte("-")); n.negative {
		return rest, false
	}
	if rest, n.negative = bytes.CutPrefix(text, []byte("−")); n.negative {
		return rest, false
	}
	return bytes.CutPrefix(text, []byte("+"))
}

// add takes the digits at the start of text, and returns how many there were.
func (n *number) add(text []byte) int {
	for i, c := range text {
		if !isDigit(c) {
			return i
		}
		if c != '0' || len(n.digits) > 0 {
			n.digits = append(n.digits, c)
		}
	}
	return len(text)
}

func (n *number) addWhole(whole []byte, mark byte) bool {
	first := n.add(whole)
	rest := whole[first:]
	if len(rest) == 0 {
		return true
	}
	separator := rest[:max(bytes.IndexAny(rest, "0123456789"), 0)]
	switch string(separator) {
	case ".", ",", "'", "’", "\u00a0", "\u202f":
	case " ":
		if !n.marked { // 555 123 456 may be no number at all
			return false
		}
	default:
		return false
	}
	if first == 0 || first > 3 || whole[0] == '0' || n.scaled || separator[0] == mark {
		return false
	}
	for ; len(rest) > 0; n.groups++ {
		group, ok := bytes.CutPrefix(rest, separator)
		if !ok || n.add(group) != 3 {
			return false
		}
		rest = group[3:]
	}
	return true
}

// decimal returns the number times 10^scale, if that is whole and has at most precision digits.
func (n *number) decimal(precision, scale int) (decimal128.Num, bool) {
	var v decimal128.Num
	digits := bytes.TrimRight(n.digits, "0")
	if len(digits) == 0 {
		return v, true
	}
	shift := n.exponent + len(n.digits) - len(digits) + scale
	if shift < 0 || len(digits)+shift > precision {
		return v, false
	}
	for len(digits) > 0 {
		k := min(len(digits), 19)
		v = v.Mul(decimal128.FromU64(powersOfTen[k])).Add(decimal128.FromU64(smallNumber(digits[:k])))
		digits = digits[k:]
	}
	if v = v.IncreaseScaleBy(int32(shift)); n.negative {
		v = v.Negate()
	}
	return v, true
}

// integer returns the number if it is whole and an integer of the given kind holds it.
func (n *number) integer(kind data.Kind) (int64, bool) {
	wide, ok := n.decimal(19, 0)
	v := int64(wide.LowBits())
	most := kind.MaxInteger()
	return v, ok && wide.HighBits() == v>>63 && -most-1 <= v && v <= most
}
