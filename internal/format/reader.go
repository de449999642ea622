// Package format is what the file formats have in common: how a file is read
// in spans, what is learned of its columns, how they are then to be typed, and
// how a file is written in parts.
package format

import (
	"context"
	"errors"
	"io"
	"unicode/utf8"

	vectorutf8 "github.com/segmentio/asm/utf8"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/diag"
)

// MaxRowBytes is the limit on one row of text, and so on one field.
const MaxRowBytes = 32 << 20

// RowTooLong is the error for a row past MaxRowBytes.
func RowTooLong(at diag.Place) *diag.Error {
	return diag.New("the row is longer than the limit of %d MiB", MaxRowBytes>>20).At(at)
}

// NotUTF8 is the error for text in another encoding.
func NotUTF8(at diag.Place) *diag.Error {
	return diag.New("the text is not UTF-8").At(at).
		Try("name its encoding with --encoding, such as windows-1252 or utf-16")
}

// FirstNotUTF8 returns the position of the first byte of text that is not UTF-8, or -1.
func FirstNotUTF8(text []byte) int {
	if vectorutf8.Valid(text) {
		return -1
	}
	for i := 0; ; {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			return i
		}
		i += size
	}
}

// Input is the contents of one file, decompressed and, if text, in UTF-8.
type Input struct {
	Name string // for messages
	// Size is Stream if it is not known, in which case Open ignores the length.
	Size int64
	Open func(ctx context.Context, offset, length int64) (io.ReadCloser, error)
}

// Ranges returns the Open of an Input whose contents are at hand.
func Ranges(contents io.ReaderAt) func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
	return func(_ context.Context, offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(contents, offset, length)), nil
	}
}

// Stream is the Size of an Input whose size is not known.
const Stream = -1

// Reader reads one format. It and its Files are safe for concurrent use.
type Reader interface {
	// Open reads as little as it takes to learn how the file is laid out. The
	// File holds no connection or descriptor.
	Open(ctx context.Context, in Input) (File, error)
}

// File is a file that can be read in spans.
type File interface {
	// Cuts takes increasing offsets within the file, and returns increasing ones
	// near them at which spans may start: fewer, or none, if the file cannot be cut there.
	Cuts(near []int64) []int64
	// Read reads the rows that begin in the span. A line in an error or a BadRow
	// counts from 1 at span.First, or at the file's start if span.Start is 0.
	Read(ctx context.Context, span *Span, pass *Pass) error
}

// Span is the rows that begin at the offsets from Start up to End.
type Span struct {
	Start, End int64
	// Exact says that a row begins at Start. If not, the File guesses where the
	// first one does, the same way whatever End is. Its caller checks the guess
	// against the span before, and reads again if it was wrong.
	Exact bool

	First int64 // where the first row begins; Read sets it before any call to the Pass
	Next  int64 // where the row after the last begins, or the size of the file
	Lines int64 // how many lines end between First and Next; or rows, in a format that counts those from First
	Tally       // added to if there is no Plan
}

// Pass is what to do with a span's rows.
type Pass struct {
	// Plan has a field for each column wanted. If it is nil, no rows are emitted
	// and every value is observed.
	Plan *Plan
	// Seen gets a field for each of the file's columns, wanted or not. Unless the
	// pass is Final, it also gets whatever could change the Plan.
	Seen *Shape
	// Final says that the Plan was made from all of the data, not from a sample.
	Final bool
	// Emit takes a batch with a column for each field of the Plan; that is nil
	// if the file lacks it. Batches are cut the same way on every run.
	Emit func(data.Batch) error
	// Reject takes a row that is left out, in order. It fails unless bad rows are allowed.
	Reject func(BadRow) error
	// Note takes something that the user should know about the file. It is
	// said once, however many files and spans give the same text.
	Note func(text string)
}

// PlansByName returns the plan of each wanted column, by its folded name.
func (p *Pass) PlansByName() map[string]*Plan {
	plans := map[string]*Plan{}
	if p.Plan != nil {
		for i, field := range p.Plan.Type.Fields {
			plans[data.Fold(field.Name)] = p.Plan.Fields[i]
		}
	}
	return plans
}

// NoteNumbered tells of the names that DistinctNames gave, if it gave any.
func (p *Pass) NoteNumbered(names []string) {
	if len(names) > 0 {
		p.Note("names that repeat in any letter case were numbered: " + diag.List(names))
	}
}

// ErrMisfit ends a pass that met a value which its Plan did not foresee. The value is in Seen.
var ErrMisfit = errors.New("a value does not fit the types that a sample gave")

// IsMisfit reports whether a value that could not be read calls for a better
// plan. If not, its row is bad.
func (p *Pass) IsMisfit(column *Plan, outcome value.Outcome) bool {
	return !p.Final && (!column.Declared || outcome == value.Ambiguous)
}

// BadRow is a row that cannot be read.
type BadRow struct {
	Reason *diag.Error
	Text   string // the row as the file has it
}
