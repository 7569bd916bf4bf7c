package answers

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// livePlane replaces the pods that go. Each test keeps to a scene of its own.
var livePlane = harness.Shared(func(t testing.TB) *harness.ControlPlane {
	plane := harness.StartControlPlane(t, harness.Options{Scheduler: true, Controllers: []string{
		harness.TaintEviction, harness.Deployments, harness.ReplicaSets, "statefulset-controller", "daemonset-controller",
	}})
	plane.RunKubelets(t)
	return plane
})

// A scene is a namespace, and the nodes that its pods select.
type scene string

func (s scene) named(name string) string { return string(s) + "-" + name }

// node is in the zone that its name starts with.
func (s scene) node(name string) sample.NodeBuilder {
	return sample.Node(s.named(name)).Label("scene", string(s)).InZone(name[:1])
}

func (s scene) pod(name, cpu string) sample.PodBuilder {
	return sample.Pod(string(s)+"/"+name).Select("scene", string(s)).Request("cpu", cpu)
}

// threeZones has the nodes a, b and c.
func (s scene) threeZones() sample.Cluster { return sample.Of(s.node("a"), s.node("b"), s.node("c")) }

// database is a StatefulSet with a replica in each zone, held there by its volume.
func (s scene) database(template sample.PodBuilder, zones ...string) sample.Cluster {
	c := sample.StatefulSet(int32(len(zones)), template, sample.Claim("data"))
	for i, zone := range zones {
		c = sample.Of(sample.Disk(fmt.Sprintf("%s/data-%s-%d", s, template.Name, i), zone), c)
	}
	return c
}

// holder is a Deployment that fills the node of one zone.
func (s scene) holder(name string, replicas int32, cpu, in string, priority int32) sample.Cluster {
	return sample.Deployment(replicas, s.pod(name, cpu).Select(zone, in).Priority(priority))
}

// contest has a pod on c that needs a whole node, and outranks the holders of a and b.
func (s scene) contest(pods int, holders ...sample.Part) []stage {
	return []stage{
		{1, sample.Of(s.node("c"), sample.Deployment(1, s.pod("urgent", "8").Priority(1000)))},
		{pods, sample.Of(s.node("a"), s.node("b"), sample.Of(holders...))},
	}
}

// settle waits until the scene has so many pods, and each runs or has been refused. It returns them by UID.
func (s scene) settle(t *testing.T, count int, also func(corev1.Pod) bool) (pods map[string]corev1.Pod) {
	t.Helper()
	harness.Eventually(t, func() error {
		var list corev1.PodList
		livePlane(t).List(t, &list, string(s))
		pods = map[string]corev1.Pod{}
		for _, p := range list.Items {
			refused := p.Spec.NodeName == "" && len(p.Status.Conditions) > 0 && p.Status.NominatedNodeName == ""
			if p.DeletionTimestamp != nil || !refused && p.Status.Phase != corev1.PodRunning || also != nil && !also(p) {
				return fmt.Errorf("%s on %q has not settled: %+v", p.Name, p.Spec.NodeName, p.Status)
			}
			pods[string(p.UID)] = p
		}
		if len(pods) != count {
			return fmt.Errorf("%d pods, want %d", len(pods), count)
		}
		return nil
	})
	return pods
}

// forecast is the part of a what-if that the controllers and the scheduler can confirm.
type forecast struct {
	Pods []struct {
		Name, Workload, Node, Outcome, Replacement string
		Victims                                    []struct{ Name string }
	}
	FreedPods []struct {
		Workload string
		HasRoom  bool
	}
	BlockedPods []struct{ Name string }
	DaemonSets  []struct {
		Name   string
		Gained int `json:"gainedNodes"`
	}
}

