package schedule

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tarn/internal/store"
	"tarn/internal/store/storetest"
)

const (
	idle = "\nsteps: [{wait: 1ms}]\n"
	// blocked goes on until there is a file named go.
	blocked = "\nsteps:\n- {id: first, shell: 'echo once >> first'}\n- {id: second, shell: 'echo yes > began; until test -e go; do sleep 0.01; done'}\n"
)

func TestAYearAcrossBothClockChanges(t *testing.T) {
	const zone = "\ntimezone: America/New_York"
	r := newRig(t, "2030-01-01 00:00:00", map[string]string{
		"lost.yaml": "schedule: cron(30 2 * * ? *)" + zone + idle, "twice.yaml": "schedule: 30 1 * * *" + zone + idle, "rate.yaml": "schedule: rate(1 day)" + zone + idle,
	})
	want := map[string][]string{}
	for day := r.now; day.Year() == 2030; day = day.AddDate(0, 0, 1) {
		for _, clock := range []string{"00:00", "05:30", "06:30", "07:30"} {
			r.at(day.Format("2006-01-02 ") + clock + ":00")
		}
		date := day.Format("01-02 ")
		want["rate"] = append(want["rate"], date+"00:00")
		switch {
		case date > "03-10 " && date < "11-03 ":
			want["lost"] = append(want["lost"], date+"06:30")
		case date != "03-10 ":
			want["lost"] = append(want["lost"], date+"07:30")
		}
		if date > "03-10 " && date <= "11-03 " {
			want["twice"] = append(want["twice"], date+"05:30")
		} else {
			want["twice"] = append(want["twice"], date+"06:30")
		}
	}
	for name, dates := range want {
		r.equal(r.runs(name), dates...)
	}
}

func TestCatchup(t *testing.T) {
	files := map[string]string{}
	for _, catchup := range []string{"null", "true", "last", "false"} {
		files[catchup+".yaml"] = "schedule: 0 2 * * *\ncatchup: " + catchup + idle
	}
	r := newRig(t, "2030-01-01 03:00:00", files)
	r.at("2030-01-02 02:00:00")
	r.restart("2030-01-02 02:00:10")
	r.at("2030-01-02 02:00:10")
	r.restart("2030-01-05 12:00:00")
	r.at("2030-01-05 12:00:00")
	r.at("2030-01-06 02:00:59")
	r.equal(r.runs("null"), "01-02 02:00", "01-03 02:00", "01-04 02:00", "01-05 02:00", "01-06 02:00")
	r.equal(r.runs("true"), r.runs("null")...)
	r.equal(r.runs("last"), "01-02 02:00", "01-05 02:00", "01-06 02:00")
	r.equal(r.runs("false"), "01-02 02:00", "01-06 02:00")
}

func TestOverlap(t *testing.T) {
	r := newRig(t, "2030-01-01 00:00:00", map[string]string{
		"queue/queue.yaml": "schedule: rate(1 minute)" + blocked, "skip/skip.yaml": "schedule: rate(1 minute)\noverlap: skip" + blocked,
	})
	for minute := range 3 {
		r.set(fmt.Sprintf("2030-01-01 00:0%d:00", minute))
		r.tick(t.Context())
	}
	r.await("queue/began")
	r.equal(r.runs("queue"), "01-01 00:00")
	if _, err := r.Start(t.Context(), "queue", nil, time.Time{}); err == nil || !strings.Contains(err.Error(), "is busy") {
		t.Errorf("a second run at once: %v", err)
	}
	r.measures(`tarn_runs_queued{pipeline="queue"} 2`, `tarn_runs_skipped_total{pipeline="skip"} 2`, `tarn_runs_running{pipeline="skip"} 1`, `tarn_next_run_timestamp_seconds{pipeline="skip"} 1893456180`)
	r.write("queue/go", "")
	r.write("skip/go", "")
	r.work.Wait()
	r.equal(r.runs("queue"), "01-01 00:00", "01-01 00:01", "01-01 00:02")
	r.equal(r.runs("skip"), "01-01 00:00")
}

