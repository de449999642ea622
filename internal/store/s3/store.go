package s3

import (
	"bytes"
	"context"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"tarn/internal/store"
)

// Store is one bucket.
type Store struct {
	client *Client
	scheme string
	bucket string
}

// URL implements store.Reader.
func (s *Store) URL(key string) string {
	return strings.TrimSuffix(s.scheme+"://"+s.bucket+"/"+key, "/")
}

// Stat implements store.Reader.
func (s *Store) Stat(ctx context.Context, key string) (store.Object, error) {
	missing := s.fail(reading, key, fs.ErrNotExist)
	if key == "" {
		return store.Object{}, missing
	}
	head, err := s.head(ctx, key)
	if status := statusOf(err); status == http.StatusForbidden || status == http.StatusBadRequest {
		// The reply has no body to give the reason, and a policy that allows
		// listing only below a prefix answers so for a missing key.
		first, listErr := s.firstKey(ctx, key)
		if listErr == nil && first != key {
			return store.Object{}, missing
		}
		if listErr == nil { // it may have arrived between the two
			head, err = s.head(ctx, key)
		} else if codeOf(listErr) != "AccessDenied" {
			err = listErr
		}
	}
	if err != nil {
		return store.Object{}, s.fail(reading, key, err)
	}
	obj := store.Object{Key: key, Size: aws.ToInt64(head.ContentLength), ETag: unquote(head.ETag), Modified: aws.ToTime(head.LastModified).Unix()}
	if obj.Size == 0 {
		if below, _ := s.firstKey(ctx, key+"/"); below != "" || isMarkerName(key) {
			return store.Object{}, missing
		}
	}
	return obj, nil
}

func (s *Store) head(ctx context.Context, key string) (*sdk.HeadObjectOutput, error) {
	return call(ctx, s, func(in option) (*sdk.HeadObjectOutput, error) {
		return s.client.api.HeadObject(ctx, &sdk.HeadObjectInput{Bucket: &s.bucket, Key: &key}, in)
	})
}

// firstKey returns the first key that starts with prefix, or "".
func (s *Store) firstKey(ctx context.Context, prefix string) (string, error) {
	page, err := s.listPage(ctx, sdk.ListObjectsV2Input{Prefix: &prefix, MaxKeys: aws.Int32(1)})
	if err != nil || len(page.Contents) == 0 {
		return "", err
	}
	return decodeKey(page.Contents[0].Key, page.EncodingType), nil
}

func (s *Store) listPage(ctx context.Context, input sdk.ListObjectsV2Input) (*sdk.ListObjectsV2Output, error) {
	// XML cannot carry every character that a key can.
	input.Bucket, input.EncodingType = &s.bucket, types.EncodingTypeUrl
	return call(ctx, s, func(in option) (*sdk.ListObjectsV2Output, error) {
		return s.client.api.ListObjectsV2(ctx, &input, in)
	})
}

// List implements store.Reader.
func (s *Store) List(ctx context.Context, dir string, depth store.Depth) (store.Listing, error) {
	input := sdk.ListObjectsV2Input{Prefix: aws.String(store.Prefix(dir))}
	if depth == store.OneLevel {
		input.Delimiter = aws.String("/")
	}
	var found store.Listing
	for more := true; more; {
		page, err := s.listPage(ctx, input)
		if err != nil {
			return store.Listing{}, s.fail(listing, dir, err)
		}
		for _, item := range page.Contents {
			key := decodeKey(item.Key, page.EncodingType)
			found.Objects = append(found.Objects, store.Object{Key: key, Size: aws.ToInt64(item.Size), ETag: unquote(item.ETag), Modified: aws.ToTime(item.LastModified).Unix()})
		}
		for _, folder := range page.CommonPrefixes {
			found.Folders = append(found.Folders, strings.TrimSuffix(decodeKey(folder.Prefix, page.EncodingType), "/"))
		}
		more, input.ContinuationToken = aws.ToBool(page.IsTruncated), page.NextContinuationToken
	}
	slices.SortFunc(found.Objects, store.CompareKeys)
	slices.Sort(found.Folders)
	found.Folders = slices.Compact(found.Folders)
	found.Objects = withoutMarkers(found)
	return found, nil
}

// withoutMarkers drops the empty objects that consoles and Hadoop leave to
// stand for folders.
func withoutMarkers(found store.Listing) []store.Object {
	isFolder := func(key string) bool {
		_, listed := slices.BinarySearch(found.Folders, key)
		next, _ := slices.BinarySearchFunc(found.Objects, store.Object{Key: key + "/"}, store.CompareKeys)
		return listed || next < len(found.Objects) && strings.HasPrefix(found.Objects[next].Key, key+"/")
	}
	return slices.DeleteFunc(slices.Clone(found.Objects), func(obj store.Object) bool {
		return obj.Size == 0 && (isMarkerName(obj.Key) || isFolder(obj.Key))
	})
}

func isMarkerName(key string) bool {
	return strings.HasSuffix(key, "/") || strings.HasSuffix(key, "_$folder$")
}

// decodeKey undoes the encoding of a listing, if the server applied it.
func decodeKey(key *string, encoding types.EncodingType) string {
	if decoded, err := url.QueryUnescape(aws.ToString(key)); err == nil && encoding == types.EncodingTypeUrl {
		return decoded
	}
	return aws.ToString(key)
}

func unquote(etag *string) string { return strings.Trim(aws.ToString(etag), `"`) }

// ifMatch returns the condition for an ETag, or none for "".
func ifMatch(etag string) *string {
	if etag == "" {
		return nil
	}
	return aws.String(`"` + etag + `"`)
}

// Put implements store.Editor.
func (s *Store) Put(ctx context.Context, key string, content []byte) error {
	return s.fail(writing, key, s.put(ctx, sdk.PutObjectInput{Key: &key}, content))
}

func (s *Store) put(ctx context.Context, input sdk.PutObjectInput, content []byte) error {
	input.Bucket, input.ChecksumCRC32 = &s.bucket, aws.String(encodeCRC(updateCRC(0, content)))
	_, err := call(ctx, s, func(in option) (*sdk.PutObjectOutput, error) {
		input.Body = bytes.NewReader(content)
		return s.client.api.PutObject(ctx, &input, in)
	})
	return err
}

// Delete implements store.Editor. S3 has no folders to remove.
func (s *Store) Delete(ctx context.Context, obj store.Object, _ string) error {
	_, err := call(ctx, s, func(in option) (*sdk.DeleteObjectOutput, error) {
		return s.client.api.DeleteObject(ctx, &sdk.DeleteObjectInput{Bucket: &s.bucket, Key: &obj.Key, IfMatch: ifMatch(obj.ETag)}, in)
	})
	switch status := statusOf(err); {
	case isMissing(err) || status == http.StatusPreconditionFailed:
		return nil
	case status == http.StatusNotImplemented && obj.ETag != "":
		return s.Delete(ctx, store.Object{Key: obj.Key}, "")
	}
	return s.fail(removing, obj.Key, err)
}

// Flush implements store.Stager. What S3 has acknowledged is durable already.
func (s *Store) Flush(context.Context, []store.Staged) error { return nil }
