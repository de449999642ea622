// Package hdfs is the store on Hadoop's file system. A key is an absolute path without its first slash.
package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"

	hadoop "github.com/colinmarc/hdfs/v2"
	"golang.org/x/sync/singleflight"

	"tarn/internal/store"
)

// Store is one name node's files, or one name service's.
type Store struct {
	config    *Config
	authority string // as the user spelled it
	addresses []string

	dialling   singleflight.Group
	connection atomic.Pointer[connection]
}

// New returns the store for a URL's authority. It connects when it is first used.
func New(config *Config, authority string) (*Store, error) {
	addresses, err := config.NameNodes(authority)
	return &Store{config: config, authority: authority, addresses: addresses}, err
}

// Volume is the same for all spellings of one file system.
func (s *Store) Volume() string { return fmt.Sprint("hdfs:", s.addresses) }

func pathOf(key string) string { return "/" + key }

// URL implements store.Reader.
func (s *Store) URL(key string) string { return "hdfs://" + s.authority + pathOf(key) }

// do runs some calls on the connection, and words their failure.
func (s *Store) do(ctx context.Context, verb, key string, calls func(*connection) error) error {
	c, err := s.connect(ctx)
	if err == nil {
		err = calls(c)
	}
	return s.fail(verb, key, err)
}

func statusOf(info fs.FileInfo) *hadoop.FileStatus { return info.Sys().(*hadoop.FileStatus) }

// objectOf tells versions apart by the file's number, which is new for each that is made and outlasts a rename.
func objectOf(key string, info fs.FileInfo) store.Object {
	etag := fmt.Sprintf("%x-%x-%x", statusOf(info).GetFileId(), info.Size(), info.ModTime().UnixMilli())
	return store.Object{Key: key, Size: info.Size(), ETag: etag, Modified: info.ModTime().Unix()}
}

// stat describes a file or a folder. The name node reports a path through a file as forbidden, and here it is missing.
func (c *connection) stat(key string) (fs.FileInfo, error) {
	info, err := c.Stat(pathOf(key))
	if errors.Is(err, fs.ErrPermission) && key != "" {
		if parent, parentErr := c.stat(store.Dir(key)); isMissing(parentErr) || parentErr == nil && !parent.IsDir() {
			return nil, fs.ErrNotExist
		}
	}
	return info, err
}

func (c *connection) object(key string) (store.Object, error) {
	info, err := c.stat(key)
	if err != nil {
		return store.Object{}, err
	}
	if info.IsDir() {
		return store.Object{}, fs.ErrNotExist
	}
	return objectOf(key, info), nil
}

// Stat implements store.Reader.
func (s *Store) Stat(ctx context.Context, key string) (obj store.Object, err error) {
	err = s.do(ctx, "read", key, func(c *connection) error {
		obj, err = c.object(key)
		return err
	})
	return obj, err
}

// List implements store.Reader.
func (s *Store) List(ctx context.Context, dir string, depth store.Depth) (found store.Listing, err error) {
	err = s.do(ctx, "list", dir, func(c *connection) error {
		info, err := c.stat(dir)
		if isMissing(err) || err == nil && !info.IsDir() {
			return nil
		} else if err != nil {
			return err
		}
		return c.list(ctx, dir, depth, &found)
	})
	slices.SortFunc(found.Objects, store.CompareKeys)
	slices.Sort(found.Folders)
	return found, err
}

func (c *connection) list(ctx context.Context, dir string, depth store.Depth, found *store.Listing) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := c.ReadDir(pathOf(dir))
	if err != nil && !isMissing(err) {
		return err
	}
	for _, entry := range entries {
		switch key := store.Join(dir, entry.Name()); {
		case !entry.IsDir():
			found.Objects = append(found.Objects, objectOf(key, entry))
		case depth == store.OneLevel:
			found.Folders = append(found.Folders, key)
		default:
			// The private folders of other users' jobs, such as .hive-staging, hold no data.
			hidden := entry.Name()[0] == '.' || entry.Name()[0] == '_'
			if err := c.list(ctx, key, depth, found); err != nil && (!hidden || !errors.Is(err, fs.ErrPermission)) {
				return err
			}
		}
	}
	return nil
}

// Put implements store.Editor.
func (s *Store) Put(ctx context.Context, key string, content []byte) error {
	return s.do(ctx, "write", key, func(c *connection) error {
		if err := c.remove(store.Object{Key: key}); err != nil {
			return err
		}
		return c.writeNew(ctx, key, content, s.config.umask)
	})
}

// Delete implements store.Editor.
func (s *Store) Delete(ctx context.Context, obj store.Object, root string) error {
	return s.do(ctx, "remove", obj.Key, func(c *connection) error {
		err := c.remove(obj)
		if err == nil {
			c.prune(store.Dir(obj.Key), root)
		}
		return err
	})
}

// remove removes a file, if it is there in that version or none is named.
func (c *connection) remove(obj store.Object) error {
	now, err := c.object(obj.Key)
	if err == nil && (obj.ETag == "" || obj.ETag == now.ETag) {
		err = c.Remove(pathOf(obj.Key))
	}
	if isMissing(err) {
		return nil
	}
	return err
}

// prune removes dir and its parents while they are empty and below root.
func (c *connection) prune(dir, root string) {
	for ; dir != root; dir = store.Dir(dir) {
		if _, below := store.Rel(root, dir); !below {
			return
		}
		info, err := c.stat(dir)
		if err == nil && (!info.IsDir() || statusOf(info).GetChildrenNum() > 0) {
			return
		} else if err == nil {
			err = c.Remove(pathOf(dir)) // which fails if it has been filled since
		}
		if err != nil && !isMissing(err) {
			return
		}
	}
}
