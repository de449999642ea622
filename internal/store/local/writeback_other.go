//go:build !linux

package local

import "os"

// startWriteBack leaves it all to Flush: only Linux takes the hint.
func startWriteBack(*os.File, int64, int64) {}

func reserve(*os.File, int64, int64) (tried bool) { return false }
