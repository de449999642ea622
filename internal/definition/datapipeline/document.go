package datapipeline

import (
	"errors"
	"fmt"
	"slices"

	"tarn/internal/diag"
	"tarn/internal/workflow/tree"
)

// element is a JSON value with its place. A key may come twice, as Data Pipeline allows for lists.
type element struct {
	at      diag.Place
	kind    elementKind
	text    string     // of a scalar
	key     string     // of a member of an object
	members []*element // of an object or an array
}

type elementKind int

const (
	textElement elementKind = iota
	numberElement
	objectElement
	arrayElement
	nullElement
)

// member returns the first with this key, or nil.
func (e *element) member(key string) *element {
	if i := slices.IndexFunc(e.members, func(m *element) bool { return m.key == key }); i >= 0 {
		return e.members[i]
	}
	return nil
}

func (e *element) textOf(key string) string {
	if m := e.member(key); m != nil {
		return m.text
	}
	return ""
}

// items returns what an array holds, or else the value itself.
func (e *element) items() []*element {
	switch {
	case e == nil || e.kind == nullElement:
		return nil
	case e.kind == arrayElement:
		return e.members
	}
	return []*element{e}
}

// maxBytes is far above the 100 objects of 15 KB that AWS allows.
const maxBytes = 16 << 20

func readDocument(file string, content []byte) (*element, error) {
	if len(content) > maxBytes {
		return nil, diag.Usage("the file is larger than %d MB", maxBytes>>20).In(file)
	}
	document, err := tree.ParseDocument(content)
	if problem, ok := errors.AsType[*diag.Error](err); ok {
		return nil, problem.In(file)
	}
	return elementOf(document, diag.Place{File: file, Line: 1, Char: 1}), nil
}

// elementOf takes the place of the value's key, which stands for any that has none of its own.
func elementOf(value any, at diag.Place) *element {
	e := &element{at: at}
	switch v := value.(type) {
	case nil:
		e.kind = nullElement
	case tree.Number:
		e.kind, e.text = numberElement, string(v)
	case []any:
		e.kind = arrayElement
		for _, item := range v {
			e.members = append(e.members, elementOf(item, at))
		}
	case *tree.Object:
		e.kind, e.at = objectElement, v.At.In(at.File)
		for _, m := range v.Members {
			member := elementOf(m.Value, m.At.In(at.File))
			member.key, e.members = m.Key, append(e.members, member)
		}
	default:
		e.text = fmt.Sprint(v)
	}
	return e
}
