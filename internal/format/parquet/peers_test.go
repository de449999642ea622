package parquet

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tarn/internal/format"
	"tarn/internal/format/formattest"
	"tarn/internal/testenv"
)

func read(t testing.TB, contents []byte) formattest.Table {
	t.Helper()
	table, err := formattest.Read(NewReader(Options{}), contents, format.Wishes{}, 0)
	if err != nil || len(table.Bad) > 0 {
		t.Fatalf("error %v, bad rows %q", err, table.Bad)
	}
	streamed, err := formattest.Read(streamingReader(), contents, format.Wishes{}, 0)
	if err != nil || !slices.Equal(streamed.Rows, table.Rows) {
		t.Fatalf("as streams, the pages give other rows, or the error %v", err)
	}
	return table
}

// claimsOf reads the Parquet files of a folder, but for some.
func claimsOf(t *testing.T, folder string, except ...string) (claims []formattest.Claim) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		if !slices.Contains(except, filepath.Base(path)) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				byDuckDB := strings.HasPrefix(filepath.Base(path), "duckdb") // pyarrow cannot read all of those
				claims = append(claims, formattest.Claim{Path: path, Rows: read(t, formattest.Contents(t, path)).Rows, PyArrow: !byDuckDB, DuckDB: byDuckDB})
			})
		}
	}
	return claims
}

func TestCorpus(t *testing.T) {
	formattest.AskPeers(t, claimsOf(t, testenv.Corpus(t, "parquet"), "int96_from_spark.parquet"))
}

// The peers overflow on this file. These are the times that Spark was given, in UTC.
func TestCorpusInt96FromSpark(t *testing.T) {
	table := read(t, formattest.Contents(t, filepath.Join(testenv.Corpus(t, "parquet"), "int96_from_spark.parquet")))
	formattest.WantRows(t, table.Rows, `["2024-01-01 20:34:56.123456"]`, `["2024-01-01 01:00:00"]`, `["9999-12-31 03:00:00"]`,
		`["2024-12-30 23:00:00"]`, `[null]`, `["290000-12-30 23:00:00"]`)
}

func TestWhatPeersWrite(t *testing.T) {
	folder := t.TempDir()
	if output, err := exec.Command(testenv.Python(t), "testdata/write.py", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	formattest.AskPeers(t, claimsOf(t, folder))
}
