// Package mount turns a location's text into a store and a key, serving
// mounted URLs from local folders.
package mount

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tarn/internal/diag"
	"tarn/internal/store"
	"tarn/internal/store/hdfs"
	"tarn/internal/store/local"
	"tarn/internal/store/s3"
)

// Options says how locations are resolved.
type Options struct {
	Mounts   []string // each as --mount takes it: s3://bucket/prefix=./folder
	AllowAWS bool     // reach unmounted buckets although there are mounts
	// Variables are the process's, which tell where Hadoop's configuration is.
	Variables map[string]string
}

// Resolver resolves locations. It is safe for concurrent use.
type Resolver struct {
	mounts    []mountPoint // longest prefix first
	allowAWS  bool
	variables map[string]string
	dir       string // what relative paths are relative to, if not the working folder
	offline   bool   // S3 locations get no store
	*connection
}

type connection struct {
	mu       sync.Mutex
	client   *s3.Client             // made for the first s3:// URL
	keys     *s3.Keys               // in place of those that the SDK finds
	clusters map[string]*hdfs.Store // by authority
}

type mountPoint struct {
	prefix string // as scheme://bucket/key, with no slash at the end
	folder string
}

// New checks the mounts and returns a Resolver. It reads no AWS settings.
func New(opts Options) (*Resolver, error) {
	r := &Resolver{allowAWS: opts.AllowAWS, variables: opts.Variables, connection: &connection{clusters: map[string]*hdfs.Store{}}}
	for _, text := range opts.Mounts {
		point, err := parseMount(text)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(r.mounts, func(m mountPoint) bool { return m.prefix == point.prefix && m != point }) {
			return nil, diag.Usage("%s is mounted on two folders", point.prefix).Try("keep one --mount for it")
		}
		r.mounts = append(r.mounts, point)
	}
	slices.SortFunc(r.mounts, func(a, b mountPoint) int { return len(b.prefix) - len(a.prefix) })
	return r, nil
}

// mountForm finds the "=" that ends the URL. Both sides may hold key=value
// folders, so one that is followed by "./", "../", "~/" or "/" is preferred.
var mountForm = regexp.MustCompile(`^(?:(.+?)=((?:\.{0,2}|~)/.*|\.{1,2})|(.+?)=(.+))$`)

func parseMount(text string) (mountPoint, error) {
	if match := mountForm.FindStringSubmatch(text); match != nil {
		if scheme, rest, ok := splitURL(match[1] + match[3]); ok {
			return mountPoint{prefix: strings.TrimSuffix(scheme+"://"+rest, "/"), folder: local.ExpandHome(match[2] + match[4])}, nil
		}
	}
	return mountPoint{}, diag.Usage("--mount %s is not URL=FOLDER", diag.Quote(text)).
		Try("write it like --mount s3://bucket=./lake")
}

var urlForm = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)

// splitURL decodes nothing: "%", "+", "?" and "#" are plain text in a key.
func splitURL(text string) (scheme, rest string, ok bool) {
	if !urlForm.MatchString(text) {
		return "", "", false
	}
	scheme, rest, _ = strings.Cut(text, "://")
	if scheme = strings.ToLower(scheme); scheme == "s3a" || scheme == "s3n" {
		scheme = "s3"
	}
	return scheme, rest, true
}

// In returns a Resolver of paths that are relative to a folder.
func (r *Resolver) In(dir string) *Resolver {
	in := *r
	in.dir = r.Path(dir)
	return &in
}

// WithKeys returns a Resolver that signs its requests to S3 with the given keys.
func (r *Resolver) WithKeys(id, secret, token string) *Resolver {
	signed := *r
	signed.connection = &connection{keys: &s3.Keys{AccessKeyID: id, SecretAccessKey: secret, SessionToken: token}}
	return &signed
}

// Path returns a local path as the process must spell it.
func (r *Resolver) Path(path string) string {
	if path = local.ExpandHome(path); r.dir == "" || path == "" || filepath.IsAbs(path) {
		return path
	}
	return r.dir + "/" + path
}

