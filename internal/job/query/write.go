package query

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/connector/dynamodb"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/dataset/commit"
	"tarn/internal/diag"
	"tarn/internal/sql/bind"
	"tarn/internal/table"
)

// write is a query's rows, bound to the table that takes them.
type write struct {
	plan    *bind.Plan
	def     catalog.Table
	table   *table.Table
	items   *dynamodb.Mapped // in place of table
	options table.WriteOptions
	fills   []fill // for each of the table's columns and keys
	name    string // for the summary
	// prunes, if set, picks partitions that are dropped unless they get rows.
	prunes partitionFilter

	staged staging
	rows   int64
}

// staging takes rows, which show only once it commits.
type staging interface {
	Write(context.Context, data.Source) (int64, error)
	Written() []*dataset.Written
	Commit(context.Context, *commit.Bookmark) error
	Abort()
}

func (w *write) schema() data.Schema {
	if w.items != nil {
		return w.items.Schema()
	}
	return w.table.Schema()
}

func (sc *scope) begin(ctx context.Context, w *write) (staging, error) {
	if w.items != nil {
		load, err := w.items.Load(ctx)
		return upsert{load, w.name, sc.env.Lake.Note}, err
	}
	return w.table.Begin(ctx, w.options)
}

// perform stages all writes before it commits any, so that each reads the data as it was
// and one that fails changes nothing. Only writes to the same folder have to take turns.
func (sc *scope) perform(ctx context.Context, writes ...*write) error {
	var staged []*write
	for i, w := range writes {
		if !w.options.Create {
			w.options.Token = sc.tokenOf(i)
		}
		for _, earlier := range staged {
			if w.overlaps(earlier) {
				if err := sc.commit(ctx, earlier); err != nil {
					return err
				}
			}
		}
		staged = slices.DeleteFunc(staged, w.overlaps)
		var err error
		if w.staged, err = sc.begin(ctx, w); errors.Is(err, dataset.ErrDone) {
			sc.tell("wrote to %s before", w.name)
			continue
		} else if err != nil {
			return err
		}
		defer w.staged.Abort()
		if err := sc.stage(ctx, w); err != nil {
			return err
		}
		staged = append(staged, w)
	}
	return sc.commit(ctx, staged...)
}

func (w *write) overlaps(other *write) bool {
	if w.items != nil || other.items != nil {
		return false // DynamoDB has no lock to wait for
	}
	a, b := w.def.Storage.Location+"/", other.def.Storage.Location+"/"
	if a == b && w.options.Partition != nil && other.options.Partition != nil {
		return w.table.Identity(w.options.Partition) == w.table.Identity(other.options.Partition)
	}
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

func (sc *scope) stage(ctx context.Context, w *write) (err error) {
	if sc.spark != nil {
		w.rows, err = sc.spark.stage(ctx, w)
		sc.report.Written += w.rows
		return err
	}
	result, err := sc.start(ctx, w.plan)
	if err != nil {
		return err
	}
	defer result.Close()
	w.rows, err = w.staged.Write(ctx, arrange(result, w.schema(), w.fills))
	sc.report.Written += w.rows
	return err
}

func (sc *scope) commit(ctx context.Context, writes ...*write) error {
	sc.settled = true
	for _, w := range writes {
		if err := w.staged.Commit(ctx, nil); err != nil {
			return err
		}
		w.staged.Abort() // frees the lock
		if err := sc.prune(ctx, w); err != nil {
			return err
		}
		if w.name == "" {
			sc.tell("wrote %s", diag.Count(w.rows, "row"))
		} else {
			sc.tell("wrote %s to %s", diag.Count(w.rows, "row"), w.name)
		}
	}
	return nil
}

func (sc *scope) prune(ctx context.Context, w *write) error {
	if len(w.prunes) == 0 {
		return nil
	}
	f, written := found{Table: w.def}, map[string]bool{}
	for _, file := range w.staged.Written() {
		values, _, _ := dataset.PartitionOf(file.Name, columnNames(f.PartitionKeys))
		written[w.table.Identity(values)] = true
	}
	matching, err := sc.partitions(ctx, f, w.prunes)
	if err != nil {
		return err
	}
	return sc.removePartitions(ctx, f, w.table, true, slices.DeleteFunc(matching, func(p catalog.Partition) bool {
		return written[w.table.Identity(p.Values)]
	}))
}

// fill is where a column of a table gets its values: from a column of the query, a constant, or else nowhere.
type fill struct {
	column   int // or -1
	constant *data.Column
}

// arrange returns a query's rows as a table's.
func arrange(rows data.Source, schema data.Schema, fills []fill) data.Source {
	return data.Convert(rows, schema, func() data.Converter {
		made := data.NewBatch(schema)
		columns := slices.Clone(made.Columns)
		return func(batch data.Batch) (data.Batch, error) {
			made.Reset()
			for i, f := range fills {
				switch {
				case f.column >= 0:
					columns[i] = batch.Columns[f.column]
				case f.constant != nil:
					columns[i].Take(f.constant, make([]int32, batch.Rows))
				default:
					columns[i].AppendNulls(batch.Rows)
				}
			}
			return data.Batch{Rows: batch.Rows, Columns: columns}, nil
		}
	})
}
