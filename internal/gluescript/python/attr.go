package python

import (
	"slices"

	"tarn/internal/gluescript/python/syntax"
)

// descriptor is what property, staticmethod and classmethod give.
type descriptor struct {
	kind    string
	fn, set Value
}

func (*descriptor) Type() *Type { return propertyType }

// NewMethod makes a function into a method, for the attributes of a script's class.
func NewMethod(fn Value) Value { return &descriptor{kind: "method", fn: fn} }

// IsMethod reports whether an attribute of a class is a function or a property.
func IsMethod(v Value) bool { return TypeOf(v) == functionType || TypeOf(v) == propertyType }

func propertyMembers() []Member {
	return []Member{Method("setter(fn)", func(d *descriptor, c *Call) Value { return &descriptor{d.kind, d.fn, c.Arg("fn")} })}
}

func objectMembers() []Member {
	return []Member{Method("__init__()", func(Object, *Call) Value { return nil })}
}

// super finds the attributes of self that are above a class.
type super struct {
	class *Type
	self  Value
}

func (super) Type() *Type { return ObjectType }

func (t *Thread) memberValue(m *Member, self Value) Value {
	switch {
	case m.kind == kindConst:
		return m.value
	case m.kind == kindUnsupported:
		return usable(&missing{m.name, m.hint})
	case m.kind == kindStatic, m.kind == kindProperty && self != nil:
		return t.callMember(m, self, nil, nil)
	}
	return &Builtin{member: m, self: self, bound: self != nil}
}

// classAttr finds an attribute in a class, and binds it to self unless that is nil.
func (t *Thread) classAttr(class *Type, self Value, name string) (Value, bool) {
	found, ok := class.find(name)
	switch found := found.(type) {
	case *Member:
		return t.memberValue(found, self), true
	case *Function:
		if self != nil {
			return &bound{found, self}, true
		}
	case *descriptor:
		switch {
		case found.kind == "classmethod":
			return &bound{found.fn, class}, true
		case found.kind == "staticmethod" || self == nil:
			return found.fn, true
		case found.kind == "method":
			return &bound{found.fn, self}, true
		}
		return t.Invoke(found.fn, self), true
	}
	return found, ok
}

// special returns a method such as __len__, which only a type can have.
func (t *Thread) special(v Value, name string) (Value, bool) {
	if class, ok := v.(*Type); ok {
		return t.classAttr(class, class, "__class"+name[1:]) // as in __class_getitem__
	} else if _, ok := v.(Object); !ok {
		return nil, false
	}
	return t.classAttr(TypeOf(v), v, name)
}

func (t *Thread) findAttr(v Value, name string) (Value, bool) {
	if name == "__class__" {
		return TypeOf(v), true
	}
	switch v := v.(type) {
	case *module:
		found := t.moduleAttr(t, v, name)
		_, none := found.(*missing)
		return found, !none
	case *Type:
		if name == "__name__" || name == "__qualname__" {
			return v.Name, true
		}
		return t.classAttr(v, nil, name)
	case super:
		return t.classAttr(v.class.Base, v.self, name)
	case *bound:
		return t.findAttr(v.fn, name)
	case *Builtin:
		return v.member.name, name == "__name__"
	case *Function:
		if found, ok := v.attrs[name]; ok {
			return found, true
		}
		return v.Def.Name, name == "__name__" || name == "__qualname__"
	case *Instance:
		if name == "__dict__" {
			return v.Attrs, true
		}
		if found, ok := v.Attrs.Get(name); ok {
			return found, true
		}
	}
	if found, ok := t.classAttr(TypeOf(v), v, name); ok {
		return found, true
	}
	if record, ok := v.(*Dict); ok && record.Record {
		return record.Get(name)
	}
	if method, ok := t.special(v, "__getattr__"); ok {
		return t.Invoke(method, name), true
	}
	return nil, false
}

