package inflate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

// sample has text, noise, skewed bytes for long codes, and matches of every distance and length.
func sample(random *rand.Rand, size int) []byte {
	var b []byte
	for len(b) < size {
		switch kind := random.IntN(5); {
		case kind == 0:
			b = fmt.Appendf(b, "%d,row,%f\n", len(b), random.Float64())
		case kind == 1:
			for range random.IntN(300) {
				b = append(b, byte(random.ExpFloat64()*6))
			}
		case kind == 2 && size%2 == 0:
			for range random.IntN(3000) {
				b = append(b, byte(random.Uint32()))
			}
		case len(b) > 0:
			distance := 1 + random.IntN(min(len(b), 1<<random.IntN(16)))
			for range random.IntN(1 << random.IntN(10)) {
				b = append(b, b[len(b)-distance])
			}
		}
	}
	return b[:size]
}

func pack(t testing.TB, framing Framing, level int, contents []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	var err error
	switch framing {
	case Bare:
		w, err = flate.NewWriter(&out, level)
	case Zlib:
		w, err = zlib.NewWriterLevel(&out, level)
	case Gzip:
		var z *gzip.Writer
		if z, err = gzip.NewWriterLevel(&out, level); err == nil && level > 1 {
			z.Name, z.Comment, z.Extra = "a.csv", "about it", []byte("BC\x02\x00\x00\x01")
		}
		w = z
	}
	if err != nil {
		t.Fatal(err)
	}
	_, err = w.Write(contents)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// unpack reads in the pieces that cut makes.
func unpack(src io.Reader, framing Framing, cut func(io.Reader) io.Reader) ([]byte, error) {
	r := NewReader(src, framing)
	defer r.Release()
	return io.ReadAll(cut(r))
}

func TestReadsWhatWasPacked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cutters := []func(io.Reader) io.Reader{iotest.HalfReader, iotest.OneByteReader, iotest.DataErrReader}
	for round := range 150 {
		framing, level := Framing(round%3), []int{flate.HuffmanOnly, 0, 1, 6, 9}[round%5]
		var want, packed []byte
		for range 1 + random.IntN(1+int(framing)) {
			member := sample(random, random.IntN(1<<random.IntN(21)))
			want, packed = append(want, member...), append(packed, pack(t, framing, level, member)...)
		}
		if got, err := unpack(cutters[random.IntN(3)](bytes.NewReader(packed)), framing, cutters[random.IntN(3)]); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("round %d: got %d bytes and %v, want %d", round, len(got), err, len(want))
		}
	}
}

func TestCutShortGivesOnlyTrueBytes(t *testing.T) {
	want, lost := sample(rand.New(rand.NewPCG(3, 4)), 701), errors.New("connection lost")
	for round := range 9 {
		framing := Framing(round % 3)
		packed := pack(t, framing, 3*(round/3), want)
		for size := range packed {
			for end, wantErr := range map[error]error{io.EOF: io.ErrUnexpectedEOF, lost: lost} {
				if got, err := unpack(io.MultiReader(bytes.NewReader(packed[:size]), iotest.ErrReader(end)), framing, iotest.OneByteReader); !errors.Is(err, wantErr) || !bytes.HasPrefix(want, got) {
					t.Fatalf("round %d, cut to %d of %d: got %d bytes and %v", round, size, len(packed), len(got), err)
				}
			}
		}
	}
}

func TestChecksums(t *testing.T) {
	for framing, trailer := range map[Framing]int{Zlib: 4, Gzip: 8} {
		for back := 1; back <= trailer; back++ {
			packed := pack(t, framing, 6, []byte("a,b\n"))
			packed[len(packed)-back]++
			if _, err := unpack(bytes.NewReader(packed), framing, iotest.HalfReader); !errors.Is(err, errChecksum) {
				t.Errorf("framing %d, byte %d from the end: %v", framing, back, err)
			}
		}
	}
	// An empty member whose header has a checksum, and then a wrong one.
	for sum, want := range map[string]error{"\xa7\x77": nil, "\xa7\x78": ErrHeader} {
		if _, err := unpack(bytes.NewBufferString("\x1f\x8b\x08\x02\x00\x00\x00\x00\x00\x03"+sum+"\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00"), Gzip, iotest.HalfReader); !errors.Is(err, want) {
			t.Errorf("header checksum %x: got %v, want %v", sum, err, want)
		}
	}
}

func agreesWithTheLibrary(t *testing.T, packed []byte) {
	want, wantErr := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
	if got, err := unpack(bytes.NewReader(packed), Bare, iotest.HalfReader); (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
		t.Fatalf("%x: got %d bytes and %v, want %d and %v", packed, len(got), err, len(want), wantErr)
	}
}

func TestDamageIsJudgedAsTheLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		packed := pack(t, Bare, 6, sample(random, random.IntN(1<<random.IntN(13))))
		for bit := range min(8*len(packed), 600) {
			packed[bit/8] ^= 1 << (bit % 8)
			agreesWithTheLibrary(t, packed)
			packed[bit/8] ^= 1 << (bit % 8)
		}
	}
}

func FuzzReader(f *testing.F) {
	random := rand.New(rand.NewPCG(7, 8))
	for size := range 8 {
		f.Add(pack(f, Bare, size, sample(random, size*size*41)))
	}
	f.Fuzz(func(t *testing.T, packed []byte) { agreesWithTheLibrary(t, packed) })
}
