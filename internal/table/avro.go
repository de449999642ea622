package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format/avro"
	"tarn/internal/store"
)

// The properties that give an Avro table its schema, or the location of a file that holds it.
const (
	AvroLiteral = "avro.schema.literal"
	AvroURL     = "avro.schema.url"
)

const maxAvroSchemaBytes = 64 << 20

// avroProperty is empty for Hive's "none", and for a table of another format.
func avroProperty(def catalog.Table, name string) string {
	text := cmp.Or(def.Properties[name], def.Storage.SerDeProperties[name])
	if text == "none" || serDeName(def) != "avroserde" {
		return ""
	}
	return text
}

// HasAvroSchema reports whether a table's properties give it one.
func HasAvroSchema(def catalog.Table) bool {
	return avroProperty(def, AvroLiteral)+avroProperty(def, AvroURL) != ""
}

// TakeAvroColumns replaces a table's columns by those of its Avro schema, if it has one.
func (l *Lake) TakeAvroColumns(ctx context.Context, def *catalog.Table) (err error) {
	for _, properties := range []map[string]string{def.Properties, def.Storage.SerDeProperties} {
		if url := properties[AvroURL]; url != "" && url != "none" && err == nil {
			properties[AvroURL], err = l.Stores.Absolute(url)
		}
	}
	if err != nil {
		return err
	}
	schema, err := l.avroSchema(ctx, *def)
	if schema != nil {
		def.Columns = slices.DeleteFunc(catalog.ColumnsOf(data.StructOf(schema.Columns()...).WithoutZones().Fields), func(c catalog.Column) bool {
			return slices.ContainsFunc(def.PartitionKeys, func(key catalog.Column) bool { return data.Fold(key.Name) == data.Fold(c.Name) })
		})
	}
	return err
}

// avroSchema returns nil for a table that has none.
func (l *Lake) avroSchema(ctx context.Context, def catalog.Table) (schema *avro.Schema, err error) {
	if !HasAvroSchema(def) {
		return nil, nil
	}
	property, text, err := l.avroSchemaText(ctx, def)
	if err != nil {
		return nil, err
	}
	if schema, err = avro.ParseSchema(text); err != nil {
		return nil, inAvroSchema(def, property, err)
	}
	return schema, nil
}

// avroSchemaText returns a table's schema, if it has one, and the property that gives it.
func (l *Lake) avroSchemaText(ctx context.Context, def catalog.Table) (property, text string, err error) {
	if text = avroProperty(def, AvroLiteral); text != "" || !HasAvroSchema(def) {
		return AvroLiteral, text, nil
	}
	if text, err = l.readAvroSchema(ctx, avroProperty(def, AvroURL)); err != nil {
		return "", "", inAvroSchema(def, AvroURL, err)
	}
	return AvroURL, text, nil
}

func inAvroSchema(def catalog.Table, property string, err error) error {
	return fmt.Errorf("the %s of %s: %w", property, def.Name, err)
}

func (l *Lake) readAvroSchema(ctx context.Context, url string) (string, error) {
	place, err := l.Stores.Resolve(ctx, url)
	if err != nil {
		return "", err
	}
	file, err := place.Store.Stat(ctx, place.Key)
	if err != nil {
		return "", err
	}
	if file.Size > maxAvroSchemaBytes {
		return "", diag.New("the file is larger than the limit of %d MiB for a schema", maxAvroSchemaBytes>>20).In(url)
	}
	text, err := store.ReadAll(ctx, place.Store, file)
	return string(text), err
}

// outputNow is how the table's files are written, with the Avro schema as it now stands.
func (t *Table) outputNow(ctx context.Context) (output dataset.Output, err error) {
	output = t.output
	switch shared := t.lake.Warehouse == ""; {
	case shared:
		output.Avro.Timestamps = avro.InMillis
	case !t.def.IsInferred():
		output.Avro.Timestamps = avro.InUTC
	}
	output.Avro.Schema, err = t.lake.avroSchema(ctx, t.def)
	return output, err
}
