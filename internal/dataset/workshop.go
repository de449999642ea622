package dataset

import (
	"context"
	"slices"

	"tarn/internal/data"
	"tarn/internal/dataset/commit"
	"tarn/internal/diag"
	"tarn/internal/store"
)

// Workshop is a hidden folder of a destination, in which another program writes files for a Change to take.
type Workshop struct {
	Folder File // of which only the URL, the Key and the Path are set
	change *Change
	tx     *commit.Tx
}

// Workshop returns a new one, which goes when the Change ends.
func (c *Change) Workshop(ctx context.Context) (*Workshop, error) {
	tx, ok := c.tx.(*commit.Tx)
	if !ok {
		return nil, diag.Usage("no other program can write there").In(c.String())
	}
	key, err := tx.Workshop(ctx)
	return &Workshop{filesOf(c.Store, "", []store.Object{{Key: key}})[0], c, tx}, err
}

// Files lists the data files that have been written.
func (w *Workshop) Files(ctx context.Context) ([]File, error) {
	listing, err := w.change.Store.List(ctx, w.Folder.Key, store.Recursive)
	return slices.DeleteFunc(filesOf(w.change.Store, w.Folder.Key, listing.Objects), func(f File) bool { return !IsData(f.Name) }), err
}

// Take stages files in order, under the names that Write would give. Their partitions are the rows of keys.
func (w *Workshop) Take(ctx context.Context, files []File, keys data.Batch, options WriteOptions) error {
	c, first, run := w.change, 0, newRunID()
	if options.Mode != Overwrite {
		first = nextPart(c.data)
	}
	names, counts := make([]string, len(files)), map[string]int{}
	for i := range files {
		folder, mark := folderOf(options.PartitionBy, keys.Columns, i)
		names[i] = c.record(partName(folder, first+counts[folder], run+mark+options.extension()), files[i].Size).Name
		counts[folder]++
	}
	return store.Each(ctx, Indexes(len(files)), func(i int) error { return w.tx.Take(ctx, names[i], files[i].Object) })
}
