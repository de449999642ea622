package aws

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"tarn/internal/awsapi"
	"tarn/internal/task"
	"tarn/internal/task/aws/unresolved"
	"tarn/internal/workflow"
)

// call is one attempt at a task.
type call struct {
	*family
	env     task.Env
	client  *awsapi.Client
	task    *workflow.Task
	records records
	// checking is the context of a check, which is all that touches runs in.
	checking context.Context

	action string // without its pattern, and with a capital
	run    operation
	in     object
	sdk    bool // the resource is an aws-sdk one
	waits  bool // it has a .sync pattern
	local  bool // this machine answers
}

// do calls the service's API, wherever that is for this task.
func (c *call) do(ctx context.Context, action string, in object) (object, error) {
	if c.local {
		if here := c.here[action]; here != nil {
			return here(ctx, c, in)
		}
		return nil, needsAWS(action + " of " + c.Name)
	}
	if special := c.onAWS[action]; special != nil {
		return special(ctx, c, in)
	}
	return c.send(ctx, action, in)
}

// send makes a real call, in the region of what it names.
func (c *call) send(ctx context.Context, action string, in object) (object, error) {
	in, err := c.resolved(ctx, in)
	if err != nil {
		return nil, err
	}
	service := c.Service
	for _, name := range []string{"TopicArn", "TargetArn", "stateMachineArn", "executionArn"} {
		service = service.Of(text(in, name))
	}
	return c.client.Call(ctx, service, action, in)
}

// resolved asks AWS for a region or an account that a template left open, and refuses any other such value.
func (c *call) resolved(ctx context.Context, in object) (object, error) {
	request := string(encode(in))
	if !unresolved.In(request) {
		return in, nil
	}
	if unresolved.Opaque(request) != "" {
		return nil, known(strings.NewReplacer(unresolved.Region, "", unresolved.Account, "").Replace(request))
	}
	if err := c.client.MayReach(c.Service); err != nil {
		return nil, err
	}
	settings, err := c.client.SettingsFor(ctx, c.Service)
	if err != nil {
		return nil, err
	}
	if request = strings.ReplaceAll(request, unresolved.Region, settings.Region); strings.Contains(request, unresolved.Account) {
		identity, err := c.client.Call(ctx, awsapi.STS(), "GetCallerIdentity", nil)
		if err != nil {
			return nil, known(request)
		}
		request = strings.ReplaceAll(request, unresolved.Account, text(identity, "Account"))
	}
	return awsapi.Decode([]byte(request))
}

// known fails if a value that is needed now has a part that its template left open.
func known(values ...string) error { return unresolved.Check(strings.Join(values, " ")) }

// job is work on AWS that must not be started twice for one visit to a state.
type job struct {
	within string // what else tells it from another, if anything
	// start gets a token for the API to drop a repeated request by.
	start func(ctx context.Context, token string) (object, error)
	// spent reports whether the job of an earlier reply ended without doing its work.
	spent func(reply object) (bool, error)
}

// once gives a resumed run the job that it had started. A retry after that job failed gets a new one.
func (c *call) once(ctx context.Context, j job) (object, error) {
	key := c.task.Token + j.within
	last, err := c.records.load("jobs", key)
	if err != nil {
		return nil, err
	}
	token := digest(key)
	if reply := child(last, "Reply"); reply != nil {
		if spent, err := j.spent(reply); err != nil || !spent {
			return reply, err
		}
		token = digest(text(last, "Token"))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := uninterrupted(ctx)
	defer cancel()
	reply, err := j.start(ctx, token)
	if err != nil {
		return nil, err
	}
	return reply, c.records.save("jobs", key, object{"Token": token, "Reply": reply})
}

// uninterrupted is for a call that must be seen through, or something could be running that nobody knows of.
func uninterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
}

// request is an action with its input.
type request struct {
	action string
	in     object
}

// await repeats a request until its reply is done. If the task is stopped first, it tries to stop the job too.
func (c *call) await(ctx context.Context, describe request, done func(reply object) bool, stop request) (object, error) {
	const soonest, latest = 200 * time.Millisecond, 30 * time.Second
	const mostMisses = 20
	for began, misses := c.task.Clock.Now(), 0; ; {
		reply, err := c.do(ctx, describe.action, describe.in)
		if err == nil && done(reply) {
			return reply, nil
		}
		if misses++; err == nil {
			misses = 0
		}
		if err == nil || misses <= mostMisses && !c.local && saysNothingOfJob(err) {
			err = c.task.Clock.Sleep(ctx, min(max(c.task.Clock.Now().Sub(began)/5, soonest), latest))
		}
		if ctx.Err() != nil && stop.action != "" && !c.local {
			c.tryToStop(ctx, stop)
		}
		if err != nil {
			return nil, err
		}
	}
}

// saysNothingOfJob reports whether a job may be running well, though a look at it failed. Step Functions may not yet know a new execution.
func saysNothingOfJob(err error) bool {
	if refusal, ok := errors.AsType[*awsapi.Error](err); ok {
		return refusal.IsPassing() || refusal.Code == "ExecutionDoesNotExist"
	}
	return errors.Is(err, awsapi.ErrUnanswered)
}

func (c *call) tryToStop(ctx context.Context, stop request) {
	ctx, cancel := uninterrupted(ctx)
	defer cancel()
	if _, err := c.do(ctx, stop.action, stop.in); err != nil {
		c.task.Log("the job may still be running: " + err.Error())
	}
}

// jobFailed is how a .sync task fails: its cause is the job's description, in JSON.
func (c *call) jobFailed(description object) error {
	return &workflow.Failure{Name: "States.TaskFailed", Cause: string(encode(c.spell(description)))}
}

// refuse is an error of the API, from this machine.
func (c *call) refuse(code, format string, args ...any) error {
	return &awsapi.Error{Service: c.Name, Code: code, Message: fmt.Sprintf(format, args...), Status: http.StatusBadRequest}
}

// now is the time as the JSON protocol has it.
func (c *call) now() json.Number {
	milliseconds := c.task.Clock.Now().UnixMilli()
	return json.Number(fmt.Sprintf("%d.%03d", milliseconds/1000, milliseconds%1000))
}

// uuid names what this visit to the state makes, the same way each time.
func (c *call) uuid() string {
	d := digest(c.task.Token)
	return d[:8] + "-" + d[8:12] + "-" + d[12:16] + "-" + d[16:20] + "-" + d[20:32]
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
