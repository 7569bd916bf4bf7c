package taint

import (
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	corev1 "k8s.io/api/core/v1"
)

// MissKind says how a toleration falls short of a taint.
type MissKind string

// The kinds of near misses.
const (
	WrongKey    MissKind = "key"
	WrongValue  MissKind = "value"
	WrongCase   MissKind = "case"
	WrongEffect MissKind = "effect"
	// Shadowed: it matches, but so does an earlier one with another period.
	Shadowed MissKind = "shadowed"
	// EmptyEffect: it lets a claim be allocated a device, and does not stop the eviction.
	EmptyEffect MissKind = "empty_effect"
	// OnPod: it is the pod's, and only a claim's count for a device.
	OnPod MissKind = "on_pod"
)

// Mismatch is one part of a toleration that keeps it from matching a taint.
type Mismatch uint8

// The mismatches.
const (
	KeyCaseDiffers Mismatch = iota + 1
	// KeyMistyped is a key that is a letter or two off, or lacks its prefix.
	KeyMistyped
	ValueCaseDiffers
	// ValueMissing is a toleration with neither a value nor the operator Exists, for a taint that has a value.
	ValueMissing
	// ValueOutOfRange is a taint's value that is not a number that passes the toleration's Lt or Gt.
	ValueOutOfRange
	ValueDiffers
	EffectDiffers
)

// Kind returns the kind of a near miss whose first mismatch this is.
func (m Mismatch) Kind() MissKind {
	switch m {
	case KeyCaseDiffers, ValueCaseDiffers:
		return WrongCase
	case KeyMistyped:
		return WrongKey
	case EffectDiffers:
		return WrongEffect
	}
	return WrongValue
}

// NearlyTolerate reports whether a toleration looks meant for a taint that none matches.
func (ts *Tolerations) NearlyTolerate(t *Applied) bool {
	return slices.ContainsFunc(ts.List, func(toleration corev1.Toleration) bool {
		return len(Mismatches(&toleration, t)) > 0
	})
}

// Mismatches lists what keeps a toleration from matching a taint: its key, then its value, then its effect.
// It is empty for a toleration that matches, and for one that is not meant for the taint.
func Mismatches(toleration *corev1.Toleration, t *Applied) (found []Mismatch) {
	if t.Class == Condition && toleration.TolerationSeconds != nil {
		return nil // the API server's own defaults, which are meant to miss NoSchedule
	}
	switch key := toleration.Key; {
	case key == "" || key == t.Key:
	case strings.EqualFold(key, t.Key):
		found = append(found, KeyCaseDiffers)
	case similarKeys(key, t.Key):
		found = append(found, KeyMistyped)
	default:
		return nil
	}

	onlyValue := corev1.Toleration{Key: t.Key, Operator: toleration.Operator, Value: toleration.Value}
	switch {
	case Tolerates(&onlyValue, &t.Actual):
	case toleration.Operator == corev1.TolerationOpLt || toleration.Operator == corev1.TolerationOpGt:
		found = append(found, ValueOutOfRange)
	case strings.EqualFold(toleration.Value, t.Actual.Value):
		found = append(found, ValueCaseDiffers)
	case toleration.Value == "":
		found = append(found, ValueMissing)
	default:
		found = append(found, ValueDiffers)
	}

	if toleration.Effect != "" && toleration.Effect != t.Effect {
		found = append(found, EffectDiffers)
	}
	return found
}

// similarKeys reports a typo, or a prefix left out.
func similarKeys(a, b string) bool {
	const (
		maxTypos = 2
		// Below this length, two typos turn any key into another.
		shortestKey = 5
		// The API's limit, which bounds the quadratic comparison.
		longestKey = 317
	)
	if path.Base(a) == b || path.Base(b) == a {
		return true
	}
	shorter := min(len(a), len(b))
	longer := max(len(a), len(b))
	if shorter < shortestKey || longer > longestKey || longer-shorter > maxTypos {
		return false
	}
	// Keys such as pool-a and pool-b are told apart on purpose.
	differOnlyAtEnd := a[:len(a)-1] == b[:len(b)-1]
	return !differOnlyAtEnd && levenshtein.ComputeDistance(a, b) <= maxTypos
}
