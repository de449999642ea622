package postgres

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format"
	"tarn/internal/format/codec"
	"tarn/internal/format/textout"
)

const nullMark = `\N`

// What a cell costs the server, in the time that it spends on a byte of text. A binary cell costs
// much the same whatever it holds, so short integers and strings are quicker as text, and far smaller.
const (
	binaryCost  = 6
	parsingCost = 50 // more, for the text of a fraction, a date or a time
)

// prefersText reports whether rows like those of a sample cost the server less as text than in binary.
func prefersText(columns []sqldb.Column, sample data.Batch) bool {
	const enough = 256
	rows, cost := min(sample.Rows, enough), 0
	var text []byte
	for i, c := range sample.Columns {
		kind := c.Type.Kind
		if !hasPlainText(columns[i].Native.(wire), kind) {
			return false
		}
		for row := range rows {
			if c.IsNull(row) {
				cost += len(nullMark + "\t")
				continue
			}
			text = value.AppendText(text[:0], c, row)
			if cost += len(text) + len("\t"); !kind.IsInteger() && kind != data.String && kind != data.Boolean {
				cost += parsingCost
			}
		}
	}
	return cost < binaryCost*rows*len(columns)
}

// hasPlainText reports whether the server reads what printerOf spells as the same value that binary would give.
func hasPlainText(w wire, kind data.Kind) bool {
	return !w.array && !slices.Contains([]uint32{oidBytea, oidJSON, oidJSONB, oidUUID}, w.oid) && (w.oid != oidNumeric || kind == data.Decimal)
}

// textRows is the format.Writer of a COPY in text.
func textRows(columns int) format.Writer {
	before := slices.Repeat([]string{"\t"}, columns)
	before[0] = ""
	return textout.NewWriter(textout.Layout{Before: before, After: "\n", Null: nullMark, Stencil: stencilOf, Printer: printerOf}, codec.None)
}

// stencilOf leaves to printerOf the values that PostgreSQL spells otherwise than tarn.
func stencilOf(c *data.Column) value.Stencil {
	if kind := c.Type.Kind; kind == data.Date || kind == data.Timestamp || kind == data.String && bytes.ContainsAny(c.Values, "\\\t\n\r") {
		return value.Stencil{}
	}
	return value.TextStencil(c)
}

func printerOf(c *data.Column) value.Printer {
	switch c.Type.Kind {
	case data.String:
		return func(dst []byte, c *data.Column, i int) []byte { return sqldb.AppendEscaped(dst, c.Bytes(i)) }
	case data.Date, data.Timestamp:
		return printWithEra
	}
	return value.TextPrinter(c.Type.Kind)
}

// printWithEra spells the year 0 as 1 BC, and so on back.
func printWithEra(dst []byte, c *data.Column, i int) []byte {
	start := len(dst)
	dst = value.AppendText(dst, c, i)
	text := dst[start:]
	if text[0] != '-' && !bytes.HasPrefix(text, []byte("0000")) {
		return dst
	}
	end := 1 + bytes.IndexByte(text[1:], '-')
	year, _ := strconv.Atoi(string(text[:end])) // it was just printed
	return fmt.Appendf(dst[:start], "%04d%s BC", 1-year, string(text[end:]))
}
