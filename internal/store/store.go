// Package store is what tarn needs from a place that keeps files. The comments
// on its interfaces are the specification, and storetest checks them.
//
// A key is a name whose folders are separated by "/". It is never cleaned or
// escaped. A folder's key has no slash added at its end, and the top is "".
// Every method is safe for concurrent use. A missing object is reported as
// fs.ErrNotExist and a missing permission as fs.ErrPermission, for errors.Is.
package store

import (
	"context"
	"errors"
	"io"
)

var (
	// ErrChanged means that an object is no longer the version asked for.
	ErrChanged = errors.New("changed or was removed while it was being read")
	// ErrGone means that a staged file was discarded and not published.
	ErrGone = errors.New("its staged copy is gone")
	// ErrLocked means that a live run holds the lock.
	ErrLocked = errors.New("another run is writing there")
	// ErrLockLost means that a lock has passed out of its holder's hands.
	ErrLockLost = errors.New("this run lost its lock")
)

// Object is one version of a file.
type Object struct {
	Key  string
	Size int64
	ETag string // opaque; changes when the content does
	// Modified is when it was last written, in seconds since 1970. On S3 that alone changes if the same content is sent again.
	Modified int64
}

// Depth says how far below a folder a listing goes.
type Depth int

// The depths of a listing.
const (
	Recursive Depth = iota
	OneLevel
)

// Listing is what lies below a folder, sorted by the bytes of the keys.
type Listing struct {
	Objects []Object
	Folders []string // with OneLevel only
}

// Store is a local file system or a bucket.
type Store interface {
	Reader
	Editor
	Stager
	Locker
}

// Reader finds and reads objects.
type Reader interface {
	// URL spells a key as the user would, for messages.
	URL(key string) string

	// Stat describes the object at key. A folder is not an object.
	Stat(ctx context.Context, key string) (Object, error)

	// List gives what lies below dir, hidden names included: nothing, if dir
	// is missing. "trips" does not hold "trips_2030". Markers that only stand
	// for folders are not objects. A listing is not taken at one instant.
	List(ctx context.Context, dir string, depth Depth) (Listing, error)

	// Open reads length bytes from offset, or up to the object's end if that
	// comes first or length is negative. If obj is no longer that version,
	// Open or a Read fails with ErrChanged, at the latest the Read that would
	// deliver the last byte.
	Open(ctx context.Context, obj Object, offset, length int64) (io.ReadCloser, error)
}

// Disk is a store whose files other programs on this machine can open.
type Disk interface {
	Path(key string) string
}

// Editor changes objects at once.
type Editor interface {
	// Put writes a small object. It need not be atomic or durable.
	Put(ctx context.Context, key string, content []byte) error

	// Delete removes obj, and the folders below root that this leaves empty.
	// It succeeds if obj is missing. If obj has an ETag, another version is
	// left alone, where the store is able to tell.
	Delete(ctx context.Context, obj Object, root string) error
}

// Stager writes files that appear later, whole and at once.
type Stager interface {
	// Stage starts a file for key, and leaves what is there as it is. ctx
	// governs the Writer until Finish returns.
	Stage(ctx context.Context, key string, opts StageOptions) (Writer, error)

	// Publish puts a finished file at its key in one step. Any process may
	// call it, any number of times. It fails with ErrGone if the file is
	// neither staged nor at its key. After other errors it may have happened.
	Publish(ctx context.Context, file Staged) error

	// Sweep discards what the run with this tag staged for key, and the folders
	// below root that this leaves empty. It may discard what others staged for
	// that very key, so the caller must hold the lock.
	Sweep(ctx context.Context, key, tag, root string) error

	// Flush makes these files outlast a power failure as they now stand:
	// staged, published or, given by Key alone, deleted.
	Flush(ctx context.Context, files []Staged) error
}

// StageOptions describes the run that stages a file.
type StageOptions struct {
	Tag       string // unique to the run; letters and digits
	Root      string // Abort removes the folders below this one that it leaves empty
	WillFlush bool   // Flush is likely, so write-back should start early

	// Announce, if set, is called once before anything is stored, on any
	// goroutine. Its error fails the file.
	Announce func(context.Context) error
	// Lock, if set, is what entitles the writer to sweep its key.
	Lock Lock
}

// Writer takes the content of a staged file, from one goroutine at a time.
type Writer interface {
	io.Writer

	// Finish ends the content. It fails if any Write did. Either way the
	// Writer holds no descriptor or buffer afterwards.
	Finish() (Staged, error)

	// Abort discards the file, finished or not, unless it has been published.
	Abort(ctx context.Context) error
}

// Taker is a Writer that can get its content from an object of its own store, without reading it.
type Taker interface {
	// Take stands in place of all Writes. The object may be gone afterwards.
	Take(obj Object) error
}

// Staged is a finished file that waits to be published.
type Staged struct {
	Key     string
	Tag     string
	Receipt string // the store's own note of where the content waits
}

// Locker keeps runs apart. A lock is an object, which exists while it is held.
type Locker interface {
	// TryLock takes the lock at key unless it is Held: then it fails with
	// ErrLocked.
	TryLock(ctx context.Context, key string) (Lock, error)

	// LockState looks at the lock at key, and writes nothing.
	LockState(ctx context.Context, key string) (LockState, error)
}

// LockState says whether a lock is in use.
type LockState int

// The states of a lock.
const (
	Free      LockState = iota
	Held                // by a run that is taken to be alive
	Abandoned           // by a run that died or stalled
)

// Lock is a lock that was taken.
type Lock interface {
	// Check fails with ErrLockLost if the lock is no longer the caller's.
	Check(ctx context.Context) error

	// Release removes the lock and the empty folders that were made for it.
	// It leaves a successor's lock alone.
	Release(ctx context.Context) error
}
