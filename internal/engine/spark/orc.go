package spark

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/engine/spark/connect"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// Spark counts ORC's days as java.util.Date does, in a calendar that goes from 4 to 15 October 1582.
// It writes the ten days between as the 15th, and reads them as the ten that follow.
const (
	firstLostDay = "1582-10-05"
	firstKeptDay = "1582-10-15"
	firstSureDay = "1582-10-25" // that no lost day is read as
)

// stopAtDays returns x, but stops the job if it holds a date or timestamp from one day up to another.
func stopAtDays(column, x string, t types.Type, from, until string) string {
	if !t.Has(func(t types.Type) bool { return t.Kind.IsTemporal() }) {
		return x
	}
	return fmt.Sprintf("IF(%s, raise_error('tarn lacks days %x.'), %s)", holdsDays(x, t, from, until, 0), column, x)
}

func holdsDays(x string, t types.Type, from, until string, depth int) string {
	if t.Kind.IsTemporal() {
		return fmt.Sprintf("%s >= %s AND %[1]s < %[3]s", x, cast(ast.HiveString(from), t), cast(ast.HiveString(until), t))
	}
	conditions := []string{"false"}
	for i, field := range t.Fields {
		if t.Kind == types.Struct {
			conditions = append(conditions, holdsDays(x+"."+ast.Backticked(t.StoredName(i)), field.Type, from, until, depth))
			continue
		}
		items, v := x, fmt.Sprint("d", depth)
		if t.Kind == types.Map {
			items = [...]string{"map_keys", "map_values"}[i] + "(" + x + ")"
		}
		conditions = append(conditions, fmt.Sprintf("exists(%s, %s -> %s)", items, v, holdsDays(v, field.Type, from, until, depth+1)))
	}
	return strings.Join(conditions, " OR ")
}

// requireUTC refuses timestamps that Spark's reader of ORC would shift by the zone of its JVM.
func (s *Session) requireUTC(ctx context.Context, fields []types.Field) error {
	if !slices.ContainsFunc(fields, func(f types.Field) bool {
		return f.Type.Has(func(t types.Type) bool { return t.Kind == types.Timestamp })
	}) {
		return nil
	}
	const mark = "the zone is not UTC"
	probe := connect.SQL("SELECT assert_true(java_method('java.time.ZoneId', 'systemDefault') RLIKE '^(Etc/)?(UTC|GMT|Z)$', '" + mark + "') FROM range(0, 1, 1, 1)")
	_, err := s.execute(ctx, probe.Collect(), nil)
	if failure, ok := errors.AsType[*connect.Failure](err); ok && strings.Contains(failure.Message, mark) {
		return diag.New("this cluster's time zone would shift the timestamps of ORC").Try("start its executors with -Duser.timezone=UTC, or use the embedded engine")
	}
	return err
}
