package csv

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/diag"
	"tarn/internal/format"
)

// layout is what a file's head tells about the rest.
type layout struct {
	dialect
	names []string
	// Exports often end rows or the header with delimiters that start no column.
	width, headerWidth int

	dataStart     int64 // where the first row begins
	dataLine      int64 // how many lines come before it
	quotesAll     bool
	skipEmptyRows bool
	declared      *Declared
	careful       bool
	notes         []string
}

const headBytes = 64 << 10

type sniffer struct {
	layout
	name     string
	options  *Options
	observer value.Observer

	text  []byte // the head is text[start:]
	start int
	atEOF bool
	line  int64 // how many lines come before start
}

// sniff works out a file's layout. That of an empty file has no names.
func sniff(ctx context.Context, in format.Input, options *Options, window *format.Window) (*layout, error) {
	s := &sniffer{name: in.Name, options: options}
	s.observer.Options, s.skipEmptyRows = options.Values, options.SkipEmptyRows
	s.dialect = dialect{delimiter: options.Delimiter, quote: options.Quote, escape: options.Escape}
	window.Open(in, 0, headBytes)
	if err := s.skipPreamble(ctx, window); err != nil {
		return nil, err
	}
	if options.Declared != nil {
		return s.declaredLayout(window), nil
	}
	rows, err := s.readHead(ctx, window)
	if err != nil || len(rows) == 0 {
		return &layout{}, err
	}
	first, err := s.findTable(rows)
	if err != nil {
		return nil, err
	}
	if s.delimiter == None {
		rows = s.splitHead(s.text, s.start, s.atEOF)
	}
	dataStart, err := s.describe(rows[first:])
	s.dataStart, s.dataLine = window.Offset(min(dataStart, window.End)), s.lineAt(dataStart)-1
	found := s.layout
	return &found, err
}

func (s *sniffer) lineAt(position int) int64 {
	return s.line + s.countLines(s.text[s.start:position]) + 1
}

func (s *sniffer) place(position int) diag.Place {
	return diag.Place{File: s.name, Line: s.lineAt(position)}
}

// skipPreamble passes a byte order mark, the lines to skip, and Excel's sep= line.
func (s *sniffer) skipPreamble(ctx context.Context, window *format.Window) error {
	if err := window.Fill(ctx, headBytes); err != nil {
		return err
	}
	head := bytes.TrimPrefix(window.Bytes(), []byte("\ufeff"))
	window.Start, s.eol = window.End-len(head), s.lineEnd(head)
	for s.line < int64(s.options.SkipRows) && window.Start < window.End {
		if i := bytes.IndexByte(window.Bytes(), s.eol); i >= 0 {
			window.Start += i + 1
			s.line++
		} else {
			window.Start = window.End
		}
		if len(window.Bytes()) < 16 {
			if err := window.Fill(ctx, headBytes); err != nil {
				return err
			}
		}
	}
	line, _, found := bytes.Cut(window.Bytes(), []byte{s.eol})
	if text := bytes.Trim(line, "\"\r"); found && len(text) == len("sep=;") && bytes.EqualFold(text[:4], []byte("sep=")) && IsDelimiter(text[4]) {
		if s.delimiter == 0 {
			s.delimiter = text[4]
		}
		window.Start += len(line) + 1
		s.line++
	}
	return nil
}

// IsDelimiter reports whether c can separate fields.
func IsDelimiter(c byte) bool { return 0 < c && c < 0x80 && c != '\n' && c != '\r' }

// lineEnd returns '\r' if that alone ends the lines, as on old Macs.
func (s *sniffer) lineEnd(head []byte) byte {
	quoted, returns := false, 0
	for i := 0; i < len(head); i++ {
		switch c := head[i]; {
		case c == s.escape:
			i++
		case c == s.quote:
			quoted = !quoted
		case quoted:
		case c == '\n':
			return '\n'
		case c == '\r' && (i+1 < len(head) || len(head) < headBytes-3):
			returns++
		}
	}
	if returns > 0 || quoted && bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0 {
		return '\r'
	}
	return '\n'
}

// readHead reads until it has a few rows, and chooses the delimiter by them.
func (s *sniffer) readHead(ctx context.Context, window *format.Window) ([]headRow, error) {
	for size := headBytes; ; size = min(4*size, format.MaxRowBytes+1) {
		if err := window.Fill(ctx, size); err != nil {
			return nil, err
		}
		s.text, s.start, s.atEOF = endLine(window, s.eol), window.Start, window.EOF
		lines := s.text[s.start:][:bytes.LastIndexByte(s.text[s.start:], s.eol)+1]
		if i := format.FirstNotUTF8(lines); i >= 0 {
			return nil, format.NotUTF8(s.place(s.start + i))
		}
		delimiter, rows := s.chooseDelimiter()
		if s.atEOF || len(rows) >= 3 || len(rows) > 0 && size >= 1<<20 {
			s.delimiter = delimiter
			return rows, nil
		}
		if size > format.MaxRowBytes {
			return nil, format.RowTooLong(s.place(s.start)).Try("look for a quote that is never closed")
		}
	}
}

