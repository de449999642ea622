package frame

import (
	"context"
	"slices"
	"sync"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
	"tarn/internal/table"
)

// source is a table of files, or some of them.
type source struct {
	*table.Table
	name string
	only map[string]bool // if set, the URLs of the files that are read
	// skip, if set, takes the bad rows, which otherwise fail the run.
	skip func(format.BadRow) error
	// retyped, if set, returns the same text with other types for its columns.
	retyped func(data.Schema) (*table.Table, error)
	// isPlain reports whether a column of text, as far as it is known, spells a type as Spark's casts read it.
	isPlain func(column string, as data.Type) bool
}

func (s *source) Files(ctx context.Context, partitions []int) ([]dataset.File, error) {
	files, err := s.Table.Files(ctx, partitions)
	if s.only != nil {
		files = slices.DeleteFunc(slices.Clone(files), func(f dataset.File) bool { return !s.only[f.URL] })
	}
	return files, err
}

func (s *source) allFiles(ctx context.Context) ([]dataset.File, error) {
	partitions, err := s.Partitions(ctx)
	if err != nil {
		return nil, err
	}
	return s.Files(ctx, dataset.Indexes(partitions.Rows))
}

func (s *source) Read(ctx context.Context, files []dataset.File, columns []int) (data.Source, error) {
	if s.skip == nil {
		return s.Table.Read(ctx, files, columns)
	}
	// Whether a row is bad must not depend on which columns are used.
	all := s.Schema()
	rows, err := s.ReadRejecting(ctx, files, dataset.Indexes(len(all)), s.skip)
	if err != nil {
		return nil, err
	}
	return data.Convert(rows, mapped(columns, func(i int) data.Field { return all[i] }), func() data.Converter {
		return func(batch data.Batch) (data.Batch, error) {
			return data.Batch{Rows: batch.Rows, Columns: mapped(columns, func(i int) *data.Column { return batch.Columns[i] })}, nil
		}
	}), nil
}

func (s *source) Key(ctx context.Context) (string, error) {
	key, err := s.Table.Key(ctx)
	if s.skip != nil {
		key += " without bad rows"
	}
	return key, err
}

// skipping returns a source's skip, which tells of the first bad row.
func (s *Session) skipping() func(format.BadRow) error {
	var once sync.Once
	return func(row format.BadRow) error {
		once.Do(func() {
			s.env.Note("bad rows are dropped, as the script asks. The first is " + row.Reason.String() + ": " + row.Reason.What)
		})
		return nil
	}
}

// frameOf returns all the columns of a source.
func (s *Session) frameOf(from *source) *Frame {
	s.sources = append(s.sources, from)
	schema := from.Schema()
	st := &step{name: s.Unique(""), table: from, hasFiles: true, keys: len(from.Keys()), fields: mapped(schema, func(f data.Field) types.Field {
		return types.Field{Name: f.Name, Type: s.functions.Column(types.Of(f.Type))}
	})}
	return s.over(st, schema.Names())
}

// CatalogTable is a table of the catalog to be read.
type CatalogTable struct {
	Name       catalog.Name
	Partitions ast.Expr // if set, a condition on the partition keys
	Bookmark   string   // if set, only the files are read that are new to the bookmark of this name
}

// ReadTable makes a frame of a table or view of the catalog.
func (s *Session) ReadTable(from CatalogTable) (*Frame, error) {
	def, err := s.env.Find(s.ctx, from.Name.Folded())
	if err != nil {
		return nil, err
	}
	if def.Kind == catalog.View || def.Storage.Location == "" {
		f, err := s.query(ast.SelectAll(&ast.Table{Name: ast.Name{Parts: []string{def.Database, def.Table}}}))
		if err != nil || from.Partitions == nil {
			return f, err
		}
		return f.Filter(from.Partitions)
	}
	t, err := s.env.Open(def, table.Options{})
	if err != nil {
		return nil, err
	}
	read := &source{Table: t, name: def.String()}
	if from.Partitions == nil && !s.keepsBookmark(from.Bookmark) {
		return s.frameOf(read), nil
	}
	partitions, err := s.partitionsWhere(t, from.Partitions)
	if err != nil {
		return nil, err
	}
	files, err := t.Files(s.ctx, partitions)
	if err == nil {
		files, err = s.takeNew(from.Bookmark, files)
	}
	read.only = urlsOf(files)
	return s.frameOf(read), err
}

func urlsOf(files []dataset.File) map[string]bool {
	urls := map[string]bool{}
	for _, f := range files {
		urls[f.URL] = true
	}
	return urls
}

// partitionsWhere numbers the partitions for which a condition is true. With none, that is all.
func (s *Session) partitionsWhere(t *table.Table, condition ast.Expr) ([]int, error) {
	values, err := t.Partitions(s.ctx)
	if err != nil || condition == nil {
		return dataset.Indexes(values.Rows), err
	}
	numbers := data.NewColumn(data.BigInt.Type())
	for i := range values.Rows {
		data.Append(numbers, int64(i))
	}
	fields := mapped(t.Keys(), func(f data.Field) Field { return Field{Name: f.Name, Type: types.Of(f.Type)} })
	values.Columns = slices.Concat(values.Columns, []*data.Column{numbers})
	all := s.Rows(append(fields, Field{Type: types.BigInt.Type()}), values)
	keys := all.Pick(dataset.Indexes(len(fields)))
	if _, err := keys.TypeOf(condition); err != nil {
		return nil, diag.New("a condition on partitions can name only their keys: %w", err)
	}
	kept, err := all.Filter(condition)
	if err != nil {
		return nil, err
	}
	batch, err := kept.Pick([]int{len(fields)}).Collect()
	if err != nil {
		return nil, err
	}
	return mapped(data.Values[int64](batch.Columns[0]), func(n int64) int { return int(n) }), nil
}
