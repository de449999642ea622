package value

import (
	"encoding/base64"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/data"
)

// Printer spells value i of c, which is not null. It stores whole words, so it
// may change dst's spare capacity beyond what it appends.
type Printer func(dst []byte, c *data.Column, i int) []byte

// AppendText spells value i of c, which is not null, so that it reads back the
// same. Bytes are spelled in base64, and nested values in JSON.
func AppendText(dst []byte, c *data.Column, i int) []byte {
	return TextPrinter(c.Type.Kind)(dst, c, i)
}

// TextPrinter returns AppendText for one kind, for a loop to choose once.
func TextPrinter(kind data.Kind) Printer {
	switch kind {
	case data.String:
		return printString
	case data.Binary:
		return printBinary
	case data.Boolean:
		return printBoolean
	case data.TinyInt, data.SmallInt, data.Int:
		return printInteger[int32]
	case data.BigInt:
		return printInteger[int64]
	case data.Float:
		return printFloat
	case data.Double:
		return printDouble
	case data.Decimal:
		return printDecimal
	case data.Date:
		return printDate
	case data.Time:
		return printTime
	case data.Timestamp:
		return printTimestamp
	}
	return jsonPrinter(kind)
}

func printString(dst []byte, c *data.Column, i int) []byte { return append(dst, c.Bytes(i)...) }

func printBinary(dst []byte, c *data.Column, i int) []byte {
	return base64.StdEncoding.AppendEncode(dst, c.Bytes(i))
}

func printBoolean(dst []byte, c *data.Column, i int) []byte {
	return Squeeze(dst, []uint64{spellBoolean(c.Values[i] != 0)})
}

func spellBoolean(v bool) uint64 {
	const no, yes = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32, 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
	return no ^ (no^yes)&-uint64(bit(v))
}

func printInteger[T int32 | int64](dst []byte, c *data.Column, i int) []byte {
	sign, size := signAndSize(int64(data.Values[T](c)[i]))
	high, middle, low := wholeWords(size)
	return Squeeze(dst, []uint64{sign, high, middle, low})
}

func printFloat(dst []byte, c *data.Column, i int) []byte {
	var words floatWords
	singleFormat.spell(&words, uint64(data.Values[uint32](c)[i]))
	return Squeeze(dst, words[:])
}

func printDouble(dst []byte, c *data.Column, i int) []byte {
	var words floatWords
	f := data.Values[float64](c)[i]
	if _, short := millionths(f); short {
		words[0], words[1], words[2] = shortWords(f)
	} else {
		doubleFormat.spell(&words, math.Float64bits(f))
	}
	return Squeeze(dst, words[:])
}

func printDecimal(dst []byte, c *data.Column, i int) []byte {
	v, scale := data.Values[decimal128.Num](c)[i], int(c.Type.Scale)
	if v.HighBits() < 0 {
		dst, v = append(dst, '-'), v.Negate()
	}
	var words [6]uint64
	high, low := bits.Div64(uint64(v.HighBits()), v.LowBits(), 1e19)
	if words[3], words[4], words[5] = wholeWords(low); high > 0 {
		words[0], words[1], words[2] = wholeWords(high)
		words[3], words[4], words[5] = words[3]|zeros>>40<<40, words[4]|zeros, words[5]|zeros // 19 digits
	}
	start := len(dst)
	if dst = Squeeze(dst, words[:]); scale == 0 {
		return dst
	}
	for len(dst)-start <= scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}
