package copyjob

import (
	"cmp"
	"slices"
	"strings"

	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format/codec"
	"tarn/internal/location"
	"tarn/internal/store"
)

// output works out the format of a destination from its name and the options.
func (s *settings) output(to location.Destination) (o dataset.Output, err error) {
	var extension string
	var named codec.Codec
	if to.IsFile {
		extension, named = dataset.Extension(store.Base(to.Key))
	}
	name := cmp.Or(s.Format, extension)
	switch {
	case s.Format == "" && to.IsFile && !dataset.IsFormat(extension):
		return o, diag.Usage("the extension names no format").In(s.To).Try("add --format, or end a folder's name with /")
	case to.Pipe != nil:
		name = cmp.Or(name, "csv")
	case !to.IsFile:
		name = cmp.Or(name, "parquet")
	}
	if o.Format, o.Delimiter, err = dataset.ParseFormat(name); err != nil {
		return o, err
	}
	if byName, delimiter, err := dataset.ParseFormat(extension); err == nil && byName != o.Format.Syntax() {
		return o, diag.Usage("the extension does not agree with --format %s", s.Format).In(s.To)
	} else if err == nil && o.Delimiter == ',' {
		o.Delimiter = delimiter
	}
	if s.ToDelimiter != "" {
		if o.Delimiter, err = dataset.ParseCharacter("--to-delimiter", s.ToDelimiter); err != nil || o.Format != dataset.CSV || o.Delimiter == '"' {
			return o, cmp.Or[error](err, diag.Usage("--to-delimiter is for delimited text, and cannot be a quote"))
		}
	}
	if err := o.Compress(cmp.Or(s.Compression, string(named))); err != nil {
		return o, err
	}
	if to.IsFile && o.TextCodec() != named && (named != codec.None || dataset.IsFormat(extension)) {
		return o, diag.Usage("the extension does not agree with the compression").In(s.To).
			Try("end compressed text in .gz, .zst or .bz2; Parquet is compressed inside and ends in .parquet")
	}
	return o, nil
}

// adapt gives --delimiter and --no-header to the destination if only that is
// delimited text, and refuses the options that would have no effect.
func (s *settings) adapt(from dataset.Format, to sink) error {
	if from == dataset.CSV {
		return nil
	}
	rest := s.Reading
	if files, ok := to.(*fileSink); ok && files.out.Format == dataset.CSV {
		o := &files.out
		if s.ToDelimiter == "" && s.Delimiter != "" {
			o.Delimiter = s.read.Text.Delimiter
		}
		o.NoHeader = s.Header != nil && !*s.Header
		rest.Delimiter, rest.Header = "", nil
	}
	if flags := rest.TextOnly(); flags != "" {
		return diag.Usage("the source is %s, and %s can only be used to read delimited text", from, flags).In(s.From)
	}
	return nil
}

// checkDestination refuses what a file or a pipe cannot do.
func (s *settings) checkDestination(to location.Destination) error {
	partitions := len(s.PartitionBy) > 0 || s.mode == dataset.OverwritePartitions
	switch {
	case partitions && (to.IsFile || to.Pipe != nil):
		return diag.Usage("only a folder has partitions").In(s.To).Try("give a destination with no extension, or end it with /")
	case to.Pipe != nil && s.Bookmark != "":
		return diag.Usage("a bookmark is stored with the destination, so that cannot be a pipe")
	}
	return nil
}

// checkNewPartitions is for a destination that has no partitions yet to go by.
func (s *settings) checkNewPartitions() error {
	if s.mode == dataset.OverwritePartitions && len(s.PartitionBy) == 0 {
		return diag.Usage("--mode overwrite-partitions needs --partition-by")
	}
	return nil
}

// partitionBy returns the partition columns. Rows that join a table are partitioned as it is.
func (s *settings) partitionBy(change *dataset.Change) ([]string, error) {
	if s.mode == dataset.Overwrite || len(change.Data()) == 0 {
		return s.PartitionBy, s.checkNewPartitions()
	}
	existing, err := change.PartitionColumns()
	switch {
	case err != nil:
		return nil, err
	case len(existing) == 0 && (len(s.PartitionBy) > 0 || s.mode == dataset.OverwritePartitions):
		return nil, diag.New("the folder is not partitioned").In(s.To).Try("rewrite it with --mode overwrite, or choose another destination")
	case len(s.PartitionBy) > 0 && !slices.EqualFunc(existing, s.PartitionBy, strings.EqualFold):
		return nil, diag.New("the folder is partitioned by %s", diag.List(existing)).In(s.To).
			Try("use --partition-by %s, or rewrite it with --mode overwrite", strings.Join(existing, ","))
	}
	return existing, nil
}
