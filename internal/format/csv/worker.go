package csv

import (
	"bytes"
	"context"
	"math"
	"slices"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/diag"
	"tarn/internal/format"
)

// worker reads one span at a time, and keeps its buffers for the next.
type worker struct {
	file *file
	span *format.Span
	pass *format.Pass

	window  format.Window
	block   block
	columns columns
	parser  value.Parser

	seen    []*value.Profile // for each column of the file
	plan    *format.Plan
	sources []int // for each column of the plan, that of the file, or -1
	batch   data.Batch
	emitted []*data.Column
	unfit   map[int]*diag.Error // by row
	kept    []int32             // the other rows, if any is unfit
}

// seek moves to the span's first row.
func (w *worker) seek(ctx context.Context) error {
	f, span, window := w.file, w.span, &w.window
	span.Lines = 0
	switch {
	case span.Start == 0:
		window.Open(f.in, 0, span.End)
		for window.Offset(window.End) < f.dataStart && !window.EOF {
			window.Start = window.End
			if err := window.Fill(ctx, int(min(f.dataStart, blockBytes))); err != nil {
				return err
			}
		}
		window.Start = min(window.End, int(f.dataStart-window.Offset(0)))
		span.Lines = f.dataLine
	case span.Exact:
		window.Open(f.in, span.Start, span.End)
	default:
		window.Open(f.in, span.Start-1, span.End)
		if err := f.guessStart(ctx, window); err != nil {
			return err
		}
	}
	span.First = window.Offset(window.Start)
	span.Next = span.First
	return nil
}

func (w *worker) readRows(ctx context.Context, blockSize int) error {
	window, span, b := &w.window, w.span, &w.block
	for wanted := 0; span.Next < span.End; {
		left := min(span.End-span.Next, math.MaxInt32/2)
		if err := window.Fill(ctx, max(wanted, min(blockSize, int(left)+4096))); err != nil {
			return err
		}
		if window.Start == window.End {
			break
		}
		b.split(endLine(window, b.eol), window.Start, window.Start+int(left), window.EOF)
		if b.end == b.start {
			if wanted = len(window.Bytes()); wanted > format.MaxRowBytes {
				return format.RowTooLong(w.place(b.start)).Try("look for a quote that is never closed")
			}
			wanted = min(2*wanted, format.MaxRowBytes+1)
			continue
		}
		if err := w.takeBlock(); err != nil {
			return err
		}
		window.Start, wanted = min(b.end, window.End), 0
		span.Next, span.Lines = window.Offset(window.Start), span.Lines+b.lines
	}
	return nil
}

// endLine returns the window's buffer up to its end, with a line end if the file lacks its last.
func endLine(window *format.Window, eol byte) []byte {
	text := window.Buf[:window.End]
	if window.EOF && window.Start < window.End && text[len(text)-1] != eol {
		text = append(text, eol)
	}
	return text
}

// place returns where a position in the block is.
func (w *worker) place(position int) diag.Place {
	b := &w.block
	return diag.Place{File: w.file.in.Name, Line: w.span.Lines + b.countLines(b.text[b.start:position]) + 1}
}

func (w *worker) takeBlock() error {
	b := &w.block
	if !b.ascii {
		if i := format.FirstNotUTF8(b.text[b.start:b.end]); i >= 0 {
			return format.NotUTF8(w.place(b.start + i))
		}
	}
	if b.emptyRows {
		w.pass.Note("rows of nothing but delimiters were kept as rows of nulls; use --skip-empty-rows to drop them")
	}
	if b.surplus {
		w.pass.Note("rows have more fields than the table has columns, and the rest are not read")
	}
	if len(b.widths) > 0 {
		w.pass.Note("rows have fewer fields than the table has columns, which are null there; check its delimiter")
	}
	if w.pass.Plan == nil {
		b.tally(&w.span.Tally)
	}
	if b.rows == 0 {
		return w.reject()
	}
	w.columns.take(b)
	if w.pass.Plan == nil {
		for j, seen := range w.seen {
			if !w.parser.Complete(seen) {
				w.parser.Observe(seen, w.columns.column(b, j))
			}
		}
		return w.reject()
	}
	if err := w.parse(); err != nil {
		return err
	}
	batch := w.withoutUnfit()
	if err := w.reject(); err != nil {
		return err
	}
	batch.Reject = w.rejectEmitted
	return w.pass.Emit(batch)
}

