package encode

import (
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"tarn/internal/data"
	"tarn/internal/format/columnar"
)

// A page ends with the batch that takes it past either of these, while it is still in cache.
const (
	pageEntries = 16 << 10
	pageBytes   = 128 << 10
)

// chunk encodes one leaf of one row group. It starts with a dictionary, and
// goes on in PLAIN once that does not pay.
type chunk struct {
	*leaf
	work  *scratch
	pages *pageStore

	dictionary columnar.Dictionary
	growth     columnar.Growth
	isPlain    bool
	contents   columnar.Contents // of the plain pages

	open page // the page being filled

	dictionaryPage []byte
	dataPages      [][]byte
	numberedPages  int // how many of dataPages use the dictionary
	entries, nulls int64
	rawSize        int64 // of the pages before compression
	bounds         bounds
}

type page struct {
	entries, nulls int
	def, rep       []byte // of a nested column
	isNull         []bool // of a flat one, up to its last batch with a null
	numbers        []int32
	body           []byte // levelRoom, and then PLAIN values; or nothing
}

// levelRoom lets the levels of most pages go before their values with no need to move those.
const levelRoom = pageEntries / 4

func (p *page) plain() []byte { return p.body[min(levelRoom, len(p.body)):] }

// withRoom returns the body, for values to be appended.
func (p *page) withRoom() []byte {
	if len(p.body) == 0 {
		return data.Grow(p.body, levelRoom)
	}
	return p.body
}

func (p *page) reset() {
	*p = page{def: p.def[:0], rep: p.rep[:0], isNull: p.isNull[:0], numbers: p.numbers[:0], body: p.body[:0]}
}

func (c *chunk) reset() {
	c.dictionary.Reset()
	c.open.reset()
	*c = chunk{leaf: c.leaf, work: c.work, pages: c.pages, dictionary: c.dictionary, open: c.open, dataPages: c.dataPages[:0]}
}

// unpaged is the number of bytes held outside the page store.
func (c *chunk) unpaged() int {
	return len(c.dictionary.Plain()) + len(c.open.plain()) + len(c.open.numbers) + len(c.open.rep)
}

func (c *chunk) addFlat(column *data.Column) {
	v, p := c.work.values(column, c.physical), &c.open
	if v.Count < column.Len {
		p.isNull = append(append(p.isNull, make([]bool, p.entries-len(p.isNull))...), column.Nulls...)
	}
	c.add(v, column.Len)
}

func (c *chunk) addNested(column *data.Column, def, rep []byte) {
	c.open.def = append(c.open.def, def...)
	if c.maxRep > 0 {
		c.open.rep = append(c.open.rep, rep...)
	}
	c.add(c.work.values(column, c.physical), len(def))
}

// add adds values whose levels are already in the open page.
func (c *chunk) add(v columnar.Values, entries int) {
	p := &c.open
	c.isPlain = c.isPlain || c.physical == spec.Boolean || c.physical == spec.FixedLenByteArray
	if !c.isPlain && v.Count > 0 && !c.number(v) {
		c.leaveDictionary()
	}
	if c.isPlain {
		p.body = appendPlain(p.withRoom(), v)
	}
	p.entries += entries
	p.nulls += entries - v.Count
	if p.entries >= pageEntries || len(p.plain()) >= pageBytes {
		c.endPage()
	}
}

// number adds values by way of the dictionary, if that is possible and worth it.
func (c *chunk) number(v columnar.Values) bool {
	p := &c.open
	numbers := data.Grow(p.numbers, v.Count)
	ok := c.dictionary.Add(numbers[len(p.numbers):], v, &c.work.Scratch)
	if !ok || c.numberedPages == 0 && !c.growth.LevelsOff(v.Count, &c.dictionary) {
		return false
	}
	p.numbers = numbers
	return true
}

// leaveDictionary turns the open page into a PLAIN one.
func (c *chunk) leaveDictionary() {
	p := &c.open
	p.body, p.numbers = c.dictionary.AppendPlain(slices.Grow(p.withRoom(), pageBytes+pageBytes/4), p.numbers), p.numbers[:0]
	c.isPlain = true
	switch c.physical {
	case spec.ByteArray:
		c.contents = columnar.Text
	case spec.Int64:
		c.contents = columnar.Numbers
	}
	if c.numberedPages == 0 {
		c.dictionary.Reset()
	}
}

