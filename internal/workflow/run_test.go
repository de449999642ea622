package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tarn/internal/workflow/tree"
)

type taskFunc func(context.Context, *Task) (json.RawMessage, error)

func (f taskFunc) Run(ctx context.Context, task *Task) (json.RawMessage, error) { return f(ctx, task) }

func testTasks() Tasks {
	failed := 0
	return taskFunc(func(ctx context.Context, task *Task) (json.RawMessage, error) {
		var input struct {
			Error          string
			Times, Seconds int
		}
		_ = json.Unmarshal(task.Input, &input)
		if task.Resource == "test:fail" && failed < input.Times {
			failed++
			return nil, &Failure{input.Error, "on purpose"}
		}
		return task.Input, task.Clock.Sleep(ctx, time.Duration(input.Seconds)*time.Second)
	})
}

func mustParse(t *testing.T, text string) *Machine {
	t.Helper()
	machine, err := Parse("", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return machine
}

func TestCases(t *testing.T) {
	text, err := os.ReadFile("testdata/cases.yaml")
	if err != nil {
		t.Fatal(err)
	}
	document, err := tree.ParseDocument(text)
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Name, Input, Output, Error string
		States                     json.RawMessage
		Objects                    memoryObjects
		Seconds, Timeout           float64
	}
	if err := json.Unmarshal(tree.JSON(document), &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				machine, start := mustParse(t, fmt.Sprintf(`{"StartAt":"A","TimeoutSeconds":%v,"States":%s}`, c.Timeout, c.States)), time.Now()
				output, err := Run(t.Context(), machine, Options{ID: "r", Name: "m", Input: []byte(c.Input), Tasks: testTasks(), Objects: c.Objects})
				name := ""
				if f, ok := errors.AsType[*Failure](err); ok {
					name = f.Name
				}
				if string(output) != c.Output || name != c.Error || time.Since(start).Seconds() != c.Seconds {
					t.Errorf("got %s, %v after %s\nwant %s%s after %vs", output, err, time.Since(start), c.Output, c.Error, c.Seconds)
				}
			})
		})
	}
}

