package workflow

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/workflow/tree"
)

const (
	largestDefinition = 16 << 20
	longestName       = 80
)

// Parse reads a state machine in JSON or YAML. Its error joins every problem, in the order of the file.
func Parse(file string, text []byte) (*Machine, error) {
	if len(text) > largestDefinition {
		return nil, diag.Usage("a state machine may have at most %s", diag.Count(largestDefinition, "byte")).In(file)
	}
	document, err := tree.ParseDocument(text)
	if e, ok := errors.AsType[*diag.Error](err); ok {
		return nil, e.In(file)
	}
	p := &parser{file: file, machine: &Machine{states: map[string]*state{}}}
	outside := &fields{parser: p, object: &tree.Object{}}
	outside.within("", "a state machine", document, func(f *fields) {
		if f.usesJSONata() {
			return
		}
		f.text("Version")
		p.compiled = strings.HasPrefix(member(f.object, "StartAt"), HelperMark)
		p.machine.timeout = seconds(f.number("TimeoutSeconds", atLeast(0), 0))
		p.machine.root = f.branch()
	})
	p.checkVariables()
	if len(p.problems) > 0 {
		return nil, diag.InOrder(p.problems)
	}
	return p.machine, nil
}

type parser struct {
	file        string
	compiled    bool // from a graph, whose steps' names may be longer than AWS allows
	machine     *Machine
	level       *level
	assignments []assignment
	problems    []*diag.Error
}

// level is the branch that is being read.
type level struct {
	outer     *level
	states    map[string]*state
	leads     map[string][]*state // by the name of the state that they follow
	variables map[string]bool
	ends      bool
	uncertain bool // a problem hides where some state leads
}

type assignment struct {
	level       *level
	state, name string
	at          tree.Position
}

// advice adds what to do to a problem that has been reported.
type advice struct{ problem *diag.Error }

func (a advice) try(format string, args ...any) advice { return advice{a.problem.Try(format, args...)} }

func (a advice) suggest(wrong string, names []string) { _ = a.problem.Suggest(wrong, names) }

func (p *parser) report(at tree.Position, state, format string, args ...any) advice {
	problem := diag.Usage(format, args...).At(at.In(p.file))
	if state != "" {
		problem.What = "state " + diag.Quote(state) + ": " + problem.What
	}
	p.problems = append(p.problems, problem)
	return advice{problem}
}

// skip leaves the fields that were not read unreported.
func (f *fields) skip() {
	for _, m := range f.object.Members {
		f.get(m.Key)
	}
	if f.level != nil {
		f.level.uncertain = true
	}
}

func (f *fields) usesJSONata() bool {
	if f.word("QueryLanguage", "JSONPath", "JSONata") != "JSONata" {
		return false
	}
	f.problem("QueryLanguage", "JSONata is not supported").try("use JSONPath")
	f.skip()
	return true
}

func (f *fields) branch() *branch {
	f.require("StartAt", "States")
	l := &level{outer: f.level, states: map[string]*state{}, leads: map[string][]*state{}, variables: map[string]bool{}}
	f.level = l
	defer func() { f.level = l.outer }()
	states, ok := typed[*tree.Object](f, "States", "an object")
	if !ok {
		f.get("StartAt")
		return nil
	}
	for _, m := range states.Members {
		if f.machine.Has(m.Key) {
			f.report(m.At, "", "there is another state named %s", diag.Quote(m.Key))
		} else if m.Key == "" || len([]rune(m.Key)) > longestName && !f.compiled {
			f.report(m.At, "", "a state's name must have 1 to %d characters", longestName)
		}
		l.states[m.Key] = &state{name: m.Key}
		f.machine.states[m.Key] = l.states[m.Key]
	}
	b := &branch{start: f.target("StartAt")}
	for _, m := range states.Members {
		holder := &fields{parser: f.parser, object: &tree.Object{At: m.At}, state: m.Key}
		holder.within("", "a state", m.Value, l.states[m.Key].read)
	}
	if b.start != nil && !l.uncertain {
		f.checkFlow(b.start, states)
	}
	return b
}

// target reads the name of a state of the same branch.
func (f *fields) target(key string) *state {
	name, given := f.text(key)
	target := f.level.states[name]
	if target != nil {
		f.level.leads[f.state] = append(f.level.leads[f.state], target)
	} else if given {
		f.level.uncertain = true
		f.problem(key, "%s names %s, which is no state of this branch", key, diag.Quote(name)).suggest(name, slices.Sorted(maps.Keys(f.level.states)))
	}
	return target
}

func (f *fields) checkFlow(start *state, states *tree.Object) {
	reached := map[string]bool{start.name: true}
	for queue := []*state{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range f.level.leads[queue[0].name] {
			if !reached[next.name] {
				reached[next.name], queue = true, append(queue, next)
			}
		}
	}
	for _, m := range states.Members {
		if !reached[m.Key] {
			f.report(m.At, m.Key, "nothing leads to it")
		}
	}
	if !f.level.ends {
		f.problem("States", "no state ends this branch").try("give one End: true, or add a Succeed or Fail state")
	}
}

func (p *parser) checkVariables() {
	for _, a := range p.assignments {
		for l := a.level.outer; l != nil; l = l.outer {
			if l.variables[a.name] {
				p.report(a.at, a.state, "the variable %s belongs to an outer scope", diag.Quote(a.name)).try("use another name")
				break
			}
		}
	}
}

func (f *fields) use(field, resource string) {
	use := Use{State: f.state, Field: field, Resource: resource, At: f.object.At.In(f.file)}
	if m := f.object.Find("Resource"); m != nil {
		use.At = m.At.In(f.file)
	}
	if parameters, given := f.object.Get("Parameters"); given {
		use.Parameters = tree.JSON(parameters)
	}
	f.machine.Uses = append(f.machine.Uses, use)
}
