package prose

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Every processor with these also has LZCNT.
var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

//go:noescape
func findAVX2(e *Encoder, src []byte, from, to int) int

func (e *Encoder) find(src []byte, from, to int) int {
	if hasVectors {
		return findAVX2(e, src, from, to)
	}
	return e.findPortable(src, from, to)
}

// emitCloseAVX2 takes eight matches at a time, and stops before a group that has one it cannot take.
//
//go:noescape
func emitCloseAVX2(m *matches, dst unsafe.Pointer, size int, src unsafe.Pointer, i, n int) (int, int)

func (m *matches) emitClose(dst unsafe.Pointer, size int, src unsafe.Pointer, i, n int) (int, int) {
	if hasVectors {
		size, i = emitCloseAVX2(m, dst, size, src, i, n)
	}
	return m.emitClosePortable(dst, size, src, i, n)
}
