package parquet

import (
	"bytes"

	pq "github.com/parquet-go/parquet-go/format"

	"tarn/internal/data"
	"tarn/internal/format"
	"tarn/internal/format/columnar"
)

// leaf reads the values of one column chunk, and the levels that place them.
type leaf struct {
	pages
	scratch *[]int32

	inChunk int64 // entries in later pages
	inPage  int   // entries whose levels are not yet decoded

	repReader, defReader, valueReader hybrid
	position                          int // in plain values

	// Of a nested leaf, the levels of the last batch and then some that lie ahead in the current page.
	repLevels, defLevels []uint8
	used                 int
}

var errBadIndex = damaged("a page points past the end of its dictionary")

// maxEntries bounds a batch of long lists.
const maxEntries = 16 << 10

func (l *leaf) start(c *chunk) {
	l.closeStream()
	l.drop()
	l.chunk, l.dictionaryPage, l.longest, l.inChunk, l.inPage = c, pageRef{}, 0, c.entries, 0
	l.window.Cover(c.start, c.size)
	l.window.Wary = c.size >= int64(l.file.budgets.wholePage)
	l.repLevels, l.defLevels, l.used = l.repLevels[:0], l.defLevels[:0], 0
}

// unread is the number of entries in the current page that no batch has taken.
func (l *leaf) unread() int { return l.inPage + len(l.defLevels) - l.used }

func (l *leaf) finished() bool { return l.unread() == 0 && l.inChunk == 0 }

// open makes sure of a page that has unread entries.
func (l *leaf) open() error {
	for l.unread() == 0 {
		if l.inChunk == 0 {
			return damaged("the column has fewer rows than the footer says")
		}
		if err := l.nextPage(); err != nil {
			return err
		}
		if l.inPage, _ = l.current.data(); l.inPage < 0 || int64(l.inPage) > l.inChunk {
			return damaged("the column has more values than the footer says")
		}
		l.inChunk -= int64(l.inPage)
		l.repReader, l.defReader, l.valueReader, l.position = levelReader(l.rep), levelReader(l.def), hybrid{width: 1}, 0
		if l.indexed && len(l.values) > 0 {
			if l.valueReader = (hybrid{width: int(l.values[0]), next: 1}); l.valueReader.width > 32 {
				return errBadIndex
			}
		}
	}
	return l.restore()
}

// affordable is the number of the page's values that take about so many bytes at most.
func (l *leaf) affordable(size int) int {
	entries, _ := l.current.data()
	switch {
	case l.indexed:
		return max(1, size/max(1, l.longest))
	case l.stream != nil:
		return max(1, size/max(1, l.stream.size/entries))
	}
	return max(1, size/max(1, len(l.values)/entries))
}

// ready returns how many rows can be read within the page and so many bytes, or else 1.
func (l *leaf) ready(budget int) (int, error) {
	l.repLevels = l.repLevels[:copy(l.repLevels, l.repLevels[l.used:])]
	l.defLevels = l.defLevels[:copy(l.defLevels, l.defLevels[l.used:])]
	l.used = 0
	if err := l.open(); err != nil {
		return 0, err
	}
	limit := min(l.affordable(budget), l.unread())
	if l.rep == 0 {
		return limit, nil
	}
	limit = min(limit, maxEntries)
	if err := l.readLevels(limit - len(l.defLevels)); err != nil {
		return 0, err
	}
	rows := bytes.Count(l.repLevels[:limit], []byte{0})
	if limit < l.unread() {
		rows-- // the last may go on
	}
	return max(rows, 1), nil
}

// readFlat reads as many rows as are ready of a top-level scalar.
func (l *leaf) readFlat(dst *data.Column, rows int) error {
	l.inPage -= rows
	if l.def == 0 || l.defReader.skipRepeats(l.defs, rows, 1) {
		return l.readValues(dst, rows)
	}
	nulls := data.Grow(dst.Nulls, rows)
	if err := l.defReader.readBits(data.View[byte](nulls), l.defs, 1); err != nil {
		return err
	}
	err := l.readValues(dst, bytes.Count(data.View[byte](nulls), []byte{0}))
	if err == nil {
		columnar.Spread(dst, nulls)
	}
	return err
}

