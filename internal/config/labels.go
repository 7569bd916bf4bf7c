package config

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/taint-exporter/taint-exporter/alerts"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// labels has, for each routing label, the keys of the object's labels that it is taken from.
type labels struct {
	Node      map[string][]string `yaml:"node"`
	Namespace map[string][]string `yaml:"namespace"`
	Workload  map[string][]string `yaml:"workload"`
}

// labels returns the routing labels, defaults included.
func (d *document) labels(written labels) labels {
	return labels{
		Node:      d.routingLabels("labels.node", written.Node, state.DefaultNodeLabels()),
		Namespace: d.routingLabels("labels.namespace", written.Namespace, map[string][]string{}),
		Workload:  d.routingLabels("labels.workload", written.Workload, map[string][]string{}),
	}
}

// routingLabels adds the valid written labels to the defaults, in place of any namesake. One with no keys is removed.
func (d *document) routingLabels(path string, written, defaults map[string][]string) map[string][]string {
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if err := alerts.CheckRoutingLabel(name); err != nil {
			d.check(join(path, name), err)
			continue
		}
		keys := written[name]
		for i, key := range keys {
			if len(content.IsLabelKey(key)) > 0 {
				d.fail(index(join(path, name), i), "%q is not the key of a Kubernetes label", key)
			}
		}
		if len(keys) == 0 {
			delete(defaults, name)
		} else {
			defaults[name] = keys
		}
	}
	return defaults
}
