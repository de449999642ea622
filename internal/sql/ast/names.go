package ast

import (
	"fmt"
	"strings"
)

// Backticked spells any name for Hive and Spark.
func Backticked(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// HiveString spells any text as a string of Hive and Spark.
func HiveString(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\\' || r == '\'':
			b.WriteString(`\` + string(r))
		case r == '\t':
			b.WriteString(`\t`)
		case r < ' ':
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return "'" + b.String() + "'"
}

// InertHiveString is HiveString for a statement whose variables are yet to be replaced: ${…} stays text.
func InertHiveString(text string) string { return strings.ReplaceAll(HiveString(text), "${", `$\173`) }

// Dotted returns the parts of a.b.c, or nil if e is not such a name.
func Dotted(e Expr) []string {
	switch e := e.(type) {
	case *Ident:
		return []string{e.Name}
	case *Field:
		if parts := Dotted(e.X); parts != nil {
			return append(parts, e.Name)
		}
	}
	return nil
}
