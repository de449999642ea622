package timepattern

import (
	"errors"
	"fmt"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/lib/calendar"
	"tarn/internal/sql/lib/chars"
)

// Spark is one of Java's patterns, as far as Spark allows them.
type Spark struct{ elements []element }

// SparkWriter compiles a pattern for Append.
func SparkWriter(pattern string) (*Spark, error) { return compileSpark(pattern, false) }

// SparkReader compiles a pattern for Parse.
func SparkReader(pattern string) (*Spark, error) { return compileSpark(pattern, true) }

// Append writes an instant in UTC.
func (p *Spark) Append(dst []byte, instant int64) []byte {
	m := momentOf(instant, calendar.Zone{})
	return m.write(dst, p.elements)
}

func badPattern(pattern string, reason error) error {
	return diag.New("the pattern %s is not valid: %w", diag.Quote(pattern), reason)
}

var errLong = fmt.Errorf("it has more than %d bytes", MaxLength)

type sparkCompiler struct {
	rest    string
	reading bool
	year    field
}

func compileSpark(pattern string, reading bool) (*Spark, error) {
	if len(pattern) > MaxLength {
		return nil, badPattern(pattern, errLong)
	}
	c := sparkCompiler{rest: pattern, reading: reading, year: year}
	for i, part := range strings.Split(pattern, "'") {
		if i%2 == 0 && strings.Contains(part, "G") {
			c.year = yearOfEra
		}
	}
	elements, err := c.section(false)
	if err != nil {
		return nil, badPattern(pattern, err)
	}
	return &Spark{elements}, nil
}

// section compiles up to the end of the pattern, or of a section in brackets.
func (c *sparkCompiler) section(nested bool) (elements []element, err error) {
	for c.rest != "" {
		e, first := element{}, c.rest[0]
		switch {
		case chars.IsLetter(first):
			count := runLength(c.rest)
			c.rest = c.rest[count:]
			e, err = c.letter(first, count)
		case first == '\'':
			e, err = c.quoted()
		case first == '[':
			c.rest, e.kind = c.rest[1:], optional
			e.parts, err = c.section(true)
		case first == ']' && nested:
			c.rest = c.rest[1:]
			return reserveDigits(elements), nil
		case strings.IndexByte("]{}#", first) >= 0:
			err = fmt.Errorf("%c must be in quotes", first)
		default:
			e, c.rest = text(c.rest[:1]), c.rest[1:]
		}
		if err != nil {
			return nil, err
		}
		elements = append(elements, e)
	}
	return reserveDigits(elements), nil
}

func (c *sparkCompiler) quoted() (element, error) {
	for i := 1; i < len(c.rest); i++ {
		if strings.HasPrefix(c.rest[i:], "''") {
			i++
		} else if c.rest[i] == '\'' {
			inside := c.rest[1:i]
			if c.rest = c.rest[i+1:]; inside == "" {
				return text("'"), nil
			}
			return text(strings.ReplaceAll(inside, "''", "'")), nil
		}
	}
	return element{}, errors.New("a quote is not closed")
}

// reserveDigits lets a number such as the year of yyyyMMdd leave digits for those right after it.
func reserveDigits(elements []element) []element {
	following := 0
	for i := len(elements) - 1; i >= 0; i-- {
		switch e := &elements[i]; {
		case e.kind != number && e.kind != shortYear && e.kind != fraction:
			following = 0
		case e.width == e.most:
			following += e.width
		default:
			e.reserved, following = following, 0
		}
	}
	return elements
}

// anyWidth is more digits than any field has, and fewer than overflow.
const anyWidth = 18

func sparkNumber(f field, count int) element {
	if count == 1 {
		return signed(f, 1, anyWidth)
	}
	return digits(f, count, count)
}

func (c *sparkCompiler) letter(letter byte, count int) (element, error) {
	const simpleLetters = "dHkKhms"
	simple := strings.IndexByte(simpleLetters, letter)
	switch {
	case simple >= 0 && count <= 2:
		return sparkNumber([...]field{day, hour, clockHour, halfDayHour, halfClockHour, minute, second}[simple], count), nil
	case letter == 'y' && count == 2:
		return element{kind: shortYear, field: c.year, width: 2, most: 2, first: 2000}, nil
	case letter == 'y' && count <= 6:
		e := signed(c.year, count, anyWidth)
		if count >= 4 {
			e.signs = plusWhenWide
		}
		return e, nil
	case (letter == 'M' || letter == 'L') && count <= 2:
		return sparkNumber(month, count), nil
	case (letter == 'M' || letter == 'L') && count <= 4:
		return named(month, monthNames, count == 4), nil
	case letter == 'D' && count == 2:
		return digits(yearDay, 2, 3), nil
	case letter == 'D' && count <= 3:
		return sparkNumber(yearDay, count), nil
	case letter == 'a' && count == 1:
		return named(halfDay, halfDayNames, true), nil
	case letter == 'G' && count <= 3:
		return named(era, eraNames, true), nil
	case letter == 'G' && count == 4:
		return named(era, []string{"Before Christ", "Anno Domini"}, true), nil
	case letter == 'S' && count <= 9 && c.reading:
		return element{kind: fraction, width: 1, most: count}, nil
	case letter == 'S' && count <= 9:
		return element{kind: fraction, width: count}, nil
	case strings.IndexByte("YWwuec", letter) >= 0:
		return element{}, fmt.Errorf("Hive SQL has no week-based letter %c; the year is yyyy, and extract gives weeks", letter) //nolint:staticcheck // Hive is a name
	}
	e, ok := c.zoneLetter(letter, count)
	if !ok && !c.reading {
		e, ok = writtenLetter(letter, count)
	}
	if !ok {
		return e, fmt.Errorf("%s has no meaning here; put plain text in quotes", diag.Quote(strings.Repeat(string(letter), count)))
	}
	return e, nil
}

// writtenLetter compiles the letters that Spark writes but does not read.
func writtenLetter(letter byte, count int) (element, bool) {
	switch letter {
	case 'E':
		return named(weekday, weekdayNames, count == 4), count <= 4
	case 'F':
		return digits(alignedWeekday, 1, 1), count == 1
	case 'Q', 'q':
		switch count {
		case 3:
			return named(quarter, []string{"Q1", "Q2", "Q3", "Q4"}, true), true
		case 4:
			return named(quarter, []string{"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}, true), true
		}
		return digits(quarter, count, count), count <= 2
	}
	return element{}, false
}

// zoneLetter compiles offsets and zones. The width of an offset is that of its X pattern.
func (c *sparkCompiler) zoneLetter(letter byte, count int) (element, bool) {
	switch {
	case letter == 'V':
		return element{kind: zoneID}, count == 2
	case letter == 'z' && count == 4 && !c.reading:
		return text("Coordinated Universal Time"), true
	case letter == 'z':
		return element{kind: zoneName}, count <= 4
	case letter == 'O' && (count == 1 || count == 4) || letter == 'Z' && count == 4:
		return element{kind: offset, width: count, text: ":", zero: "GMT"}, true
	case letter == 'Z' && count <= 3:
		letter, count = 'x', 2
	case letter == 'Z':
		letter = 'X'
	}
	if letter != 'X' && letter != 'x' || count > 5 {
		return element{}, false
	}
	e := element{kind: offset, width: count, zero: "Z"}
	if count == 3 || count == 5 {
		e.text = ":"
	}
	if letter == 'x' {
		if e.zero = "+00"; count > 1 {
			e.zero += e.text + "00"
		}
	}
	return e, true
}
