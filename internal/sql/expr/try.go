package expr

import (
	"regexp"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/sql/types"
)

// tokens finds what matters in DuckDB's text, and skips what is quoted.
var tokens = regexp.MustCompile(`'[^']*'|"[^"]*"|\berror\(|[()]`)

// Try gives null for the rows on which x fails.
func (e *Env) Try(x Expr) (Expr, error) {
	if x.Volatile || HasSubquery(x.SQL) {
		return Expr{}, diag.New("errors cannot be caught around a subquery, a random value or fail").Try("compute that in a subquery in FROM")
	}
	// Outside a lambda, DuckDB would compute what occurs twice in x ahead of its TRY.
	caught := Lambda(Expr{SQL: "TRY(" + catchable(x.SQL) + ")"}, e.Variable(types.Int.Type()))
	return e.SQL(x.Type, "invoke($1, 0)", caught), nil
}

// catchable replaces each call of DuckDB's error, which its TRY refuses, by a cast that fails.
func catchable(sql string) string {
	var out strings.Builder
	done, depth := 0, 0 // depth is of the brackets within a call that is being dropped
	for _, at := range tokens.FindAllStringIndex(sql, -1) {
		switch token := sql[at[0]:at[1]]; {
		case depth == 0 && token == "error(":
			out.WriteString(sql[done:at[0]] + `CAST(CAST('!' AS INTEGER) AS "NULL")`)
			depth = 1
		case depth > 0 && (token == "(" || token == "error("):
			depth++
		case depth > 0 && token == ")":
			depth, done = depth-1, at[1]
		}
	}
	return out.String() + sql[done:]
}
