package dataset

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/scratch"
)

// Limits on partitioned writing.
const (
	MaxPartitions = 100_000
	spoolBytes    = 4 << 30
	spoolRuns     = 2 << 20
	groupBytes    = 24 << 20 // of packed rows in one row group
)

// partitioned sorts rows into their partitions by way of a temporary file.
//
// Workers pack each partition's rows into runs, which go to the spool in order.
// When that is full, and at the end, it is drained one partition after another.
// So any number of partitions get large row groups, in bounded memory, with one file open.
type partitioned struct {
	parts   *parts
	expect  func(name string) // is told of files ahead of their creation
	threads int
	columns data.Schema // that are stored in the files
	keys    data.Schema // that name the folders
	// Where each lies in a batch.
	columnAt, keyAt []int
	firstNumber     int

	mu     sync.Mutex
	byName map[string]*partition

	spool      *os.File
	size, runs int64
	sizeLimit  int64
}

type partition struct {
	folder, mark string
	number       int // of its next file
	runs         []run
}

// run is some packed rows of one partition.
type run struct {
	offset     int64
	size, rows int32
}

func newPartitioned(schema data.Schema, parts *parts, expect func(string), options WriteOptions) (*partitioned, error) {
	p := &partitioned{parts: parts, expect: expect, threads: options.Threads, firstNumber: *parts.number, byName: map[string]*partition{}}
	for _, name := range options.PartitionBy {
		i := schema.Index(name)
		if kind := schema[i].Type.Kind; kind.IsNested() || kind == data.Binary {
			return nil, diag.New("column %s is %s, which cannot name a folder", diag.Quote(name), schema[i].Type).Try("--cast it to string")
		}
		p.keys, p.keyAt = append(p.keys, schema[i]), append(p.keyAt, i)
	}
	for i, field := range schema {
		if !slices.Contains(p.keyAt, i) {
			p.columns, p.columnAt = append(p.columns, field), append(p.columnAt, i)
		}
	}
	if len(p.columns) == 0 {
		return nil, diag.New("every column is a partition column, which leaves none for the files").Try("partition by fewer")
	}
	parts.writer, parts.needed = options.writer(p.columns), false
	p.sizeLimit = cmp.Or(options.spoolBytes, spoolBytes)
	var err error
	p.spool, err = scratch.File()
	return p, err
}

func (p *partitioned) find(folder, mark string) (*partition, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	found := p.byName[folder+mark]
	if found == nil {
		if len(p.byName) == MaxPartitions {
			return nil, diag.New("the rows fall into more than the limit of %s", diag.Count(MaxPartitions, "partition")).
				Try("partition by columns with fewer values")
		}
		found = &partition{folder: folder, mark: mark, number: p.firstNumber}
		p.byName[folder+mark] = found
	}
	return found, nil
}

// add takes a worker's runs, whose offsets are within packed. It is called in turn.
func (p *partitioned) add(ctx context.Context, packed [][]byte, runs []placedRun) error {
	for _, r := range runs {
		r.offset += p.size
		r.partition.runs = append(r.partition.runs, r.run)
	}
	p.runs += int64(len(runs))
	for _, piece := range packed {
		if _, err := p.spool.WriteAt(piece, p.size); err != nil {
			return diag.New("sorting rows into partitions: %w", err).Try("set TMPDIR to a folder with %d GB free", spoolBytes>>30+1)
		}
		p.size += int64(len(piece))
	}
	if p.size >= p.sizeLimit || p.runs >= spoolRuns {
		return p.Finish(ctx)
	}
	return nil
}

// Finish drains the spool.
func (p *partitioned) Finish(ctx context.Context) error {
	if _, err := data.Transfer(ctx, &drain{partitioned: p}, p.parts, p.threads); err != nil {
		return err
	}
	p.size, p.runs = 0, 0
	return p.parts.end()
}

func (p *partitioned) Close() { _ = p.spool.Close() } // it holds nothing that is still needed

// drain is the spool as a Source, in the order of the partitions' names.
type drain struct {
	*partitioned
	current *partition
	buffers sync.Pool
}

func (d *drain) Schema() data.Schema { return d.columns }

func (d *drain) Splits(context.Context) iter.Seq2[data.Split, error] {
	d.mu.Lock()
	partitions := slices.SortedFunc(maps.Values(d.byName), func(a, b *partition) int {
		return strings.Compare(a.folder+a.mark, b.folder+b.mark)
	})
	d.mu.Unlock()
	for _, p := range partitions {
		if len(p.runs) > 0 {
			d.expect(d.parts.name(p.folder, p.mark, p.number))
		}
	}
	return func(yield func(data.Split, error) bool) {
		for _, p := range partitions {
			runs := p.runs
			for p.runs = nil; len(runs) > 0; {
				n := 0
				for size := 0; n < len(runs) && size < groupBytes; n++ {
					size += int(runs[n].size)
				}
				if !yield(&drainSplit{d, p, runs[:n]}, nil) {
					return
				}
				runs = runs[n:]
			}
		}
	}
}

type drainSplit struct {
	drain     *drain
	partition *partition
	runs      []run
}

type drainBuffers struct {
	packed []byte
	batch  data.Batch
}

func (s *drainSplit) Read(_ context.Context, out data.Output) error {
	const batchBytes = 128 << 10
	b, ok := s.drain.buffers.Get().(*drainBuffers)
	if !ok {
		b = &drainBuffers{batch: data.NewBatch(s.drain.columns)}
	}
	defer s.drain.buffers.Put(b)
	b.batch.Reset()
	held := 0
	for i, r := range s.runs {
		b.packed = data.Grow(b.packed[:0], int(r.size))
		if _, err := s.drain.spool.ReadAt(b.packed, r.offset); err != nil {
			return diag.New("sorting rows into partitions: %w", err)
		}
		packed := b.packed
		for _, column := range b.batch.Columns {
			packed = column.Unpack(packed, int(r.rows))
		}
		b.batch.Rows, held = b.batch.Rows+int(r.rows), held+int(r.size)
		if held >= batchBytes || i == len(s.runs)-1 {
			if err := out.Emit(b.batch); err != nil {
				return err
			}
			b.batch.Reset()
			held = 0
		}
	}
	return nil
}

// Settle moves on to the split's partition.
func (s *drainSplit) Settle(readErr error) error {
	d, parts := s.drain, s.drain.parts
	if readErr == nil && d.current != s.partition {
		readErr = parts.end()
		d.current = s.partition
		parts.folder, parts.mark, parts.number = s.partition.folder, s.partition.mark, &s.partition.number
	}
	return readErr
}
