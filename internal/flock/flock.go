// Package flock locks open files, without waiting. A lock ends when its file is closed or its process dies.
package flock

import (
	"errors"
	"os"
	"syscall"
)

// ErrHeld says that the file is locked through another opening of it.
var ErrHeld = errors.New("the file is locked")

// Exclusive takes the only lock on a file.
func Exclusive(file *os.File) error { return try(file, syscall.LOCK_EX) }

// Shared takes a lock that only an exclusive one excludes, and so tells whether anyone has that.
func Shared(file *os.File) error { return try(file, syscall.LOCK_SH) }

func try(file *os.File, kind int) error {
	err := syscall.Flock(int(file.Fd()), kind|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrHeld
	}
	return err
}
