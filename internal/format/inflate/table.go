package inflate

import "math/bits"

// entry says what the next bits stand for. Zero is no code.
//
//	bits 0-7    how many bits to consume, for the code and the number after it
//	bits 8-11   how many of those are the code's
//	bits 12-15  its kind
//	bits 16-31  its value, to which that number is added
type entry uint32

// The kinds of entries.
const (
	literal entry = 1 << (12 + iota)
	number        // a length, or a distance
	endOfBlock
	link // the code is longer than the root, and the value is where its table starts
)

func (e entry) size() uint { return uint(e & 63) }

// value takes bits that start with the entry's code.
func (e entry) value(bits uint64) int {
	return int(e>>16) + int(bits&(1<<e.size()-1)>>(e>>8&15))
}

const (
	maxCodeBits = 15
	rootBits    = 10
	rootMask    = 1<<rootBits - 1
	linkedSize  = 1 << (maxCodeBits - rootBits)

	literalSymbols  = 288 // with the lengths
	distanceSymbols = 32
)

// table decodes a Huffman code. At least two codes share each of the linked tables that follow its root.
type table [1<<rootBits + literalSymbols/2*linkedSize]entry

// follow returns the entry for bits, given that of the root.
func (t *table) follow(e entry, bits uint64) entry {
	if e&link == 0 {
		return e
	}
	return t[uint64(e>>16)+bits>>rootBits%linkedSize]
}

// build takes the length of each symbol's code, and reports whether they make a code.
func (t *table) build(lengths []uint8, meaning func(symbol int) entry) bool {
	var counts, next [maxCodeBits + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	used := 0
	for length := 1; length <= maxCodeBits; length++ {
		next[length] = used << 1
		used = next[length] + counts[length]
	}
	// Only a code with no symbols, or one of one bit, may leave patterns unused.
	if codes := len(lengths) - counts[0]; used != 1<<maxCodeBits && (codes > 1 || codes != counts[1]) {
		return false
	}
	clear(t[:1<<rootBits])
	free := 1 << rootBits
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		e := meaning(symbol) + entry(length)<<8 + entry(length)
		code, step := int(bits.Reverse16(uint16(next[length]))>>(16-length)), 1<<length
		next[length]++
		part := t[:1<<rootBits]
		if length > rootBits {
			root := &t[code&rootMask]
			if *root == 0 {
				*root, free = link|entry(free)<<16, free+linkedSize
			}
			part, code, step = t[*root>>16:][:linkedSize], code>>rootBits, step>>rootBits
		}
		for ; code < len(part); code += step {
			part[code] = e
		}
	}
	return true
}

func literalMeaning(symbol int) entry {
	switch {
	case symbol < 256:
		return literal | entry(symbol)<<16
	case symbol == 256:
		return endOfBlock
	case symbol < 285:
		return ranged(symbol-257, 3, 4)
	case symbol == 285:
		return number | maxMatch<<16
	}
	return 0
}

func distanceMeaning(symbol int) entry {
	if symbol >= 30 {
		return 0
	}
	return ranged(symbol, 1, 2)
}

// ranged is the nth of the symbols for the numbers from least up. The first two groups
// stand for one number each, and each later group for twice as many as the one before.
func ranged(n, least, group int) entry {
	extra := max(n/group-1, 0)
	if extra > 0 {
		n = (group + n%group) << extra
	}
	return number | entry(least+n)<<16 | entry(extra)
}
