// Package pipeline reads tarn's own workflow files.
package pipeline

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"tarn/internal/definition"
	"tarn/internal/definition/graph"
	"tarn/internal/diag"
)

var stepsKey = regexp.MustCompile(`(?m)^\x{FEFF}?(steps|schedule|trigger)\s*:|("steps"|[{,]\s*steps)\s*:\s*\[`)

// Is reports whether a file is meant as a pipeline, even one that does not parse.
func Is(content []byte) bool { return stepsKey.Match(content) }

// Load compiles a pipeline for one run, and reports every problem in it.
func Load(path string, content []byte, options definition.Options) (*definition.Definition, error) {
	var document, second yaml.Node
	documents := yaml.NewDecoder(bytes.NewReader(content))
	if err := documents.Decode(&document); err != nil || len(document.Content) == 0 {
		return nil, diag.Usage("%w", cmp.Or(err, errors.New("the file is empty"))).In(path).Try("put quotes around a value that holds ${…} inside {…} or […]")
	}
	if err := documents.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].Tag != "!!null") {
		return nil, diag.Usage("the file holds more than one YAML document").In(path).Try("remove the --- between them, or give each a file")
	}
	if len(options.Input) > 0 {
		return nil, diag.Usage("a pipeline takes no --input").In(path).Try("use --param name=value")
	}
	root, d := withoutAliases(document.Content[0]), &decoder{file: path}
	d.takeValues(root, options)
	var f file
	d.decode(root, reflect.ValueOf(&f).Elem(), key{name: "a pipeline"})
	if d.unset != nil {
		d.problems = nil // they may come of the missing values
	}
	name, timing := cmp.Or(f.Name, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), d.timing(&f, root)
	if d.unset != nil { // its steps cannot be checked until those are given
		timing.Problem = d.unsetProblem(timing)
		return &definition.Definition{Name: name, Defaults: f.Params, Timing: timing}, diag.InOrder(d.problems)
	}
	c := &compiler{decoder: d, backfill: options.Backfill, name: name}
	g := graph.Graph{Steps: c.steps(f.Steps)}
	places := c.keepPlaces(f.Steps, g.Steps, options.Steps)
	g.OnSuccess, g.OnFailure = c.notices(f.Notify)
	if len(f.Steps) == 0 && d.problems == nil {
		d.fail(at(root), diag.New("there are no steps"))
	}
	machine, err := g.Machine()
	if problem, ok := errors.AsType[*diag.Error](err); ok {
		d.problems = append(d.problems, problem)
	}
	if err := cmp.Or(diag.InOrder(d.problems), err); err != nil {
		return nil, err
	}
	return &definition.Definition{
		Name: c.name, Machine: machine, Input: []byte("{}"), Dir: filepath.Dir(path), Notes: c.notes,
		Params: d.values.params, Defaults: f.Params, Timing: timing, Steps: places, Graph: &g, Topics: c.topics,
	}, nil
}

// member returns a mapping's value for a key, or a null.
func member(mapping *yaml.Node, name string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if mapping.Kind == yaml.MappingNode && pair[0].Value == name {
			return pair[1]
		}
	}
	return &yaml.Node{Tag: "!!null", Line: mapping.Line, Column: mapping.Column}
}

var parameterName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// takeValues settles the date and the parameters, each of whose defaults may use those before it.
func (d *decoder) takeValues(root *yaml.Node, options definition.Options) {
	name := member(root, "timezone")
	zone, err := time.LoadLocation(name.Value)
	if err != nil {
		zone = time.UTC
		d.fail(at(name), diag.New("%s is not a time zone", diag.Quote(name.Value)).Try("name one such as Europe/Lisbon"))
	}
	d.values = &values{params: map[string]string{}, date: options.Date.In(zone), spellDate: options.SpellDate}
	if options.Backfill {
		d.values.date = onDay(options.Date.UTC(), time.Date(2000, 1, 1, 0, 0, 0, 0, zone))
	}
	declared := member(root, "params")
	for pair := range slices.Chunk(declared.Content, 2) {
		if declared.Kind != yaml.MappingNode {
			break
		}
		name := pair[0].Value
		value, given := options.Params[name]
		var problem *diag.Error
		switch {
		case name == runDate || !parameterName.MatchString(name):
			problem = diag.New("%s cannot be a parameter's name", diag.Quote(name)).Try("use letters, digits and _; run_date is set with --date")
		case !given && pair[1].Tag == "!!null" && options.Listing:
			d.unset = append(d.unset, name)
		case !given && pair[1].Tag == "!!null":
			problem = diag.New("the parameter %s has no default", diag.Quote(name)).Try("give --param %s=…", name)
		case !given:
			value, problem = d.values.fill(pair[1].Value)
		}
		if d.values.params[name] = value; problem != nil {
			d.fail(at(pair[0]), problem)
		}
	}
	known := slices.Sorted(maps.Keys(d.values.params))
	for _, name := range slices.Sorted(maps.Keys(options.Params)) {
		if !slices.Contains(known, name) {
			d.fail(at(declared), diag.New("a value is given for %s, which is not a parameter", diag.Quote(name)).Try("add it under params:").Suggest(name, known))
		}
	}
}
