package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format"
	"tarn/internal/store"
)

// Partition folders, as Hive names them.

// nullFolder stands for both null and the empty string. So that tarn reads back
// what it wrote, the names of the files with the empty string carry emptyMark.
const nullFolder = "__HIVE_DEFAULT_PARTITION__"

// emptyMark says that the folder this many levels above a file stands for the empty string.
func emptyMark(levels int) string { return "-empty" + strconv.Itoa(levels) + "_" }

// EscapeFolder makes any text one name of a folder.
func EscapeFolder(text string) string {
	var escaped strings.Builder
	for i := range len(text) {
		c := text[i]
		if c < ' ' || c == 0x7f || strings.IndexByte(`"#%'*/:=?\{[]^`, c) >= 0 || i == 0 && text == nullFolder {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}

// unescapeFolder keeps a malformed %, as Hive does. Bytes that spell UTF-8, as
// DuckDB and pyarrow write them, are read as such.
func unescapeFolder(text string) string {
	var plain []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		plain = append(plain, c)
	}
	if strings.ToValidUTF8(string(plain), "") != string(plain) {
		return text
	}
	return string(plain)
}

// ParseFolder reads the name of a key=value folder. A null keeps the spelling that Hive gives it.
func ParseFolder(name string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(name, "=")
	return unescapeFolder(key), unescapeFolder(value), ok && key != ""
}

// folderValue is a column that a file has by virtue of its folder.
type folderValue struct {
	column, text string
	null         bool
}

// folderValues reads the key=value folders in a file's name.
func folderValues(name string) (values []folderValue) {
	segments := strings.Split(name, "/")
	folders := segments[:len(segments)-1]
	for i, folder := range folders {
		key, text, ok := strings.Cut(folder, "=")
		switch {
		case !ok || key == "":
		case text == nullFolder:
			values = append(values, folderValue{column: unescapeFolder(key), null: !HoldsEmpty(name, len(folders)-i)})
		default:
			values = append(values, folderValue{column: unescapeFolder(key), text: unescapeFolder(text)})
		}
	}
	return values
}

// folderOf returns the folders of a row's partition, and the mark that its files get.
func folderOf(names []string, keys []*data.Column, row int) (folder, mark string) {
	for i, key := range keys {
		text := nullFolder
		if !key.IsNull(row) {
			if spelled := value.AppendText(nil, key, row); len(spelled) > 0 {
				text = EscapeFolder(string(spelled))
			} else {
				mark += emptyMark(len(keys) - i)
			}
		}
		folder += EscapeFolder(names[i]) + "=" + text + "/"
	}
	return folder, mark
}

// PartitionFolder names the folder of a partition, whose null values are spelled as Hive records them.
func PartitionFolder(keys, values []string) string {
	folders := make([]string, len(keys))
	for i, text := range values {
		if text != nullFolder {
			text = EscapeFolder(text)
		}
		folders[i] = EscapeFolder(keys[i]) + "=" + cmp.Or(text, nullFolder)
	}
	return strings.Join(folders, "/")
}

// PartitionOf is the reverse of PartitionFolder, for a file below a table's folder. It
// reports false unless the file's first folders are named by the keys.
func PartitionOf(name string, keys []string) (values []string, folder string, ok bool) {
	segments := strings.Split(name, "/")
	if len(segments) <= len(keys) {
		return nil, "", false
	}
	for i, key := range keys {
		column, text, found := strings.Cut(segments[i], "=")
		if !found || text == "" || !strings.EqualFold(unescapeFolder(column), key) {
			return nil, "", false
		}
		values = append(values, unescapeFolder(text))
	}
	return values, strings.Join(segments[:len(keys)], "/"), true
}

// HoldsEmpty reports whether a file is marked as having the empty string, and not
// null, for the key that is this many folders above it.
func HoldsEmpty(name string, levels int) bool {
	return strings.Contains(store.Base(name), emptyMark(levels))
}

// folderColumns returns the columns that the files' folders give.
func folderColumns(files []File) (schema data.Schema) {
	var texts [][]string
	for _, f := range files {
		for _, v := range folderValues(f.Name) {
			i := schema.Index(v.column)
			if i < 0 {
				i, schema, texts = len(schema), append(schema, data.Field{Name: v.column}), append(texts, nil)
			}
			if !v.null {
				texts[i] = append(texts[i], v.text)
			}
		}
	}
	for i := range schema {
		schema[i].Type = folderType(slices.Compact(texts[i]))
	}
	return schema
}

// KeyType returns the type of a partition key with these values.
func KeyType(values []string) data.Type {
	return folderType(slices.Compact(slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == nullFolder })))
}

// folderType infers a type, and keeps it only if it spells every folder's value
// as the folder does: otherwise 1.5 and 1.50 would become one partition.
func folderType(texts []string) data.Type {
	parser := value.Parser{Observer: value.Observer{Options: value.Options{Mark: '.'}}}
	var profile value.Profile
	for _, text := range texts {
		parser.ObserveOne(&profile, []byte(text))
	}
	reading, _ := profile.Infer(value.Habits{}, parser.Options)
	column := data.NewColumn(reading.Type)
	for i, text := range texts {
		if parser.ParseOne(column, reading, []byte(text)); column.IsNull(i) || string(value.AppendText(nil, column, i)) != text {
			return data.String.Type()
		}
	}
	return reading.Type
}

// constants returns, for each column of a plan, the one value that a file's folder gives it, or nil.
func constants(f File, plan *format.Plan, options value.Options) ([]*data.Column, error) {
	columns := make([]*data.Column, len(plan.Fields))
	parser := value.Parser{Observer: value.Observer{Options: options}}
	for _, v := range folderValues(f.Name) {
		i := plan.Index(v.column)
		if i < 0 || v.null {
			continue
		}
		field := plan.Fields[i]
		columns[i] = data.NewColumn(field.Type)
		if outcome := parser.ParseOne(columns[i], value.Literal(field.Type), []byte(v.text)); outcome != value.Fits {
			err := outcome.Error([]byte(v.text), field.Type).In(f.URL).Try("it is the value of the file's folder")
			err.Column = field.Name
			return nil, err
		}
	}
	return columns, nil
}
