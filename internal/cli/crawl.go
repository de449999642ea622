package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"tarn/internal/job/crawl"
)

const crawlHelp = `Find tables and partitions, and record them in the catalog.

Folders are grouped and named as Glue's crawler does it: the highest folder whose
files have one format and similar columns is a table, and the folders in it are
its partitions. Each column gets the narrowest type that holds every row.

A later crawl reads only the files that are new or have changed. A table that no
crawl made keeps its columns, and only gains partitions. Data is never touched.`

const crawlExamples = `  tarn crawl lake/ --database shop
  tarn crawl s3://lake/ds-pq/nyc-tlc --database taxi --table-prefix pq_ --catalog glue
  tarn crawl logs/ --single-schema --exclude 'tmp/**' --dry-run`

func newCrawl(s *settings) *cobra.Command {
	var o crawl.Options
	command := &cobra.Command{
		Use: "crawl LOCATION", Short: "Find tables and partitions, and record them in the catalog", Long: crawlHelp, Example: crawlExamples,
		Args: asInUse,
		RunE: func(command *cobra.Command, args []string) error {
			o.Location = args[0]
			return runCrawl(command.Context(), s, o)
		},
	}
	f := command.Flags()
	f.SortFlags = false
	f.StringVar(&o.Database, "database", "default", "the `name` of the database, which is created if need be")
	f.StringVar(&o.TablePrefix, "table-prefix", "", "`text` to put before each table's name")
	f.BoolVar(&o.SingleSchema, "single-schema", false, "make one table of files of one format, however their columns differ")
	f.StringArrayVar(&o.Exclude, "exclude", nil, "leave out what matches this `glob`, also from queries; repeatable")
	f.BoolVar(&o.Sample, "sample", false, "read only the first MiB of each file")
	f.BoolVar(&o.DryRun, "dry-run", false, "show what would change")
	readingFlags(command, &o.Reading)
	return command
}

func runCrawl(ctx context.Context, s *settings, options crawl.Options) error {
	locations, err := s.locations()
	if err != nil {
		return err
	}
	status, started := s.newStatus(!s.quiet), time.Now()
	env := crawl.Env{Lake: s.lake(locations, status)}
	env.Memory, _ = s.inHome("crawls") // with no home, every file is read
	summary, err := crawl.Run(ctx, options, env)
	status.close()
	if err != nil || s.quiet && !options.DryRun {
		return err
	}
	return crawlReport{summary, options.DryRun, time.Since(started)}.print(ctx, s)
}
