package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tarn/internal/data"
	"tarn/internal/diag"
)

// The JSON names in this file are the embedded catalog's format on disk.

// Database is a set of tables.
type Database struct {
	Name       string            `json:"name"`
	Location   string            `json:"location,omitempty"` // where its managed tables go, if not under tarn's home
	Comment    string            `json:"comment,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
}

// Name names a table or a view.
type Name struct {
	Database string `json:"database"`
	Table    string `json:"table"`
}

func (n Name) String() string { return n.Database + "." + n.Table }

// Folded returns the name as catalogs store it, in lower case.
func (n Name) Folded() Name { return Name{data.Fold(n.Database), data.Fold(n.Table)} }

// Kind says who owns a table's data.
type Kind string

// The kinds, as Hive names them.
const (
	External Kind = "EXTERNAL_TABLE"
	Managed  Kind = "MANAGED_TABLE" // its data goes when it is dropped
	View     Kind = "VIRTUAL_VIEW"
)

// Table is a table or a view. In one that a catalog returns, no map is nil.
type Table struct {
	Name
	Kind          Kind              `json:"kind"`
	Columns       []Column          `json:"columns"`
	PartitionKeys []Column          `json:"partition_keys,omitempty"`
	Storage       Storage           `json:"storage,omitzero"`
	View          ViewText          `json:"view,omitzero"`
	Comment       string            `json:"comment,omitempty"`
	Properties    map[string]string `json:"properties,omitempty"`
	Version       string            `json:"-"` // opaque; set by the catalog
}

// NamesIn is the database in which a view's query finds the tables that it does not qualify.
func (t Table) NamesIn() string { return cmp.Or(t.Properties[ViewDatabase], t.Database) }

// KindName names the table's kind, for people.
func (t Table) KindName() string {
	return map[Kind]string{External: "external", Managed: "managed", View: "view"}[t.Kind]
}

// FormatName names the format of a table's files, or "" for a view.
func (t Table) FormatName() string {
	serDe := strings.ToLower(t.Storage.SerDe)
	for _, name := range []string{"parquet", "json", "avro", "orc", "regex", "csv", "dynamodb"} {
		if strings.Contains(serDe, name) {
			return name
		}
	}
	if t.Kind == View {
		return ""
	}
	return cmp.Or(t.Properties[Classification], "text")
}

// Column is a column or a partition key.
type Column struct {
	Name    string `json:"name"`
	Type    string `json:"type"` // as data.Type spells it, or with varchar(n) and char(n)
	Comment string `json:"comment,omitempty"`
}

// ColumnsOf returns a schema's fields as columns.
func ColumnsOf(schema data.Schema) (columns []Column) {
	for _, field := range schema {
		columns = append(columns, Column{Name: field.Name, Type: field.Type.String()})
	}
	return columns
}

// SchemaOf returns the types in which files hold some columns.
func SchemaOf(columns []Column) (schema data.Schema, err error) {
	for _, column := range columns {
		t, err := column.Stored()
		if err != nil {
			return nil, err
		}
		schema = append(schema, data.Field{Name: column.Name, Type: t})
	}
	return schema, nil
}

// boundedText also matches quoted field names, so that they are passed over.
var boundedText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`[^`]*`|" + `(?i)\b(var)?char\s*\(\s*\d+\s*\)`)
})

// Stored returns the type in which files hold the column. Text of any length is a string.
func (c Column) Stored() (data.Type, error) {
	t, err := data.ParseType(boundedText().ReplaceAllStringFunc(c.Type, func(match string) string {
		if match[0] == '`' {
			return match
		}
		return data.String.String()
	}))
	if err != nil {
		return t, diag.New("tarn cannot read the type %s", diag.Quote(c.Type)).At(diag.Place{Column: c.Name})
	}
	return t, nil
}

// ViewText is the query behind a view.
type ViewText struct {
	SQL     string `json:"sql"`
	Dialect string `json:"dialect"` // "hive" or "athena"
}

// Storage says where a table's files are, and how they are read.
type Storage struct {
	Location string `json:"location,omitempty"` // a URL or an absolute path
	// Hive's class names.
	SerDe           string            `json:"serde,omitempty"`
	InputFormat     string            `json:"input_format,omitempty"`
	OutputFormat    string            `json:"output_format,omitempty"`
	SerDeProperties map[string]string `json:"serde_properties,omitempty"`
}

// Partition is the files of one value of each partition key.
type Partition struct {
	Values   []string // in the keys' order, not escaped; NullValue for null
	Location string
}

// NullValue is how a partition records a null.
const NullValue = "__HIVE_DEFAULT_PARTITION__"

// Key returns text that is equal for partitions with equal values.
func (p Partition) Key() string {
	const separator = 0xff // in no UTF-8 text
	var key []byte
	for _, value := range p.Values {
		key = append(append(key, value...), separator)
	}
	return string(key)
}

// SortPartitions sorts partitions by their values as text.
func SortPartitions(partitions []Partition) {
	slices.SortFunc(partitions, func(a, b Partition) int { return slices.Compare(a.Values, b.Values) })
}
