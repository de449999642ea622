// Package trinotime reads and writes dates, times, zones and intervals as Trino's casts do.
package trinotime

import (
	"errors"
	"math"
	"slices"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/unsupported"
)

// ErrMalformed is the error for a text that is no date, time or timestamp.
var ErrMalformed = errors.New("malformed")

// MaxPrecision is the most digits after the second that a type can have.
const MaxPrecision = 12

// ParseDate reads y-m-d.
func ParseDate(text string) (int32, error) {
	s := calendar.Scanner{Rest: strings.TrimSpace(text)}
	days := scanDate(&s, 1)
	if !s.Done() || days < math.MinInt32 || days > math.MaxInt32 {
		return 0, ErrMalformed
	}
	return int32(days), nil
}

func scanDate(s *calendar.Scanner, leastYearDigits int) int64 {
	date := calendar.Date{Year: s.Sign() * s.Number(leastYearDigits, 9)}
	s.Expect('-')
	date.Month = s.Number(1, 2)
	s.Expect('-')
	date.Day = s.Number(1, 2)
	s.Failed = s.Failed || !date.Valid()
	return date.Days()
}

// AppendDate writes a day, with no plus before a year of five digits.
func AppendDate(dst []byte, days int32) []byte {
	start := len(dst)
	if dst = calendar.AppendDate(dst, int64(days)); dst[start] == '+' {
		return slices.Delete(dst, start, start+1)
	}
	return dst
}

// Written is a time or a timestamp as its text has it.
type Written struct {
	Local     int64
	Precision int    // the digits after the second
	finer     string // those after the sixth
	Zone      string // as it was written, if it was
}

func (w *Written) scanClock(s *calendar.Scanner) int64 {
	hour := s.Number(1, 2)
	s.Expect(':')
	minute, second, micros := s.Number(1, 2), int64(0), int64(0)
	if s.Accept(':') {
		if second = s.Number(1, 2); s.Accept('.') {
			w.Precision = s.CountDigits()
			micros, w.finer = s.Fraction(w.Precision)
			s.Failed = s.Failed || w.Precision == 0
		}
	}
	clock, ok := calendar.Clock(hour, minute, second)
	s.Failed = s.Failed || !ok
	return clock + micros
}

// ScanTime reads h:m, h:m:s or h:m:s.f, and takes what follows for a zone.
func ScanTime(text string) (w Written, err error) {
	s := calendar.Scanner{Rest: text}
	w.Local = w.scanClock(&s)
	if w.Zone = strings.TrimSpace(s.Rest); s.Failed {
		return w, ErrMalformed
	}
	return w, nil
}

// ScanTimestamp reads a date, and after a space a time, a zone, or both.
func ScanTimestamp(text string) (w Written, err error) {
	s := calendar.Scanner{Rest: text}
	days, clock := scanDate(&s, 4), int64(0)
	if s.Rest != "" {
		if s.Expect(' '); s.CountDigits() > 0 {
			clock = w.scanClock(&s)
		}
	}
	if w.Zone = strings.TrimLeft(s.Rest, " \t\n\v\f\r"); s.Failed {
		return w, ErrMalformed
	}
	w.Local, err = calendar.At(days, clock)
	return w, err
}

// Round gives the time at a precision.
func (w Written) Round(precision int) (int64, error) {
	kept := w.finer[:min(max(precision-6, 0), len(w.finer))]
	up := precision >= 6 && len(w.finer) > len(kept) && w.finer[len(kept)] >= '5'
	switch {
	case w.Precision > MaxPrecision:
		return 0, unsupported.Errorf("a time has more than 12 digits after the second")
	case up && strings.Trim(kept, "9") == "":
		return w.Local + 1, nil
	case up || strings.Trim(kept, "0") != "":
		return 0, ErrTooFine
	}
	return calendar.Round(w.Local, precision), nil
}

// ErrTooFine is the error for a time that has a part of a microsecond.
var ErrTooFine = unsupported.Errorf("a time has a part of a microsecond, which tarn does not keep; use a precision of 6 or less")

// Instant rounds the time, and finds it in its zone, which is UTC if none was written. It reports whether the zone's clocks show that time.
func (w Written) Instant(precision int) (instant int64, zone calendar.Zone, shown bool, err error) {
	rounded, err := w.Round(precision)
	if err != nil || w.Zone == "" {
		return rounded, zone, true, err
	}
	zone, ok := calendar.JavaZone(w.Zone)
	if !ok {
		return 0, zone, false, ErrMalformed
	}
	instant, shown = zone.Instant(w.Local)
	return instant + rounded - w.Local, zone, shown, nil
}

// Zone finds a zone by its name or offset.
func Zone(name string) (calendar.Zone, error) {
	switch strings.TrimPrefix(name, "Etc/") {
	case "UTC", "GMT", "UT", "GMT0", "UCT", "Universal":
		return calendar.Zone{}, nil
	}
	if name == "Z" || name == "Zulu" || name == "Greenwich" {
		return calendar.Zone{}, nil
	}
	sign := strings.IndexAny(name, "+-")
	if sign >= 0 && slices.Contains([]string{"", "UTC", "GMT", "UT", "Etc/UTC", "Etc/GMT", "Etc/UT"}, name[:sign]) {
		s := calendar.Scanner{Rest: name[sign:]}
		direction, hours, minutes := s.Sign(), s.Number(1, 2), int64(0)
		if s.Accept(':') || s.Rest != "" && sign == 0 {
			minutes = s.Number(2, 2)
		}
		if name[:sign] == "Etc/GMT" { // the tz database counts these westwards
			direction = -direction
		}
		if offset, ok := calendar.Clock(hours, minutes, 0); ok && s.Done() {
			return Checked(calendar.Fixed(direction * offset))
		}
	} else if zone, ok := calendar.Region(name); ok && !strings.HasPrefix(name, "Etc/") {
		return zone, nil
	}
	return calendar.Zone{}, diag.New("there is no time zone %s", diag.Quote(name)).Try("give a region such as Europe/Paris, or an offset such as +01:00")
}

// Checked returns the zone that Trino keeps for one that was read.
func Checked(zone calendar.Zone) (calendar.Zone, error) {
	offset, fixed := zone.FixedOffset()
	switch {
	case !fixed:
		return Zone(zone.String())
	case offset%calendar.Minute != 0 || max(offset, -offset) > 14*calendar.Hour:
		return zone, errors.New("the offset of a time zone must be whole minutes, and at most 14 hours")
	}
	return zone, nil
}

// ParseTime reads a time with no zone.
func ParseTime(text string, precision int) (int64, error) {
	w, err := ScanTime(text)
	if err != nil || w.Zone != "" {
		return 0, ErrMalformed
	}
	clock, err := w.Round(precision)
	return clock % calendar.Day, err
}

// ParseTimestamp reads a timestamp. A time that its zone's clocks skip is moved on.
func ParseTimestamp(text string, precision int) (instant int64, zone calendar.Zone, err error) {
	w, err := ScanTimestamp(strings.TrimSpace(text))
	if err == nil {
		instant, zone, _, err = w.Instant(precision)
	}
	return instant, zone, err
}
