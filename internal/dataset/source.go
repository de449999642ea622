package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/format/avro"
	"tarn/internal/format/codec"
	"tarn/internal/format/csv"
	"tarn/internal/format/json"
	"tarn/internal/format/orc"
	"tarn/internal/format/serde"
	"tarn/internal/store"
)

// ReadOptions say how a dataset is read.
type ReadOptions struct {
	Format Format // worked out if empty
	Text   csv.Options
	Regex  *serde.Regex // if set, it reads the text
	// AvroSchema, if set, has the defaults and aliases for files that were written with an older one.
	AvroSchema   *avro.Schema
	ORCPositions orc.Positions
	Encoding     codec.Encoding
	Threads      int
	// AllowBadRows says that bad rows are set aside, so that they do not stop a scan.
	AllowBadRows bool
	Progress     *Progress
	// Foreseen is what is known to be wished before any column is. It keeps the keys
	// of a JSON object that is read as a map from counting as columns.
	Foreseen *format.Wishes
	// Partitions, if set, takes the place of folder names: its columns follow the
	// files' own, with the values of the row that each file names.
	Partitions *data.Batch
	// Uncut says that no split may be read on a guess, since what takes the rows cannot forget them.
	Uncut bool
	// Declared says that each wanted column has a wish that settles how it is read, so nothing is sampled.
	Declared bool
	// Table, if set, is columns of which each file must have one. A file with none would be rows of nothing but nulls.
	Table data.Schema

	splitBytes, sampleBytes int64 // in place of the usual sizes, for tests
}

// Source is files that are read as one table.
//
// Types are exact, yet most data is read only once. A sample gives a plan. While
// the rows are read by that plan, every value that does not plainly agree with it
// is observed, and the pass stops with format.ErrMisfit as soon as the plan would
// change. Refine then learns more, at worst by scanning everything.
type Source struct {
	options ReadOptions
	files   []File
	format  Format
	reader  format.Reader
	folders data.Schema

	seen    *format.Shape
	final   bool           // seen covers every value
	allOpen bool           // every file's head was sampled
	probed  bool           // the sample trusts guesses at where rows begin
	ready   map[int]opened // the files that the sample opened, so that no pass has to again
	retries int
	last    *pass
}

const (
	sampleFiles      = 32
	sampleBytes      = 512 << 10 // from the first file
	sampleProbes     = 8         // further places in large files
	sampleProbeBytes = 48 << 10  // from each other file or place
)

// Open samples files, of which there is at least one.
func Open(ctx context.Context, files []File, options ReadOptions) (*Source, error) {
	s := &Source{options: options, files: files, format: options.Format, seen: &format.Shape{}, final: options.Declared}
	for _, f := range files {
		if err := f.refuseTransactional(); err != nil {
			return nil, err
		}
	}
	if options.Partitions == nil {
		s.folders = folderColumns(files)
	}
	if s.format == "" {
		var err error
		if s.format, err = commonFormat(ctx, files); err != nil {
			return nil, err
		}
	}
	switch s.format {
	case CSV:
		if s.reader = csv.NewReader(options.Text); options.Regex != nil {
			s.reader = options.Regex
		}
	case JSON, DynamoDBJSON:
		s.options.Text.Values.Mark = '.'
		s.reader = json.NewReader(json.Options{Values: s.options.Text.Values, Wishes: options.Foreseen, Typed: s.format == DynamoDBJSON})
	default:
		s.reader = s.format.typed().newReader(options)
	}
	if s.final {
		return s, nil
	}
	return s, s.sample(ctx)
}

// Format is the format of the files.
func (s *Source) Format() Format { return s.format }

// Resolve returns the plan for what is known so far.
func (s *Source) Resolve(wishes format.Wishes) *format.Plan { return s.resolve(s.seen, wishes) }

func (s *Source) resolve(seen *format.Shape, wishes format.Wishes) *format.Plan {
	wishes.Values = s.options.Text.Values
	table := &format.Shape{}
	for _, name := range wishes.First {
		table.Field(name)
	}
	table.Merge(seen)
	for _, column := range s.folders {
		if shape := table.Field(column.Name); shape.IsEmpty() {
			shape.Store(column.Type)
		}
	}
	return format.Resolve(table, &wishes)
}

// KnowsAllNames reports whether every column has been seen.
func (s *Source) KnowsAllNames() bool { return s.final || s.allOpen && s.format.Syntax() != JSON }

// spread picks at most n of the items, evenly, with the first and the last.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/(n-1)]
	}
	return picked
}

// sample looks at the heads of some files, and at the starts of some of their
// splits, since a column is often null or whole for a long first stretch.
func (s *Source) sample(ctx context.Context) error {
	type look struct {
		index  int
		file   opened
		shapes []*format.Shape
		whole  bool
	}
	var looks []*look
	for _, index := range spread(Indexes(len(s.files)), sampleFiles) {
		looks = append(looks, &look{index: index})
	}
	size := s.splitBytes()
	failures := make([]error, len(looks))
	err := store.Each(ctx, Indexes(len(looks)), func(i int) error {
		l, headBytes := looks[i], int64(sampleProbeBytes)
		if i == 0 {
			headBytes = sampleBytes
		}
		f := s.files[l.index]
		if l.file, failures[i] = s.open(ctx, f); failures[i] == nil {
			l.shapes, l.whole, failures[i] = s.sampleFile(ctx, f, l.file, cmp.Or(s.options.sampleBytes, headBytes), size, sampleProbes/len(looks))
		}
		return nil
	})
	s.allOpen = len(looks) == len(s.files)
	s.final, s.ready = s.allOpen, map[int]opened{}
	for i, l := range looks {
		if err == nil {
			err = failures[i]
		}
		if l.file.stream == nil { // which serves only one pass
			s.ready[l.index] = l.file
		}
		for _, shape := range l.shapes {
			s.seen.Merge(shape)
		}
		s.final, s.probed = s.final && l.whole, s.probed || len(l.shapes) > 1
	}
	return err
}