// GetAttr is v.name.
func (t *Thread) GetAttr(v Value, name string) Value {
	found, ok := t.findAttr(v, name)
	if ok {
		return found
	}
	usable(found)
	class, isClass := v.(*Type)
	if !isClass {
		class = TypeOf(v)
	}
	// The real library may well have what a table here lacks, so a script must not take that for its absence.
	if class.Members != nil || class.Module != "" && class.Attrs == nil || class == BytesType {
		Refuse("%s.%s is not supported", class.Name, name)
	}
	if isClass {
		Raise(AttributeError, "type object '%s' has no attribute '%s'", class.Name, name)
	}
	Raise(AttributeError, "'%s' object has no attribute '%s'", class.Name, name)
	return nil
}

// SetAttr is v.name = to.
func (t *Thread) SetAttr(v Value, name string, to Value) {
	switch v := v.(type) {
	case *Instance:
		found, _ := v.Class.find(name)
		switch d, _ := found.(*descriptor); {
		case d == nil || d.kind != "property":
			v.Attrs.Set(name, to)
		case d.set == nil:
			Raise(AttributeError, "property '%s' of '%s' object has no setter", name, v.Class.Name)
		default:
			t.Invoke(d.set, v, to)
		}
		return
	case *module:
		v.globals.vars[name] = to
		return
	case *Function:
		if v.attrs == nil {
			v.attrs = map[string]Value{}
		}
		v.attrs[name] = to
		return
	case *Type:
		if v.Attrs != nil {
			v.Attrs.Set(name, to)
			return
		}
	}
	method, ok := t.special(v, "__setattr__")
	if !ok {
		Refuse("setting %s.%s is not supported", TypeOf(v).Name, name)
	}
	t.Invoke(method, name, to)
}

func (t *Thread) construct(class *Type, args []Value, keywords []Keyword) Value {
	if found, ok := class.find("__new__"); ok {
		return t.callMember(As[*Member](found, "__new__"), class, args, keywords)
	}
	if !extensible(class) {
		Refuse("making a %s directly is not supported", class.Name)
	}
	self := NewInstance(class)
	if class.Is(BaseException) {
		self.Attrs.Set("args", Tuple(args))
	}
	if init, ok := t.classAttr(class, self, "__init__"); ok {
		t.Apply(init, args, keywords)
	}
	return self
}

// extensible reports whether a script may derive from a class: its objects are Instances, or it is made to be a base.
func extensible(class *Type) bool {
	_, isBase := class.find("__init_subclass__")
	return class == ObjectType || class.Attrs != nil || class.Is(BaseException) || isBase
}

// classProblem says why a class is outside the subset, or returns "".
func classProblem(stmt *syntax.Class, bases []Value) string {
	if len(bases) > 1 {
		return "a class with several bases is not supported"
	}
	for _, base := range bases {
		if base, ok := base.(*Type); ok && !extensible(base) {
			return "deriving a class from " + base.Name + " is not supported"
		}
	}
	for _, stmt := range stmt.Body {
		def, ok := stmt.(*syntax.Def)
		if ok && slices.Contains([]string{"__new__", "__hash__", "__setattr__", "__getattribute__", "__get__", "__del__", "__init_subclass__"}, def.Func.Name) {
			return "defining " + def.Func.Name + " is not supported"
		}
	}
	return ""
}

func (t *Thread) defineClass(s *scope, stmt *syntax.Class) *Type {
	bases := t.items(s, stmt.Bases)
	if problem := classProblem(stmt, bases); problem != "" {
		Refuse("%s", problem)
	}
	class := &Type{Name: stmt.Name, Module: t.Str(s.globals.vars["__name__"]), Base: ObjectType, Attrs: NewDict()}
	if len(bases) > 0 {
		class.Base = As[*Type](bases[0], "a base")
	}
	body := s.child()
	body.class = class
	t.block(body, stmt.Body)
	if prepare, ok := t.classAttr(class, class, "__init_subclass__"); ok {
		t.Invoke(prepare)
	}
	return class
}
