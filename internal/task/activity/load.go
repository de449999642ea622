package activity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/internal/connector"
	"tarn/internal/diag"
	"tarn/internal/job/copyjob"
	"tarn/internal/sql/ast"
	"tarn/internal/task/activity/spec"
	"tarn/internal/task/native"
)

// loader loads one table.
type loader struct {
	attempt
	*spec.Copy
	table  *spec.Table
	name   string   // of the connection
	fields []string // the columns that fields go to
	key    []string
}

func (a attempt) load(ctx context.Context, work *spec.Copy) error {
	a, err := a.connected(work.To.Table.Database, stageBeside(work.From))
	if err != nil {
		return err
	}
	l := &loader{attempt: a, Copy: work, table: work.To.Table}
	l.name, _ = a.connection(l.table.Database)
	if err := l.prepare(ctx); err != nil {
		return err
	}
	options, err := l.rows(ctx)
	if err == nil && (work.Transform != "" || work.Mode == spec.KeepExisting) {
		options, err = l.throughStaging(ctx, options)
	}
	if err != nil {
		return err
	}
	options.To, options.Mode = l.name+":"+l.table.Name, "append"
	switch work.Mode {
	case spec.Truncate:
		options.Mode = "overwrite"
	case spec.OverwriteExisting:
		options.Mode, options.Key = "upsert", l.key
	}
	return native.Copy(ctx, a.env, a.Task, options)
}

// prepare creates the table if it is missing, and finds its columns and key.
func (l *loader) prepare(ctx context.Context) (err error) {
	if l.fields, err = l.columns(ctx, l.table); err == nil && l.fields == nil && l.table.Create != "" {
		if err = l.with(ctx, l.name, func(database connector.Connector) error { return execute(ctx, database, l.table.Create) }); err == nil {
			l.fields, err = l.columns(ctx, l.table)
		}
	}
	switch {
	case err != nil:
		return err
	case l.fields == nil:
		return diag.Usage("there is no table %s", diag.Quote(l.table.Name)).Try("create it, or give %s a createTableSql that does", l.To.ID)
	case l.table.Columns != nil:
		if err := l.requireColumns("insertQuery", l.table.Columns); err != nil {
			return err
		}
		l.fields = l.table.Columns
	}
	if l.Mode != spec.KeepExisting && l.Mode != spec.OverwriteExisting {
		return nil
	}
	return l.findKey(ctx)
}

func (l *loader) findKey(ctx context.Context) (err error) {
	if l.key = l.table.Key; l.key != nil {
		return l.requireColumns("primaryKeys", l.key)
	}
	err = l.with(ctx, l.name, func(database connector.Connector) (err error) {
		l.key, err = primaryKey(ctx, database, l.table.Name)
		return err
	})
	if err == nil && l.key == nil {
		return diag.Usage("the table %s has no primary key to match rows by", diag.Quote(l.table.Name)).Try("give %s its primaryKeys", l.To.ID)
	}
	for _, column := range l.fields {
		if err == nil && l.table.Updated != nil && !containsFold(l.table.Updated, column) && !containsFold(l.key, column) {
			err = diag.Usage("an ON DUPLICATE KEY UPDATE that leaves out %s is not supported", diag.Quote(column))
		}
	}
	return err
}

func (l *loader) requireColumns(field string, names []string) error {
	for _, name := range names {
		if !containsFold(l.fields, name) {
			return diag.Usage("%s names %s, which is no column of %s", field, diag.Quote(name), diag.Quote(l.table.Name)).Suggest(name, l.fields)
		}
	}
	return nil
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
}

// rows says how a copy reads the input, under the names of the table's columns.
func (l *loader) rows(ctx context.Context) (copyjob.Options, error) {
	if l.From.DynamoDB != nil {
		return l.items(ctx)
	}
	options, width, err := l.source(ctx, l.From)
	switch {
	case err != nil:
	case width == 0:
		return l.noRows(ctx)
	case width != len(l.fields):
		err = diag.Usage("its rows have %s, for the columns %s", diag.Count(width, "field"), diag.List(l.fields)).In(describe(l.From)).
			Try("check the delimiter of its dataFormat")
	}
	return l.byPosition(options), err
}

