package avro

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"tarn/internal/data"
	"tarn/internal/format/columnar/snappy"
	"tarn/internal/format/inflate"
)

// Compression is a codec, by the name that a file's header gives it.
type Compression string

// The codecs that are both read and written.
const (
	Uncompressed Compression = "null"
	Deflate      Compression = "deflate"
	Snappy       Compression = "snappy"
	Zstd         Compression = "zstandard"
)

// maxBlockBytes is the limit on a block, compressed or not.
const maxBlockBytes = 256 << 20

var errBlockTooLarge = errors.New("the block is too large")

func (c Compression) isReadable() bool {
	return slices.Contains([]Compression{Uncompressed, Deflate, Snappy, Zstd, "bzip2", "xz"}, c)
}

// inflater decompresses blocks, one after another.
type inflater struct {
	codec Compression
	out   []byte
}

// inflate returns the contents of a block, which are good until the next call.
func (f *inflater) inflate(block []byte) (_ []byte, err error) {
	switch f.codec {
	case Uncompressed:
		return block, nil
	case Snappy:
		err = f.unsnap(block)
	case Zstd:
		if f.out, err = zstdDecoder().DecodeAll(block, f.out[:0]); errors.Is(err, zstd.ErrDecoderSizeExceeded) {
			err = errBlockTooLarge
		}
	case Deflate:
		r := inflate.NewReader(bytes.NewReader(block), inflate.Bare)
		defer r.Release()
		err = f.drain(r)
	case "bzip2":
		err = f.drain(bzip2.NewReader(bytes.NewReader(block)))
	default:
		var r io.Reader
		if r, err = xz.NewReader(bytes.NewReader(block)); err == nil {
			err = f.drain(r)
		}
	}
	return f.out, err
}

func (f *inflater) drain(r io.Reader) error {
	out := bytes.NewBuffer(f.out[:0])
	_, err := out.ReadFrom(io.LimitReader(r, maxBlockBytes+1))
	if f.out = out.Bytes(); len(f.out) > maxBlockBytes {
		return errBlockTooLarge
	}
	return err
}

func (f *inflater) unsnap(block []byte) error {
	if len(block) < crc32.Size {
		return io.ErrUnexpectedEOF
	}
	block, sum := block[:len(block)-crc32.Size], block[len(block)-crc32.Size:]
	size := snappy.Size(block)
	if size > maxBlockBytes {
		return errBlockTooLarge
	}
	if f.out = data.Grow(f.out[:0], max(size, 0)); !snappy.Decode(f.out, block) {
		return snappy.ErrCorrupt
	}
	if crc32.ChecksumIEEE(f.out) != binary.BigEndian.Uint32(sum) {
		return errors.New("its checksum is wrong")
	}
	return nil
}

// Only a wrong option can fail in making these.
var (
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxBlockBytes))
		return decoder
	})
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithZeroFrames(true))
		return encoder
	})
)

// deflater compresses blocks, one after another.
type deflater struct {
	codec Compression
	out   []byte
	flate *flate.Writer
}

// deflate returns a block as it is stored, which is good until the next call.
func (f *deflater) deflate(block []byte) (_ []byte, err error) {
	switch f.codec {
	case Snappy:
		f.out = binary.BigEndian.AppendUint32(s2.EncodeSnappy(f.out[:cap(f.out)], block), crc32.ChecksumIEEE(block))
	case Zstd:
		f.out = zstdEncoder().EncodeAll(block, f.out[:0])
	case Deflate:
		if f.flate == nil {
			f.flate, _ = flate.NewWriter(nil, flate.DefaultCompression) // only a wrong level can fail
		}
		out := bytes.NewBuffer(f.out[:0])
		f.flate.Reset(out)
		_, err = f.flate.Write(block)
		err = errors.Join(err, f.flate.Close())
		f.out = out.Bytes()
	default:
		return block, nil
	}
	return f.out, err
}
