package pyspark

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/gluescript/frame"
	"tarn/internal/gluescript/python"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/lib/javaregex"
)

// DataFrame is a frame as a value.
type DataFrame struct {
	Frame    *frame.Frame
	uncached *frame.Frame // if Frame is its cache
}

// NewDataFrame makes a value of a frame.
func NewDataFrame(f *frame.Frame) *DataFrame { return &DataFrame{Frame: f} }

func (*DataFrame) Type() *python.Type { return DataFrameType }

// DataFrameType is the class DataFrame.
var DataFrameType = &python.Type{Name: "DataFrame", Module: "pyspark.sql.dataframe", Members: func() []member {
	return slices.Concat(schemaMembers(), columnMembers(), rowMembers(), joinMembers(), groupMembers(), nullMembers(), statisticsMembers(), actionMembers(), []member{
		python.Property("write -> DataFrameWriter", func(d *DataFrame, _ *call) value { return &writer{frame: d.Frame, options: options{}} }),
		python.Property("rdd -> RDD", func(d *DataFrame, _ *call) value { return &rdd{frame: d.Frame} }),
		python.Property("sparkSession|sql_ctx -> SparkSession", func(*DataFrame, *call) value { return Session{} }),
		python.Method("createOrReplaceTempView|createTempView|registerTempTable|createOrReplaceGlobalTempView|createGlobalTempView(name)", (*DataFrame).createView),
		python.Method("transform(func, *args, **kwargs) -> DataFrame", func(d *DataFrame, c *call) value {
			return c.Apply(c.Arg("func"), slices.Concat([]value{d}, c.Rest), c.KeywordList())
		}),
		python.Method("cache|persist(storageLevel=None) -> DataFrame", func(d *DataFrame, _ *call) value {
			if d.uncached == nil {
				d.Frame, d.uncached = must(d.Frame.Cache()), d.Frame
			}
			return d
		}),
		python.Method("unpersist(blocking=False) -> DataFrame", func(d *DataFrame, _ *call) value {
			if d.uncached != nil {
				d.Frame, d.uncached = d.uncached, nil
			}
			return d
		}),
		python.Property("is_cached -> bool", func(d *DataFrame, _ *call) value { return d.uncached != nil }),
		python.Property("isStreaming -> bool", func(*DataFrame, *call) value { return false }),
		transformation("checkpoint|localCheckpoint(eager=True)", func(f *frame.Frame, _ *call) (*frame.Frame, error) { return f.Snapshot() }),
		python.Method("coalesce|repartition|repartitionByRange|hint(*args, **kwargs) -> DataFrame", itself),
		python.Unsupported("toPandas|toArrow|pandas_api|mapInPandas|mapInArrow|to_pandas_on_spark", "use collect, or DataFrame methods"),
		python.Unsupported("writeStream|withWatermark|dropDuplicatesWithinWatermark", "tarn runs batches"),
		python.Unsupported("writeTo|mergeInto", "use write.saveAsTable or write.insertInto"),
		python.Unsupported("randomSplit|sampleBy|freqItems|observe|inputFiles|to|transpose|lateralJoin|withMetadata|storageLevel|_sc", ""),
		python.Property("_jdf -> JavaDataset", func(d *DataFrame, _ *call) value { return javaDataset{d} }),
	})
}}

// transformation is a method that gives another frame.
func transformation(sig string, change func(*frame.Frame, *call) (*frame.Frame, error)) member {
	return python.Method(sig+" -> DataFrame", func(d *DataFrame, c *call) value { return NewDataFrame(must(change(d.Frame, c))) })
}

func (d *DataFrame) createView(c *call) value {
	name, s := strings.Trim(c.String("name"), "`"), d.Frame.Session()
	if strings.Contains(c.Name, "Global") {
		name = globalViews + name
	}
	if strings.HasPrefix(c.Name, "create") && !strings.Contains(c.Name, "Replace") && slices.Contains(s.Views(), strings.ToLower(name)) {
		python.Raise(AnalysisException, "the temporary view %s already exists", name)
	}
	s.SetView(name, d.Frame)
	return nil
}

