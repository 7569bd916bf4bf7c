package explain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// TaintQuery picks the taints with a key, and with a value and an effect if those are given.
type TaintQuery struct {
	Key    string
	Value  *string
	Effect corev1.TaintEffect
}

func (q TaintQuery) matches(t corev1.Taint) bool {
	return t.Key == q.Key && (q.Value == nil || t.Value == *q.Value) && (q.Effect == "" || t.Effect == q.Effect)
}

// Taint says where a taint is, who tolerates it, and whom it keeps out.
type Taint struct {
	// Class and RemovedBy are those of its key. ReservedFor has the namespaces that the configuration lets tolerate it, if any.
	Class       taint.Class
	RemovedBy   string
	ReservedFor []string

	Nodes   []TaintOnNode // the oldest first
	Pools   []TaintOnPool
	Devices []report.NodeDeviceTaint
	Rules   []*device.Rule

	// Tolerating has the unexpected first, and those that tolerate everything last.
	Tolerating []Tolerator
	Claims     []ClaimTolerator
	// Residents run on its nodes without tolerating it.
	Residents  []SomePods
	KeptOut    []report.PendingPod
	Excluded   []report.Exclusion
	NearMisses []WorkloadNearMiss
	Findings   []report.Finding
	Notes      []Note
}

// TaintOnNode is a node that has the taint.
type TaintOnNode struct {
	Node string
	Place
	*taint.Applied
}

// TaintOnPool is a pool that gives its nodes the taint: for good, or until they have started.
type TaintOnPool struct {
	Pool    *record.Pool
	Taint   taint.Taint
	Startup bool
}

// Exists reports whether a node, a pool, a device or a rule has it.
func (t *Taint) Exists() bool { return len(t.Nodes)+len(t.Pools)+len(t.Devices)+len(t.Rules) > 0 }

// Taint explains a taint. Nothing need have it: to know who would tolerate one is of use before it is added.
func (x *Explainer) Taint(q TaintQuery) *Taint {
	described := x.snapshot.Describe(corev1.Taint{Key: q.Key})
	e := &Taint{Class: described.Class, RemovedBy: described.RemovedBy, ReservedFor: x.snapshot.Catalogue.ReservedFor(q.Key)}
	targets := slices.Concat(x.addTaintedNodes(e, q), x.addTaintedPools(e, q))
	x.addTaintedDevices(e, q)
	if onlyOnDevices := len(targets) == 0 && e.Exists(); onlyOnDevices {
		e.Class = taint.Device
	} else {
		x.addTolerators(e, q, targets)
	}
	x.addClaimTolerators(e)
	x.addKeptOut(e, q)
	e.Findings = x.findings(func(f *report.Finding) bool { return f.Key == q.Key })

	applied := slice.Map(e.Nodes, func(n TaintOnNode) *taint.Applied { return n.Applied })
	e.Notes = slices.Concat(UndatedAmong(applied), registeredAmong(applied))
	if _, known := record.DaemonSets.In(x.snapshot.Objects); !known {
		e.Notes = append(e.Notes, DaemonSetsUnreadable{})
	}
	return e
}

// TaintKeys returns the key of every taint on a node, a pool or a device, in order.
func (x *Explainer) TaintKeys() []string {
	var keys []string
	for _, n := range x.snapshot.Nodes {
		for _, t := range n.Taints {
			keys = append(keys, t.Key)
		}
	}
	for _, pool := range x.snapshot.Pools {
		for _, t := range slices.Concat(pool.Pool.Taints, pool.StartupTaints) {
			keys = append(keys, t.Key)
		}
	}
	for _, d := range x.snapshot.Devices.Devices {
		for _, t := range d.Taints {
			keys = append(keys, t.Key)
		}
	}
	return slice.SortedSet(keys)
}

