package text_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

func preflight(v state.View) *api.Preflight {
	return story.Must(text.AnswerPreflight(context.Background(), v, text.PreflightOptions{}, 0))
}

func TestPreflight(t *testing.T) {
	node := func(name, zone, pool string) sample.NodeBuilder {
		return sample.Node(name).InZone(zone).Label("pool", pool)
	}
	member := func(name, node string) sample.PodBuilder {
		return replicaOf("zk", name, node).OwnedBy("StatefulSet", "zk")
	}
	p := preflight(story.Begin(
		node("a", "1", "front"), node("b", "2", "front"), node("c", "2", "back"), node("d", "2", "back"), node("e", "1", "back"),
		replicaOf("gateway", "gateway-1", "a"), replicaOf("gateway", "gateway-2", "b"),
		sample.Budget("gateway", "app=gateway").MaxUnavailable("0"),
		replicaOf("cart", "cart-1", "c"), replicaOf("cart", "cart-2", "c"),
		replicaOf("db", "db-0", "d").OwnedBy("StatefulSet", "db"),
		member("zk-0", "c"), member("zk-1", "d"), member("zk-2", "e"), sample.Budget("zk", "app=zk").MaxUnavailable("1"),
	).View())

	workloadOf := func(w api.WorkloadRef) string { return w.Workload }
	nodeLine := func(n api.PreflightNode) string {
		return fmt.Sprintln(n.Name, n.Drain, holdsOf(n.HeldBy), slice.Map(n.WithoutReplica, workloadOf))
	}
	story.Listed(t, p.Nodes, nodeLine,
		"a hangs budget gateway allows_none 1 []",
		"b hangs budget gateway allows_none 1 []",
		"c completes [cart]",
		"d completes [db]",
		"e completes []",
	)
	story.Listed(t, p.Blockers, func(b api.Blocker) string { return fmt.Sprintln(b.Name, b.Pods, b.ExampleNodes) }, "gateway 2 [a b]")
	loss := func(l api.TriedLoss) string {
		return fmt.Sprintln(l.Name, l.Node, l.Survives, l.DownWorkloads, len(l.LostQuorums))
	}
	story.Listed(t, p.Zones, loss, "2 false 2 1", "1 true 0 0")
	story.Listed(t, p.Pools, loss, "back d false 1 0", "front a true 0 0")
	if p.FindingKinds[report.DrainHangs] != 2 || p.FindingKinds[report.QuorumLost] != 1 || p.FindingKinds[report.WorkloadDown] == 0 {
		t.Errorf("findings: %v", p.FindingKinds)
	}
}

// A preflight runs its trials on one scheduler, and undoes each. A what-if starts afresh.
func TestAPreflightAgreesWithAWhatIfOnEachNodeAndZone(t *testing.T) {
	seen := map[simulate.DrainOutcome]bool{}
	for seed := range uint64(trialSeeds) {
		v := story.Begin(randomTrial(seed, inOrder).cluster).View()
		p := preflight(v)
		for _, n := range p.Nodes {
			seen[n.Drain] = true
			w := rehearse(v, api.DrainNodes, n.Name)
			goesNowhere := func(p api.WhatIfPod) bool { return p.Replacement == simulate.Nowhere }
			pending := w.Replacements[simulate.Nowhere] + len(slice.Filter(w.Preempted, goesNowhere))
			got := fmt.Sprint(n.Drain, n.ByChance, n.HeldBy, n.PendingPods)
			if want := fmt.Sprint(w.Drain.Outcome, w.Drain.ByChance, w.Drain.HeldBy, pending); got != want {
				t.Errorf("seed %d, node %s:\npreflight %s\nwhat-if   %s", seed, n.Name, got, want)
			}
		}
		for _, zone := range p.Zones {
			w := whatIf(v, text.Proposal{Action: api.LoseNodes, Selector: corev1.LabelTopologyZone + "=" + zone.Name})
			got := fmt.Sprint(zone.Down, len(zone.LostQuorums))
			if want := fmt.Sprint(w.Loss.Down[:min(5, len(w.Loss.Down))], w.FindingKinds[report.QuorumLost]); got != want {
				t.Errorf("seed %d, zone %s:\npreflight %s\nwhat-if   %s", seed, zone.Name, got, want)
			}
		}
	}
	if !seen[simulate.DrainHangs] || !seen[simulate.DrainCompletes] {
		t.Errorf("the seeds give only %v", seen)
	}
}

func TestAPreflightHidesNamesAndNoHang(t *testing.T) {
	p := preflight(story.BeginWith(state.Options{Namespaces: []string{"shop"}, RedactValues: true},
		sample.Node("a").Label("pool", "secret"), sample.Node("b").Label("pool", "secret-too"),
		replicaOf("secret", "secret-1", "a"), sample.Budget("secret", "app=secret").MinAvailable("1")).View())
	encoded := string(story.Must(json.Marshal(p)))
	if p.Nodes[0].Drain != simulate.DrainHangs || p.Findings != 1 || len(p.Pools) != 2 ||
		strings.Contains(encoded, "secret") || strings.Contains(encoded, "null") {
		t.Error(encoded)
	}
}

func TestAZoneCanBeLostUnlessTheOthersAreFull(t *testing.T) {
	for cpus, want := range map[string]bool{"3": true, "2": false} {
		c := sample.Of()
		for _, name := range []string{"a", "b"} {
			c = sample.Of(c, sample.Node(name).InZone(name).Has("cpu", cpus), replicaOf("web", "web-"+name, name),
				replicaOf("zonal", "zonal-"+name, name).Select(corev1.LabelTopologyZone, name))
		}
		if zone := preflight(story.Begin(c).View()).Zones[0]; zone.Survives != want || zone.PendingPods == 0 {
			t.Errorf("with %s CPUs: %+v", cpus, zone)
		}
	}
}
