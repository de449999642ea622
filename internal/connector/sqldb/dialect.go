package sqldb

import (
	"cmp"
	"strings"
	"time"

	"tarn/internal/data"
)

// Dialect is what one database's SQL looks like. In its templates, a word in braces
// stands for something that is already quoted. Start from Standard.
type Dialect struct {
	Name string // of the product, for messages

	// TransactionalDDL says that CREATE and ALTER belong to the transaction, and do not commit it.
	TransactionalDDL bool
	// Direct says that Session.Copy belongs to the transaction, and matches columns by name.
	Direct bool
	// Temporary says that CreateStage makes a table of the session, which is named without a schema.
	Temporary bool
	// Lease is how long the lease of a killed load lasts, if the Session is no Locker.
	Lease time.Duration

	Quote   func(name string) string
	Literal func(text string) string
	Plain   func(name string) string // the spelling of a new table whose name was not in quotes
	Fold    func(name string) string // what the database makes of a name even in quotes
	MaxName int                      // in bytes; 0 is no limit
	// ColumnName spells a new column, or refuses its name. If it is nil, Fold does.
	ColumnName func(name string) (string, error)
	// Column returns a new column that holds the values of a type exactly, with Rules for
	// those that it cannot hold. Its Name and Type are filled in.
	Column func(t data.Type) (Column, error)

	// Queries, whose words are those of Ask.
	Version   string // one text, such as "PostgreSQL 17.2"
	Path      string // the database and schema of each place where a bare name is sought; new tables go in the first
	Databases string // their names; if empty, only the connection's own can be named
	Schemas   string // the names of those in {database}
	Tables    string // the names of the tables and views in {'schema'} of that database
	AnyRow    string // one row of {table}, if it has any
	Cascades  string // the other tables that deleting the rows of {table} would change; may be empty

	// Statements. Those that are empty by default may stay so.
	Begin, Commit, Rollback string
	LockTable               string // keeps other writers from {table} until the transaction ends, in a merge
	LockLedger              string // the same for tarn_loads, first in a transaction that writes to it
	Create, CreateStage     string // {table} with {columns}
	CreateAs                string // {table} with the one row of {values}, in one step
	Drop                    string // {table}
	Rename                  string // {table} to {name}, which is {qualified} in full
	AddColumn, DropColumn   string // {column}, of {type}, in {table}
	Clear                   string // all rows of {table}, without committing
	// Update does {set} to the rows of {table}, called {t}, that meet a row of {stage}, called
	// s, in {keys}, and for which {where} holds. {set} is a list of Assign.
	Update string
	Assign string // {value} to {column}
	Assert string // fails unless {condition} holds
	// Overriding follows the columns of an INSERT, so that an identity takes the values given.
	Overriding string
	// Index returns what makes joins on the key of a filled staging table fast. It may be nil.
	Index func(stage string, key []Column) []string

	// Expressions and types.
	Alias           string // {t} in Update; if empty, the table goes by its own name
	Distinct        string // {a} and {b} differ, where null equals null
	True, False     string
	Timestamp       string // the literal of {text}, which is like 2001-02-03 04:05:06.000007
	Instant         string // the same, in UTC, for a column with a zone
	Varchar, BigInt string // types in tarn's own tables; text of {n} bytes that compares exactly
	Piece           int    // the greatest {n}, at least 2000
}

// OneIsNull and a comparison make the Distinct of a database that does not document IS DISTINCT FROM.
const OneIsNull = "({a} IS NULL AND {b} IS NOT NULL) OR ({a} IS NOT NULL AND {b} IS NULL)"

// Standard returns the SQL that most databases share.
func Standard() Dialect {
	same := func(name string) string { return name }
	return Dialect{
		Lease:   30 * time.Second,
		Quote:   func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` },
		Literal: func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" },
		Plain:   same,
		Fold:    same,

		Schemas: "SELECT schema_name FROM information_schema.schemata WHERE catalog_name = {'database'}",
		Tables:  "SELECT table_name FROM information_schema.tables WHERE table_catalog = {'database'} AND table_schema = {'schema'}",
		AnyRow:  "SELECT 1 FROM {table} LIMIT 1",

		Begin:       "BEGIN",
		Commit:      "COMMIT",
		Rollback:    "ROLLBACK",
		Create:      "CREATE TABLE {table} ({columns})",
		CreateStage: "CREATE TABLE {table} ({columns})",
		CreateAs:    "CREATE TABLE {table} AS SELECT {values}",
		Drop:        "DROP TABLE {table}",
		Rename:      "ALTER TABLE {table} RENAME TO {name}",
		AddColumn:   "ALTER TABLE {table} ADD COLUMN {column} {type}",
		DropColumn:  "ALTER TABLE {table} DROP COLUMN {column}",
		Clear:       "DELETE FROM {table}",
		Update:      "UPDATE {table} {t} SET {set} FROM {stage} s WHERE {keys} AND {where}",
		Assign:      "{column} = {value}",

		Alias:     "t",
		Distinct:  "{a} IS DISTINCT FROM {b}",
		True:      "TRUE",
		False:     "FALSE",
		Timestamp: "TIMESTAMP '{text}'",
		Instant:   "TIMESTAMP WITH TIME ZONE '{text}+00:00'",
		Varchar:   "VARCHAR({n})",
		BigInt:    "BIGINT",
		Piece:     60_000,
	}
}

// Fill replaces the words in braces, given as pairs of word and text. It does not look into the texts.
func Fill(template string, pairs ...string) string {
	braced := make([]string, len(pairs))
	for i := 0; i < len(pairs); i += 2 {
		braced[i], braced[i+1] = "{"+pairs[i]+"}", pairs[i+1]
	}
	return strings.NewReplacer(braced...).Replace(template)
}

// Spell quotes the parts of a name.
func (d *Dialect) Spell(name Name) string {
	var parts []string
	for _, part := range []string{name.Database, name.Schema, name.Table} {
		if part != "" {
			parts = append(parts, d.Quote(part))
		}
	}
	return strings.Join(parts, ".")
}

// List quotes the names of columns, with commas between.
func (d *Dialect) List(columns []Column) string {
	return join(columns, ", ", func(c Column) string { return d.Quote(c.Name) })
}

// on fills in a template that is about a table.
func (d *Dialect) on(template string, table Name, pairs ...string) string {
	return Fill(template, append(pairs, "table", d.Spell(table))...)
}

func (d *Dialect) create(template string, table Table) string {
	return d.on(template, table.Name, "columns", join(table.Columns, ", ", func(c Column) string { return d.Quote(c.Name) + " " + c.SQL }))
}

func (d *Dialect) distinct(c Column, a, b string) string {
	return "(" + Fill(cmp.Or(c.Distinct, d.Distinct), "a", a, "b", b) + ")"
}

// atomic reports whether all of a load can be one transaction.
func (d *Dialect) atomic() bool { return d.TransactionalDDL && d.Direct }

func join[T any](items []T, separator string, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return strings.Join(texts, separator)
}
