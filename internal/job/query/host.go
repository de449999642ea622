package query

import (
	"context"

	"tarn/internal/data"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/bind"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/types"
)

// Host is a program that builds queries as trees, and runs them in a Session.
type Host interface {
	// Rules are those of the session's dialect, perhaps with more functions.
	Rules() expr.Rules
	// Over returns what finds the names of one query, given what the session itself would find.
	Over(session bind.Catalog) bind.Catalog
}

// Columns checks a query, and returns its names and types.
func (s *Session) Columns(ctx context.Context, q *ast.Query) (columns []types.Field, err error) {
	err = s.attempt(ctx, func(sc *scope) error {
		plan, err := sc.bind(ctx, q, bind.Options{})
		if err != nil {
			return err
		}
		columns = plan.Columns
		return sc.requireTypes(plan.Scans...)
	})
	return columns, err
}

// Rows runs a query, and lends its rows to use.
func (s *Session) Rows(ctx context.Context, q *ast.Query, use func(data.Source) error) error {
	return s.attempt(ctx, func(sc *scope) error {
		result, err := sc.startQuery(ctx, q)
		if err != nil {
			return err
		}
		defer result.Close()
		sc.settled = true
		return use(result)
	})
}

// RunAs is Run with a token of the script's own, in place of that of the Options.
func (s *Session) RunAs(ctx context.Context, token, script string) error {
	defer func(was string) { s.options.Token = was }(s.options.Token)
	s.options.Token = token
	return s.Run(ctx, script)
}

// Set is SET key=value.
func (s *Session) Set(ctx context.Context, key, value string) error {
	if err := CheckSetting(key, value); err != nil {
		return err
	}
	return s.set(ctx, &ast.Set{Key: key, Value: &value})
}

// Setting returns what a key has been set to, or else its default if it changes answers.
func (s *Session) Setting(key string) (value string, ok bool) {
	if value, ok = s.variables.Get(key); ok {
		return value, true
	}
	if values, _ := settingValues(key); values != nil {
		return values[0], true
	}
	return "", false
}

// IsTemporary reports whether a name is that of one of the session's own tables or views.
func (s *Session) IsTemporary(ctx context.Context, name ast.Name) bool {
	f, err := s.find(ctx, name)
	return err == nil && f.temporary != nil
}
