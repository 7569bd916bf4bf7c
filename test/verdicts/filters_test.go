package verdicts

import (
	"os"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

const (
	zone = corev1.LabelTopologyZone
	host = corev1.LabelHostname
)

// A rule is one thing that the scheduler does, shown on a small cluster.
type rule struct {
	name    string
	cluster sample.Cluster
	pod     sample.PodBuilder
	// want is what the scheduler could do, as options.String writes it.
	want    string
	verdict string
	// on130 is want on Kubernetes 1.30, where that differs. The exporter follows the newer rule.
	on130 string
}

var (
	of   = sample.Of
	node = sample.Node
	pod  = sample.Pod
)

func web(name string) sample.PodBuilder { return pod(name).Label("app", "web") }
func db(name string) sample.PodBuilder  { return pod(name).Label("app", "db") }

// twoZones has the node a in zone 1, and b, with the taints, in zone 2.
func twoZones(taints ...string) sample.Cluster {
	return of(node("a").InZone("1"), node("b").InZone("2").Taint(taints...))
}

func edit[T any](value T, change func(T)) T {
	change(value)
	return value
}

func checkRules(t *testing.T, rules []rule) {
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			s := schedule(t, of(r.cluster, r.pod))
			got := s.try(t, r.pod.Pod)[0]
			differs := r.on130 != "" && strings.HasPrefix(os.Getenv("KUBERNETES_VERSION"), "1.30.")
			if differs {
				r.want = r.on130
			}
			if got.String() != r.want {
				t.Errorf("the scheduler could use %q, want %q: %s", got, r.want, got.message)
			}
			if err := got.compare(of(r.cluster, r.pod), r.pod.Pod); err != nil && r.verdict != "undetermined" && !differs {
				t.Error(err)
			}
			awaitVerdict(t, sharedExporter(t), r.pod.Pod, r.verdict)
		})
	}
}

