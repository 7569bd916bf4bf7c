package redaction

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// server is an exporter, and the alerts that it has posted.
type server struct {
	*harness.Exporter

	mu     sync.Mutex
	posted strings.Builder
}

func startServer(t *testing.T, flags ...string) *server {
	s := &server{}
	alertmanager := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		_, _ = io.Copy(&s.posted, r.Body) // the exporter may be ended in mid-post
	}))
	t.Cleanup(alertmanager.Close)
	impatient := harness.WriteFile(t, "config.yaml", "alerts: {TaintPodsBlocked: {threshold: 1s}}")
	flags = append(flags, "--log.level=debug", "--alertmanager.url="+alertmanager.URL, "--config.file="+impatient)
	s.Exporter = sharedPlane(t).StartExporter(t, flags...)
	return s
}

func (s *server) alerts() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.posted.String()
}

// routes reads the API's routes off its answer to one that it does not have.
func (s *server) routes(t *testing.T) []string {
	_, body := s.Get(t, "/api/v1/no-such-route")
	routes := regexp.MustCompile(`/api/v1/[^\s",]+`).FindAllString(body, -1)
	if !slices.Contains(routes, "/api/v1/report") {
		t.Fatalf("no routes in %s", body)
	}
	return routes
}

// queries are tried on every route. None holds a marker, since an answer may repeat its question.
var queries = []string{
	"",
	"search=team",
	"node=reserved&taint=team-",
	"node=reserved&node=open&taint=probe:NoExecute",
	"selector=" + poolLabel + "&action=drain&force=true",
	"selector=" + poolLabel + "&action=lose",
	"node=reserved&node=open&action=roll",
	"taint=team",
	"taint=repair",
	"taint=firmware",
	"taint=warm",
}

// pathsOf fills in a route's placeholders with every object that they could stand for.
func pathsOf(route string) (paths []string) {
	cluster := secretive(time.Now())
	switch {
	case strings.Contains(route, "{namespace}"):
		for _, p := range cluster.Pods {
			for _, name := range []string{p.Name, p.OwnerReferences[0].Name} {
				paths = append(paths, strings.NewReplacer("{namespace}", p.Namespace, "{name}", name).Replace(route))
			}
		}
	case strings.Contains(route, "{name}"):
		for _, n := range cluster.Nodes {
			paths = append(paths, strings.ReplaceAll(route, "{name}", n.Name))
		}
	default:
		for _, query := range queries {
			paths = append(paths, route+"?"+query)
		}
	}
	return paths
}

// sweep gathers every route's answers, the metrics, the alerts and the log.
func (s *server) sweep(t *testing.T) said {
	harness.Eventually(t, func() error {
		for _, alert := range []string{"TaintPodsBlocked", "TaintStartupStuck"} {
			if !strings.Contains(s.alerts(), alert) {
				return fmt.Errorf("%s has not been posted", alert)
			}
		}
		if !strings.Contains(s.Log(), "latecomer") {
			return errors.New("the new taint has not been logged")
		}
		return nil
	})

	all := said{}
	for _, route := range append(s.routes(t), "/", "/metrics", "/healthz", "/readyz") {
		answered := false
		for _, path := range pathsOf(route) {
			status, body := s.Get(t, path)
			answered = answered || status == http.StatusOK
			all[path] = body
		}
		if !answered {
			t.Errorf("%s answers none of the questions: add one to queries or to pathsOf", route)
		}
	}
	all["the alerts"] = s.alerts()
	all["the log"] = s.Log()
	return all
}

