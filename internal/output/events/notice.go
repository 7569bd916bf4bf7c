package events

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// The reasons of the Events.
const (
	reasonBlocked  = "TaintBlocked"
	reasonEviction = "TaintEvictionScheduled"
)

const component = "taint-exporter"

// subject is what one Event is about: a pod and a cause.
type subject struct {
	pod    record.Key
	uid    record.UID
	reason string
	// cause lists the taints' keys and effects.
	cause string
}

// notice is an Event that a pod should have.
type notice struct {
	subject
	record *record.Pod
	// taints have no values, and are in order.
	taints []taint.Taint
	since  time.Time
	// deadline is zero for a blocked pod.
	deadline time.Time
}

func newNotice(p *record.Pod, reason string, taints []taint.Taint, since time.Time) notice {
	slices.SortFunc(taints, taint.Taint.Compare)
	taints = slices.CompactFunc(taints, func(a, b taint.Taint) bool { return a.Compare(b) == 0 })
	return notice{
		subject: subject{
			pod:    p.ID(),
			uid:    p.UID(),
			reason: reason,
			cause:  strings.Join(slice.Map(taints, taint.Taint.String), ","),
		},
		record: p,
		taints: taints,
		since:  since,
	}
}

func countdownNotice(c report.Countdown) notice {
	evicting := taint.Taint{Key: c.Key, Effect: corev1.TaintEffectNoExecute}
	n := newNotice(c.Pod, reasonEviction, []taint.Taint{evicting}, c.Start)
	n.deadline = c.Deadline().Truncate(time.Second)
	return n
}

func blockedNotice(p report.PendingPod) notice {
	var taints []taint.Taint
	var since time.Time
	for i := range p.Taints {
		if blamed := &p.Taints[i]; p.Urgent(blamed) {
			taints = append(taints, taint.Taint{Key: blamed.Key, Effect: blamed.Effect})
			since = order.Earlier(since, p.BlockedSince(blamed))
		}
	}
	return newNotice(p.Pod, reasonBlocked, taints, since)
}

// isBlocked leaves out a pod that only waits for room beside nodes that are reserved for others.
func isBlocked(p report.PendingPod) bool {
	for i := range p.Taints {
		if p.Verdict.BlamesTaints() && p.Urgent(&p.Taints[i]) {
			return true
		}
	}
	return false
}

// choose returns the Events that pods should have, the most urgent first: the soonest evictions, and then the longest waits.
func choose(r *report.Report) (wanted []notice, left leftOut) {
	perWorkload := map[record.Workload]int{}
	admit := func(p *record.Pod) bool {
		switch {
		case p.Workload.Name != "" && perWorkload[p.Workload] == podsPerWorkload:
			left.overWorkload++
			return false
		case len(wanted) == maxEvents:
			left.overRate++
			return false
		}
		perWorkload[p.Workload]++
		return true
	}
	for _, c := range r.Countdowns {
		if admit(c.Pod) {
			wanted = append(wanted, countdownNotice(c))
		}
	}
	for _, p := range r.Pending {
		if isBlocked(p) && admit(p.Pod) {
			wanted = append(wanted, blockedNotice(p))
		}
	}
	return wanted, left
}

func (n notice) event(uid types.UID, message string, now time.Time) *corev1.Event {
	return &corev1.Event{
		TypeMeta:            metav1.TypeMeta{APIVersion: "v1", Kind: "Event"},
		ObjectMeta:          metav1.ObjectMeta{Namespace: n.pod.Namespace, Name: n.eventName(uid)},
		InvolvedObject:      corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: n.pod.Namespace, Name: n.pod.Name, UID: uid},
		Type:                corev1.EventTypeWarning,
		Reason:              n.reason,
		Message:             message,
		Source:              corev1.EventSource{Component: component},
		ReportingController: component,
		FirstTimestamp:      metav1.NewTime(order.Earlier(n.since, now)),
		LastTimestamp:       metav1.NewTime(now),
		Count:               1,
	}
}

// eventName is the pod's name and a digest of the cause, within the length that a name may have.
func (n notice) eventName(uid types.UID) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %s %s", uid, n.reason, n.cause))
	suffix := fmt.Sprintf(".%x", digest[:8])
	prefix := n.pod.Name[:min(len(n.pod.Name), validation.DNS1123SubdomainMaxLength-len(suffix))]
	return strings.TrimRight(prefix, ".-") + suffix
}
