package native

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"tarn/internal/diag"
	"tarn/internal/gluescript"
	"tarn/internal/task"
)

// modules finds what a script imports, among single files, zip archives and folders.
type modules struct {
	env      task.Env
	extra    []string
	archives map[string]*zip.Reader
}

func (m *modules) find(ctx context.Context, name string) (string, []byte, error) {
	stem := strings.ReplaceAll(name, ".", "/")
	for _, place := range m.extra {
		for _, file := range []string{stem + ".py", stem + "/__init__.py"} {
			if found, text, err := m.read(ctx, place, file); !errors.Is(err, fs.ErrNotExist) {
				return found, text, err
			}
		}
	}
	return "", nil, nil
}

func (m *modules) read(ctx context.Context, place, file string) (found string, text []byte, err error) {
	found = strings.TrimPrefix(place+"/"+file, "./")
	switch path.Ext(place) {
	case ".py":
		if found = place; path.Base(place) != file {
			return "", nil, fs.ErrNotExist
		}
	case ".zip":
		text, err = m.unzip(ctx, place, file)
		return found, text, err
	}
	text, err = readSource(ctx, m.env, found)
	return found, text, err
}

func (m *modules) unzip(ctx context.Context, archive, name string) ([]byte, error) {
	if m.archives[archive] == nil {
		content, err := readSource(ctx, m.env, archive)
		if err != nil {
			return nil, err
		}
		if m.archives[archive], err = zip.NewReader(bytes.NewReader(content), int64(len(content))); err != nil {
			return nil, diag.Usage("%w", err).In(archive)
		}
	}
	file, err := m.archives[archive].Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, gluescript.MaxSource+1))
}

func readSource(ctx context.Context, env task.Env, file string) (_ []byte, err error) {
	if !strings.Contains(file, "://") {
		if file, err = filepath.Abs(file); err != nil {
			return nil, err
		}
	}
	return task.ReadFile(ctx, env.Locations.Stores, file, gluescript.MaxSource)
}
