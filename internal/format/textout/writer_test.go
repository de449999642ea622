package textout

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"tarn/internal/data"
	"tarn/internal/data/datatest"
	"tarn/internal/data/value"
	"tarn/internal/format/codec"
	"tarn/internal/format/formattest"
)

var codecs = []codec.Codec{codec.None, codec.Gzip, codec.Zstd, codec.Bzip2}

func layout(header string) Layout {
	return Layout{Header: header, Before: []string{"<"}, After: ">\n", Printer: value.JSONPrinter}
}

// counting returns the numbers below rows, and how they are written.
func counting(rows int) (data.Batch, string) {
	batch := data.NewBatch(data.Schema{{Type: data.BigInt.Type()}})
	batch.Rows = rows
	var text strings.Builder
	for i := range rows {
		data.Append(batch.Columns[0], int64(i))
		fmt.Fprintf(&text, "<%d>\n", i)
	}
	return batch, text.String()
}

func write(t *testing.T, c codec.Codec, header string, runs ...data.Batch) []byte {
	t.Helper()
	contents, err := formattest.Write(NewWriter(layout(header), c), runs...)
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func checkText(t *testing.T, c codec.Codec, contents []byte, want string) {
	t.Helper()
	r, err := c.NewReader(io.NopCloser(bytes.NewReader(contents)))
	if err != nil {
		t.Fatalf("%q: %v", c, err)
	}
	defer r.Close()
	if got, err := io.ReadAll(r); err != nil || string(got) != want {
		t.Errorf("%q: got %.40q and %v, want %.40q", c, got, err, want)
	}
}

func TestRunsFollowTheHeaderAndOtherFiles(t *testing.T) {
	long, longText := counting(pieceBytes / 3)
	short, shortText := counting(3)
	for _, c := range codecs {
		contents := append(write(t, c, "head\n", short, long, short), write(t, c, "", short)...)
		checkText(t, c, contents, "head\n"+shortText+longText+shortText+shortText)
	}
}

func TestAFileWithNoRowsIsValid(t *testing.T) {
	for _, c := range codecs {
		checkText(t, c, write(t, c, "head\n"), "head\n")
		checkText(t, c, write(t, c, ""), "")
	}
}

func TestAnUnfinishedRunLeavesNoTrace(t *testing.T) {
	long, _ := counting(pieceBytes / 6)
	short, _ := counting(300)
	for _, c := range codecs {
		w := NewWriter(layout(""), c)
		var got bytes.Buffer
		file, encoder := w.Begin(&got), w.NewEncoder()
		err := encoder.Encode(long)
		encoder.Reset()
		if err := errors.Join(err, encoder.Encode(short), encoder.Seal(), file.Append(encoder), file.Close()); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got.Bytes(), write(t, c, "", short)) || encoder.Size() != got.Len() {
			t.Errorf("%q: a used encoder gives other bytes, or %d is not their number", c, encoder.Size())
		}
	}
}

func TestStencilsChangeNoByte(t *testing.T) {
	r := datatest.Seeded(1)
	for range 200 {
		schema := datatest.Schema(r, 1)
		batch := datatest.Batch(r, schema, r.IntN(300))
		texts := []string{"", ",", "\x00", `,"a key of several words":`}
		plain := Layout{After: "\n", Null: texts[r.IntN(len(texts))], Printer: value.JSONPrinter}
		var want []byte
		for range schema {
			plain.Before = append(plain.Before, texts[r.IntN(len(texts))])
		}
		for row := range batch.Rows {
			for i, c := range batch.Columns {
				if want = append(want, plain.Before[i]...); c.IsNull(row) {
					want = append(want, plain.Null...)
				} else {
					want = value.AppendJSON(want, c, row)
				}
			}
			want = append(want, plain.After...)
		}
		plain.Stencil = value.JSONStencil
		if got, err := formattest.Write(NewWriter(plain, codec.None), batch); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%v: got %q and %v, want %q", schema, got, err, want)
		}
	}
}
