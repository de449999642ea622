package postgres

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format"
)

// In binary COPY a row is its number of cells in 16 bits, and then the cells. A cell is its
// length in 32 bits, -1 for null, and then its bytes. The items of an array are cells too.
const (
	signature   = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	trailer     = "\xff\xff"
	nullLength  = 1<<32 - 1
	arrayHeader = 20 // dimensions, flags and the items' type; then the length and first index

	epochDays   = 10_957 // PostgreSQL counts from the year 2000
	epochMicros = epochDays * 24 * 60 * 60 * 1_000_000
)

// cells encodes one column. Each row has a cursor: measure moves it by the size of the
// row's cell, and put writes the cell there and moves it again. So each loop has one type.
type cells struct {
	wire
	width   int          // of a value, or 0 if that varies
	source  *data.Column // the column itself, or spelled
	spelled *data.Column // the bytes of values that are not sent as they are stored
	text    []byte

	items   *cells // of an array
	cursors []int  // of those
}

func newCells(w wire) *cells {
	e := &cells{wire: w, spelled: data.NewColumn(data.Binary.Type())}
	if w.array {
		e.items = newCells(wire{oid: w.oid})
		return e
	}
	switch w.oid {
	case oidBool:
		e.width = 1
	case oidInt2:
		e.width = 2
	case oidInt4, oidFloat4, oidDate:
		e.width = 4
	case oidInt8, oidFloat8, oidTime, oidTimestamp, oidTimestampTZ:
		e.width = 8
	}
	return e
}

func (e *cells) measure(c *data.Column, sizes []int) {
	if e.source = c; e.array {
		e.spellArrays(c)
	} else if slices.Contains([]uint32{oidNumeric, oidJSON, oidJSONB, oidUUID}, e.oid) {
		e.spell(c)
	}
	for row := range sizes {
		switch {
		case c.IsNull(row):
			sizes[row] += 4
		case e.width > 0:
			sizes[row] += 4 + e.width
		default:
			sizes[row] += 4 + int(e.source.Offsets[row+1]-e.source.Offsets[row])
		}
	}
}

// spell relies on the column's rules to have refused text that is no UUID or number.
func (e *cells) spell(c *data.Column) {
	e.source = e.spelled
	e.spelled.Reset()
	dst, decimals := e.spelled.Values, data.Values[decimal128.Num](c)
	for row := range c.Len {
		switch {
		case c.IsNull(row):
		case e.oid == oidNumeric && c.Type.Kind == data.Decimal:
			dst = appendDecimal(dst, decimals[row], int(c.Type.Scale))
		case e.oid == oidNumeric:
			e.text = value.AppendText(e.text[:0], c, row)
			dst, _ = appendNumericText(dst, e.text)
		case e.oid == oidUUID:
			id, _ := parseUUID(c.Bytes(row))
			dst = append(dst, id[:]...)
		default:
			if e.oid == oidJSONB {
				dst = append(dst, 1) // its version
			}
			if c.Type.Kind == data.String {
				dst = append(dst, c.Bytes(row)...)
			} else {
				dst = value.AppendJSON(dst, c, row)
			}
		}
		e.spelled.Offsets = append(e.spelled.Offsets, int32(len(dst)))
	}
	e.spelled.Values, e.spelled.Len = dst, c.Len
	e.spelled.Nulls = append(e.spelled.Nulls, c.Nulls...)
}

func (e *cells) spellArrays(c *data.Column) {
	e.cursors = data.Grow(e.cursors[:0], c.Children[0].Len)
	clear(e.cursors)
	e.items.measure(c.Children[0], e.cursors)
	out := e.spelled
	e.source = out
	out.Reset()
	for row := range c.Len {
		items := e.cursors[c.Offsets[row]:c.Offsets[row+1]]
		for _, word := range [...]uint32{1, 1, e.itemOID, uint32(len(items)), 1} {
			out.Values = binary.BigEndian.AppendUint32(out.Values, word)
		}
		for i, size := range items {
			items[i], out.Values = len(out.Values), data.Grow(out.Values, size)
		}
		out.EndValue()
	}
	out.Nulls = append(out.Nulls, c.Nulls...)
	e.items.put(out.Values, e.cursors)
}

