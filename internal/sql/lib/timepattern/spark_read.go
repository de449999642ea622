package timepattern

import (
	"errors"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/chars"
	"tarn/internal/sql/lib/unsupported"
)

// ErrMismatch is the error for a text that does not fit its pattern, or is no time.
var ErrMismatch = errors.New("it does not fit the pattern")

// sparkReading is what has been found in a text so far.
type sparkReading struct {
	calendar.Scanner
	values      [fieldCount]int64
	found       uint32 // a bit for each field
	zone        calendar.Zone
	hasZone     bool
	offset      int64
	hasOffset   bool
	unknownZone bool
}

// Parse reads a whole text. It returns the time as it was written, and the zone, which is UTC if none was.
func (p *Spark) Parse(s string) (local int64, zone calendar.Zone, err error) {
	r := sparkReading{Scanner: calendar.Scanner{Rest: s}}
	if r.read(p.elements); r.unknownZone {
		return 0, zone, unsupported.Errorf("the name of the zone in %s is not one that tarn reads; write an offset or a region", diag.Quote(s))
	}
	if !r.Done() {
		return 0, zone, ErrMismatch
	}
	days, clock := r.days(), r.clock()
	if r.Failed {
		return 0, zone, ErrMismatch
	}
	if !r.hasZone {
		r.zone = calendar.Fixed(r.offset)
	}
	local, err = calendar.At(days, clock)
	return local, r.zone, err
}

func (r *sparkReading) has(f field) bool { return r.found&(1<<f) != 0 }

// set fails if the field already has another value.
func (r *sparkReading) set(f field, v int64) {
	r.Failed = r.Failed || r.has(f) && r.values[f] != v
	r.values[f], r.found = v, r.found|1<<f
}

// get returns a field or its default, and fails if it is out of bounds.
func (r *sparkReading) get(f field, otherwise int64) int64 {
	if !r.has(f) {
		return otherwise
	}
	r.Failed = r.Failed || !f.allows(r.values[f])
	return r.values[f]
}

func (r *sparkReading) read(elements []element) {
	for i := 0; i < len(elements) && !r.Failed; i++ {
		switch e := &elements[i]; e.kind {
		case literal:
			r.Failed = !acceptFolded(&r.Scanner, e.text)
		case number:
			r.set(e.field, r.number(e))
		case shortYear:
			r.set(e.field, inCentury(r.Number(2, 2), e.first))
		case name:
			r.name(e)
		case fraction:
			r.Failed = r.CountDigits() == 0
			micros, _ := r.Fraction(e.most)
			r.set(microsecond, micros)
		case offset:
			v := r.readOffset(e)
			r.Failed = r.Failed || r.hasOffset && r.offset != v || max(v, -v) > 18*calendar.Hour
			r.offset, r.hasOffset = v, true
		case zoneName, zoneID:
			r.readZone(e)
		case optional, choice:
			before := *r
			if r.read(e.parts); r.Failed && !r.unknownZone {
				*r = before
			}
		}
	}
}

func (r *sparkReading) number(e *element) int64 {
	if e.width == e.most {
		return r.Number(e.width, e.most)
	}
	minus := e.signs != unsigned && r.Accept('-')
	plus := !minus && e.signs == plusWhenWide && r.Accept('+')
	count := min(r.CountDigits(), e.most+e.reserved) - e.reserved
	v := r.Number(e.width, max(count, e.width))
	if minus {
		r.Failed = r.Failed || v == 0
		return -v
	}
	r.Failed = r.Failed || e.signs == plusWhenWide && plus != (count > e.width)
	return v
}

func (r *sparkReading) name(e *element) {
	for i, word := range e.names {
		if acceptFolded(&r.Scanner, cut(word, e.width)) {
			r.set(e.field, bounds[e.field][0]+int64(i))
			return
		}
	}
	r.Failed = true
}

func (r *sparkReading) atSign() bool { return r.Rest != "" && (r.Rest[0] == '+' || r.Rest[0] == '-') }

