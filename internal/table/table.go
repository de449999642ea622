package table

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/format/csv"
	"tarn/internal/format/serde"
)

// Options say how a table is read.
type Options struct {
	BadValuesAsNull bool // a value that does not fit its column is read as Hive reads it, and is no error
	Uncut           bool // as in dataset.ReadOptions
}

// Table is a catalog table, or files that are queried in place. It serves one statement at a time.
type Table struct {
	lake          *Lake
	def           catalog.Table
	columns, keys data.Schema
	options       dataset.ReadOptions
	output        dataset.Output
	lenient       bool
	footerLines   int
	spellings     format.Spellings
	excluded      *dataset.Exclusions
	projection    *projection // nil if the catalog has the partitions

	partitions []partition
	values     *data.Batch // of the partitions; nil until they are listed

	inPlace    *dataset.Source
	scanFirst  bool // a sample was not enough
	isDeclared bool // the columns of files in place were given
	isBare     bool
}

// Open checks that tarn can read a table, which need not be in the catalog. It reads nothing yet.
func (l *Lake) Open(def catalog.Table, options Options) (*Table, error) {
	if def.Kind == catalog.View {
		return nil, diag.New("%s is a view, which has no files", def.Name).Try("query it with tarn sql")
	}
	t := &Table{lake: l, def: def, lenient: options.BadValuesAsNull}
	var err error
	if t.columns, err = catalog.SchemaOf(def.Columns); err == nil {
		t.keys, err = catalog.SchemaOf(def.PartitionKeys)
	}
	if err == nil {
		err = t.readStorage()
	}
	if err == nil {
		err = t.readProjection()
	}
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", def.Name, err)
	}
	t.options.Threads, t.options.Progress, t.options.Uncut = l.Threads, l.Progress, options.Uncut
	return t, nil
}

// Schema is the table's columns, followed by its partition keys.
func (t *Table) Schema() data.Schema { return slices.Concat(t.columns, t.keys) }

// Definition is the table's entry in the catalog.
func (t *Table) Definition() catalog.Table { return t.def }

// Format is the format of the table's files.
func (t *Table) Format() dataset.Format { return t.options.Format }

// Keys is the table's partition keys.
func (t *Table) Keys() data.Schema { return t.keys }

// IsParquet reports whether the files are Parquet, and hold all columns but the keys.
func (t *Table) IsParquet() bool {
	return t.options.Format == dataset.Parquet && (t.inPlace == nil || len(t.keys) > 0 || !t.inPlace.HasFolders())
}

// Key stands for all that Read depends on, besides the files and their partitions' values.
func (t *Table) Key(ctx context.Context) (string, error) {
	if t.inPlace != nil {
		return t.inPlace.Key(), nil
	}
	var properties []string
	for _, name := range append([]string{catalog.Inferred, catalog.HeaderLines}, readingProperties()...) {
		text, set := t.property(name)
		properties = append(properties, fmt.Sprint(set, text))
	}
	_, avroSchema, err := t.lake.avroSchemaText(ctx, t.def) // its file may have changed
	return fmt.Sprintf("%q %q %q %q %q %t%s", t.Schema(), t.def.Columns, t.def.Storage.SerDe, t.def.Storage.SerDeProperties, properties, t.lenient, avroSchema), err
}

// Refine learns more after a reading that ended with format.ErrMisfit, which may
// change the Schema of files in place. It reports false if there is no more to learn.
func (t *Table) Refine(ctx context.Context) (bool, error) {
	if t.inPlace == nil {
		refined := !t.scanFirst && !t.options.Declared
		t.scanFirst = true
		return refined, nil
	}
	if t.inPlace.IsFinal() {
		return false, nil
	}
	err := t.inPlace.Scan(ctx)
	t.takeSchema()
	return true, err
}

// Read returns some columns of the Schema, for some of the table's Files.
func (t *Table) Read(ctx context.Context, files []dataset.File, columns []int) (data.Source, error) {
	return t.ReadRejecting(ctx, files, columns, nil)
}

