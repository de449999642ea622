package local

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteBack sets the disk to work without waiting for it. It is only a
// hint: Flush reports what goes wrong.
func startWriteBack(file *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE)
}

// reserve sets blocks aside past a file's end, if it is on ext4, which otherwise spends a fifth
// of a write on doing so one by one. Other file systems gain nothing, or stop compressing.
func reserve(file *os.File, offset, length int64) (tried bool) {
	var system unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &system) != nil || system.Type != unix.EXT4_SUPER_MAGIC {
		return false
	}
	_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, length) // the write reports a full disk
	return true
}
