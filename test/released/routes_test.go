package released

import (
	"encoding/json"
	"mime"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

var savedCluster = "--from-file=" + harness.Path("test", "released", "testdata", "cluster.yaml")

var sharedExporter = harness.Shared(func(t testing.TB) *harness.Exporter { return harness.StartExporter(t, savedCluster) })

func TestRoutes(t *testing.T) {
	routes := []string{
		"/", "/metrics", "/healthz", "/readyz", "/runbooks/", "/api/v1/terms",
		"/api/v1/what-if?selector=pool%3Dgeneral&taint=a:NoSchedule&taint=team-",
		"/api/v1/what-if?node=worker&action=drain&force=true", "/api/v1/what-if?node=worker&action=lose",
		"/api/v1/what-if?node=worker&action=roll&surge=0&maxUnavailable=1&cordonAll=true",
	}
	for _, a := range answers {
		routes = append(routes, a.route)
	}
	for _, name := range alerts.NewSet().Names() {
		routes = append(routes, "/runbooks/"+name)
	}
	var f facts
	for _, route := range routes {
		response := request(t, http.MethodGet, route)
		media, _, err := mime.ParseMediaType(response.Header.Get("Content-Type"))
		must(t, err)
		f.add("%s: %d %s", route, response.StatusCode, media)
		must(t, response.Body.Close())
	}
	f.check(t, "routes.txt")
}

// The keys of a map of counts are fields to their reader, but no type shows them.
func TestAnswersAsServed(t *testing.T) {
	var f facts
	for _, a := range answers {
		_, body := sharedExporter(t).Get(t, a.route)
		decoder := json.NewDecoder(strings.NewReader(body))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(reflect.New(a.root).Interface()); err != nil {
			t.Errorf("%s is not a %v: %v", a.route, a.root, err)
		}
		var fields map[string]json.RawMessage
		must(t, json.Unmarshal([]byte(body), &fields))
		for name, value := range fields {
			f.add("%s.%s", a.name, name)
			if counts := map[string]int{}; json.Unmarshal(value, &counts) == nil {
				for key := range counts {
					f.add("%s.%s.%s", a.name, name, key)
				}
			}
		}
	}
	f.check(t, "served.txt")
}

func TestErrors(t *testing.T) {
	var f facts
	for _, mistake := range []string{
		"GET /api/v1/report?limit=none",
		"GET /api/v1/nodes/workr",
		"GET /api/v1/none",
		"POST /api/v1/report",
	} {
		method, route, _ := strings.Cut(mistake, " ")
		response := request(t, method, route)
		var fields map[string]any
		must(t, json.NewDecoder(response.Body).Decode(&fields))
		must(t, response.Body.Close())
		for name, value := range fields {
			f.add("%s: %d with %s: %T", mistake, response.StatusCode, name, value)
		}
	}
	f.check(t, "errors.txt")
}

func request(t *testing.T, method, route string) *http.Response {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, sharedExporter(t).URL+route, nil)
	must(t, err)
	response, err := http.DefaultClient.Do(r)
	must(t, err)
	return response
}
