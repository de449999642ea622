package snowflaketest

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"tarn/internal/data"
)

// A result's first rows come with the answer, and the rest in chunks.
const (
	firstRows = 100
	chunkRows = 4000
)

// commandResult is a result in JSON, of text, numbers and nulls.
func commandResult(names []string, rows ...[]any) object {
	var types []object
	for i, name := range names {
		types = append(types, object{"name": name, "type": "text"})
		if _, isNumber := rows[0][i].(int); isNumber {
			types[i]["type"], types[i]["precision"] = "fixed", 19
		}
	}
	for _, row := range rows {
		for i, v := range row {
			if v != nil {
				row[i] = fmt.Sprint(v)
			}
		}
	}
	return object{"queryResultFormat": "json", "rowtype": types, "rowset": rows, "total": len(rows)}
}

func (s *session) queryResult(ctx context.Context, query string) (object, error) {
	rows, err := s.conn.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	batch, err := data.Collect(ctx, rows)
	if err != nil {
		return nil, err
	}
	var types, chunks []object
	for _, field := range rows.Schema() {
		types = append(types, rowType(field))
	}
	answer := object{"queryResultFormat": "arrow", "rowtype": types, "total": batch.Rows}
	for from, to := 0, 0; from < batch.Rows; from = to {
		if to = min(from+chunkRows, batch.Rows); from == 0 {
			to = min(firstRows, to)
		}
		stream, err := encode(batch, from, to)
		if err != nil {
			return nil, err
		}
		if from == 0 {
			answer["rowsetbase64"] = base64.StdEncoding.EncodeToString(stream)
		} else {
			chunks = append(chunks, object{"url": s.Endpoint + "/chunks/" + s.keep("/chunks/%s", stream), "rowCount": to - from})
		}
	}
	answer["chunks"] = chunks
	return answer, nil
}

func rowType(field data.Field) object {
	t := field.Type
	out := object{"name": plainName(field.Name), "precision": t.Precision, "scale": t.Scale, "type": map[data.Kind]string{
		data.String: "text", data.Binary: "binary", data.Boolean: "boolean", data.Float: "real", data.Double: "real", data.Decimal: "fixed",
		data.Date: "date", data.Time: "time", data.Timestamp: "timestamp_ntz", data.Struct: "variant",
	}[t.Kind]}
	if t.Kind.IsInteger() {
		out["type"], out["precision"] = "fixed", 18
	}
	if t.Kind == data.Time || t.Kind == data.Timestamp {
		out["scale"] = math.Round(math.Log10(float64(t.TicksPerSecond())))
	}
	if t.Zoned {
		out["type"] = "timestamp_tz"
	}
	return out
}

func encode(batch data.Batch, from, to int) ([]byte, error) {
	var fields []arrow.Field
	var arrays []arrow.Array
	for i, c := range batch.Columns {
		if c.Type.Kind == data.Struct {
			c = c.Children[0]
		}
		builder := array.NewBuilder(memory.DefaultAllocator, arrowType(c, from, to))
		for row := from; row < to; row++ {
			appendValue(builder, c, row)
		}
		fields, arrays = append(fields, arrow.Field{Name: fmt.Sprint(i), Type: builder.Type(), Nullable: true}), append(arrays, builder.NewArray())
	}
	var stream bytes.Buffer
	schema := arrow.NewSchema(fields, nil)
	w := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	err := errors.Join(w.Write(array.NewRecordBatch(schema, arrays, int64(to-from))), w.Close())
	return stream.Bytes(), err
}

// arrowType is as Snowflake's: numbers are unscaled and as narrow as the chunk allows, and timestamps may be structs.
func arrowType(c *data.Column, from, to int) arrow.DataType {
	numbers := arrow.PrimitiveTypes
	switch t := c.Type; {
	case t.Kind.IsInteger() || t.Kind == data.Decimal:
		bits := 0
		for row := from; row < to; row++ {
			if !c.IsNull(row) {
				bits = max(bits, unscaled(c, row).BigInt().BitLen())
			}
		}
		if bits < 8 {
			return numbers.Int8
		} else if bits < 64 {
			return numbers.Int64
		}
		return &arrow.Decimal128Type{Precision: data.MaxPrecision, Scale: int32(t.Scale)}
	case t.Kind == data.Timestamp && (t.Nanos || t.Zoned):
		fields := []arrow.Field{{Name: "epoch", Type: numbers.Int64}}
		if t.Nanos {
			fields = append(fields, arrow.Field{Name: "fraction", Type: numbers.Int32})
		}
		if t.Zoned {
			fields = append(fields, arrow.Field{Name: "timezone", Type: numbers.Int32})
		}
		return arrow.StructOf(fields...)
	}
	return map[data.Kind]arrow.DataType{
		data.String: arrow.BinaryTypes.String, data.Binary: arrow.BinaryTypes.Binary, data.Boolean: arrow.FixedWidthTypes.Boolean,
		data.Float: numbers.Float64, data.Double: numbers.Float64, data.Date: numbers.Date32, data.Time: numbers.Int64, data.Timestamp: numbers.Int64,
	}[c.Type.Kind]
}

func unscaled(c *data.Column, row int) decimal128.Num {
	switch c.Type.Kind.Width() {
	case 4:
		return decimal128.FromI64(int64(data.Values[int32](c)[row]))
	case 8:
		return decimal128.FromI64(data.Values[int64](c)[row])
	}
	return data.Values[decimal128.Num](c)[row]
}

func appendValue(builder array.Builder, c *data.Column, row int) {
	if c.IsNull(row) {
		builder.AppendNull()
		return
	}
	switch b := builder.(type) {
	case *array.Int8Builder:
		b.Append(int8(unscaled(c, row).LowBits()))
	case *array.Int64Builder:
		b.Append(int64(unscaled(c, row).LowBits()))
	case *array.Decimal128Builder:
		b.Append(unscaled(c, row))
	case *array.Date32Builder:
		b.Append(arrow.Date32(data.Values[int32](c)[row]))
	case *array.BooleanBuilder:
		b.Append(data.Values[bool](c)[row])
	case *array.StringBuilder:
		b.Append(string(c.Bytes(row)))
	case *array.BinaryBuilder:
		b.Append(c.Bytes(row))
	case *array.Float64Builder:
		if c.Type.Kind == data.Float {
			b.Append(float64(data.Values[float32](c)[row]))
		} else {
			b.Append(data.Values[float64](c)[row])
		}
	case *array.StructBuilder:
		appendTimestamp(b, c.Type, data.Values[int64](c)[row])
	}
}

func appendTimestamp(b *array.StructBuilder, t data.Type, ticks int64) {
	const utcPlusTwo = 1440 + 120 // the offset in minutes, from a day west
	b.Append(true)
	if t.Nanos {
		moment := time.Unix(0, ticks)
		b.FieldBuilder(1).(*array.Int32Builder).Append(int32(moment.Nanosecond()))
		ticks = moment.Unix()
	}
	b.FieldBuilder(0).(*array.Int64Builder).Append(ticks)
	if t.Zoned {
		b.FieldBuilder(b.NumField() - 1).(*array.Int32Builder).Append(utcPlusTwo)
	}
}
