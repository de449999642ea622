package metastore

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/engine/spark"
	"tarn/internal/format/csv"
	"tarn/internal/table"
)

// schemaKey is the property in which Spark keeps what Hive's own columns cannot say.
const schemaKey = "spark.sql.sources.schema"

// present returns a table as Hive's Table.
func (r *request) present(def catalog.Table) (record, error) {
	properties, options := maps.Clone(def.Properties), maps.Clone(def.Storage.SerDeProperties)
	presented := record{1: def.Table, 2: def.Database, 3: "tarn", 4: int32(0), 5: int32(0), 6: int32(0), 9: properties, 12: string(def.Kind)}
	if def.Comment != "" {
		properties["comment"] = def.Comment
	}
	if def.Kind == catalog.External {
		properties["EXTERNAL"] = "TRUE"
	}
	if def.Kind == catalog.View {
		if def.View.Dialect != "hive" {
			return nil, diag.New("the view %s is not in Hive SQL, so Spark cannot run it", def.Name)
		}
		presented[10], presented[11] = def.View.SQL, def.View.SQL
		maps.Copy(properties, map[string]string{
			"view.catalogAndNamespace.numParts": "2", "view.catalogAndNamespace.part.0": "spark_catalog",
			"view.catalogAndNamespace.part.1": def.NamesIn(),
		})
	} else if provider, own, err := r.dataSource(def); err != nil {
		return nil, fmt.Errorf("table %s: %w", def.Name, err)
	} else if delete(properties, catalog.Provider); provider != "" {
		options, own["path"] = own, r.address(def.Storage.Location)
		properties[catalog.Provider], properties["spark.sql.partitionProvider"] = provider, "catalog"
	}
	fields, err := describe(def, properties)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", def.Name, err)
	}
	storage := record{
		1: fields[:len(def.Columns)], 5: false, 6: int32(-1), 7: record{3: options},
		8: []string{}, 9: []record{}, 10: map[string]string{},
	}
	if def.Kind != catalog.View {
		serDe := def.Storage.SerDe
		if properties[catalog.Provider] == "json" { // Spark has no JSON SerDe, and looks for the class even when it has no use for it
			serDe = catalog.LazySerDe
		}
		storage[2], storage[3], storage[4], storage.child(7)[2] = r.address(def.Storage.Location), def.Storage.InputFormat, def.Storage.OutputFormat, serDe
	}
	presented[7], presented[8] = storage, fields[len(def.Columns):]
	return presented, nil
}

// describe returns the columns and keys as Hive's, and notes them as Spark's among the properties.
func describe(def catalog.Table, properties map[string]string) (fields []record, _ error) {
	var schema []sparkField
	for i, column := range slices.Concat(def.Columns, def.PartitionKeys) {
		t, err := column.Stored()
		if err == nil {
			err = spark.RequireHeld(column.Name, t)
		}
		if err != nil {
			return nil, err
		}
		isAvro := properties[catalog.Provider] == spark.AvroSource && i < len(def.Columns)
		if isAvro {
			t = spark.InAvro(t)
		}
		// Spark's reader of Avro must be told of the times that a copy writes with no zone.
		described := sparkTypeOf(t, isAvro && def.IsInferred())
		if key := i - len(def.Columns); key >= 0 {
			properties[schemaKey+".partCol."+strconv.Itoa(key)], properties[schemaKey+".numPartCols"] = column.Name, strconv.Itoa(key+1)
		}
		schema = append(schema, sparkField{Name: column.Name, Type: described, Nullable: true, Metadata: map[string]any{}})
		fields = append(fields, record{1: strings.ToLower(column.Name), 2: t.WithoutZones().String(), 3: column.Comment})
	}
	text, err := json.Marshal(sparkType{Name: "struct", Fields: schema})
	properties[schemaKey] = string(text)
	return fields, err
}

// dataSource names the reader of Spark's own that a table needs, with its options, or "" if Hive's SerDe will do.
// Through that, Spark would take a header for a row and quotes for text, and Avro's microseconds for milliseconds.
func (r *request) dataSource(def catalog.Table) (provider string, options map[string]string, err error) {
	t, err := r.Open(def, table.Options{})
	if err != nil {
		return "", nil, err
	}
	if options = map[string]string{}; def.Properties[catalog.Provider] == "" {
		options["partitionOverwriteMode"] = "dynamic" // as for any table of Hive's
	}
	output, plain := t.Output()
	switch text := output.SerDe; {
	case output.Format == dataset.Avro:
		return spark.AvroSource, options, nil
	case output.Format.IsTyped():
		return def.Properties[catalog.Provider], options, nil
	case strings.HasSuffix(def.Storage.SerDe, "RegexSerDe") && def.Properties[catalog.HeaderLines] == "":
		return "", nil, nil
	case !plain || text != nil && text.HeaderLines > 1:
		return "", nil, diag.New("Spark would not read its text as tarn does").Try("copy it to a table of Parquet")
	case output.Format == dataset.JSON:
		options["mode"] = "FAILFAST"
		return "json", options, nil
	case text == nil:
		maps.Copy(options, csvOptions(cmp.Or(output.Delimiter, ','), '"', csv.None, !output.NoHeader, def.Storage.SerDeProperties["serialization.null.format"]))
		options["enforceSchema"] = "false" // fails at a file whose columns are in another order
	case text.HeaderLines == 0 && (text.Quote == csv.None || slices.ContainsFunc(t.Schema(), func(f data.Field) bool { return f.Type.Kind.IsNested() })):
		return "", nil, nil
	default:
		maps.Copy(options, csvOptions(text.Separators[0], text.Quote, text.Escape, text.HeaderLines > 0, text.Null))
	}
	return "csv", options, nil
}

func csvOptions(delimiter, quote, escape byte, header bool, null string) map[string]string {
	options := map[string]string{
		"sep": string(delimiter), "header": strconv.FormatBool(header), "nullValue": null, "quote": "", "mode": "FAILFAST", "multiLine": "true",
		"ignoreLeadingWhiteSpace": "false", "ignoreTrailingWhiteSpace": "false",
	}
	if quote != csv.None {
		options["quote"], options["escape"] = string(quote), string(quote)
	}
	if escape != csv.None {
		options["escape"] = string(escape)
	}
	return options
}
