package mysql

import (
	"encoding/hex"
	"strconv"

	"tarn/internal/connector/sqldb"
	"tarn/internal/data"
	"tarn/internal/data/value"
)

// printer returns how values of a type are spelled, as a field of LOAD DATA or between quotes. Bytes are in hex.
func printer(t data.Type) value.Printer {
	text := value.TextPrinter(t.Kind)
	switch {
	case t.Kind == data.String:
		return func(dst []byte, c *data.Column, i int) []byte { return sqldb.AppendEscaped(dst, c.Bytes(i)) }
	case t.Kind == data.Binary:
		return func(dst []byte, c *data.Column, i int) []byte { return hex.AppendEncode(dst, c.Bytes(i)) }
	case t.Kind == data.Boolean:
		return func(dst []byte, c *data.Column, i int) []byte { return append(dst, '0'+min(c.Values[i], 1)) }
	case t.Kind == data.Float:
		// The server reads a double and rounds that, so a float's shortest digits can miss it.
		return func(dst []byte, c *data.Column, i int) []byte {
			return strconv.AppendFloat(dst, float64(data.Values[float32](c)[i]), 'g', -1, 64)
		}
	case t.Zoned:
		return func(dst []byte, c *data.Column, i int) []byte {
			dst = text(dst, c, i)
			return dst[:len(dst)-len("Z")] // the session's zone is UTC
		}
	case t.Kind.IsNested():
		var scratch []byte
		return func(dst []byte, c *data.Column, i int) []byte {
			scratch = text(scratch[:0], c, i)
			return sqldb.AppendEscaped(dst, scratch)
		}
	}
	return text
}

// quotesOf returns what makes a literal of what printer spells. A float is
// quoted since the literal -0.0 is a decimal, which has no sign.
func quotesOf(t data.Type) (before, after string) {
	switch {
	case t.Kind == data.Binary:
		return "X'", "'"
	case t.Kind == data.Boolean || t.Kind == data.Decimal || t.Kind.IsInteger():
		return "", ""
	}
	return "'", "'"
}
