package copyjob

import (
	"context"
	"errors"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/engine/spark"
	"tarn/internal/format"
	"tarn/internal/job/query"
	"tarn/internal/location"
	"tarn/internal/sql/types"
)

func (s *settings) checkEngine() (err error) {
	if s.Engine, err = query.ParseEngine(s.Engine, query.Spark); err != nil || s.Engine != query.Spark {
		return err
	}
	for _, option := range []struct {
		name  string
		given bool
	}{
		{"a pipe", s.From == "-" || location.IsStdout(s.To)}, {"--raw", s.Raw}, {"--mode " + string(s.mode), s.merges()}, {"--rejects", s.Rejects != ""},
		{"--bookmark-column", s.BookmarkColumn != ""},
	} {
		if option.given {
			return diag.Usage("--engine spark cannot be combined with %s", option.name).Try("leave out one of them")
		}
	}
	return nil
}

// openSpark refuses, before anything is locked, a copy that no cluster can make.
func (j *job) openSpark() (*query.Session, error) {
	for _, place := range []string{j.From, j.To} {
		if _, _, isTable := j.env.Locations.DatabaseTable(place); isTable {
			return nil, diag.Usage("--engine spark copies only between files and catalog tables").In(place).Try("leave out --engine")
		}
	}
	return j.env.newSession(query.Options{Engine: query.Spark, Dialect: j.Dialect})
}

// sparkCopy is a copy whose rows Spark reads and writes.
type sparkCopy struct {
	*job
	input   input
	target  *target
	taken   *target // what gives the source's columns their types
	proved  bool
	outline *dataset.Outline // of a source that is no table
}

func (j *job) copyOnSpark(ctx context.Context) (err error) {
	c := &sparkCopy{job: j}
	if c.target, err = j.to.target(ctx); err != nil {
		return err
	}
	if err := c.open(ctx); err != nil {
		return err
	}
	for {
		err := j.spark.OnSpark(ctx, func(cluster *query.SparkJob) error { return c.attempt(ctx, cluster) })
		doubt, ok := errors.AsType[*spark.Doubt](err)
		if !ok || c.proved || j.table != nil {
			return err
		}
		j.env.Note(doubt.Note())
		check := &stage{settings: j.settings, from: c.input, to: nowhere{j.read.Threads}, note: func(string) {}}
		if err := check.run(ctx, c.taken); err != nil {
			return err
		}
		c.proved = true
	}
}

func (c *sparkCopy) open(ctx context.Context) (err error) {
	if c.input, err = c.openInput(ctx); err != nil {
		return err
	}
	if c.taken = c.target; c.hasQuery() {
		c.taken = c.typesBeforeQuery(c.input, c.target)
	}
	files, ok := c.input.(*dataset.Source)
	switch {
	case !ok:
		return nil
	case files.Format() == dataset.JSON && !files.IsFinal():
		c.env.Note("only every row shows the keys and types of JSON, so tarn scans the files here first")
		return files.Scan(ctx)
	}
	return files.ScanNames(ctx)
}

func (c *sparkCopy) attempt(ctx context.Context, cluster *query.SparkJob) error {
	source, err := c.read(ctx, cluster)
	if err != nil {
		return err
	}
	result := source
	if c.hasQuery() {
		if result, err = c.transform(ctx, cluster, source); err != nil {
			return err
		}
	}
	c.summary.Schema = result.Schema()
	if c.summary.RowsWritten, err = c.to.(sparkSink).writeFrame(ctx, result, c.target, c.env.Note); err != nil {
		return err
	}
	if c.outline != nil {
		for _, note := range c.outline.Notes() {
			c.env.Note(note)
		}
	}
	if c.summary.RowsRead = c.summary.RowsWritten; result == source && c.done == nil && !source.IsCounted() {
		return nil
	}
	counts, err := source.RowCounts(ctx)
	if err != nil {
		return err
	}
	if c.summary.RowsRead = sum(counts); result == source && c.summary.RowsRead != c.summary.RowsWritten {
		return diag.New("the source has %d rows, but Spark wrote %d", c.summary.RowsRead, c.summary.RowsWritten).Try("nothing was published")
	}
	if c.done != nil {
		return c.done.check(c.from.Files, counts)
	}
	return nil
}

