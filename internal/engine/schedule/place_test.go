package schedule_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

func schedulerOf(parts ...sample.Part) *schedule.Scheduler {
	return story.Begin(parts...).View().Snapshot().Scheduler()
}

func proposed(p sample.PodBuilder) *record.Pod { return record.NewPod(p.Pod).With(record.Proposed) }

func withEphemeralVolume(p sample.PodBuilder, class string) sample.PodBuilder {
	template := &corev1.PersistentVolumeClaimTemplate{Spec: sample.Claim("scratch").Class(class).Spec}
	source := corev1.VolumeSource{Ephemeral: &corev1.EphemeralVolumeSource{VolumeClaimTemplate: template}}
	p.Spec.Volumes = append(p.Spec.Volumes, corev1.Volume{Name: "scratch", VolumeSource: source})
	return p
}

func TestRevertGivesBackWhatATrialTook(t *testing.T) {
	disk := sample.Of(sample.StorageClass("local").Static(), sample.Volume("disk").Class("local").LocalTo("n"),
		sample.Claim("first").Class("local"), sample.Claim("second").Class("local"))
	gpu := sample.Of(sample.GPUClass(""), sample.GPUs("n", 1), sample.GPUClaim("gpu").Template())

	// The node has enough for one pod of each kind, and not for two.
	for name, build := range map[string]func(sample.PodBuilder) sample.PodBuilder{
		"room":                func(p sample.PodBuilder) sample.PodBuilder { return p.Request("cpu", "5") },
		"a host port":         func(p sample.PodBuilder) sample.PodBuilder { return p.HostPort(80) },
		"a volume":            func(p sample.PodBuilder) sample.PodBuilder { return p.Mount(p.Name) },
		"an ephemeral volume": func(p sample.PodBuilder) sample.PodBuilder { return withEphemeralVolume(p, "local") },
		"a device":            func(p sample.PodBuilder) sample.PodBuilder { return p.ClaimingFrom("gpu") },
		"a place in a spread": func(p sample.PodBuilder) sample.PodBuilder {
			return p.Label("app", "a").Spread(sample.Over(corev1.LabelHostname, "app=a").Domains(2))
		},
	} {
		s := schedulerOf(sample.Node("n"), disk, gpu)
		first := proposed(build(sample.Pod("first")))
		second := proposed(build(sample.Pod("second")))
		s.Fork()
		placed := []bool{s.Place(first).Node != nil, s.Place(second).Node != nil}
		s.Revert()
		placed = append(placed, s.Place(second).Node != nil)
		if !slices.Equal(placed, []bool{true, false, true}) {
			t.Errorf("%s: the first, the second, and the second after Revert are placed: %v", name, placed)
		}
	}
}

func TestForksNest(t *testing.T) {
	s := schedulerOf(sample.Node("n"))
	s.Fork()
	s.Place(proposed(sample.Pod("outer")))
	s.Fork()
	s.Place(proposed(sample.Pod("inner")))
	for _, want := range []int{1, 0} {
		s.Revert()
		if got := len(s.PodsOn(0)); got != want {
			t.Errorf("the node has %d pods after Revert, want %d", got, want)
		}
	}
}

func TestTwoClaimsDoNotShareAVolume(t *testing.T) {
	disk := func(name, node, size string) sample.Part {
		return sample.Volume(name).Class("local").LocalTo(node).Size(size)
	}
	s := schedulerOf(sample.Node("a").Has("cpu", "64"), sample.Node("b"), sample.StorageClass("local").Static(),
		disk("a1", "a", "50Gi"), disk("b1", "b", "50Gi"), disk("b2", "b", "10Gi"),
		sample.Claim("large").Class("local").Size("50Gi"), sample.Claim("small").Class("local"))
	if attempt := s.Place(proposed(sample.Pod("p").Mount("large", "small"))); attempt.Node == nil || attempt.Node.Name != "b" {
		t.Errorf("the pod went to %+v, and only b has two volumes", attempt.Node)
	}
}

func TestPlacingStopsWhenTheContextEnds(t *testing.T) {
	s := schedulerOf(sample.Node("n"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p := proposed(sample.Pod("p"))
	_, errAll := s.PlaceAll(ctx, []*record.Pod{p})
	_, errOnNodes := s.PlaceOnNodes(ctx, p, s.OpenTo(p.Tolerations))
	if !errors.Is(errAll, context.Canceled) || !errors.Is(errOnNodes, context.Canceled) || len(s.PodsOn(0)) > 0 {
		t.Errorf("got %v and %v, with %d pods bound", errAll, errOnNodes, len(s.PodsOn(0)))
	}
}
