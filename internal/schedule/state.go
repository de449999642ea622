package schedule

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"tarn/internal/diag"
	"tarn/internal/flock"
	"tarn/internal/store"
	"tarn/internal/store/local"
)

const stateVersion = 1

// state is what a pipeline keeps from one server to the next.
type state struct {
	Version int    `json:"version"`
	Name    string `json:"name"`

	Schedule  string    `json:"schedule,omitempty"` // with its zone
	Activated time.Time `json:"activated,omitzero"`
	Through   time.Time `json:"through,omitzero"` // every scheduled time up to this is queued, run or skipped

	Trigger string            `json:"trigger,omitempty"`
	Seen    map[string]string `json:"seen,omitempty"` // the version of each file that has had its run; never changed in place

	Current   *order    `json:"current,omitempty"`
	Queue     []order   `json:"queue,omitempty"`
	Succeeded time.Time `json:"succeeded,omitzero"` // when a run last did
}

// order is a run that is due.
type order struct {
	ID        string            `json:"id,omitempty"`
	Date      time.Time         `json:"date,omitzero"`      // zero for a run that a user asked for
	Activated time.Time         `json:"activated,omitzero"` // zero unless it is scheduled
	Params    map[string]string `json:"params,omitempty"`
}

// stateFile is a pipeline's state, and the lock that keeps other servers from it.
type stateFile struct {
	state
	path string
	lock *os.File
}

func openState(dir, name string) (*stateFile, error) {
	path := filepath.Join(dir, store.Digest(name))
	lock, err := os.OpenFile(path+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	f := &stateFile{state: state{Version: stateVersion, Name: name}, path: path + ".json", lock: lock}
	if err = flock.Exclusive(lock); errors.Is(err, flock.ErrHeld) {
		err = diag.New("another server has a pipeline of this name").Try("this one takes over when that stops")
	}
	if err == nil {
		err = f.read()
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return f, nil
}

func (f *stateFile) read() error {
	content, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	err = json.Unmarshal(content, &f.state)
	switch {
	case f.Version > stateVersion:
		return diag.New("this schedule was recorded by a later version of tarn").In(f.path).Try("upgrade tarn")
	case err != nil:
		return diag.New("the record of the schedule is damaged").In(f.path).Try("remove it, and backfill what was missed with tarn run --date")
	}
	return nil
}

// change takes effect only if it reaches the disk.
func (f *stateFile) change(edit func(*state)) error {
	next := f.state
	next.Queue = slices.Clone(next.Queue)
	edit(&next)
	content, err := json.Marshal(next)
	if err == nil {
		err = renameio.WriteFile(f.path, content, 0o600, renameio.WithTempDir(filepath.Dir(f.path)))
	}
	if err == nil {
		err = local.FlushPath(filepath.Dir(f.path)) // or a power cut could undo the renaming
	}
	if err != nil {
		return diag.New("cannot record the schedule: %w", err)
	}
	f.state = next
	return nil
}
