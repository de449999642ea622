package dataset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"tarn/internal/data"
	"tarn/internal/data/datatest"
	"tarn/internal/format"
	"tarn/internal/store"
)

func memoryFile(name, contents string) File {
	return File{Object: store.Object{Size: int64(len(contents))}, URL: name, Name: name, Open: format.Ranges(strings.NewReader(contents))}
}

// outcome is all that a copy to JSON gives.
type outcome struct {
	Schema, Rows, Err string
	Rejected          []string
	Counts            []int64
}

// copyOut reads files as the copy job does, and also returns how many passes wrote.
func copyOut(ctx context.Context, files []File, options ReadOptions, wishes format.Wishes, scanFirst bool) (result outcome, passes int) {
	source, err := Open(ctx, files, options)
	if err == nil && scanFirst {
		err = source.Scan(ctx)
	}
	for ; err == nil; err = source.Refine(ctx) {
		var out bytes.Buffer
		var reports Reports
		if result, passes = (outcome{}), passes+1; options.AllowBadRows {
			reports.Reject = func(row format.BadRow) error {
				result.Rejected = append(result.Rejected, row.Reason.Error())
				return nil
			}
		}
		rows := source.Rows(wishes, reports)
		if err = write(ctx, Destination{Pipe: &out}, rows, WriteOptions{Output: Output{Format: JSON}, Threads: options.Threads}); err == nil {
			result.Schema, result.Rows, result.Counts = rows.Schema().String(), out.String(), source.RowCounts()
			return result, passes
		}
		if !errors.Is(err, format.ErrMisfit) {
			break
		}
	}
	return outcome{Err: err.Error()}, passes
}

func write(ctx context.Context, to Destination, rows data.Source, options WriteOptions) error {
	change, err := to.Begin(ctx, BeginOptions{})
	if err != nil {
		return err
	}
	defer change.Abort()
	sink, err := change.NewSink(ctx, rows.Schema(), options)
	if err != nil {
		return err
	}
	defer sink.Close()
	if _, err = data.Transfer(ctx, rows, sink, options.Threads); err == nil {
		err = sink.Finish(ctx)
	}
	if err != nil {
		return err
	}
	return change.Commit(ctx, nil, nil)
}

// surprises are columns whose rare values change what the usual ones would be taken for.
var surprises = [][]string{
	{"1", "2.5", "9007199254740993", "007", "NA", "1e400", "2.0"},
	{"", "7", "x", "true", "2024-01-01"},
	{"2024-01-31", "2024-01-31 08:00:00", "2024-01-31 08:00:00.000000001", "2024-01-31T08:00:00Z", "03/04/2024"},
	{"03/04/2024", "25/04/2024", "04/25/2024"},
	{"1.234", `"12,5"`, `"1.234,5"`, "0.5", `"1,234"`},
	{"90071992547409.93", "0.000417", "123456789012345678901234", "1.500"},
	{"text", "\"a,b,c\n1,2,3\n4,5,6\n7,8,9\n1,2,3\n4,5,6\n\"", `"say ""so"""`, `""`},
}

func surprisingFiles(r *rand.Rand) (files []File) {
	columns := r.Perm(len(surprises))[:4]
	for i := range 1 + r.IntN(3)*r.IntN(20) {
		mine := columns[r.IntN(8)/7:][:3]
		text := fmt.Sprintf("c%d,c%d,c%d\n", mine[0], mine[1], mine[2])
		for range r.IntN(200 / (1 + i)) {
			for k, column := range mine {
				values := surprises[column]
				text += values[r.IntN(len(values))*(r.IntN(150)/149)] + ",,\n"[k:k+1]
			}
			if r.IntN(900) == 0 {
				text += "short\n"
			}
		}
		files = append(files, memoryFile(fmt.Sprintf("%02d.csv", i), text))
	}
	return files
}

func TestSamplesSplitsAndThreadsChangeNothing(t *testing.T) {
	rewritten := 0
	for seed := range 600 {
		r := datatest.Seeded(seed)
		files := surprisingFiles(r)
		options := ReadOptions{Threads: 1, AllowBadRows: seed%2 == 0}
		var wishes format.Wishes
		if seed%4 == 0 {
			wishes.Field("c0").Type, wishes.Field("c3").Type = new(data.BigInt.Type()), new(data.Date.Type())
		}
		want, _ := copyOut(t.Context(), files, options, wishes, true)
		options.Threads, options.splitBytes, options.sampleBytes = 1+r.IntN(5), 30+r.Int64N(1000), 1+r.Int64N(200)
		got, passes := copyOut(t.Context(), files, options, wishes, false)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d:\n got %.900v\nwant %.900v", seed, got, want)
		}
		rewritten += min(max(passes-1, 0), 1)
	}
	if rewritten < 200 {
		t.Errorf("only %d samples misled", rewritten)
	}
}

func TestAColumnThatFillsLateIsWrittenOnce(t *testing.T) {
	text := "id,fee\n" + strings.Repeat("1,\n", 2_000_000) + strings.Repeat("2,2.5\n", 1_000_000)
	got, passes := copyOut(t.Context(), []File{memoryFile("a.csv", text)}, ReadOptions{Threads: 2}, format.Wishes{}, false)
	if got.Schema != "id:bigint,fee:double" || passes != 1 || got.Counts[0] != 3_000_000 {
		t.Errorf("got %s and %v rows in %d passes, %s", got.Schema, got.Counts, passes, got.Err)
	}
}

func TestAKeyThatComesLateIsNotLacking(t *testing.T) {
	early := strings.Repeat(`{"a":1}`+"\n", 100)
	late := memoryFile("a.json", early+strings.Repeat(`{"a":1,"b":2}`+"\n", 100))
	for want, files := range map[int][]File{0: {late}, 1: {late, memoryFile("b.json", early)}} {
		source, err := Open(t.Context(), files, ReadOptions{Threads: 2, splitBytes: 200})
		if err == nil {
			err = source.Scan(t.Context())
		}
		if err == nil {
			_, err = data.Drain(t.Context(), source.Rows(format.Wishes{}, Reports{}), 2)
		}
		if err != nil {
			t.Fatal(err)
		}
		if notes := source.Notes(); len(notes) != want {
			t.Errorf("%d files: got the notes %q", len(files), notes)
		}
	}
}
