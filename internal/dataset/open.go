package dataset

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/format/codec"
)

// smallFileBytes is the size up to which a file is fetched whole, in one request.
const smallFileBytes = 1 << 20

// opened is a file that is ready for reading.
type opened struct {
	format.File
	stream *stream // if its text has to be made
}

// Cuts gives none in a stream, which has its own way.
func (o opened) Cuts(near []int64) []int64 {
	if o.stream != nil {
		return nil
	}
	return o.File.Cuts(near)
}

// openAt readies one of the Source's own files.
func (s *Source) openAt(ctx context.Context, index int) (opened, error) {
	if file := s.ready[index]; file.File != nil {
		return file, nil
	}
	return s.open(ctx, s.files[index])
}

// open readies a file for reading.
func (s *Source) open(ctx context.Context, f File) (opened, error) {
	if f.Size == 0 && s.format.IsTyped() && saysNothing(f.Name) { // as Hive leaves for a task with no rows
		return opened{File: noRows{}}, nil
	}
	f = s.options.Progress.counting(f)
	if f.Size <= smallFileBytes {
		var err error
		if f, err = inMemory(ctx, f); err != nil {
			return opened{}, err
		}
	}
	file, err := s.openAsNamed(ctx, f)
	if err == nil || s.format.IsTyped() {
		return file, err
	}
	// Names are trusted until they fail, which saves a request for each file.
	_, named := Extension(f.Name)
	if _, sniffed, sniffErr := sniffFormat(ctx, f); sniffErr == nil && named == codec.None && sniffed != codec.None {
		named = sniffed
		if file, err = s.openInside(ctx, f, named); err == nil {
			return file, nil
		}
	}
	return opened{}, cmp.Or(refuseBinary(ctx, f, named), err)
}

func (s *Source) openAsNamed(ctx context.Context, f File) (opened, error) {
	extension, compression := Extension(f.Name)
	// A wrong name would not fail at once in JSON, nor in an encoding in which any bytes are text.
	anyBytes := !s.format.IsTyped() && !s.options.Encoding.IsUTF8()
	if (!IsFormat(extension) || anyBytes || s.format == JSON && compression == codec.None) && f.Size > 0 {
		found, sniffed, err := sniffFormat(ctx, f)
		if err != nil {
			return opened{}, inFile(err, f.URL)
		}
		if compression = sniffed; found != s.format && s.options.Format == "" && !IsFormat(extension) {
			return opened{}, otherFormat(f, "the others, which are "+string(s.format))
		}
	}
	if anyBytes {
		if err := refuseBinary(ctx, f, compression); err != nil {
			return opened{}, err
		}
	}
	return s.openInside(ctx, f, compression)
}

func (s *Source) openInside(ctx context.Context, f File, compression codec.Codec) (file opened, err error) {
	in := format.Input{Name: f.URL, Size: f.Size, Open: f.Open}
	if s.format.IsTyped() && compression != codec.None {
		// Some writers put the codec of the pages last: part-0.parquet.gz.
		if _, sniffed, err := sniffFormat(ctx, f); err != nil || sniffed != codec.None {
			return opened{}, diag.New("%s cannot be read inside %s", s.format.Title(), compression).In(f.URL).Try("decompress it first")
		}
	} else if !s.format.IsTyped() && (compression != codec.None || !s.options.Encoding.IsUTF8()) {
		file.stream = &stream{url: f.URL, start: func(ctx context.Context) (io.ReadCloser, error) {
			r, err := f.Contents(ctx, compression)
			if err != nil {
				return nil, err
			}
			return s.options.Encoding.NewReader(r), nil
		}}
		in.Size, in.Open = format.Stream, file.stream.Open
	}
	file.File, err = s.reader.Open(ctx, in)
	return file, inFile(err, f.URL)
}

// noRows is a file with no columns or rows.
type noRows struct{}

func (noRows) Cuts([]int64) []int64                                   { return nil }
func (noRows) Read(context.Context, *format.Span, *format.Pass) error { return nil }

func inMemory(ctx context.Context, f File) (File, error) {
	r, err := f.Open(ctx, 0, f.Size)
	if err != nil {
		return f, err
	}
	defer func() { _ = r.Close() }()
	contents := make([]byte, f.Size)
	if _, err := io.ReadFull(r, contents); err != nil {
		return f, inFile(err, f.URL)
	}
	f.Open = format.Ranges(bytes.NewReader(contents))
	return f, nil
}
