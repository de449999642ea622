package json

import (
	"bytes"

	"tarn/internal/diag"
	"tarn/internal/format"
)

const (
	// lookahead is more than it takes to tell a fault from a token that the
	// window cuts short, and to show it.
	lookahead = 32
	// A column has a slot for each absent value too. These bound the slots of a
	// batch, and of one row, so that thousands of rare keys cannot exhaust memory.
	blockSlots  = 1 << 19
	maxRowSlots = 1 << 24
)

// stop is why a block ends.
type stop uint8

const (
	goOn      stop = iota
	blockFull      // more records are in the window
	starved        // the next record is not all in the window
	spanDone
	broken // nothing after this can be read
)

// block is some consecutive records, of which the good ones are in the tree.
type block struct {
	end   int
	want  want // at end, if in an array
	stop  stop
	bad   []badRecord
	fatal flaw // if broken
}

type badRecord struct {
	flaw
	start, end int
}

// gather tokenizes the next block, in which the records that start where condemned says are bad.
func (r *spanReader) gather(condemned map[int]flaw) block {
	b := block{end: r.w.Start, want: r.want}
	r.buf, r.slots = r.w.Buf, 0
	for b.stop == goOn {
		b.end = skipSpace(r.buf, b.end)
		switch {
		case r.isNearEnd(b.end):
			b.stop = starved
		case r.betweenRecords(&b):
		case r.w.Offset(b.end) >= r.span.End:
			b.stop = spanDone
		case b.end-r.w.Start >= r.blockBytes || r.slots >= blockSlots:
			b.stop = blockFull
		default:
			r.record(&b, condemned)
		}
	}
	return b
}

func (r *spanReader) isNearEnd(i int) bool { return i+lookahead > r.w.End && !r.w.EOF }

// betweenRecords deals with whatever is at the block's end, unless that is a record.
func (r *spanReader) betweenRecords(b *block) bool {
	c, atEOF := r.buf[b.end], b.end == r.w.End
	switch {
	case atEOF && (r.style != array || b.want == wantArray):
		b.stop = spanDone
	case c == byteOrderMark[0] && bytes.HasPrefix(r.buf[b.end:r.w.End], []byte(byteOrderMark)):
		b.end += len(byteOrderMark) // files that were joined have several
	case r.style != array:
		return false
	case c == '[' && b.want == wantArray:
		b.end, b.want = b.end+1, wantFirstItem
	case c == ',' && b.want == wantItemEnd:
		b.end, b.want = b.end+1, wantValue
	case c == ']' && (b.want == wantItemEnd || b.want == wantFirstItem):
		b.end, b.want = b.end+1, wantArray
	case c == ']' && b.want == wantValue:
		b.breakAt(b.end, fault{r.root, b.end, wantValue}.explain([]byte(","), r.buf[b.end:r.w.End]))
	case atEOF || b.want == wantArray || b.want == wantItemEnd:
		b.breakAt(b.end, fault{r.root, b.end, b.want}.explain(nil, r.buf[b.end:r.w.End]))
	default:
		return false
	}
	return true
}

func (b *block) breakAt(at int, reason *diag.Error) { b.stop, b.fatal = broken, flaw{at, reason} }

// record adds the record at the block's end to the tree, or to the bad ones.
func (r *spanReader) record(b *block, condemned map[int]flaw) {
	start, nodes, slots := b.end, len(r.all), r.slots
	end, seen := r.tokenize(start)
	if reason, ok := condemned[start]; ok {
		r.flaw = new(reason)
	}
	switch {
	case r.isNearEnd(seen):
		b.stop = starved
	case end == failed:
		r.skipBroken(b, start)
	case end-start > format.MaxRowBytes:
		b.breakAt(start, rowTooLong())
	case r.slots-slots > maxRowSlots:
		b.breakAt(start, diag.New("the row has more values than the limit of %d, counting a null for each key that an object lacks", maxRowSlots).
			Try("--cast its lists of objects to string"))
	case r.flaw != nil:
		b.bad = append(b.bad, badRecord{*r.flaw, start, end})
		b.end, b.want = end, wantItemEnd
	default:
		b.end, b.want = end, wantItemEnd
		r.slots += r.root.width
		return
	}
	r.rewind(start, nodes)
	r.slots = slots
}

func rowTooLong() *diag.Error {
	return format.RowTooLong(diag.Place{}).Try("each top-level object is one row, so records must be lines or a top-level array")
}

// tokenize returns the end of the record at start, or failed, and how far it had to look.
func (r *spanReader) tokenize(start int) (end, seen int) {
	r.flaw = nil
	into := r.root
	if r.buf[start] != '{' {
		into = r.stray
	}
	if r.hasTags && into == r.root {
		end = r.item(start)
	} else {
		end = r.value(into, start)
	}
	if end == failed {
		return failed, r.fault.at
	}
	for seen = end; r.buf[seen] == ' ' || r.buf[seen] == '\t'; {
		seen++
	}
	// What follows on the line may be the rest of a record that was closed too early.
	if c := r.buf[seen]; r.style != array && c != '\n' && c != '\r' && c != '{' && c != byteOrderMark[0] && seen < r.w.End {
		return r.fail(r.root, seen, wantRecordEnd), seen
	}
	if into == r.stray {
		r.flaw = &flaw{start, diag.New("the record %s is not an object", diag.Quote(r.buf[start:end]))}
	}
	return end, seen
}

// skipBroken sets aside the line of a record whose syntax is broken. If it has
// more lines, there is no telling where the next record begins.
func (r *spanReader) skipBroken(b *block, start int) {
	text, at := r.buf[start:r.w.End], r.fault.at-start
	if r.fault.want == wantNumber && len(bytes.TrimLeft(text[at:], "0123456789+-.eE")) == 0 && !r.w.EOF {
		b.stop = starved
		return
	}
	problem := flaw{r.fault.at, r.fault.explain(text[:at], text[at:])}
	length := lineEnd(text)
	if length < 0 {
		length = len(text)
	}
	opensPretty := length == 1 && text[0] == '{' && r.buf[skipSpace(r.buf, start+1)] == '"'
	switch {
	case r.style != lines || opensPretty || r.fault.want == wantFewerKeys || length > format.MaxRowBytes:
		b.stop, b.fatal = broken, problem
		return
	case length == len(text) && !r.w.EOF:
		b.stop = starved
		return
	case at >= length:
		problem = flaw{start, diag.New("the line ends in the middle of the record %s", diag.Quote(text[:length]))}
	}
	b.end = start + length
	b.bad = append(b.bad, badRecord{problem, start, b.end})
}
