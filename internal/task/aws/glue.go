package aws

import (
	"context"
	"slices"
	"strings"

	"tarn/internal/awsapi"
	"tarn/internal/task"
)

func glue() *family {
	return &family{
		Service:      awsapi.Glue(),
		errors:       errorNames{sdk: "Glue", optimised: "Glue", general: "AWSGlueException", validates: true},
		integrations: map[string]operation{"startJobRun": startJobRun, "startJobRun.sync": startJobRun},
		actions:      []string{"createCrawler", "updateCrawler", "deleteCrawler", "startCrawler", "getCrawler", "startJobRun", "getJobRun"},
		isHere:       unlessOnAWS,
		here: map[string]operation{
			"CreateCrawler": createCrawlerHere, "UpdateCrawler": updateCrawlerHere, "DeleteCrawler": deleteCrawlerHere,
			"StartCrawler": startCrawlerHere, "GetCrawler": getCrawlerHere, "StartJobRun": startJobRunHere, "GetJobRun": getJobRunHere,
		},
		onAWS: map[string]operation{"StartJobRun": startJobRunOnAWS},
		touches: func(c *call) ([]task.Touch, error) {
			switch {
			case c.action == "StartJobRun" && !c.env.OnAWS:
				return checkJobRunHere(c)
			case c.action == "StartJobRun":
				return c.touch("run", "Glue job", text(c.in, "JobName"), false)
			case c.onlyLooks():
				return nil, nil
			}
			verb := strings.ToLower(strings.TrimSuffix(c.action, "Crawler"))
			return c.touch(strings.Replace(verb, "start", "run", 1), "Glue crawler", text(c.in, "Name"), !c.env.OnAWS)
		},
	}
}

func jobRunState(description object) (ended, succeeded bool) {
	state := text(description, "JobRun", "JobRunState")
	return !slices.Contains([]string{"STARTING", "RUNNING", "STOPPING", "WAITING"}, state), state == "SUCCEEDED"
}

func startJobRunOnAWS(ctx context.Context, c *call, in object) (object, error) {
	return c.once(ctx, job{
		start: func(ctx context.Context, _ string) (object, error) { return c.send(ctx, "StartJobRun", in) },
		spent: func(reply object) (bool, error) {
			description, err := c.send(ctx, "GetJobRun", object{"JobName": in["JobName"], "RunId": reply["JobRunId"]})
			ended, succeeded := jobRunState(description)
			return ended && !succeeded, err
		},
	})
}

func startJobRun(ctx context.Context, c *call, in object) (object, error) {
	reply, err := c.do(ctx, "StartJobRun", in)
	name := pick(in, "JobName")
	if err != nil || !c.waits {
		return merged(reply, name), err
	}
	description, err := c.await(ctx, request{"GetJobRun", merged(name, object{"RunId": reply["JobRunId"]})},
		func(d object) bool { ended, _ := jobRunState(d); return ended },
		request{"BatchStopJobRun", merged(name, object{"JobRunIds": []any{reply["JobRunId"]}})})
	if _, succeeded := jobRunState(description); err == nil && !succeeded {
		err = c.jobFailed(child(description, "JobRun"))
	}
	return child(description, "JobRun"), err
}

// declared returns the properties of a resource of the machine's templates, or nil.
func (c *call) declared(kind, name string) (object, error) {
	if c.env.Declared == nil {
		return nil, nil
	}
	properties, err := c.env.Declared(kind, name)
	if properties == nil || err != nil {
		return nil, err
	}
	return awsapi.Decode(properties)
}
