package aws

import (
	"context"
	"io"

	"tarn/internal/store"
	"tarn/internal/store/mount"
	"tarn/internal/task"
)

func (c *call) locate(ctx context.Context, url string) (mount.Location, error) {
	if err := known(url); err != nil {
		return mount.Location{}, err
	}
	return c.env.Locations.Stores.Resolve(ctx, url)
}

func (c *call) readScript(ctx context.Context, url string) ([]byte, error) {
	if err := known(url); err != nil {
		return nil, err
	}
	return task.ReadFile(ctx, c.env.Locations.Stores, url, task.LargestScript)
}

func copyFile(ctx context.Context, from store.Store, source store.Object, to store.Store, key string) error {
	reader, err := from.Open(ctx, source, 0, -1)
	if err != nil {
		return err
	}
	defer func() { _ = reader.Close() }()
	return store.WriteWhole(ctx, to, key, func(w io.Writer) error { _, err := io.Copy(w, reader); return err })
}
