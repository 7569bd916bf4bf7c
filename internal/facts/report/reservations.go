package report

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// Violation is a workload, or a bare pod, that tolerates a taint which is reserved for other namespaces.
type Violation struct {
	Key string
	// ReservedFor are the namespaces that may tolerate it.
	ReservedFor []string
	Toleration  corev1.Toleration
	Example     *record.Pod
}

// Reservations knows the taints that the configuration reserves for some namespaces.
type Reservations struct {
	reserved []reservation // by key
}

type reservation struct {
	key        string
	namespaces []string
	// taints are those with the key on nodes and pools. A cloud's node group at zero shows none.
	taints []corev1.Taint
}

// ReservationsOf returns those of a snapshot.
func ReservationsOf(s *state.Snapshot) *Reservations {
	rules := slice.Filter(s.Catalogue.Rules(), func(r taint.Rule) bool { return r.ReservedFor != nil })
	if len(rules) == 0 {
		return &Reservations{}
	}
	byKey := map[string]map[corev1.Taint]bool{}
	for _, rule := range rules {
		if rule.Key != "" {
			byKey[rule.Key] = map[corev1.Taint]bool{}
		}
	}
	add := func(taints []taint.Applied) {
		for _, t := range taints {
			if byKey[t.Key] == nil {
				byKey[t.Key] = map[corev1.Taint]bool{}
			}
			byKey[t.Key][t.Actual] = true
		}
	}
	for _, n := range s.Nodes {
		add(n.Taints)
	}
	for _, pool := range s.Pools {
		add(pool.Taints)
	}
	var rs Reservations
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if namespaces := s.Catalogue.ReservedFor(key); namespaces != nil {
			rs.reserved = append(rs.reserved, reservation{key: key, namespaces: namespaces, taints: slices.Collect(maps.Keys(byKey[key]))})
		}
	}
	return &rs
}

// ViolationsOf returns one for each reserved key that a pod tolerates and should not. DaemonSets' and static pods may tolerate any.
func (rs *Reservations) ViolationsOf(p *record.Pod) (found []Violation) {
	if p.PerNode() {
		return nil
	}
	for _, r := range rs.reserved {
		if slices.Contains(r.namespaces, p.Namespace()) {
			continue
		}
		violates := func(t corev1.Toleration) bool { return r.isToleratedBy(t) && !isFromAdmission(t, p) }
		if i := slices.IndexFunc(p.Tolerations.List, violates); i >= 0 {
			found = append(found, Violation{Key: r.key, ReservedFor: r.namespaces, Toleration: p.Tolerations.List[i], Example: p})
		}
	}
	return found
}

func (r *reservation) isToleratedBy(t corev1.Toleration) bool {
	if len(r.taints) == 0 {
		// Its value and its effect are unknown, but nodes are reserved with NoSchedule.
		return t.Key == r.key || t.Key == "" && (t.Effect == "" || t.Effect == corev1.TaintEffectNoSchedule)
	}
	return slices.ContainsFunc(r.taints, func(actual corev1.Taint) bool { return taint.Tolerates(&t, &actual) })
}

// isFromAdmission knows the tolerations of the plugins ExtendedResourceToleration and DefaultTolerationSeconds.
func isFromAdmission(t corev1.Toleration, p *record.Pod) bool {
	if t.Operator != corev1.TolerationOpExists {
		return false
	}
	if t.Effect == corev1.TaintEffectNoExecute {
		return t.TolerationSeconds != nil && (t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable)
	}
	isRequested := func(a record.Amount) bool { return a.Extended() && string(a.Name) == t.Key }
	return t.Effect == corev1.TaintEffectNoSchedule && slices.ContainsFunc(p.Requests.Amounts, isRequested)
}

func (b *builder) addViolations() {
	reservations := ReservationsOf(b.Snapshot)
	if len(reservations.reserved) == 0 {
		return
	}
	tally := violationTally{}
	for r := range b.allReplicas {
		for _, violation := range reservations.ViolationsOf(r.Pods[0]) {
			for _, p := range slice.Filter(r.Pods, (*record.Pod).Live) {
				tally.add(violation, p)
			}
		}
	}
	b.Violations = slices.SortedFunc(maps.Values(tally), func(x, y *Violation) int {
		return cmp.Or(x.Example.Compare(y.Example), cmp.Compare(x.Key, y.Key))
	})
}

// violationTally keeps, for each workload and key, the violation of the first pod by name.
type violationTally map[violationSubject]*Violation

type violationSubject struct {
	record.WorkloadOrPod
	key string
}

func (tally violationTally) add(t Violation, p *record.Pod) {
	subject := violationSubject{p.Workload.OrPod(p.Name), t.Key}
	if known := tally[subject]; known == nil || p.Name < known.Example.Name {
		t.Example = p
		tally[subject] = &t
	}
}
