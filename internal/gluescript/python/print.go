package python

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode"
)

// Str is str(v).
func (t *Thread) Str(v Value) string {
	if text, ok := v.(string); ok {
		return text
	}
	if method, ok := t.special(v, "__str__"); ok {
		return As[string](t.Invoke(method), "the result of __str__")
	}
	return t.Repr(v)
}

// Repr is repr(v).
func (t *Thread) Repr(v Value) string {
	defer t.Nest()()
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case int64:
		return strconv.FormatInt(v, 10)
	case *big.Int:
		return v.String()
	case float64:
		return FloatRepr(v)
	case string:
		return quote([]rune(v), unicode.IsPrint)
	case Bytes:
		return "b" + quote(latin1(v), func(r rune) bool { return r >= ' ' && r < unicode.MaxASCII })
	case Tuple:
		if len(v) == 1 {
			return "(" + t.reprs(v) + ",)"
		}
		return "(" + t.reprs(v) + ")"
	case *List:
		return "[" + t.reprs(v.Items) + "]"
	case *Set:
		if v.members.Len() == 0 {
			return "set()"
		}
		return "{" + t.reprs(v.items()) + "}"
	case *Dict:
		if v.Class != nil {
			break
		}
		var pairs []string
		for key, item := range v.All() {
			t.step()
			pairs = append(pairs, t.Repr(key)+": "+t.Repr(item))
		}
		return "{" + strings.Join(pairs, ", ") + "}"
	case view:
		return "dict_" + v.of + "([" + t.reprs(t.Items(v)) + "])"
	case Range:
		if v.Step == 1 {
			return fmt.Sprintf("range(%d, %d)", v.Start, v.Stop)
		}
		return fmt.Sprintf("range(%d, %d, %d)", v.Start, v.Stop, v.Step)
	case *Type:
		return "<class '" + v.qualified() + "'>"
	case *module:
		return "<module '" + v.name + "'>"
	case *Iterator:
		return "<" + v.Name + " object>"
	case *Function, *Builtin, *bound:
		return "<function " + t.Str(t.GetAttr(v, "__name__")) + ">"
	}
	if method, ok := t.special(v, "__repr__"); ok {
		return As[string](t.Invoke(method), "the result of __repr__")
	}
	return "<" + TypeOf(v).qualified() + " object>"
}

func (t *Thread) reprs(items []Value) string {
	var b strings.Builder
	for i, item := range items {
		if t.step(); i > 0 {
			b.WriteString(", ")
		}
		b.WriteString(t.Repr(item))
		LimitText(b.Len())
	}
	return b.String()
}

func latin1(b Bytes) []rune {
	chars := make([]rune, len(b))
	for i := range chars {
		chars[i] = rune(b[i])
	}
	return chars
}

func quote(chars []rune, printable func(rune) bool) string {
	mark := '\''
	if text := string(chars); strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	var b strings.Builder
	for _, r := range chars {
		switch i := strings.IndexRune("\t\n\r", r); {
		case r == mark || r == '\\':
			b.WriteString(`\` + string(r))
		case i >= 0:
			b.WriteString(`\` + "tnr"[i:i+1])
		case printable(r):
			b.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	return string(mark) + b.String() + string(mark)
}
