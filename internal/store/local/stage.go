package local

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"tarn/internal/diag"
	"tarn/internal/store"
)

const (
	// Writers beyond this many open their file anew for each write, so that
	// thousands of them fit under the limit on open files.
	maxOpenWriters = 128
	writeBackBytes = 4 << 20
	reserveBytes   = 4 << 20 // at a time, once a file is that large
)

// stagedPaths returns the file that key stands for and the hidden file that
// waits to replace it. They are siblings, so that one rename always does it.
func stagedPaths(key, tag string) (target, temp string) {
	target = FollowLinks(pathOf(key))
	return target, filepath.Join(filepath.Dir(target), store.Base(store.StagedKey(key, tag)))
}

// Stage implements store.Stager.
func (s *Store) Stage(ctx context.Context, key string, opts store.StageOptions) (store.Writer, error) {
	target, temp := stagedPaths(key, opts.Tag)
	w := &writer{ctx: ctx, store: s, key: key, opts: opts, temp: temp}
	mode := fs.FileMode(newFileMode)
	switch old, err := os.Stat(target); {
	case isMissing(err):
	case err != nil:
		return nil, s.fail("write", key, err)
	case old.IsDir():
		return nil, diag.New("cannot write a file where a folder is").In(s.URL(key)).Try("end the name with / to write into the folder, or choose another")
	case !old.Mode().IsRegular():
		return nil, s.notRegular(key)
	default:
		w.replaced, mode = old, 0o600 // private until it takes the old file's permissions
	}
	if opts.Announce != nil {
		if err := opts.Announce(ctx); err != nil {
			return nil, err
		}
	}
	file, _, err := create(temp, os.O_WRONLY|os.O_EXCL, mode)
	if err != nil {
		return nil, s.fail("write", key, err)
	}
	w.file = file
	s.openWriters.Add(1)
	w.shareDescriptors()
	return w, nil
}

type writer struct {
	ctx      context.Context
	store    *Store
	key      string
	opts     store.StageOptions
	temp     string
	replaced fs.FileInfo // nil if the name is new

	file                        *os.File // nil while the descriptor is given up
	size, writtenBack, reserved int64
	err                         error
}

func (w *writer) Write(p []byte) (int, error) {
	if !w.resume() {
		return 0, w.err
	}
	if end := w.size + int64(len(p)); end > max(w.reserved, reserveBytes) && reserve(w.file, w.size, end+reserveBytes-w.size) {
		w.reserved = end + reserveBytes
	}
	n, err := w.file.Write(p)
	w.note(err)
	w.size += int64(n)
	if w.opts.WillFlush && w.size-w.writtenBack >= writeBackBytes {
		w.writeBack()
	}
	w.shareDescriptors()
	return n, w.err
}

// Take implements store.Taker.
func (w *writer) Take(obj store.Object) error {
	if w.suspend(); w.err == nil {
		w.note(os.Rename(pathOf(obj.Key), w.temp))
		w.size = obj.Size
	}
	return w.err
}

func (w *writer) Finish() (store.Staged, error) {
	if w.resume() {
		if w.reserved > w.size {
			w.note(w.file.Truncate(w.size)) // gives back what is left
		}
		w.inherit()
		if w.opts.WillFlush {
			w.writeBack()
		}
	}
	w.suspend()
	if w.err != nil {
		return store.Staged{}, w.err
	}
	// The kernel's own stamp moves only every few milliseconds, which would
	// give two versions of one size the same ETag. Not every mount allows this.
	_ = os.Chtimes(w.temp, time.Time{}, time.Now())
	info, err := os.Stat(w.temp)
	if err != nil {
		return store.Staged{}, w.store.fail("write", w.key, err)
	}
	w.err = fs.ErrClosed
	return store.Staged{Key: w.key, Tag: w.opts.Tag, Receipt: etagOf(info)}, nil
}

func (w *writer) Abort(ctx context.Context) error {
	w.suspend()
	w.err = fs.ErrClosed
	return w.store.Sweep(ctx, w.key, w.opts.Tag, w.opts.Root)
}

// inherit gives the file the owner and permissions of the one it replaces, as
// far as the user and the file system allow.
func (w *writer) inherit() {
	if w.replaced == nil {
		return
	}
	if stat, ok := w.replaced.Sys().(*syscall.Stat_t); ok && w.file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = w.file.Chown(-1, int(stat.Gid))
	}
	_ = w.file.Chmod(w.replaced.Mode().Perm())
}

func (w *writer) writeBack() {
	startWriteBack(w.file, w.writtenBack, w.size-w.writtenBack)
	w.writtenBack = w.size
}

// resume reports whether the file is open and all is well.
func (w *writer) resume() bool {
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	if w.err == nil && w.file == nil {
		file, err := os.OpenFile(w.temp, os.O_WRONLY|os.O_APPEND|syscall.O_NOFOLLOW, 0)
		if w.note(err); err == nil {
			w.file = file
			w.store.openWriters.Add(1)
		}
	}
	return w.err == nil
}

func (w *writer) suspend() {
	if w.file != nil {
		w.note(w.file.Close())
		w.file = nil
		w.store.openWriters.Add(-1)
	}
}

func (w *writer) shareDescriptors() {
	if w.store.openWriters.Load() > maxOpenWriters {
		w.suspend()
	}
}

func (w *writer) note(err error) {
	if w.err == nil {
		w.err = w.store.fail("write", w.key, err)
	}
}

// Publish implements store.Stager.
func (s *Store) Publish(_ context.Context, file store.Staged) error {
	target, temp := stagedPaths(file.Key, file.Tag)
	if err := syscall.Rename(temp, target); !isMissing(err) {
		return s.fail("publish", file.Key, err)
	}
	info, err := os.Stat(target)
	if isMissing(err) || err == nil && etagOf(info) != file.Receipt {
		err = store.ErrGone
	}
	return s.fail("publish", file.Key, err)
}

// Sweep implements store.Stager.
func (s *Store) Sweep(_ context.Context, key, tag, root string) error {
	_, temp := stagedPaths(key, tag)
	if err := unlink(temp); err != nil && !errors.Is(err, syscall.ENAMETOOLONG) {
		return s.fail("discard the staged copy", key, err)
	}
	prune(store.Dir(key), root)
	return nil
}