func TestExpressions(t *testing.T) {
	const input = `{"k-1":1,"a b":2,"t":"{} and {}","big":9007199254740993,"list":[5,1.0,"1",1,{"a":1,"b":2},{"b":2,"a":1}],
		"books":[{"id":"x","price":8,"tags":["new"]},{"id":"y","price":12.5},{"id":"Z","price":30,"tags":[]}]}`
	machineOf := func(expression string) string {
		return fmt.Sprintf(`{"StartAt":"A","States":{"A":{"Type":"Pass","Parameters":{"v.$":%s},"OutputPath":"$.v","End":true}}}`, tree.JSON(expression))
	}
	for expression, want := range map[string]string{
		`$.k-1`:                       `1`,
		`$['a b']`:                    `2`,
		`$.a\ b`:                      `2`,
		`$['k-1','a b','no']`:         `{"k-1":1,"a b":2}`,
		`$.books[-1].id`:              `"Z"`,
		`$.books[0,2].id`:             `["x","Z"]`,
		`$.books[-2:].id`:             `["y","Z"]`,
		`$.books[::2].id`:             `["x","Z"]`,
		`$..price`:                    `[8,12.5,30]`,
		`$.books.length()`:            `3`,
		`$.books[3]`:                  runtimeError,
		`$.books[?(@.tags)].id`:       `["x","Z"]`,
		`$.books[?(!@.tags)].id`:      `["y"]`,
		`$..[?(@.price>=12.5)].id`:    `["y","Z"]`,
		`$.books[?(@.id =~ /z/i)].id`: `["Z"]`,
		`$.books[?(@.id in ['y',1] || 'new' in @.tags && @.price > $.k-1)].id`:     `["x","y"]`,
		`States.Format('\{\} it\'s {}\\', $.big)`:                                  `"{} it's 9007199254740993\\"`,
		`States.Format($.t, true, null)`:                                           `"true and null"`,
		`States.Format('{}')`:                                                      runtimeError,
		`States.Array('{}', -1.50, States.Array())`:                                `["{}",-1.50,[]]`,
		`States.ArrayUnique($.list)`:                                               `[5,1.0,"1",{"a":1,"b":2}]`,
		`States.ArrayContains($.list, 5.0)`:                                        `true`,
		`States.ArrayPartition(States.ArrayRange(5, 1, -2), 2)`:                    `[[5,3],[1]]`,
		`States.ArrayRange(1, 1001, 1)`:                                            runtimeError,
		`States.ArrayGetItem($.list, 6)`:                                           runtimeError,
		`States.ArrayLength($.t)`:                                                  runtimeError,
		`States.MathAdd($.big, 2)`:                                                 `9007199254740995`,
		`States.MathAdd(-2.5, 0.5)`:                                                `-1`,
		`States.MathRandom(7, 8)`:                                                  `7`,
		`States.Base64Decode(States.Base64Encode('é?'))`:                           `"é?"`,
		`States.Hash('abc', 'MD5')`:                                                `"900150983cd24fb0d6963f7d28e17f72"`,
		`States.StringSplit('a,,b;c', ';,')`:                                       `["a","b","c"]`,
		`States.JsonToString($.books[0])`:                                          `"{\"id\":\"x\",\"price\":8,\"tags\":[\"new\"]}"`,
		`States.JsonMerge($.list[4], States.StringToJson('{"c":3,"a":0}'), false)`: `{"a":0,"b":2,"c":3}`,
		`States.JsonMerge($.list[4], $.list[5], true)`:                             runtimeError,
		`States.ArrayLength(States.StringSplit(States.UUID(), '-'))`:               `5`,
	} {
		output, err := Run(t.Context(), mustParse(t, machineOf(expression)), Options{Input: []byte(input)})
		if f, ok := errors.AsType[*Failure](err); ok {
			output = []byte(f.Name)
		}
		if string(output) != want {
			t.Errorf("%s: got %s (%v), want %s", expression, output, err, want)
		}
		for end := range expression { // no part of it may make the parser panic or hang
			_, _ = Parse("", []byte(machineOf(expression[:end])))
		}
	}
}

func TestJitterShortensDelays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		machine, start := mustParse(t, `{StartAt: A, States: {A: {Type: Task, Resource: "test:fail", Parameters: {Times: 100}, End: true,
			Retry: [{ErrorEquals: [States.ALL], MaxAttempts: 100, IntervalSeconds: 10, BackoffRate: 1, JitterStrategy: FULL}]}}}`), time.Now()
		_, err := Run(t.Context(), machine, Options{Tasks: testTasks()})
		if waited := time.Since(start).Seconds(); err != nil || waited < 400 || waited > 600 {
			t.Errorf("100 delays of up to 10 s took %v s, with %v", waited, err)
		}
	})
}

func TestAFinalErrorIsCaughtButNotRetried(t *testing.T) {
	machine, calls := mustParse(t, `{StartAt: A, States: {A: {Type: Task, Resource: "test:fail", End: true,
		Retry: [{ErrorEquals: [States.ALL]}], Catch: [{ErrorEquals: [States.ALL], Next: B}]}, B: {Type: Pass, InputPath: $.Error, End: true}}}`), 0
	output, err := Run(t.Context(), machine, Options{Tasks: taskFunc(func(context.Context, *Task) (json.RawMessage, error) {
		calls++
		return nil, fmt.Errorf("no value: %w", ErrFinal)
	})})
	if calls != 1 || string(output) != `"States.TaskFailed"` {
		t.Errorf("%d calls gave %s, %v", calls, output, err)
	}
}

