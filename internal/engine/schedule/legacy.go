package schedule

import (
	"context"
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/base/bitset"
	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Pack is PlaceAll without a context. It is about to be removed.
func (s *Scheduler) Pack(pods []*record.Pod) []Attempt {
	attempts, _ := s.PlaceAll(context.Background(), pods)
	return attempts
}

// PlaceOnEach is PlaceOnNodes without a context. It is about to be removed.
func (s *Scheduler) PlaceOnEach(p *record.Pod, nodes bitset.Set) []Attempt {
	attempts, _ := s.PlaceOnNodes(context.Background(), p, nodes)
	return attempts
}

var phrases = map[ReasonCode]string{
	SelectorMismatch:             "its selector or affinity",
	NodeTooSmall:                 "too small",
	NodeFull:                     "full",
	ClaimMissing:                 "its claim %s does not exist",
	ClaimDeleted:                 "its claim %s is being deleted",
	ClaimLost:                    "its claim %s has lost its volume",
	ClaimOfAnotherPod:            "its claim %s was made for another pod",
	ClaimVolumeMissing:           "its claim %s is bound to a volume that does not exist",
	ClaimClassMissing:            "its claim %s is not bound, and its storage class does not exist",
	ClaimNotBound:                "its claim %s is not bound, and does not wait for a pod",
	ClaimFindsNoVolume:           "its claim %s finds no volume, and none can be made",
	ClaimBindsElsewhere:          "its claim %s can only get a volume elsewhere",
	ClaimVolumeElsewhere:         "the volume of its claim %s is elsewhere",
	TooFewVolumes:                "too few free volumes for its claims",
	VolumeLimitReached:           "no more volumes can be attached",
	DeviceClaimMissing:           "its device claim %s does not exist",
	DeviceClaimDeleted:           "its device claim %s is being deleted",
	DeviceClaimOfAnotherPod:      "its device claim %s was made for another pod",
	DeviceTemplateMissing:        "its device claim template %s does not exist",
	DeviceClassMissing:           "its device class %s does not exist",
	NoSuchDevices:                "it has no such devices as the pod asks for",
	DevicesInUse:                 "the devices that would do are in use",
	AffinityLabelMissing:         "its pod affinity needs the label %s",
	AffinityFindsNoPod:           "its pod affinity finds no pod in the same %s",
	OwnAntiAffinity:              "its anti-affinity to a pod in the same %s",
	AntiAffinityOfOtherNamespace: "the anti-affinity of a pod in another namespace",
	SpreadLabelMissing:           "its topology spread needs the label %s",
}

func (r Reason) phrase() string {
	switch {
	case r.Code == ClaimInUse:
		return "its ReadWriteOncePod claim " + r.Name + " is in use by " + r.Pod
	case r.Code == DeviceSelectorFails:
		return fmt.Sprintf("the selector %s fails on a device (%s)", r.Doubt.Selector, r.Doubt.Error)
	case r.Code == HostPortTaken:
		return fmt.Sprintf("host port %d/%s is taken", r.Port.Port, r.Port.Protocol)
	case r.Code == AntiAffinityOfWorkload && r.Workload.Name == "":
		return "the anti-affinity of a pod with no controller"
	case r.Code == AntiAffinityOfWorkload:
		return "the anti-affinity of the " + r.Workload.Type + " " + r.Workload.Name
	case r.Code == SpreadSkewed && r.MinDomains > 1:
		return fmt.Sprintf("its topology spread over %s (maxSkew %d, minDomains %d)", r.Name, r.MaxSkew, r.MinDomains)
	case r.Code == SpreadSkewed:
		return fmt.Sprintf("its topology spread over %s (maxSkew %d)", r.Name, r.MaxSkew)
	case r.Name != "":
		return fmt.Sprintf(phrases[r.Code], r.Name)
	}
	return phrases[r.Code]
}
