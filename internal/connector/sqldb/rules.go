package sqldb

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sort"
	"time"
	"unicode/utf8"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/diag"
)

// Rule calls bad for the values that a column cannot hold as they are. The reason
// continues a sentence that starts with the value. A rule passes kinds that it is not about.
type Rule func(c *data.Column, bad func(row int, reason string))

func checkOf(columns []Column) connector.Check {
	if !slices.ContainsFunc(columns, func(c Column) bool { return len(c.Rules) > 0 }) {
		return nil
	}
	return func(batch data.Batch, bad func(int, *diag.Error)) {
		for i, column := range columns {
			c := batch.Columns[i]
			for _, rule := range column.Rules {
				rule(c, func(row int, reason string) {
					shown := "null"
					if !c.IsNull(row) {
						shown = diag.Quote(value.AppendText(nil, c, row))
					}
					bad(row, diag.New("%s %s", shown, reason).At(diag.Place{Column: column.Name}))
				})
			}
		}
	}
}

// Each makes a rule of what returns the reason against one value that is not null, or "".
func Each(test func(c *data.Column, row int) string) Rule {
	return func(c *data.Column, bad func(int, string)) {
		for row := range c.Len {
			if !c.IsNull(row) {
				if reason := test(c, row); reason != "" {
					bad(row, reason)
				}
			}
		}
	}
}

// Unless makes a rule of a test that each value which is not null must pass.
func Unless(reason string, fits func(c *data.Column, row int) bool) Rule {
	return Each(func(c *data.Column, row int) string {
		if fits(c, row) {
			return ""
		}
		return reason
	})
}

// UnlessText is Unless for text. It passes other kinds.
func UnlessText(reason string, fits func(text []byte) bool) Rule {
	rule := Unless(reason, func(c *data.Column, row int) bool { return fits(c.Bytes(row)) })
	return func(c *data.Column, bad func(int, string)) {
		if c.Type.Kind == data.String {
			rule(c, bad)
		}
	}
}

// Within applies a rule to a value, or to all that lies at any depth within a nested one.
func Within(rule Rule) Rule {
	var within Rule
	within = func(c *data.Column, bad func(int, string)) {
		if !c.Type.Kind.IsNested() {
			rule(c, bad)
		}
		for _, child := range c.Children {
			within(child, func(row int, reason string) {
				if c.Offsets != nil {
					item := row
					row = sort.Search(c.Len, func(i int) bool { return int(c.Offsets[i+1]) > item })
				}
				if row < c.Len && !c.IsNull(row) {
					bad(row, "holds a value that "+reason)
				}
			})
		}
	}
	return within
}

// NotNull refuses null.
func NotNull(c *data.Column, bad func(int, string)) {
	for row, null := range c.Nulls {
		if null {
			bad(row, "is not allowed: the column is NOT NULL")
		}
	}
}

func isBytes(c *data.Column) bool { return c.Type.Kind == data.String || c.Type.Kind == data.Binary }

// MaxChars limits the characters of text.
func MaxChars(limit int) Rule { return maxLength(limit, "character", utf8.RuneCount) }

// MaxBytes limits the size of text or bytes, or of the JSON of a nested value.
func MaxBytes(limit int) Rule { return maxLength(limit, "byte", func(b []byte) int { return len(b) }) }

func maxLength(limit int, unit string, length func([]byte) int) Rule {
	return func(c *data.Column, bad func(int, string)) {
		if !isBytes(c) && !c.Type.Kind.IsNested() {
			return
		}
		var text []byte
		for row := range c.Len {
			if isBytes(c) {
				text = c.Bytes(row)
			} else {
				text = value.AppendJSON(text[:0], c, row)
			}
			if len(text) > limit && length(text) > limit && !c.IsNull(row) {
				bad(row, fmt.Sprintf("has %s, and the column holds %s", diag.Count(length(text), unit), diag.Count(limit, unit)))
			}
		}
	}
}

// NoNUL refuses text with the character U+0000.
func NoNUL(c *data.Column, bad func(int, string)) {
	if c.Type.Kind != data.String || bytes.IndexByte(c.Values, 0) < 0 {
		return
	}
	for row := range c.Len {
		if bytes.IndexByte(c.Bytes(row), 0) >= 0 {
			bad(row, "has a NUL character, which the column cannot hold")
		}
	}
}