// ReadRejecting is Read with a place for bad rows, if reject is not nil.
func (t *Table) ReadRejecting(ctx context.Context, files []dataset.File, columns []int, reject func(format.BadRow) error) (data.Source, error) {
	reports := dataset.Reports{Reject: reject, Note: t.lake.Note}
	if reject == nil {
		reports.Reject = t.refuseRow
	}
	all := t.Schema()
	var wanted, stored data.Schema
	for _, i := range columns {
		if wanted = append(wanted, all[i]); i < len(t.columns) {
			stored = append(stored, all[i])
		}
	}
	if len(files) == 0 {
		return data.Held{Columns: wanted}, nil
	}
	if _, err := t.Partitions(ctx); err != nil {
		return nil, err
	}
	rows, err := t.rows(ctx, files, stored, reports)
	if err != nil {
		return nil, err
	}
	read := rows.Schema()
	places, lengths := make([]int, len(columns)), make([]int, len(columns))
	for i, column := range columns {
		if reject == nil && !t.IsParquet() { // Parquet mostly goes straight to the engine, and a copy takes text as it is
			lengths[i] = t.lengthOf(column)
		}
		if places[i] = len(read) - len(all) + column; column < len(t.columns) {
			places[i] = read.Index(all[column].Name)
		}
	}
	return data.Convert(rows, wanted, func() data.Converter {
		picked := make([]*data.Column, len(places))
		return func(batch data.Batch) (_ data.Batch, err error) {
			for i, place := range places {
				if picked[i] = pruned(batch.Columns[place], wanted[i].Type); lengths[i] > 0 && err == nil {
					picked[i], err = t.keepToLength(picked[i], columns[i], lengths[i], batch.Reject)
				}
			}
			return data.Batch{Rows: batch.Rows, Columns: picked}, err
		}
	}), nil
}

// pruned drops the fields that files have and a struct's type lacks. They were read last.
func pruned(c *data.Column, t data.Type) *data.Column {
	if !t.Kind.IsNested() {
		return c
	}
	nested := *c
	nested.Type, nested.Children = t, make([]*data.Column, len(t.Fields))
	for i, f := range t.Fields {
		nested.Children[i] = pruned(c.Children[i], f.Type)
	}
	return &nested
}

// rows reads the stored columns, followed by all keys.
func (t *Table) rows(ctx context.Context, files []dataset.File, stored data.Schema, reports dataset.Reports) (data.Source, error) {
	if t.inPlace != nil {
		source, wishes := t.partInPlace(files, stored)
		return source.Rows(wishes, reports), nil
	}
	read, convert := stored, (func() data.Converter)(nil)
	if t.lenient && !t.options.Format.IsTyped() && t.options.Text.Declared == nil && t.options.Regex == nil && !t.hasLocalSpellings() {
		read, convert = serde.Lenient(stored)
	}
	source, wishes, err := t.source(ctx, files, read)
	if err != nil {
		return nil, err
	}
	rows := source.Rows(wishes, reports)
	if convert != nil {
		rows = data.Convert(rows, slices.Concat(stored, t.keys), convert)
	}
	return rows, nil
}

// source opens the files of a catalog table, to read some columns.
func (t *Table) source(ctx context.Context, files []dataset.File, read data.Schema) (*dataset.Source, format.Wishes, error) {
	files, err := t.withoutFooters(ctx, files)
	if err != nil {
		return nil, format.Wishes{}, err
	}
	wishes, options := format.Declare(read, t.def.IsInferred()), t.options
	options.Partitions, options.Foreseen, options.AllowBadRows = t.values, &wishes, true
	wishes.Spellings = t.spellings
	if options.AvroSchema, err = t.lake.avroSchema(ctx, t.def); err != nil {
		return nil, format.Wishes{}, err
	}
	source, err := dataset.Open(ctx, files, options)
	if err == nil && t.scanFirst {
		err = source.Scan(ctx)
	}
	return source, wishes, err
}

func (t *Table) refuseRow(row format.BadRow) error {
	switch reason := row.Reason; {
	case t.options.Text.Declared != nil && t.options.Text.Quote != csv.None && isAboutQuotes(reason):
		return reason.Try("mend the row; or if quotes mean nothing in %s, declare it ROW FORMAT DELIMITED with the property 'tarn.quote'=''", t.def.Name)
	case t.inPlace != nil || reason.Column == "" && serDeName(t.def) != "regexserde":
		return reason.Try("mend the row, or set bad rows aside with tarn copy --rejects")
	case reason.Column == "":
		return reason.Try("change the pattern, or SET tarn.bad_values=null to read such lines as nulls, as Hive does")
	case t.def.IsInferred():
		return reason.Try("crawl %s again, if its files have changed", t.def.Name)
	case t.options.Format.IsTyped():
		return reason.Try("change the column's type in %s", t.def.Name)
	case reason.Line == 1 && t.options.Format == dataset.CSV:
		return reason.Try("if this is a header, give %s the property '%s'='1'; if not, change the type, or SET tarn.bad_values=null", t.def.Name, catalog.HeaderLines)
	default:
		return reason.Try("change the type in %s, or SET tarn.bad_values=null to read it as Hive does", t.def.Name)
	}
}

// isAboutQuotes tells broken quoting from a value that does not fit, whose reason starts with that value.
func isAboutQuotes(reason *diag.Error) bool {
	before, _, _ := strings.Cut(reason.What, `"`)
	return strings.Contains(before, "quote")
}
