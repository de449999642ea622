package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/scratch"
	"tarn/internal/store"
)

// Spool copies a pipe to a temporary file, since exact types may take a second reading.
// Closing the result frees the space.
func Spool(ctx context.Context, pipe io.Reader, name string) (File, io.Closer, error) {
	spool, err := scratch.File()
	if err != nil {
		return File{}, nil, err
	}
	var size int64
	copied := make(chan error, 1)
	go func() { // a read from a pipe cannot be interrupted
		n, err := io.Copy(spool, pipe)
		size = n
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		return File{}, nil, errors.Join(diag.New("spooling to %s: %w", os.TempDir(), err).In(name), spool.Close())
	}
	return spooled(spool, size, name), spool, nil
}

// SpoolRows writes rows to a temporary Parquet file, which other code in this process can open by its Path.
func SpoolRows(ctx context.Context, rows data.Source, threads int) (_ File, n int64, remove func(), err error) {
	spool, err := scratch.File()
	if err != nil {
		return File{}, 0, nil, err
	}
	out := &sizedWriter{WriteCloser: spool}
	n, err = Stream(ctx, rows, out, Output{Format: Parquet}, threads)
	f := spooled(spool, out.size, "input.parquet")
	f.Name, f.ETag, f.Path = f.URL, newRunID(), fmt.Sprint("/dev/fd/", spool.Fd())
	return f, n, func() { _ = spool.Close() }, err
}

func spooled(spool *os.File, size int64, name string) File {
	return File{Object: store.Object{Size: size}, URL: name, Open: format.Ranges(spool)}
}
