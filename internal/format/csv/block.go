package csv

import (
	"bytes"
	"slices"
	"sort"

	"tarn/internal/data"
	"tarn/internal/diag"
)

// maxScanBytes bounds the memory for positions, which is four times the text.
const maxScanBytes = 4 << 20

// block is some whole rows, cut into fields. It is small enough to stay in cache
// while each of its columns is parsed.
type block struct {
	*layout
	text       []byte // a padded buffer, up to the end of what has been read
	start, end int    // of the rows in text, bad and blank ones included
	lines      int64

	rows   int
	bounds []uint32 // field j of row i lies between entries i*step+j and i*step+j+1
	step   int
	bad    []badRow
	widths []int // of each row, if a declared table has one that is short

	hasCR     bool // the last field of a row may end in CR
	quoted    int  // how many fields are quoted; -1 if not known
	escaped   bool // some field may need unescaping
	ascii     bool
	emptyRows bool // there is a row of bare delimiters
	surplus   bool // a row has a value past the columns of a declared table
}

type badRow struct {
	start, end int
	reason     *diag.Error
}

// split cuts the rows of text that begin from start up to limit. It stops before
// a row that is not all there, unless the file ends with text, which is then a line end.
func (b *block) split(text []byte, start, limit int, atEOF bool) {
	*b = block{layout: b.layout, text: text, start: start, bounds: b.bounds[:0], bad: b.bad[:0], widths: b.widths[:0]}
	if !b.splitByScan(limit) {
		b.splitCarefully(limit, atEOF)
	}
}

// splitByScan reports false if the text has anything but regular rows.
func (b *block) splitByScan(limit int) bool {
	size := bytes.LastIndexByte(b.text[b.start:], b.eol) + 1
	rows := b.text[b.start : b.start+size]
	if size == 0 || size > maxScanBytes || b.careful || b.escape != None && bytes.IndexByte(rows, b.escape) >= 0 {
		return false
	}
	// The scan takes whole strides, so what follows the rows is hidden from it.
	padded := (size + stride - 1) / stride * stride
	var hidden [stride]byte
	tail := rows[size:padded]
	copy(hidden[:], tail)
	clear(tail)
	b.bounds = data.Grow(append(b.bounds, uint32(b.start-1)), padded+stride)
	s := scan{delimiter: b.delimiter, quote: b.quote, eol: b.eol}
	s.run(rows[:padded], uint32(b.start), b.bounds[1:])
	copy(tail, hidden[:])

	if s.irregular != 0 || s.rows == 0 || s.rows*b.width > s.separators || !b.rowsAreRegular(s.rows) {
		return false
	}
	b.step = b.width
	b.rows = sort.Search(s.rows, func(row int) bool { return b.rowStart(row) >= limit })
	b.end = b.rowStart(b.rows)
	b.lines = int64(s.lines) - b.countLines(b.text[b.end:b.start+size])
	b.quoted, b.escaped, b.ascii = s.quoted, s.doubled != 0, s.high == 0
	return true
}

// rowsAreRegular checks that each row ends after as many fields as it should, has
// nothing in those past the last column, and has something in one of the others.
func (b *block) rowsAreRegular(rows int) bool {
	text, bounds, width, extra := b.text, b.bounds[:rows*b.width+1], b.width, b.width-len(b.names)
	for last, before := width, bounds[0]; last < len(bounds); last += width {
		end := bounds[last]
		if text[end] != b.eol || int(end-before) <= width+1 && len(b.names) > 1 && b.isBare(text[before+1:end]) {
			return false
		}
		before = end
		if text[end-1] == '\r' && b.eol != '\r' {
			b.hasCR = true
			end--
		}
		if extra > 0 && int(end-bounds[last-extra]) != extra {
			if b.surplus = b.declared != nil; !b.surplus {
				return false
			}
		}
	}
	return true
}

// isBare reports whether a row has nothing but delimiters.
func (b *block) isBare(row []byte) bool {
	return !slices.ContainsFunc(row, func(c byte) bool { return c != b.delimiter && c != '\r' && c != '\n' })
}

