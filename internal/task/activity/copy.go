package activity

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format"
	"tarn/internal/job/copyjob"
	"tarn/internal/store"
	"tarn/internal/task/activity/spec"
)

// fieldName is what a copy calls a field of text that has no header.
func fieldName(i int) string { return "col" + strconv.Itoa(i) }

func (a attempt) copy(ctx context.Context, work *spec.Copy) error {
	from, to := work.From, work.To
	if from.Files != nil && to.Files != nil && sameBytes(from, to) {
		return a.copyBytes(ctx, from.Files, to.Files)
	}
	if to.Table != nil {
		return a.load(ctx, work)
	}
	var options copyjob.Options
	var err error
	if from.Table != nil && from.Table.Select == "" {
		a, err = a.connected(from.Table.Database, stageBeside(to))
		connection, _ := a.connection(from.Table.Database)
		options.From = connection + ":" + from.Table.Name
	} else {
		var width int
		options, width, err = a.source(ctx, from)
		for i := 0; i < width && from.Files != nil; i++ {
			options.Cast = append(options.Cast, fieldName(i)+":string") // so that each is spelled as it was
		}
	}
	if err != nil {
		return err
	}
	return a.unload(ctx, options, to)
}

func sameBytes(from, to spec.Node) bool {
	a, b := from.Format, to.Format
	return a.Kind == b.Kind && a.Delimiter == b.Delimiter && a.Escape == b.Escape && from.Files.Gzip == to.Files.Gzip
}

func (a attempt) copyBytes(ctx context.Context, from, to *spec.Files) error {
	files, err := a.list(ctx, from)
	switch {
	case err != nil:
		return err
	case len(files) == 0:
		return diag.New("there are no files").In(from.URL)
	case to.IsFile:
		return a.publish(ctx, to, []upload{{parts: files}}, keepOthers)
	}
	return a.publish(ctx, to, eachAsItIs(files), keepOthers)
}

// stageBeside returns a hidden folder in a node's bucket, for rows on their way to or from Redshift.
func stageBeside(node spec.Node) string {
	if node.Files == nil {
		return ""
	}
	url := strings.TrimSuffix(node.Files.URL, "/")
	if node.Files.IsFile || node.Files.IsManifest {
		url = url[:max(strings.LastIndexByte(url, '/'), 0)]
	}
	return url + "/_stage"
}

// source says how a copy reads the files or the query of a node, and how many fields
// its rows have, which is 0 for empty files. Its columns are named by fieldName.
func (a attempt) source(ctx context.Context, node spec.Node) (_ copyjob.Options, width int, err error) {
	options, f := copyjob.Options{From: a.path("source")}, node.Format
	if node.Table != nil {
		err = a.spoolTable(ctx, node.Table, options.From, true)
	} else {
		var files []dataset.File
		// A copy would make columns of key=value folders.
		files, err = a.list(ctx, node.Files)
		if err == nil && (node.Files.IsManifest || slices.ContainsFunc(files, func(f dataset.File) bool { return strings.Contains(path.Dir(f.Name), "=") })) {
			err = download(ctx, flattened(files), options.From)
		} else {
			options.From = node.Files.URL
		}
		options.Reading = dataset.Reading{
			FromFormat: "csv", Delimiter: cmp.Or(f.Delimiter, ","), Header: new(false), Quote: f.Quote, Escape: f.Escape, SkipRows: f.HeaderLines,
		}
		if f.Null != "" {
			options.Null = []string{f.Null}
		}
	}
	if err == nil {
		width, err = a.width(ctx, options)
	}
	return options, width, err
}

// width looks at the head of each file, since a copy would fill out narrower ones with nulls.
func (a attempt) width(ctx context.Context, options copyjob.Options) (width int, _ error) {
	reading, err := options.Parse()
	if err != nil {
		return 0, err
	}
	files, err := a.list(ctx, &spec.Files{URL: options.From, IsFile: true})
	if err != nil {
		return 0, err
	}
	reading.Threads, reading.AllowBadRows = 1, true // the copy itself reports them
	widths := make([]int, len(files))
	err = store.Each(ctx, dataset.Indexes(len(files)), func(i int) error {
		if files[i].Size == 0 {
			return nil
		}
		rows, err := dataset.Open(ctx, files[i:i+1], reading)
		if err == nil {
			widths[i] = len(rows.Resolve(format.Wishes{}).Fields)
		}
		return err
	})
	for i, n := range widths {
		if width = cmp.Or(width, n); n != 0 && n != width && err == nil {
			err = diag.Usage("its rows have %s, and those of the files before it have %d", diag.Count(n, "field"), width).In(files[i].URL)
		}
	}
	return width, err
}

// copyLocally makes a copy that is only a stop on the way, and so has no token.
func (a attempt) copyLocally(ctx context.Context, options copyjob.Options) (copyjob.Summary, error) {
	if err := os.RemoveAll(options.To); err != nil {
		return copyjob.Summary{}, err
	}
	return copyjob.Run(ctx, options, a.env.CopyEnv())
}

// unload writes rows as one file of text with no header.
func (a attempt) unload(ctx context.Context, options copyjob.Options, to spec.Node) error {
	if options.FromFormat != "" { // between texts, a copy takes --no-header to be about the source
		options.To = a.path("rows") + "/"
		if _, err := a.copyLocally(ctx, options); err != nil {
			return err
		}
		options = copyjob.Options{From: options.To}
	}
	options.Header = new(false)
	options.To, options.Format, options.ToDelimiter = a.path("text")+"/", "csv", cmp.Or(to.Format.Delimiter, ",")
	if to.Files.Gzip {
		options.Compression = "gzip"
	}
	summary, err := a.copyLocally(ctx, options)
	if err != nil {
		return err
	}
	a.Count(summary.RowsWritten, 0)
	return a.publishJoined(ctx, options.To, to.Files, ".csv", keepOthers)
}
