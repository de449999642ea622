package codec

import (
	"io"
	"io/fs"
)

const (
	// inlineBytes are read on the caller's goroutine, so that a small file, or
	// a look at the head of a large one, starts no goroutine and takes no buffers.
	inlineBytes = 1 << 20
	chunkBytes  = 256 << 10
	chunksAhead = 8
)

// readAhead reads a long stream on a goroutine of its own, so that decompressing overlaps parsing.
type readAhead struct {
	r   io.Reader
	src io.Closer // closed once nothing reads r any more

	inline  int
	filled  chan chunk
	empty   chan []byte
	stop    chan struct{}
	current chunk
	taken   int // of current
	closed  bool
}

// ReadAhead returns the contents of r, which decompresses src, on the terms of NewReader.
func ReadAhead(r io.Reader, src io.Closer) io.ReadCloser {
	return &readAhead{r: r, src: src}
}

type chunk struct {
	bytes []byte
	err   error // follows the bytes
}

func (a *readAhead) Read(p []byte) (n int, err error) {
	for a.taken == len(a.current.bytes) {
		switch {
		case a.current.err != nil:
			return 0, a.current.err
		case a.inline < inlineBytes:
			n, a.current.err = a.r.Read(p)
			a.inline += n
			return n, a.current.err
		case a.filled == nil:
			a.start()
		default:
			a.empty <- a.current.bytes
		}
		a.current, a.taken = <-a.filled, 0
	}
	n = copy(p, a.current.bytes[a.taken:])
	a.taken += n
	return n, nil
}

func (a *readAhead) start() {
	a.filled, a.empty, a.stop = make(chan chunk, chunksAhead), make(chan []byte, chunksAhead), make(chan struct{})
	for range chunksAhead {
		a.empty <- make([]byte, chunkBytes)
	}
	go a.run()
}

func (a *readAhead) run() {
	defer a.src.Close() //nolint:errcheck // all that was read has been checked
	for {
		select {
		case <-a.stop:
			return
		case buf := <-a.empty:
			filled, err := Fill(a.r, buf)
			if a.filled <- (chunk{filled, err}); err != nil {
				return
			}
		}
	}
}

// Fill reads into buf until that is full or there is an error. Unlike io.ReadFull it leaves
// the error as it is, so that an end can be told from a failure.
func Fill(r io.Reader, buf []byte) (filled []byte, err error) {
	size := 0
	for n := 0; size < len(buf) && err == nil; size += n {
		n, err = r.Read(buf[size:])
	}
	return buf[:size], err
}

// Close does not wait for the goroutine, which may be waiting for its source.
func (a *readAhead) Close() error {
	if a.closed {
		return nil
	}
	a.closed, a.current, a.taken = true, chunk{err: fs.ErrClosed}, 0
	if a.filled == nil {
		return a.src.Close()
	}
	close(a.stop)
	return nil
}
