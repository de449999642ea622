package local

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"tarn/internal/flock"
	"tarn/internal/store"
)

// TryLock implements store.Locker with flock, which ends with its process.
func (s *Store) TryLock(ctx context.Context, key string) (store.Lock, error) {
	for ctx.Err() == nil {
		file, made, err := create(pathOf(key), os.O_RDWR, newFileMode)
		if errors.Is(err, fs.ErrPermission) {
			// Another user's lock file can still be locked.
			if readOnly, openErr := os.Open(pathOf(key)); openErr == nil {
				file, err = readOnly, nil
			}
		}
		if err != nil {
			return nil, s.fail("write", store.Dir(key), err)
		}
		l := &lock{store: s, key: key, file: file, made: made}
		if err = flock.Exclusive(file); errors.Is(err, flock.ErrHeld) {
			err = store.ErrLocked
		} else if err == nil {
			err = l.Check(ctx)
		}
		if err == nil {
			return l, nil
		}
		_ = file.Close()
		// A lock on a file that its last holder has just removed is worthless.
		if !errors.Is(err, store.ErrLockLost) {
			return nil, s.fail("lock", store.Dir(key), err)
		}
	}
	return nil, ctx.Err()
}

// LockState implements store.Locker.
func (s *Store) LockState(_ context.Context, key string) (store.LockState, error) {
	file, err := os.Open(pathOf(key))
	if isMissing(err) {
		return store.Free, nil
	}
	if err != nil {
		return store.Free, s.fail("read", key, err)
	}
	defer func() { _ = file.Close() }()
	if err = flock.Shared(file); errors.Is(err, flock.ErrHeld) {
		return store.Held, nil
	}
	return store.Abandoned, s.fail("read", key, err)
}

type lock struct {
	store *Store
	key   string
	file  *os.File
	made  []string
}

func (l *lock) Check(context.Context) error {
	held, err := l.file.Stat()
	if err != nil {
		return err
	}
	present, err := os.Stat(pathOf(l.key))
	if isMissing(err) || err == nil && !os.SameFile(held, present) {
		return store.ErrLockLost
	}
	return l.store.fail("read", l.key, err)
}

func (l *lock) Release(ctx context.Context) error {
	err := l.Check(ctx)
	if err == nil {
		err = l.store.fail("remove", l.key, unlink(pathOf(l.key)))
	} else if errors.Is(err, store.ErrLockLost) {
		err = nil
	}
	_ = l.file.Close() // nothing was written
	removeFolders(l.made)
	return err
}
