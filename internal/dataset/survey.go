package dataset

import (
	"bytes"
	"context"
	"errors"
	"math"
	"path"
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/format/codec"
	"tarn/internal/format/csv"
	"tarn/internal/store"
)

// Survey is what one file holds. The surveys of any files add up to the types that a copy of them would find.
type Survey struct {
	Format      Format // empty if the file is empty, or is not data
	NotData     string // why not
	Compression codec.Codec
	Layout      csv.Layout
	Columns     []string
	Shape       format.PackedShape
	format.Tally
	Sampled  bool // only its head was read
	BadRows  int64
	FirstBad string // where and why
	Notes    []string
}

const (
	// SurveySampleBytes is how much of each file a sample reads.
	SurveySampleBytes = 1 << 20
	surveySpanBytes   = 8 << 20
	trialBytes        = 64 << 10
)

// Surveyor surveys files. It is safe for concurrent use, and computes on no more than its threads.
type Surveyor struct {
	options ReadOptions
	sample  bool
	sources map[Format]*Source
	threads chan struct{}
}

// NewSurveyor returns a Surveyor that reads every row, or only a sample.
func NewSurveyor(options ReadOptions, sample bool) *Surveyor {
	s := &Surveyor{options: options, sample: sample, sources: map[Format]*Source{}, threads: make(chan struct{}, max(options.Threads, 1))}
	options.Declared = true
	for _, options.Format = range append(TypedFormats(), CSV, JSON) {
		s.sources[options.Format], _ = Open(context.Background(), nil, options) // with a format and no sample, it reads nothing
	}
	return s
}

// Survey reads a file. Bad rows are counted, and are no error.
func (s *Surveyor) Survey(ctx context.Context, f File) (survey Survey, err error) {
	if err := f.refuseTransactional(); err != nil || f.Size == 0 {
		return survey, err
	}
	if f.Size <= smallFileBytes {
		if f, err = inMemory(ctx, f); err != nil {
			return survey, err
		}
	}
	if survey, err = s.classify(ctx, f); err == nil && survey.Format != "" {
		err = s.read(ctx, f, &survey)
	}
	if err == nil && len(survey.Columns) == 0 {
		survey.Format = ""
	}
	return survey, inFile(err, f.URL)
}

// companions are the names, up to a dot, of what people and exports leave beside data.
var companions = []string{"readme", "license", "licence", "manifest"}

// classify tells a file's format from its name, or else from its head.
func (s *Surveyor) classify(ctx context.Context, f File) (survey Survey, err error) {
	name := data.Fold(path.Base(f.Name))
	_, survey.Compression = Extension(name)
	if survey.Format = s.options.Format; survey.Format == "" {
		survey.Format = namedFormat(name)
	}
	if stem, _, _ := strings.Cut(name, "."); namedFormat(name) == "" && slices.Contains(companions, stem) || path.Ext(name) == ".avsc" {
		return Survey{NotData: "its name says that it describes the data"}, nil
	}
	if survey.Format == "" {
		if survey.Format, survey.Compression, err = sniffFormat(ctx, f); err != nil {
			return survey, err
		}
		if survey.Format == CSV && !saysNothing(name) {
			return s.try(ctx, f, survey)
		}
	}
	return survey, nil
}

