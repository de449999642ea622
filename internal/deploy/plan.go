package deploy

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tarn/internal/awsconfig"
	"tarn/internal/definition"
	"tarn/internal/definition/graph"
	"tarn/internal/deploy/access"
	"tarn/internal/deploy/function"
	"tarn/internal/deploy/stack"
	"tarn/internal/diag"
	"tarn/internal/runner"
	"tarn/internal/task"
)

// Options are what the pipeline's file does not say.
type Options struct {
	access.Declared
	Include []string // more files and folders to ship
	Tags    map[string]string
	Memory  int // in MB

	Image                   string // with tarn in it, for Fargate
	Subnets, SecurityGroups []string
	PublicIP                bool
}

// Plan is a pipeline that has been found fit to deploy.
type Plan struct {
	*Target
	Options

	definition *definition.Definition
	nested     []graph.Step // of the pipelines that it runs
	dates      *access.Dates
	needs      *access.Needs
	files      function.Files
	entry      string // the pipeline's name among the files
}

// here is the account and region that the stack is in.
var here = access.Account{Partition: stack.Partition, Region: stack.Region, ID: stack.Account}

// Plan works out what the pipeline needs, or every reason why it cannot run on AWS. It calls AWS only if the runner's catalog is Glue.
func (t *Target) Plan(ctx context.Context, options Options, r *runner.Runner) (*Plan, error) {
	p := &Plan{Target: t, Options: options, dates: &access.Dates{}}
	open := func(file string, params map[string]string) (*definition.Definition, error) {
		d, err := load(file, definition.Options{Params: params, SpellDate: p.dates.Spell})
		if err != nil {
			return nil, err
		}
		return d, t.refuseWebhookParams(d)
	}
	var err error
	if p.definition, err = open(t.File, t.Params); err != nil {
		return nil, err
	}
	survey := access.Survey{Declared: options.Declared, Account: here, Dates: p.dates, Locations: r.Env.Locations, Catalog: r.Env.Lake.Catalog}
	survey.Open = func(file string, params map[string]string) (*definition.Definition, error) {
		d, err := open(file, params)
		if errors.Is(err, ErrNoPipeline) {
			return nil, nil
		} else if err == nil {
			p.nested = append(p.nested, d.Graph.Steps...)
		}
		return d, err
	}
	survey.Inspect = func(file string, params map[string]string) ([]task.Touch, error) { return check(ctx, r, file, params) }
	if p.needs, err = survey.Of(ctx, p.definition); err != nil {
		return nil, err
	}
	if _, err := check(ctx, r, t.File, t.Params); err != nil {
		return nil, err
	}
	paths := append([]string{t.File}, p.needs.Files...)
	for _, root := range options.Include {
		err = errors.Join(err, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				paths = append(paths, path)
			}
			return err
		}))
	}
	if err != nil {
		return nil, diag.Usage("--include: %w", err)
	}
	for _, note := range append(p.needs.Notes, p.cutShort()...) {
		r.Note(note)
	}
	p.files, p.entry, err = function.Lay(paths...)
	return p, err
}

// refuseWebhookParams keeps a webhook's URL, which is all that it takes to post there, out of the state machine.
func (t *Target) refuseWebhookParams(d *definition.Definition) error {
	for _, notice := range slices.Concat(d.Graph.OnSuccess, d.Graph.OnFailure) {
		url, _ := notice.Parameters.(object)["URL"].(string)
		for name, value := range t.Params {
			if url != "" && url == value {
				return diag.Usage("the parameter %s is a webhook's URL, which the stack would show", diag.Quote(name)).Try("notify ${env:NAME}, and set that variable")
			}
		}
	}
	return nil
}

// check does what tarn check does.
func check(ctx context.Context, r *runner.Runner, file string, params map[string]string) (all []task.Touch, _ error) {
	touches, err := r.Check(ctx, runner.Request{File: file, Options: definition.Options{Params: params, Date: time.Now()}})
	for _, touch := range touches {
		all = append(all, touch.Touch)
	}
	return all, err
}

// Policy returns the IAM policy for the pipeline's data alone, as JSON. An empty region or account stands for any.
func (p *Plan) Policy(region, account string) (policy string, notes []string) {
	for _, statement := range p.needs.Unscoped() {
		notes = append(notes, "the policy leaves out what IAM cannot limit to a resource: "+strings.Join(statement.Action, ", "))
	}
	document := access.Policy(p.needs.Policy(here)...)
	if len(document.Statement) == 0 { // which IAM would refuse
		document = access.Policy(p.writeLogs())
		notes = append(notes, "the pipeline touches no data on AWS, so the policy only lets it write its log")
	} else if sizeOf(document) > largestInline {
		notes = append(notes, "the policy is larger than IAM takes in one piece; the templates divide it")
	}
	return located(stack.JSON(document, "  "), region, account) + "\n", notes
}

func located(text, region, account string) string {
	return strings.NewReplacer(stack.Partition, awsconfig.Partition(region), stack.Region, cmp.Or(region, "*"), stack.Account, cmp.Or(account, "*")).Replace(text)
}

// Package returns the function's code.
func (p *Plan) Package() (*function.Package, error) { return function.NewPackage(p.files) }
