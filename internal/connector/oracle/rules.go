package oracle

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/diag"
)

func notEmpty(c *data.Column, bad func(int, string)) {
	sqldb.NotEmpty(c, func(row int, _ string) {
		bad(row, "is empty, which Oracle would store as null; empty-strings=null in the URL accepts that")
	})
}

// encodable limits text to a size, and to the characters of the database, for others of which the driver sends a question mark.
func (s *server) encodable(limit int) []sqldb.Rule {
	if s.charset == nil {
		return []sqldb.Rule{sqldb.MaxBytes(limit)}
	}
	return []sqldb.Rule{sqldb.Each(func(c *data.Column, row int) string {
		text := string(value.AppendText(nil, c, row))
		switch encoded := s.charset.Encode(text); {
		case s.charset.Decode(encoded) != text, s.charset.GetLangID() == cesu8 && strings.ContainsFunc(text, isSupplementary):
			return "has a character that the database's character set lacks"
		case len(encoded) > limit:
			return fmt.Sprintf("has %s, and the column holds %s", diag.Count(len(encoded), "byte"), diag.Count(limit, "byte"))
		}
		return ""
	})}
}

// isSupplementary is about the characters for which CESU-8 has six bytes, where the driver sends the four of UTF-8.
func isSupplementary(r rune) bool { return utf16.RuneLen(r) == 2 }

// maxCodeUnits limits national text, in which a character beyond U+FFFF counts twice.
func maxCodeUnits(limit int) sqldb.Rule {
	return sqldb.Each(func(c *data.Column, row int) string {
		if text := c.Bytes(row); len(text) > limit {
			if units := len(utf16.Encode(bytes.Runes(text))); units > limit {
				return fmt.Sprintf("has %s of UTF-16, and the column holds %d", diag.Count(units, "unit"), limit)
			}
		}
		return ""
	})
}

// inCalendar refuses the days that Oracle skips between the Julian calendar and the Gregorian.
func inCalendar(c *data.Column, bad func(int, string)) {
	first, end := time.Date(1582, 10, 5, 0, 0, 0, 0, time.UTC), time.Date(1582, 10, 15, 0, 0, 0, 0, time.UTC)
	sqldb.Unless("is in the ten days that Oracle's calendar leaves out", func(c *data.Column, row int) bool {
		t := sqldb.TimeOf(c, row)
		return t.Before(first) || !t.Before(end)
	})(c, bad)
}

// significant limits numbers, or their text, to those of a NUMBER without a scale.
func significant(limit int) sqldb.Rule {
	const leastExponent, greatestExponent = -130, 125
	number := regexp.MustCompile(`^[-+]?(\d*)\.?(\d*)(?:[eE]([-+]?\d{1,4}))?$`)
	each := sqldb.Each(func(c *data.Column, row int) string {
		parts := number.FindSubmatch(value.AppendText(nil, c, row))
		if parts == nil || len(parts[1])+len(parts[2]) == 0 {
			return "is not a finite number"
		}
		digits := bytes.TrimLeft(bytes.Join(parts[1:3], nil), "0")
		exponent, _ := strconv.Atoi(string(parts[3])) // none is 0
		switch exponent += len(digits) - len(parts[2]) - 1; {
		case len(bytes.TrimRight(digits, "0")) > limit:
			return "would be rounded: the column holds " + diag.Count(limit, "significant digit")
		case len(digits) > 0 && (exponent < leastExponent || exponent > greatestExponent):
			return "is outside the range of a NUMBER"
		}
		return ""
	})
	return func(c *data.Column, bad func(int, string)) {
		if kind := c.Type.Kind; limit < data.MaxPrecision || !kind.IsInteger() && kind != data.Decimal {
			each(c, bad)
		}
	}
}