func TestAnInterruptedRunIsResumedAndACancelledOneIsNot(t *testing.T) {
	r := newRig(t, "2030-01-01 00:00:00", map[string]string{"a/a.yaml": "schedule: rate(1 day)" + blocked, "b/b.yaml": blocked})
	r.tick(t.Context())
	id, err := r.Start(t.Context(), "b", nil, time.Time{})
	storetest.Must(t, err)
	r.await("a/began")
	r.await("b/began")
	storetest.Must(t, r.Cancel(t.Context(), id))
	r.restart("2030-01-01 00:05:00")
	r.equal(r.runs("a"), "01-01 00:00 Run.Interrupted")
	r.write("a/go", "")
	r.write("b/go", "")
	r.at("2030-01-01 00:05:00")
	r.equal(r.runs("a"), "01-01 00:00")
	r.equal(r.lines("a/first"), "once")
	r.equal(r.runs("b"), "01-01 00:00 Run.Cancelled")
	storetest.Must(t, r.Resume(t.Context(), id, nil))
	r.work.Wait()
	r.equal(r.runs("b"), "01-01 00:00")
}

func TestAnInterruptedRunThatIsCancelledOrCannotBeResumed(t *testing.T) {
	r := newRig(t, "2030-01-01 00:00:00", map[string]string{"a/a.yaml": blocked, "b/b.yaml": blocked})
	id, err := r.Start(t.Context(), "a", nil, time.Time{})
	storetest.Must(t, err)
	_, err = r.Start(t.Context(), "b", nil, time.Time{})
	storetest.Must(t, err)
	r.await("a/began")
	r.await("b/began")
	r.restart("2030-01-01 00:05:00")
	storetest.Must(t, r.Cancel(t.Context(), id))
	r.write("a/go", "")
	r.options.Request.Catalog = "glue"
	r.at("2030-01-01 00:05:00")
	r.equal(r.runs("a"), "01-01 00:00 Run.Cancelled")
	r.equal(r.runs("b"), "01-01 00:00 Run.Interrupted")
	r.measures(`tarn_runs_failed_total{pipeline="b"} 1`)
}

func TestATriggerOnAStoreThatHangsHoldsUpNoOther(t *testing.T) {
	hanging, err := net.Listen("tcp", "127.0.0.1:0")
	storetest.Must(t, err)
	defer func() { _ = hanging.Close() }()
	r := newRig(t, "2030-01-01 00:00:00", map[string]string{
		"a.yaml": "schedule: rate(1 day)\nsteps: [{shell: 'echo yes > ran'}]",
		"b.yaml": "trigger: hdfs://" + hanging.Addr().String() + "/in/" + idle,
	})
	r.tick(t.Context())
	r.await("ran")
	r.equal(r.problems()) // so the look has not ended
}

// The state is that of a server killed between naming a run and making it.
func TestAStoredOrderWithNoRunIsStarted(t *testing.T) {
	r := newRig(t, "2030-01-01 03:00:00", map[string]string{"a.yaml": "schedule: 0 2 * * *" + idle})
	r.Close()
	storetest.Must(t, os.WriteFile(filepath.Join(r.options.State, store.Digest("a")+".json"), []byte(`{"version":1,"name":"a","schedule":"0 2 * * * UTC",
"activated":"2030-01-01T03:00:00Z","through":"2030-01-03T02:00:00Z","current":{"id":"20300102-020000-aaaaaaaa","date":"2030-01-02T02:00:00Z"},"queue":[{"date":"2030-01-03T02:00:00Z"}]}`), 0o600))
	r.restart("2030-01-03 02:00:01")
	r.at("2030-01-03 02:00:01")
	r.equal(r.runs("a"), "01-02 02:00", "01-03 02:00")
}

// A power cut leaves the journal empty, and the rows loaded.
func TestARunWhoseJournalIsLostLoadsOnce(t *testing.T) {
	r := newRig(t, "2030-01-01 00:00:00", map[string]string{
		"a.yaml": "schedule: rate(1 day)" + strings.Replace(blocked, "shell: 'echo once >> first'", "copy: {from: in.csv, to: out, format: csv, mode: append}", 1),
		"in.csv": "n\n1\n",
	})
	r.tick(t.Context())
	r.await("began")
	r.restart("2030-01-01 00:05:00")
	journals, _ := filepath.Glob(filepath.Join(r.options.Runs.Dir, "*", "journal.jsonl"))
	storetest.Must(t, os.Truncate(journals[0], 0))
	r.write("go", "")
	r.at("2030-01-01 00:05:00")
	r.equal(r.runs("a"), "01-01 00:00")
	if parts, _ := filepath.Glob(filepath.Join(r.dir, "out", "part-*")); len(parts) != 1 {
		t.Errorf("the rows are in %v", parts)
	}
}

