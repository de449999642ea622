// Package dqdl evaluates the common rules of the Data Quality Definition Language on a frame.
package dqdl

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/ast"
)

// Rule is one of a ruleset.
type Rule struct {
	Text string

	kind      string   // or "and" or "or", of parts
	names     []string // its columns, or whatever else it quotes
	test      *test
	threshold *test
	where     string
	parts     []*Rule
}

// test is a comparison such as "between 1 and 5", "not in [1, 2]" or "matches".
type test struct {
	op      string
	negated bool
	values  []string // in SQL
}

// The keywords that stand for values.
const (
	null       = "NULL"
	whitespace = "WHITESPACES_ONLY"
)

const maxNesting = 100

var tokenPattern = regexp.MustCompile(`#.*|"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?|\w+|[<>!]=|\S`)

type parser struct {
	text   string
	tokens [][]int
	at     int
	depth  int
	err    error
}

// Parse reads "Rules = [ … ]". Analyzers, which only gather figures for Glue's console, may follow.
func Parse(text string) ([]*Rule, error) {
	p := &parser{text: text}
	p.tokens = slices.DeleteFunc(tokenPattern.FindAllStringIndex(text, -1), func(t []int) bool { return text[t[0]] == '#' })
	p.expect("Rules", "=", "[")
	var rules []*Rule
	for p.err == nil && !p.take("]") {
		rules = append(rules, p.rule())
		p.take(",")
	}
	if p.peek() != "" && !p.take("Analyzers") {
		p.fail("the end")
	}
	if rules == nil && p.err == nil {
		p.err = diag.Usage("the ruleset has no rules")
	}
	return rules, p.err
}

func (p *parser) peek() string {
	if p.at == len(p.tokens) {
		return ""
	}
	return p.text[p.tokens[p.at][0]:p.tokens[p.at][1]]
}

func (p *parser) next() string {
	token := p.peek()
	p.at = min(p.at+1, len(p.tokens))
	return token
}

func (p *parser) take(token string) bool {
	found := p.err == nil && strings.EqualFold(p.peek(), token)
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(tokens ...string) {
	for _, token := range tokens {
		if !p.take(token) {
			p.fail(token)
		}
	}
}

func (p *parser) fail(wanted string) {
	if p.err == nil {
		p.err = diag.Usage("the ruleset has %s where %s is supported", diag.Quote(p.peek()), wanted)
	}
}

func (p *parser) quoted() (string, bool) {
	if len(p.peek()) < 2 || p.peek()[0] != '"' {
		return "", false
	}
	token := p.next()
	return strings.ReplaceAll(token[1:len(token)-1], `\"`, `"`), true
}

func (p *parser) rule() *Rule {
	from := p.at
	rule := p.operand()
	for p.take("and") || p.take("or") {
		kind := strings.ToLower(p.text[p.tokens[p.at-1][0]:p.tokens[p.at-1][1]])
		rule = &Rule{kind: kind, parts: []*Rule{rule, p.operand()}}
	}
	if p.err == nil {
		rule.Text = p.text[p.tokens[from][0]:p.tokens[p.at-1][1]]
	}
	return rule
}

func (p *parser) operand() *Rule {
	if p.depth < maxNesting && p.take("(") {
		p.depth++
		rule := p.rule()
		p.depth--
		p.expect(")")
		return rule
	}
	kind, known := kinds()[p.peek()]
	if !known {
		p.fail("one of the rules in docs/glue-jobs.md")
	}
	rule := &Rule{kind: p.next()}
	for name, ok := p.quoted(); ok; name, ok = p.quoted() {
		rule.names = append(rule.names, name)
	}
	if len(rule.names) < kind.names {
		p.fail("a name in quotes")
	}
	if kind.tested && (rule.kind != "CustomSql" || !slices.Contains([]string{",", "]", ")", "with"}, p.peek())) {
		rule.test = p.test()
	}
	for range 2 { // in either order
		if p.take("where") {
			rule.where, _ = p.quoted()
		} else if p.take("with") {
			p.expect("threshold")
			rule.threshold = p.test()
		}
	}
	if rule.kind == "CustomSql" && rule.test == nil {
		p.fail("a comparison of the query's one number")
	}
	return rule
}

func (p *parser) test() *test {
	t := &test{negated: p.take("not")}
	switch t.op = strings.ToLower(p.peek()); {
	case p.take("between"):
		t.values = []string{p.value()}
		p.expect("and")
		t.values = append(t.values, p.value())
	case p.take("in"):
		for p.expect("["); p.err == nil && !p.take("]"); p.take(",") {
			t.values = append(t.values, p.value())
		}
	case p.take("!="):
		t.op, t.negated, t.values = "in", true, []string{p.value()}
	case p.take("="):
		t.op, t.values = "in", []string{p.value()}
	case p.take("matches") || p.take("<") || p.take("<=") || p.take(">") || p.take(">="):
		t.values = []string{p.value()}
	default:
		p.fail("a comparison")
	}
	return t
}

func (p *parser) value() string {
	if text, ok := p.quoted(); ok {
		return ast.HiveString(text)
	}
	switch token := strings.ToUpper(p.peek()); {
	case p.take(null) || p.take(whitespace) || p.take("true") || p.take("false"):
		return token
	case p.take("EMPTY"):
		return "''"
	case p.take("now"):
		p.expect("(", ")")
		return "current_timestamp()"
	case p.take("("):
		p.expect("now", "(", ")")
		sign := "+"
		if !p.take("+") && p.take("-") {
			sign = "-"
		}
		hours := p.number()
		p.expect(")")
		return "(current_timestamp() " + sign + " make_dt_interval(0, " + hours + "))"
	}
	return p.number()
}

// number gives a duration in hours.
func (p *parser) number() string {
	if _, err := strconv.ParseFloat(p.peek(), 64); err != nil || !strings.ContainsAny(p.peek()[:1], "-0123456789") {
		p.fail("a number, a string or now()")
	}
	n := p.next()
	if p.take("days") {
		return "(" + n + " * 24)"
	}
	p.take("hours")
	return n
}

// sql spells the test of a value. The bounds of between are outside it, and null passes only where it is named or ruled out.
func (t *test) sql(x string) string {
	holds := x + " " + t.op + " " + strings.Join(t.values, "")
	switch t.op {
	case "between":
		holds = x + " > " + t.values[0] + " AND " + x + " < " + t.values[1]
	case "matches":
		holds = "CAST(" + x + " AS string) RLIKE concat('^(?:', " + t.values[0] + ", ')$')"
	case "in":
		choices := []string{"false"}
		for _, v := range t.values {
			if v == whitespace {
				choices = append(choices, x+` RLIKE '^\\s+$'`)
			} else {
				choices = append(choices, x+" <=> "+v)
			}
		}
		holds = "coalesce(" + strings.Join(choices, " OR ") + ", false)"
	}
	if t.negated {
		holds = "NOT (" + holds + ")"
	}
	return "coalesce(" + holds + ", false)"
}
