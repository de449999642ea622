package sqldb

// escapes holds what follows the backslash.
var escapes = [256]byte{0: '0', '\t': 't', '\n': 'n', '\r': 'r', '\\': '\\', '\'': '\''}

// AppendEscaped spells text for a field of PostgreSQL's COPY or MySQL's LOAD DATA, or for a literal of MySQL.
func AppendEscaped(dst, text []byte) []byte {
	start := 0
	for i, b := range text {
		if escapes[b] != 0 {
			dst, start = append(append(dst, text[start:i]...), '\\', escapes[b]), i+1
		}
	}
	return append(dst, text[start:]...)
}
