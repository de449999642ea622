// Package orc reads ORC files. Package encode writes them.
//
// A stream turns a range of the file into bytes, chunk by chunk. A column decodes its streams
// into a data.Column, and a scan cuts a stripe's columns into batches. Every count and length
// that a file states is checked before use, and memory grows only with what has been decoded.
package orc

import (
	"context"
	"slices"
	"sort"
	"sync"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format"
	"tarn/internal/format/cast"
	"tarn/internal/format/orc/spec"
	"tarn/internal/format/ranged"
)

// Options say how to read ORC.
type Options struct {
	Values    value.Options // for text that is cast to another type
	Positions Positions
}

// Positions name a file's columns by their places in a declared table.
type Positions struct {
	Names []string
	// Always is for every file. Otherwise it is only for those whose own names are
	// _col0, _col1 and so on, which is all that Hive wrote before version 2.
	Always bool
}

// NewReader returns a reader of ORC files.
func NewReader(options Options) format.Reader {
	return &reader{options: options, requests: ranged.NewRequests(), budgets: budgets{windows: 12 << 20, batch: 32 << 20, row: 512 << 20}}
}

type reader struct {
	options  Options
	requests ranged.Requests
	budgets  budgets
	zones    sync.Map // of *time.Location, by name
}

// budgets bound the memory of one Read, in bytes.
type budgets struct {
	windows int // of streams as the file has them
	batch   int // of values, unless they are one row
	row     int // of one row, or of one dictionary
}

type file struct {
	*reader
	tail
	in ranged.File

	mu       sync.Mutex
	surveyed map[int]data.Type // by column number
}

func (r *reader) Open(ctx context.Context, in format.Input) (format.File, error) {
	if in.Size == format.Stream {
		return nil, ranged.NotSeekable(title, in)
	}
	f := &file{reader: r, in: r.requests.File(in), surveyed: map[int]data.Type{}}
	if err := f.readTail(ctx); err != nil {
		return nil, in.Locate(err, "")
	}
	return f, nil
}

func (f *file) Cuts(near []int64) (cuts []int64) {
	for _, offset := range near {
		if i := max(f.firstStripeFrom(offset), 1); i < len(f.stripes) {
			cuts = append(cuts, int64(f.stripes[i].Offset))
		}
	}
	return slices.Compact(cuts)
}

func (f *file) firstStripeFrom(offset int64) int {
	return sort.Search(len(f.stripes), func(i int) bool { return int64(f.stripes[i].Offset) >= offset })
}

func (f *file) Read(ctx context.Context, span *format.Span, pass *format.Pass) error {
	span.First, span.Next = span.Start, min(span.End, f.in.Size)
	stripes := f.stripes[f.firstStripeFrom(span.Start):f.firstStripeFrom(span.End)]
	wanted, err := f.selectColumns(ctx, pass)
	if err != nil || pass.Plan == nil {
		for _, stripe := range stripes {
			span.Rows += int64(stripe.Rows)
		}
		span.Traits |= format.Julian.When(f.hybrid)
		return err
	}
	s := newScan(ctx, f, wanted)
	defer s.close()
	table, err := cast.NewTable(f.in.Name, s.schema, pass, f.options.Values)
	for i := 0; i < len(stripes) && err == nil; i++ {
		err = s.read(&stripes[i], table.Emit)
	}
	return err
}

// selectColumns records all of the file's columns in Seen, and returns those that the Plan names.
func (f *file) selectColumns(ctx context.Context, pass *format.Pass) (wanted []*node, err error) {
	columns, renamed := f.mapColumns()
	pass.NoteNumbered(renamed)
	plans := pass.PlansByName()
	var needed []*node
	for _, column := range columns {
		plan := plans[data.Fold(column.name)]
		switch {
		case plan != nil && column.refusal != nil:
			return nil, f.in.Locate(column.refusal, column.name)
		case plan != nil:
			wanted = append(wanted, column)
		case pass.Plan == nil && column.refusal == nil:
			needed = append(needed, column)
		}
	}
	if err := f.survey(ctx, append(needed, wanted...)); err != nil {
		return nil, err
	}
	for _, column := range columns {
		if shape := pass.Seen.Field(column.name); column.refusal == nil && (pass.Plan == nil || plans[data.Fold(column.name)] != nil) {
			shape.Store(column.dataType(true))
		}
	}
	for _, column := range wanted {
		if column.typ.Kind == data.String && column.stored == spec.String && plans[data.Fold(column.name)].Type.Kind == data.Binary {
			column.typ.Kind = data.Binary // which lets through what is not UTF-8
		}
	}
	return wanted, nil
}

const title = "ORC"

func damaged(what string, args ...any) error { return format.Damaged(title, what, args...) }
