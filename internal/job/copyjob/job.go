package copyjob

import (
	"context"
	"errors"
	"slices"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/dataset/commit"
	"tarn/internal/diag"
	"tarn/internal/engine/duckdb"
	"tarn/internal/job/query"
	"tarn/internal/location"
	"tarn/internal/table"
)

// Env is what a copy runs with.
type Env struct {
	*table.Lake
	Locations *location.Resolver
	Engine    *duckdb.Engine // for --where and --sql
}

// Summary is what a copy did or, in a dry run, would do.
type Summary struct {
	RowsRead, RowsWritten, RowsRejected int64
	FilesRead                           int
	BytesRead                           int64
	Schema                              data.Schema // empty if no rows were converted
	Written                             []*dataset.Written
	Removed                             []string          // by their URLs
	Merged                              *connector.Counts // in the modes that have a key
}

func (s *Summary) recordRows(last *stage) {
	s.RowsWritten, s.Schema = last.written, last.result.table.t.Fields
}

func (s *Summary) recordFiles(written []*dataset.Written, removed []dataset.File) {
	s.Written = written
	for _, f := range removed {
		s.Removed = append(s.Removed, f.URL)
	}
}

// errNothingNew ends a copy, in success, before it has changed anything.
var errNothingNew = errors.New("nothing is new")

type job struct {
	*settings
	env         Env
	from        *location.Source
	table       *table.Table       // whose files those are, if any's
	snapshot    connector.Snapshot // in place of files
	endSnapshot func()
	to          sink
	spark       *query.Session // if that is the engine
	mark        *rowMark
	closing     []func()
	done        *doneFile
	rejects     *rejects
	summary     Summary
}

// Run copies. After an error the destination holds its old data, unless it is a
// pipe or the error is a *commit.Error that says otherwise.
func Run(ctx context.Context, options Options, env Env) (Summary, error) {
	s, err := options.check()
	if err != nil {
		return Summary{}, err
	}
	j := &job{settings: s, env: env}
	defer j.close()
	if s.Engine == query.Spark {
		if j.spark, err = j.openSpark(); err != nil {
			return Summary{}, err
		}
		j.closing = append(j.closing, func() { _ = j.spark.Close() }) // it has made nothing here
	}
	// The lock comes before the listing, since the source may be the destination itself.
	if j.to, err = j.beginSink(ctx); errors.Is(err, dataset.ErrDone) {
		env.Note("an earlier try has made this copy")
		return Summary{}, nil
	} else if err != nil {
		return Summary{}, err
	}
	j.closing = append(j.closing, j.to.Abort)
	if err := j.findSource(ctx); err != nil {
		return Summary{}, err
	}
	defer j.from.Close()
	place, change := j.to.files()
	if change != nil && j.mode.Overwrites() && j.SQL == "" && j.Given == nil && !place.Contains(j.from.Place) {
		change.Repeatable()
	}
	listed := len(j.from.Files)
	if j.from.Exclude(place); len(j.from.Files) < listed {
		env.Note("the destination lies inside the source, and is not read with it")
	}
	if s.Rejects != "" {
		if j.rejects, err = j.beginRejects(ctx); err != nil {
			return Summary{}, err
		}
		defer j.rejects.change.Abort()
	}
	j.read.Threads, j.read.Progress = env.Threads, env.Progress
	if j.from.Place.IsRemote() || place.IsRemote() {
		j.read.Threads += (env.Threads + 1) / 2 // to use the cores while some workers wait
	}
	if err = j.run(ctx); errors.Is(err, errNothingNew) {
		env.Note("nothing is new since the bookmark " + diag.Quote(j.Bookmark))
		return Summary{}, nil
	}
	return j.summary, err
}

func (j *job) close() {
	for _, undo := range slices.Backward(j.closing) {
		undo()
	}
}

func (j *job) run(ctx context.Context) (err error) {
	if j.DoneFile != "" {
		if j.done, err = j.readDoneFile(ctx); err != nil {
			return err
		}
	}
	if len(j.from.Files) == 0 && j.table == nil && j.snapshot == nil && j.Given == nil {
		return diag.New("the source holds nothing but this copy's own files").In(j.From)
	}
	var bookmark *commit.Bookmark
	if j.BookmarkColumn != "" {
		if j.mark, err = j.openRowMark(); err != nil {
			return err
		}
	} else if j.Bookmark != "" {
		if bookmark, err = j.takeNew(); err != nil {
			return err
		}
	}
	if j.done != nil {
		if err := j.done.checkNames(j.from.Files); err != nil {
			return err
		}
	}
	if bookmark != nil && len(j.from.Files) == 0 {
		return errNothingNew
	}
	if j.mode == dataset.ErrorIfExists {
		if err := j.to.RequireEmpty(); err != nil {
			return err
		}
	}
	switch {
	case j.Raw:
		err = j.copyBytes(ctx, j.to.(*fileSink))
	case j.spark != nil && !j.DryRun:
		err = j.copyOnSpark(ctx)
	default:
		err = j.copyRows(ctx)
	}
	// Bad rows are published first, so that no row is ever in neither place.
	if j.rejects != nil && (err == nil || errors.Is(err, errTooManyRejects)) {
		j.summary.RowsRejected = j.rejects.count
		err = errors.Join(err, j.rejects.commit(ctx))
	}
	if err != nil {
		return err
	}
	if j.mark != nil {
		if bookmark, err = j.mark.advanced(); err != nil {
			return err
		}
	}
	for _, f := range j.from.Files {
		j.summary.FilesRead, j.summary.BytesRead = j.summary.FilesRead+1, j.summary.BytesRead+f.Size
	}
	if n := j.summary.RowsRejected; n > 0 && !j.DryRun {
		j.env.Note("set " + diag.Count(n, "bad row") + " aside in " + j.Rejects)
	}
	if j.mode == dataset.OverwritePartitions && !j.Raw && j.summary.RowsWritten == 0 {
		j.env.Note(j.To + ": no partition got rows, so each keeps those that it had")
	}
	if j.snapshot != nil {
		j.endSnapshot() // it would keep a column from being added to its own table
	}
	return j.to.publish(ctx, bookmark, &j.summary)
}
