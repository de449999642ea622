package pipeline

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"tarn/internal/diag"
)

// decoder fills in the types of a file, and gathers every problem on the way.
type decoder struct {
	file     string
	values   *values
	problems []*diag.Error
	nodes    int
	unfilled int      // the values whose ${…} stands for nothing
	unset    []string // the parameters that a listing has no values for
}

// maxNodes bounds what aliases can expand to.
const maxNodes = 1_000_000

func (d *decoder) fail(at located, err *diag.Error) {
	err.Usage = true
	d.problems = append(d.problems, err.At(d.place(at)))
}

func (d *decoder) place(at located) diag.Place {
	return diag.Place{File: d.file, Line: int64(at.line), Char: at.char}
}

func at(node *yaml.Node) located { return located{line: node.Line, char: node.Column} }

// withoutAliases puts in the place of each alias the node that it names.
func withoutAliases(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias // which has had its turn
	}
	for i, child := range node.Content {
		node.Content[i] = withoutAliases(child)
	}
	return node
}

// key is a field as the file has it.
type key struct {
	name string
	reflect.StructField
}

func (k key) is(tag string) bool { return slices.Contains(strings.Split(k.Tag.Get("key"), ","), tag) }

// holdsSQL says that its values are filled in later, by the rules of a dialect.
func (k key) holdsSQL() bool {
	return k.Type.Kind() == reflect.String && (k.Name == "Query" || k.Name == "Where" || k.Name == "SQL")
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)

func keysOf(t reflect.Type) (keys []key) {
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() && !field.Anonymous && field.Tag.Get("json") != "-" {
			keys = append(keys, key{strings.ToLower(wordStart.ReplaceAllString(field.Name, "$1$3-$2$4")), field})
		}
	}
	return keys
}

// pairs are the options that may be written as a mapping, with what joins its two sides.
var pairs = map[string]string{"rename": "=", "map": "=", "cast": ":"}

// lists are the options whose flags take several values between commas.
var lists = []string{"key", "partition-by", "needs", "on", "jars", "py-files", "packages"}

func (d *decoder) decode(node *yaml.Node, into reflect.Value, k key) {
	if d.nodes++; d.nodes == maxNodes {
		d.fail(at(node), diag.New("the file has more than the limit of %s", diag.Count(maxNodes, "value")))
	}

	switch kind := into.Kind(); {
	case d.nodes >= maxNodes, node.Tag == "!!null" && k.name != "null":
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.decode(node, into.Elem(), k)
	case kind == reflect.Struct:
		d.mapping(node, into, k)
	case kind == reflect.Slice:
		d.list(node, into, k)
	case kind == reflect.Map && node.Kind == yaml.MappingNode:
		texts := map[string]string{}
		for pair := range slices.Chunk(node.Content, 2) {
			var text string
			d.decode(pair[1], reflect.ValueOf(&text).Elem(), k)
			if texts[pair[0].Value] = text; strings.HasSuffix(pair[0].Value, ".$") {
				d.fail(at(pair[0]), diag.New("a name cannot end in .$"))
			}
		}
		into.Set(reflect.ValueOf(texts))
	case kind == reflect.Map:
		d.fail(at(node), diag.New("%s takes a mapping, such as {name: value}", k.name))
	case node.Kind != yaml.ScalarNode:
		d.fail(at(node), diag.New("%s takes one value", k.name).Try("put quotes around text that starts with { or ["))
	default:
		d.scalar(node, into, k)
	}
}

