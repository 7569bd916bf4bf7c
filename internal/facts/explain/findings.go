package explain

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Each explanation starts with the report's own findings about its subject, so that it agrees with the alert that led to it.

// restated are the findings that say no more than the verdict on a pod.
var restated = []report.Kind{
	report.CountingDown, report.EvictionOverdue, report.PodsBlocked, report.PodsPartlyBlocked, report.PodsStranded, report.PodsRejected,
}

// outages are the findings about a workload that bear on each node that it has a pod on.
var outages = []report.Kind{report.WorkloadDown, report.QuorumLost, report.LosingAllReplicas}

// FindingsOfPod returns those about the pod, its workload or its node's zone, the most urgent first.
func (x *Explainer) FindingsOfPod(p *record.Pod) []report.Finding {
	zone := report.ZoneOf(x.snapshot, x.nodeOf(p))
	return x.findings(func(f *report.Finding) bool {
		isOwn := f.Workload == p.Workload && (p.Workload.Name != "" || f.Pod == p.Name)
		return isOwn || isZoneDown(f, zone)
	})
}

func (x *Explainer) findingsOfWorkload(w record.Workload) []report.Finding {
	return x.findings(func(f *report.Finding) bool { return f.Workload == w })
}

func (x *Explainer) findingsOfNode(n *state.Node) []report.Finding {
	zone := report.ZoneOf(x.snapshot, n)
	hasPodHere := map[record.Workload]bool{}
	for _, p := range n.Pods {
		hasPodHere[p.Workload] = true
	}
	found := x.findings(func(f *report.Finding) bool {
		return f.Node == n.Name || isZoneDown(f, zone) || hasPodHere[f.Workload] && slices.Contains(outages, f.Kind)
	})
	for i := range found {
		found[i].Holder = nil // the node's Drain has every holder
	}
	return found
}

func isZoneDown(f *report.Finding, zone string) bool {
	return f.Kind == report.ZoneDown && f.Zone == zone
}

func (x *Explainer) findings(concerns func(*report.Finding) bool) (found []report.Finding) {
	all := x.report().Findings
	for i := range all {
		if f := &all[i]; concerns(f) && !slices.Contains(restated, f.Kind) {
			found = append(found, *f)
		}
	}
	return found
}
