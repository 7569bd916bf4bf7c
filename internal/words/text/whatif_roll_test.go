package text_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func rollLine(w *api.WhatIf) string {
	steps := slice.Map(w.Roll.Steps, func(step api.RollStep) string {
		line := fmt.Sprintf("%s %s %d", strings.Join(step.Nodes, "+"), step.Drain, step.EvictedPods)
		if step.PendingPods > 0 {
			line += fmt.Sprint(" pending ", step.PendingPods)
		}
		for _, workload := range step.WithoutReplica {
			line += " without " + workload.Workload
		}
		for _, job := range step.FailedJobs {
			line += " fails " + job.Workload
		}
		return line
	})
	return strings.TrimSpace(fmt.Sprint(w.Roll.Outcome, " ", w.Roll.StallsAt)) + ": " + strings.Join(steps, ", ")
}

func TestRoll(t *testing.T) {
	node := func(name, cpus string) sample.NodeBuilder {
		return sample.Node(name).Label("pool", "old").Has("cpu", cpus)
	}
	three := sample.Of(node("a", "4"), node("b", "4"), node("c", "4"))
	apart := sample.Of(three, sample.Budget("web", "app=web").MaxUnavailable("1"))
	for _, name := range []string{"a", "b", "c"} {
		apart = sample.Of(apart, replicaOf("web", "web-"+name, name).Avoid(sample.Pods(corev1.LabelHostname, "app=web")))
	}
	full := sample.Of(node("a", "2"), node("b", "1"), sample.Budget("web", "app=web").MaxUnavailable("1"),
		replicaOf("web", "web-1", "a"), replicaOf("web", "web-2", "a"), replicaOf("web", "web-3", "b"))
	local := sample.Of(node("a", "4"), node("b", "4"), sample.Claim("data").BoundTo(sample.Volume("data").LocalTo("a")),
		replicaOf("db", "db-0", "a").OwnedBy("StatefulSet", "db").Mount("data"))
	lone := sample.Of(three, replicaOf("web", "web-1", "a"))
	const newNodes = "kind: Node\nmetadata: {generateName: new-}\n"

	for name, c := range map[string]struct {
		cluster   sample.Cluster
		proposal  text.Proposal
		manifests string
		want      string
		findings  string
	}{
		"each node returns for the pod that waits": {cluster: apart, proposal: text.Proposal{Surge: new(0)},
			want: "completes: a completes 1, b completes 1, c completes 1"},
		"but not two at a time": {cluster: apart, proposal: text.Proposal{Surge: new(0), MaxUnavailable: new(2)},
			want: "hangs b: a+b hangs 1 pending 1", findings: "cannot_reschedule:1 drain_hangs:1"},
		"a surge of two does": {cluster: apart, proposal: text.Proposal{Surge: new(2)}, want: "completes: a+b completes 2, c completes 1"},
		"a full pool needs a surge": {cluster: full, proposal: text.Proposal{Surge: new(0)},
			want: "hangs a: a hangs 1 pending 1", findings: "cannot_reschedule:1 drain_hangs:1"},
		"and then rolls": {cluster: full, want: "completes: a completes 2, b completes 1"},
		"unless the new nodes are smaller": {cluster: full, manifests: newNodes + "status: {allocatable: {cpu: 500m}}",
			want: "hangs a: a hangs 1 pending 1", findings: "cannot_reschedule:1 drain_hangs:1"},
		"or tainted": {cluster: sample.Of(node("a", "4"), replicaOf("web", "web-1", "a"), sample.DaemonSet(sample.Pod("agent"))),
			manifests: newNodes + "spec: {taints: [{key: arm, effect: NoSchedule}]}",
			want:      "completes: a completes 1 pending 1 without web", findings: "blocked:1 cannot_reschedule:1 workload_down:1"},
		"or lack a label": {cluster: sample.Of(node("a", "4"), replicaOf("web", "web-1", "a").Select("pool", "old")),
			manifests: "kind: Node\nmetadata: {name: a, labels: {pool: new}}",
			want:      "completes: a completes 1 pending 1 without web", findings: "cannot_reschedule:1 workload_down:1"},
		"a pod may move again and again": {cluster: lone, proposal: text.Proposal{Surge: new(0), Nodes: []string{"a", "b"}},
			want: "completes: a completes 1 without web, b completes 1 without web"},
		"unless all are cordoned first": {cluster: lone, proposal: text.Proposal{CordonAll: true},
			want: "completes: a completes 1 without web, b completes 0, c completes 0"},
		"a local volume stays with its machine": {cluster: local, proposal: text.Proposal{Surge: new(0)},
			want: "completes: a completes 1 without db, b completes 0"},
		"and is lost with it": {
			cluster:  local,
			want:     "completes: a completes 1 pending 1 without db, b completes 0 pending 1",
			findings: "cannot_reschedule:1 workload_down:1",
		},
		"a Job dies": {cluster: sample.Of(three, sample.Job(0, sample.Pod("train")), sample.Pod("train-1").OwnedBy("Job", "train").On("b")),
			want: "completes: a completes 0, b completes 1 fails train, c completes 0", findings: "job_fails:1"},
		"a bare pod stalls it": {
			cluster:  sample.Of(three, sample.Pod("bare").On("b")),
			proposal: text.Proposal{Nodes: []string{"c", "b", "a"}},
			want:     "refused b: c completes 0, b refused 0",
			findings: "drain_refused:1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := c.proposal
			p.Action = api.RollNodes
			if p.Nodes == nil {
				p.Selector = "pool=old"
			}
			if c.manifests != "" {
				p.Manifests = manifestsOf(c.manifests)
			}
			w := whatIf(story.Begin(c.cluster).View(), p)
			staysDown := slices.ContainsFunc(w.Workloads, func(w api.EvictedWorkload) bool { return w.StaysDown })
			if staysDown != strings.Contains(c.findings, "workload_down") {
				t.Errorf("the workloads without a replica: %+v", w.Workloads)
			}
			if got := rollLine(w); got != c.want || fmt.Sprint(w.FindingKinds) != "map["+c.findings+"]" {
				t.Errorf("got  %s, with %v\nwant %s, with %s", got, w.FindingKinds, c.want, c.findings)
			}
		})
	}
}

