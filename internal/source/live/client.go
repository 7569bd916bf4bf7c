// Package live feeds a state from a cluster, by informers or by one round of lists.
// It lists and watches, and writes nothing but the Events that it is handed.
package live

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/prometheus/common/version"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // as kubectl does
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Client reads one API server.
type Client struct {
	// Namespace is the one that the kubeconfig's context names, if it names one.
	Namespace string

	server    *url.URL
	http      *http.Client
	slowList  time.Duration
	discovery *discoveryCache
}

// Connect finds the cluster by kubectl's rules, and else from inside a pod. It sends nothing yet.
func Connect(kubeconfig, context string) (*Client, error) {
	rules := loadingRules(kubeconfig)
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: context})
	files := strings.Join(rules.GetLoadingPrecedence(), ", ")
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	config, err := loader.ClientConfig()
	switch {
	case clientcmd.IsEmptyConfig(err) && len(raw.Contexts) > 0:
		return nil, fmt.Errorf("the kubeconfig %s selects no cluster: pass --context, or run kubectl config use-context", files)
	case clientcmd.IsEmptyConfig(err):
		return nil, fmt.Errorf("no cluster is configured: found no kubeconfig with one at %s, and no pod's service account; "+
			"pass --kubeconfig or --from-file, or try --demo", files)
	case err != nil:
		return nil, fmt.Errorf("cannot use the kubeconfig %s: %w", files, err)
	}
	client, err := newClient(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig %s: %w", files, err)
	}
	if chosen := raw.Contexts[cmp.Or(context, raw.CurrentContext)]; chosen != nil {
		client.Namespace = chosen.Namespace
	}
	return client, nil
}

// loadingRules are kubectl's, except that they neither move nor warn of any file.
func loadingRules(kubeconfig string) *clientcmd.ClientConfigLoadingRules {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	rules.MigrationRules = nil
	rules.WarnIfAllMissing = false
	return rules
}

// pingTimeout is how long a connection may be idle before a ping, and how long the answer may take.
const pingTimeout = 5 * time.Second

func newClient(config *rest.Config) (*Client, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	config.UserAgent = "taint-exporter/" + version.Version
	config.Dial = (&net.Dialer{Timeout: 10 * time.Second, KeepAlive: 15 * time.Second}).DialContext
	// Nearby, compressing a large list costs the API server more time than sending it.
	if isNearby(server.Hostname()) {
		config.DisableCompression = true
	}
	// HTTP/2 pings find a silent connection. client-go takes their timing from
	// these variables alone, and by default would need 45 s.
	for _, name := range []string{"HTTP2_READ_IDLE_TIMEOUT_SECONDS", "HTTP2_PING_TIMEOUT_SECONDS"} {
		if os.Getenv(name) == "" {
			err = errors.Join(err, os.Setenv(name, fmt.Sprint(pingTimeout.Seconds())))
		}
	}
	if err != nil {
		return nil, err
	}
	httpClient, err := rest.HTTPClientFor(config)
	discovery := &discoveryCache{byPath: map[string]*discoveryAnswer{}}
	return &Client{server: server, http: httpClient, slowList: slowList, discovery: discovery}, err
}

// isNearby reports whether the API server is on this machine, or in this pod's cluster.
func isNearby(host string) bool {
	return host == os.Getenv("KUBERNETES_SERVICE_HOST") || host == "localhost" || net.ParseIP(host).IsLoopback()
}

// Server returns the API server's address, without credentials.
func (c *Client) Server() string {
	public := *c.server
	public.User = nil
	return public.String()
}
