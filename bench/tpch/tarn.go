package main

import (
	"context"
	"os"
	"path/filepath"

	"tarn/internal/catalog"
	"tarn/internal/catalog/sqlite"
	"tarn/internal/data"
	"tarn/internal/engine/duckdb"
	"tarn/internal/job/crawl"
	"tarn/internal/job/query"
	"tarn/internal/location"
	"tarn/internal/store/mount"
	"tarn/internal/table"
)

const database = "tpch"

// openTarn crawls the tables into a new catalog, and starts a session in each dialect as tarn sql does.
func (s *suite) openTarn(ctx context.Context, dir string) error {
	lake, err := s.openLake(ctx)
	if err != nil {
		return err
	}
	for _, name := range tables {
		if _, err := crawl.Run(ctx, crawl.Options{Location: filepath.Join(dir, name), Database: database}, crawl.Env{Lake: lake}); err != nil {
			return err
		}
	}
	engine := duckdb.New(duckdb.Options{})
	s.closers = append(s.closers, engine.Close)
	for _, c := range []contender{{name: "athena", avgScale: 2}, {name: "hive", avgScale: 6}} {
		var rows data.Batch
		session, err := query.New(query.Options{Dialect: c.name, Database: database}, query.Env{
			Locations: &location.Resolver{Stores: lake.Stores}, Lake: lake, Engine: engine, Done: func(query.Report) {},
			Show: func(ctx context.Context, result data.Source) (_ int64, err error) {
				rows, err = data.Collect(ctx, result)
				return int64(rows.Rows), err
			},
		})
		if err != nil {
			return err
		}
		c.run = func(ctx context.Context, text string) (data.Batch, error) {
			err := session.Run(ctx, text)
			return rows, err
		}
		s.closers, s.contenders = append(s.closers, func() { _ = session.Close() }), append(s.contenders, c)
	}
	return nil
}

func (s *suite) openLake(ctx context.Context) (*table.Lake, error) {
	home, err := os.MkdirTemp("", "tpch-*")
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, func() { _ = os.RemoveAll(home) })
	tables, err := sqlite.Open(ctx, filepath.Join(home, "catalog.db"))
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, func() { _ = tables.Close() })
	stores, err := mount.New(mount.Options{})
	return &table.Lake{
		Stores: stores, Note: func(string) {},
		Catalog: func(context.Context) (catalog.Catalog, error) { return tables, nil },
	}, err
}
