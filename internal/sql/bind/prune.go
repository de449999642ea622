package bind

import (
	"strings"

	"tarn/internal/sql/expr"
)

// demand is what a step's readers want of its rows. It is passed down to the scans, to spare them reading.
type demand struct {
	// rows is true of every row that matters: adding or removing others does not change the result.
	rows *condition
	// limit is a number of rows such that any so many will do, or 0.
	limit int64
}

// predicate is a user's condition.
type predicate struct {
	expr.Expr
	implies *condition
}

// worthPassing returns what a predicate implies, unless no scan could use it.
func (b *binder) worthPassing(p predicate) *condition {
	if !b.partitioned {
		return nil
	}
	return p.implies
}

// condition is a deterministic test, or several joined. A nil one is always true,
// and any part may be replaced by that.
type condition struct {
	test     string
	operator string // " AND " or " OR "
	parts    []*condition
}

// maxTest bounds the text of a test as definitions replace its columns.
const maxTest = 1 << 20

func conditionOf(x expr.Expr) *condition {
	if x.Volatile || len(x.SQL) > maxTest || expr.HasSubquery(x.SQL) {
		return nil
	}
	return &condition{test: x.SQL}
}

func allOf(parts ...*condition) *condition {
	all := &condition{operator: " AND "}
	for _, part := range parts {
		if part != nil {
			all.parts = append(all.parts, part)
		}
	}
	return all.simplified()
}

func anyOf(parts ...*condition) *condition {
	for _, part := range parts {
		if part == nil {
			return nil
		}
	}
	return (&condition{operator: " OR ", parts: parts}).simplified()
}

func (c *condition) simplified() *condition {
	switch len(c.parts) {
	case 0:
		return nil
	case 1:
		return c.parts[0]
	}
	return c
}

// rewrite replaces the names in each test, and drops the tests in which one is replaced by nothing.
func (c *condition) rewrite(replace func(name string) string) *condition {
	if c == nil {
		return nil
	}
	if c.parts != nil {
		parts := make([]*condition, len(c.parts))
		for i, part := range c.parts {
			parts[i] = part.rewrite(replace)
		}
		if c.operator == " OR " {
			return anyOf(parts...)
		}
		return allOf(parts...)
	}
	var test strings.Builder
	done := 0
	for at, name := range expr.GeneratedNames(c.test) {
		if name[0] != 'c' {
			continue
		}
		sql := replace(name)
		if sql == "" || test.Len() > maxTest {
			return nil
		}
		test.WriteString(c.test[done:at] + sql)
		done = at + len(name)
	}
	return conditionOf(expr.Expr{SQL: test.String() + c.test[done:]})
}

// within returns what c says of some columns alone, with each replaced by its entry.
func (c *condition) within(columns map[string]string) *condition {
	return c.rewrite(func(name string) string { return columns[name] })
}

// before returns c in terms of the input from which bindings are computed.
func (c *condition) before(bindings []binding) *condition {
	if c == nil {
		return nil
	}
	definitions := make(map[string]string, len(bindings))
	for _, b := range bindings {
		if definitions[b.name] = b.sql; b.opaque {
			definitions[b.name] = ""
		}
	}
	return c.rewrite(func(name string) string {
		if sql, ok := definitions[name]; ok {
			return sql
		}
		return name
	})
}

func themselves(columns []string) map[string]string {
	same := make(map[string]string, len(columns))
	for _, name := range columns {
		same[name] = name
	}
	return same
}

func (c *condition) sql() string {
	if c == nil {
		return ""
	}
	if c.parts == nil {
		return c.test
	}
	return balanced(c.parts, (*condition).sql, func(a, b string) string { return "(" + a + c.operator + b + ")" })
}

// balanced joins items two at a time, to a depth that is the logarithm of their number.
func balanced[T, R any](items []T, one func(T) R, both func(a, b R) R) R {
	if len(items) == 1 {
		return one(items[0])
	}
	half := len(items) / 2
	return both(balanced(items[:half], one, both), balanced(items[half:], one, both))
}

// size is the number of tests.
func (c *condition) size() int {
	if c == nil {
		return 0
	}
	n := 0
	for _, part := range c.parts {
		n += part.size()
	}
	return max(n, 1)
}
