package query

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"tarn/internal/catalog"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/scratch"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/bind"
	"tarn/internal/table"
)

func (s *Session) checkTable(st *ast.CreateTable) error {
	switch {
	case st.Temporary && st.PartitionBy != nil:
		return diag.Usage("a temporary table cannot be partitioned")
	case st.Like != nil && (st.Columns != nil || st.PartitionBy != nil):
		return diag.Usage("a table that is LIKE another takes its columns and partition keys from that")
	case st.Query != nil && slices.ContainsFunc(slices.Concat(st.Columns, st.PartitionBy), func(c ast.Column) bool { return c.Type != nil }):
		return diag.Usage("CREATE TABLE … AS takes its types from the query").Try("name the columns with no types, or create the table and then INSERT")
	case st.Storage.Handler != "" && (st.Columns == nil || st.Query != nil):
		return diag.Usage("a table that is STORED BY a handler must declare its columns").Try("create the table and then INSERT")
	}
	def, err := s.definition(st, catalog.Table{})
	if err == nil && st.Columns == nil && st.Query == nil && st.Like == nil && !table.HasAvroSchema(def) && (!st.Storage.Using || storageLocation(st.Storage) == "") {
		return diag.Usage("the table needs columns")
	}
	if err == nil && def.Columns != nil {
		err = s.checkReadable(def)
	}
	return err
}

// definition returns the table that a statement declares, starting from the one that it is like.
func (s *Session) definition(st *ast.CreateTable, like catalog.Table) (def catalog.Table, err error) {
	def = catalog.Table{Kind: catalog.Managed, Columns: like.Columns, PartitionKeys: like.PartitionKeys, Storage: like.Storage, Comment: st.Comment}
	if def.Name, err = TableName(st.Name, s.database); err != nil {
		return def, err
	}
	if isDynamoDB(like) && !namesFormat(st.Storage) {
		def.Storage, like = catalog.Storage{}, catalog.Table{} // only its columns pass on
	}
	def.Storage.Location, def.Storage.SerDeProperties = "", maps.Clone(like.Storage.SerDeProperties)
	def.Properties = inherited(like)
	clauses := st.Storage
	if namesFormat(clauses) {
		def.Properties = nil
	} else if like.Storage.SerDe == "" {
		clauses.Format = s.defaultFormat(st)
	}
	if err := s.store(&def, clauses); err != nil {
		return def, err
	}
	if clauses.Format == "parquet" && st.Storage.Format == "" && st.Query == nil {
		def.Properties[unstatedFormat] = "true"
	}
	// As in Spark, a table with a location of its own is external, so that dropping it is safe.
	if st.External || def.Storage.Location != "" {
		def.Kind = catalog.External
	}
	if setProperties(&def, st.Properties); st.Query != nil {
		s.compressAsAthena(&def)
		return def, nil
	}
	if st.Columns == nil {
		return def, nil
	}
	if def.Columns, err = s.declared(st.Columns); err != nil {
		return def, err
	}
	return def, s.partition(&def, st.PartitionBy)
}

// takeAvroColumns gives a new table the columns of its Avro schema, which in Hive win over any that it declares.
func (s *Session) takeAvroColumns(ctx context.Context, def *catalog.Table, st *ast.CreateTable) error {
	declared := def.Columns
	if err := s.env.Lake.TakeAvroColumns(ctx, def); err != nil {
		return err
	}
	if st.Columns == nil {
		return s.partition(def, st.PartitionBy)
	}
	if s.dialect == ast.Athena {
		def.Columns = declared
	}
	return nil
}

// inherited returns the properties that pass to a table that is LIKE another. In Hive and Spark
// none do, but those that a crawl found are part of how the files are read.
func inherited(like catalog.Table) map[string]string {
	properties := maps.Clone(like.Properties)
	maps.DeleteFunc(properties, func(key, _ string) bool {
		return key == catalog.Crawled || key == "tarn.exclude" || key != catalog.Provider && key != unstatedFormat && !like.IsInferred()
	})
	return properties
}

// defaultFormat is Hive's for a table over files that others wrote, and otherwise Spark's.
func (s *Session) defaultFormat(st *ast.CreateTable) string {
	switch {
	case st.Storage.SerDeProperties != nil:
		return "textfile"
	case st.Query == nil && (st.External || st.Storage.Location != ""):
		return cmp.Or(s.setting(defaultFormat), "textfile")
	}
	return cmp.Or(s.setting(defaultFormat), "parquet")
}

// partition gives a table its keys. One that is named with no type is moved from among the columns.
func (s *Session) partition(def *catalog.Table, keys []ast.Column) error {
	for _, key := range keys {
		if key.Type != nil {
			declared, err := s.declared([]ast.Column{key})
			if err != nil {
				return err
			}
			def.PartitionKeys = append(def.PartitionKeys, declared...)
			continue
		}
		i, err := requireColumn(def.Columns, key.Name)
		if err != nil {
			return at(key.Pos, err)
		}
		def.PartitionKeys = append(def.PartitionKeys, def.Columns[i])
		def.Columns = slices.Delete(def.Columns, i, i+1)
	}
	for _, key := range def.PartitionKeys {
		if t, err := key.Stored(); err == nil && t.Kind.IsNested() {
			return diag.New("the partition key %s cannot have the type %s", diag.Quote(key.Name), key.Type)
		}
	}
	if len(def.Columns) == 0 {
		return diag.New("a table needs a column that is not a partition key")
	}
	return def.Check()
}

