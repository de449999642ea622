package sqldb

import (
	"context"
	"slices"
	"time"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/diag"
)

// cleanupTime bounds what is done after a load has ended or been interrupted.
const cleanupTime = 30 * time.Second

type load struct {
	db      *database
	options connector.LoadOptions
	at      place
	lock    lock // nil in a dry run, and after Abort
	ledger  *ledger
	target  connector.Target
	columns []Column // that the table has, without those of history
	history []Column // valid_from, valid_to and is_current, under SCD2

	open     bool   // a transaction is
	created  []Name // outside a transaction, and to be dropped
	written  *written
	failed   bool // the last Write did, and has not been discarded
	finished bool
}

func (db *database) Load(ctx context.Context, table string, options connector.LoadOptions) (connector.Load, error) {
	l, err := db.begin(ctx, table, options)
	if err != nil {
		return nil, err
	}
	if err := l.inspect(ctx); err != nil {
		l.Abort()
		return nil, err
	}
	return l, nil
}

// begin takes the table's lock, and clears what a killed run has left.
func (db *database) begin(ctx context.Context, table string, options connector.LoadOptions) (_ *load, err error) {
	l := &load{db: db, options: options}
	if l.at, err = db.resolve(ctx, table); err != nil {
		return nil, err
	}
	if !options.DryRun {
		if l.lock, err = db.lock(ctx, l.at); err != nil {
			return nil, err
		}
		err = db.look(ctx, &l.at)
		for _, role := range []string{roleNew, roleRows, roleState} {
			if left := db.working(l.at, role); err == nil && left.Schema != "" && slices.Contains(l.at.neighbours, left.Table) {
				err = db.exec(ctx, db.on(db.Drop, left))
			}
		}
		if err != nil {
			l.Abort()
			return nil, err
		}
	}
	if options.Now.IsZero() {
		l.options.Now = time.Now()
	}
	l.ledger = db.ledgerOf(l.at)
	return l, nil
}

func (l *load) inspect(ctx context.Context) (err error) {
	db := l.db
	if !l.at.exists {
		err = db.checkName("table", l.at.Table)
	} else if err = l.admit(ctx); err == nil {
		l.columns, err = db.session.Describe(ctx, l.at.Name)
	}
	if err == nil && l.options.Mode == connector.SCD2 {
		err = l.findHistory()
	}
	if err != nil {
		return err
	}
	for _, c := range l.columns {
		l.target.Columns = append(l.target.Columns, c.Column)
	}
	if l.at.exists && l.options.Mode == connector.ErrorIfExists {
		rows, err := db.Ask(ctx, db.session, db.AnyRow, l.at.Name)
		if l.target.HasRows = len(rows) > 0; err != nil {
			return err
		}
	}
	l.target.Done, l.target.Bookmark, err = l.ledger.state(ctx, l.options.Token, l.options.Bookmark)
	return err
}

// admit refuses a table whose change could not be undone, or would reach other tables.
func (l *load) admit(ctx context.Context) error {
	db := l.db
	if guard, ok := db.session.(Guard); ok {
		if err := guard.Admit(ctx, l.at.Name); err != nil {
			return err
		}
	}
	if l.options.Mode != connector.Overwrite || db.Cascades == "" {
		return nil
	}
	others, err := db.names(ctx, db.Cascades, l.at.Name)
	if err == nil && len(others) > 0 {
		return diag.New("overwriting %s would also change %s, by the ON DELETE of a foreign key", diag.Quote(l.at.Table), diag.List(others)).Try("use --mode upsert")
	}
	return err
}

func (l *load) findHistory() error {
	for _, field := range (data.Schema{
		{Name: connector.ValidFrom, Type: data.Timestamp.Type()},
		{Name: connector.ValidTo, Type: data.Timestamp.Type()},
		{Name: connector.IsCurrent, Type: data.Boolean.Type()},
	}) {
		if at := find(l.columns, field.Name); at >= 0 {
			l.history = append(l.history, l.columns[at])
			l.columns = slices.Delete(l.columns, at, at+1)
			continue
		}
		if l.at.exists {
			return diag.New("%s has no column %s, which --mode scd2 keeps", diag.Quote(l.at.Table), field.Name).
				Try("add valid_from, valid_to and is_current to it, or let tarn create the table")
		}
		field.Name = l.db.Plain(field.Name)
		column, err := l.db.newColumn(field)
		if err != nil {
			return err
		}
		l.history = append(l.history, column)
	}
	return nil
}

func (d *Dialect) newColumn(field data.Field) (Column, error) {
	if err := d.checkName("column", field.Name); err != nil {
		return Column{}, err
	}
	column, err := d.Column(field.Type)
	column.Name, column.Type = d.Fold(field.Name), &field.Type
	if err == nil && d.ColumnName != nil {
		column.Name, err = d.ColumnName(field.Name)
	}
	if err != nil {
		return column, diag.New("%w", err).At(diag.Place{Column: field.Name})
	}
	return column, nil
}

func (l *load) Target() connector.Target { return l.target }

// match returns the column for each field, and those of them that the table lacks.
func (l *load) match(schema data.Schema) (all, added []Column, err error) {
	for _, field := range schema {
		var column Column
		at := find(l.columns, field.Name)
		if at >= 0 {
			column = l.columns[at]
		} else if column, err = l.db.newColumn(field); err != nil {
			return nil, nil, err
		} else {
			added = append(added, column)
		}
		var refusal *diag.Error
		switch {
		case find(l.history, field.Name) >= 0:
			refusal = diag.New("--mode scd2 keeps this column itself").Try("rename it, or leave it out with --map")
		case column.Computed:
			refusal = diag.New("the database computes this column").Try("leave it out with --map")
		case column.Type == nil && (column.Takes == nil || !column.Takes(field.Type)), column.Type != nil && !column.Type.Equal(field.Type):
			refusal = diag.New("it is %s there, and cannot take %s", column.SQL, field.Type).Try("use --cast, or leave it out with --map")
		}
		if refusal != nil {
			return nil, nil, refusal.At(diag.Place{Column: field.Name})
		}
		all = append(all, column)
	}
	return all, added, nil
}

func (l *load) Check(schema data.Schema) (connector.Check, error) {
	columns, _, err := l.match(schema)
	if err != nil {
		return nil, err
	}
	return checkOf(columns), nil
}

func (l *load) Discard(ctx context.Context) error {
	l.written, l.failed = nil, false
	if err := l.rollback(ctx); err != nil {
		return err
	}
	for _, table := range l.created {
		if err := l.db.exec(ctx, l.db.on(l.db.Drop, table)); err != nil {
			return err
		}
		l.created = l.created[1:]
	}
	return nil
}

func (l *load) Abort() {
	if l.finished = true; l.lock == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTime)
	defer cancel()
	err := l.rollback(ctx)
	if err != nil {
		_ = l.db.Close() // which ends the transaction, and a lock of the session
		l.open = false
	}
	// Once a lease is another's, so are the working tables.
	if leased, ok := l.lock.(*lease); ok && leased.owned(ctx) || !ok && err == nil {
		if failed := l.Discard(ctx) != nil; l.lock.release(ctx) != nil || failed {
			_ = l.db.Close()
		}
	}
	l.lock = nil
}

func (l *load) beginTransaction(ctx context.Context) error {
	if l.open {
		return nil
	}
	l.open = true
	return l.db.exec(ctx, l.db.Begin)
}

func (l *load) rollback(ctx context.Context) error {
	if !l.open {
		return nil
	}
	err := l.db.exec(ctx, l.db.Rollback)
	l.open = err != nil
	return err
}
