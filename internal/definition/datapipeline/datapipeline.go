// Package datapipeline compiles an AWS Data Pipeline definition to a state machine,
// for one scheduled time. Package activity does the machine's tasks.
package datapipeline

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"tarn/internal/definition"
	"tarn/internal/definition/graph"
	"tarn/internal/diag"
)

// Is reports whether a file is meant as a Data Pipeline definition, even if it is not well formed.
func Is(content []byte) bool {
	var top map[string]json.RawMessage
	if json.Unmarshal(content, &top) == nil {
		return top["objects"] != nil || top["pipelineObjects"] != nil
	}
	return regexp.MustCompile(`(?s)^\x{feff}?\s*\{.*"objects"\s*:\s*\[`).Match(content)
}

type compiler struct {
	file       string
	pipeline   string // its name
	options    definition.Options
	began      time.Time
	objects    []*object
	byID       map[string]*object
	parameters map[string]*parameter // by their ids, without the star
	secrets    map[string]string     // by the names of their marks
	spelled    map[string]string     // those that the file itself has in secret fields

	problems []*diag.Error
	notes    []string
	unknown  map[diag.Place]bool // the fields that could not be evaluated
	lacked   int                 // how often a parameter had no value
	lookups  int
	// scheduling is set while a schedule's fields are evaluated.
	scheduling bool
}

// Load compiles a definition. Its error has every problem, in the order of the file.
func Load(path string, content []byte, options definition.Options) (*definition.Definition, error) {
	document, err := readDocument(path, content)
	if err != nil {
		return nil, err
	}
	c := &compiler{
		file: path, pipeline: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), options: options, began: options.Date,
		byID: map[string]*object{}, parameters: map[string]*parameter{},
		secrets: map[string]string{}, spelled: map[string]string{}, unknown: map[diag.Place]bool{},
	}
	if options.Backfill {
		c.began = time.Now()
	}
	objects := cmp.Or(document.member("objects"), document.member("pipelineObjects"))
	if objects == nil || objects.kind != arrayElement {
		return nil, diag.Usage(`a Data Pipeline definition needs a list of "objects"`).At(document.at)
	}
	c.readObjects(objects)
	c.readParameters(document)
	if options.Values != "" {
		c.readValuesFile(options.Values)
	}
	c.readFlags(options.Params, string(content))
	c.findSecrets()
	c.checkParameters()

	steps, activities := c.plan()
	if len(steps) == 0 && len(c.problems) == 0 {
		c.refuse(diag.Usage("the definition has no activity").At(objects.at))
	}
	g := graph.Graph{Steps: steps}
	machine, err := g.Machine()
	if err != nil {
		c.refuse(err)
	}
	if err := diag.InOrder(c.problems); err != nil {
		return nil, err
	}
	return &definition.Definition{
		Name: c.pipeline, Machine: machine, Input: json.RawMessage("{}"), Dir: filepath.Dir(path), Notes: c.notes,
		Secrets: c.secrets, SecretParams: c.secretParams(), Timing: c.timing(activities), Graph: &g,
	}, nil
}

func (c *compiler) refuse(err error) {
	problem, ok := errors.AsType[*diag.Error](err)
	if !ok {
		problem = diag.Usage("%w", err).In(c.file)
	}
	c.problems = append(c.problems, problem)
}

func (c *compiler) note(text string) {
	if !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

// lack reports a parameter that is needed and has no value, once. A definition can be checked without it.
func (c *compiler) lack(id string, at diag.Place) {
	c.lacked++
	what, flag := "the parameter "+id+" has no value", "--param "+strings.TrimPrefix(id, "*")+"=VALUE"
	if c.options.Checking {
		c.note(what + ", so what uses it is not checked; a run needs " + flag)
	} else if !slices.ContainsFunc(c.problems, func(p *diag.Error) bool { return p.What == what }) {
		c.refuse(diag.Usage("%s", what).At(at).Try("give %s, or --values FILE", flag))
	}
}