func (r *sparkReading) readOffset(e *element) int64 {
	afterGMT := e.zero == "GMT"
	if zero := acceptFolded(&r.Scanner, e.zero); zero && (!afterGMT || !r.atSign()) {
		return 0
	} else if !r.atSign() || afterGMT && !zero {
		r.Failed = true
		return 0
	}
	sign, hourDigits := r.Sign(), 2
	if afterGMT && e.width == 1 {
		hourDigits = 1
	}
	hours, seconds := r.Number(hourDigits, 2), int64(0)
	minutes, found := r.sixtieths(e.text)
	r.Failed = r.Failed || !found && e.width > 1 || hours > 23
	if found && (e.width >= 4 || afterGMT) {
		seconds, _ = r.sixtieths(e.text)
	}
	v, _ := calendar.Clock(hours, minutes, seconds)
	return sign * v
}

// sixtieths reads a separator and two digits below 60, if they are next.
func (r *sparkReading) sixtieths(separator string) (int64, bool) {
	ahead := r.Scanner
	if acceptFolded(&ahead, separator) {
		if v := ahead.Number(2, 2); !ahead.Failed && v < 60 {
			r.Scanner = ahead
			return v, true
		}
	}
	return 0, false
}

func (r *sparkReading) readZone(e *element) {
	r.hasZone = true
	universal := acceptFolded(&r.Scanner, "UTC") || acceptFolded(&r.Scanner, "GMT") || acceptFolded(&r.Scanner, "UT")
	if r.atSign() {
		v := r.readOffset(&element{width: 5, text: ":", zero: "Z"})
		r.zone, r.unknownZone = calendar.Fixed(v), r.Failed && universal
		r.Failed = r.Failed || max(v, -v) > 18*calendar.Hour
		return
	}
	word := r.Rest[:len(r.Rest)-len(strings.TrimLeftFunc(r.Rest, func(c rune) bool { return c < 128 && chars.IsLetter(byte(c)) }))]
	if universal || strings.EqualFold(word, "Z") && acceptFolded(&r.Scanner, "Z") {
		r.zone = calendar.Zone{}
		return
	}
	found := false
	if e.kind == zoneName && len(word) == 3 {
		r.zone, found = americanZone(&r.Scanner)
	}
	if !found && strings.HasPrefix(r.Rest[len(word):], "/") {
		r.zone, found = acceptRegion(&r.Scanner)
	}
	// Java knows hundreds of names, many of them ambiguous, and in any letter case.
	r.Failed, r.unknownZone = !found, !found && len(word) > 1
}

func (r *sparkReading) days() int64 {
	if r.has(era) && r.has(yearOfEra) {
		y := r.get(yearOfEra, 0)
		if r.values[era] == 0 {
			y = 1 - y
		}
		r.set(year, y)
	}
	date := calendar.Date{Year: r.get(year, 1970), Month: r.get(month, 1), Day: r.get(day, 1)}
	if r.has(yearDay) {
		counted := calendar.DateOf(calendar.Date{Year: date.Year, Month: 1, Day: r.get(yearDay, 1)}.Days())
		r.set(year, counted.Year)
		r.set(month, counted.Month)
		r.set(day, counted.Day)
		r.Failed, date = r.Failed || counted.Year != date.Year, counted
	}
	r.Failed = r.Failed || !date.Valid()
	return date.Days()
}

func (r *sparkReading) clock() int64 {
	if r.has(clockHour) {
		r.set(hour, r.get(clockHour, 0)%24)
	}
	if r.has(halfClockHour) {
		r.set(halfDayHour, r.get(halfClockHour, 0)%12)
	}
	h := r.get(hour, r.get(halfDay, 0)*12+r.get(halfDayHour, 0))
	r.set(halfDay, h/12)
	r.set(halfDayHour, h%12)
	clock, _ := calendar.Clock(h, r.get(minute, 0), r.get(second, 0))
	return clock + r.values[microsecond]
}
