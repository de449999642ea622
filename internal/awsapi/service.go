package awsapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"tarn/internal/pause"
)

// Service is what is needed to call one.
type Service struct {
	Name   string // for messages
	ID     string // as in AWS_ENDPOINT_URL_ID
	Prefix string // of its hosts, and in signatures
	Region string // if not that of the settings
	// Target is set for the JSON protocol, and Version is then that protocol's.
	// For the query protocol, Version is the API's.
	Target, Version string
	Once            []string // the actions that do harm if they are repeated
	// Patience is how long a call that is throttled is tried for, past the usual few attempts.
	Patience time.Duration
	Passing  []string // the codes of failures that may pass, besides those that all services have

	// These have defaults.
	Attempts int
	Backoff  pause.Backoff
	Timeout  time.Duration // of one attempt
}

// Object is a request or a reply. Its numbers are json.Number.
type Object = map[string]any

// SNS is the Simple Notification Service.
func SNS() Service { return Service{Name: "SNS", ID: "SNS", Prefix: "sns", Version: "2010-03-31"} }

// Athena runs queries.
func Athena() Service {
	return Service{Name: "Athena", ID: "ATHENA", Prefix: "athena", Target: "AmazonAthena", Version: "1.1"}
}

// Glue has the Data Catalog, crawlers and jobs.
func Glue() Service {
	return Service{
		Name: "Glue", ID: "GLUE", Prefix: "glue", Target: "AWSGlue", Version: "1.1", Once: []string{"StartJobRun"},
		Passing: []string{"OperationTimeoutException", "InternalServiceException", "FederationSourceRetryableException"},
	}
}

// DynamoDB keeps items.
func DynamoDB() Service {
	return Service{
		Name: "DynamoDB", ID: "DYNAMODB", Prefix: "dynamodb", Target: "DynamoDB_20120810", Version: "1.0",
		Once: []string{"UpdateItem", "TransactWriteItems", "ExecuteStatement"}, // any of them may add to a number
	}
}

// STS tells whose the credentials are.
func STS() Service { return Service{Name: "STS", ID: "STS", Prefix: "sts", Version: "2011-06-15"} }

// StepFunctions runs state machines.
func StepFunctions() Service {
	return Service{Name: "Step Functions", ID: "SFN", Prefix: "states", Target: "AWSStepFunctions", Version: "1.0"}
}

// SecretsManager keeps passwords.
func SecretsManager() Service {
	return Service{Name: "Secrets Manager", ID: "SECRETS_MANAGER", Prefix: "secretsmanager", Target: "secretsmanager", Version: "1.1"}
}

// RedshiftData is Redshift's Data API.
func RedshiftData() Service {
	return Service{Name: "Redshift's Data API", ID: "REDSHIFT_DATA", Prefix: "redshift-data", Target: "RedshiftData", Version: "1.1"}
}

var regionName = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d+$`)

// Of returns the service in the region of an ARN, if that has one.
func (s Service) Of(arn string) Service {
	if parts := strings.Split(arn, ":"); len(parts) > 5 && parts[0] == "arn" && regionName.MatchString(parts[3]) {
		s.Region = parts[3]
	}
	return s
}

// Call does an action of the JSON or the query protocol, with the names of the API's own reference.
func (c *Client) Call(ctx context.Context, s Service, action string, in Object) (Object, error) {
	out := Object{}
	if err := c.CallInto(ctx, s, action, in, &out); err != nil {
		return nil, err
	}
	return out, nil
}

// CallInto is Call for a reply whose shape is known.
func (c *Client) CallInto(ctx context.Context, s Service, action string, in Object, out any) error {
	if s.Target == "" {
		var result element
		if err := c.CallXML(ctx, s, action, in, &result); err != nil {
			return err
		}
		text, err := json.Marshal(result.object())
		return unreadable(s, action, cmp.Or(err, decodeInto(text, out)))
	}
	if in == nil {
		in = Object{} // the protocol takes no null
	}
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	header := http.Header{"Content-Type": {"application/x-amz-json-" + s.Version}, "X-Amz-Target": {s.Target + "." + action}}
	reply, err := c.Post(ctx, s, Request{Action: action, Header: header, Body: body})
	if err != nil || len(bytes.TrimSpace(reply.Body)) == 0 {
		return err
	}
	return unreadable(s, action, decodeInto(reply.Body, out))
}

func unreadable(s Service, action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read the reply of %s to %s: %w", s.Name, action, err)
}

func decodeInto(text []byte, out any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(out)
}

// Decode reads a JSON object, and keeps its numbers as they are written.
func Decode(text []byte) (Object, error) {
	var object Object
	err := decodeInto(text, &object)
	if object == nil {
		object = Object{}
	}
	return object, err
}
