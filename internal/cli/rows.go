package cli

import (
	"bufio"
	"context"
	"io"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/dataset"
)

// printRows streams rows to standard output in the style of --output, and returns their number.
func (s *settings) printRows(ctx context.Context, rows data.Source) (int64, error) {
	if s.output == "table" {
		table := newTextTable(rows.Schema(), stdout{})
		n, err := data.Transfer(ctx, rows, data.Visitor(table.add), 1)
		if err != nil {
			return n, err
		}
		return n, table.flush()
	}
	output := dataset.Output{Format: dataset.CSV, NoHeader: s.hasHeader}
	if s.output == "jsonl" {
		output.Format = dataset.JSON
	}
	return dataset.Stream(ctx, rows, stdout{}, output, s.threads)
}

// textTable lines up rows for people. Its first rows set the widths, so that the rest need not be held.
type textTable struct {
	out    *bufio.Writer
	schema data.Schema
	held   [][]string
	widths []int // nil while rows are held
}

const (
	measuredRows  = 1000
	widestPadding = 80 // a longer value is shown whole, and pushes the rest of its row
)

func newTextTable(schema data.Schema, out io.Writer) *textTable {
	names := schema.Names()
	for i, name := range names {
		names[i] = oneLine(name)
	}
	return &textTable{out: bufio.NewWriterSize(out, 64<<10), schema: schema, held: [][]string{names}}
}

func (t *textTable) add(batch data.Batch) error {
	for row := range batch.Rows {
		cells := make([]string, len(batch.Columns))
		for i, c := range batch.Columns {
			if cells[i] = "NULL"; !c.IsNull(row) {
				cells[i] = oneLine(string(value.AppendText(nil, c, row)))
			}
		}
		t.held = append(t.held, cells)
	}
	if t.widths == nil && len(t.held) <= measuredRows {
		return nil
	}
	return t.flush()
}

func (t *textTable) flush() error {
	if t.widths == nil {
		t.measure()
	}
	for _, cells := range t.held {
		var line strings.Builder
		gap := 0
		for i, cell := range cells {
			padding := max(t.widths[i]-runewidth.StringWidth(cell), 0)
			if t.schema[i].Type.Kind.IsNumber() {
				gap, padding = gap+padding, 0
			}
			if cell != "" {
				line.WriteString(strings.Repeat(" ", gap) + cell)
				gap = 0
			}
			gap += padding + 2
		}
		_, _ = t.out.WriteString(line.String() + "\n") // Flush tells
	}
	t.held = t.held[:0]
	return t.out.Flush()
}

// measure sets the widths, and underlines the names.
func (t *textTable) measure() {
	t.widths = make([]int, len(t.schema))
	rule := make([]string, len(t.schema))
	for i := range t.widths {
		for _, cells := range t.held {
			t.widths[i] = max(t.widths[i], min(runewidth.StringWidth(cells[i]), widestPadding))
		}
		rule[i] = strings.Repeat("-", t.widths[i])
	}
	t.held = append([][]string{t.held[0], rule}, t.held[1:]...)
}

// oneLine shows the characters that would break a row or steer the terminal.
func oneLine(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	return printable(strings.NewReplacer("\n", `\n`, "\t", `\t`, "\r", `\r`).Replace(text))
}
