package timepattern

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/chars"
)

// Joda is a pattern that writes and reads as Joda-Time does, to the millisecond.
type Joda struct{ elements []element }

// Append writes an instant as a zone's clocks show it.
func (p *Joda) Append(dst []byte, instant int64, zone calendar.Zone) []byte {
	m := momentOf(calendar.Floor(instant, calendar.Millisecond), zone)
	return m.write(dst, p.elements)
}

// NamesZone reports whether the pattern has a zone's name in words, such as PST.
func (p *Joda) NamesZone() bool {
	return slices.ContainsFunc(p.elements, func(e element) bool { return e.kind == zoneName })
}

// HasZone reports whether the pattern has an offset or a zone.
func (p *Joda) HasZone() bool {
	return slices.ContainsFunc(p.elements, func(e element) bool { return e.kind == offset || e.kind == zoneName || e.kind == zoneID })
}

func jodaOf(pattern string, elements []element) (*Joda, error) {
	switch {
	case len(pattern) > MaxLength:
		return nil, badPattern(pattern, errLong)
	case len(elements) == 0:
		return nil, badPattern(pattern, errors.New("it is empty"))
	}
	return &Joda{elements}, nil
}

// CompileJoda compiles one of Joda-Time's own patterns. Years of two digits are read as at most 19 years after this one.
func CompileJoda(pattern string, thisYear int64) (*Joda, error) {
	var elements []element
	for rest := cut(pattern, MaxLength); rest != ""; {
		if !chars.IsLetter(rest[0]) {
			var plain string
			plain, rest = cutJodaText(rest)
			elements = append(elements, text(plain))
			continue
		}
		letter, count := rest[0], runLength(rest)
		rest = rest[count:]
		e, ok := jodaLetter(letter, count, startsWithNumber(rest))
		if !ok {
			return nil, badPattern(pattern, fmt.Errorf("%s has no meaning here; put plain text in quotes", diag.Quote(strings.Repeat(string(letter), count))))
		}
		e.first = thisYear - 80
		elements = append(elements, e)
	}
	return jodaOf(pattern, elements)
}

// cutJodaText takes all up to the next letter that is not in quotes.
func cutJodaText(pattern string) (plain, rest string) {
	var out []byte
	i := 0
	for quoted := false; i < len(pattern) && (quoted || !chars.IsLetter(pattern[i])); i++ {
		switch {
		case strings.HasPrefix(pattern[i:], "''"):
			out, i = append(out, '\''), i+1
		case pattern[i] == '\'':
			quoted = !quoted
		default:
			out = append(out, pattern[i])
		}
	}
	return string(out), pattern[i:]
}

func startsWithNumber(pattern string) bool {
	return pattern != "" && (strings.IndexByte("CxyYdhHmsSeDwkK", pattern[0]) >= 0 || pattern[0] == 'M' && runLength(pattern) <= 2)
}

func jodaLetter(letter byte, count int, beforeNumber bool) (element, bool) {
	if i := strings.IndexByte("dHkKhmsw", letter); i >= 0 {
		return digits([...]field{day, hour, clockHour, halfDayHour, halfClockHour, minute, second, week}[i], count, max(count, 2)), true
	}
	switch letter {
	case 'y', 'Y', 'x':
		return jodaYear(letter, count, beforeNumber), true
	case 'M':
		if count <= 2 {
			return digits(month, count, 2), true
		}
		return named(month, monthNames, count >= 4), true
	case 'C':
		return digits(century, count, count), true
	case 'D':
		return digits(yearDay, count, max(count, 3)), true
	case 'e':
		return digits(weekday, count, count), true
	case 'E':
		return named(weekday, weekdayNames, count >= 4), true
	case 'a':
		return named(halfDay, halfDayNames, true), true
	case 'G':
		return named(era, eraNames, true), true
	case 'S':
		return element{kind: fraction, width: count, most: count}, true
	case 'z':
		return element{kind: zoneName}, count < 4
	case 'Z':
		if count >= 3 {
			return element{kind: zoneID}, true
		}
		return element{kind: offset, text: cut(":", count-1)}, true
	}
	return element{}, false
}

func jodaYear(letter byte, count int, beforeNumber bool) element {
	e := signed(year, count, max(count, 9))
	if beforeNumber {
		e.most = count
	}
	switch {
	case letter == 'x':
		e.field = weekYear
	case letter == 'Y' && count != 2:
		e.field, e.signs = yearOfEra, unsigned
	}
	if count == 2 {
		e.kind, e.lenient = shortYear, !beforeNumber
	}
	return e
}

// MySQLReader compiles a pattern for Parse. Trino reads a plain date as its cast does, with a year of any length.
func MySQLReader(pattern string) (*Joda, error) {
	p, err := MySQLWriter(pattern)
	if pattern == "%Y-%m-%d" {
		p.elements[0].most = 9
	}
	return p, err
}

