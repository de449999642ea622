package dqdl

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/gluescript/frame"
	"tarn/internal/sql/ast"
)

// Result is how a frame did.
type Result struct {
	Outcomes []Outcome

	frame  *frame.Frame
	others map[string]*frame.Frame
}

// Outcome is how it did by one rule.
type Outcome struct {
	Rule    string
	Failure string // empty if it passed
	Metrics []Metric

	// row is SQL for whether a row passes, which is null if the rule does not judge it.
	row string
}

// Metric is a figure that a rule was judged by.
type Metric struct {
	Name  string
	Value float64
}

const unjudged = "CAST(NULL AS boolean)"

// Evaluate judges a frame by each rule. Rules may name other frames.
func Evaluate(rules []*Rule, f *frame.Frame, others map[string]*frame.Frame) (_ *Result, err error) {
	scans := 0
	for _, rule := range rules {
		if kinds()[rule.kind].schema == nil {
			scans++
		}
	}
	if scans > 1 {
		if f, err = f.Cache(); err != nil {
			return nil, err
		}
	}
	r := &Result{frame: f, others: others}
	for _, rule := range rules {
		outcome, err := r.judge(rule)
		if err != nil {
			return nil, fmt.Errorf("the rule %s: %w", rule.Text, err)
		}
		r.Outcomes = append(r.Outcomes, outcome)
	}
	return r, nil
}

func (r *Result) judge(rule *Rule) (Outcome, error) {
	if rule.parts != nil {
		return r.judgeBoth(rule)
	}
	kind, outcome := kinds()[rule.kind], Outcome{Rule: rule.Text, row: unjudged}
	subject, columns := "Dataset.*", []string(nil)
	if kind.names > 0 && !slices.Contains([]string{"CustomSql", "RowCountMatch", "ColumnNamesMatchPattern"}, rule.kind) {
		names := rule.names
		if rule.kind == "ReferentialIntegrity" {
			names = strings.Split(names[0], ",")
		}
		for _, name := range names {
			if r.frame.Index(name) < 0 {
				outcome.Failure = "Input data does not include column " + name + "!"
				return outcome, nil
			}
			columns = append(columns, frame.Quote(name))
		}
		subject = "Column." + strings.Join(names, ",")
	}
	passes := rule.test
	if kind.row != nil {
		outcome.row = "if(" + rule.applies() + ", coalesce(" + kind.row(rule, columns) + ", false), NULL)"
		if !kind.ofShare {
			passes = rule.threshold
		}
	}
	value, err := r.measure(rule, kind, columns, outcome.row)
	if err != nil {
		return outcome, err
	}
	if math.IsNaN(value) {
		if kind.row == nil {
			outcome.Failure = "There are no values to measure"
		}
		return outcome, nil
	}
	text := strconv.FormatFloat(value, 'f', -1, 64)
	outcome.Metrics = []Metric{{subject + "." + kind.metric, value}}
	holds, err := cmp.Or(passes, &test{op: "in", values: []string{"1"}}).holds(value)
	if !holds {
		outcome.Failure = "Value: " + text + " does not meet the constraint requirement!"
	}
	return outcome, err
}

// holds tests a metric.
func (t *test) holds(value float64) (bool, error) {
	bounds := make([]float64, len(t.values))
	for i, text := range t.values {
		var err error
		if bounds[i], err = strconv.ParseFloat(text, 64); err != nil {
			return false, diag.New("a metric cannot be compared with %s", text)
		}
	}
	if t.op == "in" {
		return slices.Contains(bounds, value) != t.negated, nil
	}
	return map[string]bool{
		"<": value < bounds[0], "<=": value <= bounds[0], ">": value > bounds[0], ">=": value >= bounds[0],
		"between": value > bounds[0] && value < bounds[len(bounds)-1],
	}[t.op] != t.negated, nil
}

func (r *Result) judgeBoth(rule *Rule) (Outcome, error) {
	a, err := r.judge(rule.parts[0])
	if err != nil {
		return a, err
	}
	b, err := r.judge(rule.parts[1])
	both := Outcome{
		Rule: rule.Text, Failure: strings.TrimSpace(a.Failure + "\n" + b.Failure), Metrics: a.Metrics,
		row: "coalesce(" + a.row + " " + rule.kind + " " + b.row + ", " + a.row + ", " + b.row + ")",
	}
	for _, metric := range b.Metrics {
		if !slices.ContainsFunc(a.Metrics, func(m Metric) bool { return m.Name == metric.Name }) {
			both.Metrics = append(both.Metrics, metric)
		}
	}
	if rule.kind == "or" && (a.Failure == "" || b.Failure == "") {
		both.Failure = ""
	}
	return both, err
}

