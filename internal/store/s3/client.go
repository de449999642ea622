// Package s3 is the store on Amazon S3 and the servers that imitate it.
package s3

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"tarn/internal/awsconfig"
	"tarn/internal/pause"
	"tarn/internal/store"
)

const (
	defaultAttempts = 8
	defaultBackoff  = 50 * time.Millisecond
	defaultStall    = time.Minute
	dialTimeout     = 10 * time.Second
	// Any region will say where a bucket is.
	fallbackRegion = "us-east-1"
)

// Keys sign requests.
type Keys = aws.Credentials

// Options tunes a Client. The zero value suits real use.
type Options struct {
	Keys    *Keys         // if set, in place of those that the SDK finds
	Config  *aws.Config   // in place of the SDK's usual chain
	Backoff time.Duration // before the first retry; it doubles from there
	Stall   time.Duration // a connection that moves nothing for this long is given up
}

// Client reaches buckets, which share its connections and upload buffers.
type Client struct {
	api      *sdk.Client
	attempts int
	backoff  pause.Backoff
	buffers  *bufferPool
	regions  sync.Map // by bucket, where that is not the configured one
}

// Connect loads the AWS settings and finds credentials.
func Connect(ctx context.Context, opts Options) (*Client, error) {
	var signing []func(*config.LoadOptions) error
	if opts.Keys != nil {
		signing = append(signing, config.WithCredentialsProvider(credentials.StaticCredentialsProvider{Value: *opts.Keys}))
	}
	settings, err := awsconfig.Load(ctx, opts.Config, signing...)
	if err != nil {
		return nil, err
	}
	api := sdk.NewFromConfig(settings, func(o *sdk.Options) {
		o.Region = cmp.Or(o.Region, fallbackRegion)
		o.UsePathStyle = o.BaseEndpoint != nil
		// call retries, because it also covers bodies that are cut short.
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		// Parts carry a CRC that is worked out as they are written.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.ContinueHeaderThresholdBytes = -1
		if client, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
			o.HTTPClient = client.WithTransportOptions(func(t *http.Transport) { tune(t, cmp.Or(opts.Stall, defaultStall)) })
		}
	})
	first := cmp.Or(opts.Backoff, defaultBackoff)
	return &Client{
		api:      api,
		attempts: cmp.Or(settings.RetryMaxAttempts, defaultAttempts),
		backoff:  pause.Backoff{First: first, Longest: 128 * first},
		buffers:  newBufferPool(uploadMemory),
	}, nil
}

// Bucket returns the store for a bucket. Messages spell its URLs with scheme.
func (c *Client) Bucket(scheme, name string) *Store {
	return &Store{client: c, scheme: scheme, bucket: name}
}

func tune(t *http.Transport, stall time.Duration) {
	// Each worker of a copy has its own requests under way, and a connection that is not kept costs the next a handshake.
	t.MaxIdleConns, t.MaxIdleConnsPerHost = 0, 32*store.Concurrency
	dial := t.DialContext
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, dialTimeout)
		defer cancel()
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{Conn: conn, stall: stall}, nil
	}
}

// watchedConn fails once nothing has moved in either direction for a while. A
// limit on whole requests would cut off slow links.
type watchedConn struct {
	net.Conn
	stall time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall)) // on a closed connection the read fails too
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall))
	return c.Conn.Write(p)
}