func TestABrokenFileHoldsUpOnlyItself(t *testing.T) {
	const hourly = "schedule: 0 * * * *"
	r := newRig(t, "2030-01-01 00:30:00", map[string]string{
		"a.yaml": hourly + idle, "b.yaml": "name: mended\n" + hourly + idle, "same.yaml": "name: a\n" + hourly + idle,
		"typo.yaml": hourly + "\nstep: []", "needs.yaml": "params: {day: }\n" + hourly + idle, "asks.yaml": "params: {day: }" + idle,
		"data.json": `{"a": 1}`, "tarn.yaml": "threads: 1",
	})
	r.equal(r.problems(), "same.yaml", "needs.yaml", "typo.yaml")
	r.write("b.yaml", "name: mended\nsteps: [")
	r.at("2030-01-01 01:00:00")
	r.equal(r.problems(), "same.yaml", "b.yaml", "needs.yaml", "typo.yaml")
	r.equal(r.runs("a"), "01-01 01:00")
	r.equal(r.runs("mended"))
	r.write("b.yaml", "name: mended\n"+hourly+idle)
	r.write("a.yaml", "schedule: 15 * * * *"+idle)
	r.at("2030-01-01 02:10:00")
	r.at("2030-01-01 02:15:00")
	r.equal(r.runs("mended"), "01-01 01:00", "01-01 02:00")
	r.equal(r.runs("a"), "01-01 01:00", "01-01 02:15")
}

func TestARunThatCannotStartIsRecordedAndCanBeResumed(t *testing.T) {
	r := newRig(t, "2030-01-01 00:30:00", map[string]string{"a.yaml": "schedule: 0 * * * *\nsteps: [{run: _inner.yaml}]", "_inner.yaml": idle})
	r.write("_inner.yaml", "steps: [{oops: 1}]")
	r.at("2030-01-01 01:00:00")
	r.equal(r.runs("a"), "01-01 01:00 Run.Refused")
	r.write("_inner.yaml", idle)
	list, _ := r.options.Runs.List()
	storetest.Must(t, r.Resume(t.Context(), list[0].ID, nil))
	r.work.Wait()
	r.equal(r.runs("a"), "01-01 01:00")
}

func TestASecondServerWaitsAndTakesOver(t *testing.T) {
	r := newRig(t, "2030-01-01 00:30:00", map[string]string{"a.yaml": "schedule: 0 * * * *" + idle})
	first, second := r.Server, r.open()
	for _, r.Server = range []*Server{first, second} {
		r.at("2030-01-01 01:00:00")
	}
	r.equal(r.problems(), "a.yaml")
	first.Close()
	r.at("2030-01-01 02:00:00")
	r.equal(r.runs("a"), "01-01 01:00", "01-01 02:00")
}

func TestTriggers(t *testing.T) {
	r := newRig(t, "2030-01-01 00:00:00", map[string]string{
		"each.yaml":   "params: {file: }\ntrigger: {files: in/*.done, param: file}\nsteps: [{shell: 'cat \"$file\" >> each'}]",
		"batch.yaml":  "trigger: in/*.done" + idle,
		"in/old.done": "old\n",
	})
	r.write("in/a.done", "a")
	r.write("in/b [1].done", "b\n")
	r.write("in/other.csv", "")
	r.at("2030-01-01 00:01:00")
	r.equal(r.lines("each"))
	r.write("in/a.done", "all\n") // it was still being written
	r.at("2030-01-01 00:02:00")
	r.equal(r.lines("each"), "b")
	r.write("in/c.done", "c\n")
	r.restart("2030-01-01 00:03:00")
	for minute := 4; minute < 7; minute++ {
		r.at(fmt.Sprintf("2030-01-01 00:0%d:00", minute))
	}
	r.equal(r.lines("each"), "b", "all", "c")
	r.equal(r.runs("batch"), "01-01 00:02", "01-01 00:04")

	storetest.Must(t, os.Rename(filepath.Join(r.dir, "in"), filepath.Join(r.dir, "away")))
	r.at("2030-01-01 00:07:00")
	r.at("2030-01-01 00:08:00")
	storetest.Must(t, os.Rename(filepath.Join(r.dir, "away"), filepath.Join(r.dir, "in")))
	r.at("2030-01-01 00:09:00")
	r.at("2030-01-01 00:10:00")
	r.equal(r.lines("each"), "b", "all", "c")
}

