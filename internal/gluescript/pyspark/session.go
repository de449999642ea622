package pyspark

import (
	"strings"

	"tarn/internal/gluescript/frame"
	"tarn/internal/gluescript/python"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/lexer"
	"tarn/internal/sql/parser"
)

// version is that of the Spark whose answers are recorded.
const version = "4.1.2"

// Session is the SparkSession. It holds nothing, as a run has one.
type Session struct{}

func (Session) Type() *python.Type { return SessionType }

// SessionType is the class SparkSession.
var SessionType = &python.Type{Name: "SparkSession", Members: func() []member {
	return append(QueryMembers(),
		python.Func("__new__(sparkContext=None)", func(*call) value { return Session{} }),
		python.Func("getActiveSession|active|newSession() -> SparkSession", func(*call) value { return Session{} }),
		python.Static("builder -> Builder", func(*call) value { return builder{} }),
		python.Method("__enter__() -> SparkSession", itself),
		python.Method("stop|__exit__(*args)", nothing),
	)
}}

// QueryMembers are what a SparkSession shares with an SQLContext, and so with Glue's context. They take any object as self.
func QueryMembers() []python.Member {
	return []member{
		python.Static("sparkContext|_sc -> SparkContext", func(*call) value { return Context{} }),
		python.Static("sparkSession -> SparkSession", func(*call) value { return Session{} }),
		python.Static("read -> DataFrameReader", func(*call) value { return &reader{options: options{}} }),
		python.Static("catalog -> Catalog", func(*call) value { return catalogObject{} }),
		python.Static("conf -> RuntimeConfig", func(*call) value { return runtimeConf{} }),
		python.Static("udf -> UDFRegistration", func(*call) value { return udfRegistry{} }),
		python.Static("_jsc -> HadoopConfiguration", func(*call) value { return hadoopConf{} }),
		python.Const("version", version),
		python.Func("sql(sqlQuery, args=None, **kwargs) -> DataFrame", runSQL).Checked(checkSQL),
		python.Func("table(tableName) -> DataFrame", readTable).Checked(touchesTable("read", "tableName")),
		python.Func("createDataFrame(data, schema=None, samplingRatio=None, verifySchema=True) -> DataFrame", func(c *call) value {
			if rows, ok := c.Arg("data").(*rdd); ok {
				return NewDataFrame(CreateFrame(c.Thread, rows.all(), c.Arg("schema")))
			}
			return NewDataFrame(CreateFrame(c.Thread, c.Items(c.Arg("data")), c.Arg("schema")))
		}),
		python.Func("range(start, end=None, step=1, numPartitions=None) -> DataFrame", func(c *call) value {
			start, end := 0, c.Int("start")
			if c.Has("end") {
				start, end = end, c.Int("end")
			}
			return NewDataFrame(must(sessionOf(c.Thread).Range(int64(start), int64(end), int64(c.Int("step")))))
		}),
		python.Func("setConf(key, value)", setConf).Checked(checkConf),
		python.Func("getConf(key, default=None)", getConf),
		python.Unsupported("readStream|streams", "tarn runs batches"),
		python.Const("_jvm", javaPackage{jvmType}),
		python.Unsupported("_jsparkSession", "there is no Java"),
	}
}

func sqlContextMembers() []member {
	return append(QueryMembers(),
		python.Func("__new__(sparkContext, sparkSession=None) -> SparkSession", func(*call) value { return Session{} }),
		python.Func("getOrCreate(sc) -> SparkSession", func(*call) value { return Session{} }),
	)
}

var (
	sqlContextType  = &python.Type{Name: "SQLContext", Members: sqlContextMembers}
	hiveContextType = &python.Type{Name: "HiveContext", Members: sqlContextMembers}
)

// builder is SparkSession.builder. Its settings take effect at once.
type builder struct{}

func (builder) Type() *python.Type { return builderType }

var builderType = &python.Type{Name: "Builder", Members: func() []member {
	return []member{
		python.Method("master|enableHiveSupport(master=None) -> Builder", itself),
		python.Method("appName(name) -> Builder", func(b builder, c *call) value {
			set(c.Thread, appName, c.Arg("name"))
			return b
		}),
		python.Method("config(key=None, value=None, conf=None, map=None) -> Builder", func(b builder, c *call) value {
			if c.Has("key") {
				setConf(c)
			}
			if c.Has("conf") {
				setAll(c.Thread, python.Arg[*sparkConf](c, "conf").settings)
			}
			if c.Has("map") {
				setAll(c.Thread, python.Arg[*python.Dict](c, "map"))
			}
			return b
		}).Checked(checkConf),
		python.Method("getOrCreate|create() -> SparkSession", func(builder, *call) value { return Session{} }),
	}
}}

func readTable(c *call) value {
	return NewDataFrame(must(sessionOf(c.Thread).Table(must(frame.TableName(c.String("tableName"))))))
}

func runSQL(c *call) value {
	s, text := sessionOf(c.Thread), c.String("sqlQuery")
	if fields := c.KeywordList(); fields != nil {
		for i, field := range fields {
			if d, ok := field.Value.(*DataFrame); ok {
				name := s.Unique("")
				defer s.LendView(name, d.Frame)()
				fields[i].Value = frame.Quote(name)
			} else {
				fields[i].Value = literalText(field.Value)
			}
		}
		text = c.Str(c.Apply(c.GetAttr(text, "format"), nil, fields))
	}
	if c.Has("args") {
		text = withArguments(c.Thread, text, c.Arg("args"))
	}
	return NewDataFrame(must(s.SQL(text)))
}

// withArguments puts literals in place of :name, for a dict, or of each ?, for a list.
func withArguments(t *python.Thread, text string, args value) string {
	var filled strings.Builder
	named, isNamed := args.(*python.Dict)
	done, next, tokens := 0, int64(0), lexer.New(text, ast.Hive)
	for before, token := (lexer.Token{}), tokens.Next(); token.Kind != lexer.End; before, token = token, tokens.Next() {
		if !isNamed && text[token.Start:token.End] == "?" {
			filled.WriteString(text[done:token.Start] + literalText(t.GetItem(args, next)))
			done, next = token.End, next+1
		} else if v, ok := named.Get(token.Text); ok && before.Is(":") && token.Kind == lexer.Word {
			filled.WriteString(text[done:before.Start] + literalText(v))
			done = token.End
		}
	}
	return filled.String() + text[done:]
}

// literalText spells a value in SQL. Text is escaped so that it stays text, even where variables are replaced.
func literalText(v value) string {
	switch x := toLiteral(v).(type) {
	case *ast.TypedLiteral:
		return x.Type + " '" + x.Text + "'"
	case *ast.Literal:
		switch x.Kind {
		case ast.Null:
			return "NULL"
		case ast.String:
			return ast.InertHiveString(x.Text)
		case ast.Number, ast.Boolean:
			return " " + x.Text + " "
		}
	}
	python.Refuse("a %s as an argument of sql() is not supported", python.TypeOf(v).Name)
	return ""
}

func checkSQL(s *python.Site) {
	text, ok := s.String("sqlQuery")
	if !ok || s.Has("args") || s.Keywords.Len() > 0 || strings.Contains(text, "${") {
		return
	}
	statements, err := parser.Script("the SQL", text, ast.Hive)
	if err != nil {
		s.Refuse("%s", err)
	}
	checkFunctions(s, statements)
	for _, statement := range statements {
		if st, ok := statement.(*ast.Set); ok && st.Value != nil {
			checkSetting(s, st.Key, *st.Value)
		}
	}
}
