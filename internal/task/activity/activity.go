// Package activity does the tasks that a Data Pipeline compiles to. This machine stands
// in for its clusters and instances, and each activity ends in one of tarn's own jobs.
package activity

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"tarn/internal/awsapi"
	"tarn/internal/diag"
	"tarn/internal/pause"
	"tarn/internal/store"
	"tarn/internal/task"
	"tarn/internal/task/activity/spec"
	"tarn/internal/task/native"
	"tarn/internal/workflow"
)

// activityFailed is the error of an attempt that is worth another.
const activityFailed = "DataPipeline.ActivityFailed"

type service struct {
	env     task.Env
	secrets secrets
	aws     *awsapi.Client

	mu    sync.Mutex
	times map[event]time.Time
}

// event is something that happens once in a run. A resumed run starts afresh, as with new machines.
type event struct{ what, id string }

// New returns the service of the resources that start with datapipeline:.
func New(env task.Env) task.Service {
	connections := env.Locations.Connections
	return &service{
		env: env, secrets: secrets{env.Secrets, connections}, times: map[event]time.Time{},
		aws: awsapi.New(connections.Variables, connections.MayReach),
	}
}

// first returns when an event first happened, and whether that is now.
func (s *service) first(e event) (at time.Time, isNow bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, happened := s.times[e]
	if !happened {
		at = time.Now()
		s.times[e] = at
	}
	return at, !happened
}

// attempt is one try at a task, or at a part of one.
type attempt struct {
	*service
	*workflow.Task
	env    task.Env
	origin spec.Origin
	host   spec.Resource
	log    *stepLog
}

func (s *service) attempt(t workflow.Task) attempt {
	log := &stepLog{Step: t.Step, secrets: s.secrets}
	t.Step = log
	return attempt{service: s, Task: &t, env: s.env.For(log), log: log}
}

// part returns the attempt with a token of its own, which is the same in every try.
func (a attempt) part(name any) attempt {
	t := *a.Task
	t.Token = store.Digest(fmt.Sprint(t.Token, " ", name))
	a.Task = &t
	return a
}

// path is in a folder of the part's own, which lasts until the part has succeeded.
func (a attempt) path(names ...string) string {
	return filepath.Join(a.env.Scratch, a.Token, filepath.Join(names...))
}

// hostPath is in the folder that stands for the disk of the activity's resource.
func (a attempt) hostPath(name string) string {
	return filepath.Join(a.env.Scratch, "resource-"+store.Digest(a.host.ID), name)
}

func (s *service) Run(ctx context.Context, t *workflow.Task) (json.RawMessage, error) {
	s.first(event{what: "began"})
	a := s.attempt(*t)
	var err error
	switch t.Resource {
	case spec.RunActivity:
		err = withParameters(ctx, s.secrets.reveal(t.Input), a.activity)
	case spec.AwaitPrecondition:
		err = withParameters(ctx, s.secrets.reveal(t.Input), a.await)
	case spec.SendAlarm:
		err = withParameters(ctx, t.Input, a.alarm)
	case spec.MarkReady:
	default:
		err = errResource(t.Resource)
	}
	if err == nil || ctx.Err() != nil {
		return json.RawMessage("{}"), context.Cause(ctx)
	}
	name, cause := activityFailed, err.Error()
	if failure, ok := errors.AsType[*workflow.Failure](err); ok {
		name, cause = failure.Name, failure.Cause
	} else if diag.IsUsage(err) {
		name = spec.Invalid
	}
	return nil, &workflow.Failure{Name: name, Cause: s.secrets.redact(cause)}
}

func errResource(resource string) error {
	return diag.Usage("the resource %s is not supported", diag.Quote(resource))
}

func withParameters[P any](ctx context.Context, text json.RawMessage, do func(context.Context, P) error) error {
	var parameters P
	if err := json.Unmarshal(text, &parameters); err != nil {
		return diag.Usage("%w", err)
	}
	return do(ctx, parameters)
}

func (a attempt) activity(ctx context.Context, activity spec.Activity) (err error) {
	a.origin, a.host = activity.Origin, activity.Resource
	defer func(ctx context.Context) { a.copyLog(ctx, activity.LogURI, err) }(ctx)
	return a.inTime(ctx, activity.Late, func(ctx context.Context) error {
		for i, work := range activity.Work {
			if err := a.part(i).once(ctx, work); err != nil {
				return err
			}
		}
		return nil
	})
}

// once does a piece of work, unless an earlier try has finished it.
func (a attempt) once(ctx context.Context, work spec.Work) error {
	done := a.path() + ".done"
	if _, err := os.Stat(done); err == nil {
		a.Log("done by an earlier try")
		return nil
	}
	err := os.MkdirAll(a.path(), 0o700)
	switch {
	case err != nil:
	case work.Hive != nil:
		err = a.hive(ctx, work.Hive)
	case work.HiveCopy != nil:
		err = a.hiveCopy(ctx, work.HiveCopy)
	case work.Copy != nil:
		err = a.copy(ctx, work.Copy)
	case work.SQL != nil:
		err = a.sql(ctx, work.SQL, done)
	case work.Shell != nil:
		err = a.shell(ctx, work.Shell)
	case work.Job != nil:
		if err = requireRevealed(work.Job...); err == nil {
			err = native.ClusterJob{Args: work.Job, FromEMR: true}.Run(ctx, a.env, a.Task)
		}
	}
	if err == nil {
		err = os.WriteFile(done, nil, 0o600)
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(a.path())
}

// inTime works until the resource's life ends, and acts if the work is late.
func (a attempt) inTime(ctx context.Context, late *spec.Late, work func(context.Context) error) error {
	limited, stop := context.WithCancelCause(ctx)
	var timers sync.WaitGroup
	at := func(deadline time.Time, act func()) {
		if time.Until(deadline) <= 0 {
			act()
			return
		}
		timers.Go(func() {
			if pause.For(limited, time.Until(deadline)) == nil {
				act()
			}
		})
	}
	if life := a.host.Lifetime; life > 0 {
		started, _ := a.first(event{"started", a.host.ID})
		at(started.Add(life), func() {
			stop(&workflow.Failure{Name: spec.Terminated, Cause: fmt.Sprintf("%s reached its terminateAfter of %s", a.host.ID, life)})
		})
	}
	if late != nil {
		began, _ := a.first(event{what: "began"})
		at(began.Add(late.After), func() {
			if _, isNow := a.first(event{"late", late.Of}); isNow {
				for _, alarm := range late.Alarms {
					_ = a.alarm(ctx, spec.Notice{Alarm: alarm}) // it only fails if ctx has ended
				}
			}
			if late.Terminate {
				stop(&workflow.Failure{Name: spec.Terminated, Cause: fmt.Sprintf("%s passed its lateAfterTimeout of %s", late.Of, late.After)})
			}
		})
	}
	err := context.Cause(limited)
	if err == nil {
		if err = work(limited); err != nil && limited.Err() != nil {
			err = context.Cause(limited)
		}
	}
	stop(nil)
	timers.Wait()
	return err
}
