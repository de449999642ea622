package aws

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/job/query"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/lexer"
	"tarn/internal/sql/parser"
	"tarn/internal/store"
	"tarn/internal/task"
)

func checkQuery(sql string) error {
	statements, err := parser.Script("QueryString", sql, ast.Athena)
	if err == nil && len(statements) != 1 {
		return diag.Usage("Athena runs one statement at a time, and QueryString has %d", len(statements))
	}
	return err
}

// withParameters puts ExecutionParameters, which are SQL themselves, in place of the question marks.
func withParameters(sql string, parameters []string) (string, error) {
	var filled strings.Builder
	done, used := 0, 0
	tokens := lexer.New(sql, ast.Athena)
	for token := tokens.Next(); token.Kind != lexer.End; token = tokens.Next() {
		if sql[token.Start:token.End] != "?" {
			continue
		}
		if used < len(parameters) {
			filled.WriteString(sql[done:token.Start] + " " + parameters[used] + " ")
			done = token.End
		}
		used++
	}
	if used != len(parameters) {
		return "", diag.Usage("the query has %s, and ExecutionParameters has %d", diag.Count(used, "parameter"), len(parameters))
	}
	return filled.String() + sql[done:], nil
}

// statementType also says whether the result is a table with a header, which is stored as CSV.
func statementType(sql string) (kind string, tabular bool) {
	start := lexer.New(sql, ast.Athena).Next()
	switch {
	case slices.ContainsFunc([]string{"select", "with", "values", "table", "("}, start.Is):
		return "DML", true
	case slices.ContainsFunc([]string{"insert", "unload"}, start.Is):
		return "DML", false
	case slices.ContainsFunc([]string{"create", "alter", "drop", "msck"}, start.Is):
		return "DDL", false
	}
	return "UTILITY", false
}

// localQuery is an Athena query on tarn's SQL.
type localQuery struct {
	*call
	id, sql, database string
	tabular           bool

	columns          []any
	written, scanned int64
}

// startQueryHere runs the query at once. Only one that cannot be read fails the call.
func startQueryHere(ctx context.Context, c *call, in object) (object, error) {
	q := localQuery{call: c, id: c.uuid(), database: text(in, "QueryExecutionContext", "Database"), columns: []any{}}
	if catalog := text(in, "QueryExecutionContext", "Catalog"); catalog != "" && !strings.EqualFold(catalog, "AwsDataCatalog") {
		return nil, needsAWS("a query of the catalog " + diag.Quote(catalog))
	}
	folder, err := c.outputLocation(in)
	if err = cmp.Or(err, known(append(texts(in, "ExecutionParameters"), text(in, "QueryString"), q.database, folder)...)); err != nil {
		return nil, err
	}
	if q.sql, err = withParameters(text(in, "QueryString"), texts(in, "ExecutionParameters")); err == nil {
		err = checkQuery(q.sql)
	}
	if err != nil {
		return nil, c.refuse("InvalidRequestException", "%s", err)
	}
	execution := merged(pick(in, "QueryExecutionContext", "ExecutionParameters"), object{
		"QueryExecutionId": q.id, "Query": in["QueryString"], "WorkGroup": cmp.Or(text(in, "WorkGroup"), "primary"), "ResultConfiguration": object{},
	})
	execution["StatementType"], q.tabular = statementType(q.sql)
	status, began := object{"State": "SUCCEEDED", "SubmissionDateTime": c.now()}, c.task.Clock.Now()
	if folder == "" {
		err = q.run(ctx, io.Discard)
	} else {
		output := strings.TrimSuffix(folder, "/") + "/" + q.id + ".txt"
		if q.tabular {
			output = strings.TrimSuffix(output, ".txt") + ".csv"
		}
		place, unreachable := c.locate(ctx, output)
		if unreachable != nil {
			return nil, unreachable
		}
		execution["ResultConfiguration"] = object{"OutputLocation": output}
		err = store.WriteWhole(ctx, place.Store, place.Key, func(w io.Writer) error { return q.run(ctx, w) })
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		const userError, generic = 2, 1000
		c.task.Log("the query failed: " + err.Error())
		status["State"], status["StateChangeReason"] = "FAILED", err.Error()
		status["AthenaError"] = object{"ErrorCategory": userError, "ErrorType": generic, "Retryable": false, "ErrorMessage": err.Error()}
	}
	elapsed := c.task.Clock.Now().Sub(began).Milliseconds()
	status["CompletionDateTime"], execution["Status"] = c.now(), status
	execution["Statistics"] = object{"DataScannedInBytes": q.scanned, "EngineExecutionTimeInMillis": elapsed, "TotalExecutionTimeInMillis": elapsed, "QueryQueueTimeInMillis": 0}
	return object{"QueryExecutionId": q.id}, c.records.save("queries", q.id, object{"QueryExecution": execution, "ColumnInfo": q.columns, "UpdateCount": q.written})
}

