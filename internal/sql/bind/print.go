package bind

import (
	"strconv"
	"strings"

	"tarn/internal/sql/expr"
)

// usage is what a plan's result depends on.
type usage struct {
	*binder
	used  map[string]bool // columns and subqueries
	scans []*Scan
}

// use marks all that an expression names.
func (u *usage) use(sql string) {
	for _, name := range expr.GeneratedNames(sql) {
		if u.used[name] {
			continue
		}
		u.used[name] = true
		if subquery := u.subqueries[name]; subquery != nil {
			subquery.need(u, demand{})
		}
	}
}

func (u *usage) useBindings(bindings []binding) {
	for _, b := range bindings {
		if u.used[b.name] {
			u.use(b.sql)
		}
	}
}

// printer writes a plan as one DuckDB query.
type printer struct {
	*usage
	text   strings.Builder
	scans  []string
	spares int
}

func (u *usage) print(root node, scans []string) string {
	p := &printer{usage: u, scans: scans}
	p.write("SELECT *")
	p.from(root)
	return p.text.String()
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.text.WriteString(text)
	}
}

// expression writes text with its subqueries in place.
func (p *printer) expression(sql string) {
	done := 0
	for at, name := range expr.GeneratedNames(sql) {
		if subquery := p.subqueries[name]; subquery != nil {
			p.write(sql[done:at])
			subquery.print(p)
			done = at + len(name)
		}
	}
	p.write(sql[done:])
}

func (p *printer) clause(keyword, sql string) {
	if sql != "" {
		p.write(keyword)
		p.expression(sql)
	}
}

func (p *printer) from(n node) {
	p.write(" FROM ")
	if f, ok := n.(*filter); ok {
		f.from.print(p)
		p.clause(" WHERE ", f.test.SQL)
		return
	}
	n.print(p)
}

// columns writes a select list, which is never empty.
func (p *printer) columns(kept []string, bindings []binding) {
	p.write(strings.Join(kept, ", "))
	written := len(kept) > 0
	for _, b := range bindings {
		if !p.used[b.name] {
			continue
		}
		if written {
			p.write(", ")
		}
		p.expression(b.sql)
		p.write(" AS ", b.name)
		written = true
	}
	if !written {
		p.write("true AS ", p.spareName())
	}
}

func (p *printer) alias(columns []string) {
	p.write(" AS ", p.spareName(), "(", strings.Join(columns, ", "), ")")
}

// spareName names what nothing refers to.
func (p *printer) spareName() string {
	p.spares++
	return "s" + strconv.Itoa(p.spares)
}
