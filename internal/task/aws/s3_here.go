package aws

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"tarn/internal/awsapi"
	"tarn/internal/diag"
	"tarn/internal/store"
	"tarn/internal/store/mount"
	"tarn/internal/task"
)

// A folder keeps only an object's content. Its headers and tags are dropped, and what would change the answer is refused.

func (c *call) locateObject(ctx context.Context, in object) (mount.Location, error) {
	for _, name := range []string{"VersionId", "Range", "PartNumber", "IfMatch", "IfNoneMatch", "IfModifiedSince", "IfUnmodifiedSince"} {
		if in[name] != nil {
			return mount.Location{}, diag.Usage("%s is not supported on a mounted bucket", name)
		}
	}
	if text(in, "Key") == "" {
		return mount.Location{}, diag.Usage("%s needs a Key", lowerFirst(c.action))
	}
	return c.locate(ctx, objectURL(in))
}

func (c *call) findObject(ctx context.Context, in object) (mount.Location, store.Object, error) {
	place, err := c.locateObject(ctx, in)
	if err != nil {
		return place, store.Object{}, err
	}
	found, err := place.Store.Stat(ctx, place.Key)
	if errors.Is(err, fs.ErrNotExist) {
		err = &awsapi.Error{Service: c.Name, Code: "NoSuchKey", Message: "The specified key does not exist: " + objectURL(in), Status: http.StatusNotFound}
	}
	return place, found, err
}

// versionOf tells one version of a file from another.
func versionOf(found store.Object) object {
	return object{"ETag": strconv.Quote(strings.Trim(found.ETag, `"`)), "LastModified": time.Unix(found.Modified, 0).UTC().Format(time.RFC3339)}
}

func headOf(found store.Object) object {
	return merged(versionOf(found), object{"AcceptRanges": "bytes", "ContentLength": found.Size, "Metadata": object{}})
}

func headObjectHere(ctx context.Context, c *call, in object) (object, error) {
	_, found, err := c.findObject(ctx, in)
	return headOf(found), err
}

func getObjectHere(ctx context.Context, c *call, in object) (object, error) {
	place, found, err := c.findObject(ctx, in)
	if err != nil {
		return nil, err
	}
	reader, err := place.Store.Open(ctx, found, 0, -1)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }()
	body, err := readBody(reader)
	return merged(headOf(found), object{"Body": body}), err
}

func putObjectHere(ctx context.Context, c *call, in object) (object, error) {
	place, err := c.locateObject(ctx, in)
	if err != nil || strings.HasSuffix(text(in, "Key"), "/") { // only the mark of a folder
		return object{}, err
	}
	body := bodyOf(in)
	if err := known(body); err != nil {
		return nil, err
	}
	if err := store.WriteWhole(ctx, place.Store, place.Key, func(w io.Writer) error { _, err := io.WriteString(w, body); return err }); err != nil {
		return nil, err
	}
	found, err := place.Store.Stat(ctx, place.Key)
	return pick(versionOf(found), "ETag"), err
}

func sourceURL(copySource string) string {
	if decoded, err := url.PathUnescape(copySource); err == nil {
		copySource = decoded
	}
	return "s3://" + strings.TrimPrefix(copySource, "/")
}

func copyObjectHere(ctx context.Context, c *call, in object) (object, error) {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(sourceURL(text(in, "CopySource")), "s3://"), "/")
	from, source, err := c.findObject(ctx, object{"Bucket": bucket, "Key": key})
	if err != nil {
		return nil, err
	}
	to, err := c.locateObject(ctx, in)
	if err != nil {
		return nil, err
	}
	if err := copyFile(ctx, from.Store, source, to.Store, to.Key); err != nil {
		return nil, err
	}
	found, err := to.Store.Stat(ctx, to.Key)
	return object{"CopyObjectResult": versionOf(found)}, err
}

func deleteObjectHere(ctx context.Context, c *call, in object) (object, error) {
	place, found, err := c.findObject(ctx, in)
	if _, missing := errors.AsType[*awsapi.Error](err); missing {
		return object{}, nil
	} else if err != nil {
		return nil, err
	}
	return object{}, place.Store.Delete(ctx, found, store.Dir(place.Key))
}

func deleteObjectsHere(ctx context.Context, c *call, in object) (object, error) {
	for _, item := range list(in, "Delete", "Objects") {
		item, _ := item.(object)
		if _, err := deleteObjectHere(ctx, c, merged(item, pick(in, "Bucket"))); err != nil {
			return nil, err
		}
	}
	return object{"Deleted": list(in, "Delete", "Objects")}, nil
}

func listObjectsHere(ctx context.Context, c *call, in object) (object, error) {
	prefix, delimiter, limit := text(in, "Prefix"), text(in, "Delimiter"), pageSize(in, "MaxKeys")
	dir := prefix[:strings.LastIndexByte(prefix, '/')+1]
	folder, err := c.locate(ctx, "s3://"+text(in, "Bucket")+"/"+dir)
	if err != nil {
		return nil, err
	}
	files, err := task.FilesBelow(ctx, folder)
	if err != nil {
		return nil, err
	}
	reply := merged(pick(in, "Delimiter", "StartAfter", "ContinuationToken"), object{"Name": in["Bucket"], "Prefix": prefix, "MaxKeys": limit, "IsTruncated": false})
	last, count := cmp.Or(text(in, "ContinuationToken"), text(in, "StartAfter")), 0
	for _, f := range files {
		rest, matches := strings.CutPrefix(dir+f.Name, prefix)
		before, _, grouped := strings.Cut(rest, delimiter)
		if grouped = grouped && delimiter != ""; grouped {
			rest = before + delimiter
		}
		if !matches || prefix+rest <= last {
			continue
		}
		if count == limit {
			reply["IsTruncated"], reply["NextContinuationToken"] = true, last
			break
		}
		if last, count = prefix+rest, count+1; grouped {
			reply["CommonPrefixes"] = append(list(reply, "CommonPrefixes"), object{"Prefix": last})
		} else {
			reply["Contents"] = append(list(reply, "Contents"), merged(versionOf(f.Object), object{"Key": last, "Size": f.Size, "StorageClass": "STANDARD"}))
		}
	}
	reply["KeyCount"] = count
	return reply, nil
}
