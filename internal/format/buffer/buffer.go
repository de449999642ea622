// Package buffer reuses the memory of pages and chunks, which would otherwise be most of
// the garbage, and so double the memory that a run takes.
package buffer

import (
	"math/bits"
	"os"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"golang.org/x/sys/unix"
)

const (
	// Slack is the capacity that follows a borrowed buffer, for code that loads whole words.
	Slack = 64
	// HugeSize is the size past which a buffer is kept only until the next collection.
	HugeSize = 4 << 20
	// GiantSize is that of a few buffers which together are all the memory that a run should take.
	GiantSize = 32 << 20
)

const classesPerDoubling = 4

var pools [classesPerDoubling * 64]sync.Pool

// sizeClass rounds a size up to one that has a pool.
func sizeClass(size int) (class, rounded int) {
	size = max(size, 256) - 1
	shift := bits.Len(uint(size)) - 3
	return classesPerDoubling*shift + size>>shift%classesPerDoubling, (size>>shift + 1) << shift
}

// huge holds the largest buffers until the next collection. Pools would keep one
// of each size for each processor.
var huge struct {
	sync.Mutex
	free []weak.Pointer[[]byte]
}

// Borrow returns size bytes, which hold anything.
func Borrow(size int) []byte {
	if size+Slack > HugeSize {
		return borrowHuge(size)
	}
	class, rounded := sizeClass(size + Slack)
	if b, ok := pools[class].Get().(*[]byte); ok {
		return (*b)[:size]
	}
	return make([]byte, size, rounded)
}

func borrowHuge(size int) []byte {
	huge.Lock()
	defer huge.Unlock()
	huge.free = slices.DeleteFunc(huge.free, func(p weak.Pointer[[]byte]) bool { return p.Value() == nil })
	var best []byte
	var place int
	for i, p := range huge.free {
		if b := p.Value(); b != nil && cap(*b) >= size+Slack && cap(*b) <= 2*size && (best == nil || cap(*b) < cap(best)) {
			best, place = *b, i
		}
	}
	if best == nil {
		return make([]byte, size, size+size/8) // the next page may be a little larger
	}
	huge.free = slices.Delete(huge.free, place, place+1)
	return best[:size]
}

// GiveBack takes a buffer that nothing points into any more, borrowed or not.
func GiveBack(b []byte) {
	if cap(b) >= GiantSize {
		forget(b[:cap(b)])
	}
	switch class, rounded := sizeClass(cap(b)); {
	case cap(b) > HugeSize:
		huge.Lock()
		defer huge.Unlock()
		huge.free = append(huge.free, weak.Make(new(b)))
	case cap(b) == rounded:
		pools[class].Put(new(b))
	}
}

// Exchange replaces a buffer whose contents are no longer needed.
func Exchange(b *[]byte, size int) []byte {
	GiveBack(*b)
	*b = Borrow(size)
	return *b
}

// Release gives a buffer back, and leaves nil in its place.
func Release(b *[]byte) {
	GiveBack(*b)
	*b = nil
}

// forget lets the system take back the memory of bytes that will not be read before they are written again.
func forget(b []byte) {
	page := os.Getpagesize()
	b = b[min(-int(uintptr(unsafe.Pointer(unsafe.SliceData(b))))&(page-1), len(b)):]
	_ = unix.Madvise(b[:len(b)&^(page-1)], unix.MADV_DONTNEED) // it is only advice
}
