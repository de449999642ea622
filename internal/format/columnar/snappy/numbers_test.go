package snappy

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
)

func TestAnyNumbersDecodeToThemselves(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var e NumberEncoder
	encoded := 0
	for range 400 {
		src, number := make([]byte, r.IntN(20)), r.Uint64()
		spread, step := uint64(1)<<r.IntN(44), uint64(r.IntN(2))<<r.IntN(30)
		for range r.IntN(2 << r.IntN(18)) {
			number += step
			src = binary.LittleEndian.AppendUint64(src, number+r.Uint64N(spread))
		}
		block := e.Encode(make([]byte, len(src)), src, uint(r.IntN(3)))
		if block == nil {
			continue
		}
		encoded++
		if got, err := s2.Decode(nil, block); err != nil || !bytes.Equal(got, src) {
			t.Fatalf("%d bytes came back as %d, %v", len(src), len(got), err)
		}
	}
	if encoded < 100 {
		t.Errorf("only %d blocks were compressed", encoded)
	}
}
