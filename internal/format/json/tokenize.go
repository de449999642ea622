package json

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/format"
)

// tokenizer checks syntax and fills the tree. Its methods take a position in buf
// and return the one after what they read, or failed.
type tokenizer struct {
	tree
	buf   []byte
	depth int
	slots int // of columns, that the values in lists and maps will fill

	shortcut        bool // usualFields can be used
	hasTags, sawSet bool // of DynamoDB's JSON

	fault fault // why it failed
	flaw  *flaw // the first thing that makes a record bad although its syntax is good

	unescaped []byte
	names     []string
}

const failed = -1

// flaw is why a row is bad, and at which position.
type flaw struct {
	at     int
	reason *diag.Error
}

func newTokenizer(plan *format.Plan, wishes *format.Wishes) *tokenizer {
	return &tokenizer{tree: newTree(plan, wishes), shortcut: hasShortcut}
}

func (t *tokenizer) fail(n *node, at int, want want) int {
	t.fault = fault{n, at, want}
	return failed
}

func (t *tokenizer) spoil(n *node, at int, reason *diag.Error) {
	if t.flaw == nil || at < t.flaw.at {
		t.flaw = &flaw{at, reason.At(diag.Place{Column: n.path()})}
	}
}

func word(buf []byte, i int) uint64 { return binary.LittleEndian.Uint64(buf[i : i+8]) }

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func skipSpace(buf []byte, i int) int {
	for isSpace(buf[i]) {
		i++
	}
	return i
}

// value reads any value, after any space, and adds it to n.
func (t *tokenizer) value(n *node, i int) int {
	buf := t.buf
	var end int
	var found kind
	switch c := buf[i]; {
	case c == '"':
		if end = plainEnd(buf, i+1); buf[end] != '"' || end == i+1 {
			return t.unusualString(n, i)
		}
		n.tokens = append(n.tokens, token{uint32(i), uint32(end), kindPlain})
		return end + 1
	case c-'0' <= 9 || c == '-' && buf[i+1] != 'I':
		if end, found = numberEnd(buf, i), kindNumber; end == failed {
			return t.fail(n, i, wantNumber)
		}
	case string(buf[i:i+4]) == "null":
		n.tokens = append(n.tokens, token{uint32(i - 1), uint32(i), kindNull})
		return i + 4
	case c == '{':
		if t.hasTags {
			return t.attribute(n, i)
		}
		end, found = t.container(n, i), kindObject
	case c == '[':
		end, found = t.container(n, i), kindArray
	case string(buf[i:i+4]) == "true":
		end, found = i+4, kindBoolean
	case string(buf[i:i+5]) == "false":
		end, found = i+5, kindBoolean
	case isSpace(c):
		return t.value(n, skipSpace(buf, i))
	default:
		end, found = t.special(n, i), kindSpecial
	}
	if end != failed {
		n.tokens = append(n.tokens, token{uint32(i - 1), uint32(end), found})
	}
	return end
}

func (t *tokenizer) special(n *node, i int) int {
	for _, name := range [...]string{"NaN", "Infinity", "-Infinity"} {
		if string(t.buf[i:i+len(name)]) == name {
			return i + len(name)
		}
	}
	return t.fail(n, i, wantValue)
}

func numberEnd(buf []byte, i int) int {
	if buf[i] == '-' {
		i++
	}
	end := digitsEnd(buf, i)
	if end == i || buf[i] == '0' && end > i+1 {
		return failed
	}
	if buf[end] == '.' {
		i = end + 1
		end = digitsEnd(buf, i)
	}
	if end > i && buf[end]|0x20 == 'e' {
		if i = end + 1; buf[i] == '+' || buf[i] == '-' {
			i++
		}
		end = digitsEnd(buf, i)
	}
	if end == i {
		return failed
	}
	return end
}

func digitsEnd(buf []byte, i int) int {
	const ones = 0x0101010101010101
	for ; ; i += 8 {
		w := word(buf, i) ^ '0'*ones
		if others := (w | (w + 0x76*ones)) & (0x80 * ones); others != 0 {
			return i + bits.TrailingZeros64(others)>>3
		}
	}
}

func (t *tokenizer) container(n *node, i int) (end int) {
	if t.depth > data.MaxDepth { // the record itself is no level
		return t.fail(n, i, wantShallower)
	}
	t.depth++
	switch {
	case t.buf[i] == '[':
		end = t.array(n, i)
	case n.keyed:
		end = t.entries(n, i)
	default:
		end = t.object(n, i)
	}
	t.depth--
	return end
}

func (t *tokenizer) array(n *node, open int) int {
	buf := t.buf
	i := skipSpace(buf, open+1)
	if buf[i] == ']' {
		return i + 1
	}
	if n.items == nil {
		n.items = t.addPart(n, data.List, 0)
	}
	for items := n.items; ; i = skipSpace(buf, i+1) {
		if i = t.value(items, i); i == failed {
			return failed
		}
		t.slots += items.width
		if i = skipSpace(buf, i); buf[i] == ']' {
			return i + 1
		}
		if buf[i] != ',' {
			return t.fail(n, i, wantItemEnd)
		}
	}
}

