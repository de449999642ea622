// Package sqldb is connector.Connector for any SQL database. A database brings a
// Dialect, which is its SQL as data, and a Session, which runs that SQL.
//
// A load holds a lock on its table from start to end. Its rows go one of three ways:
//
//   - straight into the table, inside the transaction that commits them;
//   - into a staging table, which the transaction then inserts or merges;
//   - for a missing table that the transaction cannot create, into one of another
//     name, which is renamed last. What tarn_loads says of a missing table does not
//     count, so the rename commits the token and the bookmark too.
//
// Working tables are named after the target, and whoever next holds its lock drops them.
package sqldb

import (
	"context"

	"tarn/internal/connector"
	"tarn/internal/data"
)

// Session is one connection, with UTC as its zone. Outside Dialect.Begin each statement commits itself.
// It may also be a Locker, a Guard or a Batcher.
type Session interface {
	// Exec runs one statement, and returns the number of rows that it matched, or -1 if that is unknown.
	Exec(ctx context.Context, sql string) (int64, error)
	// Query sends text as it is, and passes on the rows of each statement that returns any.
	Query(ctx context.Context, text string, each func(rows data.Source) error) error
	// Describe returns the columns of a table or view that exists, in their order.
	Describe(ctx context.Context, table Name) ([]Column, error)
	// Copy adds rows by the database's bulk path. It returns how many data.Transfer
	// moved, and how many the database says that it stored.
	Copy(ctx context.Context, into Bulk, rows data.Source) (sent, stored int64, err error)
	// Snapshot fixes the state of a table. Dialect.Select spells the query that reads it.
	Snapshot(ctx context.Context, table Table, stage connector.Stage) (connector.Snapshot, error)
	Close() error
}

// Locker is a Session with locks that outlast transactions and end with the
// connection. For any other, a load holds a lease in a table of its own.
type Locker interface {
	// TryLock takes the lock of a key of 16 hexadecimal digits, unless another has it.
	TryLock(ctx context.Context, key string) (bool, error)
	Unlock(ctx context.Context, key string) error
}

// Guard is a Session that knows of tables which cannot be changed safely.
type Guard interface {
	// Admit refuses such a table, before anything is done to it.
	Admit(ctx context.Context, table Name) error
}

// Batcher is a Session that cannot hold a transaction open. Its Dialect is not Direct, and has an Assert.
type Batcher interface {
	// Batch runs at most 40 statements as one transaction.
	Batch(ctx context.Context, statements []string) error
}

// Name is a table's name as the database spells it. Parts that it does not have are empty.
type Name struct{ Database, Schema, Table string }

// Table is a table or a view.
type Table struct {
	Name    Name
	Columns []Column
}

// Schema has each column's Type, or text where that is nil.
func (t Table) Schema() data.Schema {
	schema := make(data.Schema, len(t.Columns))
	for i, c := range t.Columns {
		if schema[i].Name = c.Name; c.Type != nil {
			schema[i].Type = *c.Type
		}
	}
	return schema
}

// Column is a column that a table has, or is to be given.
type Column struct {
	connector.Column
	SQL   string // its type as CREATE TABLE spells it, with any collation and no constraint
	Rules []Rule // what values of Type must keep to
	// Takes says, where Type is nil, which types of values can be loaded. If it is nil too, none can.
	Takes    func(data.Type) bool
	Computed bool   // it cannot be written
	Serial   bool   // each row gets a value of its own, so the next version of a row must not inherit it
	Distinct string // in place of Dialect.Distinct, where that fails or misses a difference
	Exact    string // {a} in a form that compares and sorts exactly, where the column's collation does not
	Read     string // what Dialect.Select puts in place of the column, {a}
	Native   any    // for the Session's own use
}

// Bulk is where Copy puts rows.
type Bulk struct {
	// Table has the columns of the rows, in their order. The table itself may have more, in any order.
	Table
	// Fresh says that this load created the table, which is empty and which no one else uses.
	Fresh bool
	Stage connector.Stage
}