// outputLocation is the task's own, or else that of a work group which a template declares.
func (c *call) outputLocation(in object) (string, error) {
	if folder := text(in, "ResultConfiguration", "OutputLocation"); folder != "" || in["WorkGroup"] == nil {
		return folder, nil
	}
	group, err := c.declared("AWS::Athena::WorkGroup", text(in, "WorkGroup"))
	return text(group, "WorkGroupConfiguration", "ResultConfiguration", "OutputLocation"), err
}

// run keeps the rows for getQueryResults, and writes them as Athena's result file has them.
func (q *localQuery) run(ctx context.Context, resultFile io.Writer) error {
	file := bufio.NewWriter(resultFile)
	err := q.records.saveRows(q.id, func(keep func(row any) error) error {
		session, err := query.New(query.Options{Dialect: "athena", Database: q.database, Token: q.task.Token}, query.Env{
			Locations: q.env.Locations, Lake: q.env.Lake, Engine: q.env.Engine, Scratch: q.env.Scratch,
			Show: func(ctx context.Context, rows data.Source) (int64, error) {
				return q.show(ctx, rows, func(cells []*string) error { return cmp.Or(q.print(file, cells), keep(cells)) })
			},
			Done: func(report query.Report) {
				q.written, q.scanned = report.Written, report.Scanned
				if q.task.Count(report.Written, report.Scanned); report.Summary != "" {
					q.task.Log(report.Summary)
				}
			},
		})
		if err != nil {
			return err
		}
		return errors.Join(session.Run(ctx, q.sql), session.Close())
	})
	return cmp.Or(err, file.Flush())
}

func (q *localQuery) show(ctx context.Context, rows data.Source, add func(cells []*string) error) (int64, error) {
	cells := make([]*string, len(rows.Schema()))
	for i, field := range rows.Schema() {
		cells[i], q.columns = &field.Name, append(q.columns, athenaColumn(field))
	}
	if q.tabular {
		if err := add(cells); err != nil {
			return 0, err
		}
	}
	n, err := task.EachRow(ctx, rows, func(columns []*data.Column, row int) error {
		for i, column := range columns {
			if cells[i] = nil; !column.IsNull(row) {
				cells[i] = new(athenaText(column, row))
			}
		}
		return add(cells)
	})
	q.task.Count(n, 0)
	return n, err
}

func (q *localQuery) print(file io.Writer, cells []*string) error {
	fields, separator := make([]string, len(cells)), "\t"
	if q.tabular {
		separator = ","
	}
	for i, cell := range cells {
		if cell != nil && q.tabular {
			fields[i] = `"` + strings.ReplaceAll(*cell, `"`, `""`) + `"`
		} else if cell != nil {
			fields[i] = *cell
		}
	}
	_, err := io.WriteString(file, strings.Join(fields, separator)+"\n")
	return err
}

func (c *call) queryRecord(in object) (object, error) {
	record, err := c.records.load("queries", text(in, "QueryExecutionId"))
	if err == nil && record == nil {
		err = c.refuse("InvalidRequestException", "QueryExecution %s was not found", text(in, "QueryExecutionId"))
	}
	return record, err
}

func getQueryHere(_ context.Context, c *call, in object) (object, error) {
	record, err := c.queryRecord(in)
	return pick(record, "QueryExecution"), err
}

func stopQueryHere(_ context.Context, c *call, in object) (object, error) {
	_, err := c.queryRecord(in)
	return object{}, err
}

func getQueryResultsHere(_ context.Context, c *call, in object) (object, error) {
	record, err := c.queryRecord(in)
	if err != nil {
		return nil, err
	}
	if queryFailed(record) {
		return nil, c.refuse("InvalidRequestException", "Query did not finish successfully. Final query state: FAILED")
	}
	rows, next, err := c.records.page(text(in, "QueryExecutionId"), text(in, "NextToken"), pageSize(in, "MaxResults"))
	for i, row := range rows {
		cells, _ := row.([]any)
		for j, cell := range cells {
			cells[j] = pick(object{"VarCharValue": cell}, "VarCharValue")
		}
		rows[i] = object{"Data": cells}
	}
	results := object{"Rows": rows, "ResultSetMetadata": pick(record, "ColumnInfo")}
	return merged(next, object{"ResultSet": results, "UpdateCount": record["UpdateCount"]}), err
}
