package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"tarn/internal/deploy"
)

const destroyHelp = `Remove the stack that tarn deploy made for a pipeline, with its logs and its code.
Data, tables and bookmarks stay. Give the same --param or --stack-name as to deploy.`

func newDestroy(s *settings) *cobra.Command {
	var flags stackFlags
	command := &cobra.Command{
		Use: "destroy FILE", Short: "Remove what deploy made, and never data", Long: destroyHelp,
		Example: "  tarn destroy orders.yaml --param env=uat",
		Args:    asInUse,
		RunE: func(command *cobra.Command, args []string) error {
			target, err := flags.target(s, args[0])
			if err != nil {
				return err
			}
			cloud, err := s.cloud()
			if err != nil {
				return err
			}
			outcome, err := cloud.Destroy(command.Context(), target, flags.review(command.Context(), s, target))
			if errors.Is(err, deploy.ErrNotDeployed) {
				s.note(err.Error() + " in this account and region, so nothing was removed")
				return nil
			} else if err == nil {
				s.tellOutcome(target, outcome)
			}
			return err
		},
	}
	flags.register(command)
	return command
}
