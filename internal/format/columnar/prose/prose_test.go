package prose

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/klauspost/compress/s2"
)

// randomText is words from a vocabulary of the given size, with stretches of noise.
func randomText(r *rand.Rand, size, vocabulary int) []byte {
	words := make([][]byte, vocabulary)
	for i := range words {
		for range 1 + r.IntN(9) {
			words[i] = append(words[i], "etaoinshrdluçé"[r.IntN(16)])
		}
	}
	var text []byte
	for len(text) < size {
		text = append(append(text, words[r.IntN(vocabulary)]...), "     ,\n\x00"[r.IntN(8)])
		if r.IntN(5000) == 0 {
			for range r.IntN(1 << r.IntN(18)) {
				text = append(text, byte(r.Uint32()))
			}
		}
	}
	return slices.Clip(text[:size])
}

func TestAnyTextDecodesToItself(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var e Encoder
	for range 1000 {
		text := randomText(r, r.IntN(2<<r.IntN(18)), 1+r.IntN(1<<r.IntN(12)))
		got, err := s2.Decode(nil, e.Encode(make([]byte, MaxLen(len(text))), text))
		if err != nil || !bytes.Equal(got, text) {
			t.Fatalf("%d bytes came back as %d, %v", len(text), len(got), err)
		}
	}
}

func TestWordsCompressAsWellAsWithAGeneralEncoder(t *testing.T) {
	text := randomText(rand.New(rand.NewPCG(2, 1)), 200_000, 2000)
	got, general := len(new(Encoder).Encode(make([]byte, MaxLen(len(text))), text)), len(s2.EncodeSnappy(nil, text))
	if 100*got > 105*general {
		t.Errorf("%d bytes, against %d", got, general)
	}
}

func listed(e *Encoder, n int) []int32 {
	return slices.Concat(e.starts[:n], e.ends[1:n+1], e.offsets[:n])
}

func TestAssemblyEqualsItsTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 1))
	for range 20 {
		text := randomText(r, 40*segmentBytes+stride, 1+r.IntN(3000))
		var got, want Encoder
		for from := 0; from < 40*segmentBytes; from += segmentBytes {
			n, wantN := got.find(text, from, from+segmentBytes), want.findPortable(text, from, from+segmentBytes)
			if n != wantN || !slices.Equal(listed(&got, n), listed(&want, n)) || got.last != want.last || got.covered != want.covered {
				t.Fatalf("at %d:\nassembly %v\ntwin     %v", from, listed(&got, n), listed(&want, wantN))
			}
			got.ends[0], want.ends[0] = got.starts[0], got.starts[0]
			spelled, wanted := make([]byte, 2*segmentBytes), make([]byte, 2*segmentBytes)
			size, i := got.emitClose(unsafe.Pointer(&spelled[0]), 0, unsafe.Pointer(&text[behind]), 0, n)
			wantSize, wantI := want.emitClosePortable(unsafe.Pointer(&wanted[0]), 0, unsafe.Pointer(&text[behind]), 0, n)
			if i != wantI || !bytes.Equal(spelled[:size], wanted[:wantSize]) {
				t.Fatalf("at %d, the assembly spells %d matches in %d bytes, and its twin %d in %d", from, i, size, wantI, wantSize)
			}
		}
	}
}
