package rehearsals

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func ready(p corev1.Pod) bool {
	isReady := func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }
	return p.DeletionTimestamp == nil && slices.ContainsFunc(p.Status.Conditions, isReady)
}

func (s *scene) onDeadNode(p corev1.Pod) bool {
	return s.lost && slices.Contains(s.targets, p.Spec.NodeName)
}

// atRest returns the pods, or else what the scheduler, a kubelet or a controller has yet to do.
func (s *scene) atRest(t *testing.T) ([]corev1.Pod, error) {
	pods := s.pods(t)
	replicas := map[string]int{}
	if !s.keepsFinalizers {
		s.removeFinalizers(t, pods)
	}
	for _, p := range pods {
		if s.keepsFinalizers && awaitsFinalizer(p) {
			continue
		}
		refused := p.Spec.NodeName == "" && len(p.Status.Conditions) > 0 && p.Status.NominatedNodeName == ""
		if !refused && !s.onDeadNode(p) && (p.Status.Phase == corev1.PodPending || p.DeletionTimestamp != nil) {
			return nil, fmt.Errorf("a pod is coming or going: %s", describe([]corev1.Pod{p}))
		}
		if owner := metav1.GetControllerOf(&p); owner != nil && (p.DeletionTimestamp == nil || owner.Kind != "ReplicaSet") {
			replicas[owner.Name]++
		}
	}
	for app, want := range s.replicas {
		if replicas[app] != want {
			return nil, fmt.Errorf("%s has %d of %d pods", app, replicas[app], want)
		}
	}
	for _, app := range s.jobs {
		job := sample.Job(0, s.pod(app)).Job
		s.Get(t, job)
		hasFailed := slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobFailed })
		if !hasFailed && replicas[app] == 0 {
			return nil, fmt.Errorf("the Job %s has neither a pod nor failed", app)
		}
	}
	var budgets policyv1.PodDisruptionBudgetList
	s.List(t, &budgets, s.name)
	for _, b := range budgets.Items {
		selector, _ := metav1.LabelSelectorAsSelector(b.Spec.Selector) // the server has checked it
		healthy := len(slice.Filter(pods, func(p corev1.Pod) bool { return ready(p) && selector.Matches(labels.Set(p.Labels)) }))
		c := meta.FindStatusCondition(b.Status.Conditions, policyv1.DisruptionAllowedCondition)
		counted := c != nil && c.Reason != policyv1.SyncFailedReason &&
			int(b.Status.CurrentHealthy) == healthy &&
			len(b.Status.DisruptedPods) == 0
		if !counted && (c == nil || !strings.Contains(c.Message, "scale")) {
			return nil, fmt.Errorf("the budget %s is not up to date: %+v", b.Name, b.Status)
		}
	}
	return pods, nil
}

// An ending is how the pods are left. Which of a workload's pods goes first is chance, and so is who gets the last room.
type ending struct {
	// Staying counts by app the pods that were on the nodes, and still are.
	Staying map[string]int
	Pending int
	// FailedJobs counts those that have no pod any more.
	FailedJobs int
}

// rounded leaves out what the scheduler's scores decide: how many pods are pending where several sizes vie
// for room, and whether any is where the answer says that it counts on a pod's return.
func (s *scene) rounded(e ending) ending {
	if s.countsOnReturn {
		e.Pending = 0
	} else if s.mixedSizes && s.lacksRoom {
		e.Pending = min(e.Pending, 1)
	}
	return e
}

func (s *scene) ending(before, after []corev1.Pod) ending {
	e := ending{Staying: map[string]int{}}
	for _, p := range after {
		isSamePod := func(old corev1.Pod) bool { return old.UID == p.UID }
		if p.Spec.NodeName == "" {
			e.Pending++
		} else if p.DeletionTimestamp == nil && slices.Contains(s.targets, p.Spec.NodeName) && slices.ContainsFunc(before, isSamePod) {
			e.Staying[p.Labels["app"]]++
		}
	}
	for _, app := range s.jobs {
		if !slices.ContainsFunc(after, func(p corev1.Pod) bool { return p.Labels["app"] == app }) {
			e.FailedJobs++
		}
	}
	return s.rounded(e)
}

func (s *scene) foretold(w *api.WhatIf, before []corev1.Pod) ending {
	e := ending{Staying: map[string]int{}}
	e.FailedJobs = w.Replacements[simulate.JobFails]
	s.countsOnReturn = strings.Contains(fmt.Sprint(w.Notes), "is counted on a drained node")
	for _, p := range slices.Concat(w.Pods, w.Preempted) {
		if p.Outcome == api.NotEvicted {
			app, _, _ := strings.Cut(p.Name, "-")
			e.Staying[app]++
		} else if p.Replacement == simulate.Nowhere {
			e.Pending++
			s.lacksRoom = s.lacksRoom || p.Verdict == blame.NoRoom
		}
	}
	for _, p := range before {
		deleted := slices.ContainsFunc(w.Finished, func(ref api.PodRef) bool { return ref.Name == p.Name })
		if p.Status.Phase == corev1.PodSucceeded && slices.Contains(s.targets, p.Spec.NodeName) && !deleted {
			e.Staying[p.Labels["app"]]++
		}
	}
	return s.rounded(e)
}

// await returns the pods once they have been at rest, unchanged, for as long as enough says.
func (s *scene) await(t *testing.T, enough func(pods []corev1.Pod, quiet time.Duration) bool) (pods []corev1.Pod) {
	last := ""
	since := time.Now()
	harness.Within(t, 2*harness.Patience, func() (err error) {
		pods, err = s.atRest(t)
		if now := describe(pods); err != nil || now != last {
			last = now
			since = time.Now()
		}
		if err == nil && !enough(pods, time.Since(since)) {
			time.Sleep(time.Second) // Many scenes wait at once, and asking is most of their cost.
			err = fmt.Errorf("the scene has not come to its end:\n%s", last)
		}
		return err
	})
	return pods
}

func describe(pods []corev1.Pod) string {
	return strings.Join(slice.Map(pods, func(p corev1.Pod) string {
		return fmt.Sprintf("%s %.4s on %q, ready: %t, deleted: %t", p.Name, p.UID, p.Spec.NodeName, ready(p), p.DeletionTimestamp != nil)
	}), "\n")
}
