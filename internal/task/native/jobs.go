package native

import (
	"context"
	"fmt"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/job/copyjob"
	"tarn/internal/job/crawl"
	"tarn/internal/job/query"
	"tarn/internal/location"
	"tarn/internal/task"
	"tarn/internal/workflow"
)

// Copy makes a copy, once for all of the task's tries.
func Copy(ctx context.Context, env task.Env, t *workflow.Task, options copyjob.Options) error {
	env, options.Token = env.For(t), t.Token
	summary, err := copyjob.Run(ctx, options, env.CopyEnv())
	if err != nil {
		return err
	}
	if options.Bookmark != "" && !options.DryRun && env.Bookmarked != nil {
		env.Bookmarked(env.Locations, options.Bookmark, options.To)
	}
	if options.DryRun {
		t.Log("a dry run: nothing was written to " + options.To)
		return nil
	}
	var bytes int64
	for _, file := range summary.Written {
		bytes += file.Bytes
	}
	t.Count(summary.RowsWritten, bytes)
	what := diag.Count(summary.RowsWritten, "row")
	if options.Raw {
		what = diag.Count(len(summary.Written), "file")
	}
	t.Log(fmt.Sprintf("copied %s from %s to %s", what, options.From, options.To))
	return nil
}

func checkCopy(_ context.Context, env task.Env, o copyjob.Options) ([]task.Touch, error) {
	if o.From == "-" || location.IsStdout(o.To) {
		return nil, diag.Usage("a step has no standard input or output").Try("name a file")
	}
	if err := o.Check(); err != nil {
		return nil, err
	}
	all, err := touches(env, "read", o.From, "read", o.DoneFile, "write", o.To, "write", o.Location, "write", o.Rejects)
	if strings.EqualFold(o.Engine, query.Spark) {
		all = append(all, task.Touch{Action: "run", What: "the copy on Spark", Real: true})
	}
	return all, err
}

// Crawl crawls.
func Crawl(ctx context.Context, env task.Env, t *workflow.Task, options crawl.Options) error {
	summary, err := crawl.Run(ctx, options, crawl.Env{Lake: env.For(t).Lake, Memory: env.Crawls})
	if err != nil {
		return err
	}
	var rows int64
	for _, table := range summary.Tables {
		if t.Log(fmt.Sprintf("%s %s", table.Outcome, table.Name)); table.Rows != nil {
			rows += *table.Rows
		}
		for _, warning := range table.AthenaWarnings {
			t.Log("in Athena: " + warning)
		}
	}
	t.Count(rows, summary.BytesRead)
	return nil
}

func checkCrawl(_ context.Context, env task.Env, o crawl.Options) ([]task.Touch, error) {
	if _, err := o.Parse(); err != nil {
		return nil, err
	}
	return touches(env, "read", o.Location, "write", "catalog:"+o.Database)
}

// touches describes pairs of an action and a location, and refuses a location that cannot be reached.
func touches(env task.Env, pairs ...string) (all []task.Touch, _ error) {
	for i := 0; i < len(pairs); i += 2 {
		touch := task.Touch{Action: pairs[i], What: pairs[i+1]}
		var err error
		switch connection, _, isTable := env.Locations.DatabaseTable(touch.What); {
		case touch.What == "":
			continue
		case strings.HasPrefix(touch.What, "catalog:"):
			touch.Real = env.Lake.Warehouse == ""
		case isTable:
			touch.Real, err = env.Locations.Connections.IsRemote(connection)
		default:
			touch.Real, err = env.Locations.Stores.IsRemote(touch.What)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, touch)
	}
	return all, nil
}
