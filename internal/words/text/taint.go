package text

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/device"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

// ExplainTaint explains the taints that match KEY[=VALUE][:EFFECT].
func ExplainTaint(v state.View, spec string, limit int) (*api.TaintExplanation, error) {
	query, err := ParseTaintQuery(spec)
	if err != nil {
		return nil, err
	}
	q, err := begin(v, limit)
	if err != nil {
		return nil, err
	}
	if q.RedactValues && query.Value != nil {
		return nil, BadInput("with --redact-values a taint is asked about without its value: write KEY or KEY:EFFECT")
	}
	x := q.explainer()
	facts := x.Taint(query)
	byKey := func(t explain.Tolerator) bool { return t.Toleration.Key != "" }
	if !facts.Exists() && !slices.ContainsFunc(facts.Tolerating, byKey) && facts.ReservedFor == nil {
		return nil, noSuchTaint(spec, query, x.TaintKeys())
	}

	e := &api.TaintExplanation{
		Taint:              spec,
		Key:                query.Key,
		Class:              facts.Class,
		RemovedBy:          facts.RemovedBy,
		ReservedFor:        orEmpty(facts.ReservedFor),
		Summary:            sentences(carriersText(facts), q.toleratorsText(facts)),
		FindingList:        q.presentFindings(facts.Findings),
		Nodes:              slice.Map(cut(q, "nodes", facts.Nodes), taintedNode),
		Pools:              slice.Map(cut(q, "pools", facts.Pools), taintedPool),
		DeviceTaints:       cut(q, "deviceTaints", deviceTaints(facts.Devices)),
		DeviceTaintRules:   slice.Map(cut(q, "deviceTaintRules", facts.Rules), deviceTaintRule),
		Tolerating:         slice.Map(cut(q, "toleratingWorkloads", facts.Tolerating), toleratingWorkload),
		Claims:             slice.Map(cut(q, "toleratingClaims", facts.Claims), toleratingClaim),
		Residents:          slice.Map(cut(q, "residents", facts.Residents), workloadPods),
		KeptOut:            slice.Map(cut(q, "keptOutPods", facts.KeptOut), summaryPending),
		ExcludedDaemonSets: slice.Map(cut(q, "excludedDaemonSets", facts.Excluded), summaryExclusion),
		NearMisses:         slice.Map(cut(q, "nearMisses", facts.NearMisses), workloadNearMiss),
		Notes:              slice.Map(facts.Notes, q.noteText),
	}
	e.Answer = q.head
	return e, nil
}

// ParseTaintQuery reads KEY[=VALUE][:EFFECT], or returns an InputError.
func ParseTaintQuery(spec string) (explain.TaintQuery, error) {
	rest, effect, hasEffect := strings.Cut(spec, ":")
	key, value, hasValue := strings.Cut(rest, "=")
	query := explain.TaintQuery{Key: key, Effect: corev1.TaintEffect(effect)}
	if hasValue {
		query.Value = &value
	}
	const deviceEffect = "None"
	switch {
	case key == "":
		return query, BadInput("name a taint as KEY[=VALUE][:EFFECT]")
	case hasEffect && !slices.Contains(taint.Effects, query.Effect) && effect != deviceEffect:
		return query, BadInput("unknown effect %q; it is NoSchedule, PreferNoSchedule, NoExecute or, on a device, None", effect)
	}
	return query, nil
}

func noSuchTaint(spec string, query explain.TaintQuery, keys []string) error {
	const format = "no node, pool or device has the taint %q, and no workload shown here tolerates it by its key"
	// A key is often asked for without its prefix.
	if i := slices.IndexFunc(keys, func(key string) bool { return path.Base(key) == query.Key }); i >= 0 {
		return &NotFoundError{Message: fmt.Sprintf(format, spec), Nearest: keys[i]}
	}
	return notFound(query.Key, keys, format, spec)
}

func carriersText(t *explain.Taint) string {
	nodes := map[string]bool{}
	for _, n := range t.Nodes {
		nodes[n.Node] = true
	}
	pools := map[*record.Pool]bool{}
	for _, p := range t.Pools {
		pools[p.Pool] = true
	}
	devices := map[*device.Device]bool{}
	for _, on := range t.Devices {
		for _, d := range on.Devices {
			devices[d] = true
		}
	}
	var carriers []string
	add := func(n int, noun string) {
		if n > 0 {
			carriers = append(carriers, Plural(n, noun))
		}
	}
	add(len(nodes), "node")
	add(len(pools), "pool")
	add(len(devices), "device")
	if len(carriers) == 0 {
		return "No node, pool or device has it at present."
	}
	return "It is on " + strings.Join(carriers, " and ") + "."
}

func (q *question) toleratorsText(t *explain.Taint) string {
	covered := q.covered()
	if t.Class == taint.Device {
		return fmt.Sprintf("It is tolerated by %s%s. For a device, a pod's own tolerations do not count.",
			Plural(len(t.Claims), "claim"), covered)
	}

	byKey := map[record.WorkloadOrPod]bool{}
	byWildcard := map[record.WorkloadOrPod]bool{}
	for _, tolerator := range t.Tolerating {
		s := tolerator.Workload.OrPod(tolerator.Example)
		if tolerator.Toleration.Key != "" {
			byKey[s] = true
		} else {
			byWildcard[s] = true
		}
	}
	maps.DeleteFunc(byWildcard, func(s record.WorkloadOrPod, _ bool) bool { return byKey[s] })

	text := fmt.Sprintf("%s%s %s it by its key", Plural(len(byKey), "workload"), covered, agree(len(byKey), "tolerates", "tolerate"))
	if len(byKey) == 0 {
		text = fmt.Sprintf("No workload%s tolerates it by its key", covered)
	}
	if len(byWildcard) > 0 {
		text += fmt.Sprintf(", and %d %s every key", len(byWildcard), agree(len(byWildcard), "tolerates", "tolerate"))
	}
	return text + "."
}

func taintedNode(n explain.TaintOnNode) api.TaintedNode {
	return api.TaintedNode{Node: n.Node, Place: api.Place(n.Place), AgedTaint: aged(n.Applied)}
}

func taintedPool(p explain.TaintOnPool) api.TaintedPool {
	return api.TaintedPool{Name: p.Pool.String(), Kind: p.Pool.Kind, Taint: p.Taint, Startup: p.Startup}
}

func workloadPods(s explain.SomePods) api.WorkloadPods {
	return api.WorkloadPods{WorkloadRef: workloadRef(s.Workload), ExamplePod: s.Example, Pods: s.Pods, PodsThere: s.PodsThere}
}

func toleratingWorkload(t explain.Tolerator) api.ToleratingWorkload {
	return api.ToleratingWorkload{WorkloadPods: workloadPods(t.SomePods), Toleration: t.Toleration, Unexpected: t.Unexpected}
}

func toleratingClaim(c explain.ClaimTolerator) api.ToleratingClaim {
	claim := api.ToleratingClaim{Namespace: c.Namespace, Name: c.Name, Kind: "ResourceClaim", Toleration: c.Toleration}
	if c.IsTemplate {
		claim.Kind = "ResourceClaimTemplate"
	}
	return claim
}

func workloadNearMiss(m explain.WorkloadNearMiss) api.WorkloadNearMiss {
	return api.WorkloadNearMiss{WorkloadPods: workloadPods(m.SomePods), NearMiss: nearMiss(m.NearMiss)}
}
