package parquet

import (
	"context"

	"tarn/internal/data"
	"tarn/internal/format"
	"tarn/internal/format/buffer"
	"tarn/internal/format/ranged"
)

const (
	// maxBatchBytes holds even if the rows suddenly grow, unless one alone is larger.
	maxBatchBytes = 16 << 20
	// maxRereading is how many bytes a column past the budget for pages may read again for each that it decodes.
	maxRereading = 4
)

// scan reads some columns of row groups, in batches.
type scan struct {
	ctx     context.Context
	file    *file
	fetcher *ranged.Fetcher
	windows []*ranged.Window
	thrift  thriftReader
	scratch []int32
	columns []*column
	batch   data.Batch
	held    int // by the columns together
	sharers int // how many leaves maxBatchBytes is divided among
}

// column is a top-level column of a scan.
type column struct {
	*node
	leaves []*leaf
	out    *data.Column
	held   int

	// Rows that were decoded early so that their pages could be dropped.
	ahead *data.Column
	taken int
}

func newScan(ctx context.Context, f *file, nodes []*node) *scan {
	s := &scan{ctx: ctx, file: f, fetcher: f.in.NewFetcher(ctx), batch: data.NewBatch(schemaOf(nodes))}
	for i, n := range nodes {
		c := &column{node: n, out: s.batch.Columns[i]}
		for _, part := range n.leaves(nil) {
			l := &leaf{pages: pages{ctx: ctx, node: part, file: f, fetcher: s.fetcher, thrift: &s.thrift}, scratch: &s.scratch}
			c.leaves, s.windows = append(c.leaves, l), append(s.windows, &l.window)
		}
		s.columns = append(s.columns, c)
	}
	return s
}

func (s *scan) close() {
	for _, c := range s.columns {
		for _, l := range c.leaves {
			l.closeStream()
		}
		if s.drop(c); c.ahead != nil {
			buffer.Release(&c.ahead.Values)
		}
	}
	s.fetcher.Close()
}

// read passes on each batch of a row group, with the number of the file's rows before it.
func (s *scan) read(group *rowGroup, emit func(data.Batch, int64) error) error {
	for _, c := range s.columns {
		s.drop(c)
		for _, l := range c.leaves {
			l.start(&group.chunks[l.leaf])
		}
	}
	if err := s.fetcher.Start(s.windows, s.file.budgets.windows); err != nil {
		return s.file.in.Locate(err, "")
	}
	rows := format.FirstBatchRows
	s.sharers = len(s.windows)
	for done := int64(0); done < group.rows; done += int64(s.batch.Rows) {
		if err := context.Cause(s.ctx); err != nil {
			return err
		}
		if err := s.fillBatch(rows, group.rows-done); err != nil {
			return err
		}
		if done == 0 {
			s.countSharers()
		}
		rows = format.RowsAfter(s.batch)
		if rows > 8 {
			rows &^= 7 // numbers are packed in eights
		}
		if err := emit(s.batch, group.before+done); err != nil {
			return err
		}
	}
	for _, c := range s.columns {
		for _, l := range c.leaves {
			if !l.finished() {
				return s.file.in.Locate(damaged("the column has more rows than the footer says"), c.name)
			}
			if err := l.endStream(); err != nil {
				return s.file.in.Locate(err, c.name)
			}
		}
	}
	return nil
}

// countSharers leaves out the leaves whose values are short, now that their dictionaries
// are known. One long value in a wide table would otherwise make all batches tiny.
func (s *scan) countSharers() {
	const short = 256
	s.sharers = 1
	for _, c := range s.columns {
		for _, l := range c.leaves {
			if l.rep > 0 || l.longest > short {
				s.sharers++
			}
		}
	}
}

// fillBatch reads up to so many of the rows that are left, and at least one.
func (s *scan) fillBatch(rows int, left int64) error {
	rows = int(min(int64(rows), left))
	for _, c := range s.columns {
		ready, err := s.prepare(c, left)
		if err != nil {
			return s.file.in.Locate(err, c.name)
		}
		rows = min(rows, ready)
	}
	s.batch.Rows = rows
	for _, c := range s.columns {
		if c.early() > 0 {
			c.out.Reset()
			c.out.AppendRange(c.ahead, c.taken, c.taken+rows)
			c.taken += rows
		} else if err := c.decode(rows); err != nil {
			return s.file.in.Locate(err, c.name)
		}
	}
	return nil
}

func (c *column) early() int {
	if c.ahead == nil {
		return 0
	}
	return c.ahead.Len - c.taken
}

// prepare returns how many rows c has ready.
//
// A batch needs a page of every column, and most pages are decompressed whole.
// With a megabyte in each of hundreds of columns, that is too much to hold. So past
// the budget, a column decodes its share of rows early, drops its pages and
// dictionaries, and reads them again when those rows are used up.
func (s *scan) prepare(c *column, left int64) (int, error) {
	if c.early() > 0 {
		return c.early(), nil
	}
	rows, err := s.ready(c)
	budget := s.file.budgets.pages
	share := budget / len(s.columns)
	// With few columns, dropping one page saves too little beside the one being read.
	if err != nil || s.held <= budget || c.held <= 2*share || len(s.columns) < 2*maxRereading {
		return rows, err
	}
	share = max(share, c.held/maxRereading)
	if c.ahead == nil {
		c.ahead = data.NewColumn(c.out.Type)
	}
	c.ahead.Reset()
	if c.taken = 0; c.scalar != nil {
		c.ahead.Values = buffer.Exchange(&c.ahead.Values, share+share/8)[:0]
	}
	for {
		if err := c.decode(int(min(int64(min(rows, format.FirstBatchRows)), left-int64(c.ahead.Len)))); err != nil {
			return 0, err
		}
		c.ahead.AppendRange(c.out, 0, c.out.Len)
		if c.ahead.Size() >= share || int64(c.ahead.Len) == left {
			s.drop(c)
			return c.early(), nil
		}
		if rows, err = s.ready(c); err != nil {
			return 0, err
		}
	}
}

func (s *scan) ready(c *column) (int, error) {
	rows, held := format.MaxBatchRows, 0
	for _, l := range c.leaves {
		ready, err := l.ready(maxBatchBytes / s.sharers)
		if err != nil {
			return 0, err
		}
		rows, held = min(rows, ready), held+l.held()
	}
	s.held, c.held = s.held-c.held+held, held
	return rows, nil
}

func (s *scan) drop(c *column) {
	for _, l := range c.leaves {
		l.drop()
	}
	s.held, c.held = s.held-c.held, 0
}

// decode replaces out with the next rows, which are ready.
func (c *column) decode(rows int) error {
	c.out.Reset()
	if c.scalar != nil && c.rep == 0 && c.def <= 1 {
		return c.leaves[0].readFlat(c.out, rows)
	}
	_, err := assemble(c.out, c.node, c.leaves, rows)
	return err
}
