package task

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strings"

	"tarn/internal/store"
	"tarn/internal/store/mount"
	"tarn/internal/workflow"
)

// Objects serves the readers and writers of Map states, from S3 or a mount.
type Objects struct{ Stores *mount.Resolver }

func objectURL(bucket, key string) string { return "s3://" + bucket + "/" + key }

// Open reads an object.
func (o Objects) Open(ctx context.Context, bucket, key string) (io.ReadCloser, error) {
	place, err := o.Stores.Resolve(ctx, objectURL(bucket, key))
	if err != nil {
		return nil, err
	}
	object, err := place.Store.Stat(ctx, place.Key)
	if err != nil {
		return nil, err
	}
	return place.Store.Open(ctx, object, 0, -1)
}

// List takes a prefix as S3 does, so it need not end where a folder's name does.
func (o Objects) List(ctx context.Context, bucket, prefix string) (objects []workflow.Object, _ error) {
	folder := store.Dir(prefix)
	place, err := o.Stores.Resolve(ctx, objectURL(bucket, folder))
	if err != nil {
		return nil, err
	}
	files, err := FilesBelow(ctx, place)
	for _, f := range files {
		if key := store.Join(folder, f.Name); strings.HasPrefix(key, prefix) {
			objects = append(objects, workflow.Object{Key: key, ETag: f.ETag, Size: f.Size, Modified: f.Modified})
		}
	}
	return objects, err
}

// Put writes an object.
func (o Objects) Put(ctx context.Context, bucket, key string, content []byte) error {
	place, err := o.Stores.Resolve(ctx, objectURL(bucket, key))
	if err != nil {
		return err
	}
	return place.Store.Put(ctx, place.Key, content)
}

func (o Objects) check(use workflow.Use) ([]Touch, error) {
	var given struct {
		Bucket, Key, Prefix string
		BucketPath          string `json:"Bucket.$"`
		KeyPath             string `json:"Key.$"`
		PrefixPath          string `json:"Prefix.$"`
	}
	if err := json.Unmarshal(use.Parameters, &given); err != nil {
		return nil, err
	}
	touch := Touch{Action: "read", What: objectURL(cmp.Or(given.Bucket, given.BucketPath), cmp.Or(given.Key, given.Prefix, given.KeyPath, given.PrefixPath))}
	if use.Field == "ResultWriter" {
		touch.Action = "write"
	}
	// Where only the run will know the place, a refusal now proves nothing, but says that a mount is in force.
	var err error
	touch.Real, err = o.Stores.IsRemote(objectURL(cmp.Or(given.Bucket, "any"), given.Key+given.Prefix))
	if err != nil && given.BucketPath+given.KeyPath+given.PrefixPath == "" {
		return nil, err
	}
	return []Touch{touch}, nil
}
