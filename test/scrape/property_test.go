package scrape

import (
	"flag"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func randomNode(t *rapid.T) *corev1.Node {
	n := sample.Node(oneOf(t, "a", "b", "c")).Label("pool", oneOf(t, "x", "y")).Has("cpu", oneOf(t, "1", "2"))
	n.UID = oneOf[types.UID](t, "1", "1", "2")
	n.Spec.Unschedulable = oneOf(t, false, false, true)
	for range oneOf(t, 0, 1, 2, 3) {
		key := oneOf(t, "team", "team=1", "team=2", "nvidia.com/gpu", corev1.TaintNodeUnreachable, corev1.TaintNodeUnschedulable,
			"aws-node-termination-handler/spot=1", "aws-node-termination-handler/spot=2")
		n.Taint(key + ":" + string(oneOf(t, taint.Effects...)))
	}
	return n.Node
}

func randomPod(t *rapid.T) *corev1.Pod {
	p := sample.Pod(oneOf(t, "one/", "two/")+oneOf(t, "p", "q", "r")).
		OwnedBy(oneOf(t, "Deployment", "DaemonSet"), "w").
		Request("cpu", oneOf(t, "0", "1"))
	p.Created(now.Add(24 * time.Hour)) // so that no taint is fresh, which only a watch could tell
	p.UID = oneOf[types.UID](t, "1", "1", "2")
	if node := oneOf(t, "", "a", "b", "c"); node != "" {
		p.On(node)
	}
	for range oneOf(t, 0, 1, 2) {
		if key := oneOf(t, "", "team", "team=1", corev1.TaintNodeUnreachable); oneOf(t, true, false) {
			p.Tolerate(key)
		} else {
			p.TolerateFor(key, 60)
		}
	}
	switch oneOf(t, "", "", "selects", "finished", "evicted") {
	case "selects":
		p.Select("pool", "x")
	case "finished":
		p.Phase(corev1.PodFailed)
	case "evicted":
		p.Evicted(now)
	}
	return p.Pod
}

// timeless drops what depends on the past: counters, and the times of timers and
// ages. Which pods have timers must agree, as long as their node exists.
func timeless(m harness.Metrics, nodes map[string]*corev1.Node) map[string]float64 {
	kept := map[string]float64{}
	for _, s := range m {
		switch s.Name {
		case "taint_changes_total", "taint_evictions_total", "taint_last_eviction_timestamp_seconds",
			"taint_pod_eviction_remaining_seconds", "taint_workload_last_replica_eviction_timestamp_seconds",
			"taint_workload_down_since_timestamp_seconds", "taint_finding_cause", "taint_finding_unknown",
			"taint_changes_last_5m", "taint_evictions_last_5m", "taint_evictions_last_hour":
		case "taint_findings", "taint_subject_findings":
			switch s.Labels["kind"] {
			case "workload_down", "evicted", "counting_down", "losing_all_replicas", "eviction_overdue":
			default:
				kept[s.ID()] = s.Value
			}
		case "taint_finding_value":
			switch s.Labels["kind"] {
			case "blocked", "cordoned_long", "disruption_stuck":
				kept[s.ID()] = 1
			}
		case "taint_pod_eviction_timestamp_seconds", "taint_node_next_eviction_timestamp_seconds":
			if nodes[s.Labels["node"]] != nil {
				delete(s.Labels, "basis")
				delete(s.Labels, "key")
				kept[s.ID()] = 1
			}
		case "taint_node_taint_added_timestamp_seconds", "taint_oldest_blocked_timestamp_seconds",
			"taint_pod_blocked_since_timestamp_seconds", "taint_node_stranded_since_timestamp_seconds":
			delete(s.Labels, "source")
			kept[s.ID()] = 1
		default:
			kept[s.ID()] = s.Value
		}
	}
	return kept
}

func TestStateKeptFromEventsEqualsStateComputedAfresh(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // a number
	}
	rapid.Check(t, func(t *rapid.T) {
		options := state.Options{RedactValues: oneOf(t, false, true), ExcludeNamespaces: oneOf(t, nil, []string{"two"})}
		nodes := map[string]*corev1.Node{}
		pods := map[string]*corev1.Pod{}
		view := listed(options)
		kept := view.State
		// Changes in a gap reach the state only with the next list.
		watching := true
		seen := func() state.Seen {
			view.Now = view.Now.Add(time.Second)
			return state.Seen{At: view.Now, Late: oneOf(t, false, false, true)}
		}
		setPod := func(t *rapid.T) {
			p := randomPod(t)
			pods[p.Namespace+p.Name] = p
			if watching {
				state.Pods.Set(kept, record.NewPod(p), seen())
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"set node": func(t *rapid.T) {
				n := randomNode(t)
				nodes[n.Name] = n
				if watching {
					state.Nodes.Set(kept, record.NewNode(n), seen())
				}
			},
			"delete node": func(t *rapid.T) {
				n := randomNode(t)
				delete(nodes, n.Name)
				if watching {
					state.Nodes.Delete(kept, record.NewNode(n), seen())
				}
			},
			"set pod": setPod, "set another pod": setPod,
			"delete pod": func(t *rapid.T) {
				p := randomPod(t)
				delete(pods, p.Namespace+p.Name)
				if watching {
					state.Pods.Delete(kept, record.NewPod(p), seen())
				}
			},
			"new leader": func(*rapid.T) { state.Leader.Set(kept, view.Now, seen()) },
			"gap or relist": func(*rapid.T) {
				watching = !watching
				if watching {
					objects := sample.Cluster{Nodes: slices.Collect(maps.Values(nodes)), Pods: slices.Collect(maps.Values(pods))}.All()
					kinds.Load(kept, objects, seen().At)
				}
			},
			"": func(t *rapid.T) {
				if !watching {
					return
				}
				afresh := listed(options, sample.Cluster{
					Nodes: slices.Collect(maps.Values(nodes)),
					Pods:  slices.Collect(maps.Values(pods)),
				})
				afresh.Now = view.Now
				diff := cmp.Diff(timeless(metrics(t, afresh, uncapped), nodes), timeless(metrics(t, view, uncapped), nodes))
				if diff != "" {
					t.Fatalf("-afresh +kept\n%s", diff)
				}
			},
		})
	})
}
