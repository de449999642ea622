package pyspark

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/gluescript/frame"
	"tarn/internal/gluescript/python"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/lib/sparktime"
	"tarn/internal/sql/types"
)

// plainFunctions are those that only call one of SQL's, with their arguments in order. A str names a
// column, but is a value where the parameter has a $. After a colon comes SQL's name, if that is another.
// Arguments that are None at the end are left out.
const plainFunctions = `
	abs|acos|acosh|asin|asinh|atan|atanh|cbrt|cos|cosh|cot|csc|sec|sin|sinh|tan|tanh|degrees|radians|exp|expm1|factorial(col)
	ln|log10|log1p|log2|rint|sign|signum|sqrt|negative|positive|bin|bit_count|hex|unhex|char(col)
bit_get|getbit(col, pos)
	negate(col):negative
	bitwise_not|bitwiseNOT(col):~
	ceil|ceiling|floor|round|bround(col, scale=None)
	pow|power(col1, col2):power
	atan2|hypot|nanvl|nvl|ifnull|nullif|equal_null|array_union|array_intersect|array_except(col1, col2)
	corr|covar_pop|covar_samp(col1, col2)
regr_avgx|regr_avgy|regr_count|regr_intercept|regr_r2|regr_slope|regr_sxx|regr_sxy|regr_syy(y, x)
	pmod|try_add|try_divide|try_mod|try_multiply|try_subtract(left, right)
	shiftleft|shiftright|shiftrightunsigned(col, numBits)
	conv(col, fromBase, toBase)
	width_bucket(v, min, max, numBucket)
	rand|randn(seed=None)
	e|pi|uuid|input_file_name|now|curdate|current_date|current_timestamp|localtimestamp|current_timezone|current_database|current_schema|current_catalog()
	isnan|isnull|isnotnull|nullifzero|zeroifnull|typeof(col)
	nvl2(col1, col2, col3)
	coalesce|greatest|least|concat|hash|xxhash64|array|arrays_zip|map_concat|struct|named_struct|stack|elt|printf|grouping_id(*cols)
	create_map(*cols):map
	assert_true(col, $errMsg=None)
	raise_error($errMsg)

	upper|lower|ucase|lcase|initcap|length|char_length|character_length|bit_length|octet_length|ascii|reverse|soundex|trim|ltrim|rtrim(col)
	base64|unbase64|md5|sha|sha1|crc32|url_encode|url_decode|try_url_decode(col)
	sha2(col, numBits)
	aes_encrypt|aes_decrypt(input, key, mode=None, padding=None)
	encode|decode(col, $charset)
	concat_ws($sep, *cols)
	format_string($format, *cols)
	format_number(col, d)
	lpad|rpad(col, len, $pad)
	repeat(col, n)
	substring|substr(str, pos, len=None)
	substring_index(str, $delim, count)
	left|right(str, len)
	btrim(str, trim=None)
	instr(str, $substr)
	locate($substr, str, pos=1)
	position(substr, str, start=None)
	find_in_set(str, str_array)
	contains|levenshtein(left, right)
	startswith(str, prefix)
	endswith(str, suffix)
	like|ilike(str, pattern, escapeChar=None)
	rlike|regexp|regexp_like|regexp_count|regexp_substr(str, regexp)
	regexp_extract(str, $pattern, idx)
	regexp_extract_all|regexp_instr(str, regexp, idx=None)
	regexp_replace(string, $pattern, $replacement)
	replace(src, search, replace=None)
	overlay(src, replace, pos, len=-1)
	translate(srcCol, $matching, $replace)
	split(str, $pattern, limit=-1)
	split_part(src, delimiter, partNum)
	str_to_map(text, pairDelim=None, keyValueDelim=None)
	mask(col, upperChar=None, lowerChar=None, digitChar=None, otherChar=None)
	parse_url|try_parse_url(url, partToExtract, key=None)
	to_char|to_varchar|to_number|try_to_number|to_binary|try_to_binary|try_to_timestamp|to_unix_timestamp|to_timestamp_ntz|to_timestamp_ltz(col, format=None)
	get_json_object(col, $path)
	json_tuple(col, *$fields)
	json_array_length|json_object_keys(col)
	schema_of_json($json)

	year|quarter|month|day|dayofmonth|dayofweek|dayofyear|weekday|weekofyear|hour|minute|second|dayname|monthname(col)
	timestamp_seconds|timestamp_millis|timestamp_micros|unix_date|unix_seconds|unix_millis|unix_micros|date_from_unix_date(col)
	last_day(date)
	to_date|try_to_date|to_timestamp(col, $format=None)
	date_format|trunc(date, $format)
	date_trunc($format, timestamp)
	date_add|dateadd|date_sub(start, days)
	datediff|date_diff(end, start)
	add_months(start, months)
	months_between(date1, date2, roundOff=True)
	next_day(date, $dayOfWeek)
	from_unixtime(timestamp, $format='yyyy-MM-dd HH:mm:ss')
	from_utc_timestamp|to_utc_timestamp(timestamp, $tz)
	make_date(year, month, day)
	make_timestamp|try_make_timestamp|make_timestamp_ltz|make_timestamp_ntz(years, months, days, hours, mins, secs, timezone=None)
make_dt_interval(days=0, hours=0, mins=0, secs=0)
make_ym_interval(years=0, months=0)
	date_part|datepart|extract(field, source)
	timestamp_add($unit, quantity, ts):timestampadd
	timestamp_diff($unit, start, end):timestampdiff

	size|array_size|cardinality|array_distinct|array_compact|array_max|array_min|flatten|shuffle|map_keys|map_values|map_entries|map_from_entries(col)
	explode|explode_outer|posexplode|posexplode_outer|inline|inline_outer(col)
	array_contains|array_position|array_append|array_prepend|map_contains_key(col, $value)
	array_remove(col, $element)
	array_insert(arr, pos, $value)
	array_repeat(col, count)
	array_join(col, $delimiter, $null_replacement=None)
	arrays_overlap(a1, a2)
	element_at(col, $extraction)
	try_element_at(col, extraction)
	get(col, index)
	slice(x, start, length)
	sort_array(col, asc=True)
	sequence(start, stop, step=None)
	map_from_arrays(col1, col2)
	array_sort(col, comparator=None)
	transform|filter|exists|forall|transform_keys|transform_values|map_filter(col, f)
	aggregate|reduce(col, initialValue, merge, finish=None)
	zip_with|map_zip_with(left, right, f)

	count|sum|avg|min|max|median|mode|std|stddev|stddev_pop|stddev_samp|variance|var_pop|var_samp|skewness|kurtosis|try_sum|try_avg(col)
	collect_list|collect_set|array_agg|count_if|bool_and|bool_or|every|some|bit_and|bit_or|bit_xor|grouping(col)
	mean(col):avg
	max_by|min_by(col, ord)
	approx_count_distinct|approxCountDistinct(col, rsd=None):approx_count_distinct
	percentile(col, percentage, frequency=1)
	percentile_approx|approx_percentile(col, percentage, accuracy=10000)
	listagg|string_agg(col, $delimiter=None)
	row_number|rank|dense_rank|percent_rank|cume_dist()
	ntile(n)
	lag|lead(col, offset=1, $default=None)
`

