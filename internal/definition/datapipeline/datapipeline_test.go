package datapipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tarn/internal/definition"
	"tarn/internal/diag"
	"tarn/internal/task/activity/spec"
	"tarn/internal/workflow"
)

func options() definition.Options {
	return definition.Options{Date: time.Date(2011, 5, 24, 17, 10, 0, 0, time.UTC)}
}

func load(t *testing.T, text string, options definition.Options) *definition.Definition {
	t.Helper()
	if !Is([]byte(text)) {
		t.Fatal("it is not taken for a Data Pipeline")
	}
	d, err := Load("p.json", []byte(text), options)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// recorder does tasks, and fails those whose commands say so.
type recorder struct {
	mu         sync.Mutex
	began      time.Time
	events     []string
	activities map[string]spec.Activity
}

func (r *recorder) Run(ctx context.Context, t *workflow.Task) (json.RawMessage, error) {
	var activity spec.Activity
	var notice spec.Notice
	_, _ = json.Unmarshal(t.Input, &activity), json.Unmarshal(t.Input, &notice)
	r.mu.Lock()
	r.events = append(r.events, strings.TrimSpace(fmt.Sprint(time.Since(r.began), " ", t.State, " ", notice.Message, " ", notice.Cause)))
	r.activities[t.State] = activity
	r.mu.Unlock()
	if len(activity.Work) > 0 && activity.Work[0].Shell != nil {
		switch activity.Work[0].Shell.Text {
		case "fail":
			return nil, &workflow.Failure{Name: "Failed", Cause: "it broke"}
		case "invalid":
			return nil, &workflow.Failure{Name: spec.Invalid}
		case "hang":
			<-ctx.Done()
			return nil, ctx.Err()
		case "slow":
			time.Sleep(time.Minute)
		}
	}
	return json.RawMessage("{}"), nil
}

func run(t *testing.T, d *definition.Definition) (r *recorder, err error) {
	t.Helper()
	machine, err := workflow.Parse("machine", d.Machine)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		r = &recorder{began: time.Now(), activities: map[string]spec.Activity{}}
		_, err = workflow.Run(t.Context(), machine, workflow.Options{ID: "run", Input: d.Input, Tasks: r})
	})
	slices.Sort(r.events)
	return r, err
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func withArgument(expression string) string {
	quoted, _ := json.Marshal(expression)
	return `{"objects": [
{"id": "Default", "scheduleType": "cron", "schedule": {"ref": "Daily"}, "myInherited": "#{id}!"},
{"id": "Daily", "type": "Schedule", "period": "1 day", "startAt": "FIRST_ACTIVATION_DATE_TIME"},
{"id": "In", "type": "S3DataNode", "directoryPath": "s3://b/#{name}", "name": "in"},
{"id": "A", "type": "ShellCommandActivity", "command": "echo", "input": {"ref": "In"}, "scriptArgument": ` + string(quoted) + `,
 "myTime": "2011-05-24T17:10:00", "myList": ["one", "two"], "myLoop": "#{myLoop}", "myWide": "#{myWide}#{myWide}"}],
"parameters": [{"id": "myCount", "type": "Integer", "default": "07"}, {"id": "myPattern", "default": "YYYY"},
 {"id": "myYear", "default": "#{year(myTime)}"}, {"id": "myNone", "optional": "true"}]}`
}

func TestExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		"#{day(myTime)} #{dayOfYear(myTime)} #{hour(myTime)} #{minute(myTime)} #{month(myTime)} #{year(myTime)}": "24 144 17 10 5 2011",

		"#{firstOfMonth(myTime)} #{midnight(myTime)}":           "2011-05-01T17:10:00 2011-05-24T00:00:00",
		"#{sunday(myTime)} #{sunday(sunday(myTime))}":           "2011-05-22T17:10:00 2011-05-22T17:10:00",
		"#{yesterday(myTime)} #{minusDays(myTime, -1)}":         "2011-05-23T17:10:00 2011-05-25T17:10:00",
		"#{plusMinutes(myTime,1)} #{minusHours(myTime,18)}":     "2011-05-24T17:11:00 2011-05-23T23:10:00",
		"#{plusWeeks(myTime,1)} #{minusYears(myTime,1)}":        "2011-05-31T17:10:00 2010-05-24T17:10:00",
		"#{plusMonths(makeDate(2012,1,31),1)}":                  "2012-02-29T00:00:00",
		"#{plusPeriod(makeDateTime(2011,5,24,14,21),'2 Days')}": "2011-05-26T14:21:00",
		"#{format(myTime,'YYYY-MM-dd hh:mm:ss z')}":             "2011-05-24 05:10:00 UTC",
		`#{format(myTime, "d MMM 'at' H")}`:                     "24 May at 17",
		"#{format(myTime, '#{myPattern}')}":                     "2011",

		"#{format(inTimeZone(myTime, 'America/Los_Angeles'), 'HH:mm')}":                   "10:10",
		"#{plusDays(inTimeZone(makeDateTime(2011,3,12,20,0), 'America/Los_Angeles'), 1)}": "2011-03-13T12:00:00",

		"#{@scheduledStartTime}..#{@scheduledEndTime}":            "2011-05-24T17:10:00..2011-05-25T17:10:00",
		"#{1 + 2 * 3} #{(1 - 2) * 3} #{1 / 2} #{1.0 / 2} #{2^2}":  "7 -3 0 0.5 4.0",
		`#{"hel" + 'lo}' + 1} #{myCount} #{myCount + 1}`:          "hello}1 07 8",
		"#{'this is ' + myList}":                                  "this is one|this is two",
		"#{input.directoryPath} #{input} #{parent.@id} #{myYear}": "s3://b/in In A 2011",
		"#{myInherited} #{input.myInherited} [#{myNone}]":         "A! In! []",
		"${input1} # {x} #":                                       "${input1} # {x} #",
	} {
		r, _ := run(t, load(t, withArgument(expression), options()))
		if got := strings.Join(r.activities["A"].Work[0].Shell.Arguments, "|"); got != want {
			t.Errorf("%s: got %q, want %q", expression, got, want)
		}
	}
}

func TestBadExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		"#{formt(myTime, 'Y')}":         `there is no function "formt"; did you mean "format"?`,
		"#{day(myTime, 1)}":             "day takes 1 argument, not 2",
		"#{day('soon')}":                `"soon" is not a date and time`,
		"#{makeDate(2011, 2, 30)}":      "is not a date and time",
		"#{format(myTime, 'ii')}":       `the pattern "ii"`,
		"#{1 / 0}":                      "divides by zero",
		"#{9223372036854775807 + 1}":    "out of range",
		"#{1":                           "ends where } should be",
		"#{'a}":                         "quote that is not closed",
		"#{}":                           "has '}' where",
		"#{myLoop}":                     "refers to itself",
		"#{myWide}":                     "refers to itself",
		"#{input.filePath}":             `"In" has no field "filePath"`,
		"#{command.x}":                  "command is no reference",
		"#{errorMessage}":               "only known to an alarm",
		"#{myOther}":                    "the parameter myOther has no value; give --param myOther=VALUE",
		strings.Repeat("#{myList}", 11): "more than 1,000 values",
	} {
		_, err := Load("p.json", []byte(withArgument(expression)), options())
		if err == nil || !strings.HasPrefix(err.Error(), "p.json, line 5, column 88: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", expression, err, want)
		}
	}
}

func TestScheduledTime(t *testing.T) {
	for _, c := range []struct {
		style, schedule string
		backfill        bool
		want            string
	}{
		{"cron", `"period": "6 hours", "startDateTime": "2011-01-01T01:00:00"`, false, "05-24 13 05-24 19"},
		{"timeseries", `"period": "6 hours", "startDateTime": "2011-01-01T01:00:00"`, false, "05-24 07 05-24 13"},
		{"timeseries", `"period": "6 hours", "startDateTime": "2011-01-01T01:00:00"`, true, "05-24 17 05-24 23"},
		{"cron", `"period": "1 month", "startDateTime": "makeDate(2011,1,31)"`, false, "04-30 00 05-31 00"},
		{"cron", `"period": "1 day", "startDateTime": "2011-01-01T00:00:00", "occurrences": 2`, false, "01-02 00 01-03 00"},
		{"cron", `"period": "1 hour", "startDateTime": "2011-01-01T00:00:00", "endDateTime": "2011-01-01T01:00:00"`, false, "01-01 00 01-01 01"},
		{"ONDEMAND", `"period": "1 day"`, false, "05-24 17 05-24 17"},
	} {
		o := options()
		o.Backfill = c.backfill
		r, _ := run(t, load(t, fmt.Sprintf(`{"objects": [{"id": "S", "type": "Schedule", %s},
{"id": "A", "type": "ShellCommandActivity", "scheduleType": %q, "schedule": {"ref": "S"},
 "command": "#{format(@scheduledStartTime, 'MM-dd HH')} #{format(@scheduledEndTime, 'MM-dd HH')}"}]}`, c.schedule, c.style), o))
		equal(t, r.activities["A"].Work[0].Shell.Text, c.want)
	}
}

