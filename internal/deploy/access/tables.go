package access

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/connector/dynamodb"
	"tarn/internal/diag"
	"tarn/internal/job/crawl"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/parser"
	"tarn/internal/store"
	"tarn/internal/table"
)

// tables is what the steps say of the catalog's tables. Their files are granted once all steps
// are read, since the step that makes a table may come after the one that uses it.
type tables struct {
	homes     map[catalog.Name][]home
	databases map[string]string             // their locations
	renamed   map[catalog.Name]catalog.Name // the name that each had before
	crawls    []crawl.Options
	uses      []tableUse
}

func newTables() tables {
	return tables{homes: map[catalog.Name][]home{}, databases: map[string]string{}, renamed: map[catalog.Name]catalog.Name{}}
}

// home is where a table's rows are. A view's has neither a location nor items.
type home struct {
	location string
	items    string // a table of DynamoDB
	managed  bool   // so dropping the table removes its files
	partial  bool   // it is only one partition's
}

// deed is something that a step does to a table.
type deed int

const (
	readEntry deed = iota
	changeEntry
	readRows
	writeRows
	createTable
	dropTable
	dropRows // of a managed table
)

type tableUse struct {
	step
	table catalog.Name
	deed
}

func (f *finder) place(table catalog.Name, h home) { f.homes[table] = append(f.homes[table], h) }

// database grants rights on a database, and the reading of it.
func (f *finder) database(name string, rights ...right) {
	for _, r := range append(rights, readDatabases) {
		f.grants.add(r, "catalog", "database/"+f.exact(name))
	}
}

// entry grants a right on a table, which Glue also checks on all that holds the table.
func (f *finder) entry(table catalog.Name, r right) {
	f.database(table.Database, r)
	f.grants.add(r, "table/"+f.exact(table.Database)+"/"+f.exact(table.Table))
}

// entries is entry for all the tables of a database that start with a prefix.
func (f *finder) entries(database, prefix string, r right) {
	f.database(database, r)
	f.grants.add(r, "table/"+f.exact(database)+"/"+f.exact(prefix)+"*")
}

func (f *finder) listTables(database string) { f.entries(database, "", listTables) }

func (f *finder) useTable(table catalog.Name, deeds ...deed) {
	f.entry(table, readTables)
	for _, d := range deeds {
		switch d {
		case changeEntry, writeRows:
			f.entry(table, changeTables)
		case createTable:
			if f.entry(table, createTables); table.Database == catalog.DefaultDatabase { // which Glue may lack
				f.database(table.Database, createDatabases)
			}
		case dropTable:
			f.entry(table, dropTables)
		}
		f.uses = append(f.uses, tableUse{f.step, table, d})
	}
}

func (f *finder) does(table catalog.Name, d deed) bool {
	return slices.ContainsFunc(f.uses, func(u tableUse) bool { return u.table == table && u.deed == d })
}

// findTables grants the rows of each table that is used. A view of the catalog adds to the uses as it goes.
func (f *finder) findTables(ctx context.Context) {
	for i := 0; i < len(f.uses); i++ {
		u := f.uses[i]
		if f.step = u.step; u.deed == readEntry || u.deed == changeEntry {
			continue
		}
		names := []catalog.Name{u.table}
		for before, ok := f.renamed[u.table]; ok && !slices.Contains(names, before); before, ok = f.renamed[before] {
			names = append(names, before)
		}
		u.table = names[len(names)-1]
		f.fail(f.locate(ctx, u))
		for _, name := range names {
			for _, h := range f.homes[name] {
				if u.deed == writeRows || u.drops() && h.managed {
					f.rows(h, writing)
				} else if !u.drops() {
					f.rows(h, reading)
				}
				if h.managed && f.does(name, createTable) { // to find a folder that no table has
					f.listTables(name.Database)
				}
			}
		}
	}
}

func (d deed) drops() bool { return d == dropTable || d == dropRows }

func (f *finder) rows(h home, u use) {
	switch {
	case h.items != "":
		f.items(h.items, u)
	case h.location != "":
		f.files(strings.TrimSuffix(h.location, "/")+"/", u)
	}
}

