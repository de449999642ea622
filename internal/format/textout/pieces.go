package textout

import (
	"io"

	"tarn/internal/format/buffer"
)

// pieceBytes is how much text is spelled before it is compressed or stored.
// It stays in cache, and a run never has to be copied in order to grow.
const pieceBytes = 256<<10 - buffer.Slack

func newPiece() []byte { return buffer.Borrow(pieceBytes)[:0] }

// pieces holds bytes in borrowed buffers.
type pieces struct {
	all  [][]byte
	size int
}

// take adds a buffer's contents by keeping the buffer.
func (p *pieces) take(buf []byte) { p.all, p.size = append(p.all, buf), p.size+len(buf) }

func (p *pieces) Write(b []byte) (int, error) {
	if len(p.all) == 0 || len(p.all[len(p.all)-1])+len(b) > pieceBytes {
		p.take(newPiece())
	}
	last := &p.all[len(p.all)-1]
	*last, p.size = append(*last, b...), p.size+len(b)
	return len(b), nil
}

func (p *pieces) writeTo(w io.Writer) error {
	for _, buf := range p.all {
		if _, err := w.Write(buf); err != nil {
			return err
		}
	}
	return nil
}

func (p *pieces) reset() {
	for i := range p.all {
		buffer.Release(&p.all[i])
	}
	p.all, p.size = p.all[:0], 0
}
