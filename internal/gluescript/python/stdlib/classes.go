package stdlib

import (
	"slices"
	"strings"

	py "tarn/internal/gluescript/python"
)

// typingMembers serve aliases such as Rows = List[dict]. Annotations are never evaluated.
func typingMembers() []py.Member {
	return []py.Member{
		py.Const("Any|Optional|Union|Callable|Iterable|Iterator|Generator|Sequence|Mapping|Type|Literal|Final|Generic|Protocol|NoReturn", py.ObjectType),
		py.Const("List", py.ListType), py.Const("Dict", py.DictType), py.Const("Tuple", py.TupleType), py.Const("Set", py.SetType),
		py.Const("TYPE_CHECKING", false), py.Class(namedTupleType),
		py.Func("TypeVar(*args, **options)", func(*py.Call) py.Value { return py.ObjectType }),
		py.Func("cast(type, value)", func(c *py.Call) py.Value { return c.Arg("value") }),
	}
}

func abcMembers() []py.Member {
	return []py.Member{py.Const("ABC", py.ObjectType), py.Func("abstractmethod(fn)", func(c *py.Call) py.Value { return c.Arg("fn") })}
}

// factory is a field's default_factory.
type factory struct{ make py.Value }

func (factory) Type() *py.Type { return py.ObjectType }

func dataclassMembers() []py.Member {
	return []py.Member{
		py.Func("dataclass(cls=None, *, frozen=False)", func(c *py.Call) py.Value {
			if c.Has("cls") {
				return dataclass(c)
			}
			return py.NewBuiltin("dataclass(cls)", dataclass)
		}),
		py.Func("field(*, default=None, default_factory=None)", func(c *py.Call) py.Value {
			if c.Has("default_factory") {
				return factory{c.Arg("default_factory")}
			}
			return c.Arg("default")
		}),
		py.Func("asdict(obj) -> dict", func(c *py.Call) py.Value { return duplicate(c.Thread, py.Arg[*py.Instance](c, "obj").Attrs, true) }),
	}
}

func dataclass(c *py.Call) py.Value {
	class := py.Arg[*py.Type](c, "cls")
	inherited := slices.DeleteFunc(slices.Clone(class.Fields), func(name string) bool { return slices.Contains(class.Base.Fields, name) })
	class.Fields = slices.Concat(class.Base.Fields, inherited)
	define := func(name, params string, run func(*py.Call) py.Value) {
		if _, ok := class.Attrs.Get(name); !ok {
			class.Attrs.Set(name, py.NewMethod(py.NewBuiltin(name+"("+params+")", run)))
		}
	}
	define("__init__", "self, "+strings.Join(class.Fields, "=None, ")+"=None", func(c *py.Call) py.Value {
		self := py.Arg[*py.Instance](c, "self")
		for _, name := range class.Fields {
			v := c.Arg(name)
			if !c.Given(name) && c.Catch(py.AttributeError, func() { v = c.GetAttr(self, name) }) {
				py.Raise(py.TypeError, "%s.__init__() missing 1 required positional argument: '%s'", class.Name, name)
			}
			if f, ok := v.(factory); ok {
				v = c.Invoke(f.make)
			}
			self.Attrs.Set(name, v)
		}
		if _, ok := class.Attrs.Get("__post_init__"); ok {
			c.CallMethod(self, "__post_init__")
		}
		return nil
	})
	define("__repr__", "self", func(c *py.Call) py.Value { return spellFields(c, c.Arg("self")) })
	define("__eq__", "self, other", func(c *py.Call) py.Value {
		other, ok := c.Arg("other").(*py.Instance)
		return ok && other.Class == class && c.Equal(py.Arg[*py.Instance](c, "self").Attrs, other.Attrs)
	})
	return class
}

func spellFields(c *py.Call, self py.Value) string {
	class := py.TypeOf(self)
	name := class.Name
	for class.Fields == nil && class.Base != nil {
		class = class.Base
	}
	fields := make([]string, len(class.Fields))
	for i, field := range class.Fields {
		fields[i] = field + "=" + c.Repr(c.GetAttr(self, field))
	}
	return name + "(" + strings.Join(fields, ", ") + ")"
}
