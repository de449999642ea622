// Package textout writes the formats that have a line for each row.
package textout

import (
	"io"
	"sync"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format"
	"tarn/internal/format/codec"
)

// Layout is how a format spells its rows.
type Layout struct {
	Header string   // starts the file
	Before []string // comes before each column's value
	After  string   // ends each row
	Null   string
	// Stencil, if set, and failing that Printer choose how to spell the values that a column of one batch holds.
	Stencil func(*data.Column) value.Stencil
	Printer func(*data.Column) value.Printer
	// Prepare, if set, gives each encoder something to pass its batches through first.
	Prepare func() data.Converter
}

// NewWriter returns a Writer whose runs are compressed one by one, as members of
// their own. So what it writes with no header may also follow an existing file's bytes.
func NewWriter(layout Layout, compression codec.Codec) format.Writer {
	return &writer{layout: layout, codec: compression}
}

type writer struct {
	layout  Layout
	codec   codec.Codec
	presses sync.Pool
}

func (w *writer) NewEncoder() format.Encoder { return &encoder{writer: w} }

// RunBytes implements data.Divisible. Plain text is written while it is in cache, and a compressed member needs length.
func (w *writer) RunBytes() int {
	if w.codec == codec.None {
		return 256 << 10
	}
	return 2 << 20
}

func (w *writer) Begin(out io.Writer) format.Appender { return &file{writer: w, out: out} }

type file struct {
	*writer
	out     io.Writer
	started bool
}

func (f *file) Append(run format.Encoder) error {
	if !f.started && f.layout.Header != "" {
		if err := f.writeHeader(); err != nil {
			return err
		}
	}
	f.started = true
	return run.(*encoder).output.writeTo(f.out)
}

// Close writes even an empty header, since a compressed file needs a member.
func (f *file) Close() error {
	if f.started {
		return nil
	}
	return f.writeHeader()
}

func (f *file) writeHeader() error {
	f.started = true
	header := &encoder{writer: f.writer}
	defer header.Reset()
	if err := header.start(); err != nil {
		return err
	}
	header.press.text = append(header.press.text, f.layout.Header...)
	if err := header.Seal(); err != nil {
		return err
	}
	return header.output.writeTo(f.out)
}