func (e *cells) put(buf []byte, cursors []int) {
	c, order := e.source, binary.BigEndian
	for row, null := range c.Nulls {
		if null {
			order.PutUint32(buf[cursors[row]:], nullLength)
			cursors[row] += 4
		}
	}
	switch e.width {
	case 0:
		for row, at := range cursors {
			if !c.IsNull(row) {
				n := copy(buf[at+4:], c.Bytes(row))
				order.PutUint32(buf[at:], uint32(n))
				cursors[row] = at + 4 + n
			}
		}
	case 8:
		put64(c, buf, cursors)
	case 4:
		put32(c, buf, cursors)
	default:
		shorts := data.Values[int32](c)
		for row, at := range cursors {
			if c.IsNull(row) {
				continue
			}
			if order.PutUint32(buf[at:], uint32(e.width)); e.width == 1 {
				buf[at+4] = c.Values[row]
			} else {
				order.PutUint16(buf[at+4:], uint16(shorts[row]))
			}
			cursors[row] = at + 4 + e.width
		}
	}
}

// epochOf is what PostgreSQL calls zero, as tarn stores it.
func epochOf(kind data.Kind) int64 {
	switch kind {
	case data.Date:
		return epochDays
	case data.Timestamp:
		return epochMicros
	}
	return 0
}

func put32(c *data.Column, buf []byte, cursors []int) {
	epoch := int32(epochOf(c.Type.Kind))
	for row, v := range data.Values[int32](c) {
		if !c.IsNull(row) {
			binary.BigEndian.PutUint64(buf[cursors[row]:], 4<<32|uint64(uint32(v-epoch)))
			cursors[row] += 8
		}
	}
}

func put64(c *data.Column, buf []byte, cursors []int) {
	epoch := epochOf(c.Type.Kind)
	for row, v := range data.Values[int64](c) {
		if c.IsNull(row) {
			continue
		}
		if c.Type.Nanos {
			v /= 1000
		}
		cell := buf[cursors[row]:][:12]
		binary.BigEndian.PutUint32(cell, 8)
		binary.BigEndian.PutUint64(cell[4:], uint64(v-epoch))
		cursors[row] += len(cell)
	}
}

// binaryRows is the format.Writer of a binary COPY into some columns.
type binaryRows []sqldb.Column

func (b binaryRows) NewEncoder() format.Encoder {
	e := &rowEncoder{}
	for _, c := range b {
		e.columns = append(e.columns, newCells(c.Native.(wire)))
	}
	return e
}

func (binaryRows) Begin(out io.Writer) format.Appender { return &binaryFile{out, signature} }

type binaryFile struct {
	out    io.Writer
	header string // until it has been written
}

func (f *binaryFile) Append(run format.Encoder) error {
	_, err := io.WriteString(f.out, f.header)
	if f.header = ""; err == nil {
		_, err = f.out.Write(run.(*rowEncoder).rows)
	}
	return err
}

func (f *binaryFile) Close() error {
	_, err := io.WriteString(f.out, f.header+trailer)
	return err
}

type rowEncoder struct {
	columns []*cells
	cursors []int
	rows    []byte
}

func (e *rowEncoder) Encode(batch data.Batch) error {
	e.cursors = data.Grow(e.cursors[:0], batch.Rows)
	clear(e.cursors)
	for i, column := range e.columns {
		column.measure(batch.Columns[i], e.cursors)
	}
	buf := e.rows
	for row, size := range e.cursors {
		buf = binary.BigEndian.AppendUint16(buf, uint16(len(e.columns)))
		e.cursors[row], buf = len(buf), data.Grow(buf, size)
	}
	for _, column := range e.columns {
		column.put(buf, e.cursors)
	}
	e.rows = buf
	return nil
}

func (e *rowEncoder) Size() int { return len(e.rows) }
func (*rowEncoder) Seal() error { return nil }
func (e *rowEncoder) Reset()    { e.rows = e.rows[:0] }
