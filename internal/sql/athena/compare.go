package athena

import (
	"bytes"
	"cmp"
	"math"

	"tarn/internal/data"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/kernel"
	"tarn/internal/sql/lib/decimal"
	"tarn/internal/sql/lib/unsupported"
	"tarn/internal/sql/shared"
	"tarn/internal/sql/types"
)

func comparisonFuncs() []expr.Func {
	return []expr.Func{{Names: shared.Comparisons, Args: "any, any", Result: "boolean", Bind: compareValues}}
}

func hasNoOrder(t types.Type) bool { return t.Kind == types.Map || t.Kind == types.JSON }

func compareValues(c *expr.Call) (expr.Expr, error) {
	if a, b := c.Args[0].Type, c.Args[1].Type; a.Kind != b.Kind && a.Kind.IsText() && b.Kind.IsText() && !shared.IsOrdering(c.Name) {
		// This saves padding both to the longest char there is.
		return shared.NativeComparison(c.Env, c.Name, c.SQL(a, "rtrim($1, ' ')", c.Args[0]), c.SQL(b, "rtrim($1, ' ')", c.Args[1])), nil
	}
	args, err := c.Unify(expr.Comparison, instantOf(c.Env, c.Args[0]), instantOf(c.Env, c.Args[1]))
	if err != nil {
		return expr.Expr{}, err
	}
	switch t := args[0].Type; {
	case shared.IsOrdering(c.Name) && t.Has(hasNoOrder):
		return expr.Expr{}, shared.CannotCompare(c, t)
	case t.Kind.IsNested() && (c.Name != "<=>" || t.Has(hasNoOrder)):
		return c.Go(c.Name, c.Result, nestedComparison(c.Name), args...), nil
	case t.Kind.IsFloating() && c.Name != "<=>":
		return compareFloating(c, args), nil
	}
	return shared.NativeComparison(c.Env, c.Name, args[0], args[1]), nil
}

// compareFloating corrects DuckDB, in which NaN equals itself and is above all numbers. The plain
// comparison stays a condition of its own, so that it can still drive a join or skip row groups.
func compareFloating(c *expr.Call, args []expr.Expr) expr.Expr {
	mayBeNaN := func(i int) bool {
		f, known := args[i].Literal.(float64)
		return c.Given[i].Kind.IsFloating() && (!known || math.IsNaN(f))
	}
	switch {
	case c.Name == "<>" && mayBeNaN(0) && mayBeNaN(1):
		return c.SQL(c.Result, "$1 <> $2 OR isnan($1) AND $2 IS NOT NULL", args...)
	case c.Name == "=" && mayBeNaN(0) && mayBeNaN(1), c.Name[0] == '>' && mayBeNaN(0):
		return c.SQL(c.Result, "$1 "+c.Name+" $2 AND (NOT isnan($1) OR $2 IS NULL)", args...)
	case (c.Name == "<" || c.Name == "<=") && mayBeNaN(1):
		return c.SQL(c.Result, "$1 "+c.Name+" $2 AND (NOT isnan($2) OR $1 IS NULL)", args...)
	}
	return shared.NativeComparison(c.Env, c.Name, args[0], args[1])
}

// cell is one value of a column.
type cell struct {
	*data.Column
	row int
}

func (c cell) isNull() bool { return c.IsNull(c.row) }

// size counts the items, entries or fields of a nested value.
func (c cell) size() int {
	if c.Type.Kind == data.Struct {
		return len(c.Children)
	}
	return int(c.Offsets[c.row+1] - c.Offsets[c.row])
}

// part is an item, the key of an entry, or a field.
func (c cell) part(i int) cell {
	if c.Type.Kind == data.Struct {
		return cell{c.Children[i], c.row}
	}
	return cell{c.Children[0], int(c.Offsets[c.row]) + i}
}

// float is the value of a floating-point cell.
func (c cell) float() float64 {
	if c.Type.Kind == data.Float {
		return float64(data.Values[float32](c.Column)[c.row])
	}
	return data.Values[float64](c.Column)[c.row]
}

