package table

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/dataset/commit"
	"tarn/internal/diag"
	"tarn/internal/store"
)

// WriteOptions say which of a table's rows are replaced.
type WriteOptions struct {
	// Mode is as for a copy. Overwrite also unregisters the partitions that get no rows.
	Mode dataset.Mode
	// Partition, if set, has a value for each key. All rows go there, and Mode applies to it alone.
	Partition []string
	// Create registers the table along with its rows. Unregistered leaves the catalog alone.
	Create, Unregistered bool
	DryRun, Bookmarked   bool
	Token                string // as in dataset.BeginOptions
}

// Writer is a change to a table that is under way. It holds the lock until Commit or Abort.
type Writer struct {
	*dataset.Change
	table   *Table
	options WriteOptions
	static  *catalog.Partition
	altered bool
}

// Begin takes the lock of the table's folder, or of one partition's.
func (t *Table) Begin(ctx context.Context, options WriteOptions) (*Writer, error) {
	if t.projection != nil {
		return nil, diag.New("%s has projected partitions, so rows written to it might not be read", t.def.Name).
			Try("set its property 'projection.enabled' to 'false' while you write")
	}
	w, location := &Writer{table: t, options: options}, t.def.Storage.Location
	if len(options.Partition) > 0 {
		p, err := t.NewPartition(options.Partition)
		if err != nil {
			return nil, err
		}
		existing, err := w.existing(ctx)
		if err != nil {
			return nil, err
		}
		if known, ok := existing[t.Identity(p.Values)]; ok {
			p = known
		}
		w.static, location = &p, p.Location
	}
	if options.Mode == dataset.OverwritePartitions && len(w.partitionBy()) == 0 {
		w.options.Mode = dataset.Overwrite
	}
	var err error
	w.Change, err = t.begin(ctx, location, w.options)
	return w, err
}

func (t *Table) begin(ctx context.Context, location string, options WriteOptions) (*dataset.Change, error) {
	place, err := t.lake.Stores.Resolve(ctx, location)
	if err != nil {
		return nil, err
	}
	if _, single, _ := dataset.Find(ctx, place.Store, place.Key); single {
		return nil, diag.New("the table %s is one file, and only a folder can be written to", t.def.Name).In(location).Try("give the table a folder")
	}
	if t.excluded != nil && options.Mode.Overwrites() {
		return nil, diag.New("overwriting %s would also remove the files that its crawl left out", t.def.Name).
			In(location).Try("move those away, and crawl again without --exclude")
	}
	change, err := dataset.Destination{Store: place.Store, Key: place.Key}.Begin(ctx, dataset.BeginOptions{
		DryRun: options.DryRun, Bookmarked: options.Bookmarked, Token: options.Token, Note: t.lake.Note,
	})
	if err != nil {
		return nil, err
	}
	switch {
	case options.Mode.Overwrites() && t.owns(location) && !t.options.Format.IsTyped():
		err = dataset.RequireFormat(ctx, change.Data(), t.options.Format) // text is loaded under any name
	case options.Mode.Overwrites():
		err = change.RequireOnly(ctx, t.options.Format, !options.Unregistered)
	case options.Mode == dataset.ErrorIfExists && !options.Bookmarked:
		err = change.RequireEmpty()
	}
	if err != nil {
		change.Abort()
		return nil, err
	}
	return change, nil
}

// owns reports whether a location is a managed table's folder, or lies in it.
func (t *Table) owns(location string) bool {
	return t.def.Kind == catalog.Managed && strings.HasPrefix(below(location, ""), below(t.def.Storage.Location, ""))
}

// Redefine gives the table other columns, which are recorded when the change is committed.
func (w *Writer) Redefine(def catalog.Table) (err error) {
	w.table, err = w.table.lake.Open(def, Options{})
	w.altered = true
	return err
}

// existing returns the registered partitions by their identity.
func (w *Writer) existing(ctx context.Context) (map[string]catalog.Partition, error) {
	t, existing := w.table, map[string]catalog.Partition{}
	if w.options.Create || w.options.Unregistered || len(t.keys) == 0 {
		return existing, nil
	}
	c, err := t.lake.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	partitions, err := c.Partitions(ctx, t.def.Name)
	for _, p := range partitions {
		existing[t.Identity(p.Values)] = p
	}
	return existing, err
}

func (w *Writer) partitionBy() []string {
	if w.static != nil {
		return nil
	}
	return w.table.keys.Names()
}

// Write stages rows that have the table's columns and then its keys, which are
// ignored and may be left out if the options name a partition.
func (w *Writer) Write(ctx context.Context, rows data.Source) (int64, error) {
	t := w.table
	if !t.spellsAsTarn() {
		return 0, diag.New("tarn can read %s, but cannot write its kind of text", t.def.Name).Try("write to a table stored as Parquet")
	}
	schema, options := w.Layout()
	var err error
	if options.Output, err = t.outputNow(ctx); err != nil {
		return 0, err
	}
	check := t.newValueCheck()
	rows = data.Convert(rows, schema, func() data.Converter {
		return func(batch data.Batch) (data.Batch, error) {
			return data.Batch{Rows: batch.Rows, Columns: batch.Columns[:len(schema)]}, check(batch)
		}
	})
	return w.Change.Write(ctx, rows, options)
}

