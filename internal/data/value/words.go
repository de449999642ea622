package value

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Numbers and moments are spelled in words of eight characters, where a zero byte is a gap.
// Each part of a spelling then has a fixed place, so there is no length to branch on or to wait
// for, and the processor works on several values at once. A word's characters are next to each other.

// Squeeze appends the characters of the words, without the gaps.
func Squeeze(dst []byte, words []uint64) []byte {
	const overshoot = 64
	dst = slices.Grow(dst, 8*len(words)+overshoot)
	return dst[:len(dst)+squeeze(dst[len(dst):cap(dst)], words)]
}

func squeezePortable(dst []byte, words []uint64) (n int) {
	for _, w := range words {
		w >>= bits.TrailingZeros64(w) & 56
		binary.LittleEndian.PutUint64(dst[n:], w)
		n += (bits.Len64(w) + 7) / 8
	}
	return n
}

// AppendWords adds text, which has no zero byte, as words.
func AppendWords(words []uint64, text string) []uint64 {
	for ; text != ""; text = text[min(8, len(text)):] {
		words = append(words, wordOf(text))
	}
	return words
}

// wordOf holds the first eight bytes of text.
func wordOf(text string) uint64 {
	var word [8]byte
	copy(word[:], text)
	return binary.LittleEndian.Uint64(word[:])
}

// signAndSize returns a word with v's minus, if it has one, and its magnitude.
func signAndSize(v int64) (sign, size uint64) {
	return uint64(v>>63) & '-', uint64(v ^ v>>63 - v>>63)
}

// wholeWords spells v.
func wholeWords(v uint64) (high, middle, low uint64) {
	if v < 1e8 {
		return 0, 0, trimLeft(spreadDigits(v), lastDigit)
	}
	high, middle, low = spreadDigits(v/1e16), spreadDigits(v/1e8%1e8), spreadDigits(v%1e8)
	return trimLeft(high, 0), trimLeft(middle, uint64(bit(high != 0))), low | zeros
}

// These mark a digit that is kept even if it is zero.
const (
	firstDigit = 1
	lastDigit  = 1 << 56
)

// trimLeft turns digit values into characters, from the first that is not zero or is to be kept.
func trimLeft(digits, keep uint64) uint64 {
	keep |= digits
	return digits | zeros&(keep|-keep)
}

// trimRight turns digit values into characters, up to the last that is not zero or is to be kept.
func trimRight(digits, keep uint64) uint64 {
	keep = bits.ReverseBytes64(digits | keep)
	return digits | bits.ReverseBytes64(zeros&(keep|-keep))
}

// spreadDigits gives the eight digit values of v, which is below 1e8. It is the inverse of eightDigits.
func spreadDigits(v uint64) uint64 {
	w := v<<32 - v*109951163>>40*(1e4<<32-1)
	return spreadPairs(w<<16 - w*10486>>20&0x0000007f0000007f*(100<<16-1))
}

// spreadPairs turns four numbers below 100, in 16 bits each, into their eight digit values.
func spreadPairs(w uint64) uint64 {
	return w<<8 - w*103>>10&0x000f000f000f000f*(10<<8-1)
}

// prefixMask masks the first n bytes of a word, where n may be any number.
func prefixMask(n int) uint64 {
	return firstBytes[min(max(n, 0), 8)]
}
