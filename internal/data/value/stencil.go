package value

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/data"
)

// Stencil spells many values of a column in one loop, each in the same number of words for Squeeze.
type Stencil struct {
	Width  int  // 0 if the values need a Printer
	Quoted bool // quotes go around the words
	// Fill spells the values from up to to, which is after it, one every stride words of a grid of gaps.
	// It spells nulls as anything.
	Fill func(grid []uint64, stride int, c *data.Column, from, to int)
}

// kernel spells one value or more, as Fill does.
type kernel[T data.Fixed] func(grid []uint64, stride int, values []T)

func stencilOf[T data.Fixed](width int, spell kernel[T]) Stencil {
	return Stencil{Width: width, Fill: func(grid []uint64, stride int, c *data.Column, from, to int) {
		_ = grid[(to-from-1)*stride+width-1] // assembly checks no bounds
		spell(grid, stride, data.Values[T](c)[from:to])
	}}
}

// maxStencilText is the longest text for which words are quicker than a copy.
const maxStencilText = 48

// TextStencil returns the Stencil that spells the values that c holds now as AppendText does.
func TextStencil(c *data.Column) Stencil {
	switch c.Type.Kind {
	case data.String:
		return stringStencil(c)
	case data.Boolean:
		return stencilOf(1, spellBooleans)
	case data.TinyInt, data.SmallInt, data.Int:
		return integerStencil(c, spellInts)
	case data.BigInt:
		return integerStencil(c, spellBigInts)
	case data.Float:
		return stencilOf(len(floatWords{}), spellFloats)
	case data.Double:
		return doubleStencil(c)
	case data.Decimal:
		if c.Type.Scale <= 18 && !slices.ContainsFunc(data.Values[decimal128.Num](c), exceedsWord) {
			return Stencil{Width: 7, Fill: fillDecimals}
		}
	case data.Date:
		return stencilOf(3, spellDates)
	case data.Timestamp:
		return Stencil{Width: len(timestampWords{}), Fill: fillTimestamps}
	}
	return Stencil{}
}

func stringStencil(c *data.Column) Stencil {
	if len(c.Values) > maxStencilText*c.Len {
		return Stencil{}
	}
	var longest, start int32
	for _, end := range c.Offsets {
		longest, start = max(longest, end-start), end
	}
	if longest > maxStencilText || bytes.IndexByte(c.Values, 0) >= 0 {
		return Stencil{}
	}
	width := max(int(longest+7)/8, 1)
	return Stencil{Width: width, Fill: func(grid []uint64, stride int, c *data.Column, from, to int) {
		_ = grid[(to-from-1)*stride+width-1]
		spellStrings(grid, stride, c.Offsets[from:to+1], c.Values, width)
	}}
}

func spellStringsPortable(grid []uint64, stride int, offsets []int32, text []byte, width int) {
	for word := range width {
		start, at := int(offsets[0])+8*word, word
		for _, end := range offsets[1:] {
			if start+8 <= len(text) {
				grid[at] = binary.LittleEndian.Uint64(text[start:]) & prefixMask(int(end)-start)
			} else if start < int(end) {
				grid[at] = wordOf(string(text[start:end]))
			}
			start, at = int(end)+8*word, at+stride
		}
	}
}

func spellBooleans(grid []uint64, stride int, values []bool) {
	for i, v := range values {
		grid[i*stride] = spellBoolean(v)
	}
}

func integerStencil[T int32 | int64](c *data.Column, spellWords kernel[T]) Stencil {
	var sizes T
	for _, v := range data.Values[T](c) {
		sizes |= v - leastSmall
	}
	switch {
	case uint64(sizes) < uint64(len(smallWords)):
		return stencilOf(1, spellSmallIntegers[T])
	case uint64(sizes) < 1e8:
		return stencilOf(2, spellWords)
	}
	return stencilOf(4, spellIntegers[T])
}

const leastSmall = -999

