// Package dataset treats files as a table: it finds them, reads them as one
// Source with exact types, and writes a file or a folder of parts as a Sink.
package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"tarn/internal/dataset/commit"
	"tarn/internal/diag"
	"tarn/internal/store"
)

// File is one file of a dataset.
type File struct {
	store.Object
	URL  string // as the user would spell it
	Name string // below the dataset's folder
	Path string // if the file is on this machine and is all of what is there
	// Partition is its row of ReadOptions.Partitions.
	Partition int
	// Open reads length bytes from offset.
	Open func(ctx context.Context, offset, length int64) (io.ReadCloser, error)
}

// Version is an ETag for caches. On disk it also changes when a file is replaced by one of the
// same size and time, as cp -p and tar do it; but unlike the ETag, it may change for less.
func (f File) Version() string {
	var info unix.Stat_t
	if f.Path == "" || unix.Stat(f.Path, &info) != nil {
		return f.ETag
	}
	return fmt.Sprint(f.ETag, " ", info.Ino, " ", info.Ctim.Nano())
}

func filesOf(st store.Reader, dir string, objects []store.Object) []File {
	files := make([]File, len(objects))
	for i, object := range objects {
		name, _ := store.Rel(dir, object.Key)
		files[i] = File{Object: object, URL: st.URL(object.Key), Name: name, Open: func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
			return st.Open(ctx, object, offset, length)
		}}
		if disk, ok := st.(store.Disk); ok {
			files[i].Path = disk.Path(object.Key)
		}
	}
	return files
}

// Find returns the data files of the folder at key, in the order of their names;
// or the file at key, in which case single is set.
func Find(ctx context.Context, st store.Store, key string) (files []File, single bool, err error) {
	// Both are looked for at once, since each takes several round trips.
	var listing errgroup.Group
	listing.Go(func() (err error) { files, err = List(ctx, st, key); return err })
	object, err := commit.Stat(ctx, st, key)
	listErr := listing.Wait()
	switch {
	case err == nil:
		return filesOf(st, store.Dir(key), []store.Object{object}), true, nil
	case errors.Is(err, fs.ErrNotExist):
		return files, false, listErr
	}
	return nil, false, err
}

// List returns the data files of the folder at key, in the order of their names.
func List(ctx context.Context, st store.Store, key string) ([]File, error) {
	objects, err := commit.List(ctx, st, key)
	if err != nil {
		return nil, err
	}
	return dataFiles(filesOf(st, key, objects))
}

// Glob returns the data files below dir that match a pattern, or lie in a folder that does.
func Glob(ctx context.Context, st store.Store, dir, pattern string) ([]File, error) {
	files, err := GlobAll(ctx, st, dir, pattern)
	if err != nil {
		return nil, err
	}
	return dataFiles(files)
}

// GlobAll is Glob with the files that are not data.
func GlobAll(ctx context.Context, st store.Store, dir, pattern string) ([]File, error) {
	if _, err := path.Match(pattern, ""); err != nil {
		return nil, diag.Usage("the glob is malformed").In(st.URL(store.Join(dir, pattern)))
	}
	segments := strings.Split(strings.TrimSuffix(pattern, "/"), "/")
	var objects []store.Object
	var err error
	if len(segments) > 1 || segments[0] == "**" {
		objects, err = commit.List(ctx, st, dir)
	} else {
		objects, err = listMatchingFolders(ctx, st, dir, segments[0])
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(filesOf(st, dir, objects), func(f File) bool {
		return !matches(segments, strings.Split(f.Name, "/"))
	}), nil
}

// listMatchingFolders lists dir, and goes below it only if a folder there matches.
func listMatchingFolders(ctx context.Context, st store.Store, dir, pattern string) ([]store.Object, error) {
	level, err := commit.ListLevel(ctx, st, dir)
	if slices.ContainsFunc(level.Folders, func(folder string) bool { return matches([]string{pattern}, []string{store.Base(folder)}) }) {
		return commit.List(ctx, st, dir)
	}
	return level.Objects, err
}

func matches(pattern, name []string) bool {
	switch {
	case len(pattern) == 0:
		return true
	case len(name) == 0:
		return false
	case pattern[0] == "**":
		return matches(pattern[1:], name) || matches(pattern, name[1:])
	}
	matched, _ := path.Match(pattern[0], name[0])
	return (matched || pattern[0] == name[0]) && matches(pattern[1:], name[1:])
}

// tableLogs are the folders that say which of a table's files are current.
var tableLogs = map[string]string{"_delta_log": "Delta Lake", ".hoodie": "Hudi"}

// dataFiles leaves out the files that are not data.
func dataFiles(files []File) ([]File, error) {
	var kept []File
	for _, f := range files {
		if top, _, nested := strings.Cut(f.Name, "/"); nested && tableLogs[top] != "" {
			return nil, diag.New("the folder is a %s table, whose files do not all hold current rows", tableLogs[top]).
				In(strings.TrimSuffix(f.URL, "/"+f.Name)).Try("export it to plain Parquet first")
		}
		if top, _, nested := strings.Cut(f.Name, "/"); nested && isTransactional(top) {
			return nil, f.refuseTransactional()
		}
		if IsData(f.Name) {
			kept = append(kept, f)
		}
	}
	return kept, nil
}

// isTransactional reports whether a folder is named as those in which Hive keeps the
// changes to a table, as in base_0000007, delta_0000008_0000008_0000 or delete_delta_0000009_0000009.
func isTransactional(folder string) bool {
	kind, rest, _ := strings.Cut(strings.TrimPrefix(folder, "delete_"), "_")
	first, rest, _ := strings.Cut(rest, "_")
	isPadded := len(first) == 7 && strings.Trim(first, "0123456789") == "" && strings.Trim(rest, "0123456789_v") == ""
	return isPadded && (kind == "base" || kind == "delta" && rest != "")
}

// refuseTransactional returns an error if the file lies in such a folder, at any depth.
func (f File) refuseTransactional() error {
	for folder := range strings.SplitSeq(path.Dir(f.Name), "/") {
		if isTransactional(folder) {
			return diag.New("the folder %s is part of one of Hive's transactional (ACID) tables, which are not supported", diag.Quote(folder)).
				In(f.URL).Try("have Hive copy the table into an external one first")
		}
	}
	return nil
}

// IsData reports whether a file with this name below a dataset's folder belongs to the table.
func IsData(name string) bool {
	segments := strings.Split(name, "/")
	for i, segment := range segments {
		isPartition := i < len(segments)-1 && strings.Contains(segment, "=")
		if !isPartition && (strings.HasPrefix(segment, "_") || strings.HasPrefix(segment, ".")) {
			return false
		}
	}
	return !strings.EqualFold(path.Ext(name), ".done") && !strings.HasSuffix(name, "_$folder$") // EMR's mark of a folder
}
