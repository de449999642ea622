package parquet

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"

	pq "github.com/parquet-go/parquet-go/format"

	"tarn/internal/format"
	"tarn/internal/format/buffer"
	"tarn/internal/format/codec"
	"tarn/internal/format/columnar/snappy"
)

// stream reads a huge page of plain values a little at a time. DuckDB writes long text in pages
// of 100 MB, and fastparquet a whole column in one. A stream has a request of its own, and
// decompresses on a goroutine of its own, since such a file has few row groups to share out.
type stream struct {
	ctx     context.Context
	in      format.Input
	page    pageRef
	codec   pq.CompressionCodec
	skipped int // bytes at the page's start that are no part of the stream

	contents      io.ReadCloser
	size, fetched int // of the contents
	room          []byte
	unread        []byte // within room
}

// streamStep is the least that is fetched at a time. It is small, so that little is left to move before the next.
const streamStep = 32 << 10

func canStream(c pq.CompressionCodec) bool {
	return c == pq.Uncompressed || c == pq.Snappy || c == pq.Gzip || c == pq.Zstd
}

// open goes to the first byte that was not yet fetched. A Snappy page may repeat bytes from as far back as reach.
func (s *stream) open(reach int) error {
	stored, err := s.in.Open(s.ctx, s.page.offset+int64(s.skipped), int64(int(s.page.Size)-s.skipped))
	if err != nil {
		return err
	}
	switch body := (storeBody{stored}); s.codec {
	case pq.Snappy:
		s.contents = codec.ReadAhead(snappy.NewReader(body, s.size, reach), body)
	case pq.Gzip:
		s.contents, err = codec.Gzip.NewReader(body)
	case pq.Zstd:
		s.contents, err = codec.Zstd.NewReader(body)
	default:
		s.contents = body
	}
	if err == nil {
		_, err = io.CopyN(io.Discard, s.contents, int64(s.fetched))
	}
	return s.explain(err)
}

// takeValues returns the next n plain values, followed by slack. They are good until the next call.
func (s *stream) takeValues(n, width int) ([]byte, error) {
	size := n * width
	for ; width == 0 && n > 0; n-- {
		if err := s.need(size + 4); err != nil {
			return nil, err
		}
		size += 4 + int(binary.LittleEndian.Uint32(s.unread[size:]))
	}
	if err := s.need(size); err != nil {
		return nil, err
	}
	values := s.unread[:size]
	s.unread = s.unread[size:]
	return values, nil
}

// need makes sure of so many unread bytes.
func (s *stream) need(size int) error {
	if size <= len(s.unread) {
		return nil
	}
	return s.fetch(size)
}

func (s *stream) fetch(size int) error {
	held, left := len(s.unread), s.size-s.fetched
	if size-held > left {
		return errShortPage
	}
	size = held + min(max(size-held, streamStep), left)
	if size+buffer.Slack > cap(s.unread) {
		old := s.room
		if 2*size > len(old) {
			s.room = buffer.Borrow(min(2*size, held+left))
			defer buffer.GiveBack(old)
		}
		s.unread = s.room[:copy(s.room, s.unread)]
	}
	s.unread = s.unread[:size]
	_, err := io.ReadFull(s.contents, s.unread[held:])
	if errors.Is(err, snappy.ErrFarCopy) {
		s.closeContents()
		if err := s.open(s.size); err != nil {
			return err
		}
		_, err = io.ReadFull(s.contents, s.unread[held:])
	}
	s.fetched += size - held
	return s.explain(err)
}

// drain reads on to the end, where a checksum may be.
func (s *stream) drain() error {
	for s.fetched < s.size {
		s.unread = s.unread[:0]
		if err := s.fetch(1); err != nil {
			return err
		}
	}
	_, err := io.ReadFull(s.contents, make([]byte, 1))
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(s.explain(err), s.page.undecodable())
}

func (s *stream) closeContents() {
	if s.contents != nil {
		_ = s.contents.Close() // all that was read has been checked
		s.contents = nil
	}
}

func (s *stream) close() {
	s.closeContents()
	buffer.Release(&s.room)
}

// explain blames the page for any failure that is not the store's.
func (s *stream) explain(err error) error {
	if failure, ok := errors.AsType[storeFailure](err); ok {
		return failure.error
	}
	if err != nil {
		return s.page.undecodable()
	}
	return nil
}

// storeBody marks its failures, so that they are known after a decompressor has passed them on.
type storeBody struct{ io.ReadCloser }

type storeFailure struct{ error }

func (b storeBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && err != io.EOF { // a store's own error may wrap it
		err = storeFailure{err}
	}
	return n, err
}
