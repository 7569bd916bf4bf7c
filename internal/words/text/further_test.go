package text_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// told is all that an explanation says.
func told(e *api.PodExplanation) string {
	fixes := slice.Map(e.Fixes, func(f api.Fix) string { return f.Description + " " + f.Text })
	return strings.Join(slices.Concat([]string{string(e.Verdict) + ":", e.Summary}, e.Notes, fixes), " ")
}

func TestExplanationsGoAllTheWay(t *testing.T) {
	const uninitialized = "node.cloudprovider.kubernetes.io/uninitialized:NoSchedule"
	long := story.Second(-3600)
	web := func() sample.PodBuilder { return sample.Pod("p").OwnedBy("Deployment", "web").Created(long) }
	daemon := func() sample.PodBuilder {
		return sample.Pod("p").OwnedBy("DaemonSet", "agent").Created(long).Tolerate("")
	}
	starting := func(p sample.PodBuilder) sample.PodBuilder { return p.On("n").Phase(corev1.PodPending) }
	static := func() sample.PodBuilder { return sample.Pod("p").Static().On("n") }
	controller := func() sample.PodBuilder {
		return sample.Pod("ccm-1").OwnedBy("Deployment", "cloud-controller-manager").Tolerate("").On("cp")
	}
	virtual := sample.Node("n").Label("type", "virtual-kubelet").Taint("virtual-kubelet.io/provider=azure:NoSchedule")
	reserved := sample.Of(
		sample.Node("n").Taint("team:NoSchedule"),
		sample.DaemonSet(sample.Pod("logs")),
		sample.DaemonSet(sample.Pod("vault-csi-node")),
	)
	booting := sample.Of(
		sample.Node("n").Taint(uninitialized),
		sample.Node("cp").Taint(uninitialized, "node-role.kubernetes.io/control-plane:NoSchedule"),
	)
	full := func(priority int32) sample.Cluster {
		return sample.Of(
			sample.Node("n"),
			sample.Node("m"),
			sample.NodePool("general"),
			sample.Pod("hog").Request("cpu", "8").Priority(priority).On("n"),
		)
	}
	recovered := sample.Node("n").Ready().TaintSince(long, corev1.TaintNodeUnreachable+":NoExecute")
	registered := sample.Node("n").Created(long).Taint("team:NoSchedule").TaintsWritten(long)
	registered.ManagedFields[0].Manager = "kubelet"

	for name, c := range map[string]struct {
		cluster sample.Cluster
		says    []string
		never   string
	}{
		"a static pod that is evicted": {sample.Of(story.Evicting("a"), static().Evicted(long)),
			[]string{"deletes only its mirror", "its manifest on the node", `key: "a"`}, "shutting down"},
		"a static pod that is about to be": {
			sample.Of(story.Evicting("a"), static()),
			[]string{"counting_down:", "deletes only its mirror"},
			"template",
		},
		"a static pod that stays": {sample.Of(story.Evicting("a"), static().Tolerate(":NoExecute")), []string{"stays:"}, "mirror"},

		"a driver that is kept off": {
			sample.Of(reserved, sample.CSINode("n", 10), starting(web().Tolerate("team").MountInline("vault.example.com"))),
			[]string{
				"cannot_start:",
				"vault.example.com is not on node n",
				"default/vault-csi-node is kept off node n by team",
				`key: "team"`,
			},
			"logs",
		},
		"a driver that is missing otherwise": {
			sample.Of(sample.Node("n"), sample.CSINode("n", 10), starting(web().MountInline("vault.example.com"))),
			[]string{"cannot_start:", "kubectl describe csinode n"},
			"kept off",
		},
		"drivers that cannot be seen": {
			sample.Of(reserved, starting(web().MountInline("vault.example.com"))),
			[]string{"stays:", "not started yet"},
			"driver",
		},

		"bound to a virtual node": {
			sample.Of(virtual, starting(daemon())),
			[]string{"cannot_start:", "virtual node n", "operator: NotIn"},
			"stays",
		},
		"only just bound to one": {sample.Of(virtual, starting(daemon().Created(story.Opening))), []string{"stays:"}, "virtual"},
		"made for one that is full": {
			sample.Of(
				sample.Node("n").Label("eks.amazonaws.com/compute-type", "fargate").Has("cpu", "1"),
				daemon().Pin("n").Request("cpu", "2"),
			),
			[]string{"virtual node n", "fargate"},
			"PriorityClass",
		},

		"an agent that fails elsewhere": {
			sample.Of(booting, controller().Crashing(), web()),
			[]string{
				"default/ccm-1",
				"keeps crashing on node cp",
				"kubectl logs ccm-1 --namespace default --previous",
				"breaks the circle",
			},
			"none is missing",
		},
		"an agent that is well": {sample.Of(booting, controller().Ready(), web()), []string{"blocked:", "last resort"}, "circle"},

		"a DaemonSet's pod on a full node": {sample.Of(full(5), daemon().Pin("n").Request("cpu", "1").Priority(5)),
			[]string{"Its only node, n, is full", "no pool can help", "PriorityClass", "spec.nodeName=n"}, "may add"},
		"unless it can preempt": {
			sample.Of(full(1), daemon().Pin("n").Request("cpu", "1").Priority(5)),
			[]string{"may yet preempt"},
			"PriorityClass",
		},

		"a toleration of no seconds": {sample.Of(recovered, web().TolerateFor(corev1.TaintNodeUnreachable, 0)),
			[]string{"evicted at once", "Node n is Ready again", "unreachable:NoExecute-", "kubectl cordon n"}, "tolerations:"},
		"a set's pod on a node that is back": {
			sample.Of(recovered, sample.Pod("p").OwnedBy("StatefulSet", "db").TolerateFor(corev1.TaintNodeUnreachable, 7200).On("n")),
			[]string{"counting_down:", "cancels the countdown"},
			"out of service",
		},
		"with another node to go to": {
			sample.Of(recovered, sample.Node("m"), web().TolerateFor(corev1.TaintNodeUnreachable, 0)),
			[]string{"fits:"},
			"evicted",
		},

		"a misspelt scheduler": {sample.Of(sample.Node("n"), sample.Pod("q").Scheduler("volcano").On("n"), web().Scheduler("vulcano")),
			[]string{"No scheduler has looked at it", `schedulerName: "volcano"`}, "yet to act"},
		"one that is not installed": {
			sample.Of(sample.Node("n"), web().Scheduler("yunikorn")),
			[]string{"No scheduler has looked at it", "is installed"},
			"schedulerName:",
		},
		"one that works": {
			sample.Of(sample.Node("n"), sample.Pod("q").Scheduler("volcano").On("n"), web().Scheduler("volcano")),
			[]string{"yet to act"},
			"No scheduler",
		},

		"a host port": {
			sample.Of(
				sample.Node("n"),
				sample.Pod("edge/proxy").HostPort(443).On("n"),
				sample.Pod("other").HostPort(80).On("n"),
				web().HostPort(443),
			),
			[]string{"On node n, host port 443/TCP is held by edge/proxy."},
			"other",
		},
		"the zone of a volume": {
			sample.Of(
				sample.Node("a").InZone("eu-1a").Taint("repair:NoSchedule"),
				sample.Node("b").InZone("eu-1b"),
				sample.Disk("data", "eu-1a"),
				web().Mount("data"),
			),
			[]string{"Its volume is in zone eu-1a, and the only node there has the taint repair:NoSchedule."},
			"elsewhere",
		},
		"a taint from the kubelet": {sample.Of(registered, web()), []string{"A kubelet never removes"}, "removed by"},
	} {
		got := told(explained(c.cluster))
		for _, want := range c.says {
			if !strings.Contains(got, want) {
				t.Errorf("%s: no %q in: %s", name, want, got)
			}
		}
		if strings.Contains(got, c.never) {
			t.Errorf("%s: %q in: %s", name, c.never, got)
		}
	}
}