// object reads an object whose keys are fields.
func (t *tokenizer) object(n *node, open int) int {
	buf, i := t.buf, open+1
	for expected := &n.first; ; {
		if t.shortcut && expected.field != nil {
			i, expected = usualFields(buf, i, open, expected)
		}
		field := expected.field
		if field != nil && expected.startsLike((*[glueHead]byte)(buf[i:])) &&
			(len(expected.glue) <= glueHead || bytes.HasPrefix(buf[i:], expected.glue)) {
			i += len(expected.glue)
		} else if field, i = t.unexpected(n, expected, i); field == nil {
			return i
		}
		if field.lastObject == open {
			t.spoil(n, i, repeatedKey(field.name))
		}
		field.lastObject = open
		if i = t.value(field, i); i == failed {
			return failed
		}
		expected = &field.next
	}
}

func repeatedKey(name string) *diag.Error {
	return diag.New("an object has the key %s twice, in one letter case or another", diag.Quote(data.Fold(name)))
}

// unexpected reads up to a field's value, and expects the same next time. It
// returns no field at the end of the object.
func (t *tokenizer) unexpected(n *node, expected *guess, from int) (*node, int) {
	if t.buf[from] == '}' {
		return nil, from + 1
	}
	key, i := t.key(n, from, expected == &n.first)
	if key.kind == 0 {
		return nil, i
	}
	field := t.field(n, t.textOf(key))
	if t.fields > data.MaxColumns {
		return nil, t.fail(n, key.start(), wantFewerKeys)
	}
	if t.flaw == nil { // or a bad escape in the key would pass next time
		expected.set(field, t.buf[from:i])
	}
	return field, i
}

// key reads from the opening brace, or from a value's end, up to the next value.
// It returns no token at the end of the object.
func (t *tokenizer) key(n *node, i int, isFirst bool) (token, int) {
	buf := t.buf
	switch i = skipSpace(buf, i); {
	case buf[i] == '}':
		return token{}, i + 1
	case !isFirst && buf[i] != ',':
		return token{}, t.fail(n, i, wantFieldEnd)
	case !isFirst:
		i = skipSpace(buf, i+1)
	}
	if buf[i] != '"' {
		return token{}, t.fail(n, i, wantKey)
	}
	key, i := t.quoted(n, i)
	if i == failed {
		return token{}, failed
	}
	if i = skipSpace(buf, i); buf[i] != ':' {
		return token{}, t.fail(n, i, wantColon)
	}
	return key, skipSpace(buf, i+1)
}

// entries reads an object whose keys are data.
func (t *tokenizer) entries(n *node, open int) int {
	if n.keys == nil {
		n.keys, n.values = t.addPart(n, data.Map, 0), t.addPart(n, data.Map, 1)
	}
	first := len(n.keys.tokens)
	for i := open + 1; i != failed; i = t.value(n.values, i) {
		var key token
		if key, i = t.key(n, i, i == open+1); key.kind == 0 {
			t.checkDistinct(n, n.keys.tokens[first:])
			return i
		}
		n.keys.tokens = append(n.keys.tokens, key)
		t.slots += n.values.width
	}
	return failed
}

func (t *tokenizer) checkDistinct(n *node, keys []token) {
	t.names = t.names[:0]
	for _, key := range keys {
		t.names = append(t.names, data.Fold(string(t.textOf(key))))
	}
	slices.SortFunc(t.names, strings.Compare)
	for i := 1; i < len(t.names); i++ {
		if t.names[i] == t.names[i-1] {
			t.spoil(n, keys[0].start(), repeatedKey(t.names[i]))
			return
		}
	}
}

// guess is the key that came at some point of the last object, since most
// objects have the same keys in the same order.
type guess struct {
	words, masks [2]uint64 // the start of glue
	glue         []byte    // all from the value before to this one, as in `, "id": `
	field        *node
}

const (
	// glueHead bytes are compared with no call.
	glueHead = 16
	// usualGlue bytes are loaded by usualFields, which takes no more.
	usualGlue = 64
)

func (g *guess) startsLike(head *[glueHead]byte) bool {
	first, second := binary.LittleEndian.Uint64(head[:]), binary.LittleEndian.Uint64(head[8:])
	return (first^g.words[0])&g.masks[0]|(second^g.words[1])&g.masks[1] == 0
}

func (g *guess) set(field *node, glue []byte) {
	const longest = 256
	if len(glue) > longest {
		return
	}
	g.field, g.glue = field, append(slices.Grow(g.glue[:0], usualGlue), glue...)
	for i := range g.words {
		g.words[i], g.masks[i] = word(glue[:glueHead], 8*i), 1<<(8*max(len(glue)-8*i, 0))-1
	}
}

func (g *guess) forgetIfDropped() {
	if g.field != nil && g.field.dropped {
		g.field = nil
	}
}
