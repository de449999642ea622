package aws

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"tarn/internal/awsapi"
	"tarn/internal/location"
	"tarn/internal/store/mount"
	"tarn/internal/table"
	"tarn/internal/task"
	"tarn/internal/workflow"
)

// bench runs tasks one by one, and is their step and their clock.
type bench struct {
	workflow.Step
	t     *testing.T
	env   task.Env
	token string // if set, that of every task, as for the tries of one visit
	calls int
	undos map[string]string
}

// newBench sends all real calls to an endpoint on this machine.
func newBench(t *testing.T, endpoint string, mounts ...string) *bench {
	t.Helper()
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	variables := map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": endpoint, "AWS_REGION": "us-east-1", "AWS_CONFIG_FILE": os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy",
	}
	for name, value := range variables {
		t.Setenv(name, value)
	}
	stores, err := mount.New(mount.Options{Mounts: mounts})
	if err != nil {
		t.Fatal(err)
	}
	connections := &location.Connections{Variables: variables, Mounted: len(mounts) > 0, Defined: map[string]location.Definition{}}
	return &bench{t: t, undos: map[string]string{}, env: task.Env{
		Locations: &location.Resolver{Stores: stores, Connections: connections}, Lake: &table.Lake{Stores: stores, Threads: 1}, Scratch: t.TempDir(),
		Open: func(string, map[string]string) (*task.Child, error) { return nil, nil },
	}}
}

const nowhere = "http://127.0.0.1:9"

func (*bench) Log(string)                {}
func (*bench) Count(_, _ int64)          {}
func (*bench) Now() time.Time            { return time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC) }
func (b *bench) Settle(key string) error { delete(b.undos, key); return nil }

func (*bench) Sleep(ctx context.Context, _ time.Duration) error { return ctx.Err() }

func (b *bench) Undo(key, resource string, input json.RawMessage) error {
	b.undos[key] = strings.TrimPrefix(resource, "arn:aws:states:::") + " " + string(input)
	return nil
}

func (b *bench) left() string { return strings.Join(slices.Sorted(maps.Values(b.undos)), "\n") }

func (b *bench) attempt(ctx context.Context, resource, input string) (json.RawMessage, error) {
	if !strings.HasPrefix(resource, "arn:") {
		resource = "arn:aws:states:::" + resource
	}
	token := b.token
	if b.calls++; token == "" {
		token = "visit" + strconv.Itoa(b.calls)
	}
	return New(b.env).Run(ctx, &workflow.Task{Resource: resource, Input: json.RawMessage(input), Token: token, Clock: b, Step: b})
}

func (b *bench) run(resource, input string) object {
	b.t.Helper()
	output, err := b.attempt(b.t.Context(), resource, input)
	if err != nil {
		b.t.Fatalf("%s: %v", resource, err)
	}
	result, err := awsapi.Decode(output)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

// fails returns the name of the error or, if it has none, its text.
func (b *bench) fails(resource, input string) string {
	b.t.Helper()
	output, err := b.attempt(b.t.Context(), resource, input)
	if failure, ok := errors.AsType[*workflow.Failure](err); ok {
		return failure.Name
	} else if err == nil {
		b.t.Fatalf("%s gave %s", resource, output)
	}
	return err.Error()
}

func (b *bench) expect(got any, want string) {
	b.t.Helper()
	if asText(got) != want {
		b.t.Errorf("got  %s\nwant %s", asText(got), want)
	}
}

// dropped is the reply of a connection that breaks.
const dropped = "dropped"

// standIn answers each action of the JSON protocol with its replies in turn, and then with the last again.
type standIn struct {
	url      string
	mu       sync.Mutex
	requests map[string][]object
	seen     func(action string)
}

func newStandIn(t *testing.T, replies map[string][]string) *standIn {
	s := &standIn{requests: map[string][]object{}, seen: func(string) {}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		_, action, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		body, _ := io.ReadAll(r.Body)
		in, _ := awsapi.Decode(body)
		s.requests[action] = append(s.requests[action], in)
		s.seen(action)
		if all := replies[action]; len(all) > 0 {
			reply := all[min(len(s.requests[action]), len(all))-1]
			if reply == dropped {
				panic(http.ErrAbortHandler)
			} else if strings.Contains(reply, "__type") {
				w.WriteHeader(http.StatusBadRequest)
			}
			_, _ = io.WriteString(w, reply)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *standIn) received(action string) []object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[action]
}