// try takes text with an extension such as .tbl or .md for data only if its head is a table.
func (s *Surveyor) try(ctx context.Context, f File, survey Survey) (Survey, error) {
	head, err := readHead(ctx, f, survey.Compression, trialBytes)
	if err != nil {
		return survey, err
	}
	if len(head) == trialBytes {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	trial := Survey{Format: CSV}
	err = s.read(ctx, File{Object: store.Object{Size: int64(len(head))}, Name: "head.csv", Open: format.Ranges(bytes.NewReader(head))}, &trial)
	if err != nil || len(trial.Columns) < 2 || trial.Rows <= 2*trial.BadRows {
		return Survey{NotData: "its extension names no format, and its head is no table in the expected encoding"}, ctx.Err()
	}
	return survey, nil
}

// stretch is a span of a file, and what was found in it.
type stretch struct {
	format.Span
	seen     format.Shape
	badRows  int64
	firstBad *diag.Error
	notes    []string
	err      error
}

func (s *Surveyor) read(ctx context.Context, f File, survey *Survey) error {
	var opened opened
	open := func() (err error) {
		opened, err = s.sources[survey.Format].open(ctx, f)
		return err
	}
	if err := s.inTurn(survey.Format.IsTyped() || f.Size > smallFileBytes, open); err != nil {
		return err
	}
	stretches := s.cut(f, opened, survey.Format)
	if err := store.Each(ctx, stretches, func(part *stretch) error {
		s.readStretch(ctx, opened, part, survey.Format)
		return nil // a failure may come of a wrong guess
	}); err != nil {
		return err
	}
	seen, next, lines := &stretches[0].seen, int64(0), int64(0)
	for i, part := range stretches {
		if !part.Exact && part.First != next {
			*part = stretch{Span: format.Span{Start: next, End: part.End, Exact: true}}
			s.readStretch(ctx, opened, part, survey.Format)
		}
		if err := survey.add(part, lines); err != nil {
			return err
		}
		if next, lines = part.Next, lines+part.Lines; i > 0 {
			seen.Merge(&part.seen)
		}
	}
	survey.Sampled = next >= stretches[len(stretches)-1].End
	survey.Layout, survey.Shape = csv.LayoutOf(opened.File), seen.Pack()
	for _, column := range seen.Fields {
		survey.Columns = append(survey.Columns, column.Name)
	}
	return nil
}

// inTurn does work on one of the threads, unless it mostly waits.
func (s *Surveyor) inTurn(waits bool, work func() error) error {
	if !waits {
		s.threads <- struct{}{}
		defer func() { <-s.threads }()
	}
	return work()
}

func (s *Surveyor) cut(f File, opened format.File, kind Format) []*stretch {
	last := &stretch{Span: format.Span{End: math.MaxInt64, Exact: true}}
	all := []*stretch{last}
	if kind.IsTyped() {
		return all // the schema tells all
	}
	if s.sample {
		last.End = SurveySampleBytes
		return all
	}
	size := s.options.splitBytes
	if size == 0 {
		size = min(max(f.Size/int64(4*cap(s.threads)), minSplitBytes), surveySpanBytes)
	}
	for _, at := range opened.Cuts(s.sources[kind].cutsNear(f, size)) {
		last.End, last = at, &stretch{Span: format.Span{Start: at, End: math.MaxInt64}}
		all = append(all, last)
	}
	return all
}

func (s *Surveyor) readStretch(ctx context.Context, opened format.File, part *stretch, kind Format) {
	part.err = s.inTurn(kind.IsTyped(), func() error {
		return opened.Read(ctx, &part.Span, &format.Pass{
			Seen: &part.seen,
			Reject: func(row format.BadRow) error {
				if part.badRows++; part.firstBad == nil {
					part.firstBad = row.Reason
				}
				return nil
			},
			Note: func(text string) { part.notes = appendNew(part.notes, text) },
		})
	})
}

// add takes in the next stretch, which has so many lines before it.
func (s *Survey) add(part *stretch, lines int64) error {
	failure, _ := errors.AsType[*diag.Error](part.err)
	for _, placed := range []*diag.Error{failure, part.firstBad} {
		if placed != nil && placed.Line > 0 {
			placed.Line += lines
		}
	}
	if s.BadRows == 0 && part.firstBad != nil {
		part.firstBad.File = "" // the file may be spelled another way next time
		s.FirstBad = part.firstBad.Error()
	}
	s.BadRows += part.badRows
	s.Add(part.Tally)
	s.Notes = appendNew(s.Notes, part.notes...)
	return part.err
}

func appendNew(list []string, texts ...string) []string {
	for _, text := range texts {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

// Resolve returns the plan that a copy would make for files of one format with this shape, and its notes on the columns.
func (s *Surveyor) Resolve(kind Format, seen *format.Shape) (*format.Plan, []string) {
	plan := s.sources[kind].resolve(seen, format.Wishes{})
	return plan, whyText(plan)
}
