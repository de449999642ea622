package value

import (
	"cmp"
	"encoding/base64"
	"errors"
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/data"
	"tarn/internal/diag"
)

// Outcome is the result of reading one value.
type Outcome uint8

// The outcomes.
const (
	Fits      Outcome = iota
	Unfit             // the type would change the value, or the text is no such value
	Ambiguous         // the text has two readings
	Code              // a number would lose its leading zero or plus
)

// ErrUnfit is the cause of the error of Unfit.
var ErrUnfit = errors.New("does not fit")

// Error says why text could not be read as t.
func (o Outcome) Error(text []byte, t data.Type) *diag.Error {
	switch {
	case o == Unfit:
		return diag.New("%s %w %s", diag.Quote(text), ErrUnfit, t)
	case o == Code:
		return diag.New("%s would lose its first character as %s", diag.Quote(text), t).Try("--cast the column to %s if that is meant, or else make it a string in the table", t)
	case t.Kind.IsNumber():
		return diag.New("%s may have a decimal mark or a thousands separator", diag.Quote(text)).
			Try("name the decimal mark with --decimal")
	}
	return diag.New("%s may have the day or the month first", diag.Quote(text)).Try("say which with --date-format")
}

// Failure is a field that could not be read.
type Failure struct {
	Index   int
	Outcome Outcome
}

// Parser reads text into columns. It has scratch space, so each goroutine needs its own.
type Parser struct {
	Observer
	nulls    []bool
	failures []Failure
}

// Parse appends a column of values to dst. Those that cannot be read become
// nulls, and are returned in a slice that is good until the next call.
//
// A type holds more than inference would give it: bigint takes 012 and 7.0. So if
// seen is not nil, it gets each value that could change the column's inferred reading.
func (p *Parser) Parse(dst *data.Column, r Reading, f *Fields, seen *Profile) []Failure {
	p.nulls, p.failures = data.Grow(p.nulls[:0], f.Len), p.failures[:0]
	if r.Type.Kind == data.String {
		appendStrings(dst, f, p.nulls)
		dst.MarkNulls(p.nulls)
		if seen != nil {
			p.Observe(seen, f)
		}
		return nil
	}
	run := kernels{observer: &p.Observer, fields: f, reading: r, nulls: p.nulls, off: p.DateFormat != nil && !r.Type.Kind.IsNumber()}
	first := dst.Len
	for i := run.from(dst, 0); i < f.Len; i = run.from(dst, i+1) {
		text := f.At(i)
		if text == nil {
			dst.AppendNulls(1)
		} else {
			if seen != nil {
				p.ObserveOne(seen, text)
			}
			if outcome := p.ParseOne(dst, r, text); outcome != Fits {
				p.failures = append(p.failures, Failure{i, outcome})
			}
		}
		p.nulls[i] = dst.IsNull(first + i)
	}
	dst.MarkNulls(p.nulls)
	return p.failures
}

// ParseOne appends one value, in any spelling, to dst; or a null if it cannot be
// read. Spaces around a typed value mean nothing, so blank text is null too.
func (p *Parser) ParseOne(dst *data.Column, r Reading, text []byte) Outcome {
	if r.Type.Kind == data.String {
		dst.AppendBytes(text)
		return Fits
	}
	if text = trimSpace(text); len(text) == 0 && r.Type.Kind != data.Binary {
		dst.AppendNulls(1)
		return Fits
	}
	outcome := p.parseTyped(dst, r, text)
	if outcome != Fits {
		dst.AppendNulls(1)
	}
	return outcome
}

