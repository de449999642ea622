package runner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"tarn/internal/definition"
	"tarn/internal/diag"
	"tarn/internal/task"
	"tarn/internal/workflow"
	"tarn/internal/workflow/journal"
	"tarn/internal/workflow/runs"
)

// undoPatience is how long a run that is stopping spends on removing what it made.
const undoPatience = 10 * time.Minute

// Run checks a request and runs it. How the run ended is in its End; an error means that it could not start or be recorded.
func (r *Runner) Run(ctx context.Context, request Request) (runs.Run, error) {
	return r.RunAs(ctx, runs.NewID(time.Now()), request)
}

// RunAs is Run for a caller that must know the ID beforehand.
func (r *Runner) RunAs(ctx context.Context, id string, request Request) (runs.Run, error) {
	p, err := r.plan(ctx, request, id)
	if err != nil {
		return runs.Run{}, err
	}
	s, err := p.create(p.root.Definition)
	if err != nil {
		return runs.Run{}, err
	}
	defer s.close()
	return s.run(ctx, s.begin(""))
}

func (p *plan) create(d *definition.Definition) (*session, error) {
	kept, err := json.Marshal(p.request.kept(d))
	if err != nil {
		return nil, err
	}
	opened, err := p.Store.Create(runs.Header{ID: p.id, Name: d.Name, File: p.request.File, Started: time.Now().UTC(), Request: kept})
	return &session{p, opened}, err
}

// RequestOf returns what a run was asked to do.
func RequestOf(run runs.Run) (request Request, err error) {
	err = json.Unmarshal(run.Request, &request)
	request.Resumed = true
	return request, err
}

// GiveAgain adds the secrets that the run did not keep, and refuses any other change.
func (r *Request) GiveAgain(params map[string]string, input json.RawMessage) error {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if kept, ok := r.Params[name]; ok && kept != params[name] {
			return diag.Usage("a resumed run keeps its parameter %s", diag.Quote(name)).Try("start a new run to change it")
		}
	}
	for _, name := range r.WithheldParams {
		if _, ok := params[name]; !ok {
			return diag.Usage("the parameter %s is a secret, so the run did not keep it", diag.Quote(name)).Try("give it again with --param")
		}
	}
	switch {
	case r.WithheldInput && input == nil:
		return diag.Usage("the input holds a secret, so the run did not keep it").Try("give it again with --input")
	case r.WithheldInput:
		r.Input = input
	case input != nil:
		return diag.Usage("a resumed run keeps its input").Try("start a new run to change it")
	}
	if r.Params == nil {
		r.Params = map[string]string{}
	}
	maps.Copy(r.Params, params)
	return nil
}

// Resume loads a run's file again and goes on with it. If from names a state, that and all after it run anew.
func (r *Runner) Resume(ctx context.Context, id string, request Request, from string) (runs.Run, error) {
	p, err := r.plan(ctx, request, id)
	if err != nil {
		return runs.Run{}, err
	}
	s, past, history, err := p.reopen()
	if err != nil {
		return runs.Run{}, err
	}
	defer s.close()
	if from != "" && !p.root.machine.Has(from) && !history.Knows(from) {
		return runs.Run{}, diag.Usage("the run has no step %s", diag.Quote(from)).Try("tarn runs show %s lists them", id)
	}
	if from == "" && past.Status == runs.Succeeded {
		r.Note("the run has succeeded already; --from-step runs a part of it again")
		return runs.Run{Header: s.Header, End: past}, nil
	}
	if past.Kind != journal.End || past.Error == runs.Interrupted || past.Error == runs.Cancelled {
		if err := s.undo(ctx); err != nil {
			return runs.Run{}, err
		}
		if history, err = s.History(); err != nil {
			return runs.Run{}, err
		}
	}
	begin := s.begin(from)
	return s.run(ctx, append(history.Renewals(begin), begin)...)
}

// Cancel stops a run, in whichever process it is, and removes what it has left behind.
func (r *Runner) Cancel(ctx context.Context, id string, request Request) (runs.Run, error) {
	run, err := r.Store.Cancel(ctx, id)
	if err != nil {
		return run, err
	}
	if run.End.Status == runs.Succeeded {
		return run, diag.New("the run %s has succeeded already", id)
	}
	s, end, _, err := r.newPlan(request, id).reopen() // its file may be broken or gone, and is not needed
	if err != nil {
		return run, err
	}
	defer s.close()
	if end.Kind != journal.End || end.Error == runs.Interrupted { // or a server would resume it
		end = journal.Event{Kind: journal.End, Time: time.Now().UTC(), Status: runs.Failed, Error: runs.Cancelled, Text: runs.ErrCancelled.Error()}
	}
	run.End = end
	return run, errors.Join(s.undo(ctx), s.Write(end))
}

