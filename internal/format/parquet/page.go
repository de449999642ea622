package parquet

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"tarn/internal/data"
	"tarn/internal/format"
	"tarn/internal/format/buffer"
	"tarn/internal/format/columnar/snappy"
	"tarn/internal/format/ranged"
)

const (
	// maxPageSize also bounds a row, and so keeps a column's offsets within 32 bits.
	maxPageSize   = 512 << 20
	maxHeaderSize = 16 << 20
	// plausibleSize is what a page may claim although the footer gives its whole column less.
	plausibleSize = 1 << 20
)

// pageRef says how to read a page, for the first time or again.
type pageRef struct {
	pageHeader
	offset int64 // of the bytes after the header
}

func (h *pageHeader) data() (entries int, encoding pq.Encoding) {
	if h.Type == pq.DataPageV2 {
		return int(h.V2.Entries), h.V2.Encoding
	}
	return int(h.V1.Entries), h.V1.Encoding
}

func (h *pageHeader) levelsSize() int { return int(h.V2.RepSize) + int(h.V2.DefSize) }

// pages steps through a column chunk. It holds one data page, and the dictionary while that is in use.
type pages struct {
	*node
	ctx     context.Context
	chunk   *chunk
	file    *file
	fetcher *ranged.Fetcher
	thrift  *thriftReader
	window  ranged.Window

	current            pageRef
	buffer             []byte // nil while the page is dropped
	plain              []byte // for values that were in another encoding
	reps, defs, values []byte // the page's parts
	indexed            bool
	stream             *stream // in place of values, of a huge page

	dictionaryPage pageRef
	dictionary     *data.Column
	longest        int // of the dictionary's values, in bytes
}

// nextPage moves to the next data page.
func (p *pages) nextPage() error {
	if err := p.endStream(); err != nil {
		return err
	}
	for {
		if err := p.readHeader(); err != nil {
			return err
		}
		if isData, err := p.readBody(); isData || err != nil {
			return err
		}
	}
}

func (p *pages) readBody() (isData bool, err error) {
	h := &p.current
	if int64(h.Size) > p.window.Left() {
		return false, damaged("a page runs past the end of its column")
	}
	if p.isStreamed() {
		p.window.Skip(int(h.Size))
		return true, p.startStream()
	}
	if h.UncompressedSize >= buffer.GiantSize { // it is held twice over while it is decompressed
		buffer.Release(&p.buffer)
		p.file.inflatingGiant.Lock()
		defer p.file.inflatingGiant.Unlock()
	}
	body, err := p.fetcher.Take(&p.window, int(h.Size))
	switch {
	case err != nil:
		return false, err
	case h.Checksum.Valid && crc32.ChecksumIEEE(body) != uint32(h.Checksum.V):
		return false, damaged("the page at byte %d does not match its checksum", h.offset)
	case h.Type == pq.DataPage || h.Type == pq.DataPageV2:
		return true, p.load(body)
	case h.Type == pq.DictionaryPage:
		p.dictionaryPage = p.current
		return false, p.loadDictionary(body)
	}
	return false, nil
}

func (p *pages) readHeader() error {
	w, h := &p.window, &p.current
	if w.Left() == 0 {
		return damaged("the column has fewer values than the footer says")
	}
	for {
		*h = pageRef{}
		size, err := p.thrift.decode(w.Unread, &h.pageHeader)
		if err == nil {
			w.Unread = w.Unread[size:]
			break
		}
		isShort := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if !isShort || w.Left() == int64(len(w.Unread)) || len(w.Unread) > maxHeaderSize {
			return damaged("the page header at byte %d cannot be decoded", w.Offset())
		}
		if err := p.fetcher.More(w); err != nil {
			return err
		}
	}
	h.offset = w.Offset()
	if h.Size < 0 || h.UncompressedSize < 0 || int64(h.UncompressedSize) > max(p.chunk.uncompressedSize, plausibleSize) {
		return damaged("the page at byte %d claims %d bytes", h.offset, h.UncompressedSize)
	}
	if max(h.Size, h.UncompressedSize) > maxPageSize {
		return format.Unsupported("a page of more than %d MiB", maxPageSize>>20)
	}
	if h.Type == pq.DataPageV2 && (h.V2.RepSize < 0 || h.V2.DefSize < 0 || h.levelsSize() > int(min(h.Size, h.UncompressedSize))) {
		return errShortPage
	}
	return nil
}

