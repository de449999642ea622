package codec

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/zstd"

	"tarn/internal/diag"
	"tarn/internal/format/inflate"
)

// maxWindow bounds the memory that a zstd file can ask for. It is the zstd command's own limit.
const maxWindow = 128 << 20

// NewReader returns the decompressed contents of all the members in src. Data
// that is cut short or damaged gives an error, never an early end.
//
// src is closed with the reader, or as soon after that as no Read of it is under way; or at once on failure.
func (c Codec) NewReader(src io.ReadCloser) (io.ReadCloser, error) {
	if c == None {
		return src, nil
	}
	d := &decompressor{codec: c, source: source{r: src}, tables: idleTables.Get().(*tables)}
	if err := d.start(); err != nil {
		defer d.Close() //nolint:errcheck // the first failure is the one to tell
		return nil, d.explain(err)
	}
	return ReadAhead(d, d), nil
}

// tables is what is costly to make, and so is passed on from file to file.
type tables struct {
	input *bufio.Reader
	zstd  *zstd.Decoder
	bzip2 *bzip2.Reader
}

var idleTables = sync.Pool{New: func() any { return &tables{input: bufio.NewReaderSize(nil, 64<<10)} }}

type decompressor struct {
	*tables
	codec  Codec
	source source
	output io.Reader
}

func (d *decompressor) start() (err error) {
	d.input.Reset(&d.source)
	head, err := d.input.Peek(SniffBytes)
	if Sniff(head) != d.codec && d.codec != Deflate {
		if err != nil {
			return err
		}
		return errOtherData
	}
	switch d.codec {
	case Gzip:
		d.output = inflate.NewReader(d.input, inflate.Gzip)
		return nil
	case Zstd:
		if d.zstd == nil {
			d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
			if err != nil {
				return err
			}
		}
		d.output = d.zstd
		return d.zstd.Reset(d.input)
	case Bzip2:
		if d.bzip2 == nil {
			d.bzip2 = new(bzip2.Reader)
		}
		d.output = d.bzip2
		return d.bzip2.Reset(d.input)
	case Deflate:
		d.output = inflate.NewReader(d.input, inflate.Zlib)
		return nil
	}
	return fmt.Errorf("no decompressor for %q", d.codec)
}

func (d *decompressor) Read(p []byte) (int, error) {
	n, err := d.output.Read(p)
	if err != nil && (!errors.Is(err, io.EOF) || d.source.err != nil) {
		err = d.explain(err)
	}
	return n, err
}

var errOtherData = errors.New("other data")

// explain wraps neither kind of EOF, which a caller could take for the end.
func (d *decompressor) explain(err error) error {
	switch {
	case d.source.err != nil:
		return d.source.err
	case errors.Is(err, errOtherData), d.codec == Deflate && errors.Is(err, inflate.ErrHeader):
		return diag.New("the file is not %s data", d.codec).Try("give it the extension that fits its contents")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return diag.New("the %s data is truncated", d.codec).Try("check that the file was written and copied in full")
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return diag.New("the zstd data needs a window larger than the limit of %d MiB", maxWindow>>20).
			Try("compress it again with --long=27 or less")
	}
	return diag.New("the %s data is corrupt (%w)", d.codec, err).Try("get a good copy of the file")
}

func (d *decompressor) Close() error {
	if inflater, ok := d.output.(*inflate.Reader); ok {
		inflater.Release()
	}
	d.input.Reset(nil)
	idleTables.Put(d.tables)
	return d.source.r.Close()
}

// source remembers a failure to read, which is no fault of the data.
type source struct {
	r   io.ReadCloser
	err error
}

func (s *source) Read(p []byte) (int, error) {
	if s.err != nil {
		return 0, s.err
	}
	n, err := s.r.Read(p)
	if !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}
