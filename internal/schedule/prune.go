package schedule

import (
	"time"

	"tarn/internal/diag"
	"tarn/internal/runner"
	"tarn/internal/workflow/runs"
)

// prune removes, once an hour, the served pipelines' runs that ended before Keep.
// It leaves each one's newest, and those that still have something to do or to remove.
func (s *Server) prune(now time.Time) {
	if s.options.Keep == 0 || now.Sub(s.prunedAt) < time.Hour {
		return
	}
	s.prunedAt = now
	current := map[string]string{}
	s.each(func(p *pipeline) {
		if p.file != nil && p.state != nil {
			if current[p.name] = ""; p.state.Current != nil {
				current[p.name] = p.state.Current.ID
			}
		}
	})
	store, removed, met := s.options.Runs, map[string]int64{}, map[string]bool{}
	list, _ := s.index.List() // what cannot be read stays
	for _, run := range list {
		id, served := current[run.Name]
		hasNewer := met[run.Name]
		met[run.Name] = true
		if !served || !hasNewer || run.ID == id || run.End.Status == runs.Running ||
			now.Sub(run.Started) < s.options.Keep || now.Sub(run.End.Time) < s.options.Keep || runner.LeftBehind(store, run.ID) != nil {
			continue
		}
		if err := store.Remove(run.ID); err != nil {
			s.options.Log(run.Name, err.Error())
		} else {
			removed[run.Name]++
		}
	}
	for name, n := range removed {
		s.options.Log(name, "removed "+diag.Count(n, "old run"))
	}
}
