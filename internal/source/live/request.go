package live

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/wire"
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
	body        io.ReadCloser
	cause       func() error
	cancel      context.CancelCauseFunc
	watchdog    *time.Timer
	readTimeout time.Duration
}

func (r *response) Read(p []byte) (int, error) {
	r.watchdog.Reset(r.readTimeout)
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

// get lists or watches.
func (c *Client) get(ctx context.Context, r kinds.Resource, version string, options metav1.ListOptions) (*response, error) {
	if r.Only.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, r.Only.Name).String()
	}
	query, err := metav1.ParameterCodec.EncodeParameters(&options, metav1.SchemeGroupVersion)
	if err != nil {
		return nil, err
	}
	target := c.server.JoinPath(resourcePath(r, version))
	target.RawQuery = query.Encode()
	accept := wire.Accept
	if r.Custom {
		accept = runtime.ContentTypeJSON
	}
	delay := maxSilence
	if options.Watch {
		delay = maxWatchDelay
	}
	return c.request(ctx, target, accept, delay)
}

// request waits for the answer to begin, up to the delay. Any answer but 200 is an *apierrors.StatusError.
func (c *Client) request(ctx context.Context, target *url.URL, accept string, delay time.Duration) (*response, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	r := &response{
		cause:       func() error { return context.Cause(ctx) },
		cancel:      cancel,
		watchdog:    time.AfterFunc(delay, func() { cancel(errSilent) }),
		readTimeout: maxSilence,
	}
	if err := r.open(ctx, c.http, target, accept); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *response) open(ctx context.Context, client *http.Client, target *url.URL, accept string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", accept)
	answer, err := client.Do(request) //nolint:bodyclose // by response.Close
	if err != nil {
		return err
	}
	r.body = answer.Body
	if answer.StatusCode != http.StatusOK {
		return statusError(answer, r)
	}
	r.Reader, err = wire.NewReader(answer.Header.Get("Content-Type"), r)
	return err
}

// statusError reads the Status that comes with a refusal.
func statusError(answer *http.Response, body io.Reader) *apierrors.StatusError {
	status := metav1.Status{Message: http.StatusText(answer.StatusCode)}
	if r, err := wire.NewReader(answer.Header.Get("Content-Type"), body); err == nil {
		if raw, err := r.Object(); err == nil {
			_ = r.Decode(raw, nil, &status) // the code alone will do
		}
	}
	status.Code = int32(answer.StatusCode)
	if seconds, err := strconv.ParseInt(answer.Header.Get("Retry-After"), 10, 32); err == nil {
		status.Details = cmp.Or(status.Details, &metav1.StatusDetails{})
		status.Details.RetryAfterSeconds = int32(seconds)
	}
	return &apierrors.StatusError{ErrStatus: status}
}

func resourcePath(r kinds.Resource, version string) string {
	root := groupPath(r.Group, version)
	if r.Only.Namespace != "" {
		return path.Join(root, "namespaces", r.Only.Namespace, r.Plural)
	}
	return path.Join(root, r.Plural)
}

func groupPath(group, version string) string {
	if group == "" {
		return path.Join("/api", version)
	}
	return path.Join("/apis", group, version)
}
