package commit

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strconv"
	"strings"
	"sync"

	"tarn/internal/store"
)

// journalPage names files that a run was about to stage. It is how the next
// run finds them: some S3 servers list unfinished uploads only by exact key,
// and other programs' uploads must be left alone. The first page has a fixed
// name, is written first and is removed last.
type journalPage struct {
	Version int        `json:"version"`
	Run     string     `json:"run"`
	Names   []fileName `json:"names"`
}

// journal writes the pages of one run. Names that are expected, or come while a page
// is being written, share the next one, so thousands of files need few pages.
type journal struct {
	st    store.Store
	scope scope
	lock  store.Lock
	run   string

	namesMu sync.Mutex
	names   []fileName
	index   map[string]int

	writeMu sync.Mutex
	opened  bool     // the first page exists
	written int      // how many of the names are on a page
	pages   []string // the keys of those that may exist
}

// expect notes a name, and returns a function that sees it onto a page.
func (j *journal) expect(name string) func(context.Context) error {
	j.namesMu.Lock()
	defer j.namesMu.Unlock()
	position, known := j.index[name]
	if !known {
		position = len(j.names)
		j.index[name] = position
		j.names = append(j.names, fileName(name))
	}
	return func(ctx context.Context) error { return j.writeThrough(ctx, position) }
}

// open sees to it that the first page exists.
func (j *journal) open(ctx context.Context) error { return j.writeThrough(ctx, -1) }

func (j *journal) writeThrough(ctx context.Context, position int) error {
	j.writeMu.Lock()
	defer j.writeMu.Unlock()
	if j.opened && position < j.written {
		return nil
	}
	if err := j.lock.Check(ctx); err != nil {
		return err
	}
	j.namesMu.Lock()
	names := j.names[j.written:]
	j.namesMu.Unlock()
	content, err := json.Marshal(journalPage{Version: formatVersion, Run: j.run, Names: names})
	if err != nil {
		return err
	}
	key := j.scope.control(journalFile)
	if j.opened {
		key += "-" + j.run + "-" + strconv.Itoa(len(j.pages))
	}
	j.pages = append(j.pages, key)
	// A cancelled request might still land, after the pages were removed.
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	if err := j.st.Put(ctx, key, content); err != nil {
		return err
	}
	j.opened = true
	j.written += len(names)
	return nil
}

// loadJournal reads what a dead run left: its pages' keys, and their content
// as one page.
func loadJournal(ctx context.Context, st store.Reader, s scope) (keys []string, all journalPage, err error) {
	first := s.control(journalFile)
	if _, err := st.Stat(ctx, first); errors.Is(err, fs.ErrNotExist) {
		return nil, all, nil
	} else if err != nil {
		return nil, all, err
	}
	keys = []string{first}
	if s.isFolder() {
		listing, err := st.List(ctx, s.dir(), store.OneLevel)
		if err != nil {
			return nil, all, err
		}
		for _, obj := range listing.Objects {
			if strings.HasPrefix(obj.Key, first+"-") {
				keys = append(keys, obj.Key)
			}
		}
	}
	var mu sync.Mutex
	err = store.Each(ctx, keys, func(key string) error {
		var page journalPage
		// A torn page names nothing that was started.
		if _, err := load(ctx, st, key, &page); err != nil && !errors.Is(err, errDamaged) {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		if key == first {
			all.Run = page.Run
		}
		all.Names = append(all.Names, page.Names...)
		return nil
	})
	return keys, all, err
}

// removeJournal deletes pages, of which the first is the one with the fixed name.
func removeJournal(ctx context.Context, st store.Editor, s scope, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	remove := func(key string) error { return st.Delete(ctx, store.Object{Key: key}, s.dir()) }
	if err := store.Each(ctx, keys[1:], remove); err != nil {
		return err
	}
	return remove(keys[0])
}