func TestParameters(t *testing.T) {
	const text = `{"objects": [{"id": "M", "type": "Ec2Resource", "instanceType": "#{myUnused}"},
{"id": "A", "type": "ShellCommandActivity", "runsOn": {"ref": "M"}, "command": "#{myA}#{myB}#{myC}#{myD}", "scriptArgument": "#{myList}", "pipelineLogUri": "#{myLogs}"}],
"parameters": [{"id": "myA", "default": "1"}, {"id": "myB", "default": "1"}, {"id": "myC", "default": "1"}, {"id": "myD", "default": "1", "allowedValues": ["1", "4"]},
 {"id": "myUnused"}, {"id": "myLogs"}, {"id": "myList", "isArray": "true"}],
"values": {"myB": "2", "myC": "2", "myD": "2"}}`
	o := options()
	o.Values, o.Params = filepath.Join(t.TempDir(), "values.json"), map[string]string{"myD": "4", "myList": "x,y"}
	if err := os.WriteFile(o.Values, []byte(`{"values": {"myC": "3", "myD": "3"}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	d := load(t, text, o)
	r, _ := run(t, d)
	equal(t, r.activities["A"].Work[0].Shell, &spec.Shell{Script: spec.Script{Text: "1234"}, Arguments: []string{"x", "y"}})
	equal(t, d.Notes, []string{"the parameter myLogs has no value, so logs are only kept with the run"})

	o.Values, o.Params = "", map[string]string{"myLis": "x"}
	_, err := Load("p.json", []byte(text), o)
	equal(t, strings.Split(fmt.Sprint(err), "\n"), []string{
		`p.json: the definition has no parameter "myLis"; did you mean "myList"?`,
		"p.json, line 2, column 108: the parameter myList has no value; give --param myList=VALUE, or --values FILE",
		`p.json, line 5, column 36: the parameter myD takes one of "1", "4", and "2" is not`,
	})
	o.Params, o.Checking = map[string]string{"myD": "1"}, true
	equal(t, load(t, text, o).Notes[0], "the parameter myList has no value, so what uses it is not checked; a run needs --param myList=VALUE")
}

func TestEveryProblemIsReported(t *testing.T) {
	_, err := Load("p.json", []byte(`{"objects": [
{"id": "A", "type": "HiveActivty"},
{"id": "B", "type": "PigActivity"},
{"id": "C", "type": "ShellCommandActivity", "command": "x",
"dependOn": {"ref": "B"},
"input": {"ref": "Nod"},
"output": {"ref": "B"},
"attemptTimeout": "5 ages"},
{"id": "C"},
{"id": "Node", "type": "S3DataNode"},
{"id": "D", "type": "CopyActivity", "input": {"ref": "Node"}},
{"id": "E", "type": "EmrActivity", "dependsOn": {"ref": "F"},
"step": "command-runner.jar,pig-script,job.pig"},
{"id": "F", "type": "EmrActivity", "dependsOn": {"ref": "E"}},
{"id": "G", "parent": {"ref": "G"}, "type": "CSV"}
]}`), options())
	equal(t, diag.IsUsage(err), true)
	equal(t, strings.Split(fmt.Sprint(err), "\n"), []string{
		`p.json, line 2, column 13: "HiveActivty" is not a type of object; did you mean "HiveActivity"?`,
		`p.json, line 3, column 13: "B" is a PigActivity, which needs a Hadoop cluster and is not supported; do its work in a HiveActivity or a ShellCommandActivity`,
		`p.json, line 5, column 13: ShellCommandActivity has no field "dependOn"; did you mean "dependsOn"?`,
		`p.json, line 6, column 10: no object has the id "Nod"; did you mean "Node"?`,
		`p.json, line 7, column 11: output must refer to a data node, and "B" is not one`,
		`p.json, line 8, column 1: attemptTimeout of "C": "5 ages" is not a period; write a number and minutes, hours, days, weeks, months or years`,
		`p.json, line 9, column 1: the id "C" is taken by the object on line 4`,
		`p.json, line 11, column 1: the CopyActivity "D" needs output`,
		`p.json, line 12, column 1: steps wait for each other: E needs F needs E`,
		`p.json, line 13, column 1: step of "E": "pig-script" needs a cluster, and is not supported; a step can be a Hive script, a shell script, spark-submit, a jar, DynamoDBExport or DynamoDBImport`,
		`p.json, line 15, column 23: "G" is its own ancestor`,
	})
	broken := []byte("{\"objects\": [\n{\"id\": \"A\",}]}")
	_, err = Load("p.json", broken, options())
	equal(t, Is(broken), true)
	equal(t, strings.HasPrefix(fmt.Sprint(err), "p.json, line 2, column 12: this is not JSON"), true)
}

func TestOrderRetriesAndAlarms(t *testing.T) {
	r, err := run(t, load(t, `{"objects": [
{"id": "Default", "failureAndRerunMode": "CASCADE"},
{"id": "Shell", "type": "ShellCommandActivity", "command": "ok"},
{"id": "Tell", "type": "SnsAlarm", "topicArn": "arn", "message": "#{node.name} is #{node.@status}"},
{"id": "Ready", "type": "S3KeyExists", "s3Key": "s3://b/k"},
{"id": "Data", "type": "S3DataNode", "directoryPath": "s3://b/d", "precondition": {"ref": "Ready"}},
{"id": "Read", "parent": {"ref": "Shell"}, "input": {"ref": "Data"}, "onSuccess": {"ref": "Tell"}},
{"id": "Write", "parent": {"ref": "Shell"}, "command": "slow", "output": {"ref": "Data"}},
{"id": "Fail", "parent": {"ref": "Shell"}, "command": "fail", "maximumRetries": "1", "retryDelay": "2 minutes", "onFail": {"ref": "Tell"}},
{"id": "Hang", "parent": {"ref": "Shell"}, "command": "hang", "maximumRetries": "1", "attemptTimeout": "30 seconds"},
{"id": "Invalid", "parent": {"ref": "Shell"}, "command": "invalid"},
{"id": "After", "parent": {"ref": "Shell"}, "dependsOn": {"ref": "Fail"}, "onFail": {"ref": "Tell"}},
{"id": "Quiet", "parent": {"ref": "After"}, "failureAndRerunMode": "none", "workerGroup": "w"}
]}`, options()))
	equal(t, fmt.Sprint(err), "Failed: step Fail: it broke")
	equal(t, r.events, []string{
		"0s Fail", "0s Hang", "0s Invalid", "0s Write",
		"1m0s Read", "1m0s Ready for Data", "1m0s Tell for Read finished Read is FINISHED",
		"2m0s Fail", "2m0s Tell for Fail failed Fail is FAILED it broke",
		"31s Hang",
	})
}

func TestCascadeSetsOffAlarms(t *testing.T) {
	r, _ := run(t, load(t, `{"objects": [
{"id": "Tell", "type": "SnsAlarm", "topicArn": "arn", "message": "#{node.@status}"},
{"id": "A", "type": "ShellCommandActivity", "command": "invalid"},
{"id": "B", "type": "ShellCommandActivity", "command": "ok", "dependsOn": {"ref": "A"}, "onFail": {"ref": "Tell"}, "failureAndRerunMode": "cascade"}]}`, options()))
	equal(t, r.events, []string{"0s A", "0s Tell for B cascade_failed CASCADE_FAILED something that it depends on has failed"})
}

func TestSecretsStayOutOfTheMachine(t *testing.T) {
	const text = `{"objects": [
{"id": "One", "type": "JdbcDatabase", "connectionString": "jdbc:mysql://h/d?password=hidden1", "*password": "hidden2"},
{"id": "Two", "type": "JdbcDatabase", "connectionString": "#{myURL}", "*password": "#{myWord}"},
{"id": "A", "type": "SqlActivity", "database": {"ref": "One"}, "script": "COPY t CREDENTIALS 'aws_access_key_id=id;aws_secret_access_key=hidden3'"},
{"id": "B", "type": "SqlActivity", "database": {"ref": "Two"}, "script": "CREATE USER u PASSWORD 'hidden4'"},
{"id": "C", "type": "ShellCommandActivity", "command": "tool --password hidden5 -phidden2 #{*myKey} #{myPlain}"}],
"parameters": [{"id": "*myKey"}, {"id": "myWord"}]}`
	o := options()
	o.Params = map[string]string{"myURL": "jdbc:mysql://u:hidden6@h/d", "myWord": "hidden7", "myKey": "hidden8", "myPlain": "shown"}
	d := load(t, text, o)
	equal(t, strings.Contains(string(d.Machine), "hidden"), false)
	equal(t, len(d.Secrets), 8)
	equal(t, d.SecretParams, []string{"myKey", "myURL", "myWord"})

	o.Params, o.Resumed = map[string]string{"myPlain": "shown"}, true
	r, _ := run(t, load(t, text, o))
	equal(t, r.activities["C"].Work[0].Shell.Text, "tool --password #{secret C.command.1.1.1} -p#{secret One.*password.1} #{secret myKey} shown")
}

func TestFormOfTheAPIAndRepeatedKeys(t *testing.T) {
	for _, text := range []string{
		`{"objects": [{"id": "A", "type": "EmrActivity", "step": "a.jar,org.apache.hadoop.dynamodb.tools.DynamoDbImport,s3://b/x,t,0.25",
"step": "command-runner.jar,hive-script,--run-hive-script,--args,-f,s3://b/q,-d,L=a\\,b"}]}`,
		`{"objects": [{"id": "A", "fields": [{"key": "type", "stringValue": "EmrActivity"},
{"key": "step", "stringValue": "a.jar,org.apache.hadoop.dynamodb.tools.DynamoDbImport,s3://b/x,#{myTable},0.25"},
{"key": "step", "stringValue": "command-runner.jar,hive-script,--run-hive-script,--args,-f,s3://b/q,-d,L=a\\,b"}]}],
"parameterValues": [{"id": "myTable", "stringValue": "t"}]}`,
	} {
		r, _ := run(t, load(t, text, options()))
		work := r.activities["A"].Work
		equal(t, work[0].HiveCopy.To.DynamoDB, &spec.DynamoDB{Table: "t", WritePercent: "0.25"})
		equal(t, []string{work[0].HiveCopy.From.Files.URL, work[1].Hive.URI, work[1].Hive.Variables["L"]}, []string{"s3://b/x", "s3://b/q", "a,b"})
	}
}

func TestCopyOptions(t *testing.T) {
	for options, want := range map[string]spec.Format{
		"EMPTYASNULL":                                    {Delimiter: "|", Quote: new("")},
		"format as csv IGNOREHEADER AS 2":                {Delimiter: ",", HeaderLines: 2},
		`DELIMITER '\t' NULL AS 'nil' ESCAPE`:            {Delimiter: "\t", Quote: new(""), Null: "nil", Escape: `\`},
		`CSV QUOTE AS '''' COMPUPDATE OFF DELIMITER ';'`: {Delimiter: ";", Quote: new("'")},
	} {
		node := spec.Node{Files: &spec.Files{}}
		equal(t, applyCopyOptions(options, &node), nil)
		equal(t, node.Format, want)
	}
	equal(t, fmt.Sprint(applyCopyOptions("CSV MAXERROR 5", &spec.Node{})), `the option "MAXERROR" is not supported`)
}

func TestLongIDsAreKeptWhole(t *testing.T) {
	const activity, alarm = "CopyYesterdaysOrdersToTheReportingWarehouse", "TellTheDataPlatformTeamOnCall"
	r, err := run(t, load(t, `{"objects": [
{"id": "`+alarm+`", "type": "SnsAlarm", "topicArn": "arn", "message": "done"},
{"id": "`+activity+`", "type": "ShellCommandActivity", "command": "ok", "onSuccess": {"ref": "`+alarm+`"}}
]}`, options()))
	equal(t, err, nil)
	equal(t, r.events, []string{"0s " + activity, "0s " + alarm + " for " + activity + " finished done"})
}

func TestACopyOptionWithNoValueLeavesTheNextAlone(t *testing.T) {
	for _, options := range []string{"STATUPDATE REMOVEQUOTES COMPUPDATE IGNOREHEADER 1", "statupdate off REMOVEQUOTES COMPUPDATE PRESET IGNOREHEADER AS 1 PARALLEL"} {
		var node spec.Node
		equal(t, applyCopyOptions(options, &node), nil)
		equal(t, node.Format, spec.Format{Delimiter: "|", HeaderLines: 1})
	}
}

func TestAHadoopActivityThatRunsACommandIsAShellCommand(t *testing.T) {
	const activity = `{"objects": [{"id": "A", "type": "HadoopActivity", "jarUri": "command-runner.jar", "argument": [%s]}]}`
	r, _ := run(t, load(t, fmt.Sprintf(activity, `"bash", "-c", "true"`), options()))
	equal(t, r.activities["A"].Work, []spec.Work{{Shell: &spec.Shell{Script: spec.Script{Text: `exec "$@"`}, Arguments: []string{"bash", "-c", "true"}}}})
	_, err := Load("p.json", fmt.Appendf(nil, activity, `"touch", "a", "b"`), options())
	equal(t, strings.Contains(fmt.Sprint(err), `"touch" needs a cluster, and is not supported`), true)
}
