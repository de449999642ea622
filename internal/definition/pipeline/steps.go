package pipeline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"tarn/internal/definition/graph"
	"tarn/internal/diag"
	"tarn/internal/job/copyjob"
	"tarn/internal/store"
	"tarn/internal/task/aws"
	"tarn/internal/task/native"
)

// compiler turns what a file holds into tasks.
type compiler struct {
	*decoder
	name     string
	backfill bool
	notes    []string
	topics   []string // the notices that go to SNS
}

var stepID = regexp.MustCompile(`^[^~:'"\\{}\x00-\x1f]+$`)

func (c *compiler) steps(steps []step) (compiled []graph.Step) {
	for i, s := range steps {
		action := c.action(s)
		if action.Name = cmp.Or(s.ID, nameAt(i)); !stepID.MatchString(action.Name) || len(action.Name) > 60 {
			c.fail(s.located, diag.New("%s cannot be a step's id", diag.Quote(s.ID)).Try("use up to 60 letters, digits and hyphens"))
		}
		next := graph.Step{Action: action, Retry: graph.Retry(s.Retry), Timeout: s.Timeout, At: c.place(s.located)}
		if s.Needs != nil {
			next.Needs = *s.Needs
		} else if i > 0 {
			next.Needs = []string{compiled[i-1].Name}
		}
		compiled = append(compiled, next)
	}
	return compiled
}

// nameAt is the name of a step with no id.
func nameAt(i int) string { return fmt.Sprint("step-", i+1) }

// keepPlaces returns a digest of each step with no id, and refuses a resumed run in which one may have moved.
// It would then be made again, and what took its place would count as done.
func (c *compiler) keepPlaces(steps []step, compiled []graph.Step, before []string) []string {
	all, unnamed := make([]string, len(steps)), make([]string, len(steps))
	for i, s := range compiled {
		text, _ := json.Marshal([]any{s.Resource, s.Parameters}) // the machine reports what cannot be written
		if all[i] = store.Digest(string(text))[:8]; steps[i].ID == "" {
			unnamed[i] = all[i]
		}
	}
	for i, digest := range before {
		if digest == "" || i < len(steps) && unnamed[i] == digest || slices.ContainsFunc(steps, func(s step) bool { return s.ID == nameAt(i) }) {
			continue
		}
		at := slices.Index(all, digest)
		if at < 0 && i < len(steps) && len(steps) != len(before) {
			at = i
		}
		if at >= 0 {
			c.fail(steps[at].located, diag.New("%s has no id, so the run knows it by its place, and steps have been moved, added or removed", nameAt(i)).
				Try("put id: %s on the step that was number %d", nameAt(i), i+1))
		}
	}
	return unnamed
}

func (c *compiler) action(s step) graph.Action {
	var actions []graph.Action
	add := func(resource string, parameters any) {
		actions = append(actions, graph.Action{Resource: resource, Parameters: parameters})
	}
	if s.Copy != nil {
		add(native.CopyResource, c.copy(s.located, *s.Copy))
	}
	if s.Crawl != nil {
		c.require(s.located, s.Crawl.Location != "", "crawl needs the key location")
		s.Crawl.Database = cmp.Or(s.Crawl.Database, "default")
		add(native.CrawlResource, s.Crawl)
	}
	if s.SQL != nil {
		add(native.SQLResource, c.sql(s.located, *s.SQL))
	}
	if s.Assert != nil {
		add(native.AssertResource, c.sql(s.located, *s.Assert))
	}
	if s.Wait != nil {
		c.require(s.located, s.Wait.For != "" || s.Wait.Timeout > 0, "wait needs the key for, or a duration")
		add(native.WaitResource, native.WaitOptions(*s.Wait))
	}
	if s.Shell != nil {
		add(native.ShellResource, native.ShellOptions{Args: *s.Shell, Variables: c.values.variables()})
	}
	if s.Run != nil {
		add(native.RunResource, native.RunOptions(*s.Run))
	}
	if s.Spark != nil {
		add(native.SparkResource, s.Spark)
	}
	if s.EMR != nil {
		add(aws.EMRResource, c.emr(*s.EMR))
	}
	if len(actions) == 0 && c.problems != nil {
		return graph.Action{} // its kind was probably misspelled, which has been said
	}
	c.require(s.located, len(actions) == 1, "a step is exactly one of copy, crawl, sql, assert, wait, shell, run, spark and emr")
	return append(actions, graph.Action{})[0]
}

func (c *compiler) require(at located, holds bool, problem string) {
	if !holds && !at.unfilled {
		c.fail(at, diag.New("%s", problem))
	}
}

func (c *compiler) copy(at located, o copyjob.Options) copyjob.Options {
	c.require(at, o.From != "" && o.To != "", "copy needs the keys from and to")
	hive := strings.EqualFold(o.Dialect, "hive") || strings.EqualFold(o.Engine, "spark")
	o.Where, o.SQL = c.fillSQL(at, o.Where, hive), c.fillSQL(at, o.SQL, hive)
	if err := o.Check(); err != nil {
		c.require(at, false, err.Error())
	}
	if c.backfill && o.Bookmark != "" {
		c.notes = append(c.notes, "a backfill neither reads nor moves the bookmark "+diag.Quote(o.Bookmark)+
			", so each day takes all of "+o.From+", even what was loaded before")
		o.Bookmark, o.BookmarkColumn, o.Lookback = "", "", ""
	}
	return o
}

// IsSQLFile goes by its name.
func IsSQLFile(name string) bool {
	return slices.Contains([]string{".sql", ".hql", ".q"}, path.Ext(name))
}

func (c *compiler) sql(at located, s sqlStep) native.SQLOptions {
	c.require(at, (s.Query == "") != (s.File == ""), "give either the key query or the key file")
	hasVariables := len(s.Hivevar)+len(s.Hiveconf) > 0
	c.require(at, s.Conn == "" || s.Dialect+s.Engine+s.Database == "" && !hasVariables, "conn sends the text as it is, so it takes no dialect, engine, database or variables")
	if !strings.ContainsAny(s.Query, " \n") && IsSQLFile(s.Query) { // as in sql: final.hql
		s.File, s.Query = s.Query, ""
		s.File = c.fillSQL(at, s.File, false)
	}
	s.Query = c.fillSQL(at, s.Query, strings.EqualFold(s.Dialect, "hive") || s.Dialect == "" && hasVariables || strings.EqualFold(s.Engine, "spark"))
	return native.SQLOptions(s)
}

func (c *compiler) fillSQL(at located, text string, hive bool) string {
	filled, problem := c.values.fillSQL(text, hive)
	if problem != nil {
		c.fail(at, problem)
		return text
	}
	return filled
}