const globalViews = "global_temp."

func schemaMembers() []member {
	return []member{
		python.Property("columns -> list", func(d *DataFrame, _ *call) value { return d.Frame.Names() }),
		python.Property("schema -> StructType", func(d *DataFrame, _ *call) value { return NewStructType(d.Frame.Fields()) }),
		python.Property("dtypes -> list", func(d *DataFrame, _ *call) value {
			return mapped(d.Frame.Fields(), func(f frame.Field) value { return python.Tuple{f.Name, frame.Spell(f.Type)} })
		}),
		python.Procedure("printSchema()", func(d *DataFrame, c *call) { write(c, SchemaTree(d.Frame.Fields())+"\n") }),
		python.Method("__repr__()", func(d *DataFrame, _ *call) value {
			return "DataFrame[" + strings.Join(mapped(d.Frame.Fields(), func(f frame.Field) string { return f.Name + ": " + frame.Spell(f.Type) }), ", ") + "]"
		}),
		python.Method("__getattr__(name) -> Column", func(d *DataFrame, c *call) value {
			if !slices.Contains(d.Frame.Names(), c.String("name")) {
				python.Raise(python.AttributeError, "'DataFrame' object has no attribute '%s'", c.String("name"))
			}
			return newColumn(must(d.Frame.Find(c.String("name"))))
		}),
		python.Method("__getitem__(item)", (*DataFrame).item),
		python.Method("colRegex(colName) -> Column", (*DataFrame).matching),
		python.Procedure("explain(extended=None, mode=None)", func(d *DataFrame, _ *call) {
			d.Frame.Session().Env().Note("explain() prints nothing, since there is no plan of Spark's")
		}),
	}
}

func write(c *call, text string) {
	_, err := fmt.Fprint(c.Stdout, text)
	python.OK(err)
}

func (d *DataFrame) item(c *call) value {
	switch item := c.Arg("item").(type) {
	case string:
		if item == "*" {
			return &column{Order: ast.Order{X: &ast.Star{}}, all: d.Frame}
		}
		if strings.HasSuffix(item, ".*") {
			return newColumn(byName(item))
		}
		return newColumn(must(d.Frame.Find(nameParts(item)...)))
	case *column:
		return NewDataFrame(must(d.Frame.Filter(item.X)))
	case int64:
		return c.GetItem(python.NewList(mapped(d.Frame.Refs(), func(x ast.Expr) value { return newColumn(x) })...), item)
	default:
		return NewDataFrame(must(d.Frame.Select(toColumns(c.Items(item))...)))
	}
}

// matching stands for the columns whose names match a pattern in backticks.
func (d *DataFrame) matching(c *call) value {
	parts := nameParts(c.String("colName"))
	if len(parts) > 1 || parts[0] == c.String("colName") {
		python.Refuse("colRegex is supported only for one pattern in backticks")
	}
	pattern := must(javaregex.Compile(`(?i)\A(?:`+parts[0]+`)\z`, javaregex.Java))
	var places []int
	for i, name := range d.Frame.Names() {
		check(pattern.Each(name, 0, func(*javaregex.Match) bool { places = append(places, i); return false }))
	}
	return &column{Order: ast.Order{X: &frame.Deferred{Build: func(func(ast.Expr) (frame.Field, error)) (ast.Expr, error) {
		return nil, diag.Usage("colRegex is not supported within an expression")
	}}}, all: d.Frame.Pick(places)}
}

