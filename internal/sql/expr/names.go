package expr

import (
	"iter"
	"strings"
)

// GeneratedNames yields the binder's names for columns and subqueries (c1, q2) in DuckDB's text, and where each begins.
func GeneratedNames(sql string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i := 0; i < len(sql); i++ {
			if c := sql[i]; c == '\'' || c == '"' {
				i += strings.IndexByte(sql[i+1:], c) + 1
				continue
			}
			start := i
			for i < len(sql) && isWordByte(sql[i]) {
				i++
			}
			if i == start {
				continue
			}
			word := sql[start:i]
			if len(word) > 1 && (word[0] == 'c' || word[0] == 'q') && strings.Trim(word[1:], "0123456789") == "" && !yield(start, word) {
				return
			}
			i--
		}
	}
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_'
}

// HasSubquery reports whether DuckDB's text holds the name of one.
func HasSubquery(sql string) bool {
	for _, name := range GeneratedNames(sql) {
		if name[0] == 'q' {
			return true
		}
	}
	return false
}

// IsConstant reports whether x is the same for all rows.
func (x Expr) IsConstant() bool {
	for range GeneratedNames(x.SQL) {
		return false
	}
	return !x.Volatile
}
