package deploy

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"tarn/internal/awsapi"
	"tarn/internal/workflow/runs"
)

func TestANewExecutionIsFollowedThoughItIsNotYetKnown(t *testing.T) {
	var looks atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if looks.Add(1) == 1 {
			http.Error(w, `{"__type":"ExecutionDoesNotExist"}`, http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, `{"status":"SUCCEEDED","output":"[1]"}`)
	}))
	defer server.Close()
	settings := aws.Config{Region: "eu-west-1", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", "")}
	f := follower{Cloud: Cloud{API: awsapi.With(settings)}}
	if end, err := f.end(t.Context()); err != nil || end.Status != runs.Succeeded || string(end.Data) != "[1]" {
		t.Errorf("it ended as %s with %s: %v", end.Status, end.Data, err)
	}
}