// locate finds the home of a table whose steps give it none.
func (f *finder) locate(ctx context.Context, u tableUse) error {
	if slices.ContainsFunc(f.homes[u.table], func(h home) bool { return !h.partial }) {
		return nil
	}
	for _, c := range f.crawls {
		if c.Names(u.table) {
			f.place(u.table, home{location: c.Location})
			return nil
		}
	}
	if err := f.lookUp(ctx, u.table); !errors.Is(err, catalog.ErrNotFound) {
		return err
	}
	if f.does(u.table, createTable) {
		if folder, err := f.folderOf(ctx, u.table.Database); folder != "" || err != nil {
			f.place(u.table, home{location: table.ManagedLocation(folder, u.table), managed: true})
			return err
		}
	}
	mayCrawl := func(c crawl.Options) bool {
		return strings.EqualFold(c.Database, u.table.Database) && strings.HasPrefix(u.table.Table, strings.ToLower(c.TablePrefix))
	}
	switch {
	case u.drops():
	case u.deed == readRows && slices.ContainsFunc(f.crawls, mayCrawl):
		f.note(u.table.String() + " is taken to be a table that the pipeline crawls; if it is not, give --table " + u.table.String() + "=s3://…")
	case f.does(u.table, createTable):
		return diag.New("the table %s has no location", u.table).Try("give it or its database one in S3; if it exists already, give --table %s=s3://…", u.table)
	default:
		return diag.New("the pipeline does not say where the table %s is", u.table).Try("give --table %s=s3://…", u.table)
	}
	return nil
}

func (f *finder) folderOf(ctx context.Context, database string) (string, error) {
	if folder := f.databases[database]; folder != "" {
		return folder, nil
	}
	c, err := f.Catalog(ctx)
	if err != nil {
		return "", err
	}
	found, err := c.Database(ctx, database)
	if errors.Is(err, catalog.ErrNotFound) {
		return "", nil
	}
	return found.Location, err
}

// lookUp takes the homes of a table from the catalog.
func (f *finder) lookUp(ctx context.Context, name catalog.Name) error {
	if f.Dates.In(name.String()) {
		return catalog.ErrNotFound
	}
	c, err := f.Catalog(ctx)
	if err != nil {
		return err
	}
	def, err := c.Table(ctx, name)
	if err != nil {
		return err
	}
	if def.Kind == catalog.View {
		f.place(name, home{})
		q, err := parser.Query("view "+name.String(), def.View.SQL, ast.Dialect(def.View.Dialect))
		if err == nil {
			f.newScript(def.NamesIn()).reads(q)
		}
		return err
	}
	if def.Storage.SerDe == dynamodb.HiveSerDe {
		f.place(name, f.itemsOf(name, def.Storage.SerDeProperties, def.Properties))
		return nil
	}
	if !strings.Contains(def.Storage.Location, "://") { // of this machine's own catalog
		return catalog.ErrNotFound
	}
	f.place(name, home{location: def.Storage.Location, managed: def.Kind == catalog.Managed})
	f.project(name, def.Properties)
	partitions, err := c.Partitions(ctx, name)
	for _, p := range partitions {
		if p.Location != "" && !strings.HasPrefix(p.Location, strings.TrimSuffix(def.Storage.Location, "/")+"/") {
			f.place(name, home{location: p.Location, partial: true})
		}
	}
	return err
}

// project adds the folders from which a table's partitions are projected, if it names any.
func (f *finder) project(name catalog.Name, properties map[string]string) {
	if fixed, _, varies := strings.Cut(properties["storage.location.template"], "${"); varies {
		f.place(name, home{location: store.Dir(fixed), partial: true})
	}
}

// itemsOf returns the home of a Hive table that is stored in DynamoDB. Later properties replace earlier ones.
func (f *finder) itemsOf(name catalog.Name, properties ...map[string]string) home {
	table, account := name.Table, f.Account
	for _, p := range properties {
		table, account.Region = cmp.Or(p["dynamodb.table.name"], table), cmp.Or(p["dynamodb.region"], account.Region)
	}
	if account == f.Account {
		return home{items: "table/" + table}
	}
	return home{items: account.ARN("dynamodb", "table/"+table)}
}
