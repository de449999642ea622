package spark

import (
	"strconv"
	"strings"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// columnName is what a frame's column is called on the server, since its own name may be repeated.
func columnName(i int) string { return "c" + strconv.Itoa(i) }

// spell names a type while rows are computed, when every timestamp is an instant in a session of UTC.
func spell(t types.Type) string { return spellWith(t, "TIMESTAMP") }

func spellWith(t types.Type, local string) string {
	parts := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		if parts[i] = spellWith(f.Type, local); t.Kind == types.Struct {
			parts[i] = ast.Backticked(t.StoredName(i)) + ":" + parts[i]
		}
	}
	switch {
	case t.Kind.IsNested():
		return t.Stored().Kind.String() + "<" + strings.Join(parts, ",") + ">"
	case t.Kind == types.Timestamp:
		return local
	case isShownAsText(t):
		return "string"
	}
	return t.Stored().String()
}

func isShownAsText(t types.Type) bool { return t.Kind.IsInterval() || t.Kind == types.Null }

// stored is the type of a column of tarn's that holds values of t.
func stored(t types.Type) data.Type {
	s := t.Stored()
	if s.Zoned = t.Kind == types.Zoned; isShownAsText(t) {
		return data.String.Type()
	}
	for i, f := range t.Fields {
		s.Fields[i].Type = stored(f.Type)
	}
	return s
}

// RequireHeld refuses the types that Spark would cut short.
func RequireHeld(column string, t data.Type) error {
	if t.Nanos || t.Kind == data.Time {
		return refuse("cannot hold the column %s, since Spark has no %s", diag.Quote(column), t)
	}
	for _, f := range t.Fields {
		if err := RequireHeld(column, f.Type); err != nil {
			return err
		}
	}
	return nil
}

func cast(x string, t types.Type) string { return "CAST(" + x + " AS " + spell(t) + ")" }

// constant spells the one value of a column, or a null if there is none.
func constant(c *data.Column, t types.Type) string {
	if c == nil || c.IsNull(0) {
		return cast("NULL", t)
	}
	return cast(ast.HiveString(string(value.AppendText(nil, c, 0))), t)
}

// Address is what Hadoop's file systems call a file: one on this machine must be at the same path on the cluster's.
func Address(f dataset.File) string {
	if f.Path != "" {
		return "file://" + f.Path
	}
	if scheme, rest, _ := strings.Cut(f.URL, "://"); strings.HasPrefix(strings.ToLower(scheme), "s3") {
		return "s3a://" + rest
	}
	return f.URL
}
