package value

import (
	"math"
	"math/bits"

	"golang.org/x/sys/cpu"
)

var hasWideVectors = cpu.X86.HasAVX512VBMI2 && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512CD && cpu.X86.HasBMI2

//go:noescape
func squeezeAVX512(dst []byte, words []uint64) int

//go:noescape
func squeezeBMI2(dst []byte, words []uint64) int

//go:noescape
func unescapedPrefixAVX2(text []byte) int

//go:noescape
func areShortAVX512(values []float64) bool

//go:noescape
func spellShortAVX512(grid []uint64, stride int, values []float64)

//go:noescape
func spellDoublesAVX512(grid []uint64, stride int, values []float64) (missed uint64)

//go:noescape
func spellIntsAVX512(grid []uint64, stride int, values []int32)

//go:noescape
func spellBigIntsAVX512(grid []uint64, stride int, values []int64)

//go:noescape
func spellStringsAVX512(grid []uint64, stride int, values []int32, text []byte, width int)

func squeeze(dst []byte, words []uint64) int {
	if hasWideVectors {
		return squeezeAVX512(dst, words)
	}
	if hasVectors {
		return squeezeBMI2(dst, words)
	}
	return squeezePortable(dst, words)
}

func unescapedPrefix(text []byte) int {
	if hasVectors && len(text) >= 32 {
		return unescapedPrefixAVX2(text)
	}
	return unescapedPrefixPortable(text)
}

func areShort(values []float64) bool {
	if hasWideVectors {
		return areShortAVX512(values)
	}
	return areShortPortable(values)
}

func spellShort(grid []uint64, stride int, values []float64) {
	quicker(spellShortAVX512, spellShortPortable)(grid, stride, values)
}

func spellDoubles(grid []uint64, stride int, values []float64) {
	quicker(spellDoublesByVectors, spellDoublesPortable)(grid, stride, values)
}

func spellInts(grid []uint64, stride int, values []int32) {
	quicker(spellIntsAVX512, spellIntegersPortable[int32])(grid, stride, values)
}

func spellBigInts(grid []uint64, stride int, values []int64) {
	quicker(spellBigIntsAVX512, spellIntegersPortable[int64])(grid, stride, values)
}

func spellStrings(grid []uint64, stride int, offsets []int32, text []byte, width int) {
	if hasWideVectors {
		spellStringsAVX512(grid, stride, offsets[1:], text, width)
	} else {
		spellStringsPortable(grid, stride, offsets, text, width)
	}
}

func quicker[F any](wide, portable F) F {
	if hasWideVectors {
		return wide
	}
	return portable
}

func spellDoublesByVectors(grid []uint64, stride int, values []float64) {
	for start := 0; start < len(values); start += 64 {
		missed := spellDoublesAVX512(grid[start*stride:], stride, values[start:min(start+64, len(values))])
		for ; missed != 0; missed &= missed - 1 {
			i := start + bits.TrailingZeros64(missed)
			doubleFormat.spell((*floatWords)(grid[i*stride:]), math.Float64bits(values[i]))
		}
	}
}
