package copyjob

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/store"
)

// rawConcurrency says how many files are copied at once. Small ones mostly wait for a
// round trip, while a large one is already moved in parallel parts.
func rawConcurrency(files []dataset.File, toPipe bool) int {
	const largeBytes, largeAtOnce = 2 << 20, 6
	switch {
	case toPipe:
		return 1
	case slices.ContainsFunc(files, func(f dataset.File) bool { return f.Size > largeBytes }):
		return largeAtOnce
	}
	return store.Concurrency
}

// copyBytes copies the files as they are, under their names.
func (j *job) copyBytes(ctx context.Context, to *fileSink) error {
	if err := j.checkRawDestination(to); err != nil {
		return err
	}
	if j.done != nil {
		rows, err := j.checkCounts(ctx)
		if err != nil {
			return err
		}
		j.summary.RowsRead, j.summary.RowsWritten = rows, rows
	}
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(rawConcurrency(j.from.Files, to.Pipe != nil))
	for _, f := range j.env.Progress.Track("copying", j.from.Files) {
		group.Go(func() error {
			if stopped.Err() != nil {
				return context.Cause(stopped)
			}
			out, err := to.Create(ctx, f.Name)
			if err != nil {
				return err
			}
			return errors.Join(f.CopyTo(stopped, out), out.Close())
		})
	}
	return group.Wait()
}

func (j *job) checkRawDestination(to *fileSink) error {
	files, existing := j.from.Files, to.Data()
	switch {
	case to.IsFile && len(files) > 1:
		return diag.Usage("--raw cannot copy %d files to one", len(files)).In(j.To).Try("end the destination with / to make it a folder")
	case to.IsFile && j.mode == dataset.Append && len(existing) > 0:
		return diag.New("--raw cannot append to a file").In(j.To).Try("copy into a folder, or leave out --raw")
	case j.from.IsPipe && !to.IsFile && to.Pipe == nil:
		return diag.Usage("a pipe has no name to give a file in a folder").In(j.To).Try("name the file, with its extension")
	case to.IsFile:
		return nil
	}
	names := map[string]bool{}
	var extensions []string
	for _, f := range files {
		if names[f.Name] = true; !slices.Contains(extensions, extensionOf(f)) {
			extensions = append(extensions, extensionOf(f))
		}
	}
	for _, f := range existing {
		if j.mode == dataset.Append && names[f.Name] {
			return diag.New("the file exists").In(f.URL).Try("--mode append only adds files; to replace this one alone, name it as the destination with --mode overwrite")
		}
		// With no format to go by, the dataset is the files that are named and placed like the new ones.
		if j.mode.Overwrites() && !names[f.Name] && (!slices.Contains(extensions, extensionOf(f)) || !dataset.InTable(f.Name)) {
			return to.Foreign(f, "the files being copied")
		}
	}
	return nil
}

func extensionOf(f dataset.File) string {
	extension, _ := dataset.Extension(f.Name)
	return extension
}
