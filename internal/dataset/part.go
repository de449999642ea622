package dataset

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"tarn/internal/data"
	"tarn/internal/format"
	"tarn/internal/store"
)

// What a query needs to read a Source piecemeal.

// Part returns some of the files as a Source that knows what s does. Their rows get the given partitions' values.
func (s *Source) Part(files []File, partitions *data.Batch) *Source {
	part := *s
	part.ready = nil
	if part.files, part.options.Partitions = files, partitions; partitions != nil {
		part.folders = nil
	}
	return &part
}

// Key stands for all that the rows depend on, besides the files.
func (s *Source) Key() string {
	o := s.options.Text
	text, _ := json.Marshal([]any{o.Delimiter, o.Quote, o.Escape, o.Header, o.SkipRows, o.SkipEmptyRows, o.Nulls, o.Values.Mark})
	key := fmt.Sprintf("%s %s %v %v", s.format, text, o.Values.DateFormat, s.options.Encoding)
	var add func(p *format.Plan)
	add = func(p *format.Plan) {
		key += fmt.Sprintf(" %q %v", p.Name, p.Reading)
		for _, field := range p.Fields {
			add(field)
		}
	}
	for _, column := range s.Resolve(format.Wishes{}).Fields {
		add(column)
	}
	return key
}

// IsFinal reports whether every value has been seen, so that no plan can misfit.
func (s *Source) IsFinal() bool { return s.final }

// Keys returns the columns that every file has from its folders and none holds itself, if that is all the folders give.
func (s *Source) Keys() data.Schema {
	keys := s.folders.Names()
	if slices.ContainsFunc(keys, func(key string) bool { return s.seen.Find(key) != nil }) ||
		slices.ContainsFunc(s.files, func(f File) bool { _, _, ok := PartitionOf(f.Name, keys); return !ok }) {
		return nil
	}
	return s.folders
}

// HasFolders reports whether folder names give any columns.
func (s *Source) HasFolders() bool { return len(s.folders) > 0 }

// Seen is what has been observed of the columns.
func (s *Source) Seen() *format.Shape { return s.seen }

// ScanNames opens the files of delimited text that the sample left out, for their headers alone.
func (s *Source) ScanNames(ctx context.Context) error {
	if s.KnowsAllNames() {
		return nil
	}
	heads := make([][]*format.Shape, len(s.files))
	err := store.Each(ctx, Indexes(len(s.files)), func(i int) error {
		file, err := s.openAt(ctx, i)
		if err == nil {
			heads[i], _, err = s.sampleFile(ctx, s.files[i], file, 1, 0, 0)
		}
		return err
	})
	for _, head := range slices.Concat(heads...) {
		s.seen.Merge(head)
	}
	s.allOpen = err == nil
	return err
}
