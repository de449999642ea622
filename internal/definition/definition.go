// Package definition is what every kind of workflow file becomes: a state machine.
package definition

import (
	"encoding/json"
	"time"

	"tarn/internal/definition/graph"
	"tarn/internal/definition/timetable"
)

// Options are what the user gives besides the file. A run keeps them, so that it resumes with the same.
type Options struct {
	Params    map[string]string `json:"params,omitempty"`
	Input     json.RawMessage   `json:"input,omitempty"`
	Date      time.Time         `json:"date"`               // the scheduled time, or the day of --date; else when the run began
	Backfill  bool              `json:"backfill,omitempty"` // Date came from --date, so bookmarks are left alone
	Activated time.Time         `json:"activated,omitzero"` // when the schedule that Date is from was first served
	Values    string            `json:"values,omitempty"`   // a Data Pipeline's file of parameter values
	Machine   string            `json:"machine,omitempty"`  // which of a template's state machines
	StackName string            `json:"stack_name,omitempty"`
	Imports   map[string]string `json:"imports,omitempty"`
	Region    string            `json:"region,omitempty"`
	Steps     []string          `json:"steps,omitempty"` // the Definition's, when the run began
	Resumed   bool              `json:"-"`               // so secret parameters, which were not kept, may be missing
	Checking  bool              `json:"-"`               // nothing will run, so a parameter with no value is only a note
	Listing   bool              `json:"-"`               // only the name, parameters and timing are wanted, so a value may be missing
	// SpellDate, if set, stands in for each ${run_date} of a pipeline, given its pattern. What is loaded so is of every day, and cannot run.
	SpellDate func(pattern string) string `json:"-"`
}

// Definition is a file that has been read and checked.
type Definition struct {
	Name    string
	Machine []byte // in Amazon States Language
	Source  string // the file whose lines and columns Machine keeps, if it was compiled with them
	Input   json.RawMessage
	Dir     string // what its relative paths are relative to
	// Nested finds a machine that a task starts by its ARN, or returns nil. It may be nil itself.
	Nested func(arn string) (*Definition, error)
	// Declared returns the properties of a resource that a template declares. It may be nil itself.
	Declared func(kind, name string) (json.RawMessage, error)
	// Secrets are never stored. The machine holds only marks for them.
	Secrets map[string]string
	// SecretParams are the keys of Options.Params that are not kept with the run.
	SecretParams []string
	Notes        []string
	// Params are the values that its parameters came to, defaults included.
	Params map[string]string
	// Defaults are the parameters as the file gives them, with "" for one that has no default.
	Defaults map[string]string
	Timing   timetable.Timing
	// Steps has a digest for each step of a pipeline that is known only by its place, and "" for the others.
	Steps []string

	// Graph is what the Machine of a pipeline or a Data Pipeline definition was compiled from.
	Graph *graph.Graph
	// Topics are the states that tell SNS how a run ended. A run can do without them.
	Topics []string
}
