package copyjob

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/dataset/commit"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/location"
	"tarn/internal/store/mount"
)

func (e Env) connect(ctx context.Context, name string) (connector.Connector, error) {
	return e.Locations.Connections.Open(ctx, name, connector.Options{Threads: e.Threads, Stores: e.Stores, Note: e.Note})
}

func (j *job) connect(ctx context.Context, name string) (connector.Connector, error) {
	database, err := j.env.connect(ctx, name)
	if err == nil {
		j.closing = append(j.closing, func() { _ = database.Close() }) // by then all is committed or given up
	}
	return database, err
}

func (j *job) extract(ctx context.Context, connection, table string) error {
	if err := j.refuseFileOptions(); err != nil {
		return err
	}
	database, err := j.connect(ctx, connection)
	if err != nil {
		return err
	}
	if j.snapshot, err = database.Extract(ctx, table, j.databaseStage()); err != nil {
		return err
	}
	if _, given := distinctlyNamed(j.snapshot.Schema()); given != nil {
		j.env.Note(j.From + ": names differ only in letter case, so they were numbered: " + diag.List(given))
	}
	j.endSnapshot = sync.OnceFunc(func() { _ = j.snapshot.Close() })
	j.from, j.closing = &location.Source{}, append(j.closing, j.endSnapshot)
	return nil
}

// extracted is a database's table as a relation.
type extracted struct {
	connector.Snapshot
	mark *rowMark // may be nil
}

// Schema numbers the names that differ only in letter case, as the readers of files do.
func (e extracted) Schema() data.Schema {
	schema, _ := distinctlyNamed(e.Snapshot.Schema())
	return schema
}

func distinctlyNamed(schema data.Schema) (_ data.Schema, given []string) {
	schema, names := slices.Clone(schema), schema.Names()
	given = format.DistinctNames(names)
	for i, name := range names {
		schema[i].Name = name
	}
	return schema, given
}

func (e extracted) Refine(ctx context.Context) (bool, error) {
	if refiner, ok := e.Snapshot.(connector.Refiner); ok {
		return refiner.Refine(ctx)
	}
	return false, nil
}

func (e extracted) read(ctx context.Context, columns []int, _ func(format.BadRow) error) (data.Source, error) {
	return e.Read(ctx, columns, e.mark.bound(e.Schema()))
}

// untypedItems returns the items of a table that has no schema, if --resolve-choice is to type them.
func (j *job) untypedItems() input {
	table, ok := j.snapshot.(interface{ Items() *dataset.Source })
	if !ok || j.ResolveChoice == "" || table.Items() == nil {
		return nil
	}
	return orderedInput{table.Items(), j.snapshot.Schema().Names()}
}

// orderedInput gives an input's columns an order.
type orderedInput struct {
	input
	names []string
}

func (o orderedInput) ordered(wishes format.Wishes) format.Wishes {
	wishes.First = slices.Concat(wishes.First, o.names)
	return wishes
}

func (o orderedInput) Resolve(wishes format.Wishes) *format.Plan {
	return o.input.Resolve(o.ordered(wishes))
}

func (o orderedInput) Rows(wishes format.Wishes, reports dataset.Reports) data.Source {
	return o.input.Rows(o.ordered(wishes), reports)
}

// loadSink is a database's table.
type loadSink struct {
	connector.Load
	settings *settings
}

func (j *job) beginLoad(ctx context.Context, connection, table string) (sink, error) {
	switch {
	case j.Raw || j.Format+j.Compression+j.ToDelimiter+j.Location != "" || len(j.PartitionBy) > 0 || j.mode == dataset.OverwritePartitions:
		return nil, diag.Usage("--raw, --format, --compression, --location and partitions are for files, and this is a database's table").In(j.To).Try("leave them out")
	case j.merges() && len(j.Key) == 0 && !location.IsDynamoDB(connection):
		return nil, errNoKey(j.mode)
	case j.WritePercent != 0 && !location.IsDynamoDB(connection):
		return nil, diag.Usage("--write-percent is for DynamoDB").Try("leave it out")
	}
	database, err := j.connect(ctx, connection)
	if err != nil {
		return nil, err
	}
	load, err := database.Load(ctx, table, j.loadOptions())
	if err == nil && load.Target().Done {
		load.Abort()
		return nil, dataset.ErrDone
	}
	return &loadSink{load, j.settings}, err
}

func errNoKey(mode dataset.Mode) error {
	return diag.Usage("--mode %s needs the columns that tell rows apart", mode).Try("add --key a,b")
}

func (s *settings) databaseStage() connector.Stage {
	return connector.Stage{Location: s.Stage, IAMRole: s.IAMRole}
}

func (s *settings) loadOptions() connector.LoadOptions {
	return connector.LoadOptions{
		Mode: connector.Mode(s.mode), Key: s.Key, OrderBy: s.OrderBy, Bookmark: s.Bookmark, Token: s.Token,
		Stage: s.databaseStage(), WritePercent: s.WritePercent, DryRun: s.DryRun,
	}
}

func (s *loadSink) Bookmark(string) json.RawMessage          { return s.Target().Bookmark }
func (s *loadSink) files() (mount.Location, *dataset.Change) { return mount.Location{}, nil }

func (s *loadSink) RequireEmpty() error {
	if !s.Target().HasRows {
		return nil
	}
	modes := "append, overwrite or upsert"
	if s.Target().Open {
		modes = "upsert"
	}
	return diag.New("the table already holds rows").In(s.settings.To).Try("use --mode %s, or choose another destination", modes)
}

func (s *loadSink) target(context.Context) (*target, error) {
	there := s.Target()
	to := &target{url: s.settings.To, typed: true, key: s.settings.Key, orderBy: s.settings.OrderBy, upserts: s.settings.upserts(), columns: there.Columns, open: there.Open, mayLack: s.settings.MayLack, check: s.Check}
	for _, column := range there.Columns {
		field := data.Field{Name: column.Name}
		if column.Type != nil {
			field.Type = *column.Type
		}
		to.schema = append(to.schema, field)
	}
	return to, nil
}

func (s *loadSink) write(ctx context.Context, rows data.Source, _ *target) (int64, error) {
	return s.Write(ctx, rows)
}

func (s *loadSink) publish(ctx context.Context, bookmark *commit.Bookmark, summary *Summary) error {
	var value json.RawMessage
	if bookmark != nil {
		value = bookmark.Value
	}
	counts, err := s.Commit(ctx, value)
	if s.settings.merges() && !s.settings.DryRun {
		summary.Merged = &counts
	}
	return err
}