func TestAPortHolderInAHiddenNamespaceIsNotNamed(t *testing.T) {
	s := story.BeginWith(state.Options{ExcludeNamespaces: []string{"edge"}},
		sample.Node("n"), sample.Pod("edge/proxy").HostPort(443).On("n"), sample.Pod("p").HostPort(443))
	if got := told(explainP(s)); strings.Contains(got, "proxy") || !strings.Contains(got, "a namespace that is left out") {
		t.Error(got)
	}
}

func TestAWorkloadWithNoPodSaysWhy(t *testing.T) {
	queued := sample.Job(1, sample.Pod("train"))
	queued.Spec.Suspend = new(true)
	v := story.Begin(
		queued,
		sample.Deployment(0, sample.Pod("idle").Label("app", "idle")),
		sample.StatefulSet(3, sample.Pod("db").Label("app", "db")),
	).View()
	for w, want := range map[record.Workload]string{
		{Namespace: "default", Name: "train", Type: "job"}:       "It is suspended",
		{Namespace: "default", Name: "idle", Type: "deployment"}: "It is scaled to zero",
		{Namespace: "default", Name: "db", Type: "statefulset"}:  "It wants 3 pods and has none",
	} {
		if got := story.Must(text.ExplainWorkload(v, w, 0)).Notes; len(got) != 1 || !strings.HasPrefix(got[0], want) {
			t.Errorf("%s: %q", w.Name, got)
		}
	}
}