// Add stages files as they are, in the table's folder or the partition that the options name.
func (w *Writer) Add(ctx context.Context, files []dataset.File) error {
	if len(w.partitionBy()) > 0 {
		return diag.New("%s is partitioned", w.table.def.Name).Try("name the partition, with a value for each of %s", diag.List(w.partitionBy()))
	}
	if err := dataset.RequireFormat(ctx, files, w.table.options.Format); err != nil {
		return err
	}
	name := w.Namer()
	for _, f := range files {
		out, err := w.Create(ctx, name(f))
		if err != nil {
			return err
		}
		if err := errors.Join(f.CopyTo(ctx, out), out.Close()); err != nil {
			return err
		}
	}
	return nil
}

// Replaced returns the files that Commit removes.
func (w *Writer) Replaced() []dataset.File { return w.Change.Replaced(w.options.Mode) }

// Commit publishes what was staged. New partitions are registered before that and
// emptied ones dropped after it, so a failure between leaves at most an empty partition.
func (w *Writer) Commit(ctx context.Context, bookmark *commit.Bookmark) error {
	t := w.table
	if w.options.Unregistered || w.options.DryRun {
		return w.Change.Commit(ctx, w.Replaced(), bookmark)
	}
	added, emptied, err := w.partitionChanges(ctx)
	if err != nil {
		return err
	}
	c, err := t.lake.Catalog(ctx)
	if err == nil && w.options.Create {
		err = c.CreateTable(ctx, t.def)
	} else if err == nil && w.altered {
		err = c.UpdateTable(ctx, t.def)
	}
	if err != nil {
		return err
	}
	if len(added) > 0 {
		err = c.PutPartitions(ctx, t.def.Name, added)
	}
	if err == nil {
		err = w.Change.Commit(ctx, w.Replaced(), bookmark)
	}
	if failure, ok := errors.AsType[*commit.Error](err); err != nil && w.options.Create && (!ok || failure.Outcome == commit.OldStands) {
		return errors.Join(err, c.DropTable(context.WithoutCancel(ctx), t.def.Name))
	}
	if err == nil && len(emptied) > 0 {
		err = c.DropPartitions(ctx, t.def.Name, emptied)
	}
	t.values = nil
	return err
}

func (w *Writer) partitionChanges(ctx context.Context) (added, emptied []catalog.Partition, err error) {
	t := w.table
	existing, err := w.existing(ctx)
	if err != nil || len(t.keys) == 0 {
		return nil, nil, err
	}
	var names []string
	for _, file := range w.Written() {
		names = append(names, file.Name)
	}
	written, _ := t.partitionsOf(names)
	if w.static != nil {
		written = []catalog.Partition{*w.static}
	}
	owners := map[string]catalog.Partition{}
	for _, p := range existing {
		owners[below(p.Location, "")] = p
	}
	for _, p := range written {
		known, ok := existing[t.Identity(p.Values)]
		if other, taken := owners[below(p.Location, "")]; taken && !ok && (w.static != nil || w.options.Mode != dataset.Overwrite) {
			return nil, nil, diag.New("the folder for the partition %s holds the partition %s of %s", diag.List(p.Values), diag.List(other.Values), t.def.Name).
				In(p.Location).Try("add the new partition first, with a location of its own")
		}
		if delete(existing, t.Identity(p.Values)); !ok {
			added = append(added, p)
		} else if below(known.Location, "") != below(p.Location, "") && w.options.Mode == dataset.Overwrite {
			if added = append(added, p); !slices.Equal(known.Values, p.Values) {
				emptied = append(emptied, known)
			}
		} else if below(known.Location, "") != below(p.Location, "") {
			return nil, nil, fmt.Errorf("table %s: %w", t.def.Name, diag.New("the partition %s is not in its usual folder", diag.List(p.Values)).
				In(known.Location).Try("write to it alone, with a value for each key in PARTITION (…)"))
		}
	}
	if w.options.Mode == dataset.Overwrite && w.static == nil {
		for _, p := range existing {
			emptied = append(emptied, p)
		}
	}
	return added, emptied, nil
}

// Empty removes the files of some partitions, or of the whole table if there are none. It leaves the catalog alone.
func (t *Table) Empty(ctx context.Context, partitions ...catalog.Partition) error {
	if len(partitions) == 0 {
		registered, err := t.registered(ctx)
		if err != nil {
			return err
		}
		for _, p := range registered {
			if !t.pick(&p, nil) {
				partitions = append(partitions, p.Partition)
			}
		}
		partitions = append(partitions, catalog.Partition{Location: t.def.Storage.Location})
	}
	t.values = nil
	for _, p := range partitions {
		change, err := t.begin(ctx, p.Location, WriteOptions{Mode: dataset.Overwrite})
		if err != nil {
			return err
		}
		err = change.Commit(ctx, change.Replaced(dataset.Overwrite), nil)
		if change.Abort(); err != nil {
			return err
		}
		if len(p.Values) > 0 {
			t.lake.removeEmptyFolders(ctx, p.Location, t.def.Storage.Location)
		}
	}
	return nil
}

// Remove deletes files that were moved into a table.
func (l *Lake) Remove(ctx context.Context, files []dataset.File) error {
	for _, f := range files {
		place, err := l.Stores.Resolve(ctx, f.URL)
		if err == nil {
			err = place.Store.Delete(ctx, f.Object, store.Dir(f.Key))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
