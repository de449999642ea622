package dynamodb

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"sort"
	"strings"

	"golang.org/x/sync/errgroup"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/format/item"
	"tarn/internal/store"
)

// snapshot is a table's items in a spool, as lines of typed JSON. Only all of them
// tell the types, and a second scan would cost as much again and might find others.
type snapshot struct {
	spool  *spool
	pages  []extent // in the order of their segments
	ends   []int64  // of each page, in that order
	source *dataset.Source
	schema data.Schema
	note   func(text string)
}

func (c *Connector) Extract(ctx context.Context, name string, _ connector.Stage) (_ connector.Snapshot, err error) {
	t, err := c.client.existing(ctx, name)
	if err != nil {
		return nil, err
	}
	s := &snapshot{note: c.options.Note}
	if s.spool, err = newSpool(); err != nil {
		return nil, err
	}
	if err = s.fetch(ctx, c.client, t); err == nil {
		err = s.infer(ctx, t, c.options.Threads)
	}
	if err != nil {
		s.spool.close()
		return nil, err
	}
	return s, nil
}

func (s *snapshot) fetch(ctx context.Context, c *client, t *table) error {
	group, ctx := errgroup.WithContext(ctx)
	pages := make([][]extent, t.segments())
	for segment := range pages {
		group.Go(func() error {
			var lines bytes.Buffer
			return scanSegment(ctx, c, t, segment, nil, func(items []json.RawMessage) error {
				lines.Reset()
				for _, text := range items {
					lines.WriteString(`{"Item":`)
					lines.Write(text)
					lines.WriteString("}\n")
				}
				at, err := s.spool.add(lines.Bytes())
				pages[segment] = append(pages[segment], at)
				return err
			})
		})
	}
	err := group.Wait()
	s.pages = slices.Concat(pages...)
	var size int64
	for _, at := range s.pages {
		size += int64(at.length)
		s.ends = append(s.ends, size)
	}
	return err
}

// ReadAt reads the pages as one file.
func (s *snapshot) ReadAt(p []byte, offset int64) (n int, err error) {
	for i := sort.Search(len(s.ends), func(i int) bool { return s.ends[i] > offset }); n < len(p) && err == nil; i++ {
		if i == len(s.ends) {
			return n, io.EOF
		}
		left := s.ends[i] - offset - int64(n)
		var got int
		got, err = s.spool.file.ReadAt(p[n:min(int64(len(p)), int64(n)+left)], s.pages[i].offset+int64(s.pages[i].length)-left)
		n += got
	}
	return n, err
}

func (s *snapshot) infer(ctx context.Context, t *table, threads int) (err error) {
	file := dataset.File{
		Object: store.Object{Size: s.ends[len(s.ends)-1]}, URL: t.location(), Name: "items.json",
		Open: format.Ranges(s),
	}
	if file.Size == 0 {
		for _, k := range t.keys() {
			kind := map[item.Type]data.Kind{item.String: data.String, item.Number: data.BigInt, item.Binary: data.Binary}[k.t]
			s.schema = append(s.schema, data.Field{Name: k.name, Type: kind.Type()})
		}
		return nil
	}
	// A bad item is reported when it is read, where its text is at hand.
	reading := dataset.ReadOptions{Format: dataset.DynamoDBJSON, Threads: threads, AllowBadRows: true}
	reading.Text.Values.Exhaustive = true
	if s.source, err = dataset.Open(ctx, []dataset.File{file}, reading); err != nil {
		return err
	}
	if err := s.source.Scan(ctx); err != nil {
		return err
	}
	s.schema = sortedColumns(s.source.Resolve(format.Wishes{}).Type.Fields, keyNames(t.keys()))
	var mixed []string
	for _, column := range s.source.Resolve(format.Wishes{MixedAsChoice: true}).Fields {
		if column.Choice {
			mixed = append(mixed, column.Name)
		}
	}
	if mixed != nil {
		s.note(t.location() + ": these attributes have values of several types, and are text unless --resolve-choice says otherwise: " + diag.List(mixed))
	}
	return nil
}

// sortedColumns puts the keys first and the others by name, since an item's attributes have no order.
func sortedColumns(schema data.Schema, keys []string) data.Schema {
	rank := func(f data.Field) int { return slices.Index(append(slices.Clip(keys), f.Name), f.Name) }
	return slices.SortedFunc(slices.Values(schema), func(a, b data.Field) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(data.Fold(a.Name), data.Fold(b.Name)))
	})
}

func (s *snapshot) Schema() data.Schema { return s.schema }

func (s *snapshot) Read(_ context.Context, columns []int, _ *connector.Bound) (data.Source, error) {
	wanted, wishes := s.schema.Pick(columns), format.Wishes{Only: true}
	for _, field := range wanted {
		wishes.Field(field.Name)
	}
	if s.source == nil {
		return data.Held{Columns: wanted}, nil
	}
	wishes.First = wanted.Names()
	return s.source.Rows(wishes, dataset.Reports{Note: s.note, Reject: func(row format.BadRow) error {
		return diag.New("the item %s cannot be read: %s", diag.Quote(row.Text), row.Reason.What).At(diag.Place{File: row.Reason.File, Column: row.Reason.Column})
	}}), nil
}

// Items returns the items before their types are settled, or nil if there are none.
func (s *snapshot) Items() *dataset.Source { return s.source }

func (s *snapshot) Close() error {
	s.spool.close()
	return nil
}
