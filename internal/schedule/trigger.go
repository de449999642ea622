package schedule

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tarn/internal/dataset"
	"tarn/internal/definition/timetable"
	"tarn/internal/diag"
	"tarn/internal/store"
)

const (
	// longestLook keeps a store that hangs from stopping a trigger for good.
	longestLook = 5 * time.Minute
	// longestOpening keeps such a store from holding up the other pipelines at the start.
	longestOpening = time.Second
)

// watch is a trigger's memory between looks.
type watch struct {
	looking     chan struct{} // nil between looks, and closed at the end of each
	lookedAt    time.Time
	lastFound   map[string]string
	lookProblem error
}

// takeFirstLooks waits for them, so that a file which comes once the server is open is not taken for one that was there.
func (s *Server) takeFirstLooks(ctx context.Context) {
	var looks []chan struct{}
	s.each(func(p *pipeline) {
		if p.look(ctx, s.options.Now()); p.looking != nil {
			looks = append(looks, p.looking)
		}
	})
	patience, cancel := context.WithTimeout(ctx, longestOpening)
	defer cancel()
	for _, done := range looks {
		select {
		case <-done:
		case <-patience.Done():
		}
	}
}

// look lists a trigger's files, if it is time to, without holding up the others.
func (p *pipeline) look(ctx context.Context, now time.Time) {
	if !p.ready() || p.looking != nil {
		return
	}
	f, trigger := p.file, p.file.Timing.Trigger
	if trigger == nil {
		p.watch = watch{}
		if p.state.Trigger != "" {
			p.change(func(s *state) { s.Trigger, s.Seen = "", nil })
		}
		return
	}
	if now.Sub(p.lookedAt).Round(time.Second) < trigger.Every && p.state.Trigger == trigger.Files {
		return
	}
	p.looking, p.lookedAt = make(chan struct{}), now
	locations := *p.server.options.Locations
	locations.Stores = locations.Stores.In(filepath.Dir(f.path))
	p.server.work.Go(func() {
		ctx, cancel := context.WithTimeout(ctx, longestLook)
		defer cancel()
		files, err := locations.Find(ctx, trigger.Files)
		found := make(map[string]string, len(files))
		for _, file := range files {
			found[file.URL] = versionOf(file, trigger)
		}
		p.server.mu.Lock()
		defer p.server.mu.Unlock()
		close(p.looking)
		if p.looking, p.lookProblem = nil, err; err == nil && p.file == f && p.ready() {
			if p.arrive(trigger, found, now); p.server.started {
				p.advance()
			}
		}
	})
}

// versionOf has the time at which a file was sent, since one that signals a run may be the same each day.
// It has none for data that is given to its run, which must not load the same rows again.
func versionOf(file dataset.File, trigger *timetable.Trigger) string {
	if trigger.Param != "" && file.Size > 0 && dataset.IsData(store.Base(file.Key)) {
		return fmt.Sprint(file.Size, " ", file.ETag)
	}
	return fmt.Sprint(file.Size, " ", file.ETag, " ", file.Modified)
}

// isSameVersion compares times only if both have one.
func isSameVersion(a, b string) bool {
	return strings.HasPrefix(a+" ", b+" ") || strings.HasPrefix(b+" ", a+" ")
}

// arrive queues runs for the files that are new or changed, and that two looks found alike:
// on a disk, one may still be growing. Those that a new trigger finds at first have not arrived.
func (p *pipeline) arrive(trigger *timetable.Trigger, found map[string]string, now time.Time) {
	before := p.lastFound
	p.lastFound = found
	if p.state.Trigger != trigger.Files {
		if p.change(func(s *state) { s.Trigger, s.Seen = trigger.Files, found }) && len(found) > 0 {
			p.log("the trigger is new, so no run starts for the %s there already", diag.Count(int64(len(found)), "file"))
		}
		return
	}
	seen := make(map[string]string, len(found))
	var arrived []string
	for name, version := range found {
		old, known := p.state.Seen[name]
		switch {
		case known && isSameVersion(old, version):
			seen[name] = version
		case before[name] == version && (trigger.Param == "" || len(p.state.Queue)+len(arrived) < longestQueue):
			seen[name], arrived = version, append(arrived, name)
		case known:
			seen[name] = old
		}
	}
	// A file is forgotten only once two looks have missed it, and never when none is found: a disk may be unmounted.
	for name, version := range p.state.Seen {
		if _, wasThere := before[name]; seen[name] == "" && (wasThere || before == nil || len(found) == 0) {
			seen[name] = version
		}
	}
	if maps.Equal(seen, p.state.Seen) {
		return
	}
	slices.Sort(arrived)
	p.change(func(s *state) {
		s.Seen = seen
		for _, name := range arrived {
			switch {
			case trigger.Param != "":
				s.Queue = append(s.Queue, order{Date: now, Params: map[string]string{trigger.Param: name}})
			case !slices.ContainsFunc(s.Queue, func(o order) bool { return o.Activated.IsZero() }): // one that has yet to start will see them all
				s.Queue = append(s.Queue, order{Date: now})
			}
		}
	})
}
