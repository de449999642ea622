// Package scratch makes the folders and files that last only as long as some work does.
//
// A process holds a flock on each of its folders, which ends when the process does. So
// whoever next makes one can tell the folders of killed runs, and removes them.
package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"tarn/internal/diag"
	"tarn/internal/flock"
)

// prefix marks the folders that may be swept, among all that others keep in the temporary folder.
const prefix = "tarn-scratch-"

// Dir is a private folder.
type Dir struct{ locked *os.File }

// New makes one in the temporary folder. The purpose is only a part of its name.
func New(purpose string) (*Dir, error) {
	d, err := NewIn(os.TempDir(), prefix, purpose+"-")
	return d, explain(err)
}

// File returns a file that has no name, so that not even a killed run leaves it behind.
func File() (*os.File, error) {
	file, err := os.CreateTemp("", "tarn-*")
	if err == nil {
		err = os.Remove(file.Name())
	}
	return file, explain(err)
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	return diag.New("%w", err).Try("set TMPDIR to a folder with room")
}

// NewIn makes one in a parent, in which all folders whose names have the prefix are of this package.
func NewIn(parent, prefix, name string) (*Dir, error) {
	sweep(parent, prefix)
	for {
		path, err := os.MkdirTemp(parent, prefix+name)
		if err != nil {
			return nil, err
		}
		// Until it is locked, a sweep may take it for a dead one.
		d, err := lock(path)
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, flock.ErrHeld) {
			return d, err
		}
	}
}

func lock(path string) (*Dir, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err = flock.Exclusive(file); err == nil {
		_, err = os.Stat(path) // its last holder may have removed it
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Dir{file}, nil
}

// sweep passes over what it cannot remove, such as the folders of other users.
func sweep(parent, prefix string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if dead, err := lock(filepath.Join(parent, entry.Name())); err == nil {
			dead.Remove()
		}
	}
}

// Path is where the folder is.
func (d *Dir) Path() string { return d.locked.Name() }

// Remove removes the folder, if d is not nil. What it cannot, a later sweep will.
func (d *Dir) Remove() {
	if d != nil {
		_ = os.RemoveAll(d.Path())
		_ = d.locked.Close()
	}
}
