package answers

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

func TestWhichTaintIsBlamed(t *testing.T) {
	web := func() sample.PodBuilder { return waiting("web", "1") }
	recently := ago(25 * time.Minute)
	dead := func(name string) sample.NodeBuilder { return node(name).Unreachable(ago(40 * time.Minute)) }
	ghost := func(cpu string) sample.PodBuilder {
		return replica("web-0", cpu).On("dead").Evicted(ago(20 * time.Minute))
	}
	parked := func(name string) sample.NodeBuilder {
		return node(name).
			Unreachable(ago(48*time.Hour)).
			TaintSince(ago(48*time.Hour), "node.cloudprovider.kubernetes.io/shutdown:NoSchedule")
	}
	shy := sample.Pods(host, "app=web")
	check(t, []situation{
		{
			name:    "a bystander is not",
			want:    verdict("blocked", "spot"),
			cluster: of(node("a", "spot"), node("b", "spot").TaintSince(recently, "drain:NoSchedule"), web()),
		},
		{
			name:    "nor a passing bystander",
			want:    verdict("blocked", "spot"),
			cluster: of(node("a", "spot"), node("b", "spot").Cordon(), web()),
		},
		{
			name: "but both are where the other node is full",
			want: verdict("blocked", "drain", "spot"),
			cluster: of(
				node("a", "spot"),
				replica("filler", "8").On("a"),
				node("b", "spot").TaintSince(recently, "drain:NoSchedule"),
				web(),
			),
		},

		{
			name:    "a dead node does not hide a fresh taint",
			cluster: of(node("a").TaintSince(ago(20*time.Minute), "oops:NoExecute"), dead("b"), node("c", "team=ml"), web()),
			want: fields{
				".verdict":                "blocked",
				".cures[*].taints[*].key": "oops " + unreachable,
				".cures[1].taints[*].key": unreachable,
			},
		},
		{
			name:    "a taint that came with its node is not fresh",
			want:    verdict("blocked", unreachable),
			cluster: of(node("a").Created(recently).TaintSince(recently, "team=ml:NoSchedule"), dead("b"), web()),
		},
		{
			name:    "nor is one of unknown age",
			want:    verdict("blocked", unreachable),
			cluster: of(node("a").Taint("team=ml:NoSchedule"), dead("b"), web()),
		},

		{
			name:    "etcd nodes are dedicated",
			want:    verdict("no_room"),
			cluster: of(fullNode("a"), node("etcd", "node-role.kubernetes.io/etcd:NoExecute"), web()),
		},
		{
			name:    "so are infra nodes",
			want:    verdict("no_room"),
			cluster: of(fullNode("a"), node("infra", "node-role.kubernetes.io/infra"), web()),
		},
		{
			name:    "a GPU node is not blamed for being larger",
			want:    verdict("no_room"),
			cluster: of(node("a"), node("gpu", gpu).Has("cpu", "16").Has(gpu, "1"), waiting("web", "12")),
		},
		{
			name:    "but is if the pod asks for a GPU",
			want:    verdict("blocked", gpu),
			cluster: of(node("a"), node("gpu", gpu).Has(gpu, "1"), web().Request(gpu, "1")),
		},
		{
			name: "or if its volume is there",
			want: verdict("blocked", gpu),
			cluster: of(
				node("a"),
				node("gpu", gpu),
				sample.Claim("shop/data").BoundTo(sample.Volume("v").LocalTo("gpu")),
				web().Mount("data"),
			),
		},
		{
			name:    "or the only pod that it must be near",
			want:    verdict("blocked", gpu),
			cluster: of(node("a"), node("gpu", gpu), replica("db-0", "1").On("gpu"), web().Near(sample.Pods(host, "app=db"))),
		},
		{
			name:    "the control plane is not blamed for a free port",
			want:    verdict("unmet_host_port"),
			cluster: of(node("cp", controlPlane), node("a"), replica("web-0", "1").HostPort(80).On("a"), web().HostPort(80)),
		},
		{
			name:    "nor for holding no replica",
			want:    verdict("unmet_pod_affinity"),
			cluster: of(node("cp", controlPlane), node("a"), replica("web-0", "1").On("a"), web().Avoid(shy)),
		},
		{
			name: "nor for having attachments to spare",
			want: verdict("unmet_volume"),
			cluster: of(
				node("cp", controlPlane).InZone("1"),
				node("a").InZone("1"),
				sample.CSINode("a", 0),
				sample.Disk("shop/data", "1"),
				web().Mount("data"),
			),
		},
		{
			name:    "a cordon is blamed for a free port",
			want:    verdict("blocked", cordon),
			cluster: of(node("b").Cordon(), node("a"), replica("web-0", "1").HostPort(80).On("a"), web().HostPort(80)),
		},

		{
			name:    "a dead node is not full of the pod's own predecessor",
			want:    verdict("partly_blocked", unreachable),
			cluster: of(fullNode("a"), dead("dead"), ghost("7"), waiting("web", "7")),
		},
		{
			name:    "which holds no port there",
			want:    verdict("blocked", unreachable),
			cluster: of(dead("dead"), ghost("1").HostPort(80), web().HostPort(80)),
		},
		{
			name: "and does not repel it",
			want: verdict("blocked", unreachable),
			cluster: of(
				node("a"),
				replica("web-1", "1").Avoid(shy).On("a"),
				dead("dead"),
				ghost("1").Avoid(shy),
				web().Avoid(shy),
			),
		},
		{
			name: "and does not keep its volume from it",
			want: verdict("blocked", unreachable),
			cluster: of(
				node("a"),
				dead("dead"),
				sample.Claim("shop/data").Access(corev1.ReadWriteOncePod).BoundTo(sample.Volume("v")),
				ghost("1").Mount("data"),
				web().Mount("data"),
			),
		},
		{
			name: "but it repels from the rest of its zone, whatever is tolerated there",
			want: verdict("unmet_pod_affinity"),
			cluster: of(
				dead("dead").InZone("1"),
				ghost("1"),
				node("b", "spot").InZone("1"),
				web().Select(host, "b").Avoid(sample.Pods(zone, "app=web")),
			),
		},
		{
			name: "and keeps its volume from other nodes",
			want: verdict("unmet_volume"),
			cluster: of(
				dead("dead"),
				node("b", "spot"),
				sample.Claim("shop/data").Access(corev1.ReadWriteOncePod).BoundTo(sample.Volume("v")),
				ghost("1").Mount("data"),
				web().Select(host, "b").Mount("data"),
			),
		},
		{
			name: "and attracts to its zone alone",
			want: verdict("blocked", "spot"),
			cluster: of(
				dead("dead").InZone("1").Label("old", "yes"),
				ghost("1"),
				node("b", "spot").InZone("1"),
				node("c", "team").InZone("2"),
				web().Require(sample.NodesWith("old", corev1.NodeSelectorOpDoesNotExist)).Near(sample.Pods(zone, "app=web")),
			),
		},
		{
			name:    "but cannot both attract and make room",
			want:    verdict("blocked", unreachable),
			says:    []string{"also full"},
			cluster: of(dead("dead"), ghost("7"), waiting("web", "7").Label("app", "client").Near(shy)),
		},

		{
			name:    "parked nodes are not",
			want:    verdict("no_room"),
			cluster: of(fullNode("a"), sample.Replicas(3, "parked", parked), web()),
		},
		{
			name:    "nor are they a finding",
			command: "report",
			want:    fields{".findings": "0"},
			cluster: of(fullNode("a"), sample.Replicas(3, "parked", parked), web(), sample.Deployment(1, sample.Pod("shop/web"))),
		},
		{
			name:    "a DaemonSet's pod leaves a node parked",
			want:    verdict("no_room"),
			cluster: of(fullNode("a"), parked("b"), replica("agent", "0").OwnedBy("DaemonSet", "agent").On("b"), web()),
		},
		{
			name:    "another pod does not",
			want:    fields{".verdict": "partly_blocked"},
			cluster: of(fullNode("a"), parked("b"), replica("db", "1").On("b"), web()),
		},
	})
}

