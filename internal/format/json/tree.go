package json

import (
	"cmp"
	"slices"
	"unsafe"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/format"
)

// kind is what sort of value a token is, or a set of sorts.
type kind uint32

const (
	kindNull kind = 1 << iota
	kindBoolean
	kindNumber
	kindSpecial // NaN or an infinity, as Python writes them
	kindPlain   // a string with no escapes
	kindEscaped
	kindArray
	kindObject
	// In DynamoDB's JSON, these are added to the kind of a string or an array.
	kindBytes
	kindNumberSet

	numbers    = kindNumber | kindSpecial
	texts      = kindPlain | kindEscaped
	containers = kindArray | kindObject
)

// token is a value in the block. Its bounds are those of value.Fields, and leave
// out a string's quotes. They also tell which container it lies in.
type token struct {
	before, end uint32
	kind        kind
}

// missing stands for the value of a key that an object lacks.
var missing = token{value.Pad - 1, value.Pad, kindNull}

// start is where the value's text begins.
func (t token) start() int { return int(t.before) + 1 }

// text returns the value as it is written.
func (t token) text(buf []byte) []byte { return buf[min(t.before+1, t.end):t.end] }

// asFields views tokens as a column of text, without copying them.
func asFields(buf []byte, tokens []token) *value.Fields {
	const stride = int(unsafe.Sizeof(token{}) / 4)
	bounds := unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(tokens))), stride*len(tokens))
	return &value.Fields{Buf: buf, Bounds: bounds, Stride: stride, Len: len(tokens)}
}

func kindsOf(tokens []token) (all kind) {
	for ; len(tokens) >= 4; tokens = tokens[4:] {
		all |= tokens[0].kind | tokens[1].kind | tokens[2].kind | tokens[3].kind
	}
	for i := range tokens {
		all |= tokens[i].kind
	}
	return all
}

// node holds the values of a block that one path of keys leads to. Absent values
// take no room, so a block's tree is never much larger than its text.
type node struct {
	tokens      []token
	lastObject  int   // where the one that gave the last token starts
	next, first guess // of the key after this one, and of the first key in these values

	parent  *node
	name    string
	isField bool

	fields              []*node
	byName              map[string]*node // by folded name, and as first spelled
	items, keys, values *node
	// An object in a keyed node is a map: it gives keys and values, not fields.
	// What an opaque node's values hold is checked, but not observed.
	keyed, opaque bool
	dropped       bool

	wish    format.Wish
	plan    *format.Plan
	width   int            // how many slots of columns each value fills
	planned map[string]int // the fields of the plan, by folded name
	columns []*node        // for each of those, or nil
	column  int            // in the parent's columns, or -1

	// The builder's scratch space, and what it has observed of the kinds in covered.
	aligned, chosen []token
	profile         value.Profile
	covered         kind
}

// path names the node's column for a message.
func (n *node) path() string {
	switch {
	case n.parent == nil:
		return ""
	case !n.isField:
		return n.parent.path()
	case n.parent.parent == nil:
		return n.name
	}
	return n.parent.path() + "." + n.name
}

// tree is the nodes of one span.
type tree struct {
	root   *node
	stray  *node   // takes what is no record
	all    []*node // in the order made
	fields int
	wishes *format.Wishes
}

func newTree(plan *format.Plan, wishes *format.Wishes) tree {
	if wishes == nil {
		wishes = &format.Wishes{}
	}
	t := tree{wishes: wishes, stray: &node{keyed: true, opaque: true}}
	t.root = t.add(nil, plan, &wishes.Wish)
	t.all = append(t.all, t.stray)
	return t
}

// add makes a node. The plan, if there is one, overrules the wish.
func (t *tree) add(parent *node, plan *format.Plan, wish *format.Wish) *node {
	n := &node{parent: parent, plan: plan, width: widthOf(plan), column: -1}
	if wish != nil {
		n.wish = *wish
	}
	if plan != nil {
		if n.wish.Type = nil; plan.Declared {
			n.wish.Type = &plan.Type
		}
	}
	declared := n.wish.Type
	n.opaque = parent != nil && parent.opaque || declared != nil && !declared.Kind.IsNested()
	n.keyed = n.opaque || declared != nil && declared.Kind == data.Map
	if fields := n.parts(data.Struct); fields != nil {
		n.columns, n.planned = make([]*node, len(fields)), make(map[string]int, len(fields))
		for i, f := range fields {
			n.planned[data.Fold(f.Name)] = i
		}
	}
	t.all = append(t.all, n)
	return n
}

