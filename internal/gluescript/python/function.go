package python

import (
	"errors"
	"iter"
	"slices"

	"tarn/internal/gluescript/python/syntax"
)

// Function is a script's function or lambda.
type Function struct {
	Def *syntax.Func

	defaults []Value
	closure  *scope
	class    *Type // whose body defined it
	attrs    map[string]Value
}

// bound is a script's method with its object.
type bound struct{ fn, self Value }

func newFunction(s *scope, def *syntax.Func, eval func(*scope, syntax.Expr) Value) *Function {
	f := &Function{Def: def, closure: s, class: s.class, defaults: make([]Value, len(def.Params))}
	if s.class != nil {
		f.closure = s.parent
	}
	for i, p := range def.Params {
		if p.Default != nil {
			f.defaults[i] = eval(s, p.Default)
		}
	}
	return f
}

// Invoke calls anything that Python can call.
func (t *Thread) Invoke(fn Value, args ...Value) Value { return t.Apply(fn, args, nil) }

// CallMethod calls a method by its name.
func (t *Thread) CallMethod(v Value, name string, args ...Value) Value {
	return t.Invoke(t.GetAttr(v, name), args...)
}

// Apply is Invoke with arguments by name too.
func (t *Thread) Apply(fn Value, args []Value, keywords []Keyword) Value {
	t.enter()
	result := t.apply(fn, args, keywords)
	t.depth--
	return result
}

func (t *Thread) apply(fn Value, args []Value, keywords []Keyword) Value {
	switch fn := fn.(type) {
	case *Function:
		return t.callFunction(fn, args, keywords)
	case *bound:
		return t.apply(fn.fn, append([]Value{fn.self}, args...), keywords)
	case *Builtin:
		if fn.member.kind == kindMethod && !fn.bound && len(args) > 0 {
			return t.callMember(fn.member, args[0], args[1:], keywords)
		}
		return t.callMember(fn.member, fn.self, args, keywords)
	case *Type:
		return t.construct(fn, args, keywords)
	}
	method, ok := t.special(fn, "__call__")
	if !ok {
		Raise(TypeError, "'%s' object is not callable", TypeOf(fn).Name)
	}
	return t.Apply(method, args, keywords)
}

// Callable reports whether v can be called.
func Callable(v Value) bool {
	_, ok := TypeOf(v).find("__call__")
	return ok || TypeOf(v) == functionType || TypeOf(v) == TypeType
}

func (t *Thread) callFunction(f *Function, args []Value, keywords []Keyword) Value {
	t.step()
	s := f.bind(args, keywords)
	call := &frame{Place: Place{File: s.globals.file, Function: f.Def.Name, Line: f.Def.Line}, caller: t.frame}
	if f.Def.Generator {
		return t.generator(call, s)
	}
	t.frame = call
	_, result := t.block(s, f.Def.Body)
	t.frame = call.caller
	return result
}

// bind returns the scope of a call.
func (f *Function) bind(args []Value, keywords []Keyword) *scope {
	s, name := f.closure.child(), f.Def.Name
	s.def, s.function = f.Def, f
	if len(args) > 0 {
		s.self = args[0]
	}
	var extra *Dict
	rest, named := args, false
	for _, p := range f.Def.Params {
		switch {
		case p.Stars == 2:
			extra = NewDict()
			s.vars[p.Name] = extra
		case p.Stars == 1:
			if named = true; p.Name != "" {
				s.vars[p.Name], rest = Tuple(slices.Clone(rest)), nil
			}
		case !named && len(rest) > 0:
			s.vars[p.Name], rest = rest[0], rest[1:]
		}
	}
	if len(rest) > 0 {
		Raise(TypeError, "%s() takes %d positional arguments but %d were given", name, len(args)-len(rest), len(args))
	}
	for _, keyword := range keywords {
		known := slices.ContainsFunc(f.Def.Params, func(p syntax.Param) bool { return p.Name == keyword.Name && p.Stars == 0 })
		switch _, twice := s.vars[keyword.Name]; {
		case known && twice:
			Raise(TypeError, "%s() got multiple values for argument '%s'", name, keyword.Name)
		case known:
			s.vars[keyword.Name] = keyword.Value
		case extra != nil:
			extra.Set(keyword.Name, keyword.Value)
		default:
			Raise(TypeError, "%s() got an unexpected keyword argument '%s'", name, keyword.Name)
		}
	}
	for i, p := range f.Def.Params {
		if _, ok := s.vars[p.Name]; ok || p.Stars > 0 {
			continue
		}
		if p.Default == nil {
			Raise(TypeError, "%s() missing 1 required positional argument: '%s'", name, p.Name)
		}
		s.vars[p.Name] = f.defaults[i]
	}
	return s
}

func (t *Thread) generator(call *frame, s *scope) *Iterator {
	var next func() (Value, bool)
	running := false
	return &Iterator{Name: "generator", Next: func() (Value, bool) {
		if running {
			Raise(ValueError, "generator already executing")
		}
		if next == nil {
			next, t.suspended[call] = iter.Pull(func(yield func(Value) bool) {
				defer delete(t.suspended, call)
				call.yield = yield
				t.block(s, s.def.Body)
			})
		}
		running = true
		defer func() { running = false }()
		caller, depth, handling := t.frame, t.depth, t.handling
		t.enter()
		call.caller, t.frame = caller, call
		v, ok := next()
		t.frame, t.depth, t.handling = caller, depth, handling
		return v, ok
	}}
}

func (t *Thread) yield(v Value) {
	if !t.frame.yield(v) {
		Abort(errors.New("the generator was stopped"))
	}
}
