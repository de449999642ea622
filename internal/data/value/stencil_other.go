//go:build !amd64

package value

func squeeze(dst []byte, words []uint64) int { return squeezePortable(dst, words) }

func areShort(values []float64) bool { return areShortPortable(values) }

func spellShort(grid []uint64, stride int, values []float64) {
	spellShortPortable(grid, stride, values)
}

func spellDoubles(grid []uint64, stride int, values []float64) {
	spellDoublesPortable(grid, stride, values)
}
