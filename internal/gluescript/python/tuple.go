package python

// NamedTuple is an object of a class that collections.namedtuple or typing.NamedTuple made.
type NamedTuple struct {
	Class  *Type
	Values Tuple
}

func (n *NamedTuple) Type() *Type { return n.Class }
func (n *NamedTuple) Key() Value  { return n.Values }

// AsTuple returns the tuple that an object such as a NamedTuple is, and any other value as it is.
func AsTuple(v Value) Value {
	if keyed, ok := v.(Keyed); ok {
		if items, ok := keyed.Key().(Tuple); ok {
			return items
		}
	}
	return v
}

// TupleMembers make an object whose Key is a tuple behave as that tuple.
func TupleMembers() []Member {
	members := []Member{
		Method("__len__()", func(v Keyed, c *Call) Value { return c.Len(v.Key()) }),
		Method("__iter__()", func(v Keyed, _ *Call) Value { return v.Key() }),
		Method("__add__(other)", func(v Keyed, c *Call) Value { return c.Binary("+", v.Key(), AsTuple(c.Arg("other"))) }),
	}
	for name, op := range map[string]string{"eq": "==", "lt": "<", "le": "<=", "gt": ">", "ge": ">="} {
		members = append(members, Method("__"+name+"__(other)", func(v Keyed, c *Call) Value { return c.Compare(op, v.Key(), AsTuple(c.Arg("other"))) }))
	}
	return members
}
