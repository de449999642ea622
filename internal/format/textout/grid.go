package textout

import (
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/data/value"
)

const (
	gridWords   = 3 << 10 // stay in the first cache
	minGridRows = 32      // are worth a call for each column
)

// grid spells rows a column at a time, as words with gaps, and then squeezes the gaps out.
// The values that have no Stencil are printed between the words.
type grid struct {
	layout   *Layout
	null     []uint64
	template []uint64 // of a row: what is the same in all
	fields   []field
	loose    []looseField
	words    []uint64
}

// field is a column's words in a row, with its quotes.
type field struct {
	value.Stencil
	column     *data.Column
	start, end int
}

// looseField is a column that is printed before some word of a row.
type looseField struct {
	column *data.Column
	at     int
	before string
	print  value.Printer
}

func newGrid(layout *Layout) *grid {
	return &grid{layout: layout, null: value.AppendWords(nil, layout.Null)}
}

// arrange makes the template for a batch, and returns how many rows to fill at a time.
func (g *grid) arrange(batch data.Batch) (rows int) {
	g.template, g.fields, g.loose = g.template[:0], g.fields[:0], g.loose[:0]
	for i, column := range batch.Columns {
		before := g.layout.Before[i]
		var stencil value.Stencil
		if g.layout.Stencil != nil && !holdsGap(before) && !holdsGap(g.layout.Null) {
			stencil = g.layout.Stencil(column)
		}
		if stencil.Width > 0 {
			g.template = value.AppendWords(g.template, before)
			g.addField(column, stencil)
		} else {
			g.loose = append(g.loose, looseField{column, len(g.template), before, g.layout.Printer(column)})
		}
	}
	g.template = value.AppendWords(g.template, g.layout.After)
	return max(gridWords/len(g.template), minGridRows)
}

func holdsGap(text string) bool { return strings.IndexByte(text, 0) >= 0 }

func (g *grid) addField(column *data.Column, stencil value.Stencil) {
	start, quotes := len(g.template), 0
	if stencil.Quoted {
		quotes = 2
	}
	g.template = append(g.template, make([]uint64, max(stencil.Width+quotes, len(g.null)))...)
	if stencil.Quoted {
		g.template[start], g.template[len(g.template)-1] = '"', '"'
	}
	g.fields = append(g.fields, field{stencil, column, start, len(g.template)})
}

// fill spells some rows of the batch in words.
func (g *grid) fill(from, to int) {
	stride := len(g.template)
	g.words = append(slices.Grow(g.words[:0], (to-from)*stride), g.template...)
	for size := (to - from) * stride; len(g.words) < size; {
		g.words = append(g.words, g.words[:min(len(g.words), size-len(g.words))]...)
	}
	for i := range g.fields {
		f := &g.fields[i]
		first := f.start
		if f.Quoted {
			first++
		}
		if f.Fill(g.words[first:], stride, f.column, from, to); len(f.column.Nulls) > 0 {
			fillNulls(g.words[f.start:], stride, f.end-f.start, f.column.Nulls[from:to], g.null)
		}
	}
}

func fillNulls(words []uint64, stride, width int, nulls []bool, null []uint64) {
	for row, isNull := range nulls {
		if !isNull {
			continue
		}
		field := words[row*stride:][:width]
		for i := range field {
			if field[i] = 0; i < len(null) {
				field[i] = null[i]
			}
		}
	}
}

// appendRows adds the rows that were filled, of which the first is from.
func (g *grid) appendRows(text []byte, from int) []byte {
	done := 0
	for start, row := 0, from; len(g.loose) > 0 && start < len(g.words); start, row = start+len(g.template), row+1 {
		for i := range g.loose {
			f := &g.loose[i]
			if at := start + f.at; at > done {
				text, done = value.Squeeze(text, g.words[done:at]), at
			}
			if text = append(text, f.before...); f.column.IsNull(row) {
				text = append(text, g.layout.Null...)
			} else {
				text = f.print(text, f.column, row)
			}
		}
	}
	return value.Squeeze(text, g.words[done:])
}