func TestResultWriter(t *testing.T) {
	machine, objects := mustParse(t, `{StartAt: A, States: {A: {Type: Map, End: true, ToleratedFailureCount: 1, OutputPath: $.ResultWriterDetails.Key,
		ResultWriter: {Resource: "arn:aws:states:::s3:putObject", Parameters: {Bucket: b, Prefix: out}, WriterConfig: {Transformation: COMPACT, OutputType: JSONL}},
		ItemProcessor: {ProcessorConfig: {Mode: DISTRIBUTED}, StartAt: P, States: {P: {Type: Pass, InputPath: $.n, End: true}}}}}}`), memoryObjects{}
	output, err := Run(t.Context(), machine, Options{Input: []byte(`[{"n":1},{},{"n":3}]`), Objects: objects})
	var manifest struct {
		ResultFiles map[string][]struct{ Key string }
	}
	if err := errors.Join(err, json.Unmarshal([]byte(objects["b/"+strings.Trim(string(output), `"`)]), &manifest)); err != nil {
		t.Fatal(err)
	}
	var failed struct{ Input, Error string }
	_ = json.Unmarshal([]byte(objects["b/"+manifest.ResultFiles["FAILED"][0].Key]), &failed)
	if got := objects["b/"+manifest.ResultFiles["SUCCEEDED"][0].Key]; got != "1\n3\n" || failed.Input != "{}" || failed.Error != runtimeError {
		t.Errorf("wrote %q", objects)
	}
}

func TestEveryProblemIsReportedWithItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		`StartAt: A
States:
  A:
    Type: Task
    Resorce: x
    Parameters: {a.$: "States.Fromat('x')", b.$: 1}
    Retry: [{ErrorEquals: [States.ALL]}, {ErrorEquals: [E], MaxAttempts: -1}]
    Assign: {v: 1}
    Next: B
  B:
    Type: Map
    ResultPath: $.a[*]
    ItemProcessor: {StartAt: A, States: {A: {Type: Pass, Assign: {v: 2}, Next: C}}}
    End: true
  C: {Type: Succeed, Output: 1}
`: `f, line 4, column 5: state "A": a Task state needs Resource
f, line 5, column 5: state "A": a Task state has no field "Resorce"; did you mean "Resource"?
f, line 6, column 18: state "A": "a.$" cannot be "States.Fromat('x')": "States.Fromat" is not an intrinsic function; did you mean "States.Format"?
f, line 6, column 45: state "A": "b.$" cannot be 1: expected a path that starts with $, or an intrinsic function
f, line 7, column 14: state "A": States.ALL must stand alone, and last in Retry
f, line 7, column 61: state "A": MaxAttempts must be a whole number from 0 to 99999999
f, line 12, column 5: state "B": ResultPath must name a single value, without *, .., slices or filters
f, line 13, column 42: there is another state named "A"
f, line 13, column 67: state "A": the variable "v" belongs to an outer scope; use another name
f, line 13, column 74: state "A": Next names "C", which is no state of this branch; did you mean "A"?
f, line 15, column 3: state "C": nothing leads to it
f, line 15, column 22: state "C": Output belongs to JSONata, which is not supported; use JSONPath`,
		"{\"StartAt\": \"é\",\n \"States\": {\"é\": {\"Type\": \"Pass\", \"End\": true, \"End\": true}}}": `f, line 2, column 48: state "é": End is given twice`,
		"{\"StartAt\": \"A\",\n \"States\": {,}}":                                                         `f, line 2, column 13: this is not JSON: invalid character ',' looking for beginning of object key string`,
		`{"QueryLanguage": "JSONata", "StartAt": "A", "States": {}}`:                                      `f, line 1, column 2: JSONata is not supported; use JSONPath`,
		`{StartAt: A, States: {A: {Type: Pass, Next: A}}}`:                                                `f, line 1, column 14: no state ends this branch; give one End: true, or add a Succeed or Fail state`,
		`[]`: `f: a state machine must be an object`,
	} {
		if _, err := Parse("f", []byte(text)); err == nil || err.Error() != want {
			t.Errorf("got:\n%v\nwant:\n%s", err, want)
		}
	}
}
