package task

import (
	"context"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/store"
	"tarn/internal/store/mount"
)

// File is one that was found below a folder.
type File struct {
	store.Object
	Name string // from that folder
}

// FilesBelow lists all of a folder's files, data or not, but for those of tarn's own commits.
func FilesBelow(ctx context.Context, folder mount.Location) (files []File, _ error) {
	listing, err := folder.Store.List(ctx, folder.Key, store.Recursive)
	for _, found := range listing.Objects {
		if name, _ := store.Rel(folder.Key, found.Key); !strings.Contains("/"+name, "/"+store.ControlPrefix) {
			files = append(files, File{found, name})
		}
	}
	return files, err
}

// LargestScript bounds a script or a manifest, which is read whole.
const LargestScript = 16 << 20

// ReadFile reads the whole of a file, unless it has more than so many bytes.
func ReadFile(ctx context.Context, stores *mount.Resolver, url string, most int64) ([]byte, error) {
	place, err := stores.Resolve(ctx, url)
	if err != nil {
		return nil, err
	}
	found, err := place.Store.Stat(ctx, place.Key)
	if err != nil {
		return nil, err
	}
	if found.Size > most {
		return nil, diag.Usage("it is longer than the limit of %s", diag.Size(most)).In(url)
	}
	return store.ReadAll(ctx, place.Store, found)
}