// Absolute spells a location so that it means the same in any working folder.
func (r *Resolver) Absolute(location string) (string, error) {
	if rest, ok := strings.CutPrefix(location, "file:/"); ok && !strings.HasPrefix(rest, "/") { // as Hadoop prints it
		location = "/" + rest
	}
	switch {
	case location == "":
		return "", diag.Usage("the location is empty").Try("give a path or a URL")
	case strings.Contains(location, "://"):
		return strings.TrimSuffix(location, "/"), nil
	}
	return filepath.Abs(r.Path(location))
}

// Resolve finds the store and key of a path or URL, which need not exist.
// Glob characters mean nothing to it.
func (r *Resolver) Resolve(ctx context.Context, text string) (Location, error) {
	scheme, rest, isURL := splitURL(text)
	if !isURL {
		return r.pathLocation(text)
	}
	for _, point := range r.mounts {
		if below, ok := store.Rel(point.prefix, scheme+"://"+rest+"/"); ok {
			if slices.Contains(strings.Split(below, "/"), "..") {
				return Location{}, diag.Usage(`".." cannot be used in a mounted URL`).In(text).Try("name the place directly")
			}
			return localLocation(point.folder+"/"+below, text)
		}
	}
	switch scheme {
	case "file":
		return fileLocation(rest, text)
	case "s3":
		return r.bucketLocation(ctx, rest, text)
	case "hdfs":
		return r.clusterLocation(rest, text)
	}
	// The rest is not shown, since a database's URL may hold a password.
	return Location{}, diag.Usage("unknown scheme %s", diag.Quote(scheme)).
		Try("use a path, file://, s3:// or hdfs://, or serve it from a folder with --mount; for a database, put the URL in TARN_CONN_<NAME> and write NAME:table")
}

// Mounted returns the absolute path that a mount gives a URL, or false if the text is no such URL.
func (r *Resolver) Mounted(text string) (path string, ok bool) {
	if scheme, _, isURL := splitURL(text); !isURL || scheme == "file" {
		return "", false
	}
	offline := *r
	offline.offline = true
	place, err := offline.Resolve(context.Background(), text)
	if disk, ok := place.Store.(*local.Store); ok && err == nil {
		return disk.Path(place.Key), true
	}
	return "", false
}

// IsRemote checks a location and tells whether it is reached over a network, without reaching it.
func (r *Resolver) IsRemote(text string) (bool, error) {
	offline := *r
	offline.offline = true
	place, err := offline.Resolve(context.Background(), text)
	return place.IsRemote(), err
}

// bucketName also admits the older names, with capitals and underscores.
var bucketName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

func (r *Resolver) bucketLocation(ctx context.Context, rest, text string) (Location, error) {
	bucket, key, _ := strings.Cut(rest, "/")
	if strings.ContainsAny(bucket, ":@") && strings.Contains(rest, "@") {
		// The text is not shown, as it holds a secret.
		return Location{}, diag.Usage("an S3 URL cannot hold credentials").
			Try("put them in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if !bucketName.MatchString(bucket) {
		return Location{}, diag.Usage("%s is not a bucket's name", diag.Quote(bucket)).Try("write s3://bucket/key")
	}
	if len(r.mounts) > 0 && !r.allowAWS {
		return Location{}, diag.Usage("no --mount covers this URL, and real AWS is refused while a mount is in force").
			In(text).Try("correct the URL, mount it too, or give --allow-aws")
	}
	if r.offline {
		return Location{volume: bucket}, nil
	}
	client, err := r.connect(ctx)
	if failure, ok := errors.AsType[*diag.Error](err); ok {
		return Location{}, failure.In(text)
	} else if err != nil {
		return Location{}, err
	}
	scheme, _, _ := strings.Cut(text, "://")
	key = strings.TrimSuffix(key, "/")
	return Location{Store: client.Bucket(scheme, bucket), Key: key, volume: bucket, identity: key}, nil
}

func (r *Resolver) connect(ctx context.Context) (client *s3.Client, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client == nil {
		r.client, err = s3.Connect(ctx, s3.Options{Keys: r.keys})
	}
	return r.client, err
}
