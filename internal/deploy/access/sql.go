package access

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/data"
	"tarn/internal/diag"
	"tarn/internal/job/copyjob"
	"tarn/internal/job/query"
	"tarn/internal/sql/ast"
	"tarn/internal/table"
	"tarn/internal/task/native"
)

func (f *finder) sql(o native.SQLOptions) {
	f.engine(o.Engine)
	o.Engine = ""
	if o.Query == "" {
		path, ok := f.ship(o.File)
		if !ok {
			return
		}
		text, err := os.ReadFile(path)
		f.fail(err)
		o.Query = string(text)
	}
	if o.Conn != "" {
		f.connection(o.Conn)
		return
	}
	f.script(f.newScript(cmp.Or(o.Database, catalog.DefaultDatabase)), o.Options, o.Query)
}

// transform grants the tables that a copy's query joins its input with.
func (f *finder) transform(o copyjob.Options) {
	switch s := f.newScript(catalog.DefaultDatabase); {
	case o.SQL+o.Where == "":
	case strings.EqualFold(o.Dialect, string(query.DuckDB)):
		f.note("its query is DuckDB's, so a table or file that it reads besides input must be given with --read")
	default:
		s.temporary[catalog.Name{Table: "input"}] = home{}
		f.script(s, query.Options{Dialect: o.Dialect}, cmp.Or(o.SQL, "SELECT * FROM input WHERE ("+o.Where+"\n)"))
	}
}

func (f *finder) script(s *script, options query.Options, text string) {
	// It gets no variables, since it will have none of this machine's.
	session, err := query.New(options, query.Env{Locations: f.Locations, Lake: &table.Lake{Stores: f.Locations.Stores, Note: func(string) {}}})
	if err != nil {
		f.fail(err)
		return
	}
	statements, err := session.Check(text)
	f.fail(errors.Join(err, session.Close()))
	for _, statement := range statements {
		s.statement(statement)
	}
}

// script follows the names of one session's statements.
type script struct {
	*finder
	current   string                // database
	temporary map[catalog.Name]home // a view's name has no database
	settings  map[string]string
}

func (f *finder) newScript(database string) *script {
	return &script{finder: f, current: data.Fold(database), temporary: map[catalog.Name]home{}, settings: map[string]string{}}
}

func (s *script) tableName(name ast.Name) catalog.Name {
	full, err := query.TableName(name, s.current)
	s.fail(err)
	return full
}

func (s *script) databaseName(name ast.Name) string {
	database, err := query.DatabaseName(name)
	s.fail(err)
	return database
}

// does grants deeds on a table that a statement names.
func (s *script) does(name ast.Name, deeds ...deed) {
	full := s.tableName(name)
	key := catalog.Name{Table: full.Table}
	if _, isView := s.temporary[key]; !isView || len(name.Parts) > 1 {
		key = full
	}
	switch h, isTemporary := s.temporary[key]; {
	case !isTemporary:
		s.useTable(full, deeds...)
	case deeds[0] == dropTable:
		delete(s.temporary, key)
	case deeds[0] == writeRows:
		s.rows(h, writing)
	default:
		s.rows(h, reading)
	}
}

func (s *script) statement(statement ast.Statement) {
	switch st := statement.(type) {
	case *ast.Query, *ast.DescribeQuery, *ast.Explain:
		s.reads(st)
	case *ast.Verbatim:
		s.opaque("SQL in DuckDB's dialect")
	case *ast.Insert:
		s.does(st.Table, writeRows)
		s.reads(st)
	case *ast.Export:
		s.files(strings.TrimSuffix(locationOf(st.Storage), "/")+"/", writing)
		s.reads(st)
	case *ast.MultiInsert:
		for _, branch := range st.Branches {
			s.statement(branch)
		}
	case *ast.Load:
		s.does(st.Table, writeRows)
		if s.files(st.Path, reading); !st.Local {
			s.remove(st.Path)
		}
	case *ast.Truncate:
		s.does(st.Table, writeRows)
	case *ast.Use:
		s.current = s.databaseName(st.Database)
		s.database(s.current)
	case *ast.Set:
		if st.Value != nil {
			s.settings[strings.ToLower(st.Key)] = strings.Trim(*st.Value, `'"`)
		}
	case *ast.Reset:
		delete(s.settings, strings.ToLower(st.Key))
	case *ast.Advice:
		if st.Table != nil {
			s.does(*st.Table, readEntry)
		}
	case *ast.ShowTable:
		s.does(st.Table, readEntry)
	case *ast.DescribeTable:
		s.does(st.Table, readEntry)
	case *ast.DescribeDatabase:
		s.database(s.databaseName(st.Database))
	case *ast.ShowList:
		s.show(st)
	default:
		s.definition(statement)
	}
}

