package pyspark

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/diag"
	"tarn/internal/gluescript/frame"
	"tarn/internal/gluescript/python"
	"tarn/internal/job/copyjob"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// writer is a DataFrameWriter.
type writer struct {
	options
	frame       *frame.Frame
	mode        string
	partitionBy []string
}

func (*writer) Type() *python.Type  { return writerType }
func (w *writer) settings() options { return w.options }

// Spark's modes. The others have the names that a copy gives them.
const (
	modeError     = "error"
	modeIgnore    = "ignore"
	modeAppend    = "append"
	modeOverwrite = "overwrite"
)

var writerType = &python.Type{Name: "DataFrameWriter", Members: func() []member {
	all := slices.Concat(writeTextLimits(), databaseLimits())
	foresee := func(s *python.Site, key string, v value) { all.checkOption(s, key, v); foreseen(s).learn(s, key, v) }
	change := func(sig string, apply func(*writer, *call)) member {
		return python.Method(sig+" -> DataFrameWriter", func(w *writer, c *call) value {
			apply(w, c)
			return w
		}).Checked(func(s *python.Site) { s.Result = foreseen(s) })
	}
	as := func(sig string, params ...string) member {
		return python.Procedure(sig, func(w *writer, c *call) {
			w.options[formatKey] = c.Name
			w.takeArguments(c, params...)
			w.save(c)
		}).Checked(func(s *python.Site) { all.check(s); checkCSV(s, s.Name); touches("write")(s) })
	}
	return append(optionMembers("DataFrameWriter", foresee),
		change("mode(saveMode)", func(w *writer, c *call) { w.setMode(c.String("saveMode")) }),
		change("partitionBy(*cols)", func(w *writer, c *call) { w.partitionBy = c.StringsOf(python.Tuple(flat(c)), "the columns") }),
		change("bucketBy(numBuckets, col, *cols)", func(w *writer, _ *call) {
			w.frame.Session().Env().Note("the table is not recorded or written in buckets, which changes no answer")
		}),
		change("sortBy(*cols)", func(w *writer, c *call) { w.frame = must(w.frame.Sort(mapped(flat(c), toOrder))) }),
		python.Procedure("save(path=None, format=None, mode=None, partitionBy=None, **options)", func(w *writer, c *call) {
			w.options[formatKey] = cmp.Or(c.String("format"), w.options[formatKey])
			w.takeArguments(c)
			w.save(c)
		}).Checked(func(s *python.Site) {
			checkFormat("format")(s)
			all.check(s)
			checkCSV(s, s.Arg("format"))
			touches("write")(s)
		}),
		as("parquet|orc(path, mode=None, partitionBy=None, compression=None, **options)", "compression"),
		as("csv|json(path, mode=None, compression=None, sep=None, *, partitionBy=None, **options)", "compression", "sep"),
		python.Procedure("saveAsTable(name, format=None, mode=None, partitionBy=None, **options)", (*writer).saveAsTable).
			Checked(func(s *python.Site) {
				checkFormat("format")(s)
				all.check(s)
				checkCSV(s, s.Arg("format"))
				touchesTable("write", "name")(s)
			}),
		python.Procedure("insertInto(tableName, overwrite=None)", (*writer).insertInto).Checked(touchesTable("write", "tableName")),
		python.Procedure("jdbc(url, table, mode=None, properties=None)", func(w *writer, c *call) {
			w.takeJDBC(c)
			w.setMode(c.String("mode"))
			w.load()
		}),
		python.Unsupported("text", "use csv"),
	)
}}

func (w *writer) setMode(name string) {
	switch name = strings.ToLower(name); name {
	case "":
	case modeError, "errorifexists", "default":
		w.mode = modeError
	case modeIgnore, modeAppend, modeOverwrite:
		w.mode = name
	default:
		python.Raise(python.ValueError, "%s is not a mode; use append, overwrite, ignore or error", diag.Quote(name))
	}
}