// noRows stands in for empty files, which do not say how many fields they would have.
func (l *loader) noRows(ctx context.Context) (copyjob.Options, error) {
	none := *l.table
	none.Select = "SELECT * FROM " + none.Name + " WHERE 1 = 0"
	return copyjob.Options{From: l.path("none")}, l.spoolTable(ctx, &none, l.path("none"), false)
}

// items go to columns by name, as in Redshift's COPY, and other attributes are left out.
func (l *loader) items(ctx context.Context) (copyjob.Options, error) {
	options, n := copyjob.Options{From: l.path("items"), SchemaChange: "add"}, int64(0)
	err := l.withDynamoDB(ctx, l.From.DynamoDB, func(database connector.Connector) error {
		snapshot, err := database.Extract(ctx, l.From.DynamoDB.Table, connector.Stage{})
		if err != nil {
			return err
		}
		var wanted []int
		for i, attribute := range snapshot.Schema().Names() {
			if containsFold(l.fields, attribute) {
				wanted = append(wanted, i)
			} else {
				l.Log("the attribute " + diag.Quote(attribute) + " has no column, and is not loaded")
			}
		}
		if wanted == nil {
			return errors.Join(diag.Usage("no attribute is named like a column of %s", diag.Quote(l.table.Name)), snapshot.Close())
		}
		rows, err := snapshot.Read(ctx, wanted, nil)
		if err == nil {
			n, err = l.writeParquet(ctx, rows, options.From)
		}
		return errors.Join(err, snapshot.Close())
	})
	if err == nil && n == 0 {
		return l.noRows(ctx)
	}
	return options, err
}

func (l *loader) byPosition(options copyjob.Options) copyjob.Options {
	if l.table.Columns != nil {
		options.SchemaChange = "add" // which lets the others be left out
	}
	for i, column := range l.fields {
		options.Rename = append(options.Rename, fieldName(i)+"="+ast.Backticked(column))
	}
	return options
}

// throughStaging has the database itself transform the rows, and leave out those that it holds already.
func (l *loader) throughStaging(ctx context.Context, options copyjob.Options) (copyjob.Options, error) {
	staging := l.table.Name[:strings.LastIndexByte(l.table.Name, '.')+1] + "tarn_staging_" + strings.ToLower(l.Token)
	run := func(ctx context.Context, script string) error {
		return l.with(ctx, l.name, func(database connector.Connector) error { return execute(ctx, database, script) })
	}
	drop := "DROP TABLE IF EXISTS " + staging
	if err := run(ctx, fmt.Sprintf("%s; CREATE TABLE %s AS SELECT * FROM %s WHERE 1 = 0", drop, staging, l.table.Name)); err != nil {
		return options, err
	}
	options.To, options.Mode = l.name+":"+staging, "append"
	_, err := copyjob.Run(ctx, options, l.env.CopyEnv())
	if err == nil {
		err = l.with(ctx, l.name, func(database connector.Connector) error {
			return l.spool(ctx, database, l.stagingQuery(staging), l.path("staged"), true)
		})
	}
	return l.byPosition(copyjob.Options{From: l.path("staged")}), errors.Join(err, run(context.WithoutCancel(ctx), drop))
}

func (l *loader) stagingQuery(staging string) string {
	quoted := func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
	var columns, matches []string
	for _, column := range l.fields {
		if columns = append(columns, quoted(column)); containsFold(l.key, column) {
			matches = append(matches, fmt.Sprintf("tarn_old.%[1]s = tarn_new.%[1]s", quoted(column)))
		}
	}
	transform := strings.Trim(l.Transform, "; \t\r\n")
	if transform == "" {
		transform = "SELECT * FROM staging"
	}
	query := fmt.Sprintf("WITH staging AS (SELECT * FROM %s), tarn_new (%s) AS (\n%s\n) SELECT * FROM tarn_new", staging, strings.Join(columns, ", "), transform)
	if l.Mode == spec.KeepExisting {
		query += fmt.Sprintf(" WHERE NOT EXISTS (SELECT 1 FROM %s tarn_old WHERE %s)", l.table.Name, strings.Join(matches, " AND "))
	}
	return query
}
