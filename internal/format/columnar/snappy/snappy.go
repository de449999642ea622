// Package snappy decompresses Snappy's block format, whole or as a stream. The libraries
// can only do it whole, and on text they spend most of their time on branches that go either way.
// It also compresses numbers; package prose compresses text.
package snappy

import (
	"encoding/binary"
	"errors"
)

var (
	// ErrCorrupt says that the input is not one whole block of the expected size.
	ErrCorrupt = errors.New("the Snappy data is corrupt")
	// ErrFarCopy says that a block repeats bytes which a Reader no longer has.
	ErrFarCopy = errors.New("the Snappy data reaches back too far")
)

// The kinds of element, in the low bits of its first byte.
const (
	literal = iota
	copy1
	copy2
	copy4
)

const (
	maxHeader = 5  // bytes of an element, less a literal's text
	maxShort  = 60 // the longest literal whose length fits its first byte
	maxCopy   = 64
)

// decoder is the place in some input and output.
type decoder struct {
	dst, src      []byte
	written, read int
	literal       int // bytes of one that are yet to be copied
}

// run decodes until either side is too short for the next element. It fails at a copy from
// before dst, and returns its offset.
func (d *decoder) run() (offset int, ok bool) {
	for {
		if d.literal > 0 {
			n := copy(d.dst[d.written:], d.src[d.read:][:min(d.literal, len(d.src)-d.read)])
			if d.written, d.read, d.literal = d.written+n, d.read+n, d.literal-n; d.literal > 0 {
				return 0, true
			}
		}
		d.shortcut()
		size, length, offset := parseHeader(d.src[d.read:])
		switch {
		case size == 0:
			return 0, true
		case offset < 0:
			d.literal = length
		case offset == 0 || offset > d.written:
			return offset, false
		case length > len(d.dst)-d.written:
			return 0, true
		default:
			// Each move doubles the pattern, which may be shorter than the copy.
			for from, end := d.written-offset, d.written+length; d.written < end; {
				d.written += copy(d.dst[d.written:end], d.dst[from:d.written])
			}
		}
		d.read += size
	}
}

// parseHeader reads the start of an element. Its size is 0 if src lacks some of it, and a literal's offset is negative.
func parseHeader(src []byte) (size, length, offset int) {
	if len(src) == 0 {
		return 0, 0, 0
	}
	kind, high := src[0]&3, int(src[0]>>2)
	if size = [...]int{literal: 1 + max(high+1-maxShort, 0), copy1: 2, copy2: 3, copy4: 5}[kind]; size > len(src) {
		return 0, 0, 0
	}
	number := 0
	for i, b := range src[1:size] {
		number |= int(b) << (8 * i)
	}
	switch {
	case kind == copy1:
		return size, 4 + high&7, high>>3<<8 | number
	case kind != literal:
		return size, high + 1, number
	case size == 1:
		return size, high + 1, -1
	}
	return size, number + 1, -1
}

// Size returns the number of bytes that a block claims to hold, or -1.
func Size(block []byte) int {
	size, _ := cutSize(block)
	return size
}

func cutSize(block []byte) (size int, rest []byte) {
	claim, n := binary.Uvarint(block)
	if n <= 0 || claim >= 1<<32 {
		return -1, nil
	}
	return int(claim), block[n:]
}

// Decode fills dst, and reports whether the block held just that much.
func Decode(dst, block []byte) bool {
	size, src := cutSize(block)
	d := decoder{dst: dst, src: src}
	_, ok := d.run()
	return ok && size == len(dst) && d.written == size && d.read == len(src) && d.literal == 0
}
