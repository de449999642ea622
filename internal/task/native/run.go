package native

import (
	"context"

	"tarn/internal/task"
	"tarn/internal/workflow"
)

// RunOptions name a file to run as a step.
type RunOptions struct {
	File   string
	Params map[string]string
}

func (o RunOptions) open(env task.Env) (*task.Child, error) {
	return env.Open(env.Path(o.File), o.Params)
}

func checkRun(_ context.Context, env task.Env, o RunOptions) ([]task.Touch, error) {
	_, err := o.open(env)
	return []task.Touch{{Action: "run", What: o.File}}, err
}

func runFile(ctx context.Context, env task.Env, t *workflow.Task, o RunOptions) error {
	child, err := o.open(env)
	if err == nil {
		_, err = t.Nest(ctx, child.Name, child.Machine, child.Input, child.Tasks)
	}
	return err
}
