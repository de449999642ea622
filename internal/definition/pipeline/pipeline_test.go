package pipeline

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tarn/internal/definition"
	"tarn/internal/job/copyjob"
)

func TestValues(t *testing.T) {
	tokyo := time.FixedZone("", 9*3600)
	v := &values{params: map[string]string{"who": `O'Neil \ ${x}`, "lake": "s3://l"}, date: time.Date(2024, 3, 31, 2, 0, 0, 0, tokyo)}
	for text, want := range map[string]string{
		"${lake}/day=${run_date}":                    "s3://l/day=2024-03-31",
		"${run_date-1d:yyyyMMdd} ${run_date:HH:mm}":  "20240330 02:00",
		"${run_date-1M} ${run_date+1y-1w} $${lake}$": "2024-02-29 2025-03-24 ${lake}$",
		"${run_date-3h:yyyy/MM/dd/HH}":               "2024/03/30/23",
		"${who}":                                     `O'Neil \ ${x}`,
		"${lak}":                                     `"lak" is not a parameter; did you mean "lake"?`,
		"${run_date-1m}":                             `"m" is no unit of ${run_date-1m}; use h, d, w, M (months) or y`,
	} {
		got, err := v.fill(text)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
	for _, c := range []struct {
		hive       bool
		text, want string
	}{
		{false, "-- it's\nSELECT 'a''${who}', \"${lake}\"", "-- it's\nSELECT 'a''O''Neil \\ ${x}', \"s3://l\""},
		{true, `SELECT '\'${who}', ${hivevar:n}`, `SELECT '\'O\'Neil \\ \u0024{x}', ${hivevar:n}`},
	} {
		if got, err := v.fillSQL(c.text, c.hive); err != nil || got != c.want {
			t.Errorf("%s gave %s, %v", c.text, got, err)
		}
	}
}

func TestEveryProblemIsReportedWithItsPosition(t *testing.T) {
	_, err := Load("p.yaml", []byte(`name: p
shedule: rate(1 day)
params: {day: }
steps:
  - id: a
    copy: {from: x, to: y, partiton-by: z, mode: sideways}
    retry: {delay: 30}
  - id: b
    needs: [c]
    emr: {steps: [{name: x}]}
  - id: c
    sql: SELECT '${nope}'
  - copy: {from: x, to: "o/${typo}"}
`), definition.Options{Params: map[string]string{"dya": "1"}})
	want := []string{
		`line 2, column 1: "shedule" is not a key of a pipeline; did you mean "schedule"?`,
		`line 3, column 9: a value is given for "dya", which is not a parameter; did you mean "day"?`,
		`line 3, column 10: the parameter "day" has no default`,
		`line 5, column 5: --mode "sideways" is not supported`,
		`line 6, column 28: "partiton-by" is not a key of copy; did you mean "partition-by"?`,
		`line 7, column 20: delay takes a duration`,
		`line 8, column 5: steps wait for each other: b needs c needs b`,
		`line 10, column 19: a step of emr is exactly one of command, jar and spark`,
		`line 11, column 5: "nope" is not a parameter`,
		`line 13, column 25: "typo" is not a parameter`,
	}
	got := strings.Split(err.Error(), "\n")
	for i, line := range got {
		if len(got) != len(want) || !strings.HasPrefix(line, "p.yaml, "+want[i]) {
			t.Fatalf("problem %d of:\n%v", i+1, err)
		}
	}
}

func TestANoticeToAFIFOTopicHasAGroup(t *testing.T) {
	for topic, want := range map[string]bool{"etl": false, "etl.fifo": true} {
		loaded, err := Load("p.yaml", []byte(`notify: {to: "arn:aws:sns:eu-west-1:111122223333:`+topic+`"}
steps: [{id: a, sql: SELECT 1}]`), definition.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if machine := string(loaded.Machine); strings.Contains(machine, "MessageGroupId") != want || strings.Contains(machine, "MessageDeduplicationId") != want {
			t.Errorf("%s: %s", topic, machine)
		}
	}
}

// copyOf returns the options of a pipeline's first step.
func copyOf(t *testing.T, text string, options definition.Options) copyjob.Options {
	t.Helper()
	loaded, err := Load("p.yaml", []byte(text), options)
	if err != nil {
		t.Fatal(err)
	}
	return loaded.Graph.Steps[0].Parameters.(copyjob.Options)
}

func TestAnAliasIsItsValueEverywhere(t *testing.T) {
	o := copyOf(t, `params: {lake: &l "s3://lake", archive: *l, zone: &z Asia/Tokyo, column: &c id}
timezone: *z
steps: [copy: {from: *l, to: "${archive}/${run_date:HH}", rename: {key: *c}}]`, definition.Options{Date: time.Unix(0, 0)})
	if got, want := fmt.Sprint(o.From, " ", o.To, " ", o.Rename), "s3://lake s3://lake/09 [`key`=id]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestADayWithNoMidnightIsStillThatDay(t *testing.T) {
	const text = `timezone: America/Santiago
steps: [copy: {from: "${run_date}", to: "${run_date-1d}"}]`
	for day, want := range map[int]string{8: "2024-09-08 2024-09-07", 9: "2024-09-09 2024-09-08"} {
		o := copyOf(t, text, definition.Options{Date: time.Date(2024, 9, day, 0, 0, 0, 0, time.UTC), Backfill: true})
		if got := o.From + " " + o.To; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
