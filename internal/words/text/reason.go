package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/terms"
)

// plainReasons has the reasons that name nothing.
var plainReasons = map[schedule.ReasonCode]string{
	schedule.SelectorMismatch:             "does not match its selector or affinity",
	schedule.NodeTooSmall:                 "is too small",
	schedule.NodeFull:                     "is full",
	schedule.TooFewVolumes:                "there are too few free volumes for its claims",
	schedule.VolumeLimitReached:           "no more volumes can be attached",
	schedule.NoSuchDevices:                "there are no such devices as it asks for",
	schedule.DevicesInUse:                 "the devices that would do are in use",
	schedule.AntiAffinityOfOtherNamespace: "the anti-affinity of a pod in another namespace keeps it away",
}

// namedReasons has those that take the reason's Name.
var namedReasons = map[schedule.ReasonCode]string{
	schedule.FeatureMissing:          "it needs a kubelet that declares the feature %s",
	schedule.DriverMissing:           "it needs a node on which the CSI driver %s is registered",
	schedule.ClaimMissing:            "its claim %s does not exist",
	schedule.ClaimDeleted:            "its claim %s is being deleted",
	schedule.ClaimLost:               "its claim %s has lost its volume",
	schedule.ClaimOfAnotherPod:       "its claim %s was made for another pod",
	schedule.ClaimVolumeMissing:      "its claim %s is bound to a volume that does not exist",
	schedule.ClaimClassMissing:       "its claim %s is not bound, and its storage class does not exist",
	schedule.ClaimNotBound:           "its claim %s is not bound, and does not wait for a pod",
	schedule.ClaimFindsNoVolume:      "its claim %s finds no volume, and none can be made",
	schedule.ClaimBindsElsewhere:     "its claim %s can only get a volume elsewhere",
	schedule.DeviceClaimMissing:      "its device claim %s does not exist",
	schedule.DeviceClaimDeleted:      "its device claim %s is being deleted",
	schedule.DeviceClaimOfAnotherPod: "its device claim %s was made for another pod",
	schedule.DeviceTemplateMissing:   "its device claim template %s does not exist",
	schedule.DeviceClassMissing:      "its device class %s does not exist",
	schedule.AffinityLabelMissing:    "its pod affinity needs the label %s",
	schedule.AffinityFindsNoPod:      "its pod affinity finds no pod in the same %s",
	schedule.OwnAntiAffinity:         "its anti-affinity avoids a pod in the same %s",
	schedule.SpreadLabelMissing:      "its topology spread needs the label %s",
}

// reasonText says why a filter rules a node out, as part of a sentence in which "it" is the pod.
func reasonText(r schedule.Reason) string {
	switch r.Code {
	case schedule.ClaimInUse:
		return fmt.Sprintf("its ReadWriteOncePod claim %s is in use by %s", r.Name, r.Pod)
	case schedule.ClaimVolumeElsewhere:
		if zones := r.Zones(); len(zones) > 0 {
			return fmt.Sprintf("the volume of its claim %s is in zone %s", r.Name, strings.Join(zones, " or "))
		}
		return fmt.Sprintf("the volume of its claim %s is elsewhere", r.Name)
	case schedule.DeviceSelectorFails:
		return selectorError(r.Doubt)
	case schedule.HostPortTaken:
		return fmt.Sprintf("host port %d/%s is taken", r.Port.Port, r.Port.Protocol)
	case schedule.AntiAffinityOfWorkload:
		if r.Workload.Name == "" {
			return "the anti-affinity of a pod with no controller keeps it away"
		}
		return fmt.Sprintf("the anti-affinity of the %s %s keeps it away", r.Workload.Type, r.Workload.Name)
	case schedule.SpreadSkewed:
		limits := fmt.Sprintf("maxSkew %d", r.MaxSkew)
		if r.MinDomains > 1 {
			limits += fmt.Sprintf(", minDomains %d", r.MinDomains)
		}
		return fmt.Sprintf("its topology spread over %s would be too uneven (%s)", r.Name, limits)
	}
	if format, named := namedReasons[r.Code]; named {
		return fmt.Sprintf(format, r.Name)
	}
	return plainReasons[r.Code]
}

func reasonsText(reasons []schedule.Reason) string {
	return strings.Join(slices.Compact(slice.Map(reasons, reasonText)), "; ")
}

// groupText says what rules out each node of a group.
func groupText(g explain.NodeGroup) string {
	switch g.Obstacle {
	case schedule.NoObstacle:
		return "nothing: it is open, and has room"
	case schedule.Tainted:
		text := "has " + theTaints(g.Taints)
		if len(g.Lacks) > 0 {
			text += ", and no room"
		}
		if g.Parked {
			text += " (parked)"
		}
		return text
	case schedule.TooSmall:
		return "has " + lacksText(g, "")
	case schedule.Full:
		return "has " + lacksText(g, " left")
	}
	return reasonText(g.Reason)
}

func lacksText(g explain.NodeGroup, left string) string {
	parts := slice.Map(g.Lacks, func(a record.Amount) string {
		switch {
		case a.Name == corev1.ResourcePods:
			return "no place for another pod"
		case slices.Contains(g.Absent, a.Name):
			return "no " + string(a.Name)
		}
		return "too little " + string(a.Name) + left
	})
	return cmp.Or(strings.Join(parts, " and "), "no room")
}

// unknownText is a sentence on a demand that could not be checked.
func (q *question) unknownText(u schedule.Unknown) string {
	demand := terms.Demands.Of(u.Demand).Phrase()
	if u.Resource == "" {
		return fmt.Sprintf("Not checked: %s.", demand)
	}
	return fmt.Sprintf("Not checked: %s, because %s.", demand, q.unreadableText(u))
}

// unreadableText names the kind or the pool that cannot be read, as part of a sentence.
func (q *question) unreadableText(u schedule.Unknown) string {
	switch pool := u.Pool; {
	case pool != nil && pool.Unreadable != nil:
		return fmt.Sprintf("the %s %s has a bad value in %s", pool.Kind, pool, pool.Unreadable.Path)
	case q.head.Source == state.SourceFile:
		return "the files have no " + u.Resource
	}
	return u.Resource + " cannot be read"
}
