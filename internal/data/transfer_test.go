package data_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"tarn/internal/data"
)

// counting is a Source of consecutive numbers, and a Sink that gathers them.
type counting struct {
	splits, rowsPerSplit int
	failsAt              []int
	got                  []int64
}

func (*counting) Schema() data.Schema { return data.Schema{{Name: "n", Type: data.BigInt.Type()}} }

func (c *counting) Splits(context.Context) iter.Seq2[data.Split, error] {
	return func(yield func(data.Split, error) bool) {
		for i := 0; i < c.splits && yield(&countingSplit{counting: c, index: i, misplaced: i%3 == 1}, nil); i++ {
			continue
		}
	}
}

type countingSplit struct {
	*counting
	index     int
	misplaced bool
}

func (s *countingSplit) Read(_ context.Context, out data.Output) error {
	batch := data.NewBatch(s.Schema())
	for row := range s.rowsPerSplit {
		batch.Reset()
		if data.Append(batch.Columns[0], int64(s.index*s.rowsPerSplit+row)); s.misplaced {
			data.Values[int64](batch.Columns[0])[0] = -1
		}
		batch.Rows = 1
		runtime.Gosched()
		if err := out.Emit(batch); err != nil {
			return err
		}
	}
	if slices.Contains(s.failsAt, s.index) {
		return fmt.Errorf("split %d", s.index)
	}
	return nil
}

func (s *countingSplit) Settle(err error) error {
	if s.misplaced {
		s.misplaced = false
		return data.ErrReadAgain
	}
	return err
}

func (c *counting) NewEncoder() data.Encoder { return &gatherer{sink: c} }

type gatherer struct {
	sink *counting
	held []int64
}

func (g *gatherer) Encode(b data.Batch) error {
	g.held = append(g.held, data.Values[int64](b.Columns[0])...)
	return nil
}

// Size makes some splits overflow, so that they are appended in parts.
func (g *gatherer) Size() int   { return len(g.held) << (20 + 4*(int(g.held[0])/g.sink.rowsPerSplit&1)) }
func (g *gatherer) Seal() error { return nil }
func (g *gatherer) Reset()      { g.held = g.held[:0] }

func (g *gatherer) Append(context.Context) error {
	g.sink.got = append(g.sink.got, g.held...)
	return nil
}

func TestTransferKeepsOrder(t *testing.T) {
	for threads := 1; threads <= 9; threads++ {
		c := &counting{splits: 50, rowsPerSplit: 5}
		rows, err := data.Transfer(t.Context(), c, c, threads)
		if err != nil || rows != 250 {
			t.Fatalf("%d threads moved %d rows of which %d arrived, %v", threads, rows, len(c.got), err)
		}
		requireCounting(t, c.got, rows)
	}
}

func TestTransferReportsTheFirstFailureInTheData(t *testing.T) {
	for threads := 1; threads <= 9; threads++ {
		c := &counting{splits: 50, rowsPerSplit: 5, failsAt: []int{7, 8, 9}}
		if _, err := data.Transfer(t.Context(), c, c, threads); err == nil || err.Error() != "split 7" {
			t.Errorf("%d threads gave %v", threads, err)
		}
	}
}

func TestTransferStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := data.Transfer(ctx, &counting{splits: 1 << 40, rowsPerSplit: 5}, data.Visitor(func(data.Batch) error {
		cancel()
		return nil
	}), 3)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// dividing is a Divisible sink that notes where its runs end. Its source has long splits.
type dividing struct {
	counting
	ends                 []int
	badRows              []int64
	failsAppend, appends int
}

const rowsPerRun = 3

func newDividing(splits int) *dividing {
	return &dividing{counting: counting{splits: splits, rowsPerSplit: 200}}
}

func (*dividing) RunBytes() int { return 8 * rowsPerRun }

func (d *dividing) NewEncoder() data.Encoder { return &divider{gatherer{sink: &d.counting}, d} }

type divider struct {
	gatherer
	*dividing
}

func (d *divider) Encode(b data.Batch) error {
	runtime.Gosched()
	for _, v := range data.Values[int64](b.Columns[0]) {
		if slices.Contains(d.badRows, v) {
			return fmt.Errorf("row %d", v)
		}
	}
	return d.gatherer.Encode(b)
}

// Size lets a worker read only a part of its split before its turn.
func (d *divider) Size() int { return len(d.held) << 17 }

func (d *divider) Append(ctx context.Context) error {
	if d.appends++; d.appends == d.failsAppend {
		return errors.New("disk full")
	}
	d.ends = append(d.ends, len(d.got)+len(d.held))
	return d.gatherer.Append(ctx)
}

func TestSharedRunsAreTheSameWithAnyThreads(t *testing.T) {
	for _, splits := range []int{1, 7} {
		alone := newDividing(splits)
		for threads := 1; threads <= 9; threads++ {
			d := alone
			if threads > 1 {
				d = newDividing(splits)
			}
			rows, err := data.Transfer(t.Context(), d, d, threads)
			if err != nil || rows != int64(splits*d.rowsPerSplit) || d.ends[0] != rowsPerRun || !slices.Equal(d.ends, alone.ends) {
				t.Fatalf("%d threads moved %d rows in runs that end at %v, %v", threads, rows, d.ends, err)
			}
			requireCounting(t, d.got, rows)
		}
	}
}

func TestSharedRunsReportTheFirstFailure(t *testing.T) {
	for threads := 1; threads <= 9; threads++ {
		for _, first := range []int64{0, 100, 197, 199, 201, 390} {
			d := newDividing(4)
			d.badRows, d.failsAt = []int64{first, first + 2, first + 4, first + 200}, []int{int(first) / d.rowsPerSplit}
			if _, err := data.Transfer(t.Context(), d, d, threads); err == nil || err.Error() != fmt.Sprint("row ", first) {
				t.Errorf("%d threads gave %v for row %d", threads, err, first)
			}
		}
		for n := 1; n < 140; n += 13 {
			d := newDividing(4)
			d.failsAppend = n
			if _, err := data.Transfer(t.Context(), d, d, threads); err == nil || err.Error() != "disk full" || d.appends != n {
				t.Errorf("%d threads gave %v, and %d appends, when append %d failed", threads, err, d.appends, n)
			}
		}
	}
}

// swelling is a Divisible sink whose runs are far larger than their columns.
type swelling struct {
	counting
	encoders atomic.Int32
}

func (*swelling) RunBytes() int { return 8 }

func (s *swelling) NewEncoder() data.Encoder {
	s.encoders.Add(1)
	return &swollen{gatherer{sink: &s.counting}}
}

type swollen struct{ gatherer }

func (*swollen) Size() int { return 40 << 20 }

// Append is slow, so that runs pile up if they may.
func (s *swollen) Append(ctx context.Context) error {
	time.Sleep(time.Millisecond)
	return s.gatherer.Append(ctx)
}

func TestFewLargeRunsWaitForASlowSink(t *testing.T) {
	s := &swelling{counting: counting{splits: 1, rowsPerSplit: 100}}
	rows, err := data.Transfer(t.Context(), s, s, 8)
	if held := s.encoders.Load(); err != nil || held > 3 {
		t.Errorf("%d runs of 40 MB were held at once, %v", held, err)
	}
	requireCounting(t, s.got, rows)
}

func requireCounting(t *testing.T, got []int64, rows int64) {
	t.Helper()
	for i, v := range got {
		if v != int64(i) {
			t.Fatalf("row %d is %d", i, v)
		}
	}
	if int64(len(got)) != rows {
		t.Fatalf("%d of %d rows arrived", len(got), rows)
	}
}
