// Package awsapi calls AWS's services over their JSON, query and REST protocols. It stands
// in for a package of the SDK for each, which every start of tarn would pay for.
package awsapi

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"tarn/internal/awsconfig"
	"tarn/internal/pause"
)

const (
	defaultAttempts          = 6
	firstPause, longestPause = 75 * time.Millisecond, 5 * time.Second
	maxReply                 = 64 << 20 // bytes; AWS's own limits are well below
	// A function may take 15 minutes to answer.
	attemptTimeout = 16 * time.Minute
)

// Client signs and sends requests. It is safe for concurrent use, and reads no settings until its first.
type Client struct {
	variables map[string]string
	mayReach  func(service, id string) error

	mu       sync.Mutex
	settings *aws.Config
}

// New takes the variables of the process, and what may refuse a service by its Name and ID. Either may be nil.
func New(variables map[string]string, mayReach func(service, id string) error) *Client {
	return &Client{variables: variables, mayReach: mayReach}
}

// With returns a client of some settings, in place of the SDK's usual chain.
func With(settings aws.Config) *Client { return &Client{settings: &settings} }

// Request is one call, as it is sent.
type Request struct {
	Action string
	Path   string // escaped, with its query; "/" if empty
	Header http.Header
	Body   []byte
}

// Reply is the answer to a call that succeeded.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// MayReach says why a service must not be called, if it must not.
func (c *Client) MayReach(s Service) error {
	if c.mayReach == nil {
		return nil
	}
	return c.mayReach(s.Name, s.ID)
}

// Settings loads those of the SDK's usual chain, once.
func (c *Client) Settings(ctx context.Context) (aws.Config, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	settings, err := awsconfig.Load(ctx, c.settings)
	if err == nil {
		c.settings = &settings
	}
	return settings, err
}

// SettingsFor returns the settings with the region of a service, which must have one.
func (c *Client) SettingsFor(ctx context.Context, s Service) (aws.Config, error) {
	settings, err := c.Settings(ctx)
	if err != nil {
		return settings, err
	}
	settings.Region = cmp.Or(s.Region, settings.Region)
	return awsconfig.LoadRegional(ctx, &settings, s.Name)
}

// Post sends a request, and again after a failure that may pass. A refusal is an *Error.
func (c *Client) Post(ctx context.Context, s Service, request Request) (*Reply, error) {
	if err := c.MayReach(s); err != nil {
		return nil, err
	}
	settings, err := c.SettingsFor(ctx, s)
	if err != nil {
		return nil, err
	}
	for attempt, began := 1, time.Now(); ; attempt++ {
		reply, err := c.send(ctx, settings, s, request)
		refusal, refused := errors.AsType[*Error](err)
		spent := attempt >= cmp.Or(settings.RetryMaxAttempts, s.Attempts, defaultAttempts) && (!refused || !refusal.throttled() || time.Since(began) >= s.Patience)
		if err == nil || spent || !mayRepeat(err, slices.Contains(s.Once, request.Action)) {
			return reply, err
		}
		if err := cmp.Or(s.Backoff, pause.Backoff{First: firstPause, Longest: longestPause}).Wait(ctx, attempt); err != nil {
			return nil, err
		}
	}
}

// mayRepeat allows an action that must happen once only if it surely has not happened.
func mayRepeat(err error, once bool) bool {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.throttled() || !once && refusal.IsPassing()
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return true
	}
	return !once
}

func (c *Client) send(ctx context.Context, settings aws.Config, s Service, r Request) (*Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.Timeout, attemptTimeout))
	defer cancel()
	endpoint := cmp.Or(awsconfig.EndpointIn(c.variables, s.ID), awsconfig.Endpoint(ctx, settings, s.ID, s.Prefix))
	address := strings.TrimSuffix(endpoint, "/") + cmp.Or(r.Path, "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	if r.Header != nil {
		request.Header = r.Header.Clone()
	}
	credentials, err := settings.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(r.Body)
	if err := v4.NewSigner().SignHTTP(ctx, credentials, request, hex.EncodeToString(hash[:]), s.Prefix, settings.Region, time.Now()); err != nil {
		return nil, err
	}
	client := settings.HTTPClient // which has any certificates of the settings
	if client == nil {
		client = http.DefaultClient
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w %s: %w", ErrUnanswered, s.Name, err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReply))
	if err != nil {
		return nil, fmt.Errorf("%w %s, whose reply broke off: %w", ErrUnanswered, s.Name, err)
	}
	reply := &Reply{Status: response.StatusCode, Header: response.Header, Body: body}
	if reply.Status >= http.StatusMultipleChoices {
		return nil, refusalIn(reply, s)
	}
	return reply, nil
}
