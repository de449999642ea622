package query

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
)

// Properties of a table that statements set.
const (
	compression = "write.compression"

	// unstatedFormat is "true" on a managed table whose statement named no format. It is Parquet,
	// as in Spark, which holds any value; but Hive's text, if text is the first thing loaded into it.
	unstatedFormat = "tarn.unstated_format"
)

const hiveJSONSerDe = "org.apache.hive.hcatalog.data.JsonSerDe"

// storageLocation is where the clauses put the files, or "".
func storageLocation(clauses ast.Storage) string {
	return cmp.Or(clauses.Location, clauses.Options["path"])
}

// namesFormat reports whether the clauses say anything of how files are read.
func namesFormat(clauses ast.Storage) bool {
	return clauses.Delimited || clauses.Format+clauses.SerDe+clauses.InputFormat+clauses.Handler != ""
}

// store changes a table by what its storage clauses say.
func (s *Session) store(def *catalog.Table, clauses ast.Storage) (err error) {
	if clauses.Handler != "" {
		return storeBy(def, clauses)
	}
	*def = def.Normal()
	if namesFormat(clauses) {
		serDe, err := s.serDeOf(clauses)
		if err != nil {
			return err
		}
		def.Storage = catalog.StoredBy(serDe, def.Storage.Location)
		def.Storage.InputFormat = cmp.Or(clauses.InputFormat, def.Storage.InputFormat)
		def.Storage.OutputFormat = cmp.Or(clauses.OutputFormat, def.Storage.OutputFormat)
		delete(def.Properties, catalog.Provider)
		delete(def.Properties, unstatedFormat)
	}
	if location := storageLocation(clauses); location != "" {
		if def.Storage.Location, err = s.env.Lake.Stores.Absolute(location); err != nil {
			return err
		}
	}
	maps.Copy(def.Storage.SerDeProperties, clauses.SerDeProperties)
	if delimiter, ok := clauses.SerDeProperties["field.delim"]; ok {
		def.Storage.SerDeProperties["serialization.format"] = delimiter
	}
	if codec := cmp.Or(clauses.Compression, clauses.Options["compression"]); codec != "" {
		def.Properties[compression] = strings.Replace(strings.ToLower(codec), "uncompressed", "none", 1)
	}
	if clauses.Using && clauses.Format != "hive" {
		def.Properties[catalog.Provider] = clauses.Format
	}
	return applyOptions(def, clauses)
}

func (s *Session) serDeOf(clauses ast.Storage) (string, error) {
	format := clauses.Format
	if f, typed := catalog.FindTypedFormat(clauses.InputFormat); typed {
		format = f.Name
	}
	if clauses.Using && format == "hive" {
		format = strings.ToLower(clauses.Options["fileformat"])
	}
	switch f, typed := catalog.FindTypedFormat(strings.TrimSuffix(format, "file")); {
	case typed:
		// Hive lets STORED AS win over ROW FORMAT DELIMITED, and scripts rely on that.
		if named, _ := catalog.FindTypedFormat(clauses.SerDe); clauses.SerDe != "" && named != f {
			return "", diag.Usage("the SerDe %s cannot read %s", diag.Quote(clauses.SerDe), dataset.Format(f.Name).Title())
		}
		return f.SerDe, nil
	case format == "json" && s.dialect == ast.Athena:
		return catalog.JSONSerDe, nil
	case format == "json" || format == "jsonfile":
		return hiveJSONSerDe, nil
	case format == "" || format == "textfile" || format == "csv" && clauses.Using:
		return cmp.Or(clauses.SerDe, catalog.LazySerDe), nil
	}
	return "", diag.Usage("the format %s is not supported", strings.ToUpper(format)).Try("use PARQUET, ORC, AVRO, TEXTFILE or JSON")
}

// applyOptions says in Hive's terms what the options of one of Spark's data sources say.
func applyOptions(def *catalog.Table, clauses ast.Storage) error {
	isCSV, properties := clauses.Format == "csv", def.Storage.SerDeProperties
	if isCSV {
		properties["field.delim"], properties["serialization.null.format"], properties[catalog.Quote] = ",", "", `"`
	}
	for _, key := range slices.Sorted(maps.Keys(clauses.Options)) {
		switch value := clauses.Options[key]; {
		case key == "path" || key == "compression" || key == "mergeschema" || key == "fileformat" && clauses.Format == "hive":
		case key == "multiline" || key == "inferschema" && isCSV || key == "mode" && strings.EqualFold(value, "failfast"):
		case isCSV && key == "header":
			if strings.EqualFold(value, "true") {
				properties[catalog.HeaderLines] = "1"
			}
		case isCSV && (key == "sep" || key == "delimiter"):
			properties["field.delim"] = strings.Replace(value, `\t`, "\t", 1)
		case isCSV && key == "quote":
			properties[catalog.Quote] = value
		case isCSV && key == "escape" && value == cmp.Or(clauses.Options["quote"], `"`):
		case isCSV && key == "nullvalue":
			properties["serialization.null.format"] = value
		case isCSV && (key == "encoding" || key == "charset"):
			properties["serialization.encoding"] = value
		default:
			return diag.Usage("the option %s=%s is not supported", key, diag.Quote(value))
		}
	}
	return nil
}

// compressAsAthena gives text the gzip that Athena's CREATE TABLE AS and UNLOAD write unless told otherwise.
func (s *Session) compressAsAthena(def *catalog.Table) {
	if s.dialect == ast.Athena && !def.Storage.IsTyped() {
		def.Properties[compression] = cmp.Or(def.Properties[compression], "gzip")
	}
}

// setProperties adds properties to a table. Two of Hive's stand for its comment and its kind.
func setProperties(def *catalog.Table, properties map[string]string) {
	for key, value := range properties {
		switch {
		case key == "comment":
			def.Comment = value
		case key == "EXTERNAL" && def.Kind != catalog.View:
			if def.Kind = catalog.External; strings.EqualFold(value, "false") {
				def.Kind = catalog.Managed
			}
		default:
			def.Properties[key] = value
		}
	}
}
