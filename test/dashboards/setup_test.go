package dashboards_test

import (
	"fmt"
	"maps"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// replicas are scrape targets labelled as a ServiceMonitor would label them.
// The namespace is one that the incident cluster also has, so that a leak shows.
func replicas(cluster string, addresses ...string) []harness.Target {
	var targets []harness.Target
	for i, address := range addresses {
		name := fmt.Sprintf("replica-%d", i+1)
		labels := map[string]string{"instance": name, "pod": name, "namespace": "shop", "service": "taint-exporter"}
		if cluster != "" {
			labels["cluster"] = cluster
		}
		targets = append(targets, harness.Target{Address: address, Labels: labels})
	}
	return targets
}

// scrape starts a Prometheus, and returns once it has tried every target.
func scrape(t *testing.T, targets []harness.Target) browser {
	t.Helper()
	prometheus := harness.StartPrometheus(t, harness.PrometheusOptions{Targets: targets})
	harness.Eventually(t, func() error {
		return prometheus.Query(t, `count(up)`).Check(map[string]float64{`{}`: float64(len(targets))})
	})
	return browser{t: t, prometheus: prometheus}.refreshed()
}

// A screen is what panels show, by "page/title", with a line for each row or series.
type screen map[string]string

// read shows the panels that want names.
func (b browser) read(chosen url.Values, want screen) screen {
	b.t.Helper()
	got := screen{}
	views := map[string]view{}
	for name := range want {
		page, title, _ := strings.Cut(name, "/")
		if _, ok := views[page]; !ok {
			views[page] = b.open(page, chosen)
		}
		got[name] = strings.Join(views[page].show(title), "\n")
	}
	return got
}

func (b browser) expect(chosen url.Values, want screen) {
	b.t.Helper()
	if diff := cmp.Diff(want, b.read(chosen, want)); diff != "" {
		b.t.Errorf("(-want +got)\n%s", diff)
	}
}

// await refreshes until the panels show what is wanted.
func (b browser) await(chosen url.Values, want screen) {
	b.t.Helper()
	harness.Eventually(b.t, func() error {
		if diff := cmp.Diff(want, b.refreshed().read(chosen, want)); diff != "" {
			return fmt.Errorf("(-want +got)\n%s", diff)
		}
		return nil
	})
}

// everyPanel is a screen in which each panel shows the text given for its type, and then the exceptions.
func everyPanel(t *testing.T, byType map[string]string, exceptions screen) screen {
	t.Helper()
	all := screen{}
	for _, page := range pages {
		for _, p := range load(t, page).Panels {
			if p.Type != "row" {
				all[page+"/"+p.Title] = byType[p.Type]
			}
		}
	}
	maps.Copy(all, exceptions)
	return all
}

// withState adds the exporter's tile on every page.
func (s screen) withState(state string) screen {
	for _, page := range pages {
		s[page+"/Exporter"] = state
	}
	return s
}

func lines(each ...string) string { return strings.Join(each, "\n") }