func (c *chunk) endPage() {
	p, body := &c.open, c.work.page[:0]
	if c.maxRep > 0 {
		body = c.appendLevels(body, p.rep, c.maxRep)
	}
	if len(p.def) > 0 {
		body = c.appendLevels(body, p.def, c.maxDef)
	} else {
		c.work.packed = appendPresence(c.work.packed[:0], p.isNull, p.entries)
		body = columnar.AppendByteArray(body, c.work.packed)
	}
	encoding := spec.Plain
	switch {
	case !c.isPlain && c.dictionary.Len() > 0:
		width := max(bits.Len(uint(c.dictionary.Len()-1)), 1)
		c.work.page = appendNumbers(append(body, byte(width)), p.numbers, uint(width))
		body, encoding = c.work.page, spec.RLEDictionary
		c.numberedPages++
	case c.physical == spec.Boolean:
		c.work.page = appendBits(body, p.plain())
		body = c.work.page
	case len(body) > levelRoom:
		c.work.page = append(body, p.plain()...) //nolint:gocritic // body is c.work.page, refilled
		body = c.work.page
	default:
		c.work.page, body = body, p.withRoom()[levelRoom-len(body):]
		copy(body, c.work.page)
	}
	c.bounds.add(p.plain(), c.physical)
	c.dataPages = append(c.dataPages, c.store(body, spec.PageHeader{
		Type: spec.DataPage,
		DataPageHeader: thrift.New(spec.DataPageHeader{
			NumValues: int32(p.entries), Encoding: encoding,
			DefinitionLevelEncoding: spec.RLE, RepetitionLevelEncoding: spec.RLE,
			Statistics: spec.Statistics{NullCount: int64(p.nulls)},
		}),
	}))
	c.entries += int64(p.entries)
	c.nulls += int64(p.nulls)
	p.reset()
}

func (c *chunk) appendLevels(dst, levels []byte, most byte) []byte {
	packed, err := (&rle.Encoding{BitWidth: bits.Len8(most)}).EncodeLevels(c.work.packed, levels)
	c.pages.fail(err)
	c.work.packed = packed
	return columnar.AppendByteArray(dst, packed)
}

func (c *chunk) store(body []byte, header spec.PageHeader) []byte {
	contents := new(columnar.Other)
	if len(c.open.plain()) > 0 {
		contents = &c.contents
	}
	stored, rawSize := c.pages.add(body, header, contents)
	c.rawSize += int64(rawSize)
	return stored
}

func (c *chunk) seal() {
	if c.open.entries > 0 {
		c.endPage()
	}
	if c.numberedPages > 0 {
		c.bounds.add(c.dictionary.Plain(), c.physical)
		c.dictionaryPage = c.store(c.dictionary.Plain(), spec.PageHeader{
			Type:                 spec.DictionaryPage,
			DictionaryPageHeader: thrift.New(spec.DictionaryPageHeader{NumValues: int32(c.dictionary.Len()), Encoding: spec.Plain}),
		})
	}
}

// metadata describes the sealed chunk, but for its place in the file.
func (c *chunk) metadata() spec.ColumnMetaData {
	meta := spec.ColumnMetaData{
		Type: c.physical, PathInSchema: c.path, Encoding: []spec.Encoding{spec.Plain, spec.RLE},
		NumValues: c.entries, TotalUncompressedSize: c.rawSize,
		Statistics: spec.Statistics{NullCount: c.nulls},
	}
	meta.Statistics.MinValue, meta.Statistics.MaxValue = c.bounds.written(c.physical)
	// Readers skip a row group by its dictionary only if these counts show that it covers every page.
	if c.numberedPages > 0 {
		meta.Encoding = append(meta.Encoding, spec.RLEDictionary)
		meta.EncodingStats = []spec.PageEncodingStats{
			{PageType: spec.DictionaryPage, Encoding: spec.Plain, Count: 1},
			{PageType: spec.DataPage, Encoding: spec.RLEDictionary, Count: int32(c.numberedPages)},
		}
	}
	if plain := len(c.dataPages) - c.numberedPages; plain > 0 {
		meta.EncodingStats = append(meta.EncodingStats, spec.PageEncodingStats{PageType: spec.DataPage, Encoding: spec.Plain, Count: int32(plain)})
	}
	return meta
}
