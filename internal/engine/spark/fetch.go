package spark

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"tarn/internal/data"
	"tarn/internal/engine/spark/connect"
	"tarn/internal/scratch"
)

// Rows is a result that has been fetched: a data.Source that must be closed.
type Rows struct {
	schema data.Schema
	spool  *os.File
	sizes  []int64 // of the Arrow streams there
}

// Fetch brings the rows to this machine. They wait in a temporary file, so that a job which fails has shown none.
func (f *Frame) Fetch(ctx context.Context) (*Rows, error) {
	spool, err := scratch.File()
	if err != nil {
		return nil, err
	}
	rows, columns := &Rows{schema: f.Schema(), spool: spool}, make([]connect.Column, len(f.Fields))
	for i, field := range f.Fields {
		columns[i] = connect.Column{Name: columnName(i), SQL: cast(columnName(i), field.Type)}
	}
	_, err = f.session.execute(ctx, f.rows.Select(columns...).Collect(), func(stream []byte) error {
		rows.sizes = append(rows.sizes, int64(len(stream)))
		_, err := spool.Write(stream)
		return err
	})
	if err != nil {
		rows.Close()
		return nil, err
	}
	return rows, nil
}

// Close frees the temporary file.
func (r *Rows) Close() { _ = r.spool.Close() }

// Schema implements data.Source.
func (r *Rows) Schema() data.Schema { return r.schema }

// Splits implements data.Source.
func (r *Rows) Splits(context.Context) iter.Seq2[data.Split, error] {
	return func(yield func(data.Split, error) bool) {
		var offset int64
		for _, size := range r.sizes {
			if !yield(arrowSplit{r, offset, size}, nil) {
				return
			}
			offset += size
		}
	}
}

type arrowSplit struct {
	*Rows
	offset, size int64
}

func (arrowSplit) Settle(readErr error) error { return readErr }

func (s arrowSplit) Read(_ context.Context, out data.Output) error {
	reader, err := ipc.NewReader(bufio.NewReader(io.NewSectionReader(s.spool, s.offset, s.size)))
	if err != nil {
		return err
	}
	defer reader.Release()
	for reader.Next() {
		record, batch := reader.RecordBatch(), data.NewBatch(s.schema)
		if batch.Rows = int(record.NumRows()); batch.Rows == 0 {
			continue
		}
		for i, column := range batch.Columns {
			if err := appendArrow(column, record.Column(i), 0, batch.Rows); err != nil {
				return err
			}
		}
		if err := out.Emit(batch); err != nil {
			return err
		}
	}
	return reader.Err()
}

func appendArrow(c *data.Column, from arrow.Array, start, end int) (err error) {
	for i := start; i < end && err == nil; i++ {
		if from.IsNull(i) {
			c.AppendNulls(1)
		} else {
			err = appendValue(c, from, i)
		}
	}
	return err
}

func appendValue(c *data.Column, from arrow.Array, i int) error {
	switch a := from.(type) {
	case *array.Boolean:
		data.Append(c, a.Value(i))
	case *array.Int8:
		data.Append(c, int32(a.Value(i)))
	case *array.Int16:
		data.Append(c, int32(a.Value(i)))
	case *array.Int32:
		data.Append(c, a.Value(i))
	case *array.Int64:
		data.Append(c, a.Value(i))
	case *array.Float32:
		data.Append(c, a.Value(i))
	case *array.Float64:
		data.Append(c, a.Value(i))
	case *array.Decimal128:
		data.Append(c, a.Value(i))
	case *array.Date32:
		data.Append(c, int32(a.Value(i)))
	case *array.Timestamp:
		data.Append(c, int64(a.Value(i)))
	case interface{ Value(int) string }:
		c.AppendBytes([]byte(a.Value(i)))
	case interface{ Value(int) []byte }:
		c.AppendBytes(a.Value(i))
	case *array.Struct:
		return appendParts(c, a.Field, i, i+1)
	case *array.Map:
		start, end := a.ValueOffsets(i)
		return appendParts(c, a.ListValues().(*array.Struct).Field, int(start), int(end))
	case *array.List:
		start, end := a.ValueOffsets(i)
		return appendParts(c, func(int) arrow.Array { return a.ListValues() }, int(start), int(end))
	default:
		return fmt.Errorf("the server sent %s for %s", from.DataType(), c.Type)
	}
	return nil
}

func appendParts(c *data.Column, part func(int) arrow.Array, start, end int) error {
	for i, child := range c.Children {
		if err := appendArrow(child, part(i), start, end); err != nil {
			return err
		}
	}
	c.EndValue()
	return nil
}
