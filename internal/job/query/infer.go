package query

import (
	"context"
	"strconv"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format/codec"
	"tarn/internal/sql/ast"
)

// createOver makes the table of Spark's USING, whose columns are to be found in its files.
func (sc *scope) createOver(ctx context.Context, st *ast.CreateTable, def catalog.Table) error {
	options, err := readOptions(st.Storage.Format, def)
	if err != nil {
		return err
	}
	files, err := sc.openFiles(ctx, def.Storage.Location, options)
	if err == nil {
		_, err = files.Refine(ctx)
	}
	if err != nil {
		return err
	}
	schema, keys := files.Schema(), files.Keys()
	if st.Temporary && options.Format != dataset.CSV {
		def.Kind, def.Columns, def.View.Dialect = catalog.View, catalog.ColumnsOf(schema), string(sc.dialect)
		from := &ast.File{Pos: st.Pos, Location: def.Storage.Location, Format: st.Storage.Format}
		q := ast.SelectAll(from)
		q.Text = "SELECT * FROM " + from.Format + "." + ast.Backticked(from.Location)
		sc.temporary[def.Name] = temporary{Table: def, query: q}
		return nil
	}
	if st.Temporary && len(keys) > 0 {
		return diag.New("a temporary view cannot read partitioned CSV").Try("query the folder in place: FROM '%s'", storageLocation(st.Storage))
	}
	def.Columns, def.PartitionKeys = catalog.ColumnsOf(schema[:len(schema)-len(keys)]), catalog.ColumnsOf(keys)
	for i := range def.Columns {
		if options.Format == dataset.CSV && !*options.Text.Header {
			def.Columns[i].Name = "_c" + strconv.Itoa(i)
		}
		if options.Format == dataset.CSV && !strings.EqualFold(st.Storage.Options["inferschema"], "true") {
			def.Columns[i].Type = data.String.String()
		}
	}
	if options.Format == dataset.JSON || strings.EqualFold(st.Storage.Options["inferschema"], "true") {
		sc.env.Lake.Note("the types of " + def.Table + " were worked out as a copy does it, and may not be Spark's; declare its columns to be sure")
	}
	return sc.register(ctx, def, st.Temporary)
}

func readOptions(formatName string, def catalog.Table) (options dataset.ReadOptions, err error) {
	if options.Format, _, err = dataset.ParseFormat(formatName); err != nil || options.Format != dataset.CSV {
		return options, err
	}
	properties := def.Storage.SerDeProperties
	options.Text.Header, options.Text.Nulls = new(properties[catalog.HeaderLines] == "1"), []string{properties["serialization.null.format"]}
	options.Text.Delimiter, options.Text.Quote = (properties["field.delim"] + "\x00")[0], (properties[catalog.Quote] + "\x00")[0]
	options.Text.Values.Mark = '.'
	if name := properties["serialization.encoding"]; name != "" {
		options.Encoding, err = codec.LookupEncoding(name)
	}
	return options, err
}
