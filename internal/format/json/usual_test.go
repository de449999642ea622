package json

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tarn/internal/data/datatest"
	"tarn/internal/data/value"
)

// tokenized spells all that a tokenizer makes of some records, one after another.
func tokenized(records []string, shortcut bool) (out []string) {
	t := newTokenizer(nil, nil)
	t.shortcut = shortcut
	t.buf = slices.Concat(make([]byte, value.Pad), []byte(strings.Join(records, "\n")), make([]byte, 2*value.Pad))
	at := value.Pad
	for _, record := range records {
		t.flaw, t.fault = nil, fault{}
		end := t.value(t.root, at)
		out = append(out, fmt.Sprint(end, t.fault.at, t.fault.want, t.flaw != nil))
		at += len(record) + 1
	}
	for _, n := range t.all {
		out = append(out, fmt.Sprint(n.name, n.tokens))
	}
	return out
}

func compareShortcut(t *testing.T, key, text string) {
	t.Helper()
	record := func(text string) string { return `{"a":1,"` + key + `":` + text + `,"z":` + text + `}` }
	records := []string{record("1"), record("1"), record("1"), record(text), record(text), record("2")}
	if got, want := tokenized(records, hasShortcut), tokenized(records, false); !slices.Equal(got, want) {
		t.Fatalf("%q:\nshortcut %v\nplain    %v", record(text), got, want)
	}
}

func TestShortcutChangesNothing(t *testing.T) {
	pieces := strings.Fields(`0 1 9 00 12345678901234 - + . e E null true false fals nul " " \ \n \" \u00e9 \ud800 é / : , } { [ ] x ,"a": ,"z":`)
	pieces = append(pieces, " ", "\t", "\x00", "\xff")
	r := datatest.Seeded(1)
	for round := range 60_000 {
		var text strings.Builder
		for range r.IntN(8) {
			text.WriteString(pieces[r.IntN([]int{10, len(pieces)}[round%2])])
		}
		key := strings.Repeat("k", 1+r.IntN(70))
		compareShortcut(t, key, text.String())
		if round%4 == 1 {
			compareShortcut(t, key, `"`+text.String()+`"`)
		}
	}
}

func TestShortcutTellsKeysApart(t *testing.T) {
	for length := 1; length < 70; length++ {
		for at := range length {
			key := strings.Repeat("k", length)
			usual, other := `{"`+key+`":1}`, `{"`+key[:at]+"x"+key[at+1:]+`":1}`
			records := []string{usual, usual, usual, other}
			if !slices.Equal(tokenized(records, hasShortcut), tokenized(records, false)) {
				t.Fatalf("%s was taken for %s", other, usual)
			}
		}
	}
}

func FuzzShortcut(f *testing.F) {
	for _, text := range []string{"-1.5e+10", "null", "true", `"a\nb"`} {
		f.Add("k", text)
	}
	f.Fuzz(compareShortcut)
}
