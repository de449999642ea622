package sqldb

import (
	"bytes"
	"fmt"
	"strconv"

	"tarn/internal/data"
	"tarn/internal/data/value"
)

// TakeFlags makes c the kind of small integer that also serves a database as its boolean.
// It takes both, and their text. AppendFlag spells them.
func (c *Column) TakeFlags(least, greatest int64) {
	c.Takes = func(t data.Type) bool { return t.Kind == data.Boolean || t.Kind.IsInteger() || t.Kind == data.String }
	c.Rules = append(c.Rules, Between(least, greatest), UnlessText(fmt.Sprintf("is not true, false or an integer from %d to %d", least, greatest), func(text []byte) bool {
		n, err := strconv.ParseInt(string(asDigits(text)), 10, 64)
		return err == nil && least <= n && n <= greatest
	}))
}

// AppendFlag is a value.Printer that spells true and false as 1 and 0.
func AppendFlag(dst []byte, c *data.Column, i int) []byte {
	start := len(dst)
	dst = value.AppendText(dst, c, i)
	return append(dst[:start], asDigits(dst[start:])...)
}

func asDigits(text []byte) []byte {
	switch {
	case bytes.EqualFold(text, []byte("true")):
		return []byte("1")
	case bytes.EqualFold(text, []byte("false")):
		return []byte("0")
	}
	return text
}