// compression returns how a page is compressed, but for some bytes of levels at its start.
func (p *pages) compression(h *pageRef) (codec pq.CompressionCodec, levels int) {
	switch {
	case h.Type != pq.DataPageV2:
		return p.chunk.codec, 0
	case h.V2.Compressed.Valid && !h.V2.Compressed.V:
		return pq.Uncompressed, h.levelsSize()
	}
	return p.chunk.codec, h.levelsSize()
}

func (h *pageRef) undecodable() error {
	return damaged("the page at byte %d cannot be decompressed", h.offset)
}

// inflate returns a page's contents in p.buffer.
func (p *pages) inflate(h *pageRef, body []byte) ([]byte, error) {
	codec, levels := p.compression(h)
	contents := buffer.Exchange(&p.buffer, int(h.UncompressedSize))
	copy(contents, body[:levels])
	defer p.fetcher.DropTaken() // it may be huge, and another scan can use it
	if !decompress(codec, contents[levels:], body[levels:]) {
		return nil, h.undecodable()
	}
	return contents, nil
}

// load sets the parts of the current page.
func (p *pages) load(body []byte) error {
	contents, err := p.inflate(&p.current, body)
	if err != nil {
		return err
	}
	return p.divide(contents)
}

func (p *pages) divide(rest []byte) (err error) {
	h := &p.current
	if h.Type == pq.DataPageV2 {
		p.reps, rest = rest[:h.V2.RepSize], rest[h.V2.RepSize:]
		p.defs, rest = rest[:h.V2.DefSize], rest[h.V2.DefSize:]
	} else if p.reps, rest, err = cutLevels(rest, p.rep, h.V1.RepEncoding); err == nil {
		p.defs, rest, err = cutLevels(rest, p.def, h.V1.DefEncoding)
	}
	if err != nil {
		return err
	}
	entries, encoding := h.data()
	p.values, p.indexed = rest, isDictionary(encoding)
	buffer.Release(&p.plain)
	if p.indexed {
		return nil
	}
	p.dropDictionary() // writers that give it up do not come back to it
	switch {
	case encoding == pq.Plain:
	case encoding == pq.RLE && p.scalar.physical == pq.Boolean:
		p.values = rest[min(4, len(rest)):]
	default:
		p.plain, err = toPlain(encoding, p.scalar, rest, int(min(int64(entries), p.chunk.entries)))
		p.values = p.plain
	}
	return err
}

func isDictionary(encoding pq.Encoding) bool {
	return encoding == pq.RLEDictionary || encoding == pq.PlainDictionary //nolint:staticcheck // old files have the old name
}

func cutLevels(src []byte, most uint8, encoding pq.Encoding) (levels, rest []byte, err error) {
	switch {
	case most == 0:
		return nil, src, nil
	case encoding != pq.RLE:
		return nil, nil, format.Unsupported("the encoding %s of levels", encoding)
	case len(src) < 4 || int(binary.LittleEndian.Uint32(src)) > len(src)-4:
		return nil, nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(src))
	return src[4:end], src[end:], nil
}

func levelReader(most uint8) hybrid { return hybrid{width: bits.Len8(most)} }

