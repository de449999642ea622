package query

import (
	"context"
	"errors"
	"slices"
	"time"

	"tarn/internal/catalog"
	"tarn/internal/connector"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/engine/duckdb"
	"tarn/internal/format"
	"tarn/internal/location"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/bind"
	"tarn/internal/sql/expr"
	"tarn/internal/sql/parser"
	"tarn/internal/sql/types"
	"tarn/internal/table"
)

// scope is what one statement has opened. It reads each table once, however often it is named.
type scope struct {
	*Session
	now       time.Time
	tables    map[string]*table.Table // by name or location
	sources   []*location.Source
	databases []connector.Connector
	named     []found // by the query that was bound last, and by its views
	input     *bind.Relation
	spark     *SparkJob // if that is the engine
	// settled says that the statement has had an effect, so that it cannot be tried again.
	settled bool
	refused bool // by the binder
}

// attempt runs the work of a statement. Files are first typed by a sample, so if
// that proves too little, they are read in full and the work is tried again.
func (s *Session) attempt(ctx context.Context, work func(*scope) error) error {
	sc := &scope{Session: s, now: time.Now().UTC(), tables: map[string]*table.Table{}}
	defer func() {
		for _, source := range sc.sources {
			source.Close()
		}
		for _, database := range sc.databases {
			_ = database.Close() // by then all is committed or given up
		}
	}()
	for {
		sc.refused = false
		err := sc.try(ctx, work)
		if sc.settled || !errors.Is(err, format.ErrMisfit) && (!sc.refused || len(sc.sources) == 0) {
			return err
		}
		learned := false
		for _, t := range sc.tables {
			refined, err := t.Refine(ctx)
			if err != nil {
				return err
			}
			learned = learned || refined
		}
		if !learned {
			return err
		}
	}
}

func (sc *scope) bind(ctx context.Context, q *ast.Query, options bind.Options) (*bind.Plan, error) {
	if sc.named = nil; sc.spark != nil {
		return sc.spark.bind(ctx, q, options)
	}
	plan, err := sc.bindHere(ctx, q, finder{sc, sc.database, true}, options)
	sc.refused = err != nil
	return plan, err
}

func (sc *scope) bindHere(ctx context.Context, q *ast.Query, names bind.Catalog, options bind.Options) (*bind.Plan, error) {
	env := &expr.Env{Rules: rulesOf(sc.dialect), Now: sc.now, Database: sc.database}
	if host := sc.env.Host; host != nil {
		env.Rules, names = host.Rules(), host.Over(names)
	}
	return bind.Query(ctx, env, names, q, options)
}

// maxProofBytes is the most that is read only to prove types, so that a glance at a huge folder stays quick.
const maxProofBytes = 1 << 30

// requireTypes fails with format.ErrMisfit, which has the files read in full, if the
// types of some scans rest on a sample. It is for those that will not see every row.
func (sc *scope) requireTypes(scans ...*bind.Scan) error {
	for _, scan := range scans {
		t, ok := scan.Relation.Handle.(*table.Table)
		switch {
		case !ok || len(scan.Columns) == 0 || t.SampledBytes() == 0:
		case t.SampledBytes() <= maxProofBytes:
			return format.ErrMisfit
		default:
			sc.env.Lake.Note("the types come from a sample, since the statement reads only a part of large files; tarn crawl types them by every row")
		}
	}
	return nil
}

// start runs a plan. Its result must be closed.
func (sc *scope) start(ctx context.Context, plan *bind.Plan) (*duckdb.Result, error) {
	partial := slices.DeleteFunc(slices.Clone(plan.Scans), func(scan *bind.Scan) bool { return scan.Limit == 0 && scan.Filter == "" })
	if err := sc.requireTypes(partial...); err != nil {
		return nil, err
	}
	return sc.counted(sc.env.Engine.Run(ctx, plan))
}

func (sc *scope) counted(result *duckdb.Result, err error) (*duckdb.Result, error) {
	if err == nil {
		sc.report.Queried = true
		sc.report.Scanned += result.Scanned
	}
	return result, err
}

