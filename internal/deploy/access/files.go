package access

import (
	"regexp"
	"strings"

	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/location"
	"tarn/internal/store"
)

// use is what a step does with a place.
type use int

const (
	reading use = iota
	writing
	writingFile // whatever its name
)

// location grants the use of anything that tarn copy can name.
func (f *finder) location(text string, u use) {
	table, err := location.CatalogTable(text)
	switch connection, name, isTable := f.Locations.DatabaseTable(text); {
	case text == "" || err != nil:
		f.fail(err)
	case table != nil && u == reading:
		f.useTable(*table, readRows)
	case table != nil:
		f.database(table.Database, createDatabases)
		f.useTable(*table, createTable, writeRows)
	case isTable && location.IsDynamoDB(connection):
		f.items("table/"+name, u)
	case isTable:
		f.connection(connection)
	default:
		f.files(text, u)
	}
}

// inS3 returns bucket/key, with no slash at its end.
func (f *finder) inS3(text string) (place string, ok bool) {
	scheme, place, isURL := strings.Cut(text, "://")
	switch scheme = strings.ToLower(scheme); {
	case !isURL || scheme == "file":
		f.fail(diag.New("%s is a local path, which AWS cannot reach", diag.Quote(text)).Try("use an s3:// location"))
	case scheme != "s3" && scheme != "s3a" && scheme != "s3n":
		f.fail(diag.New("%s:// cannot be deployed", scheme).Try("use an s3:// location"))
	case strings.ContainsAny(strings.Split(place, "/")[0], "*?["):
		f.fail(diag.New("%s has a wildcard in its bucket's name", diag.Quote(text)))
	case strings.Contains(place, "${"):
		f.fail(diag.New("%s holds ${, which IAM would take for a variable", diag.Quote(text)))
	default:
		_, err := f.Locations.Stores.IsRemote(text)
		f.fail(err)
		return strings.TrimSuffix(place, "/"), err == nil
	}
	return "", false
}

// files grants the use of a file, a folder or a glob, with the control files that go with it: see package commit.
func (f *finder) files(text string, u use) {
	place, ok := f.inS3(text)
	if !ok {
		return
	}
	if wild := strings.IndexAny(place, "*?["); wild >= 0 && u == reading {
		f.glob(store.Dir(place[:wild]), place)
		return
	} else if strings.ContainsAny(place, "*?") {
		f.fail(diag.New("%s cannot be written, since IAM would take its * or ? for a wildcard", diag.Quote(text)))
	}
	extension, compression := dataset.Extension(store.Base(place))
	place = f.Dates.wild(place)
	f.read(place)
	if u == reading {
		return
	}
	bucket, key, _ := strings.Cut(place, "/")
	f.grants.add(findUploads, bucket)
	mayBeFile := key != "" && (u == writingFile || !strings.HasSuffix(text, "/") && extension+string(compression) != "")
	if mayBeFile {
		f.grants.add(writeObjects, place, store.Join(store.Dir(place), store.ControlPrefix+digestOf(store.Base(place))+".*"))
	}
	if u != writingFile && (!mayBeFile || !dataset.IsFormat(extension)) {
		f.grants.add(writeObjects, place+"/*")
	}
}

// digestOf is the part of a control file's name that stands for its file.
func digestOf(name string) string {
	if strings.ContainsAny(name, "*?") {
		return strings.Repeat("?", len(store.Digest(name)))
	}
	return store.Digest(name)
}

// read grants a place, what is below it, and the control files of the folders around it, which say whether it is being changed.
func (f *finder) read(place string) {
	f.get(place + "/*")
	if strings.Contains(place, "/") {
		f.get(place)
	}
	for dir := store.Dir(place); dir != ""; dir = store.Dir(dir) {
		f.get(store.Join(dir, store.ControlPrefix+"*"))
	}
}

// get also grants a listing, without which S3 does not say that a key is missing.
func (f *finder) get(pattern string) {
	f.grants.add(readObjects, pattern)
	f.grants.add(listObjects, pattern)
}

// glob grants a listing of its folder, but only the files that match.
func (f *finder) glob(dir, place string) {
	dir = f.Dates.wild(dir)
	f.grants.add(listObjects, dir+"/")
	f.get(dir + "/*" + store.ControlPrefix + "*")
	f.read(f.pattern(place))
}

// pattern spells a glob as IAM can, which takes in a little more.
func (f *finder) pattern(glob string) string {
	return f.Dates.wild(regexp.MustCompile(`(\[[^\]]*\]|\*\*/|\*)+`).ReplaceAllString(glob, "*"))
}

// remove grants the deleting of a source's files.
func (f *finder) remove(text string) {
	if place, ok := f.inS3(text); ok {
		f.grants.add(deleteObjects, f.pattern(place), f.pattern(place)+"/*")
	}
}
