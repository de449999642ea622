package dataset

import (
	"context"
	"errors"
	"slices"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/store"
)

const (
	openAhead     = store.Concurrency // files, so that their requests overlap
	maxRejectHeld = 2 << 20
)

// split is one span of a large file, or several small files.
type split struct {
	pass   *pass
	pieces []piece
	findings
	verdict error
}

type piece struct {
	index  int // of the file
	span   format.Span
	opened opened // if the file is cut
	rows   int64
	notes  []string
}

// findings are kept until the split's turn, when it is known to have begun at a row.
type findings struct {
	seen         format.Shape
	filesWith    map[string]int
	filesWithAny int
	rejects      []format.BadRow
	rejectBytes  int
	finished     bool
}

func (s *split) Read(ctx context.Context, out data.Output) error {
	s.findings, s.verdict = findings{filesWith: map[string]int{}}, nil
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	opening := make([]chan arrival, 0, len(s.pieces))
	filler := newFiller(s.pass)
	for i := range s.pieces {
		for len(opening) < min(i+openAhead, len(s.pieces)) {
			opening = append(opening, s.openAhead(ctx, s.pieces[len(opening)]))
		}
		file := <-opening[i]
		if file.err == nil {
			file.err = s.readPiece(ctx, &s.pieces[i], file.opened, filler, out)
		}
		if file.err != nil {
			return file.err
		}
	}
	s.finished = true
	return nil
}

type arrival struct {
	opened
	err error
}

func (s *split) openAhead(ctx context.Context, p piece) chan arrival {
	result := make(chan arrival, 1)
	if p.opened.File != nil {
		result <- arrival{opened: p.opened}
		return result
	}
	go func() {
		file, err := s.pass.source.openAt(ctx, p.index)
		result <- arrival{file, err}
	}()
	return result
}

func (s *split) readPiece(ctx context.Context, p *piece, file format.File, filler *filler, out data.Output) error {
	source := s.pass.source
	f := source.files[p.index]
	if err := filler.startFile(f); err != nil {
		return err
	}
	var outErr error // not about this file
	p.rows, p.notes, p.span.First = 0, nil, -1
	pass := format.Pass{
		Plan: s.pass.plan, Seen: &format.Shape{}, Final: source.final,
		Emit: func(batch data.Batch) error {
			p.rows += int64(batch.Rows)
			filled := filler.fill(batch)
			if batch.Reject != nil {
				filled.Reject = func(row int, reason *diag.Error) error {
					p.rows-- // it is counted again as a bad row
					return batch.Reject(row, reason)
				}
			}
			outErr = out.Emit(filled)
			return outErr
		},
		Reject: func(row format.BadRow) error {
			p.rows++
			if s.pass.Reject == nil {
				return WithRejectsHint(row.Reason)
			}
			const overhead = 256
			s.rejects, s.rejectBytes = append(s.rejects, row), s.rejectBytes+len(row.Text)+overhead
			if s.rejectBytes > maxRejectHeld {
				outErr = out.Flush()
			}
			return outErr
		},
		Note: func(text string) {
			if !slices.Contains(p.notes, text) {
				p.notes = append(p.notes, text)
			}
		},
	}
	err := file.Read(ctx, &p.span, &pass)
	s.seen.Merge(pass.Seen)
	if p.span.Start == 0 && len(pass.Seen.Fields) > 0 {
		s.filesWithAny++
		belongs := source.options.Table == nil
		for _, column := range pass.Seen.Fields {
			s.filesWith[data.Fold(column.Name)]++
			belongs = belongs || source.options.Table.Index(column.Name) >= 0
		}
		if !belongs && err == nil {
			fix := "give it the table's header, or crawl again"
			if source.format == ORC {
				fix = "name the columns as the file does, or give the table the property 'orc.column.index.access'='true' to read them by position"
			}
			err = diag.New("the file has none of the table's columns").In(f.URL).Try("%s", fix)
		}
	} else if p.span.Start == 0 && err == nil && p.rows == 0 && len(s.pieces) > 1 {
		pass.Note("the file is empty")
	}
	if outErr != nil {
		return outErr
	}
	return inFile(err, f.URL)
}

// WithRejectsHint makes the error for a bad row when there is no place for such rows.
func WithRejectsHint(reason *diag.Error) error {
	if reason.Fix == "" {
		return reason.Try("mend the row, or set bad rows aside with --rejects FILE")
	}
	return reason
}

func (s *split) Settle(readErr error) error {
	if s.verdict == nil {
		s.verdict = s.settle(readErr)
	}
	return s.verdict
}

func (s *split) settle(readErr error) error {
	p, first := s.pass, &s.pieces[0].span
	if !first.Exact && first.First != p.next {
		if p.plan != nil && p.source.probed {
			p.doubtsSample = true
			return format.ErrMisfit
		}
		*first = format.Span{Start: p.next, End: first.End, Exact: true}
		return data.ErrReadAgain
	}
	if first.Start == 0 {
		p.lines = 0
	}
	for _, row := range s.rejects {
		p.placeInFile(row.Reason)
		if err := p.Reject(row); err != nil {
			return err
		}
	}
	s.rejects, s.rejectBytes = s.rejects[:0], 0
	if errors.Is(readErr, format.ErrMisfit) {
		p.seen.Merge(&s.seen)
	} else if failure, ok := errors.AsType[*diag.Error](readErr); ok {
		p.placeInFile(failure)
	}
	if readErr != nil || !s.finished {
		return readErr
	}
	return s.finish()
}

// placeInFile turns a line or a row that counts from a span's start into one that counts from the file's.
func (p *pass) placeInFile(failure *diag.Error) {
	if failure.Line > 0 {
		failure.Line += p.lines
	} else if failure.Row > 0 {
		failure.Row += p.lines
	}
}

func (s *split) finish() error {
	p := s.pass
	if p.seen.Merge(&s.seen); len(p.seen.Fields) > data.MaxColumns {
		return diag.New("the files have more than the limit of %d columns between them", data.MaxColumns).
			In(p.source.files[s.pieces[0].index].URL).Try("check that their first rows are headers, or use --no-header")
	}
	if p.plan != nil && !p.source.final && p.isOutdated() {
		return format.ErrMisfit
	}
	s.countColumns()
	for _, piece := range s.pieces {
		p.rows[piece.index] += piece.rows
		if stream := piece.opened.stream; stream != nil {
			stream.dropBefore(piece.span.End) // it is not counted as work to lose, since a scan of it costs as much as a pass
		} else {
			p.settledBytes += max(min(piece.span.End, p.source.files[piece.index].Size)-piece.span.Start, 0)
		}
		for _, text := range piece.notes {
			p.addNote(text, piece.index)
		}
	}
	span := s.pieces[0].span
	p.next, p.lines = span.Next, p.lines+span.Lines
	return nil
}

// countColumns adds to how many files have each column. In JSON, any split of a file may be the first to show one.
func (s *split) countColumns() {
	p := s.pass
	if s.pieces[0].span.Start == 0 {
		p.counted = s.filesWith
	} else {
		for _, column := range s.seen.Fields {
			if name := data.Fold(column.Name); p.counted[name] == 0 {
				p.counted[name], s.filesWith[name] = 1, 1
			}
		}
	}
	for name, n := range s.filesWith {
		p.filesWith[name] += n
	}
	p.filesWithAny += s.filesWithAny
}
