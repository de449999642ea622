package access

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/definition"
	"tarn/internal/definition/graph"
	"tarn/internal/diag"
	"tarn/internal/job/copyjob"
	"tarn/internal/job/crawl"
	"tarn/internal/job/query"
	"tarn/internal/location"
	"tarn/internal/task/native"
)

func (f *finder) pipeline(d *definition.Definition) {
	for _, s := range d.Graph.Steps {
		f.step = step{s.Name, s.At, d.Dir}
		f.action(s.Action)
	}
	for _, notice := range slices.Concat(d.Graph.OnSuccess, d.Graph.OnFailure) {
		f.step = step{name: notice.Name}
		parameters, _ := notice.Parameters.(map[string]any)
		if topic, ok := parameters["TopicArn"].(string); ok {
			f.grants.add(publish, f.exact(topic))
		} else if variable, ok := parameters["Variable"].(string); ok {
			f.Variables = append(f.Variables, variable)
		}
	}
}

func (f *finder) action(a graph.Action) {
	switch o := a.Parameters.(type) {
	case copyjob.Options:
		f.copy(o)
	case *crawl.Options:
		f.crawl(*o)
	case native.SQLOptions:
		f.sql(o)
	case native.WaitOptions:
		f.location(o.For, reading)
	case native.ShellOptions:
		f.shell(o)
	case native.RunOptions:
		f.run(o)
	default:
		f.fail(diag.New("a step of the kind %s cannot be deployed", strings.TrimPrefix(a.Resource, "tarn:")).Try("run this pipeline with tarn serve"))
	}
}

// engine refuses any but tarn's own.
func (f *finder) engine(name string) {
	if name != "" && !strings.EqualFold(name, query.Embedded) {
		f.fail(diag.New("engine: %s cannot be deployed", name).Try("leave it out, or run this pipeline with tarn serve"))
	}
}

func (f *finder) copy(o copyjob.Options) {
	f.engine(o.Engine)
	f.location(o.From, reading)
	f.location(o.DoneFile, reading)
	f.location(o.To, writing)
	f.location(o.Rejects, writingFile)
	if table, _ := location.CatalogTable(o.To); table != nil && o.Location != "" {
		f.place(*table, home{location: o.Location})
	}
	for _, end := range []string{o.From, o.To} {
		if connection, _, isTable := f.Locations.DatabaseTable(end); isTable && !location.IsDynamoDB(connection) {
			f.stage(cmp.Or(o.Stage, f.connection(connection).Get("stage")))
		}
	}
	if connection, name, _ := f.Locations.DatabaseTable(o.To); location.IsDynamoDB(connection) {
		if len(o.Key) > 0 {
			f.grants.add(createItems, f.exact("table/"+name))
			f.grants.add(listItems, "table/*") // so that it makes no twin of one whose name has other capitals
		}
		if !strings.EqualFold(o.Mode, "upsert") { // it must see that the table is empty
			f.items("table/"+name, reading)
		}
	}
	f.transform(o)
}

func (f *finder) crawl(o crawl.Options) {
	f.files(o.Location, reading)
	database := data.Fold(o.Database)
	f.database(database, createDatabases)
	f.listTables(database)
	for _, r := range []right{readTables, createTables, changeTables, dropTables} {
		f.entries(database, data.Fold(o.TablePrefix), r)
	}
	f.crawls = append(f.crawls, o)
}

// ship notes a file that a step names, and returns its path.
func (f *finder) ship(name string) (path string, ok bool) {
	switch {
	case strings.Contains(name, "://") || filepath.IsAbs(name):
		f.fail(diag.New("%s cannot be shipped with the pipeline", diag.Quote(name)).Try("give its path from the pipeline's folder"))
	case f.Dates.In(name):
		f.fail(diag.New("%s cannot be shipped, since its name depends on the day", diag.Quote(name)))
	default:
		path = filepath.Join(f.step.dir, name)
		f.Files = append(f.Files, path)
	}
	return path, path != ""
}

// shell ships the files that a command's words name.
func (f *finder) shell(o native.ShellOptions) {
	isBreak := func(c rune) bool { return strings.ContainsRune(" \t\n;&|<>()'\"", c) }
	for _, word := range append(strings.FieldsFunc(strings.Join(o.Args, " "), isBreak), o.Args...) {
		if info, err := os.Stat(filepath.Join(f.step.dir, word)); err == nil && info.Mode().IsRegular() && !filepath.IsAbs(word) {
			f.ship(word)
		}
	}
	f.note("its command will have few programs but sh, a folder that it cannot write to, and only the rights of the other steps")
}

func (f *finder) run(o native.RunOptions) {
	path, ok := f.ship(o.File)
	if !ok || slices.Contains(f.within, path) { // the runner refuses such a circle
		return
	}
	if IsScript(path) {
		f.job(path, o.Params)
		return
	}
	f.within = append(f.within, path)
	defer func() { f.within = f.within[:len(f.within)-1] }()
	switch d, err := f.Open(path, o.Params); {
	case err != nil:
		f.fail(err)
	case d != nil:
		f.pipeline(d)
	default:
		f.fail(diag.New("%s is not a pipeline or a script, and only those can be run by a deployed one", o.File).Try("deploy a definition that was written for AWS by itself"))
	}
}
