package scrape

import (
	"fmt"
	"testing"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

func dropped(family string) string {
	return fmt.Sprintf("taint_exporter_series_dropped{family=%q}", family)
}

func TestAProductOfTwoThingsIsFoldedAndKeepsItsTotal(t *testing.T) {
	const (
		side = 110
		all  = 110 * 110
	)
	const beyond = all - report.MaxSeries
	nodes := func(build func(sample.NodeBuilder) sample.NodeBuilder) sample.Cluster {
		return sample.Replicas(side, "n", func(name string) sample.NodeBuilder { return build(sample.Node(name).Has("pods", "1000")) })
	}
	ownKeys := nodes(func(n sample.NodeBuilder) sample.NodeBuilder { return n.Taint(n.Name + ":NoSchedule") })
	// A pod for each node in each namespace. Those of ns-110 have waited longest.
	grid := func(build func(p sample.PodBuilder, node string) sample.PodBuilder) (c sample.Cluster) {
		for i := range all {
			node := fmt.Sprint("n-", 1+i%side)
			namespace := 1 + i/side
			pod := sample.Pod(fmt.Sprintf("ns-%d/%s", namespace, node)).Created(now.Add(-time.Duration(namespace) * time.Minute))
			c.Pods = append(c.Pods, build(pod, node).Pod)
		}
		return c
	}
	old := nodes(func(n sample.NodeBuilder) sample.NodeBuilder {
		return n.TaintSince(now.Add(-24*time.Hour), n.Name+":NoSchedule")
	})

	for name, c := range map[string]struct {
		cluster sample.Cluster
		want    map[string]float64
	}{
		"tolerating": {
			sample.Of(ownKeys, sample.Pod("small/by-key").Tolerate("n-1"), sample.Replicas(side, "ns", func(name string) sample.Cluster {
				return sample.Of(sample.Pod(name+"/a").Tolerate("").On("n-1"), sample.Pod(name+"/b").Tolerate("").On("n-1"))
			})),
			map[string]float64{
				`taint_namespace_tolerating_pods{}`: 2*all + 1, `taint_namespace_tolerating_pods{namespace="small"}`: 1,
				dropped("taint_namespace_tolerating_pods"): 20 * side,
			},
		},
		"excluded": {
			sample.Of(ownKeys, sample.Replicas(side, "agent", func(name string) sample.Cluster {
				return sample.DaemonSet(sample.Pod(name))
			})),
			map[string]float64{
				`taint_daemonset_excluded_nodes{}`:                                    all,
				`taint_daemonset_excluded_nodes{daemonset="agent-99",class="custom"}`: side,
				dropped("taint_daemonset_excluded_nodes"):                             beyond,
				`taint_finding_value{kind="daemonset_excluded",daemonset="agent-99"}`: 1,
			},
		},
		"blocked": {
			sample.Of(old, grid(sample.PodBuilder.Pin)),
			map[string]float64{
				`taint_blocked_pods{}`:                                                 all,
				`taint_blocked_pods{key="n-7"}`:                                        side,
				`taint_blocked_pods{namespace="ns-110"}`:                               side,
				`taint_finding_cause{kind="blocked"}`:                                  all,
				`taint_finding_cause{namespace="ns-110"}`:                              side,
				`taint_finding_cause{namespace="ns-1"}`:                                0,
				`taint_blocked_pods{namespace="ns-1"}`:                                 0,
				`taint_pending_pods{namespace="ns-1"}`:                                 side,
				`taint_oldest_blocked_timestamp_seconds{namespace="ns-110",key="n-7"}`: float64(now.Add(-side * time.Minute).Unix()),
				dropped("taint_blocked_pods"):                                          beyond,
				dropped("taint_oldest_blocked_timestamp_seconds"):                      beyond,
			},
		},
		"stranded": {
			sample.Of(nodes(func(n sample.NodeBuilder) sample.NodeBuilder { return n.Unreachable(now) }),
				grid(func(p sample.PodBuilder, node string) sample.PodBuilder { return p.Tolerate("").On(node) })),
			map[string]float64{
				`taint_stranded_pods{}`:            all,
				`taint_stranded_pods{node="n-99"}`: side,
				dropped("taint_stranded_pods"):     beyond,
			},
		},
		"rejected": {
			sample.Of(ownKeys, grid(sample.PodBuilder.RejectedBy)),
			map[string]float64{
				`taint_rejected_pods{}`:            all,
				`taint_rejected_pods{node="n-99"}`: side,
				dropped("taint_rejected_pods"):     beyond,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if err := metrics(t, listed(state.Options{}, c.cluster), 0).Check(c.want); err != nil {
				t.Error(err)
			}
		})
	}
}
