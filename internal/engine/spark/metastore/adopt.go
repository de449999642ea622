package metastore

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/diag"
	"tarn/internal/engine/spark"
)

func nameOf(t record) catalog.Name {
	return catalog.Name{Database: t.text(2), Table: t.text(1)}.Folded()
}

// addressOf prefers the path that Spark's own tables have among their options.
func addressOf(t record) string {
	return cmp.Or(get[map[string]string](t.child(7).child(7), 3)["path"], t.child(7).text(2))
}

// isBookkeeping is true of the properties that Hive and Spark keep for themselves. tarn's writes would leave them stale.
func isBookkeeping(key string) bool {
	return strings.HasPrefix(key, "spark.sql.") || strings.HasPrefix(key, "view.") || slices.Contains([]string{
		"EXTERNAL", "comment", "transient_lastDdlTime", "COLUMN_STATS_ACCURATE", "DO_NOT_UPDATE_STATS", "numFiles", "numRows", "totalSize", "rawDataSize",
	}, key)
}

func ownProperties(t record) map[string]string {
	properties := map[string]string{}
	maps.Copy(properties, get[map[string]string](t, 9))
	maps.DeleteFunc(properties, func(key, _ string) bool { return isBookkeeping(key) })
	return properties
}

// columnsOf reads Spark's account of a table's columns, since Hive's has lost their letter case, or is only a placeholder.
func columnsOf(t record) (columns, keys []catalog.Column, _ error) {
	properties := get[map[string]string](t, 9)
	text := properties[schemaKey]
	for i := 0; properties[schemaKey+".part."+strconv.Itoa(i)] != ""; i++ {
		text += properties[schemaKey+".part."+strconv.Itoa(i)]
	}
	var schema sparkType
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return nil, nil, diag.New("the table %s does not have Spark's account of its columns", nameOf(t))
	}
	for _, field := range schema.Fields {
		column := field.column()
		if slices.ContainsFunc(get[[]record](t, 8), func(key record) bool { return strings.EqualFold(key.text(1), column.Name) }) {
			keys = append(keys, column)
		} else {
			columns = append(columns, column)
		}
	}
	return columns, keys, nil
}

// adopt returns the catalog's entry for a table that a job has made.
func (r *request) adopt(t record) (def catalog.Table, err error) {
	given, storage := get[map[string]string](t, 9), t.child(7)
	def = catalog.Table{Name: nameOf(t), Kind: catalog.Kind(t.text(12)), Comment: given["comment"], Properties: ownProperties(t)}
	if def.Columns, def.PartitionKeys, err = columnsOf(t); err != nil {
		return def, err
	}
	if def.Kind == catalog.View {
		def.View = catalog.ViewText{SQL: t.text(11), Dialect: "hive"}
		if database := given["view.catalogAndNamespace.part.1"]; database != "" && database != def.Database {
			def.Properties[catalog.ViewDatabase] = database
		}
		return def, nil
	}
	provider := strings.ToLower(strings.Replace(given[catalog.Provider], spark.AvroSource, "avro", 1))
	serDe, known := map[string]string{"parquet": catalog.ParquetSerDe, "orc": catalog.ORCSerDe, "avro": catalog.AvroSerDe, "json": catalog.JSONSerDe}[provider]
	switch {
	case known:
		def.Storage, def.Properties[catalog.Provider] = catalog.StoredBy(serDe, ""), provider
	case provider == "" || provider == "hive":
		def.Storage = catalog.Storage{
			SerDe: storage.child(7).text(2), InputFormat: storage.text(3), OutputFormat: storage.text(4), SerDeProperties: get[map[string]string](storage.child(7), 3),
		}
		if def.Storage.SerDe == catalog.LazySerDe {
			def.Properties[catalog.Quote] = "" // to Hive, which writes it, quotes are text
		}
	default:
		return def, diag.New("the catalog cannot hold a table of Spark's %s", provider).Try("save it as parquet, orc or json, or with STORED AS")
	}
	database, err := r.catalog.Database(r, def.Database)
	if err != nil {
		return def, err
	}
	if address := addressOf(t); address != "" {
		def.Storage.Location, err = r.location(address, r.home(database))
	} else {
		def.Storage.Location, err = r.NewLocation(r, def.Name)
	}
	return def, err
}
