package aws

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"tarn/internal/awsapi"
	"tarn/internal/workflow"
)

// Step Functions spells names as the SDK for Java does: version 1 in its optimised integrations, and 2 in aws-sdk ones.

// errorNames are the parts of the names of a service's errors.
type errorNames struct {
	sdk       string // such as "DynamoDb"
	optimised string // such as "DynamoDB"
	general   string // in optimised integrations, what an error with no class of its own is called
	validates bool   // ValidationException has a class
}

// failure names an error as Retry and Catch know it.
func (c *call) failure(err error) error {
	prefix, name := c.errors.optimised, c.errors.general
	if c.sdk || prefix == "" {
		prefix, name = c.errors.sdk, c.errors.sdk+"Exception"
	}
	if _, ofS3 := errors.AsType[*url.Error](err); (ofS3 || errors.Is(err, awsapi.ErrUnanswered)) && !c.local {
		return &workflow.Failure{Name: prefix + ".SdkClientException", Cause: err.Error()}
	}
	refusal, ok := errors.AsType[*awsapi.Error](err)
	if !ok {
		return err
	}
	if hasClass(refusal.Code) || refusal.Code == "ValidationException" && c.errors.validates {
		if name = strings.TrimSuffix(strings.TrimSuffix(refusal.Code, "Fault"), "Exception") + "Exception"; c.sdk {
			name = softened(name, len(name))
		}
	}
	details := fmt.Sprintf("Service: %s, Status Code: %d, Error Code: %s", prefix, refusal.Status, refusal.Code)
	if refusal.RequestID != "" {
		details += ", Request ID: " + refusal.RequestID
	}
	return &workflow.Failure{Name: prefix + "." + name, Cause: refusal.Message + " (" + details + ")"}
}

// hasClass is false for the codes that all services share, and that their models leave out.
func hasClass(code string) bool {
	return !slices.Contains([]string{
		"", "AccessDenied", "AccessDeniedException", "ExpiredToken", "ExpiredTokenException", "InternalFailure", "InvalidClientTokenId",
		"InvalidParameterCombination", "InvalidParameterValue", "InvalidSignatureException", "MissingParameter", "PreconditionFailed",
		"SerializationException", "ServiceUnavailable", "SignatureDoesNotMatch", "Throttling", "ThrottlingException",
		"UnrecognizedClientException", "ValidationError", "ValidationException",
	}, code)
}

// softened turns the acronyms that start before a position into words: DBCluster into DbCluster.
func softened(name string, before int) string {
	isUpper := func(i int) bool { return 'A' <= name[i] && name[i] <= 'Z' }
	soft := []byte(name)
	for i, start := 1, 0; i < len(name); i++ {
		switch {
		case !isUpper(i - 1):
			start = i
		case start < before && isUpper(i) && (i+1 == len(name) || isUpper(i+1)):
			soft[i] += 'a' - 'A'
		}
	}
	return string(soft)
}

func upperFirst(name string) string {
	if name == "" {
		return name
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

func lowerFirst(name string) string {
	if name == "" {
		return name
	}
	return strings.ToLower(name[:1]) + name[1:]
}

// pascal spells the names of a reply, none of which may be a user's own.
func pascal(o object) object {
	return renamed(o, func(name string) string { return softened(upperFirst(name), 1) })
}

func renamed(o object, rename func(string) string) object {
	return rewritten(o, func(name string, v any) (string, any) { return rename(name), v }).(object)
}

// rewritten returns a copy of a value, with each member of each object in it changed.
func rewritten(v any, change func(name string, v any) (string, any)) any {
	switch v := v.(type) {
	case object:
		out := make(object, len(v))
		for name, member := range v {
			name, member = change(name, rewritten(member, change))
			out[name] = member
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = rewritten(item, change)
		}
		return out
	}
	return v
}

// spell turns a reply into a task's result. Times are text for aws-sdk, and otherwise milliseconds.
func (c *call) spell(reply object) object {
	if c.fromWire != nil {
		reply = c.fromWire(reply)
	}
	return rewritten(reply, func(name string, v any) (string, any) {
		number, ok := v.(json.Number)
		if !ok || !isTime(name) {
			return name, v
		}
		seconds, _ := number.Float64()
		milliseconds := int64(math.Round(seconds * 1000))
		if c.sdk {
			return name, time.UnixMilli(milliseconds).UTC().Format(time.RFC3339Nano)
		}
		return name, milliseconds
	}).(object)
}

func isTime(name string) bool {
	return strings.HasSuffix(name, "DateTime") || slices.Contains([]string{
		"CreatedAt", "UpdatedAt", "CreationTime", "CreateTime", "UpdateTime", "LastAccessTime", "LastUpdated", "StartTime",
		"StartedOn", "CompletedOn", "LastModifiedOn", "StartDate", "StopDate", "RedriveDate",
	}, name)
}
