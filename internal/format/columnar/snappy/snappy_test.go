package snappy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/s2"
)

// randomBlock spells elements of every kind, whose copies reach back so far, and returns what they stand for.
func randomBlock(r *rand.Rand, size, reach int) (block, contents []byte) {
	var elements []byte
	for len(contents) < size {
		kind, length := r.IntN(4), 1+r.IntN(maxCopy)
		if kind == literal || len(contents) == 0 {
			if r.IntN(200) == 0 {
				length = 1 + r.IntN(size)
			}
			if length <= maxShort {
				elements = append(elements, byte(length-1)<<2)
			} else {
				elements = binary.LittleEndian.AppendUint32(append(elements, 63<<2), uint32(length-1))
			}
			for range length {
				contents = append(contents, byte(r.Uint32()))
			}
			elements = append(elements, contents[len(contents)-length:]...)
			continue
		}
		offset := 1 + r.IntN(min(len(contents), reach, []int{10, 70, 2047, reach}[r.IntN(4)]))
		switch {
		case kind == copy1 && offset < 2048:
			length = 4 + length%8
			elements = append(elements, byte(offset>>8<<5|(length-4)<<2|copy1), byte(offset))
		case kind == copy4 || offset >= 1<<16:
			elements = binary.LittleEndian.AppendUint32(append(elements, byte((length-1)<<2|copy4)), uint32(offset))
		default:
			elements = binary.LittleEndian.AppendUint16(append(elements, byte((length-1)<<2|copy2)), uint16(offset))
		}
		for range length {
			contents = append(contents, contents[len(contents)-offset])
		}
	}
	return append(binary.AppendUvarint(nil, uint64(len(contents))), elements...), contents
}

func TestEveryElement(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		block, want := randomBlock(r, []int{0, 1, 100, 3000, 400_000}[i%5], UsualReach)
		if got := agreed(t, block); !bytes.Equal(got, want) {
			t.Fatalf("block %d gives other bytes", i)
		}
		got, err := io.ReadAll(NewReader(iotest.OneByteReader(bytes.NewReader(block)), len(want), UsualReach))
		if err != nil || !bytes.Equal(got, want) {
			t.Fatalf("a byte at a time, block %d gives other bytes, or the error %v", i, err)
		}
	}
}

func TestFarCopies(t *testing.T) {
	block, want := randomBlock(rand.New(rand.NewPCG(3, 4)), 2<<20, 1<<20)
	got, err := io.ReadAll(NewReader(bytes.NewReader(block), len(want), UsualReach))
	if !errors.Is(err, ErrFarCopy) || !bytes.HasPrefix(want, got) {
		t.Errorf("the error is %v, after %d bytes", err, len(got))
	}
	if !bytes.Equal(agreed(t, block), want) {
		t.Error("with all of the past at hand, the block gives other bytes")
	}
}

// agreed returns a block's contents, or nil if it is refused. All ways to decode it must do the same.
func agreed(t *testing.T, block []byte) []byte {
	t.Helper()
	size, elements := cutSize(block)
	if size < 0 || size > 1<<22 {
		return nil
	}
	const guard = 0xa5
	room := bytes.Repeat([]byte{guard}, size+margin)
	whole := room[:size]
	ok := Decode(whole, block)
	if bytes.Count(room[size:], []byte{guard}) != margin {
		t.Fatal("bytes past the end were written")
	}
	streamed, err := io.ReadAll(NewReader(bytes.NewReader(block), size, size))
	if ok != (err == nil) || ok && !bytes.Equal(streamed, whole) {
		t.Fatalf("Decode gives %v, and a Reader other bytes or the error %v", ok, err)
	}
	native, portable := decoder{dst: make([]byte, size), src: elements}, decoder{dst: make([]byte, size), src: elements}
	for ; native.read < len(elements); native.read, portable.read = native.read+1, portable.read+1 {
		native.shortcut()
		portable.shortcutPortable()
		if native.read != portable.read || native.written != portable.written {
			t.Fatalf("the shortcuts stop at %d and %d", native.read, portable.read)
		}
	}
	if !bytes.Equal(native.dst[:native.written], portable.dst[:portable.written]) {
		t.Fatal("the shortcuts give other bytes")
	}
	if !ok {
		return nil
	}
	if want, err := s2.Decode(nil, block); err != nil || !bytes.Equal(whole, want) {
		t.Fatalf("the library gives other bytes, or the error %v", err)
	}
	return whole
}

func TestDamage(t *testing.T) {
	good, _ := randomBlock(rand.New(rand.NewPCG(5, 6)), 2000, UsualReach)
	for i := range good {
		if agreed(t, good[:i]) != nil {
			t.Fatalf("the first %d bytes were taken for all", i)
		}
		for _, flip := range []byte{1, 2, 0x80, 0xff} {
			bad := slices.Clone(good)
			bad[i] ^= flip
			agreed(t, bad)
		}
	}
	if agreed(t, append(good, 0)) != nil {
		t.Error("a byte after the end was passed over")
	}
}

func FuzzDecode(f *testing.F) {
	block, _ := randomBlock(rand.New(rand.NewPCG(7, 8)), 1000, UsualReach)
	f.Add(block)
	f.Fuzz(func(t *testing.T, block []byte) { agreed(t, block) })
}
