package value

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"tarn/internal/data"
)

// AppendJSON spells value i of c, which may be null, in JSON. A map is an object.
// NaN and the infinities, which JSON lacks, are strings.
func AppendJSON(dst []byte, c *data.Column, i int) []byte {
	if c.IsNull(i) {
		return append(dst, "null"...)
	}
	return jsonPrinter(c.Type.Kind)(dst, c, i)
}

// JSONPrinter returns AppendJSON for the values that c holds now, for a loop to choose once.
func JSONPrinter(c *data.Column) Printer {
	if isUnescaped(c) {
		return printUnescaped
	}
	return jsonPrinter(c.Type.Kind)
}

// JSONStencil is TextStencil for JSON.
func JSONStencil(c *data.Column) Stencil {
	s := TextStencil(c)
	switch kind := c.Type.Kind; {
	case s.Width == 0:
	case kind == data.String && !isUnescaped(c),
		kind == data.Double && s.Width == len(floatWords{}) && slices.ContainsFunc(data.Values[float64](c), isNotFinite),
		kind == data.Float && slices.ContainsFunc(data.Values[float32](c), isNotFinite):
		return Stencil{}
	default:
		s.Quoted = kind == data.String || kind == data.Date || kind == data.Timestamp
	}
	return s
}

func isUnescaped(c *data.Column) bool {
	return c.Type.Kind == data.String && unescapedPrefix(c.Values) == len(c.Values)
}

func isNotFinite[T float32 | float64](f T) bool { return !(math.Abs(float64(f)) <= math.MaxFloat64) }

func jsonPrinter(kind data.Kind) Printer {
	switch kind {
	case data.String:
		return printEscaped
	case data.Float, data.Double:
		return printQuotedUnlessFinite
	case data.Binary, data.Date, data.Time, data.Timestamp:
		return printQuoted
	case data.List:
		return printList
	case data.Map:
		return printMap
	case data.Struct:
		return printStruct
	}
	return TextPrinter(kind)
}

func printEscaped(dst []byte, c *data.Column, i int) []byte { return AppendJSONString(dst, c.Bytes(i)) }

func printUnescaped(dst []byte, c *data.Column, i int) []byte {
	return append(append(append(dst, '"'), c.Bytes(i)...), '"')
}

func printQuoted(dst []byte, c *data.Column, i int) []byte {
	return append(AppendText(append(dst, '"'), c, i), '"')
}

func printQuotedUnlessFinite(dst []byte, c *data.Column, i int) []byte {
	if text := AppendText(dst, c, i); isDigit(text[len(text)-1]) {
		return text
	}
	return printQuoted(dst, c, i)
}

func printList(dst []byte, c *data.Column, i int) []byte {
	dst = append(dst, '[')
	for k := c.Offsets[i]; k < c.Offsets[i+1]; k++ {
		dst = append(AppendJSON(dst, c.Children[0], int(k)), ',')
	}
	return closeJSON(dst, ']')
}

func printMap(dst []byte, c *data.Column, i int) []byte {
	keys := c.Children[0]
	dst = append(dst, '{')
	for k := int(c.Offsets[i]); k < int(c.Offsets[i+1]); k++ {
		if keys.Type.Kind == data.String {
			dst = printEscaped(dst, keys, k)
		} else {
			dst = AppendJSONString(dst, AppendText(nil, keys, k))
		}
		dst = append(AppendJSON(append(dst, ':'), c.Children[1], k), ',')
	}
	return closeJSON(dst, '}')
}

func printStruct(dst []byte, c *data.Column, i int) []byte {
	dst = append(dst, '{')
	for k, child := range c.Children {
		dst = append(AppendJSONString(dst, []byte(c.Type.Fields[k].Name)), ':')
		dst = append(AppendJSON(dst, child, i), ',')
	}
	return closeJSON(dst, '}')
}

func closeJSON(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}

// AppendJSONString quotes UTF-8 text for JSON.
func AppendJSONString(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for {
		n := unescapedPrefix(text)
		if dst = append(dst, text[:n]...); n == len(text) {
			return append(dst, '"')
		}
		if c := text[n]; escapeLetters[c] != 0 {
			dst = append(dst, '\\', escapeLetters[c])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
		text = text[n+1:]
	}
}

var escapeLetters = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

// unescapedPrefixPortable counts the bytes at the start of text that a JSON string holds as they are.
func unescapedPrefixPortable(text []byte) int {
	i := 0
	for ; i+8 <= len(text); i += 8 {
		if found := JSONSpecials(binary.LittleEndian.Uint64(text[i:])); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// JSONSpecials returns 0 if a JSON string can hold the eight bytes of w as they
// are, and otherwise a mask whose lowest bit lies in the first byte that it cannot.
func JSONSpecials(w uint64) uint64 {
	// Flipping one bit moves the quote next to the control characters, and keeps those together.
	return ((w ^ 0x02*ones - 0x21*ones) | (w ^ '\\'*ones - ones)) &^ w & highBits
}
