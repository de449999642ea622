package parquet

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/andybalholm/brotli"
	pq "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"tarn/internal/format/columnar"
	"tarn/internal/format/columnar/snappy"
	"tarn/internal/format/inflate"
)

func isKnownCodec(codec pq.CompressionCodec) bool {
	return pq.Uncompressed <= codec && codec <= pq.Lz4Raw && codec != pq.LZO
}

// decompress fills dst, and reports whether src held just that much.
func decompress(codec pq.CompressionCodec, dst, src []byte) bool {
	if len(src) == 0 { // as a page of nulls may be, whatever its codec
		return len(dst) == 0
	}
	switch codec {
	case pq.Snappy:
		return snappy.Decode(dst, src)
	case pq.Zstd:
		out, err := columnar.ZstdDecoder().DecodeAll(src, dst[:0])
		return err == nil && len(out) == len(dst)
	case pq.Gzip:
		r := inflate.NewReader(bytes.NewReader(src), inflate.Gzip)
		defer r.Release()
		return readExactly(dst, r)
	case pq.Brotli:
		return readExactly(dst, brotli.NewReader(bytes.NewReader(src)))
	case pq.Lz4: // writers have meant both by it
		return hadoopLZ4(dst, src) || rawLZ4(dst, src)
	case pq.Lz4Raw:
		return rawLZ4(dst, src)
	}
	return copy(dst, src) == len(src) && len(src) == len(dst)
}

// readExactly reads on to the stream's end, where its checksum is.
func readExactly(dst []byte, r io.Reader) bool {
	_, err := io.ReadFull(r, dst)
	if err != nil {
		return false
	}
	_, err = io.ReadFull(r, make([]byte, 1))
	return err == io.EOF
}

func rawLZ4(dst, src []byte) bool {
	n, err := lz4.UncompressBlock(src, dst)
	return err == nil && n == len(dst)
}

// hadoopLZ4 reads frames that each have their size and then blocks, each after its own length.
func hadoopLZ4(dst, src []byte) bool {
	for len(src) >= 4 {
		size := int(binary.BigEndian.Uint32(src))
		if src = src[4:]; size > len(dst) {
			return false
		}
		for size > 0 {
			if len(src) < 4 || int(binary.BigEndian.Uint32(src)) > len(src)-4 {
				return false
			}
			block := src[4:][:binary.BigEndian.Uint32(src)]
			n, err := lz4.UncompressBlock(block, dst[:size])
			if err != nil {
				return false
			}
			dst, src, size = dst[n:], src[4+len(block):], size-n
		}
	}
	return len(src) == 0 && len(dst) == 0
}
