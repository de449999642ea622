package activity

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/task"
	"tarn/internal/task/activity/spec"
)

// list returns a node's files, of which a folder may have none. Its URL is never a glob.
func (a attempt) list(ctx context.Context, node *spec.Files) ([]dataset.File, error) {
	if node.IsManifest {
		return a.listManifest(ctx, node.URL)
	}
	place, err := a.env.Locations.Stores.Resolve(ctx, node.URL)
	if err != nil {
		return nil, err
	}
	files, _, err := dataset.Find(ctx, place.Store, place.Key)
	if err == nil && len(files) == 0 && node.IsFile {
		err = diag.New("%w", fs.ErrNotExist).In(node.URL)
	}
	return files, err
}

func (a attempt) listManifest(ctx context.Context, url string) (all []dataset.File, _ error) {
	text, err := a.read(ctx, url)
	if err != nil {
		return nil, err
	}
	var manifest struct {
		Entries []struct {
			URL       string
			Mandatory bool
		}
	}
	if err := json.Unmarshal([]byte(text), &manifest); err != nil {
		return nil, diag.New("the file is not a manifest: %w", err).In(url)
	}
	for _, entry := range manifest.Entries {
		files, err := a.list(ctx, &spec.Files{URL: entry.URL, IsFile: true})
		if errors.Is(err, fs.ErrNotExist) && !entry.Mandatory {
			a.Log(entry.URL + " is missing, and not mandatory")
		} else if err != nil {
			return nil, err
		}
		all = append(all, files...)
	}
	return flattened(all), nil
}

// flattened renames files so that they lie side by side, in their order.
func flattened(files []dataset.File) []dataset.File {
	for i := range files {
		files[i].Name = fmt.Sprintf("%06d-%s", i, path.Base(files[i].Name))
	}
	return files
}

func (a attempt) read(ctx context.Context, url string) (string, error) {
	text, err := task.ReadFile(ctx, a.env.Locations.Stores, url, task.LargestScript)
	return string(text), err
}

func (a attempt) script(ctx context.Context, script spec.Script) (string, error) {
	if script.URI == "" {
		return script.Text, requireRevealed(script.Text)
	}
	return a.read(ctx, script.URI)
}

// download makes a local folder hold just these files.
func download(ctx context.Context, files []dataset.File, folder string) error {
	if err := errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o700)); err != nil {
		return err
	}
	for _, f := range files {
		if !filepath.IsLocal(f.Name) {
			return diag.New("the name leads out of its folder").In(f.URL)
		}
		name := filepath.Join(folder, f.Name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700) // it may be a script
		if err != nil {
			return err
		}
		if err := errors.Join(f.CopyTo(ctx, out), out.Close()); err != nil {
			return err
		}
	}
	return nil
}

// listAll is list with the files that are not data, such as _SUCCESS, but without tarn's own.
func (a attempt) listAll(ctx context.Context, node *spec.Files) (files []dataset.File, _ error) {
	if node.IsFile || node.IsManifest {
		return a.list(ctx, node)
	}
	place, err := a.env.Locations.Stores.Resolve(ctx, node.URL)
	if err != nil {
		return nil, err
	}
	if files, err = dataset.List(ctx, place.Store, place.Key); err != nil {
		return nil, err
	}
	all, err := task.FilesBelow(ctx, place)
	for _, f := range all {
		if dataset.IsData(f.Name) {
			continue
		}
		files = append(files, dataset.File{
			Object: f.Object, URL: place.Store.URL(f.Key), Name: f.Name,
			Open: func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
				return place.Store.Open(ctx, f.Object, offset, length)
			},
		})
	}
	return files, err
}
