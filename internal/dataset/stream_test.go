package dataset

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"tarn/internal/data/datatest"
	"tarn/internal/format"
	"tarn/internal/store/storetest"
)

func TestACutStreamIsMadeOnceAndHeldOnlyWhileNeeded(t *testing.T) {
	const size = 3*streamChunkBytes + 7
	text, starts := storetest.Noise(1, 10*size+1), 0
	s := &stream{start: func(context.Context) (io.ReadCloser, error) {
		starts++
		return io.NopCloser(bytes.NewReader(text)), nil
	}}
	cuts, err := s.cut(t.Context(), size)
	storetest.Must(t, err)
	var start int64
	for end := range cuts {
		from := max(start-streamChunkBytes, 0)
		r, err := s.Open(t.Context(), from, -1)
		storetest.Must(t, err)
		if got, err := io.ReadAll(io.LimitReader(r, end+1-from)); err != nil || !bytes.Equal(got, text[from:end+1]) {
			t.Fatalf("from %d: got %d bytes and %v", from, len(got), err)
		}
		if s.dropBefore(end); len(s.chunks) > 2 {
			t.Fatalf("%d chunks are held at %d", len(s.chunks), end)
		}
		start = end
	}
	if start != 10*size || starts != 1 {
		t.Errorf("the last cut is at %d, after %d starts", start, starts)
	}
}

func gzipped(t *testing.T, text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, err := io.WriteString(w, text)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestACutStreamReadsAsThePlainFile(t *testing.T) {
	for seed := range 24 {
		r := datatest.Seeded(seed)
		name, head, row, joint, tail := "a.csv", "id,text\n", "%s,\"%s\n1,\"\"\n\"", "\n", ""
		if seed%3 > 0 {
			name, head, row = "a.json", "", `{"id": %s, "text": "%s"}`
		}
		if seed%3 == 2 {
			head, joint, tail = "[\n", ",\n", "\n]\n"
		}
		size := 50 + r.IntN(1<<(10+seed/2))
		var rows []string
		for total := 0; total < size; total += len(rows[len(rows)-1]) {
			id, long := fmt.Sprint(r.IntN(1000)), r.IntN(40)+r.IntN(size/2)*(r.IntN(2000)/1999)
			if r.IntN(size/20) == 0 {
				id = []string{"0.5", "1,2"}[r.IntN(2)]
			}
			rows = append(rows, fmt.Sprintf(row, id, strings.Repeat("x", long)))
		}
		text, options := head+strings.Join(rows, joint)+tail, ReadOptions{Threads: 1, AllowBadRows: seed%2 == 0}
		want, _ := copyOut(t.Context(), []File{memoryFile(name, text)}, options, format.Wishes{}, true)
		packed := memoryFile(name+".gz", gzipped(t, text))
		packed.URL = name
		options.Threads, options.splitBytes, options.sampleBytes = 4, 20+r.Int64N(packed.Size), 100
		if got, _ := copyOut(t.Context(), []File{packed}, options, format.Wishes{}, false); !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d:\n got %.900v\nwant %.900v", seed, got, want)
		}
		packed.Size -= 9
		if got, _ := copyOut(t.Context(), []File{packed}, options, format.Wishes{}, false); want.Err == "" && !strings.Contains(got.Err, "truncated") {
			t.Fatalf("seed %d, cut short: %.900v", seed, got)
		}
	}
}