func (s *script) show(st *ast.ShowList) {
	switch {
	case st.What == "databases":
		s.grants.add(listDatabases, "catalog", "database/*")
	case st.What == "functions":
	case st.Database != nil:
		s.listTables(s.databaseName(*st.Database))
	default:
		s.listTables(s.current)
	}
}

func (s *script) definition(statement ast.Statement) {
	switch st := statement.(type) {
	case *ast.CreateDatabase:
		s.placeDatabase(st.Name, st.Location, createDatabases)
	case *ast.AlterDatabase:
		s.placeDatabase(st.Name, st.Location, alterDatabases)
	case *ast.DropDatabase:
		if st.Cascade {
			s.opaque("DROP DATABASE … CASCADE")
		}
		database := s.databaseName(st.Name)
		s.listTables(database)
		s.entries(database, "", dropDatabases)
		s.grants.add(dropDatabases, "userDefinedFunction/"+s.exact(database)+"/*")
	case *ast.CreateTable:
		s.createTable(st)
	case *ast.CreateView:
		s.reads(st)
		if name := s.tableName(st.Name); st.Temporary {
			s.temporary[catalog.Name{Table: name.Table}] = home{}
		} else {
			s.place(name, home{})
			s.useTable(name, createTable, changeEntry)
		}
	case *ast.DropTable:
		s.does(st.Name, dropTable)
	case *ast.Repair:
		s.does(st.Table, readRows, changeEntry)
	case *ast.AlterTable:
		s.alterTable(st)
	default:
		s.fail(diag.New("tarn cannot tell what this statement needs on AWS").At(statement.Position().Place()))
	}
}

func (s *script) placeDatabase(name ast.Name, location string, r right) {
	database := s.databaseName(name)
	s.database(database, r)
	s.databases[database] = cmp.Or(location, s.databases[database])
}

func locationOf(clauses ast.Storage) string { return cmp.Or(clauses.Location, clauses.Options["path"]) }

func (s *script) createTable(st *ast.CreateTable) {
	if s.reads(st); st.Like != nil {
		s.does(*st.Like, readEntry)
	}
	name, h := s.tableName(st.Name), home{location: locationOf(st.Storage)}
	if st.Storage.Handler != "" {
		h = s.itemsOf(name, s.settings, st.Storage.SerDeProperties, st.Properties)
	}
	if st.Temporary {
		s.temporary[name] = h
	} else if h != (home{}) {
		s.place(name, h)
		s.project(name, st.Properties)
	}
	switch {
	case st.Query != nil && st.Temporary:
		s.rows(h, writing)
	case st.Temporary:
		s.rows(h, reading)
	case st.Query != nil: // a retry drops the table that was half made
		s.useTable(name, createTable, writeRows, dropTable)
	case st.Replace:
		s.useTable(name, createTable, changeEntry, dropTable)
	default:
		s.useTable(name, createTable, changeEntry)
	}
}

func (s *script) alterTable(st *ast.AlterTable) {
	s.does(st.Table, changeEntry)
	name := s.tableName(st.Table)
	at := func(location string) {
		if location != "" {
			s.place(name, home{location: location, partial: true})
		}
	}
	switch change := st.Change.(type) {
	case *ast.Rename: // Glue has no such action, so the entry is copied
		to := change.To
		if len(to.Parts) == 1 {
			to.Parts = []string{name.Database, to.Parts[0]}
		}
		s.entry(name, dropTables)
		s.entry(s.tableName(to), dropTables)
		s.entry(s.tableName(to), createTables)
		s.useTable(s.tableName(to), changeEntry)
		s.renamed[s.tableName(to)] = name
	case *ast.SetProperties:
		s.project(name, change.Properties)
	case *ast.SetStorage:
		at(change.Storage.Location)
	case *ast.MovePartition:
		at(change.Location)
	case *ast.AddPartitions:
		for _, p := range change.Partitions {
			at(p.Location)
		}
	case *ast.DropPartitions, *ast.RenamePartition:
		s.does(st.Table, dropRows)
	}
}