func (p *pages) loadDictionary(body []byte) error {
	h := &p.dictionaryPage
	if encoding := h.Dictionary.Encoding; encoding != pq.Plain && !isDictionary(encoding) {
		return format.Unsupported("the encoding %s of a dictionary", encoding)
	}
	plain, err := p.inflate(h, body)
	if err != nil || h.Dictionary.Entries < 0 {
		return cmp.Or(err, errShortPage)
	}
	p.dropDictionary()
	d := data.NewColumn(p.scalar.Type)
	d.Values = buffer.Borrow(len(plain))[:0]
	if _, err := p.scalar.appendPlain(d, plain, 0, int(h.Dictionary.Entries)); err != nil {
		return err
	}
	d.Values = slices.Grow(d.Values, buffer.Slack)
	p.dictionary, p.longest = d, 0
	for i := 1; i < len(d.Offsets); i++ {
		p.longest = max(p.longest, int(d.Offsets[i]-d.Offsets[i-1]))
	}
	buffer.Release(&p.buffer)
	return nil
}

// isStreamed leaves out a page with a checksum, which must be checked before any of it is used.
func (p *pages) isStreamed() bool {
	h := &p.current
	_, encoding := h.data()
	codec, _ := p.compression(h)
	return int(h.UncompressedSize) > p.file.budgets.wholePage && (h.Type == pq.DataPage || h.Type == pq.DataPageV2) &&
		encoding == pq.Plain && p.scalar.physical != pq.Boolean && !h.Checksum.Valid && canStream(codec)
}

// startStream is load for a page that isStreamed. Only its levels are held.
func (p *pages) startStream() (err error) {
	p.drop()
	h := &p.current
	codec, stored := p.compression(h)
	p.stream = &stream{ctx: p.ctx, in: p.file.in.Input, page: *h, codec: codec, skipped: stored, size: int(h.UncompressedSize) - stored}
	if err := p.stream.open(snappy.UsualReach); err != nil {
		return err
	}
	levels := make([]byte, stored)
	if stored > 0 {
		err = p.file.in.ReadAt(p.ctx, h.offset, levels)
	} else if h.Type == pq.DataPage { // each kind of level follows its length, as a byte array does
		levels, err = p.stream.takeValues(int(min(p.rep, 1)+min(p.def, 1)), 0)
	}
	if err != nil {
		return err
	}
	copy(buffer.Exchange(&p.buffer, len(levels)), levels)
	return p.divide(p.buffer)
}

// endStream reads the rest of a streamed page, since only its end shows that it was whole.
func (p *pages) endStream() error {
	if p.stream == nil {
		return nil
	}
	defer p.closeStream()
	return p.stream.drain()
}

func (p *pages) closeStream() {
	if p.stream != nil {
		p.stream.close()
		p.stream = nil
	}
}

// restore reads again whatever was dropped of the current page and its dictionary.
func (p *pages) restore() error {
	if p.indexed && p.dictionary == nil && p.dictionaryPage.offset > 0 {
		if err := p.reread(&p.dictionaryPage, p.loadDictionary); err != nil {
			return err
		}
	}
	if p.buffer == nil {
		return p.reread(&p.current, p.load)
	}
	return nil
}

func (p *pages) reread(h *pageRef, load func([]byte) error) error {
	body, err := p.fetcher.Again(h.offset, int(h.Size))
	if err != nil {
		return err
	}
	return load(body)
}

// held is the number of bytes that drop would free.
func (p *pages) held() int {
	size := len(p.buffer) + len(p.plain)
	if p.dictionary != nil {
		size += p.dictionary.Size()
	}
	return size
}

// drop frees what restore can bring back.
func (p *pages) drop() {
	if p.stream != nil {
		return
	}
	buffer.Release(&p.buffer)
	buffer.Release(&p.plain)
	p.reps, p.defs, p.values = nil, nil, nil
	p.dropDictionary()
}

func (p *pages) dropDictionary() {
	if p.dictionary != nil {
		buffer.GiveBack(p.dictionary.Values)
		p.dictionary = nil
	}
}
