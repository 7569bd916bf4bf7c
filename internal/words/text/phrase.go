package text

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Plural counts something whose plural ends in s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// agree picks the wording that goes with a number of things.
func agree(n int, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

// names lists the first few.
func names(all []string) string { return ListOf(explain.FirstFew(all), len(all)) }

// ListOf joins the names that stand for total things, and counts the rest.
func ListOf(shown []string, total int) string {
	list := strings.Join(shown, ", ")
	if more := total - len(shown); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}

func taintNames(taints []taint.Taint) string { return names(slice.Map(taints, taint.Taint.String)) }

// theTaints is "the taint a:NoSchedule", or "the taints a:NoSchedule, b:NoExecute".
func theTaints(taints []taint.Taint) string {
	return agree(len(taints), "the taint ", "the taints ") + taintNames(taints)
}

func keyNames(keys []record.Key) string { return names(slice.Map(keys, record.Key.String)) }

func nodeName(n *state.Node) string { return n.Name }

func podPath(p *record.Pod) string { return p.Namespace() + "/" + p.Name }

// clock is a time as a sentence gives it.
func clock(t time.Time) string { return stamp(t).Format(time.RFC3339) }

// inSeconds is a period as tolerationSeconds gives it.
func inSeconds(d time.Duration) string { return fmt.Sprintf("%ds", int64(d.Seconds())) }

func afterPeriod(d time.Duration) string {
	if d <= 0 {
		return "at once"
	}
	return "after " + inSeconds(d)
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.Join(slice.Filter(all, func(s string) bool { return s != "" }), " ")
}

// capital starts a sentence with a phrase of ours.
func capital(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] }

// kubectl returns a line that is safe to paste. Each name from the cluster must have passed through quote.Name.
func kubectl(words ...string) string { return "kubectl " + quote.Command(words...) }

func inNamespace(namespace string, words ...string) string {
	return kubectl(slices.Concat(words, []string{"--namespace", quote.Name(namespace)})...)
}

// onPod returns the line for a verb that acts on a pod.
func onPod(verb string, p *record.Pod, more ...string) string {
	return inNamespace(p.Namespace(), slices.Concat([]string{verb, "pod", quote.Name(p.Name)}, more)...)
}
