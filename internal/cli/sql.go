package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/job/query"
)

const sqlHelp = `Run SQL: an argument, a file, standard input, or a prompt.

Athena SQL means what Trino computes, and Hive SQL what Spark SQL computes with
ANSI mode off. A statement gives that answer or is refused with its position.
Athena is the default; .hql and .q files, --hivevar and --hiveconf imply Hive.

Tables are those of the catalog. A file, folder or glob in single quotes is
queried in place. A script is parsed whole before its first statement runs, and
stops at the first that fails.`

const sqlExamples = `  tarn sql "SELECT vendor_id, count(*) FROM 'trips.csv' GROUP BY 1"
  tarn sql --database shop --output csv 'SELECT * FROM orders' > orders.csv
  tarn sql -f nightly.hql --hivevar day=2031-05-01
  tarn sql --dialect hive`

var dialects = []string{"athena", "hive", "duckdb"}

// maxScriptBytes keeps a data file that is given by mistake out of memory.
const maxScriptBytes = 256 << 20

func newSQL(s *settings) *cobra.Command {
	var o query.Options
	var hivevar, hiveconf []string
	var connection string
	command := &cobra.Command{
		Use: "sql [QUERY]", Short: "Run SQL on the catalog's tables, or on files", Long: sqlHelp, Example: sqlExamples,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) > 0 && o.File != "" {
				return diag.Usage("sql takes a QUERY or --file, but not both")
			}
			return asInUse(command, args)
		},
		RunE: func(command *cobra.Command, args []string) (err error) {
			if connection != "" && (o.Dialect+o.Engine+o.Database+o.Workgroup+o.OutputLocation != "" || len(hivevar)+len(hiveconf) > 0) {
				return diag.Usage("--conn sends the text as it is, so it takes no --dialect, --engine, --database or variables")
			} else if connection != "" {
				return runOnConnection(command.Context(), s, connection, o, args)
			}
			if o.Hivevar, err = namedValues("--hivevar", hivevar); err != nil {
				return err
			}
			if o.Hiveconf, err = namedValues("--hiveconf", hiveconf); err != nil {
				return err
			}
			return runSQL(command.Context(), s, o, args)
		},
	}
	f := command.Flags()
	f.SortFlags = false
	f.StringVarP(&o.File, "file", "f", "", "run the script in this `file`")
	f.StringVar(&o.Dialect, "dialect", "", "the `name` of the SQL: athena, hive or duckdb")
	f.StringVar(&o.Engine, "engine", "", "the `name` of what computes: embedded (default), spark at $SPARK_REMOTE, or athena")
	f.StringVar(&o.Workgroup, "workgroup", "", "the `name` of the workgroup, for --engine athena (default \"primary\")")
	f.StringVar(&o.OutputLocation, "output-location", "", "the S3 `folder` in which Athena keeps results (default the workgroup's)")
	f.StringVar(&o.Database, "database", "", "the database of names that have none (default \"default\")")
	f.StringArrayVar(&hivevar, "hivevar", nil, "a variable for ${hivevar:name} or ${name}, as `name=value`; repeatable")
	f.StringArrayVar(&hiveconf, "hiveconf", nil, "a setting, also for ${hiveconf:name}, as `name=value`; repeatable")
	f.StringVar(&connection, "conn", "", "send the text, as it is, to the database behind the connection of this `name`")
	complete(command, "dialect", dialects...)
	complete(command, "engine", query.Embedded, query.Spark, query.Athena)
	return command
}

func runSQL(ctx context.Context, s *settings, options query.Options, args []string) error {
	locations, err := s.locations()
	if err != nil {
		return err
	}
	engine := s.engine()
	defer engine.Close()
	status := s.newStatus(!s.quiet && strings.EqualFold(options.Engine, query.Spark))
	defer status.close()
	var session *query.Session
	session, err = query.New(options, query.Env{
		Locations: locations, Lake: s.lake(locations, status), Engine: engine, Variables: s.connections.Variables,
		Show: func(ctx context.Context, rows data.Source) (int64, error) {
			status.pause()
			return s.showRows(ctx, rows)
		},
		Done: func(report query.Report) {
			if status.pause(); report.Summary != "" {
				s.tell(statementSummary(session, report))
			}
		},
	})
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }() // what it leaves is in the folder for temporary files
	if len(args) == 0 && options.File == "" && term.IsTerminal(int(os.Stdin.Fd())) {
		return runPrompt(ctx, s, session)
	}
	script, err := readScript(ctx, options.File, args)
	if err != nil {
		return err
	}
	return session.Run(ctx, script)
}

// showRows is printRows, but for people a document is shown as its text.
func (s *settings) showRows(ctx context.Context, rows data.Source) (int64, error) {
	if document, ok := rows.(query.Document); ok && s.output == "table" {
		_, err := fmt.Fprintln(stdout{}, printable(document.Text))
		return int64(document.Batch.Rows), err
	}
	return s.printRows(ctx, rows)
}

func statementSummary(session *query.Session, report query.Report) string {
	text := fmt.Sprintf("%s: %s in %s", session.Dialect(), report.Summary, spellElapsed(report.Elapsed))
	if report.Queried {
		text += ", " + diag.Size(report.Scanned) + " scanned"
	}
	return text
}

// readScript returns the argument, or the text of the file or of standard input.
func readScript(ctx context.Context, file string, args []string) (string, error) {
	if len(args) > 0 && args[0] != "-" {
		if info, err := os.Stat(args[0]); err == nil && !info.IsDir() {
			return "", diag.Usage("%s is a file, and not SQL", diag.Quote(args[0])).Try("run it with -f")
		}
		return args[0], nil
	}
	input := os.Stdin
	if file != "" && file != "-" {
		var err error
		if input, err = os.Open(file); err != nil {
			return "", diag.Usage("%w", err)
		}
		defer func() { _ = input.Close() }()
	}
	text, err := untilDone(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(input, maxScriptBytes+1)) })
	if err == nil && len(text) > maxScriptBytes {
		err = diag.Usage("a script may have at most %d MiB", maxScriptBytes>>20).In(file)
	}
	return string(text), err
}

// untilDone waits for a read that cannot be cancelled, but only until ctx is done.
func untilDone[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
