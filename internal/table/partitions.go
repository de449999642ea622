package table

import (
	"context"
	"slices"
	"sort"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/store"
)

type partition struct {
	catalog.Partition
	files         []dataset.File
	listed, given bool
}

// Partitions returns the values of the keys, with a row for each partition. A table with no keys has one.
func (t *Table) Partitions(ctx context.Context) (data.Batch, error) {
	if t.values == nil {
		find := t.registered
		if t.projection != nil {
			find = t.projected
		}
		found, err := find(ctx)
		if err != nil {
			return data.Batch{}, err
		}
		if err := t.takePartitions(ctx, found); err != nil {
			return data.Batch{}, err
		}
	}
	return *t.values, nil
}

func (t *Table) registered(ctx context.Context) ([]partition, error) {
	if len(t.keys) == 0 {
		return []partition{{Partition: catalog.Partition{Location: t.def.Storage.Location}}}, nil
	}
	c, err := t.lake.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	partitions, err := c.Partitions(ctx, t.def.Name)
	if err == nil && len(partitions) == 0 && t.def.Kind == catalog.External && !t.def.IsInferred() {
		t.lake.Note(t.def.String() + " has no partitions; MSCK REPAIR TABLE adds those that its folders hold")
	}
	found := make([]partition, len(partitions))
	for i, p := range partitions {
		found[i].Partition = p
	}
	return found, err
}

func (t *Table) takePartitions(ctx context.Context, found []partition) error {
	values := data.NewBatch(t.keys)
	t.partitions = nil
	for _, whole := range found {
		parts, err := t.tellEmptyFromNull(ctx, whole)
		if err != nil {
			return err
		}
		for _, p := range parts {
			if err := t.appendValues(&values, p.Values); err != nil {
				return err.In(p.Location)
			}
		}
		t.partitions = append(t.partitions, parts...)
	}
	t.values = &values
	return nil
}

// tellEmptyFromNull splits a partition whose folder stands for both, as a copy marks
// them. In a table that SQL declared both are null, as they are to Hive.
func (t *Table) tellEmptyFromNull(ctx context.Context, whole partition) (parts []partition, err error) {
	if t.inPlace == nil && !t.def.IsInferred() || !slices.Contains(whole.Values, catalog.NullValue) {
		return []partition{whole}, nil
	}
	if !whole.listed {
		if whole.files, err = t.lake.list(ctx, whole.Location); err != nil {
			return nil, err
		}
	}
	for _, f := range whole.files {
		values := slices.Clone(whole.Values)
		for i := range values {
			if dataset.HoldsEmpty(f.Name, len(values)-i) {
				values[i] = ""
			}
		}
		at := slices.IndexFunc(parts, func(p partition) bool { return slices.Equal(p.Values, values) })
		if at < 0 {
			at, parts = len(parts), append(parts, partition{Partition: catalog.Partition{Values: values, Location: whole.Location}, listed: true})
		}
		parts[at].files = append(parts[at].files, f)
	}
	return parts, nil
}

func (t *Table) appendValues(batch *data.Batch, values []string) *diag.Error {
	if len(values) != len(t.keys) {
		return diag.New("a partition has %s for %s", diag.Count(len(values), "value"), diag.Count(len(t.keys), "key"))
	}
	for i, text := range values {
		if err := AppendKey(batch.Columns[i], t.keys[i].Name, text); err != nil && !t.lenient {
			return err.Try("drop the partition, or change the key's type")
		}
	}
	batch.Rows++
	return nil
}

// AppendKey adds to a column the value of a key as a partition records it, or a null if that does not fit.
func AppendKey(c *data.Column, name, text string) *diag.Error {
	parser := value.Parser{Observer: value.Observer{Options: value.Options{Mark: '.'}}}
	if text == catalog.NullValue {
		c.AppendNulls(1)
	} else if outcome := parser.ParseOne(c, value.Literal(c.Type), []byte(text)); outcome != value.Fits {
		return outcome.Error([]byte(text), c.Type).At(diag.Place{Column: name})
	}
	return nil
}

// Identity is the same for all spellings of one partition's values, such as 01 and 1.
func (t *Table) Identity(values []string) string {
	row := data.NewBatch(t.keys)
	if t.appendValues(&row, values) != nil {
		return strings.Join(values, "\x00")
	}
	return string(value.AppendJSON(nil, &data.Column{Type: data.StructOf(t.keys...), Children: row.Columns}, 0))
}

