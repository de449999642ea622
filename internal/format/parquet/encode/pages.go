package encode

import (
	"bytes"
	"cmp"

	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"tarn/internal/format/columnar"
)

// Compression is how pages are compressed.
type Compression uint8

// The compressions.
const (
	Snappy Compression = iota
	Uncompressed
	Gzip
	Zstd
)

func (c Compression) codec() spec.CompressionCodec {
	return [...]spec.CompressionCodec{spec.Snappy, spec.Uncompressed, spec.Gzip, spec.Zstd}[c]
}

const (
	firstSlabBytes = 64 << 10
	slabBytes      = 4 << 20
	headerRoom     = 64
)

// pageStore compresses pages straight into slabs, which it keeps from one row group to the next.
type pageStore struct {
	compression Compression
	slabs       [][]byte
	current     int
	size        int
	err         error // the first failure

	header  bytes.Buffer
	headers *thrift.Encoder
	gzip    *gzip.Writer
	snappy  columnar.Snappy
}

func (s *pageStore) fail(err error) { s.err = cmp.Or(s.err, err) }

func (s *pageStore) reset() {
	for i := range s.slabs {
		s.slabs[i] = s.slabs[i][:0]
	}
	s.current, s.size, s.err = 0, 0, nil
}

// add returns a page as the file will have it, and its size were it not compressed.
func (s *pageStore) add(body []byte, header spec.PageHeader, contents *columnar.Contents) (stored []byte, rawSize int) {
	// No codec's output is longer than this, so each writes where it is told to.
	room := s.reserve(headerRoom + columnar.MaxCompressed(len(body)))
	compressed := s.compress(room[headerRoom:headerRoom], body, contents)
	if len(compressed) > 0 && &compressed[0] != &room[headerRoom] {
		panic("a compressed page outgrew its room")
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(compressed))
	if s.headers == nil {
		s.headers = thrift.NewEncoder(new(thrift.CompactProtocol).NewWriter(&s.header))
	}
	s.header.Reset()
	s.fail(s.headers.Encode(&header))
	end := headerRoom + len(compressed)
	stored = room[headerRoom-s.header.Len() : end]
	copy(stored, s.header.Bytes())
	s.slabs[s.current] = s.slabs[s.current][:len(s.slabs[s.current])+end]
	s.size += len(stored)
	return stored, s.header.Len() + len(body)
}

// reserve returns size bytes at the end of the current slab, moving on to another if need be.
func (s *pageStore) reserve(size int) []byte {
	for ; s.current < len(s.slabs); s.current++ {
		if slab := s.slabs[s.current]; cap(slab)-len(slab) >= size {
			return slab[len(slab):][:size]
		}
	}
	s.slabs = append(s.slabs, make([]byte, 0, max(size, min(firstSlabBytes+2*s.size, slabBytes))))
	return s.slabs[s.current][:size]
}

func (s *pageStore) compress(dst, src []byte, contents *columnar.Contents) []byte {
	switch s.compression {
	case Snappy:
		return s.snappy.Encode(dst[:cap(dst)], src, contents)
	case Zstd:
		encoder, err := columnar.ZstdEncoder()
		if s.fail(err); err != nil {
			return dst
		}
		return encoder.EncodeAll(src, dst)
	case Gzip:
		out := bytes.NewBuffer(dst)
		if s.gzip == nil {
			s.gzip = gzip.NewWriter(out)
		}
		s.gzip.Reset(out)
		_, err := s.gzip.Write(src)
		s.fail(cmp.Or(err, s.gzip.Close()))
		return out.Bytes()
	}
	return append(dst, src...)
}
