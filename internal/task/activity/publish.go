package activity

import (
	"context"
	"errors"
	"io"
	"strings"

	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format/codec"
	"tarn/internal/task/activity/spec"
)

// existing says what becomes of the other files of a folder that is written.
type existing int

const (
	keepOthers existing = iota
	removeOthers
	refuseOthers
)

// upload is a file to be written, from the bytes of others.
type upload struct {
	name  string
	parts []dataset.File
}

// publish writes files all at once. Each replaces its namesake, so a second try adds nothing.
func (a attempt) publish(ctx context.Context, to *spec.Files, uploads []upload, others existing) error {
	resolve, url := a.env.Locations.File, to.URL
	if !to.IsFile {
		resolve, url = a.env.Locations.Destination, strings.TrimSuffix(url, "/")+"/"
	}
	destination, err := resolve(ctx, url)
	if err != nil {
		return err
	}
	change, err := destination.Begin(ctx, dataset.BeginOptions{Note: a.Log})
	if err != nil {
		return err
	}
	defer change.Abort()
	names := map[string]bool{}
	for _, u := range uploads {
		names[u.name] = true
	}
	var remove []dataset.File
	for _, f := range change.Data() {
		if others != keepOthers && !to.IsFile && !names[f.Name] {
			remove = append(remove, f)
		}
	}
	if others == refuseOthers && remove != nil {
		return diag.Usage("the folder already holds data").In(to.URL).Try("choose a new one")
	}
	for _, u := range uploads {
		out, err := change.Create(ctx, u.name)
		if err != nil {
			return err
		}
		if err := errors.Join(concatenate(ctx, u.parts, out), out.Close()); err != nil {
			return err
		}
	}
	if err := change.Commit(ctx, remove, nil); err != nil {
		return err
	}
	var bytes int64
	for _, written := range change.Written() {
		bytes += written.Bytes
	}
	a.Count(0, bytes)
	a.Log("wrote " + diag.Count(len(uploads), "file") + " to " + to.URL)
	return nil
}

// concatenate ends each text file's last line before the next begins. Compressed files simply follow each other.
func concatenate(ctx context.Context, parts []dataset.File, out io.Writer) error {
	for i, f := range parts {
		edges := &edgeWriter{out: out}
		if err := f.CopyTo(ctx, edges); err != nil {
			return err
		}
		_, compression := dataset.Extension(f.Name)
		if i+1 < len(parts) && f.Size > 0 && edges.last != '\n' && compression == codec.None && edges.first != gzipMagic {
			if _, err := io.WriteString(out, "\n"); err != nil {
				return err
			}
		}
	}
	return nil
}

const gzipMagic = 0x1f

// edgeWriter notes the first and the last byte that pass.
type edgeWriter struct {
	out         io.Writer
	first, last byte
	started     bool
}

func (w *edgeWriter) Write(b []byte) (int, error) {
	if len(b) > 0 {
		if w.last = b[len(b)-1]; !w.started {
			w.first, w.started = b[0], true
		}
	}
	return w.out.Write(b)
}

// publishJoined makes the files of a local folder one file of a node, named for the task unless the node names it.
func (a attempt) publishJoined(ctx context.Context, folder string, to *spec.Files, extension string, others existing) error {
	parts, err := a.list(ctx, &spec.Files{URL: folder})
	if err != nil {
		return err
	}
	if to.Gzip {
		extension += ".gz"
	}
	return a.publish(ctx, to, []upload{{"part-" + a.Token + extension, parts}}, others)
}

func eachAsItIs(files []dataset.File) (uploads []upload) {
	for _, f := range files {
		uploads = append(uploads, upload{f.Name, []dataset.File{f}})
	}
	return uploads
}