func (w *writer) takeArguments(c *call, options ...string) {
	w.take(c, options...)
	if w.setMode(c.String("mode")); c.Has("partitionBy") {
		w.partitionBy = c.Strings("partitionBy")
	}
}

func (w *writer) overwritesPartitions() bool {
	setting, _ := w.frame.Session().Setting("spark.sql.sources.partitionOverwriteMode")
	return strings.EqualFold(cmp.Or(w.options["partitionoverwritemode"], setting), "dynamic")
}

// files returns how to write them, but for where.
func (w *writer) files() copyjob.Options {
	to := copyjob.Options{Mode: w.mode, Format: w.format(), PartitionBy: w.partitionBy, Compression: strings.ToLower(w.options["compression"])}
	if to.Mode == modeIgnore {
		to.Mode = modeError
	}
	switch to.Format {
	case "text":
		python.Refuse("writing the format text is not supported; use csv")
	case "parquet":
		setting, _ := w.frame.Session().Setting("spark.sql.parquet.compression.codec")
		to.Compression = cmp.Or(to.Compression, setting)
	case "csv", "json":
		if codec := strings.ToLower(w.options["codec"]); strings.Contains(codec, "gzip") {
			to.Compression = "gzip"
		}
		if to.Compression == "none" || to.Compression == "uncompressed" {
			to.Compression = ""
		}
		w.spellValues(to.Format)
	}
	if to.Format == "csv" {
		w.limit(writeCSVLimits())
		to.ToDelimiter = cmp.Or(w.options["sep"], w.options["delimiter"])
	}
	return to
}

// spellValues turns into text what the options say how to spell.
func (w *writer) spellValues(format string) {
	w.limit(writeTextLimits())
	patterns, names := map[types.Kind]string{types.Date: w.options["dateformat"], types.Timestamp: w.options["timestampformat"]}, w.frame.Names()
	w.frame = must(changing(w.frame, w.frame.Refs(), func(i int, x ast.Expr, t types.Type) (spelled ast.Expr) {
		if slices.ContainsFunc(w.partitionBy, func(key string) bool { return strings.EqualFold(key, names[i]) }) {
			return nil
		}
		if pattern := patterns[t.Kind]; pattern != "" {
			spelled = frame.Call("date_format", x, frame.String(pattern))
		}
		if null := w.options["nullvalue"]; null != "" && format == "csv" {
			spelled = frame.Call("coalesce", frame.Cast(cmp.Or(spelled, x), types.String.Type()), frame.String(null))
		}
		return spelled
	}))
}

func (w *writer) save(c *call) {
	if format := w.format(); format == jdbc || format == snowflake {
		w.load()
		return
	}
	s, to, folder := w.frame.Session(), w.files(), cmp.Or(c.String("path"), w.options["path"])
	if folder == "" {
		python.Raise(python.ValueError, "a path is needed")
	}
	if to.To = strings.TrimSuffix(folder, "/") + "/"; to.Format == "csv" && !w.isTrue("header") {
		to.Header = new(false)
	}
	switch w.mode {
	case modeIgnore:
		if err := s.Env().Locations.Exists(c.Context(), to.To); !errors.Is(err, fs.ErrNotExist) {
			check(err)
			s.Skip(to.To)
			return
		}
	case modeAppend:
		to.SchemaChange = "add"
	case modeOverwrite:
		if len(to.PartitionBy) > 0 && w.overwritesPartitions() {
			to.Mode, to.SchemaChange = "overwrite-partitions", "add"
		}
	}
	must(w.frame.Write(to))
}

