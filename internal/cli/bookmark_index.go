package cli

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tarn/internal/location"
	"tarn/internal/store"
)

// bookmarkUse is a file in tarn's home that says where a bookmark is kept. It is only
// a pointer, so one that is lost or damaged costs no more than a --to.
type bookmarkUse struct {
	Version     int    `json:"version"`
	Name        string `json:"name"`
	Destination string `json:"destination"`
}

func (s *settings) rememberBookmark(locations *location.Resolver, name, to string) {
	use := bookmarkUse{1, name, to}
	if _, _, isTable := locations.DatabaseTable(to); !isTable && !strings.HasPrefix(to, "catalog:") {
		use.Destination, _ = locations.Stores.Absolute(to) // the copy has resolved it
	}
	dir, err := s.inHome("bookmarks")
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if text := jsonValue(use); err == nil {
		err = os.WriteFile(filepath.Join(dir, store.Digest(text)+".json"), []byte(text), 0o600)
	}
	if err != nil {
		s.note("tarn bookmarks will need --to for this bookmark: " + err.Error())
	}
}

// bookmarked returns the given destination, or else those that are known to keep a bookmark of this name, or of any.
func (s *settings) bookmarked(to, name string) (destinations []string, _ error) {
	if to != "" {
		return []string{to}, nil
	}
	dir, err := s.inHome("bookmarks")
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		var use bookmarkUse
		if text, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil && json.Unmarshal(text, &use) == nil && (name == "" || name == use.Name) {
			destinations = append(destinations, use.Destination)
		}
	}
	slices.Sort(destinations)
	return slices.Compact(destinations), nil
}
