package orc

import (
	"bytes"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/pierrec/lz4/v4"

	"tarn/internal/format/buffer"
	"tarn/internal/format/columnar"
	"tarn/internal/format/columnar/snappy"
	"tarn/internal/format/inflate"
	"tarn/internal/format/orc/spec"
)

// codec is how all of a file but its PostScript is compressed.
type codec struct {
	kind      spec.Compression
	chunkSize int
}

var errBadChunk = damaged("a chunk cannot be decompressed")

func parseChunkHeader(header []byte) (size int, isPlain bool) {
	word := int(header[0]) | int(header[1])<<8 | int(header[2])<<16
	return word >> 1, word&1 != 0
}

// decompress puts a chunk's contents at the start of dst, which has chunkSize bytes, and returns their size.
func (c codec) decompress(dst, src []byte) (size int, ok bool) {
	switch c.kind {
	case spec.Snappy:
		size := snappy.Size(src)
		return size, 0 <= size && size <= len(dst) && snappy.Decode(dst[:size], src)
	case spec.Zstd:
		out, err := columnar.ZstdDecoder().DecodeAll(src, dst[:0])
		return len(out), err == nil && len(out) <= len(dst)
	case spec.LZ4:
		size, err := lz4.UncompressBlock(src, dst)
		return size, err == nil
	case spec.LZO:
		return decompressLZO(dst, src)
	case spec.Brotli:
		return readAll(dst, brotli.NewReader(bytes.NewReader(src)))
	default:
		r := inflate.NewReader(bytes.NewReader(src), inflate.Bare)
		defer r.Release()
		return readAll(dst, r)
	}
}

// readAll reports whether r ends within dst. The byte after dst is slack.
func readAll(dst []byte, r io.Reader) (size int, ok bool) {
	for size <= len(dst) {
		n, err := r.Read(dst[size : len(dst)+1])
		if size += n; err != nil {
			return size, err == io.EOF && size <= len(dst)
		}
	}
	return 0, false
}

// decodeMessage reads a footer, and reports whether it was one.
func (c codec) decodeMessage(stored []byte, message any) bool {
	if c.kind == spec.None {
		return spec.Decode(stored, message)
	}
	room := buffer.Borrow(c.chunkSize)
	defer buffer.GiveBack(room)
	var contents []byte
	for len(stored) >= spec.ChunkHeaderSize && len(contents) <= maxFooterSize {
		size, isPlain := parseChunkHeader(stored)
		if stored = stored[spec.ChunkHeaderSize:]; size > len(stored) {
			return false
		}
		chunk := stored[:size]
		if stored = stored[size:]; !isPlain {
			size, ok := c.decompress(room, chunk)
			if !ok {
				return false
			}
			chunk = room[:size]
		}
		contents = append(contents, chunk...)
	}
	return len(stored) == 0 && spec.Decode(contents, message)
}
