package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"tarn/internal/diag"
	"tarn/internal/runner"
	"tarn/internal/schedule"
)

const serveHelp = `Run the pipelines and Data Pipeline definitions of a folder, and of the folders just
below it, on their schedules and triggers, with a web console.

Files are read again when they change, and a broken one holds up only itself. Runs
that were missed or cut short are taken up at the next start. Ctrl-C or SIGTERM
stops the server, with exit status 0.

The console needs a token, which is printed at the start unless TARN_TOKEN sets it.`

// serveFlags are what tarn serve takes.
type serveFlags struct {
	run      runFlags
	keepDays uint
	grace    time.Duration
	listen   string
}

func newServe(s *settings) *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use: "serve [DIR]", Short: "Run a folder's pipelines on their schedules, with a web console", Long: serveHelp,
		Example: "  tarn serve pipelines\n  tarn serve --mount s3://acme-lake=./lake",
		Args:    asInUse,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := f.options(s, append(args, ".")[0])
			if err != nil {
				return err
			}
			return s.serveWithConsole(command.Context(), f.listen, options)
		},
	}
	f.run.registerPermissions(command)
	command.Flags().StringVar(&f.listen, "listen", defaultListen, "the console's loopback `address`; port 0 picks a free one")
	command.Flags().UintVar(&f.keepDays, "keep-days", 90, "remove the served pipelines' runs after so many `days`; 0 keeps them")
	command.Flags().DurationVar(&f.grace, "grace", 5*time.Second, "how long runs may go on once the server is told to stop")
	return command
}

func (f *serveFlags) options(s *settings, dir string) (o schedule.Options, err error) {
	const longest = 36500
	if f.keepDays > longest {
		return o, diag.Usage("--keep-days may be at most %d", longest).Try("0 keeps runs for ever")
	}
	o = schedule.Options{Keep: time.Duration(f.keepDays) * 24 * time.Hour, Grace: f.grace, Now: time.Now}
	if o.Request, _, err = f.run.parse(s, ""); err != nil {
		return o, err
	}
	if o.Dir, err = filepath.Abs(dir); err != nil {
		return o, err
	}
	if o.Runs, err = s.runStore(); err != nil {
		return o, err
	}
	o.State, _ = s.inHome("schedules") // there is a home
	o.Log = func(pipeline, text string) {
		fmt.Fprint(os.Stderr, labelled(logLabel(pipeline), s.connections.Redact(text)))
	}
	o.WithRunner = func(pipeline string, use func(*runner.Runner) error) error {
		view := newLogView(os.Stderr, s.quiet, func() string { return logLabel(pipeline) })
		return s.withRunnerShownBy(view, use)
	}
	o.Locations, err = s.locations()
	return o, err
}

func logLabel(pipeline string) string {
	return time.Now().UTC().Format(time.RFC3339) + " " + pipeline + ": "
}
