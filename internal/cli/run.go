package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tarn/internal/deploy"
	"tarn/internal/diag"
	"tarn/internal/runner"
	"tarn/internal/task"
	"tarn/internal/workflow/runs"
	"tarn/internal/workflow/tree"
)

const runHelp = `Run a pipeline, a Step Functions state machine, a CloudFormation or SAM template
that holds one, a Data Pipeline definition, or a Glue job or PySpark script. The kind
is told from the content.

Every task is checked before any runs. The run is recorded under $TARN_HOME, where
tarn runs can show, resume and cancel it.

Compute (EMR, Glue, Athena) runs on this machine unless --compute aws is given. Data
services are called for real, or through a mount or a connection of the same name.
For a pipeline, --compute aws starts and follows what tarn deploy has put on AWS.`

// runFlags are what tarn run and tarn check take.
type runFlags struct {
	request         runner.Request
	params, imports []string
	input, date     string
	compute         string
}

func (f *runFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.params, "param", nil, "set a parameter, as `name=value`; repeatable")
	flags.StringVar(&f.input, "input", "", "a state machine's input, as `JSON` or @file")
	flags.StringVar(&f.date, "date", "", "backfill a `day`, as 2030-01-31, or each day of FROM..TO in order")
	f.registerPermissions(command)
	flags.StringVar(&f.request.Mock, "mock", "", "take tasks' results from a mock `file` of Step Functions Local")
	flags.StringVar(&f.request.TestCase, "test-case", "", "the mock file's test case, by `name`, if it has several")
	flags.StringVar(&f.request.Values, "values", "", "a Data Pipeline's `file` of parameter values")
	flags.StringVar(&f.request.Machine, "machine", "", "a template's state machine, by `name`, if it has several")
	flags.StringVar(&f.request.StackName, "stack-name", "", "the `pattern` of the names of a template's stack and its siblings; or a deployed pipeline's stack")
	flags.StringArrayVar(&f.imports, "import", nil, "a value that a template imports, as `NAME=VALUE`; repeatable")
}

func (f *runFlags) registerPermissions(command *cobra.Command) {
	command.Flags().StringVar(&f.compute, "compute", "local", "where EMR, Glue and Athena tasks, or a deployed pipeline, run: local or aws")
	complete(command, "compute", "local", "aws")
	allowShellFlag(command, &f.request.AllowShell)
}

func allowShellFlag(command *cobra.Command, allow *bool) {
	command.Flags().BoolVar(allow, "allow-shell", false, "run the shell commands of definitions that were written for AWS")
}

// parse returns the request for the first day, and the last day.
func (f *runFlags) parse(s *settings, file string) (runner.Request, time.Time, error) {
	r := f.request
	r.File, r.OnAWS, r.Mounts, r.AllowAWS, r.Catalog = file, f.compute == "aws", s.mounts, s.allowAWS, s.catalogKind
	r.Region = s.region()
	var problems [5]error
	var last time.Time
	r.Params, problems[0] = namedValues("--param", f.params)
	r.Imports, problems[1] = namedValues("--import", f.imports)
	r.Input, problems[2] = readInput(f.input)
	r.Date, last, problems[3] = parseDays(f.date)
	r.WorkDir, problems[4] = os.Getwd()
	r.Backfill = f.date != ""
	switch {
	case !r.OnAWS && f.compute != "local":
		return r, last, diag.Usage("--compute %s is not supported", diag.Quote(f.compute)).Try("use local or aws")
	case r.TestCase != "" && r.Mock == "":
		return r, last, diag.Usage("--test-case needs --mock")
	}
	return r, last, errors.Join(problems[:]...)
}

func readInput(text string) (json.RawMessage, error) {
	if text == "" {
		return nil, nil
	}
	content, source := []byte(text), "--input"
	if path, isFile := strings.CutPrefix(text, "@"); isFile {
		var err error
		if content, err = os.ReadFile(path); err != nil {
			return nil, diag.Usage("--input: %w", err)
		}
		source = path
	}
	value, err := tree.Parse(bytes.TrimPrefix(content, []byte("\ufeff")))
	if problem, ok := errors.AsType[*diag.Error](err); ok {
		return nil, problem.In(source)
	}
	return tree.JSON(value), nil
}

func parseDays(text string) (first, last time.Time, err error) {
	if text == "" {
		now := time.Now().UTC()
		return now, now, nil
	}
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		to = from
	}
	first, firstErr := time.Parse(time.DateOnly, from)
	last, lastErr := time.Parse(time.DateOnly, to)
	if firstErr != nil || lastErr != nil || last.Before(first) {
		err = diag.Usage("--date %s is no day or range of days", diag.Quote(text)).Try("write 2030-01-31 or 2030-01-01..2030-01-31")
	}
	return first, last, err
}

