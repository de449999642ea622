package frame

import (
	"maps"
	"slices"
	"strings"

	"tarn/internal/data"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/job/copyjob"
	"tarn/internal/sql/ast"
	"tarn/internal/sql/types"
)

// bookmarks is those of a script. Unlike a copy's they belong to its sources, since a frame may
// go to several destinations or to none, and they move on only when the script commits them.
type bookmarks struct {
	stored    *copyjob.Bookmarks
	committed map[string]copyjob.Bookmark
	advanced  map[string]copyjob.Bookmark
}

// KeepBookmarks makes sources heed their bookmarks, which are kept in a folder as a copy to it would keep them.
func (s *Session) KeepBookmarks(folder string) error {
	stored, err := copyjob.OpenBookmarks(s.ctx, strings.TrimSuffix(folder, "/")+"/", s.env.Env)
	if err != nil {
		return err
	}
	s.closing = append(s.closing, stored.Close)
	s.bookmarks = &bookmarks{stored: stored, advanced: map[string]copyjob.Bookmark{}}
	s.bookmarks.committed, err = stored.All(s.ctx)
	return err
}

// CommitBookmarks moves the bookmarks past all that has been read.
func (s *Session) CommitBookmarks() error {
	b := s.bookmarks
	if b == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(b.advanced)) {
		if err := b.stored.Put(s.ctx, name, b.advanced[name]); err != nil {
			return err
		}
		b.committed[name] = b.advanced[name]
		delete(b.advanced, name)
	}
	return nil
}

func (s *Session) keepsBookmark(name string) bool { return s.bookmarks != nil && name != "" }

// takeNew keeps the files that are new to a bookmark. A later try of the script takes the same
// ones, for it does not repeat the writes that the first one made.
func (s *Session) takeNew(name string, files []dataset.File) ([]dataset.File, error) {
	if !s.keepsBookmark(name) {
		return files, nil
	}
	mark := copyjob.Bookmark{Files: maps.Clone(s.bookmarks.committed[name].Files)}
	urls, err := remembered(s, "files of "+name, func() (map[string]bool, error) { return urlsOf(mark.Take(files, s.env.Note)), nil })
	files = slices.DeleteFunc(slices.Clone(files), func(f dataset.File) bool { return !urls[f.URL] })
	next, ok := s.bookmarks.advanced[name]
	if !ok {
		next.Files = maps.Clone(s.bookmarks.committed[name].Files)
	}
	next.Take(files, func(string) {})
	s.bookmarks.advanced[name] = next
	return files, err
}

// takeNewRows is takeNew for the rows of a table, by a column that grows.
func (s *Session) takeNewRows(name, column string, f *Frame) (*Frame, error) {
	if !s.keepsBookmark(name) || column == "" {
		return f, nil
	}
	key, err := f.TypeOf(Name(column))
	if err != nil {
		return nil, err
	}
	mark := s.bookmarks.committed[name]
	if mark.Column != "" && !strings.EqualFold(mark.Column, column) {
		return nil, diag.New("the bookmark %s goes by %s", diag.Quote(name), mark.By()).Try("give the same key as before, or reset it")
	}
	span, err := remembered(s, "rows of "+name, func() ([2]string, error) {
		greatest, err := f.greatest(column)
		return [2]string{mark.Value, greatest}, err
	})
	if err != nil || span[1] == "" {
		return f, err
	}
	var isNew ast.Expr = Call("<=", Name(column), Cast(String(span[1]), key.Type))
	if span[0] == "" {
		isNew = Call("or", isNew, Call("is null", Name(column)))
	} else {
		isNew = Call("and", isNew, Call(">", Name(column), Cast(String(span[0]), key.Type)))
	}
	if f, err = f.Filter(isNew); err != nil {
		return nil, err
	}
	n, err := f.Count()
	if n > 0 {
		s.bookmarks.advanced[name] = copyjob.Bookmark{Column: column, Value: span[1]}
	}
	return f, err
}

// greatest spells the greatest value of a column, or returns "" if it has none.
func (f *Frame) greatest(column string) (string, error) {
	top, err := f.Select(Cast(Call("max", Name(column)), types.String.Type()))
	var batch data.Batch
	if err == nil {
		batch, err = top.Collect()
	}
	if err != nil {
		return "", err
	}
	return string(batch.Columns[0].Bytes(0)), nil
}
