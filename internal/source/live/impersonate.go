package live

import (
	"cmp"
	"net/http"

	"k8s.io/client-go/transport"
)

// Impersonate makes every request as another user, in place of any that the kubeconfig names.
func (c *Client) Impersonate(user string, groups []string) {
	// A copy, since a client with no settings of its own is http.DefaultClient.
	as := *c.http
	as.Transport = transport.NewImpersonatingRoundTripper(
		transport.ImpersonationConfig{UserName: user, Groups: groups}, cmp.Or(as.Transport, http.DefaultTransport))
	c.http = &as
}
