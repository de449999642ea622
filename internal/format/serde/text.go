// Package serde reads and writes text as Hive's SerDes declare it.
package serde

import (
	"bytes"
	"slices"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/format/codec"
	"tarn/internal/format/csv"
	"tarn/internal/format/textout"
)

// Text is how a table spells its rows.
type Text struct {
	// Separators lie between fields, then between a field's items, and so on inwards.
	Separators    []byte
	Quote, Escape byte // or csv.None
	Null          string
	HeaderLines   int
}

// Values is how a declared table spells scalars. To declare a float is to accept the nearest one.
func Values() value.Options { return value.Options{Mark: '.', RoundsFractions: true} }

// escapesValues reports whether the table is ESCAPED BY, which protects each value within
// a field. OpenCSV has no such values, and escapes the field as a whole.
func (t *Text) escapesValues() bool { return t.Escape != csv.None && len(t.Separators) > 1 }

// Options returns how to read the text into columns of these names. If lenient, a
// value that does not fit is read as Hive reads it, which is mostly as null.
func (t *Text) Options(names []string, nullMarked, lenient bool) csv.Options {
	o := csv.Options{Delimiter: t.Separators[0], Quote: t.Quote, Escape: t.Escape, SkipRows: t.HeaderLines, Values: Values()}
	o.Declared = &csv.Declared{Names: names, EmptyIsText: !nullMarked || t.Null != "", Decoder: func(kind data.Kind) csv.Decode {
		if kind.IsNested() || kind == data.Binary || kind == data.String && t.escapesValues() || kind != data.String && lenient {
			return newDecoder(t, lenient).field
		}
		return nil
	}}
	o.Declared.DecodesEscapes = t.escapesValues()
	if nullMarked && t.Null != "" {
		o.Nulls = []string{t.Null}
	}
	return o
}

// NewWriter returns a Writer that fails on a value which would not read back.
func (t *Text) NewWriter(schema data.Schema, compression codec.Codec) format.Writer {
	delimiter := string(t.Separators[:1])
	layout := textout.Layout{Before: slices.Repeat([]string{delimiter}, len(schema)), After: "\n", Null: t.Null}
	layout.Before[0], layout.Stencil = "", value.TextStencil
	layout.Printer = func(c *data.Column) value.Printer { return value.TextPrinter(c.Type.Kind) }
	var header []byte
	for i, field := range schema {
		name := []byte(field.Name)
		if t.escapesValues() {
			name = t.appendEscaped(nil, name, 1)
		}
		header, _ = t.appendField(append(header, layout.Before[i]...), name)
	}
	layout.Header = string(bytes.Repeat(append(header, '\n'), t.HeaderLines))
	layout.Prepare = func() data.Converter { return (&speller{Text: t, schema: schema}).convert }
	return textout.NewWriter(layout, compression)
}

// speller turns the columns that need care into their final text.
type speller struct {
	*Text
	schema  data.Schema
	columns []*data.Column
	spelled []*data.Column
	scratch []byte
}

func (s *speller) convert(batch data.Batch) (data.Batch, error) {
	s.columns, s.spelled = append(s.columns[:0], batch.Columns...), data.Grow(s.spelled[:0], len(batch.Columns))
	typedIsSafe := bytes.IndexByte([]byte(",;|\t\x01"), s.Separators[0]) >= 0
	for i, c := range batch.Columns {
		if kind := c.Type.Kind; kind != data.String && !kind.IsNested() && typedIsSafe {
			continue
		}
		if s.spelled[i] == nil {
			s.spelled[i] = data.NewColumn(data.String.Type())
		}
		if s.columns[i] = s.spelled[i]; !s.spell(s.spelled[i], c) {
			return batch, diag.New("a text table cannot hold %s, which it would take for a delimiter, a line end or a null", diag.Quote(s.scratch)).
				At(diag.Place{Column: s.schema[i].Name}).Try("store the table as Parquet, or give it ESCAPED BY or another delimiter")
		}
	}
	return data.Batch{Rows: batch.Rows, Columns: s.columns}, nil
}

func (s *speller) spell(dst, src *data.Column) (ok bool) {
	dst.Reset()
	for i := range src.Len {
		if src.IsNull(i) {
			dst.AppendNulls(1)
			continue
		}
		if s.scratch, ok = s.appendValue(s.scratch[:0], src, i, 1); !ok {
			return false
		}
		if dst.Values, ok = s.appendField(dst.Values, s.scratch); !ok {
			return false
		}
		dst.EndValue()
	}
	return true
}

// appendValue spells value i, whose parts are set off by the separators from this level on.
func (t *Text) appendValue(dst []byte, c *data.Column, i, level int) (_ []byte, ok bool) {
	kind := c.Type.Kind
	switch {
	case c.IsNull(i):
		return append(dst, t.Null...), true
	case !kind.IsNested():
		start := len(dst)
		dst = value.AppendText(dst, c, i)
		if t.escapesValues() {
			dst = t.appendEscaped(dst[:start], slices.Clone(dst[start:]), level)
		} else if bytes.ContainsAny(dst[start:], string(t.Separators[1:level])) {
			return dst, false
		}
		return dst, level == 1 || t.Null == "" || string(dst[start:]) != t.Null
	case level+levels(kind) > len(t.Separators):
		return dst, false
	}
	ok = true
	add := func(separator int, child *data.Column, at int) {
		if separator >= 0 {
			dst = append(dst, t.Separators[separator])
		}
		var fits bool
		dst, fits = t.appendValue(dst, child, at, level+levels(kind))
		ok = ok && fits
	}
	separator := -1
	if kind == data.Struct {
		for _, child := range c.Children {
			add(separator, child, i)
			separator = level
		}
		return dst, ok
	}
	for at := int(c.Offsets[i]); at < int(c.Offsets[i+1]); at++ {
		if add(separator, c.Children[0], at); kind == data.Map {
			add(level+1, c.Children[1], at)
		}
		separator = level
	}
	return dst, ok
}

// appendEscaped protects a value from the separators around it, as Hive does.
func (t *Text) appendEscaped(dst, text []byte, level int) []byte {
	for _, c := range text {
		switch {
		case c == '\n':
			dst = append(dst, t.Escape, 'n')
		case c == '\r':
			dst = append(dst, t.Escape, 'r')
		case c == t.Escape || c == t.Quote || slices.Contains(t.Separators[:level], c):
			dst = append(dst, t.Escape, c)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// levels is how many separators a nested kind takes.
func levels(kind data.Kind) int {
	if kind == data.Map {
		return 2
	}
	return 1
}

// appendField protects text from being misread, if the table has the means.
func (t *Text) appendField(dst, text []byte) (_ []byte, ok bool) {
	breaks := func(c byte) bool { return c == t.Separators[0] || c == '\n' || c == '\r' }
	isNull := t.Null != "" && string(text) == t.Null
	isSafe := !isNull && (t.escapesValues() || !slices.ContainsFunc(text, breaks) && (len(text) == 0 || text[0] != t.Quote))
	// With no null marker the table is OpenCSV or like it, which other readers expect in quotes.
	if t.Quote == csv.None || isSafe && (t.Null != "" || t.escapesValues() && len(text) > 0) {
		return append(dst, text...), isSafe
	}
	dst = append(dst, t.Quote)
	for _, c := range text {
		if !t.escapesValues() && (c == t.Quote || c == t.Escape && t.Escape != csv.None) {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, t.Quote), true
}
