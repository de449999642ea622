package inflate

import "bytes"

const (
	historyBytes = 32 << 10
	outputBytes  = 160 << 10
	maxMatch     = 258
	// stride is how much of a match is copied at once, which may overshoot it.
	stride = 16
)

// decoder turns blocks into bytes, which follow the history that matches refer to.
type decoder struct {
	input
	written int
	stored  int  // what is left of a block that is not compressed
	coded   bool // within a block that is
	last    bool // no block follows this one

	literals, distances table
	out                 [outputBytes + maxMatch + 4*stride]byte
}

func (d *decoder) begin() { d.written, d.stored, d.coded, d.last = 0, 0, false, false }

func (d *decoder) isDone() bool { return d.last && !d.coded && d.stored == 0 }

// slide makes room, if there is none, by dropping all output but the history.
func (d *decoder) slide() {
	if d.written >= outputBytes {
		d.written = copy(d.out[:], d.out[d.written-historyBytes:d.written])
	}
}

// decode goes on until about so many bytes are written, the room is full or a block ends.
func (d *decoder) decode(wanted int) (err error) {
	limit := d.written + min(wanted, outputBytes-d.written)
	if !d.coded && d.stored == 0 {
		err = d.readBlockHeader()
	}
	for d.stored > 0 && d.written < limit && err == nil {
		n := d.copyTo(d.out[d.written:min(limit, d.written+d.stored)])
		d.written, d.stored = d.written+n, d.stored-n
	}
	for d.coded && d.written < limit && err == nil {
		d.fill()
		err = d.readSymbols(limit)
	}
	return err
}

func (d *decoder) readBlockHeader() error {
	const stored, fixed, dynamic = 0, 1, 2
	d.last = d.take(1) == 1
	switch d.take(2) {
	case stored:
		d.align()
		if d.stored = int(d.take(16)); d.stored^int(d.take(16)) == 0xffff {
			return nil
		}
	case fixed:
		var lengths []uint8
		for _, run := range [][2]uint8{{144, 8}, {112, 9}, {24, 7}, {8, 8}, {distanceSymbols, 5}} {
			lengths = append(lengths, bytes.Repeat(run[1:], int(run[0]))...)
		}
		return d.useCodes(lengths[:literalSymbols], lengths[literalSymbols:])
	case dynamic:
		return d.readCodes()
	}
	return errBlock
}

func (d *decoder) useCodes(literals, distances []uint8) error {
	if d.coded = true; !d.literals.build(literals, literalMeaning) || !d.distances.build(distances, distanceMeaning) {
		return errBlock
	}
	return nil
}

// readCodes reads the lengths of a block's codes, which are in a code of their own.
func (d *decoder) readCodes() error {
	literals, distances, given := 257+int(d.take(5)), 1+int(d.take(5)), 4+d.take(4)
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var own [len(order)]uint8
	for _, symbol := range order[:given] {
		own[symbol] = uint8(d.take(3))
	}
	if literals > 286 || distances > 30 || !d.literals.build(own[:], literalMeaning) {
		return errBlock
	}
	lengths := make([]uint8, 0, literalSymbols+distanceSymbols)
	for len(lengths) < literals+distances {
		e := d.literals[d.peek()&rootMask]
		d.take(e.size())
		length, times := uint8(e>>16), uint32(1)
		switch {
		case e == 0, length == 16 && len(lengths) == 0:
			return errBlock
		case length == 16:
			length, times = lengths[len(lengths)-1], 3+d.take(2)
		case length == 17:
			length, times = 0, 3+d.take(3)
		case length == 18:
			length, times = 0, 11+d.take(7)
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	if len(lengths) > literals+distances {
		return errBlock
	}
	return d.useCodes(lengths[:literals], lengths[literals:])
}

// readSymbols is where the time goes. It stops at the limit, at the block's end, or within the input's margin.
func (d *decoder) readSymbols(limit int) (err error) {
	bits, count, next, written := d.bits, d.count, d.next, d.written
	for next <= d.end-margin && written < limit {
		bits, count, next = topUp(bits, count, next, d.buf[next:next+8])
		e := d.literals[bits&rootMask]
		if e&literal != 0 {
			d.out[written] = byte(e >> 16)
			bits, count, written = bits>>e.size(), count-e.size(), written+1
			if e = d.literals[bits&rootMask]; e&literal != 0 {
				d.out[written] = byte(e >> 16)
				bits, count, written = bits>>e.size(), count-e.size(), written+1
				continue
			}
			bits, count, next = topUp(bits, count, next, d.buf[next:next+8])
		}
		if e&number == 0 {
			if e = d.literals.follow(e, bits); e&number == 0 {
				if bits, count = bits>>e.size(), count-e.size(); e&literal != 0 {
					d.out[written] = byte(e >> 16)
					written++
					continue
				}
				if d.coded = false; e&endOfBlock == 0 {
					err = errBlock
				}
				break
			}
		}
		length := e.value(bits)
		bits, count = bits>>e.size(), count-e.size()
		e = d.distances.follow(d.distances[bits&rootMask], bits)
		distance := e.value(bits)
		bits, count = bits>>e.size(), count-e.size()
		if e&number == 0 || distance > written {
			err = errBlock
			break
		}
		at := written
		if written += length; distance < stride {
			// Once the pattern stands often enough, it can be copied from further back.
			for end := min(written, at+stride); at < end; at++ {
				d.out[at] = d.out[at-distance]
			}
			if at == written {
				continue
			}
			distance *= (stride + distance - 1) / distance
		}
		for {
			piece := [stride]byte(d.out[at-distance : at-distance+stride])
			*(*[stride]byte)(d.out[at : at+stride]) = piece
			if at += stride; at >= written {
				break
			}
		}
	}
	d.bits, d.count, d.next, d.written = bits, count, next, written
	return err
}
