package redshifttest

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	sql "tarn/internal/connector/warehouse/warehousetest"
	"tarn/internal/data"
	"tarn/internal/data/value"
	"tarn/internal/dataset"
	"tarn/internal/format"
	"tarn/internal/store"
)

// options reads what follows the S3 URL of a COPY or an UNLOAD, and refuses all but the known ones.
func options(rest sql.Tokens, known ...string) (given []string, err error) {
	if !rest.Take("IAM_ROLE") || !rest.Take("DEFAULT") && rest.Next() != Role {
		return nil, errors.New("S3ServiceException: the cluster may not assume that IAM role")
	}
	for known = append(known, "FORMAT AS PARQUET"); len(rest) > 0; {
		at := slices.IndexFunc(known, rest.Take)
		if at < 0 {
			return nil, fmt.Errorf("%s is not supported with Parquet", rest.Next())
		}
		given = append(given, known[at])
	}
	if !slices.Contains(given, "FORMAT AS PARQUET") {
		return nil, errors.New("the stand-in has only Parquet")
	}
	return given, nil
}

// storedAs returns how Parquet holds a column's values, if Redshift has it hold them at all.
func storedAs(field pgconn.FieldDescription) (data.Type, bool) {
	if size := int(field.TypeModifier) - 4; field.DataTypeOID == pgtype.NumericOID {
		return data.DecimalOf(size>>16, size&0xffff), true
	}
	kind, ok := map[uint32]data.Kind{
		pgtype.BoolOID: data.Boolean, pgtype.Int2OID: data.SmallInt, pgtype.Int4OID: data.Int, pgtype.Int8OID: data.BigInt,
		pgtype.Float4OID: data.Float, pgtype.Float8OID: data.Double, pgtype.DateOID: data.Date, pgtype.ByteaOID: data.Binary,
		pgtype.VarcharOID: data.String, pgtype.BPCharOID: data.String, pgtype.TextOID: data.String,
		pgtype.TimestampOID: data.Timestamp, pgtype.TimestamptzOID: data.Timestamp,
	}[field.DataTypeOID]
	return kind.Type(), ok
}

func (s *session) copyFrom(rest sql.Tokens) (result, error) {
	var table []string
	for _, part := range rest.Name() {
		table = append(table, quoteName(part))
	}
	if !rest.Take("FROM") {
		return result{}, errors.New("COPY from Parquet takes no list of columns")
	}
	url := rest.Next()
	given, err := options(rest, "MANIFEST", "STATUPDATE OFF", "STATUPDATE ON")
	if err != nil {
		return result{}, err
	}
	files, err := s.fetch(url, slices.Contains(given, "MANIFEST"))
	if err != nil {
		return result{}, err
	}
	shape, err := s.native("SELECT * FROM " + strings.Join(table, ".") + " LIMIT 0")
	var lines bytes.Buffer
	for _, file := range files {
		err = errors.Join(err, appendRows(s.ctx, &lines, file, shape.fields))
	}
	if err != nil {
		return result{}, err
	}
	_, err = s.conn.CopyFrom(s.ctx, &lines, "COPY "+strings.Join(table, ".")+" FROM STDIN")
	return result{tag: pgconn.NewCommandTag("COPY")}, err // Redshift's has no count
}

type manifestEntry struct {
	URL       string
	Mandatory bool
	Meta      struct {
		Length *int `json:"content_length"`
	}
}

func (s *session) fetch(url string, isManifest bool) (files [][]byte, err error) {
	var manifest struct{ Entries []manifestEntry }
	if isManifest {
		content, err := s.buckets.Get(s.ctx, url)
		if err = errors.Join(err, json.Unmarshal(content, &manifest)); err != nil {
			return nil, fmt.Errorf("the manifest %s: %w", url, err)
		}
	} else {
		urls, err := s.buckets.Matching(s.ctx, url)
		if err != nil || urls == nil {
			return nil, errors.Join(err, errors.New("the specified S3 prefix does not exist"))
		}
		for _, url := range urls {
			manifest.Entries = append(manifest.Entries, manifestEntry{URL: url, Mandatory: true})
		}
	}
	for _, entry := range manifest.Entries {
		content, err := s.buckets.Get(s.ctx, entry.URL)
		switch {
		case err != nil && entry.Mandatory:
			return nil, fmt.Errorf("mandatory url %s is not present", entry.URL)
		case err != nil:
		case isManifest && (entry.Meta.Length == nil || *entry.Meta.Length != len(content)):
			return nil, fmt.Errorf("the manifest lacks the right meta.content_length for %s", entry.URL)
		case !strings.ContainsAny(store.Base(entry.URL)[:1], "_."):
			files = append(files, content)
		}
	}
	return files, nil
}

