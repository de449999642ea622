//go:build !amd64

package prose

import "unsafe"

func (e *Encoder) find(src []byte, from, to int) int { return e.findPortable(src, from, to) }

func (m *matches) emitClose(dst unsafe.Pointer, size int, src unsafe.Pointer, i, n int) (int, int) {
	return m.emitClosePortable(dst, size, src, i, n)
}
