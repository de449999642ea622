package frame

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"tarn/internal/diag"
)

// Once does something that has no token of its own, unless an earlier try of the script has finished it.
func (s *Session) Once(what string, do func() error) error {
	_, err := remembered(s, what, func() (bool, error) { return true, do() })
	return err
}

// Recall is Once for something that has an answer, which a later try of the script gets again.
func (s *Session) Recall(what string, ask func() (json.RawMessage, error)) (json.RawMessage, error) {
	return remembered(s, what, ask)
}

const memoryVersion = 1

// memory is what one try of a script leaves for the next.
type memory[T any] struct {
	Version int `json:"version"`
	Value   T   `json:"value"`
}

// remembered returns what find gave in an earlier try of the script, or else calls it.
func remembered[T any](s *Session, what string, find func() (T, error)) (T, error) {
	token := s.nextToken(what)
	if token == "" {
		return find()
	}
	var m memory[T]
	path := filepath.Join(s.env.Scratch, token+".json")
	if text, err := os.ReadFile(path); err == nil && (json.Unmarshal(text, &m) != nil || m.Version != memoryVersion) {
		return m.Value, diag.New("this version of tarn cannot read what an earlier try left").In(path)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return m.Value, err
	}
	found, err := find()
	if err != nil {
		return found, err
	}
	text, err := json.Marshal(memory[T]{memoryVersion, found})
	return found, errors.Join(err, os.MkdirAll(s.env.Scratch, 0o700), os.WriteFile(path+".new", text, 0o600), os.Rename(path+".new", path))
}
