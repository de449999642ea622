// Package cli is tarn's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	_ "tarn/internal/cli/collector" // see there
	"tarn/internal/diag"
	_ "tarn/internal/duck/notpc" // see there
)

// The exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Main runs the command that the process was started with, and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait for the clearing up
	// A closed pipe must fail the write, and not end the process before it has cleared up.
	signal.Ignore(syscall.SIGPIPE)

	var started bool
	s := &settings{}
	defer s.close()
	root := newRoot(s, &started)
	root.SetArgs(withComments(os.Args[1:]))
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, syscall.EPIPE) && errors.Is(err, errStdout):
		return exitFailed // as after `| head`, where a message would only be noise
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "tarn: interrupted")
		return exitInterrupted
	case !started:
		fmt.Fprintf(os.Stderr, "tarn: %s\nRun '%s --help' for usage.\n", printable(err.Error()), command.CommandPath())
		return exitUsage
	}
	fmt.Fprintln(os.Stderr, "tarn:", printable(s.connections.Redact(err.Error())))
	if diag.IsUsage(err) {
		return exitUsage
	}
	return exitFailed
}

// newRoot returns the command tree. It sets started once the arguments have been accepted.
func newRoot(s *settings, started *bool) *cobra.Command {
	root := &cobra.Command{
		Use:   "tarn",
		Short: "Batch ETL for S3 data lakes",
		Long: `tarn is batch ETL for S3 data lakes. Every value arrives unchanged, or the run
fails and says where.

Results go to standard output; progress and notes go to standard error.
Exit status: 0 done, 1 failed, 2 wrong usage, 130 interrupted.

The global flags may also be set as TARN_OUTPUT, TARN_MOUNT and so on, or in
tarn.yaml in the working folder.`,
		Example:       "  tarn copy trips.csv trips.parquet\n  tarn copy s3://lake/csv/trips s3://lake/parquet/trips --partition-by vendor_id",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			*started = true
			return s.load(command.Flags())
		},
	}
	root.SetVersionTemplate("tarn {{.Version}}\n")
	root.SetFlagErrorFunc(suggestFlag)
	s.register(root)
	root.AddCommand(newCopy(s), newCrawl(s), newSQL(s), newRun(s), newCheck(s), newRuns(s), newServe(s), newDeploy(s), newDestroy(s), newFunction(s),
		newCatalog(s), newConns(s), newBookmarks(s), newVersion())
	return root
}

var errStdout = errors.New("writing to standard output")

// stdout marks its errors, to tell a reader that left from a connection that broke.
type stdout struct{}

func (stdout) Write(b []byte) (int, error) {
	n, err := os.Stdout.Write(b)
	if err != nil {
		err = fmt.Errorf("%w: %w", errStdout, err)
	}
	return n, err
}
