package text

import (
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

func poolSuitsNote(pool blame.PoolFit) string {
	switch {
	case pool.Limit != "":
		return fmt.Sprintf("The pool %s would suit it, but is at its limit: too little of its spec.limits.%s is left.", pool, pool.Limit)
	case pool.Growth != record.MayGrow:
		return fmt.Sprintf("The pool %s would suit it, but is %s.", pool, terms.PoolStates.Of(pool.Growth).Phrase())
	case pool.NeverLaunched != "":
		return fmt.Sprintf("The pool %s may add a node for it, if one of its instance types has %s. None of its nodes does.",
			pool, pool.NeverLaunched)
	}
	return fmt.Sprintf("The pool %s may add a node for it. Instance types and their stock are not known here.", pool)
}

// poolRefusalText is part of a sentence. It names no label's value, which may be one that is redacted.
func poolRefusalText(r record.Refusal) string {
	switch r.Code {
	case record.LabelConflict:
		if r.Name == "" {
			return "the pod's node affinity has no valid term"
		}
		return fmt.Sprintf("the pod or its volumes need another value of %s than the pool gives its nodes", r.Name)
	case record.LabelUndefined:
		return "the pool does not define the label " + r.Name
	case record.ResourceAbsent:
		return "its nodes have no " + r.Name
	case record.NodesTooSmall:
		return "its nodes have too little " + r.Name
	case record.NoDevices:
		return "its nodes are not known to publish devices"
	case record.OutsideSpread:
		return "its nodes would be in a domain that the pod's topology spread rules out"
	case record.LabelNotInTemplate:
		return fmt.Sprintf("while the pool has no node, cluster-autoscaler does not know its label %s. "+
			"Add that to the pool's annotation capacity.cluster-autoscaler.kubernetes.io/labels", r.Name)
	case record.TooFewValues:
		return fmt.Sprintf("the pool's minValues asks for %d values of %s, and the pod leaves fewer", r.MinValues, r.Name)
	case record.OnlyLastTerm:
		return fmt.Sprintf("the pod does not tolerate its PreferNoSchedule taint %s, so Karpenter tries only "+
			"the last term of the pod's node affinity, which the pool does not meet", r.Name)
	case record.RestrictedLabel:
		return fmt.Sprintf("Karpenter ignores the pod, because of what its node selector or affinity says about %s", r.Name)
	case record.DeviceClaimsIgnored:
		return "by default Karpenter ignores a pod with a resource claim"
	}
	return ""
}
