package awsapi

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"tarn/internal/diag"
)

// ErrUnanswered marks a call whose request or reply was lost on the way.
var ErrUnanswered = errors.New("cannot reach")

// Error is a service's refusal.
type Error struct {
	Service       string
	Code, Message string
	Status        int
	RequestID     string
	passing       bool // for its service
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s refused: %s: %s", e.Service, e.Code, e.Message)
}

func (e *Error) throttled() bool {
	_, listed := retry.DefaultThrottleErrorCodes[e.Code]
	// The list also has a code that some services give for a quota, which no pause mends.
	return e.Status == http.StatusTooManyRequests || strings.HasPrefix(e.Code, "Throttl") || listed && e.Code != "LimitExceededException"
}

// IsPassing reports whether the same call may succeed later.
func (e *Error) IsPassing() bool {
	_, listed := retry.DefaultRetryableErrorCodes[e.Code]
	return listed || e.passing || e.throttled() || e.Status >= http.StatusInternalServerError
}

func refusalIn(reply *Reply, s Service) *Error {
	var body struct {
		Type      string `json:"__type" xml:"Error>Code"`
		Message   string `xml:"Error>Message"`
		RequestID string `xml:"RequestId"`
	}
	if json.Unmarshal(reply.Body, &body) != nil && xml.Unmarshal(reply.Body, &body) != nil || body.Type+body.Message == "" {
		body.Message = diag.Quote(reply.Body) // as from a proxy
	}
	// A code may come as namespace#Code:address.
	code, _, _ := strings.Cut(cmp.Or(body.Type, reply.Header.Get("X-Amzn-Errortype")), ":")
	if strings.Contains(code, "Signature") { // its further lines quote the request, with the session token
		body.Message, _, _ = strings.Cut(body.Message, "\n")
	}
	code = code[strings.LastIndexByte(code, '#')+1:]
	return &Error{
		Service: s.Name, Code: code, Message: body.Message, passing: slices.Contains(s.Passing, code),
		Status: reply.Status, RequestID: cmp.Or(reply.Header.Get("X-Amzn-Requestid"), body.RequestID),
	}
}
