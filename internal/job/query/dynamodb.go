package query

import (
	"context"
	"maps"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/connector"
	"tarn/internal/connector/dynamodb"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/dataset/commit"
	"tarn/internal/diag"
	"tarn/internal/engine/duckdb"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/bind"
)

// storageHandler is the property in which Hive keeps the class after STORED BY.
const storageHandler = "storage_handler"

func isDynamoDB(def catalog.Table) bool {
	return def.Properties[storageHandler] == dynamodb.HiveHandler
}

// storeBy makes a table one of a storage handler, which has no files.
func storeBy(def *catalog.Table, clauses ast.Storage) error {
	switch {
	case clauses.Handler != dynamodb.HiveHandler:
		return diag.Usage("STORED BY %s is not supported", diag.Quote(clauses.Handler)).Try("the one handler is '%s'", dynamodb.HiveHandler)
	case clauses.Delimited || clauses.Format+clauses.SerDe+clauses.InputFormat+clauses.Location != "":
		return diag.Usage("a table in DynamoDB has no file format and no location")
	}
	def.Storage = catalog.Storage{SerDe: dynamodb.HiveSerDe, SerDeProperties: clauses.SerDeProperties}
	*def = def.Normal()
	def.Properties[storageHandler] = clauses.Handler
	return nil
}

// mapping reads a table's properties, and the session's settings where it has none of its own.
func (s *Session) mapping(def catalog.Table) (*dynamodb.Mapping, error) {
	switch {
	case def.Kind != catalog.External:
		return nil, diag.Usage("a table in DynamoDB must be EXTERNAL")
	case len(def.PartitionKeys) > 0 || def.Storage.SerDe != dynamodb.HiveSerDe:
		return nil, diag.Usage("a table in DynamoDB has no partitions and no file format")
	}
	properties := map[string]string{}
	for key, value := range s.variables.Hiveconf {
		if key = strings.ToLower(key); strings.HasPrefix(key, "dynamodb.throughput.") || strings.HasPrefix(key, "dynamodb.region") || key == "dynamodb.endpoint" {
			properties[key] = unquoted(value)
		}
	}
	maps.Copy(properties, def.Storage.SerDeProperties)
	maps.Copy(properties, def.Properties)
	schema, err := catalog.SchemaOf(def.Columns)
	if err != nil {
		return nil, err
	}
	return dynamodb.NewMapping(def.Table, schema, properties)
}

// reach finds the table of DynamoDB that a definition stands for.
func (sc *scope) reach(ctx context.Context, def catalog.Table) (*dynamodb.Mapped, error) {
	mapping, err := sc.mapping(def)
	if err == nil {
		err = sc.env.Locations.Connections.MayReach("DynamoDB", "DYNAMODB")
	}
	if err != nil {
		return nil, err
	}
	database, err := dynamodb.Open(ctx, dynamodb.Settings{Region: mapping.Region}, connector.Options{Threads: sc.env.Lake.Threads, Note: sc.env.Lake.Note})
	if err != nil {
		return nil, err
	}
	sc.databases = append(sc.databases, database)
	return database.Map(ctx, mapping)
}

func (sc *scope) createInDynamoDB(ctx context.Context, def catalog.Table, isTemporary bool) error {
	if _, err := sc.reach(ctx, def); err != nil {
		return err
	}
	sc.tell("created %s", found{Table: def})
	return sc.register(ctx, def, isTemporary)
}

func (sc *scope) dynamoDBRelation(ctx context.Context, f found) (*bind.Relation, error) {
	mapped, err := sc.reach(ctx, f.Table)
	if err != nil {
		return nil, err
	}
	handle := scanned{Mapped: mapped, badValuesAsNull: sc.setting(badValues) == "null"}
	return &bind.Relation{Database: f.Database, Name: f.Name.Table, Columns: fieldsOf(mapped.Schema(), f.Columns), Handle: handle}, nil
}

// scanned is a table of DynamoDB as the engine reads it.
type scanned struct {
	duckdb.Unfiled
	*dynamodb.Mapped
	badValuesAsNull bool
}

func (s scanned) Read(_ context.Context, _ []dataset.File, columns []int) (data.Source, error) {
	return s.Rows(columns, s.badValuesAsNull), nil
}

// prepareUpsert prepares an insert into DynamoDB, where INTO and OVERWRITE both put items by key.
func (sc *scope) prepareUpsert(ctx context.Context, st *ast.Insert, f found) (*write, error) {
	if st.Partition != nil || st.IfNotExists {
		return nil, diag.New("%s is in DynamoDB, and has no partitions", f)
	}
	mapped, err := sc.reach(ctx, f.Table)
	if err != nil {
		return nil, err
	}
	w := &write{def: f.Table, items: mapped, name: f.String()}
	return w, sc.bindInsert(ctx, st, w, nil)
}

// upsert is a load of DynamoDB as the staging of a write.
type upsert struct {
	connector.Load
	name string
	note func(text string)
}

func (upsert) Written() []*dataset.Written { return nil }

func (u upsert) Commit(ctx context.Context, _ *commit.Bookmark) error {
	counts, err := u.Load.Commit(ctx, nil)
	if err == nil && counts.Repeated > 0 {
		u.note(u.name + ": " + diag.Count(counts.Repeated, "row") + " gave way to a later one with the same key")
	}
	return err
}
