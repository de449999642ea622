// Package aws is the Task resources of Step Functions: its optimised integrations and its aws-sdk ones.
//
// There are two layers. Below is a service's API, with the names and times that it has on the
// wire; AWS answers it, or this machine does. Above, written once for both, is what Step
// Functions adds: its own actions, the waiting of .sync, and its spelling of results and errors.
package aws

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"tarn/internal/awsapi"
	"tarn/internal/diag"
	"tarn/internal/task"
	"tarn/internal/task/aws/unresolved"
	"tarn/internal/workflow"
)

type object = awsapi.Object

// operation is an action of an API, or of an optimised integration.
type operation func(ctx context.Context, c *call, in object) (object, error)

// family is the tasks of one service.
type family struct {
	awsapi.Service
	errors errorNames

	// integrations are by their action and pattern, such as "addStep.sync".
	integrations map[string]operation
	// actions are those of the API that aws-sdk resources may name.
	actions []string
	// toWire and fromWire are for a service whose names Step Functions spells otherwise.
	toWire, fromWire func(object) object

	// isHere says whether this machine answers a task, with here. If it is nil, AWS always does.
	isHere func(c *call) (bool, error)
	here   map[string]operation
	// onAWS has the actions that take more than being sent.
	onAWS map[string]operation

	// touches serves Check.
	touches func(c *call) ([]task.Touch, error)
}

// familyOf takes a service's name in a resource.
func familyOf(name string, sdk bool) *family {
	switch {
	case name == "emr" && sdk, name == "elasticmapreduce" && !sdk:
		return emr()
	case name == "sfn" && sdk, name == "states" && !sdk:
		return executions()
	case name == "redshiftdata":
		return redshiftData()
	case name == "athena":
		return athena()
	case name == "glue":
		return glue()
	case name == "s3":
		return s3()
	case name == "sns":
		return sns()
	case name == "dynamodb":
		return dynamoDB(sdk)
	case name == "lambda":
		return lambda()
	case name == "neptune":
		return databases("Neptune", "Neptune")
	case name == "rds":
		return databases("RDS", "Rds")
	}
	return nil
}

// unlessOnAWS is isHere for compute.
func unlessOnAWS(c *call) (bool, error) { return !c.env.OnAWS, nil }

type service struct {
	env    task.Env
	client *awsapi.Client
}

// New returns the service of the resources that start with arn:.
func New(env task.Env) task.Service {
	connections := env.Locations.Connections
	return &service{env, awsapi.New(connections.Variables, connections.MayReach)}
}

func (s *service) Check(ctx context.Context, resource string, parameters json.RawMessage) ([]task.Touch, error) {
	c, err := s.prepare(&workflow.Task{Resource: resource, Input: parameters})
	if err != nil {
		return nil, err
	}
	c.checking = ctx
	return c.touches(c)
}

// begin prepares a task that is about to run.
func (s *service) begin(t *workflow.Task) (*call, error) {
	c, err := s.prepare(t)
	if err != nil {
		return nil, err
	}
	if c.isHere != nil {
		if c.local, err = c.isHere(c); err != nil {
			return nil, err
		}
	}
	c.env = c.env.For(t)
	return c, nil
}

// API returns the lower layer alone, for scripts: it takes an aws-sdk resource, and gives the reply or refusal of the service.
func API(env task.Env) task.API {
	s := New(env).(*service)
	return func(ctx context.Context, t *workflow.Task) (json.RawMessage, error) {
		c, err := s.begin(t)
		if err != nil {
			return nil, err
		}
		out, err := c.run(ctx, c, c.in)
		return encode(merged(out, nil)), err
	}
}

func (s *service) Run(ctx context.Context, t *workflow.Task) (json.RawMessage, error) {
	c, err := s.begin(t)
	if err != nil {
		return nil, err
	}
	if isFunction(t.Resource) {
		payload, err := invokeDirectly(ctx, c)
		return payload, c.failure(err)
	}
	out, err := c.run(ctx, c, c.in)
	if err != nil {
		return nil, c.failure(err)
	}
	if out = c.spell(out); !c.sdk && !c.waits && out["SdkHttpMetadata"] == nil {
		out["SdkHttpMetadata"] = object{"HttpStatusCode": 200}
	}
	return encode(out), nil
}

