package snappy

import (
	"encoding/binary"
	"io"
)

const (
	// UsualReach is as far back as Google's encoder and its ports ever look. The format has no such limit.
	UsualReach = 64 << 10
	// stepBytes are fetched, and decoded, at a time. Both stay in cache.
	stepBytes = 128 << 10
)

// Reader decompresses one block as it is read.
type Reader struct {
	decoder
	from        io.Reader
	drained     bool // from has no more
	size, reach int
	dropped     int // bytes of output that came before dst
	given       int // of dst
	started     bool
	err         error
}

// NewReader returns a Reader of a block that must hold size bytes, of which it keeps the last reach.
func NewReader(block io.Reader, size, reach int) *Reader {
	return &Reader{
		decoder: decoder{dst: make([]byte, min(reach+stepBytes, size)), src: make([]byte, 0, min(size+binary.MaxVarintLen64, stepBytes))},
		from:    block, size: size, reach: reach,
	}
}

// Read gives io.EOF only after a whole block with nothing behind it.
func (r *Reader) Read(p []byte) (int, error) {
	for r.given == r.written {
		if r.err != nil {
			return 0, r.err
		}
		r.err = r.step()
	}
	n := copy(p, r.dst[r.given:r.written])
	r.given += n
	return n, nil
}

func (r *Reader) step() error {
	if len(r.src)-r.read < maxHeader && !r.drained {
		return r.fetch()
	}
	if len(r.dst)-r.written < maxCopy && r.dropped+len(r.dst) < r.size {
		kept := copy(r.dst, r.dst[r.written-r.reach:r.written])
		r.dropped, r.written, r.given = r.dropped+r.written-kept, kept, kept
		r.dst = r.dst[:min(len(r.dst), r.size-r.dropped)]
	}
	before := r.read
	switch offset, ok := r.run(); {
	case !ok && 0 < offset && offset <= r.dropped+r.written:
		return ErrFarCopy
	case ok && r.read > before:
		return nil
	case ok && r.read == len(r.src) && r.literal == 0 && r.dropped+r.written == r.size:
		return io.EOF
	}
	return ErrCorrupt
}

func (r *Reader) fetch() error {
	room := r.src[:cap(r.src)]
	end := copy(room, r.src[r.read:])
	for end < binary.MaxVarintLen64 && !r.drained {
		n, err := r.from.Read(room[end:])
		if end, r.drained = end+n, err == io.EOF; err != nil && !r.drained {
			return err
		}
	}
	r.src, r.read = room[:end], 0
	if !r.started {
		size, rest := cutSize(r.src)
		if r.read, r.started = end-len(rest), true; size != r.size {
			return ErrCorrupt
		}
	}
	return nil
}
