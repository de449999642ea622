package query

import (
	"context"
	"errors"
	"maps"
	"slices"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/engine/spark"
	"tarn/internal/format"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/bind"
	"tarn/internal/sql/parser"
	"tarn/internal/sql/types"
	"tarn/internal/table"
)

// sparkEngine computes a session's queries. Definitions, and the commit of each write, stay with the session.
type sparkEngine struct {
	session *Session
	cluster *spark.Session
}

func newSparkEngine(s *Session) (remote, error) {
	cluster, err := spark.Open(s.env.Locations.Connections.Variables, s.env.Lake.Progress)
	if err != nil {
		return nil, err
	}
	return &sparkEngine{s, cluster}, nil
}

func (e *sparkEngine) close() { e.cluster.Close() }

func (e *sparkEngine) run(ctx context.Context, statement ast.Statement) (bool, error) {
	prefix := ""
	if explain, ok := statement.(*ast.Explain); ok {
		prefix, statement = "EXPLAIN ", explain.Statement
	}
	q, isQuery := statement.(*ast.Query)
	if !isQuery && prefix != "" {
		return true, diag.Usage("--engine spark explains only queries")
	} else if !isQuery {
		return false, nil
	}
	return true, e.session.OnSpark(ctx, func(job *SparkJob) error {
		frame, err := job.query(ctx, prefix, q.Text, job.names())
		if err != nil {
			return err
		}
		rows, err := frame.Fetch(ctx)
		if err != nil {
			return err
		}
		defer rows.Close()
		job.sc.settled = true
		return e.session.show(ctx, rows)
	})
}

// SparkJob is one statement's work on Spark.
type SparkJob struct {
	*spark.Session
	sc     *scope
	frames map[*bind.Plan]*spark.Frame
	reads  map[*spark.Input]tableRead
	proved map[*table.Table]map[string]bool // by column, and "" for the rows themselves
}

// tableRead is some files of a table.
type tableRead struct {
	*table.Table
	files []dataset.File
}

// OnSpark does some work in a session of that engine, and again if Spark had doubts that tarn could settle.
func (s *Session) OnSpark(ctx context.Context, work func(*SparkJob) error) error {
	return s.attempt(ctx, func(sc *scope) error { return work(sc.spark) })
}

// try does the work of a statement, on the session's engine.
func (sc *scope) try(ctx context.Context, work func(*scope) error) error {
	engine, onSpark := sc.remote.(*sparkEngine)
	if !onSpark {
		return work(sc)
	}
	if err := engine.cluster.Tune(ctx, sc.variables.Hiveconf); err != nil {
		return err
	}
	j := &SparkJob{Session: engine.cluster, sc: sc, proved: map[*table.Table]map[string]bool{}}
	for sc.spark = j; ; {
		j.frames, j.reads = map[*bind.Plan]*spark.Frame{}, map[*spark.Input]tableRead{}
		err := work(sc)
		sc.report.Scanned = j.Forget()
		doubt, ok := errors.AsType[*spark.Doubt](err)
		if !ok || sc.settled {
			return err
		}
		read, ours := j.reads[doubt.Input]
		if !ours || j.proved[read.Table][doubt.Place.Column] {
			return err
		}
		sc.env.Lake.Note(doubt.Note())
		if err := j.prove(ctx, read, doubt.Place.Column); err != nil {
			return err
		}
	}
}

// prove reads a column as the embedded engine would, along with the others of its type, which tend to be alike.
func (j *SparkJob) prove(ctx context.Context, read tableRead, column string) error {
	if read.SampledBytes() > 0 {
		return format.ErrMisfit // which has all the types proved
	}
	schema, proved := read.Schema(), map[string]bool{"": true}
	doubted := schema.Index(column)
	var columns []int
	for i, field := range schema {
		if doubted >= 0 && field.Type.Equal(schema[doubted].Type) {
			columns, proved[field.Name] = append(columns, i), true
		}
	}
	rows, err := read.Read(ctx, read.files, columns)
	if err == nil {
		_, err = data.Drain(ctx, rows, j.sc.env.Lake.Threads)
	}
	maps.Copy(proved, j.proved[read.Table])
	j.proved[read.Table] = proved
	return err
}

