package awsglue

import (
	"fmt"
	"strings"

	"tarn/internal/gluescript/awsglue/dqdl"
	"tarn/internal/gluescript/frame"
	py "tarn/internal/gluescript/python"
	"tarn/internal/sql/ast"
)

type quality struct{}

// The keys of what process_rows gives.
const (
	originalDataKey = "originalData"
	ruleOutcomesKey = "ruleOutcomes"
	rowOutcomesKey  = "rowLevelOutcomes"
)

var qualityType = &py.Type{Name: "EvaluateDataQuality", Members: func() []py.Member {
	const params = "(frame, ruleset, publishing_options=None, additional_data_sources=None, additional_options=None, transformation_ctx='')"
	check := func(s *py.Site) {
		if text, ok := s.String("ruleset"); ok {
			parseRules(text)
		}
	}
	return []py.Member{
		py.Const("DATA_QUALITY_RULE_OUTCOMES_KEY", ruleOutcomesKey), py.Const("DATA_QUALITY_ROW_LEVEL_OUTCOMES_KEY", rowOutcomesKey),
		py.Func("__new__()", func(*py.Call) py.Value { return quality{} }),
		py.Func("apply"+params+" -> DynamicFrame", func(c *py.Call) py.Value { return wrap(ruleOutcomes(c, evaluate(c))) }).Checked(check),
		py.Func("process_rows"+params+" -> DynamicFrameCollection", func(c *py.Call) py.Value {
			result, frames := evaluate(c), newCollection()
			frames.Set(originalDataKey, c.Arg("frame"))
			// Most scripts drop this result, and should not pay for it.
			frames.Set(ruleOutcomesKey, &dynamicFrame{later: func() *frame.Frame { return ruleOutcomes(c, result) }})
			frames.Set(rowOutcomesKey, &dynamicFrame{later: func() *frame.Frame { return py.Must(result.Rows()) }})
			return frames
		}).Checked(check),
	}
}}

func (quality) Type() *py.Type { return qualityType }

func parseRules(text string) []*dqdl.Rule {
	rules, err := dqdl.Parse(text)
	if err != nil {
		py.Refuse("%s", err)
	}
	return rules
}

// evaluate notes the outcome. As in Glue, a rule that fails does not fail the job.
func evaluate(c *py.Call) *dqdl.Result {
	others := map[string]*frame.Frame{}
	if c.Has("additional_data_sources") {
		for alias, d := range py.Arg[*py.Dict](c, "additional_data_sources").All() {
			others[c.Str(alias)] = frameOf(d).rows()
		}
	}
	result := py.Must(dqdl.Evaluate(parseRules(c.String("ruleset")), frameOf(c.Arg("frame")).rows(), others))
	passed := 0
	for _, outcome := range result.Outcomes {
		if outcome.Failure == "" {
			passed++
		} else {
			note(c.Thread, here(c)+"data quality: "+outcome.Rule+" failed: "+outcome.Failure)
		}
	}
	note(c.Thread, fmt.Sprintf("%sdata quality: %d of %d rules passed", here(c), passed, len(result.Outcomes)))
	return result
}

func ruleOutcomes(c *py.Call, result *dqdl.Result) *frame.Frame {
	var rows []ast.Expr
	for _, o := range result.Outcomes {
		outcome, reason := "Passed", "CAST(NULL AS string)"
		if o.Failure != "" {
			outcome, reason = "Failed", ast.HiveString(o.Failure)
		}
		var metrics []string
		for _, m := range o.Metrics {
			metrics = append(metrics, ast.HiveString(m.Name), ast.HiveString(py.FloatRepr(m.Value)))
		}
		rows = append(rows, sql("named_struct('Rule', ", ast.HiveString(o.Rule), ", 'Outcome', '", outcome, "', 'FailureReason', ", reason,
			", 'EvaluatedMetrics', CAST(map(", strings.Join(metrics, ", "), ") AS map<string,double>), 'EvaluatedRule', ", ast.HiveString(o.Rule), ")"))
	}
	one := py.Must(session(c.Thread).Range(0, 1, 1))
	return py.Must(one.Select(frame.Call("inline", frame.Call("array", rows...))))
}
