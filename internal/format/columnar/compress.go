package columnar

import (
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"tarn/internal/format/columnar/prose"
	"tarn/internal/format/columnar/snappy"
)

// ZstdDecoder decompresses whole blocks, for any goroutine, and never past the capacity that it is given.
var ZstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	// Only a wrong option can fail.
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
	return decoder
})

// ZstdEncoder compresses whole blocks, for any goroutine.
var ZstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true))
})

// Contents is what a column's blocks hold, as far as that decides how Snappy is best made of them.
type Contents uint8

// A trial turns each of these into what it has shown, unless that is Other.
const (
	Other   Contents = iota
	Text             // byte arrays
	Numbers          // of eight bytes each
	prosaic
	oneLowByte // numbers that recur but for so many bytes
	twoLowBytes
)

// The least that shows what kind of text, or of numbers, a column has.
const (
	textTrialBytes   = 128 << 10
	numberTrialBytes = 32 << 10
)

// Snappy compresses blocks, for one goroutine.
type Snappy struct {
	prose   *prose.Encoder
	numbers *snappy.NumberEncoder
}

// MaxCompressed is room enough for a block of this size under any codec.
func MaxCompressed(size int) int { return prose.MaxLen(size) + 256 }

// Encode compresses src into dst, which has MaxCompressed bytes. It uses the quick encoder
// for text or for numbers, provided that the column's first block comes out nearly as small with it.
func (s *Snappy) Encode(dst, src []byte, contents *Contents) []byte {
	switch {
	case *contents == Numbers && len(src) >= numberTrialBytes:
		sample := src[len(src)-numberTrialBytes:]
		*contents = s.try(dst, sample, len(s2.EncodeSnappy(dst, sample))*105/100, oneLowByte, twoLowBytes)
	case *contents == Text && len(src) >= textTrialBytes:
		*contents = s.try(dst, src, len(s2.EncodeSnappy(dst, src))*109/100, prosaic)
	}
	if quick := s.quickly(dst, src, *contents); quick != nil {
		return quick
	}
	return s2.EncodeSnappy(dst, src)
}

// try returns the guess by which a sample comes out smallest, if that is no more than most bytes.
func (s *Snappy) try(dst, sample []byte, most int, guesses ...Contents) (best Contents) {
	for _, guess := range guesses {
		if quick := s.quickly(dst, sample, guess); quick != nil && len(quick) <= most {
			best, most = guess, len(quick)
		}
	}
	return best
}

func (s *Snappy) quickly(dst, src []byte, contents Contents) []byte {
	switch contents {
	case prosaic:
		if s.prose == nil {
			s.prose = &prose.Encoder{}
		}
		return s.prose.Encode(dst, src)
	case oneLowByte, twoLowBytes:
		if s.numbers == nil {
			s.numbers = &snappy.NumberEncoder{}
		}
		return s.numbers.Encode(dst, src, uint(1+contents-oneLowByte))
	}
	return nil
}