func (s *Session) createTable(ctx context.Context, st *ast.CreateTable) (err error) {
	var like found
	if st.Like != nil {
		if like, err = s.find(ctx, *st.Like); err != nil {
			return err
		}
	}
	def, err := s.definition(st, like.Table)
	if err == nil && st.Query == nil && table.HasAvroSchema(def) {
		err = s.takeAvroColumns(ctx, &def, st)
	}
	if err != nil {
		return err
	}
	if st.Temporary && st.Storage.Using && def.Storage.Location != "" {
		def.Database = "" // Spark's is a temporary view
	}
	if err := s.requireNew(ctx, def.Name, st.Temporary); err != nil && !st.Replace {
		if st.IfNotExists && errors.Is(err, catalog.ErrExists) {
			return nil
		}
		return at(st.Name, err)
	}
	if st.Temporary && def.PartitionKeys != nil {
		return diag.New("a temporary table cannot be partitioned")
	}
	if isDynamoDB(def) {
		return s.attempt(ctx, func(sc *scope) error { return sc.createInDynamoDB(ctx, def, st.Temporary) })
	}
	if st.Bucketed {
		s.env.Lake.Note(def.String() + " is not recorded or written in buckets, which changes no answer")
	}
	if def.Storage.Location == "" {
		if def.Storage.Location, err = s.newLocation(ctx, def.Name, st.Temporary); err != nil {
			return err
		}
	}
	s.tell("created %s", found{Table: def})
	switch {
	case st.Query != nil:
		return s.attempt(ctx, func(sc *scope) error { return sc.createAs(ctx, st, def) })
	case def.Columns == nil:
		return s.attempt(ctx, func(sc *scope) error { return sc.createOver(ctx, st, def) })
	}
	return s.register(ctx, def, st.Temporary)
}

// requireNew fails with catalog.ErrExists if a name is taken.
func (s *Session) requireNew(ctx context.Context, name catalog.Name, isTemporary bool) error {
	if isTemporary {
		if t, taken := s.temporary[name]; taken {
			return diag.New("the temporary view or table %s %w", found{Table: t.Table}, catalog.ErrExists)
		}
		return nil
	}
	c, err := s.env.Lake.Catalog(ctx)
	if err != nil {
		return err
	}
	if _, err = c.Table(ctx, name); err == nil {
		return catalog.TableError(name, catalog.ErrExists)
	}
	if errors.Is(err, catalog.ErrNotFound) {
		_, err = c.Database(ctx, name.Database)
	}
	return err
}

func (s *Session) newLocation(ctx context.Context, name catalog.Name, isTemporary bool) (_ string, err error) {
	if !isTemporary {
		return s.env.Lake.NewLocation(ctx, name)
	}
	if s.scratch == nil {
		if s.scratch, err = scratch.New("session"); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(s.scratch.Path(), "table-")
}

// register records a new table, if tarn can read it.
func (s *Session) register(ctx context.Context, def catalog.Table, isTemporary bool) error {
	if err := s.checkReadable(def); err != nil {
		return err
	}
	if isTemporary {
		s.temporary[def.Name] = temporary{Table: def}
		return nil
	}
	c, err := s.env.Lake.Catalog(ctx)
	if err != nil {
		return err
	}
	return c.CreateTable(ctx, def)
}

// createAs writes a query's rows and registers their table, or does neither.
func (sc *scope) createAs(ctx context.Context, st *ast.CreateTable, def catalog.Table) error {
	plan, err := sc.bind(ctx, st.Query, bind.Options{ToStore: true})
	if err != nil {
		return err
	}
	given := columnsOf(plan.Columns)
	if err := rename(given, st.Columns); err != nil {
		return err
	}
	if sc.token != "" {
		def.Properties[createdBy] = sc.token
	}
	w, err := sc.newTableWrite(plan, def, given, st.PartitionBy)
	if err != nil {
		return err
	}
	if st.NoData {
		if err := sc.requireTypes(plan.Scans...); err != nil {
			return err
		}
		return sc.register(ctx, w.def, st.Temporary)
	}
	w.options = table.WriteOptions{Mode: dataset.ErrorIfExists, Create: !st.Temporary, Unregistered: st.Temporary}
	if err := sc.perform(ctx, w); err != nil || !st.Temporary {
		return err
	}
	return sc.register(ctx, w.def, true)
}

// rename gives a query's columns the names that a statement lists, if it lists any.
func rename(columns []catalog.Column, names []ast.Column) error {
	if names != nil && len(names) != len(columns) {
		return diag.New("the query gives %s, for %s", diag.Count(len(columns), "column"), diag.Count(len(names), "name"))
	}
	for i, name := range names {
		columns[i].Name, columns[i].Comment = name.Name, name.Comment
	}
	return nil
}

func (s *Session) dropTable(ctx context.Context, st *ast.DropTable) error {
	f, err := s.find(ctx, st.Name)
	if st.IfExists && errors.Is(err, catalog.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	s.tell("dropped %s", f)
	if f.temporary != nil && (f.Database == "" || !st.View) {
		delete(s.temporary, f.Name)
		return nil
	}
	if err := requireKind(f, st.View, "DROP"); err != nil {
		return err
	}
	return s.env.Lake.Drop(ctx, f.Table)
}

// requireKind refuses a statement about a table that names a view, and the reverse.
func requireKind(f found, view bool, verb string) error {
	switch isView := f.Kind == catalog.View; {
	case isView && !view:
		return diag.New("%s is a view", f).Try("use %s VIEW", verb)
	case view && !isView:
		return diag.New("%s is a table", f).Try("use %s TABLE", verb)
	}
	return nil
}
