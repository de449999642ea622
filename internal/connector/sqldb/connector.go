package sqldb

import (
	"context"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/diag"
)

// Dial signs in. It is called when a Session is first needed, and again for one that renews a lease.
type Dial func(ctx context.Context) (Session, error)

// New returns the connector of a database.
func New(dialect *Dialect, dial Dial, options connector.Options) connector.Connector {
	if options.Note == nil {
		options.Note = func(string) {}
	}
	return &database{Dialect: dialect, dial: dial, options: options}
}

type database struct {
	*Dialect
	dial    Dial
	options connector.Options
	session Session // nil until connect
}

func (db *database) connect(ctx context.Context) error {
	if db.session != nil {
		return nil
	}
	session, err := db.dial(ctx)
	if err == nil {
		db.session = session
	}
	return err
}

func (db *database) Close() error {
	session := db.session
	if db.session = nil; session == nil {
		return nil
	}
	return session.Close()
}

func (db *database) Ping(ctx context.Context) (string, error) {
	if err := db.connect(ctx); err != nil {
		return "", err
	}
	row, err := db.row(ctx, db.Version)
	if err != nil {
		return "", err
	}
	return row[0], nil
}

func (db *database) Run(ctx context.Context, text string, each func(data.Source) error) error {
	if err := db.connect(ctx); err != nil {
		return err
	}
	return db.session.Query(ctx, text, each)
}

func (db *database) Extract(ctx context.Context, table string, stage connector.Stage) (connector.Snapshot, error) {
	at, err := db.resolve(ctx, table)
	if err != nil {
		return nil, err
	}
	if !at.exists {
		return nil, diag.New("there is no table %s in %s", diag.Quote(at.wanted.text), diag.Quote(at.Schema)).Suggest(at.wanted.text, at.neighbours)
	}
	columns, err := db.session.Describe(ctx, at.Name)
	if err != nil {
		return nil, err
	}
	return db.session.Snapshot(ctx, Table{at.Name, columns}, stage)
}

// exec runs the statements that are not empty.
func (db *database) exec(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if sql == "" {
			continue
		}
		if _, err := db.session.Exec(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}
