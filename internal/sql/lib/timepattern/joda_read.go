package timepattern

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/unsupported"
)

// setting is a field that was read.
type setting struct {
	field field
	value int64
}

// maxSettings is how many fields of one text are read.
const maxSettings = 16

// jodaReading is what has been found in a text so far.
type jodaReading struct {
	calendar.Scanner
	settings [maxSettings]setting
	count    int
	zone     calendar.Zone
}

var (
	errSkipped     = errors.New("the clocks of its zone skip that time")
	errOddSettings = unsupported.Errorf("a pattern with an era, a century or more than 16 fields cannot be read")
)

// Parse reads a whole text. The zone is UTC if none was written.
func (p *Joda) Parse(s string) (instant int64, zone calendar.Zone, err error) {
	r := jodaReading{Scanner: calendar.Scanner{Rest: s}}
	if r.read(p.elements); !r.Done() {
		return 0, zone, ErrMismatch
	}
	local, err := r.resolve()
	if err != nil {
		return 0, zone, err
	}
	instant, shown := r.zone.Instant(local)
	if !shown {
		return 0, zone, errSkipped
	}
	return instant, r.zone, nil
}

func (r *jodaReading) set(f field, v int64) {
	r.settings[min(r.count, maxSettings-1)] = setting{f, v}
	r.count++
}

func (r *jodaReading) read(elements []element) {
	for i := 0; i < len(elements) && !r.Failed; i++ {
		switch e := &elements[i]; e.kind {
		case literal:
			r.Failed = !acceptFolded(&r.Scanner, e.text)
		case number:
			sign := int64(1)
			if e.signs != unsigned {
				sign = r.Sign()
			}
			r.set(e.field, sign*r.Number(1, min(e.most, anyWidth)))
		case shortYear:
			if e.lenient && r.CountDigits() != 2 {
				r.set(e.field, r.Sign()*r.Number(1, anyWidth))
			} else {
				r.set(e.field, inCentury(r.Number(2, 2), e.first))
			}
		case name:
			r.name(e)
		case fraction:
			r.fraction(e)
		case offset:
			r.readOffset()
		case zoneName, zoneID:
			r.readZone(e)
		case optional:
			before, count, zone := r.Scanner, r.count, r.zone
			if r.read(e.parts); r.Failed {
				r.Scanner, r.count, r.zone = before, count, zone
			}
		case choice:
			r.choose(e.parts)
		}
	}
}

func (r *jodaReading) choose(sections []element) {
	best := *r
	best.Failed = true
	for i := 0; i < len(sections) && !best.Done(); i++ {
		attempt := *r
		if attempt.read(sections[i].parts); !attempt.Failed && (best.Failed || len(attempt.Rest) < len(best.Rest)) {
			best = attempt
		}
	}
	*r = best
}

// name reads a word in full or cut short: as it is spelled, or all in one letter case.
func (r *jodaReading) name(e *element) {
	for _, width := range [...]int{MaxLength, 3} {
		for i, word := range e.names {
			word = cut(word, width)
			next := cut(r.Rest, len(word))
			if strings.EqualFold(next, word) && (next == word || next == strings.ToLower(word) || next == strings.ToUpper(word)) {
				r.Rest = r.Rest[len(word):]
				r.set(e.field, bounds[e.field][0]+int64(i))
				return
			}
		}
	}
	r.Failed = true
}

// fraction reads a part of a second, or in ISO 8601 of a minute or an hour.
func (r *jodaReading) fraction(e *element) {
	scale := int64(1000)
	switch e.field {
	case minute:
		scale *= 60
	case hour:
		scale *= 3600
	}
	r.Failed = r.CountDigits() == 0
	tenths := int64(0)
	for range min(r.CountDigits(), e.most) {
		tenths += r.Number(1, 1) * scale
		scale /= 10
	}
	r.set(microsecond, tenths/10*calendar.Millisecond)
}

// readOffset reads Z, or hours and perhaps minutes and seconds, with or without colons.
func (r *jodaReading) readOffset() {
	if r.zone = (calendar.Zone{}); acceptFolded(&r.Scanner, "Z") {
		return
	}
	r.Failed = !strings.HasPrefix(r.Rest, "+") && !strings.HasPrefix(r.Rest, "-")
	sign, parts := r.Sign(), [3]int64{r.Number(2, 2)}
	colons := strings.HasPrefix(r.Rest, ":")
	for i := 1; i < len(parts) && (colons && r.Accept(':') || !colons && r.CountDigits() > 0); i++ {
		parts[i] = r.Number(2, 2)
	}
	v, ok := calendar.Clock(parts[0], parts[1], parts[2])
	r.zone, r.Failed = calendar.Fixed(sign*v), r.Failed || !ok
}