func (w *worker) rejectEmitted(row int, reason *diag.Error) error {
	if len(w.unfit) > 0 {
		row = int(w.kept[row])
	}
	w.block.bad = append(w.block.bad[:0], w.block.badRow(row, reason))
	return w.reject()
}

func (w *worker) parse() error {
	w.batch.Reset()
	w.emitted = append(w.emitted[:0], w.batch.Columns...)
	clear(w.unfit)
	misfit := false
	for i, plan := range w.plan.Fields {
		j := w.sources[i]
		if j < 0 {
			w.emitted[i] = nil
			continue
		}
		w.columns.states[j].keepsEscapes = w.file.declared.keepsEscapes(plan.Type.Kind)
		fields, seen := w.columns.column(&w.block, j), w.seen[j]
		if w.pass.Final || plan.Declared && plan.Type.Kind == data.String {
			seen = nil
		}
		if plan.Choice {
			w.parseChoice(w.emitted[i], plan, fields)
			continue
		}
		if w.decode(i, fields) {
			continue
		}
		for _, failure := range w.parser.Parse(w.emitted[i], plan.Reading, fields, seen) {
			if w.pass.IsMisfit(plan, failure.Outcome) {
				misfit = true // go on, to learn from the other columns too
				break
			}
			w.markUnfit(failure, fields, plan, j)
		}
		if w.file.declared != nil && w.file.declared.EmptyIsText && plan.Type.Kind == data.String {
			w.block.keepEmpty(w.emitted[i], j)
		}
	}
	if misfit {
		return format.ErrMisfit
	}
	return nil
}

func (w *worker) markUnfit(failure value.Failure, fields *value.Fields, plan *format.Plan, j int) {
	if w.unfit == nil {
		w.unfit = map[int]*diag.Error{}
	}
	if w.unfit[failure.Index] == nil {
		w.unfit[failure.Index] = failure.Outcome.Error(fields.At(failure.Index), plan.Type).At(diag.Place{Column: w.file.names[j]})
	}
}

// parseChoice reads a mixed column. Its plan was made from every value.
func (w *worker) parseChoice(dst *data.Column, plan *format.Plan, fields *value.Fields) {
	for i := range fields.Len {
		text := fields.At(i)
		if text == nil {
			dst.AppendNulls(1)
			continue
		}
		part := max(plan.Choose(w.parser.Classify(text)), 0)
		if outcome := w.parser.ParseOne(dst.Children[part], plan.Fields[part].Reading, text); outcome != value.Fits {
			w.markUnfit(value.Failure{Index: i, Outcome: outcome}, fields, plan, w.sources[slices.Index(w.plan.Fields, plan)])
		}
		format.EndChoice(dst)
	}
}

// withoutUnfit returns the parsed rows, and makes bad rows of those with a value that did not fit.
func (w *worker) withoutUnfit() data.Batch {
	b := &w.block
	if len(w.unfit) == 0 {
		return data.Batch{Rows: b.rows, Columns: w.emitted}
	}
	w.kept = w.kept[:0]
	for row := range b.rows {
		if reason := w.unfit[row]; reason != nil {
			b.bad = append(b.bad, b.badRow(row, reason))
		} else {
			w.kept = append(w.kept, int32(row))
		}
	}
	slices.SortFunc(b.bad, func(x, y badRow) int { return x.start - y.start })
	for i, c := range w.emitted {
		if c != nil {
			w.emitted[i] = data.NewColumn(c.Type)
			w.emitted[i].Take(c, w.kept)
		}
	}
	return data.Batch{Rows: len(w.kept), Columns: w.emitted}
}

func (w *worker) reject() error {
	b := &w.block
	line, counted := w.span.Lines+1, b.start
	for _, row := range b.bad {
		line, counted = line+b.countLines(b.text[counted:row.start]), row.start
		row.reason.File, row.reason.Line = w.file.in.Name, line
		text := string(bytes.TrimRight(b.text[row.start:row.end], "\r\n"))
		if err := w.pass.Reject(format.BadRow{Reason: row.reason, Text: text}); err != nil {
			return err
		}
	}
	return nil
}
