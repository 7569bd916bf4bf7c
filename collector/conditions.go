package collector

import (
	"cmp"
	"maps"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

// DownZoneLabel names the zone that a finding is about. It is not called zone, since that may be a
// routing label, or a target's label that tells clusters apart.
const DownZoneLabel = "down_zone"

// aboutLabels spell out a report.About, in the order of appendAbout.
var aboutLabels = []string{
	"namespace", "workload", "workload_type", "daemonset", "node", DownZoneLabel, "key", "value", "effect", "class",
}

// FindingIdentity returns the labels that tell one series of taint_finding_value from another.
func FindingIdentity() []string { return slices.Concat([]string{"source", "kind"}, aboutLabels) }

// CauseLabels returns the labels that taint_finding_cause has beyond those.
func CauseLabels() []string { return []string{"because", "description"} }

// RoutingLabels returns the names of the options' routing labels, in order.
func RoutingLabels(o *state.Options) []string {
	var names []string
	for _, keys := range []map[string][]string{o.NodeLabels, o.NamespaceLabels, o.WorkloadLabels} {
		names = slices.AppendSeq(names, maps.Keys(keys))
	}
	return slice.SortedSet(names)
}

// RenamedRoutingLabels has other names for the routing labels whose own mean something else on a finding's series.
// The alert rules give them their own names back.
var RenamedRoutingLabels = map[string]string{"kind": "routing_kind", "description": "routing_description"}

// RoutingOnSeries returns the labels that taint_finding_value has beyond its identity.
func RoutingOnSeries(routing []string) []string {
	return slice.Map(routing, func(name string) string { return cmp.Or(RenamedRoutingLabels[name], name) })
}

func findingValueLabels(o *state.Options) []string {
	return slices.Concat(FindingIdentity(), RoutingOnSeries(RoutingLabels(o)))
}

// AlertLabels returns the labels that a condition's alert takes from its series. Many are empty.
func AlertLabels(c *report.Condition, o *state.Options) map[string]string {
	labels := map[string]string{}
	for i, value := range appendAbout(nil, &c.About) {
		labels[aboutLabels[i]] = value
	}
	for _, name := range RoutingLabels(o) {
		labels[name] = c.RoutingLabel(o, name)
	}
	if c.Kind == report.ZoneDown {
		labels["zone"] = c.About.Zone
	}
	delete(labels, DownZoneLabel)
	return labels
}

func appendAbout(values []string, about *report.About) []string {
	return append(values,
		about.Workload.Namespace, about.Workload.Name, about.Workload.Type, about.DaemonSet, about.Node, about.Zone,
		about.Taint.Key, about.Taint.Value, string(about.Taint.Effect), string(about.Taint.Class))
}

// appendIdentity leaves the source empty for a live cluster, whose alerts have no such label.
func (s *scrape) appendIdentity(values []string, c *report.Condition) []string {
	source := string(s.Source)
	if s.Source == state.SourceCluster {
		source = ""
	}
	return appendAbout(append(values, source, string(c.Kind)), &c.About)
}

// conditionFamilies are all that the alerts about the cluster read. They are withdrawn as soon as contact
// is lost, since deadlines that pass in a frozen cache would invent incidents.
var conditionFamilies = []family{{
	Metric: Metric{
		"taint_finding_value",
		"A finding as its alert sees it: the Unix time of its deadline or its beginning. " +
			"For cluster_mostly_closed it is a share, and for daemonset_excluded a number of nodes. Routing labels follow the others.",
		findingValueLabels(&state.Options{NodeLabels: state.DefaultNodeLabels()}),
	},
	present:    "for each alert that is due or could become so, while synced",
	labelsFor:  findingValueLabels,
	fromScrape: whileSynced(findingValues),
}, {
	Metric: Metric{
		"taint_finding_cause", "The pods or nodes that a finding affects, with the description of its alert.",
		slices.Concat(FindingIdentity(), CauseLabels()),
	},
	present:    "with `taint_finding_value`",
	fromScrape: whileSynced(findingCauses),
}, {
	Metric: Metric{
		"taint_finding_unknown",
		"Always 1. Such findings may be due although they are not shown to be, so their alerts do not resolve.",
		[]string{"source", "kind", "namespace", "workload", "node"},
	},
	present:    "on a live cluster, for what cannot be read or happened before the exporter started",
	fromScrape: whileSynced(unknownFindings),
}}

func whileSynced(fill func(*series, *scrape)) func(*series, *scrape) {
	return func(s *series, of *scrape) {
		if of.Synced && of.report != nil {
			fill(s, of)
		}
	}
}

func findingValues(s *series, of *scrape) {
	options := of.report.Snapshot.Options
	routing := RoutingLabels(options)
	var values []string
	for i := range of.report.Conditions {
		c := &of.report.Conditions[i]
		values = of.appendIdentity(values[:0], c)
		for _, name := range routing {
			values = append(values, c.RoutingLabel(options, name))
		}
		if c.Kind.Timing() == report.Untimed {
			s.add(c.Size, values...)
		} else {
			s.timestamp(c.At, values...)
		}
	}
}

func findingCauses(s *series, of *scrape) {
	var values []string
	for i := range of.report.Conditions {
		c := &of.report.Conditions[i]
		values = append(of.appendIdentity(values[:0], c), because(c), text.Alert(c))
		s.count(c.Affected, values...)
	}
}

// because is why a workload stays down, or what holds a drain.
func because(c *report.Condition) string {
	if c.Holder != nil {
		return string(c.Holder.Kind)
	}
	return string(c.Because)
}

func unknownFindings(s *series, of *scrape) {
	if of.Source != state.SourceCluster {
		return
	}
	for _, d := range of.report.Doubts {
		s.add(1, "", string(d.Kind), d.Namespace, d.Workload, d.Node)
	}
}
