package text

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/facts/simulate"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

func admissionPlugin(a manifest.Assumption) api.AdmissionPlugin {
	return api.AdmissionPlugin{Name: string(a.Plugin), On: a.On, Evidence: string(a.Evidence)}
}

// assumptionNotes tells of the plugins that were guessed at, and on which some workload's pods depend.
func assumptionNotes(r *simulate.CheckResult) (notes []string) {
	for _, a := range r.Assumptions {
		dependsOnIt := func(w *simulate.CheckedWorkload) bool { return slices.Contains(w.Admission.DependsOn, a.Plugin) }
		if a.Evidence == manifest.FromFlag || !slices.ContainsFunc(r.Workloads, dependsOnIt) {
			continue
		}
		assumed := "off"
		overrule := string(a.Plugin)
		if a.On {
			assumed = "on"
			overrule = "-" + overrule
		}
		notes = append(notes, fmt.Sprintf("%s, which %s, is taken to be %s: %s. If that is wrong, pass --admission=%s.",
			a.Plugin, pluginEffects[a.Plugin], assumed, evidenceText(a), overrule))
	}
	return notes
}

var pluginEffects = map[manifest.Plugin]string{
	manifest.ExtendedResourceToleration: "lets a pod tolerate the taint of a resource that it requests",
	manifest.PodTolerationRestriction:   "applies a namespace's default and allowed tolerations",
	manifest.PodNodeSelector:            "adds a namespace's node selector to its pods",
	manifest.ComparisonOperators:        "allows Gt and Lt in tolerations",
}

func evidenceText(a manifest.Assumption) string {
	switch a.Evidence {
	case manifest.FromPods:
		return "the tolerations of the installed pods show it"
	case manifest.FromProvider:
		return "the nodes' labels show that this is " + a.Provider
	case manifest.FromAnnotation:
		return "a namespace has its annotation"
	default:
		return "that is the default, and nothing in the cluster shows otherwise"
	}
}

// refusalText names keys and never their values, which may be redacted.
func refusalText(r *manifest.Refusal) string {
	holder := "the pod"
	if r.Container != "" {
		holder = "container " + r.Container
	}
	switch r.Reason {
	case manifest.NoPriorityClass:
		return fmt.Sprintf("there is no PriorityClass %q", r.Object)
	case manifest.NoRuntimeClass:
		return fmt.Sprintf("there is no RuntimeClass %q", r.Object)
	case manifest.RuntimeClassConflict:
		return fmt.Sprintf("its nodeSelector conflicts with that of RuntimeClass %q over %s", r.Object, r.Key)
	case manifest.NamespaceConflict:
		return fmt.Sprintf("its nodeSelector conflicts with that of namespace %s over %s", r.Object, r.Key)
	case manifest.BadAnnotation:
		return fmt.Sprintf("the annotation %s of namespace %s does not parse", r.Key, r.Object)
	case manifest.TolerationNotAllowed:
		return fmt.Sprintf("namespace %s does not allow their toleration of %s", r.Object, cmp.Or(r.Key, "every taint"))
	case manifest.ComparisonsOff:
		return fmt.Sprintf("the toleration of %s uses Gt or Lt, which need a feature gate", r.Key)
	case manifest.AboveDefaultLimit:
		return fmt.Sprintf("LimitRange %s gives %s a %s limit of %s, which is below its request. Set a limit of its own",
			r.Object, holder, r.Key, &r.Bound)
	case manifest.BelowMin:
		return fmt.Sprintf("LimitRange %s needs %s to have a %s request of at least %s", r.Object, holder, r.Key, &r.Bound)
	case manifest.AboveMax:
		return fmt.Sprintf("LimitRange %s needs %s to have a %s limit of at most %s", r.Object, holder, r.Key, &r.Bound)
	default:
		return fmt.Sprintf("LimitRange %s needs %s to have a %s limit of at most %s times its request", r.Object, holder, r.Key, &r.Bound)
	}
}
