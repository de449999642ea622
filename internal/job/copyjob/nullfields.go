package copyjob

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/format"
	"tarn/internal/format/codec"
)

var (
	errSeenEnough = errors.New("no more rows are needed")
	errNotNull    = errors.New("a column that began with nulls has a value")
)

// dropNullFields removes the columns and struct fields that are null in every row, and
// returns their names. It reads only until each has shown a value. The columns in keep stay.
func (s *stage) dropNullFields(ctx context.Context, r *result, keep *target) ([]string, error) {
	defer r.dropped.Store(0)
	var mu sync.Mutex
	filled := map[*view]bool{}
	look := func(rows data.Source, at *view, once bool) (all bool, _ error) {
		_, err := data.Transfer(ctx, rows, data.Visitor(func(batch data.Batch) error {
			mu.Lock()
			defer mu.Unlock()
			filled[r.table] = true
			if all = markFilled(at, batch.Columns, filled); all || once {
				return errSeenEnough
			}
			return nil
		}), s.read.Threads)
		if errors.Is(err, errSeenEnough) {
			err = nil
		}
		return all || !filled[r.table], err
	}
	rows := s.from.Rows(r.wishes, s.ignoringBadRows())
	if s.witnesses != nil {
		var err error
		if rows, err = s.witnesses(ctx, r.wishes); err != nil {
			return nil, err
		}
	}
	// The first rows settle most columns, so the rest of the source is read only for the others.
	all, err := look(r.table.over(rows), r.table, s.witnesses == nil)
	presumes := s.presumesNulls && !slices.ContainsFunc(r.table.fields, func(v *view) bool { return v.fields != nil })
	if !all && err == nil && s.witnesses == nil {
		// A column with no value at all is typed as text. One of any other type will most likely show some.
		stored := s.from.Resolve(r.wishes).Fields
		doubtful := &view{t: r.table.t, fields: slices.DeleteFunc(slices.Clone(r.table.fields), func(v *view) bool {
			return filled[v] && v.fields == nil || presumes && v.path != nil && stored[v.path[0]].Type.Kind == data.String
		})}
		if len(doubtful.fields) > 0 {
			_, err = look(s.rowsOf(r, doubtful.fields), doubtful, false)
		}
	}
	if all || err != nil {
		return nil, err
	}
	for _, column := range r.table.fields {
		if keep.schema.Index(column.name) >= 0 || slices.ContainsFunc(keep.partitionBy, sameName(column.name)) {
			markAll(column, filled)
		}
	}
	if presumes {
		s.presumed = slices.DeleteFunc(slices.Clone(r.table.fields), func(v *view) bool { return filled[v] })
	}
	return dropUnfilled(r.table, "", filled), nil
}

// confirmingNulls fails with errNotNull at the first value in a column that was presumed to have none.
func (s *stage) confirmingNulls(source data.Source) data.Source {
	if len(s.presumed) == 0 {
		return source
	}
	return data.Convert(source, source.Schema(), func() data.Converter {
		return func(batch data.Batch) (data.Batch, error) {
			for _, v := range s.presumed {
				if c := v.of(&data.Column{Len: batch.Rows, Children: batch.Columns}); countNulls(c) < c.Len {
					return batch, errNotNull
				}
			}
			return batch, nil
		}
	})
}

// rowsOf reads some of a result's columns, and no more of the source than those need.
func (s *stage) rowsOf(r *result, columns []*view) data.Source {
	whole, wishes := s.from.Resolve(r.wishes), r.wishes
	wishes.Only, wishes.Fields = true, map[string]*format.Wish{}
	for _, v := range columns {
		if v.path != nil {
			name := data.Fold(whole.Fields[v.path[0]].Name)
			wishes.Fields[name] = cmp.Or(r.wishes.Fields[name], &format.Wish{})
		}
	}
	part, narrow := s.from.Resolve(wishes), &view{t: data.StructOf()}
	for _, v := range columns {
		moved := *v
		if v.path != nil {
			moved.path = slices.Concat([]int{part.Index(whole.Fields[v.path[0]].Name)}, v.path[1:])
		}
		narrow.fields = append(narrow.fields, &moved)
	}
	return narrow.retyped().over(s.from.Rows(wishes, s.ignoringBadRows()))
}

// markFilled notes the fields of v that have a value, and reports whether all have had one.
func markFilled(v *view, columns []*data.Column, filled map[*view]bool) bool {
	all := true
	for i, field := range v.fields {
		c := columns[i]
		filled[field] = filled[field] || countNulls(c) < c.Len
		all = markFilled(field, c.Children, filled) && (filled[field] || v.t.Kind != data.Struct) && all
	}
	return all
}

func markAll(v *view, filled map[*view]bool) {
	filled[v] = true
	for _, field := range v.fields {
		markAll(field, filled)
	}
}

func dropUnfilled(v *view, prefix string, filled map[*view]bool) (dropped []string) {
	isFilled := func(field *view) bool { return filled[field] }
	// A struct keeps its fields if none has a value, since it cannot be left with none.
	drops := v.t.Kind == data.Struct && slices.ContainsFunc(v.fields, isFilled)
	v.fields = slices.DeleteFunc(v.fields, func(field *view) bool {
		if drops && !filled[field] {
			dropped = append(dropped, prefix+field.name)
			return true
		}
		dropped = append(dropped, dropUnfilled(field, prefix+field.name+".", filled)...)
		return false
	})
	v.retyped()
	return dropped
}

// ignoringBadRows is for passes that only look, and leave bad rows to the one that copies.
func (s *settings) ignoringBadRows() dataset.Reports {
	if s.Rejects == "" {
		return dataset.Reports{}
	}
	return dataset.IgnoreBadRows()
}

// readsAColumnCheaply reports whether a pass over one column of the files costs a fifth of a copy or less.
func readsAColumnCheaply(files []dataset.File) bool {
	return len(files) > 0 && !slices.ContainsFunc(files, func(file dataset.File) bool {
		extension, compression := dataset.Extension(file.Name)
		return extension != "parquet" && extension != "orc" && (extension != "csv" || compression != codec.None || file.Path == "")
	})
}