// appendRows spells a Parquet file as PostgreSQL's COPY text, whatever its columns are named.
func appendRows(ctx context.Context, lines *bytes.Buffer, file []byte, fields []pgconn.FieldDescription) error {
	source, err := dataset.Open(ctx, []dataset.File{{
		Object: store.Object{Size: int64(len(file))}, URL: "file.parquet", Name: "file.parquet",
		Open: format.Ranges(bytes.NewReader(file)),
	}}, dataset.ReadOptions{Format: dataset.Parquet, Threads: 1})
	if err != nil {
		return err
	}
	rows := source.Rows(format.Wishes{}, dataset.Reports{})
	if len(rows.Schema()) != len(fields) {
		return fmt.Errorf("unmatched number of columns between table and file: %d and %d", len(fields), len(rows.Schema()))
	}
	for i, field := range rows.Schema() {
		field.Type.Zoned = false
		if t, ok := storedAs(fields[i]); !ok || !t.Equal(field.Type) {
			return fmt.Errorf("the file has an incompatible Parquet schema for column %s: %s", fields[i].Name, field.Type)
		}
	}
	escaper := strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)
	_, err = data.Transfer(ctx, rows, data.Visitor(func(batch data.Batch) error {
		texts := make([]string, len(fields))
		for row := range batch.Rows {
			for i, c := range batch.Columns {
				switch {
				case c.IsNull(row):
					texts[i] = `\N`
				case c.Type.Kind == data.Binary:
					texts[i] = `\\x` + hex.EncodeToString(c.Bytes(row))
				default:
					texts[i] = escaper.Replace(string(value.AppendText(nil, c, row)))
				}
			}
			lines.WriteString(strings.Join(texts, "\t") + "\n")
		}
		return nil
	}), 1)
	return err
}

func (s *session) unload(rest sql.Tokens) (result, error) {
	statements, err := sql.Lex(strings.Join(rest.List(), " "))
	if err != nil || len(statements) != 1 || statements[0].Has("LIMIT") || !rest.Take("TO") {
		return result{}, errors.Join(err, errors.New("UNLOAD takes one query with no LIMIT, and then TO"))
	}
	prefix := rest.Next()
	if _, err := options(rest, "MAXFILESIZE 256 MB"); err != nil {
		return result{}, err
	}
	if there, err := s.buckets.Matching(s.ctx, prefix); err != nil || there != nil {
		return result{}, errors.Join(err, errors.New("the specified unload destination on S3 is not empty"))
	}
	r, err := s.dispatch(statements[0])
	if err != nil {
		return result{}, err
	}
	var schema data.Schema
	for _, field := range r.fields {
		t, ok := storedAs(field)
		if !ok || t.Kind == data.Binary || field.DataTypeOID == pgtype.TimestamptzOID { // whose zone would be lost
			return result{}, fmt.Errorf("the type of %s is not supported by UNLOAD to Parquet", field.Name)
		}
		schema = append(schema, data.Field{Name: field.Name, Type: t})
	}
	// There is a file for each of two slices, if it has rows.
	for slice, rows := range [][][][]byte{r.rows[:len(r.rows)/2], r.rows[len(r.rows)/2:]} {
		if len(rows) > 0 {
			err = errors.Join(err, s.writeParquet(fmt.Sprintf("%s%04d_part_00.parquet", prefix, slice), schema, rows))
		}
	}
	if err == nil {
		_, err = s.native(fmt.Sprintf("SET redshift.unloaded = %d", len(r.rows)))
	}
	return result{tag: pgconn.NewCommandTag("UNLOAD")}, err
}

func (s *session) writeParquet(url string, schema data.Schema, rows [][][]byte) error {
	batch := data.NewBatch(schema)
	batch.Rows = len(rows)
	var parser value.Parser
	for _, row := range rows {
		for i, c := range batch.Columns {
			switch {
			case row[i] == nil:
				c.AppendNulls(1)
			case c.Type.Kind == data.String:
				c.AppendBytes(row[i])
			case c.Type.Kind == data.Boolean:
				data.Append(c, row[i][0] == 't')
			case parser.ParseOne(c, value.Literal(c.Type), row[i]) != value.Fits:
				return fmt.Errorf("the stand-in cannot unload %q as %s", row[i], c.Type)
			}
		}
	}
	var file bytes.Buffer
	if _, err := dataset.Stream(s.ctx, data.Held{Columns: schema, Batch: batch}, &file, dataset.Output{Format: dataset.Parquet}, 1); err != nil {
		return err
	}
	return s.buckets.Put(s.ctx, url, file.Bytes())
}