func TestWhatIfForetellsReplacements(t *testing.T) {
	t.Parallel()
	deploy := sample.Deployment
	for s, c := range map[scene]struct {
		// stages come one after the other, each with the number of pods that there are then.
		stages func(s scene) []stage
		// The change is made to the nodes of zone c that are not labelled spared.
		change string
		// want counts the forecasts by workload.
		want map[string]int
	}{
		"zone-outage": {
			stages: func(s scene) []stage {
				spread := func(name string) sample.Constraint { return sample.Over(zone, "app="+name) }
				return []stage{{17, sample.Of(s.threeZones(),
					s.database(s.pod("db", "100m"), "a", "b", "c"),
					deploy(3, s.pod("trapped", "100m").Spread(spread("trapped"))),
					deploy(3, s.pod("honoring", "100m").Spread(spread("honoring").HonorTaints())),
					deploy(3, s.pod("shy", "100m").Avoid(sample.Pods(host, "app=shy"))),
					deploy(3, s.pod("ingress", "100m").HostPort(443)),
					deploy(2, s.pod("tolerant", "100m").Select(zone, "c").Tolerate("repair")),
				)}}
			},
			change: "repair:NoExecute",
			want:   map[string]int{"db nowhere": 1, "trapped nowhere": 1, "honoring fits": 1, "shy nowhere": 1, "ingress nowhere": 1},
		},
		"one-after-another": {
			// Each replacement changes what the next one finds.
			stages: func(s scene) []stage {
				return []stage{
					{10, sample.Of(s.node("c1"), s.node("c2"), s.node("c3"),
						deploy(3, s.pod("shy", "0").Avoid(sample.Pods(host, "app=shy"))),
						deploy(4, s.pod("large", "3")),
						deploy(3, s.pod("close", "0").Near(sample.Pods(zone, "app=close"))))},
					{10, sample.Of(s.node("a"), s.node("b").Has("cpu", "4"))},
				}
			},
			change: "repair:NoExecute",
			want:   map[string]int{"shy fits": 2, "shy nowhere": 1, "large fits": 3, "large nowhere": 1, "close fits": 3},
		},
		"storage": {
			stages: func(s scene) []stage {
				only := sample.Claim(string(s) + "/only").Access(corev1.ReadWriteOncePod).BoundTo(sample.Volume(s.named("only")))
				return []stage{
					{1, sample.Of(s.node("c"), only, deploy(1, s.pod("writer", "0").Mount("only")))},
					{1, sample.Of(s.node("a"))},
				}
			},
			change: "repair:NoExecute",
			want:   map[string]int{"writer fits": 1},
		},
		"attach-limit": {
			stages: func(s scene) []stage {
				return []stage{
					{3, sample.Of(s.node("c"), s.database(s.pod("db", "0"), "c", "c", "c"))},
					{3, sample.Of(sample.CSINode(s.named("c2"), 2), s.node("c2").Label("spared", "yes"))},
				}
			},
			change: "repair:NoExecute",
			want:   map[string]int{"db fits": 2, "db nowhere": 1},
		},
		"preemption": {
			stages: func(s scene) []stage {
				return []stage{
					{3, sample.Of(
						s.node("c").Has("cpu", "16"),
						deploy(1, s.pod("urgent", "3").Priority(1000)),
						deploy(1, s.pod("polite", "3").PriorityWithoutPreemption(1000)),
						deploy(1, s.pod("plain", "3")),
					)},
					{5, sample.Of(
						s.node("a"),
						deploy(1, s.pod("batch", "4").Select(zone, "a")),
						deploy(1, s.pod("api", "4").Select(zone, "a").Priority(10)),
					)},
				}
			},
			change: "repair:NoExecute",
			want:   map[string]int{"urgent preempts": 1, "batch victim": 1, "polite nowhere": 1, "plain nowhere": 1},
		},
		// In these each node would do, and the scheduler chooses by the harm.
		"lowest-victim": {
			stages: func(s scene) []stage {
				return s.contest(4, s.holder("api", 1, "8", "a", 10), s.holder("batch", 2, "4", "b", 0))
			},
			change: "repair:NoExecute",
			want:   map[string]int{"urgent preempts": 1, "batch victim": 2},
		},
		"fewest-victims": {
			stages: func(s scene) []stage {
				return s.contest(4, s.holder("many", 2, "4", "a", 0), s.holder("one", 1, "8", "b", 0))
			},
			change: "repair:NoExecute",
			want:   map[string]int{"urgent preempts": 1, "one victim": 1},
		},
		"budget": {
			stages: func(s scene) []stage {
				spent := sample.Budget(string(s)+"/batch", "app=batch").MinAvailable("1").Counted(1, 1, 1)
				contest := s.contest(3, s.holder("batch", 1, "8", "a", 0), s.holder("api", 1, "8", "b", 10))
				return append([]stage{{0, sample.Of(spent)}}, contest...)
			},
			change: "repair:NoExecute",
			want:   map[string]int{"urgent preempts": 1, "api victim": 1},
		},
		"daemon": {
			stages: func(s scene) []stage {
				return []stage{{2, sample.Of(s.node("c").Taint("hold:NoSchedule"),
					sample.DaemonSet(s.pod("agent", "3").Priority(1000)), deploy(2, s.pod("web", "3")))}}
			},
			change: "hold-",
			want:   map[string]int{"agent arrives": 1, "web fits": 1, "web nowhere": 1},
		},
		"freed": {
			stages: func(s scene) []stage {
				return []stage{{9, sample.Of(s.node("a").Has("cpu", "1"), s.node("c").Taint("hold:NoSchedule"),
					s.database(s.pod("db", "0"), "c"), s.database(s.pod("lost", "0"), "gone"),
					deploy(3, s.pod("trapped", "0").Spread(sample.Over(zone, "app=trapped"))),
					deploy(2, s.pod("ingress", "0").Select(zone, "c").HostPort(443)),
					deploy(1, s.pod("a-low", "6")), deploy(1, s.pod("z-high", "6").Priority(1000)),
				)}}
			},
			change: "hold-",
			want: map[string]int{
				"db fits":         1,
				"trapped fits":    2,
				"ingress fits":    1,
				"ingress nowhere": 1,
				"a-low nowhere":   1,
				"z-high fits":     1,
			},
		},
	} {
		t.Run(string(s), func(t *testing.T) {
			t.Parallel()
			plane := livePlane(t)
			var before map[string]corev1.Pod
			for _, stage := range c.stages(s) {
				plane.Apply(t, stage.cluster)
				before = s.settle(t, stage.pods, nil)
			}
			nodes := fmt.Sprintf("scene=%s,%s=c,!spared", s, zone)
			f := ask[forecast](t, "what-if", "--kubeconfig", plane.Kubeconfig, "-n", string(s), "-l", nodes, c.change)
			foretold, gone, placed := f.tally(before)
			if diff := cmp.Diff(c.want, foretold); diff != "" || len(f.BlockedPods) > 0 {
				t.Errorf("blocked %v; the forecast (-want +got):\n%s", f.BlockedPods, diff)
			}

			plane.Kubectl(t, "taint", "nodes", "-l", nodes, c.change)
			after := s.outcome(t, len(before)+foretold["agent arrives"], func(p corev1.Pod) bool { return !gone[string(p.UID)] })
			if diff := cmp.Diff(placed, placedByApp(after)); diff != "" {
				t.Errorf("running pods (-foretold +real):\n%s", diff)
			}
			for uid, p := range before {
				if _, stayed := after[uid]; !stayed && !gone[uid] && p.Spec.NodeName != "" {
					t.Errorf("%s went, which was not foretold", p.Name)
				}
			}
		})
	}
}

