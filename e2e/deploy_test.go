package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tarn/internal/deploy/access/accesstest"
	"tarn/internal/store/storetest"
	"tarn/internal/workflow"
)

// example is one that can be deployed.
type example struct {
	name        string
	params, day []string
	files       map[string]string // of the examples, by where they are put
	want        map[string]string // the rows of queries, after two runs
	// It may read the one but not write it, and do neither to what lies beside its data.
	source string
	beside []string
}

func examplesOnS3() []example {
	day := []string{"--date", "2024-01-31"}
	return []example{{
		name: "clicks", day: day,
		files:  map[string]string{"acme-inbox/clicks/20240130.json": "clicks/inbox/clicks/20240130.json", "acme-inbox/clicks/20240130.done": "clicks/inbox/clicks/20240130.done"},
		want:   map[string]string{"SELECT * FROM web_prod.pages ORDER BY 1": "/,3,2,2024-01-30 /prices,1,1,2024-01-30"},
		source: "acme-inbox/clicks/20240130.json",
		beside: []string{"acme-inbox/clicks/salaries.csv", "acme-lake/uat/clicks/a.parquet", "acme-lake/prod/clicks2/a.parquet", "acme-lake/prod/rejects/notes.txt"},
	}, {
		name:   "stock",
		files:  map[string]string{"acme-inbox/counts/shop_faro.csv": "stock/inbox/counts/shop_faro.csv", "acme-inbox/counts/shop_porto.csv": "stock/inbox/counts/shop_porto.csv"},
		want:   map[string]string{"SELECT count(*) FROM stock.counts": "4", "SELECT * FROM 's3://acme-lake/stock/reports/latest.csv'": "A1,29 B7,3"},
		source: "acme-inbox/counts/shop_faro.csv",
		beside: []string{"acme-inbox/counts/staff.csv", "acme-lake/stock/reports/other.csv", "acme-lake/stock/counts_old/a.parquet"},
	}, {
		name: "orders", day: day, params: []string{"--param", "lake=s3://acme-lake/shop", "--param", "inbox=s3://acme-inbox/in"},
		files:  map[string]string{"acme-inbox/in/orders_20240131.dat": "orders/in/orders_20240131.dat", "acme-inbox/in/orders_20240131.done": "orders/in/orders_20240131.done"},
		want:   map[string]string{"SELECT count(*), min(process_date) FROM shop.final": "4,2024-01-31"},
		source: "acme-inbox/in/orders_20240131.dat",
		beside: []string{"acme-inbox/in/refunds_20240131.dat", "acme-lake/shop/finally/a.parquet", "acme-lake/shop/a.csv"},
	}, {
		name: "glue", params: []string{"--param", "source=s3://acme-inbox/trips.csv"},
		files:  map[string]string{"acme-inbox/trips.csv": "trips.csv", "acme-inbox/customers.csv": "customers/customers.csv"},
		want:   map[string]string{"SELECT count(*) FROM 's3://acme-lake/ds-pq/nyc-tlc'": "416", "SELECT count(*) FROM 's3://acme-lake/transformed/customers.json'": "3"},
		source: "acme-inbox/customers.csv",
		beside: []string{"acme-inbox/suppliers.csv", "acme-lake/transformed-2/a.json"},
	}, {
		name: "taxi", params: []string{"--param", "lake=s3://acme-lake", "--param", "source=s3://acme-inbox/trips.csv"},
		files:  map[string]string{"acme-inbox/trips.csv": "trips.csv"},
		want:   map[string]string{"SELECT count(*) FROM taxi.pq_nyc_tlc": "208"},
		source: "acme-inbox/trips.csv",
		beside: []string{"acme-inbox/trips.csv.bak", "acme-lake/ds-csv/other/a.csv", "acme-lake/ds-pq/nyc-tlc-2/a.parquet"},
	}}
}

