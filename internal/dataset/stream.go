package dataset

import (
	"context"
	"io"
	"iter"
	"sync"

	"tarn/internal/format/buffer"
	"tarn/internal/format/codec"
)

const streamChunkBytes = 256 << 10

// stream is text that can only be made from its start, as by decompressing.
//
// Each reader makes it anew, until it is cut. From then on it is made once, and held in
// memory from the split that has the turn onwards, so that several splits are parsed at once.
type stream struct {
	start func(context.Context) (io.ReadCloser, error)
	url   string

	making sync.Mutex    // guards the next two
	body   io.ReadCloser // nil until it is cut
	err    error         // what follows the chunks, once that is known

	mu      sync.Mutex // never held for long, so that readers do not wait for what they do not need
	chunks  [][]byte   // all full but the last
	dropped int        // how many came before those
	isCut   bool
}

// Open is that of a format.Input.
func (s *stream) Open(ctx context.Context, offset, _ int64) (io.ReadCloser, error) {
	if !s.isCut {
		return s.start(ctx)
	}
	return io.NopCloser(&streamReader{s, offset}), nil
}

// cut gives the multiples of size that lie within the text, each once it has been made that far.
func (s *stream) cut(ctx context.Context, size int64) (_ iter.Seq[int64], err error) {
	if s.body, err = s.start(ctx); err != nil {
		return nil, err
	}
	s.isCut = true
	context.AfterFunc(ctx, func() {
		s.making.Lock()
		defer s.making.Unlock()
		s.end(context.Cause(ctx))
	})
	return func(yield func(int64) bool) {
		for at := size; ; at += size {
			// The last split meets any failure again, in its turn.
			if _, err := s.from(at); err != nil || !yield(at) {
				return
			}
		}
	}, nil
}

// from returns some of the text from an offset on.
func (s *stream) from(offset int64) ([]byte, error) {
	for {
		if text := s.held(offset); len(text) > 0 {
			return text, nil
		}
		if err := s.makeChunk(offset); err != nil {
			return nil, err
		}
	}
}

func (s *stream) held(offset int64) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := int(offset/streamChunkBytes) - s.dropped; i < len(s.chunks) {
		return s.chunks[i][min(int(offset%streamChunkBytes), len(s.chunks[i])):]
	}
	return nil
}

// makeChunk adds a chunk, unless the one that is wanted has come meanwhile.
func (s *stream) makeChunk(wanted int64) error {
	s.making.Lock()
	defer s.making.Unlock()
	if len(s.held(wanted)) > 0 {
		return nil
	}
	if s.err != nil {
		return s.err
	}
	chunk, err := codec.Fill(s.body, buffer.Borrow(streamChunkBytes))
	if err == io.EOF { //nolint:errorlint // a store's own error may wrap it
		s.end(io.EOF)
	} else if err != nil {
		s.end(inFile(err, s.url))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chunks = append(s.chunks, chunk)
	return nil
}

func (s *stream) end(reason error) {
	if s.err == nil {
		_ = s.body.Close() // all that was read has been checked
		s.body, s.err = nil, reason
	}
}

// dropBefore frees the text before an offset, but for a chunk in which the next split may look back.
func (s *stream) dropBefore(offset int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; len(s.chunks) > 0 && int64(s.dropped+2) <= offset/streamChunkBytes; s.dropped++ {
		buffer.Release(&s.chunks[0])
		s.chunks = s.chunks[1:]
	}
}

type streamReader struct {
	stream *stream
	offset int64
}

func (r *streamReader) Read(p []byte) (int, error) {
	text, err := r.stream.from(r.offset)
	n := copy(p, text)
	r.offset += int64(n)
	return n, err
}
