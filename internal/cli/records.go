package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"tarn/internal/data"
)

// member is one named value of a record.
type member struct {
	name  string
	value any
}

// printRecords prints records that have the members of the model, in the style of --output.
// Lists and maps are JSON: as such in JSON Lines, and as text in a table or CSV.
func (s *settings) printRecords(ctx context.Context, model []member, records [][]member) error {
	if s.output == "jsonl" {
		var text strings.Builder
		for _, record := range records {
			text.WriteString(jsonObject(record) + "\n")
		}
		_, err := fmt.Fprint(stdout{}, text.String())
		return err
	}
	var schema data.Schema
	for _, m := range model {
		schema = append(schema, data.Field{Name: m.name, Type: data.String.Type()})
	}
	batch := data.NewBatch(schema)
	for _, record := range records {
		for i, m := range record {
			text, isText := m.value.(string)
			if !isText {
				text = jsonValue(m.value)
			}
			if text == "" && s.output == "csv" || text == "null" && !isText {
				batch.Columns[i].AppendNulls(1)
			} else {
				batch.Columns[i].AppendBytes([]byte(text))
			}
		}
		batch.Rows++
	}
	_, err := s.printRows(ctx, data.Held{Columns: schema, Batch: batch})
	return err
}

func jsonObject(members []member) string {
	parts := make([]string, len(members))
	for i, m := range members {
		parts[i] = jsonValue(m.name) + ":" + jsonValue(m.value)
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// jsonValue spells plain data, which always has a spelling. An empty list is never null.
func jsonValue(value any) string {
	_, isJSON := value.(json.RawMessage)
	if v := reflect.ValueOf(value); v.Kind() == reflect.Slice && v.IsNil() && !isJSON {
		return "[]"
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

func orNull(m member) member {
	if m.value == "" {
		m.value = nil
	}
	return m
}

// blanked shows what is missing as nothing.
func (s *settings) blanked(records ...[]member) [][]member {
	for _, record := range records {
		for i := range record {
			if s.output == "table" && record[i].value == nil {
				record[i].value = ""
			}
		}
	}
	return records
}

// seconds is how long something took, in a record.
func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

// spellElapsed is how long something took, in a sentence.
func spellElapsed(d time.Duration) string {
	return max(d.Round(time.Millisecond), time.Millisecond).String()
}
