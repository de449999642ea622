package activity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/task"
	"tarn/internal/task/activity/spec"
)

// sql sends a script to its database. No token can be stored with a script's own transactions, so a file
// says that it is under way, and becomes the one named done. If a killed run left it, a person must decide.
func (a attempt) sql(ctx context.Context, work *spec.SQL, done string) error {
	a, err := a.connected(work.Database, "")
	if err != nil {
		return err
	}
	script, err := a.script(ctx, work.Script)
	if err := cmp.Or(err, requireRevealed(work.Arguments...)); err != nil {
		return err
	}
	underWay := a.path("under-way")
	if os.Remove(underWay) == nil {
		return diag.Usage("the run was killed during the script, which may have taken effect").Try("look at the database; resuming once more runs the script again")
	}
	connection, _ := a.connection(work.Database)
	return a.with(ctx, connection, func(database connector.Connector) error {
		server, err := database.Ping(ctx)
		if err == nil && len(work.Arguments) > 0 {
			script, err = bindArguments(script, work.Arguments, escapesByBackslash(server))
		}
		if err == nil {
			err = os.WriteFile(underWay, nil, 0o600)
		}
		if err != nil {
			return err
		}
		if err := execute(ctx, database, script); err != nil {
			return errors.Join(err, os.Remove(underWay))
		}
		defer a.Log("ran the script on " + connection)
		return os.Rename(underWay, done)
	})
}

func isMySQL(server string) bool {
	return strings.Contains(server, "MySQL") || strings.Contains(server, "MariaDB")
}

// bindArguments puts text in place of the question marks that are outside quotes and comments.
func bindArguments(script string, arguments []string, hasBackslashEscapes bool) (string, error) {
	text := `'[^']*'`
	if hasBackslashEscapes {
		text = `'(?:[^'\\]|\\.)*'`
	}
	n := 0
	script = regexp.MustCompile(`(?s)`+text+`|"[^"]*"|--[^\n]*|/\*.*?\*/|\$\$.*?\$\$|\?`).ReplaceAllStringFunc(script, func(token string) string {
		if token != "?" {
			return token
		}
		if n++; n > len(arguments) {
			return token
		}
		return literal(arguments[n-1], hasBackslashEscapes)
	})
	if n != len(arguments) {
		return "", diag.Usage("the script has %s for %s", diag.Count(n, "question mark"), diag.Count(len(arguments), "scriptArgument"))
	}
	return script, nil
}

func literal(text string, hasBackslashEscapes bool) string {
	if hasBackslashEscapes {
		text = strings.ReplaceAll(text, `\`, `\\`)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

func escapesByBackslash(server string) bool {
	return isMySQL(server) || strings.Contains(server, "Redshift")
}

// execute reads the rows of any results, and drops them.
func execute(ctx context.Context, database connector.Connector, script string) error {
	return database.Run(ctx, script, func(rows data.Source) error {
		_, err := task.EachRow(ctx, rows, func([]*data.Column, int) error { return nil })
		return err
	})
}

// primaryKey returns the columns of a table's, if it has one.
func primaryKey(ctx context.Context, database connector.Connector, table string) ([]string, error) {
	server, err := database.Ping(ctx)
	if err != nil {
		return nil, err
	}
	parts := strings.Split(strings.ToLower(strings.ReplaceAll(table, `"`, "")), ".")
	schema := "current_schema()"
	if len(parts) > 1 {
		schema = literal(parts[len(parts)-2], escapesByBackslash(server))
	} else if isMySQL(server) {
		schema = "database()"
	}
	query := fmt.Sprintf(`SELECT k.column_name FROM information_schema.table_constraints c JOIN information_schema.key_column_usage k
ON k.constraint_name = c.constraint_name AND k.table_schema = c.table_schema AND k.table_name = c.table_name
WHERE c.constraint_type = 'PRIMARY KEY' AND lower(c.table_schema) = lower(%s) AND lower(c.table_name) = %s ORDER BY k.ordinal_position`,
		schema, literal(parts[len(parts)-1], escapesByBackslash(server)))
	return task.Ask(ctx, database, query)
}

// renamed is rows under other column names.
type renamed struct {
	data.Source
	schema data.Schema
}

func (r renamed) Schema() data.Schema { return r.schema }

// spool writes a query's rows to a local folder, as Parquet.
// By position, their columns are named as in text with no header.
func (a attempt) spool(ctx context.Context, database connector.Connector, query, folder string, byPosition bool) error {
	var schema data.Schema
	err := database.Run(ctx, query, func(rows data.Source) error {
		if schema = append(data.Schema(nil), rows.Schema()...); byPosition {
			for i := range schema {
				schema[i].Name = fieldName(i)
			}
		}
		_, err := a.writeParquet(ctx, renamed{rows, schema}, folder)
		return err
	})
	if err == nil && schema == nil {
		err = diag.Usage("%s is not a query", diag.Quote(query))
	}
	return err
}

// writeParquet makes a local folder hold just these rows.
func (a attempt) writeParquet(ctx context.Context, rows data.Source, folder string) (int64, error) {
	if err := download(ctx, nil, folder); err != nil {
		return 0, err
	}
	out, err := os.Create(folder + "/rows.parquet")
	if err != nil {
		return 0, err
	}
	n, err := dataset.Stream(ctx, rows, out, dataset.Output{Format: dataset.Parquet}, a.env.Lake.Threads)
	return n, errors.Join(err, out.Close())
}

// spoolTable is spool for the rows of a node.
func (a attempt) spoolTable(ctx context.Context, t *spec.Table, folder string, byPosition bool) error {
	a, err := a.connected(t.Database, "")
	if err != nil {
		return err
	}
	query := t.Select
	if query == "" {
		query = "SELECT * FROM " + t.Name
	}
	connection, _ := a.connection(t.Database)
	return a.with(ctx, connection, func(database connector.Connector) error {
		return a.spool(ctx, database, query, folder, byPosition)
	})
}
