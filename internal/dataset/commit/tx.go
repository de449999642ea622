package commit

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"tarn/internal/diag"
	"tarn/internal/store"
)

var errEnded = errors.New("the transaction has ended")

// Tx is a change to one destination, whose lock it holds. Create and the
// writers it returns may be used concurrently; Discard and Commit may not.
type Tx struct {
	ctx      context.Context // Begin's, without its cancellation
	st       store.Store
	scope    scope
	url      string
	opts     Options
	lock     store.Lock
	existing []store.Object
	state    state
	journal  *journal
	staging  *staging
	ended    atomic.Bool

	workshops int
}

func newTx(ctx context.Context, st store.Store, s scope, lock store.Lock, url string, opts Options) *Tx {
	tx := &Tx{ctx: context.WithoutCancel(ctx), st: st, scope: s, url: url, opts: opts, lock: lock}
	tx.journal = &journal{st: st, scope: s, lock: lock, run: strings.ToLower(rand.Text()), index: map[string]int{}}
	tx.staging = newStaging(tx.ctx)
	return tx
}

// Existing returns the destination's files as List would, when Begin returned.
func (tx *Tx) Existing() []store.Object { return slices.Clone(tx.existing) }

// Bookmark returns the value that was last committed under name, or nil.
func (tx *Tx) Bookmark(name string) json.RawMessage { return tx.state.Bookmarks[name] }

// Done reports whether a change with this token has been committed here.
func (tx *Tx) Done(token string) bool { return slices.Contains(tx.state.Tokens, token) }

// Create stages a file under a name relative to the destination's folder. It
// replaces an existing file of that name at the commit. ctx governs the writer
// until it is closed.
//
// The writer does not buffer for a local file. Its Close returns before the
// content is stored, so that many files are finished at once; a failure then
// comes from a later Create or from Commit.
func (tx *Tx) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	if tx.ended.Load() {
		return nil, errEnded
	}
	if !tx.scope.holdsData(name) {
		return nil, diag.New("cannot hold a file named %s", diag.Quote(name)).In(tx.url)
	}
	return tx.stage(ctx, name, tx.journal.expect(name))
}

// Expect says that a file of this name will be created, so that one page of the journal can name many.
func (tx *Tx) Expect(name string) { tx.journal.expect(name) }

func (tx *Tx) stage(ctx context.Context, name string, announce func(context.Context) error) (*stagedFile, error) {
	return tx.staging.add(ctx, name, func(ctx context.Context) (store.Writer, error) {
		return tx.st.Stage(ctx, tx.scope.prefix+name, store.StageOptions{
			Tag:       tx.journal.run,
			Root:      tx.scope.dir(),
			WillFlush: tx.opts.Bookmarked || len(tx.existing) > 0,
			Announce:  announce,
			Lock:      tx.lock,
		})
	})
}

// Discard drops all that is staged, open or closed, and keeps the lock. The
// same names may be created again.
func (tx *Tx) Discard(ctx context.Context) error {
	if err := tx.staging.abort(ctx); err != nil {
		return err
	}
	tx.staging = newStaging(tx.ctx)
	return nil
}

// Abort drops all that is staged and lets go of the lock, even after Begin's
// context is cancelled. What it cannot remove, the next run does. After Commit
// it does nothing, so it can be deferred.
func (tx *Tx) Abort() {
	if !tx.ended.Swap(true) {
		tx.rollBack()
	}
}

func (tx *Tx) rollBack() {
	tx.end(func(ctx context.Context) error {
		if err := tx.staging.abort(ctx); err != nil {
			return err
		}
		return tx.clear(ctx, nil)
	})
}

// clear removes the journal and, if there is one, the record. Once the lock is
// lost their names belong to the successor.
func (tx *Tx) clear(ctx context.Context, done *record) error {
	if done == nil && len(tx.journal.pages) == 0 {
		return nil
	}
	if err := tx.lock.Check(ctx); errors.Is(err, store.ErrLockLost) {
		return nil
	} else if err != nil {
		return err
	}
	if tx.workshops > 0 {
		if err := removeWorkshops(ctx, tx.st, tx.scope); err != nil {
			return err
		}
	}
	if done != nil {
		if err := done.remove(ctx, tx.st); err != nil {
			return err
		}
	}
	return removeJournal(ctx, tx.st, tx.scope, tx.journal.pages)
}

// end tidies up, if tidy is set, and lets go of the lock. A failure there does
// not change how the transaction came out.
func (tx *Tx) end(tidy func(context.Context) error) {
	ctx, cancel := cleanupContext(tx.ctx)
	defer cancel()
	var err error
	if tidy != nil {
		err = tidy(ctx)
	}
	tx.staging.cancel()
	if releaseErr := release(ctx, tx.lock); err == nil {
		err = releaseErr
	}
	if err != nil {
		tx.opts.note("left some hidden files at %s for the next run to clear up: %v", tx.url, err)
	}
}
