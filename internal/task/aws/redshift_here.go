package aws

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/diag"
	"tarn/internal/task"
)

const maxBatch = 40

// batch is statements of the Data API that run through a connection.
type batch struct {
	*call
	database connector.Connector
	id       string
	sql      []string
	parts    []object // what describeStatement tells of each
	whole    object
}

// executeHere runs the statements at once. As on AWS, only their description tells of a failure.
func executeHere(ctx context.Context, c *call, in object) (_ object, err error) {
	b := &batch{call: c, id: c.uuid(), sql: texts(in, "Sqls")}
	if c.action == "ExecuteStatement" && text(in, "Sql") != "" {
		b.sql = []string{text(in, "Sql")}
	}
	if len(b.sql) == 0 || len(b.sql) > maxBatch {
		return nil, c.refuse("ValidationException", "there must be from 1 to %d statements", maxBatch)
	}
	for _, name := range []string{"SessionId", "SessionKeepAliveSeconds"} {
		if in[name] != nil {
			return nil, diag.Usage("%s is not supported on a connection", name).Try("put the statements in one batch")
		}
	}
	reply := merged(pick(in, "ClusterIdentifier", "WorkgroupName", "Database", "DbUser", "SecretArn"), object{"Id": b.id, "CreatedAt": c.now()})
	b.describe(reply)
	for i := range b.sql {
		if b.sql[i], err = bindParameters(b.sql[i], list(in, "Parameters")); err != nil {
			return nil, c.refuse("ValidationException", "%s", err)
		}
	}
	if err := known(b.sql...); err != nil {
		return nil, err
	}
	if b.database, err = c.openWarehouse(ctx, warehouseOf(in)); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, b.database.Close()) }()
	if text(in, "ExecutionMode") == "AUTO_COMMIT" {
		for i := 0; i < len(b.sql) && err == nil; i++ {
			err = b.transact(ctx, i, i+1)
		}
	} else {
		err = b.transact(ctx, 0, len(b.sql))
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		if _, lost := b.database.Ping(ctx); lost != nil {
			return nil, err // it may have committed, which the next try finds out
		}
		c.task.Log("the SQL failed: " + err.Error())
		b.whole["Status"], b.whole["Error"] = "FAILED", err.Error()
	}
	return reply, b.save()
}

func (c *call) openWarehouse(ctx context.Context, name string) (connector.Connector, error) {
	database, err := c.env.Connect(ctx, name)
	if err != nil {
		return nil, err
	}
	product, err := database.Ping(ctx)
	if err == nil && !slices.ContainsFunc([]string{"PostgreSQL", "Redshift", "DuckDB"}, func(p string) bool { return strings.Contains(product, p) }) {
		err = diag.Usage("%s cannot stand for Redshift", product).Try("make the connection %s one to Redshift, PostgreSQL or DuckDB", diag.Quote(name))
	}
	if err != nil {
		return nil, errors.Join(err, database.Close())
	}
	return database, nil
}

// describe starts the descriptions. A statement that is never reached stays ABORTED.
func (b *batch) describe(reply object) {
	common := object{"CreatedAt": b.now(), "UpdatedAt": b.now(), "Duration": -1, "HasResultSet": false, "ResultRows": -1, "ResultSize": -1, "RedshiftQueryId": 0}
	b.whole = merged(merged(common, reply), object{"Status": "FINISHED", "RedshiftPid": 0})
	if b.action == "ExecuteStatement" {
		b.whole["QueryString"], b.parts = b.sql[0], []object{b.whole}
		return
	}
	for i, sql := range b.sql {
		b.parts = append(b.parts, merged(common, object{"Id": b.id + ":" + strconv.Itoa(i+1), "QueryString": sql, "Status": "ABORTED"}))
	}
}

func (b *batch) save() error {
	if b.action == "BatchExecuteStatement" {
		summaries := make([]any, len(b.parts))
		for i, part := range b.parts {
			if err := b.records.save("statements", text(part, "Id"), part); err != nil {
				return err
			}
			if summaries[i] = without(part, "ColumnMetadata"); part["HasResultSet"] == true {
				b.whole["HasResultSet"] = true
			}
		}
		b.whole["SubStatements"] = summaries
	}
	return b.records.save("statements", b.id, b.whole)
}

// transact runs some of the statements as one transaction, which also stores a token. If the
// token is there already, an earlier try committed them, and had saved their descriptions first.
func (b *batch) transact(ctx context.Context, from, to int) (err error) {
	statements, token := b.sql[from:to], "'"+digest(b.task.Token+strconv.Itoa(from))+"'"
	if len(statements) == 1 && standsAlone(statements[0]) {
		return b.execute(ctx, from)
	}
	var ledger string
	if slices.ContainsFunc(statements, mayWrite) {
		var done bool
		if ledger, done, err = b.ledger(ctx, token); err != nil {
			return fmt.Errorf("cannot use the table tarn_statements, which keeps SQL from running twice: %w", err)
		} else if done {
			return b.recall(from, to)
		}
	}
	if _, err := b.ask(ctx, "BEGIN"); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_, _ = b.ask(ctx, "ROLLBACK") // closing the connection does it too
		}
	}()
	for i := from; i < to; i++ {
		if err := b.execute(ctx, i); err != nil {
			return err
		}
	}
	if ledger != "" {
		if _, err := b.ask(ctx, "INSERT INTO "+ledger+" VALUES ("+token+", CURRENT_TIMESTAMP)"); err != nil {
			return err
		}
	}
	if err = b.save(); err == nil {
		_, err = b.ask(ctx, "COMMIT")
	}
	return err
}

