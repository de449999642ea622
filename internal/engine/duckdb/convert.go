package duckdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/format/codec"
	"tarn/internal/format/parquet"
)

// A run ends once it has this many bytes or files, which bounds what a changed file costs.
const (
	runBytes = 128 << 20
	runFiles = 512
)

// run is consecutive files that become one entry of the cache. That lies on the shelf of
// its first file, so files that are added later make a run of their own.
type run struct {
	files []dataset.File
	ids   []string
	bytes int64
	path  string
}

// runName tells how many files an entry holds, and which.
func runName(ids []string) string { return fmt.Sprintf("%d-%s", len(ids), digest(ids)) }

// convert returns Parquet files that have the wanted columns of other files: one for each, if the scan names them.
func (s *scan) convert(ctx context.Context, files []dataset.File) (paths []string, err error) {
	if len(files) == 0 || s.hasEnough() {
		return nil, nil
	}
	if s.Limit > 0 {
		return s.convertHeads(ctx, files)
	}
	key, err := s.table.Key(ctx)
	if err != nil {
		return nil, err
	}
	runs := s.findRuns(key, files)
	threads := s.engine.options.Threads
	group, stopped := errgroup.WithContext(ctx)
	workers := semaphore.NewWeighted(int64(threads))
	for _, r := range runs {
		share := min(threads, r.parts())
		if r.path == "" && workers.Acquire(stopped, int64(share)) == nil {
			group.Go(func() (err error) {
				defer workers.Release(int64(share))
				if r.path, err = s.write(stopped, r.files, share); err == nil {
					s.keep(r.path, r.ids[0], entryName{runName(r.ids), columnSet(s.Columns)}, r.files...)
				}
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, r := range runs {
		paths = append(paths, r.path)
	}
	for _, f := range files {
		s.Scanned += s.bytesNeeded(ctx, f)
	}
	return paths, context.Cause(ctx)
}

// findRuns cuts files into the runs that the cache has, and new ones between them.
func (s *scan) findRuns(tableKey string, files []dataset.File) (runs []*run) {
	ids, table := make([]string, len(files)), digest(tableKey, s.table.Schema().String())
	for i, f := range files {
		ids[i] = digest(table, identity(f), s.keysOf(f.Partition))
	}
	columns, open, most := columnSet(s.Columns), (*run)(nil), runFiles
	if s.NamesFiles {
		most = 1
	}
	for i := 0; i < len(files); i++ {
		var count int
		if path, ok := s.cached(ids[i], columns, func(rows string) bool {
			number, _, _ := strings.Cut(rows, "-")
			count, _ = strconv.Atoi(number)
			return 0 < count && count <= min(most, len(ids)-i) && rows == runName(ids[i:i+count])
		}); ok {
			runs, open = append(runs, &run{path: path}), nil
			i += count - 1
			continue
		}
		if open == nil || open.bytes+files[i].Size > runBytes || len(open.files) == most {
			open = &run{}
			runs = append(runs, open)
		}
		open.files, open.ids, open.bytes = append(open.files, files[i]), append(open.ids, ids[i]), open.bytes+files[i].Size
	}
	return runs
}

// keysOf encodes the values of a partition.
func (s *scan) keysOf(partition int) string {
	var packed []byte
	for _, all := range s.partitions.Columns {
		key := data.NewColumn(all.Type)
		key.AppendRange(all, partition, partition+1)
		packed = key.Pack(packed)
	}
	return string(packed)
}

// parts is about how many workers a run can keep busy. A compressed file cannot be cut.
func (r *run) parts() (n int) {
	const splitBytes = 8 << 20
	for _, f := range r.files {
		if _, compression := dataset.Extension(f.Name); compression == codec.None {
			n += int(f.Size / splitBytes)
		}
	}
	return n + len(r.files)
}

// bytesNeeded is what a file that is converted adds to the bytes scanned.
func (s *scan) bytesNeeded(ctx context.Context, f dataset.File) int64 {
	if !s.table.IsParquet() {
		return f.Size
	}
	tail, _ := s.tailOf(ctx, f)
	outline, err := parquet.NewOutline(tail, f.Size)
	if err != nil {
		return f.Size
	}
	var places []int
	for place, stored := range outline.Columns {
		for _, column := range s.Columns {
			if strings.EqualFold(stored.Name, s.Relation.Columns[column].Name) {
				places = append(places, place)
			}
		}
	}
	return outline.Cut(places, 0).Bytes
}

// convertHeads converts only as many rows as the limit asks for, and does not cache them.
func (s *scan) convertHeads(ctx context.Context, files []dataset.File) (paths []string, err error) {
	together := len(files)
	if s.NamesFiles {
		together = 1
	}
	for some := range slices.Chunk(files, together) {
		path, err := s.convertHead(ctx, some)
		if paths = append(paths, path); err != nil || s.hasEnough() {
			return paths, err
		}
	}
	return paths, nil
}

func (s *scan) convertHead(ctx context.Context, files []dataset.File) (string, error) {
	const manyRows = 100_000
	var read atomic.Int64
	counted := make([]dataset.File, len(files))
	for i, f := range files {
		counted[i] = f.Counting(&read)
	}
	threads := 1
	if s.Limit > manyRows {
		threads = s.engine.options.Threads
	}
	path, err := s.write(ctx, counted, threads)
	var size int64
	for _, f := range files {
		size += f.Size
	}
	s.Scanned += min(read.Load(), size) // the head of a file may be read twice
	return path, err
}

func (s *scan) write(ctx context.Context, files []dataset.File, threads int) (path string, err error) {
	source, err := s.table.Read(ctx, files, s.Columns)
	if err != nil {
		return "", err
	}
	return s.lease.Write(func(file *os.File) error {
		sink := newParquetSink(file, s.wanted, source.Schema(), max(s.Limit-s.taken, 0))
		if _, err := data.Transfer(ctx, source, sink, threads); err != nil && !errors.Is(err, errEnough) {
			return err
		}
		if s.Limit > 0 { // and so this is the only writer
			s.taken += sink.rows
		}
		return sink.file.Close()
	})
}
