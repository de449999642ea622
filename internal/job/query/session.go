// Package query runs SQL scripts: queries on the engine, definitions on the catalog,
// and every change to data through package table.
package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/engine/duckdb"
	"tarn/internal/location"
	"tarn/internal/scratch"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/parser"
	"tarn/internal/table"
)

// DuckDB is the dialect whose text goes to DuckDB as it is.
const DuckDB ast.Dialect = "duckdb"

// Options are those of tarn sql, and of a pipeline's sql step.
type Options struct {
	// Dialect is "athena", "hive" or "duckdb". If it is empty, the other options settle it.
	Dialect           string
	Engine            string // "embedded" if it is empty, "spark" or "athena"
	File              string // that the script came from, for its extension and for messages
	Database          string
	Hivevar, Hiveconf map[string]string
	// Workgroup and OutputLocation are for the engine athena.
	Workgroup, OutputLocation string `json:",omitempty"`
	// Token, if set, is the same for each try of one script. A try goes on where the last one stopped.
	Token string `json:"-"`
}

func (o Options) dialect(engine string) (ast.Dialect, error) {
	only := dialectOf(engine)
	switch dialect := cmp.Or(ast.Dialect(strings.ToLower(o.Dialect)), only); {
	case only != "" && dialect != only:
		return "", diag.Usage("--engine %s runs only the dialect %s", engine, only).Try("leave out --dialect or --engine")
	case dialect == DuckDB && len(o.Hivevar)+len(o.Hiveconf) > 0:
		return "", diag.Usage("DuckDB's SQL takes no --hivevar or --hiveconf")
	case dialect == ast.Hive || dialect == ast.Athena || dialect == DuckDB:
		return dialect, nil
	case dialect != "":
		return "", diag.Usage("%s is not a dialect", diag.Quote(o.Dialect)).Try("use athena, hive or duckdb")
	}
	if extension := strings.ToLower(path.Ext(o.File)); extension == ".hql" || extension == ".q" || len(o.Hivevar)+len(o.Hiveconf) > 0 {
		return ast.Hive, nil
	}
	return ast.Athena, nil
}

// Env is what a Session works with. It opens the catalog and the engine only when a statement needs them.
type Env struct {
	Locations *location.Resolver
	Lake      *table.Lake
	Engine    *duckdb.Engine
	Variables map[string]string // of the process, for ${env:NAME}
	Scratch   string            // a folder for the progress of scripts that have a token
	// Recorded, if set, hears of each change to a file of progress, before the script goes on.
	Recorded func(path string) error
	// Show takes the rows of each statement that gives some, and returns their number.
	Show func(ctx context.Context, rows data.Source) (int64, error)
	// Done is told of each statement that succeeded.
	Done func(Report)
	// Host, if set, is a program that adds tables and functions of its own.
	Host Host
}

// Report is what one statement did.
type Report struct {
	Summary string // such as "3 rows" or "created default.trips"; empty if there is nothing to tell
	Elapsed time.Duration
	// Queried says that the engine ran, and so that Scanned counts the bytes it needed.
	Queried bool
	Scanned int64
	Written int64 // rows
}

// Session runs scripts, one at a time, and keeps the current database, the settings
// and the temporary views and tables from each to the next.
type Session struct {
	env       Env
	options   Options
	dialect   ast.Dialect
	engine    string
	remote    remote // nil for the embedded engine
	database  string
	variables *parser.Variables
	temporary map[catalog.Name]temporary // a view's name has no database
	scratch   *scratch.Dir               // the folder of temporary tables, once there is one
	report    Report                     // of the statement that is running
	token     string                     // likewise
}

// New checks the options, and returns a Session that must be closed.
func New(options Options, env Env) (*Session, error) {
	engine, err := ParseEngine(options.Engine, Spark, Athena)
	if err != nil {
		return nil, err
	}
	if engine != Athena && options.Workgroup+options.OutputLocation != "" {
		return nil, diag.Usage("--workgroup and --output-location are for --engine athena")
	}
	dialect, err := options.dialect(engine)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(options.Hiveconf)) {
		if err := CheckSetting(key, options.Hiveconf[key]); err != nil {
			return nil, err
		}
	}
	variables := parser.Variables{Hivevar: options.Hivevar, Hiveconf: options.Hiveconf, Env: env.Variables}
	s := &Session{
		env: env, options: options, dialect: dialect, engine: engine, variables: variables.Clone(),
		database: data.Fold(cmp.Or(options.Database, catalog.DefaultDatabase)), temporary: map[catalog.Name]temporary{},
	}
	s.remote, err = s.newRemote()
	return s, err
}

// Dialect is the one that the session reads.
func (s *Session) Dialect() ast.Dialect { return s.dialect }

// Database is the current one.
func (s *Session) Database() string { return s.database }

// Close removes the temporary tables.
func (s *Session) Close() error {
	if s.remote != nil {
		s.remote.close()
	}
	s.scratch.Remove()
	return nil
}

