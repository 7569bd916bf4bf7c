package cluster

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/cluster/wire"
)

const (
	// watchPeriod is how long a watch lasts. A server sends no bookmark while
	// nothing changes, so only its ending the watch tells quiet from stalled.
	watchPeriod = time.Minute
	// maxSilence is above both that and the minute that the server may take over a list.
	maxSilence = 80 * time.Second
	// A watch is answered at once, unless the server's fairness queue holds it.
	maxWatchDelay = 20 * time.Second
)

var errSilent = fmt.Errorf("it has gone silent: %w", context.DeadlineExceeded)

// response is an open answer, which gives up when the server falls silent.
type response struct {
	wire.Reader
	body     io.ReadCloser
	cause    func() error
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
}

func (r *response) Read(p []byte) (int, error) {
	r.watchdog.Reset(maxSilence)
	n, err := r.body.Read(p)
	if cause := r.cause(); err != nil && cause != nil {
		err = cause
	}
	return n, err
}

// Close may be called while another goroutine reads.
func (r *response) Close() {
	r.watchdog.Stop()
	r.cancel(nil)
	if r.body != nil {
		_ = r.body.Close() // nothing was written
	}
}

// get lists or watches. Any answer but 200 is an *apierrors.StatusError.
func (c *Client) get(ctx context.Context, e endpoint, options metav1.ListOptions) (*response, error) {
	options.FieldSelector = e.fieldSelector
	query, err := metav1.ParameterCodec.EncodeParameters(&options, metav1.SchemeGroupVersion)
	if err != nil {
		return nil, err
	}
	target := c.server.JoinPath(e.path)
	target.RawQuery = query.Encode()

	ctx, cancel := context.WithCancelCause(ctx)
	patience := maxSilence
	if options.Watch {
		patience = maxWatchDelay
	}
	r := &response{
		cause: func() error { return context.Cause(ctx) }, cancel: cancel,
		watchdog: time.AfterFunc(patience, func() { cancel(errSilent) }),
	}
	if err := r.open(ctx, c.http, target); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *response) open(ctx context.Context, client *http.Client, target *url.URL) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", wire.Accept)
	answer, err := client.Do(request) //nolint:bodyclose // by response.Close
	if err != nil {
		return err
	}
	r.body = answer.Body
	r.Reader, err = wire.NewReader(answer.Header.Get("Content-Type"), r)
	if answer.StatusCode == http.StatusOK {
		return err
	}
	status := metav1.Status{Message: http.StatusText(answer.StatusCode)}
	if err == nil {
		if raw, err := r.Object(); err == nil {
			_ = r.Decode(raw, nil, &status) // the code alone will do
		}
	}
	status.Code = int32(answer.StatusCode)
	if seconds, err := strconv.ParseInt(answer.Header.Get("Retry-After"), 10, 32); err == nil && status.Details == nil {
		status.Details = &metav1.StatusDetails{RetryAfterSeconds: int32(seconds)}
	}
	return &apierrors.StatusError{ErrStatus: status}
}
