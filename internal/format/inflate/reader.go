// Package inflate reads deflated data (RFC 1951), bare or framed as zlib (RFC 1950) or gzip (RFC 1952).
//
// A compressed stream can only be read on one core, so this bounds a whole copy. The libraries for Go
// fetch their input a byte at a time through an interface, and take over twice as long.
package inflate

import (
	"errors"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"io"
	"math/bits"
	"sync"
)

// Framing is what surrounds deflated data.
type Framing int

// The framings. With the last two, any number of members may follow each other.
const (
	Bare Framing = iota
	Zlib
	Gzip
)

// The faults of data. That of data which is cut short is io.ErrUnexpectedEOF.
var (
	ErrHeader   = errors.New("a header is invalid")
	errChecksum = errors.New("the checksum is wrong")
	errBlock    = errors.New("a block is invalid")
)

// Reader gives the contents of a stream.
type Reader struct {
	decoder
	framing  Framing
	sum      hash.Hash32
	size     uint32 // of the member so far, as gzip counts it
	inMember bool
	started  bool
	taken    int // of the decoder's output
	err      error
}

var idle = sync.Pool{New: func() any { return new(Reader) }}

// NewReader starts on a stream. More of src may be read than belongs to that.
func NewReader(src io.Reader, framing Framing) *Reader {
	r, _ := idle.Get().(*Reader)
	r.reset(src)
	r.framing, r.inMember, r.started, r.err = framing, false, false, nil
	r.taken, r.written = 0, 0
	return r
}

// Release passes the Reader's memory on to a later one. It must not be used again.
func (r *Reader) Release() {
	r.src = nil
	idle.Put(r)
}

func (r *Reader) Read(p []byte) (int, error) {
	for r.taken == r.written && len(p) > 0 {
		if r.err != nil {
			return 0, r.err
		}
		err := r.advance(len(p))
		// Past its end the input gives zeros, and nothing that came of those counts.
		if r.err = r.blame(err); r.err != nil {
			r.taken = r.written
		}
	}
	n := copy(p, r.out[r.taken:r.written])
	r.taken += n
	return n, nil
}

// advance reads a header, about as many bytes as are wanted, or a trailer.
func (r *Reader) advance(wanted int) error {
	switch {
	case !r.inMember && r.started && (r.framing == Bare || r.isExhausted()):
		return io.EOF
	case !r.inMember:
		r.begin()
		r.inMember, r.started, r.size, r.taken = true, true, 0, 0
		return r.readHeader()
	case r.isDone():
		r.inMember = false
		return r.readTrailer()
	}
	r.slide()
	r.taken = r.written
	err := r.decode(wanted)
	if r.size += uint32(r.written - r.taken); r.framing != Bare {
		_, _ = r.sum.Write(r.out[r.taken:r.written]) // a hash never fails
	}
	return err
}

func (r *Reader) readHeader() error {
	switch r.framing {
	case Zlib:
		r.sum = adler32.New()
		const method, largestWindow, dictionary = 8, 7, 0x20
		first, flags := r.take(8), r.take(8)
		if first&0xf != method || first>>4 > largestWindow || (first<<8|flags)%31 != 0 || flags&dictionary != 0 {
			return ErrHeader
		}
	case Gzip:
		r.sum = crc32.NewIEEE()
		return r.readGzipHeader()
	}
	return nil
}

func (r *Reader) readGzipHeader() error {
	const magic, hasChecksum, hasExtra, hasName, hasComment = 0x088b1f, 2, 4, 8, 16
	var sum uint32
	next := func(size int) (value uint32) {
		for i := range size {
			b := r.take(8)
			sum, value = crc32.Update(sum, crc32.IEEETable, []byte{byte(b)}), value|b<<(8*i)
		}
		return value
	}
	if next(3) != magic {
		return ErrHeader
	}
	flags := next(1)
	next(6) // the time, the level and the system
	if flags&hasExtra != 0 {
		next(int(next(2)))
	}
	for _, text := range []uint32{hasName, hasComment} {
		for more := flags&text != 0; more; {
			more = next(1) != 0
		}
	}
	if flags&hasChecksum != 0 && r.take(16) != sum&0xffff {
		return ErrHeader
	}
	return nil
}

func (r *Reader) readTrailer() error {
	r.align()
	if r.framing == Zlib && bits.ReverseBytes32(r.take(32)) != r.sum.Sum32() ||
		r.framing == Gzip && (r.take(32) != r.sum.Sum32() || r.take(32) != r.size) {
		return errChecksum
	}
	return nil
}