// findTable returns how many title rows lie above the table.
func (s *sniffer) findTable(rows []headRow) (int, error) {
	first := firstTableRow(rows)
	for i, row := range rows[:max(first, 1)] {
		if row.broken && (i == 0 || tableShare(rows) > 0) {
			return 0, diag.New("the quotes do not pair up: %s", diag.Quote(bytes.TrimSpace(s.text[row.start:row.end]))).
				At(s.place(row.start)).Try(`mend them, or use --skip-rows, --delimiter, --escape '\' or --quote ''`)
		}
	}
	if first < 0 || tableShare(rows) == 0 && first == 0 || s.options.Header != nil && !*s.options.Header {
		return 0, nil
	}
	if first > 0 {
		var err error
		if first, err = s.passTitles(rows, first); err != nil || len(rows[first].cells) == 1 {
			return 0, err
		}
	}
	if later := s.laterHeader(rows[first:]); later > 0 && s.options.Header == nil {
		at := s.place(rows[first+later].start)
		return 0, diag.New("this looks like the header, but the lines above it hold more than a title").At(at).
			Try("use --skip-rows %d to start here, or --header to take the names from line %d", at.Line-1, s.lineAt(rows[first].start))
	}
	if first > 0 {
		s.notes = append(s.notes, fmt.Sprintf("skipped %s above the header, starting with %s; use --no-header to keep them",
			diag.Count(first, "title line"), diag.Quote(bytes.TrimRight(s.text[rows[0].start:rows[0].end], "\r\n"+string(rune(s.delimiter))))))
	}
	return first, nil
}

// passTitles returns first if the rows before it, which have one filled cell at
// most, are titles. Otherwise they belong to the table, and it returns 0.
func (s *sniffer) passTitles(rows []headRow, first int) (int, error) {
	title, padded := rows[0], len(rows[0].cells) > 1
	if !padded && s.isDecimalCommaColumn(rows[1:]) {
		s.delimiter = None
		return 0, nil
	}
	if tableShare(rows) == 0 {
		return 0, nil
	}
	switch s.judge(rows[first:]) {
	case provedHeader:
		return first, nil
	case isData:
		return 0, nil
	}
	if padded {
		if title.filled() == 1 && title.cells[0].empty() {
			return 0, nil
		}
		return first, nil
	}
	// Above text, a line may be a title, or name a column whose values hold the delimiter.
	prose := bytes.ContainsAny(title.cells[0].trimmed(), " :#`") || len(rows[first].cells) > 2 && s.delimiter == ','
	if rows[first].afterBlank || prose && !spacesFollowDelimiters(&rows[first], rows[first+1:]) {
		return first, nil
	}
	return 0, diag.New("%s may be a title, or the name of the only column", diag.Quote(title.cells[0].text)).At(s.place(title.start)).
		Try("use --skip-rows %d if it is a title, or a --delimiter that the file does not hold", s.lineAt(rows[first].start)-1)
}

// describe names the columns of a table, and returns where its data begins.
func (s *sniffer) describe(rows []headRow) (dataStart int, err error) {
	top := rows[0]
	if len(top.cells) > data.MaxColumns {
		return top.start, diag.New("the row has more fields than the limit of %d columns", data.MaxColumns).At(s.place(top.start))
	}
	var header *headRow
	if s.hasHeader(rows) {
		header, rows, dataStart = &top, rows[1:], top.end
	} else if dataStart = top.start; len(top.cells) == 1 {
		dataStart = s.start // blank lines are nulls
	}
	s.skipSpaces, s.quotesAll = s.delimiter != ' ' && spacesFollowDelimiters(header, rows), quotesEverything(rows)
	s.headerWidth, s.width = len(top.cells), len(top.cells)
	columns := s.headerWidth
	if header != nil {
		columns = max(top.used(), 1)
		for _, row := range rows {
			if len(row.cells) == s.headerWidth {
				columns = max(columns, row.used())
			}
		}
		if width, count := commonWidth(rows); width >= columns && count > 0 && !slices.ContainsFunc(rows, func(r headRow) bool {
			return len(r.cells) == s.headerWidth && width != s.headerWidth || len(r.cells) == width && r.used() > columns
		}) {
			s.width = width
		}
	}
	s.names = make([]string, columns)
	for j := range s.names {
		if s.names[j] = "col" + strconv.Itoa(j); header != nil && !header.cells[j].empty() {
			s.names[j] = s.columnName(header.cells[j])
		}
	}
	if bytes.Count(s.text[top.start:top.end], []byte{0}) > (top.end-top.start)/3 {
		return dataStart, format.NotUTF8(s.place(top.start)) // UTF-16 with no mark
	}
	if given := format.DistinctNames(s.names); given != nil {
		s.notes = append(s.notes, "the header repeats names, so they were numbered: "+diag.List(given))
	}
	return dataStart, nil
}

func (s *sniffer) hasHeader(rows []headRow) bool {
	if s.options.Header != nil {
		return *s.options.Header
	}
	switch s.judge(rows) {
	case isData:
		s.notes = append(s.notes, "the first row looks like data, so the columns are named col0, col1 and so on; use --header if it holds their names")
		return false
	case seemsHeader:
		s.notes = append(s.notes, "took the first row as the header, though it looks like the others; use --no-header if it is data")
	}
	return true
}

func (s *sniffer) columnName(c cell) string {
	if !c.quoted {
		c.text = c.trimmed()
	}
	return string(s.appendUnescaped(nil, c.text, c.quoted, false))
}