func newRun(s *settings) *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use: "run FILE", Short: "Run a pipeline, state machine, template, Data Pipeline definition or Glue script", Long: runHelp,
		Example: "  tarn run orders.yaml --date 2030-01-01..2030-01-31\n  tarn run etl.asl.json --input @input.json --mount s3://lake=./lake",
		Args:    asInUse,
		RunE: func(command *cobra.Command, args []string) error {
			request, last, err := flags.parse(s, args[0])
			for ; err == nil && !request.Date.After(last); request.Date = request.Date.AddDate(0, 0, 1) {
				if request.OnAWS && deploy.RunsAsStack(request.File, request.Params) {
					err = s.runDeployed(command.Context(), request)
				} else {
					err = s.runAndReport(command.Context(), func(r *runner.Runner) (runs.Run, error) { return r.Run(command.Context(), request) })
				}
				if err != nil && request.Date.Before(last) && !diag.IsUsage(err) {
					day, next := request.Date.Format(time.DateOnly), request.Date.AddDate(0, 0, 1).Format(time.DateOnly)
					err = fmt.Errorf("%w\nthe backfill stopped at %s; run the later days with --date %s..%s", err, day, next, last.Format(time.DateOnly))
				}
			}
			return err
		},
	}
	flags.register(command)
	return command
}

func (s *settings) runStore() (runs.Store, error) {
	dir, err := s.inHome("runs")
	return runs.Store{Dir: dir}, err
}

// withRunner shows what a runner does on standard error.
func (s *settings) withRunner(use func(*runner.Runner) error) error {
	view := newRunView(os.Stderr, s.quiet)
	if s.output == "table" {
		view.printed = stdout{}
	}
	return s.withRunnerShownBy(view, use)
}

func (s *settings) withRunnerShownBy(view *runView, use func(*runner.Runner) error) error {
	defer view.close()
	store, err := s.runStore()
	if err != nil {
		return err
	}
	locations, err := s.locations()
	if err != nil {
		return err
	}
	crawls, _ := s.inHome("crawls") // there is a home
	jobs, _ := s.inHome("jobs")
	env := task.Env{Locations: locations, Lake: s.lake(locations, s.newStatus(false)), Engine: s.engine(), Crawls: crawls, Jobs: jobs, Bookmarked: s.rememberBookmark}
	defer env.Engine.Close()
	return use(&runner.Runner{Store: store, Env: env, Note: view.note, Observe: view.observe})
}

// runAndReport prints how a run ended, and returns an error if it failed.
func (s *settings) runAndReport(ctx context.Context, start func(*runner.Runner) (runs.Run, error)) error {
	var run runs.Run
	err := s.withRunner(func(r *runner.Runner) (err error) {
		run, err = start(r)
		return err
	})
	if err != nil {
		return err
	}
	return s.report(ctx, run, s.caughtBefore(run)+"\nto go on from there: tarn runs resume "+run.ID)
}

// caughtBefore is a line about the error that led a run to a Fail state, unless the run's own cause tells it.
func (s *settings) caughtBefore(run runs.Run) string {
	store, err := s.runStore()
	if err != nil || run.End.Status != runs.Failed {
		return ""
	}
	story, err := store.Story(run, func(runs.Line) {})
	if err != nil { // the run's own failure is the one to tell
		return ""
	}
	step := story.Caught()
	if step == nil || step.Cause != "" && strings.Contains(runs.FailureText(run.End.Error, run.End.Text), step.Cause) {
		return ""
	}
	return strings.TrimSuffix("\nbefore that, "+step.Name+" failed: "+runs.FailureText(step.Error, step.Cause), ": ")
}

func (s *settings) report(ctx context.Context, run runs.Run, advice string) (err error) {
	if s.output != "table" {
		record := s.runRecord(run)
		err = s.printRecords(context.WithoutCancel(ctx), record, [][]member{record})
		s.hasHeader = true // a backfill reports a run for each day
	} else if output := string(run.End.Data); run.End.Status == runs.Succeeded && output != "{}" {
		_, err = fmt.Fprintln(stdout{}, output)
	}
	if err != nil || run.End.Status == runs.Succeeded {
		return err
	}
	return errors.New(cmp.Or(runs.FailureText(run.End.Error, run.End.Text), "the run failed") + advice)
}
