package copyjob

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/dataset/commit"
	"tarn/internal/diag"
	"tarn/internal/location"
	"tarn/internal/store/mount"
	"tarn/internal/table"
)

// tableSink is a catalog table, which is created if it is missing.
type tableSink struct {
	*table.Writer
	job   *job
	table *table.Table // with no columns, if it is new
	isNew bool
	place mount.Location
}

// beginTable locks a table, and starts again if the run that it waited for has created or changed that.
func (j *job) beginTable(ctx context.Context, name catalog.Name) (lakeSink, error) {
	if j.Raw {
		return nil, diag.Usage("--raw cannot write to a table").Try("copy to its folder, or use LOAD DATA")
	}
	entry, err := j.findTable(ctx, name)
	for err == nil {
		var s *tableSink
		if s, err = j.lockTable(ctx, name, entry); err != nil {
			break
		}
		before := entry
		if entry, err = j.findTable(ctx, name); err == nil && reflect.DeepEqual(entry, before) {
			return s, nil
		}
		s.Abort()
	}
	return nil, err
}

// findTable returns nil for a table that is missing.
func (j *job) findTable(ctx context.Context, name catalog.Name) (*catalog.Table, error) {
	def, err := j.env.Find(ctx, name)
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, nil
	}
	return &def, err
}

func (j *job) lockTable(ctx context.Context, name catalog.Name, entry *catalog.Table) (_ *tableSink, err error) {
	var def catalog.Table
	s := &tableSink{job: j, isNew: entry == nil}
	if s.isNew {
		def, err = j.newTable(ctx, name)
	} else {
		def = *entry
	}
	if err == nil {
		s.table, err = j.env.Open(def, table.Options{})
	}
	if err == nil {
		s.place, err = j.env.Stores.Resolve(ctx, def.Storage.Location)
	}
	if err == nil && !s.isNew {
		err = s.checkOptions(ctx)
	}
	if err == nil {
		s.Writer, err = s.table.Begin(ctx, table.WriteOptions{Mode: j.fileMode(), Create: s.isNew, DryRun: j.DryRun, Bookmarked: j.Bookmark != "", Token: j.Token})
	}
	return s, err
}

// newTable returns the entry for a table whose columns are not yet known.
func (j *job) newTable(ctx context.Context, name catalog.Name) (def catalog.Table, err error) {
	out, err := j.output(location.Destination{})
	if err != nil {
		return def, err
	}
	if err := j.checkNewPartitions(); err != nil {
		return def, err
	}
	files := catalog.Files{Format: string(out.Format), Text: catalog.TextLayout{Delimiter: out.Delimiter, Quoted: true, HeaderLines: 1}}
	if j.Location != "" {
		files.Location, err = j.env.Stores.Absolute(j.Location)
	} else {
		files.Location, err = j.env.NewLocation(ctx, name)
	}
	for _, key := range j.PartitionBy {
		files.Keys = append(files.Keys, data.Field{Name: key})
	}
	if def = catalog.Describe(name, files); j.Location == "" {
		def.Kind = catalog.Managed
	}
	if j.Compression != "" {
		def.Properties["write.compression"] = j.Compression
	}
	if out.Format == dataset.CSV {
		def.Properties["tarn.header"], def.Properties["tarn.delimiter"] = "true", string(out.Delimiter)
	}
	return def, err
}

// checkOptions refuses those that contradict the table.
func (s *tableSink) checkOptions(ctx context.Context) error {
	j, keys := s.job, s.table.Keys().Names()
	if format, _, _ := dataset.ParseFormat(j.Format); j.Format != "" && format != s.table.Format() {
		return diag.Usage("the table is stored as %s", s.table.Format()).In(j.To).Try("leave out --format, or drop the table first")
	}
	if len(j.PartitionBy) > 0 && !slices.EqualFunc(keys, j.PartitionBy, strings.EqualFold) || len(keys) == 0 && j.mode == dataset.OverwritePartitions {
		return diag.Usage("the table is partitioned by (%s)", diag.List(keys)).In(j.To).Try("leave out --partition-by, or drop the table first")
	}
	if j.Location == "" {
		return nil
	}
	given, err := j.env.Stores.Resolve(ctx, j.Location)
	if err == nil && !given.Same(s.place) {
		return diag.Usage("the table is at %s", s.place).In(j.To).Try("leave out --location, or drop the table first")
	}
	return err
}