// session is a plan that holds its run's journal.
type session struct {
	*plan
	*runs.Session
}

// reopen also returns the last event of the journal, and its history.
func (p *plan) reopen() (_ *session, last journal.Event, history *journal.History, _ error) {
	opened, err := p.Store.Reopen(p.id)
	if err != nil {
		return nil, last, nil, err
	}
	history = &journal.History{}
	if err := p.Store.Read(p.id, func(e journal.Event) { history.Add(e); last = e }); err != nil {
		return nil, last, nil, errors.Join(err, opened.Close())
	}
	return &session{p, opened}, last, history, nil
}

func (s *session) close() { _ = s.Close() } // every write has been checked

// Write records an event without its secrets.
func (s *session) Write(event journal.Event) error {
	if event.Text != "" {
		event.Text = s.secrets.redact(event.Text)
	}
	if event.Data != nil && event.Kind != journal.Undo {
		var changed bool
		if event.Data, changed = s.secrets.redactJSON(event.Data); changed && event.Kind == journal.Done {
			event.Data = nil // a later session must not go on with the wrong result, so it asks again
		}
	}
	err := s.Session.Write(event)
	if err == nil {
		s.Observe(event)
	}
	return err
}

func (s *session) begin(from string) journal.Event {
	digest := sha256.Sum256(s.root.Machine)
	outline := s.root.machine.Outline()
	if s.root.Graph != nil {
		outline = s.root.Graph.Outline()
	}
	return journal.Event{Kind: journal.Begin, Time: time.Now().UTC(), Label: s.ID, State: from, Digest: hex.EncodeToString(digest[:8]), Outline: outline}
}

func (s *session) run(ctx context.Context, opening ...journal.Event) (runs.Run, error) {
	for _, event := range opening {
		if err := s.Write(event); err != nil {
			return runs.Run{}, err
		}
	}
	history, err := s.History()
	if err != nil {
		return runs.Run{}, err
	}
	watched, stop := s.Watch(ctx)
	defer stop(nil)
	end := journal.Event{Kind: journal.End, Status: runs.Failed}
	options := workflow.Options{
		ID: s.ID, Name: s.root.Name, Input: s.root.Input, Started: s.Started, Region: s.request.Region, InOrder: s.request.Mock != "",
		Tasks: guarded{s.root.tasks, &s.secrets}, Objects: task.Objects{Stores: s.Env.Locations.Stores}, Journal: s, History: history,
	}
	if s.root.Graph != nil {
		options.Needs = s.root.Graph.Needs()
	}
	end.Data, err = workflow.Run(watched, s.root.machine, options)
	failure, failed := errors.AsType[*workflow.Failure](err)
	switch {
	case err == nil:
		end.Status = runs.Succeeded
	case failed:
		end.Error, end.Text = failure.Name, s.secrets.redact(failure.Cause)
		s.noteLeft()
	default:
		end.Error, end.Text = runs.Interrupted, "the run was interrupted"
		if ctx.Err() == nil {
			end.Text = err.Error()
		}
		if errors.Is(err, runs.ErrCancelled) {
			end.Error = runs.Cancelled
		}
		if err := s.undo(context.WithoutCancel(ctx)); err != nil {
			s.Note(err.Error())
			s.noteLeft()
		}
	}
	end.Time = time.Now().UTC()
	if err := s.Write(end); err != nil {
		return runs.Run{}, err
	}
	end.Data, _ = s.secrets.redactJSON(end.Data)
	return runs.Run{Header: s.Header, End: end}, nil
}

func (s *session) noteLeft() {
	for _, note := range LeftBehind(s.Store, s.ID) {
		s.Note(note)
	}
}

// LeftBehind tells of the clusters that a run has made and not removed.
func LeftBehind(store runs.Store, id string) (notes []string) {
	var history journal.History
	_ = store.Read(id, history.Add) // as far as it can be read
	for _, undo := range history.Left() {
		notes = append(notes, undo.Thing+" still exists; tarn runs cancel "+id+" removes it")
	}
	return notes
}

func (s *session) undo(ctx context.Context) error {
	history, err := s.History()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, undoPatience)
	defer cancel()
	env := s.env(filepath.Dir(s.request.File))
	if s.root != nil {
		env = s.root.tasks.Env
	}
	tasks := &task.Router{Env: env, Services: services(env)}
	if err := workflow.Undo(ctx, workflow.Options{ID: s.ID, Tasks: tasks, Journal: unfailing{s}, History: history}); err != nil {
		return errors.New(s.secrets.redact(err.Error()))
	}
	return nil
}

// unfailing lets a cluster be terminated even though the disk is full.
type unfailing struct{ journal.Writer }

func (u unfailing) Write(event journal.Event) error {
	_ = u.Writer.Write(event) // the session's next write reports it
	return nil
}
