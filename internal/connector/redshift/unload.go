package redshift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"tarn/internal/connector"
	"tarn/internal/connector/sqldb"
	"tarn/internal/connector/warehouse"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/format/parquet"
	"tarn/internal/store"
)

// snapshot unloads a table. Over a connection, a transaction of its own fixes the table's state.
// The Data API holds none open, so there the first reading does, for as long as the same is read.
type snapshot struct {
	session
	table    sqldb.Table
	stage    connector.Stage
	folder   *warehouse.Folder
	unloaded map[string][]dataset.File // by query
	attempts int                       // each has a folder of its own
}

func (s session) Snapshot(ctx context.Context, table sqldb.Table, stage connector.Stage) (_ connector.Snapshot, err error) {
	snap := &snapshot{session: s, table: table, stage: stage, unloaded: map[string][]dataset.File{}}
	if snap.link, err = s.dial(ctx); err != nil {
		return nil, err
	}
	if _, batched := snap.link.(sqldb.Batcher); !batched {
		_, err = s.dialect.Ask(ctx, snap.session, "BEGIN; "+s.dialect.AnyRow, table.Name)
	}
	if err == nil {
		snap.folder, err = warehouse.OpenFolder(ctx, stage.Location, s.options)
	}
	if err != nil {
		return nil, errors.Join(err, snap.link.Close())
	}
	return snap, nil
}

func (s *snapshot) Schema() data.Schema { return s.table.Schema() }

func (s *snapshot) Read(ctx context.Context, columns []int, from *connector.Bound) (data.Source, error) {
	// In the files the columns are numbered, since not every name is one that Parquet takes there.
	table, all := s.table, s.Schema()
	table.Columns = slices.Clone(table.Columns)
	var wanted, stored data.Schema
	for _, i := range columns {
		field := data.Field{Name: fmt.Sprint("tarn_c", i), Type: all[i].Type}
		if field.Type.Zoned = false; field.Type.Kind == data.Binary {
			field.Type = data.String.Type()
		}
		table.Columns[i].Read = cmp.Or(table.Columns[i].Read, "{a}") + " AS " + field.Name
		wanted, stored = append(wanted, all[i]), append(stored, field)
	}
	files, err := s.unload(ctx, s.dialect.Select(table, columns, from))
	if err != nil || len(files) == 0 {
		return data.Held{Columns: wanted, Batch: data.NewBatch(wanted)}, err
	}
	source, err := dataset.Open(ctx, files, dataset.ReadOptions{Format: dataset.Parquet, Threads: s.options.Threads})
	if err != nil {
		return nil, err
	}
	return warehouse.Recast(source.Rows(format.Declare(stored, true), dataset.Reports{}), wanted), nil
}

// unload returns files that hold the rows of a query, and are sure to hold them all.
func (s *snapshot) unload(ctx context.Context, query string) ([]dataset.File, error) {
	if files, ok := s.unloaded[query]; ok {
		return files, nil
	}
	s.attempts++
	name := fmt.Sprint("unload-", s.attempts)
	rows, err := warehouse.Count(ctx, s.session, fmt.Sprintf("UNLOAD (%s) TO %s IAM_ROLE %s FORMAT AS PARQUET MAXFILESIZE 256 MB;\nSELECT PG_LAST_UNLOAD_COUNT()",
		warehouse.Literal(query), warehouse.Literal(s.folder.URL(name)+"/"), s.stage.IAMRole))
	if err != nil {
		return nil, stageFailure(ctx, "unload to", s.stage.Location, err)
	}
	files, err := dataset.List(ctx, s.folder.Store, store.Join(s.folder.Key, name))
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(f dataset.File) bool { return f.Size == 0 || rows == 0 })
	found, err := countRows(ctx, files)
	if err != nil {
		return nil, err
	}
	if found != rows {
		return nil, diag.New("Redshift unloaded %s, and the stage holds %d", diag.Count(rows, "row"), found).In(s.stage.Location).
			Try("see that nothing else changes the stage, and that tarn and Redshift mean the same bucket")
	}
	s.unloaded[query] = files
	return files, nil
}

func countRows(ctx context.Context, files []dataset.File) (int64, error) {
	var rows atomic.Int64
	err := store.Each(ctx, files, func(f dataset.File) error {
		n, err := parquet.CountRows(ctx, format.Input{Name: f.URL, Size: f.Size, Open: f.Open})
		rows.Add(n)
		return err
	})
	return rows.Load(), err
}

func (s *snapshot) Close() error {
	s.folder.Remove(context.Background())
	return s.link.Close()
}
