// Package awsglue is the API of AWS Glue's Python library, as its public documentation describes it, on lazy frames.
package awsglue

import (
	"slices"
	"strings"

	"tarn/internal/gluescript/frame"
	"tarn/internal/gluescript/pyspark"
	py "tarn/internal/gluescript/python"
	"tarn/internal/gluescript/python/stdlib"
	"tarn/internal/sql/ast"
)

// Run is the state of the library for one run of a script. It goes in python.Options.Host, beside a *frame.Session.
type Run struct {
	// Arguments are the job's, by their names without dashes.
	Arguments map[string]string
	// Bookmarks returns the folder of a job's bookmarks.
	Bookmarks func(job string) (string, error)
	// Bookmarked hears of each bookmark that a commit may have moved.
	Bookmarked func(name, folder string)
	// Wrote hears of each write.
	Wrote func(rows, bytes int64)

	folder   string // of the bookmarks, if they move
	contexts []string
}

// Modules lists the library.
func Modules() []*py.Module {
	classes := func(types ...*py.Type) func() []py.Member {
		return func() (members []py.Member) {
			for _, class := range types {
				members = append(members, py.Class(class))
			}
			return members
		}
	}
	return append(studioModules(),
		&py.Module{Name: "awsglue", Members: classes(dynamicFrameType)},
		&py.Module{Name: "awsglue.dynamicframe", Members: classes(dynamicFrameType, collectionType, readerType, writerType, dataFrameReaderType, dataFrameWriterType)},
		&py.Module{Name: "awsglue.context", Members: func() []py.Member {
			return classes(contextType, dynamicFrameType, collectionType, sinkType, sourceType, pyspark.SessionType, pyspark.ContextType)()
		}},
		&py.Module{Name: "awsglue.job", Members: classes(jobType)},
		&py.Module{Name: "awsglue.utils", Members: utilsMembers},
		&py.Module{Name: "awsglue.transforms", Members: transformClasses},
		&py.Module{Name: "awsglue.gluetypes", Members: glueTypeClasses},
		&py.Module{Name: "awsgluedq.transforms", Members: classes(qualityType)},
	)
}

func session(t *py.Thread) *frame.Session { return py.Host[*frame.Session](t) }

func note(t *py.Thread, text string) { session(t).Env().Note(text) }

// sql reads an expression that was put together here, from quoted names.
func sql(parts ...string) ast.Expr { return py.Must(frame.Parse(strings.Join(parts, ""))) }

var argumentError = &py.Type{Name: "GlueArgumentError", Base: py.Exception}

func utilsMembers() []py.Member {
	return []py.Member{
		py.Class(argumentError),
		py.Func("getResolvedOptions(args, options) -> dict", resolveOptions).Checked(func(s *py.Site) {
			known := py.NewDict()
			for name, value := range py.Host[*Run](s.Thread).Arguments {
				known.Set(optionKey(name), value)
			}
			s.Result = known
		}),
	}
}

func optionKey(name string) string { return strings.ReplaceAll(name, "-", "_") }

func resolveOptions(c *py.Call) py.Value {
	given, argv := map[string]string{}, c.Strings("args")
	for i := 0; i < len(argv); i++ {
		if name, isOption := strings.CutPrefix(argv[i], "--"); isOption {
			name, value, joined := strings.Cut(name, "=")
			if !joined && i+1 < len(argv) {
				i++
				value = argv[i]
			}
			given[optionKey(name)] = value
		}
	}
	resolved := py.NewDict()
	var absent []string
	always := []string{"job_bookmark_option", "JOB_ID", "JOB_RUN_ID", "TempDir"}
	for _, name := range append(always, c.Strings("options")...) {
		if value, ok := given[optionKey(name)]; ok || slices.Contains(always, name) {
			resolved.Set(optionKey(name), value)
		} else {
			absent = append(absent, name)
		}
	}
	if absent != nil {
		py.Raise(argumentError, "the following arguments are required: --%s; give them as --param %s=…", strings.Join(absent, ", --"), absent[0])
	}
	return resolved
}

