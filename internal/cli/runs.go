package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tarn/internal/diag"
	"tarn/internal/runner"
	"tarn/internal/workflow/runs"
)

const resumeHelp = `Go on with a run that failed or was stopped.

Its file is read again, so it may have been mended; its parameters, date and other
options stay the same. Steps that succeeded are skipped, and nothing is loaded twice.
With --from-step, that step and all after it run anew, and do load again.`

func newRuns(s *settings) *cobra.Command {
	return group(&cobra.Command{
		Use: "runs", Short: "List, show, resume and cancel runs",
		Long:    "List, show, resume and cancel the runs of tarn run. In place of an ID, last means the newest run.",
		Example: "  tarn runs ls\n  tarn runs logs last transform\n  tarn runs resume last",
	},
		&cobra.Command{Use: "ls", Short: "List the runs, newest first", Args: asInUse, RunE: s.listRuns},
		&cobra.Command{Use: "show ID", Short: "Show a run and its steps", Args: asInUse, RunE: s.onRun(s.showRun)},
		&cobra.Command{Use: "logs ID [STEP]", Short: "Show what a run's steps said", Args: asInUse, RunE: s.onRun(s.showLogs)},
		newResume(s),
		&cobra.Command{Use: "cancel ID", Short: "Stop a run, and remove the clusters that it made", Args: asInUse, RunE: s.onRun(s.cancelRun)},
	)
}

// foundRun is the run that a command's first argument names.
type foundRun struct {
	runs.Run
	store runs.Store
	args  []string // the others
}

func (s *settings) onRun(do func(*cobra.Command, foundRun) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		store, err := s.runStore()
		if err != nil {
			return err
		}
		id := args[0]
		if id == "last" {
			if list, _ := store.List(); len(list) > 0 {
				id = list[0].ID
			}
		}
		run, err := store.Get(id)
		if err != nil {
			return err
		}
		return do(command, foundRun{run, store, args[1:]})
	}
}

