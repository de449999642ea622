// Package stdlib is the part of Python's standard library that jobs use. It reaches no network.
package stdlib

import (
	"io"
	"path"
	"strings"

	py "tarn/internal/gluescript/python"
)

// Process is the state of the standard library for one run. It goes in python.Options.Host.
type Process struct {
	// Folder is what relative paths start from.
	Folder string
	// Implied names the options in argv that a script gets without asking, and so need not know of.
	Implied []string

	argv, path *py.List
	environ    *py.Dict
	loggers    map[string]*logger
	patterns   map[patternKey]*pattern // the latest that were compiled, since a function of rows repeats them
}

// NewProcess takes sys.argv and os.environ.
func NewProcess(argv, environ []string) *Process {
	p := &Process{argv: py.ListOf(argv), path: py.NewList(), environ: py.NewDict(), loggers: map[string]*logger{}, patterns: map[patternKey]*pattern{}}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		p.environ.Set(name, value)
	}
	return p
}

func process(c *py.Call) *Process { return py.Host[*Process](c.Thread) }

// Modules lists the library.
func Modules() []*py.Module {
	return []*py.Module{
		{Name: "sys", Members: sysMembers}, {Name: "os", Members: osMembers}, {Name: "os.path", Members: pathMembers},
		{Name: "io", Members: ioMembers}, {Name: "traceback", Members: tracebackMembers}, {Name: "warnings", Members: warningsMembers},
		{Name: "logging", Members: loggingMembers}, {Name: "json", Members: jsonMembers}, {Name: "re", Members: reMembers},
		{Name: "datetime", Members: dateTimeMembers}, {Name: "time", Members: timeMembers}, {Name: "calendar", Members: calendarMembers},
		{Name: "zoneinfo", Members: zoneMembers}, {Name: "pytz", Members: zoneMembers}, {Name: "dateutil.tz", Members: zoneMembers},
		{Name: "dateutil.relativedelta", Members: relativeDeltaMembers},
		{Name: "math", Members: mathMembers}, {Name: "decimal", Members: decimalMembers}, {Name: "random", Members: randomMembers},
		{Name: "uuid", Members: uuidMembers}, {Name: "hashlib", Members: hashMembers}, {Name: "base64", Members: base64Members},
		{Name: "string", Members: stringMembers}, {Name: "urllib.parse", Members: urlMembers},
		{Name: "typing", Members: typingMembers}, {Name: "abc", Members: abcMembers}, {Name: "dataclasses", Members: dataclassMembers},
		{Name: "functools", Members: functoolsMembers}, {Name: "itertools", Members: itertoolsMembers}, {Name: "operator", Members: operatorMembers},
		{Name: "collections", Members: collectionsMembers}, {Name: "copy", Members: copyMembers}, {Name: "enum", Members: enumMembers},
		{Name: "concurrent.futures", Members: futuresMembers}, {Name: "csv", Members: csvMembers}, {Name: "argparse", Members: argparseMembers},
		{Name: "ast", Members: astMembers}, {Name: "textwrap", Members: textWrapMembers}, {Name: "unicodedata", Members: unicodeMembers},
	}
}

func nothing(*py.Call) py.Value { return nil }

// stream is sys.stdout or sys.stderr.
type stream struct{ io.Writer }

var streamType = &py.Type{Name: "TextIOWrapper", Members: func() []py.Member {
	return []py.Member{
		py.Method("write(text) -> int", func(s stream, c *py.Call) py.Value { return py.Must(io.WriteString(s, c.String("text"))) }),
		py.Func("flush()", nothing),
	}
}}

func (stream) Type() *py.Type { return streamType }

