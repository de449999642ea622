package duck

import (
	"context"
	"errors"
	"fmt"
	"strings"

	api "github.com/duckdb/duckdb-go-bindings"

	"tarn/internal/data"
	"tarn/internal/duck/syntax"
)

// Exec runs statements, and drops their rows.
func (c *Conn) Exec(ctx context.Context, sql string) error {
	return c.interruptible(ctx, func() error {
		last, err := c.prepareLast(sql)
		if err != nil {
			return err
		}
		return complete(last)
	})
}

// Query runs statements, and streams the rows of the last. A column of a type that
// tarn lacks comes as the nearest that holds its values exactly, or else as text.
func (c *Conn) Query(ctx context.Context, sql string) (*Result, error) {
	r := &Result{conn: c}
	if err := c.interruptible(ctx, func() error { return r.start(sql) }); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// All runs a query, and reads its whole result into one batch.
func (c *Conn) All(ctx context.Context, sql string) (data.Batch, error) {
	r, err := c.Query(ctx, sql)
	if err != nil {
		return data.Batch{}, err
	}
	defer r.Close()
	return data.Collect(ctx, r)
}

func (r *Result) start(sql string) (err error) {
	if r.statement, err = r.conn.prepareLast(sql); err != nil {
		return err
	}
	for i := range api.PreparedStatementColumnCount(r.statement) {
		logical := api.PreparedStatementColumnLogicalType(r.statement, i)
		t, spelling := typeOf(logical)
		r.schema = append(r.schema, data.Field{Name: api.PreparedStatementColumnName(r.statement, i), Type: t})
		r.spellings = append(r.spellings, spelling)
	}
	if !r.direct() {
		api.DestroyPrepare(&r.statement)
		if r.statement, err = r.conn.prepareLast(castTo(r.schema, sql)); err != nil {
			return err
		}
	}
	if api.ExecutePreparedStreaming(r.statement, &r.handle) == api.StateError {
		return parseError(api.ResultError(&r.handle))
	}
	return r.checkTypes()
}

// direct reports whether DuckDB's vectors have the schema's types.
func (r *Result) direct() bool {
	for i, f := range r.schema {
		if r.spellings[i] != syntax.Type(f.Type) {
			return false
		}
	}
	return true
}

// checkTypes guards the reading of raw memory: DuckDB may bind a statement anew when it runs.
func (r *Result) checkTypes() error {
	same := int(api.ColumnCount(&r.handle)) == len(r.schema)
	for i := 0; same && i < len(r.schema); i++ {
		_, spelling := typeOf(api.ColumnLogicalType(&r.handle, api.IdxT(i)))
		same = spelling == syntax.Type(r.schema[i].Type)
	}
	if !same {
		return errors.New("the columns of the result changed while the query was starting")
	}
	return nil
}

func castTo(schema data.Schema, query string) string {
	casts := make([]string, len(schema))
	for i, f := range schema {
		casts[i] = fmt.Sprintf("CAST(#%d AS %s)", i+1, syntax.Type(f.Type))
	}
	return fmt.Sprintf("SELECT %s FROM query(%s)", strings.Join(casts, ", "), syntax.Quote(query))
}

// prepareLast runs all statements but the last.
func (c *Conn) prepareLast(sql string) (statement api.PreparedStatement, err error) {
	if strings.Contains(sql, "\x00") {
		return statement, errors.New("the statement holds a NUL character")
	}
	c.refusal.Store(nil)
	var all api.ExtractedStatements
	count := api.ExtractStatements(c.handle, sql, &all)
	defer api.DestroyExtracted(&all)
	if failure := api.ExtractStatementsError(all); failure != "" {
		return statement, parseError(failure)
	}
	for i := range count {
		if statement, err = c.prepare(all, i); err != nil || i == count-1 {
			return statement, err
		}
		if err := complete(statement); err != nil {
			return api.PreparedStatement{}, err
		}
	}
	return statement, errors.New("there is no statement to run")
}

func (c *Conn) prepare(all api.ExtractedStatements, i api.IdxT) (statement api.PreparedStatement, err error) {
	if api.PrepareExtractedStatement(c.handle, all, i, &statement) == api.StateError {
		err = parseError(api.PrepareError(statement))
	} else if kind := api.PreparedStatementType(statement); kind == api.StatementTypeLoad || kind == api.StatementTypeUpdateExtensions {
		err = errors.New("tarn installs and loads no DuckDB extensions")
	}
	if err != nil {
		api.DestroyPrepare(&statement)
	}
	return statement, err
}

// complete runs a statement to its end, and destroys it.
func complete(statement api.PreparedStatement) error {
	defer api.DestroyPrepare(&statement)
	var result api.Result
	defer api.DestroyResult(&result)
	if api.ExecutePrepared(statement, &result) == api.StateError {
		return parseError(api.ResultError(&result))
	}
	return nil
}
