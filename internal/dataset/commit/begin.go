package commit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tarn/internal/diag"
	"tarn/internal/pause"
	"tarn/internal/store"
)

// DefaultWait is how long a run waits for another unless Options say otherwise.
const DefaultWait = 10 * time.Minute

// Options says how a transaction begins.
type Options struct {
	// Wait bounds the wait for other runs. Zero means DefaultWait.
	Wait time.Duration
	// Note, if set, tells the user of a wait, or of leftovers that could not be
	// removed. It is called on the goroutine of Begin, Commit or Abort.
	Note func(text string)
	// Bookmarked says that Commit will carry a bookmark. It only
	// lets the flush to disk start early.
	Bookmarked bool
	// Beside holds this run's other open transactions. They are not waited
	// for, although they lie inside or around this one.
	Beside []*Tx
}

func (o Options) note(format string, args ...any) {
	if o.Note != nil {
		o.Note(fmt.Sprintf(format, args...))
	}
}

// Begin starts a change to the folder dir. It takes the lock, finishes what
// earlier runs recorded, and clears up after them. The caller must end it with
// Commit or Abort.
func Begin(ctx context.Context, st store.Store, dir string, opts Options) (*Tx, error) {
	return begin(ctx, st, folderScope(dir), dir, opts)
}

// BeginFile is Begin for the one file at key, whose name for Create is
// store.Base(key). It does not keep other runs from the file's siblings.
func BeginFile(ctx context.Context, st store.Store, key string, opts Options) (*Tx, error) {
	return begin(ctx, st, fileScope(key), key, opts)
}

func begin(ctx context.Context, st store.Store, s scope, key string, opts Options) (*Tx, error) {
	e := &entry{st: st, scope: s, url: st.URL(key), opts: opts, started: time.Now()}
	for _, other := range opts.Beside {
		e.ignored = append(e.ignored, other.scope)
	}
	lock, err := e.lock(ctx)
	if err != nil {
		return nil, err
	}
	tx := newTx(ctx, st, s, lock, e.url, opts)
	leftovers, err := e.look(ctx, tx, key)
	if leftovers {
		if err = recoverScope(ctx, st, s, lock); err == nil || errors.Is(err, errJournalStays) {
			_, err = e.look(ctx, tx, key)
		}
	}
	if err != nil {
		tx.Abort()
		return nil, err
	}
	return tx, nil
}

// entry is a run on its way to having a destination to itself.
type entry struct {
	st      store.Store
	scope   scope
	url     string
	opts    Options
	started time.Time
	waits   int
	ignored []scope
}

// lock takes the destination's lock at a time when no folder around it is busy.
func (e *entry) lock(ctx context.Context) (store.Lock, error) {
	for {
		lock, err := e.st.TryLock(ctx, e.scope.control(lockFile))
		if errors.Is(err, store.ErrLocked) {
			if err := e.wait(ctx, e.scope); err != nil {
				return nil, err
			}
			continue
		}
		if err != nil {
			return nil, err
		}
		busy, err := e.busyOuter(ctx)
		if err == nil && len(busy) == 0 {
			return lock, nil
		}
		if err := cmp.Or(err, release(ctx, lock)); err != nil {
			return nil, err
		}
		if err := e.settle(ctx, busy[0]); err != nil {
			return nil, err
		}
	}
}

// busyOuter returns the folders around the destination that have a lock or a
// pending commit. Those that the user may not see count as idle.
func (e *entry) busyOuter(ctx context.Context) ([]scope, error) {
	outer := slices.DeleteFunc(e.scope.outer(), func(s scope) bool { return slices.Contains(e.ignored, s) })
	return gather(ctx, outer, func(s scope) (scope, bool, error) {
		// The lock first: a run that fails leaves its record, and then lets go.
		for _, kind := range []string{lockFile, recordFile} {
			if _, err := e.st.Stat(ctx, s.control(kind)); !errors.Is(err, fs.ErrNotExist) {
				return s, err == nil, unlessForbidden(err)
			}
		}
		return s, false, nil
	})
}