func (b *block) rowStart(row int) int { return int(b.bounds[row*b.step]) + 1 }

func (b *block) badRow(row int, reason *diag.Error) badRow {
	_, _, next, _ := b.splitRow(nil, b.text, b.rowStart(row), 0)
	return badRow{b.rowStart(row), next, reason}
}

func (b *block) splitCarefully(limit int, atEOF bool) {
	b.bounds, b.step, b.hasCR, b.surplus = b.bounds[:0], len(b.names)+1, false, false
	for b.end = b.start; b.end < min(limit, len(b.text)); {
		bounds, width, next, state := b.splitRow(b.bounds, b.text, b.end, max(b.width, b.headerWidth))
		if state == rowUnfinished && !atEOF {
			break
		}
		var reason *diag.Error
		switch row := b.text[b.end:next]; {
		case state != rowWhole:
			// Quoting cannot be trusted, so only the first line is given up.
			line := bytes.IndexByte(b.text[b.end:], b.eol)
			if line < 0 {
				limit = b.end
				continue
			}
			next, reason = b.end+line+1, b.quotingError(state, width)
		case len(b.names) > 1 && width == 1 && b.isBlank(row):
		case b.declared != nil:
			bounds = b.takeDeclared(bounds, width)
		case len(b.names) > 1 && b.isBare(row) && (b.skipEmptyRows || !b.fits(bounds[len(b.bounds):], width)):
		case !b.fits(bounds[len(b.bounds):], width):
			reason = b.widthError(width, row)
		default:
			b.emptyRows = b.emptyRows || len(b.names) > 1 && b.isBare(row)
			b.rows++
		}
		if reason != nil {
			b.bad = append(b.bad, badRow{b.end, next, reason})
		}
		b.bounds, b.end = bounds[:b.rows*b.step], next
	}
	rows := b.text[b.start:b.end]
	b.lines, b.quoted, b.escaped = b.countLines(rows), -1, true
	if bytes.IndexByte(rows, b.quote) < 0 && (b.escape == None || bytes.IndexByte(rows, b.escape) < 0) {
		b.quoted, b.escaped = 0, false
	}
}

// fitsIn reports whether a row has the file's width. Any other is refused even if
// the surplus is empty, since a stray delimiter may have pushed a null out.
func (l *layout) fitsIn(text []byte, bounds []uint32, width int) bool {
	if width != len(l.names) && width != l.width && width != l.headerWidth {
		return false
	}
	for j := len(l.names); j < width; j++ {
		if from, to, _ := l.content(text, int(bounds[j]+1), int(bounds[j+1])); from < to {
			return false
		}
	}
	return true
}

func (b *block) fits(bounds []uint32, width int) bool { return b.fitsIn(b.text, bounds, width) }

func (b *block) widthError(width int, row []byte) *diag.Error {
	err := diag.New("the row has %s where %d are expected: %s",
		diag.Count(width, "field"), len(b.names), diag.Quote(bytes.TrimRight(row, "\r\n")))
	if len(b.names) == 1 {
		return diag.New("the row has %d fields where the first line has one: %s", width, diag.Quote(bytes.TrimRight(row, "\r\n"))).
			Try("quote the value, or use --skip-rows if the first line is a title, or another --delimiter")
	}
	if width < len(b.names) {
		err.Column = b.names[width]
	}
	return err
}

func (b *block) quotingError(state rowState, field int) *diag.Error {
	line, _, _ := bytes.Cut(b.text[b.end:], []byte{b.eol})
	shown := diag.Quote(bytes.TrimRight(line, "\r"))
	err := diag.New("a quote is never closed: %s", shown).Try("close it, or use --quote '' if quotes mean nothing in this file")
	if state == rowStrayText {
		err = diag.New("text follows a closing quote: %s", shown).
			Try(`double the quotes inside a field, or use --escape '\' or --quote ''`)
	}
	if field < len(b.names) {
		err.Column = b.names[field]
	}
	return err
}
