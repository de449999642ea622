package expr

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/sql/types"
)

var placeholder = regexp.MustCompile(`\$(\d+\.\.\.|\d+|T)`)

// repeatLimit is the longest text that a template copies. Past it, nested calls
// would grow exponentially.
const repeatLimit = 400

// SQL fills in a template, whose DuckDB type must be the result's stored type. $1 is
// the first argument, $2... is all from the second on, and $T is the result's type.
// An argument may be used several times, and still has one value.
func (e *Env) SQL(result types.Type, template string, args ...Expr) Expr {
	uses := make([]int, len(args))
	for _, mark := range placeholder.FindAllString(template, -1) {
		from, to := span(mark, len(args))
		for i := from; i < to; i++ {
			uses[i]++
		}
	}
	held := e.hold(args, func(i int) bool { return uses[i] > 1 })
	volatile := slices.ContainsFunc(args, func(arg Expr) bool { return arg.Volatile })
	return held.around(Expr{SQL: "(" + fill(template, result, held.args) + ")", Type: result, Volatile: volatile})
}

// Let builds an expression that may use its arguments several times, each with one value.
func (e *Env) Let(args []Expr, body func(args []Expr) (Expr, error)) (Expr, error) {
	held := e.hold(args, func(int) bool { return true })
	x, err := body(held.args)
	return held.around(x), err
}

// holding is arguments, of which some have been replaced by the variables of a lambda.
type holding struct{ args, variables, values []Expr }

func (e *Env) hold(args []Expr, repeated func(i int) bool) holding {
	heavy := func(i int) bool {
		arg := args[i]
		return repeated(i) && arg.Literal == nil && !arg.isLambda && (arg.Volatile || len(arg.SQL) > repeatLimit)
	}
	h, needed := holding{args: slices.Clone(args)}, false
	for i := range args {
		needed = needed || heavy(i)
	}
	for i, arg := range args {
		// DuckDB allows no subquery in the body of a lambda.
		if needed && (heavy(i) || arg.Literal == nil && !arg.isLambda && HasSubquery(arg.SQL)) {
			h.args[i] = e.Variable(arg.Type)
			h.variables, h.values = append(h.variables, h.args[i]), append(h.values, arg)
		}
	}
	return h
}

func (h holding) around(body Expr) Expr {
	if len(h.variables) == 0 {
		return body
	}
	x := Expr{SQL: "invoke(" + Lambda(body, h.variables...).SQL, Type: body.Type, Volatile: body.Volatile}
	for _, value := range h.values {
		x.SQL, x.Volatile = x.SQL+", "+value.SQL, x.Volatile || value.Volatile
	}
	x.SQL += ")"
	return x
}

// span returns the arguments that a placeholder stands for.
func span(mark string, count int) (from, to int) {
	digits, rest := strings.CutSuffix(mark[1:], "...")
	n, err := strconv.Atoi(digits)
	switch {
	case err != nil:
		return 0, 0
	case rest:
		return n - 1, count
	}
	return n - 1, n
}

func fill(template string, result types.Type, args []Expr) string {
	return placeholder.ReplaceAllStringFunc(template, func(mark string) string {
		if mark == "$T" {
			return result.Duck()
		}
		from, to := span(mark, len(args))
		var operands []string
		for _, arg := range args[from:to] {
			operands = append(operands, arg.SQL)
		}
		return strings.Join(operands, ", ")
	})
}
