package json

import (
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format"
	"tarn/internal/format/codec"
	"tarn/internal/format/textout"
)

// NewWriter returns a Writer of JSON Lines, with every key in every row, in column order.
// What it writes may follow the bytes of an existing file that ends in a line feed, compressed or not.
func NewWriter(schema data.Schema, compression codec.Codec) format.Writer {
	layout := textout.Layout{After: "}\n", Null: "null", Stencil: value.JSONStencil, Printer: value.JSONPrinter}
	opening := "{"
	for _, field := range schema {
		layout.Before = append(layout.Before, string(value.AppendJSONString([]byte(opening), []byte(field.Name)))+":")
		opening = ","
	}
	if len(schema) == 0 {
		layout.After = opening + layout.After
	}
	return textout.NewWriter(layout, compression)
}
