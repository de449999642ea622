package encode

import (
	"bytes"
	"cmp"

	"github.com/klauspost/compress/flate"
	"github.com/pierrec/lz4/v4"

	"tarn/internal/format/buffer"
	"tarn/internal/format/columnar"
	"tarn/internal/format/orc/spec"
)

// chunkSize is the usual one, for which readers size their buffers.
const chunkSize = 256 << 10

// compressor serves the streams of one goroutine.
type compressor struct {
	kind    spec.Compression
	err     error // the first failure
	snappy  columnar.Snappy
	deflate *flate.Writer
	lz4     *lz4.Compressor
}

// compress returns nothing if it fails, or finds nothing to save. room has columnar.MaxCompressed bytes.
func (c *compressor) compress(room, src []byte, contents *columnar.Contents) []byte {
	switch c.kind {
	case spec.Snappy:
		return c.snappy.Encode(room, src, contents)
	case spec.Zstd:
		if len(src) < 256 { // so short a frame would not state its size, which Trino needs
			return nil
		}
		encoder, err := columnar.ZstdEncoder()
		if c.err = cmp.Or(c.err, err); err != nil {
			return nil
		}
		return encoder.EncodeAll(src, room[:0])
	case spec.LZ4:
		if c.lz4 == nil {
			c.lz4 = new(lz4.Compressor)
		}
		size, err := c.lz4.CompressBlock(src, room)
		c.err = cmp.Or(c.err, err)
		return room[:size]
	default:
		out := bytes.NewBuffer(room[:0])
		if c.deflate == nil {
			c.deflate, _ = flate.NewWriter(out, 2) // only a wrong level can fail; ORC's own writers use this one
		}
		c.deflate.Reset(out)
		_, err := c.deflate.Write(src)
		c.err = cmp.Or(c.err, err, c.deflate.Close())
		return out.Bytes()
	}
}

// stream compresses bytes a chunk at a time, and knows where each group of rows starts in them.
type stream struct {
	*compressor
	kind              spec.StreamKind
	untried, contents columnar.Contents // at the start of a stripe, and now

	open   []byte // the start of the next chunk
	stored []byte
	chunks []int // where in stored each ends
	groups []position
}

// position is an offset in the bytes before compression, and then how many values, and bits, to pass over.
type position struct {
	offset int
	skips  []uint64
}

func (s *stripe) newStream(kind spec.StreamKind) stream {
	return stream{compressor: &s.compressor, kind: kind}
}

func (s *stream) mark(skips ...uint64) {
	s.groups = append(s.groups, position{len(s.chunks)*chunkSize + len(s.open), skips})
}

// appendPosition adds nothing for the streams of a dictionary, which have no groups.
func (s *stream) appendPosition(dst []uint64, group int) []uint64 {
	if len(s.groups) == 0 {
		return dst
	}
	at := s.groups[group]
	if s.compressor.kind != spec.None {
		start := 0
		if before := at.offset / chunkSize; before > 0 {
			start = s.chunks[before-1]
		}
		dst, at.offset = append(dst, uint64(start)), at.offset%chunkSize
	}
	return append(append(dst, uint64(at.offset)), at.skips...)
}

func (s *stream) write(b []byte) { s.set(append(s.open, b...)) }

// set takes open with more bytes after it, and stores the chunks that are full.
func (s *stream) set(open []byte) {
	if s.open = open; len(open) < chunkSize {
		return
	}
	for ; len(open) >= chunkSize; open = open[chunkSize:] {
		s.store(open[:chunkSize])
	}
	s.open = append(s.open[:0], open...)
}

func (s *stream) store(chunk []byte) {
	if s.compressor.kind != spec.None {
		room := buffer.Borrow(columnar.MaxCompressed(len(chunk)))
		defer buffer.GiveBack(room)
		header := len(chunk)<<1 | 1
		if compressed := s.compress(room, chunk, &s.contents); 0 < len(compressed) && len(compressed) < len(chunk) {
			chunk, header = compressed, len(compressed)<<1
		}
		s.stored = append(s.stored, byte(header), byte(header>>8), byte(header>>16))
	}
	s.stored = append(s.stored, chunk...)
	s.chunks = append(s.chunks, len(s.stored))
}

func (s *stream) seal() *stream {
	if len(s.open) > 0 {
		s.store(s.open)
		s.open = s.open[:0]
	}
	return s
}

// addMessage stores a message in chunks of its own, and returns their size.
func (s *stream) addMessage(message any) uint64 {
	before := len(s.stored)
	s.set(spec.Append(s.open, message))
	return uint64(len(s.seal().stored) - before)
}

func (s *stream) size() int { return len(s.stored) + len(s.open) }

func (s *stream) reset() {
	s.open, s.stored, s.chunks, s.groups = s.open[:0], s.stored[:0], s.chunks[:0], s.groups[:0]
	s.contents = s.untried
}
