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
func areShortAVX512(values []float64) bool

//go:noescape
func spellShortAVX512(grid []uint64, stride int, values []float64)

//go:noescape
func spellDoublesAVX512(grid []uint64, stride int, values []float64) (missed uint64)

func squeeze(dst []byte, words []uint64) int {
	if hasWideVectors {
		return squeezeAVX512(dst, words)
	}
	return squeezePortable(dst, words)
}

func areShort(values []float64) bool {
	if hasWideVectors && len(values) > 0 {
		return areShortAVX512(values)
	}
	return areShortPortable(values)
}

func spellShort(grid []uint64, stride int, values []float64) {
	if hasWideVectors && len(values) > 0 {
		_ = grid[(len(values)-1)*stride+shortWidth-1]
		spellShortAVX512(grid, stride, values)
	} else {
		spellShortPortable(grid, stride, values)
	}
}

func spellDoubles(grid []uint64, stride int, values []float64) {
	if !hasWideVectors {
		spellDoublesPortable(grid, stride, values)
		return
	}
	for start := 0; start < len(values); start += 64 {
		some := values[start:min(start+64, len(values))]
		_ = grid[(start+len(some)-1)*stride+len(floatWords{})-1]
		for missed := spellDoublesAVX512(grid[start*stride:], stride, some); missed != 0; missed &= missed - 1 {
			i := start + bits.TrailingZeros64(missed)
			doubleFormat.spell((*floatWords)(grid[i*stride:]), math.Float64bits(values[i]))
		}
	}
}