// addExamples also adds a pipeline that runs the examples' Glue scripts.
func (a *account) addExamples() {
	storetest.Must(a.t, os.CopyFS(a.dir, os.DirFS("../examples")))
	a.write("glue/pipeline.yaml", readFile(a.t, "testdata/glue_pipeline.yaml"))
}

func (e example) args(command string, more ...string) []string {
	return slices.Concat([]string{command, e.name + "/pipeline.yaml"}, e.params, more)
}

func TestDeployedExamplesDoTheirJobsWithinTheirPolicies(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	for _, e := range examplesOnS3() {
		for key, file := range e.files {
			content, err := os.ReadFile(filepath.Join(a.dir, file))
			storetest.Must(t, err)
			a.put(key, string(content))
		}
		a.calls = nil
		a.tarn(e.args("deploy")...).expect(done)
		for range 2 {
			a.tarn(append(e.args("run", "--compute", "aws"), e.day...)...).expect(done)
		}
		a.tarn(e.args("destroy")...).expect(done)
		for query, want := range e.want {
			a.expectRows(query, want)
		}

		policy := accesstest.Parse(t, a.tarn(e.args("deploy", "--emit", "iam")...).expect(done))
		ofData := slices.DeleteFunc(a.calls, func(c accesstest.Call) bool { return strings.Contains(c.Resource, ":::tarn-"+accountID) })
		if len(ofData) < 20 {
			t.Errorf("%s: only %d calls were recorded", e.name, len(ofData))
		}
		for _, call := range ofData {
			if !accesstest.Allows(policy, call) {
				t.Errorf("%s: the policy does not allow %v", e.name, call)
			}
		}
		for _, s := range policy.Statement {
			if strings.ContainsAny(strings.Join(s.Action, ""), "*?") || slices.Contains(s.Resource, "*") {
				t.Errorf("%s: a wildcard in %v", e.name, s)
			}
			for _, call := range e.forbidden(s.Action) {
				if accesstest.Allows(policy, call) || accesstest.Allows(a.role, call) {
					t.Errorf("%s: %v is allowed", e.name, call)
				}
			}
		}
	}
}

// forbidden tries actions on the data of others.
func (e example) forbidden(actions []string) []accesstest.Call {
	calls := []accesstest.Call{{Action: "s3:PutObject", Resource: "arn:aws:s3:::" + e.source}, {Action: "s3:DeleteObject", Resource: "arn:aws:s3:::" + e.source}}
	resources := []string{"arn:aws:s3:::acme-payroll", "arn:aws:glue:" + inAccount + "database/hr", "arn:aws:glue:" + inAccount + "table/hr/staff", "arn:aws:dynamodb:" + inAccount + "table/staff"}
	for _, key := range append(e.beside, "acme-payroll/2024.csv", "acme-lake/hr/staff.csv") {
		resources, calls = append(resources, "arn:aws:s3:::"+key), append(calls, accesstest.List(key), accesstest.List("acme-lake/"))
	}
	for _, action := range actions {
		if action == "dynamodb:ListTables" { // which is of all names or none
			continue
		}
		for _, resource := range resources {
			calls = append(calls, accesstest.Call{Action: action, Resource: resource})
		}
	}
	return calls
}

func (a *account) stacks() (names []string) {
	var all struct {
		Stacks []struct{ StackName, StackStatus string } `xml:"DescribeStacksResult>Stacks>member"`
	}
	a.get(&all, "cloudformation", "POST", "/?Action=DescribeStacks", "", "")
	for _, s := range all.Stacks {
		names = append(names, s.StackName+" "+s.StackStatus)
	}
	return names
}

func (a *account) expectStacks(want ...string) {
	a.t.Helper()
	if got := a.stacks(); !slices.Equal(got, want) {
		a.t.Fatalf("the stacks are %q, want %q", got, want)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("there is no %q in:\n%s", part, text)
		}
	}
}