func sysMembers() []py.Member {
	return []py.Member{
		py.Class(streamType),
		py.Static("argv -> list", func(c *py.Call) py.Value { return process(c).argv }),
		py.Static("path -> list", func(c *py.Call) py.Value { return process(c).path }),
		py.Static("stdout -> TextIOWrapper", func(c *py.Call) py.Value { return stream{c.Stdout} }),
		py.Static("stderr -> TextIOWrapper", func(c *py.Call) py.Value { return stream{c.Stderr} }),
		py.Const("version", "3.11 (tarn)"), py.Const("version_info", py.Tuple{int64(3), int64(11), int64(0)}),
		py.Const("maxsize", int64(1<<63-1)), py.Const("platform", "linux"),
		py.Func("exit(*code)", func(c *py.Call) py.Value { py.Throw(py.NewError(py.SystemExit, c.Rest...)); return nil }),
		py.Func("exc_info() -> tuple", func(c *py.Call) py.Value {
			if e := c.Handling(); e != nil {
				return py.Tuple{e.Exception.Class, e.Exception, nil}
			}
			return py.Tuple{nil, nil, nil}
		}),
	}
}

func osMembers() []py.Member {
	return append(folderMembers(),
		py.Static("environ -> dict", func(c *py.Call) py.Value { return process(c).environ }),
		py.Func("getenv(key, default=None)", func(c *py.Call) py.Value {
			return c.CallMethod(process(c).environ, "get", c.Arg("key"), c.Arg("default"))
		}),
		py.Const("sep", "/"), py.Const("linesep", "\n"),
	)
}

func splitPath(text string) (dir, base string) {
	dir, base = path.Split(text)
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		dir = trimmed
	}
	return dir, base
}

func pathMembers() []py.Member {
	return append(statMembers(),
		py.Const("sep", "/"),
		py.Func("join(*parts) -> str", func(c *py.Call) py.Value {
			joined := ""
			for _, part := range c.StringsOf(py.Tuple(c.Rest), "the parts") {
				if strings.HasPrefix(part, "/") {
					joined = ""
				} else if joined != "" && !strings.HasSuffix(joined, "/") {
					joined += "/"
				}
				joined += part
			}
			return joined
		}),
		py.Func("basename(p) -> str", func(c *py.Call) py.Value { _, base := splitPath(c.String("p")); return base }),
		py.Func("dirname(p) -> str", func(c *py.Call) py.Value { dir, _ := splitPath(c.String("p")); return dir }),
		py.Func("split(p) -> tuple", func(c *py.Call) py.Value { dir, base := splitPath(c.String("p")); return py.Tuple{dir, base} }),
		py.Func("normpath(p) -> str", func(c *py.Call) py.Value { return path.Clean(c.String("p")) }),
		py.Func("splitext(p) -> tuple", func(c *py.Call) py.Value {
			_, base := splitPath(c.String("p"))
			extension := path.Ext(strings.TrimLeft(base, "."))
			return py.Tuple{strings.TrimSuffix(c.String("p"), extension), extension}
		}),
	)
}

// traceback prints the exception that is being handled.
func traceback(t *py.Thread) string {
	if e := t.Handling(); e != nil {
		return e.Traceback()
	}
	return "NoneType: None\n"
}

func tracebackMembers() []py.Member {
	return []py.Member{
		py.Func("format_exc() -> str", func(c *py.Call) py.Value { return traceback(c.Thread) }),
		py.Func("print_exc(file=None)", func(c *py.Call) py.Value {
			writeTo(c, c.Arg("file"), traceback(c.Thread))
			return nil
		}),
	}
}

// writeTo writes to a file, or to standard error if that is None.
func writeTo(c *py.Call, file py.Value, text string) {
	if file == nil {
		file = stream{c.Stderr}
	}
	c.CallMethod(file, "write", text)
}

func astMembers() []py.Member {
	return []py.Member{py.Func("literal_eval(text)", func(c *py.Call) py.Value { return c.LiteralEval(c.String("text")) })}
}

func warningsMembers() []py.Member {
	return []py.Member{
		py.Func("filterwarnings|simplefilter(*args, **options)", nothing),
		py.Func("warn(message, category=None, stacklevel=1)", func(c *py.Call) py.Value {
			writeTo(c, nil, "Warning: "+c.Str(c.Arg("message"))+"\n")
			return nil
		}),
	}
}