func (s *tableSink) files() (mount.Location, *dataset.Change) { return s.place, s.Change }

func (s *tableSink) target(context.Context) (*target, error) {
	to := &target{url: s.job.To, typed: true, typedKeys: true, partitionBy: s.table.Keys().Names()}
	if !s.isNew {
		to.schema = s.table.Schema()
	} else if len(s.Data()) > 0 && s.job.mode != dataset.Overwrite {
		return nil, diag.New("the folder holds data that is in no table").In(s.place.String()).Try("crawl it first, or use --mode overwrite")
	}
	return to, nil
}

func (s *tableSink) stored(ctx context.Context) (data.Source, error) {
	if _, err := s.table.Refine(ctx); err != nil { // so that the reading cannot misfit
		return nil, err
	}
	files, err := s.table.AllFiles(ctx)
	if err != nil {
		return nil, err
	}
	return s.table.Read(ctx, files, dataset.Indexes(len(s.table.Schema())))
}

func (s *tableSink) write(ctx context.Context, rows data.Source, to *target) (int64, error) {
	ordered, err := s.define(rows.Schema(), to)
	if err != nil {
		return 0, err
	}
	return s.Write(ctx, ordered.over(rows))
}

// define gives the table the columns that are written, and returns them in its order.
func (s *tableSink) define(given data.Schema, to *target) (*view, error) {
	var columns, keys data.Schema
	for _, field := range given {
		if !slices.ContainsFunc(to.partitionBy, sameName(field.Name)) {
			columns = append(columns, field)
		}
	}
	for _, name := range to.partitionBy {
		keys = append(keys, given[given.Index(name)])
	}
	ordered := &view{t: data.StructOf(slices.Concat(columns, keys)...)}
	for _, field := range ordered.t.Fields {
		ordered.fields = append(ordered.fields, &view{path: []int{given.Index(field.Name)}})
	}
	if s.isNew || !ordered.t.Fields.Equal(s.table.Schema()) {
		def := s.table.Definition()
		def.Columns, def.PartitionKeys = extended(def.Columns, columns), extended(def.PartitionKeys, keys)
		if err := s.Redefine(def); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// extended returns the columns of a schema, with what was declared of those that it does not change.
func extended(old []catalog.Column, schema data.Schema) []catalog.Column {
	columns := catalog.ColumnsOf(schema)
	for i, column := range old {
		if t, _ := column.Stored(); t.Equal(schema[i].Type) && column.Name == schema[i].Name {
			columns[i] = column
		}
		columns[i].Comment = column.Comment
	}
	return columns
}

func (s *tableSink) publish(ctx context.Context, bookmark *commit.Bookmark, summary *Summary) error {
	summary.recordFiles(s.Written(), s.Replaced())
	if s.isNew && !s.job.DryRun {
		if err := s.ensureDatabase(ctx); err != nil {
			return err
		}
	}
	return s.Commit(ctx, bookmark)
}

func (s *tableSink) ensureDatabase(ctx context.Context) error {
	c, err := s.job.env.Catalog(ctx)
	if err != nil {
		return err
	}
	name := s.table.Definition().Database
	if _, err = c.Database(ctx, name); errors.Is(err, catalog.ErrNotFound) {
		err = c.CreateDatabase(ctx, catalog.Database{Name: name})
	}
	if errors.Is(err, catalog.ErrExists) {
		return nil
	}
	return err
}
