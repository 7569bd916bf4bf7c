package alerts

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/config"
)

func TestAddresses(t *testing.T) {
	for address, want := range map[string][2]string{
		"http://am:9093":                    {"http://am:9093", "http://am:9093/api/v2/alerts"},
		"HTTPS://am/prefix/\n":              {"https://am/prefix", "https://am/prefix/api/v2/alerts"},
		"http://am/prefix/api/v2/alerts":    {"http://am/prefix", "http://am/prefix/api/v2/alerts"},
		"http://am:9093/#/alerts":           {"http://am:9093", "http://am:9093/api/v2/alerts"},
		"http://me:p%2Fw@[::1]:9093?key=pw": {"http://[::1]:9093", "http://me:p%2Fw@[::1]:9093/api/v2/alerts?key=pw"},
	} {
		c, err := newClient(Alertmanager{URL: address}, time.Second)
		if err != nil {
			t.Errorf("%s: %v", address, err)
		} else if got := [2]string{c.name, c.endpoint}; got != want {
			t.Errorf("%s: got %v, want %v", address, got, want)
		}
	}
}

func TestBadAddressesAreNotQuoted(t *testing.T) {
	for _, address := range []string{
		"", "hunter2:9093", "me:hunter2@am", "ftp://me:hunter2@am", "http://me:hunter2@", "http://me:hunter2@am:port",
		"http://me:hunter2/x@am", "http://me:12/hunter2@am", "http://hunter2#x@am", "http://hunter2?x@am", "http://me:hunter2%@am",
		"http://a/hunter2,http://b",
	} {
		if err := CheckURL(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}

func TestARedirectThatDropsTheAlertsIsAFailure(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/landing", func(http.ResponseWriter, *http.Request) {})
	mux.Handle("/found/", http.RedirectHandler("/landing", http.StatusFound))
	mux.Handle("/moved/", http.RedirectHandler("/landing", http.StatusPermanentRedirect))
	server := httptest.NewServer(mux)
	defer server.Close()
	for prefix, want := range map[string]string{"/found": "the server answered 302 Found", "/moved": "<nil>"} {
		c, err := newClient(Alertmanager{URL: server.URL + prefix}, time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(c.post(t.Context(), []notice{})); got != want {
			t.Errorf("%s: got %s, want %s", prefix, got, want)
		}
	}
}

func TestMissingFilesAreFoundAtTheStart(t *testing.T) {
	for _, settings := range []config.HTTPClientConfig{
		{BasicAuth: &config.BasicAuth{PasswordFile: "absent"}},
		{Authorization: &config.Authorization{CredentialsFile: "absent"}},
		{TLSConfig: config.TLSConfig{CAFile: "absent"}},
	} {
		_, err := newClient(Alertmanager{URL: "https://me:hunter2@am", HTTPClient: &settings}, time.Second)
		got := fmt.Sprint(err)
		if !strings.HasPrefix(got, "the client for https://am: ") || !strings.Contains(got, "absent: no such file") {
			t.Errorf("got %s", got)
		}
	}
}
