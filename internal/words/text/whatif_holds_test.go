package text_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func holdsOf(held []api.HeldBy) string {
	describe := func(h api.HeldBy) string { return fmt.Sprint(h.Kind, " ", h.Name, " ", h.Reason, " ", h.Pods) }
	return strings.Join(slice.Map(held, describe), ", ")
}

func ownedByOperator(p sample.PodBuilder, kind, name string) sample.PodBuilder {
	p.OwnedBy(kind, name).OwnerReferences[0].APIVersion = "example.com/v1"
	return p
}

func TestWhatHoldsADrain(t *testing.T) {
	const finalizer = "example.com/reporter"
	web := func(name string) sample.PodBuilder { return replicaOf("web", name, "a") }
	ended := func(secondsAgo float64) sample.PodBuilder {
		return web("web-1").Finalizer(finalizer).Phase(corev1.PodFailed).Deleted(story.Second(-secondsAgo))
	}
	operatorsBudget := func(b sample.BudgetBuilder) sample.BudgetBuilder {
		b.OwnerReferences = []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Cluster", Name: "db"}}
		return b
	}
	agent := sample.Pod("agent-a").OwnedBy("DaemonSet", "agent").On("a")
	vm := ownedByOperator(replicaOf("vm", "vm-1", "a"), "VirtualMachineInstance", "vm")
	onlyOnA := func(p sample.PodBuilder) sample.PodBuilder { return p.Select(corev1.LabelHostname, "a") }
	stillPending := onlyOnA(sample.Pod("web-3").OwnedBy("Deployment", "web").Label("app", "web")).Unschedulable("")

	for name, c := range map[string]struct {
		cluster sample.Cluster
		force   bool
		want    string
	}{
		"a finalizer that nobody removes": {cluster: sample.Of(ended(86400)), want: "hangs: pod web-1 finalizer_stuck 1"},
		"one that may yet be removed":     {cluster: sample.Of(ended(10)), want: "depends_on_operator: pod web-1 finalizer 1"},
		"the finalizers of running pods": {
			cluster: sample.Of(web("web-1").Finalizer(finalizer), web("web-2").Finalizer(finalizer)),
			want:    "depends_on_operator: pod web-1 finalizer 2",
		},
		"the Job controller's own": {cluster: sample.Of(web("web-1").Finalizer(batchv1.JobTrackingFinalizer)), want: "completes: "},
		"a Terminating pod":        {cluster: sample.Of(web("web-1").Deleted(story.Second(-5))), want: "completes: "},
		"a Terminating pod with no owner": {
			cluster: sample.Of(sample.Pod("bare").On("a").Deleted(story.Second(-5))),
			want:    "refused: pod bare no_controller 1",
		},
		"a DaemonSet's pod":           {cluster: sample.Of(agent, sample.DaemonSet(sample.Pod("agent"))), want: "completes: "},
		"one whose DaemonSet is gone": {cluster: sample.Of(agent), want: "refused: pod agent-a orphaned 1"},
		"which --force deletes":       {cluster: sample.Of(agent), force: true, want: "completes: "},
		"an operator's pod": {
			cluster: sample.Of(vm, sample.Budget("vm", "app=vm").MinAvailable("1")),
			want:    "depends_on_operator: budget vm operator 1",
		},
		"an operator's budget": {
			cluster: sample.Of(web("web-1"), operatorsBudget(sample.Budget("web", "app=web").MaxUnavailable("0"))),
			want:    "depends_on_operator: budget web operator 1",
		},
		"a hang beside it is still a hang": {
			cluster: sample.Of(
				vm,
				sample.Budget("vm", "app=vm").MinAvailable("1"),
				web("web-1"),
				sample.Budget("web", "app=web").MinAvailable("1"),
			),
			want: "hangs: budget web allows_none 1, budget vm operator 1",
		},
		"an operator's budget that is merely spent": {
			cluster: sample.Of(
				onlyOnA(web("web-1")),
				onlyOnA(web("web-2")),
				operatorsBudget(sample.Budget("web", "app=web").MaxUnavailable("1")),
			),
			want: "hangs: budget web replacement_pending 1",
		},
		"asked again after it has hung": {
			cluster: sample.Of(onlyOnA(web("web-2")), stillPending, sample.Budget("web", "app=web").MaxUnavailable("1").Counted(2, 1, 1)),
			want:    "hangs: budget web replacement_pending 1"},
	} {
		t.Run(name, func(t *testing.T) {
			v := story.Begin(sample.Node("a"), sample.Node("b"), c.cluster).View()
			w := whatIf(v, text.Proposal{Action: api.DrainNodes, Nodes: []string{"a"}, Force: c.force})
			if got := fmt.Sprint(w.Drain.Outcome, ": ", holdsOf(w.Drain.HeldBy)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if fails := w.Findings > 0; fails != w.Drain.Outcome.Stalls() {
				t.Errorf("it %s with the findings %v", w.Drain.Outcome, w.FindingKinds)
			}
			if depends := w.Drain.Outcome == simulate.DrainDepends; depends && w.FindingKinds[report.DrainDepends] == 0 {
				t.Errorf("no gate could name it: %v", w.FindingKinds)
			}
			for _, h := range w.Drain.HeldBy {
				if h.Operator != nil && regexp.MustCompile("relax|maxUnavailable|AlwaysAllow|[Dd]elete").MatchString(h.Fix) {
					t.Errorf("it advises to loosen an operator's budget: %s", h.Fix)
				}
			}
		})
	}
}

func TestADrainShowsItsCommand(t *testing.T) {
	v := story.Begin(sample.Node("a").Label("pool", "x"), sample.Node("b")).View()
	story.Listed(t, []text.Proposal{
		{Action: api.DrainNodes, Nodes: []string{"b", "a"}},
		{Action: api.DrainNodes, Selector: "pool in (x)", Force: true},
	}, func(p text.Proposal) string { return whatIf(v, p).Drain.Command },
		"kubectl drain b a --ignore-daemonsets --delete-emptydir-data",
		"kubectl drain -l 'pool in (x)' --ignore-daemonsets --delete-emptydir-data --force")
}

func TestAnEvictionCanFailAJob(t *testing.T) {
	job := func(backoffLimit, failed int32) sample.JobBuilder {
		j := sample.Job(backoffLimit, sample.Pod("train"))
		j.Status.Failed = failed
		return j
	}
	pod := func(name string) sample.PodBuilder { return sample.Pod(name).OwnedBy("Job", "train").On("a") }
	for name, c := range map[string]struct {
		job  sample.JobBuilder
		want string
	}{
		"no retry":                 {job(0, 0), "train-1 job_fails, train-2 job_fails"},
		"one retry for two pods":   {job(1, 0), "train-1 fits, train-2 job_fails"},
		"retries to spare":         {job(6, 4), "train-1 fits, train-2 fits"},
		"retries that are used up": {job(6, 6), "train-1 job_fails, train-2 job_fails"},
		"a policy that ignores it": {job(0, 0).OnDisruption(batchv1.PodFailurePolicyActionIgnore), "train-1 fits, train-2 fits"},
		"a policy that fails it":   {job(6, 0).OnDisruption(batchv1.PodFailurePolicyActionFailJob), "train-1 job_fails, train-2 job_fails"},
	} {
		v := story.Begin(sample.Node("a"), sample.Node("b"), c.job, pod("train-1"), pod("train-2")).View()
		for _, w := range []*api.WhatIf{rehearse(v, api.DrainNodes, "a"), whatIfOn(v, "a", "repair:NoExecute")} {
			if fates(w) != c.want || w.FindingKinds[report.JobFails] != strings.Count(c.want, "job_fails") {
				t.Errorf("%s, by a %s: %s, with %v", name, w.Action, fates(w), w.FindingKinds)
			}
		}
	}

	v := story.Begin(sample.Node("a"), sample.Node("b"), pod("train-1")).View()
	v.Resources = map[string]state.Availability{"jobs": state.Unreadable}
	for _, v.Source = range []state.SourceKind{state.SourceCluster, state.SourceFile} {
		if w := rehearse(v, api.DrainNodes, "a"); w.FindingKinds[report.Undetermined] != 1 {
			t.Errorf("from a %s without Jobs: %v", v.Source, w.FindingKinds)
		}
	}
}

func TestOutOfServiceFreesThePodsOfADeadNode(t *testing.T) {
	died := story.Second(-1800)
	v := story.Begin(sample.Node("a").Unreachable(died), sample.Node("b"),
		sample.Pod("db-0").OwnedBy("StatefulSet", "db").On("a").Evicted(died),
		replicaOf("web", "web-1", "a").Evicted(died),
		replicaOf("held", "held-1", "a").Finalizer("example.com/keep").Evicted(died),
		sample.Pod("clinging-1").OwnedBy("Deployment", "clinging").Tolerate(corev1.TaintNodeUnreachable).On("a"),
	).View()
	w := whatIfOn(v, "a", corev1.TaintNodeOutOfService+"=nodeshutdown:NoExecute")
	story.Listed(t, w.Freed, func(p api.WhatIfPending) string { return fmt.Sprintln(p.Name, p.Before, p.Then) },
		"db-0 terminating fits", "web-1 terminating already_replaced")
	if fates(w) != "clinging-1 fits" || w.Findings != 0 {
		t.Errorf("%s, with %v", fates(w), w.FindingKinds)
	}
}

func TestADeadNodeHoldsNoVolumeThatIsNeverAttached(t *testing.T) {
	share := sample.Volume("share")
	share.Spec.PersistentVolumeSource = corev1.PersistentVolumeSource{NFS: &corev1.NFSVolumeSource{Server: "nfs", Path: "/"}}
	v := story.Begin(
		sample.Node("a"),
		sample.Node("b"),
		sample.Claim("share").BoundTo(share),
		sample.Claim("disk").BoundTo(sample.Volume("disk")),
		replicaOf("nfs", "nfs-1", "a").Mount("share"),
		replicaOf("csi", "csi-1", "a").Mount("disk"),
	).View()
	if got := fates(rehearse(v, api.LoseNodes, "a")); got != "csi-1 volume_held, nfs-1 fits" {
		t.Error(got)
	}
}
