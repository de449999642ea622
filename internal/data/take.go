package data

import (
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/diag"
)

// AppendRange adds the values from up to to of src, which has the same type.
func (c *Column) AppendRange(src *Column, from, to int) {
	first, last := from, to
	if width := c.Type.Kind.Width(); width > 0 {
		first, last = from*width, to*width
	}
	if c.Offsets != nil {
		first, last = int(src.Offsets[from]), int(src.Offsets[to])
		shift := c.end() - int32(first)
		c.Offsets = Grow(c.Offsets, to-from)
		added := c.Offsets[len(c.Offsets)-(to-from):]
		for i, offset := range src.Offsets[from+1:][:len(added)] {
			added[i] = offset + shift
		}
	}
	if !c.Type.Kind.IsNested() {
		c.Values = append(c.Values, src.Values[first:last]...)
	}
	for i, child := range c.Children {
		child.AppendRange(src.Children[i], first, last)
	}
	c.Added(to - from)
	if len(src.Nulls) > 0 {
		c.MarkNulls(src.Nulls[from:to])
	}
}

// Take adds the values of src at the given rows. src has the same type.
func (c *Column) Take(src *Column, rows []int32) {
	switch c.Type.Kind.Width() {
	case 1:
		gather(Extend[bool](c, len(rows)), Values[bool](src), rows)
	case 4:
		gather(Extend[int32](c, len(rows)), Values[int32](src), rows)
	case 8:
		gather(Extend[int64](c, len(rows)), Values[int64](src), rows)
	case 16:
		gather(Extend[decimal128.Num](c, len(rows)), Values[decimal128.Num](src), rows)
	default:
		c.takeVarying(src, rows)
	}
	if len(src.Nulls) > 0 {
		c.Nulls = append(c.Nulls, make([]bool, c.Len-len(c.Nulls))...)
		gather(c.Nulls[c.Len-len(rows):], src.Nulls, rows)
	}
}

func (c *Column) takeVarying(src *Column, rows []int32) {
	if c.Type.Kind.IsNested() {
		for _, row := range rows {
			c.AppendRange(src, int(row), int(row)+1)
		}
		return
	}
	values, offsets := c.Values, c.Offsets
	for _, row := range rows {
		values = append(values, src.Bytes(int(row))...)
		offsets = append(offsets, int32(len(values)))
	}
	c.Values, c.Offsets = values, offsets
	c.Added(len(rows))
}

func gather[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

// Keep returns some of the batch's rows, in memory of their own.
func (b Batch) Keep(rows []int32) Batch {
	kept := Batch{Rows: len(rows)}
	for _, c := range b.Columns {
		kept.Columns = append(kept.Columns, NewColumn(c.Type))
		kept.Columns[len(kept.Columns)-1].Take(c, rows)
	}
	if b.Reject != nil {
		kept.Reject = func(row int, reason *diag.Error) error { return b.Reject(int(rows[row]), reason) }
	}
	return kept
}

// appendBatch adds all rows of src. A zero Batch takes on its types.
func (b *Batch) appendBatch(src Batch) {
	for i, c := range src.Columns {
		if i == len(b.Columns) {
			b.Columns = append(b.Columns, NewColumn(c.Type))
		}
		b.Columns[i].AppendRange(c, 0, src.Rows)
	}
	b.Rows += src.Rows
}
