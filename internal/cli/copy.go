package cli

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"tarn/internal/job/copyjob"
	"tarn/internal/job/query"
	"tarn/internal/location"
)

const copyHelp = `Move rows from any source to any destination.

FROM is a file, a folder (key=value folders become columns), a quoted glob or -,
here or at s3://. Formats: delimited text, JSON, Parquet, ORC and Avro, with
gzip, zstd or bzip2 around text. Each column gets the narrowest type that holds
all its values exactly.

TO is one file if it has a format's extension, and a folder of Parquet parts if
it has none; - is standard output. A run that fails leaves the old data whole.

Either may be a table: catalog:db.table, dynamodb:table, or NAME:schema.table
behind a connection (see tarn conns).`

const copyExamples = `  tarn copy trips.csv trips.parquet
  tarn copy s3://lake/csv/trips s3://lake/parquet/trips --partition-by vendor_id
  tarn copy 'in/*.csv.gz' lake/orders --mode append --bookmark nightly
  tarn copy orders.dat orders.parquet --map 'id:int,total=amount:decimal(12,2)'
  tarn copy in/ lake/orders --done-file in/orders.done --rejects bad.jsonl
  tarn copy shop:orders catalog:lake.orders --mode upsert --key id --bookmark nightly --bookmark-column updated_at
  tarn copy trips.csv long.parquet --where 'trip_distance > 10'
  tarn copy trips.parquet - --format json | head`

func newCopy(s *settings) *cobra.Command {
	var o copyjob.Options
	var maxRejects int64
	command := &cobra.Command{
		Use: "copy FROM TO", Short: "Move rows from any source to any destination", Long: copyHelp, Example: copyExamples,
		Args: asInUse,
		RunE: func(command *cobra.Command, args []string) error {
			o.From, o.To = args[0], args[1]
			if command.Flags().Changed("max-rejects") {
				o.MaxRejects = &maxRejects
			}
			return runCopy(command.Context(), s, o)
		},
	}
	f := command.Flags()
	f.SortFlags = false
	f.StringVar(&o.Mode, "mode", "error", "if TO holds data: error, append, overwrite, overwrite-partitions, upsert or scd2")
	f.StringSliceVar(&o.Key, "key", nil, "the `columns` that tell rows apart, for upsert and scd2")
	f.StringVar(&o.OrderBy, "order-by", "", "of rows with one key, take the greatest in this `column` (default the last)")
	f.StringVar(&o.SchemaChange, "schema-change", "fail", "if its columns differ: fail or add")
	f.StringSliceVar(&o.PartitionBy, "partition-by", nil, "write key=value folders by these `columns`")
	f.StringVar(&o.Location, "location", "", "the `folder` of a catalog table that is created")
	f.StringVar(&o.Format, "format", "", "the `format` of TO")
	f.StringVar(&o.Compression, "compression", "", "a `codec`: snappy, zstd, gzip or none in Parquet; zlib or lz4 for gzip in ORC, deflate in Avro; gzip, zstd or bzip2 around text")
	f.StringVar(&o.ToDelimiter, "to-delimiter", "", "the `character` between the fields of TO")
	f.StringArrayVar(&o.Map, "map", nil, "select, rename and cast: `src=dst:type,...`, where =dst and :type are optional")
	f.StringArrayVar(&o.Rename, "rename", nil, "rename, keeping the other columns: `old=new`")
	f.StringArrayVar(&o.Cast, "cast", nil, "cast, keeping the other columns: `column:type`")
	f.StringVar(&o.ResolveChoice, "resolve-choice", "", "the `action` for mixed columns: make_struct, make_cols, cast:TYPE or project:TYPE")
	f.BoolVar(&o.DropNullFields, "drop-null-fields", false, "drop the columns and fields that are null in every row")
	f.StringVar(&o.Where, "where", "", "keep the rows for which this SQL `condition` is true")
	f.StringVar(&o.SQL, "sql", "", "copy the result of this `query` of the table named input")
	f.StringVar(&o.Dialect, "dialect", "", "the `name` of that SQL: athena (default), hive or duckdb")
	readingFlags(command, &o.Reading)
	f.StringVar(&o.DoneFile, "done-file", "", "publish only if files and row counts match this `file`'s name|count lines")
	f.StringVar(&o.Rejects, "rejects", "", "set bad rows aside in this JSON Lines `file` and go on")
	f.Int64Var(&maxRejects, "max-rejects", 0, "fail after more than `N` bad rows (default no limit)")
	f.StringVar(&o.Bookmark, "bookmark", "", "take only the files or rows that were not yet loaded under this `name`")
	f.StringVar(&o.BookmarkColumn, "bookmark-column", "", "tell new rows by this `column`: a whole number, date or timestamp that grows")
	f.StringVar(&o.Lookback, "lookback", "", "also look for late rows this `far` behind the bookmark, such as 2h, 3d or 1000")
	f.StringVar(&o.Stage, "stage", "", "the `place` for files on their way to or from Redshift (s3://…) or Snowflake (a stage's name)")
	f.StringVar(&o.IAMRole, "iam-role", "", "the `role` by which Redshift reaches the stage")
	f.Float64Var(&o.WritePercent, "write-percent", 0, "the `share` of a DynamoDB table's write capacity to use: 0.5 and 50 are half, which is the default")
	f.BoolVar(&o.Raw, "raw", false, "copy the bytes as they are")
	f.StringVar(&o.Engine, "engine", "", "the `name` of what does the work: embedded (default), or spark at $SPARK_REMOTE")
	f.BoolVar(&o.DryRun, "dry-run", false, "show the schema and what would be written and removed")
	complete(command, "mode", "error", "append", "overwrite", "overwrite-partitions", "upsert", "scd2")
	complete(command, "dialect", dialects...)
	complete(command, "engine", query.Embedded, query.Spark)
	complete(command, "schema-change", "fail", "add")
	complete(command, "format", formats...)
	complete(command, "compression", "snappy", "zstd", "gzip", "bzip2", "none")
	complete(command, "resolve-choice", "make_struct", "make_cols", "cast:", "project:")
	return command
}

func runCopy(ctx context.Context, s *settings, options copyjob.Options) error {
	locations, err := s.locations()
	if err != nil {
		return err
	}
	var results io.Writer = stdout{}
	if location.IsStdout(options.To) {
		if !options.DryRun {
			results = os.Stderr // the rows have standard output
		}
		if options.Format == "" && s.output == "jsonl" && !options.Raw {
			options.Format = "json"
		}
	}
	status := s.newStatus(!s.quiet && results != os.Stderr)
	engine := s.engine()
	defer engine.Close()
	started := time.Now()
	summary, err := copyjob.Run(ctx, options, copyjob.Env{Lake: s.lake(locations, status), Locations: locations, Engine: engine})
	status.close()
	if err == nil && options.Bookmark != "" && !options.DryRun {
		s.rememberBookmark(locations, options.Bookmark, options.To)
	}
	if err != nil || s.quiet && !options.DryRun {
		return err
	}
	return report{summary, options, time.Since(started)}.print(results, s.output)
}
