package aws

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/job/query"
	"tarn/internal/scratch"
	"tarn/internal/task/native"
	"tarn/internal/workflow"
)

// stepPlan does the work of an EMR step on this machine.
type stepPlan func(ctx context.Context, t *workflow.Task) error

// planStep reads a step's HadoopJarStep, and refuses what cannot run here.
func (c *call) planStep(config object) (stepPlan, error) {
	jar, args := path.Base(text(config, "Jar")), texts(config, "Args")
	job, isJob := native.EMRJob(text(config, "Jar"), text(config, "MainClass"), args)
	switch {
	case strings.Contains(strings.ReplaceAll(jar, "-", ""), "s3distcp"):
		return c.planDistCp(args)
	case isJob && len(list(config, "Properties")) > 0:
		return nil, needsAWS("a step with Properties")
	case isJob:
		return func(ctx context.Context, t *workflow.Task) error { return job.Run(ctx, c.env, t) }, job.Check(c.env)
	case text(config, "Jar") == "":
		return nil, diag.Usage("the step names no Jar")
	case len(args) == 0:
		return nil, diag.Usage("%s needs Args", jar)
	}
	switch path.Base(args[0]) {
	case "hive", "hive-script":
		return c.planHive(args[1:])
	case "s3-dist-cp":
		return c.planDistCp(args[1:])
	case "state-pusher-script", "state-pusher": // only feeds the debugging tool of EMR's console
		return func(context.Context, *workflow.Task) error { return nil }, nil
	}
	isScript := strings.Contains(args[0], "://")
	if !isScript && strings.Contains(args[0], "/") { // the command starts in another folder
		program, err := filepath.Abs(c.env.Path(args[0]))
		if err != nil {
			return nil, err
		}
		args[0] = program
	}
	if _, err := exec.LookPath(args[0]); err != nil && !isScript {
		return nil, needsAWS("the command " + diag.Quote(args[0]) + ", which is not installed,")
	}
	if !c.env.AllowShell {
		return nil, diag.Usage("the step runs the command %s, which was written for a throwaway machine", diag.Quote(args[0])).
			Try("give --allow-shell to run it on this one, or --compute aws")
	}
	return func(ctx context.Context, t *workflow.Task) error { return c.runCommand(ctx, t, args, isScript) }, nil
}

// runCommand gives the command an empty folder to work in, as EMR does.
func (c *call) runCommand(ctx context.Context, t *workflow.Task, args []string, isScript bool) error {
	dir, err := scratch.New("step")
	if err != nil {
		return err
	}
	defer dir.Remove()
	if isScript {
		script, err := c.readScript(ctx, args[0])
		if err != nil {
			return err
		}
		file := filepath.Join(dir.Path(), path.Base(args[0]))
		if err := os.WriteFile(file, script, 0o700); err != nil {
			return err
		}
		// A shell also runs a script that has no #! line.
		args = append([]string{"/bin/sh", "-c", `"$0" "$@"`, file}, args[1:]...)
	}
	return native.Shell(ctx, c.env, t, native.ShellOptions{Args: args, Dir: dir.Path()})
}

type option struct{ name, value string }

// optionsOf reads -name value, --name value and --name=value. Switches have no value.
func optionsOf(command string, args []string, switches, valued []string) (options []option, _ error) {
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		switch {
		case !strings.HasPrefix(args[i], "-") || !slices.Contains(switches, name) && !slices.Contains(valued, name):
			return nil, needsAWS(command + " with " + diag.Quote(args[i]))
		case joined || slices.Contains(switches, name):
		case i+1 == len(args):
			return nil, diag.Usage("%s of %s needs a value", args[i], command)
		default:
			i++
			value = args[i]
		}
		options = append(options, option{name, value})
	}
	return options, nil
}

func (c *call) planHive(args []string) (stepPlan, error) {
	options, err := optionsOf("hive", args,
		[]string{"run-hive-script", "args", "S", "silent", "v", "verbose"},
		[]string{"f", "e", "d", "define", "hivevar", "hiveconf", "database", "base-path", "hive-versions"})
	if err != nil {
		return nil, err
	}
	sql := native.SQLOptions{Options: query.Options{Dialect: "hive", Hivevar: map[string]string{}, Hiveconf: map[string]string{}}}
	for _, o := range options {
		name, value, _ := strings.Cut(o.value, "=")
		switch o.name {
		case "f":
			sql.File = o.value
		case "e":
			sql.Query = o.value
		case "database":
			sql.Database = o.value
		case "hiveconf":
			sql.Hiveconf[name] = value
		case "d", "define", "hivevar":
			sql.Hivevar[name] = value
		}
	}
	if (sql.File == "") == (sql.Query == "") {
		return nil, diag.Usage("a Hive step needs either -f FILE or -e SQL")
	}
	return func(ctx context.Context, t *workflow.Task) error {
		if sql.File != "" {
			script, err := c.readScript(ctx, sql.File)
			if sql.Query = string(script); err != nil || sql.Query == "" {
				return err
			}
		}
		return native.SQL(ctx, c.env, t, sql)
	}, nil
}