// read returns the source's columns as the options leave them.
func (c *sparkCopy) read(ctx context.Context, cluster *query.SparkJob) (*spark.Frame, error) {
	s := &stage{settings: c.settings, from: c.input, note: c.env.Note}
	return s.onSpark(ctx, c.taken, func(wishes format.Wishes) (*spark.Frame, error) {
		if c.table != nil {
			return cluster.Table(ctx, c.table, c.from.Files)
		}
		outline, err := c.input.(*dataset.Source).Outline(ctx, wishes)
		if err != nil {
			return nil, err
		}
		c.outline = outline
		return cluster.Read(ctx, &spark.Input{Outline: outline, Proved: func(string) bool { return c.proved }})
	})
}

func (c *sparkCopy) transform(ctx context.Context, cluster *query.SparkJob, source *spark.Frame) (*spark.Frame, error) {
	frame, err := cluster.Transform(ctx, c.query(), source)
	if err != nil {
		return nil, err
	}
	if names := frame.Schema().Names(); format.DistinctNames(names) != nil {
		return nil, diag.New("two of the query's columns have the same name").Try("give one another with AS")
	}
	return c.afterQuery(data.Held{Columns: frame.Schema()}).onSpark(ctx, c.target, func(format.Wishes) (*spark.Frame, error) { return frame, nil })
}

// onSpark returns the stage's result, given what opens its input there.
func (s *stage) onSpark(ctx context.Context, to *target, open func(format.Wishes) (*spark.Frame, error)) (*spark.Frame, error) {
	var frame *spark.Frame // with the columns of the plan
	planned := func(wishes format.Wishes) (err error) {
		if frame == nil {
			if frame, err = open(wishes); err == nil {
				frame, err = frame.As(s.from.Resolve(wishes).Type.Fields)
			}
		}
		return err
	}
	s.witnesses = func(ctx context.Context, wishes format.Wishes) (data.Source, error) {
		if err := planned(wishes); err != nil {
			return nil, err
		}
		return frame.FirstValues(ctx)
	}
	r, notes, err := s.prepare(ctx, to)
	if errors.Is(err, errNoColumns) {
		return nil, s.whyNoColumns(ctx)
	} else if err == nil {
		err = planned(r.wishes)
	}
	if err != nil {
		return nil, err
	}
	for _, note := range notes {
		s.note(note)
	}
	picks := make([]spark.Pick, len(r.table.fields))
	for i, v := range r.table.fields {
		if err := spark.RequireHeld(v.name, v.t); err != nil {
			return nil, err
		}
		picks[i] = spark.Pick{Field: types.Field{Name: v.name, Type: types.Of(v.t)}, Path: v.path}
	}
	return frame.Convert(picks)
}

// sparkSink is a sink of files that Spark can write.
type sparkSink interface {
	writeFrame(ctx context.Context, frame *spark.Frame, to *target, note func(string)) (int64, error)
}

func (s *fileSink) writeFrame(ctx context.Context, frame *spark.Frame, to *target, note func(string)) (int64, error) {
	return frame.Write(ctx, spark.Destination{
		Change: s.Change, WriteOptions: s.writeOptions(to), Note: note,
		Stage: func(ctx context.Context, rows data.Source) (int64, error) { return s.write(ctx, rows, to) },
	})
}

func (s *tableSink) writeFrame(ctx context.Context, frame *spark.Frame, to *target, note func(string)) (int64, error) {
	ordered, err := s.define(frame.Schema(), to)
	if err != nil {
		return 0, err
	}
	picks := spark.Picks(query.Fields(s.Table()))
	for i, v := range ordered.fields {
		picks[i].Path = v.path
	}
	if frame, err = frame.Convert(picks); err != nil {
		return 0, err
	}
	_, options := s.Layout()
	return frame.Write(ctx, spark.Destination{Change: s.Change, WriteOptions: options, Stage: s.Write, Note: note})
}

// nowhere is a rowSink that keeps nothing.
type nowhere struct{ threads int }

func (n nowhere) write(ctx context.Context, rows data.Source, _ *target) (int64, error) {
	return data.Drain(ctx, rows, n.threads)
}

func (nowhere) Discard(context.Context) error { return nil }
