package query

import (
	"cmp"
	"context"
	"slices"

	"tarn/internal/catalog"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/bind"
	"tarn/internal/sql/types"
	"tarn/internal/table"
)

// write runs inserts and exports. It binds them all before the first changes anything.
func (s *Session) write(ctx context.Context, statements ...ast.Statement) error {
	return s.attempt(ctx, func(sc *scope) error {
		var writes []*write
		for _, statement := range statements {
			w, err := sc.prepare(ctx, statement)
			if err != nil {
				return at(statement, err)
			}
			if w != nil {
				writes = append(writes, w)
			}
		}
		return sc.perform(ctx, writes...)
	})
}

func (sc *scope) prepare(ctx context.Context, statement ast.Statement) (*write, error) {
	if export, ok := statement.(*ast.Export); ok {
		return sc.prepareExport(ctx, export)
	}
	return sc.prepareInsert(ctx, statement.(*ast.Insert))
}

// prepareInsert returns nil if there is nothing to do.
func (sc *scope) prepareInsert(ctx context.Context, st *ast.Insert) (*write, error) {
	f, t, err := sc.findTable(ctx, st.Table)
	if isDynamoDB(f.Table) {
		return sc.prepareUpsert(ctx, st, f)
	}
	if err != nil {
		return nil, err
	}
	w := &write{def: f.Table, table: t, name: f.String(), options: table.WriteOptions{Mode: dataset.Append, Unregistered: f.temporary != nil}}
	static, err := sc.partitionFilter(f, t, st.Partition, allowDynamic)
	if err != nil {
		return nil, err
	}
	w.options.Partition = static.whole(len(f.PartitionKeys))
	if st.Overwrite {
		w.options.Mode = dataset.OverwritePartitions
	}
	// Spark's own tables, unlike Hive's, also lose the partitions that get no rows.
	if st.Overwrite && f.Properties[catalog.Provider] != "" && sc.setting(overwriteMode) != "dynamic" && w.options.Partition == nil {
		if w.prunes = static; len(static) == 0 {
			w.options.Mode = dataset.Overwrite
		}
	}
	if st.IfNotExists {
		if w.options.Partition == nil {
			return nil, diag.Usage("IF NOT EXISTS needs a value for each partition key")
		}
		if existing, err := sc.partitions(ctx, f, static); err != nil || len(existing) > 0 {
			return nil, err
		}
	}
	return w, sc.bindInsert(ctx, st, w, static)
}

// bindInsert matches the query's columns to the table's. Those that get no value are null.
func (sc *scope) bindInsert(ctx context.Context, st *ast.Insert, w *write, static partitionFilter) (err error) {
	columns := found{Table: w.def}.allColumns()
	w.fills = slices.Repeat([]fill{{column: -1}}, len(columns))
	for _, term := range static {
		w.fills[len(w.def.Columns)+term.key].constant = term.value
	}
	names := st.Columns
	if st.ByName {
		plan, err := sc.bind(ctx, st.Query, bind.Options{})
		if err != nil {
			return err
		}
		names = plan.Schema.Names()
	}
	if names == nil {
		for i, c := range columns {
			if w.fills[i].constant == nil {
				names = append(names, c.Name)
			}
		}
	}
	fields := fieldsOf(w.schema(), columns)
	into := make([]types.Field, len(names))
	for i, name := range names {
		target, err := requireColumn(columns, name)
		if err != nil {
			return err
		}
		if w.fills[target].column >= 0 || w.fills[target].constant != nil {
			return diag.New("the column %s is given twice", diag.Quote(name))
		}
		w.fills[target].column, into[i] = i, fields[target]
	}
	w.plan, err = sc.bind(ctx, st.Query, bind.Options{Into: into})
	return err
}

// exportDefinition makes up the table that a folder is written as, but for its columns.
func (s *Session) exportDefinition(st *ast.Export) (catalog.Table, error) {
	clauses := st.Storage
	if !namesFormat(clauses) {
		clauses.Format = "textfile"
	}
	def := catalog.Table{Name: catalog.Name{Database: s.database, Table: "directory"}, Kind: catalog.External}
	if err := s.store(&def, clauses); err != nil {
		return def, err
	}
	if s.compressAsAthena(&def); def.Storage.Location == "" {
		return def, diag.Usage("the directory is not named")
	}
	return def, nil
}

func (sc *scope) prepareExport(ctx context.Context, st *ast.Export) (*write, error) {
	def, err := sc.exportDefinition(st)
	if err != nil {
		return nil, err
	}
	plan, err := sc.bind(ctx, st.Query, bind.Options{ToStore: def.Storage.IsTyped()})
	if err != nil {
		return nil, err
	}
	keys := make([]ast.Column, len(st.PartitionBy))
	for i, name := range st.PartitionBy {
		keys[i] = ast.Column{Pos: st.Pos, Name: name}
	}
	given := catalog.ColumnsOf(plan.Schema)
	if def.Storage.SerDe == catalog.LazySerDe && def.Storage.SerDeProperties[catalog.HeaderLines] == "" && len(keys) == 0 {
		for i := range given { // no name is written, so they need not differ
			given[i].Name = cmp.Or(given[i].Name, "_")
			for columnIndex(given[:i], given[i].Name) >= 0 {
				given[i].Name += "_"
			}
		}
	}
	w, err := sc.newTableWrite(plan, def, given, keys)
	if err != nil {
		return nil, err
	}
	w.name, w.options = storageLocation(st.Storage), table.WriteOptions{Mode: dataset.ErrorIfExists, Unregistered: true}
	if st.Overwrite {
		w.options.Mode = dataset.Overwrite
	} else if len(keys) > 0 {
		w.options.Mode = dataset.Append // as in Athena, partitions may be added to a folder
	}
	return w, nil
}

// newTableWrite gives a table the columns of a query, of which some become its keys.
func (sc *scope) newTableWrite(plan *bind.Plan, def catalog.Table, given []catalog.Column, keys []ast.Column) (w *write, err error) {
	def.Columns = slices.Clone(given)
	if err := sc.partition(&def, keys); err != nil {
		return nil, err
	}
	w = &write{plan: plan, def: def}
	for i, c := range (found{Table: def}).allColumns() {
		if w.fills = append(w.fills, fill{column: columnIndex(given, c.Name)}); w.fills[i].column != i && sc.dialect == ast.Athena {
			return nil, diag.New("the partition keys must be the query's last columns, in the order of partitioned_by")
		}
	}
	w.table, err = sc.open(def)
	return w, err
}