func TestTheServerHidesEveryValue(t *testing.T) {
	open := startServer(t)
	redacting := startServer(t, redact, "--events")
	sharedPlane(t).Taint(t, "open", "latecomer=zq7-late:PreferNoSchedule")

	shown := open.sweep(t)
	shown.shows(t, shownOtherwise...)
	said{"alerts": shown["the alerts"]}.shows(t, "zq7-pool-label", "zq7-closed-pool", "zq7-taint")
	said{"log": shown["the log"]}.shows(t, "zq7-late")
	said{"metrics": shown["/metrics?"]}.shows(t, "zq7-pool-label", "zq7-closed-pool", "zq7-taint")
	redacting.sweep(t).hidesAll(t)

	t.Run("and in its Events", func(t *testing.T) {
		var events corev1.EventList
		harness.Eventually(t, func() error {
			sharedPlane(t).List(t, &events, "shop")
			if len(events.Items) == 0 {
				return errors.New("no Event has been written")
			}
			return nil
		})
		said{"an Event": events.String()}.hidesAll(t)
	})

	judgeAlike := func(t *testing.T) {
		harness.Eventually(t, func() error {
			verdicts := func(s *server) string { return s.Scrape(t).Select("taint_pending_pods").String() }
			if got, want := verdicts(redacting), verdicts(open); got != want {
				return fmt.Errorf("the verdicts are\n%s\nand without the flag\n%s", got, want)
			}
			return nil
		})
	}
	t.Run("and judges as it would without", judgeAlike)

	// This comes apart from the rest, since it leaves most verdicts undetermined.
	t.Run("and a pool that cannot be read", func(t *testing.T) {
		bad := sample.NodePool("zq7-bad-pool").Set("lots", "spec", "limits", "cpu")
		sharedPlane(t).Apply(t, bad)
		open.awaitNamed(t, "zq7-bad-pool", true)
		judgeAlike(t)
		redacting.sweep(t).hidesAll(t)

		// What follows compares one answer with the next, so both exporters must have seen the pool go.
		sharedPlane(t).Delete(t, bad.Unstructured)
		open.awaitNamed(t, "zq7-bad-pool", false)
		judgeAlike(t)
	})

	t.Run("and confirms no guess", func(t *testing.T) {
		tellsOtherwise := 0
		for query, right := range map[string]string{
			"nodes?search=GUESS":                                   "zq7-node-label",
			"nodes?search=owner%3DGUESS":                           "zq7-node-label",
			"nodes?search=owner!%3DGUESS":                          "zq7-node-label",
			"nodes?search=pool%3DGUESS":                            "zq7-pool-label",
			"nodes?search=team%3DGUESS":                            "zq7-taint",
			"what-if?action=lose&selector=owner%3DGUESS":           "zq7-node-label",
			"what-if?action=drain&selector=owner!%3DGUESS":         "zq7-node-label",
			"what-if?action=lose&selector=owner+in+(GUESS)":        "zq7-node-label",
			"what-if?node=reserved&taint=team%3DGUESS:NoExecute":   "zq7-taint",
			"what-if?node=reserved&taint=team%3DGUESS:NoSchedule-": "zq7-taint",
			"taints?taint=team%3DGUESS":                            "zq7-taint",
		} {
			if got, want := answerTo(t, redacting, query, right), answerTo(t, redacting, query, "wrong-guess"); got != want {
				t.Errorf("%s tells a right guess from a wrong one:\n%s\n%s", query, got, want)
			}
			if answerTo(t, open, query, right) != answerTo(t, open, query, "wrong-guess") {
				tellsOtherwise++
			}
		}
		// A removal goes by its key alone. Every other question must give a right guess away without the flag.
		if tellsOtherwise < 9 {
			t.Errorf("only %d questions confirm a guess even without the flag", tellsOtherwise)
		}
	})
}

// awaitNamed waits until the answer about a pod that needs a new node names a pool, or no longer does.
func (s *server) awaitNamed(t *testing.T, pool string, want bool) {
	harness.Eventually(t, func() error {
		if _, body := s.Get(t, "/api/v1/pods/shop/picky-1"); strings.Contains(body, pool) != want {
			return fmt.Errorf("want %s named: %v, in %s", pool, want, body)
		}
		return nil
	})
}

// answerTo leaves out of the answer the guess itself and the time.
func answerTo(t *testing.T, s *server, query, guess string) string {
	_, body := s.Get(t, "/api/v1/"+strings.ReplaceAll(query, "GUESS", guess))
	return regexp.MustCompile(guess+`|"at":"[^"]*"`).ReplaceAllString(body, "")
}
