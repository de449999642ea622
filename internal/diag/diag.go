// Package diag is tarn's one diagnostic: where, what, and what to do.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Place says where in a user's input something is. Zero fields are left out.
type Place struct {
	File   string
	Line   int64  // from 1, in text
	Row    int64  // from 1, in formats that have no lines
	Char   int    // from 1, within a line of a program
	Column string // the column's name
}

func (p Place) String() string {
	var parts []string
	if p.File != "" {
		parts = append(parts, p.File)
	}
	if p.Line > 0 {
		parts = append(parts, fmt.Sprintf("line %d", p.Line))
	}
	if p.Char > 0 {
		parts = append(parts, fmt.Sprintf("column %d", p.Char))
	}
	if p.Row > 0 {
		parts = append(parts, fmt.Sprintf("row %d", p.Row))
	}
	if p.Column != "" {
		parts = append(parts, "column "+strconv.Quote(p.Column))
	}
	return strings.Join(parts, ", ")
}

// Error is a failure that the user can act on.
type Error struct {
	Place
	What  string
	Fix   string // what to do about it
	Usage bool   // the request itself is wrong, whatever the data holds
	Cause error  // for errors.Is; What already tells it
}

// New returns an Error that says what is wrong.
func New(format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{What: err.Error(), Cause: errors.Unwrap(err)}
}

// Usage returns an Error about a wrong option or argument.
func Usage(format string, args ...any) *Error {
	err := New(format, args...)
	err.Usage = true
	return err
}

// At sets the place and returns e.
func (e *Error) At(place Place) *Error {
	e.Place = place
	return e
}

// In sets the file and returns e.
func (e *Error) In(file string) *Error {
	e.File = file
	return e
}

// Try sets what to do and returns e.
func (e *Error) Try(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	text := e.What
	if place := e.String(); place != "" {
		text = place + ": " + text
	}
	if e.Fix != "" {
		text += "; " + e.Fix
	}
	return text
}

func (e *Error) Unwrap() error { return e.Cause }

// InOrder joins problems in the order of their places, each once. With none it returns nil.
func InOrder(problems []*Error) error {
	sorted := slices.SortedStableFunc(slices.Values(problems), func(a, b *Error) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Char, b.Char), cmp.Compare(a.What, b.What))
	})
	var all []error
	for _, problem := range slices.CompactFunc(sorted, func(a, b *Error) bool { return a.Error() == b.Error() }) {
		all = append(all, problem)
	}
	return errors.Join(all...)
}

// IsUsage reports whether err is about a wrong option or argument.
func IsUsage(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Usage
}

// Quote shows a user's value in a message: escaped, so that it cannot steer a
// terminal, and cut short if long.
func Quote[T string | []byte](value T) string {
	const limit = 80
	if len(value) <= limit {
		return strconv.Quote(string(value))
	}
	cut := limit
	for cut > limit-utf8.UTFMax && !utf8.RuneStart(value[cut]) {
		cut--
	}
	return strconv.Quote(string(value[:cut])) + "…"
}

// List shows names in a message, the first few of them if there are many.
func List(names []string) string {
	const limit = 12
	quoted := make([]string, 0, limit)
	for _, name := range names[:min(len(names), limit)] {
		quoted = append(quoted, Quote(name))
	}
	text := strings.Join(quoted, ", ")
	if len(names) > limit {
		text += fmt.Sprintf(" and %d more", len(names)-limit)
	}
	return text
}

// Count spells a number of things, such as "1 row" or "12,000 rows".
func Count[T int | int64](n T, noun string) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n != 1 {
		noun += "s"
	}
	return digits + " " + noun
}
