// Command duckdb runs queries on the bare DuckDB that tarn links. For the last one it
// prints a JSON object with the seconds that it took, and its rows.
package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/duck"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "duckdb:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, queries []string) error {
	db, err := duck.Open(ctx, duck.Options{})
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	var took time.Duration
	var rows []byte
	for _, query := range queries {
		start := time.Now()
		result, err := conn.Query(ctx, query)
		if err != nil {
			return err
		}
		batch, err := data.Collect(ctx, result)
		if result.Close(); err != nil {
			return err
		}
		took, rows = time.Since(start), nil
		objects := &data.Column{Type: data.StructOf(result.Schema()...), Children: batch.Columns}
		for i := range batch.Rows {
			if i > 0 {
				rows = append(rows, ',')
			}
			rows = value.AppendJSON(rows, objects, i)
		}
	}
	_, err = fmt.Printf(`{"seconds": %f, "rows": [%s]}`+"\n", took.Seconds(), rows)
	return err
}