func TestTaintsBehindOtherConstraints(t *testing.T) {
	spread := func(name string, c sample.Constraint) sample.PodBuilder { return replica(name, "1").Spread(c) }
	trap := func(empty sample.Part, c sample.Constraint) sample.Cluster {
		return of(empty, node("a"), node("b"), spread("web-0", c).On("a"), spread("web-1", c).On("b"), waiting("web", "1").Spread(c))
	}
	byHost := sample.Over(host, "app=web")
	zones := of(node("a").InZone("1"), node("b").InZone("2").TaintSince(ago(30*time.Minute), "repair:NoSchedule"))
	user := waiting("web", "1").Mount("data")
	check(t, []situation{
		{
			name:    "the spread trap",
			cluster: trap(node("cp", controlPlane), byHost),
			want:    verdict("blocked", controlPlane).and(".fixes[0].kind", "spread"),
			says:    []string{"nodeTaintsPolicy: Honor"},
		},
		{
			name:    "the trap of a cordoned node",
			cluster: trap(node("c", cordon).Cordon(), byHost),
			want:    verdict("blocked", cordon),
			says:    []string{"nodeTaintsPolicy: Honor"},
		},
		{
			name:    "a reserved node holds it down beside another",
			want:    verdict("blocked", controlPlane).and(".fixes[0].kind", "spread"),
			cluster: trap(of(node("cp", controlPlane), node("tiny", "repair").Has("cpu", "500m")), byHost),
		},
		{
			name: "a cure also brings back the replicas behind a cordon that has no taint yet",
			want: verdict("unmet_spread"),
			cluster: of(
				node("a").InZone("1"),
				replica("web-0", "1").On("a"),
				node("b", "repair").InZone("2").Cordon(),
				replica("web-1", "1").On("b"),
				node("c", "repair").InZone("2"),
				waiting("web", "1").Spread(sample.Over(zone, "app=web").HonorTaints().Domains(3)),
			),
		},
		{
			name:    "Honor is no fix where it is set",
			cluster: trap(node("c", "repair"), byHost.HonorTaints().Domains(3)),
			want:    verdict("blocked", "repair"),
			never:   []string{"nodeTaintsPolicy: Honor"},
		},
		{
			name:    "an open node that is too small is no trap",
			cluster: trap(node("c").Has("cpu", "500m"), byHost),
			want:    verdict("unmet_spread"),
		},

		{
			name:    "a volume in the tainted zone",
			cluster: of(zones, sample.Disk("shop/data", "2"), user),
			want:    verdict("blocked", "repair"),
			says:    []string{"Its volume is in zone"},
		},
		{
			name:    "a class that allows only that zone",
			cluster: of(zones, sample.StorageClass("s").InZone("2"), sample.Claim("shop/data").Class("s"), user),
			want:    verdict("blocked", "repair"),
		},
		{
			name:    "a volume in a zone with no node",
			cluster: of(zones, sample.Disk("shop/data", "3"), user),
			want:    verdict("unmet_volume"),
		},
		{
			name:    "a dump without claims cannot tell",
			cluster: of(zones, user),
			want:    verdict("undetermined"),
		},
	})
}