func (d *decoder) mapping(node *yaml.Node, into reflect.Value, k key) {
	keys, given := keysOf(into.Type()), map[string]bool{}
	if place, ok := into.Addr().Interface().(interface{ locate(located) }); ok {
		defer func(before int) { place.locate(located{node.Line, node.Column, d.unfilled > before}) }(d.unfilled)
	}
	var names []string
	for _, known := range keys {
		if names = append(names, known.name); known.is("short") && node.Kind == yaml.ScalarNode {
			d.decode(node, into.FieldByIndex(known.Index), known)
			return
		}
	}
	if node.Kind != yaml.MappingNode {
		d.fail(at(node), diag.New("%s takes a mapping", k.name).Try("its keys are %s", diag.List(names)))
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name := strings.ReplaceAll(pair[0].Value, "_", "-")
		if i := slices.IndexFunc(keys, func(known key) bool { return known.Name == name }); i >= 0 && isSpelledAsAWS(into.Type()) {
			name = names[i]
		}
		negated := name == "no-header"
		if negated {
			name = "header"
		}
		switch i := slices.Index(names, name); {
		case i < 0:
			d.fail(at(pair[0]), diag.New("%s is not a key of %s", diag.Quote(pair[0].Value), k.name).Try("its keys are %s", diag.List(names)).Suggest(name, names))
		case given[name]:
			d.fail(at(pair[0]), diag.New("%s is given twice", diag.Quote(name)))
		default:
			field := into.FieldByIndex(keys[i].Index)
			if d.decode(pair[1], field, keys[i]); negated && !field.IsNil() {
				field.Elem().SetBool(!field.Elem().Bool())
			}
			given[name] = true
		}
	}
	for _, known := range keys {
		if known.is("required") && !given[known.name] {
			d.fail(at(node), diag.New("%s needs the key %s", k.name, known.name))
		}
	}
}

func (l *located) locate(at located) { *l = at }

func (d *decoder) list(node *yaml.Node, into reflect.Value, k key) {
	items := []*yaml.Node{node}
	text := func(value string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value, Line: node.Line, Column: node.Column}
	}
	switch {
	case node.Kind == yaml.SequenceNode:
		items = node.Content
	case node.Kind == yaml.MappingNode && pairs[k.name] != "":
		items = nil
		for pair := range slices.Chunk(node.Content, 2) {
			items = append(items, text("`"+strings.ReplaceAll(pair[0].Value, "`", "``")+"`"+pairs[k.name]+pair[1].Value))
		}
	case node.Kind == yaml.ScalarNode && into.Type() == reflect.TypeFor[command]():
		items = []*yaml.Node{text("/bin/sh"), text("-c"), node}
	case node.Kind == yaml.ScalarNode && slices.Contains(lists, k.name):
		items = nil
		for item := range strings.SplitSeq(node.Value, ",") {
			items = append(items, text(strings.TrimSpace(item)))
		}
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		d.decode(item, into.Index(i), k)
	}
}

func (d *decoder) scalar(node *yaml.Node, into reflect.Value, k key) {
	text := node.Value
	if !k.is("verbatim") && !k.holdsSQL() {
		var problem *diag.Error
		if text, problem = d.values.fill(text); problem != nil {
			d.fail(at(node), problem)
			d.unfilled++
			return
		}
	}
	var parsed any
	var err error
	wanted := "a whole number"
	switch kind := into.Kind(); {
	case kind == reflect.String:
		parsed = text
	case into.Type() == reflect.TypeFor[time.Duration]():
		wanted = "a duration, such as 30s, 20m, 2h or 1d"
		parsed, err = parseDuration(text)
	case kind == reflect.Bool:
		var truth bool
		wanted, err = "true or false", (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).Decode(&truth)
		parsed = truth
	case kind == reflect.Float64:
		wanted = "a number"
		parsed, err = strconv.ParseFloat(text, 64)
	default:
		parsed, err = strconv.ParseUint(text, 10, 63)
	}
	if err != nil {
		d.fail(at(node), diag.New("%s takes %s, and not %s", k.name, wanted, diag.Quote(text)))
		return
	}
	into.Set(reflect.ValueOf(parsed).Convert(into.Type()))
}

func parseDuration(text string) (time.Duration, error) {
	if days, ok := strings.CutSuffix(text, "d"); ok {
		n, err := strconv.ParseUint(days, 10, 16)
		return time.Duration(n) * 24 * time.Hour, err
	}
	span, err := time.ParseDuration(text)
	if span < 0 {
		err = strconv.ErrRange
	}
	return span, err
}