// ledger returns the full name of the table of tokens, since the statements may change the search path.
func (b *batch) ledger(ctx context.Context, token string) (table string, hasToken bool, _ error) {
	schema, err := b.ask(ctx, "SELECT current_schema()")
	if err != nil {
		return "", false, err
	}
	table = `"` + strings.ReplaceAll(schema, `"`, `""`) + `".tarn_statements`
	search := "SELECT count(*) FROM " + table + " WHERE token = " + token
	count, err := b.ask(ctx, search)
	if err != nil {
		// Another step may be creating it too.
		_, failure := b.ask(ctx, "CREATE TABLE IF NOT EXISTS "+table+" (token VARCHAR(64), committed_at TIMESTAMPTZ)")
		if count, err = b.ask(ctx, search); err != nil {
			return "", false, cmp.Or(failure, err)
		}
	}
	return table, count != "0", nil
}

func (b *batch) recall(from, to int) error {
	b.task.Log("an earlier try committed this SQL")
	for _, part := range b.parts[from:to] {
		saved, err := b.records.load("statements", text(part, "Id"))
		if err != nil {
			return err
		}
		maps.Copy(part, saved)
		delete(part, "Error")
		part["Status"] = "FINISHED"
	}
	return nil
}

// ask runs SQL of tarn's own, and returns the value that it gives.
func (b *batch) ask(ctx context.Context, sql string) (string, error) {
	answers, err := task.Ask(ctx, b.database, sql)
	return strings.Join(answers, ""), err
}

func (b *batch) execute(ctx context.Context, i int) (err error) {
	part, began := b.parts[i], b.task.Clock.Now()
	if sql := withoutOwnTransaction(b.sql[i]); sql != "" {
		err = b.database.Run(ctx, sql, func(rows data.Source) error { return b.keep(ctx, part, rows) })
	}
	part["Status"], part["UpdatedAt"], part["Duration"] = "FINISHED", b.now(), b.task.Clock.Now().Sub(began).Nanoseconds()
	if err != nil {
		part["Status"], part["Error"] = "FAILED", err.Error()
		if len(b.sql) > 1 {
			return fmt.Errorf("statement %d: %w", i+1, err)
		}
		return err
	}
	b.task.Log("ran " + diag.Quote(b.sql[i]))
	return nil
}

func (b *batch) keep(ctx context.Context, part object, rows data.Source) error {
	var columns []any
	for _, field := range rows.Schema() {
		columns = append(columns, redshiftColumn(field))
	}
	return b.records.saveRows(text(part, "Id"), func(keep func(row any) error) error {
		fields := make([]object, len(columns))
		n, err := task.EachRow(ctx, rows, func(columns []*data.Column, row int) error {
			for i, column := range columns {
				fields[i] = redshiftField(column, row)
			}
			return keep(fields)
		})
		b.task.Count(n, 0)
		part["HasResultSet"], part["ResultRows"], part["ColumnMetadata"] = true, n, columns
		return err
	})
}

func redshiftColumn(field data.Field) object {
	name := cmp.Or(map[data.Kind]string{
		data.String: "varchar", data.Binary: "varbyte", data.Boolean: "bool", data.TinyInt: "int2", data.SmallInt: "int2", data.Int: "int4",
		data.BigInt: "int8", data.Float: "float4", data.Double: "float8", data.Decimal: "numeric", data.Date: "date", data.Time: "time", data.Timestamp: "timestamp",
	}[field.Type.Kind], "super")
	if field.Type.Zoned {
		name += "tz"
	}
	return object{
		"name": field.Name, "label": field.Name, "typeName": name, "precision": field.Type.Precision, "scale": field.Type.Scale, "length": 0,
		"nullable": 1, "isSigned": field.Type.Kind.IsNumber(), "isCaseSensitive": field.Type.Kind == data.String, "isCurrency": false, "schemaName": "", "tableName": "",
	}
}

func redshiftField(c *data.Column, row int) object {
	if c.IsNull(row) {
		return object{"isNull": true}
	}
	switch kind, spelled := c.Type.Kind, value.AppendText(nil, c, row); {
	case kind == data.Boolean:
		return object{"booleanValue": data.Values[bool](c)[row]}
	case kind.IsInteger():
		return object{"longValue": json.Number(spelled)}
	case (kind == data.Float || kind == data.Double) && json.Valid(spelled):
		return object{"doubleValue": json.Number(spelled)}
	case kind == data.Binary:
		return object{"blobValue": c.Bytes(row)}
	case kind == data.Timestamp:
		return object{"stringValue": strings.NewReplacer("T", " ", "Z", "+00").Replace(string(spelled))}
	default:
		return object{"stringValue": string(spelled)}
	}
}
