package codec

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

var compressing = []Codec{Gzip, Zstd, Bzip2}

func compress(t *testing.T, c Codec, members ...string) []byte {
	t.Helper()
	w, err := c.NewCompressor()
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	for _, member := range members {
		w.Reset(&out)
		_, err := io.WriteString(w, member)
		if err := errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
	}
	return out.Bytes()
}

func decompress(c Codec, src io.Reader) (string, error) {
	r, err := c.NewReader(io.NopCloser(src))
	if err != nil {
		return "", err
	}
	defer r.Close()
	text, err := io.ReadAll(r)
	return string(text), err
}

func lines(size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, "%d,row\n", i)
	}
	return text.String()
}

func TestDeflate(t *testing.T) {
	var packed bytes.Buffer
	for _, member := range []string{"a\n", "", lines(200_000)} {
		w := zlib.NewWriter(&packed)
		_, err := io.WriteString(w, member)
		if err := errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
	}
	whole := packed.String()
	c, _ := FromName("000000_0.deflate")
	if text, err := decompress(c, strings.NewReader(whole)); err != nil || text != "a\n"+lines(200_000) {
		t.Errorf("got %d bytes, %v", len(text), err)
	}
	for damaged, want := range map[string]string{whole[:len(whole)-1]: "truncated", whole[:5]: "truncated", "plain text": "not deflate data", whole + "more": "not deflate data"} {
		if _, err := decompress(c, strings.NewReader(damaged)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%d bytes: got %v, want %s", len(damaged), err, want)
		}
	}
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"a.csv.gz": "gzip a.csv", "A.CSV.GZIP": "gzip A.CSV", "d/a.Zst": "zstd d/a", "a.zstd": "zstd a",
		"a.bz2": "bzip2 a", "a.csv": " a.csv", "gz": " gz", "d.gz/a": " d.gz/a",
	} {
		if c, rest := FromName(name); string(c)+" "+rest != want {
			t.Errorf("FromName(%q) = %q, %q; want %q", name, c, rest, want)
		}
	}
	for name, want := range map[string]Codec{"none": None, "": None, "GZIP": Gzip, "zstd": Zstd, "bzip2": Bzip2} {
		c, err := Parse(name)
		if again, _ := FromName("a" + c.Extension()); err != nil || c != want || again != want {
			t.Errorf("Parse(%q) = %q, %v, whose extension names %q", name, c, err, again)
		}
	}
	const want = `text cannot be compressed with "snappy"; use gzip, zstd, bzip2 or none`
	if _, err := Parse("snappy"); fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
}

func TestSniff(t *testing.T) {
	for _, c := range compressing {
		for _, text := range []string{"", "a,b\n"} {
			if got := Sniff(compress(t, c, text)); got != c {
				t.Errorf("%s of %q is taken for %q", c, text, got)
			}
		}
	}
	for _, text := range []string{"", "\x1f", "BZh", "BZh9,name,price\n", "id,name\n"} {
		if got := Sniff([]byte(text)); got != None {
			t.Errorf("%q is taken for %s", text, got)
		}
	}
}

func TestMembersReadAsOne(t *testing.T) {
	for _, c := range compressing {
		members := []string{"a\n", "", lines(inlineBytes + 100), "z\n"}
		if c != Bzip2 { // which is slow to write
			members = append(members, lines(2*chunksAhead*chunkBytes))
		}
		got, err := decompress(c, bytes.NewReader(compress(t, c, members...)))
		if want := strings.Join(members, ""); err != nil || got != want {
			t.Errorf("%s: got %d bytes and %v, want %d", c, len(got), err, len(want))
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for _, c := range compressing {
		firstEnd, whole := len(compress(t, c, lines(200))), compress(t, c, lines(200), lines(300))
		for size := range whole {
			_, err := decompress(c, bytes.NewReader(whole[:size]))
			want := fmt.Sprintf("the %s data is truncated; check that the file was written and copied in full", c)
			if size != firstEnd && (fmt.Sprint(err) != want || errors.Is(err, io.ErrUnexpectedEOF)) {
				t.Errorf("%s cut to %d of %d+%d bytes: %v", c, size, firstEnd, len(whole)-firstEnd, err)
			}
		}
	}
}

func TestTruncationWhileReadingAhead(t *testing.T) {
	whole := compress(t, Gzip, lines(3*inlineBytes))
	if _, err := decompress(Gzip, bytes.NewReader(whole[:len(whole)-1000])); !strings.Contains(fmt.Sprint(err), "truncated") {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsAnError(t *testing.T) {
	for _, c := range compressing {
		whole := compress(t, c, lines(2000))
		flipped := bytes.Clone(whole)
		flipped[len(whole)/2] ^= 0x10
		for name, damaged := range map[string][]byte{"a flipped bit": flipped, "text at the end": append(whole, lines(20)...)} {
			if _, err := decompress(c, bytes.NewReader(damaged)); !strings.Contains(fmt.Sprint(err), "data is corrupt") {
				t.Errorf("%s with %s: %v", c, name, err)
			}
		}
		want := fmt.Sprintf("the file is not %s data; give it the extension that fits its contents", c)
		if _, err := decompress(c, strings.NewReader(lines(20))); fmt.Sprint(err) != want {
			t.Errorf("%s of plain text: %v", c, err)
		}
	}
}

func TestFailureOfTheSourceIsPassedOn(t *testing.T) {
	lost := errors.New("connection lost")
	for _, c := range compressing {
		whole := compress(t, c, lines(2000))
		for _, size := range []int{0, 50, len(whole)} {
			if _, err := decompress(c, io.MultiReader(bytes.NewReader(whole[:size]), iotest.ErrReader(lost))); !errors.Is(err, lost) {
				t.Errorf("%s after %d bytes: %v", c, size, err)
			}
		}
	}
}

// slowSource is not safe for concurrent use, as a store's readers are not.
type slowSource struct {
	io.Reader
	reading bool
	closed  chan bool // whether it was being read
}

func (s *slowSource) Read(p []byte) (int, error) {
	s.reading = true
	defer func() { s.reading = false }()
	time.Sleep(time.Millisecond)
	return s.Reader.Read(p[:min(len(p), 16<<10)])
}

func (s *slowSource) Close() error {
	s.closed <- s.reading
	return nil
}

func TestTheSourceIsClosedBetweenReads(t *testing.T) {
	src := &slowSource{Reader: bytes.NewReader(compress(t, Gzip, lines(4*inlineBytes))), closed: make(chan bool, 1)}
	r, err := Gzip.NewReader(src)
	if err != nil {
		t.Fatal(err)
	}
	_, err = io.CopyN(io.Discard, r, inlineBytes+chunkBytes)
	if err := errors.Join(err, r.Close(), r.Close()); err != nil || <-src.closed {
		t.Errorf("closed during a read, or with %v", err)
	}
}
