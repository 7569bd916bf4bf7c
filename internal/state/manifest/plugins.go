package manifest

import (
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// A Plugin is a part of the API server that changes or refuses pods, and that may be on or off. The API does not say which.
type Plugin string

// The plugins, by Kubernetes' names.
const (
	ExtendedResourceToleration Plugin = "ExtendedResourceToleration"
	PodTolerationRestriction   Plugin = "PodTolerationRestriction"
	PodNodeSelector            Plugin = "PodNodeSelector"
	// ComparisonOperators is the feature gate of the operators Gt and Lt.
	ComparisonOperators      Plugin = "TaintTolerationComparisonOperators"
	LimitRanger              Plugin = "LimitRanger"
	DefaultTolerationSeconds Plugin = "DefaultTolerationSeconds"
)

// Plugins lists them all.
var Plugins = []Plugin{
	ExtendedResourceToleration, PodTolerationRestriction, PodNodeSelector, ComparisonOperators, LimitRanger, DefaultTolerationSeconds,
}

// An Assumption says whether a plugin is taken to be on, and why.
type Assumption struct {
	Plugin   Plugin
	On       bool
	Evidence Evidence
	// Provider is set if that is the evidence.
	Provider string
}

// Evidence is what an assumption about a plugin rests on.
type Evidence string

// The kinds of evidence, the strongest first.
const (
	FromFlag       Evidence = "flag"       // --admission says so.
	FromPods       Evidence = "pods"       // What the installed pods were given.
	FromProvider   Evidence = "provider"   // The nodes' labels show a provider whose plugins are known.
	FromAnnotation Evidence = "annotation" // A namespace has an annotation that only this plugin reads.
	FromDefault    Evidence = "default"    // Nothing shows, so it is as in Kubernetes' own defaults.
)

// A provider runs the API server with some plugins beyond the default ones.
type provider struct {
	name string
	// labelPrefix starts the key of a label that its nodes have.
	labelPrefix string
	plugins     []Plugin
}

var providers = []provider{
	{"OpenShift", "node.openshift.io/", []Plugin{PodTolerationRestriction, PodNodeSelector}},
	{"EKS", "eks.amazonaws.com/", []Plugin{ExtendedResourceToleration}},
	{"GKE", "cloud.google.com/gke-", []Plugin{ExtendedResourceToleration}},
	{"AKS", "kubernetes.azure.com/cluster", []Plugin{ExtendedResourceToleration, PodTolerationRestriction, PodNodeSelector}},
}

// annotationsOf has what each plugin reads of a namespace.
var annotationsOf = map[Plugin][]string{
	PodTolerationRestriction: {record.DefaultTolerationsAnnotation, record.AllowedTolerationsAnnotation},
	PodNodeSelector:          {record.NodeSelectorAnnotation, record.OpenShiftNodeSelectorAnnotation},
}

func (a *Admitter) infer(cluster *state.Snapshot) []Assumption {
	shown := a.shownByPods(cluster)
	provider, isManaged := providerOf(cluster)
	return slice.Map(Plugins, func(plugin Plugin) Assumption {
		if on, isSaid := a.Plugins[plugin]; isSaid {
			return Assumption{Plugin: plugin, On: on, Evidence: FromFlag}
		}
		if evidence, isShown := shown[plugin]; isShown {
			return Assumption{Plugin: plugin, On: evidence.on, Evidence: FromPods}
		}
		switch {
		case plugin == LimitRanger || plugin == DefaultTolerationSeconds:
			return Assumption{Plugin: plugin, On: true, Evidence: FromDefault}
		case isManaged && plugin != ComparisonOperators:
			return Assumption{
				Plugin:   plugin,
				On:       slices.Contains(provider.plugins, plugin),
				Evidence: FromProvider,
				Provider: provider.name,
			}
		case a.anyNamespaceHas(annotationsOf[plugin]):
			return Assumption{Plugin: plugin, On: true, Evidence: FromAnnotation}
		}
		return Assumption{Plugin: plugin, Evidence: FromDefault}
	})
}

func providerOf(cluster *state.Snapshot) (provider, bool) {
	for _, p := range providers {
		for _, n := range cluster.Nodes {
			for key := range n.Record.Labels.All() {
				if strings.HasPrefix(key, p.labelPrefix) {
					return p, true
				}
			}
		}
	}
	return provider{}, false
}

func (a *Admitter) anyNamespaceHas(keys []string) bool {
	for _, annotations := range a.annotations {
		if slices.ContainsFunc(keys, func(key string) bool { return annotations[key] != "" }) {
			return true
		}
	}
	return false
}
