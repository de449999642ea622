package dataset

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"tarn/internal/data"
	"tarn/internal/format"
	"tarn/internal/store"
)

// partBytes is the size past which a folder's next rows go to a new file.
const partBytes = 256 << 20

// Sink writes rows to a Change.
type Sink interface {
	data.Sink
	// Finish writes what is left, and closes the last file.
	Finish(ctx context.Context) error
	// Close frees what the Sink holds, whether or not it was finished.
	Close()
}

// WriteOptions say how rows are laid out in a destination.
type WriteOptions struct {
	Prefix string // of the files' names
	Output
	Mode        Mode
	PartitionBy []string // columns of the schema
	Threads     int
	Declared    bool // a catalog holds the schema, so no file is needed for it

	partBytes, spoolBytes int64 // in place of the usual sizes, for tests
}

// NewSink starts writing rows of this schema, which is the destination's own if the mode keeps its data.
func (c *Change) NewSink(ctx context.Context, schema data.Schema, options WriteOptions) (Sink, error) {
	keeps := options.Mode != Overwrite && len(c.data) > 0
	parts := &parts{
		limit: math.MaxInt64, needed: !keeps && !options.Declared,
		number: new(int), prefix: options.Prefix, run: newRunID(), extension: options.extension(),
	}
	// A file outlives the transfer that starts it, so it takes this context.
	parts.create = func(name string) (io.WriteCloser, error) { return c.Create(ctx, name) }
	if !c.IsFile && c.Pipe == nil {
		parts.limit = cmp.Or(options.partBytes, partBytes)
		if keeps {
			*parts.number = nextPart(c.data)
		}
	}
	if len(options.PartitionBy) > 0 {
		return newPartitioned(schema, parts, c.tx.Expect, options)
	}
	parts.writer = options.writer(schema)
	if c.IsFile && keeps {
		return parts, parts.continueFile(ctx, c.data[0], schema, options)
	}
	return parts, nil
}

// Write stages rows, and returns their number.
func (c *Change) Write(ctx context.Context, rows data.Source, options WriteOptions) (int64, error) {
	sink, err := c.NewSink(ctx, rows.Schema(), options)
	if err != nil {
		return 0, err
	}
	defer sink.Close()
	n, err := data.Transfer(ctx, rows, sink, options.Threads)
	if err != nil {
		return 0, err
	}
	return n, sink.Finish(ctx)
}

func newRunID() string { return strings.ToLower(rand.Text()[:10]) }

// Namer returns what names files that are added as they are: each keeps its own name, unless that is taken or hidden.
func (c *Change) Namer() func(File) string {
	taken, number := map[string]bool{}, nextPart(c.data)-1
	for _, old := range c.data {
		taken[old.Name] = true
	}
	for _, added := range c.written {
		taken[added.Name] = true
	}
	return func(f File) string {
		name := store.Base(f.Name)
		if number++; !IsData(name) || taken[name] {
			name = fmt.Sprintf("part-%05d-%s-%s", number, newRunID(), strings.TrimSuffix(name, ".done"))
		}
		taken[name] = true
		return name
	}
}

func partName(folder string, number int, ending string) string {
	return fmt.Sprintf("%spart-%05d-%s", folder, number, ending)
}

// nextPart returns a number that sorts new parts after the existing ones, so that rows keep their order.
func nextPart(files []File) (next int) {
	for _, f := range files {
		digits, _, _ := strings.Cut(strings.TrimPrefix(store.Base(f.Name), "part-"), "-")
		if n, err := strconv.Atoi(digits); err == nil {
			next = max(next, n+1)
		}
	}
	return next
}

// parts writes one file after another.
type parts struct {
	create func(name string) (io.WriteCloser, error)
	writer format.Writer
	limit  int64
	needed bool // a file must be written even if it has no rows, to hold the schema

	folder, mark           string // of the current partition
	number                 *int   // of the next file
	prefix, run, extension string

	out  *sizedWriter
	file format.Appender
}

type sizedWriter struct {
	io.WriteCloser
	size int64
}

func (w *sizedWriter) Write(b []byte) (int, error) {
	w.size += int64(len(b))
	return w.WriteCloser.Write(b)
}

func (p *parts) NewEncoder() data.Encoder { return partEncoder{p.writer.NewEncoder(), p} }

// RunBytes implements data.Divisible.
func (p *parts) RunBytes() int {
	if writer, ok := p.writer.(data.Divisible); ok {
		return writer.RunBytes()
	}
	return 0
}

type partEncoder struct {
	format.Encoder
	parts *parts
}

func (e partEncoder) Append(context.Context) error {
	p := e.parts
	if p.out != nil && p.out.size >= p.limit {
		if err := p.end(); err != nil {
			return err
		}
	}
	if err := p.begin(); err != nil {
		return err
	}
	return p.file.Append(e.Encoder)
}

func (p *parts) name(folder, mark string, number int) string {
	return partName(folder+p.prefix, number, p.run+mark+p.extension)
}

// begin starts the next file, unless one is open.
func (p *parts) begin() error {
	if p.out != nil {
		return nil
	}
	out, err := p.create(p.name(p.folder, p.mark, *p.number))
	if err != nil {
		return err
	}
	p.out = &sizedWriter{WriteCloser: out}
	p.file, p.needed = p.writer.Begin(p.out), false
	*p.number++
	return nil
}

func (p *parts) end() error {
	out := p.out
	if out == nil {
		return nil
	}
	p.out = nil
	if err := p.file.Close(); err != nil {
		return err
	}
	return out.Close()
}

func (p *parts) Finish(context.Context) error {
	if p.needed {
		if err := p.begin(); err != nil {
			return err
		}
	}
	return p.end()
}

// Close has nothing to do, since an unfinished file is the Change's to discard.
func (p *parts) Close() {}