// load writes to a database.
func (w *writer) load() {
	s, stage := w.frame.Session(), w.stage()
	if w.options["dbtable"] == "" {
		python.Raise(python.ValueError, "the option dbtable is needed")
	}
	if w.mode == modeIgnore {
		python.Refuse("the mode ignore is not supported for databases")
	}
	connection := w.connection(s)
	to := copyjob.Options{To: connection + ":" + w.options["dbtable"], Mode: w.mode, Stage: stage.Location, IAMRole: stage.IAMRole, MayLack: true}
	if w.mode == modeOverwrite && !w.isTrue("truncate") {
		to.SchemaChange = "add" // Spark would make the table anew
	}
	if before := w.options["preactions"]; before != "" {
		w.frame = must(w.frame.Snapshot()) // so that a frame that fails has changed nothing
		check(s.Execute(connection, before))
	}
	must(w.frame.Write(to))
	if after := w.options["postactions"]; after != "" {
		check(s.Execute(connection, after))
	}
}

func (w *writer) saveAsTable(c *call) {
	w.options[formatKey] = cmp.Or(c.String("format"), w.options[formatKey], w.options["fileformat"])
	w.takeArguments(c)
	s, to := w.frame.Session(), w.files()
	name := s.CatalogName(must(frame.TableName(c.String("name"))))
	to.To, to.Location = "catalog:"+name.String(), w.options["path"]
	def := findTable(c.Thread, name)
	switch {
	case def == nil:
	case w.mode == modeIgnore:
		s.Skip(to.To)
		return
	case w.mode == modeAppend && w.options[formatKey] == "" || w.mode == modeAppend && strings.EqualFold(w.options[formatKey], "hive"):
		to.Format, to.Compression = "", ""
	case w.mode == modeOverwrite && !w.matches(def, to):
		// The rows come first: they may be the table's own, and computing them may fail.
		w.frame = must(w.frame.Snapshot())
		check(s.Env().Drop(c.Context(), *def))
		def = nil
	}
	must(w.frame.Write(to))
	if def == nil && len(to.PartitionBy) > 0 { // this is what makes INSERT OVERWRITE treat it as Spark's own
		created := findTable(c.Thread, name)
		created.Properties[catalog.Provider] = to.Format
		check(openCatalog(c.Thread).UpdateTable(c.Context(), *created))
	}
}

// matches reports whether a table is as the write would create it, and so need only have its rows replaced.
func (w *writer) matches(def *catalog.Table, to copyjob.Options) bool {
	s := w.frame.Session()
	if def.Kind == catalog.View {
		python.Raise(AnalysisException, "%s is a view", def.Name)
	}
	isPlaced := def.Kind == catalog.Managed && to.Location == "" || to.Location != "" && must(s.Env().Stores.Absolute(to.Location)) == def.Storage.Location
	var columns []string
	for _, f := range slices.Concat(w.frame.Drop(to.PartitionBy...).Fields(), must(w.frame.Select(mapped(to.PartitionBy, frame.Name)...)).Fields()) {
		columns = append(columns, f.Name+" "+frame.Spell(f.Type))
	}
	stored := must(s.ReadTable(frame.CatalogTable{Name: def.Name}))
	return isPlaced && len(def.PartitionKeys) == len(to.PartitionBy) && strings.Contains(strings.ToLower(def.Storage.SerDe), to.Format) &&
		slices.Equal(columns, mapped(stored.Fields(), func(f frame.Field) string { return f.Name + " " + frame.Spell(f.Type) }))
}

func (w *writer) insertInto(c *call) {
	const view = "#inserted"
	if w.partitionBy != nil {
		python.Raise(AnalysisException, "insertInto() cannot follow partitionBy(), as the table has its own partitions")
	}
	s, verb := w.frame.Session(), "INTO"
	if c.Bool("overwrite") || !c.Has("overwrite") && w.mode == modeOverwrite {
		verb = "OVERWRITE"
	}
	if mode := w.options["partitionoverwritemode"]; mode != "" {
		const key = "spark.sql.sources.partitionOverwriteMode"
		before, _ := s.Setting(key)
		check(s.Set(key, mode))
		defer func() { check(s.Set(key, before)) }()
	}
	defer s.LendView(view, w.frame)()
	must(s.SQL("INSERT " + verb + " TABLE " + frame.Quote(must(frame.TableName(c.String("tableName"))).Parts...) + " SELECT * FROM " + frame.Quote(view)))
}
