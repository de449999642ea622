package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/ast"
)

// The engines.
const (
	Embedded = "embedded"
	Spark    = "spark"
	Athena   = "athena"
)

// ParseEngine returns the engine that --engine names, which must be the embedded one or among the others.
func ParseEngine(name string, others ...string) (string, error) {
	engine, all := strings.ToLower(cmp.Or(name, Embedded)), append([]string{Embedded}, others...)
	if !slices.Contains(all, engine) {
		return "", diag.Usage("--engine %s is not supported here", diag.Quote(name)).Try("the engines are %s", diag.List(all))
	}
	return engine, nil
}

// dialectOf returns the one dialect that an engine speaks, or "" if it speaks them all.
func dialectOf(engine string) ast.Dialect {
	return map[string]ast.Dialect{Spark: ast.Hive, Athena: ast.Athena}[engine]
}

// remote is an engine outside this process. It connects only when a statement needs it.
type remote interface {
	// run runs a statement, or reports false to leave it to the session.
	run(ctx context.Context, statement ast.Statement) (ran bool, err error)
	close()
}

// newRemote returns nil for the embedded engine.
func (s *Session) newRemote() (remote, error) {
	switch s.engine {
	case Spark:
		return newSparkEngine(s)
	case Athena:
		return s.newAthena()
	}
	return nil, nil
}

// Engine is the one that runs the session's queries.
func (s *Session) Engine() string { return s.engine }
