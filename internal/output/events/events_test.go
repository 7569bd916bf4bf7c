package events

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

// server keeps Events by name, as test/events sees the real one do.
type server struct {
	events map[string]*corev1.Event
	// applied has the pod of each write that was tried.
	applied []string
	fail    func(namespace string) error
	// replaced has the pods that have another UID than the state knows.
	replaced []string
}

func (s *server) PodUID(_ context.Context, namespace, name string) (types.UID, error) {
	if slices.Contains(s.replaced, name) {
		return "another", nil
	}
	return sample.Pod(namespace + "/" + name).UID, nil
}

func (s *server) ApplyEvent(_ context.Context, e *corev1.Event) error {
	s.applied = append(s.applied, e.InvolvedObject.Name)
	if err := s.fail(e.Namespace); err != nil {
		return err
	}
	s.events[e.Name] = e
	return nil
}

type rig struct {
	*server
	writer   *Writer
	registry *prometheus.Registry
	log      strings.Builder
}

func newRig() *rig {
	r := &rig{registry: prometheus.NewRegistry()}
	r.server = &server{events: map[string]*corev1.Event{}, fail: func(string) error { return nil }}
	r.writer = NewWriter(r.server, DefaultTiming, r.registry, slog.New(slog.NewTextHandler(&r.log, nil)))
	return r
}

// round returns the pods that it tried to write to.
func (r *rig) round(t *testing.T, s *story.Story) []string {
	r.applied = nil
	r.writer.round(t.Context(), s.View())
	return r.applied
}

func (r *rig) wantLeftOut(t *testing.T, want leftOut) {
	t.Helper()
	pods := map[string]int{}
	for _, family := range story.Must(r.registry.Gather()) {
		for _, m := range family.GetMetric() {
			for _, label := range m.GetLabel() {
				pods[label.GetValue()] = int(m.GetGauge().GetValue())
			}
		}
	}
	if got := (leftOut{pods["workload"], pods["rate"], pods["refused"]}); got != want {
		t.Errorf("left out %+v, want %+v", got, want)
	}
}

func TestWhatAnEventSays(t *testing.T) {
	// No value, and no name of a node, a pool, a rule or another namespace's pod, may show.
	const secret = "secret"
	node := func(taints ...string) sample.NodeBuilder {
		return sample.Node(secret).TaintSince(story.Second(-86400), taints...)
	}
	pod := func() sample.PodBuilder { return sample.Pod("p").OwnedBy("Deployment", "web").Created(story.Opening) }
	holder := pod().On(secret).Claiming()
	full := sample.Of(sample.Node("full"), sample.Pod(secret+"/"+secret).Request("cpu", "8").On("full"))
	sickGPU := sample.Of(node(), sample.GPUClass(""), sample.GPUs(secret, 1))

	for name, c := range map[string]story.Case{
		"reserved": story.Begin(node("team=secret:NoSchedule"), pod().Tolerate("team=secret2")).Wants(
			"TaintBlocked: Every node that suits the pod has a taint that it does not tolerate: team:NoSchedule. " +
				"If the pod belongs there, add a toleration"),
		"a value for each node": story.Begin(node("team=secret:NoSchedule"), sample.Node("b").Taint("team=secret2:NoSchedule"), pod()).
			Wants("does not tolerate: team:NoSchedule. "),
		"starting": story.Begin(node("node.cilium.io/agent-not-ready:NoSchedule"), pod()).Wants("should go by itself"),
		"dead": story.Begin(node().Unreachable(story.Opening), pod().Admitted()).Wants(
			"unreachable:NoSchedule. The taint should go by itself"),
		"cordoned beside a full node": story.Begin(node().Cordon(), full, pod().Request("cpu", "1")).Wants(
			"are full, and those with room have a taint that it does not tolerate: " +
				"node.kubernetes.io/unschedulable:NoSchedule. Ask a cluster"),
		"reserved beside a full node": story.Begin(node("team=secret:NoSchedule"), full, pod().Request("cpu", "1")).Wants(""),
		"too large":                   story.Begin(node(), pod().Request("cpu", "99")).Wants(""),
		"running":                     story.Begin(node("team=secret:NoSchedule"), pod().On(secret)).Wants(""),
		"a pool": story.Begin(node(), sample.NodePool(secret).Taint("team=secret:NoSchedule"),
			pod().Select("karpenter.sh/nodepool", secret)).Wants(
			"A node could be added for the pod, but it would have a taint that the pod does not tolerate: team:NoSchedule."),
		"a device": story.Begin(sickGPU, sample.DeviceRule(secret, "xid=secret:NoSchedule", story.Opening),
			sample.GPUClaim("p"), pod().Claiming()).Wants(
			"from the devices that it needs: xid:NoSchedule. Ask a cluster administrator whether the taint can be removed."),
		"a countdown": story.Begin(node(), pod().TolerateFor("repair", 60).On(secret)).
			At(5, sample.Node(secret).Taint("repair=secret:NoExecute")).Wants(
			"TaintEvictionScheduled: The pod will be evicted at 2026-03-01T12:01:05Z, " +
				"unless the taint repair:NoExecute leaves its node. Ask a cluster"),
		"an estimate": story.Begin(node("repair=secret:NoExecute"), pod().TolerateFor("repair", 60).On(secret)).Wants(
			"evicted at about 2026-03-01T12:01:00Z"),
		"a device's countdown": story.Begin(sickGPU, sample.DeviceRule(secret, "xid=secret:NoExecute", story.Opening),
			holder, sample.GPUClaim("p").TolerateFor("xid", 60).HeldBy(holder, 0)).Wants("xid:NoExecute leaves one of its devices."),
		"filtered": story.BeginWith(state.Options{ExcludeNamespaces: []string{"default"}}, node("team:NoSchedule"), pod()).Wants(""),
	} {
		r := newRig()
		r.round(t, c.Story)
		var said string
		for _, e := range r.events {
			said += e.Reason + ": " + e.Message
			if strings.Contains(e.String(), secret) {
				t.Errorf("%s gives a secret away: %v", name, e)
			}
		}
		if !strings.Contains(said, c.Want) || (said == "") != (c.Want == "") {
			t.Errorf("%s: got %q, want %q", name, said, c.Want)
		}
	}
}