func columnMembers() []member {
	return []member{
		transformation("select(*cols)", func(f *frame.Frame, c *call) (*frame.Frame, error) { return f.Select(toColumns(flat(c))...) }),
		transformation("selectExpr(*expr)", func(f *frame.Frame, c *call) (*frame.Frame, error) {
			return f.Select(mapped(c.StringsOf(python.Tuple(flat(c)), "the expressions"), parseItem)...)
		}).Checked(func(s *python.Site) {
			for _, item := range s.Rest {
				checkItem(s, item)
			}
		}),
		transformation("withColumn(colName, col)", func(f *frame.Frame, c *call) (*frame.Frame, error) {
			return f.WithColumn(c.String("colName"), python.Arg[*column](c, "col").X)
		}),
		transformation("withColumns(colsMap)", func(f *frame.Frame, c *call) (*frame.Frame, error) {
			columns, names := python.Arg[*python.Dict](c, "colsMap"), c.Strings("colsMap")
			return f.WithColumns(names, mapped(names, func(name string) ast.Expr { return python.As[*column](c.GetItem(columns, name), "each value").X }))
		}),
		transformation("withColumnRenamed(existing, new)", func(f *frame.Frame, c *call) (*frame.Frame, error) {
			return renamed(f, c.String("existing"), c.String("new")), nil
		}),
		transformation("withColumnsRenamed(colsMap)", func(f *frame.Frame, c *call) (*frame.Frame, error) {
			for old, name := range python.Arg[*python.Dict](c, "colsMap").All() {
				f = renamed(f, python.As[string](old, "each key"), python.As[string](name, "each value"))
			}
			return f, nil
		}),
		transformation("toDF(*cols)", func(f *frame.Frame, c *call) (*frame.Frame, error) {
			names := c.StringsOf(python.Tuple(c.Rest), "the names")
			if len(names) != len(f.Names()) {
				python.Raise(python.ValueError, "there are %d names for %d columns", len(names), len(f.Names()))
			}
			return f.Rename(names), nil
		}),
		transformation("drop(*cols)", drop),
		transformation("alias(alias)", func(f *frame.Frame, c *call) (*frame.Frame, error) { return f.Alias(c.String("alias")), nil }),
		transformation("unpivot|melt(ids, values, variableColumnName, valueColumnName)", unpivot),
	}
}

func renamed(f *frame.Frame, old, name string) *frame.Frame {
	return f.Rename(mapped(f.Names(), func(own string) string {
		if strings.EqualFold(own, old) {
			return name
		}
		return own
	}))
}

func drop(f *frame.Frame, c *call) (*frame.Frame, error) {
	for _, v := range c.Rest {
		if name, ok := v.(string); ok {
			f = f.Drop(name)
			continue
		}
		for _, x := range toColumns([]value{v}) {
			f = f.Without(x)
		}
	}
	return f, nil
}

func unpivot(f *frame.Frame, c *call) (*frame.Frame, error) {
	ids, values := toColumns(listOf(c.Thread, c.Arg("ids"))), toColumns(listOf(c.Thread, c.Arg("values")))
	if !c.Has("values") {
		rest := f
		for _, id := range ids {
			rest = rest.Without(id)
		}
		values = rest.Refs()
	}
	label, name := c.String("variableColumnName"), c.String("valueColumnName")
	pairs := mapped(values, func(x ast.Expr) ast.Expr {
		return frame.Call("struct", frame.As(frame.String(must(f.TypeOf(x)).Name), label), frame.As(x, name))
	})
	return f.Select(append(ids, frame.Call("inline", frame.Call("array", pairs...)))...)
}

