// Package lexer cuts Hive and Athena SQL into tokens.
package lexer

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"tarn/internal/diag"
	"tarn/internal/sql/ast"
)

// Kind is the class of a Token.
type Kind uint8

// The kinds, and what each has as its Text.
const (
	End        Kind = iota
	Word            // a keyword or a bare name, as written
	QuotedName      // the name
	String          // the value, with its escapes undone
	Bytes           // the value, decoded
	Number          // as written, but always in base ten and with no underscores
	Symbol          // the operator or bracket
	Invalid         // what is wrong
	Unclosed        // what is wrong; more text could mend it
)

// Token is one word, literal or symbol.
type Token struct {
	Kind       Kind
	Quote      byte // what a String or QuotedName was in
	Text       string
	Start, End int // in bytes
}

// Is reports whether t is the given symbol, or the given word in any letter case.
func (t Token) Is(text string) bool {
	return (t.Kind == Word || t.Kind == Symbol) && len(t.Text) == len(text) && strings.EqualFold(t.Text, text)
}

// ByteOrderMark may begin a text, and is no part of it.
const ByteOrderMark = "\ufeff"

// Lexer gives the tokens of a text in order. It goes on past one that is Invalid,
// since variables and the values of settings need not be SQL.
type Lexer struct {
	text    string
	at      int
	dialect ast.Dialect

	// Athena hands its DDL to Hive, whose strings have escapes and two kinds of quote.
	inDDL    bool
	previous Token
}

// New returns a Lexer at the start of text.
func New(text string, dialect ast.Dialect) *Lexer {
	return &Lexer{text: text, dialect: dialect, at: len(text) - len(strings.TrimPrefix(text, ByteOrderMark))}
}

// Next returns the next token, and End for ever after the last.
func (l *Lexer) Next() Token {
	closed := l.skipSpace()
	start := l.at
	var t Token
	switch {
	case start == 0 && (strings.HasPrefix(l.text, "\xff\xfe") || strings.HasPrefix(l.text, "\xfe\xff")):
		t, l.at = invalid("the text is UTF-16; save it as UTF-8"), len(l.text)
	case closed:
		t = l.scan()
	default:
		t, l.at = Token{Kind: Unclosed, Text: "this comment is never closed"}, len(l.text)
	}
	t.Start, t.End = start, l.at
	if l.dialect == ast.Athena {
		l.trackDDL(t)
	}
	return t
}

func (l *Lexer) trackDDL(t Token) {
	switch {
	case l.previous.Kind == End || l.previous.Is(";"):
		l.inDDL = t.Is("create") || t.Is("alter") || t.Is("drop") || t.Is("msck") || t.Is("show") || t.Is("describe") || t.Is("desc")
	case l.previous.Is(",") || l.previous.Is("(") && t.Is("view"): // a column's name
	case t.Is("select") || t.Is("values") || t.Is("view") || l.previous.Is("with") && !t.Is("serdeproperties") && !t.Is("dbproperties"):
		l.inDDL = false
	}
	l.previous = t
}

func (l *Lexer) likeHive() bool { return l.dialect == ast.Hive || l.inDDL }

// skipSpace passes white space, comments and hints. It stops at a comment that is not closed.
func (l *Lexer) skipSpace() (closed bool) {
	for {
		rest := l.text[l.at:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == ' ' || r == '\t' || r == '\r' || r == '\n' || l.dialect == ast.Hive && unicode.IsSpace(r):
		case strings.HasPrefix(rest, "--"):
			size = l.lineComment(rest)
		case strings.HasPrefix(rest, "/*"):
			if size = l.blockComment(rest); size < 0 {
				return false
			}
		default:
			return true
		}
		l.at += size
	}
}

func (l *Lexer) lineComment(text string) (size int) {
	for i := range len(text) {
		// In Hive a backslash carries the comment on to the next line.
		if text[i] == '\r' || text[i] == '\n' && (l.dialect != ast.Hive || text[i-1] != '\\') {
			return i
		}
	}
	return len(text)
}

func (l *Lexer) blockComment(text string) (size int) {
	for i, depth := 2, 1; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "*/") {
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		} else if l.dialect == ast.Hive && strings.HasPrefix(text[i:], "/*") && !strings.HasPrefix(text[i:], "/*+") {
			i, depth = i+1, depth+1
		}
	}
	return -1
}

func (l *Lexer) scan() Token {
	rest := l.text[l.at:]
	if rest == "" {
		return Token{Kind: End}
	}
	if t, ok := l.quoted(rest); ok {
		return t
	}
	if t, ok := l.number(rest); ok {
		return t
	}
	if size := l.wordSize(rest); size > 0 {
		return l.take(Word, size)
	}
	return l.symbol(rest)
}

func (l *Lexer) take(kind Kind, size int) Token {
	l.at += size
	return Token{Kind: kind, Text: l.text[l.at-size : l.at]}
}

func (l *Lexer) wordSize(text string) int {
	for i, r := range text {
		if r != '_' && (r < '0' || r > '9') && (!unicode.IsLetter(r) || r >= utf8.RuneSelf && l.dialect != ast.Hive) {
			return i
		}
	}
	return len(text)
}

func (l *Lexer) symbol(rest string) Token {
	long, short := "<> <= >= != || -> =>", "()[],.;+-*/%=<>?:"
	if l.dialect == ast.Hive {
		long, short = "<=> >>> <> <= >= != || -> => == !< !> << >> :: |>", "()[],.;+-*/%=<>?:!~&|^"
	}
	if strings.IndexByte("<>=!|-:", rest[0]) >= 0 {
		for symbol := range strings.SplitSeq(long, " ") {
			if strings.HasPrefix(rest, symbol) {
				return l.take(Symbol, len(symbol))
			}
		}
	}
	if strings.IndexByte(short, rest[0]) >= 0 {
		return l.take(Symbol, 1)
	}
	_, size := utf8.DecodeRuneInString(rest)
	l.at += size
	return invalid("the character %s is not expected here", diag.Quote(rest[:size]))
}

func invalid(format string, args ...any) Token {
	return Token{Kind: Invalid, Text: fmt.Sprintf(format, args...)}
}
