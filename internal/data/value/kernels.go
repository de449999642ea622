package value

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/data"
)

// kernels runs the right kernel for a column.
//
// A kernel takes fields from a given index on, sets out and nulls for each, and
// returns the index of the first that it cannot take. It takes only text for
// which inference would choose the column's type, or a narrower one.
type kernels struct {
	observer *Observer
	fields   *Fields
	reading  Reading
	nulls    []bool
	off      bool
	plains   []plain // of all the fields, once a number of over eight bytes was met
}

// from appends the fields from i on to dst, as far as a kernel can take them.
func (k *kernels) from(dst *data.Column, i int) int {
	width := k.reading.Type.Kind.Width()
	if k.off || width == 0 || i == k.fields.Len {
		return i
	}
	// Kernels index their output as they index the fields.
	start := len(dst.Values) - i*width
	dst.Values = data.Grow(dst.Values, (k.fields.Len-i)*width)
	end := k.run(dst.Values[start:], i)
	dst.Values = dst.Values[:start+end*width]
	dst.Added(end - i)
	return end
}

func (k *kernels) run(out []byte, i int) int {
	fields, t, mark := k.fields.cursor(), k.reading.Type, k.reading.mark
	switch {
	case t.Kind == data.Boolean:
		return booleans(fields, i, data.View[bool](out), k.nulls)
	case t.Kind == data.Date:
		return k.observer.calendar().dates(fields, i, data.View[int32](out), k.nulls)
	case t.Kind == data.Timestamp:
		return k.observer.calendar().timestamps(fields, i, data.View[int64](out), k.nulls, t)
	case !t.Kind.IsNumber() || t.Kind == data.Float || mark == 0 && !t.Kind.IsInteger():
		return i
	case k.plains != nil:
	case t.Kind == data.BigInt:
		i = shortIntegers(fields, i, data.View[int64](out), k.nulls)
	case t.Kind == data.Double:
		i = shortDoubles(fields, i, data.View[float64](out), k.nulls, mark)
	}
	if i == k.fields.Len {
		return i
	}
	if k.plains == nil {
		k.plains = k.observer.scanPlains(k.fields, i, cmp.Or(mark, '.'))
	}
	switch t.Kind {
	case data.Double:
		return k.doubles(i, data.View[float64](out))
	case data.Decimal:
		return decimals(k.plains, i, data.View[decimal128.Num](out), k.nulls, t)
	case data.BigInt:
		return integers(k.plains, i, data.View[int64](out), k.nulls, math.MaxInt64)
	}
	return integers(k.plains, i, data.View[int32](out), k.nulls, t.Kind.MaxInteger())
}

// doubles also takes numbers that are not quite plain, such as 260540364668598600000.0, and spares them being observed.
func (k *kernels) doubles(i int, out []float64) int {
	for n := &k.observer.point; ; i++ {
		if i = doubles(k.plains, i, out, k.nulls); i == len(out) || k.reading.Bare {
			return i
		}
		ok := n.parse(k.fields.At(i), k.reading.mark) && !n.code && n.groups == 0
		if ok {
			out[i], ok = n.float(64)
		}
		if k.nulls[i] = false; !ok {
			return i
		}
	}
}

// scanPlains returns a plain for each field, of which those from i on are set.
func (o *Observer) scanPlains(f *Fields, i int, mark byte) []plain {
	o.plains = data.Grow(o.plains[:0], f.Len)
	scanPlains(f.cursor(), i, o.plains[i:], mark)
	return o.plains
}

// firstBytes[n] masks the first n bytes of a word.
var firstBytes = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// shortIntegersPortable takes integers of up to eight bytes. Signs and nulls cost no branch.
func shortIntegersPortable(fields cursor, i int, out []int64, nulls []bool) int {
	nulls = nulls[:len(out)]
	for ; uint(i) < uint(len(out)); i++ {
		p, n := fields.at(i)
		if n > 8 {
			break
		}
		w := (load(p, 0) ^ zeros) & firstBytes[n]
		minus := uint64(bit(byte(w) == '-'^'0'))
		w ^= minus * ('-' ^ '0')
		v := eightDigits(w << ((64 - 8*n) % 64))
		// A number smaller than its length promises starts with a zero, or is a lone minus.
		if notDigits(w) != 0 || v < smallestOfLength[(2*n+uint(minus))%32] {
			break
		}
		out[i], nulls[i] = int64((v^-minus)+minus), n == 0
	}
	return i
}

// smallestOfLength holds the least magnitude written in n bytes: at 2n with no sign, at 2n+1 with a minus.
var smallestOfLength = [32]uint64{0, 0, 0, 1, 10, 1, 1e2, 10, 1e3, 1e2, 1e4, 1e3, 1e5, 1e4, 1e6, 1e5, 1e7, 1e6}

func integers[T int32 | int64](plains []plain, i int, out []T, nulls []bool, most int64) int {
	for ; i < len(out); i++ {
		null := plains[i].flags == plainNull
		v, ok := plains[i].integer()
		if bit(ok)|bit(null) == 0 || v > most || v < -most {
			break
		}
		out[i], nulls[i] = T(v), null
	}
	return i
}

