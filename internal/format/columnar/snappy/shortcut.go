package snappy

import "unsafe"

const (
	// margin is the room that a shortcut needs on both sides, as its moves overshoot.
	margin    = 2 * maxCopy
	wordBytes = 8
)

// shortcutPortable decodes the usual elements, and stops at any other or near either end.
// It leaves out long literals, four-byte offsets, and patterns shorter than a word that repeat.
func (d *decoder) shortcutPortable() {
	dst, src := unsafe.Pointer(unsafe.SliceData(d.dst)), unsafe.Pointer(unsafe.SliceData(d.src))
	written, read := d.written, d.read
	for lastWritten, lastRead := len(d.dst)-margin, len(d.src)-margin; written <= lastWritten && read <= lastRead; {
		header := (*[3]byte)(unsafe.Add(src, read))
		kind, length := int(header[0]&3), int(header[0]>>2)+1
		from, size := unsafe.Add(src, read+1), 1+length
		if kind != literal {
			offset := int(header[1]) | int(header[2])<<8
			if kind == copy1 {
				offset, length = int(header[1])|int(header[0]>>5)<<8, 4+int(header[0]>>2&7)
			}
			if kind == copy4 || offset < min(length, wordBytes) || offset > written {
				break
			}
			from, size = unsafe.Add(dst, written-offset), 1+kind
		} else if length > maxShort {
			break
		}
		to := unsafe.Add(dst, written)
		for at := 0; at < length; at += 2 * wordBytes { // a word may repeat the one before
			*(*[wordBytes]byte)(unsafe.Add(to, at)) = *(*[wordBytes]byte)(unsafe.Add(from, at))
			*(*[wordBytes]byte)(unsafe.Add(to, at+wordBytes)) = *(*[wordBytes]byte)(unsafe.Add(from, at+wordBytes))
		}
		written, read = written+length, read+size
	}
	d.written, d.read = written, read
}
