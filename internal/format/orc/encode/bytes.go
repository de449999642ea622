package encode

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format/columnar"
	"tarn/internal/format/orc/rle"
	"tarn/internal/format/orc/spec"
)

// byteArrays numbers text in a dictionary for as long as that pays. A stripe has one encoding
// for all of a column, so when it stops paying, what was numbered is written out in full.
type byteArrays struct {
	stripe  *stripe
	isText  bool
	bytes   stream
	lengths intStream

	isDirect   bool
	dictionary columnar.Dictionary
	growth     columnar.Growth
	numbers    []int32
	starts     []int // of the groups, in numbers
	groups     []bounds[string]
	ranks      intStream
}

func (s *stripe) newByteArrays(isText bool) *byteArrays {
	b := &byteArrays{stripe: s, isText: isText, bytes: s.newStream(spec.Data), lengths: s.newIntStream(spec.Length, false), ranks: s.newIntStream(spec.Data, false)}
	if isText {
		b.bytes.untried, b.bytes.contents = columnar.Text, columnar.Text
	}
	b.reset()
	return b
}

func (b *byteArrays) beginGroup() {
	if b.groups = append(b.groups, bounds[string]{}); !b.isDirect {
		b.starts = append(b.starts, len(b.numbers))
		return
	}
	b.bytes.mark()
	b.lengths.beginGroup()
}

func (b *byteArrays) add(v columnar.Values, group *statistics) {
	if group.sum += int64(v.Offsets[v.Count] - v.Offsets[0]); !b.isDirect {
		numbers := data.Grow(b.numbers, v.Count)
		if b.dictionary.Add(numbers[len(b.numbers):], v, &b.stripe.scratch) && b.growth.LevelsOff(v.Count, &b.dictionary) {
			b.numbers = numbers
			return
		}
		b.leaveDictionary()
	}
	b.addDirect(v)
}

func (b *byteArrays) addDirect(v columnar.Values) {
	b.bytes.write(v.Bytes[v.Offsets[0]:v.Offsets[v.Count]])
	if b.lengths.add(b.stripe.lengths(v)); b.isText {
		least, most := textBounds(v)
		b.groups[len(b.groups)-1].add(clip(least), clip(most), cmp.Less)
	}
}

func textBounds(v columnar.Values) (least, most []byte) {
	least, most = v.At(0), v.At(0)
	var leastHead, mostHead uint64 = math.MaxUint64, 0
	for i := range v.Count {
		value := v.At(i)
		// The first eight bytes nearly always show that a value lies within the bounds.
		if cap(value) >= 8 {
			head := binary.BigEndian.Uint64(value[:8]) &^ (math.MaxUint64 >> (8 * len(value)))
			if leastHead < head && head < mostHead {
				continue
			}
			leastHead, mostHead = min(leastHead, head), max(mostHead, head)
		}
		if bytes.Compare(value, least) < 0 {
			least = value
		} else if bytes.Compare(value, most) > 0 {
			most = value
		}
	}
	return least, most
}

// group returns the numbers of a group's values.
func (b *byteArrays) group(i int) []int32 {
	if i+1 < len(b.starts) {
		return b.numbers[b.starts[i]:b.starts[i+1]]
	}
	return b.numbers[b.starts[i]:]
}

func (b *byteArrays) leaveDictionary() {
	b.isDirect, b.groups = true, b.groups[:0]
	text := data.NewColumn(data.String.Type())
	for i := range b.starts {
		b.beginGroup()
		for numbers := range slices.Chunk(b.group(i), 256) {
			text.Reset()
			for _, number := range numbers {
				text.AppendBytes(b.dictionary.Entry(number))
			}
			b.addDirect(columnar.Values{Count: text.Len, Bytes: text.Values, Offsets: text.Offsets})
		}
	}
	b.numbers = b.numbers[:0]
	b.dictionary.Reset()
}

func (b *byteArrays) size() int {
	return b.bytes.size() + b.lengths.size() + b.ranks.size() + len(b.dictionary.Plain()) + len(b.numbers)
}

func (b *byteArrays) seal(groups []statistics) (encoding spec.Encoding, streams []*stream) {
	if !b.isDirect && 5*b.dictionary.Len() >= 4*len(b.numbers) { // as in a short stripe, or one of nulls
		b.leaveDictionary()
	}
	if encoding.Kind = spec.Version2; !b.isDirect {
		encoding = spec.Encoding{Kind: spec.Version2 | spec.ByDictionary, DictionarySize: new(uint64(b.dictionary.Len()))}
		streams = append(streams, b.sealDictionary())
	}
	for i := range groups {
		groups[i].texts = b.groups[i]
	}
	return encoding, append(streams, b.bytes.seal(), b.lengths.seal())
}

// sealDictionary writes the entries in order, and returns the stream of each value's place among them.
func (b *byteArrays) sealDictionary() *stream {
	sorted, ranks := make([]int32, b.dictionary.Len()), make([]int32, b.dictionary.Len())
	for i := range sorted {
		sorted[i] = int32(i)
	}
	slices.SortFunc(sorted, func(x, y int32) int { return bytes.Compare(b.dictionary.Entry(x), b.dictionary.Entry(y)) })
	b.bytes.kind = spec.DictionaryData
	for rank, number := range sorted {
		ranks[number] = int32(rank)
		b.bytes.write(b.dictionary.Entry(number))
		b.lengths.add([]int64{int64(len(b.dictionary.Entry(number)))})
	}
	var room [rle.MaxRun]int64
	for i := range b.starts {
		b.ranks.beginGroup()
		least, most := int32(len(ranks)), int32(-1)
		for numbers := range slices.Chunk(b.group(i), len(room)) {
			for j, number := range numbers {
				rank := ranks[number]
				room[j%len(room)], least, most = int64(rank), min(least, rank), max(most, rank)
			}
			b.ranks.add(room[:len(numbers)])
		}
		if most >= 0 {
			b.groups[i].add(clip(b.dictionary.Entry(sorted[least])), clip(b.dictionary.Entry(sorted[most])), cmp.Less)
		}
	}
	return b.ranks.seal()
}

func (b *byteArrays) reset() {
	b.bytes.reset()
	b.lengths.reset()
	b.ranks.reset()
	b.dictionary.Reset()
	b.bytes.kind, b.isDirect, b.growth = spec.Data, !b.isText, columnar.Growth{}
	b.numbers, b.starts, b.groups = b.numbers[:0], b.starts[:0], b.groups[:0]
}

// times of day have no type in ORC, and are text.
type times struct {
	*byteArrays
	typ  data.Type
	text *data.Column
}

func (t *times) add(v columnar.Values, group *statistics) {
	from := &data.Column{Type: t.typ, Len: v.Count, Values: v.Bytes}
	t.text.Reset()
	for i := range v.Count {
		t.text.Values = value.AppendText(t.text.Values, from, i)
		t.text.EndValue()
	}
	t.byteArrays.add(t.stripe.scratch.Values(t.text), group)
}
