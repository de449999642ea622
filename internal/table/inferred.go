package table

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"

	"tarn/internal/catalog"
	"tarn/internal/data/value"
	"tarn/internal/dataset"
	"tarn/internal/diag"
	"tarn/internal/format"
)

// Inference is how an Inferred table is read: what its crawl was told, and what it proved.
type Inference struct {
	dataset.Reading
	Spellings format.Spellings
	Exclude   []string // globs for whole URLs and paths
}

// Each field is a property. Text is kept as it is, and the rest as JSON.
func (n *Inference) properties() map[string]any {
	return map[string]any{
		"tarn.delimiter": &n.Delimiter, catalog.Quote: &n.Quote, "tarn.escape": &n.Escape, "tarn.header": &n.Header,
		"tarn.skip_rows": &n.SkipRows, "tarn.skip_empty_rows": &n.SkipEmptyRows, "tarn.null": &n.Null, "tarn.encoding": &n.Encoding,
		"tarn.date_format": &n.DateFormat, "tarn.decimal": &n.Decimal, "tarn.spellings": &n.Spellings, "tarn.exclude": &n.Exclude,
	}
}

func inferredProperties() []string { return slices.Sorted(maps.Keys(new(Inference).properties())) }

// Record sets a table's properties to say n, and nothing that they said before.
func (n Inference) Record(properties map[string]string) {
	for name, field := range n.properties() {
		switch given := reflect.ValueOf(field).Elem(); {
		case given.IsZero():
			delete(properties, name)
		case reflect.Indirect(given).Kind() == reflect.String:
			properties[name] = reflect.Indirect(given).String()
		default:
			encoded, _ := json.Marshal(field) // every field has a spelling
			properties[name] = string(encoded)
		}
	}
}

func (t *Table) inference() (n Inference, err error) {
	for name, field := range n.properties() {
		text, set := t.property(name)
		switch field := field.(type) {
		case *string:
			*field = text
		case **string:
			if set {
				*field = &text
			}
		default:
			err = errors.Join(err, json.Unmarshal([]byte(cmp.Or(text, "null")), field))
		}
	}
	return n, err
}

func (t *Table) readInferred() error {
	n, err := t.inference()
	var options dataset.ReadOptions
	if err == nil {
		options, err = n.Parse()
	}
	if err == nil {
		t.excluded, err = dataset.Exclude(n.Exclude)
	}
	if err != nil {
		return diag.New("its reading options are damaged: %w", err).Try("crawl it again")
	}
	t.options.Text, t.options.Encoding, t.spellings = options.Text, options.Encoding, n.Spellings
	if t.options.Format.Syntax() == dataset.CSV {
		t.options.Table = t.Schema()
	}
	first := func(name string) byte { return (t.text(name) + "\x00")[0] }
	t.output.Delimiter, t.output.NoHeader = cmp.Or(options.Text.Delimiter, first("field.delim"), first("separatorChar")), n.Header != nil && !*n.Header
	return nil
}

// hasLocalSpellings reports whether a crawl found dates or numbers that Hive's reading would all turn to null.
func (t *Table) hasLocalSpellings() bool {
	values := t.options.Text.Values
	return len(t.spellings) > 0 || values.Mark == ',' || values.DateFormat != nil
}

// spellsAsTarn reports whether what tarn writes reads back under the table's options.
func (t *Table) spellsAsTarn() bool {
	text := &t.options.Text
	commas := text.Values.Mark == ',' || slices.Contains(slices.Collect(maps.Values(t.spellings)), value.DecimalComma)
	return t.options.Encoding.IsUTF8() && t.footerLines == 0 && t.options.Regex == nil && (text.Declared != nil ||
		cmp.Or(text.Quote, '"') == '"' && text.Escape == 0 && text.SkipRows == 0 && !commas)
}