func (p *Parser) parseTyped(dst *data.Column, r Reading, text []byte) Outcome {
	switch kind := r.Type.Kind; {
	case r.Bare && !isBare(text, kind):
	case kind.IsNumber():
		return p.parseNumber(dst, r, text)
	case kind == data.Boolean:
		v, ok := parseBoolean(text)
		if len(text) == 1 { // as databases export them
			v, ok = text[0] == '1' || text[0]|0x20 == 't', text[0]|1 == '1' || text[0]|0x20 == 't' || text[0]|0x20 == 'f'
		}
		return appendIf(dst, v, ok)
	case kind == data.Date || kind == data.Timestamp:
		m, outcome := readMoment(text, p.DateFormat).under(r.order)
		if outcome != Fits {
			return outcome
		}
		return appendMoment(dst, m)
	case kind == data.Time:
		var m moment
		s := dateScanner{rest: text}
		s.clock(&m)
		ticks, exact := m.ticks(r.Type.TicksPerSecond())
		return appendIf(dst, ticks, exact && !s.failed && len(s.rest) == 0)
	case kind == data.Binary:
		if values, err := base64.StdEncoding.AppendDecode(dst.Values, text); err == nil {
			dst.Values = values
			dst.EndValue()
			return Fits
		}
	}
	return Unfit
}

func (p *Parser) parseNumber(dst *data.Column, r Reading, text []byte) Outcome {
	t := r.Type
	point, comma := p.readNumber(text, r.mark)
	n := cmp.Or(point, comma)
	switch {
	case point != nil && comma != nil, r.mark == 0 && comma != nil && !comma.marked:
		return Ambiguous
	case n != nil && n.code && r.NoCodes:
		return Code
	case t.Kind == data.Double || t.Kind == data.Float:
		f, ok := specialFloat(text)
		if n != nil {
			f, ok = n.float(8 * t.Kind.Width())
			ok = ok || p.RoundsFractions && n.hasFraction() && f != 0 && !math.IsInf(f, 0)
		}
		if t.Kind == data.Float {
			return appendIf(dst, float32(f), ok)
		}
		return appendIf(dst, f, ok)
	case n == nil:
		return Unfit
	case t.Kind == data.Decimal:
		v, ok := n.decimal(int(t.Precision), int(t.Scale))
		return appendIf[decimal128.Num](dst, v, ok)
	}
	v, ok := n.integer(t.Kind)
	if t.Kind == data.BigInt {
		return appendIf(dst, v, ok)
	}
	return appendIf(dst, int32(v), ok)
}

func appendMoment(dst *data.Column, m moment) Outcome {
	if dst.Type.Kind == data.Date {
		return appendIf(dst, m.days, m.seconds == 0 && m.nanos == 0 && m.offset == 0)
	}
	ticks, exact := m.ticks(dst.Type.TicksPerSecond())
	return appendIf(dst, ticks, exact && (dst.Type.Zoned || m.offset == 0))
}

func appendIf[T data.Fixed](dst *data.Column, v T, ok bool) Outcome {
	if !ok {
		return Unfit
	}
	data.Append(dst, v)
	return Fits
}

// readMoment tries the user's format, then the common spellings.
func readMoment(text []byte, format *DateFormat) dateReadings {
	if format == nil {
		return parseMoment(text)
	}
	if m, ok := format.parse(text); ok {
		return dateReadings{m, m, dayFirst | monthFirst}
	}
	r := parseMoment(text)
	if format.order != 0 {
		r.valid &= format.order
	}
	return r
}

// under returns the reading in the given order, or the only one if that is 0.
func (r dateReadings) under(o order) (moment, Outcome) {
	if o == 0 {
		if r.ambiguous() {
			return moment{}, Ambiguous
		}
		o = r.valid
	}
	switch {
	case r.valid&o&dayFirst != 0:
		return r.dayFirst, Fits
	case r.valid&o&monthFirst != 0:
		return r.monthFirst, Fits
	}
	return moment{}, Unfit
}

func parseBoolean(text []byte) (v, ok bool) {
	v = isWord(text, "true")
	return v, v || isWord(text, "false")
}

func trimSpace(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	for n := len(text); n > 0 && (text[n-1] == ' ' || text[n-1] == '\t'); n-- {
		text = text[:n-1]
	}
	return text
}
