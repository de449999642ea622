package hdfs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	hadoop "github.com/colinmarc/hdfs/v2"

	"tarn/internal/diag"
	"tarn/internal/pause"
	"tarn/internal/store"
)

// create makes a file that must not exist, and the folders that it lacks.
func (c *connection) create(key string, umask fs.FileMode) (file *hadoop.FileWriter, err error) {
	// Another run may prune a folder between its making and its use.
	const attempts = 20
	for range attempts {
		if file, err = c.CreateFile(pathOf(key), c.replication, c.blockSize, 0o666&^umask); !isMissing(err) {
			break
		}
		if err := c.MkdirAll(pathOf(store.Dir(key)), 0o777&^umask); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, err
	}
	// The client would write blocks that no reader of such a file understands.
	info, err := c.Stat(pathOf(key))
	if err == nil && statusOf(info).GetEcPolicy() != nil {
		err = errErasureCoded
	}
	if err != nil {
		_ = c.Remove(pathOf(key))
	}
	return file, err
}

// timed bounds a call that waits for the data nodes. Between calls, a file may be idle for any time.
func timed(file *hadoop.FileWriter, call func() error) error {
	_ = file.SetDeadline(time.Now().Add(replyTimeout)) // a connection that is broken fails the call
	defer func() { _ = file.SetDeadline(time.Time{}) }()
	return call()
}

func write(file *hadoop.FileWriter, content []byte) error {
	for piece := range slices.Chunk(content, 1<<20) {
		if err := timed(file, func() error { _, err := file.Write(piece); return err }); err != nil {
			return err
		}
	}
	return nil
}

// complete closes a file, and waits until the name node has heard of its last block.
func complete(ctx context.Context, file *hadoop.FileWriter) error {
	backoff := pause.Backoff{First: 2 * time.Millisecond, Longest: time.Second}
	for tries, start := 1, time.Now(); ; tries++ {
		if err := timed(file, file.Close); !hadoop.IsErrReplicating(err) || time.Since(start) > replyTimeout {
			return err
		}
		if err := backoff.Wait(ctx, tries); err != nil {
			return err
		}
	}
}

// writeNew makes a small file that must not exist. After a failure it leaves none of its own.
func (c *connection) writeNew(ctx context.Context, key string, content []byte, umask fs.FileMode) error {
	file, err := c.create(key, umask)
	if err != nil {
		return err
	}
	if err = cmp.Or(write(file, content), complete(ctx, file)); err != nil {
		_ = c.Remove(pathOf(key))
	}
	return err
}

// Stage implements store.Stager.
func (s *Store) Stage(ctx context.Context, key string, opts store.StageOptions) (store.Writer, error) {
	w := &writer{ctx: ctx, store: s, key: key, opts: opts}
	err := s.do(ctx, "write", key, func(c *connection) error {
		if strings.Contains(key, ":") {
			return diag.New("HDFS allows no colon in a name")
		}
		if old, err := c.stat(key); err == nil && old.IsDir() {
			return diag.New("a folder is there").Try("end the name with / to write into the folder, or choose another")
		}
		w.connection = c
		return nil
	})
	if err == nil && opts.Announce != nil {
		err = opts.Announce(ctx)
	}
	if err != nil {
		return nil, err
	}
	if w.file, err = w.connection.create(store.StagedKey(key, opts.Tag), s.config.umask); err != nil {
		return nil, s.fail("write", key, err)
	}
	return w, nil
}

type writer struct {
	ctx        context.Context
	store      *Store
	connection *connection
	key        string
	opts       store.StageOptions

	file *hadoop.FileWriter // nil once it is closed
	err  error
}

func (w *writer) Write(p []byte) (int, error) {
	if w.err = cmp.Or(w.err, w.ctx.Err()); w.err == nil {
		w.err = w.store.fail("write", w.key, write(w.file, p))
	}
	if w.err != nil {
		return 0, w.err
	}
	return len(p), nil
}

// Take implements store.Taker: the object takes the place of the empty staged file.
func (w *writer) Take(obj store.Object) error {
	if w.err == nil {
		w.err = w.store.fail("write", w.key, complete(w.ctx, w.file))
	}
	if w.err == nil {
		w.file = nil
		w.err = w.store.fail("write", w.key, w.connection.Rename(pathOf(obj.Key), pathOf(store.StagedKey(w.key, w.opts.Tag))))
	}
	return w.err
}

func (w *writer) Finish() (store.Staged, error) {
	err := w.err
	if err == nil && w.file != nil && w.opts.WillFlush {
		err = w.store.fail("write", w.key, timed(w.file, w.file.Sync))
	}
	if err == nil && w.file != nil {
		err = w.store.fail("write", w.key, complete(w.ctx, w.file))
	}
	if err != nil {
		w.abandon()
		return store.Staged{}, err
	}
	w.file, w.err = nil, fs.ErrClosed
	staged, err := w.connection.object(store.StagedKey(w.key, w.opts.Tag))
	return store.Staged{Key: w.key, Tag: w.opts.Tag, Receipt: staged.ETag}, w.store.fail("write", w.key, err)
}

// abandon ends the connections to the data nodes, if there are any.
func (w *writer) abandon() {
	if w.file != nil {
		_ = w.file.Abandon()
	}
	w.file, w.err = nil, fs.ErrClosed
}

func (w *writer) Abort(ctx context.Context) error {
	w.abandon()
	return w.store.Sweep(ctx, w.key, w.opts.Tag, w.opts.Root)
}

// Publish implements store.Stager.
func (s *Store) Publish(ctx context.Context, file store.Staged) error {
	return s.do(ctx, "publish", file.Key, func(c *connection) error {
		if err := c.Rename(pathOf(store.StagedKey(file.Key, file.Tag)), pathOf(file.Key)); !isMissing(err) {
			return err
		}
		now, err := c.object(file.Key)
		if errors.Is(err, fs.ErrNotExist) || err == nil && now.ETag != file.Receipt {
			return store.ErrGone
		}
		return err
	})
}

// Sweep implements store.Stager.
func (s *Store) Sweep(ctx context.Context, key, tag, root string) error {
	return s.Delete(ctx, store.Object{Key: store.StagedKey(key, tag)}, root)
}

// Flush implements store.Stager. Finish has had the blocks synced, and the name node logs each change before it answers.
func (s *Store) Flush(context.Context, []store.Staged) error { return nil }
