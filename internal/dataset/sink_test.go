package dataset

import (
	"bytes"
	"context"
	"iter"
	"slices"
	"strings"
	"testing"

	"tarn/internal/data"
	"tarn/internal/data/datatest"
	"tarn/internal/format"
	"tarn/internal/store/storetest"
)

// batches is a Source with a split for each batch.
type batches struct {
	schema data.Schema
	all    []data.Batch
}

func (b batches) Schema() data.Schema { return b.schema }

func (b batches) Splits(context.Context) iter.Seq2[data.Split, error] {
	return func(yield func(data.Split, error) bool) {
		for _, batch := range b.all {
			if !yield(batchSplit(batch), nil) {
				return
			}
		}
	}
}

type batchSplit data.Batch

func (b batchSplit) Read(_ context.Context, out data.Output) error { return out.Emit(data.Batch(b)) }
func (batchSplit) Settle(err error) error                          { return err }

func TestPartitionedRowsReadBackEqualAndInOrder(t *testing.T) {
	for seed := range 40 {
		r := datatest.Seeded(seed)
		key := data.Field{Name: "a/b=c", Type: [...]data.Kind{data.String, data.Date, data.Double, data.Boolean}[seed%4].Type()}
		source := batches{schema: append(datatest.Schema(r, 2), key)}
		keys := datatest.Batch(r, data.Schema{key}, 12).Columns[0]
		for range 1 + r.IntN(5) {
			batch := datatest.Batch(r, source.schema, 1+r.IntN(600))
			column := batch.Columns[len(batch.Columns)-1]
			for column.Reset(); column.Len < batch.Rows; {
				column.Take(keys, []int32{r.Int32N(12)})
			}
			source.all = append(source.all, batch)
		}
		st, dir := storetest.Local(t)
		options := WriteOptions{Output: Output{Format: Parquet}, PartitionBy: []string{key.Name}, Threads: 3}
		options.spoolBytes = int64(seed % 2 * 1000)
		storetest.Must(t, write(t.Context(), Destination{Store: st, Key: dir}, source, options))

		files, _, err := Find(t.Context(), st, dir)
		storetest.Must(t, err)
		var wishes format.Wishes
		wishes.Field(key.Name).Type = &key.Type
		got, _ := copyOut(t.Context(), files, ReadOptions{Threads: 2}, wishes, false)
		var want bytes.Buffer
		storetest.Must(t, write(t.Context(), Destination{Pipe: &want}, source, WriteOptions{Output: Output{Format: JSON}}))
		byPartition := func(text string) []string {
			lines := strings.Split(strings.TrimSpace(text), "\n")
			value := func(line string) string { return line[max(strings.LastIndex(line, `,"a/b=c":`), 0):] }
			slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(value(a), value(b)) })
			return lines
		}
		if got.Schema != source.schema.String() || !slices.Equal(byPartition(got.Rows), byPartition(want.String())) {
			t.Fatalf("seed %d: %s\n got %s %.400q\nwant %s %.400q", seed, got.Err, got.Schema, byPartition(got.Rows)[0], source.schema, byPartition(want.String())[0])
		}
	}
}

func TestTheBytesAreTheSameAtAnyNumberOfThreads(t *testing.T) {
	r := datatest.Seeded(1)
	source := batches{schema: append(datatest.Schema(r, 2), data.Field{Name: "text"})}
	for range 12 {
		source.all = append(source.all, datatest.Batch(r, source.schema, 1+r.IntN(1<<r.IntN(16))))
	}
	for _, output := range []Output{{Format: Parquet}, {Format: CSV, text: "gzip"}} {
		var want []byte
		for _, threads := range []int{1, 2, 5} {
			var got bytes.Buffer
			storetest.Must(t, write(t.Context(), Destination{Pipe: &got}, source, WriteOptions{Output: output, Threads: threads}))
			if want == nil {
				want = got.Bytes()
			}
			if !bytes.Equal(got.Bytes(), want) {
				t.Errorf("%s differs at %d threads", output.Format, threads)
			}
		}
	}
}

func TestALargeFolderIsWrittenInParts(t *testing.T) {
	source := batches{schema: data.Schema{{Name: "n", Type: data.BigInt.Type()}}}
	for n := range int64(12) {
		batch := data.NewBatch(source.schema)
		data.Append(batch.Columns[0], n)
		batch.Rows = 1
		source.all = append(source.all, batch)
	}
	st, dir := storetest.Local(t)
	storetest.Must(t, write(t.Context(), Destination{Store: st, Key: dir}, source, WriteOptions{Output: Output{Format: CSV}, Threads: 3, partBytes: 10}))
	files, _, err := Find(t.Context(), st, dir)
	storetest.Must(t, err)
	var parts []string
	for _, f := range files {
		var text strings.Builder
		storetest.Must(t, f.CopyTo(t.Context(), &text))
		parts = append(parts, text.String())
	}
	if want := []string{"n\n0\n1\n2\n3\n", "n\n4\n5\n6\n7\n", "n\n8\n9\n10\n11\n"}; !slices.Equal(parts, want) {
		t.Errorf("got %q, want %q", parts, want)
	}
}

func TestOnePageOfTheJournalNamesAllPartitions(t *testing.T) {
	source := batches{schema: data.Schema{{Name: "n", Type: data.BigInt.Type()}, {Name: "key", Type: data.BigInt.Type()}}}
	batch := data.NewBatch(source.schema)
	for ; batch.Rows < 50; batch.Rows++ {
		for _, column := range batch.Columns {
			data.Append(column, int64(batch.Rows))
		}
	}
	source.all = []data.Batch{batch}
	st, dir := storetest.Local(t)
	onePage := storetest.NewFaulty(st, storetest.Fault{At: 2, Only: func(op, _ string) bool { return op == "Put" }})
	options := WriteOptions{Output: Output{Format: CSV}, PartitionBy: []string{"key"}, Threads: 2}
	storetest.Must(t, write(t.Context(), Destination{Store: onePage, Key: dir}, source, options))
	if files, _, err := Find(t.Context(), st, dir); len(files) != batch.Rows {
		t.Errorf("got %d files and %v", len(files), err)
	}
}
