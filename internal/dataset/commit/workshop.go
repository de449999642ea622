package commit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"tarn/internal/store"
)

// workFolder is a control folder, in which another program writes files for a run to take.
const workFolder = "work"

// Workshop returns the key of a hidden folder that does not exist yet. It is removed when
// the transaction ends or, if this run dies, by the next.
func (tx *Tx) Workshop(ctx context.Context) (string, error) {
	tx.workshops++
	key := store.Join(tx.scope.control(workFolder), store.Digest(fmt.Sprint(tx.journal.run, tx.workshops)))
	return key, tx.journal.open(ctx)
}

// Take stages a file of the workshop under a name, as Create does. Where the store can move it, it is not read.
func (tx *Tx) Take(ctx context.Context, name string, file store.Object) error {
	w, err := tx.Create(ctx, name)
	if err != nil {
		return err
	}
	if taker, ok := w.(*stagedFile).w.(store.Taker); ok {
		return errors.Join(tx.staging.fail(taker.Take(file)), w.Close())
	}
	r, err := tx.st.Open(ctx, file, 0, -1)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, r)
	return errors.Join(tx.staging.fail(err), r.Close(), w.Close())
}

func removeWorkshops(ctx context.Context, st store.Store, s scope) error {
	key := s.control(workFolder)
	if disk, ok := st.(store.Disk); ok { // no listing shows empty folders
		return os.RemoveAll(disk.Path(key))
	}
	listing, err := st.List(ctx, key, store.Recursive)
	if err != nil {
		return err
	}
	return store.Each(ctx, listing.Objects, func(obj store.Object) error { return st.Delete(ctx, obj, s.dir()) })
}
