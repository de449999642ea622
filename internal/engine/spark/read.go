package spark

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/engine/spark/connect"
	"tarn/internal/format"
	"tarn/internal/sql/types"
)

// MaxRuns is the limit on the folders that one job reads, since each is a branch of Spark's plan.
const MaxRuns = 5000

// The columns that say where a row came from, and so give rows their order.
const runColumn, fileColumn, offsetColumn = "_tarn_run", "_tarn_file", "_tarn_offset"

func places() []string { return []string{runColumn, fileColumn, offsetColumn} }

// Input is files to be read.
type Input struct {
	*dataset.Outline
	// Proved reports whether tarn has read every value of a column by this very plan.
	Proved func(column string) bool
}

// reading is an Input, cut into runs: neighbouring files of one folder, which are read alike.
type reading struct {
	*Input
	number int
	fields []types.Field
	runs   [][]int
	named  map[runFile]int // each file of a run
}

type runFile struct {
	run  int
	name string
}

// reader is how Spark reads one format.
type reader interface {
	// scan returns the rows of some files, with the columns that columns needs.
	scan(like *dataset.FileOutline, paths []string, run int) (connect.Relation, []connect.Column, error)
	// columns returns the steps that make the plan's columns of those. In the last, one that the file lacks has no SQL.
	columns(like *dataset.FileOutline) ([][]connect.Column, error)
}

// Read returns the rows of files. It refuses what it can already tell that Spark would read differently.
func (s *Session) Read(ctx context.Context, in *Input) (*Frame, error) {
	r := &reading{Input: in, number: len(s.readings), named: map[runFile]int{}}
	for _, field := range in.Schema {
		if err := RequireHeld(field.Name, field.Type); err != nil {
			return nil, err
		}
		r.fields = append(r.fields, types.Field{Name: field.Name, Type: types.Of(field.Type)})
	}
	if in.Plan != nil && isMixed(in.Plan) {
		return nil, refuse("cannot split a column of mixed types").Try("give --resolve-choice cast:TYPE or leave it out, or use the embedded engine")
	}
	if err := r.cut(); err != nil {
		return nil, err
	}
	s.readings, s.ready = append(s.readings, r), false
	for _, f := range in.Files {
		s.bytes += f.Size
	}
	frame := &Frame{session: s, Fields: r.fields, from: r}
	if len(r.runs) == 0 {
		frame.rows = r.nothing()
		return frame, nil
	}
	how, err := s.readerOf(ctx, r)
	if err == nil {
		frame.rows, err = r.relation(how)
	}
	return frame, err
}

func isMixed(p *format.Plan) bool { return p.Choice || slices.ContainsFunc(p.Fields, isMixed) }

func (s *Session) readerOf(ctx context.Context, r *reading) (reader, error) {
	switch r.Format {
	case dataset.Parquet:
		return typedReader{r}, nil
	case dataset.Avro:
		return typedReader{r}, r.checkAvro()
	case dataset.ORC:
		return typedReader{r}, s.requireUTC(ctx, r.fields)
	case dataset.CSV:
		return delimitedReader{r}, r.checkText()
	case dataset.JSON:
		return jsonReader{r}, r.checkText()
	default:
		return nil, refuse("does not read %s", r.Format.Title())
	}
}

func (r *reading) nothing() connect.Relation {
	columns := make([]connect.Column, len(r.fields))
	for i, field := range r.fields {
		columns[i] = connect.Column{Name: columnName(i), SQL: cast("NULL", field.Type)}
	}
	for _, place := range places() {
		columns = append(columns, connect.Column{Name: place, SQL: "0"})
	}
	return connect.SQL("SELECT 1 WHERE false").Select(columns...)
}

// layoutOf is the same for files whose rows are taken apart alike.
func layoutOf(f *dataset.FileOutline) string {
	return fmt.Sprintf("%#v %q %d", f.Syntax, f.Stored.String(), f.Traits)
}

func (r *reading) cut() error {
	var last string
	for i := range r.Files {
		f := &r.Files[i]
		if f.Size == 0 || r.Format == dataset.CSV && len(f.Syntax.Names) == 0 || r.Format.IsTyped() && f.Rows == 0 {
			continue
		}
		if name := path.Base(f.Key); !dataset.IsData(name) || strings.Contains(name, ":") || strings.HasSuffix(name, "._COPYING_") {
			return diag.New("Spark passes over a file of this name, or cannot open it").In(f.URL).Try("rename it")
		}
		if kind := fmt.Sprint(path.Dir(f.URL), f.Partition, layoutOf(f)); kind != last {
			r.runs, last = append(r.runs, nil), kind
		}
		run := len(r.runs) - 1
		r.runs[run], r.named[runFile{run, path.Base(f.Key)}] = append(r.runs[run], i), i
	}
	if len(r.runs) > MaxRuns {
		return diag.New("--engine spark reads at most %s at a time", diag.Count(MaxRuns, "folder")).Try("name fewer partitions")
	}
	return nil
}

