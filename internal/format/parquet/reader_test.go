package parquet

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	library "github.com/parquet-go/parquet-go"
	pq "github.com/parquet-go/parquet-go/format"

	"tarn/internal/data"
	"tarn/internal/data/datatest"
	"tarn/internal/format"
	"tarn/internal/format/formattest"
)

func readWhole(t testing.TB, in format.Input, pass *format.Pass) error {
	t.Helper()
	file, err := NewReader(Options{}).Open(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return file.Read(t.Context(), &format.Span{End: math.MaxInt64, Exact: true}, pass)
}

func passFor(schema data.Schema, emit func(data.Batch) error) *format.Pass {
	var shape format.Shape
	shape.Store(data.StructOf(schema...))
	return &format.Pass{Plan: format.Resolve(&shape, &format.Wishes{}), Seen: &format.Shape{}, Emit: emit}
}

// traffic counts what is asked of an Input.
type traffic struct{ requests, bytes atomic.Int64 }

func (c *traffic) input(contents []byte) format.Input {
	in := formattest.Input(contents)
	open := in.Open
	in.Open = func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
		c.requests.Add(1)
		c.bytes.Add(length)
		return open(ctx, offset, length)
	}
	return in
}

// noise returns columns that do not compress.
func noise(columns, rows int) (data.Schema, data.Batch) {
	var schema data.Schema
	for i := range columns {
		schema = append(schema, data.Field{Name: fmt.Sprint("c", i), Type: data.BigInt.Type()})
	}
	r, batch := datatest.Seeded(1), data.NewBatch(schema)
	for _, c := range batch.Columns {
		for range rows {
			data.Append(c, r.Uint64())
		}
	}
	batch.Rows = rows
	return schema, batch
}

func TestOnlyWhatIsWantedIsFetched(t *testing.T) {
	const rows = 20_000
	schema, batch := noise(6, rows)
	contents := write(t, schema, batch)
	for _, c := range []struct {
		columns  []int
		requests int64
	}{{nil, 1}, {[]int{2}, 2}, {[]int{3, 1, 2}, 2}, {[]int{0, 5}, 3}} {
		var wanted data.Schema
		want := data.Batch{Rows: rows}
		for _, i := range c.columns {
			wanted = append(wanted, data.Field{Name: strings.ToUpper(schema[i].Name), Type: schema[i].Type})
			want.Columns = append(want.Columns, batch.Columns[i])
		}
		wanted, want.Columns = append(wanted, data.Field{Name: "lacking"}), append(want.Columns, nil)
		var got []string
		var sent traffic
		pass := passFor(wanted, func(b data.Batch) error {
			got = append(got, datatest.Rows(b)...)
			return nil
		})
		if err := readWhole(t, sent.input(contents), pass); err != nil {
			t.Fatal(err)
		}
		formattest.WantRows(t, got, datatest.Rows(want)...)
		if most := int64(tailSize + len(c.columns)*11*rows); sent.requests.Load() != c.requests || sent.bytes.Load() > most {
			t.Errorf("%v took %d requests for %d bytes", c.columns, sent.requests.Load(), sent.bytes.Load())
		}
		if len(pass.Seen.Fields) != len(schema) {
			t.Errorf("%d columns were seen", len(pass.Seen.Fields))
		}
	}
	var sent traffic
	if err := readWhole(t, sent.input(contents), &format.Pass{Seen: &format.Shape{}}); err != nil || sent.requests.Load() != 1 {
		t.Errorf("with no plan: error %v, %d requests", err, sent.requests.Load())
	}
}

func TestFooterLargerThanTheFirstRequest(t *testing.T) {
	schema, batch := noise(2000, 2)
	formattest.WantRows(t, read(t, write(t, schema, batch)).Rows, datatest.Rows(batch)...)
}

func TestCutsAreRowGroups(t *testing.T) {
	schema, batch := noise(1, 1000)
	contents := write(t, schema, batch, batch, batch)
	file, err := NewReader(Options{}).Open(t.Context(), formattest.Input(contents))
	if err != nil {
		t.Fatal(err)
	}
	cuts := file.Cuts([]int64{1, 100, 12_000, 12_001, int64(len(contents)) - 1})
	if len(cuts) != 2 || cuts[1]-cuts[0] != cuts[0]-int64(len(magic)) {
		t.Errorf("the cuts are %v", cuts)
	}
}

// With budgets this small, windows hold less than a page header, and columns drop their pages.
func TestBudgetsChangeNothing(t *testing.T) {
	r := datatest.Seeded(3)
	var schema data.Schema
	for len(schema) < 40 {
		schema = append(schema, data.Field{Name: fmt.Sprint("c", len(schema)), Type: datatest.Schema(r, 2)[0].Type})
	}
	batch := datatest.Batch(r, schema, 3000)
	contents := write(t, schema, batch, batch)
	for _, budget := range []budgets{{1, 1, math.MaxInt32}, {50_000, 200_000, math.MaxInt32}, {1, 1, 0}, {50_000, 200_000, 5000}} {
		frugal := NewReader(Options{}).(*reader)
		frugal.budgets = budget
		table, err := formattest.Read(frugal, contents, format.Wishes{}, 0)
		if err != nil {
			t.Fatal(err)
		}
		formattest.WantRows(t, table.Rows, slices.Repeat(datatest.Rows(batch), 2)...)
	}
}

func TestBatchesAreBoundedInBytes(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	values := append(slices.Repeat([]any{"x"}, 5000), slices.Repeat([]any{long}, 100)...)
	contents := libraryFile(t, library.Encoded(library.String(), &library.RLEDictionary), values)
	var sum uint32
	err := readWhole(t, formattest.Input(contents), passFor(data.Schema{{Name: "a"}}, func(b data.Batch) error {
		if sum = crc32.Update(sum, crc32.IEEETable, b.Columns[0].Values); len(b.Columns[0].Values) > maxBatchBytes {
			t.Errorf("a batch has %d bytes", b.Size())
		}
		return nil
	}))
	if want := crc32.ChecksumIEEE([]byte(strings.Repeat("x", 5000+100<<20))); err != nil || sum != want {
		t.Errorf("error %v, checksum %x, want %x", err, sum, want)
	}
}

func TestHadoopLZ4Frames(t *testing.T) {
	// One frame of two blocks and one of one, each block a run of literals.
	frames := []byte("\x00\x00\x00\x03" + "\x00\x00\x00\x03\x20ab" + "\x00\x00\x00\x02\x10c" + "\x00\x00\x00\x01" + "\x00\x00\x00\x02\x10d")
	got := make([]byte, 4)
	if !decompress(pq.Lz4, got, frames) || string(got) != "abcd" {
		t.Errorf("the frames give %q", got)
	}
	for size := range frames {
		if decompress(pq.Lz4, got, frames[:size]) {
			t.Errorf("the first %d bytes were taken for all", size)
		}
	}
}

func TestErrorsOfTheStoreComeThrough(t *testing.T) {
	schema, batch := noise(2, 10)
	in, broken := formattest.Input(write(t, schema, batch)), errors.New("the network is down")
	open, requests := in.Open, 0
	in.Open = func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
		if requests++; requests > 1 {
			return nil, broken
		}
		return open(ctx, offset, length)
	}
	if err := readWhole(t, in, passFor(schema, nil)); !errors.Is(err, broken) {
		t.Errorf("the error is %v", err)
	}
}