// NotEmpty refuses text or bytes of no length, for a database that takes those for null.
func NotEmpty(c *data.Column, bad func(int, string)) {
	for row := 0; isBytes(c) && row < c.Len; row++ {
		if len(c.Bytes(row)) == 0 && !c.IsNull(row) {
			bad(row, "is empty, which the database would store as null")
		}
	}
}

// Finite refuses NaN and the infinities.
func Finite(c *data.Column, bad func(int, string)) {
	const reason = "is not a finite number, and the column holds only those"
	switch c.Type.Kind {
	case data.Float:
		Refuse(c, bad, reason, func(v float32) bool { return isUnbounded(float64(v)) })
	case data.Double:
		Refuse(c, bad, reason, isUnbounded)
	}
}

func isUnbounded(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }

// Refuse calls bad for those values of a column of fixed width of which isBad holds.
func Refuse[T data.Fixed](c *data.Column, bad func(int, string), reason string, isBad func(T) bool) {
	for row, v := range data.Values[T](c) {
		if isBad(v) && !c.IsNull(row) {
			bad(row, reason)
		}
	}
}

// Between limits integers.
func Between(least, greatest int64) Rule {
	reason := fmt.Sprintf("is outside the column's range, %d to %d", least, greatest)
	return func(c *data.Column, bad func(int, string)) {
		if c.Type.Kind.IsInteger() {
			outside(c, bad, reason, least, greatest)
		}
	}
}

func outside(c *data.Column, bad func(int, string), reason string, least, greatest int64) {
	if c.Type.Kind.Width() == 4 {
		Refuse(c, bad, reason, func(v int32) bool { return int64(v) < least || int64(v) > greatest })
	} else {
		Refuse(c, bad, reason, func(v int64) bool { return v < least || v > greatest })
	}
}

// During limits dates and timestamps to the seconds from one to another.
func During(first, last time.Time) Rule {
	reason := fmt.Sprintf("is outside the column's range, %s to %s", first.UTC().Format(time.DateTime), last.UTC().Format(time.DateTime))
	return func(c *data.Column, bad func(int, string)) {
		switch perSecond := c.Type.TicksPerSecond(); c.Type.Kind {
		case data.Date:
			day := func(t time.Time) float64 { return float64(t.Unix()) / secondsPerDay }
			outside(c, bad, reason, int64(math.Ceil(day(first))), int64(math.Floor(day(last))))
		case data.Timestamp:
			least, greatest := int64(math.MinInt64), int64(math.MaxInt64)
			if first.Unix() > least/perSecond {
				least = first.Unix() * perSecond
			}
			if last.Unix()+1 < greatest/perSecond {
				greatest = (last.Unix()+1)*perSecond - 1
			}
			outside(c, bad, reason, least, greatest)
		}
	}
}

// Years limits dates and timestamps to whole years.
func Years(first, last int) Rule {
	return During(time.Date(first, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(last, 12, 31, 23, 59, 59, 0, time.UTC))
}

// Fraction limits the digits after the second, in times and timestamps.
func Fraction(digits int) Rule {
	reason := fmt.Sprintf("would be rounded: the column holds %s after the second", diag.Count(digits, "digit"))
	return func(c *data.Column, bad func(int, string)) {
		unit := c.Type.TicksPerSecond() / int64(math.Pow10(digits))
		if unit > 1 && (c.Type.Kind == data.Time || c.Type.Kind == data.Timestamp) {
			Refuse(c, bad, reason, func(v int64) bool { return v%unit != 0 })
		}
	}
}

// Digits limits numbers of any kind, or their text, to those of a decimal that no data.Type
// matches. The scale may be negative, or above the precision.
func Digits(precision, scale int) Rule {
	power := func(n int) *big.Rat {
		p, _ := new(big.Rat).SetString(fmt.Sprint("1e", n))
		return p
	}
	shift, limit := power(scale), power(precision)
	return Each(func(c *data.Column, row int) string {
		n, ok := new(big.Rat).SetString(string(value.AppendText(nil, c, row)))
		switch {
		case !ok:
			return "is not a finite number"
		case !n.Mul(n, shift).IsInt():
			return fmt.Sprintf("would be rounded: the column's scale is %d", scale)
		case n.Abs(n).Cmp(limit) >= 0:
			return fmt.Sprintf("is too large: the column holds %s before the point", diag.Count(precision-scale, "digit"))
		}
		return ""
	})
}