// measure returns a rule's metric, or NaN if it has none.
func (r *Result) measure(rule *Rule, kind kind, columns []string, row string) (float64, error) {
	if kind.schema != nil {
		return kind.schema(rule, r.frame)
	}
	s, all := r.frame.Session(), strings.Join(columns, ", ")
	defer s.LendView("primary", r.frame)()
	for alias, f := range r.others {
		defer s.LendView(alias, f)()
	}
	rows, query := " FROM `primary` WHERE "+rule.applies(), ""
	switch rule.kind {
	case "CustomSql":
		query = rule.names[0]
	case "UniqueValueRatio":
		query = "SELECT avg(if(n = 1, 1D, 0D)) FROM (SELECT count(*) AS n" + rows + " AND " + columns[0] + " IS NOT NULL GROUP BY " + all + ") t"
	case "RowCountMatch":
		query = "SELECT count(*) / (SELECT count(*) FROM " + frame.Quote(rule.names[0]) + ")" + rows
	case "ReferentialIntegrity":
		alias, keys, _ := strings.Cut(rule.names[1], ".")
		names, equal := strings.Split(strings.Trim(keys, "{}"), ","), []string(nil)
		if len(names) != len(columns) {
			return 0, diag.New("it needs as many columns of the one frame as of the other")
		}
		for i, name := range names {
			equal = append(equal, "p."+columns[i]+" = r."+frame.Quote(name))
		}
		query = "SELECT count(*) / (SELECT count(*)" + rows + ") FROM (SELECT *" + rows + ") p LEFT SEMI JOIN " + frame.Quote(alias) + " r ON " + strings.Join(equal, " AND ")
	default:
		if query = "SELECT avg(CAST(ok AS double)) FROM (SELECT " + row + " AS ok FROM `primary`) t"; kind.row == nil {
			query = "SELECT " + kind.measure(columns) + rows
		}
	}
	return number(s, query)
}

func number(s *frame.Session, query string) (float64, error) {
	f, err := s.SQL(query)
	if err != nil {
		return 0, err
	}
	if len(f.Names()) != 1 {
		return 0, diag.New("its query must give one number")
	}
	if f, err = selectSQL(f.Rename([]string{"n"}), nil, "coalesce(CAST(n AS double), double('NaN'))"); err != nil {
		return 0, err
	}
	batch, err := f.Collect()
	if err != nil {
		return 0, err
	} else if batch.Rows != 1 {
		return 0, diag.New("its query must give one number")
	}
	return data.Values[float64](batch.Columns[0])[0], nil
}

func selectSQL(f *frame.Frame, items []ast.Expr, texts ...string) (*frame.Frame, error) {
	for _, text := range texts {
		x, err := frame.Parse(text)
		if err != nil {
			return nil, err
		}
		items = append(items, x)
	}
	return f.Select(items...)
}

func matchingNames(rule *Rule, f *frame.Frame) (float64, error) {
	pattern, err := regexp.Compile("^(?:" + rule.names[0] + ")$")
	if err != nil {
		return 0, err
	}
	return 1 - float64(len(slices.DeleteFunc(f.Names(), pattern.MatchString)))/float64(len(f.Names())), nil
}

// Rows returns the frame with four more columns: the rules that each row passes, fails and is not judged by, and its result.
func (r *Result) Rows() (*frame.Frame, error) {
	var verdicts []string
	for _, outcome := range r.Outcomes {
		verdicts = append(verdicts, "named_struct('rule', "+ast.HiveString(outcome.Rule)+", 'ok', "+outcome.row+")")
	}
	names := r.frame.Names()
	f, err := selectSQL(r.frame, r.frame.Refs(), "array("+strings.Join(verdicts, ", ")+")")
	if err != nil {
		return nil, err
	}
	const all = "data quality verdicts"
	f = f.Rename(append(slices.Clip(names), all))
	rules := func(verdict string) string {
		return "transform(filter(" + frame.Quote(all) + ", v -> v.ok <=> " + verdict + "), v -> v.rule)"
	}
	f, err = selectSQL(f, f.Refs()[:len(names)], rules("true"), rules("false"), rules("NULL"), "if(size("+rules("false")+") > 0, 'Failed', 'Passed')")
	if err != nil {
		return nil, err
	}
	return f.Rename(append(names, "DataQualityRulesPass", "DataQualityRulesFail", "DataQualityRulesSkip", "DataQualityEvaluationResult")), nil
}
