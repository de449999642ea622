package duckdb

import (
	"context"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/duck/syntax"
	"tarn/internal/format/parquet"
	"tarn/internal/store"
)

// maxLayouts bounds the readings of one scan. Files of further layouts are converted.
const maxLayouts = 64

// directFile is a Parquet file whose pages DuckDB reads as they are. Given files of
// different schemas it would round values in silence, so those of a layout go together.
type directFile struct {
	dataset.File
	outline *parquet.Outline
	tail    []byte // of a remote file
	places  []int  // in the file, of each of the scan's columns; -1 for a partition key and for one that it lacks
	layout  string
	cut     parquet.Cut
	local   string
}

// readDirectly returns a query for each layout of files, and the files that are left to be converted.
func (s *scan) readDirectly(ctx context.Context, files []dataset.File) (queries []string, rest []dataset.File, err error) {
	var layouts [][]*directFile
	wave := len(files)
	if s.Limit > 0 {
		wave = 1
	}
	for ; len(files) > 0 && !s.hasEnough(); wave *= 2 {
		wave = min(wave, len(files))
		inspected := make([]*directFile, wave)
		if err := store.Each(ctx, dataset.Indexes(wave), func(i int) (err error) {
			inspected[i], err = s.inspect(ctx, files[i])
			return err
		}); err != nil {
			return nil, nil, err
		}
		for i, f := range inspected {
			if !s.hasEnough() && (f == nil || !s.take(f, &layouts)) {
				rest = append(rest, files[i])
			}
		}
		files = files[wave:]
	}
	if err := s.localize(ctx, slices.Concat(layouts...)); err != nil {
		return nil, nil, err
	}
	queries = make([]string, len(layouts))
	for i, alike := range layouts {
		if queries[i], err = s.selectDirectly(ctx, alike); err != nil {
			return nil, nil, err
		}
	}
	return queries, rest, nil
}

// inspect returns nil for a file that leaves any doubt. Table.Read then converts it, or says what is wrong.
func (s *scan) inspect(ctx context.Context, file dataset.File) (*directFile, error) {
	if strings.Contains(file.Path, `\`) || !utf8.ValidString(file.Path) {
		return nil, nil
	}
	f := &directFile{File: file}
	tail, err := s.tailOf(ctx, file)
	if err == nil {
		f.outline, err = parquet.NewOutline(tail, file.Size)
	}
	if err != nil {
		return nil, context.Cause(ctx)
	}
	if file.Path == "" {
		f.tail = tail
	}
	byName := make(map[string]int, len(f.outline.Columns))
	for place, column := range f.outline.Columns {
		byName[data.Fold(column.Name)] = place
	}
	_, hidesIndex := byName["file_index"]
	if hidesIndex && s.NamesFiles {
		return nil, nil
	}
	var layout strings.Builder
	for i, column := range s.Columns {
		place, found := byName[data.Fold(s.Relation.Columns[column].Name)]
		switch isKey := column >= s.firstKey; {
		case isKey && (found || hidesIndex):
			return nil, nil
		case !found:
			place = -1
		case f.outline.Columns[place].Layout == "" || !castsExactly(f.outline.Columns[place].Type, s.wanted[i].Type):
			return nil, nil
		default:
			layout.WriteString(f.outline.Columns[place].Layout)
		}
		layout.WriteByte('\n')
		f.places = append(f.places, place)
	}
	f.layout = layout.String()
	return f, nil
}

// castsExactly reports whether DuckDB's cast keeps every value that a type can have.
func castsExactly(from, to data.Type) bool {
	switch {
	case from.Kind.IsNested():
		return from.Kind == to.Kind && slices.EqualFunc(from.Fields, to.Fields, func(a, b data.Field) bool {
			return data.Fold(a.Name) == data.Fold(b.Name) && castsExactly(a.Type, b.Type)
		})
	case from.Kind.IsInteger() && to.Kind == data.Double:
		return from.Kind != data.BigInt
	case isExactNumber(from) && isExactNumber(to):
		widest, ok := data.Widest([]data.Type{from, to})
		return ok && widest.Equal(to)
	}
	from.Zoned = false
	return from.Equal(to)
}

func isExactNumber(t data.Type) bool { return t.Kind.IsInteger() || t.Kind == data.Decimal }

// take adds as much of a file as the scan needs to those of its layout, unless there are too many layouts.
func (s *scan) take(f *directFile, layouts *[][]*directFile) bool {
	present := slices.DeleteFunc(slices.Clone(f.places), func(place int) bool { return place < 0 })
	if f.cut = f.outline.Cut(present, max(s.Limit-s.taken, 0)); f.cut.Rows == 0 {
		return true
	}
	at := slices.IndexFunc(*layouts, func(alike []*directFile) bool { return alike[0].layout == f.layout })
	switch {
	case at >= 0:
		(*layouts)[at] = append((*layouts)[at], f)
	case len(*layouts) < maxLayouts:
		*layouts = append(*layouts, []*directFile{f})
	default:
		return false
	}
	s.taken += f.cut.Rows
	s.Scanned += f.cut.Bytes
	s.direct = append(s.direct, f.File)
	return true
}

func (s *scan) selectDirectly(ctx context.Context, alike []*directFile) (_ string, err error) {
	paths, partitions, files := make([]string, len(alike)), make([]int, len(alike)), make([]dataset.File, len(alike))
	for i, f := range alike {
		paths[i], partitions[i], files[i] = f.local, f.Partition, f.File
		s.urls[f.local] = f.URL
	}
	var keys []string
	if n := len(s.Columns); n > 0 && s.Columns[n-1] >= s.firstKey {
		if keys, err = s.keyValues(ctx, partitions); err != nil {
			return "", err
		}
	}
	items := make([]string, len(s.Columns))
	for i, place := range alike[0].places {
		value := "NULL"
		if place >= 0 {
			stored := alike[0].outline.Columns[place]
			if value = "f." + syntax.Name(stored.Name); stored.Type.Zoned {
				value = "make_timestamp(epoch_us(" + value + "))" // a cast would consult a calendar
			}
		} else if key := s.Columns[i] - s.firstKey; key >= 0 {
			value = keys[key]
		}
		items[i] = castSQL(value, s.wanted[i].Type) + " AS " + s.wanted[i].Name
	}
	return selectFrom(s.withFile(items, files), s.readParquet(paths)+" f"), nil
}

// checkUnchanged fails if a file that DuckDB opened by its path is no longer the one that was inspected.
func (s *scan) checkUnchanged(ctx context.Context) error {
	return store.Each(ctx, s.direct, func(f dataset.File) error {
		if f.Path == "" {
			return nil
		}
		return copyRange(ctx, io.Discard, f, parquet.Range{Start: f.Size - 1, Size: 1})
	})
}

// findDamage has tarn's own reader go over the pages that DuckDB was given.
func (s *scan) findDamage(ctx context.Context) error {
	if len(s.direct) == 0 {
		return nil
	}
	rows, err := s.table.Read(ctx, s.direct, s.Columns)
	if err == nil {
		_, err = data.Drain(ctx, rows, s.engine.options.Threads)
	}
	return err
}
