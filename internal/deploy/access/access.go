// Package access works out what a pipeline touches on AWS, and the IAM policy that allows that and no more.
//
// It reads the steps and their SQL, and calls no service. A table's files are known from the
// statement, copy or crawl that makes it, from the user, or from a catalog that the caller supplies.
package access

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/definition"
	"tarn/internal/diag"
	"tarn/internal/location"
	"tarn/internal/task"
)

// Declared is what the user says of the data, where the pipeline does not.
type Declared struct {
	Read, Write []string          // locations
	Tables      map[string]string // the location of each db.table
	Keys        []string          // the ARNs of KMS keys
}

// Survey is what a pipeline is read with.
type Survey struct {
	Declared
	Account   Account
	Dates     *Dates // that the pipeline was loaded with
	Locations *location.Resolver
	// Catalog opens the one that knows the tables that the pipeline does not make.
	Catalog func(context.Context) (catalog.Catalog, error)
	// Open loads the pipeline that a run step names, or returns nil for a file of another kind.
	Open func(path string, params map[string]string) (*definition.Definition, error)
	// Inspect says what a script would touch.
	Inspect func(path string, arguments map[string]string) ([]task.Touch, error)
}

// Account is the parts of an ARN that say whose a resource is. Each may be a pattern.
type Account struct{ Partition, Region, ID string }

// ARN names a resource of the account.
func (a Account) ARN(service, resource string) string {
	return "arn:" + a.Partition + ":" + service + ":" + a.Region + ":" + a.ID + ":" + resource
}

// Needs are what a pipeline must have where it runs.
type Needs struct {
	Files       []string          // of this machine, which its steps name
	Connections map[string]string // their URLs, which hold no secret
	Variables   []string          // that hold the URLs of webhooks
	Notes       []string

	grants   grants
	unscoped []Statement
}

// Policy allows what the pipeline does, as far as IAM can limit that to named resources.
func (n *Needs) Policy(a Account) []Statement { return n.grants.statements(a) }

// Unscoped allows the rest.
func (n *Needs) Unscoped() []Statement { return n.unscoped }

// finder gathers the needs of one pipeline, and of those that it runs.
type finder struct {
	Survey
	*Needs
	tables
	step     step     // that is being read
	within   []string // the files of the run steps that it is in
	problems []error
}

// step is where a need comes from.
type step struct {
	name string
	at   diag.Place
	dir  string // that its paths are relative to
}

// Of returns the needs of a pipeline, or every reason why it cannot run on AWS.
func (s Survey) Of(ctx context.Context, d *definition.Definition) (*Needs, error) {
	f := &finder{Survey: s, Needs: &Needs{Connections: map[string]string{}, grants: grants{}}, tables: newTables()}
	for _, name := range slices.Sorted(maps.Keys(s.Tables)) {
		table, err := location.CatalogTable("catalog:" + name)
		if f.fail(err); err == nil {
			f.place(*table, home{location: s.Tables[name]})
		}
	}
	for _, text := range s.Read {
		f.location(text, reading)
	}
	for _, text := range s.Write {
		f.location(text, writing)
	}
	for _, key := range s.Keys {
		if !regexp.MustCompile(`^arn:[\w-]+:kms:[\w-]+:\d{12}:key/[\w-]+$`).MatchString(key) { // IAM does not go by an alias
			f.fail(diag.New("--kms-key %s is not the ARN of a key", diag.Quote(key)).Try("write it as arn:aws:kms:REGION:ACCOUNT:key/ID"))
		}
		f.grants.add(useKeys, key)
	}
	f.pipeline(d)
	f.findTables(ctx)
	f.Files, f.Variables = sorted(f.Files), sorted(f.Variables)
	return f.Needs, errors.Join(f.problems...)
}

func sorted(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

func (f *finder) fail(err error) {
	if err == nil {
		return
	}
	if text := f.Dates.Shown(err.Error()); f.step.name == "" {
		err = diag.Usage("%s", text)
	} else {
		err = diag.Usage("step %s: %s", diag.Quote(f.step.name), text).At(f.step.at)
	}
	if !slices.ContainsFunc(f.problems, func(other error) bool { return other.Error() == err.Error() }) {
		f.problems = append(f.problems, err)
	}
}

// exact returns the pattern for one name, of any day. It refuses a name by which IAM would allow others too.
func (f *finder) exact(name string) string {
	if strings.ContainsAny(name, "*?") || strings.Contains(name, "${") {
		f.fail(diag.New("%s cannot be named in a policy, where *, ? and ${ stand for other text", diag.Quote(name)).Try("write the one name in full"))
	}
	return f.Dates.wild(name)
}

func (f *finder) note(text string) {
	if text = "step " + diag.Quote(f.step.name) + ": " + f.Dates.Shown(text); !slices.Contains(f.Notes, text) {
		f.Notes = append(f.Notes, text)
	}
}

// opaque is for a step that only its run would show the needs of.
func (f *finder) opaque(what string) {
	if len(f.Read)+len(f.Write) == 0 {
		f.fail(diag.New("tarn cannot tell what %s touches", what).Try("name that with --read and --write, each a location such as s3://bucket/folder or catalog:db.table"))
	}
}