func functionMembers() []member {
	members := specialFunctions()
	for line := range strings.Lines(plainFunctions) {
		if line = strings.TrimSpace(line); line != "" {
			members = append(members, plainFunction(line))
		}
	}
	// PySpark's module lets these be imported from it, and scripts count on that.
	for _, name := range []string{"DataType", "StringType", "ArrayType", "StructType"} {
		members = append(members, python.Class(typeClasses()[name]))
	}
	return append(members, python.Class(columnType), python.Class(DataFrameType))
}

func plainFunction(line string) member {
	end := strings.LastIndexByte(line, ')')
	sig, sqlName := line[:end+1], strings.TrimPrefix(line[end+1:], ":")
	_, list, _ := strings.Cut(line[:end], "(")
	return python.Func(strings.ReplaceAll(sig, "$", "")+" -> Column", func(c *call) value {
		x := frame.Call(c.Name)
		if sqlName != "" {
			x.Name = sqlName
		}
		given := 0
		for param := range strings.SplitSeq(list, ", ") {
			name, _, isOptional := strings.Cut(strings.TrimLeft(param, "*$"), "=")
			read := toColumn
			if strings.Contains(param, "$") {
				read = toLiteral
			}
			switch {
			case name == "":
			case strings.HasPrefix(param, "*"):
				x.Args = append(x.Args, mapped(flat(c), read)...)
			case python.Callable(c.Arg(name)) && python.TypeOf(c.Arg(name)).Name == "function":
				x.Args = append(x.Args, lambda(c.Thread, c.Arg(name)))
			default:
				x.Args = append(x.Args, read(c.Arg(name)))
			}
			if !isOptional || c.Has(name) {
				given = len(x.Args)
			}
		}
		x.Args = x.Args[:given]
		return newColumn(x)
	})
}

