package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"sync"

	"tarn/internal/dataset/commit"
	"tarn/internal/diag"
	"tarn/internal/store"
)

// Destination is a folder of parts, one file, or a pipe.
type Destination struct {
	Store  store.Store
	Key    string
	IsFile bool
	Pipe   io.Writer // if set, the rest is not
}

func (d Destination) String() string {
	if d.Pipe != nil {
		return "standard output"
	}
	return d.Store.URL(d.Key)
}

// dir is the folder that the names of the destination's files are relative to.
func (d Destination) dir() string {
	if d.IsFile {
		return store.Dir(d.Key)
	}
	return d.Key
}

// transaction is what a Change needs of a commit.Tx.
type transaction interface {
	Existing() []store.Object
	Bookmark(name string) json.RawMessage
	Expect(name string)
	Create(ctx context.Context, name string) (io.WriteCloser, error)
	Discard(ctx context.Context) error
	Commit(ctx context.Context, change commit.Change) error
	Abort()
}

// Change is a change to a Destination that is under way. Nothing of it shows until
// Commit, unless the destination is a pipe.
type Change struct {
	Destination
	tx       transaction
	token    string
	existing []File // hidden ones too
	data     []File

	mu      sync.Mutex
	written []*Written
}

// Written is a file that a Change adds.
type Written struct {
	Name, URL string
	Bytes     int64
}

// BeginOptions say how a Change begins.
type BeginOptions struct {
	DryRun     bool // take no lock and store nothing
	Bookmarked bool
	// Token, if set, is stored with the commit. If it is there already, Begin fails with ErrDone.
	Token  string
	Note   func(text string)
	Beside *Change // of the same run, which is not waited for
}

// ErrDone says that a change has been made before.
var ErrDone = errors.New("an earlier try has made this change")

// Begin takes the destination's lock. The caller must end the Change with Commit or Abort.
func (d Destination) Begin(ctx context.Context, options BeginOptions) (*Change, error) {
	c := &Change{Destination: d, token: options.Token}
	begin, commitOptions := commit.Begin, commit.Options{Note: options.Note, Bookmarked: options.Bookmarked}
	if d.IsFile {
		begin = commit.BeginFile
	}
	if options.Beside != nil {
		if tx, ok := options.Beside.tx.(*commit.Tx); ok {
			commitOptions.Beside = []*commit.Tx{tx}
		}
	}
	var err error
	switch {
	case d.Pipe != nil && options.DryRun:
		c.tx = &unrecorded{out: io.Discard}
	case d.Pipe != nil:
		c.tx = &unrecorded{out: d.Pipe}
	case options.DryRun:
		c.tx, err = d.preview(ctx)
	default:
		c.tx, err = begin(ctx, d.Store, d.Key, commitOptions)
	}
	if err != nil {
		return nil, err
	}
	if tx, ok := c.tx.(*commit.Tx); ok && c.token != "" && tx.Done(c.token) {
		c.Abort()
		return nil, ErrDone
	}
	c.existing = filesOf(d.Store, d.dir(), c.tx.Existing())
	if c.data = c.existing; !d.IsFile {
		if c.data, err = dataFiles(c.existing); err != nil {
			c.Abort()
			return nil, err
		}
	} else if len(c.data) > 0 && c.data[0].Size == 0 { // as mktemp leaves it
		c.data = nil
	}
	return c, nil
}

// Data returns the data files that the destination holds.
func (c *Change) Data() []File { return c.data }

// Bookmark returns the value last committed under a name, or nil.
func (c *Change) Bookmark(name string) json.RawMessage { return c.tx.Bookmark(name) }

// Create starts a file with this name below the folder. The name means nothing
// if the destination is not one. It is safe for concurrent use.
func (c *Change) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	file := c.record(name, 0)
	w, err := c.tx.Create(ctx, file.Name)
	if err != nil {
		return nil, err
	}
	return &countingWriter{w, file}, nil
}

func (c *Change) record(name string, size int64) *Written {
	file := &Written{Name: name, URL: c.String(), Bytes: size}
	if c.IsFile {
		file.Name = store.Base(c.Key)
	} else if c.Pipe == nil {
		file.URL = c.Store.URL(store.Join(c.Key, name))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.written = append(c.written, file)
	return file
}

type countingWriter struct {
	io.WriteCloser
	file *Written
}

func (w *countingWriter) Write(b []byte) (int, error) {
	n, err := w.WriteCloser.Write(b)
	w.file.Bytes += int64(n)
	return n, err
}

// Written returns the files created so far.
func (c *Change) Written() []*Written { return c.written }

// Discard drops the files created so far, and keeps the lock.
func (c *Change) Discard(ctx context.Context) error {
	c.written = nil
	return c.tx.Discard(ctx)
}

// Commit publishes the created files, removes others, and stores the bookmark if there is one.
func (c *Change) Commit(ctx context.Context, remove []File, bookmark *commit.Bookmark) error {
	change := commit.Change{Bookmark: bookmark, Token: c.token}
	for _, f := range remove {
		change.Remove = append(change.Remove, f.Object)
	}
	return c.tx.Commit(ctx, change)
}

// Repeatable says that making the change again would do no harm, so that its token need not be stored.
func (c *Change) Repeatable() { c.token = "" }

// Abort leaves the destination as it was. After Commit it does nothing.
func (c *Change) Abort() { c.tx.Abort() }

// unrecorded is the transaction of a pipe or a dry run: its files go to out.
type unrecorded struct {
	out       io.Writer
	existing  []store.Object
	bookmarks map[string]json.RawMessage
}

func (d Destination) preview(ctx context.Context) (_ *unrecorded, err error) {
	u := &unrecorded{out: io.Discard}
	if !d.IsFile {
		if u.existing, err = commit.List(ctx, d.Store, d.Key); err == nil {
			u.bookmarks, err = commit.Bookmarks(ctx, d.Store, d.Key)
		}
		return u, err
	}
	if object, err := commit.Stat(ctx, d.Store, d.Key); err == nil {
		u.existing = []store.Object{object}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	u.bookmarks, err = commit.FileBookmarks(ctx, d.Store, d.Key)
	return u, err
}

func (u *unrecorded) Existing() []store.Object                    { return u.existing }
func (u *unrecorded) Bookmark(name string) json.RawMessage        { return u.bookmarks[name] }
func (u *unrecorded) Commit(context.Context, commit.Change) error { return nil }
func (u *unrecorded) Expect(string)                               {}
func (u *unrecorded) Abort()                                      {}
func (u *unrecorded) Write(b []byte) (int, error)                 { return u.out.Write(b) }
func (u *unrecorded) Close() error                                { return nil }

func (u *unrecorded) Create(context.Context, string) (io.WriteCloser, error) { return u, nil }

func (u *unrecorded) Discard(context.Context) error {
	if u.out != io.Discard {
		return diag.New("what was written to a pipe cannot be taken back")
	}
	return nil
}
