package duck

import (
	"context"
	"strings"

	"tarn/internal/data"

	api "github.com/duckdb/duckdb-go-bindings"
)

// Change runs one statement, and returns the number of rows that it changed.
func (c *Conn) Change(ctx context.Context, sql string) (rows int64, err error) {
	err = c.interruptible(ctx, func() error {
		statement, err := c.prepareLast(sql)
		if err != nil {
			return err
		}
		defer api.DestroyPrepare(&statement)
		var result api.Result
		defer api.DestroyResult(&result)
		if api.ExecutePrepared(statement, &result) == api.StateError {
			return parseError(api.ResultError(&result))
		}
		rows = int64(api.RowsChanged(&result))
		return nil
	})
	return rows, err
}

// Script runs statements in turn, and passes on the rows of those that are meant to return some.
func (c *Conn) Script(ctx context.Context, text string, each func(*Result) error) error {
	for _, sql := range c.statements(text) {
		r, err := c.Query(ctx, sql)
		if err != nil {
			return err
		}
		if api.ResultReturnType(r.handle) == api.ResultTypeQueryResult {
			err = each(r)
		} else {
			_, err = data.Collect(ctx, r)
		}
		if r.Close(); err != nil {
			return err
		}
	}
	return nil
}

// statements cuts text at each semicolon at which DuckDB's parser finds a statement to end.
func (c *Conn) statements(text string) (all []string) {
	count := func(sql string) int {
		var found api.ExtractedStatements
		defer api.DestroyExtracted(&found)
		return int(api.ExtractStatements(c.handle, sql, &found))
	}
	if count(text) <= 1 {
		return []string{text}
	}
	start, end := 0, 0
	for piece := range strings.SplitAfterSeq(text, ";") {
		// Within a comment, what follows the semicolon would be no further statement.
		end += len(piece)
		if n := count(text[start:end]); n > 0 && (end == len(text) || count(text[start:end]+"SELECT 1") > n) {
			all, start = append(all, strings.TrimSuffix(text[start:end], ";")), end
		}
	}
	return all
}
