package activity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tarn/internal/catalog"
	"tarn/internal/catalog/sqlite"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/job/query"
	"tarn/internal/sql/ast"
	"tarn/internal/task/activity/spec"
	"tarn/internal/task/native"
)

func (a attempt) hive(ctx context.Context, work *spec.Hive) error {
	script, err := a.script(ctx, work.Script)
	if err := cmp.Or(err, requireRevealed(slices.Collect(maps.Values(work.Variables))...)); err != nil {
		return err
	}
	tables, options := a.stagedTables(work, script)
	return a.runHive(ctx, tables, script, options)
}

// stagedTables returns those that a script names. The other nodes only say when it may run.
func (a attempt) stagedTables(work *spec.Hive, script string) (tables []*stagedTable, _ query.Options) {
	options := query.Options{Dialect: "hive", File: work.URI, Hivevar: map[string]string{}, Hiveconf: work.Settings}
	if options.File == "" {
		options.File = "hiveScript"
	}
	maps.Copy(options.Hivevar, work.Variables)
	script = strings.Join(append(slices.Collect(maps.Values(work.Variables)), script), "\n")
	add := func(side string, nodes []spec.Node) {
		for i, node := range nodes {
			if variable := fmt.Sprint(side, i+1); regexp.MustCompile(`\$\{(hivevar:)?` + variable + `\}`).MatchString(script) {
				t := a.stagedTable(variable, node, side == "output")
				tables, options.Hivevar[variable] = append(tables, t), t.name
			}
		}
	}
	add("input", work.Inputs)
	add("output", work.Outputs)
	return tables, options
}

func (a attempt) hiveCopy(ctx context.Context, work *spec.HiveCopy) error {
	tables, script := a.hiveCopyScript(work)
	return a.runHive(ctx, tables, script, hiveCopyOptions())
}

func hiveCopyOptions() query.Options { return query.Options{Dialect: "hive", File: "filterSql"} }

func (a attempt) hiveCopyScript(work *spec.HiveCopy) ([]*stagedTable, string) {
	from, to := a.stagedTable("input", work.From, false), a.stagedTable("output", work.To, true)
	selected := "*"
	for _, column := range from.Format.Columns {
		if to.holdsItems() || !hasColumn(to.Format, column.Name) {
			from.lenient = append(from.lenient, column.Name)
		}
	}
	switch {
	case to.holdsItems():
		selected, to.Format.Columns = "item", nil
		if to.asLines = to.Files != nil && to.Format.Kind == spec.Items; to.asLines {
			selected = itemAsJSON
		}
		if work.Fresh {
			to.others = refuseOthers
		}
	case from.holdsItems():
		var names []string
		for _, column := range to.Format.Columns {
			if names = append(names, ast.Backticked(column.Name)); !hasColumn(from.Format, column.Name) {
				from.Format.Columns = append(from.Format.Columns, column)
			}
		}
		selected = strings.Join(names, ", ")
	}
	script := fmt.Sprintf("INSERT OVERWRITE TABLE %s SELECT %s FROM %s", to.name, selected, from.name)
	if work.Filter != "" {
		script += " WHERE\n" + work.Filter
	}
	return []*stagedTable{from, to}, script
}

func hasColumn(f spec.Format, name string) bool {
	return slices.ContainsFunc(f.Columns, func(c spec.Column) bool { return strings.EqualFold(c.Name, name) })
}

func (a attempt) runHive(ctx context.Context, tables []*stagedTable, script string, options query.Options) (err error) {
	a, closeCatalog := a.withHostCatalog(ctx)
	defer func() { err = errors.Join(err, closeCatalog()) }()
	if a.host.Region != "" {
		settings := map[string]string{"dynamodb.region": a.host.Region}
		maps.Copy(settings, options.Hiveconf)
		options.Hiveconf = settings
	}
	var create, drop []string
	for _, t := range tables {
		statements, err := t.statements()
		if err == nil {
			err = a.stageInput(ctx, t)
		}
		if err != nil {
			return err
		}
		create, drop = append(create, statements...), append(drop, t.removal()...)
	}
	if len(tables) > 0 {
		defer func() { err = errors.Join(err, a.define(context.WithoutCancel(ctx), drop, nil)) }()
		if err := a.define(ctx, slices.Concat(drop, create), options.Hiveconf); err != nil {
			return err
		}
	}
	if err := native.SQL(ctx, a.env, a.Task, native.SQLOptions{Query: script + "\n", Options: options}); err != nil {
		return err
	}
	for _, t := range tables {
		if t.isOutput && t.isLocal() {
			if err := a.part(t.name).publishJoined(ctx, t.folder, t.Files, t.extension(), t.others); err != nil {
				return err
			}
		}
	}
	return nil
}

// define runs tarn's own statements, which are not logged and may run any number of times.
func (a attempt) define(ctx context.Context, statements []string, settings map[string]string) error {
	session, err := a.session(query.Options{Dialect: "hive", Hiveconf: settings, File: "the staging of " + a.origin.ID})
	if err != nil {
		return err
	}
	return errors.Join(session.Run(ctx, strings.Join(statements, ";\n")), session.Close())
}

func (a attempt) session(options query.Options) (*query.Session, error) {
	with := a.env.QueryEnv()
	with.Done = func(query.Report) {}
	return query.New(options, with)
}

// withHostCatalog gives a cluster a catalog of its own, as it has on AWS. Scripts
// expect to find that empty, and drop tables in it whose names the user's may have.
func (a attempt) withHostCatalog(ctx context.Context) (_ attempt, closeCatalog func() error) {
	if a.host.SharedCatalog {
		return a, func() error { return nil }
	}
	var opened *sqlite.Catalog
	open := sync.OnceValues(func() (_ catalog.Catalog, err error) {
		if err = os.MkdirAll(a.hostPath(""), 0o700); err == nil {
			opened, err = sqlite.Open(ctx, a.hostPath("catalog.db"))
		}
		return opened, err
	})
	lake := *a.env.Lake
	lake.Catalog, lake.Warehouse = func(context.Context) (catalog.Catalog, error) { return open() }, a.hostPath("warehouse")
	a.env.Lake = &lake
	return a, func() error {
		if opened == nil {
			return nil
		}
		return opened.Close()
	}
}

// stageInput brings here what Hive cannot read where it is.
func (a attempt) stageInput(ctx context.Context, t *stagedTable) error {
	switch {
	case t.isOutput || !t.isLocal():
		return nil
	case t.Table != nil:
		return a.spoolTable(ctx, t.Table, t.folder, false)
	}
	files, err := a.list(ctx, t.Files)
	if err != nil {
		return err
	}
	if t.holdsItems() {
		if files = slices.DeleteFunc(files, isExportManifest); len(files) == 0 {
			return diag.New("there is no export here").In(t.Files.URL)
		}
	}
	return download(ctx, flattened(files), t.folder)
}

func isExportManifest(f dataset.File) bool {
	name := path.Base(f.Name)
	return name == "manifest" || strings.HasPrefix(name, "manifest-")
}
