// Package parquet reads Parquet files. Package encode writes them.
//
// A leaf turns one column chunk into values and levels, page by page. A column
// assembles its leaves into a data.Column, and a scan cuts a row group's columns
// into batches. Every count and length that a file states is checked before use.
package parquet

import (
	"context"
	"slices"
	"sync"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format"
	"tarn/internal/format/cast"
	"tarn/internal/format/ranged"
)

// Options say how to read Parquet.
type Options struct {
	Values value.Options // for text that is cast to another type
}

// NewReader returns a reader of Parquet files.
func NewReader(options Options) format.Reader {
	return &reader{options: options, requests: ranged.NewRequests(), budgets: budgets{windows: 12 << 20, pages: 24 << 20, wholePage: 8 << 20}}
}

type reader struct {
	options  Options
	requests ranged.Requests
	budgets  budgets

	inflatingGiant sync.Mutex
}

// budgets bound the memory of one Read, in bytes.
type budgets struct {
	windows   int // of column chunks as the file has them
	pages     int // of decompressed pages and dictionaries
	wholePage int // of one decompressed page, past which it is streamed if it can be
}

type file struct {
	*reader
	footer
	in ranged.File

	mu     sync.Mutex
	int96s map[int]data.Type // by leaf, for those that were surveyed
}

func (r *reader) Open(ctx context.Context, in format.Input) (format.File, error) {
	if in.Size == format.Stream {
		return nil, ranged.NotSeekable("Parquet", in)
	}
	f := &file{reader: r, in: r.requests.File(in), int96s: map[int]data.Type{}}
	if err := f.readFooter(ctx); err != nil {
		return nil, f.in.Locate(err, "")
	}
	return f, nil
}

func (f *file) Cuts(near []int64) (cuts []int64) {
	group := 1
	for _, offset := range near {
		for group < len(f.groups) && f.groups[group].start < offset {
			group++
		}
		if group < len(f.groups) {
			cuts = append(cuts, f.groups[group].start)
		}
	}
	return slices.Compact(cuts)
}

func (f *file) Read(ctx context.Context, span *format.Span, pass *format.Pass) error {
	span.First, span.Next = span.Start, min(span.End, f.in.Size)
	wanted, err := f.selectColumns(ctx, pass)
	if err != nil || pass.Plan == nil {
		f.tally(span)
		return err
	}
	table, err := cast.NewTable(f.in.Name, schemaOf(wanted), pass, f.options.Values)
	if err != nil {
		return err
	}
	s := newScan(ctx, f, wanted)
	defer s.close()
	for i := range f.groups {
		if group := &f.groups[i]; span.Start <= group.start && group.start < span.End {
			if err := s.read(group, table.Emit); err != nil {
				return err
			}
		}
	}
	return nil
}

// selectColumns records all of the file's columns in Seen, and returns those that the Plan names.
func (f *file) selectColumns(ctx context.Context, pass *format.Pass) (wanted []*node, err error) {
	columns, renamed := mapColumns(f.schema)
	pass.NoteNumbered(renamed)
	plans := pass.PlansByName()
	for _, column := range columns {
		plan := plans[data.Fold(column.name)]
		if plan != nil && column.refusal != nil {
			return nil, f.in.Locate(column.refusal, column.name)
		}
		if plan != nil || pass.Plan == nil {
			if err := f.settleInt96(ctx, column); err != nil {
				return nil, err
			}
		}
		column.record(pass.Seen.Field(column.name))
		if plan != nil {
			if plan.Type.Kind == data.Binary {
				column.keepBytes()
			}
			wanted = append(wanted, column)
		}
	}
	return wanted, nil
}

// tally counts the rows of the groups that start in the span.
func (f *file) tally(span *format.Span) {
	for _, group := range f.groups {
		if span.Start <= group.start && group.start < span.End {
			span.Rows += group.rows
		}
	}
}
