package python

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

// spec is a format specification: [[fill]align][sign][#][0][width][grouping][.precision][kind].
type spec struct {
	fill, align, sign, grouping, kind string
	alternate                         bool
	width, precision                  int
}

// cursor reads a format from left to right.
type cursor struct{ rest string }

// take consumes the next byte if it is one of chars.
func (c *cursor) take(chars string) string {
	if c.rest == "" || !strings.Contains(chars, c.rest[:1]) {
		return ""
	}
	taken := c.rest[:1]
	c.rest = c.rest[1:]
	return taken
}

func (c *cursor) number() (n int) {
	for digit := c.take("0123456789"); digit != ""; digit = c.take("0123456789") {
		n = 10*n + int(digit[0]-'0')
		limitItems(n)
	}
	return n
}

func parseSpec(text string) spec {
	c, s := cursor{text}, spec{precision: -1}
	if _, size := utf8.DecodeRuneInString(text); size < len(text) && strings.ContainsAny(text[size:size+1], "<>^=") {
		s.fill, c.rest = text[:size], text[size:]
	}
	s.align, s.sign, s.alternate = c.take("<>^="), c.take("+- "), c.take("#") != ""
	if c.take("0") != "" {
		s.fill, s.align = cmp.Or(s.fill, "0"), cmp.Or(s.align, "0")
	}
	s.width, s.grouping = c.number(), c.take(",_")
	if c.take(".") != "" {
		s.precision = c.number()
	}
	if s.kind = c.rest; len(s.kind) > 1 {
		Raise(ValueError, "Invalid format specifier '%s'", text)
	}
	return s
}

// Format is format(v, text).
func (t *Thread) Format(v Value, text string) string {
	if method, ok := t.special(v, "__format__"); ok {
		return t.Str(t.Invoke(method, text))
	}
	if text == "" {
		return t.Str(v)
	}
	if _, ok := toFloat(v); !ok && TypeOf(v) != StrType {
		Raise(TypeError, "unsupported format string passed to %s.__format__", TypeOf(v).Name)
	}
	return parseSpec(text).format(v)
}

func (s spec) format(v Value) string {
	if text, ok := v.(string); ok && (s.kind == "" || s.kind == "s") {
		if chars := []rune(text); s.precision >= 0 && s.precision < len(chars) {
			text = string(chars[:s.precision])
		}
		return s.pad("", text, cmp.Or(strings.Trim(s.align, "0"), "<"))
	}
	digits, prefix := s.digits(v)
	digits, negative := strings.CutPrefix(digits, "-")
	if negative {
		prefix = "-" + prefix
	} else if s.sign != "-" {
		prefix = s.sign + prefix
	}
	if s.grouping != "" {
		for i := len(digits) - len(strings.TrimLeft(digits, "0123456789")) - 3; i > 0; i -= 3 {
			digits = digits[:i] + s.grouping + digits[i:]
		}
	}
	if s.kind != strings.ToLower(s.kind) {
		prefix, digits = strings.ToUpper(prefix), strings.ToUpper(digits)
	}
	return s.pad(prefix, digits, cmp.Or(s.align, ">"))
}

func (s spec) digits(v Value) (digits, prefix string) {
	kind := strings.ToLower(s.kind)
	if n, ok := toBig(v); ok {
		if base := map[string]int{"": 10, "d": 10, "n": 10, "b": 2, "o": 8, "x": 16}[kind]; base != 0 {
			if s.alternate && base != 10 {
				prefix = "0" + kind
			}
			return n.Text(base), prefix
		}
	}
	f, ok := toFloat(v)
	if !ok || strings.Trim(kind, "efg%") != "" {
		Raise(ValueError, "Unknown format code '%s' for object of type '%s'", s.kind, TypeOf(v).Name)
	}
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	switch d, isDecimal := v.(Decimal); {
	case isDecimal && s.precision < 0 && (kind == "f" || kind == ""):
		return d.Plain(), ""
	case isDecimal && kind == "f":
		return d.rescale(precision, halfEven).Plain(), ""
	case math.IsNaN(f) || math.IsInf(f, 0) || kind == "" && s.precision < 0:
		return FloatRepr(f), ""
	case kind == "%":
		return strconv.FormatFloat(f*100, 'f', precision, 64) + "%", ""
	case kind == "e" || kind == "f":
		return strconv.FormatFloat(f, kind[0], precision, 64), ""
	}
	return general(f, max(precision, 1), kind == ""), ""
}

// general is the format g. With keepPoint it is that of no letter, which always shows a float.
func general(f float64, precision int, keepPoint bool) string {
	trim := func(text string) string {
		if !strings.Contains(text, ".") {
			return text
		}
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision-1, 64), "e")
	exponent, _ := strconv.Atoi(power)
	if exponent < -4 || exponent >= precision || keepPoint && exponent == precision-1 {
		return trim(mantissa) + "e" + power
	}
	text := trim(strconv.FormatFloat(f, 'f', precision-1-exponent, 64))
	if keepPoint && !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func (s spec) pad(prefix, text, align string) string {
	fill := func(n int) string { return strings.Repeat(cmp.Or(s.fill, " "), n) }
	limitItems(s.width)
	n := max(s.width-utf8.RuneCountInString(prefix+text), 0)
	switch align {
	case "<":
		return prefix + text + fill(n)
	case ">":
		return fill(n) + prefix + text
	case "^":
		return fill(n/2) + prefix + text + fill(n-n/2)
	}
	return prefix + fill(n) + text
}