// Files returns those of some partitions, given by their rows in Partitions.
func (t *Table) Files(ctx context.Context, partitions []int) ([]dataset.File, error) {
	if _, err := t.Partitions(ctx); err != nil {
		return nil, err
	}
	var unlisted []*partition
	for _, i := range partitions {
		if !t.partitions[i].listed {
			unlisted = append(unlisted, &t.partitions[i])
		}
	}
	// One listing of the whole table is quicker than many, and sees each commit whole.
	const listingsWorthOne = 20
	if len(unlisted) > 1 && len(unlisted)*listingsWorthOne >= len(t.partitions) {
		all, err := t.lake.list(ctx, t.def.Storage.Location)
		if err != nil {
			return nil, err
		}
		unlisted = slices.DeleteFunc(unlisted, func(p *partition) bool { return t.pick(p, all) })
	}
	err := store.Each(ctx, unlisted, func(p *partition) (err error) {
		p.files, err = t.lake.list(ctx, p.Location)
		p.listed = err == nil
		return err
	})
	return t.give(partitions), err
}

func (t *Table) give(partitions []int) (files []dataset.File) {
	for _, i := range partitions {
		t.partitions[i].given = true
		for _, f := range t.partitions[i].files {
			// Failed tasks of Hive's leave files of no bytes, which it and Spark pass over.
			if f.Partition = i; !t.excluded.Match(f.URL) && (f.Size > 0 || !t.options.Format.IsTyped()) {
				files = append(files, f)
			}
		}
	}
	return files
}

// FilesGiven returns all that Files has.
func (t *Table) FilesGiven() []dataset.File {
	return t.give(slices.DeleteFunc(dataset.Indexes(len(t.partitions)), func(i int) bool { return !t.partitions[i].given }))
}

// pick gives a partition its share of all the table's files, if its folder is among them.
func (t *Table) pick(p *partition, all []dataset.File) bool {
	prefix, inside := strings.CutPrefix(below(p.Location, ""), below(t.def.Storage.Location, ""))
	if !inside || !dataset.IsData(prefix+"x") {
		return false
	}
	rest := all[sort.Search(len(all), func(i int) bool { return all[i].Name >= prefix }):]
	p.files, p.listed = rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].Name, prefix) })], true
	return true
}

// Location returns the folder of a partition, given by its row in Partitions.
func (t *Table) Location(partition int) string { return t.partitions[partition].Location }

// AllFiles returns the files of every partition.
func (t *Table) AllFiles(ctx context.Context) ([]dataset.File, error) {
	values, err := t.Partitions(ctx)
	if err != nil {
		return nil, err
	}
	return t.Files(ctx, dataset.Indexes(values.Rows))
}

// Discover returns the partitions that the table's key=value folders hold, whether or not they are registered.
func (t *Table) Discover(ctx context.Context) ([]catalog.Partition, error) {
	files, err := t.lake.list(ctx, t.def.Storage.Location)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Name
	}
	found, strays := t.partitionsOf(names)
	if strays != nil {
		t.lake.Note("these files are in no folder named by " + diag.List(t.keys.Names()) + ", and so in no partition: " + diag.List(strays))
	}
	scratch := data.NewBatch(t.keys)
	for _, p := range found {
		if err := t.appendValues(&scratch, p.Values); err != nil {
			return nil, err.In(p.Location).Try("move the folder away, or change the key's type")
		}
	}
	return found, nil
}

// partitionsOf returns the partitions that files below the table's folder are in, and the files that are in none.
func (t *Table) partitionsOf(names []string) (found []catalog.Partition, strays []string) {
	keys, seen := t.keys.Names(), map[string]bool{}
	for _, name := range names {
		values, folder, ok := dataset.PartitionOf(name, keys)
		if !ok {
			strays = append(strays, name)
		} else if !seen[folder] {
			seen[folder], found = true, append(found, catalog.Partition{Values: values, Location: below(t.def.Storage.Location, folder)})
		}
	}
	return found, strays
}

// NewPartition returns the partition with these values, in the folder where Hive would put it.
func (t *Table) NewPartition(values []string) (catalog.Partition, error) {
	values = slices.Clone(values)
	for i, text := range values {
		if text == "" {
			values[i] = catalog.NullValue
		}
	}
	scratch := data.NewBatch(t.keys)
	if err := t.appendValues(&scratch, values); err != nil {
		return catalog.Partition{}, err.Try("give a value of the key's type")
	}
	return catalog.Partition{Values: values, Location: below(t.def.Storage.Location, dataset.PartitionFolder(t.keys.Names(), values))}, nil
}
