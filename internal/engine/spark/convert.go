package spark

import (
	"fmt"
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/hive"
	"tarn/internal/sql/types"
)

// conversion gives a column another type, and stops the job at a value that does not fit.
type conversion struct {
	column string
	// exact is a copy's rule: no value changes, and fields go by name. Otherwise it is that of INSERT.
	exact bool
}

func (c conversion) of(x string, from, to types.Type, depth int) (string, error) {
	switch {
	case from.Kind == types.Null:
		return cast("NULL", to), nil
	case from.Equal(to):
		return x, nil
	case c.exact && !isExact(from, to):
		return "", refuse("cannot turn the column %s from %s into %s", diag.Quote(c.column), stored(from), stored(to))
	case !c.exact && (!hive.IsAssignable(from, to) || len(from.Fields) != len(to.Fields)):
		return "", diag.New("a value of type %s cannot be stored in a column of type %s", hive.Rules().Spell(from), hive.Rules().Spell(to)).
			At(diag.Place{Column: c.column}).Try("cast it first")
	case to.Kind.IsNested():
		return c.nested(x, from, to, depth)
	case to.Kind.IsText():
		return c.text(cast(x, to), to), nil
	}
	converted := fmt.Sprintf("TRY_CAST(%s AS %s)", x, spell(to))
	fits := converted + " IS NOT NULL"
	if c.exact {
		fits = fmt.Sprintf("TRY_CAST(%s AS %s) = %s", converted, spell(from), x)
	}
	return fmt.Sprintf("CASE WHEN %s IS NULL OR %s THEN %s ELSE %s END", x, fits, converted, fail(c.column, x, stored(to).String())), nil
}

// isExact reports whether Spark's cast gives what a copy's does, wherever casting back gives the value again.
func isExact(from, to types.Type) bool {
	isWhole := func(t types.Type) bool { return t.Kind.IsInteger() || t.Kind == types.Decimal }
	switch {
	case to.Kind.IsText():
		return from.Kind.IsText() || from.Kind.IsInteger() || from.Kind == types.Boolean || from.Kind == types.Date
	case from.Kind.IsInteger() && to.Kind == types.Double, from.Kind == types.Double && isWhole(to), isWhole(from) && isWhole(to):
		return true
	case from.Kind.IsTemporal():
		return to.Kind.IsTemporal()
	}
	return from.Kind == to.Kind
}

// text keeps to the length of a char or varchar, past which only spaces may be cut.
func (c conversion) text(x string, to types.Type) string {
	if to.Length == 0 {
		return x
	}
	fitted := fmt.Sprintf("left(%s, %d)", x, to.Length)
	if to.Kind == types.Char {
		fitted = fmt.Sprintf("rpad(%s, %d)", x, to.Length)
	}
	return fmt.Sprintf("IF(length(rtrim(%s)) > %d, %s, %s)", x, to.Length, fail(c.column, x, hive.Rules().Spell(to)), fitted)
}

func (c conversion) nested(x string, from, to types.Type, depth int) (_ string, err error) {
	k, v, parts := fmt.Sprint("k", depth), fmt.Sprint("v", depth), make([]string, len(to.Fields))
	for i, field := range to.Fields {
		part, at := v, i
		if to.Kind == types.Struct && c.exact {
			at = slices.IndexFunc(from.Fields, func(f types.Field) bool { return data.Fold(f.Name) == data.Fold(field.Name) })
		}
		switch {
		case at < 0:
			parts[i] = cast("NULL", field.Type)
			continue
		case to.Kind == types.Struct:
			part = x + "." + ast.Backticked(from.Fields[at].Name)
		case to.Kind == types.Map && i == 0:
			part = k
		}
		if parts[i], err = c.of(part, from.Fields[at].Type, field.Type, depth+1); err != nil {
			return "", err
		}
	}
	switch to.Kind {
	case types.Array:
		return fmt.Sprintf("transform(%s, %s -> %s)", x, v, parts[0]), nil
	case types.Map:
		return mapped(x, k, v, parts), nil
	default:
		return fmt.Sprintf("IF(%s IS NULL, NULL, %s)", x, namedStruct(to, parts)), nil
	}
}

// mapped gives a map other keys and values, which are expressions of k and v.
func mapped(x, k, v string, parts []string) string {
	return fmt.Sprintf("transform_values(transform_keys(%s, (%s, %s) -> %s), (%[2]s, %[3]s) -> %[5]s)", x, k, v, parts[0], parts[1])
}

func namedStruct(t types.Type, values []string) string {
	pairs := make([]string, len(values))
	for i, x := range values {
		pairs[i] = ast.HiveString(t.StoredName(i)) + ", " + x
	}
	return "named_struct(" + strings.Join(pairs, ", ") + ")"
}
