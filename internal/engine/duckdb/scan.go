package duckdb

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/duck/syntax"
	"tarn/internal/sql/bind"
)

// Table is what the Handle of a bind.Relation must be.
type Table interface {
	// Schema is the declared columns, partition keys last.
	Schema() data.Schema
	// Partitions has a column for each key and a row for each partition. A table that is
	// not partitioned has one row.
	Partitions(ctx context.Context) (data.Batch, error)
	// Files lists the files of some partitions, in order.
	Files(ctx context.Context, partitions []int) ([]dataset.File, error)
	IsParquet() bool
	// Read gives some columns of files, partition keys too, with exactly the declared types.
	Read(ctx context.Context, files []dataset.File, columns []int) (data.Source, error)
	// Key is all that Read depends on, besides the files and their partitions.
	Key(ctx context.Context) (string, error)
}

// Unfiled is the part of a Table for rows that are in no files. They pass for one file that has no ETag, and so is never cached.
type Unfiled struct{}

func (Unfiled) Partitions(context.Context) (data.Batch, error) { return data.Batch{Rows: 1}, nil }
func (Unfiled) IsParquet() bool                                { return false }
func (Unfiled) Key(context.Context) (string, error)            { return "", nil }

func (Unfiled) Files(context.Context, []int) ([]dataset.File, error) {
	return make([]dataset.File, 1), nil
}

// scan turns one reading of a table into local Parquet files, and a query of them.
type scan struct {
	*Result
	*bind.Scan
	table      Table
	wanted     data.Schema // of Columns, as the query holds them, and named by their places in the table
	firstKey   int         // of the table's columns
	partitions data.Batch
	listed     []dataset.File // of the partitions that are kept
	direct     []dataset.File // whose pages DuckDB reads as they are
	converted  []string       // the paths of what was made of the others
	taken      int64          // rows so far, towards the limit
}

func (r *Result) scan(ctx context.Context, of *bind.Scan) (sql string, err error) {
	s := &scan{Result: r, Scan: of, firstKey: len(of.Relation.Columns) - of.Relation.PartitionKeys}
	var ok bool
	if s.table, ok = of.Relation.Handle.(Table); !ok {
		return "", fault(fmt.Errorf("%q is not a table of files", of.Relation.Name))
	}
	for _, column := range of.Columns {
		s.wanted = append(s.wanted, data.Field{Name: fmt.Sprint("c", column), Type: of.Relation.Columns[column].Type.Stored()})
	}
	r.scans = append(r.scans, s)
	files, err := s.files(ctx)
	if err != nil {
		return "", err
	}
	s.listed = files
	var queries []string
	if s.table.IsParquet() {
		if queries, files, err = s.readDirectly(ctx, files); err != nil {
			return "", err
		}
	}
	paths, err := s.convert(ctx, files)
	if err != nil {
		return "", err
	}
	if s.converted = paths; len(paths) > 0 {
		queries = append(queries, selectFrom(s.withFile(s.wanted.Names(), files), s.readParquet(paths)))
	}
	if len(queries) == 0 {
		return "(" + s.selectNothing() + ")", nil
	}
	return "(" + strings.Join(queries, " UNION ALL ") + ")", nil
}

func (s *scan) hasEnough() bool { return s.Limit > 0 && s.taken >= s.Limit }

// files lists those of the partitions that can add to the result.
func (s *scan) files(ctx context.Context) (files []dataset.File, err error) {
	if s.partitions, err = s.table.Partitions(ctx); err != nil {
		return nil, err
	}
	kept, err := s.prune(ctx)
	if err != nil || len(kept) == 0 {
		return nil, err
	}
	files, err = s.table.Files(ctx, kept)
	files = slices.Clone(files)
	for i, f := range files {
		if f.Path == "" {
			files[i] = f.Counting(&s.fetched)
		}
	}
	return files, err
}

func selectFrom(items []string, from string) string {
	if len(items) == 0 {
		items = []string{"true"}
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + from
}

func (s *scan) selectNothing() string {
	nulls := make([]string, len(s.wanted))
	for i, f := range s.wanted {
		nulls[i] = castSQL("NULL", f.Type) + " AS " + f.Name
	}
	if s.NamesFiles {
		nulls = append(nulls, "''")
	}
	return selectFrom(nulls, "range(0)")
}

// withFile adds to the items of a reading, if the scan wants it, the URL of the file that each of its paths stands for.
func (s *scan) withFile(items []string, files []dataset.File) []string {
	if !s.NamesFiles {
		return items
	}
	urls := make([]string, len(files))
	for i, f := range files {
		url := f.URL
		if absolute, err := filepath.Abs(f.Path); err == nil && f.Path != "" && !strings.Contains(url, "://") {
			url = "file://" + absolute
		}
		urls[i] = syntax.Quote(strings.ToValidUTF8(url, "\uFFFD"))
	}
	return append(items, "["+strings.Join(urls, ", ")+"][CAST(file_index AS BIGINT) + 1]")
}

func castSQL(operand string, to data.Type) string {
	return "CAST(" + operand + " AS " + syntax.Type(to) + ")"
}

// readParquet leaves DuckDB nothing to guess. Statistics leave NaN out, so it must be told to expect one.
func (s *scan) readParquet(paths []string) string {
	globless := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")
	quoted := make([]string, len(paths))
	for i, path := range paths {
		quoted[i] = syntax.Quote(globless.Replace(path))
	}
	return "read_parquet([" + strings.Join(quoted, ", ") + "], hive_partitioning = false, can_have_nan = true)"
}