// find returns the file of a run that Spark calls by this name, or -1.
func (r *reading) find(run int, name string) int {
	unescaped, _ := url.PathUnescape(name)
	for _, name := range []string{unescaped, name} {
		if i, ok := r.named[runFile{run, name}]; ok {
			return i
		}
	}
	return -1
}

// relation has a branch for each run. A folder's values are constants in it, so that Spark can drop it unread.
func (r *reading) relation(how reader) (connect.Relation, error) {
	var fromFolders []int
	for j := range r.fields {
		if slices.ContainsFunc(r.Files, func(f dataset.FileOutline) bool { return f.Constants[j] != nil }) {
			fromFolders = append(fromFolders, j)
		}
	}
	var likes []*dataset.FileOutline
	branches := map[string][]connect.Relation{}
	for number, run := range r.runs {
		first, paths := &r.Files[run[0]], make([]string, len(run))
		for i, file := range run {
			paths[i] = Address(r.Files[file].File)
		}
		rows, columns, err := how.scan(first, paths, number)
		if err != nil {
			return nil, err
		}
		for _, j := range fromFolders {
			columns = append(columns, connect.Column{Name: folderName(j), SQL: constant(first.Constants[j], r.fields[j].Type)})
		}
		layout := layoutOf(first)
		if branches[layout] == nil {
			likes = append(likes, first)
		}
		branches[layout] = append(branches[layout], rows.Select(append(columns, kept(places())...)...))
	}
	var all []connect.Relation
	for _, like := range likes {
		steps, err := how.columns(like)
		if err != nil {
			return nil, err
		}
		all = append(all, r.finish(connect.Union(branches[layoutOf(like)]), steps, fromFolders))
	}
	return connect.Union(all), nil
}

func folderName(column int) string { return "k" + strconv.Itoa(column) }

// finish takes the steps, and fills in what the files lack.
func (r *reading) finish(rows connect.Relation, steps [][]connect.Column, fromFolders []int) connect.Relation {
	carried := places()
	for _, j := range fromFolders {
		carried = append(carried, folderName(j))
	}
	last := len(steps) - 1
	for _, step := range steps[:last] {
		rows = rows.Select(append(step, kept(carried)...)...)
	}
	columns := make([]connect.Column, len(r.fields))
	for j, field := range r.fields {
		var choices []string
		if j < len(steps[last]) && steps[last][j].SQL != "" {
			choices = append(choices, steps[last][j].SQL)
		}
		if slices.Contains(fromFolders, j) {
			choices = append(choices, folderName(j))
		}
		columns[j] = connect.Column{Name: columnName(j), SQL: "coalesce(" + strings.Join(append(choices, cast("NULL", field.Type)), ", ") + ")"}
	}
	return rows.Select(append(columns, kept(places())...)...)
}

func kept(names []string) (columns []connect.Column) {
	for _, name := range names {
		columns = append(columns, connect.Column{Name: name, SQL: name})
	}
	return columns
}

// open reads exactly these files, and adds to some of their columns where each row is.
func open(source, schema string, options map[string]string, paths []string, run int, columns []connect.Column) connect.Relation {
	options["recursiveFileLookup"] = "true" // which keeps Spark from reading folders as columns
	globless := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
	for i, name := range paths {
		paths[i] = globless.Replace(name)
	}
	return connect.Read(source, schema, options, paths).Select(append(columns,
		connect.Column{Name: runColumn, SQL: strconv.Itoa(run)},
		connect.Column{Name: fileColumn, SQL: "_metadata.file_name"},
		connect.Column{Name: offsetColumn, SQL: "_metadata.file_block_start"})...)
}

// requireAny refuses a file that would be rows of nothing but nulls.
func (r *reading) requireAny(f *dataset.FileOutline, names []string) error {
	if table := r.Options.Table; table != nil && !slices.ContainsFunc(names, func(name string) bool { return table.Index(name) >= 0 }) {
		return diag.New("the file has none of the table's columns").In(f.URL).Try("give it the table's header, or crawl again")
	}
	return nil
}

// positions returns where each of the plan's columns is among a file's, or -1.
func (r *reading) positions(names []string) []int {
	byName := make(map[string]int, len(names))
	for i, name := range names {
		byName[data.Fold(name)] = i + 1
	}
	at := make([]int, len(r.Plan.Fields))
	for j, field := range r.Plan.Fields {
		at[j] = byName[data.Fold(field.Name)] - 1
	}
	return at
}