func TestOneEventForEachCause(t *testing.T) {
	r := newRig()
	step := func(what string, s *story.Story, writes, events int) {
		t.Helper()
		if applied := r.round(t, s); len(applied) != writes || len(r.events) != events {
			t.Errorf("%s: %d writes leave %d Events, want %d and %d", what, len(applied), len(r.events), writes, events)
		}
	}
	s := story.Begin(story.Evicting(), story.Resident().TolerateFor("", 3600))
	step("no taint", s, 0, 0)
	step("a countdown", s.At(10, story.Evicting("a")), 1, 1)
	step("no change", s.At(20), 0, 1)
	step("a new deadline", s.At(25, story.Evicting()).At(30, story.Evicting("a")), 1, 1)
	step("just before the renewal", s.At(929), 0, 1)
	step("the renewal", s.At(930), 1, 1)
	step("another key", s.At(940, story.Evicting()).At(941, story.Evicting("b")), 1, 2)
	step("the end", s.At(950, story.Evicting()), 0, 2)
	if len(r.writer.written) > 0 {
		t.Errorf("the writer still remembers %v", r.writer.written)
	}
}

func TestANamesakeGetsNoEvent(t *testing.T) {
	r := newRig()
	r.replaced = []string{"p"}
	if applied := r.round(t, story.Begin(story.Evicting("a"), story.Resident().TolerateFor("a", 60))); len(applied) > 0 {
		t.Errorf("wrote to %v", applied)
	}
}

func TestTheLongestPodNameLeavesAValidEventName(t *testing.T) {
	for _, name := range []string{strings.Repeat("a", 253), strings.Repeat("a.", 126) + "a", "a" + strings.Repeat("a-", 125) + "a"} {
		n := notice{}
		n.pod.Name = name
		if problems := validation.IsDNS1123Subdomain(n.eventName("uid")); len(problems) > 0 {
			t.Errorf("%s: %v", n.eventName("uid"), problems)
		}
	}
}

func TestAStormIsBounded(t *testing.T) {
	const workloads, replicas = 1200, 4
	parts := []sample.Part{story.Evicting("a"), sample.Pod("blocked")}
	for w := range workloads {
		name := fmt.Sprint("web-", w)
		parts = append(parts, sample.Replicas(replicas, name, func(pod string) sample.PodBuilder {
			return sample.Pod(pod).OwnedBy("Deployment", name).TolerateFor("a", int64(100_000-w)).On("n")
		}))
	}
	r := newRig()
	s := story.Begin(parts...)
	first := r.round(t, s)
	if len(first) != writesPerRound || !slices.Equal(first[:4], []string{"web-1199-1", "web-1199-2", "web-1199-3", "web-1198-1"}) {
		t.Errorf("the first round wrote %v", first)
	}
	const chosenWorkloads = maxEvents / podsPerWorkload
	r.wantLeftOut(t, leftOut{overWorkload: chosenWorkloads, overRate: workloads*replicas + 1 - chosenWorkloads - writesPerRound})

	// Every Event is renewed long before the hour after which it would expire.
	for second := 10.0; second <= 2000; second += 10 {
		if applied := r.round(t, s.At(second)); len(applied) > writesPerRound {
			t.Fatalf("%d writes in one round", len(applied))
		}
	}
	for _, e := range r.events {
		if age := s.Seen.At.Sub(e.LastTimestamp.Time); age > DefaultTiming.Renewal+time.Minute {
			t.Fatalf("%s was last written %v ago", e.Name, age)
		}
	}
	if len(r.events) != maxEvents {
		t.Errorf("%d Events, want %d", len(r.events), maxEvents)
	}
}

func TestFailures(t *testing.T) {
	blocked := slice.Map([]string{"closed/a", "closed/b", "open/c"}, sample.Pod)
	s := story.Begin(sample.Node("n").Taint("a:NoSchedule"), blocked[0], blocked[1], blocked[2])
	r := newRig()
	step := func(what string, second float64, logged int, want ...string) {
		t.Helper()
		if applied := r.round(t, s.At(second)); !slices.Equal(applied, want) || strings.Count(r.log.String(), "\n") != logged {
			t.Errorf("%s: tried %v, want %v and %d lines in\n%s", what, applied, want, logged, &r.log)
		}
	}
	r.fail = func(string) error { return apierrors.NewTooManyRequests("later", 1) }
	step("a busy server ends the round", 0, 1, "a")
	step("and is logged once", 10, 1, "a")
	r.wantLeftOut(t, leftOut{overRate: 3})

	r.fail = func(namespace string) error {
		if namespace == "open" {
			return nil
		}
		return apierrors.NewForbidden(corev1.Resource("events"), "", errors.New("no"))
	}
	step("a refusal holds up no other namespace", 20, 2, "a", "c")
	step("and is left alone", 30, 2)
	step("and is logged once", 80, 2, "a")
	r.wantLeftOut(t, leftOut{refused: 2})

	r.fail = func(string) error { return nil }
	step("until it is allowed", 140, 2, "a", "b")
	r.wantLeftOut(t, leftOut{})
}
