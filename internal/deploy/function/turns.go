package function

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"strings"
	"time"

	"tarn/internal/awsapi"
	"tarn/internal/definition/graph"
	"tarn/internal/diag"
	"tarn/internal/location"
	"tarn/internal/task/native"
	"tarn/internal/workflow"
)

// Waiting is done by the state machine, where it costs nothing and has no limit. The function only takes a look.

// pauseAfter returns the seconds until the next look. They grow, since an execution's history holds only 25,000 events.
func pauseAfter(waited, every time.Duration) int {
	return graph.Seconds(max(cmp.Or(every, 30*time.Second), waited/100))
}

func (h Handler) begin(ctx context.Context, request Request) (Reply, error) {
	var start Start
	decoder := json.NewDecoder(bytes.NewReader(request.Input))
	decoder.DisallowUnknownFields()
	err, run := decoder.Decode(&start), request.Run
	if run.Time, run.Backfill = cmp.Or(start.Time, run.Started), start.Date != ""; run.Backfill && err == nil {
		run.Time, err = time.Parse(time.DateOnly, start.Date)
	}
	if err != nil {
		return Reply{}, diag.New("the execution's input: %w", err).Try(`give {}, or a day to backfill as {"date": "2030-01-31"}`)
	}
	d, _, err := h.load(run)
	if err != nil {
		return Reply{}, err
	}
	run.Date = cmp.Or(start.Date, run.Time.In(d.Timing.Zone).Format(time.DateOnly))
	reply := Reply{Run: &run}
	if start.Time.IsZero() || d.Timing.Schedule == nil { // a run that someone asked for starts at once
		return reply, nil
	}
	busy, err := h.followsAnother(ctx, run)
	if reply.Skip = busy && d.Timing.SkipOverlap; busy && !reply.Skip {
		reply.Pause = pauseAfter(time.Since(run.Started), 0)
	}
	return reply, err
}

// followsAnother reports whether an execution that started before this one is still going.
func (h Handler) followsAnother(ctx context.Context, run Run) (bool, error) {
	machine := strings.Replace(strings.TrimSuffix(run.Execution, ":"+nameOf(run.Execution)), ":execution:", ":stateMachine:", 1)
	for in := (awsapi.Object{"stateMachineArn": machine, "statusFilter": "RUNNING"}); ; {
		var page struct {
			Executions []struct {
				ExecutionArn string
				StartDate    float64
			}
			NextToken string
		}
		if err := h.AWS.CallInto(ctx, awsapi.StepFunctions(), "ListExecutions", in, &page); err != nil {
			return false, err
		}
		for _, other := range page.Executions {
			started := int64(math.Round(other.StartDate * 1000))
			if other.ExecutionArn != run.Execution && cmp.Or(cmp.Compare(started, run.Started.UnixMilli()), cmp.Compare(other.ExecutionArn, run.Execution)) < 0 {
				return true, nil
			}
		}
		if in["nextToken"] = page.NextToken; page.NextToken == "" {
			return false, nil
		}
	}
}

// look returns 0 if a wait step's file has arrived, and else the seconds until the next look.
func look(ctx context.Context, locations *location.Resolver, step graph.Step, o native.WaitOptions, waited time.Duration) (int, error) {
	if err := locations.Exists(ctx, o.For); !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	patience := min(cmp.Or(o.Timeout, step.Timeout), cmp.Or(step.Timeout, o.Timeout)) * time.Duration(max(step.Retry.Attempts, 1))
	switch pause := pauseAfter(waited, o.Every); {
	case patience == 0:
		return pause, nil
	case waited < patience:
		return min(pause, graph.Seconds(patience-waited)), nil
	}
	return 0, &workflow.Failure{Name: timedOut, Cause: diag.Quote(o.For) + " did not arrive within " + patience.String()}
}