// look reads the destination's files and state into tx. They count only if no earlier run has left a
// journal or a record. It can ask all that at once: a run changes nothing without a journal, and
// removes that only if it still held the lock when its change was complete.
func (e *entry) look(ctx context.Context, tx *Tx, key string) (leftovers bool, _ error) {
	var group errgroup.Group
	var found atomic.Bool
	for _, kind := range []string{journalFile, recordFile} {
		group.Go(func() error {
			_, err := e.st.Stat(ctx, e.scope.control(kind))
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			found.CompareAndSwap(false, err == nil)
			return err
		})
	}
	group.Go(func() (err error) { tx.state, err = loadState(ctx, e.st, e.scope); return err })
	var err error
	tx.existing, err = e.existing(ctx, key)
	err = cmp.Or(group.Wait(), err)
	return found.Load(), err
}

// existing returns the destination's files, once no run is busy inside it.
func (e *entry) existing(ctx context.Context, key string) ([]store.Object, error) {
	if !e.scope.isFolder() {
		listing, err := fileView(e.st, key).look(ctx)
		return listing.Objects, err
	}
	v := folderView(e.st, key, store.Recursive)
	v.locked = true
	for {
		listing, err := v.steady(ctx, nil)
		if err != nil {
			return nil, err
		}
		inner := slices.DeleteFunc(activeScopes(listing.Objects), func(s scope) bool {
			return s == e.scope || slices.Contains(e.ignored, s)
		})
		if len(inner) == 0 {
			return slices.DeleteFunc(listing.Objects, isControl), nil
		}
		for _, s := range inner {
			if err := e.settle(ctx, s); err != nil {
				return nil, err
			}
		}
	}
}

// settle waits for the run on another destination, and recovers that
// destination if the run left it unfinished.
func (e *entry) settle(ctx context.Context, s scope) error {
	for waited := false; ; waited = true {
		state, err := e.st.LockState(ctx, s.control(lockFile))
		switch {
		case err != nil:
			return err
		case state == store.Free && waited:
			return nil
		case state != store.Held:
			if err := e.recoverOther(ctx, s); !errors.Is(err, store.ErrLocked) {
				return err
			}
		}
		if err := e.wait(ctx, s); err != nil {
			return err
		}
	}
}

func (e *entry) recoverOther(ctx context.Context, s scope) error {
	lock, err := e.st.TryLock(ctx, s.control(lockFile))
	if err == nil {
		err = cmp.Or(recoverScope(ctx, e.st, s, lock), release(ctx, lock))
	}
	if errors.Is(err, fs.ErrPermission) {
		// Another user's leftovers matter only if they hold a commit.
		if pending, loadErr := loadRecord(ctx, e.st, s); pending == nil && loadErr == nil {
			e.ignored = append(e.ignored, s)
			return nil
		}
	}
	return err
}

// wait pauses before the next look at the lock of s, or gives up.
func (e *entry) wait(ctx context.Context, s scope) error {
	url := e.url
	if s != e.scope {
		url = e.st.URL(s.dir())
	}
	limit := cmp.Or(e.opts.Wait, DefaultWait)
	if time.Since(e.started) >= limit {
		return diag.New("%w, and has not finished in %v", store.ErrLocked, limit).In(url).
			Try("nothing was changed, so run again when it has")
	}
	if e.waits == 0 {
		e.opts.note("waiting for another run that is writing to %s", url)
	}
	e.waits++
	return backoff().Wait(ctx, e.waits)
}

// backoff is between looks at what another run is doing.
func backoff() pause.Backoff {
	return pause.Backoff{First: 4 * time.Millisecond, Longest: 400 * time.Millisecond}
}

// cleanupContext outlives Ctrl-C, but not a server that has stopped answering.
func cleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
}

func release(ctx context.Context, lock store.Lock) error {
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	return lock.Release(ctx)
}