func TestStacksAreMadeChangedAndRemovedAndLeaveTheData(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	const pipeline = "name: p\nparams: {env: prod}\nsteps:\n  - {id: load, copy: {from: s3://acme-inbox/a.csv, to: 's3://acme-lake/${env}/a.csv', mode: overwrite}}\n"
	a.write("p.yaml", pipeline)
	a.put("acme-inbox/a.csv", "id\n1\n")
	a.put("acme-lake/tarn/tarn-p/packages/mine.zip", "not tarn's")

	expectText(t, a.tarn("deploy", "p.yaml", "--dry-run", "--output", "csv").expect(done), "tarn-p,add,Function,AWS::Lambda::Function")
	a.expectStacks()
	missing := a.tarn("run", "p.yaml", "--compute", "aws")
	missing.expect(failed)
	expectText(t, missing.stderr.String(), "there is no stack tarn-p", "tarn deploy")

	a.tarn("deploy", "p.yaml", "--bucket", "acme-lake").expect(done)
	a.tarn("deploy", "p.yaml", "--param", "env=uat").expect(done)
	again := a.tarn("deploy", "p.yaml", "--bucket", "acme-lake", "--param", "env=prod")
	again.expect(done)
	expectText(t, again.stderr.String(), "tarn-p is up to date")
	a.expectStacks("tarn-p CREATE_COMPLETE", "tarn-p-uat-e3bbfe CREATE_COMPLETE")

	a.write("p.yaml", pipeline+"  - {id: check, assert: SELECT 1 = 2}\n  - {id: slow, needs: [], timeout: 1s, shell: sleep 60}\n")
	expectText(t, a.tarn("deploy", "p.yaml", "--bucket", "acme-lake", "--output", "csv").expect(done), "tarn-p,modify,Machine")
	changed := a.tarn("run", "p.yaml", "--compute", "aws", "--output", "jsonl")
	expectText(t, changed.expect(failed), `"status":"FAILED"`, `"error":"Tarn.Timeout"`, `"cause":"step slow: it did not finish in 1s"`)
	expectText(t, changed.stderr.String(), "load: copied 1 row", "load: succeeded", "check: failed", "Tarn.AssertionFailed: the assertion does not hold")
	expectText(t, a.tarn("run", "p.yaml", "--compute", "aws", "--param", "env=uat", "--output", "jsonl").expect(done), `"status":"SUCCEEDED"`)

	a.write("other.yaml", strings.Replace(pipeline, "name: p", "name: other", 1))
	for _, command := range []string{"deploy", "destroy"} {
		a.tarn(command, "other.yaml", "--stack-name", "tarn-p").expect(failed)
	}
	a.tarn("destroy", "p.yaml", "--dry-run").expect(done)
	a.tarn("destroy", "p.yaml", "--param", "env=uat").expect(done)
	a.expectStacks("tarn-p UPDATE_COMPLETE")
	for range 2 {
		a.tarn("destroy", "p.yaml").expect(done)
	}
	a.expectStacks()
	left := slices.DeleteFunc(a.keys("acme-lake"), func(key string) bool { return strings.Contains(key, "/.tarn-") })
	if want := []string{"prod/a.csv", "tarn/tarn-p/packages/mine.zip", "uat/a.csv"}; !slices.Equal(left, want) {
		t.Errorf("the bucket holds %q, want %q", left, want)
	}
}

// No step of this can be run twice and give the same.
const unrepeatableOnS3 = `name: once
params: {word: "it's $${x} %{y} <z>"}
steps:
  - {id: append, copy: {from: s3://acme-inbox/a.csv, to: "catalog:d.raw", location: s3://acme-lake/raw, mode: append}}
  - {id: pause, wait: 10m}
  - {id: script, retry: 2, sql: ../sql/script.hql}
  - {id: nested, run: {file: inner.yaml, params: {word: "${word}"}}}
  - {id: job, run: {file: job.py, params: {to: "s3://acme-lake/job/${run_date}"}}}
  - {id: long, timeout: 3h, sql: {file: ../sql/long.sql}}
  - {id: announce, shell: ./announce.sh}
`

