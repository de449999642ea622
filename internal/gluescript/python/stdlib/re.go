package stdlib

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	py "tarn/internal/gluescript/python"
)

// longestMatch bounds backtracking, which nothing else could interrupt.
const longestMatch = 10 * time.Second

type pattern struct {
	source  string
	text    string // in the engine's syntax, with no named groups: it would number those last
	names   []string
	options regexp2.RegexOptions
	// compiled has the pattern under each pair of anchors that has been asked for.
	compiled map[string]*regexp2.Regexp
}

type patternKey struct {
	source string
	flags  int
}

type match struct {
	*pattern
	*regexp2.Match
}

var (
	patternType = &py.Type{Name: "Pattern", Members: func() []py.Member {
		members := []py.Member{
			py.Property("pattern -> str", func(p *pattern, _ *py.Call) py.Value { return p.source }),
			py.Property("groups -> int", func(p *pattern, _ *py.Call) py.Value { return len(p.names) - 1 }),
		}
		for _, op := range regexOperations() {
			members = append(members, py.Method(op.names+"("+op.params+")"+op.result, op.run))
		}
		return members
	}}
	matchType = &py.Type{Name: "Match", Members: matchMembers}
	reError   = &py.Type{Name: "error", Base: py.Exception}
)

func (*pattern) Type() *py.Type { return patternType }
func (match) Type() *py.Type    { return matchType }

func compile(c *py.Call) py.Value {
	if p, ok := c.Arg("pattern").(*pattern); ok {
		return p
	}
	const mostKept = 512
	key, kept := patternKey{c.String("pattern"), c.Int("flags")}, process(c).patterns
	if p := kept[key]; p != nil {
		return p
	} else if len(kept) == mostKept {
		clear(kept)
	}
	p := &pattern{source: key.source, names: []string{""}, compiled: map[string]*regexp2.Regexp{}}
	for flag, option := range map[int]regexp2.RegexOptions{2: regexp2.IgnoreCase, 8: regexp2.Multiline, 16: regexp2.Singleline, 64: regexp2.IgnorePatternWhitespace} {
		if key.flags&flag != 0 {
			p.options |= option
		}
	}
	p.translate()
	p.anchored("", "")
	kept[key] = p
	return p
}

func (p *pattern) translate() {
	var b strings.Builder
	classFrom := -1
	for rest := p.source; rest != ""; {
		size, out := 1, rest[:1]
		switch inClass := classFrom >= 0; {
		case strings.HasPrefix(rest, `\Z`):
			size, out = 2, `\z`
		case strings.HasPrefix(rest, `\_`):
			size, out = 2, "_"
		case rest[0] == '\\' && len(rest) > 1:
			size, out = 2, rest[:2]
		case inClass && rest[0] == '[':
			out = `\[`
		case inClass:
			if rest[0] == ']' && strings.TrimPrefix(b.String()[classFrom:], "^") != "" {
				classFrom = -1
			}
		case rest[0] == '[':
			classFrom = b.Len() + 1
		case strings.HasPrefix(rest, "{,"):
			out = "{0"
		case strings.HasPrefix(rest, "(?P<") && strings.Contains(rest, ">"):
			size = strings.Index(rest, ">") + 1
			p.names = append(p.names, rest[4:size-1])
		case strings.HasPrefix(rest, "(?P=") && strings.Contains(rest, ")"):
			size = strings.Index(rest, ")") + 1
			out = `\k<` + strconv.Itoa(slices.Index(p.names, rest[4:size-1])) + ">"
		case rest[0] == '(' && !strings.HasPrefix(rest, "(?"):
			p.names = append(p.names, "")
		}
		b.WriteString(out)
		rest = rest[size:]
	}
	p.text = b.String()
}

func (p *pattern) anchored(before, after string) *regexp2.Regexp {
	if p.compiled[before+after] == nil {
		text := p.text
		if p.options&regexp2.IgnorePatternWhitespace != 0 {
			text += "\n"
		}
		re, err := regexp2.Compile(before+"(?:"+text+")"+after, p.options)
		if err != nil {
			py.Raise(reError, "%s", err)
		}
		re.MatchTimeout = longestMatch
		p.compiled[before+after] = re
	}
	return p.compiled[before+after]
}

// all returns the matches in a text, up to limit if that is not 0.
func (p *pattern) all(re *regexp2.Regexp, text string, limit int) (matches []match) {
	m, err := re.FindRunesMatch([]rune(text))
	for ; m != nil; m, err = re.FindNextMatch(m) {
		if matches = append(matches, match{p, m}); len(matches) == limit {
			break
		}
	}
	if err != nil {
		py.Refuse("matching a regular expression took more than %s", longestMatch)
	}
	return matches
}

type regexOperation struct {
	names, params, result string
	run                   func(*pattern, *py.Call) py.Value
}