// Indexes returns the numbers from 0 up to n.
func Indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func (s *Source) sampleFile(ctx context.Context, f File, opened opened, headBytes, splitBytes int64, probes int) (_ []*format.Shape, whole bool, _ error) {
	spans := []format.Span{{End: headBytes, Exact: true}}
	if s.format.IsTyped() {
		spans[0].End = 1 // the schema tells all
	} else if probes >= 2 {
		for _, at := range spread(opened.Cuts(s.cutsNear(f, splitBytes)), probes) {
			spans = append(spans, format.Span{Start: at, End: at + min(sampleProbeBytes, headBytes)})
		}
	}
	shapes := make([]*format.Shape, len(spans))
	err := store.Each(ctx, Indexes(len(spans)), func(i int) error {
		shapes[i] = &format.Shape{}
		err := opened.Read(ctx, &spans[i], &format.Pass{Seen: shapes[i], Reject: IgnoreBadRows().Reject, Note: func(string) {}})
		if i > 0 {
			return nil // a true failure is met again, where its line is known
		}
		return inFile(err, f.URL)
	})
	return shapes, spans[0].Next < spans[0].End || s.format.IsTyped(), err
}

// Scan observes every value, so that no plan can misfit afterwards.
func (s *Source) Scan(ctx context.Context) error {
	if s.final {
		return nil
	}
	s.options.Progress.begin("scanning types", s.files)
	scan := s.newPass(nil, nil, Reports{})
	if s.options.AllowBadRows {
		scan.Reports = IgnoreBadRows()
	}
	if _, err := data.Transfer(ctx, scan, data.Visitor(nil), s.options.Threads); err != nil {
		return err
	}
	s.seen, s.final, s.probed = scan.seen, true, false
	return nil
}

// Refine learns more after a pass that ended with format.ErrMisfit. If little was
// lost, it only takes in what that pass saw.
func (s *Source) Refine(ctx context.Context) error {
	if s.final {
		return diag.New("the files changed while they were being read").Try("run again once nothing is writing to them")
	}
	const cheapRetries = 3
	p := s.last
	if s.retries++; s.retries > cheapRetries || p.doubtsSample || 4*p.settledBytes > p.totalBytes || !p.isOutdated() {
		return s.Scan(ctx)
	}
	s.seen = p.seen
	return nil
}

// Reports takes what a pass has to tell, in the order of the data.
type Reports struct {
	// Reject takes the bad rows. If it is nil, the first one fails the pass.
	Reject func(format.BadRow) error
	// Note, if set, takes each note about a file when it first arises.
	Note func(text string)
}

// IgnoreBadRows returns Reports under which bad rows are only counted.
func IgnoreBadRows() Reports { return Reports{Reject: func(format.BadRow) error { return nil }} }

// Rows returns the table as the wishes type it. Unless Scan has run, reading it
// may fail with format.ErrMisfit.
func (s *Source) Rows(wishes format.Wishes, reports Reports) data.Source {
	s.last = s.newPass(s.Resolve(wishes), &wishes, reports)
	s.last.seen.Merge(s.seen)
	return s.last
}

// RowCounts returns how many rows each file had in the last pass, bad ones included.
func (s *Source) RowCounts() []int64 { return s.last.rows }

// Notes returns what the user should know about the last pass.
func (s *Source) Notes() []string {
	p := s.last
	var notes []string
	for _, note := range p.notes {
		where := note.file
		if note.count > 1 {
			where += " and " + diag.Count(note.count-1, "more file")
		}
		notes = append(notes, where+": "+note.text)
	}
	var lacking, both []string
	for _, column := range p.seen.Fields {
		if n := p.filesWith[data.Fold(column.Name)]; s.folders.Index(column.Name) >= 0 {
			both = append(both, column.Name)
		} else if n < p.filesWithAny {
			lacking = append(lacking, column.Name)
		}
	}
	if lacking != nil {
		notes = append(notes, "some files lack these columns, which are null there: "+diag.List(lacking))
	}
	if both != nil {
		notes = append(notes, "these columns are in both files and folder names, and a folder's value is used only where its file has none: "+diag.List(both))
	}
	return append(notes, whyText(s.resolve(p.seen, *p.wishes))...)
}

// whyText gives the reasons for which columns are text, once for each reason.
func whyText(plan *format.Plan) (notes []string) {
	var reasons []string
	columns := map[string][]string{}
	var visit func(prefix string, p *format.Plan)
	visit = func(prefix string, p *format.Plan) {
		for _, field := range p.Fields {
			if field.Why != "" && !slices.Contains(reasons, field.Why) {
				reasons = append(reasons, field.Why)
			}
			columns[field.Why] = append(columns[field.Why], prefix+field.Name)
			visit(prefix+field.Name+".", field)
		}
	}
	visit("", plan)
	for _, why := range reasons {
		if names := columns[why]; len(names) == 1 {
			notes = append(notes, fmt.Sprintf("column %s stays text: %s", diag.List(names), why))
		} else {
			notes = append(notes, fmt.Sprintf("each of the columns %s stays text: %s", diag.List(names), why))
		}
	}
	return notes
}

// inFile names the file in an error that does not say where it happened.
func inFile(err error, url string) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if known, ok := errors.AsType[*diag.Error](err); ok {
		if known.File == "" {
			known.File = url
		}
		return err
	}
	return diag.New("%w", err).In(url)
}