func widthOf(plan *format.Plan) int {
	if plan == nil {
		return 0
	}
	width := 1
	if plan.Type.Kind == data.Struct {
		for _, f := range plan.Fields {
			width += widthOf(f)
		}
	}
	return width
}

// parts returns the plans for what lies within the node's values of a nested kind.
func (n *node) parts(of data.Kind) []*format.Plan {
	plan := n.plan
	if plan != nil && plan.Choice {
		i := plan.Choose(value.ClassOf(of))
		if i < 0 {
			return nil
		}
		plan = plan.Fields[i]
	}
	if plan == nil || plan.Type.Kind != of {
		return nil
	}
	return plan.Fields
}

// addPart makes the node for a list's items, or for a map's keys or values.
func (t *tree) addPart(n *node, of data.Kind, index int) *node {
	// Opaque values share a node for each level, as there is no limit on their paths.
	if shared := cmp.Or(n.items, n.values); n.opaque && shared != nil && (of == data.List || index == 1) {
		return shared
	}
	if plans := n.parts(of); plans != nil {
		return t.add(n, plans[index], nil)
	}
	if declared := n.wish.Type; declared != nil && declared.Kind == of {
		return t.add(n, nil, &format.Wish{Type: &declared.Fields[index].Type})
	}
	return t.add(n, nil, nil)
}

// field returns the node for a key in any letter case, adding it if it is new.
func (t *tree) field(n *node, key []byte) *node {
	if field := n.byName[string(key)]; field != nil {
		return field
	}
	name := string(key)
	folded := data.Fold(name)
	if field := n.byName[folded]; field != nil {
		return field
	}
	var field *node
	wish := n.wishFor(folded)
	if column, ok := n.planned[folded]; ok {
		field = t.add(n, n.parts(data.Struct)[column], wish)
		field.column, n.columns[column] = column, field
	} else if field = t.add(n, nil, wish); n == t.root && t.wishes.Only && wish == nil {
		field.keyed, field.opaque = true, true
	}
	field.name, field.isField = name, true
	if n.byName == nil {
		n.byName = map[string]*node{}
	}
	n.fields, n.byName[name], n.byName[folded] = append(n.fields, field), field, field
	t.fields++
	return field
}

func (n *node) wishFor(foldedName string) *format.Wish {
	if declared := n.wish.Type; declared != nil && declared.Kind == data.Struct {
		if i := declared.Fields.Index(foldedName); i >= 0 {
			return &format.Wish{Type: &declared.Fields[i].Type}
		}
	}
	return n.wish.Fields[foldedName]
}

// rewind forgets the values from a position on, and the nodes made since there were so many.
func (t *tree) rewind(position, nodes int) {
	for _, n := range slices.Backward(t.all[nodes:]) {
		t.drop(n)
	}
	clear(t.all[nodes:])
	t.all = t.all[:nodes]
	for _, n := range t.all {
		keep := len(n.tokens)
		for keep > 0 && n.tokens[keep-1].start() >= position {
			keep--
		}
		n.tokens, n.lastObject = n.tokens[:keep], 0
		n.first.forgetIfDropped()
		n.next.forgetIfDropped()
	}
}

// drop removes the node that was made last.
func (t *tree) drop(n *node) {
	n.dropped = true
	parent := n.parent
	for _, part := range []**node{&parent.items, &parent.keys, &parent.values} {
		if *part == n {
			*part = nil
		}
	}
	if n.isField {
		delete(parent.byName, n.name)
		delete(parent.byName, data.Fold(n.name))
		parent.fields = parent.fields[:len(parent.fields)-1]
		if t.fields--; n.column >= 0 {
			parent.columns[n.column] = nil
		}
	}
}

// empty forgets all values. It lets go of the room that an unusual block took,
// or else every node could come to hold a block's worth.
func (t *tree) empty() {
	const ample = 64
	for _, n := range t.all {
		if cap(n.tokens) > 4*len(n.tokens)+ample {
			n.tokens, n.aligned, n.chosen = nil, nil, nil
		}
		n.tokens, n.lastObject = n.tokens[:0], 0
	}
}