func regexOperations() []regexOperation {
	return []regexOperation{
		{"search|match|fullmatch", "string", " -> Match", func(p *pattern, c *py.Call) py.Value {
			anchors := map[string][2]string{"match": {`\A`}, "fullmatch": {`\A`, `\z`}}[c.Name]
			for _, m := range p.all(p.anchored(anchors[0], anchors[1]), c.String("string"), 1) {
				return m
			}
			return nil
		}},
		{"finditer", "string", "", func(p *pattern, c *py.Call) py.Value {
			return &py.Iterator{Name: "iterator", Next: c.Iterate(py.ListOf(p.all(p.anchored("", ""), c.String("string"), 0)))}
		}},
		{"findall", "string", " -> list", func(p *pattern, c *py.Call) py.Value {
			var found []py.Value
			for _, m := range p.all(p.anchored("", ""), c.String("string"), 0) {
				if len(p.names) > 2 {
					found = append(found, m.groups(""))
				} else {
					found = append(found, m.group(int64(len(p.names)-1), ""))
				}
			}
			return found
		}},
		{"split", "string, maxsplit=0", " -> list", func(p *pattern, c *py.Call) py.Value {
			parts, _ := p.cut(c.String("string"), c.Int("maxsplit"), func(m match) []py.Value { return m.groups(nil) })
			return parts
		}},
		{"sub|subn", "repl, string, count=0", "", func(p *pattern, c *py.Call) py.Value {
			parts, count := p.cut(c.String("string"), c.Int("count"), func(m match) []py.Value {
				if template, ok := c.Arg("repl").(string); ok {
					return m.expand(template)
				}
				return []py.Value{c.Invoke(c.Arg("repl"), m)}
			})
			text := c.CallMethod("", "join", py.Tuple(parts))
			if c.Name == "subn" {
				return py.Tuple{text, int64(count)}
			}
			return text
		}},
	}
}

// cut returns the text between matches, with what between gives for each of them, and their number.
func (p *pattern) cut(text string, limit int, between func(match) []py.Value) (parts []py.Value, count int) {
	chars, from := []rune(text), 0
	matches := p.all(p.anchored("", ""), text, limit)
	for _, m := range matches {
		parts = append(append(parts, string(chars[from:m.RuneIndex])), between(m)...)
		from = m.RuneIndex + m.RuneLength
	}
	return append(parts, string(chars[from:])), len(matches)
}

func (m match) expand(template string) (parts []py.Value) {
	for {
		before, rest, found := strings.Cut(template, `\`)
		if parts = append(parts, before); !found {
			return parts
		}
		size := min(len(rest)-len(strings.TrimLeft(rest, "0123456789")), 2)
		name := rest[:size]
		if end := strings.Index(rest, ">"); strings.HasPrefix(rest, "g<") && end > 0 {
			name, size = rest[2:end], end+1
		}
		if n, err := strconv.ParseInt(name, 10, 64); err == nil {
			parts = append(parts, m.group(n, ""))
		} else if name != "" {
			parts = append(parts, m.group(name, ""))
		} else if i := strings.Index(`ntr\`, (rest + " ")[:1]); i >= 0 {
			parts, size = append(parts, "\n\t\r\\"[i:i+1]), 1
		} else {
			parts = append(parts, `\`)
		}
		template = rest[size:]
	}
}

func (m match) find(key py.Value) *regexp2.Group {
	n, ok := key.(int64)
	if !ok {
		n = int64(slices.Index(m.names, py.As[string](key, "a group")))
	}
	if n < 0 || int(n) >= len(m.names) {
		py.Raise(py.IndexError, "no such group")
	}
	return m.GroupByNumber(int(n))
}

func (m match) group(key, otherwise py.Value) py.Value {
	if group := m.find(key); group != nil && len(group.Captures) > 0 {
		return group.String()
	}
	return otherwise
}

func (m match) groups(otherwise py.Value) py.Tuple {
	groups := make(py.Tuple, len(m.names)-1)
	for i := range groups {
		groups[i] = m.group(int64(i+1), otherwise)
	}
	return groups
}

func matchMembers() []py.Member {
	return []py.Member{
		py.Method("group|__getitem__(key=0, *more)", func(m match, c *py.Call) py.Value {
			groups := py.Tuple{m.group(c.Arg("key"), nil)}
			for _, key := range c.Rest {
				groups = append(groups, m.group(key, nil))
			}
			if len(groups) == 1 {
				return groups[0]
			}
			return groups
		}),
		py.Method("groups(default=None) -> tuple", func(m match, c *py.Call) py.Value { return m.groups(c.Arg("default")) }),
		py.Method("groupdict(default=None) -> dict", func(m match, c *py.Call) py.Value {
			groups := py.NewDict()
			for _, name := range m.names {
				if name != "" {
					groups.Set(name, m.group(name, c.Arg("default")))
				}
			}
			return groups
		}),
		py.Method("start|end|span(key=0)", func(m match, c *py.Call) py.Value {
			span := py.Tuple{int64(-1), int64(-1)}
			if g := m.find(c.Arg("key")); g != nil && len(g.Captures) > 0 {
				span = py.Tuple{int64(g.RuneIndex), int64(g.RuneIndex + g.RuneLength)}
			}
			return map[string]py.Value{"start": span[0], "end": span[1], "span": span}[c.Name]
		}),
	}
}

func reMembers() []py.Member {
	members := []py.Member{
		py.Class(patternType), py.Class(matchType), py.Class(reError),
		py.Const("I|IGNORECASE", 2), py.Const("M|MULTILINE", 8), py.Const("S|DOTALL", 16), py.Const("U|UNICODE", 32), py.Const("X|VERBOSE", 64),
		py.Func("compile(pattern, flags=0) -> Pattern", compile),
		py.Func("escape(pattern) -> str", func(c *py.Call) py.Value {
			var b strings.Builder
			for _, r := range c.String("pattern") {
				if strings.ContainsRune("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", r) {
					b.WriteByte('\\')
				}
				b.WriteRune(r)
			}
			return b.String()
		}),
	}
	for _, op := range regexOperations() {
		members = append(members, py.Func(op.names+"(pattern, "+op.params+", flags=0)"+op.result, func(c *py.Call) py.Value {
			return op.run(compile(c).(*pattern), c)
		}))
	}
	return members
}
