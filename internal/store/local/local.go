// Package local is the store on this machine's file system. A key is an
// absolute path without its first slash.
package local

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"tarn/internal/diag"
	"tarn/internal/store"
)

// Alias is how the user spelled one file or folder.
type Alias struct {
	Key  string
	Name string
}

// Store is the local file system.
type Store struct {
	alias       Alias
	openWriters atomic.Int32
}

// New returns a store whose messages spell keys at and below alias.Key as the
// user did. With the zero Alias they show absolute paths.
func New(alias Alias) *Store { return &Store{alias: alias} }

// Key returns the key of a clean, absolute path.
func Key(path string) string { return strings.TrimPrefix(path, "/") }

func pathOf(key string) string { return "/" + key }

// Path implements store.Disk.
func (s *Store) Path(key string) string { return pathOf(key) }

// URL implements store.Reader.
func (s *Store) URL(key string) string {
	if s.alias.Name == "" {
		return pathOf(key)
	}
	if key == s.alias.Key {
		return s.alias.Name
	}
	if name, below := store.Rel(s.alias.Key, key); below {
		return strings.TrimSuffix(s.alias.Name, "/") + "/" + name
	}
	return pathOf(key)
}

// Stat implements store.Reader.
func (s *Store) Stat(_ context.Context, key string) (store.Object, error) {
	info, err := os.Stat(pathOf(key))
	switch {
	case isMissing(err) || err == nil && info.IsDir():
		return store.Object{}, s.fail("read", key, syscall.ENOENT)
	case err != nil:
		return store.Object{}, s.fail("read", key, err)
	case !info.Mode().IsRegular():
		return store.Object{}, s.notRegular(key)
	}
	return objectOf(key, info), nil
}

// Put implements store.Editor.
func (s *Store) Put(_ context.Context, key string, content []byte) error {
	file, _, err := create(pathOf(key), os.O_WRONLY|os.O_TRUNC, newFileMode)
	if err != nil {
		return s.fail("write", key, err)
	}
	_, err = file.Write(content)
	return s.fail("write", key, errors.Join(err, file.Close()))
}

// Delete implements store.Editor.
func (s *Store) Delete(_ context.Context, obj store.Object, root string) error {
	if obj.ETag != "" {
		if info, err := os.Stat(pathOf(obj.Key)); err == nil && etagOf(info) != obj.ETag {
			return nil
		}
	}
	if err := unlink(pathOf(obj.Key)); err != nil {
		return s.fail("remove", obj.Key, err)
	}
	prune(store.Dir(obj.Key), root)
	return nil
}

func objectOf(key string, info fs.FileInfo) store.Object {
	return store.Object{Key: key, Size: info.Size(), ETag: etagOf(info), Modified: info.ModTime().Unix()}
}

func etagOf(info fs.FileInfo) string {
	return strconv.FormatInt(info.Size(), 16) + "-" + strconv.FormatInt(info.ModTime().UnixNano(), 16)
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// fail words err, which may be nil, with the user's name for key in place of
// the path that the system was given.
func (s *Store) fail(verb, key string, err error) error {
	if err == nil {
		return nil
	}
	errno, ok := errors.AsType[syscall.Errno](err)
	if ok {
		err = errno
	}
	failure := diag.New("cannot %s: %w", verb, err).In(s.URL(key))
	switch {
	case errno == syscall.ENOSPC || errno == syscall.EDQUOT:
		return failure.Try("free some space, or write to another disk")
	case errno == syscall.ENOTDIR:
		return failure.Try("a file stands where the path needs a folder")
	case errors.Is(err, fs.ErrPermission):
		return failure.Try("check the permissions on it and on its folder")
	}
	return failure
}

func (s *Store) notRegular(key string) error {
	return diag.New("not a regular file").In(s.URL(key)).Try("for a pipe or a device, use - and redirect")
}