// lambda calls a function with columns that stand for its parameters.
func lambda(t *python.Thread, fn value) ast.Expr {
	count := 1
	if defined, ok := fn.(*python.Function); ok {
		count = len(defined.Def.Params)
	}
	x := &ast.Lambda{}
	for range count {
		x.Params = append(x.Params, sessionOf(t).Unique("x"))
	}
	x.Body = toLiteral(t.Invoke(fn, mapped(x.Params, func(name string) value { return newColumn(frame.Name(name)) })...))
	return x
}

func specialFunctions() []member {
	function := func(sig string, build func(c *call) ast.Expr) member {
		return python.Func(sig+" -> Column", func(c *call) value { return newColumn(build(c)) })
	}
	return []member{
		function("col|column(col)", func(c *call) ast.Expr { return byName(c.String("col")) }),
		function("lit(col)", func(c *call) ast.Expr { return toLiteral(c.Arg("col")) }),
		function("expr(str)", func(c *call) ast.Expr { return parseItem(c.String("str")) }).Checked(func(s *python.Site) { checkItem(s, s.Arg("str")) }),
		function("call_udf|call_function(funcName, *cols)", func(c *call) ast.Expr {
			return frame.Call(strings.ToLower(c.String("funcName")), mapped(c.Rest, toColumn)...)
		}),
		python.Func("when(condition, value) -> Column", branches(nil).when),
		python.Func(sortNames+"(col) -> Column", func(c *call) value { return sorted(toColumn(c.Arg("col")), c.Name) }),
		python.Func("broadcast(df) -> DataFrame", func(c *call) value { return python.Arg[*DataFrame](c, "df") }),
		python.Func("udf|UserDefinedFunction(f=None, returnType=None, useArrow=None)", newUDF),
		function("countDistinct|count_distinct|sumDistinct|sum_distinct(col, *cols)", func(c *call) ast.Expr {
			name := strings.TrimSuffix(strings.TrimSuffix(c.Name, "Distinct"), "_distinct")
			return &ast.Call{Name: name, Distinct: true, Args: toColumns(slices.Concat([]value{c.Arg("col")}, c.Rest))}
		}),
		function("first|last(col, ignorenulls=False)", func(c *call) ast.Expr {
			return &ast.Call{Name: c.Name, Args: []ast.Expr{toColumn(c.Arg("col"))}, IgnoreNulls: c.Bool("ignorenulls")}
		}),
		function("first_value|last_value|any_value(col, ignoreNulls=None)", func(c *call) ast.Expr {
			return &ast.Call{Name: c.Name, Args: []ast.Expr{toColumn(c.Arg("col"))}, IgnoreNulls: c.Bool("ignoreNulls")}
		}),
		function("nth_value(col, offset, ignoreNulls=False)", func(c *call) ast.Expr {
			return &ast.Call{Name: c.Name, Args: []ast.Expr{toColumn(c.Arg("col")), toLiteral(c.Arg("offset"))}, IgnoreNulls: c.Bool("ignoreNulls")}
		}),
		function("log(arg1, arg2=None)", func(c *call) ast.Expr {
			if c.Has("arg2") {
				return frame.Call("log", toColumn(c.Arg("arg1")), toColumn(c.Arg("arg2")))
			}
			return frame.Call("ln", toColumn(c.Arg("arg1")))
		}),
		function("unix_timestamp(timestamp=None, format='yyyy-MM-dd HH:mm:ss')", func(c *call) ast.Expr {
			if c.Has("timestamp") {
				return frame.Call(c.Name, toColumn(c.Arg("timestamp")), toLiteral(c.Arg("format")))
			}
			return frame.Call(c.Name, frame.Call("current_timestamp"))
		}),
		function("convert_timezone(sourceTz, targetTz, sourceTs)", func(c *call) ast.Expr {
			source := cmp.Or(c.Arg("sourceTz"), value(newColumn(frame.Call("current_timezone"))))
			return frame.Call(c.Name, toColumn(source), toColumn(c.Arg("targetTz")), toColumn(c.Arg("sourceTs")))
		}),
		function("from_json(col, schema, options=None)", func(c *call) ast.Expr {
			schema, isColumn := c.Arg("schema").(*column)
			if !isColumn {
				schema = newColumn(frame.String(frame.TypeText(toType(c.Arg("schema")).Type)))
			}
			return frame.Call(c.Name, withOptions(c, toColumn(c.Arg("col")), schema.X)...)
		}),
		function("to_json(col, options=None)", func(c *call) ast.Expr { return frame.Call(c.Name, withOptions(c, toColumn(c.Arg("col")))...) }),
		// All rows are in one partition.
		function("spark_partition_id()", func(*call) ast.Expr { return frame.As(frame.Int(0), "SPARK_PARTITION_ID()") }),
		function("monotonically_increasing_id()", func(c *call) ast.Expr { return frame.As(&ast.Call{Name: c.Name, Over: &ast.Window{}}, c.Name+"()") }),
		function("window(timeColumn, windowDuration, slideDuration=None, startTime='0 seconds')", timeWindow),
		python.Unsupported("session_window", "number the sessions with lag and a running sum"),
		python.Unsupported("pandas_udf|PandasUDFType|udtf", "use udf, or built-in functions"),
	}
}

