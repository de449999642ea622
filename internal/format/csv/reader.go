// Package csv reads and writes delimited text.
//
// A file's head tells its layout. Its rows are then read a block at a time: a
// vector scan finds the fields, and each column is parsed in one tight loop.
package csv

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format"
)

// Options say what would otherwise be worked out from each file.
type Options struct {
	Delimiter     byte
	Quote         byte // '"' if 0; None if quotes are ordinary text
	Escape        byte
	Header        *bool
	SkipRows      int // lines before the header
	SkipEmptyRows bool
	Nulls         []string
	Values        value.Options
	// Declared, if set, is a table's own account of its files. Nothing is then worked out.
	Declared *Declared
}

// blockBytes leaves room in a core's own cache for a block's positions and values.
const blockBytes = 128 << 10

type reader struct {
	Options
	blockBytes int
	careful    bool // never use the scan
	workers    sync.Pool
}

// NewReader returns a reader of delimited text.
func NewReader(options Options) format.Reader {
	options.Quote = cmp.Or(options.Quote, '"')
	if options.Escape == 0 || options.Escape == options.Quote {
		options.Escape = None
	}
	return &reader{Options: options}
}

func (r *reader) worker() *worker {
	if w, ok := r.workers.Get().(*worker); ok {
		return w
	}
	w := &worker{}
	w.parser.Options, w.columns.markers = r.Values, r.Nulls
	return w
}

func (r *reader) release(w *worker) {
	w.window.Close()
	r.workers.Put(w)
}

func (r *reader) Open(ctx context.Context, in format.Input) (format.File, error) {
	w := r.worker()
	defer r.release(w)
	l, err := sniff(ctx, in, &r.Options, &w.window)
	if err != nil {
		return nil, err
	}
	l.careful = r.careful
	return &file{reader: r, in: in, layout: l}, nil
}

type file struct {
	reader *reader
	in     format.Input
	*layout
}

func (f *file) Cuts(near []int64) []int64 {
	if len(f.names) == 0 {
		return nil
	}
	return slices.DeleteFunc(near, func(at int64) bool { return at <= f.dataStart })
}

func (f *file) Read(ctx context.Context, span *format.Span, pass *format.Pass) error {
	if len(f.names) == 0 {
		span.First, span.Next = span.Start, max(f.in.Size, 0)
		return nil
	}
	w := f.reader.worker()
	defer f.reader.release(w)
	w.begin(f, span, pass)
	if err := w.seek(ctx); err != nil {
		return err
	}
	for _, note := range f.notes {
		pass.Note(note)
	}
	// Each column's loop needs a few hundred rows to pay for itself.
	return w.readRows(ctx, cmp.Or(f.reader.blockBytes, min(max(blockBytes, f.width<<10), maxScanBytes)))
}

// begin matches the file's columns with the plan's.
func (w *worker) begin(f *file, span *format.Span, pass *format.Pass) {
	w.file, w.span, w.pass, w.block.layout = f, span, pass, f.layout
	w.seen = w.seen[:0]
	for _, name := range f.names {
		seen := &pass.Seen.Field(name).Text
		if f.delimiter == ';' && f.declared == nil {
			seen.DoubtPoints()
		}
		w.seen = append(w.seen, seen)
	}
	if pass.Plan == nil {
		return
	}
	if w.plan != pass.Plan {
		w.plan, w.batch = pass.Plan, data.NewBatch(pass.Plan.Type.Fields)
	}
	positions := make(map[string]int, len(f.names))
	for j, name := range f.names {
		positions[data.Fold(name)] = j + 1
	}
	w.sources = w.sources[:0]
	for _, field := range w.plan.Fields {
		w.sources = append(w.sources, positions[data.Fold(field.Name)]-1)
	}
}
