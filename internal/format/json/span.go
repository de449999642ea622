package json

import (
	"bytes"
	"context"
	"unicode/utf8"

	"tarn/internal/diag"
	"tarn/internal/format"
)

// spanReader reads one span, a block at a time.
type spanReader struct {
	*file
	*tokenizer
	w        *window
	span     *format.Span
	pass     *format.Pass
	want     want // at the window's start, if in an array
	lines    lineCounter
	observer *observer
	builder  *builder // nil with no plan
}

func newSpanReader(f *file, w *window, span *format.Span, pass *format.Pass) *spanReader {
	r := &spanReader{file: f, tokenizer: newTokenizer(pass.Plan, f.Wishes), w: w, span: span, pass: pass}
	r.hasTags = f.Typed
	r.observer = newObserver(r.tokenizer, f.Values)
	if pass.Plan != nil {
		r.builder = newBuilder(r.observer, pass)
	}
	if span.Start == 0 {
		r.want = wantArray
	}
	return r
}

func (r *spanReader) read(ctx context.Context) error {
	for last := starved; last != spanDone; {
		if last == starved {
			if err := r.refill(ctx); err != nil {
				return err
			}
		}
		b, err := r.nextBlock()
		if err != nil {
			return err
		}
		r.lines.pass(r.buf[r.w.Start:b.end])
		r.w.Start, r.want, last = b.end, b.want, b.stop
		r.empty()
	}
	if r.sawSet && r.builder != nil {
		r.pass.Note("its sets are read as arrays, which are lists if written to DynamoDB")
	}
	r.span.Next, r.span.Lines = r.w.Offset(r.w.Start), r.lines.count
	return nil
}

// refill doubles the window for a long record, so that trying it again and again takes linear time.
func (r *spanReader) refill(ctx context.Context) error {
	const most = format.MaxRowBytes + 2*lookahead
	unread := len(r.w.Bytes())
	if unread >= most {
		return r.place(r.lines, rowTooLong())
	}
	return r.w.fill(ctx, max(r.blockBytes, min(2*unread+lookahead, most)))
}

// nextBlock reads a block and hands it to the pass. That a value does not fit is
// known only once its column is built, so then the block is read again without its row.
func (r *spanReader) nextBlock() (block, error) {
	nodes := len(r.all)
	var condemned map[int]flaw
	for {
		b := r.gather(condemned)
		if err := r.checkUTF8(b); err != nil {
			return b, err
		}
		if r.builder != nil {
			known := len(condemned)
			if condemned = r.builder.build(condemned); len(condemned) > known {
				r.rewind(r.w.Start, nodes)
				continue
			}
		}
		return b, r.deliver(b)
	}
}

func (r *spanReader) checkUTF8(b block) error {
	text := r.buf[r.w.Start:b.end]
	if b.stop == broken { // another encoding may be the cause
		_, size := utf8.DecodeRune(r.buf[b.fatal.at:r.w.End])
		text = r.buf[r.w.Start : b.fatal.at+size]
	}
	valid := format.FirstNotUTF8(text)
	if valid < 0 {
		return nil
	}
	lines := r.lines
	lines.pass(text[:valid])
	return r.place(lines, format.NotUTF8(diag.Place{}))
}

func (r *spanReader) deliver(b block) error {
	switch seen := r.pass.Seen; {
	case seen == nil:
	case r.builder != nil && r.pass.Final:
		r.observer.noteColumns(seen)
	default:
		r.observer.observe(r.root, seen)
	}
	if r.builder == nil {
		r.tally()
	} else if r.builder.misfit {
		return format.ErrMisfit
	}
	lines, counted := r.lines, r.w.Start
	locate := func(f flaw) *diag.Error {
		lines.pass(r.buf[counted:f.at])
		counted = f.at
		return r.place(lines, f.reason)
	}
	for _, bad := range b.bad {
		if err := r.pass.Reject(format.BadRow{Reason: locate(bad.flaw), Text: string(r.buf[bad.start:bad.end])}); err != nil {
			return err
		}
	}
	if b.stop == broken {
		return locate(b.fatal)
	}
	if r.builder == nil || r.builder.batch.Rows == 0 {
		return nil
	}
	r.builder.batch.Reject = r.rejectEmitted
	return r.pass.Emit(r.builder.batch)
}

func (r *spanReader) rejectEmitted(row int, reason *diag.Error) error {
	record, lines := r.root.tokens[row], r.lines
	lines.pass(r.buf[r.w.Start:record.start()])
	return r.pass.Reject(format.BadRow{Reason: r.place(lines, reason), Text: string(r.buf[record.start():record.end])})
}

func (r *spanReader) place(before lineCounter, err *diag.Error) *diag.Error {
	err.File, err.Line = r.in.Name, before.count+1
	return err
}

// lineCounter counts line ends: LF, CRLF, or CR alone.
type lineCounter struct {
	count   int64
	afterCR bool
}

func (c *lineCounter) pass(text []byte) {
	if len(text) == 0 {
		return
	}
	ends := bytes.Count(text, []byte("\n"))
	if returns := bytes.Count(text, []byte("\r")); returns > 0 {
		ends += returns - bytes.Count(text, []byte("\r\n"))
	}
	if c.afterCR && text[0] == '\n' {
		ends--
	}
	c.count, c.afterCR = c.count+int64(ends), text[len(text)-1] == '\r'
}

// tally counts the records that are in the tree.
func (r *spanReader) tally() {
	r.span.Add(format.Tally{Rows: int64(len(r.root.tokens)), Traits: format.NotLines.When(r.style != lines)})
}
