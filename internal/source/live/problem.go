package live

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

// problem is a failed request, in words for whoever must mend it.
type problem struct {
	// kind is equal for problems that have one cause, so that it is told once.
	kind   string
	text   string
	denied bool
	// lasting is set if asking again soon is of no use.
	lasting    bool
	retryAfter time.Duration
	// unnoticed is how long the problem may have been there before a watch failed.
	unnoticed time.Duration
}

func (p *problem) Error() string { return p.text }

func (c *Client) diagnose(verb string, r kinds.Resource, err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok {
		return c.diagnoseStatus(verb, r, status)
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &problem{kind: "certificate", text: fmt.Sprintf("cannot trust the API server at %s: %v", c.Server(), certificate.Err)}
	}
	if transport, ok := errors.AsType[*url.Error](err); ok {
		return &problem{kind: "connection", text: fmt.Sprintf("cannot reach the API server at %s: %v", c.Server(), transport.Err)}
	}
	return &problem{
		kind:      "connection",
		text:      fmt.Sprintf("cannot %s %s from the API server at %s: %v", verb, r.Name(), c.Server(), err),
		unnoticed: silenceBefore(err),
	}
}

// silenceBefore returns how long a watch has been silent when it fails with the error.
func silenceBefore(err error) time.Duration {
	if utilnet.IsHTTP2ConnectionLost(err) {
		return 2 * pingTimeout // the wait before the ping, and the wait for its answer
	}
	if utilnet.IsTimeout(err) {
		return maxSilence
	}
	return 0
}

func (c *Client) diagnoseStatus(verb string, r kinds.Resource, err *apierrors.StatusError) *problem {
	code := int(err.ErrStatus.Code)
	p := &problem{kind: strconv.Itoa(code), lasting: code == http.StatusForbidden || code == http.StatusNotFound}
	if seconds, ok := apierrors.SuggestsClientDelay(err); ok {
		p.retryAfter = time.Duration(seconds) * time.Second
	}
	switch code {
	case http.StatusForbidden:
		p.kind = "denied " + r.Name()
		p.denied = true
		p.text = fmt.Sprintf("missing permission to %s %s (list and watch are needed): %v", verb, r.Name(), err)
	case http.StatusUnauthorized:
		p.text = fmt.Sprintf("the API server at %s does not accept the credentials (401 Unauthorized)", c.Server())
	default:
		p.text = fmt.Sprintf("cannot %s %s: the API server at %s answered %d: %v", verb, r.Name(), c.Server(), code, err)
	}
	return p
}