// MySQLWriter compiles a pattern such as %Y-%m-%d for Append.
func MySQLWriter(pattern string) (*Joda, error) {
	var elements []element
	expanded := strings.NewReplacer("%%", "%%", "%T", "%H:%i:%s", "%r", "%h:%i:%s %p").Replace(cut(pattern, MaxLength))
	for i := 0; i < len(expanded); i++ {
		if expanded[i] != '%' {
			elements = append(elements, text(expanded[i:i+1]))
		} else if i++; i < len(expanded) {
			if strings.IndexByte("DUuVwX", expanded[i]) >= 0 {
				return nil, badPattern(pattern, fmt.Errorf("Athena SQL has no %%%c", expanded[i])) //nolint:staticcheck // Athena is a name
			}
			elements = append(elements, mysqlLetter(expanded[i:i+1]))
		}
	}
	return jodaOf(pattern, elements)
}

func mysqlLetter(letter string) element {
	if i := strings.Index("mdHhIisSv", letter); i >= 0 {
		return digits([...]field{month, day, hour, halfClockHour, halfClockHour, minute, second, second, week}[i], 2, 2)
	}
	if i := strings.Index("cekl", letter); i >= 0 {
		return digits([...]field{month, day, hour, halfClockHour}[i], 1, 2)
	}
	switch letter {
	case "a", "W":
		return named(weekday, weekdayNames, letter == "W")
	case "b", "M":
		return named(month, monthNames, letter == "M")
	case "f":
		return element{kind: fraction, width: 6, most: 9}
	case "j":
		return digits(yearDay, 3, 3)
	case "p":
		return named(halfDay, halfDayNames, true)
	case "x":
		return signed(weekYear, 4, 4)
	case "Y":
		return signed(year, 4, 4)
	case "y":
		return element{kind: shortYear, field: year, first: 1970}
	}
	return text(letter)
}

// CompileTeradata compiles a pattern such as yyyy-mm-dd hh24:mi:ss.
func CompileTeradata(pattern string) (*Joda, error) {
	type token struct {
		spelling string
		element
	}
	tokens := []token{
		{"yyyy", signed(year, 4, 4)}, {"yy", element{kind: shortYear, field: year, first: 2000}},
		{"mm", digits(month, 2, 2)}, {"dd", digits(day, 2, 2)}, {"hh24", digits(hour, 2, 2)}, {"hh", digits(halfClockHour, 2, 2)},
		{"mi", digits(minute, 2, 2)}, {"ss", digits(second, 2, 2)},
	}
	for _, mark := range " \r\n\t-/,.;:" {
		tokens = append(tokens, token{string(mark), text(string(mark))})
	}
	var elements []element
	for rest := cut(pattern, MaxLength); rest != ""; {
		i := slices.IndexFunc(tokens, func(t token) bool { return strings.HasPrefix(rest, t.spelling) })
		if i < 0 {
			return nil, badPattern(pattern, errors.New("it may have yyyy, yy, mm, dd, hh24, hh, mi and ss, in lower case, and punctuation"))
		}
		elements, rest = append(elements, tokens[i].element), rest[len(tokens[i].spelling):]
	}
	return jodaOf(pattern, elements)
}

func section(parts ...element) element { return element{kind: optional, parts: parts} }

func longest(sections ...element) element { return element{kind: choice, parts: sections} }

// ISODate reads the calendar, week and ordinal dates of ISO 8601.
func ISODate() *Joda {
	dash := text("-")
	return &Joda{[]element{longest(
		section(signed(year, 4, 9), section(dash, digits(month, 2, 2), section(dash, digits(day, 2, 2)))),
		section(signed(weekYear, 4, 9), text("-W"), digits(week, 2, 2), section(dash, digits(weekday, 1, 1))),
		section(signed(year, 4, 9), dash, digits(yearDay, 3, 3)),
	)}}
}

// ISOTimestamp reads a date, a time after T, or both, and an offset.
func ISOTimestamp() *Joda {
	part := func(of field) element {
		point := longest(section(text(".")), section(text(",")))
		return section(point, element{kind: fraction, field: of, most: 9})
	}
	seconds := section(text(":"), digits(second, 2, 2), part(second))
	minutes := section(text(":"), digits(minute, 2, 2), section(longest(seconds, part(minute))))
	clock := section(digits(hour, 2, 2), section(longest(minutes, part(hour))))
	zone := section(element{kind: offset})
	return &Joda{[]element{longest(
		section(text("T"), longest(clock), zone),
		section(ISODate().elements[0], section(text("T"), clock, zone)),
	)}}
}