// To purge again, and then to skip the write, would lose the rows.
const glueJob = `import sys
from awsglue.context import GlueContext
from awsglue.utils import getResolvedOptions
from pyspark.context import SparkContext
from rates import FACTOR

to = getResolvedOptions(sys.argv, ["to"])["to"]
glue = GlueContext(SparkContext())
rows = glue.create_dynamic_frame.from_catalog(database="d", table_name="raw").toDF()
glue.purge_s3_path(to, {"retentionPeriod": 0})
rows.select((rows.id * FACTOR).alias("id")).write.mode("append").parquet(to)
`

func TestRetriedInvocationsLoadOnce(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	a.put("acme-inbox/a.csv", "id\n1\n2\n")
	a.write("jobs/once.yaml", unrepeatableOnS3)
	a.write("jobs/inner.yaml", "params: {word: }\nsteps:\n  - copy: {from: s3://acme-inbox/a.csv, sql: \"SELECT '${word}' AS word FROM input\", to: s3://acme-lake/words, mode: append}\n")
	a.write("jobs/announce.sh", "#!/bin/sh\ntest \"$run_date\" = 2030-05-06\n")
	a.write("jobs/rates.py", "FACTOR = 100\n")
	a.write("jobs/job.py", glueJob)
	a.write("sql/long.sql", "INSERT INTO d.raw VALUES (3)")
	a.write("sql/script.hql", `CREATE DATABASE m LOCATION 's3://acme-lake/m'; USE m;
		DROP TABLE IF EXISTS t; CREATE TABLE t (id BIGINT); INSERT INTO t SELECT * FROM d.raw;
		CREATE TABLE u AS WITH raw AS (SELECT id * 10 AS id FROM t) SELECT * FROM raw; ALTER TABLE u RENAME TO v;
		CREATE VIEW w AS SELECT * FROM v; INSERT OVERWRITE DIRECTORY 's3://acme-lake/out' STORED AS PARQUET SELECT * FROM w; DROP VIEW w`)
	a.tarn("deploy", "jobs/once.yaml", "--image", "example/tarn", "--subnets", "subnet-0a1b2c3d").expect(done)

	var stumbled atomic.Bool
	a.refuses = func(c accesstest.Call) bool {
		return c.Action == "glue:CreateTable" && strings.HasSuffix(c.Resource, "m/w") && !stumbled.Swap(true)
	}
	replied := map[string]bool{}
	a.invoked = func(step string, invoke func() (json.RawMessage, error)) (json.RawMessage, error) {
		result, err := invoke()
		if err == nil && !replied[step] {
			replied[step] = true
			return nil, &workflow.Failure{Name: "Lambda.ServiceException", Cause: "the reply was lost"}
		}
		return result, err
	}
	a.start("tarn-once", "first", `{"date": "2030-05-06"}`).expect("SUCCEEDED")
	if !stumbled.Load() || len(replied) != 6 {
		t.Errorf("the script failed: %v; the steps that were repeated: %v", stumbled.Load(), replied)
	}
	a.expectRows("SELECT id FROM d.raw ORDER BY 1", "1 2 3")
	a.expectRows("SELECT id FROM 's3://acme-lake/job/2030-05-06' ORDER BY 1", "100 200")
	a.expectRows("SELECT id FROM m.t ORDER BY 1", "1 2")
	a.expectRows("SELECT id FROM 's3://acme-lake/out' ORDER BY 1", "10 20")
	a.expectRows("SELECT word, count(*) FROM 's3://acme-lake/words' GROUP BY 1", "it's ${x} %{y} <z>,2")

	// The last thing that an attempt at a script does is to say that it has ended.
	marks := 0
	a.refuses = func(c accesstest.Call) bool {
		if c.Action == "s3:PutObject" && strings.HasSuffix(c.Resource, "/attempt.json") {
			marks++
			return marks == 2
		}
		return false
	}
	a.write("jobs/killed.yaml", "steps: [{retry: 2, run: {file: job.py, params: {to: s3://acme-lake/killed}}}]")
	a.tarn("deploy", "jobs/killed.yaml", "--table", "d.raw=s3://acme-lake/raw").expect(done)
	expectText(t, a.start("tarn-killed", "first", "{}").expect("FAILED"), "an earlier attempt was killed")
}

