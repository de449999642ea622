package activity

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"strings"

	"tarn/internal/connector"
	"tarn/internal/connector/dynamodb"
	"tarn/internal/diag"
	"tarn/internal/location"
	"tarn/internal/task/activity/spec"
)

// connection names the one that stands for a database: the first of its names that is defined, or else its id.
func (a attempt) connection(d spec.Database) (name string, isDefined bool) {
	plain := func(name string) string {
		return regexp.MustCompile(`[^a-z0-9]`).ReplaceAllString(strings.ToLower(name), "_")
	}
	for _, name := range d.Names {
		if _, ok := a.env.Locations.Connections.Defined[plain(name)]; ok {
			return plain(name), true
		}
	}
	return plain(d.Names[0]), false
}

// connected returns the attempt with a connection to the database. Redshift's rows may pass through the stage.
func (a attempt) connected(d spec.Database, stage string) (attempt, error) {
	name, isDefined := a.connection(d)
	if isDefined {
		return a, nil
	}
	known := a.env.Locations.Connections
	address, err := databaseURL(d, stage)
	if err == nil && known.Mounted && strings.Contains(address.Hostname(), ".amazonaws.") {
		err = errors.New("it is on real AWS, which is refused while a mount is in force, unless --allow-aws is given")
	}
	if err != nil {
		return a, diag.Usage("the database %s cannot be reached: %w", diag.Quote(d.Names[0]), err).
			Try("a connection of its name stands in for it, so set TARN_CONN_%s to a URL", strings.ToUpper(name))
	}
	defined := map[string]location.Definition{name: {URL: address.String(), From: a.origin.At.File}}
	maps.Copy(defined, known.Defined)
	locations := *a.env.Locations
	locations.Connections = &location.Connections{Defined: defined, Variables: known.Variables, Mounted: known.Mounted}
	a.env.Locations = &locations
	return a, nil
}

func (a attempt) with(ctx context.Context, connection string, do func(connector.Connector) error) error {
	database, err := a.env.Connect(ctx, connection)
	if err != nil {
		return err
	}
	defer database.Close() //nolint:errcheck // by then all is committed or given up
	return do(database)
}

func (a attempt) withDynamoDB(ctx context.Context, node *spec.DynamoDB, do func(connector.Connector) error) error {
	if err := a.env.Locations.Connections.MayReach("DynamoDB", "DYNAMODB"); err != nil {
		return err
	}
	database, err := dynamodb.Open(ctx, dynamodb.Settings{Region: cmp.Or(node.Region, a.host.Region)}, a.env.ConnectorOptions())
	if err != nil {
		return err
	}
	return errors.Join(do(database), database.Close())
}

// inspect looks at a table, which need not exist.
func inspect(ctx context.Context, table string, mode connector.Mode, into *connector.Target) func(connector.Connector) error {
	return func(database connector.Connector) error {
		load, err := database.Load(ctx, table, connector.LoadOptions{Mode: mode, DryRun: true})
		if err == nil {
			*into = load.Target()
			load.Abort()
		}
		return err
	}
}

// columns returns none if the table is missing.
func (a attempt) columns(ctx context.Context, t *spec.Table) (names []string, _ error) {
	connection, _ := a.connection(t.Database)
	var there connector.Target
	err := a.with(ctx, connection, inspect(ctx, t.Name, connector.Append, &there))
	for _, column := range there.Columns {
		names = append(names, column.Name)
	}
	return names, err
}
