package csv

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format"
	"tarn/internal/format/codec"
	"tarn/internal/format/textout"
)

// WriteOptions say how delimited text is written.
type WriteOptions struct {
	Delimiter byte // a comma if 0
	// Header starts each file with the names. Without it, what is written may
	// follow the bytes of an existing file that ends in a line feed, compressed or not.
	Header bool
	Codec  codec.Codec
}

// writeRivals are the delimiters that a reader may try when it is not told which.
const writeRivals = ",;|\t\x01"

// NewWriter returns a Writer of delimited text. Null is an empty field, and the empty string is "".
func NewWriter(schema data.Schema, o WriteOptions) format.Writer {
	delimiter := cmp.Or(o.Delimiter, ',')
	names := newWriteQuoter(delimiter, writeRivals)
	values := newWriteQuoter(delimiter, "")
	// A header settles the delimiter. So does one that is rare in text, and
	// those who read such files, as Hive does, often take quotes for data.
	if len(schema) == 1 || !o.Header && (delimiter == ',' || delimiter == ';') {
		values = names
	}
	layout := textout.Layout{Before: make([]string, len(schema)), After: "\n", Stencil: values.stencil, Printer: values.printer}
	var header []byte
	for i, field := range schema {
		if i > 0 {
			layout.Before[i] = string([]byte{delimiter})
		}
		header = names.appendField(append(header, layout.Before[i]...), []byte(field.Name))
	}
	if o.Header && len(schema) > 0 {
		layout.Header = string(header) + layout.After
	}
	return textout.NewWriter(layout, o.Codec)
}

// writeQuoter puts quotes around the fields that would not read back without them.
type writeQuoter struct {
	specials  []byte // a field that holds one of these is quoted
	isSpecial [256]bool
	// typedIsSafe says that no number, date or base64 holds the delimiter.
	typedIsSafe bool
	// The methods as Printers, made once.
	plainText, anyText, spelled value.Printer
}

func newWriteQuoter(delimiter byte, rivals string) *writeQuoter {
	q := &writeQuoter{
		specials:    append([]byte{delimiter, '"', '\n', '\r'}, rivals...),
		typedIsSafe: strings.IndexByte(writeRivals, delimiter) >= 0,
	}
	for _, c := range q.specials {
		q.isSpecial[c] = true
	}
	q.plainText, q.anyText, q.spelled = q.printPlainText, q.printAnyText, q.printSpelled
	return q
}

// stencil serves a column in which nothing needs quotes.
func (q *writeQuoter) stencil(c *data.Column) value.Stencil {
	s := value.TextStencil(c)
	if s.Width == 0 || c.Type.Kind == data.String && q.needsQuotes(c) || c.Type.Kind != data.String && !q.typedIsSafe {
		return value.Stencil{}
	}
	return s
}

func (q *writeQuoter) needsQuotes(c *data.Column) bool {
	if q.holdsSpecial(c.Values) {
		return true
	}
	for i := range c.Len {
		if writeHasFragileEdge(c.Bytes(i)) && !c.IsNull(i) {
			return true
		}
	}
	return false
}

func (q *writeQuoter) printer(c *data.Column) value.Printer {
	switch kind := c.Type.Kind; {
	case kind == data.String && q.holdsSpecial(c.Values):
		return q.anyText
	case kind == data.String:
		return q.plainText
	case kind == data.Binary || kind.IsNested() || !q.typedIsSafe:
		return q.spelled
	}
	return value.TextPrinter(c.Type.Kind)
}

// printPlainText serves a column that holds no special byte.
func (q *writeQuoter) printPlainText(dst []byte, c *data.Column, i int) []byte {
	text := c.Bytes(i)
	if writeHasFragileEdge(text) {
		return writeQuoted(dst, text)
	}
	return append(dst, text...)
}

func (q *writeQuoter) printAnyText(dst []byte, c *data.Column, i int) []byte {
	return q.appendField(dst, c.Bytes(i))
}

// printSpelled spells a value, quotes it in the space after that, and moves it back.
func (q *writeQuoter) printSpelled(dst []byte, c *data.Column, i int) []byte {
	start := len(dst)
	dst = value.AppendText(dst, c, i)
	end := len(dst)
	dst = q.appendField(dst, dst[start:end])
	return append(dst[:start], dst[end:]...)
}

func (q *writeQuoter) appendField(dst, text []byte) []byte {
	if writeHasFragileEdge(text) || q.holdsSpecial(text) {
		return writeQuoted(dst, text)
	}
	return append(dst, text...)
}

func (q *writeQuoter) holdsSpecial(text []byte) bool {
	const worthVectors = 24
	if len(text) >= worthVectors {
		return slices.ContainsFunc(q.specials, func(c byte) bool { return bytes.IndexByte(text, c) >= 0 })
	}
	for _, c := range text {
		if q.isSpecial[c] {
			return true
		}
	}
	return false
}

// writeHasFragileEdge reports whether a reader might take text for null, trim it, or drop a byte order mark.
func writeHasFragileEdge(text []byte) bool {
	if len(text) == 0 {
		return true
	}
	first, last := text[0], text[len(text)-1]
	return first == ' ' || first == '\t' || last == ' ' || last == '\t' || len(text) >= 3 && string(text[:3]) == "\ufeff"
}

func writeQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for {
		end := bytes.IndexByte(text, '"') + 1
		if end == 0 {
			return append(append(dst, text...), '"')
		}
		dst, text = append(append(dst, text[:end]...), '"'), text[end:]
	}
}