// Run parses and checks a whole script, and then runs its statements in order up to the
// first that fails. Each takes effect by itself: what the earlier ones did stays done.
func (s *Session) Run(ctx context.Context, script string) error {
	statements, err := s.Check(script)
	if err != nil {
		return err
	}
	progress, err := s.loadProgress(script, statements)
	if err != nil {
		return err
	}
	for i, statement := range statements {
		if err := ctx.Err(); err != nil {
			return err
		}
		started := time.Now()
		s.report = Report{}
		if err := s.runOnce(ctx, progress, i, statement); err != nil {
			return at(statement, withoutFlags(err))
		}
		s.report.Elapsed = time.Since(started)
		s.env.Done(s.report)
	}
	return nil
}

// Check parses a script, and refuses what can be refused before any of it runs.
func (s *Session) Check(script string) ([]ast.Statement, error) {
	statements, err := s.parse(script)
	if err != nil {
		return nil, err
	}
	for _, statement := range statements {
		if err := s.check(statement); err != nil {
			return nil, at(statement, usage(err))
		}
	}
	return statements, nil
}

func (s *Session) parse(script string) ([]ast.Statement, error) {
	if s.engine == Athena {
		return s.parseForAthena(script)
	}
	if s.dialect == DuckDB {
		return parser.Verbatim(s.options.File, script)
	}
	return parser.ScriptWith(s.options.File, script, s.dialect, s.substitutions())
}

// substitutions is nil for Athena, whose strings may hold ${…}, unless variables were given.
func (s *Session) substitutions() *parser.Variables {
	if s.dialect != ast.Hive && len(s.options.Hivevar)+len(s.options.Hiveconf) == 0 {
		return nil
	}
	return s.variables
}

// check refuses what can be refused with no look at the catalog.
func (s *Session) check(statement ast.Statement) (err error) {
	switch st := statement.(type) {
	case *ast.Set:
		if st.Value != nil {
			err = CheckSetting(st.Key, *st.Value)
		}
	case *ast.CreateTable:
		err = s.checkTable(st)
	case *ast.Export:
		_, err = s.exportDefinition(st)
	case *ast.MultiInsert:
		for _, branch := range st.Branches {
			err = cmp.Or(err, s.check(branch))
		}
	}
	return err
}

func (s *Session) run(ctx context.Context, statement ast.Statement) error {
	if s.remote != nil {
		if ran, err := s.remote.run(ctx, statement); ran || err != nil {
			return err
		}
	}
	switch st := statement.(type) {
	case *ast.Query:
		return s.query(ctx, st)
	case *ast.Verbatim:
		return s.verbatim(ctx, st)
	case *ast.Insert, *ast.Export:
		return s.write(ctx, st)
	case *ast.MultiInsert:
		return s.write(ctx, st.Branches...)
	case *ast.Load:
		return s.load(ctx, st)
	case *ast.Truncate:
		return s.truncate(ctx, st)
	case *ast.CreateDatabase:
		return s.createDatabase(ctx, st)
	case *ast.AlterDatabase:
		return s.alterDatabase(ctx, st)
	case *ast.DropDatabase:
		return s.dropDatabase(ctx, st)
	case *ast.Use:
		return s.use(ctx, st)
	case *ast.CreateTable:
		return s.createTable(ctx, st)
	case *ast.CreateView:
		return s.createView(ctx, st)
	case *ast.DropTable:
		return s.dropTable(ctx, st)
	case *ast.AlterTable:
		return s.alterTable(ctx, st)
	case *ast.Repair:
		return s.repair(ctx, st)
	case *ast.Set:
		return s.set(ctx, st)
	case *ast.Reset:
		s.reset(st.Key)
		return nil
	case *ast.Advice:
		return s.advice(ctx, st)
	}
	rows, err := s.inspect(ctx, statement)
	if err != nil {
		return err
	}
	return s.show(ctx, rows)
}

func (s *Session) advice(ctx context.Context, st *ast.Advice) (err error) {
	if st.Table != nil {
		_, err = s.find(ctx, *st.Table)
	}
	return err
}

func (s *Session) show(ctx context.Context, rows data.Source) error {
	n, err := s.env.Show(ctx, rows)
	s.tell("%s", diag.Count(n, "row"))
	return err
}

// tell adds to the summary of the statement that is running.
func (s *Session) tell(format string, args ...any) {
	if s.report.Summary != "" {
		s.report.Summary += " and "
	}
	s.report.Summary += fmt.Sprintf(format, args...)
}

// withoutFlags replaces advice that names a flag of tarn copy by what can be done in SQL.
func withoutFlags(err error) error {
	switch e, ok := errors.AsType[*diag.Error](err); {
	case !ok:
	case strings.Contains(e.Fix, "--mode") || strings.Contains(e.Fix, "--format"):
		e.Fix = "move that away, or use another location"
	case strings.Contains(e.Fix, "--encoding"):
		e.Fix = "declare the table's format, or its 'serialization.encoding'; or crawl it with --encoding"
	}
	return err
}

// usage marks an error as one in the script itself.
func usage(err error) error {
	if diag.IsUsage(err) {
		return err
	}
	return diag.Usage("%w", err)
}

// at gives an error a position in the script, unless it has one.
func at(node ast.Node, err error) error {
	for inner := err; inner != nil; inner = errors.Unwrap(inner) {
		if e, ok := errors.AsType[*diag.Error](inner); ok && e.Char > 0 {
			return err
		}
	}
	if err == nil {
		return nil
	}
	return &diag.Error{Place: node.Position().Place(), What: err.Error(), Usage: diag.IsUsage(err), Cause: err}
}
