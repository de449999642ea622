// Package json reads JSON Lines, arrays of objects and pretty-printed objects,
// and writes JSON Lines.
//
// A block of text is read in two steps. The tokenizer checks its syntax and notes
// where each value lies, in a tree with a node for each path of keys. Then the
// nodes are observed, or built into columns, one node at a time. A bad row is
// dropped from the tree before either is kept, so it leaves no trace.
package json

import (
	"context"
	"sync"

	"tarn/internal/data/value"
	"tarn/internal/diag"
	"tarn/internal/format"
)

// Options say how JSON is read.
type Options struct {
	// Values applies to strings. The decimal mark of a number is always a point.
	Values value.Options
	// Wishes may be nil. With it, a pass that has no plan does not list the keys
	// within a column that is unwanted, or declared as a map or a string, so that
	// there may be any number of them.
	Wishes *format.Wishes
	// Typed says that the records are DynamoDB's items, in which each value names its type.
	Typed bool
}

// defaultBlockBytes of text stay in cache along with their tree and their columns.
const defaultBlockBytes = 256 << 10

// NewReader returns a Reader of JSON, in which each top-level object is a row.
func NewReader(options Options) format.Reader { return &reader{options, defaultBlockBytes} }

type reader struct {
	Options
	blockBytes int
}

func (r *reader) Open(ctx context.Context, in format.Input) (format.File, error) {
	w := openWindow(in, 0, 0)
	defer w.release()
	if err := w.fill(ctx, headBytes); err != nil {
		return nil, err
	}
	if head := w.Bytes(); len(head) >= 2 && (head[0] == 0) != (head[1] == 0) { // UTF-16 with no byte order mark
		return nil, format.NotUTF8(diag.Place{File: in.Name, Line: 1})
	}
	return &file{reader: r, in: in, layout: detectLayout(w)}, nil
}

type file struct {
	*reader
	in format.Input
	layout
}

func (f *file) Cuts(near []int64) []int64 {
	if f.style != lines && f.seam == nil {
		return nil
	}
	return near
}

func (f *file) Read(ctx context.Context, span *format.Span, pass *format.Pass) error {
	from, guessed := span.Start, span.Start > 0 && !span.Exact
	if guessed {
		from = max(from-int64(f.lead()), 0)
	}
	w := openWindow(f.in, from, span.End)
	defer w.release()
	span.First, span.Lines = span.Start, 0
	if guessed {
		var err error
		if span.First, err = f.guessFirst(ctx, w, f.in.Size); err != nil {
			return err
		}
	}
	span.Next = span.First
	if span.Start > 0 {
		// Only reading tells where a stream ends.
		if err := w.fill(ctx, 1); err != nil || span.First >= span.End || span.First == f.in.Size || w.Start == w.End {
			return err
		}
	}
	return newSpanReader(f, w, span, pass).read(ctx)
}

// window is a format.Window whose bytes are followed by a NUL. No token holds
// one, so no loop of the tokenizer needs to look for the end.
type window struct{ format.Window }

var idleWindows = sync.Pool{New: func() any { return new(window) }}

func openWindow(in format.Input, from, until int64) *window {
	w := idleWindows.Get().(*window)
	w.Open(in, from, until)
	return w
}

func (w *window) fill(ctx context.Context, size int) error {
	err := w.Fill(ctx, size)
	w.Buf[w.End] = 0
	return err
}

func (w *window) release() {
	if w.Close(); len(w.Buf) <= 16*defaultBlockBytes {
		idleWindows.Put(w)
	}
}
