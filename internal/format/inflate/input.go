package inflate

import (
	"encoding/binary"
	"errors"
	"io"
)

const (
	inputBytes = 64 << 10
	// margin lets a symbol be decoded with no look at where the input ends: it covers two loads of a word.
	margin = 16
)

// input gives a stream's bits, lowest first. After the stream it gives zeros, so that only blame has to ask where that ended.
type input struct {
	bits     uint64 // above count they are zeros, or those that come next
	count    uint
	next     int // the first byte of buf that is not counted in bits
	end      int
	zeros    int // how many of the bytes before end are not the stream's
	src      io.Reader
	srcError error
	buf      [inputBytes]byte
}

func (in *input) reset(src io.Reader) {
	in.bits, in.count, in.next, in.end, in.zeros, in.src, in.srcError = 0, 0, 0, 0, 0, src, nil
}

// fill sees to it that a margin of bytes is unread.
func (in *input) fill() {
	if in.end-in.next >= margin {
		return
	}
	in.next, in.end = 0, copy(in.buf[:], in.buf[in.next:in.end])
	for in.end < margin && in.srcError == nil {
		var n int
		n, in.srcError = in.src.Read(in.buf[in.end:])
		in.end += n
	}
	if lacking := margin - in.end; lacking > 0 {
		clear(in.buf[in.end:margin])
		in.end, in.zeros = margin, in.zeros+lacking
	}
}

// topUp makes count at least 56, from a word that starts at the byte next.
func topUp(bits uint64, count uint, next int, word []byte) (uint64, uint, int) {
	return bits | binary.LittleEndian.Uint64(word)<<(count&63), count | 56, next + int(7-count>>3&7)
}

// peek returns at least 56 bits.
func (in *input) peek() uint64 {
	in.fill()
	in.bits, in.count, in.next = topUp(in.bits, in.count, in.next, in.buf[in.next:])
	return in.bits
}

// take consumes up to 32 bits.
func (in *input) take(n uint) uint32 {
	value := in.peek() & (1<<n - 1)
	in.bits, in.count = in.bits>>n, in.count-n
	return uint32(value)
}

func (in *input) align() { in.take(in.count % 8) }

// copyTo fills at least one byte of dst, and says how many. The input must be aligned.
func (in *input) copyTo(dst []byte) int {
	if in.count > 0 {
		dst[0], in.bits, in.count = byte(in.bits), in.bits>>8, in.count-8
		return 1
	}
	in.fill()
	n := copy(dst, in.buf[in.next:in.end])
	in.bits, in.next = 0, in.next+n
	return n
}

// left is how many of the stream's bits have been fetched and not consumed. It is negative once zeros have been.
func (in *input) left() int { return 8*(in.end-in.next-in.zeros) + int(in.count) }

func (in *input) isExhausted() bool {
	in.fill()
	return in.left() == 0 && errors.Is(in.srcError, io.EOF)
}

// blame returns the outcome of some decoding, unless that went past the stream's end.
func (in *input) blame(outcome error) error {
	switch {
	case in.left() >= 0:
		return outcome
	case errors.Is(in.srcError, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return in.srcError
}
