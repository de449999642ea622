package postgres_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"tarn/internal/connector"
	"tarn/internal/connector/texttest"
	"tarn/internal/data"
	"tarn/internal/store/storetest"
)

func mustAppend(t *testing.T, db connector.Connector, table string, rows data.Source) {
	t.Helper()
	_, err := texttest.Load(t, db, table, connector.LoadOptions{Mode: connector.Append}, rows)
	storetest.Must(t, err)
}

// padded adds columns that all hold one value.
func padded(t *testing.T, rows data.Held, columns int, value string) data.Held {
	padding := texttest.Column(t, "bigint", slices.Repeat([]string{value}, rows.Batch.Rows)...)
	rows.Columns, rows.Batch.Columns = slices.Clone(rows.Columns), slices.Clone(rows.Batch.Columns)
	for i := range columns {
		rows.Columns = append(rows.Columns, data.Field{Name: fmt.Sprint("p", i), Type: padding.Columns[0].Type})
		rows.Batch.Columns = append(rows.Batch.Columns, padding.Batch.Columns[0])
	}
	return rows
}

func TestTextAndBinaryStoreTheSame(t *testing.T) {
	db := start(t).open(t)
	texttest.Run(t, db, `CREATE TABLE forms (form text);
		CREATE FUNCTION note_form() RETURNS trigger LANGUAGE plpgsql AS
		$$ BEGIN INSERT INTO forms VALUES (substring(current_query() FROM 'FORMAT (\w+)')); RETURN NULL; END $$`)
	const day = 24 * 60 * 60 * 1_000_000
	counted := func(typeName string, values ...int64) data.Held {
		rows := texttest.Column(t, typeName)
		for _, v := range values {
			if c := rows.Batch.Columns[0]; c.Type.Kind == data.Date {
				data.Append(c, int32(v))
			} else {
				data.Append(c, v*day+1)
			}
		}
		rows.Batch.Rows = len(values)
		return rows
	}
	days := []int64{0, -719162, -719163, -719528, -719529, -2400000, 2932897, 100_000_000} // about the years 1, 0, -1 and 10000
	for name, rows := range map[string]data.Held{
		"string":      texttest.Column(t, "string", "", texttest.Null, `\N`, `\.`, `\`, "a\tb", "\n", "\r\n", "\n\\.\n", `\x41\101`, " 😀 ", "\x01\b\f\v"),
		"plain":       texttest.Column(t, "string", "", texttest.Null, "NULL", "it's", " 😀 "),
		"boolean":     texttest.Column(t, "boolean", "true", "false", texttest.Null),
		"smallint":    texttest.Column(t, "smallint", "-32768", "32767"),
		"bigint":      texttest.Column(t, "bigint", "-9223372036854775808", "9223372036854775807"),
		"float":       texttest.Column(t, "float", "0.1", "-0.0", "1e-45", "3.4028235e38", "7.038531e-26", "NaN"),
		"double":      texttest.Column(t, "double", "0.30000000000000004", "-0.0", "5e-324", "-1.7976931348623157e308", "NaN", "Infinity", "-Infinity"),
		"decimal":     texttest.Column(t, "decimal(38,30)", "12345678.123456789012345678901234567891", "-0.000000000000000000000000000001", "0"),
		"time":        texttest.Column(t, "time", "00:00:00", "23:59:59.999999"),
		"date":        counted("date", days...),
		"timestamp":   counted("timestamp", days...),
		"timestamptz": counted("timestamptz", days...),
	} {
		t.Run(name, func(t *testing.T) {
			const columns = 40
			texttest.Run(t, db, "DROP TABLE IF EXISTS t; TRUNCATE forms")
			mustAppend(t, db, "t", padded(t, data.Held{Columns: rows.Columns, Batch: data.NewBatch(rows.Columns)}, columns, "0"))
			texttest.Run(t, db, "CREATE TRIGGER noting AFTER INSERT ON t EXECUTE FUNCTION note_form()")
			mustAppend(t, db, "t", padded(t, rows, columns, "1"))
			mustAppend(t, db, "t", padded(t, rows, columns, "1000000000"))
			wantRows(t, db, "TABLE forms", "text", "binary")
			binary := texttest.Run(t, db, "SELECT v::text FROM t WHERE p0 > 1")
			if len(binary) != rows.Batch.Rows {
				t.Fatalf("stored %q", binary)
			}
			wantRows(t, db, "SELECT v::text FROM t WHERE p0 = 1", binary...)
		})
	}
}

func TestCompressionThatWasChosenStays(t *testing.T) {
	s := start(t)
	db, long := s.open(t), strings.Repeat("word ", 1000)
	texttest.Run(t, db, "CREATE TABLE t (a text, b text COMPRESSION pglz)")
	rows := texttest.Table(t, "a:string,b:string", long+"|"+long)
	mustAppend(t, db, "t", rows)
	wantRows(t, db, "SHOW default_toast_compression", "pglz")
	s.RawQuery += "&default_toast_compression=pglz"
	mustAppend(t, s.open(t), "t", rows)
	wantRows(t, db, "SELECT pg_column_compression(a), pg_column_compression(b) FROM t", "lz4|pglz", "pglz|pglz")
}

// repeated gives its rows again and again, for as long as more says so.
type repeated struct {
	data.Held
	more func() bool
}

func (r repeated) Splits(ctx context.Context) iter.Seq2[data.Split, error] {
	return func(yield func(data.Split, error) bool) {
		for r.more() {
			for split, err := range r.Held.Splits(ctx) {
				if !yield(split, err) {
					return
				}
			}
		}
	}
}

func TestSecondConnectionOfALargeLoad(t *testing.T) {
	s := start(t)
	admin := s.open(t)
	texttest.Run(t, admin, "CREATE TABLE t (v text); GRANT ALL ON t TO PUBLIC")
	number := func(query string) int {
		n, _ := strconv.Atoi(texttest.Run(t, admin, query)[0])
		return n
	}
	const nextID = "SELECT txid_snapshot_xmax(txid_current_snapshot())"
	piece := texttest.Column(t, "string", strings.Repeat("x", 60_000))
	for _, c := range []struct {
		user  string
		limit int
		wakes bool
	}{{"free", -1, true}, {"alone", 1, false}, {"limited", 9, false}} {
		t.Run(c.user, func(t *testing.T) {
			db := s.newUser(t, c.user, fmt.Sprint("CONNECTION LIMIT ", c.limit)).open(t)
			texttest.Run(t, admin, "TRUNCATE t")
			first, pieces, deadline := number(nextID), 0, time.Now().Add(time.Minute)
			woken := func() bool { return number(nextID) > first+5 }
			mustAppend(t, db, "t", repeated{piece, func() bool {
				time.Sleep(time.Millisecond)
				pieces++
				return pieces < 400 || c.wakes && !woken() && time.Now().Before(deadline)
			}})
			if woken() != c.wakes {
				t.Errorf("%d transactions ran", number(nextID)-first)
			}
			wantRows(t, admin, "SELECT count(*) FROM t", fmt.Sprint(pieces-1))
			for number("SELECT count(*) FROM pg_stat_activity WHERE usename = '"+c.user+"'") > 1 {
				if time.Sleep(5 * time.Millisecond); time.Now().After(deadline) {
					t.Fatal("the second connection outlasts the load")
				}
			}
		})
	}
}

func TestOverwriteThatWouldCascadeIsRefused(t *testing.T) {
	db := start(t).open(t)
	texttest.Run(t, db, `CREATE TABLE "it's" (v int PRIMARY KEY) PARTITION BY LIST (v); CREATE TABLE part PARTITION OF "it's" DEFAULT;
		CREATE TABLE child (v int REFERENCES part ON DELETE CASCADE); INSERT INTO part VALUES (1); INSERT INTO child VALUES (1)`)
	rows := texttest.Column(t, "int", "2")
	if _, err := texttest.Load(t, db, "it's", connector.LoadOptions{Mode: connector.Overwrite}, rows); err == nil || !strings.Contains(err.Error(), "would also change") {
		t.Errorf("got %v", err)
	}
	mustAppend(t, db, "it's", rows)
	wantRows(t, db, "TABLE part UNION ALL TABLE child", "1", "2", "1")
}
