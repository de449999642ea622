// Package table joins the catalog to the files: it reads a table as its SerDe
// says, and changes it through the same commit as a copy.
package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"tarn/internal/catalog"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/store"
	"tarn/internal/store/mount"
)

// Lake is a catalog and the stores that its tables are in.
type Lake struct {
	// Catalog opens it when first called, so that work on plain files needs none.
	Catalog   func(context.Context) (catalog.Catalog, error)
	Stores    *mount.Resolver
	Warehouse string // the folder of managed tables; empty if the catalog is shared
	Threads   int
	Note      func(text string)
	Progress  *dataset.Progress // may be nil
}

func below(location, name string) string { return strings.TrimSuffix(location, "/") + "/" + name }

// Find looks a table up in the catalog.
func (l *Lake) Find(ctx context.Context, name catalog.Name) (catalog.Table, error) {
	c, err := l.Catalog(ctx)
	if err != nil {
		return catalog.Table{}, err
	}
	return c.Table(ctx, name)
}

// NewLocation returns an unused folder for a managed table.
func (l *Lake) NewLocation(ctx context.Context, name catalog.Name) (string, error) {
	c, err := l.Catalog(ctx)
	if err != nil {
		return "", err
	}
	database, err := c.Database(ctx, name.Database)
	if err != nil && !errors.Is(err, catalog.ErrNotFound) {
		return "", err
	}
	if database.Location == "" && l.Warehouse == "" {
		return "", diag.Usage("the table %s needs a location that others can reach", name).Try("give it one, or give one to its database")
	}
	tables, err := c.Tables(ctx, name.Database)
	if err != nil && !errors.Is(err, catalog.ErrNotFound) {
		return "", err
	}
	home := cmp.Or(database.Location, below(l.Warehouse, dataset.EscapeFolder(strings.ToLower(name.Database))+".db"))
	first := ManagedLocation(home, name)
	// A table that was renamed keeps its folder.
	for n, location := 2, first; ; n, location = n+1, fmt.Sprintf("%s-%d", first, n) {
		files, err := l.list(ctx, location)
		if err != nil || len(files) == 0 && !slices.ContainsFunc(tables, func(t catalog.Table) bool { return t.Storage.Location == location }) {
			return location, err
		}
	}
}

// ManagedLocation is the folder that a managed table gets in its database's, unless that one is taken.
func ManagedLocation(home string, name catalog.Name) string {
	return below(home, strings.ReplaceAll(dataset.EscapeFolder(strings.ToLower(name.Table)), ".", "%2E"))
}

// list returns the data files of a folder, or the one file that a location names.
func (l *Lake) list(ctx context.Context, location string) ([]dataset.File, error) {
	place, err := l.Stores.Resolve(ctx, location)
	if err != nil {
		return nil, err
	}
	files, err := dataset.List(ctx, place.Store, place.Key)
	if extension, compression := dataset.Extension(location); err == nil && len(files) == 0 && (extension != "" || compression != "") {
		files, _, err = dataset.Find(ctx, place.Store, place.Key)
	}
	return files, err
}

// Drop removes a table or view from the catalog, and then a managed table's data.
func (l *Lake) Drop(ctx context.Context, def catalog.Table) error {
	c, err := l.Catalog(ctx)
	if err != nil {
		return err
	}
	if def.Kind != catalog.Managed {
		return c.DropTable(ctx, def.Name)
	}
	t := &Table{lake: l, def: def}
	if t.options.Format, err = formatOf(def); err != nil {
		return err
	}
	change, err := t.begin(ctx, def.Storage.Location, WriteOptions{Mode: dataset.Overwrite})
	if err != nil {
		return err
	}
	defer change.Abort()
	if err := c.DropTable(ctx, def.Name); err != nil && !errors.Is(err, catalog.ErrNotFound) {
		return err
	}
	if err := change.Commit(ctx, change.Replaced(dataset.Overwrite), nil); err != nil {
		return err
	}
	change.Abort() // the lock is in the folder
	l.removeEmptyFolders(ctx, def.Storage.Location, "")
	return nil
}

// removeEmptyFolders tidies a location on disk, and then its parents that lie below a root, if there is one.
func (l *Lake) removeEmptyFolders(ctx context.Context, location, root string) {
	place, err := l.Stores.Resolve(ctx, location)
	if err != nil {
		return
	}
	disk, ok := place.Store.(store.Disk)
	if !ok {
		return
	}
	var folders []string
	_ = filepath.WalkDir(disk.Path(place.Key), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, path)
		}
		return nil
	})
	for _, folder := range slices.Backward(folders) {
		_ = syscall.Rmdir(folder) // fails unless it is empty
	}
	if parent := location[:max(strings.LastIndexByte(location, '/'), 0)]; root != "" && strings.HasPrefix(parent, below(root, "")) {
		if place, err := l.Stores.Resolve(ctx, parent); err == nil && syscall.Rmdir(disk.Path(place.Key)) == nil {
			l.removeEmptyFolders(ctx, parent, root)
		}
	}
}
