// Package timepattern writes and reads times by the patterns of Spark, Joda-Time, MySQL and Teradata.
package timepattern

import (
	"slices"
	"strings"

	"tarn/internal/sql/lib/calendar"
)

// MaxLength is the most bytes that a pattern may have.
const MaxLength = 1000

// field is a number within a time. The order is that in which Joda-Time sets them.
type field uint8

const (
	era field = iota
	century
	year
	yearOfEra
	weekYear
	quarter
	month
	week
	yearDay
	day
	weekday
	alignedWeekday // 1 on the 1st, 8th, 15th…
	halfDay
	hour          // 0 to 23
	clockHour     // 1 to 24
	halfDayHour   // 0 to 11
	halfClockHour // 1 to 12
	minute
	second
	microsecond
	fieldCount
)

// bounds holds the least and greatest value of each field that can be read.
var bounds = [fieldCount][2]int64{
	era: {0, 1}, year: {-999_999_999, 999_999_999}, yearOfEra: {1, 999_999_999}, weekYear: {-999_999_999, 999_999_999},
	month: {1, 12}, week: {1, 53}, yearDay: {1, 366}, day: {1, 31}, weekday: {1, 7}, halfDay: {0, 1},
	hour: {0, 23}, clockHour: {1, 24}, halfDayHour: {0, 11}, halfClockHour: {1, 12},
	minute: {0, 59}, second: {0, 59}, microsecond: {0, calendar.Second - 1},
}

func (f field) allows(v int64) bool { return bounds[f][0] <= v && v <= bounds[f][1] }

type kind uint8

const (
	literal   kind = iota
	number         // at least width digits are written
	shortYear      // the last two digits
	name
	fraction
	offset
	zoneName // such as PST
	zoneID   // such as America/Los_Angeles
	optional // a section that may be absent
	choice   // the longest of several sections
)

// signs is when a number has one.
type signs uint8

const (
	unsigned     signs = iota
	minusOnly          // Spark reads no plus; Joda-Time does
	plusWhenWide       // also a plus, if and only if there are more digits than the width
)

// element is one part of a pattern.
type element struct {
	kind        kind
	field       field
	width, most int // digits
	signs       signs
	// reserved is the digits that a number leaves for those of fixed width that follow it.
	reserved int
	first    int64    // the earliest year that a shortYear can be read as
	lenient  bool     // a shortYear may also be written in full
	text     string   // of a literal; of an offset, its separator
	zero     string   // of an offset, what stands for none
	names    []string // from the field's least value
	parts    []element
}

func text(s string) element { return element{kind: literal, text: s} }

func digits(f field, width, most int) element {
	return element{kind: number, field: f, width: width, most: most}
}

func signed(f field, width, most int) element {
	return element{kind: number, field: f, width: width, most: most, signs: minusOnly}
}

var (
	monthNames = []string{
		"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December",
	}
	weekdayNames = []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
	halfDayNames = []string{"AM", "PM"}
	eraNames     = []string{"BC", "AD"}
)

// named is a field in words, cut to three letters unless full.
func named(f field, names []string, full bool) element {
	e := element{kind: name, field: f, names: names, width: 3}
	if full {
		e.width = MaxLength
	}
	return e
}

func cut(word string, width int) string { return word[:min(width, len(word))] }

// runLength counts how often the first byte of a text is repeated.
func runLength(s string) int {
	n := 1
	for n < len(s) && s[n] == s[0] {
		n++
	}
	return n
}

func acceptFolded(s *calendar.Scanner, word string) bool {
	if len(s.Rest) < len(word) || s.Rest[:len(word)] != word && !strings.EqualFold(s.Rest[:len(word)], word) {
		return false
	}
	s.Rest = s.Rest[len(word):]
	return true
}

// inCentury returns the year that ends in two digits, among the hundred from first.
func inCentury(twoDigits, first int64) int64 { return first + calendar.FloorMod(twoDigits-first, 100) }

// acceptRegion reads the longest name of a region that is next.
func acceptRegion(s *calendar.Scanner) (calendar.Zone, bool) {
	const longestName = 40
	for n := min(len(s.Rest), longestName); n > 1; n-- {
		if zone, ok := calendar.Region(s.Rest[:n]); ok {
			s.Rest = s.Rest[n:]
			return zone, true
		}
	}
	return calendar.Zone{}, false
}

// americanZones is the zones whose short names, in winter and summer, all of Java's libraries agree on.
var americanZones = [...][3]string{
	{"EST", "EDT", "America/New_York"}, {"CST", "CDT", "America/Chicago"},
	{"MST", "MDT", "America/Denver"}, {"PST", "PDT", "America/Los_Angeles"},
}

// Abbreviates reports whether a pattern can write a region's short name.
func Abbreviates(zone calendar.Zone) bool {
	return slices.ContainsFunc(americanZones[:], func(z [3]string) bool { return z[2] == zone.String() })
}

func americanZone(s *calendar.Scanner) (calendar.Zone, bool) {
	for _, z := range americanZones {
		if word := cut(s.Rest, 3); word == z[0] || word == z[1] {
			s.Rest = s.Rest[3:]
			return calendar.Region(z[2])
		}
	}
	return calendar.Zone{}, false
}
