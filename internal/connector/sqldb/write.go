package sqldb

import (
	"context"
	"errors"
	"iter"
	"slices"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/diag"
)

// written is where a load's rows are.
type written struct {
	rows    int64
	columns []Column // that they have
	added   []Column // of those, to a table that exists
	into    Name     // the table, or the one that is to be renamed to it
	stage   Name     // zero if they are in that already
	order   Column   // of the stage, in a merge: greater in later rows
}

func (l *load) merges() bool {
	return l.options.Mode == connector.Upsert || l.options.Mode == connector.SCD2
}

func (l *load) Write(ctx context.Context, rows data.Source) (int64, error) {
	if l.finished || l.failed || l.written != nil {
		return 0, errors.New("the load has its rows already")
	}
	columns, added, err := l.match(rows.Schema())
	if err != nil {
		return 0, err
	}
	if len(columns) == 0 {
		return 0, diag.New("the source has no columns to load")
	}
	w := &written{columns: columns, into: l.at.Name}
	if l.at.exists {
		w.added = added
	}
	if l.options.DryRun {
		w.rows, err = data.Drain(ctx, rows, l.db.options.Threads)
	} else if err = l.prepare(ctx, w); err == nil {
		w.rows, err = l.send(ctx, w, rows)
	}
	if l.failed = err != nil; l.failed {
		return 0, err
	}
	l.written = w
	return w.rows, nil
}

// prepare creates tarn_loads and a missing table.
func (l *load) prepare(ctx context.Context, w *written) error {
	db := l.db
	if l.options.Token+l.options.Bookmark != "" {
		if err := l.ledger.create(ctx); err != nil {
			return err
		}
	}
	if db.atomic() {
		if err := l.beginTransaction(ctx); err != nil {
			return err
		}
	} else if !l.at.exists {
		w.into = db.working(l.at, roleNew)
	}
	if l.at.exists {
		return nil
	}
	return l.create(ctx, db.Create, Table{w.into, slices.Concat(w.columns, l.history)})
}

func (l *load) create(ctx context.Context, template string, table Table) error {
	err := l.db.exec(ctx, l.db.create(template, table))
	if err == nil && !l.open {
		l.created = append(l.created, table.Name)
	}
	return err
}

func (l *load) send(ctx context.Context, w *written, rows data.Source) (n int64, err error) {
	db := l.db
	// Adding a column commits, or keeps readers out, so it waits until the rows are staged.
	if !l.merges() && (!l.at.exists || db.Direct && w.added == nil) {
		if db.Direct {
			err = l.beginTransaction(ctx)
		}
		if err == nil {
			err = db.exec(ctx, l.clear())
		}
		if err != nil {
			return 0, err
		}
		return l.copy(ctx, Table{w.into, w.columns}, !l.at.exists, rows)
	}
	w.stage = db.working(l.at, roleRows)
	stage := Table{w.stage, w.columns}
	if l.merges() {
		order := data.Field{Name: "tarn_row", Type: data.BigInt.Type()}
		for find(w.columns, order.Name) >= 0 {
			order.Name += "_"
		}
		if w.order, err = db.newColumn(order); err != nil {
			return 0, err
		}
		stage.Columns, rows = append(slices.Clip(w.columns), w.order), numbered{rows, order}
	}
	if err := l.create(ctx, db.CreateStage, stage); err != nil {
		return 0, err
	}
	return l.copy(ctx, stage, true, rows)
}

// clear returns the statement that removes the old rows, if the mode does that.
func (l *load) clear() string {
	if l.options.Mode != connector.Overwrite || !l.at.exists {
		return ""
	}
	return l.db.on(l.db.Clear, l.at.Name)
}

func (l *load) copy(ctx context.Context, table Table, fresh bool, rows data.Source) (int64, error) {
	sent, stored, err := l.db.session.Copy(ctx, Bulk{table, fresh, l.options.Stage}, rows)
	if err == nil && sent != stored {
		err = diag.New("%s was sent %s and stored %d, so nothing was committed", l.db.Name, diag.Count(sent, "row"), stored).
			Try("look for a trigger or rule on the table that drops rows")
	}
	return sent, err
}

// numbered has one more column, which grows from row to row. Since splits are read
// at once, it is the split's number followed by the row's within it.
type numbered struct {
	data.Source
	field data.Field
}

func (n numbered) Schema() data.Schema { return append(slices.Clip(n.Source.Schema()), n.field) }

func (n numbered) Splits(ctx context.Context) iter.Seq2[data.Split, error] {
	return func(yield func(data.Split, error) bool) {
		const rowBits = 38
		var first int64
		for split, err := range n.Source.Splits(ctx) {
			if !yield(numberedSplit{split, first}, err) {
				return
			}
			first += 1 << rowBits
		}
	}
}

type numberedSplit struct {
	data.Split
	first int64
}

func (s numberedSplit) Read(ctx context.Context, out data.Output) error {
	return s.Split.Read(ctx, &numberer{out, s.first, data.NewColumn(data.BigInt.Type())})
}

type numberer struct {
	data.Output
	next    int64
	numbers *data.Column
}

func (n *numberer) Emit(batch data.Batch) error {
	n.numbers.Reset()
	numbers := data.Extend[int64](n.numbers, batch.Rows)
	for i := range numbers {
		numbers[i] = n.next + int64(i)
	}
	n.next += int64(batch.Rows)
	batch.Columns = append(slices.Clip(batch.Columns), n.numbers)
	return n.Output.Emit(batch)
}
