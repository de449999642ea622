package graph

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tarn/internal/workflow"
)

// tasks runs steps, each of which is a function.
type tasks func(ctx context.Context, step string) error

func (do tasks) Run(ctx context.Context, t *workflow.Task) (json.RawMessage, error) {
	return nil, do(ctx, t.State)
}

// graphOf reads steps such as "a b:a c:a,b", each with what it needs.
func graphOf(text string) (g Graph) {
	for word := range strings.FieldsSeq(text) {
		names := strings.FieldsFunc(word, func(r rune) bool { return r == ':' || r == ',' })
		g.Steps = append(g.Steps, Step{Action: Action{Name: names[0], Resource: "test:step"}, Needs: names[1:]})
	}
	return g
}

func run(t *testing.T, g Graph, do tasks) error {
	t.Helper()
	text, err := g.Machine()
	if err != nil {
		t.Fatal(err)
	}
	machine, err := workflow.Parse("graph", text)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	_, err = workflow.Run(ctx, machine, workflow.Options{Tasks: do})
	return err
}

func TestAStepDoesNotWaitForOneThatItDoesNotNeed(t *testing.T) {
	for _, text := range []string{
		"slow a quick:a",
		"start slow:start a:start b:a quick:b end:slow,quick",
		"other a slow:a b:a quick:b join:slow,quick end:join,other",
		"slow a quick:a report:quick end:slow,quick",
	} {
		quickRan := make(chan struct{})
		err := run(t, graphOf(text), func(ctx context.Context, step string) error {
			switch step {
			case "quick":
				close(quickRan)
			case "slow":
				select {
				case <-quickRan:
				case <-ctx.Done():
				}
			}
			return nil
		})
		if err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAStepRunsOnceAllItNeedsHasSucceededAndNeverOtherwise(t *testing.T) {
	for seed := range uint64(70) {
		random := rand.New(rand.NewPCG(seed, 0))
		var g Graph
		fails, succeeds := map[string]bool{}, map[string]bool{}
		var want []string
		for i := range 1 + random.IntN(40) {
			step, ready := Step{Action: Action{Name: fmt.Sprint("s", i), Resource: "test:step"}}, true
			for range min(i, random.IntN(3)) {
				need := g.Steps[i-1-random.IntN(min(i, 1+int(seed%7)))].Name
				step.Needs, ready = append(step.Needs, need), ready && succeeds[need]
			}
			if g.Steps = append(g.Steps, step); ready {
				want, fails[step.Name] = append(want, step.Name), random.IntN(12) == 0
				succeeds[step.Name] = !fails[step.Name]
			}
		}
		random.Shuffle(len(g.Steps), func(i, j int) { g.Steps[i], g.Steps[j] = g.Steps[j], g.Steps[i] })

		var mu sync.Mutex
		var got []string
		needs := g.Needs()
		err := run(t, g, func(_ context.Context, step string) error {
			mu.Lock()
			defer mu.Unlock()
			if slices.ContainsFunc(needs[step], func(need string) bool { return !slices.Contains(got, need) }) {
				t.Errorf("seed %d: %s ran after only %v", seed, step, got)
			}
			if got = append(got, step); fails[step] {
				return &workflow.Failure{Name: step, Cause: "no"}
			}
			return nil
		})
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("seed %d: ran %v, want %v", seed, got, want)
		}
		failure, failed := errors.AsType[*workflow.Failure](err)
		if failed != slices.ContainsFunc(want, func(step string) bool { return fails[step] }) || failed && !fails[failure.Name] {
			t.Errorf("seed %d: the run ended with %v", seed, err)
		}
	}
}

func TestAMachineGrowsAsItsGraphDoes(t *testing.T) {
	size := func(forks int) int {
		text := "s0"
		for i := range forks {
			text += fmt.Sprintf(" leaf%d:s%[1]d s%d:s%[1]d", i, i+1)
		}
		machine, err := graphOf(text).Machine()
		if err != nil {
			t.Fatal(err)
		}
		return len(machine)
	}
	if small, large := size(30), size(300); large > 12*small {
		t.Errorf("ten times the steps took %d bytes for %d", large, small)
	}
}
