package runner

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tarn/internal/definition"
	"tarn/internal/definition/cloudformation"
	"tarn/internal/definition/datapipeline"
	"tarn/internal/definition/pipeline"
	"tarn/internal/definition/script"
	"tarn/internal/diag"
	"tarn/internal/task"
	"tarn/internal/task/activity"
	"tarn/internal/task/aws"
	"tarn/internal/task/native"
)

const largestFile = 16 << 20

// ErrNoWorkflow is the error of a file that is of no kind.
var ErrNoWorkflow = errors.New("this is no workflow that tarn knows")

// kind is a kind of workflow file.
type kind struct {
	is        func(content []byte) bool
	load      func(path string, content []byte, options definition.Options) (*definition.Definition, error)
	extension string   // that tells the kind whatever the content
	flags     []string // that only this kind takes
	// scheme starts the resources that this kind is compiled to. No other file may
	// name them, since some run commands without asking for --allow-shell.
	scheme   string
	compiled bool // so a position in its machine is none in its file
}

func kinds() []kind {
	return []kind{
		{is: script.Is, extension: ".py", load: script.Load, scheme: "tarn", compiled: true},
		{is: definition.IsMachine, load: definition.LoadMachine},
		{is: cloudformation.Is, load: cloudformation.Load, flags: []string{"--machine", "--stack-name", "--import"}},
		{is: datapipeline.Is, load: datapipeline.Load, flags: []string{"--values"}, scheme: "datapipeline", compiled: true},
		pipelineKind(),
	}
}

func pipelineKind() kind {
	return kind{is: pipeline.Is, load: pipeline.Load, scheme: "tarn", compiled: true}
}

// IsPipeline reports whether a file would be run as one.
func IsPipeline(content []byte) bool {
	i := slices.IndexFunc(kinds(), func(k kind) bool { return k.is(content) })
	return i >= 0 && kinds()[i].scheme == pipelineKind().scheme
}

// services returns those of every scheme.
func services(env task.Env) map[string]task.Service {
	env.AWS = aws.API
	return map[string]task.Service{"arn": aws.New(env), "tarn": native.New(env), "datapipeline": activity.New(env), aws.EMRResource: aws.NewEMR(env)}
}

// read tells the kind of a file from its content, and loads it.
func read(path string, options definition.Options) (*definition.Definition, kind, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, kind{}, diag.Usage("this is a folder").In(path).Try("name a file in it, or run its pipelines on their schedules with tarn serve")
	} else if err == nil && info.Size() > largestFile {
		return nil, kind{}, diag.Usage("%w, which has at most %s", ErrNoWorkflow, diag.Count(largestFile, "byte")).In(path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, kind{}, diag.Usage("%w", err)
	}
	for _, k := range kinds() {
		if k.extension != "" && k.extension == filepath.Ext(path) || k.is(content) {
			d, err := k.load(path, content, options)
			return d, k, errors.Join(k.refuseOthersFlags(path, options), err)
		}
	}
	if pipeline.IsSQLFile(path) {
		return nil, kind{}, diag.Usage("%w", ErrNoWorkflow).In(path).Try("run SQL with tarn sql -f")
	}
	return nil, kind{}, diag.Usage("%w", ErrNoWorkflow).In(path).
		Try("a pipeline has steps, a state machine StartAt and States, a template Resources, a Data Pipeline definition objects, and a script ends in .py")
}

func (k kind) refuseOthersFlags(path string, o definition.Options) error {
	given := map[string]bool{"--machine": o.Machine != "", "--stack-name": o.StackName != "", "--import": len(o.Imports) > 0, "--values": o.Values != ""}
	for _, flag := range slices.Sorted(maps.Keys(given)) {
		if given[flag] && !slices.Contains(k.flags, flag) {
			return diag.Usage("%s is not for this kind of file", flag).In(path)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
