package copyjob

import (
	"context"
	"encoding/json"
	"slices"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/dataset/commit"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/location"
	"tarn/internal/store/mount"
)

// rowSink takes rows, perhaps more than once.
type rowSink interface {
	write(ctx context.Context, rows data.Source, to *target) (int64, error)
	// Discard drops what was written.
	Discard(ctx context.Context) error
}

// sink is a destination that has been locked. Nothing shows there until publish.
type sink interface {
	rowSink
	// target looks at what is there, and refuses what the mode may not change.
	target(ctx context.Context) (*target, error)
	Bookmark(name string) json.RawMessage
	RequireEmpty() error
	// files says where its files are, and how they are being changed.
	files() (mount.Location, *dataset.Change)
	publish(ctx context.Context, bookmark *commit.Bookmark, summary *Summary) error
	Abort()
}

func (j *job) beginSink(ctx context.Context) (sink, error) {
	if connection, table, ok := j.env.Locations.DatabaseTable(j.To); ok {
		return j.beginLoad(ctx, connection, table)
	}
	if _, _, extracts := j.env.Locations.DatabaseTable(j.From); j.WritePercent != 0 || j.Stage+j.IAMRole != "" && !extracts {
		return nil, diag.Usage("--stage, --iam-role and --write-percent are for databases").Try("leave them out")
	}
	if j.merges() {
		return j.beginMerge(ctx)
	}
	return j.beginLake(ctx)
}

// lakeSink is a sink of files.
type lakeSink interface {
	sink
	// stored reads the rows that are there, which have the target's columns.
	stored(ctx context.Context) (data.Source, error)
}

func (j *job) beginLake(ctx context.Context) (lakeSink, error) {
	name, err := location.CatalogTable(j.To)
	switch {
	case err != nil:
		return nil, err
	case name != nil:
		return j.beginTable(ctx, *name)
	case j.Location != "":
		return nil, diag.Usage("--location says where a new catalog table goes").Try("write to catalog:database.table, or leave it out")
	}
	to, err := j.env.Locations.Destination(ctx, j.To)
	if err == nil {
		err = j.checkDestination(to)
	}
	s := &fileSink{settings: j.settings, place: to.Place, cores: j.env.Threads}
	if err == nil && !j.Raw {
		s.out, err = j.output(to)
	}
	if err == nil {
		s.Change, err = to.Begin(ctx, dataset.BeginOptions{DryRun: j.DryRun, Bookmarked: j.Bookmark != "", Token: j.Token, Note: j.env.Note})
	}
	return s, err
}

// fileSink is a file, a folder or a pipe.
type fileSink struct {
	*dataset.Change
	settings *settings
	place    mount.Location
	cores    int
	out      dataset.Output
	existing *dataset.Source
}

func (s *fileSink) files() (mount.Location, *dataset.Change) { return s.place, s.Change }

func (s *fileSink) target(ctx context.Context) (_ *target, err error) {
	to := &target{url: s.settings.To, typed: s.out.Format.IsTyped(), once: s.Pipe != nil}
	if err := s.RequireOnly(ctx, s.out.Format, false); err != nil {
		return nil, err
	}
	if to.partitionBy, err = s.settings.partitionBy(s.Change); err != nil || s.settings.mode == dataset.Overwrite || len(s.Data()) == 0 {
		return to, err
	}
	if header := s.settings.Header; s.settings.Given != nil && header != nil && !*header {
		return to, nil // the files have no names to match
	}
	options := dataset.ReadOptions{Format: s.out.Format, Threads: s.settings.read.Threads, AllowBadRows: true}
	options.Text.Header = new(true)
	s.existing, err = dataset.Open(ctx, s.Data(), options)
	if err == nil && to.typed {
		err = s.existing.Scan(ctx)
	}
	if err != nil {
		return nil, err
	}
	plan := s.existing.Resolve(format.Wishes{})
	// Among such numbers, an added 1.234 would be read as a thousand.
	if i := slices.IndexFunc(plan.Fields, (*format.Plan).HasDecimalComma); i >= 0 && !s.settings.merges() {
		return nil, diag.New("column %s has decimal commas there, and tarn writes points", diag.Quote(plan.Fields[i].Name)).In(to.url).
			Try("first copy it to itself with --mode overwrite, or choose another destination")
	}
	to.schema = plan.Type.Fields
	return to, nil
}

func (s *fileSink) stored(context.Context) (data.Source, error) {
	return s.existing.Rows(format.Wishes{}, dataset.Reports{}), nil
}

func (s *fileSink) write(ctx context.Context, rows data.Source, to *target) (int64, error) {
	return s.Write(ctx, rows, s.writeOptions(to))
}

func (s *fileSink) writeOptions(to *target) dataset.WriteOptions {
	threads := s.settings.read.Threads
	if len(to.partitionBy) > 0 {
		threads = s.cores // each worker holds much, so none is added for the network
	}
	return dataset.WriteOptions{Output: s.out, Mode: s.settings.fileMode(), PartitionBy: to.partitionBy, Threads: threads, Prefix: s.settings.PartPrefix}
}

func (s *fileSink) publish(ctx context.Context, bookmark *commit.Bookmark, summary *Summary) error {
	removed := s.Replaced(s.settings.fileMode())
	summary.recordFiles(s.Written(), removed)
	return s.Commit(ctx, removed, bookmark)
}

// fileMode is what becomes of a destination's files. A merge writes them all anew.
func (s *settings) fileMode() dataset.Mode {
	if s.merges() {
		return dataset.Overwrite
	}
	return s.mode
}