func TestSpread(t *testing.T) {
	byZone := sample.Over(zone, "app=web")
	noSelector := byZone
	noSelector.LabelSelector = nil
	oneOnA := func(taints ...string) sample.Cluster { return of(twoZones(taints...), web("old").On("a")) }
	cordoned := func(taints ...string) sample.Cluster {
		return of(node("a").InZone("1"), node("b").InZone("2").Cordon().Taint(taints...), web("old").On("a"))
	}
	pooled := func() sample.Cluster {
		return of(node("a").InZone("1").Label("pool", "x"), node("b").InZone("2"), web("old").On("a"))
	}
	checkRules(t, []rule{
		{
			name:    "defaults and preferences do not filter",
			cluster: of(oneOnA(), web("older").On("a")),
			pod:     web("new").Spread(byZone.Anyway()),
			want:    "a b",
			verdict: "fits",
		},
		{
			name:    "a tainted domain holds the minimum down",
			cluster: oneOnA("x:NoSchedule"),
			pod:     web("new").Spread(byZone),
			verdict: "blocked",
		},
		{
			name:    "Honor leaves out NoSchedule",
			cluster: oneOnA("x:NoSchedule"),
			pod:     web("new").Spread(byZone.HonorTaints()),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "Honor keeps PreferNoSchedule",
			cluster: oneOnA("x:PreferNoSchedule"),
			pod:     web("new").Spread(byZone.HonorTaints()),
			want:    "b",
			verdict: "fits",
		},
		{
			name:    "Honor keeps a cordon that has no taint yet",
			cluster: cordoned(),
			pod:     web("new").Spread(byZone.HonorTaints()),
			verdict: "blocked",
		},
		{
			name:    "Honor leaves out a cordon's taint",
			cluster: cordoned(corev1.TaintNodeUnschedulable + ":NoSchedule"),
			pod:     web("new").Spread(byZone.HonorTaints()),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "too few domains make the minimum 0",
			cluster: oneOnA("x:NoExecute"),
			pod:     web("new").Spread(byZone.HonorTaints().Domains(2)),
			verdict: "blocked",
		},
		{
			name:    "and it may take two taints to make up the number",
			pod:     web("new").Spread(byZone.HonorTaints().Domains(3)),
			verdict: "blocked",
			cluster: of(
				oneOnA("x:NoSchedule"),
				node("c").InZone("3").Taint("y:NoSchedule"),
				web("on-b").On("b"),
				web("on-c").On("c"),
			),
		},
		{
			name:    "nodes that the selector rules out do not count",
			cluster: pooled(),
			pod:     web("new").Select("pool", "x").Spread(byZone),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "unless affinity is ignored",
			cluster: pooled(),
			pod:     web("new").Select("pool", "x").Spread(byZone.IgnoreAffinity()),
			verdict: "unmet_spread",
		},
		{
			name:    "a pinned pod still counts every node",
			cluster: oneOnA(),
			pod:     web("new").Pin("a").Spread(byZone.IgnoreAffinity()),
			verdict: "unmet_spread",
		},
		{
			name:    "a node needs every key",
			cluster: pooled(),
			pod:     web("new").Spread(byZone, sample.Over("pool", "app=web")),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "a nil selector counts nothing",
			cluster: of(oneOnA("x:NoSchedule"), web("older").On("a")),
			pod:     web("new").Spread(noSelector),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "an empty selector counts nothing",
			cluster: of(oneOnA("x:NoSchedule"), web("older").On("a")),
			pod:     web("new").Spread(sample.Over(zone, "")),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "a pod outside its selector adds nothing",
			cluster: oneOnA("x:NoSchedule"),
			pod:     db("new").Spread(byZone),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "terminating, finished and foreign pods do not count",
			pod:     web("new").Spread(byZone),
			want:    "a",
			verdict: "fits",
			cluster: of(
				twoZones("x:NoSchedule"),
				web("going").On("a").Deleted(time.Now()),
				web("done").On("a").Phase(corev1.PodSucceeded),
				web("other/web").On("a"),
			),
		},
		{
			name:    "matchLabelKeys keeps revisions apart",
			cluster: oneOnA("x:NoSchedule"),
			pod:     web("new").Label("rev", "2").Spread(byZone.Per("rev", "absent")),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "matchLabelKeys fills an empty selector",
			cluster: oneOnA("x:NoSchedule"),
			pod:     web("new").Spread(sample.Over(zone, "").Per("app")),
			verdict: "blocked",
		},
	})
}

