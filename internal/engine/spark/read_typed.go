package spark

import (
	"regexp"
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/engine/spark/connect"
	"tarn/internal/format"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// typedReader reads each file by the schema that tarn found in its footer.
type typedReader struct{ *reading }

// AvroSource is Spark's reader of Avro. Spark 4 has it built in, but knows it as "avro" only with a further package.
const AvroSource = "org.apache.spark.sql.avro.AvroFileFormat"

// InAvro widens the small integers, which Spark reads from Avro only as int.
func InAvro(t data.Type) data.Type {
	return t.Rewrite(func(t data.Type) data.Type {
		if t.Kind == data.TinyInt || t.Kind == data.SmallInt {
			t.Kind = data.Int
		}
		return t
	})
}

func (r typedReader) scan(like *dataset.FileOutline, paths []string, run int) (connect.Relation, []connect.Column, error) {
	source, local, options := string(r.Format), "TIMESTAMP", map[string]string{}
	if r.Format == dataset.Avro {
		source, local = AvroSource, "TIMESTAMP_NTZ"
	} else if r.Options.ORCPositions.Always {
		options["orc.force.positional.evolution"] = "true"
	}
	isJulian := like.Traits&format.Julian != 0
	if isJulian && r.Format == dataset.Avro { // Spark knows its own mark for that, and not Hive's
		options["datetimeRebaseMode"] = "LEGACY"
	} else if !isJulian && r.Format == dataset.ORC { // Spark takes a file that names no calendar for Java's
		options["orc.proleptic.gregorian.default"] = "true"
	}
	var schema, names []string
	var columns []connect.Column
	for _, field := range like.Stored { // all of them, since old ORC files are matched by position
		if r.Format == dataset.Avro {
			field.Type = InAvro(field.Type)
		}
		if !field.Type.Nanos && field.Type.Kind != data.Time {
			schema = append(schema, ast.Backticked(field.Name)+" "+spellWith(types.Of(field.Type), local))
		} else {
			schema = append(schema, ast.Backticked(field.Name)+" string") // it is not read
		}
	}
	for j, at := range r.positions(like.Stored.Names()) {
		if at < 0 {
			continue
		}
		field := like.Stored[at]
		if err := RequireHeld(field.Name, field.Type); err != nil {
			return nil, nil, err
		}
		column := connect.Column{Name: columnName(j), SQL: ast.Backticked(field.Name)}
		if r.Format == dataset.Avro {
			column.SQL = cast(column.SQL, types.Of(field.Type))
		} else if r.Format == dataset.ORC && !isJulian {
			column.SQL = stopAtDays(field.Name, column.SQL, types.Of(field.Type), firstKeptDay, firstSureDay)
		}
		columns, names = append(columns, column), append(names, column.Name)
	}
	return open(source, strings.Join(schema, ", "), options, paths, run, columns), kept(names), nil
}

// checkAvro refuses the files in which Spark would not find a field that tarn does, and so would read nulls.
func (r *reading) checkAvro() error {
	if r.Options.AvroSchema != nil {
		return refuse("does not apply the defaults and aliases of a table's own Avro schema")
	}
	allowed := regexp.MustCompile(`^[A-Za-z_]\w*$`)
	isEscaped := func(t types.Type) bool {
		return slices.ContainsFunc(t.Fields, func(f types.Field) bool { return !allowed.MatchString(f.Name) })
	}
	row := types.StructOf(r.fields[:len(r.Plan.Fields)]...)
	if row.Has(func(t types.Type) bool { return t.Kind == types.Map && !t.Fields[0].Type.Kind.IsText() }) {
		return refuse("cannot read from Avro a map whose keys are not text")
	}
	if row.Has(isEscaped) {
		return refuse("cannot find in Avro a field whose name has more than letters, digits and _")
	}
	return nil
}

func (r typedReader) columns(like *dataset.FileOutline) (_ [][]connect.Column, err error) {
	columns := make([]connect.Column, len(r.Plan.Fields))
	for j, at := range r.positions(like.Stored.Names()) {
		if at < 0 {
			continue
		}
		c := conversion{column: r.fields[j].Name, exact: true}
		if columns[j].SQL, err = c.of(columnName(j), types.Of(like.Stored[at].Type), r.fields[j].Type, 0); err != nil {
			return nil, err
		}
	}
	return [][]connect.Column{columns}, nil
}
