package avro

import (
	"encoding/binary"
	"math"

	vectorutf8 "github.com/segmentio/asm/utf8"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/format"
)

// decoder appends the values of a block to the columns that its parts are bound to.
// After a failure the columns are of no use.
type decoder struct {
	cursor
	values int    // in the arrays and maps of this row
	failed string // the outermost field that was being read
}

func (d *decoder) read(p *part) {
	c := p.column
	if p.op == opOptional {
		if at := d.at; at < len(d.block) && d.block[at]&0x81 == 0 && int(d.block[at]>>1) < len(p.parts) {
			p, d.at = p.parts[d.block[at]>>1], at+1
		} else if i := d.index(len(p.parts)); i >= 0 {
			p = p.parts[i]
		}
	}
	switch p.op {
	case opNull:
		c.AppendNulls(1)
		return
	case opBoolean:
		b := d.take(1)
		if len(b) == 1 && b[0] > 1 {
			d.fail(damaged("%d is stored as a boolean", b[0]))
		}
		c.Values = append(c.Values, b...)
	case opInt:
		v := d.long()
		if !holds(c.Type.Kind, v) {
			d.fail(format.OutOfRange(v, c.Type))
		}
		c.Values = binary.NativeEndian.AppendUint32(c.Values, uint32(v))
	case opLong, opMillis:
		v := d.long()
		if p.op == opMillis || p.Kind == data.Time {
			v = d.ticks(p, v)
		}
		c.Values = binary.NativeEndian.AppendUint64(c.Values, uint64(v))
	case opFloat:
		c.Values = binary.NativeEndian.AppendUint32(c.Values, d.uint32())
	case opWideFloat:
		c.Values = binary.NativeEndian.AppendUint64(c.Values, math.Float64bits(float64(math.Float32frombits(d.uint32()))))
	case opDouble:
		if b := d.take(8); len(b) == 8 {
			c.Values = binary.NativeEndian.AppendUint64(c.Values, binary.LittleEndian.Uint64(b))
		}
	case opString:
		b := d.take(d.long())
		if !vectorutf8.Valid(b) {
			d.fail(&format.Fault{What: "the text " + diag.Quote(b) + " is not UTF-8", Fix: "keep its bytes with --cast COLUMN:binary"})
		}
		c.Values = append(c.Values, b...)
		c.Offsets = append(c.Offsets, int32(len(c.Values)))
	case opRecord:
		for _, field := range p.parts {
			if d.read(field); d.err != nil {
				d.failed = field.name
				return
			}
		}
	case opSkip:
		d.skip(p.node, 0)
		return
	default:
		d.readRarer(p)
		return
	}
	if c.Len++; len(c.Nulls) > 0 {
		c.Nulls = append(c.Nulls, false)
	}
}

func holds(kind data.Kind, v int64) bool {
	return v == int64(int8(v)) || kind != data.TinyInt && v == int64(int16(v)) || kind > data.SmallInt && v == int64(int32(v))
}

// ticks checks a time of day or a number of milliseconds, and returns it in the column's unit.
func (d *decoder) ticks(p *part, stored int64) int64 {
	v := stored
	if p.op == opMillis {
		v *= 1000
	}
	if p.op == opMillis && v/1000 != stored || p.Kind == data.Time && (v < 0 || v > 86400*p.TicksPerSecond()) {
		d.fail(format.Unfit("%d is out of range for %s", stored, p.logical))
	}
	return v
}

func (d *decoder) readRarer(p *part) {
	c := p.column
	switch p.op {
	case opBytes:
		c.Values = append(c.Values, d.bytes(p.node)...)
	case opEnum:
		if i := d.index(len(p.symbols)); i >= 0 {
			c.Values = append(c.Values, p.symbols[i]...)
			d.count(len(p.symbols[i]) / 16)
		}
	case opDecimal:
		d.readDecimal(p)
		return
	case opLongDecimal:
		d.readAsText(p, d.bytes(p.node), int64(p.scale))
	case opBigDecimal:
		inner := cursor{block: d.bytes(p.node)}
		unscaled := inner.bytes(p.node)
		if d.readAsText(p, unscaled, inner.long()); inner.err != nil {
			d.fail(inner.err)
		}
	case opUUID:
		c.Values = appendUUID(c.Values, d.take(16))
	case opDuration:
		for _, count := range c.Children {
			data.Append(count, int64(d.uint32()))
		}
	case opArray, opMap, opPairs:
		d.items(func() {
			for _, item := range p.parts {
				d.count(item.weight)
				d.read(item)
			}
		})
	case opUnion:
		d.readUnion(p)
		return
	case opConstant:
		inner := decoder{cursor: cursor{block: p.constant}}
		if inner.read(p.parts[0]); inner.err != nil {
			d.fail(inner.err)
		}
		d.count(inner.values + len(p.constant)/16)
		return
	}
	c.EndValue()
}

func (d *decoder) count(values int) {
	if d.values += values; d.values > maxRowValues {
		d.fail(format.Unsupported("a row of more than %s", diag.Count(maxRowValues, "value")))
	}
}

func (d *decoder) readUnion(p *part) {
	i := d.index(len(p.parts))
	if i < 0 {
		return
	}
	c := p.column
	if d.read(p.parts[i]); p.parts[i].op != opNull && d.err == nil {
		format.EndChoice(c)
	}
}
