package parquet

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"tarn/internal/data"
	"tarn/internal/data/datatest"
	"tarn/internal/format"
	"tarn/internal/format/formattest"
	"tarn/internal/format/parquet/encode"
)

// streamingReader streams every page that it can.
func streamingReader() format.Reader {
	r := NewReader(Options{}).(*reader)
	r.budgets.wholePage = 0
	return r
}

// textFile has one column, of these values.
func textFile(t *testing.T, compression encode.Compression, values ...string) []byte {
	t.Helper()
	schema := data.Schema{{Name: "a", Type: data.String.Type()}}
	batch := data.NewBatch(schema)
	for _, v := range values {
		batch.Columns[0].AppendBytes([]byte(v))
		batch.Rows++
	}
	contents, err := formattest.Write(encode.NewWriter(schema, compression), batch)
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func letters(seed, n int) string {
	r, text := datatest.Seeded(seed), make([]byte, n)
	for i := range text {
		text[i] = 'a' + byte(r.IntN(26))
	}
	return string(text)
}

func TestStreamsGiveWhatWholePagesDo(t *testing.T) {
	for seed := range 32 {
		contents, _, rows := randomFile(t, seed, 5000, 3)
		formattest.WantRows(t, read(t, contents).Rows, rows...)
	}
}

func TestStreamThatRepeatsDistantBytes(t *testing.T) {
	far := letters(1, 300_000)
	contents := textFile(t, encode.Snappy, "first", far+far+far, letters(2, 2_000_000)+far, "last")
	if len(contents) > 3_000_000 {
		t.Fatalf("nothing distant was repeated in %d bytes", len(contents))
	}
	if rows := read(t, contents).Rows; len(rows) != 4 || !strings.Contains(rows[1], far+far+far) {
		t.Errorf("%d rows came, or the second is wrong", len(rows))
	}
}

func TestStreamIsCheckedToItsEnd(t *testing.T) {
	text := letters(1, 2_000_000)
	contents := textFile(t, encode.Gzip, text)
	size := []byte{0x8a, 0x84, 0x1e, 0} // of the page, with which gzip ends; its checksum comes before
	contents[bytes.LastIndex(contents, size)-1]++
	_, err := formattest.Read(streamingReader(), contents, format.Wishes{}, 0)
	if err == nil || !strings.Contains(err.Error(), `column "a": the Parquet file is damaged: the page at byte`) {
		t.Errorf("the error is %v", err)
	}
}

func TestStreamPassesOnErrorsOfTheStore(t *testing.T) {
	broken := errors.New("the network is down")
	for _, compression := range compressions {
		in := formattest.Input(textFile(t, compression, letters(1, 12_000_000)))
		open := in.Open
		in.Open = func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
			body, err := open(ctx, offset, length)
			if length > 4<<20 {
				body = io.NopCloser(io.MultiReader(io.LimitReader(body, 3<<20), iotest.ErrReader(broken)))
			}
			return body, err
		}
		if err := readWhole(t, in, passFor(data.Schema{{Name: "a"}}, nil)); !errors.Is(err, broken) {
			t.Errorf("%v: the error is %v", compression, err)
		}
	}
}