func TestATopicInAnotherRegionIsToldByTheFunction(t *testing.T) {
	t.Parallel()
	const topic = "arn:aws:sns:eu-west-1:123456789012:etl"
	a := newAccount(t)
	a.write("far.yaml", "notify: "+topic+"\nsteps: [{shell: 'false'}]")
	a.tarn("deploy", "far.yaml").expect(done)
	expectText(t, a.start("tarn-far", "first", "{}").expect("FAILED"), "exit status 1")
	if len(a.calls) != 1 || a.calls[0].Action != "sns:Publish" || a.calls[0].Resource != topic {
		t.Errorf("the function called %v", a.calls)
	}
}

func TestScheduledRunsWaitTakeTurnsAndNotify(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	posts := make(chan string, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- string(body)
	}))
	defer hook.Close()
	const pipeline = `name: nightly
schedule: 0 8 * * *
timezone: Asia/Tokyo
notify: ["arn:aws:sns:us-east-1:123456789012:etl", "${env:HOOK}"]
steps:
  - {id: beside, shell: "true"}
  - {id: arrive, needs: [], wait: {for: "s3://acme-inbox/${run_date}.csv", timeout: 6h}}
  - {id: load, copy: {from: "s3://acme-inbox/${run_date}.csv", to: s3://acme-lake/days, mode: append}}
`
	deploy := func(more string) {
		a.write("p.yaml", pipeline+more)
		p := a.tarn("deploy", "p.yaml")
		p.Env = append(p.Env, "HOOK="+hook.URL)
		p.expect(done)
	}
	reach := func(e *execution, state string) {
		for reached := false; !reached; {
			select {
			case <-e.ended:
				t.Fatalf("it ended before %s: %v", state, e.described)
			case <-time.After(10 * time.Millisecond):
				e.states.Range(func(_, name any) bool { reached = name == state; return !reached })
			}
		}
	}
	deploy("")
	a.put("acme-inbox/2030-01-03.csv", "id\nx,y\n")
	first := a.start("tarn-nightly", "first", `{"time": "2030-01-01T23:00:00Z"}`)
	reach(first, "~pause arrive")
	second := a.start("tarn-nightly", "second", `{"time": "2030-01-02T23:00:00Z"}`)
	reach(second, "~queued")
	a.put("acme-inbox/2030-01-02.csv", "id,day\n1,2\n")
	first.expect("SUCCEEDED")
	second.expect("FAILED")
	a.expectRows("SELECT * FROM 's3://acme-lake/days'", "1,2")
	expectText(t, strings.Join(second.published, ""), "nightly for 2030-01-03 (run second) failed at step load")
	expectText(t, <-posts, `"run_date":"2030-01-03"`, `"run_id":"second"`, `"step":"load"`, `"cause":"s3://`)

	wrong := a.start("tarn-nightly", "wrong", `{"day": "2030-01-01"}`)
	expectText(t, wrong.expect("FAILED")+strings.Join(wrong.published, ""), "unknown field", "(run wrong) failed at step ~begin")

	deploy("  - {id: never, wait: {for: s3://acme-inbox/1999-01-01.csv, timeout: 1s}}\noverlap: skip\n")
	manual := a.tarn("run", "p.yaml", "--compute", "aws", "--date", "2031-01-01").start()
	manual.await("waiting", func() bool { return manual.said("arrive: started") })
	expectText(t, a.start("tarn-nightly", "third", `{"time": "2030-01-03T23:00:00Z"}`).expect("SUCCEEDED"), "an earlier run was still going")
	manual.signal(os.Interrupt)
	manual.expect(interrupted)
	expectText(t, a.start("tarn-nightly", "late", `{"date": "2030-01-02"}`).expect("FAILED"), "did not arrive within 1s")
}
