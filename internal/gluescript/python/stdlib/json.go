package stdlib

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strings"
	"unicode"
	"unicode/utf16"

	py "tarn/internal/gluescript/python"
)

var jsonDecodeError = &py.Type{Name: "JSONDecodeError", Base: py.ValueError}

func jsonMembers() []py.Member {
	const options = "*, indent=None, separators=None, sort_keys=False, default=None, ensure_ascii=True"
	return []py.Member{
		py.Class(jsonDecodeError),
		py.Func("dumps(obj, "+options+") -> str", func(c *py.Call) py.Value { return dumps(c) }),
		py.Func("dump(obj, fp, "+options+")", func(c *py.Call) py.Value { writeTo(c, c.Arg("fp"), dumps(c)); return nil }),
		py.Func("loads|load(s, *, parse_float=None, strict=True)", func(c *py.Call) py.Value {
			source := c.Arg("s")
			if c.Name == "load" {
				source = c.CallMethod(source, "read")
			}
			if b, ok := source.(py.Bytes); ok {
				source = strings.TrimPrefix(string(b), "\ufeff")
			}
			return loads(c.Thread, py.As[string](source, "the JSON object"), c.Arg("parse_float"))
		}),
	}
}

// Loads is json.loads.
func Loads(t *py.Thread, text string) py.Value { return loads(t, text, nil) }

func loads(t *py.Thread, text string, parseFloat py.Value) py.Value {
	if parseFloat == nil {
		parseFloat = py.FloatType
	}
	d := decoder{t, json.NewDecoder(strings.NewReader(text)), parseFloat}
	d.tokens.UseNumber()
	v := d.value()
	if _, err := d.tokens.Token(); !errors.Is(err, io.EOF) {
		py.Raise(jsonDecodeError, "Extra data (char %d)", d.tokens.InputOffset())
	}
	return v
}

type decoder struct {
	*py.Thread
	tokens     *json.Decoder
	parseFloat py.Value
}

func (d decoder) token() json.Token {
	token, err := d.tokens.Token()
	if err != nil {
		py.Raise(jsonDecodeError, "Expecting value: %s (char %d)", err, d.tokens.InputOffset())
	}
	return token
}

func (d decoder) value() py.Value {
	defer d.Nest()()
	switch token := d.token().(type) {
	case json.Number:
		if n, ok := new(big.Int).SetString(string(token), 10); ok {
			return py.Int(n)
		}
		return d.Invoke(d.parseFloat, string(token))
	case json.Delim:
		list, dict := py.NewList(), py.NewDict()
		for d.tokens.More() {
			if token == '[' {
				list.Items = append(list.Items, d.value())
			} else {
				dict.Set(d.value(), d.value())
			}
		}
		if d.token(); token == '[' {
			return list
		}
		return dict
	default:
		return token
	}
}

type encoder struct {
	*py.Call
	out                  strings.Builder
	comma, colon, indent string
}

func dumps(c *py.Call) string {
	e := &encoder{Call: c, comma: ", ", colon: ": "}
	if c.Has("indent") {
		unit := c.Arg("indent")
		if py.TypeOf(unit) != py.StrType {
			unit = c.Binary("*", " ", unit)
		}
		e.comma, e.indent = ",", c.Str(unit)
	}
	if separators := c.Strings("separators"); len(separators) == 2 {
		e.comma, e.colon = separators[0], separators[1]
	}
	e.value(c.Arg("obj"), "\n")
	return e.out.String()
}

func (e *encoder) value(v py.Value, margin string) {
	defer e.Nest()()
	py.LimitText(e.out.Len())
	switch v := v.(type) {
	case nil, bool, int64, *big.Int, float64:
		e.out.WriteString(e.scalar(v))
	case string:
		e.quote(v)
	case py.Tuple, *py.NamedTuple, *py.List:
		e.each("[]", e.Items(v), margin, func(item py.Value) { e.value(item, margin+e.indent) })
	case *py.Dict:
		keys := e.Items(v)
		if e.Bool("sort_keys") {
			keys = e.Sorted(v, nil, false)
		}
		e.each("{}", keys, margin, func(key py.Value) {
			e.quote(e.scalar(key))
			e.out.WriteString(e.colon)
			e.value(e.GetItem(v, key), margin+e.indent)
		})
	default:
		if !e.Has("default") {
			py.Raise(py.TypeError, "Object of type %s is not JSON serializable", py.TypeOf(v).Name)
		}
		e.value(e.Invoke(e.Arg("default"), v), margin)
	}
}

func (e *encoder) scalar(v py.Value) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool, int64, *big.Int, string:
		return fmt.Sprint(v)
	case float64:
		return strings.NewReplacer("nan", "NaN", "inf", "Infinity").Replace(py.FloatRepr(v))
	}
	py.Raise(py.TypeError, "keys must be str, int, float, bool or None, not %s", py.TypeOf(v).Name)
	return ""
}

func (e *encoder) each(brackets string, items []py.Value, margin string, write func(py.Value)) {
	if !e.Has("indent") || len(items) == 0 {
		margin = ""
	}
	e.out.WriteString(brackets[:1])
	for i, item := range items {
		if i > 0 {
			e.out.WriteString(e.comma)
		}
		e.out.WriteString(margin + e.indent)
		write(item)
	}
	e.out.WriteString(margin + brackets[1:])
}

func (e *encoder) quote(text string) {
	ascii := e.Bool("ensure_ascii")
	e.out.WriteByte('"')
	for _, r := range text {
		switch i := strings.IndexRune("\"\\\n\r\t\b\f", r); {
		case i >= 0:
			e.out.WriteString(`\` + `"\nrtbf`[i:i+1])
		case r < ' ' || ascii && r > unicode.MaxASCII:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&e.out, `\u%04x`, unit)
			}
		default:
			e.out.WriteRune(r)
		}
	}
	e.out.WriteByte('"')
}
