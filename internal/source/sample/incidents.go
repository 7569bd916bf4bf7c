package sample

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// PoolNode is a node of the incidents' cluster, with the labels that real charts select.
func PoolNode(name, pool string) NodeBuilder {
	return Node(name).Label("pool", pool).Label(corev1.LabelOSStable, "linux").Label(corev1.LabelArchStable, "amd64")
}

// Incidents returns one cluster in which many things have gone wrong at once,
// as it stands at now. Each situation keeps to its own pool of nodes.
func Incidents(now time.Time) Cluster {
	ago := func(d time.Duration) time.Time { return now.Add(-d) }
	const day = 24 * time.Hour
	node := PoolNode
	pod := func(name, kind, owner string) PodBuilder {
		return Pod(name).OwnedBy(kind, owner).Request("cpu", "500m").Created(ago(2 * day))
	}
	waiting := func(name, kind, owner string, d time.Duration) PodBuilder {
		return pod(name, kind, owner).Admitted().Created(ago(d))
	}
	spread := func(p PodBuilder) PodBuilder {
		return p.Label("app", "api").Select("pool", "zonal").Spread(Over(corev1.LabelTopologyZone, "app=api"))
	}
	inference := pod("ml/inference-1", "Deployment", "inference").Admitted().On("accelerated-1").ClaimingFrom("inference")
	embedder := pod("ml/embedder-0", "StatefulSet", "embedder").Admitted().On("accelerated-1").Claiming()
	return Of(
		// Nothing is wrong here.
		node("control-plane-1", "control-plane").TaintSince(ago(90*day), "node-role.kubernetes.io/control-plane:NoSchedule"),
		Replicas(3, "general", func(name string) NodeBuilder { return node(name, "general") }),
		node("special-1", "special").TaintSince(ago(30*day), "env=special:NoSchedule"),
		Replicas(10, "default/whoami", func(name string) PodBuilder {
			return pod(name, "Deployment", "whoami").Admitted().On("general-1")
		}),
		Pod("default/tolerant").Tolerate("env=special:NoSchedule").Admitted().Created(ago(day)).On("special-1"),
		node("idle-1", "general").Taint(fmt.Sprintf("DeletionCandidateOfClusterAutoscaler=%d:PreferNoSchedule", ago(3*day).Unix())),

		// Pods that taints block.
		Replicas(2, "gpu", func(name string) NodeBuilder {
			return node(name, "gpu").Has("nvidia.com/gpu", "4").TaintSince(ago(14*day), "special=gpu:NoSchedule")
		}),
		waiting("ml/training-1", "Job", "training", 42*time.Minute).Request("nvidia.com/gpu", "1"),
		waiting("ml/notebook-0", "StatefulSet", "notebook", 18*time.Minute).
			Request("nvidia.com/gpu", "1").Tolerate("special=GPU:NoSchedule"),
		pod("ml/dashboard-1", "Deployment", "dashboard").Tolerate("special").Admitted().On("gpu-1"),
		node("house-1", "house").TaintSince(ago(7*day), "card:NoSchedule", "resident:NoSchedule", "pet:NoSchedule"),
		Pod("default/guest").Select("pool", "house").Tolerate("card", "resident").Admitted().Created(ago(25*time.Minute)),
		node("storage-1", "storage").TaintSince(ago(35*time.Minute), "efs.csi.aws.com/agent-not-ready:NoExecute"),
		Replicas(2, "media/uploads", func(name string) PodBuilder {
			return waiting(name, "Deployment", "uploads", 38*time.Minute).Select("pool", "storage")
		}),
		NodePool("h100").Taint("team=research:NoSchedule"),
		waiting("research/finetune-1", "Job", "finetune", 9*time.Minute).Select("karpenter.sh/nodepool", "h100"),

		// A zone is closed. The other has room, but a volume and a spread constraint keep pods from using it.
		node("zonal-a", "zonal").InZone("a").Has("cpu", "2"),
		node("zonal-b", "zonal").InZone("b").TaintSince(ago(16*time.Minute), "maintenance=power:NoSchedule"),
		Disk("orders/data-mysql-0", "b"),
		waiting("orders/mysql-0", "StatefulSet", "mysql", 14*time.Minute).Select("pool", "zonal").Mount("data-mysql-0"),
		spread(pod("orders/api-1", "Deployment", "api").Admitted().On("zonal-a")),
		spread(waiting("orders/api-2", "Deployment", "api", 11*time.Minute)),

		// A pod whose template names its node, where the kubelet refuses it.
		pod("media/thumbnails-1", "Job", "thumbnails").Admitted().Created(ago(30*time.Minute)).RejectedBy("storage-1"),

		// Pods that wait for other reasons.
		node("batch-1", "batch"),
		pod("batch/crunch-1", "Job", "crunch").Request("cpu", "7").Select("pool", "batch").Admitted().On("batch-1"),
		waiting("batch/crunch-2", "Job", "crunch", time.Hour).Request("cpu", "7").Select("pool", "batch"),
		waiting("batch/render-1", "Job", "render", 12*time.Minute).Select("pool", "scaled-to-zero"),

		// Countdowns.
		node("repair-1", "repair").TaintSince(ago(10*time.Minute), "key1=value1:NoExecute"),
		pod("shop/cache-0", "StatefulSet", "cache").TolerateFor("key1=value1", 3600).Admitted().On("repair-1"),
		pod("shop/ledger-0", "StatefulSet", "ledger").Tolerate("key1=value1:NoExecute").Admitted().On("repair-1"),
		node("failing-1", "general").Unreachable(ago(70*time.Second)),
		Replicas(2, "shop/checkout", func(name string) PodBuilder {
			return pod(name, "Deployment", "checkout").Admitted().On("failing-1")
		}),

		// Of a node's three GPUs two are sick, and somebody is rehearsing an update of their firmware.
		node("accelerated-1", "accelerated").Has("cpu", "1500m"),
		GPUClass(""),
		GPUs("accelerated-1", 3).
			Taint(0, ago(25*time.Minute), GPUDriver+"/xid=79:NoSchedule").
			Taint(1, ago(5*time.Minute), GPUDriver+"/overheated:NoExecute"),
		DeviceRule("firmware-update", "example.com/firmware:None", ago(time.Hour)).On("accelerated-1"),
		GPUClaim("ml/inference").Template(),
		inference,
		GPUClaim("ml/inference-1").HeldBy(inference, 2),
		waiting("ml/inference-2", "Deployment", "inference", 21*time.Minute).ClaimingFrom("inference"),
		embedder,
		GPUClaim("ml/embedder-0").TolerateFor(GPUDriver+"/overheated", 1800).HeldBy(embedder, 1),

		// Pods stranded on dead nodes.
		node("dead-1", "general").Unreachable(ago(50*time.Minute)),
		pod("ingress/gateway-1", "Deployment", "gateway").Tolerate("").On("dead-1"),
		pod("shop/postgres-0", "StatefulSet", "postgres").Admitted().On("dead-1").Evicted(ago(45*time.Minute)),
		StatefulSet(1, Pod("shop/postgres")).Established(ago(2*day)),
		node("dead-2", "general").TaintSince(ago(20*time.Minute), corev1.TaintNodeUnreachable+":NoSchedule"),
		pod("shop/search-1", "Deployment", "search").Admitted().On("dead-2"),

		// Nodes that never finish leaving, or never open.
		node("draining-1", "general").TaintSince(ago(3*time.Hour), "karpenter.sh/disrupted:NoSchedule"),
		pod("shop/queue-0", "StatefulSet", "queue").Admitted().On("draining-1"),
		node("cordoned-1", "general").Cordon().TaintSince(ago(2*day), corev1.TaintNodeUnschedulable+":NoSchedule"),
		pod("kube-system/ebs-csi-controller-1", "Deployment", "ebs-csi-controller").
			Tolerate(corev1.TaintNodeUnschedulable+":NoSchedule").Admitted().On("cordoned-1"),
		Replicas(3, "staged", func(name string) NodeBuilder {
			return node(name, "staged").Has("cpu", "64").Has("memory", "256Gi").TaintSince(ago(5*time.Hour), "staged=true:NoSchedule")
		}),
		DaemonSet(Pod("logging/log-agent").Tolerate(
			"node-role.kubernetes.io/control-plane", "env", "special", "card", "resident", "pet", "key1", "maintenance")),
	)
}
