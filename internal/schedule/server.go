// Package schedule runs the workflows of a folder by themselves: on their schedules, and when files arrive.
//
// No run is lost or doubled, whenever the process dies. Each pipeline has a state file that is
// replaced at once. One write moves its place in the schedule and queues the runs that are due;
// another gives the first of those its ID before that run is made. So whoever finds an ID there asks
// the store of runs: if it has no such run it is started, and if it was cut short it is resumed.
package schedule

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"tarn/internal/diag"
	"tarn/internal/location"
	"tarn/internal/pause"
	"tarn/internal/runner"
	"tarn/internal/workflow/runs"
)

// Options say what is served, and with what.
type Options struct {
	Dir   string // absolute
	State string // the folder of the state files
	Runs  runs.Store
	// Request has the settings that every run is given.
	Request   runner.Request
	Locations *location.Resolver
	// WithRunner lends a runner for one run of a pipeline.
	WithRunner func(pipeline string, use func(*runner.Runner) error) error
	Keep       time.Duration // how long a run is kept; 0 is for ever
	Grace      time.Duration // how long runs may go on once the server is told to stop
	Now        func() time.Time
	Log        func(pipeline, text string)
}

// Server serves one folder. Its methods are safe for concurrent use.
type Server struct {
	options Options
	// running is the context of runs, which outlasts that of Run by the grace.
	running   context.Context
	interrupt context.CancelFunc
	work      sync.WaitGroup

	files    map[string]*file // only tick uses these three
	index    runs.Index
	prunedAt time.Time

	mu                sync.Mutex // guards every pipeline too
	pipelines         map[string]*pipeline
	clashes           []Pipeline // files whose name another has
	started, stopping bool
}

// Pipeline is a workflow of the folder as it stands.
type Pipeline struct {
	Name, File, Schedule, Timezone, Trigger string
	Next                                    time.Time // or zero
	Problem                                 error     // why it is not being run
	Params                                  map[string]string
	Running, Queued                         int
}

// Open reads the folder and notes the files that triggers find there, and starts no run yet.
func Open(ctx context.Context, options Options) (*Server, error) {
	if _, err := os.ReadDir(options.Dir); err != nil {
		return nil, diag.Usage("%w", err).Try("name a folder of pipelines")
	}
	if err := os.MkdirAll(options.State, 0o700); err != nil {
		return nil, diag.New("cannot record the schedules: %w", err).Try("set TARN_HOME to a folder that you can write to")
	}
	s := &Server{options: options, index: runs.Index{Store: options.Runs}, pipelines: map[string]*pipeline{}}
	s.running, s.interrupt = context.WithCancel(context.WithoutCancel(ctx))
	s.reload(ctx, options.Now())
	s.takeFirstLooks(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started = true
	return s, nil
}

// Run serves until ctx ends, and then closes the server.
func (s *Server) Run(ctx context.Context) {
	defer s.Close()
	for {
		s.tick(ctx)
		if pause.For(ctx, time.Second-time.Duration(s.options.Now().Nanosecond())) != nil {
			return
		}
	}
}

func (s *Server) tick(ctx context.Context) {
	s.reload(ctx, s.options.Now())
	now := s.options.Now()
	s.each(func(p *pipeline) {
		p.fire(now)
		p.look(ctx, now)
		p.advance()
	})
	s.prune(now)
}

func (s *Server) each(do func(*pipeline)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(s.pipelines)) {
		do(s.pipelines[name])
	}
}

// Close starts no more runs, gives those under way their grace, and interrupts the rest for the next server to resume.
func (s *Server) Close() {
	s.mu.Lock()
	s.stopping = true
	s.mu.Unlock()
	defer time.AfterFunc(s.options.Grace, s.interrupt).Stop()
	s.work.Wait()
	s.interrupt()
	s.each((*pipeline).release)
}

// Pipelines returns the folder's workflows, by name.
func (s *Server) Pipelines() []Pipeline {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := slices.Clone(s.clashes)
	for _, p := range s.pipelines {
		if p.file != nil {
			list = append(list, p.describe())
		}
	}
	slices.SortFunc(list, func(a, b Pipeline) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File)) })
	return list
}
