package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"tarn/internal/runner"
)

const checkHelp = `Validate a workflow without running any of it. Every problem is reported, and the
exit status is 2 if there is one.

Each row is something that a step would read, write or start, and says whether that
is local or real. Give the options that tarn run would get, since they decide that.`

func newCheck(s *settings) *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use: "check FILE", Short: "Validate a workflow, and say what it would touch", Long: checkHelp,
		Example: "  tarn check orders.yaml --mount s3://lake=./lake",
		Args:    asInUse,
		RunE: func(command *cobra.Command, args []string) error {
			request, _, err := flags.parse(s, args[0])
			if err != nil {
				return err
			}
			return s.withRunner(func(r *runner.Runner) error {
				touches, problems := r.Check(command.Context(), request)
				var records [][]member
				for _, touch := range touches {
					where := "local"
					if touch.Real {
						where = "real"
					}
					records = append(records, []member{{"step", touch.Step}, {"action", touch.Action}, {"where", where}, {"what", touch.What}})
				}
				if len(records) > 0 {
					return errors.Join(problems, s.printRecords(command.Context(), records[0], records))
				}
				if problems == nil {
					r.Note(args[0] + " is valid, and touches nothing")
				}
				return problems
			})
		},
	}
	flags.register(command)
	return command
}