// prepare finds what a task's resource names.
func (s *service) prepare(t *workflow.Task) (*call, error) {
	c := &call{env: s.env, client: s.client, task: t, records: records(s.env.Scratch)}
	if isFunction(t.Resource) {
		c.family, c.action, c.in = lambda(), "Invoke", object{"FunctionName": t.Resource}
		return c, nil
	}
	if err := c.route(t.Resource); err != nil {
		return nil, err
	}
	c.in = object{}
	if len(t.Input) > 0 {
		var err error
		if c.in, err = awsapi.Decode(t.Input); err != nil {
			return nil, diag.Usage("the parameters of %s must be an object", t.Resource)
		}
	}
	if t.Step != nil && c.action != "StartExecution" { // a check, and a nested machine's input, keep the marks
		c.in = withSecrets(c.in, s.env.Secrets).(object)
	}
	if keepDocuments(c.in, t.Input); c.toWire != nil {
		c.in = c.toWire(c.in)
	}
	return c, nil
}

// keepDocuments gives back their order to the keys of what a task passes on as the user's own JSON.
func keepDocuments(in object, parameters json.RawMessage) {
	for _, name := range []string{"Input", "Payload", "Body", "Message"} {
		if _, isText := in[name].(string); isText || in[name] == nil {
			continue
		}
		var members map[string]json.RawMessage
		if json.Unmarshal(parameters, &members) == nil && !unresolved.In(string(members[name])) {
			in[name] = members[name]
		}
	}
}

// withSecrets puts a template's NoEcho parameters in place of their marks.
func withSecrets(v any, secrets map[string]string) any {
	switch v := v.(type) {
	case string:
		return unresolved.Fill(v, secrets)
	case object:
		for name, member := range v {
			v[name] = withSecrets(member, secrets)
		}
	case []any:
		for i, item := range v {
			v[i] = withSecrets(item, secrets)
		}
	}
	return v
}

func (c *call) route(resource string) error {
	refusal := diag.Usage("the resource %s is not supported", diag.Quote(resource)).Try("give the state a result with --mock")
	var rest string
	if parts := strings.SplitN(resource, ":", 6); len(parts) == 6 && parts[2] == "states" { // with or without a region and an account
		rest, c.sdk = strings.CutPrefix(parts[5], "aws-sdk:")
	}
	name, action, _ := strings.Cut(rest, ":")
	if c.family = familyOf(name, c.sdk); c.family == nil {
		return refusal
	}
	if strings.HasSuffix(action, ".waitForTaskToken") {
		refusal.What = "a task that waits for its token is not supported, since nothing could send it back"
		return refusal
	}
	bare, _, waits := strings.Cut(action, ".")
	c.action, c.waits = upperFirst(bare), waits
	known := slices.Sorted(maps.Keys(c.integrations))
	if c.run = c.integrations[action]; c.sdk {
		known, c.run = c.actions, sameAction
	}
	if !slices.Contains(known, action) {
		return refusal.Suggest(action, known)
	}
	return nil
}

// sameAction is a task that is no more than the API's action of its name.
func sameAction(ctx context.Context, c *call, in object) (object, error) {
	return c.do(ctx, c.action, in)
}

// touch describes a task by a kind of thing and its name, if that is known before the run.
func (c *call) touch(action, kind, name string, local bool) ([]task.Touch, error) {
	touches := []task.Touch{{Action: action, What: strings.TrimSpace(kind + " " + name), Real: !local}}
	if local {
		return touches, nil
	}
	return touches, c.client.MayReach(c.Service)
}

// onlyLooks reports whether the task's action changes nothing.
func (c *call) onlyLooks() bool {
	return slices.ContainsFunc([]string{"Describe", "Get", "List", "Head", "Query", "Scan", "BatchGet"},
		func(verb string) bool { return strings.HasPrefix(c.action, verb) })
}

func (c *call) readOrWrite() string {
	if c.onlyLooks() {
		return "read"
	}
	return "write"
}

// needsAWS refuses what only AWS can do.
func needsAWS(what string) error {
	return diag.Usage("%s cannot run on this machine", what).Try("give --compute aws, or give the state a result with --mock")
}
