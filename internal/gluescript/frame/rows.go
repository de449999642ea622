package frame

import (
	"context"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/engine/duckdb"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// maxCollected is the most that a script can bring into its own memory at once, in bytes.
const maxCollected = 256 << 20

// Collect computes all rows. Each column has its type's Stored type, but void and intervals come as text.
func (f *Frame) Collect() (batch data.Batch, err error) {
	reads := inputs{}
	q, _ := f.selection(f.columns, nil, reads)
	err = f.session.run(q, reads, func(rows data.Source) error {
		batch, err = collect(f.session.ctx, rows)
		return err
	})
	batch.Columns = batch.Columns[:min(len(batch.Columns), len(f.columns))]
	return batch, err
}

func collect(ctx context.Context, rows data.Source) (data.Batch, error) {
	all := data.NewBatch(rows.Schema())
	_, err := data.Transfer(ctx, rows, data.Visitor(func(batch data.Batch) error {
		for i, c := range batch.Columns {
			all.Columns[i].AppendRange(c, 0, batch.Rows)
		}
		if all.Rows += batch.Rows; all.Size() > maxCollected {
			return diag.New("the rows take more than %d MiB, which is too much to collect", maxCollected>>20).Try("limit or aggregate them first, or write them out")
		}
		return nil
	}), 1)
	return all, err
}

// Count computes the number of rows.
func (f *Frame) Count() (int64, error) {
	counted, err := f.Select(Call("count", &ast.Star{}))
	if err != nil {
		return 0, err
	}
	batch, err := counted.Collect()
	if err != nil {
		return 0, err
	}
	return data.Values[int64](batch.Columns[0])[0], nil
}

// Rows makes a frame of a batch of the fields' stored types, which must not change afterwards.
func (s *Session) Rows(fields []Field, batch data.Batch) *Frame {
	st, rows := &step{name: s.Unique("")}, held{Held: data.Held{Batch: batch}}
	for _, f := range fields {
		name := s.Unique(f.Name)
		st.fields, rows.Columns = append(st.fields, types.Field{Name: name, Type: f.Type}), append(rows.Columns, data.Field{Name: name, Type: f.Type.Stored()})
	}
	st.table = rows
	f := s.over(st, mapped(fields, func(f Field) string { return f.Name }))
	for i, c := range f.columns {
		c.value.nulls = fields[i].Nulls
	}
	return f
}

// held is rows in memory as the engine reads them.
type held struct {
	duckdb.Unfiled
	data.Held
}

func (h held) Read(_ context.Context, _ []dataset.File, columns []int) (data.Source, error) {
	return data.Held{
		Columns: mapped(columns, func(i int) data.Field { return h.Columns[i] }),
		Batch:   data.Batch{Rows: h.Batch.Rows, Columns: mapped(columns, func(i int) *data.Column { return h.Batch.Columns[i] })},
	}, nil
}

// Range makes a frame of the numbers from start up to end, in a column named id.
func (s *Session) Range(start, end, step int64) (*Frame, error) {
	f, err := s.query(ast.SelectAll(&ast.TableFunction{Call: Call("range", Int(start), Int(end), Int(step))}))
	if err == nil {
		f.columns[0].value.nulls.Never = true
	}
	return f, err
}
