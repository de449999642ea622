// Package prose writes the Snappy format, for text that is made of words.
//
// A general encoder looks for a match at every byte, and on prose spends most of
// its time on branches that go either way. This one looks only where a word
// starts, which is where nearly all of prose's matches do, and has no such branch.
// On other data it compresses badly, so its caller must try it first.
package prose

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

const (
	stride       = 64 // bytes that are searched for word starts at a time
	segmentBytes = 4096
	tableBits    = 14
	// A match reaches this far to either side of the separator before a word.
	behind, ahead = 8, 24
	minMatch      = 4
	closeBytes    = 32
	// A product with this depends on the low five bytes only.
	hashFactor = 0x9e3779b97f << 24
)

// Encoder has the tables for one goroutine.
type Encoder struct {
	last    [1 << tableBits]uint16 // where each hash was last seen, modulo 2^16
	covered int32                  // where the last match ends
	matches
	words [segmentBytes / 2]uint64 //nolint:unused // scratch for the assembly
}

const maxMatches = segmentBytes/minMatch + ahead

// matches say that the bytes from each start up to its end repeat those that lie an offset before.
// Positions count from the byte at index behind.
type matches struct {
	starts, offsets [maxMatches]int32
	// The end of match i is at i+1, so that i has where the text before it begins.
	ends [1 + maxMatches]int32
}

// MaxLen is the room that Encode needs for n bytes.
func MaxLen(n int) int { return n + n/60 + 2*stride }

// Encode compresses src into dst, which has room for MaxLen bytes, and returns what it wrote.
func (e *Encoder) Encode(dst, src []byte) []byte {
	dst = dst[:MaxLen(len(src))]
	clear(e.last[:])
	e.covered = -behind
	size := binary.PutUvarint(dst, uint64(len(src)))
	searched := (len(src) - behind - closeBytes) / stride * stride
	for from := 0; from < searched; from += segmentBytes {
		e.ends[0] = e.covered
		size = e.emit(dst, size, src, e.find(src, from, min(from+segmentBytes, searched)))
	}
	return appendLiteral(dst[:size], src[behind+e.covered:])
}

// findPortable is the twin of the assembly. It sets the matches of the words that
// start between two positions, and returns their number.
func (e *Encoder) findPortable(src []byte, from, to int) (n int) {
	word := func(at int) uint64 { return binary.LittleEndian.Uint64(src[behind+at:]) }
	for ; from < to; from += 8 {
		for starts := separators(word(from)) &^ separators(word(from+1)); starts != 0; starts &= starts - 1 {
			at := from + bits.TrailingZeros64(starts)/8
			last := &e.last[word(at)*hashFactor>>(64-tableBits)]
			offset := int(uint16(at) - *last)
			*last = uint16(at)
			differ := func(k int) uint64 { return word(at+k) ^ word(at+k-offset) }
			length := bits.TrailingZeros64(differ(0)) / 8
			for k := 8; k < ahead && length == k; k += 8 {
				length += bits.TrailingZeros64(differ(k)) / 8
			}
			start, end := max(int32(at-bits.LeadingZeros64(differ(-behind))/8), e.covered), int32(at+length)
			if end-start >= minMatch && offset != 0 {
				e.starts[n], e.ends[n+1], e.offsets[n], e.covered = start, end, int32(offset), end
				n++
			}
		}
	}
	return n
}

// separators sets the top bit of each byte that is below '0': a space, most punctuation or a control.
func separators(w uint64) uint64 {
	const ones = 0x0101010101010101
	return ^(w&(0x7f*ones) + (0x80-'0')*ones | w) & (0x80 * ones)
}

// emit writes the first n matches, and the text before each, at dst[size:].
func (m *matches) emit(dst []byte, size int, src []byte, n int) int {
	to, from := unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[behind])
	for i := 0; ; {
		if size, i = m.emitClose(to, size, from, i, n); i == n {
			return size
		}
		size, m.ends[i] = len(appendLiteral(dst[:size], src[behind+m.ends[i]:behind+m.starts[i]])), m.starts[i]
	}
}

// emitClosePortable is emit for as many matches from i on as have at most closeBytes of text before
// them, which it copies in one move that may overshoot. It returns the size, and where it stopped.
func (m *matches) emitClosePortable(dst unsafe.Pointer, size int, src unsafe.Pointer, i, n int) (int, int) {
	for ; i < n && uint(i) < maxMatches; i++ {
		done, start := int(m.ends[i]), m.starts[i]
		literal := int(start) - done
		if literal > closeBytes {
			break
		}
		out := (*[1 + closeBytes]byte)(unsafe.Add(dst, size))
		text := (*[closeBytes]byte)(unsafe.Add(src, done))
		out[0] = byte(literal*4 - 4)
		*(*[16]byte)(out[1:]) = [16]byte(text[:])
		*(*[16]byte)(out[17:]) = [16]byte(text[16:])
		size += literal + int(uint(-literal)>>63)
		// A short match from near by takes two bytes, and any other three.
		length, offset := uint32(m.ends[i+1]-start), uint32(m.offsets[i])
		tag, short := offset<<8+length*4-2, uint32(byte(offset))<<8+offset>>8<<5+length*4-15
		near := int32((length-12)&(offset-2048)) >> 31
		if near != 0 {
			tag = short
		}
		binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(dst, size))[:], tag)
		size += 3 + int(near)
	}
	return size, i
}

func appendLiteral(dst, text []byte) []byte {
	const longest = 60 // whose length fits the tag
	switch n := len(text); {
	case n == 0:
	case n <= longest:
		dst = append(dst, byte(n-1)<<2)
	default:
		lengthBytes := (bits.Len(uint(n-1)) + 7) / 8
		dst = append(dst, byte(longest-1+lengthBytes)<<2)
		dst = binary.LittleEndian.AppendUint32(dst, uint32(n-1))[:len(dst)+lengthBytes]
	}
	return append(dst, text...)
}