type stage struct {
	pods    int
	cluster sample.Cluster
}

// tally counts the forecasts by workload, and says which pods are to go and how many of each workload are then to run.
func (f forecast) tally(before map[string]corev1.Pod) (counts map[string]int, gone map[string]bool, placed map[string]int) {
	counts = map[string]int{}
	gone = map[string]bool{}
	placed = placedByApp(before)
	leave := func(name, fate string) {
		for uid, p := range before {
			if p.Name == name {
				gone[uid] = true
				counts[p.Labels["app"]+" "+fate]++
				if fate != "fits" && fate != "preempts" {
					placed[p.Labels["app"]]--
				}
			}
		}
	}
	for _, p := range f.Pods {
		if p.Outcome != "stays" {
			leave(p.Name, p.Replacement)
		}
		for _, victim := range p.Victims {
			leave(victim.Name, "victim")
		}
	}
	for _, p := range f.FreedPods {
		if p.HasRoom {
			counts[p.Workload+" fits"]++
			placed[p.Workload]++
		} else {
			counts[p.Workload+" nowhere"]++
		}
	}
	for _, ds := range f.DaemonSets {
		counts[ds.Name+" arrives"] += ds.Gained
		placed[ds.Name] += ds.Gained
	}
	maps.DeleteFunc(placed, func(_ string, n int) bool { return n == 0 })
	return counts, gone, placed
}

// outcome is settle, after which the scheduler is asked afresh about each pod that waits: it may be backing off.
func (s scene) outcome(t *testing.T, count int, also func(corev1.Pod) bool) map[string]corev1.Pod {
	t.Helper()
	var waiting []string
	for uid, p := range s.settle(t, count, also) {
		if p.Spec.NodeName == "" {
			livePlane(t).Delete(t, &p)
			waiting = append(waiting, uid)
		}
	}
	return s.settle(t, count, func(p corev1.Pod) bool { return !slices.Contains(waiting, string(p.UID)) })
}

func placedByApp(pods map[string]corev1.Pod) map[string]int {
	placed := map[string]int{}
	for _, p := range pods {
		if p.Spec.NodeName != "" {
			placed[p.Labels["app"]]++
		}
	}
	return placed
}

func TestAPodThatNamesItsNodeComesBack(t *testing.T) {
	t.Parallel()
	const s scene = "named"
	plane := livePlane(t)
	nailed := sample.Deployment(1, s.pod("nailed", "1").On(s.named("c")))
	plane.Apply(t, s.node("c"), nailed, sample.Deployment(1, s.pod("scheduled", "1")))
	s.settle(t, 2, nil)
	plane.Apply(t, s.node("a"))

	foretold := map[string]string{}
	for _, p := range ask[forecast](t, "what-if", "--kubeconfig", plane.Kubeconfig, s.named("c"), "repair:NoExecute").Pods {
		foretold[p.Workload] = p.Replacement
	}
	if diff := cmp.Diff(map[string]string{"nailed": "evicted_again", "scheduled": "fits"}, foretold); diff != "" {
		t.Error(diff)
	}

	plane.Taint(t, s.named("c"), "repair:NoExecute")
	defer plane.Taint(t, s.named("c"), "repair-") // The loop has no other end.
	seen := map[string]string{}
	harness.Eventually(t, func() error {
		var pods corev1.PodList
		plane.List(t, &pods, string(s))
		for _, p := range pods.Items {
			seen[p.Name] = p.Labels["app"] + " on " + p.Spec.NodeName
		}
		all := strings.Join(slices.Collect(maps.Values(seen)), ", ")
		if strings.Count(all, "nailed on named-c") < 3 || !strings.Contains(all, "scheduled on named-a") {
			return fmt.Errorf("so far: %s", all)
		}
		return nil
	})
}
