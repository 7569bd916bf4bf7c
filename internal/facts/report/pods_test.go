package report_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/testkit/story"
)

func TestWorkloads(t *testing.T) {
	owned := func(kind, name string) sample.PodBuilder { return sample.Pod("p").OwnedBy(kind, name) }
	for want, pod := range map[string]sample.PodBuilder{
		"/":                         sample.Pod("p"),
		"deployment/web":            owned("Deployment", "web"),
		"replicaset/web-6d4cf56db6": owned("ReplicaSet", "web-6d4cf56db6"),
		"replicaset/web-":           owned("ReplicaSet", "web-"),
		"cronjob/backup":            owned("Job", "backup-29541600"),
		"job/backup-20260131":       owned("Job", "backup-20260131"),
		"job/shard-7":               owned("Job", "shard-7"),
		"sparkapplication/a?b":      owned("SparkApplication", "a\xffb"),
	} {
		w := story.Begin(pod).Report().Pending[0].Workload
		if got := w.Type + "/" + w.Name; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOnlyPodsThatWaitForANodeArePending(t *testing.T) {
	gated := sample.Pod("p").Created(story.Second(-900))
	gated.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "quota"}}
	s := story.Begin(
		gated,
		sample.Pod("a").Deleted(story.Opening),
		sample.Pod("b").Phase(corev1.PodFailed),
		sample.Pod("c").On("n").Phase(corev1.PodPending),
	)
	if pending := s.Report().Pending; len(pending) > 0 {
		t.Errorf("pending: %+v", pending)
	}
	released := sample.Pod("p").Created(story.Second(-900))
	if got := s.At(5, released).At(9, released).Report().Pending[0].Since(); !got.Equal(story.Second(5)) {
		t.Errorf("its wait began at %v, not when its gate went", got)
	}
}

func TestStranding(t *testing.T) {
	dead := func() sample.NodeBuilder { return sample.Node("n").Unreachable(story.Second(-60)) }
	mirror := story.Resident().Tolerate("")
	mirror.Annotations = map[string]string{corev1.MirrorPodAnnotationKey: "hash"}
	for name, c := range map[string]struct {
		node  sample.NodeBuilder
		pod   sample.PodBuilder
		want  string
		since float64
	}{
		"tolerates all":     {dead(), story.Resident().Tolerate(""), "tolerates_forever", -60},
		"bound after death": {dead(), story.Resident().Tolerate("").Created(story.Second(-7)), "tolerates_forever", -7},
		"terminating":       {dead(), story.Resident().Admitted().Evicted(story.Second(-20)), "stuck_terminating", -20},
		"NoSchedule only": {
			sample.Node("n").Taint(corev1.TaintNodeNotReady + ":NoSchedule"),
			story.Resident().Admitted(),
			"no_eviction_taint",
			0,
		},
		"counting down": {dead(), story.Resident().Admitted(), "", 0},
		"finished":      {dead(), story.Resident().Tolerate("").Phase(corev1.PodSucceeded), "", 0},
		"a DaemonSet's": {dead(), story.Resident().Tolerate("").OwnedBy("DaemonSet", "agent"), "", 0},
		"a mirror pod":  {dead(), mirror, "", 0},
		"a live node":   {story.Evicting("a"), story.Resident().Tolerate(""), "", 0},
	} {
		got := ""
		since := story.Opening
		for _, s := range story.Begin(c.node, c.pod).Report().Strandings {
			got = string(s.Pods[0].Reason)
			since = s.Since
		}
		if got != c.want || !since.Equal(story.Second(c.since)) {
			t.Errorf("%s: got %q since %v, want %q since second %v", name, got, since, c.want, c.since)
		}
	}
}
