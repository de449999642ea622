package catalog

import "strings"

// The SerDes that tarn reads, by the names that Athena knows.
const (
	LazySerDe    = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
	OpenCSVSerDe = "org.apache.hadoop.hive.serde2.OpenCSVSerde"
	JSONSerDe    = "org.openx.data.jsonserde.JsonSerDe"
	RegexSerDe   = "org.apache.hadoop.hive.serde2.RegexSerDe"
	ParquetSerDe = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"
	ORCSerDe     = "org.apache.hadoop.hive.ql.io.orc.OrcSerde"
	AvroSerDe    = "org.apache.hadoop.hive.serde2.avro.AvroSerDe"
)

// Properties of a table that tarn acts on.
const (
	// HeaderLines is how many lines at the top of each file are not rows.
	HeaderLines = "skip.header.line.count"
	// Classification is Glue's name for the format of the files.
	Classification = "classification"
	// Delimiter is where Glue's jobs look for the delimiter of text.
	Delimiter = "delimiter"
	// Inferred is "true" on a table that was crawled or made by a copy. Its files are
	// read as a copy reads them: each by its own layout, with columns matched by name.
	Inferred = "tarn.inferred"
	// Crawled is the location of the crawl that last defined a table, and so may alter it.
	Crawled = "tarn.crawled"
	// Provider is the word after USING, on a table of one of Spark's own data sources.
	Provider = "spark.sql.sources.provider"
	// Quote is the character around fields of delimited text, or empty if quotes mean nothing.
	Quote = "tarn.quote"
	// ViewDatabase is where a view's names are looked for: the database that was current
	// when it was made. It is left out if that is the view's own.
	ViewDatabase = "tarn.view.database"
)

// TypedFormat is how Hive names a format whose files carry their own schema.
type TypedFormat struct {
	Name                             string // as in STORED AS, in lower case
	SerDe, InputFormat, OutputFormat string
	CodecProperty                    string // of a table: the compression to write
}

func typedFormats() []TypedFormat {
	const io = "org.apache.hadoop.hive.ql.io."
	return []TypedFormat{
		{"parquet", ParquetSerDe, io + "parquet.MapredParquetInputFormat", io + "parquet.MapredParquetOutputFormat", "parquet.compression"},
		{"orc", ORCSerDe, io + "orc.OrcInputFormat", io + "orc.OrcOutputFormat", "orc.compress"},
		{"avro", AvroSerDe, io + "avro.AvroContainerInputFormat", io + "avro.AvroContainerOutputFormat", "avro.output.codec"},
	}
}

// FindTypedFormat returns the format with this Name, or with this class as its SerDe or InputFormat.
// A class's package is ignored, since Hive has moved them and vendors have their own.
func FindTypedFormat(name string) (TypedFormat, bool) {
	class := func(name string) string { return strings.ToLower(name[strings.LastIndexByte(name, '.')+1:]) }
	for _, f := range typedFormats() {
		if name == f.Name || class(name) == class(f.SerDe) || strings.HasSuffix(class(name), strings.TrimPrefix(class(f.InputFormat), "mapred")) {
			return f, true
		}
	}
	return TypedFormat{}, false
}

// IsTyped reports whether the files carry their own schema.
func (s Storage) IsTyped() bool {
	_, typed := FindTypedFormat(s.SerDe)
	return typed
}

// StoredBy returns the storage of files at a location that a SerDe reads.
func StoredBy(serDe, location string) Storage {
	s := Storage{
		Location: location, SerDe: serDe, SerDeProperties: map[string]string{},
		InputFormat:  "org.apache.hadoop.mapred.TextInputFormat",
		OutputFormat: "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
	}
	if f, typed := FindTypedFormat(serDe); typed {
		s.InputFormat, s.OutputFormat = f.InputFormat, f.OutputFormat
	}
	return s
}
