package columnar

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

const (
	maxEntries         = math.MaxUint16
	maxDictionaryBytes = 2 << 20
	firstSlots         = 1 << 7
)

// Dictionary numbers distinct values in the order in which they appear. They are byte arrays, or of four or eight bytes.
type Dictionary struct {
	// slots is an open-addressed table of entry numbers. An empty slot holds 0,
	// and so is where the first entry is found.
	slots     []uint16
	displaced int      // entries that are not in the first slot that they try
	keys      []uint64 // by entry number
	plain     []byte   // the entries, as Plain returns them
	starts    []int32  // of byte arrays in plain, and its end
}

// Len is the number of entries.
func (d *Dictionary) Len() int { return len(d.keys) }

// Plain returns the entries one after another, byte arrays each after its length in four bytes.
func (d *Dictionary) Plain() []byte { return d.plain }

// Entry returns the byte array with this number.
func (d *Dictionary) Entry(number int32) []byte {
	return d.plain[d.starts[number]+4 : d.starts[number+1]]
}

// Reset empties the dictionary and keeps its memory.
func (d *Dictionary) Reset() {
	d.keys, d.plain, d.starts = d.keys[:0], d.plain[:0], d.starts[:0]
}

// Add sets the entry number of each value, of which there is at least one. It
// reports false if the dictionary cannot hold them; the numbers given before stay good.
func (d *Dictionary) Add(numbers []int32, v Values, work *Scratch) bool {
	if v.Offsets != nil {
		v.Bytes = slices.Grow(v.Bytes, headBytes)
	}
	keys, hashed := work.dictionaryKeys(v)
	fresh := work.fresh[:0]
	if len(d.keys) == 0 {
		d.keys, d.starts, fresh = append(d.keys, keys[0]), append(d.starts, 0), append(fresh, 0)
		d.resize(max(firstSlots, len(d.slots))) // one row group is much like the last
	}
	ok := len(d.plain) < maxDictionaryBytes
	for i := 0; ok; i++ {
		if i = findAtHome(d.slots, d.keys, keys, numbers, shiftFor(d.slots), i); i == len(keys) {
			break
		}
		slot := d.slotFor(keys[i])
		if numbers[i] = int32(d.slots[slot]); d.keys[numbers[i]] == keys[i] {
			continue
		}
		numbers[i], fresh = int32(len(d.keys)), append(fresh, int32(i))
		d.keys = append(d.keys, keys[i])
		if d.place(len(d.keys)-1, slot); d.isCrowded() {
			d.resize(2 * len(d.slots))
		}
		ok = len(d.keys) < maxEntries
	}
	work.fresh = fresh
	d.store(v, fresh)
	return ok && (!hashed || d.holds(v, numbers))
}

const goldenRatio = 0x9e3779b97f4a7c15

func shiftFor(slots []uint16) uint { return uint(bits.LeadingZeros64(uint64(len(slots)-1))) % 64 }

// findAtHome numbers the keys from i on, until one is not in the first slot that it tries.
//
//go:noinline
func findAtHome(slots []uint16, known, keys []uint64, numbers []int32, shift uint, i int) int {
	table, entries := unsafe.Pointer(&slots[0]), unsafe.Pointer(&known[0])
	numbers = numbers[:len(keys)]
	for ; uint(i) < uint(len(keys)); i++ {
		key := keys[i]
		entry := uint(*(*uint16)(unsafe.Add(table, 2*(key*goldenRatio>>(shift%64)))))
		if *(*uint64)(unsafe.Add(entries, 8*entry)) != key {
			break
		}
		numbers[i] = int32(entry)
	}
	return i
}

// slotFor returns the slot that holds a key's entry, or else the empty one where it belongs.
func (d *Dictionary) slotFor(key uint64) uint64 {
	slot := key * goldenRatio >> shiftFor(d.slots)
	for d.slots[slot] != 0 && d.keys[d.slots[slot]] != key {
		slot = (slot + 1) & uint64(len(d.slots)-1)
	}
	return slot
}

func (d *Dictionary) place(entry int, slot uint64) {
	d.slots[slot] = uint16(entry)
	if slot != d.keys[entry]*goldenRatio>>shiftFor(d.slots) {
		d.displaced++
	}
}

// isCrowded weighs two costs: a displaced entry is a branch that cannot be
// predicted, and a large table misses the cache. Dates and ids hardly collide.
func (d *Dictionary) isCrowded() bool {
	const cachedSlots = 16 << 10
	entries, slots := len(d.keys), len(d.slots)
	return 2*entries > slots || 24*d.displaced > entries && (slots < cachedSlots && slots < 256*entries || 4*entries > slots)
}

func (d *Dictionary) resize(slots int) {
	d.slots, d.displaced = append(d.slots[:0], make([]uint16, slots)...), 0
	for entry := 1; entry < len(d.keys); entry++ {
		d.place(entry, d.slotFor(d.keys[entry]))
	}
}

// store keeps the values at the given indexes, which have just become entries.
func (d *Dictionary) store(v Values, fresh []int32) {
	if v.Offsets != nil {
		for _, i := range fresh {
			d.plain = AppendByteArray(d.plain, v.At(int(i)))
			d.starts = append(d.starts, int32(len(d.plain)))
		}
		return
	}
	width := len(v.Bytes) / v.Count
	for _, i := range fresh {
		d.plain = append(d.plain, v.Bytes[int(i)*width:][:width]...)
	}
}

// holds checks that no two byte arrays shared a hash.
func (d *Dictionary) holds(v Values, numbers []int32) bool {
	d.plain = slices.Grow(d.plain, headBytes)
	for i, number := range numbers {
		start, size := v.Offsets[i], v.Offsets[i+1]-v.Offsets[i]
		entry := d.starts[number] + 4
		if d.starts[number+1]-entry != size || size > headBytes && !bytes.Equal(v.At(i), d.plain[entry:entry+size]) {
			return false
		}
		a, b, mask := headOf(v.Bytes, start), headOf(d.plain, entry), &headMasks[min(size, headBytes)]
		if (a[0]^b[0])&mask[0]|(a[1]^b[1])&mask[1]|(a[2]^b[2])&mask[2] != 0 {
			return false
		}
	}
	return true
}

// AppendPlain adds the values with these entry numbers, spelled as in Plain.
func (d *Dictionary) AppendPlain(dst []byte, numbers []int32) []byte {
	for _, number := range numbers {
		if len(d.starts) > 1 {
			dst = append(dst, d.plain[d.starts[number]:d.starts[number+1]]...)
		} else {
			width := len(d.plain) / d.Len()
			dst = append(dst, d.plain[int(number)*width:][:width]...)
		}
	}
	return dst
}
