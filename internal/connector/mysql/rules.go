package mysql

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/diag"
)

func isYear(c *data.Column, bad func(int, string)) {
	sqldb.Unless("is not a YEAR, which is 0 or from 1901 to 2155", func(c *data.Column, row int) bool {
		year := data.Values[int32](c)[row]
		return year == 0 || 1901 <= year && year <= 2155
	})(c, bad)
}

func fitsUnsigned(c *data.Column, bad func(int, string)) {
	sqldb.Unless("is outside the column's range, 0 to 18446744073709551615", func(c *data.Column, row int) bool {
		return data.Values[decimal128.Num](c)[row].HighBits() == 0
	})(c, bad)
}

func notNegative(c *data.Column, bad func(int, string)) {
	var text []byte
	sqldb.Unless("is negative, and the column is UNSIGNED", func(c *data.Column, row int) bool {
		text = value.AppendText(text[:0], c, row)
		return !bytes.HasPrefix(text, []byte("-"))
	})(c, bad)
}

func noTrailingSpace(c *data.Column, bad func(int, string)) {
	sqldb.UnlessText("ends in a space, which a CHAR column would drop", func(text []byte) bool { return !bytes.HasSuffix(text, []byte(" ")) })(c, bad)
}

func hasSize(size int) sqldb.Rule {
	return sqldb.Unless(fmt.Sprintf("would be padded or cut: the column holds exactly %s", diag.Count(size, "byte")), func(c *data.Column, row int) bool {
		return len(c.Bytes(row)) == size
	})
}

// isDuration checks text for a TIME column, which holds more than a day.
func isDuration(fraction int) sqldb.Rule {
	const longest = 838
	form := regexp.MustCompile(fmt.Sprintf(`^-?(\d{1,3}):[0-5]\d(:[0-5]\d(\.\d{0,%d}0*)?)?$`, fraction))
	reason := fmt.Sprintf("is not a time like 23:59:59, within %d hours and with at most %s after the second", longest, diag.Count(fraction, "digit"))
	return sqldb.UnlessText(reason, func(text []byte) bool {
		parts := form.FindSubmatch(text)
		if parts == nil {
			return false
		}
		hours, _ := strconv.Atoi(string(parts[1]))
		return hours <= longest
	})
}

// repertoire refuses the characters that a common character set lacks. For any other, the server's warning fails the load.
func repertoire(charset string) []sqldb.Rule {
	var lacks func(rune) bool
	switch charset {
	case "ascii":
		lacks = func(r rune) bool { return r > 0x7f }
	case "utf8", "utf8mb3", "ucs2":
		lacks = func(r rune) bool { return r > 0xffff }
	case "latin1": // which is Windows-1252, with its gaps filled
		lacks = func(r rune) bool {
			return r > 0x7f && (r < 0xa0 || r > 0xff) && !strings.ContainsRune("€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ", r)
		}
	default:
		return nil
	}
	return []sqldb.Rule{sqldb.Unless("has a character that the column's character set, "+charset+", lacks", func(c *data.Column, row int) bool {
		return !bytes.ContainsFunc(c.Bytes(row), lacks)
	})}
}

// membership refuses what an ENUM or SET would refuse, take for a position, or store in another case or order.
func membership(d declared) []sqldb.Rule {
	var members []string
	unescape := strings.NewReplacer("''", "'", `\\`, `\`, `\n`, "\n", `\r`, "\r", `\0`, "\x00")
	for _, quoted := range regexp.MustCompile(`'((?:[^']|'')*)'`).FindAllStringSubmatch(d.spelled, -1) {
		members = append(members, unescape.Replace(quoted[1]))
	}
	position := func(text string) int {
		// information_schema shows a character beyond U+FFFF as a question mark.
		return slices.Index(members, strings.Map(func(r rune) rune {
			if r > 0xffff {
				return '?'
			}
			return r
		}, text))
	}
	if d.kind == "enum" {
		return []sqldb.Rule{sqldb.Unless("is not one of the column's values: "+diag.List(members), func(c *data.Column, row int) bool {
			return position(string(c.Bytes(row))) >= 0
		})}
	}
	return []sqldb.Rule{sqldb.Unless("is not a list of the column's values, in their order: "+diag.List(members), func(c *data.Column, row int) bool {
		last := -1
		for item := range strings.SplitSeq(string(c.Bytes(row)), ",") {
			at := position(item)
			if at <= last {
				return len(c.Bytes(row)) == 0
			}
			last = at
		}
		return true
	})}
}
