package ranged

import (
	"context"

	"tarn/internal/format/buffer"
)

// Window moves over a range of a file.
type Window struct {
	Unread    []byte // within storage
	storage   []byte
	next, end int64 // what is not yet fetched
	// Wary keeps it from fetching more than a glimpse until the next Take, since what follows may be skipped.
	Wary bool
}

// glimpseBytes are enough to see what a range starts with.
const glimpseBytes = 16 << 10

// Offset is where in the file the unread bytes start.
func (w *Window) Offset() int64 { return w.next - int64(len(w.Unread)) }

// Cover sets the range, for the next Start.
func (w *Window) Cover(offset, size int64) { w.Unread, w.next, w.end = nil, offset, offset+size }

// Skip consumes size bytes, which are left, without fetching them.
func (w *Window) Skip(size int) {
	held := min(size, len(w.Unread))
	w.Unread, w.next = w.Unread[held:], w.next+int64(size-held)
}

// Left is how many bytes of the range are not consumed.
func (w *Window) Left() int64 { return w.end - w.Offset() }

// Fetcher keeps the windows of a scan filled. Columns advance together, so when
// one window runs dry, all that are low are filled at once.
type Fetcher struct {
	ctx     context.Context
	file    File
	windows []*Window
	arena   []byte
	spill   []byte // for a page that its window does not hold
	pieces  []piece
}

// NewFetcher returns a Fetcher for one goroutine, which must close it.
func (f File) NewFetcher(ctx context.Context) *Fetcher { return &Fetcher{ctx: ctx, file: f} }

// DropTaken frees the memory of the last Take or Again.
func (f *Fetcher) DropTaken() { buffer.Release(&f.spill) }

// Close frees the memory of the windows.
func (f *Fetcher) Close() {
	buffer.Release(&f.arena)
	f.DropTaken()
}

// Start shares a budget of bytes among the windows, whose ranges are set, by their sizes.
func (f *Fetcher) Start(windows []*Window, budget int) error {
	f.windows = windows
	var total int64
	for _, w := range f.windows {
		total += w.end - w.next
	}
	share := func(w *Window) int {
		size := w.end - w.next
		least := 1 + budget/16/len(f.windows) // so that a small chunk takes one request
		return int(min(size, int64(max(least, int(float64(size)/float64(total)*float64(budget))))))
	}
	size := 0
	for _, w := range f.windows {
		size += share(w)
	}
	arena := buffer.Exchange(&f.arena, size)
	for _, w := range f.windows {
		w.Unread, w.storage, arena = nil, arena[:share(w)], arena[share(w):]
		w.Wary = w.Wary && share(w) > budget/3 // each that is may cost a round trip of its own
	}
	return f.fill(nil)
}

// fill fetches the pieces, and tops up needy and whichever windows are half empty.
func (f *Fetcher) fill(needy *Window, pieces ...piece) error {
	f.pieces = append(f.pieces[:0], pieces...)
	for _, w := range f.windows {
		room := len(w.storage)
		if w.Wary && (w != needy || len(w.Unread) < glimpseBytes) {
			room = min(room, glimpseBytes)
		}
		if w.next < w.end && (w == needy || len(w.Unread) <= room/2) {
			kept := copy(w.storage, w.Unread)
			w.Unread = w.storage[:min(int64(room), int64(kept)+w.end-w.next)]
			f.pieces = append(f.pieces, piece{w.next, w.Unread[kept:]})
			w.next += int64(len(w.Unread) - kept)
		}
	}
	return f.file.fetch(f.ctx, f.pieces...)
}

// More fetches at least one more byte into w, which must have one left.
func (f *Fetcher) More(w *Window) error {
	if len(w.Unread) == len(w.storage) {
		w.storage = make([]byte, 2*len(w.storage))
	}
	return f.fill(w)
}

// Take consumes size bytes of w, which has them left. They are good until the next call to the Fetcher.
func (f *Fetcher) Take(w *Window, size int) ([]byte, error) {
	w.Wary = false
	missing := size - len(w.Unread)
	if missing <= 0 {
		taken := w.Unread[:size]
		w.Unread = w.Unread[size:]
		return taken, nil
	}
	taken := buffer.Exchange(&f.spill, size)
	rest := piece{w.next, taken[copy(taken, w.Unread):]}
	w.Unread, w.next = nil, rest.end()
	return taken, f.fill(w, rest)
}

// Again fetches bytes that were taken before. They are good until the next call to the Fetcher.
func (f *Fetcher) Again(offset int64, size int) ([]byte, error) {
	into := buffer.Exchange(&f.spill, size)
	return into, f.file.fetch(f.ctx, piece{offset, into})
}
