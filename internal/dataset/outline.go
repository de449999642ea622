package dataset

import (
	"context"
	"math"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/format/csv"
	"tarn/internal/store"
)

// Outline is how a Source is read, for a program that reads it in tarn's place.
type Outline struct {
	Format  Format
	Options ReadOptions
	Schema  data.Schema // the plan's columns, and then those of any partitions
	Plan    *format.Plan
	Seen    *format.Shape
	Final   bool // the plan holds for every value
	Files   []FileOutline
}

// FileOutline is what a file's head or footer tells.
type FileOutline struct {
	File
	Syntax       csv.Syntax     // of delimited text
	Stored       data.Schema    // of a typed format
	format.Tally                // likewise
	Constants    []*data.Column // for each column, the one value that the file's folder gives it, or nil
	notes        []string
}

// Outline opens every file, and reads no rows.
func (s *Source) Outline(ctx context.Context, wishes format.Wishes) (*Outline, error) {
	p := s.newPass(s.Resolve(wishes), &wishes, Reports{})
	o := &Outline{Format: s.format, Options: s.options, Schema: p.Schema(), Plan: p.plan, Seen: s.seen, Final: s.final, Files: make([]FileOutline, len(s.files))}
	return o, store.Each(ctx, Indexes(len(s.files)), func(i int) error {
		f, filler := &o.Files[i], newFiller(p)
		if err := filler.startFile(s.files[i]); err != nil {
			return err
		}
		f.File, f.Constants = s.files[i], filler.constants
		return inFile(s.outlineFile(ctx, f), f.URL)
	})
}

func (s *Source) outlineFile(ctx context.Context, f *FileOutline) error {
	opened, err := s.open(ctx, f.File)
	if err != nil || !s.format.IsTyped() {
		f.Syntax, f.notes = csv.SyntaxOf(opened.File)
		return err
	}
	var seen format.Shape
	var oddity error
	span := format.Span{End: math.MaxInt64, Exact: true}
	note := func(text string) { oddity = diag.New("only tarn itself reads this file: %s", text) }
	if err := opened.Read(ctx, &span, &format.Pass{Seen: &seen, Note: note}); err != nil {
		return err
	}
	f.Stored, f.Tally = format.Resolve(&seen, &format.Wishes{}).Type.Fields, span.Tally
	return oddity
}

// Notes returns what the user should know of the files' heads, and of the columns.
func (o *Outline) Notes() (notes []string) {
	told := map[string]bool{}
	for _, f := range o.Files {
		for _, text := range f.notes {
			if !told[text] {
				told[text], notes = true, append(notes, f.URL+": "+text)
			}
		}
	}
	return append(notes, whyText(o.Plan)...)
}
