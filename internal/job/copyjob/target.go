package copyjob

import (
	"slices"
	"strings"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/diag"
)

// target is the table that rows are added to.
type target struct {
	url         string
	schema      data.Schema // empty if there is none yet
	typed       bool        // it stores types, which count as declared
	typedKeys   bool        // a catalog declares the types of its partition columns too
	once        bool        // what is written cannot be discarded
	partitionBy []string
	advisory    bool // schema only gives types to the plain columns that it names

	key     []string // of a merge; never null
	orderBy string
	upserts bool

	// A database's columns, in the order of schema. Those that the source lacks are left out and not made null.
	columns []connector.Column
	open    bool // it takes any further columns
	mayLack bool // as in Options
	check   func(data.Schema) (connector.Check, error)
}

// find returns the column of exactly this name, or else the only one in any letter case, or -1.
func (t *target) find(name string) int {
	found := slices.IndexFunc(t.schema, func(f data.Field) bool { return f.Name == name })
	if first := t.schema.Index(name); found < 0 && first >= 0 && t.schema[first+1:].Index(name) < 0 {
		return first
	}
	return found
}

// isFolder reports whether a column is only ever spelled in folder names.
func (t *target) isFolder(column string) bool {
	return !t.typedKeys && slices.ContainsFunc(t.partitionBy, sameName(column))
}

// declares reports whether column i sets the type of a source's.
func (t *target) declares(i int, from data.Type, c choice) bool {
	column := t.schema[i]
	if t.advisory {
		return !from.Kind.IsNested()
	}
	if t.isFolder(column.Name) {
		// A number must be spelled as the existing folders spell it; text is spelled as it is.
		return from.Kind != data.String && column.Type.Kind != data.String
	}
	return t.typed && (t.columns == nil || t.columns[i].Type != nil) && (c.action != "make_struct" || column.Type.Kind != data.Struct)
}

// textColumns returns what declares only the target's text and bytes, which a cast from an inferred type would not give back.
func (t *target) textColumns() *target {
	text := &target{advisory: true}
	for i, field := range t.schema {
		if (field.Type.Kind == data.String || field.Type.Kind == data.Binary) && t.declares(i, field.Type, choice{}) {
			text.schema = append(text.schema, field)
		}
	}
	return text
}

func isVersionColumn(field data.Field) bool {
	return slices.ContainsFunc([]string{connector.ValidFrom, connector.ValidTo, connector.IsCurrent}, sameName(field.Name))
}

// keepsVersions reports whether a schema has the columns of scd2.
func keepsVersions(schema data.Schema) bool {
	return schema.Index(connector.ValidFrom) >= 0 && schema.Index(connector.ValidTo) >= 0 && schema.Index(connector.IsCurrent) >= 0
}

// checkNamed makes sure that the source has the columns that options name.
func (t *target) checkNamed(source data.Schema) error {
	for _, option := range []struct {
		what  string
		names []string
	}{{"the partitioning", t.partitionBy}, {"--key", t.key}, {"--order-by", []string{t.orderBy}}} {
		for _, name := range option.names {
			if name != "" && source.Index(name) < 0 {
				return noColumn(option.what, name, source)
			}
		}
	}
	return nil
}

// conform gives the result the target's columns, in its order and spelling, followed by any new ones.
// It says which columns only one of the two has, if any.
func (r *result) conform(to *target) (differences string, _ error) {
	if len(to.schema) == 0 || to.advisory {
		return "", nil
	}
	if to.upserts && keepsVersions(to.schema) && !slices.ContainsFunc(r.table.t.Fields, isVersionColumn) {
		return "", diag.New("it keeps versions of its rows, and an upsert would overwrite the past ones too").In(to.url).Try("use --mode scd2")
	}
	matched := make([]*view, len(to.schema))
	var fields, further []*view
	var added, missing []string
	for _, v := range r.table.fields {
		if i := to.find(v.name); i >= 0 {
			matched[i] = v
		} else if further = append(further, v); !to.open {
			added = append(added, v.name)
		}
	}
	for i, column := range to.schema {
		v := matched[i]
		switch {
		case v == nil && to.columns == nil:
			fields, missing = append(fields, &view{name: column.Name, t: column.Type}), append(missing, column.Name)
		case v == nil && !to.columns[i].Optional && !to.mayLack:
			missing = append(missing, column.Name)
		case v == nil:
		case to.typed && to.columns == nil && !to.isFolder(column.Name) && !extends(v.t, column.Type, column.Name, &added):
			return "", diag.New("column %s is %s there, and cannot take %s", diag.Quote(column.Name), column.Type, v.t).In(to.url).
				Try("leave its type to the destination, or rewrite that with --mode overwrite")
		default:
			v.name, fields = column.Name, append(fields, v)
		}
	}
	r.table.fields = slices.Concat(fields, further)
	r.table.retyped()
	return mismatch("it has no", added, "the source has no", missing), nil
}

// mismatch spells two lists of names, each after its own words, and leaves out one that is empty.
func mismatch(firstWords string, first []string, secondWords string, second []string) string {
	var parts []string
	if first != nil {
		parts = append(parts, firstWords+" "+diag.List(first))
	}
	if second != nil {
		parts = append(parts, secondWords+" "+diag.List(second))
	}
	return strings.Join(parts, ", and ")
}

func (t *target) errColumnsDiffer(how string) error {
	return diag.New("the destination's columns differ: %s", how).In(t.url).
		Try("use --schema-change add to keep them all, or --map or --rename to match them")
}

// extends reports whether t is old with at most some more fields, which it lists.
func extends(t, old data.Type, name string, added *[]string) bool {
	if !t.Kind.IsNested() || t.Kind != old.Kind || len(t.Fields) < len(old.Fields) {
		return t.Equal(old)
	}
	for i, field := range t.Fields {
		if i >= len(old.Fields) {
			*added = append(*added, name+"."+field.Name)
		} else if field.Name != old.Fields[i].Name || !extends(field.Type, old.Fields[i].Type, name+"."+field.Name, added) {
			return false
		}
	}
	return true
}
