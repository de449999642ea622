package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"tarn/internal/deploy"
	"tarn/internal/deploy/function"
	"tarn/internal/diag"
	"tarn/internal/runner"
)

// runDeployed starts a pipeline on AWS, and follows it.
func (s *settings) runDeployed(ctx context.Context, request runner.Request) error {
	if request.Mock+request.Values+request.Machine != "" || request.Input != nil || len(request.Imports) > 0 {
		return diag.Usage("a deployed pipeline takes only --param, --stack-name and --date")
	}
	target, err := s.target(request.File, request.Params, request.StackName)
	if err != nil {
		return err
	}
	cloud, err := s.cloud()
	if err != nil {
		return err
	}
	var start function.Start
	if request.Backfill {
		start.Date = request.Date.Format(time.DateOnly)
	}
	view := newRunView(os.Stderr, s.quiet)
	cloud.Tell = view.tell
	run, err := cloud.Run(ctx, target, start, view.observe)
	if view.close(); errors.Is(err, deploy.ErrNotDeployed) {
		return diag.New("%w", err).In(request.File).Try("run tarn deploy with the same --param, or leave out --compute aws")
	} else if err != nil {
		return err
	}
	if run.Request, err = json.Marshal(request); err != nil {
		return err
	}
	return s.report(ctx, run, "")
}

// newFunction is what a stack runs. People have no use for it.
func newFunction(s *settings) *cobra.Command {
	return &cobra.Command{
		Use: function.Command + " [PACKAGE]", Short: "Do the steps of a deployed pipeline, on Lambda or Fargate", Hidden: true, Args: asInUse,
		RunE: func(command *cobra.Command, args []string) error {
			cloud, err := s.cloud()
			if err != nil {
				return err
			}
			variables := s.connections.Variables
			handler := function.Handler{Runs: variables[function.RunsVariable], Region: s.region(), AWS: cloud.API, WithRunner: s.withRunner}
			if api := variables["AWS_LAMBDA_RUNTIME_API"]; api != "" && len(args) == 1 {
				handler.Root = args[0]
				return handler.Serve(command.Context(), api)
			}
			return handler.Once(command.Context(), cloud.Stores, variables)
		},
	}
}
