package sparktime

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/lib/calendar"
)

// Field is a part of an interval.
type Field int

// The fields, from the longest.
const (
	Year Field = iota
	Month
	Day
	Hour
	Minute
	Second
)

var fields = [...]struct {
	name      string
	size      int64 // in months or microseconds
	separator byte  // from the field before
}{
	{"year", 12, 0}, {"month", 1, '-'},
	{"day", calendar.Day, 0}, {"hour", calendar.Hour, ' '}, {"minute", calendar.Minute, ':'}, {"second", calendar.Second, ':'},
}

// Size is the months or microseconds in one of f.
func (f Field) Size() int64 { return fields[f].size }

// Span is the fields of an interval's type.
type Span struct{ First, Last Field }

// String is the span as a type has it, such as "day to second".
func (p Span) String() string {
	if p.First == p.Last {
		return fields[p.First].name
	}
	return fields[p.First].name + " to " + fields[p.Last].name
}

// fit narrows a sum to what an interval of the span holds.
func (p Span) fit(sum *big.Int) (int64, bool) {
	v := sum.Int64()
	return v, sum.IsInt64() && (p.First >= Day || math.MinInt32 <= v && v <= math.MaxInt32)
}

func addProduct(sum *big.Int, n, size int64) {
	sum.Add(sum, new(big.Int).Mul(big.NewInt(n), big.NewInt(size)))
}

// Append writes an interval as its literal.
func (p Span) Append(dst []byte, v int64) []byte {
	dst = append(dst, "INTERVAL '"...)
	rest := uint64(v)
	if v < 0 {
		dst, rest = append(dst, '-'), -rest
	}
	for f := p.First; f <= p.Last; f++ {
		width, size := 1, uint64(f.Size())
		if f > Day {
			width = 2
		}
		if f > p.First {
			dst = append(dst, fields[f].separator)
		}
		dst, rest = calendar.AppendPadded(dst, int64(rest/size), width), rest%size
	}
	if p.Last == Second {
		dst = calendar.AppendFraction(dst, int64(rest), calendar.Shortest)
	}
	return append(append(dst, "' "...), strings.ToUpper(p.String())...)
}

// Parse reads the span's fields, as in "1 02:30", or a whole literal that has them.
func (p Span) Parse(text string) (int64, error) {
	s, sign := calendar.Scanner{Rest: Trim(text)}, int64(1)
	if head, rest, quoted := strings.Cut(strings.ToLower(s.Rest), "'"); quoted {
		inside, tail, _ := strings.Cut(rest, "'")
		before := calendar.Scanner{Rest: Trim(strings.TrimPrefix(head, "interval "))}
		sign, s.Rest = before.Sign(), inside
		s.Failed = !before.Done() || !strings.HasPrefix(head, "interval ") || strings.Join(strings.Fields(tail), " ") != p.String()
	}
	sign *= s.Sign()
	sum := new(big.Int)
	addProduct(sum, sign*s.Number(1, 18), p.First.Size())
	for f := p.First + 1; f <= p.Last; f++ {
		s.Expect(fields[f].separator)
		n := s.Number(1, 2)
		s.Failed = s.Failed || n*f.Size() >= (f-1).Size()
		addProduct(sum, sign*n, f.Size())
	}
	if p.Last == Second && s.Accept('.') {
		s.Failed = s.Failed || s.CountDigits() == 0
		micros, _ := s.Fraction(9)
		addProduct(sum, sign, micros)
	}
	v, ok := p.fit(sum)
	if !ok || !s.Done() {
		return 0, diag.New("%s is not an interval %s", diag.Quote(text), p)
	}
	return v, nil
}

func unitNamed(word string) (f Field, size int64, ok bool) {
	unit, ok := calendar.UnitNamed(strings.TrimSuffix(word, "s"))
	size = unit.Months + unit.Length
	if unit.Months == 0 {
		f = Day
	}
	for f < Second && f.Size() > size {
		f++
	}
	return f, size, ok && unit.Months != 3
}

// ParseUnits reads amounts with their units, such as "1 day 2 hours".
func ParseUnits(text string) (int64, Span, error) {
	s := calendar.Scanner{Rest: strings.TrimPrefix(strings.Join(strings.Fields(strings.ToLower(text)), " "), "interval ")}
	sum, span := new(big.Int), Span{Second, Year}
	for first := true; !s.Failed && (first || s.Rest != ""); first = false {
		sign := s.Sign()
		s.Accept(' ')
		whole, micros := int64(0), int64(0)
		if !strings.HasPrefix(s.Rest, ".") {
			whole = s.Number(1, 18)
		}
		hasPoint := s.Accept('.')
		if hasPoint {
			micros, _ = s.Fraction(9)
		}
		s.Expect(' ')
		var word string
		word, s.Rest, _ = strings.Cut(s.Rest, " ")
		f, size, ok := unitNamed(word)
		s.Failed = s.Failed || !ok || hasPoint && size != calendar.Second
		addProduct(sum, sign*whole, size)
		addProduct(sum, sign, micros)
		span = Span{min(span.First, f), max(span.Last, f)}
	}
	v, ok := span.fit(sum)
	switch {
	case s.Failed || !ok:
		return 0, span, diag.New("%s is not an interval", diag.Quote(text)).Try("write amounts and units, as in INTERVAL 1 DAY 2 HOURS")
	case span.First < Day && span.Last >= Day:
		return 0, span, diag.New("the interval %s mixes years or months with shorter units", diag.Quote(text)).Try("add two intervals in turn, or use make_interval")
	}
	return v, span, nil
}

// AppendCalendar writes the old kind of interval, which has months, days and microseconds.
func AppendCalendar(dst []byte, months, days, micros int64) []byte {
	start := len(dst)
	amounts := [...]int64{months / 12, months % 12, days, micros / calendar.Hour, micros % calendar.Hour / calendar.Minute}
	for f, n := range amounts {
		if n != 0 {
			dst = fmt.Appendf(dst, "%d %ss ", n, fields[f].name)
		}
	}
	if micros %= calendar.Minute; micros == 0 && len(dst) > start {
		return dst[:len(dst)-1]
	} else if micros < 0 {
		dst, micros = append(dst, '-'), -micros
	}
	dst = calendar.AppendPadded(dst, micros/calendar.Second, 1)
	return append(calendar.AppendFraction(dst, micros%calendar.Second, calendar.Shortest), " seconds"...)
}
