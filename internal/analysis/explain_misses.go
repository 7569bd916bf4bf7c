package analysis

import (
	"cmp"
	"fmt"
	"path"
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
)

// NearMiss is a toleration that looks meant for a taint, and does not count for it.
type NearMiss struct {
	Kind       MissKind          `json:"kind"`
	Taint      Taint             `json:"taint"`
	Toleration corev1.Toleration `json:"toleration"`
	Message    string            `json:"message"`
}

func (o *Options) nearMisses(ts *tolerations, t *NodeTaint) (misses []NearMiss) {
	first := ts.first(&t.actual)
	for i := range ts.list {
		toleration := &ts.list[i]
		var kind MissKind
		var problem string
		switch {
		case first == nil:
			kind, problem = shortfall(toleration, t)
		case t.Effect == corev1.TaintEffectNoExecute && tolerates(toleration, &t.actual) && periodOf(toleration) != periodOf(first):
			kind = Shadowed
			problem = fmt.Sprintf("only the first match counts, and that is %s", o.describeToleration(*first))
		}
		if kind != "" {
			message := fmt.Sprintf("The toleration %s does not count for the taint %s: %s.", o.describeToleration(*toleration), t.Taint, problem)
			misses = append(misses, NearMiss{kind, t.Taint, *o.showToleration(toleration), message})
		}
	}
	return misses
}

// shortfall finds what keeps a toleration from matching, by putting right one part at a time.
func shortfall(toleration *corev1.Toleration, t *NodeTaint) (kind MissKind, problem string) {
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
	case tolerates(&onlyValue, &t.actual):
	case toleration.Operator == corev1.TolerationOpLt || toleration.Operator == corev1.TolerationOpGt:
		note(WrongValue, "the taint's value is not a number that passes %s", toleration.Operator)
	case strings.EqualFold(toleration.Value, t.actual.Value):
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
	switch {
	case path.Base(a) == b || path.Base(b) == a:
		return true
	case min(len(a), len(b)) < 5 || max(len(a), len(b)) > longestKey || a[:len(a)-1] == b[:len(b)-1]:
		return false
	}
	return levenshtein.ComputeDistance(a, b) <= 2
}

// showToleration returns a copy that is fit to be shown, or nil for nil.
func (o *Options) showToleration(t *corev1.Toleration) *corev1.Toleration {
	shown := t.DeepCopy()
	if shown != nil && o.RedactValues {
		shown.Value = ""
	}
	return shown
}

func (o *Options) describeToleration(t corev1.Toleration) string {
	if t.Value != "" {
		t.Value = o.showValue(t.Value)
	}
	return DescribeToleration(&t)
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
	return text + ":" + cmp.Or(string(t.Effect), "*") + periodOf(t)
}

func periodOf(t *corev1.Toleration) string {
	if t.TolerationSeconds == nil {
		return ""
	}
	return fmt.Sprintf(" for %ds", *t.TolerationSeconds)
}