func rowMembers() []member {
	return []member{
		transformation("filter|where(condition)", func(f *frame.Frame, c *call) (*frame.Frame, error) {
			if text, ok := c.Arg("condition").(string); ok {
				return f.Filter(parseItem(text))
			}
			return f.Filter(python.Arg[*column](c, "condition").X)
		}).Checked(func(s *python.Site) { checkItem(s, s.Arg("condition")) }),
		transformation("orderBy|sort|sortWithinPartitions(*cols, ascending=True)", sortRows),
		transformation("limit(num)", func(f *frame.Frame, c *call) (*frame.Frame, error) { return f.Limit(int64(c.Int("num"))) }),
		transformation("offset(num)", func(f *frame.Frame, c *call) (*frame.Frame, error) { return f.Offset(int64(c.Int("num"))) }),
		transformation("distinct|dropDuplicates|drop_duplicates(subset=None)", func(f *frame.Frame, c *call) (*frame.Frame, error) {
			return f.Distinct(c.Strings("subset")...)
		}),
		transformation("sample(withReplacement=None, fraction=None, seed=None)", func(f *frame.Frame, c *call) (*frame.Frame, error) {
			fraction, isFirst := c.Arg("withReplacement").(float64)
			if !isFirst && c.Bool("withReplacement") {
				python.Refuse("a sample with replacement is not supported")
			} else if !isFirst {
				fraction = c.Float("fraction")
			}
			return f.Filter(frame.Call("<", frame.Call("rand"), toLiteral(fraction)))
		}),
	}
}

func sortRows(f *frame.Frame, c *call) (*frame.Frame, error) {
	keys, directions := mapped(flat(c), toOrder), listOf(c.Thread, c.Arg("ascending"))
	if len(directions) == 1 {
		directions = slices.Repeat(directions, len(keys))
	}
	if len(directions) != len(keys) || len(keys) == 0 {
		python.Raise(python.ValueError, "%s() needs columns, and a direction for each or one for all", c.Name)
	}
	for i, ascending := range directions {
		if !c.Truth(ascending) {
			keys[i] = ast.Order{X: keys[i].X, Descending: true}
		}
	}
	return f.Sort(keys)
}

func actionMembers() []member {
	first := func(d *DataFrame, n int) []value { return Collect(must(d.Frame.Limit(int64(min(n, math.MaxInt32))))) }
	return []member{
		python.Method("count() -> int", func(d *DataFrame, _ *call) value { return must(d.Frame.Count()) }),
		python.Method("isEmpty() -> bool", func(d *DataFrame, _ *call) value { return isEmpty(d.Frame) }),
		python.Method("collect|toLocalIterator(prefetchPartitions=False) -> list", func(d *DataFrame, _ *call) value { return Collect(d.Frame) }),
		python.Method("take(num) -> list", func(d *DataFrame, c *call) value { return first(d, c.Int("num")) }),
		python.Method("tail(num) -> list", func(d *DataFrame, c *call) value {
			return Collect(must(d.Frame.Offset(max(must(d.Frame.Count())-int64(c.Int("num")), 0))))
		}),
		python.Method("head|first(n=None)", func(d *DataFrame, c *call) value {
			if c.Has("n") {
				return first(d, c.Int("n"))
			}
			return append(first(d, 1), nil)[0]
		}),
		python.Procedure("show(n=20, truncate=True, vertical=False)", func(d *DataFrame, c *call) { write(c, d.shown(c)) }),
		python.Method("foreach|foreachPartition(f)", func(d *DataFrame, c *call) value { return c.CallMethod(&rdd{frame: d.Frame}, c.Name, c.Arg("f")) }),
		python.Method("toJSON() -> RDD", func(d *DataFrame, _ *call) value {
			lines := Collect(must(d.Frame.Select(frame.Call("to_json", frame.Call("struct", d.Frame.Refs()...)))))
			return &rdd{items: mapped(lines, func(row value) value { return row.(*Row).Values[0] })}
		}),
	}
}

func isEmpty(f *frame.Frame) bool { return must(must(f.Limit(1)).Count()) == 0 }

func (d *DataFrame) shown(c *call) string {
	length := c.Int("truncate")
	if c.Arg("truncate") == true {
		length = 20
	}
	return showText(d.Frame, min(max(c.Int("n"), 0), math.MaxInt32-1), length, c.Bool("vertical"))
}