func TestExplainNodeSaysWhatToDo(t *testing.T) {
	const describe = "kubectl describe node n"
	long := story.Second(-2 * 86400)
	dead := sample.Node("n").Unreachable(story.Second(-60))
	web := sample.Pod("web").OwnedBy("Deployment", "web").Admitted().On("n")
	db := sample.Pod("db-0").OwnedBy("StatefulSet", "db").Admitted().On("n")
	for name, c := range map[string]struct {
		cluster sample.Cluster
		want    []string
	}{
		"a sound node":  {sample.Of(sample.Node("n").Taint("team:NoSchedule")), nil},
		"a booting one": {sample.Of(sample.Node("n").TaintSince(story.Opening, "cni.istio.io/not-ready:NoSchedule")), nil},
		"one that never got ready": {
			sample.Of(sample.Node("n").TaintSince(long, "cni.istio.io/not-ready:NoSchedule")),
			[]string{describe, "kubectl taint node n cni.istio.io/not-ready:NoSchedule-"},
		},
		"dead, and its pods leave": {sample.Of(dead, web), []string{describe}},
		"dead, with a set's pod": {
			sample.Of(dead, web, db),
			[]string{describe, "kubectl taint node n node.kubernetes.io/out-of-service=nodeshutdown:NoExecute"},
		},
		"and one that tolerates that": {
			sample.Of(dead, db, sample.Pod("z").Tolerate("").On("n")),
			[]string{describe, "kubectl delete node n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := story.Must(text.ExplainNode(story.Begin(c.cluster).View(), "n", 0))
			story.Listed(t, e.Fixes, func(f api.Fix) string { return f.Text }, c.want...)
		})
	}
}

func TestExplainNodeNamesWhatHoldsItsDrain(t *testing.T) {
	long := story.Second(-3600)
	web := func(name string) sample.PodBuilder {
		return sample.Pod(name).OwnedBy("Deployment", "web").Label("app", "web").On("n").Ready()
	}
	annotated := web("web-1")
	annotated.Annotations = map[string]string{record.KarpenterDoNotDisrupt: "true"}
	finalized := web("web-1").Deleted(long)
	finalized.Finalizers = []string{"example.com/reporter"}
	managed := sample.Budget("web", "app=web").MinAvailable("1")
	managed.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: "postgresql.cnpg.io/v1",
		Kind:       "Cluster",
		Name:       "db",
		Controller: new(true),
	}}
	cordoned := sample.Node("n").Cordon()
	disrupted := sample.Node("n").TaintSince(long, "karpenter.sh/disrupted:NoSchedule")
	unrelated := sample.Budget("other", "app=other").MinAvailable("1")

	for name, c := range map[string]struct {
		cluster sample.Cluster
		want    []string
	}{
		"a budget that allows none": {sample.Of(cordoned, web("web-1"), web("web-2"), sample.Budget("web", "app=web").MaxUnavailable("0")),
			[]string{"budget default/web 2 kubectl edit poddisruptionbudget web --namespace default"}},
		"a budget that is spent": {sample.Of(cordoned, web("web-1"), sample.Budget("web", "app=web").MinAvailable("2").Counted(3, 2, 2)),
			[]string{"budget default/web 1 kubectl get pods --output wide --namespace default"}},
		"an operator's budget": {
			sample.Of(cordoned, web("web-1"), managed),
			[]string{"budget default/web 1 kubectl describe cluster db --namespace default"},
		},
		"a finalizer": {
			sample.Of(cordoned, unrelated, finalized),
			[]string{"finalizer example.com/reporter 1 kubectl describe pod web-1 --namespace default"},
		},
		"Karpenter's annotation": {
			sample.Of(disrupted, unrelated, annotated),
			[]string{
				"annotation karpenter.sh/do-not-disrupt 1 kubectl annotate pod web-1 karpenter.sh/do-not-disrupt- --namespace default",
			},
		},
		"which kubectl ignores": {sample.Of(cordoned, unrelated, annotated), nil},
		"no drain":              {sample.Of(sample.Node("n"), web("web-1"), managed), nil},
	} {
		t.Run(name, func(t *testing.T) {
			drain := cmp.Or(story.Must(text.ExplainNode(story.Begin(c.cluster).View(), "n", 0)).Drain, &api.NodeDrain{})
			describe := func(h api.NodeHolder) string { return fmt.Sprintln(h.Kind, h.Name, h.Pods, h.Fix.Text) }
			story.Listed(t, drain.HeldBy, describe, c.want...)
		})
	}

	hidden := story.BeginWith(state.Options{Namespaces: []string{"shop"}}, cordoned, web("web-1"), managed).View()
	unread := story.Begin(cordoned, web("web-1")).View()
	unread.Resources = map[string]state.Availability{string(record.Budgets): state.Unreadable}
	cases := map[string]state.View{
		"1 pod is held in namespaces that are left out": hidden,
		"the files have no poddisruptionbudgets":        unread,
	}
	for want, v := range cases {
		if d := story.Must(text.ExplainNode(v, "n", 0)).Drain; d == nil || len(d.HeldBy) > 0 || !strings.Contains(d.Summary, want) {
			t.Errorf("want %q in %+v", want, d)
		}
	}
}
