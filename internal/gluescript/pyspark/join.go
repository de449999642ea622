package pyspark

import (
	"slices"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/gluescript/frame"
	"tarn/internal/gluescript/python"
	"tarn/internal/sql/ast"
)

func joinMembers() []member {
	setOperation := func(names, op string, all bool) member {
		return transformation(names+"(other)", func(f *frame.Frame, c *call) (*frame.Frame, error) { return f.Combine(op, all, otherFrame(c)) })
	}
	return []member{
		transformation("join(other, on=None, how=None)", join),
		transformation("crossJoin(other)", func(f *frame.Frame, c *call) (*frame.Frame, error) { return f.Join(otherFrame(c), "cross", nil) }),
		setOperation("union|unionAll", "union", true),
		setOperation("intersect", "intersect", false), setOperation("intersectAll", "intersect", true),
		setOperation("subtract", "except", false), setOperation("exceptAll", "except", true),
		transformation("unionByName(other, allowMissingColumns=False)", unionByName),
	}
}

func otherFrame(c *call) *frame.Frame { return python.Arg[*DataFrame](c, "other").Frame }

func joinKind(how string) string {
	switch kind := strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(how), "_", ""), "outer"); {
	case how == "":
		return "inner"
	case kind == "":
		return "full"
	case kind == "leftsemi" || kind == "leftanti":
		return strings.TrimPrefix(kind, "left")
	case slices.Contains([]string{"inner", "cross", "left", "right", "full", "semi", "anti"}, kind):
		return kind
	}
	python.Raise(AnalysisException, "%s is not a kind of join", diag.Quote(how))
	return ""
}

func join(f *frame.Frame, c *call) (*frame.Frame, error) {
	kind, terms := joinKind(c.String("how")), listOf(c.Thread, c.Arg("on"))
	if len(terms) > 0 {
		if _, isName := terms[0].(string); isName {
			return f.JoinUsing(otherFrame(c), kind, c.Strings("on"))
		}
	}
	return f.Join(otherFrame(c), kind, connected("and", toColumns(terms)))
}

// connected joins terms by an operator. With none, it is nil.
func connected(op string, terms []ast.Expr) ast.Expr {
	switch len(terms) {
	case 0:
		return nil
	case 1:
		return terms[0]
	}
	return frame.Call(op, connected(op, terms[:len(terms)/2]), connected(op, terms[len(terms)/2:]))
}

func unionByName(f *frame.Frame, c *call) (*frame.Frame, error) {
	other := otherFrame(c)
	if lacked := append(f.Drop(other.Names()...).Names(), other.Drop(f.Names()...).Names()...); len(lacked) > 0 && !c.Bool("allowMissingColumns") {
		python.Raise(AnalysisException, "one of the frames has no column %s; give allowMissingColumns=True to fill it with nulls", diag.Quote(lacked[0]))
	}
	return f.UnionByName(other)
}