// readNested reads the values of some rows, with no nulls, and leaves their levels in the first used.
func (l *leaf) readNested(dst *data.Column, rows int) error {
	for {
		if l.used == len(l.defLevels) {
			if rows == 0 && (l.rep == 0 || l.finished()) {
				return nil
			}
			if err := l.lookAhead(rows); err != nil {
				return err
			}
		}
		if l.used == 0 && l.repLevels[0] != 0 {
			return errBadLevels
		}
		// A row ends where the next begins, which may be in another page.
		from := l.used
		for ; l.used < len(l.repLevels) && (rows > 0 || l.repLevels[l.used] != 0); l.used++ {
			if l.repLevels[l.used] == 0 {
				rows--
			}
		}
		if err := l.readValues(dst, bytes.Count(l.defLevels[from:l.used], []byte{l.def})); err != nil {
			return err
		}
		if l.used < len(l.repLevels) {
			return nil
		}
		if len(dst.Values)+16*l.used > maxPageSize {
			return format.Unsupported("a row of more than %d MiB", maxPageSize>>20)
		}
	}
}

func (l *leaf) lookAhead(rows int) error {
	if err := l.open(); err != nil {
		return err
	}
	if l.rep > 0 {
		rows = min(maxEntries, l.affordable(plausibleSize))
	}
	return l.readLevels(min(rows, l.inPage))
}

func (l *leaf) readLevels(n int) (err error) {
	if n <= 0 {
		return nil
	}
	l.inPage -= n
	if l.repLevels, err = l.appendLevels(l.repLevels, &l.repReader, l.reps, l.rep, n); err == nil {
		l.defLevels, err = l.appendLevels(l.defLevels, &l.defReader, l.defs, l.def, n)
	}
	return err
}

func (l *leaf) appendLevels(dst []uint8, r *hybrid, src []byte, most uint8, n int) ([]uint8, error) {
	dst = data.Grow(dst, n)
	out := dst[len(dst)-n:]
	switch most {
	case 0:
		clear(out)
		return dst, nil
	case 1:
		return dst, r.readBits(out, src, 0)
	}
	wide, err := l.readNumbers(r, src, n)
	for i, level := range wide {
		if level > int32(most) {
			return dst, errBadLevels
		}
		out[i] = uint8(level)
	}
	return dst, err
}

func (l *leaf) readNumbers(r *hybrid, src []byte, n int) ([]int32, error) {
	*l.scratch = data.Grow((*l.scratch)[:0], n)
	return *l.scratch, r.read(*l.scratch, src)
}

// readValues appends the page's next n values, which are not null.
func (l *leaf) readValues(dst *data.Column, n int) (err error) {
	switch _, encoding := l.current.data(); {
	case n == 0:
		return nil
	case l.indexed && l.dictionary == nil:
		return damaged("a page needs a dictionary, and there is none")
	case l.indexed:
		indexes, err := l.readNumbers(&l.valueReader, l.values, n)
		if err != nil {
			return err
		}
		if !columnar.AppendIndexed(dst, l.dictionary, l.longest, indexes) {
			return errBadIndex
		}
		return nil
	case encoding == pq.RLE && l.scalar.physical == pq.Boolean:
		return l.valueReader.readBits(data.View[byte](data.Extend[bool](dst, n)), l.values, 0)
	case l.stream != nil:
		plain, err := l.stream.takeValues(n, l.scalar.width)
		if err == nil {
			_, err = l.scalar.appendPlain(dst, plain, 0, n)
		}
		return err
	}
	l.position, err = l.scalar.appendPlain(dst, l.values, l.position, n)
	return err
}
