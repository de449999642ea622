package task

import (
	"context"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/job/copyjob"
	"tarn/internal/job/query"
)

// CopyEnv is what a copy works with.
func (e Env) CopyEnv() copyjob.Env {
	return copyjob.Env{Lake: e.Lake, Locations: e.Locations, Engine: e.Engine}
}

// QueryEnv is what SQL works with, but for where its results go.
func (e Env) QueryEnv() query.Env {
	return query.Env{Locations: e.Locations, Lake: e.Lake, Engine: e.Engine, Variables: e.Locations.Connections.Variables}
}

// ConnectorOptions are those of any database that a task opens.
func (e Env) ConnectorOptions() connector.Options {
	return connector.Options{Threads: e.Lake.Threads, Stores: e.Lake.Stores, Note: e.Lake.Note}
}

// Connect opens a connection by its name.
func (e Env) Connect(ctx context.Context, name string) (connector.Connector, error) {
	return e.Locations.Connections.Open(ctx, name, e.ConnectorOptions())
}

// EachRow visits rows in their order, and returns their number.
func EachRow(ctx context.Context, rows data.Source, visit func(columns []*data.Column, row int) error) (int64, error) {
	return data.Transfer(ctx, rows, data.Visitor(func(batch data.Batch) error {
		for row := range batch.Rows {
			if err := visit(batch.Columns, row); err != nil {
				return err
			}
		}
		return nil
	}), 1)
}

// Ask runs SQL on a database, and returns the first column of its results as text.
func Ask(ctx context.Context, database connector.Connector, sql string) (answers []string, err error) {
	err = database.Run(ctx, sql, func(rows data.Source) error {
		_, err := EachRow(ctx, rows, func(columns []*data.Column, row int) error {
			answers = append(answers, string(value.AppendText(nil, columns[0], row)))
			return nil
		})
		return err
	})
	return answers, err
}
