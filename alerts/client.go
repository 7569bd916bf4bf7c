package alerts

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"github.com/prometheus/common/version"
)

const (
	alertsPath   = "/api/v2/alerts"
	maxListSize  = 128 << 20
	maxRedirects = 10
)

// Alertmanager is one replica to post to.
type Alertmanager struct {
	// URL is the replica's own address, with any path prefix. Its user information
	// and query are sent, but never shown in logs, errors or labels.
	URL string
	// HTTPClient sets TLS and authentication. Nil gives Prometheus's defaults.
	HTTPClient *config.HTTPClientConfig
}

// CheckURL reports why an address cannot be an Alertmanager's URL, without quoting it.
func CheckURL(address string) error {
	_, err := parseURL(address)
	return err
}

func parseURL(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	// A password with an unescaped / ? or # either fails to parse or is taken for host and path.
	failedOnCredentials := err != nil && strings.Contains(address, "@")
	misreadCredentials := err == nil && u.Host != "" && strings.Contains(u.EscapedPath()+u.RawQuery+u.EscapedFragment(), "@")
	switch {
	case failedOnCredentials || misreadCredentials:
		return nil, errors.New("the URL is malformed: percent-encode any / ? # % or @ in its credentials")
	case err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "":
		return nil, errors.New("want an http or https URL, such as http://alertmanager-0.alertmanager:9093")
	case strings.Contains(u.Host+u.Path, ","):
		return nil, errors.New("the URL has a comma: give each Alertmanager a URL of its own")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), alertsPath)
	u.RawPath = ""
	u.Fragment = ""
	return u, nil
}

// client posts to one Alertmanager's v2 API.
type client struct {
	// name is the address without its credentials, and the only form fit to show.
	name     string
	endpoint string
	http     *http.Client
	// clockAhead is by how much, at most, our clock was ahead of the Alertmanager's at its last answer.
	clockAhead time.Duration
}

var errBadRequest = errors.New("the server answered 400 Bad Request")

func newClient(a Alertmanager, timeout time.Duration) (*client, error) {
	u, err := parseURL(a.URL)
	if err != nil {
		return nil, err
	}
	name := (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
	httpClient, err := newHTTPClient(a.HTTPClient)
	if err != nil {
		return nil, fmt.Errorf("the client for %s: %w", name, err)
	}
	httpClient.Timeout = timeout
	return &client{name: name, endpoint: u.JoinPath(alertsPath).String(), http: httpClient}, nil
}

// CheckClient reads the files that an Alertmanager's HTTPClient names, and reports why it cannot be used.
func CheckClient(settings *config.HTTPClientConfig) error {
	_, err := newHTTPClient(settings)
	return err
}

func newHTTPClient(settings *config.HTTPClientConfig) (*http.Client, error) {
	settings = cmp.Or(settings, &config.DefaultHTTPClientConfig)
	if err := checkCredentialFiles(settings); err != nil {
		return nil, err
	}
	client, err := config.NewClientFromConfig(*settings, "alertmanager", config.WithUserAgent("taint-exporter/"+version.Version))
	if err != nil {
		return nil, err
	}
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		// Most redirects turn a POST into a GET, whose 200 would pass for delivery.
		if !settings.FollowRedirects || next.Method != via[0].Method || len(via) >= maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}
	return client, nil
}

// checkCredentialFiles finds at the start what the HTTP client would find only at each post.
func checkCredentialFiles(c *config.HTTPClientConfig) error {
	files := []string{c.BearerTokenFile}
	if c.BasicAuth != nil {
		files = append(files, c.BasicAuth.UsernameFile, c.BasicAuth.PasswordFile)
	}
	if c.Authorization != nil {
		files = append(files, c.Authorization.CredentialsFile)
	}
	if c.OAuth2 != nil {
		files = append(files, c.OAuth2.ClientSecretFile, c.OAuth2.ClientCertificateKeyFile)
	}
	if c.HTTPHeaders != nil {
		for _, header := range c.HTTPHeaders.Headers {
			files = append(files, header.Files...)
		}
	}
	for _, file := range files {
		if file == "" {
			continue
		}
		if _, err := os.ReadFile(file); err != nil {
			return err
		}
	}
	return nil
}

func (c *client) post(ctx context.Context, notices []notice) error {
	body, err := json.Marshal(notices)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	return c.do(request, func(io.Reader) error { return nil })
}

// active returns those of the alerts firing at the Alertmanager, muted or not, that are wanted.
func (c *client) active(ctx context.Context, wanted func(notice) bool) (map[model.Fingerprint]notice, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.endpoint, nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	filter := url.Values{"filter": {`alertname=~"Taint.+"`}}
	request.URL.RawQuery = strings.TrimPrefix(request.URL.RawQuery+"&"+filter.Encode(), "&")
	active := map[model.Fingerprint]notice{}
	err = c.do(request, func(body io.Reader) error {
		// One at a time: a shared Alertmanager may hold those of many clusters.
		list := json.NewDecoder(io.LimitReader(body, maxListSize))
		if opening, err := list.Token(); err != nil || opening != json.Delim('[') {
			return errors.New("the answer is not a list of alerts")
		}
		for list.More() {
			var n notice
			if err := list.Decode(&n); err != nil {
				return errors.New("the list of alerts is malformed or too long")
			}
			n.id = n.Labels.Fingerprint()
			if wanted(n) {
				active[n.id] = n
			}
		}
		_, err := list.Token()
		return err
	})
	return active, err
}

// do passes the body of a successful answer to read.
func (c *client) do(request *http.Request, read func(io.Reader) error) error {
	response, err := c.http.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer func() {
		// Read to reuse the connection, but never shown: an error page may quote the request.
		_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, 64<<10))
		_ = response.Body.Close()
	}()
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		c.clockAhead = time.Since(date)
	}
	if response.StatusCode == http.StatusBadRequest {
		return errBadRequest
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return read(response.Body)
}

// withoutURL unwraps net/http's error, which hides a password but shows the user and the query.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}
