//go:build !amd64

package value

func squeeze(dst []byte, words []uint64) int { return squeezePortable(dst, words) }

func unescapedPrefix(text []byte) int { return unescapedPrefixPortable(text) }

var (
	areShort     = areShortPortable
	spellShort   = spellShortPortable
	spellDoubles = spellDoublesPortable
	spellInts    = spellIntegersPortable[int32]
	spellBigInts = spellIntegersPortable[int64]
	spellStrings = spellStringsPortable
)