var shortPowers = [8]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// shortDoublesPortable takes numbers of up to eight bytes, which a double always gives back.
func shortDoublesPortable(fields cursor, i int, out []float64, nulls []bool, mark byte) int {
	nulls = nulls[:len(out)]
	for ; uint(i) < uint(len(out)); i++ {
		p, n := fields.at(i)
		if n > 8 {
			break
		}
		nulls[i] = n == 0
		w := (load(p, 0) ^ zeros) & firstBytes[n]
		minus := bit(byte(w) == '-'^'0')
		w >>= 8 * minus
		length := n - minus
		// Close the gap that the mark leaves. With no mark, whole is 8.
		whole := leadingDigits(w)
		head := firstBytes[whole%16]
		marked := bit(whole < 8)
		digits := w&head | w>>8&^head
		length -= marked
		whole = min(whole, length)
		wrongMark := marked & bit(byte(w>>(8*whole%64)) != mark^'0')
		zeroFirst := bit(byte(w) == 0) & bit(whole > 1)
		if notDigits(digits)|uint64(wrongMark|zeroFirst|bit(length == 0)&bit(n != 0)) != 0 {
			break
		}
		v := float64(int64(eightDigits(digits<<((64-8*length)%64)))) / shortPowers[(length-whole)%8]
		out[i] = math.Float64frombits(math.Float64bits(v) | uint64(minus)<<63)
	}
	return i
}

func doublesPortable(plains []plain, i int, out []float64, nulls []bool) int {
	for ; i < len(out); i++ {
		v, exact := plains[i].double()
		if !exact {
			break
		}
		out[i], nulls[i] = v, plains[i].flags == plainNull
	}
	return i
}

func decimals(plains []plain, i int, out []decimal128.Num, nulls []bool, t data.Type) int {
	for ; i < len(out); i++ {
		number := &plains[i]
		if nulls[i] = number.flags == plainNull; nulls[i] {
			continue
		}
		shift := uint(int(t.Scale) + int(number.exponent))
		room := int(t.Precision-t.Scale) - int(number.exponent)
		if number.flags&(plainValid|plainExponent) != plainValid || shift > 19 || room <= 19 && number.digits() >= powersOfTen[room] {
			break
		}
		high, low := bits.Mul64(number.digits(), powersOfTen[shift])
		if out[i] = decimal128.New(int64(high), low); number.flags&plainNegative != 0 {
			out[i] = out[i].Negate()
		}
	}
	return i
}

// booleanWord reads true or false in any letter case, or a null.
func booleanWord(p unsafe.Pointer, n uint) (value, ok bool) {
	const trueWord, falseWord = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24, 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
	w := (load(p, 0) | 0x20*ones) & firstBytes[n%8]
	return w == trueWord, n <= 5 && bit(w == trueWord)|bit(w == falseWord)|bit(n == 0) != 0
}

func booleans(fields cursor, i int, out, nulls []bool) int {
	for ; i < len(out); i++ {
		p, n := fields.at(i)
		value, ok := booleanWord(p, n)
		if !ok {
			break
		}
		out[i], nulls[i] = value, n == 0
	}
	return i
}

func appendStrings(dst *data.Column, f *Fields, nulls []bool) {
	dst.Offsets = data.Grow(dst.Offsets, len(nulls))
	fields, offsets := f.cursor(), dst.Offsets[dst.Len:]
	for i := 0; ; i++ {
		i = shortStrings(fields, i, dst.Values[:cap(dst.Values)], offsets, nulls)
		if dst.Values = dst.Values[:offsets[i]]; i == len(nulls) {
			break
		}
		text := f.At(i)
		dst.Values = append(slices.Grow(dst.Values, len(text)+Pad), text...)
		offsets[i+1], nulls[i] = int32(len(dst.Values)), text == nil
	}
	dst.Added(len(nulls))
}

// shortStrings takes text of up to Pad bytes, while there is room. It copies in
// moves of a fixed size, which may overshoot.
func shortStrings(fields cursor, i int, values []byte, offsets []int32, nulls []bool) int {
	base, end, last := unsafe.Pointer(unsafe.SliceData(values)), int(offsets[i]), len(values)-Pad
	offsets = offsets[1:][:len(nulls)]
	for ; uint(i) < uint(len(nulls)) && end <= last; i++ {
		p, n := fields.at(i)
		to := unsafe.Add(base, end)
		*(*[16]byte)(to) = *(*[16]byte)(p)
		*(*[16]byte)(unsafe.Add(to, 16)) = *(*[16]byte)(unsafe.Add(p, 16))
		*(*[16]byte)(unsafe.Add(to, 32)) = *(*[16]byte)(unsafe.Add(p, 32))
		if n > 48 {
			if n > Pad {
				break
			}
			*(*[16]byte)(unsafe.Add(to, 48)) = *(*[16]byte)(unsafe.Add(p, 48))
		}
		end += int(n)
		offsets[i], nulls[i] = int32(end), n == 0
	}
	return i
}