// addTaintedNodes returns the taints that it has found.
func (x *Explainer) addTaintedNodes(e *Taint, q TaintQuery) (found []*taint.Applied) {
	for _, n := range x.snapshot.Nodes {
		for i := range n.Taints {
			if t := &n.Taints[i]; q.matches(t.Actual) {
				e.Nodes = append(e.Nodes, TaintOnNode{n.Name, x.placeOf(n.Record), t})
				found = append(found, t)
			}
		}
	}
	slices.SortStableFunc(e.Nodes, func(a, b TaintOnNode) int { return a.Since.Compare(b.Since) })
	return found
}

// addTaintedPools returns the taints that it has found.
func (x *Explainer) addTaintedPools(e *Taint, q TaintQuery) (found []*taint.Applied) {
	add := func(pool *record.Pool, taints []taint.Applied, startup bool) {
		for i := range taints {
			if t := &taints[i]; q.matches(t.Actual) {
				e.Pools = append(e.Pools, TaintOnPool{pool, t.Taint, startup})
				found = append(found, t)
			}
		}
	}
	for _, pool := range x.snapshot.Pools {
		add(pool.Pool, pool.Taints, false)
		add(pool.Pool, slice.Map(pool.StartupTaints, x.snapshot.Describe), true)
	}
	return found
}

func (x *Explainer) addTaintedDevices(e *Taint, q TaintQuery) {
	e.Devices = slice.Filter(x.report().Devices.ByNode, func(t report.NodeDeviceTaint) bool { return q.matches(t.Actual) })
	e.Rules = slice.Filter(x.snapshot.Devices.Rules, func(r *device.Rule) bool { return q.matches(r.Taint.Actual) })
}

func (x *Explainer) addKeptOut(e *Taint, q TaintQuery) {
	r := x.report()
	blames := func(b *blame.Blame) bool {
		for shown := range b.All.All() {
			if q.matches(r.Taints[shown].Actual) {
				return true
			}
		}
		// Those of pools and devices are only here.
		return slices.ContainsFunc(b.Taints, func(t blame.Blamed) bool { return q.matches(t.Actual) })
	}
	blamed := map[*blame.Blame]bool{}
	for _, p := range r.Pending {
		if _, known := blamed[p.Blame]; !known {
			blamed[p.Blame] = blames(p.Blame)
		}
		if blamed[p.Blame] {
			e.KeptOut = append(e.KeptOut, p)
		}
	}

	e.Excluded = slice.Filter(r.Exclusions, func(exclusion report.Exclusion) bool {
		t := corev1.Taint{Key: exclusion.Key, Value: exclusion.Value, Effect: exclusion.Effect}
		if valueNotShown := t.Value == "" && q.Value != nil && e.Exists(); valueNotShown {
			t.Value = *q.Value
		}
		return q.matches(t)
	})
}

// addClaimTolerators is for a taint on devices, which a claim tolerates and not its pod.
func (x *Explainer) addClaimTolerators(e *Taint) {
	taints := slices.Concat(
		slice.Map(e.Devices, func(t report.NodeDeviceTaint) *device.Taint { return t.Taint }),
		slice.Map(e.Rules, func(r *device.Rule) *device.Taint { return r.Taint }),
	)
	if len(taints) == 0 {
		return
	}
	add := func(key record.Key, claim *record.DeviceClaim, isTemplate bool) {
		for _, request := range slices.Concat(claim.Requests...) {
			for _, toleration := range request.Tolerations.List {
				if slices.ContainsFunc(taints, func(t *device.Taint) bool { return t.ToleratedBy(toleration) }) {
					e.Claims = append(e.Claims, ClaimTolerator{key, isTemplate, x.shownToleration(toleration)})
					return
				}
			}
		}
	}
	for _, template := range state.ReportedObjects(x.snapshot, record.ResourceClaimTemplates) {
		add(template.Key, template.DeviceClaim, true)
	}
	for _, claim := range state.ReportedObjects(x.snapshot, record.ResourceClaims) {
		add(claim.Key, claim.DeviceClaim, false)
	}
}
