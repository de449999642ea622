package workflow

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"tarn/internal/workflow/tree"
)

// Objects is S3, as the readers and writers of Map states see it.
type Objects interface {
	Open(ctx context.Context, bucket, key string) (io.ReadCloser, error)
	// List gives the objects whose keys start with prefix, in the order of their keys.
	List(ctx context.Context, bucket, prefix string) ([]Object, error)
	Put(ctx context.Context, bucket, key string, content []byte) error
}

// Object is an entry of a listing.
type Object struct {
	Key, ETag      string
	Size, Modified int64 // the latter in seconds since 1970
}

// errEnough stops a reader whose items are no longer wanted.
var errEnough = errors.New("no more items are wanted")

// emit takes an item. A reader returns its error.
type emit func(item any) error

func member(object any, key string) string {
	o, _ := object.(*tree.Object)
	value, _ := o.Get(key)
	return asText(value)
}

func (m *mapRun) read(ctx context.Context) items {
	return func(yield func(any, error) bool) {
		most, err := m.amount(m.reader.maxItems, m.data)
		var parameters any
		if err == nil {
			parameters, err = m.apply(m.data, m.reader.parameters)
		}
		if err == nil && most < 0 {
			err = m.failure(readerFailed, "MaxItems cannot be negative")
		}
		if err == nil {
			count := 0.0
			err = m.reader.each(ctx, m.Objects, parameters, func(item any) error {
				if count++; !yield(item, nil) || count == most {
					return errEnough
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield(nil, asFailure(ctx, readerFailed, err))
		}
	}
}

func (r *itemReader) each(ctx context.Context, objects Objects, parameters any, emit emit) error {
	bucket, key := member(parameters, "Bucket"), member(parameters, "Key")
	if bucket == "" || key == "" && !r.lists {
		return fmt.Errorf("the reader's parameters, %s, name no object", tree.Show(parameters))
	}
	if r.lists {
		listing, err := objects.List(ctx, bucket, member(parameters, "Prefix"))
		for i := 0; i < len(listing) && err == nil; i++ {
			o := listing[i]
			err = emit(tree.Of("Etag", o.ETag, "Key", o.Key, "LastModified", tree.Int(o.Modified), "Size", tree.Int(o.Size), "StorageClass", "STANDARD"))
		}
		return err
	}
	return withObject(ctx, objects, bucket, key, func(content io.Reader) error {
		switch r.inputType {
		case "CSV":
			return readCSV(content, r.delimiter, r.headers, emit)
		case "MANIFEST":
			return readInventory(ctx, objects, bucket, content, emit)
		}
		if r.inputType == "JSONL" {
			return readLines(json.NewDecoder(content), emit)
		}
		return readArray(json.NewDecoder(content), r.pointer, emit)
	})
}

// withObject reads an object's text, after any compression and byte order mark.
func withObject(ctx context.Context, objects Objects, bucket, key string, read func(io.Reader) error) error {
	body, err := objects.Open(ctx, bucket, key)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	var content io.Reader = body
	if strings.HasSuffix(key, ".gz") {
		content, err = gzip.NewReader(body)
	} else if strings.HasSuffix(key, ".zst") || strings.HasSuffix(key, ".zstd") {
		content, err = zstd.NewReader(body, zstd.WithDecoderConcurrency(1)) // which starts nothing that needs closing
	}
	if err == nil {
		text, mark := bufio.NewReader(content), []byte("\ufeff")
		if start, _ := text.Peek(len(mark)); bytes.Equal(start, mark) {
			_, _ = text.Discard(len(mark))
		}
		err = read(text)
	}
	if err != nil {
		return fmt.Errorf("s3://%s/%s: %w", bucket, key, err)
	}
	return nil
}

func readValue(decoder *json.Decoder, emit emit) error {
	var raw json.RawMessage
	if err := decoder.Decode(&raw); err != nil {
		return err
	}
	item, _ := tree.Parse(raw) // the decoder has checked it
	return emit(item)
}

func readLines(decoder *json.Decoder, emit emit) (err error) {
	for err == nil {
		err = readValue(decoder, emit)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func readArray(decoder *json.Decoder, pointer string, emit emit) error {
	err := seekArray(decoder, pointer)
	for err == nil && decoder.More() {
		err = readValue(decoder, emit)
	}
	if err == nil {
		_, err = decoder.Token() // a file that was cut short has no closing bracket
	}
	return err
}

// seekArray moves to the first element of the array at a JSON Pointer.
func seekArray(decoder *json.Decoder, pointer string) error {
	for _, part := range strings.Split(pointer, "/")[1:] {
		opening, err := decoder.Token()
		for i := 0; err == nil; i++ {
			if !is[json.Delim](opening) || !decoder.More() {
				return fmt.Errorf("there is nothing at %s", pointer)
			}
			var name any = strconv.Itoa(i)
			if opening == json.Delim('{') {
				name, _ = decoder.Token() // its error comes again below
			}
			if name == strings.NewReplacer("~1", "/", "~0", "~").Replace(part) {
				break
			}
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	opening, err := decoder.Token()
	if err == nil && opening != json.Delim('[') {
		return errors.New("the items are not a JSON array")
	}
	return err
}

// readCSV pads short rows and cuts long ones, as Step Functions does.
func readCSV(content io.Reader, delimiter rune, headers []string, emit emit) error {
	rows := csv.NewReader(content)
	rows.Comma, rows.FieldsPerRecord, rows.LazyQuotes = delimiter, -1, true
	var err error
	if headers == nil {
		headers, err = rows.Read()
	}
	if len(slices.Compact(slices.Sorted(slices.Values(headers)))) < len(headers) {
		return errors.New("a header is given twice")
	}
	for err == nil {
		var row []string
		if row, err = rows.Read(); err == nil {
			item := &tree.Object{Members: make([]tree.Member, len(headers))}
			row = append(row, make([]string, max(len(headers)-len(row), 0))...)
			for i, header := range headers {
				item.Members[i] = tree.Member{Key: header, Value: row[i]}
			}
			err = emit(item)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// readInventory reads the rows of the files that the manifest of an S3 inventory lists.
func readInventory(ctx context.Context, objects Objects, bucket string, content io.Reader, emit emit) error {
	var manifest struct {
		FileFormat, FileSchema string
		Files                  []struct{ Key string }
	}
	err := json.NewDecoder(content).Decode(&manifest)
	if err == nil && manifest.FileFormat != "CSV" {
		return errors.New("this is not the manifest of an inventory in CSV")
	}
	headers := strings.Fields(strings.ReplaceAll(manifest.FileSchema, ",", " "))
	for i := 0; i < len(manifest.Files) && err == nil; i++ {
		err = withObject(ctx, objects, bucket, manifest.Files[i].Key, func(rows io.Reader) error { return readCSV(rows, ',', headers, emit) })
	}
	return err
}