func TestPodAffinity(t *testing.T) {
	webs := sample.Pods(zone, "app=web")
	dbs := sample.Pods(zone, "app=db")
	alone := func(parts ...sample.Part) sample.Cluster { return of(node("a").InZone("1"), of(parts...)) }
	teams := of(sample.Namespace("red", "team=red"), sample.Namespace("blue", "team=blue"))
	checkRules(t, []rule{
		{
			name:    "one pod must match all terms",
			cluster: alone(db("db").On("a"), web("web").On("a")),
			pod:     pod("new").Near(webs).Near(dbs),
			verdict: "unmet_pod_affinity",
		},
		{
			name:    "the first pod needs only the key",
			cluster: of(alone(), node("bare")),
			pod:     web("new").Near(webs),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "a match on a node without the key leaves it the first",
			cluster: alone(node("bare"), web("old").On("bare")),
			pod:     web("new").Near(webs),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "a match on a tainted node attracts",
			cluster: of(twoZones("x:NoSchedule"), web("old").On("b")),
			pod:     web("new").Near(webs),
			verdict: "blocked",
		},
		{
			name:    "a terminating pod attracts",
			cluster: of(twoZones(), db("old").On("b").Deleted(time.Now())),
			pod:     web("new").Near(dbs),
			want:    "b",
			verdict: "fits",
		},
		{
			name:    "a terminating pod repels",
			cluster: alone(web("old").On("a").Deleted(time.Now())),
			pod:     web("new").Avoid(webs),
			verdict: "unmet_pod_affinity",
		},
		{
			name:    "a finished pod does not",
			cluster: alone(web("old").On("a").Phase(corev1.PodFailed)),
			pod:     web("new").Avoid(webs),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "a node without the key passes anti-affinity",
			cluster: of(node("bare"), web("old").On("bare").Avoid(webs)),
			pod:     web("new").Avoid(webs),
			want:    "bare",
			verdict: "fits",
		},
		{
			name:    "pods on nodes that it cannot use repel",
			pod:     web("new").Select(host, "a").Avoid(webs),
			verdict: "unmet_pod_affinity",
			cluster: alone(node("b").InZone("1").Taint("x:NoSchedule"), web("old").On("b")),
		},
		{
			name:    "a running pod's anti-affinity repels",
			cluster: alone(db("old").On("a").Avoid(webs)),
			pod:     web("new"),
			verdict: "unmet_pod_affinity",
		},
		{
			name:    "but by default only in its namespace",
			cluster: alone(db("red/old").On("a").Avoid(webs)),
			pod:     web("new"),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "a namespace selector reads labels",
			pod:     web("new").Avoid(webs.InSelected("team=red")),
			want:    "b",
			verdict: "fits",
			cluster: of(twoZones(), teams, web("red/old").On("a"), web("blue/old").On("b"), web("own").On("b")),
		},
		{
			name:    "an empty one selects all",
			cluster: alone(teams, db("red/old").On("a").Avoid(webs.InSelected(""))),
			pod:     web("new"),
			verdict: "unmet_pod_affinity",
		},
		{
			name:    "a nil label selector matches no pod",
			cluster: alone(web("old").On("a")),
			pod:     web("new").Avoid(sample.Term{TopologyKey: zone}),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "an empty one matches every pod",
			cluster: alone(pod("old").On("a")),
			pod:     web("new").Avoid(sample.Pods(zone, "")),
			verdict: "unmet_pod_affinity",
		},
	})
}

func TestHostPorts(t *testing.T) {
	const tcp = corev1.ProtocolTCP
	taken := func(holder sample.PodBuilder) sample.Cluster { return of(node("a"), holder.On("a")) }
	inInit := func(name string, policy *corev1.ContainerRestartPolicy) sample.PodBuilder {
		return edit(pod(name), func(p sample.PodBuilder) {
			p.Spec.InitContainers = pod("").HostPort(80).Spec.Containers
			p.Spec.InitContainers[0].Name = "init"
			p.Spec.InitContainers[0].RestartPolicy = policy
		})
	}
	sidecar := new(corev1.ContainerRestartPolicyAlways)
	hostNetwork := edit(pod("new"), func(p sample.PodBuilder) {
		p.Spec.HostNetwork = true
		p.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80}}
	})
	checkRules(t, []rule{
		{
			name:    "another protocol or address is free",
			cluster: taken(pod("old").HostPortOn("10.0.0.1", 80, tcp)),
			want:    "a",
			verdict: "fits",
			pod:     pod("new").HostPortOn("10.0.0.2", 80, tcp).HostPortOn("", 80, corev1.ProtocolUDP),
		},
		{
			name:    "no address is every address",
			cluster: taken(pod("old").HostPort(80)),
			pod:     pod("new").HostPortOn("10.0.0.2", 80, tcp),
			verdict: "unmet_host_port",
		},
		{
			name:    "a sidecar asks for its port",
			cluster: taken(pod("old").HostPort(80)),
			pod:     inInit("new", sidecar),
			verdict: "unmet_host_port",
			on130:   "a",
		},
		{
			name:    "a sidecar holds its port",
			cluster: taken(inInit("old", sidecar)),
			pod:     pod("new").HostPort(80),
			verdict: "unmet_host_port",
			on130:   "a",
		},
		{
			name:    "a plain init container does not ask",
			cluster: taken(pod("old").HostPort(80)),
			pod:     inInit("new", nil),
			want:    "a",
			verdict: "fits",
		},
		{
			name:    "hostNetwork takes the container's port",
			cluster: taken(pod("old").HostPort(80)),
			pod:     hostNetwork,
			verdict: "unmet_host_port",
		},
	})
}
