package snappy

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"tarn/internal/data"
)

// NumberEncoder compresses numbers of eight bytes, such as times and ids, whose high bytes recur.
//
// It spells each as its low bytes and a copy of the rest from an earlier one, with no search
// and no branch. On other data it compresses badly, so its caller must try it first.
type NumberEncoder struct {
	// The last number to have had each hash of its high bytes: of many of them, and of two fewer.
	fine, coarse [1 << numberTableBits]uint16
	// For each number of a segment, how far back those were.
	fineBack, coarseBack [numberSegment]uint16
	plans                [numberSegment]numberPlan
}

const (
	numberTableBits = 12
	numberReach     = 4096 // in numbers; a power of two
	// Each step is taken for so many numbers in a loop of its own, so that none waits on the stores of another.
	numberSegment = 256 // so that a byte indexes one
	segmentRoom   = (numberSegment + 1) * (1 + wordBytes)
	minCopy       = 4
)

// numberPlan is how to spell a number: how many of its low bytes are new, and the element that copies the rest.
type numberPlan struct {
	copy               uint32
	newBytes, copySize uint8
}

// Encode compresses src, which ends with a whole number, into dst. It looks for numbers that
// differ only in the given count of low bytes. It returns nil if it cannot save anything.
func (e *NumberEncoder) Encode(dst, src []byte, lowBytes uint) []byte {
	head := wordBytes + len(src)%wordBytes
	if len(src) < segmentRoom {
		return nil
	}
	clear(e.fine[:])
	clear(e.coarse[:])
	size := len(append(append(binary.AppendUvarint(dst[:0], uint64(len(src))), byte(head-1)<<2), src[:head]...))
	numbers := data.View[uint64](src[head-wordBytes:])
	for first := 1; first < len(numbers); first += numberSegment {
		if size > len(src)-segmentRoom {
			return nil
		}
		segment := numbers[first:min(first+numberSegment, len(numbers))]
		findLast(&e.fineBack, &e.fine, segment, first, 8*lowBytes)
		findLast(&e.coarseBack, &e.coarse, segment, first, 8*lowBytes+16)
		e.plan(segment)
		size += e.spell((*[segmentRoom]byte)(dst[size:size+segmentRoom]), segment)
	}
	return dst[:size]
}

// findLast sets how far back the last number with the same high bits may lie. That is never before the first of all.
//
//go:noinline
func findLast(back *[numberSegment]uint16, last *[1 << numberTableBits]uint16, segment []uint64, first int, lowBits uint) {
	for i, number := range segment {
		slot := &last[number>>(lowBits%64)*0x9e3779b97f4a7c15>>(64-numberTableBits)]
		back[uint8(i)], *slot = (uint16(first+i-1)-*slot)%numberReach+1, uint16(first+i)
	}
}

//go:noinline
func (e *NumberEncoder) plan(segment []uint64) {
	for i := range segment {
		best := min(cost(&segment[i], e.fineBack[uint8(i)]), cost(&segment[i], e.coarseBack[uint8(i)]))
		newBytes, offset := best>>16, best%(1<<16)*wordBytes
		length, size := wordBytes-newBytes, uint32(3)
		element, near := offset<<8|(length-1)<<2|copy2, offset%256<<8|offset>>8<<5|(length-minCopy)<<2|copy1
		if offset < 2048 {
			element, size = near, 2
		}
		if length < minCopy {
			newBytes, size = wordBytes, 0
		}
		plan := &e.plans[uint8(i)]
		plan.copy, plan.newBytes, plan.copySize = element, uint8(newBytes), uint8(size)
	}
}

// cost has how many low bytes of a number differ from an earlier one's, and below that how far back that is.
// The smaller it is, the shorter the spelling.
func cost(number *uint64, back uint16) uint32 {
	earlier := *(*uint64)(unsafe.Add(unsafe.Pointer(number), -int(back)*wordBytes))
	return uint32(bits.Len64(*number^earlier)+7)>>3<<16 | uint32(back)
}

// spell writes each part of a number whether or not it is wanted, and moves on only if it is.
//
//go:noinline
func (e *NumberEncoder) spell(dst *[segmentRoom]byte, segment []uint64) (size int) {
	for i, number := range segment {
		plan := &e.plans[uint8(i)]
		at, newBytes, element, copySize := unsafe.Add(unsafe.Pointer(dst), size), int(plan.newBytes), plan.copy, int(plan.copySize)
		literalSize := newBytes + int(uint(-newBytes)>>63)
		*(*byte)(at), *(*uint64)(unsafe.Add(at, 1)), *(*uint32)(unsafe.Add(at, literalSize)) = byte(newBytes-1)<<2, number, element
		size += literalSize + copySize
	}
	return size
}
