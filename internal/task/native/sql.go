package native

import (
	"context"
	"errors"
	"os"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/diag"
	"tarn/internal/job/query"
	"tarn/internal/task"
	"tarn/internal/workflow"
)

// SQLOptions are those of tarn sql.
type SQLOptions struct {
	Query string // if empty, the script is read from File
	Conn  string
	query.Options
}

// loggedRows is how many rows of each result go to the step's log.
const loggedRows = 100

// SQL runs a script. A later try goes on from the statement at which an earlier one stopped.
func SQL(ctx context.Context, env task.Env, t *workflow.Task, options SQLOptions) error {
	options.Token = t.Token
	return options.run(ctx, env.For(t), t, func(batch data.Batch, schema data.Schema, before int64) error {
		for row := range min(batch.Rows, int(max(loggedRows-before, 0))) {
			t.Log(spellRow(batch, schema, row))
		}
		return nil
	})
}

func spellRow(batch data.Batch, schema data.Schema, row int) string {
	return string(value.AppendJSON(nil, &data.Column{Type: data.StructOf(schema...), Children: batch.Columns}, row))
}

// assert fails unless the query gives rows, whose first column is true in all.
func assert(ctx context.Context, env task.Env, t *workflow.Task, options SQLOptions) error {
	fail := func(cause string) error { return &workflow.Failure{Name: "Tarn.AssertionFailed", Cause: cause} }
	checked := false
	err := options.run(ctx, env.For(t), t, func(batch data.Batch, schema data.Schema, _ int64) error {
		verdicts := batch.Columns[0]
		if kind := verdicts.Type.Kind; kind != data.Boolean && (options.Conn == "" || !kind.IsNumber()) { // MySQL and Oracle give 1
			return diag.New("an assertion's first column must be true or false, and this is %s", verdicts.Type).Try("compare it, as in count(*) = 0")
		}
		for row := range batch.Rows {
			if verdicts.IsNull(row) || !isTrue(string(value.AppendText(nil, verdicts, row))) {
				return fail("the assertion does not hold: " + spellRow(batch, schema, row))
			}
		}
		checked = true
		return nil
	})
	if err == nil && !checked {
		return fail("the assertion's query gave no rows")
	}
	if failure, ok := errors.AsType[*workflow.Failure](err); ok {
		return failure
	}
	return err
}

func isTrue(text string) bool { return text == "true" || text == "1" }

func (o SQLOptions) script(env task.Env) (string, error) {
	if o.Query != "" {
		return o.Query, nil
	}
	text, err := os.ReadFile(env.Locations.Stores.Path(o.File))
	return string(text), err
}

func (o SQLOptions) session(env task.Env, show func(context.Context, data.Source) (int64, error), done func(query.Report)) (*query.Session, error) {
	with := env.QueryEnv()
	with.Scratch, with.Recorded, with.Show, with.Done = env.Scratch, env.Recorded, show, done
	return query.New(o.Options, with)
}

// run passes each batch of each result to take, with the number of the result's rows before it.
func (o SQLOptions) run(ctx context.Context, env task.Env, t *workflow.Task, take func(data.Batch, data.Schema, int64) error) error {
	script, err := o.script(env)
	if err != nil {
		return err
	}
	show := func(ctx context.Context, rows data.Source) (n int64, err error) {
		_, err = data.Transfer(ctx, rows, data.Visitor(func(batch data.Batch) error {
			n += int64(batch.Rows)
			return take(batch, rows.Schema(), n-int64(batch.Rows))
		}), 1)
		t.Count(n, 0)
		return n, err
	}
	if o.Conn != "" {
		database, err := env.Connect(ctx, o.Conn)
		if err != nil {
			return err
		}
		return errors.Join(database.Run(ctx, script, func(rows data.Source) error { _, err := show(ctx, rows); return err }), database.Close())
	}
	session, err := o.session(env, show, func(report query.Report) {
		if t.Count(report.Written, report.Scanned); report.Queried {
			t.Log(report.Summary + ", " + diag.Count(report.Scanned, "byte") + " scanned")
		} else if report.Summary != "" {
			t.Log(report.Summary)
		}
	})
	if err != nil {
		return err
	}
	return errors.Join(session.Run(ctx, script), session.Close())
}

func checkSQL(_ context.Context, env task.Env, o SQLOptions) ([]task.Touch, error) {
	script, err := o.script(env)
	if err != nil {
		return nil, diag.Usage("%w", err)
	}
	if o.Conn != "" {
		remote, err := env.Locations.Connections.IsRemote(o.Conn)
		return []task.Touch{{Action: "run", What: "SQL on " + o.Conn, Real: remote}}, err
	}
	session, err := o.session(env, nil, nil)
	if err != nil {
		return nil, err
	}
	statements, err := session.Check(script)
	what := diag.Count(len(statements), "statement") + " of " + string(session.Dialect()) + " SQL"
	return []task.Touch{{Action: "run", What: what, Real: env.Lake.Warehouse == "" || session.Engine() != query.Embedded}}, errors.Join(err, session.Close())
}
