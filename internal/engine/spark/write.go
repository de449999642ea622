package spark

import (
	"cmp"
	"context"
	"encoding/hex"
	"path"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/engine/spark/connect"
	"tarn/internal/format"
	"tarn/internal/sql/types"
)

// Destination is a change that takes a frame's rows.
type Destination struct {
	*dataset.Change
	dataset.WriteOptions
	// Stage has tarn write rows, in place of Spark.
	Stage func(context.Context, data.Source) (int64, error)
	Note  func(text string)
}

// Write stages the rows, and returns their number. They show once the caller commits.
func (f *Frame) Write(ctx context.Context, to Destination) (int64, error) {
	for _, field := range f.Schema() {
		if err := RequireHeld(field.Name, field.Type); err != nil {
			return 0, err
		}
	}
	w := &writing{Frame: f, format: dataset.Parquet, codec: "snappy"}
	direct := f.writesAsTarn(to)
	if direct {
		w.format, w.codec, w.single, w.partitionBy = to.Format, to.InnerCodec(), to.IsFile, to.PartitionBy
	}
	workshop, err := to.Workshop(ctx)
	if err != nil {
		return 0, err
	}
	rows, err := w.run(ctx, workshop)
	switch {
	case err != nil:
		return 0, err
	case rows == 0:
		return to.Stage(ctx, data.Held{Columns: f.Schema()})
	case !direct:
		to.Note("Spark would not write this as tarn does, so it wrote Parquet, which tarn now turns into " + to.Format.Title() + " on this machine")
		return w.restage(ctx, to, rows)
	}
	keys, err := w.keys()
	if err != nil {
		return 0, err
	}
	return rows, workshop.Take(ctx, w.files, keys, to.WriteOptions)
}

// writesAsTarn is false for text, which Spark spells otherwise, and for ORC's timestamps, which it shifts by its JVM's zone.
func (f *Frame) writesAsTarn(to Destination) bool {
	if to.IsFile && to.Mode != dataset.Overwrite && len(to.Data()) > 0 {
		return false // a file is continued
	}
	return to.Format == dataset.Parquet || to.Format == dataset.ORC &&
		!types.StructOf(f.Fields...).Has(func(t types.Type) bool { return t.Kind == types.Timestamp || t.Kind == types.Zoned })
}

// writing is one job that writes files. Their folders hold what tarn needs to name and order them.
type writing struct {
	*Frame
	format      dataset.Format
	codec       string
	single      bool
	partitionBy []string

	folders []string // the columns that Spark names them by: the keys, and then any places
	files   []dataset.File
}

func (w *writing) plan(folder string) (connect.Plan, error) {
	rows := w.rows
	if w.single && w.from != nil {
		rows = rows.Select(append(w.all(), connect.Column{Name: "number", SQL: rowNumber})...).Gathered(append(places(), "number")...)
	} else if w.single {
		rows = rows.Gathered()
	}
	var columns []connect.Column
	schema := w.Schema()
	for i, field := range w.Fields {
		if !slices.ContainsFunc(w.partitionBy, func(key string) bool { return schema.Index(key) == i }) {
			x := columnName(i)
			if w.format == dataset.ORC {
				x = stopAtDays(field.Name, x, field.Type, firstLostDay, firstKeptDay)
			}
			columns = append(columns, connect.Column{Name: field.Name, SQL: "CAST(" + x + " AS " + spellWith(field.Type, "TIMESTAMP_NTZ") + ")", Metadata: "{}"})
		}
	}
	if columns == nil {
		return nil, diag.New("every column is a partition column, which leaves none for the files").Try("partition by fewer")
	}
	for n, key := range w.partitionBy {
		i := schema.Index(key)
		if kind := schema[i].Type.Kind; kind.IsNested() || kind == data.Binary {
			return nil, diag.New("column %s is %s, which cannot name a folder", diag.Quote(key), schema[i].Type).Try("--cast it to string")
		}
		// In hex, any text is a name on any machine, and the empty string is no null.
		w.folders = append(w.folders, "_tarn_key"+strconv.Itoa(n))
		columns = append(columns, connect.Column{Name: w.folders[n], SQL: "concat('x', hex(CAST(" + columnName(i) + " AS STRING)))"})
	}
	if w.from != nil && !w.single {
		w.folders, columns = append(w.folders, places()...), append(columns, w.places()...)
	}
	return rows.Select(columns...).Counted().Write(string(w.format), folder, map[string]string{"compression": w.codec}, w.folders), nil
}

