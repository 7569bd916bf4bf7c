package taint

import (
	"cmp"
	"fmt"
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

// NearlyTolerate reports whether a toleration looks meant for a taint that none matches.
func (ts *Tolerations) NearlyTolerate(t *Applied) bool {
	return slices.ContainsFunc(ts.List, func(toleration corev1.Toleration) bool {
		kind, _ := Shortfall(&toleration, t)
		return kind != ""
	})
}

// Shortfall finds what keeps a toleration from matching, by putting right one part at a time.
func Shortfall(toleration *corev1.Toleration, t *Applied) (kind MissKind, problem string) {
	var problems []string
	note := func(k MissKind, format string, args ...any) {
		kind, problems = cmp.Or(kind, k), append(problems, fmt.Sprintf(format, args...))
	}
	switch key := toleration.Key; {
	case t.Class == Condition && toleration.TolerationSeconds != nil:
		return "", "" // the API server's own defaults, which are meant to miss NoSchedule
	case key == "" || key == t.Key:
	case strings.EqualFold(key, t.Key):
		note(WrongCase, "the keys differ in case")
	case similarKeys(key, t.Key):
		note(WrongKey, "the key is not quite the same")
	default:
		return "", ""
	}

	onlyValue := corev1.Toleration{Key: t.Key, Operator: toleration.Operator, Value: toleration.Value}
	switch {
	case Tolerates(&onlyValue, &t.Actual):
	case toleration.Operator == corev1.TolerationOpLt || toleration.Operator == corev1.TolerationOpGt:
		note(WrongValue, "the taint's value is not a number that passes %s", toleration.Operator)
	case strings.EqualFold(toleration.Value, t.Actual.Value):
		note(WrongCase, "the values differ in case")
	case toleration.Value == "":
		note(WrongValue, "the taint has a value, and the toleration has neither one nor the operator Exists")
	default:
		note(WrongValue, "the values differ")
	}
	if toleration.Effect != "" && toleration.Effect != t.Effect {
		note(WrongEffect, "the effects differ")
	}
	return kind, strings.Join(problems, ", and ")
}

// similarKeys reports a slip of the hand, or a prefix left out. Keys that
// differ only in a last character, as pool-a and pool-b do, are told apart on purpose.
func similarKeys(a, b string) bool {
	const longestKey = 317
	shorter, longer := min(len(a), len(b)), max(len(a), len(b))
	switch {
	case path.Base(a) == b || path.Base(b) == a:
		return true
	case shorter < 5 || longer > min(shorter+2, longestKey) || a[:len(a)-1] == b[:len(b)-1]:
		return false
	}
	return levenshtein.ComputeDistance(a, b) <= 2
}

// DescribeToleration writes a toleration in the manner of a taint, with * for anything.
func DescribeToleration(t *corev1.Toleration) string {
	text := t.Key
	switch {
	case t.Key == "":
		text = "*"
	case t.Operator == corev1.TolerationOpExists:
		text += "=*"
	case t.Operator == corev1.TolerationOpLt:
		text += "<" + t.Value
	case t.Operator == corev1.TolerationOpGt:
		text += ">" + t.Value
	case t.Value != "":
		text += "=" + t.Value
	}
	return text + ":" + cmp.Or(string(t.Effect), "*") + DescribePeriod(t)
}

// DescribePeriod writes a toleration's seconds as the end of its description, if it has any.
func DescribePeriod(t *corev1.Toleration) string {
	if t.TolerationSeconds == nil {
		return ""
	}
	return fmt.Sprintf(" for %ds", *t.TolerationSeconds)
}