func (r *jodaReading) readZone(e *element) {
	if e.kind == zoneID {
		zone, found := acceptRegion(&r.Scanner)
		r.zone, r.Failed = zone, !found
		return
	}
	for _, universal := range [...]string{"UTC", "GMT", "UT"} {
		if rest, found := strings.CutPrefix(r.Rest, universal); found {
			r.Rest, r.zone = rest, calendar.Zone{}
			return
		}
	}
	zone, found := americanZone(&r.Scanner)
	r.zone, r.Failed = zone, !found
}

// rank orders fields from the longest. Those of one rank stay as they were written.
func (f field) rank() field {
	switch f {
	case yearOfEra, weekYear:
		return year
	case clockHour:
		return hour
	case halfClockHour:
		return halfDayHour
	}
	return f
}

// resolve sets each field in turn, from the longest, and resets those below it. It then
// sets them all again with no resets, since a day of the week may have changed the month.
func (r *jodaReading) resolve() (int64, error) {
	if r.count > maxSettings {
		return 0, errOddSettings
	}
	settings := r.settings[:r.count]
	slices.SortStableFunc(settings, func(a, b setting) int { return cmp.Compare(a.field.rank(), b.field.rank()) })
	t := draft{date: calendar.Date{Year: 1970, Month: 1, Day: 1}}
	if len(settings) > 0 && settings[0].field < year {
		return 0, errOddSettings
	} else if len(settings) > 0 && month <= settings[0].field && settings[0].field <= weekday {
		settings = slices.Insert(settings, 0, setting{year, 2000})
	}
	for pass := range 2 {
		for i, s := range settings {
			if !t.set(s) {
				return 0, ErrMismatch
			}
			if pass == 0 || i == len(settings)-1 {
				t.resetBelow(s.field)
			}
		}
	}
	return calendar.At(t.date.Days(), t.clock+t.fraction)
}

// draft is a time whose fields are being set.
type draft struct {
	date            calendar.Date
	clock, fraction int64
}

func (t *draft) setClock(unit, within, v int64) { t.clock += v*unit - t.clock%within/unit*unit }

func (t *draft) set(s setting) bool {
	v := s.value
	if !s.field.allows(v) && s.field != microsecond {
		return false
	}
	switch s.field {
	case year, yearOfEra:
		t.date = t.date.AddMonths((v - t.date.Year) * 12)
	case month:
		t.date = t.date.AddMonths(v - t.date.Month)
	case day:
		t.date.Day = v
		return t.date.Valid()
	case yearDay:
		y := t.date.Year
		t.date = calendar.DateOf(calendar.Date{Year: y, Month: 1, Day: v}.Days())
		return t.date.Year == y
	case weekYear, week, weekday:
		return t.setInWeeks(s)
	case halfDay:
		t.setClock(12*calendar.Hour, calendar.Day, v)
	case hour, clockHour:
		t.setClock(calendar.Hour, calendar.Day, v%24)
	case halfDayHour, halfClockHour:
		t.setClock(calendar.Hour, 12*calendar.Hour, v%12)
	case minute:
		t.setClock(calendar.Minute, calendar.Hour, v)
	case second:
		t.setClock(calendar.Second, calendar.Minute, v)
	default:
		t.fraction = v
	}
	return true
}

func (t *draft) setInWeeks(s setting) bool {
	y, w := calendar.WeekOf(t.date.Days())
	d := calendar.Weekday(t.date.Days())
	switch s.field {
	case weekYear:
		y = s.value
		w = min(w, weeksIn(y))
	case week:
		w = s.value
	default:
		d = s.value
	}
	t.date = calendar.DateOf(calendar.FirstWeek(y) + (w-1)*7 + d - 1)
	return w <= weeksIn(y)
}

func weeksIn(year int64) int64 { return (calendar.FirstWeek(year+1) - calendar.FirstWeek(year)) / 7 }

// resetBelow goes back to the first day of a year, month or week. Nothing is set yet below the fields of the clock.
func (t *draft) resetBelow(f field) {
	switch f {
	case year, yearOfEra:
		t.date.Month, t.date.Day = 1, 1
	case month:
		t.date.Day = 1
	case weekYear:
		y, _ := calendar.WeekOf(t.date.Days())
		t.date = calendar.DateOf(calendar.FirstWeek(y))
	case week:
		t.date = calendar.DateOf(t.date.Days() + 1 - calendar.Weekday(t.date.Days()))
	}
}
