package released

import (
	"slices"
	"strings"
	"testing"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/collector"
)

// A family's labels are one fact, since even a new label breaks the queries that join on them.
func TestMetrics(t *testing.T) {
	var f facts
	for _, m := range collector.Catalogue() {
		f.add("%s{%s}", m.Name, strings.Join(slices.Sorted(slices.Values(m.Labels)), ","))
	}
	f.check(t, "metrics.txt")
}

func TestAlerts(t *testing.T) { facts(alerts.NewSet().Names()).check(t, "alerts.txt") }