func TestDataPipelineSchedules(t *testing.T) {
	definition := func(style, schedule string) string {
		return fmt.Sprintf(`{"objects": [{"id": "S", "type": "Schedule", "period": "1 day", %s}, {"id": "Box", "type": "Ec2Resource"},
{"id": "A", "type": "ShellCommandActivity", "runsOn": {"ref": "Box"}, "scheduleType": %q, "schedule": {"ref": "S"},
 "command": "echo #{format(@scheduledStartTime, 'dd.HH')} >> $OUT/%[2]s"}]}`, schedule, style)
	}
	r := newRig(t, "2030-01-05 06:00:00", nil)
	for name, content := range map[string]string{
		"cron.json":   definition("cron", `"startDateTime": "2030-01-01T02:00:00", "endDateTime": "2030-01-08T00:00:00"`),
		"series.json": definition("timeseries", `"startAt": "FIRST_ACTIVATION_DATE_TIME", "occurrences": "3"`),
		"demand.json": definition("ondemand", `"startAt": "FIRST_ACTIVATION_DATE_TIME"`),
	} {
		r.write(name, strings.ReplaceAll(content, "$OUT", r.dir))
	}
	r.at("2030-01-05 06:00:00")
	r.equal(r.lines("timeseries"))
	r.at("2030-01-20 00:00:00")
	r.equal(r.lines("cron"), "06.02", "07.02")
	r.equal(r.lines("timeseries"), "05.06", "06.06", "07.06")
	r.equal(r.runs("series"), "01-06 06:00", "01-07 06:00", "01-08 06:00")
	r.equal(r.runs("demand"))
}

func TestAFileThatIsSentAgainHasArrivedUnlessItsRowsWouldBeLoadedTwice(t *testing.T) {
	server := storetest.FakeS3(t)
	server.Setenv(t)
	send := func() {
		storetest.Fill(t, server.Store(t), "in", map[string]string{"a.done": "a.csv|1", "a.csv": "n\n1\n"})
	}
	send()
	r := newRig(t, "2030-01-01 00:00:00", map[string]string{
		"each.yaml":  "params: {file: }\ntrigger: {files: '" + server.URL("in/*") + "', param: file}\nsteps: [{shell: 'echo \"${file##*/}\" >> each'}]",
		"batch.yaml": "trigger: " + server.URL("in/a.csv") + idle,
	})
	r.work.Wait()
	r.each(func(p *pipeline) { // as a server recorded them before versions had times
		for name, version := range p.state.Seen {
			p.state.Seen[name] = strings.Join(strings.Fields(version)[:2], " ")
		}
	})
	r.at("2030-01-01 00:01:00")
	r.at("2030-01-01 00:02:00")
	r.equal(r.lines("each"))

	time.Sleep(time.Second) // S3's times are to the second
	send()
	r.at("2030-01-01 00:03:00")
	r.at("2030-01-01 00:04:00")
	r.equal(r.lines("each"), "a.done")
	r.equal(r.runs("batch"), "01-01 00:04")
}

func TestOldRunsArePrunedButNotTheNewestNorOthers(t *testing.T) {
	r := newRig(t, time.Now().UTC().Format(time.DateTime), map[string]string{"a.yaml": idle, "b.yaml": idle})
	for _, name := range []string{"a", "b", "a", "b", "a"} {
		_, err := r.Start(t.Context(), name, nil, time.Time{})
		storetest.Must(t, err)
		r.work.Wait()
	}
	storetest.Must(t, os.Remove(filepath.Join(r.dir, "b.yaml")))
	r.options.Keep = 1000 * 24 * time.Hour
	for _, days := range []int{999, 1001} {
		r.at(time.Now().UTC().AddDate(0, 0, days).Format(time.DateTime))
		if a, b := len(r.runs("a")), len(r.runs("b")); b != 2 || a != map[int]int{999: 3, 1001: 1}[days] {
			t.Errorf("after %d days, a has %d runs and b %d", days, a, b)
		}
	}
}
