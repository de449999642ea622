package sqldb

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tarn/internal/data"
	"tarn/internal/diag"
)

// part is one of the dotted parts of a name that a user wrote.
type part struct {
	text  string
	exact bool
}

var namePart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:"((?:[^"]|"")+)"|([^".][^.]*))(\.|$)`) })

func parseName(text string) ([]part, error) {
	var parts []part
	for rest := text; len(parts) < 3 && !strings.Contains(text, "\x00"); {
		found := namePart().FindStringSubmatch(rest)
		if found == nil {
			break
		}
		parts = append(parts, part{strings.ReplaceAll(found[1], `""`, `"`) + found[2], found[1] != ""})
		if rest = rest[len(found[0]):]; found[3] == "" {
			return parts, nil
		}
	}
	return nil, diag.Usage("%s is not the name of a table", diag.Quote(text)).Try("write table or schema.table, with double quotes around a part that holds a dot")
}

// among returns the name that a part means, or "" if there is none.
func (p part) among(d *Dialect, names []string) (string, error) {
	if exact := d.Fold(p.text); slices.Contains(names, exact) {
		return exact, nil
	}
	alike := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return p.exact || data.Fold(name) != data.Fold(p.text) })
	if len(alike) > 1 {
		return "", diag.Usage("%s may mean any of %s", diag.Quote(p.text), diag.List(alike)).Try("spell it exactly")
	}
	return strings.Join(alike, ""), nil
}

// place is where a table is, or would be created.
type place struct {
	Name
	wanted     part
	exists     bool
	neighbours []string // all tables of the schema
}

func (db *database) resolve(ctx context.Context, text string) (place, error) {
	parts, err := parseName(text)
	if err == nil {
		err = db.connect(ctx)
	}
	if err != nil {
		return place{}, err
	}
	schemas, err := db.schemas(ctx, parts[:len(parts)-1])
	if err != nil {
		return place{}, err
	}
	var first place
	for i, schema := range schemas {
		at := place{Name: schema, wanted: parts[len(parts)-1]}
		if err := db.look(ctx, &at); err != nil || at.exists {
			return at, err
		}
		if i == 0 {
			first = at
		}
	}
	return first, nil
}

// schemas returns the places to look in, at least one.
func (db *database) schemas(ctx context.Context, parts []part) ([]Name, error) {
	rows, err := Texts(ctx, db.session, db.Path)
	if err != nil {
		return nil, err
	}
	var at Name
	var path []Name
	for _, row := range rows {
		if at.Database = rows[0][0]; row[1] != "" {
			path = append(path, Name{Database: row[0], Schema: row[1]})
		}
	}
	if len(parts) == 0 {
		if path == nil {
			return nil, diag.Usage("the connection has no schema of its own").Try("write schema.table")
		}
		return path, nil
	}
	if len(parts) == 2 {
		known := []string{at.Database}
		if db.Databases != "" {
			known, err = db.names(ctx, db.Databases, at)
		}
		if err == nil {
			at.Database, err = db.require("database", parts[0], known)
		}
		if err != nil {
			return nil, err
		}
	}
	known, err := db.names(ctx, db.Schemas, at)
	if err == nil {
		at.Schema, err = db.require("schema", parts[len(parts)-1], known)
	}
	return []Name{at}, err
}

func (db *database) require(what string, wanted part, known []string) (string, error) {
	name, err := wanted.among(db.Dialect, known)
	if err == nil && name == "" {
		err = diag.New("the connection has no %s %s", what, diag.Quote(wanted.text)).Try("create it, or correct the name").Suggest(wanted.text, known)
	}
	return name, err
}

// look finds out whether the table is there now.
func (db *database) look(ctx context.Context, at *place) (err error) {
	if at.neighbours, err = db.names(ctx, db.Tables, at.Name); err != nil {
		return err
	}
	at.Table, err = at.wanted.among(db.Dialect, at.neighbours)
	if at.exists = at.Table != ""; !at.exists && at.wanted.exact {
		at.Table = db.Fold(at.wanted.text)
	} else if !at.exists {
		at.Table = db.Fold(db.Plain(at.wanted.text))
	}
	return err
}

// checkName refuses the name of something new that the database would refuse or cut.
func (d *Dialect) checkName(what, name string) error {
	switch {
	case name == "" || strings.Contains(name, "\x00"):
		return diag.New("%s cannot have a %s named %s", d.Name, what, diag.Quote(name)).Try("rename it")
	case d.MaxName > 0 && len(name) > d.MaxName:
		return diag.New("the name of the %s %s has %d bytes, and %s allows %d", what, diag.Quote(name), len(name), d.Name, d.MaxName).Try("rename it")
	}
	return nil
}

// key is the same for all spellings of a table, so that two runs that would create it exclude each other.
func (at place) key() string {
	sum := sha256.Sum256([]byte(data.Fold(at.Database + "\x00" + at.Schema + "\x00" + at.Table)))
	return hex.EncodeToString(sum[:8])
}

// beside names another table of the same schema.
func (n Name) beside(table string) Name { return Name{n.Database, n.Schema, table} }

// The roles of the tables that a load works with.
const (
	roleLock  = "lock"
	roleNew   = "new"
	roleRows  = "rows"
	roleState = "state"
)

func (d *Dialect) working(at place, role string) Name {
	name := d.Plain("tarn_" + role + "_" + at.key())
	if d.Temporary && (role == roleRows || role == roleState) {
		return Name{Table: name}
	}
	return at.beside(name)
}

// find returns the column of exactly this name, or else the first in any letter case, or -1.
func find(columns []Column, name string) int {
	if at := slices.IndexFunc(columns, func(c Column) bool { return c.Name == name }); at >= 0 {
		return at
	}
	return slices.IndexFunc(columns, func(c Column) bool { return data.Fold(c.Name) == data.Fold(name) })
}
