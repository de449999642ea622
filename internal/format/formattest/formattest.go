// Package formattest reads and writes files in memory, for the formats' tests.
package formattest

import (
	"bytes"
	"context"
	"math"

	"tarn/internal/data"
	"tarn/internal/data/datatest"
	"tarn/internal/format"
)

// Input returns a file with these contents.
func Input(contents []byte) format.Input {
	return format.Input{Name: "in", Size: int64(len(contents)),
		Open: format.Ranges(bytes.NewReader(contents))}
}

// Table is all that reading a file gave.
type Table struct {
	Schema data.Schema
	Rows   []string // as datatest.Rows spells them
	Bad    []string // the reasons, with their places
	Notes  []string
}

// Read scans a file for its shape and then reads it, both in spans of spanSize
// bytes, or whole if that is 0. Bad rows are set aside.
func Read(reader format.Reader, contents []byte, wishes format.Wishes, spanSize int64) (Table, error) {
	ctx := context.Background()
	file, err := reader.Open(ctx, Input(contents))
	if err != nil {
		return Table{}, err
	}
	var near []int64
	for at := spanSize; 0 < at && at < int64(len(contents)); at += spanSize {
		near = append(near, at)
	}
	ends := append(file.Cuts(near), math.MaxInt64)
	_, shape, err := readSpans(ctx, file, ends, nil)
	if err != nil {
		return Table{}, err
	}
	plan := format.Resolve(shape, &wishes)
	table, _, err := readSpans(ctx, file, ends, plan)
	table.Schema = plan.Type.Fields
	return table, err
}

func readSpans(ctx context.Context, file format.File, ends []int64, plan *format.Plan) (Table, *format.Shape, error) {
	var table Table
	var before format.Span
	var lines int64
	shape := &format.Shape{}
	for _, end := range ends {
		span := format.Span{Start: before.End, End: end, Exact: before.End == 0}
		for {
			part, seen := table, &format.Shape{}
			err := file.Read(ctx, &span, &format.Pass{
				Plan: plan, Seen: seen, Final: plan != nil,
				Emit: func(b data.Batch) error {
					part.Rows = append(part.Rows, datatest.Rows(b)...)
					return nil
				},
				Reject: func(row format.BadRow) error {
					if row.Reason.Line > 0 {
						row.Reason.Line += lines
					}
					part.Bad = append(part.Bad, row.Reason.Error())
					return nil
				},
				Note: func(text string) { part.Notes = append(part.Notes, text) },
			})
			if !span.Exact && span.First != before.Next {
				span = format.Span{Start: before.Next, End: end, Exact: true}
				continue
			}
			if table = part; err != nil {
				return table, nil, err
			}
			shape.Merge(seen)
			break
		}
		before, lines = span, lines+span.Lines
	}
	return table, shape, nil
}

// Write returns a file in which each batch was encoded as a run of its own.
func Write(writer format.Writer, batches ...data.Batch) ([]byte, error) {
	var contents bytes.Buffer
	file, encoder := writer.Begin(&contents), writer.NewEncoder()
	for _, batch := range batches {
		err := encoder.Encode(batch)
		if err == nil {
			err = encoder.Seal()
		}
		if err == nil {
			err = file.Append(encoder)
		}
		if err != nil {
			return nil, err
		}
		encoder.Reset()
	}
	err := file.Close()
	return contents.Bytes(), err
}
