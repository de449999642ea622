package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format/codec"
	"tarn/internal/format/csv"
	"tarn/internal/format/orc"
	"tarn/internal/format/serde"
	"tarn/internal/sql/lib/javaregex"
)

const (
	footerLines = "skip.footer.line.count"
	nullFormat  = "serialization.null.format"
	// Athena's and Hive's ways to say that ORC's columns go by position.
	orcByIndex, orcPositional = "orc.column.index.access", "orc.force.positional.evolution"
)

// readingProperties may be set on the table or on its SerDe.
func readingProperties() []string {
	return append([]string{
		footerLines, nullFormat, "field.delim", "serialization.format", "collection.delim", "colelction.delim", "mapkey.delim", "escape.delim",
		"serialization.encoding", "separatorChar", "quoteChar", "escapeChar", "input.regex", "input.regex.case.insensitive",
		AvroLiteral, AvroURL, orcByIndex, orcPositional,
	}, inferredProperties()...)
}

func (t *Table) property(name string) (string, bool) {
	if text, ok := t.def.Properties[name]; ok {
		return text, true
	}
	text, ok := t.def.Storage.SerDeProperties[name]
	return text, ok
}

func (t *Table) text(name string) string {
	text, _ := t.property(name)
	return text
}

// serDeName is the class without its package, since Hive has moved them and vendors have their own.
func serDeName(def catalog.Table) string {
	class := def.Storage.SerDe
	return strings.ToLower(class[strings.LastIndexByte(class, '.')+1:])
}

func formatOf(def catalog.Table) (dataset.Format, error) {
	if kind := cmp.Or(def.Properties["table_type"], def.Properties[catalog.Provider]); slices.Contains([]string{"iceberg", "delta", "hudi"}, strings.ToLower(kind)) {
		return "", diag.New("%s tables are not supported", kind).Try("export it to plain Parquet first")
	}
	if strings.EqualFold(def.Properties["transactional"], "true") {
		return "", diag.New("Hive's transactional tables are not supported").Try("export it to plain Parquet first")
	}
	input := def.Storage.InputFormat
	if _, typed := catalog.FindTypedFormat(input); !typed && input != "" && !strings.HasSuffix(input, ".TextInputFormat") {
		return "", diag.New("the input format %s is not supported", input).Try("store the table as Parquet or text")
	}
	if f, typed := catalog.FindTypedFormat(def.Storage.SerDe); typed {
		return dataset.Format(f.Name), nil
	}
	switch serDeName(def) {
	case "jsonserde":
		return dataset.JSON, nil
	case "lazysimpleserde", "opencsvserde", "regexserde", "multidelimitserde":
		return dataset.CSV, nil
	case "dynamodbserde":
		return "", diag.New("it is in DynamoDB, and has no files").Try("use tarn sql, or name it as dynamodb:TABLE")
	}
	return "", diag.New("the SerDe %s is not supported", diag.Quote(def.Storage.SerDe)).Try("use Parquet, ORC, Avro, delimited text, or the OpenCSV, JSON, Regex or MultiDelimit SerDe")
}

// unsupportedProperties would change what is read.
var unsupportedProperties = []string{"timestamp.formats", "serialization.last.column.takes.rest", "parquet.column.index.access", "dots.in.keys"}

// readStorage works out how the table's files are read and written.
func (t *Table) readStorage() (err error) {
	if t.options.Format, err = formatOf(t.def); err != nil {
		return err
	}
	for _, name := range unsupportedProperties {
		if text := t.text(name); text != "" && !strings.EqualFold(text, "false") {
			return diag.New("the property %s is not supported", diag.Quote(name)).Try("remove it from the table")
		}
	}
	for name := range t.def.Storage.SerDeProperties {
		if strings.HasPrefix(name, "mapping.") {
			return diag.New("the property %s is not supported", diag.Quote(name)).Try("name the column as its key is named, in backticks")
		}
	}
	t.output.Format = t.options.Format
	if f, typed := catalog.FindTypedFormat(t.def.Storage.SerDe); typed {
		if err := t.output.Compress(cmp.Or(t.text(f.CodecProperty), t.text("write.compression"))); err != nil {
			_ = t.output.Compress("") // any codec of the format's reads the same
		}
	} else if err := t.output.Compress(t.text("write.compression")); err != nil {
		return err
	}
	if t.def.IsInferred() {
		return t.readInferred()
	}
	t.options.Text.Values = serde.Values()
	// A struct may have more fields in the files than in the table, which only a sample shows.
	t.options.Declared = !slices.ContainsFunc(t.columns, func(f data.Field) bool { return hasStruct(f.Type) }) || t.options.Format == dataset.CSV
	switch t.options.Format {
	case dataset.CSV:
		return t.readText()
	case dataset.ORC:
		t.options.ORCPositions = orc.Positions{Names: t.columns.Names(), Always: strings.EqualFold(cmp.Or(t.text(orcByIndex), t.text(orcPositional)), "true")}
		t.options.Table = t.Schema() // Athena goes by position unless told otherwise, so its users' names may be none of the file's
	}
	return nil
}

