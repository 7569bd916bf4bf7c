package main

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// podSeriesCap is the default of --max-pod-series.
const podSeriesCap = 10000

// counts is what a scrape must hold. It is worked out from the description of a cluster, with none of the exporter's code.
type counts struct {
	sums              map[string]float64 // by selector
	nodes, countdowns int
}

// toleratesByKey knows the tolerations that pod.tolerations writes.
func (p pod) toleratesByKey(t corev1.Taint) bool {
	return !p.wildcard && (t.Key == dedicatedKey && t.Value == p.tolerates ||
		t.Key == corev1.TaintNodeUnreachable && t.Effect == corev1.TaintEffectNoExecute)
}

func (c cluster) counts() counts {
	want := counts{nodes: len(c.nodes)}
	var taints, tolerating, notTolerating, explicit, wildcards, pending, blamedPools, faultyDevices int
	nodes := map[string]node{}
	distinct := map[corev1.Taint]bool{}
	for _, n := range c.nodes {
		nodes[n.name] = n
		if n.hasDevices && n.resourceSlice().faulty() {
			faultyDevices++
		}
		for _, t := range n.taints() {
			t.TimeAdded = nil
			distinct[t] = true
			taints++
		}
	}
	verdicts := map[string]int{}
	alike := map[pod]int{}
	for _, p := range c.pods {
		alike[pod{tolerates: p.tolerates, wildcard: p.wildcard}]++
		if p.node == "" {
			pending++
			if p.blamesPool {
				blamedPools++
			}
			verdicts[p.verdict]++
			continue
		}
		if nodes[p.node].down() && !p.wildcard {
			want.countdowns++
		}
		for _, t := range nodes[p.node].taints() {
			if p.wildcard || p.toleratesByKey(t) {
				tolerating++
			} else {
				notTolerating++
			}
		}
	}
	for p, pods := range alike {
		for t := range distinct {
			if p.toleratesByKey(t) {
				explicit += pods
			}
		}
		if p.wildcard {
			wildcards += pods
		}
	}
	want.sums = map[string]float64{
		`taint_exporter_synced`:                   1,
		`taint_node_taints`:                       float64(taints),
		`taint_nodes`:                             float64(taints),
		`taint_allocatable{resource="cpu"}`:       float64(nodeCores * len(c.nodes)),
		`taint_node_pods{tolerated="true"}`:       float64(tolerating),
		`taint_node_pods{tolerated="false"}`:      float64(notTolerating),
		`taint_tolerating_pods{match="explicit"}`: float64(explicit),
		`taint_tolerating_pods{match="wildcard"}`: float64(wildcards * len(distinct)),
		`taint_pending_pods`:                      float64(pending),
		`taint_blocked_pods{key="dedicated"}`:     float64(blamedPools),
		`taint_devices`:                           float64(faultyDevices),
		`taint_stranded_pods`:                     0,
	}
	for verdict, pods := range verdicts {
		want.sums[fmt.Sprintf(`taint_pending_pods{verdict=%q}`, verdict)] = float64(pods)
	}
	if c.nodes[0].extra.Key == ownValueKey {
		// With a value per node, series by namespace leave the value out and count each pod once.
		want.sums[fmt.Sprintf(`taint_namespace_tolerating_pods{key=%q,value=""}`, ownValueKey)] = float64(wildcards)
		want.sums[fmt.Sprintf(`taint_blocked_pods{key=%q,value=""}`, ownValueKey)] = float64(verdicts["blocked"])
	}
	return want
}

func (want counts) check(m harness.Metrics) error {
	errs := []error{m.Check(want.sums)}
	if got := len(m.Select(`taint_node_taints{effect="NoExecute"}`)); got != want.nodes {
		errs = append(errs, fmt.Errorf("taint_node_taints has %d nodes, want %d", got, want.nodes))
	}
	for family, all := range map[string]int{
		"taint_pod_eviction_timestamp_seconds":      want.countdowns,
		"taint_pod_eviction_remaining_seconds":      want.countdowns,
		"taint_pod_blocked_since_timestamp_seconds": int(m.Sum("taint_blocked_pods")),
	} {
		served := len(m.Select(family))
		dropped := int(m.Sum(fmt.Sprintf("taint_exporter_series_dropped{family=%q}", family)))
		if served != min(all, podSeriesCap) || served+dropped != all {
			errs = append(errs, fmt.Errorf("%s has %d series and reports %d as dropped, of %d", family, served, dropped, all))
		}
	}
	return errors.Join(errs...)
}