// timeWindow is the span of a fixed length that holds a time. Spark drops a row that has no time, which no expression can.
func timeWindow(c *call) ast.Expr {
	micros := func(text string) int64 {
		v, span, err := sparktime.ParseUnits(text)
		if err != nil || span.First < sparktime.Day {
			python.Raise(AnalysisException, "%s is not a length of time in weeks or less", diag.Quote(text))
		}
		return v
	}
	width, offset := micros(c.String("windowDuration")), micros(cmp.Or(c.String("startTime"), "0 seconds"))
	if c.Has("slideDuration") && micros(c.String("slideDuration")) != width {
		python.Refuse("windows that slide are not supported")
	} else if max(offset, -offset) >= width {
		python.Raise(AnalysisException, "a window must be longer than its start time, and than 0")
	}
	at := frame.Call("coalesce", frame.Call("unix_micros", frame.Cast(toColumn(c.Arg("timeColumn")), types.Timestamp.Type())),
		frame.Call("raise_error", frame.String("a window of a null time is not supported; filter those rows out first, as Spark would")))
	start := frame.Call("try_subtract", at, frame.Call("pmod", frame.Call("try_subtract", at, frame.Int(offset)), frame.Int(width)))
	end := frame.Call("try_add", start, frame.Int(width))
	return frame.As(frame.Call("named_struct", frame.String("start"), frame.Call("timestamp_micros", start), frame.String("end"), frame.Call("timestamp_micros", end)), "window")
}

// withOptions adds a function's dict of options to its arguments, as a map.
func withOptions(c *call, args ...ast.Expr) []ast.Expr {
	if !c.Bool("options") {
		return args
	}
	options := frame.Call("map")
	for key, v := range python.Arg[*python.Dict](c, "options").All() {
		options.Args = append(options.Args, toLiteral(key), frame.String(optionText(c.Thread, v)))
	}
	return append(args, options)
}

func parseItem(text string) ast.Expr { return must(frame.Parse(text)) }

// checkItem has tarn check parse an argument that is SQL.
func checkItem(s *python.Site, arg value) {
	if text, ok := arg.(string); ok {
		x, err := frame.Parse(text)
		if err != nil {
			s.Refuse("%s, in %s", err, strconv.Quote(text))
		}
		checkFunctions(s, x)
	}
}

// checkFunctions refuses the functions in some SQL that neither tarn nor the script has.
func checkFunctions(s *python.Site, sql any) {
	for _, name := range frame.UnknownFunctions(sql) {
		s.Need(name, "the SQL function "+strconv.Quote(name)+" is not supported")
	}
}