func hasStruct(t data.Type) bool {
	return t.Kind == data.Struct || slices.ContainsFunc(t.Fields, func(f data.Field) bool { return hasStruct(f.Type) })
}

func (t *Table) readText() (err error) {
	text := &serde.Text{Quote: csv.None, Escape: csv.None}
	for name, into := range map[string]*int{catalog.HeaderLines: &text.HeaderLines, footerLines: &t.footerLines} {
		if *into, err = strconv.Atoi(cmp.Or(t.text(name), "0")); err != nil || *into < 0 {
			return diag.New("the property %s must be a number of lines", diag.Quote(name))
		}
	}
	if name := t.text("serialization.encoding"); name != "" {
		if t.options.Encoding, err = codec.LookupEncoding(name); err != nil {
			return err
		}
	}
	if end := t.text("line.delim"); end != "" && end != "\n" && end != "\r\n" {
		return diag.New("lines cannot be terminated by %s", diag.Quote(end)).Try(`use '\n'`)
	}
	character := func(fallback byte, names ...string) byte {
		for _, name := range names {
			if given := t.text(name); given != "" && err == nil {
				var c byte
				c, err = parseCharacter(name, given)
				return c
			}
		}
		return fallback
	}
	switch serDeName(t.def) {
	case "regexserde":
		return t.readRegex(text.HeaderLines)
	case "multidelimitserde":
		text.Separators = []byte{1, character(2, "collection.delim", "colelction.delim"), character(3, "mapkey.delim"), 4, 5, 6, 7, 8}
		return cmp.Or(err, t.readMultiDelimited(text))
	case "opencsvserde":
		text.Separators, text.Quote, text.Escape = []byte{character(',', "separatorChar")}, character('"', "quoteChar"), character('\\', "escapeChar")
	default:
		text.Separators = []byte{character(1, "field.delim", "serialization.format"), character(2, "collection.delim", "colelction.delim"), character(3, "mapkey.delim"), 4, 5, 6, 7, 8}
		if text.Escape = character(csv.None, "escape.delim"); text.Separators[0] == ',' || text.Separators[0] == ';' {
			text.Quote = '"'
		}
		if _, given := t.property(catalog.Quote); given {
			text.Quote = character(csv.None, catalog.Quote)
		}
		text.Null = t.nullMarker()
	}
	if text.Escape == text.Quote {
		text.Escape = csv.None
	}
	t.options.Text = text.Options(t.columns.Names(), serDeName(t.def) != "opencsvserde", t.lenient)
	t.output.SerDe, t.output.Delimiter = text, text.Separators[0]
	return err
}

func (t *Table) nullMarker() string {
	if marker, given := t.property(nullFormat); given {
		return marker
	}
	return `\N`
}

func (t *Table) readMultiDelimited(text *serde.Text) error {
	delimiter := t.text("field.delim")
	if delimiter == "" || t.text("escape.delim") != "" {
		return diag.New("MultiDelimitSerDe needs the property field.delim, and takes no escape.delim")
	}
	text.Null = t.nullMarker()
	t.options.Regex = text.DelimitedBy(delimiter, t.columns, t.lenient)
	return nil
}

// parseCharacter reads a delimiter as Hive does: as a byte's number, or else as itself.
func parseCharacter(property, text string) (byte, error) {
	if n, err := strconv.ParseInt(text, 10, 8); err == nil {
		text = string([]byte{byte(n)})
	}
	if len(text) != 1 || !csv.IsDelimiter(text[0]) {
		return 0, diag.New("%s is not supported as %s", diag.Quote(text), property).Try("give one ASCII character; ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.MultiDelimitSerDe' takes any field.delim")
	}
	return text[0], nil
}

func (t *Table) readRegex(headerLines int) error {
	pattern := t.text("input.regex")
	if strings.EqualFold(t.text("input.regex.case.insensitive"), "true") {
		pattern = "(?i)" + pattern
	}
	compiled, err := javaregex.Compile(`\A(?s:`+pattern+`)\z`, javaregex.Java)
	if err != nil {
		return diag.New("input.regex: %w", err)
	}
	if compiled.Groups != len(t.columns) {
		return diag.New("input.regex has %s for %s", diag.Count(compiled.Groups, "group"), diag.Count(len(t.columns), "column"))
	}
	t.options.Regex = &serde.Regex{Names: t.columns.Names(), HeaderLines: headerLines, Lenient: t.lenient}
	t.options.Regex.Match = func(line []byte) (groups [][]byte, err error) {
		err = compiled.Each(string(line), 0, func(match *javaregex.Match) bool {
			groups = make([][]byte, compiled.Groups)
			for i := range groups {
				if text, ok := match.Group(i + 1); ok {
					groups[i] = []byte(text)
				}
			}
			return false
		})
		return groups, err
	}
	return nil
}
