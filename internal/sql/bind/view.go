package bind

import (
	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
)

// view binds a stored query by its own dialect's rules, and with no names of the query that reads it.
func (s scope) view(at ast.Node, table *Relation) *relation {
	key := [2]string{data.Fold(table.Database), data.Fold(table.Name)}
	if s.views[key] == nil {
		defined := &shared{name: s.newName("w")}
		s.views[key] = defined
		r, err := s.viewQuery(table)
		if err != nil {
			fail(at, diag.New("in the view %s: %w", diag.Quote(table.Name), err))
		}
		if s.filesReachOut {
			r = s.withFile(r, r.file)
		}
		defined.relation, s.viewOrder = r, append(s.viewOrder, defined)
	}
	if s.views[key].relation == nil {
		fail(at, diag.New("the view %s reads itself", diag.Quote(table.Name)))
	}
	r := s.read(s.views[key])
	for i := range r.fields {
		if table.View.Rules.Dialect() != s.env.Dialect() {
			r.fields[i].Type = s.env.Column(r.fields[i].Type)
		}
	}
	return r
}

func (s scope) viewQuery(table *Relation) (r *relation, err error) {
	defer catch(&err)
	rules, catalog := s.env.Rules, s.names
	defer func() { s.env.Rules, s.names = rules, catalog }()
	s.env.Rules, s.names = table.View.Rules, table.View.Catalog

	r = s.topScope().source(table.View.Query)
	if len(table.Columns) == 0 {
		return r, nil
	}
	var names []string
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	if len(names) == len(r.fields) {
		named := renamed(table.View.Query, r, names)
		named.file = r.file
		return named, nil
	}
	// A table under a * has gained columns since.
	kept := &relation{node: r.node}
	for _, name := range names {
		f := r.find(table.View.Query, []string{name})
		if f == nil {
			return nil, diag.New("its query no longer gives the column %s", diag.Quote(name)).Try("create it again")
		}
		kept.fields = append(kept.fields, *f)
	}
	return kept, nil
}