// Table returns the rows in some files of a table.
func (j *SparkJob) Table(ctx context.Context, t *table.Table, files []dataset.File) (*spark.Frame, error) {
	outline, err := t.Outline(ctx, files)
	if err != nil {
		return nil, err
	}
	in := &spark.Input{Outline: outline, Proved: func(column string) bool { return j.proved[t][column] }}
	j.reads[in] = tableRead{t, files}
	return j.Read(ctx, in)
}

// Transform is Session.Transform, on Spark.
func (j *SparkJob) Transform(ctx context.Context, transform Transform, input *spark.Frame) (*spark.Frame, error) {
	if _, err := j.sc.parseTransform(transform); err != nil {
		return nil, err
	}
	if transform.SQL == "" {
		transform.SQL = "SELECT * FROM input WHERE (" + transform.Where + "\n)"
	}
	q, err := parser.Query("--sql", transform.SQL, ast.Hive)
	if err != nil {
		return nil, err
	}
	j.sc.input = &bind.Relation{Name: inputName, Columns: input.Fields, Handle: input}
	return j.query(ctx, "", q.Text, j.names())
}

// bind has Spark check a query. The plan has only its columns, and stands for the frame.
func (j *SparkJob) bind(ctx context.Context, q *ast.Query, options bind.Options) (*bind.Plan, error) {
	frame, err := j.query(ctx, "", q.Text, j.names())
	if err != nil {
		return nil, err
	}
	if options.Into != nil {
		if len(options.Into) != len(frame.Fields) {
			return nil, diag.New("the query gives %s, and the table takes %d", diag.Count(len(frame.Fields), "column"), len(options.Into))
		}
		if frame, err = frame.Assign(spark.Picks(options.Into)); err != nil {
			return nil, err
		}
	}
	for _, f := range frame.Fields {
		if options.ToStore && f.Type.Has(func(t types.Type) bool { return t.Kind == types.Null || t.Kind.IsInterval() }) {
			return nil, diag.New("column %s has a type that a table cannot hold", diag.Quote(f.Name)).Try("cast it to another")
		}
	}
	plan := &bind.Plan{Columns: frame.Fields, Schema: frame.Schema()}
	j.frames[plan] = frame
	return plan, nil
}

// stage has Spark write a query's rows as a table's.
func (j *SparkJob) stage(ctx context.Context, w *write) (int64, error) {
	writer, ok := w.staged.(*table.Writer)
	if !ok {
		return 0, diag.Usage("--engine spark writes only to files").Try("use the embedded engine")
	}
	schema, options := writer.Layout()
	picks := spark.Picks(fieldsOf(schema, nil))
	for i := range picks {
		if picks[i].Path, picks[i].Constant = []int{w.fills[i].column}, w.fills[i].constant; w.fills[i].column < 0 {
			picks[i].Path = nil
		}
	}
	frame, err := j.frames[w.plan].Assign(picks)
	if err != nil {
		return 0, err
	}
	return frame.Write(ctx, spark.Destination{Change: writer.Change, WriteOptions: options, Stage: writer.Write, Note: j.sc.env.Lake.Note})
}

// Fields returns a table's columns and keys, with the lengths of their text.
func Fields(t *table.Table) []types.Field {
	return fieldsOf(t.Schema(), found{Table: t.Definition()}.allColumns())
}

func (j *SparkJob) names() finder { return finder{j.sc, j.sc.database, true} }

// neededPartitions returns those that a query can need of each table. It is no fault of the query
// if the binder cannot tell, since Spark has functions that tarn lacks; Spark then drops partitions itself.
func (j *SparkJob) neededPartitions(ctx context.Context, q *ast.Query, names finder) (map[*table.Table][]int, error) {
	named := j.sc.named
	plan, err := j.sc.bindHere(ctx, q, names, bind.Options{})
	if j.sc.named = named; err != nil {
		return nil, ctx.Err()
	}
	needed := map[*table.Table][]int{}
	for _, scan := range plan.Scans {
		t, ok := scan.Relation.Handle.(*table.Table)
		if !ok {
			continue
		}
		if scan.Limit > 0 || scan.Filter != "" {
			if err := j.sc.requireTypes(scan); err != nil {
				return nil, err
			}
		}
		partitions, err := j.sc.env.Engine.Partitions(ctx, scan)
		if err != nil {
			return nil, err
		}
		needed[t] = slices.Compact(slices.Sorted(slices.Values(append(needed[t], partitions...))))
	}
	return needed, nil
}