// smallWords spells the numbers from leastSmall on, of which counts and codes are made.
var smallWords = func() (words [2048]uint32) {
	for i := range words {
		sign, size := signAndSize(int64(i + leastSmall))
		digits := trimLeft(spreadDigits(size), lastDigit)
		words[i] = uint32(digits>>(bits.TrailingZeros64(digits)&56)<<(sign&8) | sign)
	}
	return words
}()

func spellSmallIntegers[T int32 | int64](grid []uint64, stride int, values []T) {
	at := 0
	for _, v := range values {
		grid[at] = uint64(smallWords[uint(v-leastSmall)%uint(len(smallWords))])
		at += stride
	}
}

// spellIntegersPortable takes those of up to eight digits.
func spellIntegersPortable[T int32 | int64](grid []uint64, stride int, values []T) {
	for i, v := range values {
		words := (*[2]uint64)(grid[i*stride:])
		sign, size := signAndSize(int64(v))
		words[0], words[1] = sign, trimLeft(spreadDigits(size), lastDigit)
	}
}

func spellIntegers[T int32 | int64](grid []uint64, stride int, values []T) {
	for i, v := range values {
		words := (*[4]uint64)(grid[i*stride:])
		sign, size := signAndSize(int64(v))
		words[0] = sign
		words[1], words[2], words[3] = wholeWords(size)
	}
}

// shortWidth counts the words of shortWords.
const shortWidth = 3

func doubleStencil(c *data.Column) Stencil {
	if areShort(data.Values[float64](c)) {
		return stencilOf(shortWidth, spellShort)
	}
	return stencilOf(len(floatWords{}), spellDoubles)
}

func areShortPortable(values []float64) bool {
	for _, f := range values {
		if _, short := millionths(f); !short {
			return false
		}
	}
	return true
}

func spellShortPortable(grid []uint64, stride int, values []float64) {
	for i, f := range values {
		words := (*[shortWidth]uint64)(grid[i*stride:])
		words[0], words[1], words[2] = shortWords(f)
	}
}

func spellDoublesPortable(grid []uint64, stride int, values []float64) {
	for i, f := range values {
		doubleFormat.spell((*floatWords)(grid[i*stride:]), math.Float64bits(f))
	}
}

func spellFloats(grid []uint64, stride int, values []uint32) {
	for i, raw := range values {
		singleFormat.spell((*floatWords)(grid[i*stride:]), uint64(raw))
	}
}

func exceedsWord(v decimal128.Num) bool { return v.HighBits() != int64(v.LowBits())>>63 }

// fillDecimals gives a fraction its first zeros by spelling it after a 1, which it then turns into the point.
func fillDecimals(grid []uint64, stride int, c *data.Column, from, to int) {
	unit := powersOfTen[c.Type.Scale]
	high, middle, low := wholeWords(unit)
	const oneToPoint = '1' ^ '.'
	pointHigh, pointMiddle, pointLow := high&ones*oneToPoint, middle&ones*oneToPoint, low&ones*oneToPoint
	for i, v := range data.Values[decimal128.Num](c)[from:to] {
		words := (*[7]uint64)(grid[i*stride:])
		sign, size := signAndSize(int64(v.LowBits()))
		words[0] = sign
		if words[1], words[2], words[3] = wholeWords(size / unit); unit > 1 {
			high, middle, low = wholeWords(unit + size%unit)
			words[4], words[5], words[6] = high^pointHigh, middle^pointMiddle, low^pointLow
		}
	}
}

func spellDates(grid []uint64, stride int, values []int32) {
	for i, days := range values {
		words := (*[3]uint64)(grid[i*stride:])
		words[0], words[1], words[2] = dateWords(int64(days))
	}
}

func fillTimestamps(grid []uint64, stride int, c *data.Column, from, to int) {
	for i, ticks := range data.Values[int64](c)[from:to] {
		spellTimestamp((*timestampWords)(grid[i*stride:]), ticks, &c.Type)
	}
}
