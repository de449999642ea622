package duckdb

import (
	"context"
	"os"
	"slices"

	"tarn/internal/dataset"
	"tarn/internal/format"
	"tarn/internal/format/parquet"
)

// RowsRead is how many rows of a table the query was given. Readings of the same files count as one.
func (r *Result) RowsRead(ctx context.Context, of Table) (total int64, _ error) {
	for i, s := range r.scans {
		if s.table != of || slices.ContainsFunc(r.scans[:i], s.repeats) {
			continue
		}
		rows, err := s.rows(ctx)
		if err != nil {
			return 0, err
		}
		total += rows
	}
	return total, nil
}

func (s *scan) repeats(other *scan) bool {
	return s.table == other.table && s.Limit == other.Limit && slices.EqualFunc(s.listed, other.listed, func(a, b dataset.File) bool { return a.URL == b.URL })
}

// rows goes by the footers of converted files, since those from the cache were not counted on their way.
func (s *scan) rows(ctx context.Context) (int64, error) {
	if s.Limit > 0 {
		return s.taken, nil
	}
	rows := s.taken
	for _, path := range s.converted {
		n, err := rowsIn(ctx, path)
		if err != nil {
			return 0, err
		}
		rows += n
	}
	return rows, nil
}

func rowsIn(ctx context.Context, path string) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	return parquet.CountRows(ctx, format.Input{Name: path, Size: info.Size(), Open: format.Ranges(file)})
}