type job struct{}

var jobType = &py.Type{Name: "Job", Members: func() []py.Member {
	return []py.Member{
		py.Func("__new__(glue_context)", func(*py.Call) py.Value { return job{} }),
		py.Procedure("init(job_name, args=None)", func(_ job, c *py.Call) { py.Host[*Run](c.Thread).begin(c) }),
		py.Procedure("commit()", func(_ job, c *py.Call) {
			run := py.Host[*Run](c.Thread)
			if run.folder == "" {
				return
			}
			py.OK(session(c.Thread).CommitBookmarks())
			for _, name := range run.contexts {
				run.Bookmarked(name, run.folder)
			}
		}),
	}
}}

func (job) Type() *py.Type { return jobType }

// BookmarkOption is the argument that turns bookmarks on.
const BookmarkOption = "job-bookmark-option"

func (r *Run) begin(c *py.Call) {
	switch option := r.Arguments[BookmarkOption]; option {
	case "job-bookmark-disable":
	case "job-bookmark-enable", "job-bookmark-pause":
		folder := py.Must(r.Bookmarks(c.String("job_name")))
		py.OK(session(c.Thread).KeepBookmarks(folder))
		if option == "job-bookmark-enable" {
			r.folder = folder
		}
	default:
		py.Refuse("%s is job-bookmark-enable, job-bookmark-pause or job-bookmark-disable, and not %s", BookmarkOption, option)
	}
}

// bookmark returns the name of a source's bookmark, or "".
func bookmark(c *py.Call) string {
	name, run := c.String("transformation_ctx"), py.Host[*Run](c.Thread)
	if name != "" && !slices.Contains(run.contexts, name) {
		run.contexts = append(run.contexts, name)
	}
	return name
}

type (
	glueContext struct{}
	// facade is one of create_dynamic_frame, write_dynamic_frame and their kin.
	facade struct{ class *py.Type }
)

func (glueContext) Type() *py.Type { return contextType }
func (f facade) Type() *py.Type    { return f.class }

var (
	contextType         = &py.Type{Name: "GlueContext", Members: contextMembers}
	readerType          = &py.Type{Name: "DynamicFrameReader", Members: func() []py.Member { return readMembers("", false) }}
	dataFrameReaderType = &py.Type{Name: "GlueDataFrameReader", Members: func() []py.Member { return readMembers("", true) }}
	writerType          = &py.Type{Name: "DynamicFrameWriter", Members: func() []py.Member { return writeMembers("") }}
	dataFrameWriterType = &py.Type{Name: "GlueDataFrameWriter", Members: func() []py.Member { return writeMembers("") }}
)

func contextMembers() []py.Member {
	members := slices.Concat(
		readMembers("create_dynamic_frame_", false), readMembers("create_data_frame_", true),
		writeMembers("write_dynamic_frame_"), writeMembers("write_"), writeMembers("write_data_frame_"), endpointMembers(), purgeMembers(), pyspark.QueryMembers())
	for name, class := range map[string]*py.Type{
		"create_dynamic_frame": readerType, "create_data_frame": dataFrameReaderType,
		"write_dynamic_frame": writerType, "write_data_frame": dataFrameWriterType,
	} {
		members = append(members, py.Static(name+" -> "+class.Name, func(*py.Call) py.Value { return facade{class} }))
	}
	return append(members,
		py.Func("__new__(sparkContext, **options)", func(*py.Call) py.Value { return glueContext{} }),
		py.Func("get_logger() -> Logger", func(*py.Call) py.Value { return stdlib.NewLogger("GlueLogger") }),
		py.Const("spark_session", pyspark.Session{}),
		py.Unsupported("forEachBatch|add_ingestion_time_columns", "tarn runs batch jobs"),
		py.Unsupported("extract_jdbc_conf", "give the connection's name as connectionName, or in place of a JDBC URL"),
		py.Unsupported("transition_table|transition_s3_path|start_transaction|commit_transaction|cancel_transaction|create_dynamic_frame_from_rdd", ""),
	)
}
