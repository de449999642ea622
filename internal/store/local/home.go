package local

import (
	"os"
	"strings"
)

// ExpandHome replaces a leading ~/ with the user's home folder, if there is one. No
// shell does that in a pipeline, in a URL or after the = of a mount.
func ExpandHome(path string) string {
	if strings.HasPrefix(path, "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return home + path[1:]
		}
	}
	return path
}
