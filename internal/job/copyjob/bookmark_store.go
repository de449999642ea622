package copyjob

import (
	"context"
	"encoding/json"
	"slices"

	"tarn/internal/connector"
	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/dataset/commit"
	"tarn/internal/diag"
	"tarn/internal/location"
)

// Bookmarks is those that one destination keeps.
type Bookmarks struct {
	env      Env
	files    dataset.Destination
	database connector.Connector // in place of files
	table    string
}

// OpenBookmarks finds a destination. The result must be closed.
func OpenBookmarks(ctx context.Context, to string, env Env) (b *Bookmarks, err error) {
	b = &Bookmarks{env: env}
	if connection, table, ok := env.Locations.DatabaseTable(to); ok {
		b.table = table
		b.database, err = env.connect(ctx, connection)
		return b, err
	}
	name, err := location.CatalogTable(to)
	if err != nil {
		return nil, err
	}
	if name != nil {
		def, err := env.Find(ctx, *name)
		if err != nil {
			return nil, err
		}
		to = def.Storage.Location + "/"
	}
	destination, err := env.Locations.Destination(ctx, to)
	b.files = destination.Destination
	return b, err
}

// Close frees the connection, if there is one.
func (b *Bookmarks) Close() {
	if b.database != nil {
		_ = b.database.Close() // every change was committed when it was made
	}
}

// All returns the bookmarks by name.
func (b *Bookmarks) All(ctx context.Context) (map[string]Bookmark, error) {
	stored, err := b.stored(ctx)
	all := map[string]Bookmark{}
	for name, value := range stored {
		if all[name], err = ParseBookmark(name, value); err != nil {
			break
		}
	}
	return all, err
}

func (b *Bookmarks) stored(ctx context.Context) (map[string]json.RawMessage, error) {
	switch {
	case b.database != nil:
		return b.database.Bookmarks(ctx, b.table)
	case b.files.Pipe != nil:
		return nil, nil
	case b.files.IsFile:
		return commit.FileBookmarks(ctx, b.files.Store, b.files.Key)
	}
	return commit.Bookmarks(ctx, b.files.Store, b.files.Key)
}

// Set moves a bookmark, so that the next copy takes the rows whose column is past a value.
func (b *Bookmarks) Set(ctx context.Context, name string, old Bookmark, value string) error {
	if err := old.admit(value); err != nil {
		return err
	}
	return b.Put(ctx, name, Bookmark{Column: old.Column, Type: old.Type, Value: value})
}

// admit refuses a value that the bookmark's column cannot have. If no copy has told its type, it may have any.
func (b Bookmark) admit(value string) error {
	fits := func(t data.Type) bool {
		_, err := scale{t: t}.parse(value)
		return err == nil
	}
	if t, err := data.ParseType(b.Type); b.Type != "" && err == nil {
		if fits(t) {
			return nil
		}
		return diag.Usage("%s is no %s, as the values of %s are", diag.Quote(value), t, diag.Quote(b.Column)).
			Try("write it as tarn bookmarks ls does; if the column's type has changed, reset the bookmark first")
	}
	if slices.ContainsFunc([]data.Type{
		data.BigInt.Type(), data.Date.Type(), data.Timestamp.Type(), {Kind: data.Timestamp, Zoned: true},
		{Kind: data.Timestamp, Nanos: true}, {Kind: data.Timestamp, Nanos: true, Zoned: true},
	}, fits) {
		return nil
	}
	return diag.Usage("%s is no whole number, date or timestamp", diag.Quote(value)).Try("write it like 1000, 2031-05-01 or '2031-05-01 17:45:00'")
}

// Put replaces a bookmark.
func (b *Bookmarks) Put(ctx context.Context, name string, mark Bookmark) error {
	mark.Version = bookmarkVersion
	stored, err := json.Marshal(mark)
	if err != nil {
		return err
	}
	return b.store(ctx, name, stored)
}

// Reset makes the next copy take everything.
func (b *Bookmarks) Reset(ctx context.Context, name string) error { return b.store(ctx, name, nil) }

func (b *Bookmarks) store(ctx context.Context, name string, value json.RawMessage) error {
	if b.database != nil {
		return b.database.SetBookmark(ctx, b.table, name, value)
	}
	change, err := b.files.Begin(ctx, dataset.BeginOptions{Bookmarked: true, Note: b.env.Note})
	if err != nil {
		return err
	}
	defer change.Abort()
	return change.Commit(ctx, nil, &commit.Bookmark{Name: name, Value: value})
}
