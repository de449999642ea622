package query

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/table"
)

// partitionFilter is PARTITION (…), matched to a table's keys. Dynamic keys are left out.
type partitionFilter []keyTest

type keyTest struct {
	key   int
	op    string
	text  string       // as a partition records it
	value *data.Column // of one value
}

// What a PARTITION clause may hold, besides keys that equal values.
type allowance uint8

const (
	allowNoMore allowance = iota
	allowDynamic
	allowComparisons
)

func (s *Session) partitionFilter(f found, t *table.Table, terms []ast.PartitionTerm, allowed allowance) (filter partitionFilter, err error) {
	if terms != nil && len(f.PartitionKeys) == 0 {
		return nil, at(terms[0], notPartitioned(f))
	}
	for i, term := range terms {
		test := keyTest{op: term.Op}
		if test.key, err = requireColumn(f.PartitionKeys, term.Key); err != nil {
			return nil, at(term, diag.New("%s is not a partition key", diag.Quote(term.Key)).Try("%s has %s", f, diag.List(columnNames(f.PartitionKeys))))
		}
		key := t.Keys()[test.key]
		switch {
		case term.Value == nil && allowed == allowDynamic:
			continue
		case term.Value == nil || term.Op != "=" && allowed != allowComparisons:
			err = diag.Usage("expected %s = a value", term.Key)
		case term.Op != "=" && term.Op != "<>" && !isOrdered(key.Type.Kind):
			err = diag.New("a key of the type %s can be compared only with = and <>", key.Type)
		case allowed != allowComparisons && slices.ContainsFunc(terms[:i], func(t ast.PartitionTerm) bool { return strings.EqualFold(t.Key, term.Key) }):
			err = diag.Usage("the key %s is given twice", diag.Quote(term.Key))
		default:
			test.text = s.partitionText(term.Value)
			test.value, err = parseKey(key, test.text)
		}
		if err != nil {
			return nil, at(term, err)
		}
		// An insert names its folder as a dynamic one would be named, so that m='01' and m=1 are one.
		if allowed == allowDynamic && !test.value.IsNull(0) {
			test.text = string(value.AppendText(nil, test.value, 0))
		}
		filter = append(filter, test)
	}
	return filter, nil
}

func notPartitioned(f found) error { return diag.New("%s is not partitioned", f) }

// partitionText spells a constant as a partition's value.
func (s *Session) partitionText(constant ast.Expr) string {
	literal, ok := constant.(*ast.Literal)
	switch {
	case !ok:
		return constant.(*ast.TypedLiteral).Text
	case literal.Kind == ast.Null || literal.Text == "":
		return catalog.NullValue
	case literal.Kind != ast.Number || s.dialect != ast.Hive:
		return literal.Text
	}
	// Spark reads the number first, so month=01 is "1".
	digits, negative := strings.CutPrefix(strings.TrimRight(literal.Text, "LlSsYyBbDdFf"), "-")
	if digits = strings.TrimLeft(digits, "0"); digits == "" || digits[0] == '.' {
		digits = "0" + digits
	}
	if negative {
		return "-" + digits
	}
	return digits
}

func parseKey(key data.Field, text string) (*data.Column, error) {
	column := data.NewColumn(key.Type)
	if err := table.AppendKey(column, key.Name, text); err != nil {
		return nil, err
	}
	return column, nil
}

func isOrdered(kind data.Kind) bool {
	return kind == data.String || kind.IsInteger() || kind == data.Date || kind == data.Timestamp
}

// whole returns the values of the one partition that the filter names, or nil if it leaves a key open.
func (filter partitionFilter) whole(keys int) []string {
	if len(filter) != keys || keys == 0 {
		return nil
	}
	values := make([]string, keys)
	for _, test := range filter {
		values[test.key] = test.text
	}
	return values
}

func (filter partitionFilter) matches(p catalog.Partition) bool {
	return !slices.ContainsFunc(filter, func(test keyTest) bool { return !test.passes(p.Values[test.key]) })
}

func (test keyTest) passes(text string) bool {
	given, err := parseKey(data.Field{Type: test.value.Type}, text)
	if err != nil || given.IsNull(0) || test.value.IsNull(0) {
		return test.op == "=" && text == test.text || test.op == "<>" && text != test.text && test.value.IsNull(0)
	}
	order := bytes.Compare(given.Values, test.value.Values)
	if kind := given.Type.Kind; isOrdered(kind) && kind.Width() == 4 {
		order = cmp.Compare(data.Values[int32](given)[0], data.Values[int32](test.value)[0])
	} else if isOrdered(kind) && kind.Width() == 8 {
		order = cmp.Compare(data.Values[int64](given)[0], data.Values[int64](test.value)[0])
	}
	return strings.Contains(test.op, [...]string{"<", "=", ">"}[order+1])
}

// partitions lists those of a table that pass any of the filters.
func (s *Session) partitions(ctx context.Context, f found, filters ...partitionFilter) ([]catalog.Partition, error) {
	if len(f.PartitionKeys) == 0 {
		return nil, notPartitioned(f)
	}
	c, err := s.env.Lake.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	all, err := c.Partitions(ctx, f.Name)
	return slices.DeleteFunc(all, func(p catalog.Partition) bool {
		return !slices.ContainsFunc(filters, func(filter partitionFilter) bool { return filter.matches(p) })
	}), err
}

// namedPartitions returns the partitions that a PARTITION clause picks, of which there must be some.
func (s *Session) namedPartitions(ctx context.Context, f found, t *table.Table, terms []ast.PartitionTerm) ([]catalog.Partition, error) {
	filter, err := s.partitionFilter(f, t, terms, allowNoMore)
	if err != nil {
		return nil, err
	}
	matching, err := s.partitions(ctx, f, filter)
	if err == nil && len(matching) == 0 {
		err = noSuchPartition(f, terms)
	}
	return matching, err
}

func noSuchPartition(f found, terms []ast.PartitionTerm) error {
	return at(terms[0], diag.New("%s has no such partition", f).Try("SHOW PARTITIONS lists them"))
}

// onePartition returns the partition that a PARTITION clause names in full, which need not exist.
func (s *Session) onePartition(f found, t *table.Table, terms []ast.PartitionTerm) (catalog.Partition, error) {
	filter, err := s.partitionFilter(f, t, terms, allowNoMore)
	if err != nil {
		return catalog.Partition{}, err
	}
	values := filter.whole(len(f.PartitionKeys))
	if values == nil {
		return catalog.Partition{}, diag.New("PARTITION (…) needs a value for each of %s", diag.List(columnNames(f.PartitionKeys)))
	}
	return t.NewPartition(values)
}

// existingPartition is onePartition for one that must exist.
func (s *Session) existingPartition(ctx context.Context, f found, t *table.Table, terms []ast.PartitionTerm) (catalog.Partition, error) {
	if _, err := s.onePartition(f, t, terms); err != nil {
		return catalog.Partition{}, err
	}
	matching, err := s.namedPartitions(ctx, f, t, terms)
	if err != nil {
		return catalog.Partition{}, err
	}
	return matching[0], nil
}

func partitionName(f found, p catalog.Partition) string {
	return strings.TrimSuffix(dataset.PartitionFolder(columnNames(f.PartitionKeys), p.Values), "/")
}
