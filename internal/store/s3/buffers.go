package s3

import (
	"fmt"
	"io"
	"os"
	"sync"

	"tarn/internal/scratch"
)

const (
	uploadMemory = 40 << 20
	chunkSize    = 128 << 10
)

// bufferPool holds the bytes of parts until they are sent. A part cannot be
// sent before it has 5 MiB, so a few open files can fill the memory with
// nothing on its way out. Then waiting would never end, and the overflow goes
// to a temporary file. So do parts that are larger than the memory.
type bufferPool struct {
	limit int // in chunks, as are the counts
	idle  sync.Pool

	mu       sync.Mutex
	freed    *sync.Cond
	inMemory int
	sending  int

	spill     *os.File // has no name, and is open only while in use
	slots     int
	freeSlots []int64
}

// chunk is chunkSize bytes of memory, or else of the temporary file.
type chunk struct {
	memory *[chunkSize]byte
	file   *os.File
	offset int64
}

func newBufferPool(bytes int) *bufferPool {
	p := &bufferPool{limit: bytes / chunkSize}
	p.idle.New = func() any { return new([chunkSize]byte) }
	p.freed = sync.NewCond(&p.mu)
	return p
}

// take waits while enough is being sent to keep the network busy.
func (p *bufferPool) take() (chunk, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.inMemory >= p.limit && p.sending >= p.limit/2 {
		p.freed.Wait()
	}
	if p.inMemory < p.limit {
		p.inMemory++
		memory, _ := p.idle.Get().(*[chunkSize]byte)
		return chunk{memory: memory}, nil
	}
	if p.spill == nil {
		file, err := scratch.File()
		if err != nil {
			return chunk{}, err
		}
		p.spill = file
	}
	if last := len(p.freeSlots) - 1; last >= 0 {
		offset := p.freeSlots[last]
		p.freeSlots = p.freeSlots[:last]
		return chunk{file: p.spill, offset: offset}, nil
	}
	p.slots++
	return chunk{file: p.spill, offset: int64(p.slots-1) * chunkSize}, nil
}

// partBuffer is the content of one part.
type partBuffer struct {
	pool    *bufferPool
	chunks  []chunk
	size    int64
	crc     uint32
	sending bool
}

func (b *partBuffer) append(data []byte) error {
	for len(data) > 0 {
		used := b.size % chunkSize
		if used == 0 {
			c, err := b.pool.take()
			if err != nil {
				return fmt.Errorf("no room for a temporary file: %w", err)
			}
			b.chunks = append(b.chunks, c)
		}
		c, piece := b.chunks[len(b.chunks)-1], data[:min(int64(len(data)), chunkSize-used)]
		if c.memory != nil {
			copy(c.memory[used:], piece)
		} else if _, err := c.file.WriteAt(piece, c.offset+used); err != nil {
			return fmt.Errorf("no room in a temporary file: %w", err)
		}
		b.crc = updateCRC(b.crc, piece)
		b.size += int64(len(piece))
		data = data[len(piece):]
	}
	return nil
}

// ReadAt relies on reader to keep it within the part.
func (b *partBuffer) ReadAt(p []byte, offset int64) (int, error) {
	for n := 0; n < len(p); {
		at := offset + int64(n)
		c, within := b.chunks[at/chunkSize], at%chunkSize
		piece := p[n : n+min(len(p)-n, int(chunkSize-within))]
		if c.memory != nil {
			copy(piece, c.memory[within:])
		} else if _, err := c.file.ReadAt(piece, c.offset+within); err != nil {
			return n, err
		}
		n += len(piece)
	}
	return len(p), nil
}

func (b *partBuffer) reader() io.ReadSeeker { return io.NewSectionReader(b, 0, b.size) }

// markSending promises that free will follow without more being taken.
func (b *partBuffer) markSending() {
	b.pool.mu.Lock()
	defer b.pool.mu.Unlock()
	b.sending = true
	b.pool.sending += len(b.chunks)
}

func (b *partBuffer) free() {
	p := b.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if b.sending {
		p.sending -= len(b.chunks)
	}
	for _, c := range b.chunks {
		if c.memory != nil {
			p.idle.Put(c.memory)
			p.inMemory--
		} else {
			p.freeSlots = append(p.freeSlots, c.offset)
		}
	}
	if p.spill != nil && len(p.freeSlots) == p.slots {
		_ = p.spill.Close() // its content is no longer wanted
		p.spill, p.slots, p.freeSlots = nil, 0, nil
	}
	b.chunks = nil
	p.freed.Broadcast()
}
