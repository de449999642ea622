package parquet

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"testing"

	library "github.com/parquet-go/parquet-go"
	pq "github.com/parquet-go/parquet-go/format"

	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/format/formattest"
)

func TestDamageIsNamed(t *testing.T) {
	good := libraryFile(t, library.Encoded(library.String(), &library.Plain), []any{"first", "second", nil})
	rows := func(n int64) []byte {
		return editFooter(t, good, func(m *pq.FileMetaData) {
			m.NumRows, m.RowGroups[0].NumRows = n, n
			m.RowGroups[0].Columns[0].MetaData.NumValues = max(n, 3)
		})
	}
	const inFile, inColumn = "in: the Parquet file is damaged: ", `in, column "a": the Parquet file is damaged: `
	for _, c := range []struct {
		contents []byte
		want     string
	}{
		{nil, "in: this is not a whole Parquet file: it has only 0 bytes"},
		{[]byte("id,name\n1,Ann\n2,Bob\n"), "in: this is not a whole Parquet file: it does not end with PAR1"},
		{good[:len(good)-1], "in: this is not a whole Parquet file"},
		{[]byte("PARE....\x04\x00\x00\x00PARE"), "in: encrypted Parquet is not supported"},
		{[]byte("PAR1....\xff\xff\xff\x7fPAR1"), inFile + "its footer claims 2147483647 bytes"},
		{[]byte("PAR1\x29\xfc\xff\xff\xff\xff\x07\x07\x00\x00\x00PAR1"), inFile + "its footer cannot be decoded"},
		{slices.Concat([]byte(magic), bytes.Repeat([]byte{0xfc}, 1<<24), []byte("\x00\x00\x00\x01PAR1")), inFile + "its footer cannot be decoded"},
		{editFooter(t, good, func(m *pq.FileMetaData) { m.NumRows = 2 }), inFile + "its footer counts 2 rows, and its row groups 3"},
		{editFooter(t, good, func(m *pq.FileMetaData) { m.RowGroups[0].Columns[0].MetaData.TotalCompressedSize = 1 << 40 }),
			inFile + `its footer misdescribes the column "a"`},
		{rows(2), inColumn + "the column has more rows than the footer says"},
		{rows(4), inColumn + "the column has fewer values than the footer says"},
		{bytes.Replace(good, []byte("first\x06"), []byte("First\x06"), 1), inColumn + "the page at byte "},
	} {
		wantError(t, c.contents, c.want)
	}
}

func TestFileThatShrank(t *testing.T) {
	in := formattest.Input(libraryFile(t, library.Int(32), []any{int32(1)}))
	in.Size++
	_, err := NewReader(Options{}).Open(t.Context(), in)
	if err == nil || err.Error() != "in: the file is shorter than it was when listed; run again when nothing writes to it" {
		t.Errorf("the error is %v", err)
	}
}

func smallFiles(t testing.TB) (files [][]byte) {
	for _, seed := range []int{1, 5, 6, 7, 15, 22, 23} {
		contents, _, _ := randomFile(t, seed, 20)
		files = append(files, contents)
	}
	// Without their checksums, so that damage reaches the decoders.
	for _, contents := range [][]byte{
		libraryFile(t, library.Encoded(library.String(), &library.DeltaByteArray), []any{"ab", nil, "abc", "b"}),
		libraryFile(t, library.Encoded(library.Int(64), &library.DeltaBinaryPacked), []any{int64(5), int64(-1e12), nil}),
		libraryFile(t, library.Encoded(library.Leaf(library.BooleanType), &library.RLE), []any{true, nil, false}),
	} {
		files = append(files, withoutChecksum(t, contents))
	}
	return files
}

// withoutChecksum gives the fourth field of the first page header a type that makes it unknown.
func withoutChecksum(t testing.TB, contents []byte) []byte {
	const at, int32Field, int64Field = len(magic) + 6, 0x15, 0x16
	if contents[at] != int32Field {
		t.Fatalf("the page header is % x", contents[len(magic):at+1])
	}
	contents[at] = int64Field
	return contents
}

// readDamaged fails unless a file is read, or refused with its name.
func readDamaged(t *testing.T, contents []byte) {
	t.Helper()
	for _, reader := range []format.Reader{NewReader(Options{}), streamingReader()} {
		_, err := formattest.Read(reader, contents, format.Wishes{}, 0)
		if e, ok := errors.AsType[*diag.Error](err); err != nil && (!ok || e.File != "in") {
			t.Fatalf("the error is %v", err)
		}
	}
}

func TestAnyByteMayBeWrong(t *testing.T) {
	var before, after runtime.MemStats
	for _, good := range smallFiles(t) {
		read(t, good)
		runtime.ReadMemStats(&before)
		for i := range good {
			for _, flip := range []byte{1, 0x80, 0xff} {
				bad := slices.Clone(good)
				bad[i] ^= flip
				readDamaged(t, bad)
			}
		}
		runtime.ReadMemStats(&after)
		if each := (after.TotalAlloc - before.TotalAlloc) / uint64(3*len(good)); each > 1<<20 {
			t.Errorf("reading %d bytes took %d on average", len(good), each)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, contents := range smallFiles(f) {
		f.Add(contents)
	}
	f.Fuzz(readDamaged)
}