func (w *writing) all() []connect.Column {
	names := places()
	for i := range w.Fields {
		names = append(names, columnName(i))
	}
	return kept(names)
}

// run has Spark write, and compares the rows that it counted with those in the files' footers.
func (w *writing) run(ctx context.Context, workshop *dataset.Workshop) (int64, error) {
	plan, err := w.plan(Address(workshop.Folder))
	if err != nil {
		return 0, err
	}
	counted, err := w.session.execute(ctx, plan, nil)
	if err != nil {
		return 0, err
	}
	files, err := workshop.Files(ctx)
	if err != nil {
		return 0, err
	}
	source, err := dataset.Open(ctx, files, dataset.ReadOptions{Format: w.format, Declared: true, Partitions: &data.Batch{}})
	if err != nil {
		return 0, err
	}
	outline, err := source.Outline(ctx, format.Wishes{})
	if err != nil {
		return 0, err
	}
	var found int64
	for _, f := range outline.Files {
		if found += f.Rows; f.Rows > 0 {
			w.files = append(w.files, f.File)
		}
	}
	if found != counted || w.single && len(w.files) > 1 {
		return 0, diag.New("Spark wrote %s, but tarn finds %d in %s", diag.Count(counted, "row"), found, diag.Count(len(w.files), "file")).
			Try("nothing was published; the destination must be one that this machine and all of the cluster's share")
	}
	w.sort()
	return found, nil
}

// values returns those of a file's folders.
func (w *writing) values(f dataset.File) []string {
	values, _, _ := dataset.PartitionOf(f.Name, w.folders)
	return append(values, make([]string, len(w.folders)-len(values))...)
}

// sort puts the files in the order of the source's, or else of the tasks that wrote them.
func (w *writing) sort() {
	order := make(map[string][]int, len(w.files))
	number := func(text string) int { n, _ := strconv.Atoi(text); return n }
	for _, f := range w.files {
		if place := w.values(f)[len(w.partitionBy):]; len(place) > 0 {
			order[f.Name] = []int{w.from.find(number(place[0]), place[1]), number(place[2])}
		}
		task, _, _ := strings.Cut(strings.TrimPrefix(path.Base(f.Name), "part-"), "-")
		order[f.Name] = append(order[f.Name], number(task))
	}
	slices.SortFunc(w.files, func(a, b dataset.File) int {
		return cmp.Or(slices.Compare(order[a.Name], order[b.Name]), strings.Compare(a.Name, b.Name))
	})
}

// keys returns each file's partition.
func (w *writing) keys() (data.Batch, error) {
	var schema data.Schema
	for _, key := range w.partitionBy {
		schema = append(schema, w.Schema()[w.Schema().Index(key)])
	}
	keys, parser := data.NewBatch(schema), value.Parser{}
	for _, f := range w.files {
		for i, spelled := range w.values(f)[:len(schema)] {
			digits, isValue := strings.CutPrefix(spelled, "x")
			text, _ := hex.DecodeString(digits) // Spark spelled it
			if !isValue {
				keys.Columns[i].AppendNulls(1)
			} else if outcome := parser.ParseOne(keys.Columns[i], value.Literal(schema[i].Type), text); outcome != value.Fits {
				return keys, outcome.Error(text, schema[i].Type).At(diag.Place{Column: schema[i].Name})
			}
		}
	}
	return keys, nil
}

// restage has tarn read what Spark wrote, and write it anew.
func (w *writing) restage(ctx context.Context, to Destination, rows int64) (int64, error) {
	source, err := dataset.Open(ctx, w.files, dataset.ReadOptions{Format: w.format, Declared: true, Partitions: &data.Batch{}, Threads: to.Threads})
	if err != nil {
		return 0, err
	}
	written, err := to.Stage(ctx, source.Rows(format.Declare(w.Schema(), false), dataset.Reports{}))
	if err == nil && written != rows {
		err = diag.New("Spark wrote %d rows, but tarn wrote %d", rows, written).Try("nothing was published; report this fault")
	}
	return written, err
}