func (t *Thread) convert(v Value, conversion byte) Value {
	switch conversion {
	case 'r', 'a':
		return t.Repr(v)
	case 's':
		return t.Str(v)
	}
	return v
}

// Percent is format % args.
func (t *Thread) Percent(format string, args Value) string {
	rest, isTuple := AsTuple(args).(Tuple)
	if !isTuple {
		rest = Tuple{args}
	}
	var b strings.Builder
	for c := (cursor{format}); ; {
		text, after, found := strings.Cut(c.rest, "%")
		b.WriteString(text)
		if c.rest = after; !found {
			break
		}
		if c.take("%") != "" {
			b.WriteByte('%')
			continue
		}
		if c.take("(") != "" {
			var key string
			key, c.rest, _ = strings.Cut(c.rest, ")")
			rest = Tuple{t.GetItem(args, key)}
		}
		if len(rest) == 0 {
			Raise(TypeError, "not enough arguments for format string")
		}
		b.WriteString(t.percentField(&c, rest[0]))
		rest = rest[1:]
	}
	if len(rest) > 0 && TypeOf(args) != DictType {
		Raise(TypeError, "not all arguments converted during string formatting")
	}
	return b.String()
}

func (t *Thread) percentField(c *cursor, v Value) string {
	s, flags := spec{precision: -1, align: ">"}, ""
	for flag := c.take("-+ #0"); flag != ""; flag = c.take("-+ #0") {
		flags += flag
	}
	if s.width = c.number(); c.take(".") != "" {
		s.precision = c.number()
	}
	c.take("hlL")
	switch s.kind = c.take("sradiuxXoeEfFgG"); s.kind {
	case "":
		Raise(ValueError, "unsupported format character at %s", t.Repr(c.rest))
	case "s", "r", "a":
		v, s.kind, flags = t.convert(v, s.kind[0]), "s", strings.ReplaceAll(flags, "0", "")
	default:
		if _, ok := toFloat(v); !ok {
			Raise(TypeError, "%%%s format: a real number is required, not %s", s.kind, TypeOf(v).Name)
		}
		if strings.ContainsAny(s.kind, "diu") {
			v, s.kind = t.Invoke(IntType, v), "d"
		}
	}
	s.alternate = strings.Contains(flags, "#")
	if i := strings.IndexAny(flags, "+ "); i >= 0 {
		s.sign = flags[i : i+1]
	}
	if strings.Contains(flags, "-") {
		s.align = "<"
	} else if strings.Contains(flags, "0") {
		s.fill, s.align = "0", "="
	}
	return s.format(v)
}

// fields is the state of str.format.
type fields struct {
	*Thread
	args     []Value
	keywords Value
	next     int
}

func (f *fields) format(format string) string {
	defer f.Nest()()
	var b strings.Builder
	for i := 0; i < len(format); i++ {
		switch char := format[i]; {
		case char != '{' && char != '}':
			b.WriteByte(char)
		case i+1 < len(format) && format[i+1] == char:
			b.WriteByte(char)
			i++
		default:
			start := i + 1
			for open := 1; open > 0; {
				if i++; i == len(format) || char == '}' {
					Raise(ValueError, "Single '%c' encountered in format string", char)
				}
				open += strings.Count(format[i:i+1], "{") - strings.Count(format[i:i+1], "}")
			}
			b.WriteString(f.field(format[start:i]))
			LimitText(b.Len())
		}
	}
	return b.String()
}

func (f *fields) field(text string) string {
	text, spec, _ := strings.Cut(text, ":")
	path, conversion, _ := strings.Cut(text, "!")
	cut := func() (name string) {
		end := strings.IndexAny(path+".", ".[]")
		name, path = path[:end], strings.TrimPrefix(path[end:], "]")
		return name
	}
	key := func(name string) Value {
		if n, ok := new(big.Int).SetString(name, 10); ok {
			return Int(n)
		}
		return name
	}
	name := cut()
	if name == "" {
		name = strconv.Itoa(f.next)
		f.next++
	}
	from := f.keywords
	if TypeOf(key(name)) == IntType {
		from = Tuple(f.args)
	}
	v := f.GetItem(from, key(name))
	for path != "" {
		mark := path[0]
		if path = path[1:]; mark == '.' {
			v = f.GetAttr(v, cut())
		} else {
			v = f.GetItem(v, key(cut()))
		}
	}
	return f.Format(f.convert(v, (conversion + "\x00")[0]), f.format(spec))
}
