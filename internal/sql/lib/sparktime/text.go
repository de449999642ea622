// Package sparktime reads and writes dates, timestamps, zones and intervals as Spark's casts do.
package sparktime

import (
	"errors"
	"math"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/lib/calendar"
)

// ErrMalformed is the error for a text that is no date or timestamp.
var ErrMalformed = errors.New("malformed")

// Trim removes the spaces and control characters that a cast passes over.
func Trim(text string) string {
	blank := func(c byte) bool { return c <= ' ' || c == 0x7f }
	for text != "" && blank(text[0]) {
		text = text[1:]
	}
	for text != "" && blank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// scanDate reads a year, perhaps a month, and perhaps a day. It reports whether more may follow.
func scanDate(s *calendar.Scanner, yearDigits int) (days int64, whole bool) {
	date := calendar.Date{Year: s.Sign() * s.Number(4, yearDigits), Month: 1, Day: 1}
	if s.Accept('-') {
		date.Month = s.Number(1, 2)
		if whole = s.Accept('-'); whole {
			date.Day = s.Number(1, 2)
		}
	}
	s.Failed = s.Failed || !date.Valid()
	return date.Days(), whole
}

// ParseDate reads yyyy, yyyy-m or yyyy-m-d. Anything may follow a day after a space or a T.
func ParseDate(text string) (int32, error) {
	s := calendar.Scanner{Rest: Trim(text)}
	days, whole := scanDate(&s, 7)
	if whole && (s.Accept(' ') || s.Accept('T')) {
		s.Rest = ""
	}
	if !s.Done() || days < math.MinInt32 || days > math.MaxInt32 {
		return 0, ErrMalformed
	}
	return int32(days), nil
}

// written is the parts of a timestamp's text.
type written struct {
	days, clock int64
	hasDate     bool
	zone        calendar.Zone
}

func scanTimestamp(text string) (w written, ok bool) {
	s := calendar.Scanner{Rest: Trim(text)}
	digits := s.CountDigits()
	hasClock := strings.HasPrefix(s.Rest[digits:], ":") || strings.HasPrefix(text, "T") && s.Accept('T')
	if w.hasDate = !hasClock; w.hasDate {
		var whole bool
		w.days, whole = scanDate(&s, 6)
		if !whole || !s.Accept(' ') && !s.Accept('T') {
			return w, s.Done()
		}
	}
	var hms [3]int64
	parts := 0
	for ; parts < len(hms) && (parts == 0 || s.Accept(':')); parts++ {
		hms[parts] = s.Number(1, 2)
	}
	if w.clock, ok = calendar.Clock(hms[0], hms[1], hms[2]); !ok || parts < len(hms) || s.Failed {
		return w, ok && s.Done()
	}
	if s.Accept('.') {
		micros, _ := s.Fraction(len(s.Rest))
		w.clock += micros
	}
	if s.Rest != "" {
		w.zone, ok = findZone(Trim(s.Rest))
	}
	return w, ok
}

// ParseTimestamp reads a date, a time, or both, and a zone after any seconds. A time alone is one of today.
func ParseTimestamp(text string, now int64) (int64, error) {
	w, ok := scanTimestamp(text)
	if !ok {
		return 0, ErrMalformed
	}
	if !w.hasDate {
		w.days = calendar.FloorDiv(w.zone.Local(now), calendar.Day)
	}
	local, err := w.local()
	instant, _ := w.zone.Instant(local)
	return instant, err
}

// ParseLocal is ParseTimestamp for a timestamp_ntz, which needs a date and drops the zone.
func ParseLocal(text string) (int64, error) {
	w, ok := scanTimestamp(text)
	if !ok || !w.hasDate {
		return 0, ErrMalformed
	}
	return w.local()
}

func (w written) local() (int64, error) {
	const pastSparksLast = math.MaxInt64/calendar.Day + 2
	if max(w.days, -w.days) >= pastSparksLast {
		return 0, ErrMalformed
	}
	return calendar.At(w.days, w.clock)
}

// ParseWord reads the words that a constant may be in place of a timestamp.
func ParseWord(text string, now int64) (int64, bool) {
	today := calendar.Floor(now, calendar.Day)
	t, ok := map[string]int64{
		"epoch": 0, "now": now, "today": today, "yesterday": today - calendar.Day, "tomorrow": today + calendar.Day,
	}[strings.ToLower(Trim(text))]
	return t, ok
}

// shortZones is Java's old names of three letters.
var shortZones = map[string]string{
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires", "ART": "Africa/Cairo",
	"AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka", "CAT": "Africa/Harare",
	"CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai", "EAT": "Africa/Addis_Ababa",
	"ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", "IST": "Asia/Kolkata", "JST": "Asia/Tokyo", //nolint:misspell // a zone's name
	"MIT": "Pacific/Apia", "NET": "Asia/Yerevan", "NST": "Pacific/Auckland", "PLT": "Asia/Karachi",
	"PNT": "America/Phoenix", "PRT": "America/Puerto_Rico", "PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal",
	"VST": "Asia/Ho_Chi_Minh", "EST": "-05:00", "MST": "-07:00", "HST": "-10:00",
}

func findZone(name string) (calendar.Zone, bool) {
	// The hours and minutes of an offset may have one digit each.
	if sign := strings.IndexAny(name, "+-"); sign >= 0 {
		if strings.IndexByte(name[sign:], ':') == 2 {
			name = name[:sign+1] + "0" + name[sign+1:]
		}
		if len(name) == sign+len("+hh:m") && name[sign+3] == ':' {
			name = name[:sign+4] + "0" + name[sign+4:]
		}
	} else if full, ok := shortZones[name]; ok {
		name = full
	}
	return calendar.JavaZone(name)
}

// Zone finds a zone by its name or offset.
func Zone(name string) (calendar.Zone, error) {
	zone, ok := findZone(name)
	if !ok {
		return zone, diag.New("there is no time zone %s", diag.Quote(name)).Try("give a region such as Europe/Paris, or an offset such as +01:00")
	}
	return zone, nil
}