func TestPodsThatNoTaintBlocks(t *testing.T) {
	preemptor := func() sample.PodBuilder { return waiting("web", "7").Priority(1000) }
	filler := func() sample.PodBuilder { return replica("filler-0", "7").On("a") }
	plugin := func() sample.PodBuilder { return sample.Pod("kube-system/device-plugin") }
	trainer := waiting("web", "1").Request(gpu, "1").Tolerate(gpu)
	check(t, []situation{
		{
			name: "Fargate makes a node for each pod",
			want: verdict("undetermined"),
			says: []string{"fargate-scheduler"},
			cluster: of(
				node("fargate-1", "eks.amazonaws.com/compute-type=fargate"),
				waiting("web", "1").Scheduler("fargate-scheduler"),
			),
		},
		{
			name:    "other schedulers honour taints",
			want:    verdict("blocked", "repair"),
			says:    []string{"volcano"},
			cluster: of(node("a", "repair"), waiting("web", "1").Scheduler("volcano")),
		},

		{
			name:    "a nominated pod waits for its victim",
			want:    verdict("preempting"),
			says:    []string{"filler-0"},
			cluster: of(node("a"), node("b", cordon).Cordon(), filler().Deleted(ago(15*time.Minute)), preemptor().Nominated("a")),
		},
		{
			name:    "a pod that could preempt on a tainted node needs no other room",
			want:    verdict("partly_blocked", "repair"),
			never:   []string{"also full"},
			cluster: of(node("a", "repair"), filler(), node("b"), replica("peer", "7").Priority(1000).On("b"), preemptor()),
		},

		{
			name:    "the kubelet refused it",
			want:    fields{".verdict": "rejected"},
			says:    []string{"CriticalAddonsOnly"},
			cluster: of(node("a", "CriticalAddonsOnly:NoExecute"), replica("web", "1").RejectedBy("a")),
		},
		{
			name:    "over a taint that has gone since",
			want:    fields{".verdict": "rejected"},
			cluster: of(node("a"), replica("web", "1").RejectedBy("a")),
		},
		{
			name:    "any other failure is finished",
			want:    fields{".verdict": "finished"},
			cluster: of(node("a", "CriticalAddonsOnly:NoExecute"), replica("web", "1").On("a").Phase(corev1.PodFailed)),
		},

		{
			name:    "a taint keeps the device plugin off",
			says:    []string{"device-plugin"},
			never:   []string{"not the cause"},
			cluster: of(node("a"), node("gpu", gpu), sample.DaemonSet(plugin()), trainer),
		},
		{
			name:  "or the agent that labels the node",
			says:  []string{"device-plugin"},
			never: []string{"not the cause"},
			cluster: of(
				node("a"),
				node("gpu", gpu),
				sample.DaemonSet(plugin()),
				waiting("web", "1").Select("nvidia.com/gpu.present", "true").Tolerate(gpu),
			),
		},
		{
			name:    "a plugin that tolerates it is not named",
			never:   []string{"device-plugin"},
			cluster: of(node("a"), node("gpu", gpu), sample.DaemonSet(plugin().Tolerate(gpu)), trainer),
		},
	})
}

func TestTheEvictionLoop(t *testing.T) {
	repair := func() sample.NodeBuilder { return node("a").TaintSince(ago(10*time.Second), "repair:NoExecute") }
	web := replica("web", "1").TolerateFor("repair", 60).On("a")
	counting := fields{".verdict": "counting_down"}
	check(t, []situation{
		{
			name:    "the replacement may return",
			cluster: of(repair(), web),
			want:    counting,
			says:    []string{"evicted again", "NoSchedule"},
		},
		{
			name:    "not past a NoSchedule taint",
			cluster: of(repair().Taint("repair:NoSchedule"), web),
			want:    counting,
			never:   []string{"evicted again"},
		},
	})
}