func TestARollRefusesWhatCannotStart(t *testing.T) {
	for _, p := range []text.Proposal{
		{Action: api.RollNodes, Surge: new(0), MaxUnavailable: new(0)},
		{Action: api.RollNodes, Surge: new(-1)},
		{Action: api.RollNodes, Surge: new(math.MaxInt), MaxUnavailable: new(1)},
		{Action: api.DrainNodes, CordonAll: true},
	} {
		p.Nodes = []string{"a"}
		if _, ok := errors.AsType[*text.InputError](p.Validate()); !ok {
			t.Errorf("%+v passed", p)
		}
	}
}

func TestManifestsTryAFixFirst(t *testing.T) {
	const (
		looser = "---\napiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: web}\n" +
			"spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}\n"
		newNode = "---\nkind: Node\nmetadata: {name: new, labels: {pool: old}}\nstatus: {capacity: {cpu: 4, pods: 9}}\n"
	)
	v := story.Begin(sample.Node("a").Label("pool", "old"), sample.Node("b").Has("cpu", "1"),
		replicaOf("web", "web-1", "a"), replicaOf("web", "web-2", "a"),
		sample.Budget("web", "app=web").MinAvailable("2").Counted(2, 2, 2),
	).View()
	for manifests, want := range map[string]string{
		newNode: "hangs allows_none, 2 stay",
		looser:  "completes, 0 stay",
		workload("Deployment", "web", "replicas: 2", ""):           "hangs allows_none, 2 stay",
		workload("Deployment", "web", "replicas: 4", "") + newNode: "completes, 0 stay",
	} {
		w := whatIf(v, text.Proposal{Action: api.DrainNodes, Selector: "pool=old", Manifests: manifestsOf(manifests)})
		got := string(w.Drain.Outcome)
		for _, h := range w.Drain.HeldBy {
			got += " " + string(h.Reason)
		}
		got += fmt.Sprintf(", %d stay", w.Outcomes[api.NotEvicted])
		if got != want || len(w.Nodes) != 1 {
			t.Errorf("%s\ngot %q on %v, want %q", manifests, got, w.Nodes, want)
		}
	}

	tooMany := manifestsOf(workload("Deployment", "other", "replicas: 99", ""))
	w := whatIf(v, text.Proposal{Nodes: []string{"b"}, Taints: []string{"x:PreferNoSchedule"}, Manifests: tooMany})
	if w.Findings != 1 || w.FindingKinds["no_room"] != 1 || len(w.FindingList) != w.Totals["findingList"] {
		t.Errorf("a workload that would not run: %d findings, %v", w.Findings, w.FindingList)
	}
}
