package cli

import (
	"github.com/spf13/cobra"

	"tarn/internal/dataset"
	"tarn/internal/diag"
)

var formats = []string{"csv", "tsv", "json", "parquet", "orc", "avro", "dynamodb-json"}

// readingFlags adds the flags that say how files are read. They are in r by the time the command runs.
func readingFlags(command *cobra.Command, r *dataset.Reading) {
	var quote string
	var header, noHeader bool
	f := command.Flags()
	f.StringVar(&r.FromFormat, "from-format", "", "the `format` of the files to read: csv, tsv, json, parquet, orc, avro or dynamodb-json")
	f.StringVar(&r.Delimiter, "delimiter", "", "the `character` between their fields")
	f.StringVar(&quote, "quote", `"`, "the `character` around fields; '' for none")
	f.StringVar(&r.Escape, "escape", "", "the `character` that escapes a quote or delimiter")
	f.BoolVar(&header, "header", false, "the first row holds the names")
	f.BoolVar(&noHeader, "no-header", false, "the first row is data")
	f.IntVar(&r.SkipRows, "skip-rows", 0, "skip `N` lines at the top of each file")
	f.BoolVar(&r.SkipEmptyRows, "skip-empty-rows", false, "drop rows of nothing but delimiters")
	f.StringArrayVar(&r.Null, "null", nil, "`text` that means null; repeatable")
	f.StringVar(&r.Encoding, "encoding", "", "the `name` of the text's encoding, such as windows-1252 (default utf-8)")
	f.StringVar(&r.DateFormat, "date-format", "", "a `pattern` such as dd/MM/yyyy or %d/%m/%Y")
	f.StringVar(&r.Decimal, "decimal", "", "the decimal `mark`: . or ,")
	complete(command, "from-format", formats...)
	command.PreRunE = func(*cobra.Command, []string) error {
		if f.Changed("header") && f.Changed("no-header") {
			return diag.Usage("--header and --no-header contradict each other")
		}
		if f.Changed("header") || f.Changed("no-header") {
			r.Header = new(header || f.Changed("no-header") && !noHeader)
		}
		if f.Changed("quote") {
			r.Quote = &quote
		}
		return nil
	}
}
