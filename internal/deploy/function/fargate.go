package function

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"

	"tarn/internal/diag"
	"tarn/internal/scratch"
	"tarn/internal/store/mount"
	"tarn/internal/task"
)

// Once does the one step of a Fargate task. The image has only tarn, so the pipeline's files come from the package.
func (h Handler) Once(ctx context.Context, stores *mount.Resolver, variables map[string]string) error {
	request := Request{Version: Version, Step: variables[StepVariable]}
	if err := json.Unmarshal([]byte(variables[RunVariable]), &request.Run); err != nil {
		return diag.Usage("this command is for the function and the task that tarn deploy makes")
	}
	root, err := scratch.New("package")
	if err != nil {
		return err
	}
	defer root.Remove()
	h.Root = root.Path()
	if err := unpackFiles(ctx, stores, variables[PackageVariable], h.Root); err != nil {
		return err
	}
	_, err = h.Handle(ctx, request)
	return err
}

func unpackFiles(ctx context.Context, stores *mount.Resolver, from, root string) error {
	content, err := task.ReadFile(ctx, stores, from, largestPackage)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return diag.New("%w", err).In(from)
	}
	files, err := fs.Sub(archive, filesFolder)
	if err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(root, filesFolder), files)
}
