package copyjob

import (
	"context"
	"fmt"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/job/query"
	"tarn/internal/table"
)

func (s *settings) hasQuery() bool { return s.Where+s.SQL != "" }

func (s *settings) query() query.Transform { return query.Transform{SQL: s.SQL, Where: s.Where} }

func (e Env) newSession(options query.Options) (*query.Session, error) {
	return query.New(options, query.Env{Locations: e.Locations, Lake: e.Lake, Engine: e.Engine})
}

// transform copies by way of a query. That sees the source's columns as the
// other options leave them, and its own are then fitted to the destination.
func (j *job) transform(ctx context.Context, to *target) error {
	session, err := j.env.newSession(query.Options{Dialect: j.dialect()})
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }() // it has made nothing
	input, retyped := j.table, data.Schema(nil)
	if !j.queriesTable() {
		spool := &spoolSink{threads: j.read.Threads}
		defer spool.close()
		if input, retyped, err = j.spool(ctx, spool, to); err != nil {
			return err
		}
	}
	result, err := session.Transform(ctx, j.query(), input)
	if err != nil {
		return err
	}
	defer result.Close()
	s := j.afterQuery(result)
	if err := s.run(ctx, to); err != nil {
		return err
	}
	for _, field := range retyped {
		if i := result.Schema().Index(field.Name); i >= 0 && result.Schema()[i].Type.Equal(field.Type) {
			j.env.Note(fmt.Sprintf("column %s is text in %s, but --sql sees %s, so its values may be spelled anew; --cast it to string to keep them",
				diag.Quote(field.Name), to.url, field.Type))
		}
	}
	if j.summary.recordRows(s); j.queriesTable() {
		j.from.Files = j.table.FilesGiven()
		j.summary.RowsRead, err = result.RowsRead(ctx, j.table)
	}
	return err
}

// dialect is Hive's on Spark, also in a dry run, which the embedded engine makes.
func (j *job) dialect() string {
	if j.spark != nil {
		return string(j.spark.Dialect())
	}
	return j.Dialect
}

// afterQuery returns the stage that fits a query's rows to the destination.
func (j *job) afterQuery(result data.Source) *stage {
	return &stage{
		settings: &settings{Options: Options{From: j.From}, addColumns: j.addColumns, read: j.read},
		from:     &typedInput{relation: queried{result}, name: "the query's result"}, to: j.to, note: j.env.Note,
		rejects: j.rejects, second: true,
	}
}

// typesBeforeQuery leaves the destination's types, but for text, until after a condition, which may be there to drop what does not fit them.
func (j *job) typesBeforeQuery(from input, to *target) *target {
	if isText(from) && j.Where != "" {
		return to.textColumns()
	}
	return &target{}
}

func isText(from input) bool {
	files, ok := from.(*dataset.Source)
	return ok && !files.Format().IsTyped()
}

// queriesTable reports whether the query reads a catalog table itself, and so only the partitions that it needs.
func (j *job) queriesTable() bool {
	return j.table != nil && j.spark == nil && j.hasQuery() && len(j.mapping.entries) == 0 && !j.DropNullFields && j.Rejects+j.Bookmark == ""
}

// spool converts the source to a temporary table. It also returns the columns that
// are text in the source and in the destination, but lose their spelling there, as 1.50 does.
func (j *job) spool(ctx context.Context, spool *spoolSink, to *target) (_ *table.Table, retyped data.Schema, _ error) {
	from, err := j.openInput(ctx)
	if err != nil {
		return nil, nil, err
	}
	s, err := j.readSource(ctx, from, spool, j.typesBeforeQuery(from, to))
	if err != nil {
		return nil, nil, err
	}
	text := to.textColumns()
	for _, field := range s.result.table.t.Fields {
		if kind := field.Type.Kind; isText(from) && text.find(field.Name) >= 0 && kind != data.String && kind != data.Binary && !kind.IsInteger() && !kind.IsNested() {
			retyped = append(retyped, field)
		}
	}
	input, err := j.env.OpenFiles(ctx, []dataset.File{spool.file}, dataset.ReadOptions{Format: dataset.Parquet})
	return input, retyped, err
}

type spoolSink struct {
	threads int
	file    dataset.File
	remove  func()
}

func (s *spoolSink) write(ctx context.Context, rows data.Source, _ *target) (n int64, err error) {
	s.file, n, s.remove, err = dataset.SpoolRows(ctx, rows, s.threads)
	return n, err
}

func (s *spoolSink) Discard(context.Context) error {
	s.close()
	return nil
}

func (s *spoolSink) close() {
	if s.remove != nil {
		s.remove()
	}
	s.remove = nil
}

// queried is a query's result as a relation, which is read once.
type queried struct{ data.Source }

func (queried) Refine(context.Context) (bool, error) { return false, nil }

func (q queried) read(context.Context, []int, func(format.BadRow) error) (data.Source, error) {
	return q.Source, nil
}