// finder is the bind.Catalog of a statement, or of one of its views.
type finder struct {
	scope         *scope
	database      string
	seesTemporary bool
}

func (f finder) Table(ctx context.Context, name ast.Name) (*bind.Relation, error) {
	sc := f.scope
	if sc.input != nil && f.seesTemporary && isInput(name) {
		return sc.input, nil
	}
	if r, err := sc.systemTable(ctx, name, f.database); r != nil || err != nil {
		return r, err
	}
	t, err := sc.findIn(ctx, name, f.database, f.seesTemporary)
	switch missing := errors.Is(err, catalog.ErrNotFound); {
	case missing && sc.input != nil && f.seesTemporary:
		return nil, diag.New("%w", catalog.TableError(t.Name, catalog.ErrNotFound)).Try("the rows that are copied are the table %s", inputName)
	case missing && sc.dialect != DuckDB: // which asks after its own names too
		return nil, sc.suggestElsewhere(ctx, err, t.Name)
	case err != nil:
		return nil, err
	}
	if sc.named = append(sc.named, t); t.Kind == catalog.View {
		return sc.view(t)
	}
	if isDynamoDB(t.Table) {
		return sc.dynamoDBRelation(ctx, t)
	}
	key := t.Name.String() + " " + t.Version + " " + t.Storage.Location
	if sc.tables[key] == nil {
		opened, err := sc.open(t.Table)
		if err != nil {
			return nil, err
		}
		sc.tables[key] = opened
	}
	r := relation(sc.tables[key], t.allColumns())
	r.Database, r.Name = t.Database, t.Name.Table
	return r, nil
}

func (f finder) File(ctx context.Context, file *ast.File) (*bind.Relation, error) {
	if file.Format == "csv" || file.Format == "text" {
		return nil, diag.Usage("%s.`…` is not supported", file.Format).Try("write FROM '%s', which finds the header and the types", file.Location)
	}
	t, err := f.scope.files(ctx, file.Location, file.Format)
	if err != nil {
		return nil, err
	}
	return relation(t, nil), nil
}

func (sc *scope) files(ctx context.Context, location, formatName string) (*table.Table, error) {
	key := "\x00" + formatName + " " + location
	if t := sc.tables[key]; t != nil {
		return t, nil
	}
	var options dataset.ReadOptions
	if formatName != "" {
		var err error
		if options.Format, _, err = dataset.ParseFormat(formatName); err != nil {
			return nil, err
		}
	}
	t, err := sc.openFiles(ctx, location, options)
	if err == nil {
		sc.tables[key] = t
	}
	return t, err
}

func (sc *scope) openFiles(ctx context.Context, location string, options dataset.ReadOptions) (*table.Table, error) {
	source, err := sc.env.Locations.Source(ctx, location)
	if err != nil {
		return nil, err
	}
	sc.sources = append(sc.sources, source)
	return sc.env.Lake.OpenFiles(ctx, source.Files, options)
}

func relation(t *table.Table, declared []catalog.Column) *bind.Relation {
	return &bind.Relation{Columns: fieldsOf(t.Schema(), declared), PartitionKeys: len(t.Keys()), HasFiles: true, Handle: t}
}

func (sc *scope) view(v found) (r *bind.Relation, err error) {
	dialect := ast.Dialect(v.View.Dialect)
	view, database := &bind.View{Rules: rulesOf(dialect)}, v.NamesIn()
	if v.temporary != nil {
		view.Query, database = v.temporary.query, v.temporary.database
	} else if view.Query, err = parser.Query("view "+v.String(), v.View.SQL, dialect); err != nil {
		return nil, err
	}
	view.Catalog = finder{sc, database, v.temporary != nil}
	r = &bind.Relation{Database: v.Database, Name: v.Name.Table, View: view}
	for _, c := range v.Columns {
		r.Columns = append(r.Columns, types.Field{Name: c.Name})
	}
	if v.Properties[starredView] == "true" {
		view.Query = selectColumns(view.Query, columnNames(v.Columns))
	}
	return r, nil
}