func (c cell) isNaN() bool {
	return (c.Type.Kind == data.Float || c.Type.Kind == data.Double) && math.IsNaN(c.float())
}

func nestedComparison(operator string) kernel.Kernel {
	return func(args []*data.Column, rows int, out *data.Column) error {
		if operator == "<=>" {
			for i := range rows {
				data.Append(out, equalCells(cell{args[0], i}, cell{args[1], i}, true) == isTrue)
			}
			return nil
		}
		return kernel.Each(args, rows, out, func(i int) (bool, error) {
			a, b := cell{args[0], i}, cell{args[1], i}
			if !shared.IsOrdering(operator) {
				equal := equalCells(a, b, false)
				return shared.OrNull(equal == isTrue == (operator == "="), equal != isUnknown)
			}
			if operator[0] == '>' {
				a, b = b, a
			}
			order, err := orderCells(a, b)
			return order < 0 || order == 0 && len(operator) == 2, err
		})
	}
}

// truth is ordered so that the least of several is their conjunction.
type truth uint8

const (
	isFalse truth = iota
	isUnknown
	isTrue
)

func truthOf(v bool) truth {
	if v {
		return isTrue
	}
	return isFalse
}

// equalCells is =, or if identical is set, IS NOT DISTINCT FROM.
func equalCells(a, b cell, identical bool) truth {
	switch {
	case a.isNull() || b.isNull():
		if identical {
			return truthOf(a.isNull() == b.isNull())
		}
		return isUnknown
	case !a.Type.Kind.IsNested():
		return truthOf(orderLeaves(a, b) == 0 && (identical || !a.isNaN()))
	case a.size() != b.size():
		return isFalse
	case a.Type.Kind == data.Map:
		return equalMaps(a, b, identical)
	}
	equal := isTrue
	for i := 0; i < a.size() && equal != isFalse; i++ {
		equal = min(equal, equalCells(a.part(i), b.part(i), identical))
	}
	return equal
}

func equalMaps(a, b cell, identical bool) truth {
	equal := isTrue
	for i := 0; i < a.size() && equal != isFalse; i++ {
		key, entry := a.part(i), isFalse
		for j := range b.size() {
			// The search begins where the key would be if the maps had one order.
			if other := b.part((i + j) % b.size()); equalCells(key, other, true) == isTrue {
				entry = equalCells(cell{a.Children[1], key.row}, cell{b.Children[1], other.row}, identical)
				break
			}
		}
		equal = min(equal, entry)
	}
	return equal
}

func orderCells(a, b cell) (int, error) {
	if a.isNull() || b.isNull() {
		return 0, unsupported.Errorf("arrays and rows that hold a null have no order")
	}
	if !a.Type.Kind.IsNested() {
		return orderLeaves(a, b), nil
	}
	for i := range min(a.size(), b.size()) {
		if order, err := orderCells(a.part(i), b.part(i)); order != 0 || err != nil {
			return order, err
		}
	}
	return cmp.Compare(a.size(), b.size()), nil
}

// orderLeaves puts NaN last, as Trino does within a nested value.
func orderLeaves(a, b cell) int {
	switch kind := a.Type.Kind; {
	case kind == data.Float || kind == data.Double:
		return cmp.Compare(-b.float(), -a.float())
	case kind == data.Boolean:
		return cmp.Compare(a.Values[a.row], b.Values[b.row])
	case kind == data.Decimal:
		return data.Values[decimal.Num](a.Column)[a.row].Cmp(data.Values[decimal.Num](b.Column)[b.row])
	case kind.Width() == 4:
		return cmp.Compare(data.Values[int32](a.Column)[a.row], data.Values[int32](b.Column)[b.row])
	case kind.Width() == 8:
		return cmp.Compare(data.Values[int64](a.Column)[a.row], data.Values[int64](b.Column)[b.row])
	}
	return bytes.Compare(a.Bytes(a.row), b.Bytes(b.row))
}