func spellMoment(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

func secondsBetween(start, end time.Time) any {
	if end.IsZero() {
		return nil
	}
	return seconds(end.Sub(start))
}

// runRecord has the output or the error in JSON, and always the same columns otherwise.
func (s *settings) runRecord(run runs.Run) []member {
	request, _ := runner.RequestOf(run) // only its date is shown
	record := []member{
		{"run_id", run.ID}, {"status", run.End.Status}, {"name", run.Name}, {"date", request.Date.Format(time.DateOnly)},
		{"started", spellMoment(run.Started)}, {"seconds", secondsBetween(run.Started, run.End.Time)},
	}
	output, failure := member{"output", run.End.Data}, []member{{"error", run.End.Error}, {"cause", run.End.Text}}
	switch {
	case s.output == "table":
		return append(record, failure[0])
	case s.output == "csv":
		return append(append(record, output), failure...)
	case run.End.Status == runs.Succeeded:
		return append(record, output)
	case run.End.Status == runs.Failed:
		return append(record, orNull(failure[0]), orNull(failure[1]))
	}
	return record
}

func (s *settings) listRuns(command *cobra.Command, _ []string) error {
	store, err := s.runStore()
	if err != nil {
		return err
	}
	list, unreadable := store.List()
	if unreadable != nil {
		s.note(unreadable.Error())
	}
	var records [][]member
	for _, run := range list {
		if records = append(records, s.runRecord(run)); run.End.Error == runs.Killed {
			for _, note := range runner.LeftBehind(store, run.ID) {
				s.note(note)
			}
		}
	}
	return s.printRecords(command.Context(), s.runRecord(runs.Run{}), s.blanked(records...))
}

func stepRecord(step *runs.Step) []member {
	return []member{
		{"step", step.Name}, {"type", step.Type}, {"status", step.Status}, {"attempts", step.Attempts},
		{"started", spellMoment(step.Started)}, {"seconds", secondsBetween(step.Started, step.Ended)},
		{"rows", step.Rows}, {"bytes", step.Bytes}, orNull(member{"error", step.Error}), orNull(member{"cause", step.Cause}),
	}
}

// showRun prints a row for each step. For people, it says above those how the run stands.
func (s *settings) showRun(command *cobra.Command, run foundRun) error {
	story, err := run.store.Story(run.Run, func(runs.Line) {})
	if err != nil {
		return err
	}
	var records [][]member
	for _, step := range story.Steps {
		records = append(records, stepRecord(step))
	}
	if s.output == "table" {
		outcome := strings.TrimSuffix(run.End.Status+": "+cmp.Or(runs.FailureText(run.End.Error, run.End.Text), string(run.End.Data)), ": ")
		if _, err := fmt.Fprint(stdout{}, printable(fmt.Sprintf("run %s of %s\n%s\n\n", run.ID, run.File, outcome))); err != nil {
			return err
		}
	}
	return s.printRecords(command.Context(), stepRecord(&runs.Step{}), s.blanked(records...))
}

func (s *settings) showLogs(command *cobra.Command, run foundRun) error {
	var records [][]member
	var text strings.Builder
	_, err := run.store.Story(run.Run, func(line runs.Line) {
		if len(run.args) == 0 || line.Within(run.args[0]) {
			records = append(records, []member{{"time", spellMoment(line.Time)}, {"step", line.Step}, {"text", line.Text}})
			text.WriteString(labelled(fmt.Sprint(spellMoment(line.Time), "  ", line.Step, ": "), line.Text))
		}
	})
	switch {
	case err != nil:
	case len(run.args) > 0 && records == nil:
		err = diag.Usage("the run has no step %s", diag.Quote(run.args[0])).Try("tarn runs show %s lists them", run.ID)
	case s.output == "table":
		_, err = fmt.Fprint(stdout{}, text.String())
	default:
		err = s.printRecords(command.Context(), []member{{"time", ""}, {"step", ""}, {"text", ""}}, records)
	}
	return err
}

// adopt takes on a run's own folder and settings, and returns its request.
func (s *settings) adopt(command *cobra.Command, run foundRun) (runner.Request, error) {
	request, err := runner.RequestOf(run.Run)
	if err != nil {
		return request, err
	}
	if err := os.Chdir(request.WorkDir); err != nil {
		return request, diag.New("the run's working folder is gone: %w", err).Try("make it again")
	}
	if len(request.Mounts) > 0 {
		s.mounts = request.Mounts
	}
	mounts := slices.Clone(s.mounts)
	err = s.load(command.Flags()) // for the connections of that folder
	s.home, s.mounts, s.allowAWS, s.catalogKind = filepath.Dir(run.store.Dir), mounts, s.allowAWS || request.AllowAWS, request.Catalog
	s.connections.Mounted = len(s.mounts) > 0 && !s.allowAWS
	return request, err
}

func newResume(s *settings) *cobra.Command {
	var from, input string
	var params []string
	var allowShell bool
	command := &cobra.Command{
		Use: "resume ID", Short: "Go on with a run that failed or was stopped", Long: resumeHelp, Args: asInUse,
		RunE: s.onRun(func(command *cobra.Command, run foundRun) error {
			values, paramsErr := namedValues("--param", params)
			given, inputErr := readInput(input)
			request, err := s.adopt(command, run)
			if err := errors.Join(paramsErr, inputErr, err); err != nil {
				return err
			}
			if err := request.GiveAgain(values, given); err != nil {
				return err
			}
			request.AllowShell = request.AllowShell || allowShell
			ctx := command.Context()
			return s.runAndReport(ctx, func(r *runner.Runner) (runs.Run, error) { return r.Resume(ctx, run.ID, request, from) })
		}),
	}
	command.Flags().StringVar(&from, "from-step", "", "run this `step` and those after it again, even if they succeeded")
	command.Flags().StringArrayVar(&params, "param", nil, "give a secret parameter again, as `name=value`, since runs keep none")
	command.Flags().StringVar(&input, "input", "", "give an input that holds a secret again, as `JSON` or @file")
	allowShellFlag(command, &allowShell)
	return command
}

func (s *settings) cancelRun(command *cobra.Command, run foundRun) error {
	request, err := s.adopt(command, run)
	if err != nil {
		return err
	}
	err = s.withRunner(func(r *runner.Runner) (err error) {
		run.Run, err = r.Cancel(command.Context(), run.ID, request)
		return err
	})
	if err != nil {
		return err
	}
	record := s.runRecord(run.Run)
	return s.printRecords(command.Context(), record, s.blanked(record))
}
