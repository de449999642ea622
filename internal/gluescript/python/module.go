package python

import (
	"maps"
	"slices"
	"strings"

	"tarn/internal/gluescript/python/syntax"
)

// module is a module as one thread sees it.
type module struct {
	name    string
	library *Module
	globals *scope
}

func newModule(name string, library *Module) *module {
	m := &module{name: name, library: library, globals: &scope{vars: map[string]Value{"__name__": name}}}
	m.globals.globals = m.globals
	return m
}

func (m *module) member(name string) *Member {
	if m.library == nil {
		return nil
	}
	return m.library.members()[name]
}

// public lists what "import *" takes.
func (m *module) public() []string {
	names := slices.Collect(maps.Keys(m.globals.vars))
	if m.library != nil {
		names = append(names, m.library.Names()...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "_") })
}

// missing is what importing something unsupported binds. Using it is refused.
type missing struct{ name, hint string }

func (m *missing) refusal() string {
	return strings.TrimSuffix(m.name+" is not supported: "+m.hint, ": ")
}

func (t *Thread) runModule(m *module, file *syntax.File) {
	m.globals.file = file.Name
	m.globals.vars["__file__"] = file.Name
	t.frame = &frame{Place: Place{File: file.Name, Function: "<module>"}, caller: t.frame}
	t.block(m.globals, file.Body)
	t.frame = t.frame.caller
}

// load returns the module of a name, or nil. One that is written in Python is handed to run, once.
func (t *Thread) load(name string, run func(*module, *syntax.File)) *module {
	if m, ok := t.modules[name]; ok {
		return m
	}
	t.modules[name] = nil
	if name == "builtins" || name == "__builtin__" {
		t.modules[name] = t.builtins
	}
	for _, library := range t.Modules {
		if library.Name == name {
			t.modules[name] = newModule(name, library)
			break
		}
		if strings.HasPrefix(library.Name, name+".") {
			t.modules[name] = newModule(name, nil)
		}
	}
	if t.modules[name] == nil && t.Find != nil {
		if file := Must(t.Find(name)); file != nil {
			if dot := strings.LastIndex(name, "."); dot > 0 && t.load(name[:dot], run) == nil {
				t.modules[name[:dot]] = newModule(name[:dot], nil)
			}
			t.modules[name] = newModule(name, nil)
			run(t.modules[name], file)
		}
	}
	return t.modules[name]
}

// importer is how a module's names are read: for real, or by Check.
type importer interface {
	runModule(*module, *syntax.File)
	memberValue(m *Member, self Value) Value
}

func (t *Thread) moduleAttr(by importer, m *module, name string) Value {
	if v, ok := m.globals.vars[name]; ok {
		return v
	}
	member := m.member(name)
	if member != nil && member.kind != kindUnsupported {
		return by.memberValue(member, nil)
	}
	if sub := t.load(m.name+"."+name, by.runModule); sub != nil {
		return sub
	}
	if member != nil {
		return &missing{m.name + "." + name, member.hint}
	}
	return &missing{name: m.name + "." + name}
}

func (t *Thread) importInto(by importer, s *scope, stmt *syntax.Import) {
	name, as := s.globals.absolute(stmt.Module), stmt.As
	if stmt.Name == "" && as == "" {
		t.load(name, by.runModule)
		name, _, _ = strings.Cut(name, ".")
		as = name
	}
	if stmt.Name != "" && t.load(name, by.runModule) == nil {
		t.load(name+"."+stmt.Name, by.runModule) // A folder with no __init__.py is known only by what is in it.
	}
	m := t.load(name, by.runModule)
	switch {
	case stmt.Name == "*" && m != nil:
		for _, name := range m.public() {
			s.set(name, t.moduleAttr(by, m, name))
		}
	case stmt.Name == "*":
		s.globals.unknownStars = append(s.globals.unknownStars, name)
	case m == nil:
		s.set(as, &missing{name: "the module " + name})
	case stmt.Name == "":
		s.set(as, m)
	default:
		s.set(as, t.moduleAttr(by, m, stmt.Name))
	}
}

// scope holds the variables of a module, a call, a class's body or a comprehension.
type scope struct {
	vars            map[string]Value
	parent, globals *scope
	def             *syntax.Func // of a call
	class           *Type        // of a class's body
	comprehension   bool
	// A call's function and first argument are what super() needs.
	function *Function
	self     Value
	// Of a module: its file, and the unknown modules that it imported * from.
	file         string
	unknownStars []string
}

// absolute resolves the dots that start a relative import in a module.
func (s *scope) absolute(name string) string {
	rest := strings.TrimLeft(name, ".")
	if rest == name {
		return name
	}
	own, _ := s.vars["__name__"].(string)
	parts, up := strings.Split(own, "."), len(name)-len(rest)
	if strings.HasSuffix(s.file, "__init__.py") {
		up--
	}
	return strings.Trim(strings.Join(parts[:max(len(parts)-up, 0)], ".")+"."+rest, ".")
}

// snapshot is globals() or locals().
func (s *scope) snapshot() *Dict {
	names := NewDict()
	for _, name := range slices.Sorted(maps.Keys(s.vars)) {
		names.Set(name, s.vars[name])
	}
	return names
}

func (s *scope) child() *scope {
	return &scope{vars: map[string]Value{}, parent: s, globals: s.globals}
}

func (s *scope) outsideComprehensions() *scope {
	for s.comprehension {
		s = s.parent
	}
	return s
}

// find returns the scope that holds a name, or would: nil means the built-ins.
func (s *scope) find(name string) *scope {
	for ; s != nil; s = s.parent {
		if _, ok := s.vars[name]; ok {
			return s
		}
		if s.def != nil && s.def.Locals[name] {
			return s
		}
		if s.def != nil && s.def.Globals[name] {
			return s.globals.find(name)
		}
	}
	return nil
}

// owner returns the scope that an assignment changes.
func (s *scope) owner(name string) *scope {
	if s.def == nil || s.def.Locals[name] {
		return s
	}
	if outer := s.find(name); outer != nil {
		return outer
	}
	return s.globals
}

func (s *scope) set(name string, v Value) {
	s = s.owner(name)
	if s.vars[name] = v; s.class != nil && s.class.Attrs != nil {
		s.class.Attrs.Set(name, v)
	}
}

// builtin finds a built-in name. As in Python, open is that of the module io.
func (t *Thread) builtin(name string) *Member {
	if name == "open" {
		if library := t.load("io", t.runModule); library != nil {
			return library.member(name)
		}
	}
	return t.builtins.member(name)
}

func (t *Thread) lookup(s *scope, name string) Value {
	holder := s.find(name)
	if holder == nil {
		if member := t.builtin(name); member != nil {
			return t.memberValue(member, nil)
		}
		if stars := s.globals.unknownStars; len(stars) > 0 {
			Refuse("%s is not defined, and the module %s is not supported", name, stars[0])
		}
		Raise(NameError, "name '%s' is not defined", name)
	}
	v, ok := holder.vars[name]
	if !ok {
		Raise(UnboundLocalError, "cannot access local variable '%s' where it is not associated with a value", name)
	}
	return usable(v)
}

func usable(v Value) Value {
	if m, ok := v.(*missing); ok {
		Refuse("%s", m.refusal())
	}
	return v
}

// Import returns a module.
func (t *Thread) Import(name string) Value {
	m := t.load(name, t.runModule)
	if m == nil {
		Refuse("the module %s is not supported", name)
	}
	return m
}
