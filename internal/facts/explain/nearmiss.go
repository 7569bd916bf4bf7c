package explain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

// NearMiss is a toleration that looks meant for a taint, and does not count for it.
type NearMiss struct {
	Taint      taint.Taint
	Toleration corev1.Toleration
	Kind       taint.MissKind
	// Mismatches is empty for a toleration that matches, and does not count all the same.
	Mismatches []taint.Mismatch
	// Earlier is the toleration that counts instead of a shadowed one.
	Earlier corev1.Toleration
}

// nearMisses looks among a pod's tolerations for those that were meant for a taint of a node or a pool.
func (x *Explainer) nearMisses(tolerations []corev1.Toleration, t *taint.Applied) (misses []NearMiss) {
	first := (&taint.Tolerations{List: tolerations}).First(&t.Actual)
	if first == nil && marksDead(t) {
		return nil // to point one out would be advice to tolerate a dead node
	}
	for _, toleration := range tolerations {
		switch {
		case first == nil:
			misses = append(misses, x.mismatch(toleration, t)...)
		case t.Evicts() && taint.Tolerates(&toleration, &t.Actual) && !samePeriod(toleration, *first):
			miss := x.nearMiss(taint.Shadowed, toleration, t)
			miss.Earlier = x.shownToleration(*first)
			misses = append(misses, miss)
		}
	}
	return misses
}

func (x *Explainer) nearMiss(kind taint.MissKind, toleration corev1.Toleration, t *taint.Applied) NearMiss {
	return NearMiss{Kind: kind, Taint: t.Taint, Toleration: x.shownToleration(toleration)}
}

// mismatch returns one near miss if the toleration nearly matches the taint, and otherwise none.
func (x *Explainer) mismatch(toleration corev1.Toleration, t *taint.Applied) []NearMiss {
	mismatches := taint.Mismatches(&toleration, t)
	if len(mismatches) == 0 {
		return nil
	}
	miss := x.nearMiss(mismatches[0].Kind(), toleration, t)
	miss.Mismatches = mismatches
	return []NearMiss{miss}
}

// deviceNearMisses is for a device's taint that the tolerations of a claim's request do not protect the pod from.
func (x *Explainer) deviceNearMisses(ofPod, ofRequest []corev1.Toleration, t *device.Taint) (misses []NearMiss) {
	for _, toleration := range ofRequest {
		if t.Evicts() && toleration.Effect == "" && t.ToleratedBy(toleration) {
			misses = append(misses, x.nearMiss(taint.EmptyEffect, toleration, &t.Applied))
		} else {
			misses = append(misses, x.mismatch(toleration, &t.Applied)...)
		}
	}
	for _, toleration := range ofPod {
		if toleration.Key == t.Key {
			misses = append(misses, x.nearMiss(taint.OnPod, toleration, &t.Applied))
		}
	}
	return misses
}

func samePeriod(a, b corev1.Toleration) bool {
	return ptr.Equal(a.TolerationSeconds, b.TolerationSeconds)
}

// addNearMisses leaves out those that the pod has already.
func (e *Pod) addNearMisses(misses []NearMiss) {
	for _, miss := range misses {
		if !slices.ContainsFunc(e.NearMisses, miss.equal) {
			e.NearMisses = append(e.NearMisses, miss)
		}
	}
}

func (m NearMiss) equal(other NearMiss) bool {
	return m.Taint == other.Taint && m.Kind == other.Kind &&
		m.Toleration.MatchToleration(&other.Toleration) && samePeriod(m.Toleration, other.Toleration)
}
