// Package bind resolves a query's names, types every node by its dialect's rules,
// and prints it for DuckDB with every cast made explicit.
//
// It works in three passes. A scope turns the syntax into a tree of nodes, whose expressions
// are already DuckDB's text. A demand then goes down that tree, and finds the columns, partitions
// and rows that the result depends on. Last, each node prints what is needed of it as one SELECT.
package bind

import (
	"context"

	"tarn/internal/data"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/types"
)

// Catalog finds what a query names.
type Catalog interface {
	Table(ctx context.Context, name ast.Name) (*Relation, error)
	File(ctx context.Context, file *ast.File) (*Relation, error)
}

// Relation is a table, a view, or files that are queried in place.
type Relation struct {
	Database, Name string
	Columns        []types.Field // partition keys last
	PartitionKeys  int
	HasFiles       bool  // a query may ask which file a row is from
	View           *View // if set, Columns may be empty; if not, they rename the query's
	Handle         any   // the Catalog's own, for whoever runs the plan
}

// View is a stored query, which keeps its own dialect.
type View struct {
	Query   *ast.Query
	Rules   expr.Rules
	Catalog Catalog // finds the names in Query
}

// Options say what a query's rows are for.
type Options struct {
	// Into is the columns of a table that takes the rows, by position.
	Into []types.Field
	// ToStore says that the rows go to a new table, so types that files cannot hold are refused.
	ToStore bool
}

// Plan is a query that is ready to run.
type Plan struct {
	Columns []types.Field // as the dialect names and types them
	// Schema is what the rows hold. A type that files cannot hold is a string, as the dialect shows it.
	Schema  data.Schema
	Scans   []*Scan
	Natives map[string]*expr.Native
	// SQL prints the query, given for each of Scans a DuckDB query in brackets. That has
	// the scan's columns in their order and stored types, or any one column if it has none.
	SQL func(scans []string) string
}

// Scan is one reading of a Relation that is not a view.
type Scan struct {
	Relation *Relation
	Columns  []int // those that the query uses, increasing
	// NamesFiles asks for one more column after those: the URL of each row's file.
	NamesFiles bool
	// Filter is a DuckDB condition on the partition keys, as p0, p1 and so on, or empty.
	// A partition for which it is not true adds nothing to the result.
	Filter string
	// Limit is a number of rows past which the scan may stop, or 0.
	Limit int64
}
