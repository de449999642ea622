package stdlib

import (
	"strings"

	py "tarn/internal/gluescript/python"
)

// auto stands for the next number.
type auto struct{}

func (auto) Type() *py.Type { return py.ObjectType }

func enumMembers() []py.Member {
	return []py.Member{py.Class(enumType), py.Func("auto()", func(*py.Call) py.Value { return auto{} })}
}

// The attributes of an enumeration that list its members: by name, and each once.
const byNameKey, membersKey = "__members__", "_members_"

var enumType = &py.Type{Name: "Enum", Members: func() []py.Member {
	return []py.Member{
		py.Procedure("__init_subclass__()", defineMembers),
		py.Method("__new__(value)", func(class *py.Type, c *py.Call) py.Value {
			member := memberOf(c, class, c.Arg("value"))
			if member == nil {
				py.Raise(py.ValueError, "%s is not a valid %s", c.Repr(c.Arg("value")), class.Name)
			}
			return member
		}),
		py.Method("__class_getitem__(name)", func(class *py.Type, c *py.Call) py.Value {
			return c.GetItem(c.GetAttr(class, byNameKey), c.Arg("name"))
		}),
		py.Method("__class_iter__()", func(class *py.Type, c *py.Call) py.Value { return c.GetAttr(class, membersKey) }),
		py.Method("__class_len__()", func(class *py.Type, c *py.Call) py.Value { return c.Len(c.GetAttr(class, membersKey)) }),
		py.Method("__str__()", func(m *py.Instance, c *py.Call) py.Value { return m.Class.Name + "." + c.Str(c.GetAttr(m, "name")) }),
		py.Method("__repr__()", func(m *py.Instance, c *py.Call) py.Value {
			return "<" + m.Class.Name + "." + c.Str(c.GetAttr(m, "name")) + ": " + c.Repr(c.GetAttr(m, "value")) + ">"
		}),
	}
}}

// defineMembers replaces the plain attributes of a class by members. One that repeats a value is an alias.
func defineMembers(class *py.Type, c *py.Call) {
	attrs, byName, members, last := class.Attrs.Clone(), py.NewDict(), py.NewList(), int64(0)
	class.Attrs.Set(byNameKey, byName)
	class.Attrs.Set(membersKey, members)
	for name, v := range attrs.All() {
		if name == "__init__" || name == "_missing_" {
			py.Refuse("defining %s in an Enum is not supported", name)
		} else if strings.HasPrefix(c.Str(name), "_") || py.IsMethod(v) {
			continue
		}
		if v == (auto{}) {
			v = last + 1
		}
		if n, ok := v.(int64); ok {
			last = max(last, n)
		}
		member := memberOf(c, class, v)
		if member == nil {
			fresh := py.NewInstance(class)
			fresh.Attrs.Set("name", name)
			fresh.Attrs.Set("value", v)
			member, members.Items = fresh, append(members.Items, fresh)
		}
		byName.Set(name, member)
		class.Attrs.Set(name, member)
	}
}

// memberOf finds a member by its value, or returns nil.
func memberOf(c *py.Call, class *py.Type, v py.Value) py.Value {
	for member := range c.Iter(class) {
		if c.Equal(member, v) || c.Equal(c.GetAttr(member, "value"), v) {
			return member
		}
	}
	return nil
}
