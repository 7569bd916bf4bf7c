package record

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/nodedeclaredfeatures"
	"k8s.io/component-helpers/nodedeclaredfeatures/features/restartallcontainers"
	"k8s.io/component-helpers/nodedeclaredfeatures/features/usernamespaceshostnetwork"
)

// Features is a set of the features that a kubelet declares, by their place in schedulingFeatures.
type Features uint8

// schedulingFeatures are those that NodeDeclaredFeatures infers from a pod. VolumeBindMountOptions
// is left out: it would take the volume mounts of every pod, which are otherwise not read.
var schedulingFeatures = []nodedeclaredfeatures.Feature{
	restartallcontainers.Feature,
	usernamespaceshostnetwork.Feature,
}

// declaresAny marks a node that declares some feature, be it none of schedulingFeatures.
const declaresAny Features = 1 << 7

func featuresNeededBy(spec *corev1.PodSpec) (needed Features) {
	info := &nodedeclaredfeatures.PodInfo{Spec: spec}
	for i, feature := range schedulingFeatures {
		if feature.InferForScheduling(info) {
			needed |= 1 << i
		}
	}
	return needed
}

func featuresOf(node *corev1.Node) (declared Features) {
	if len(node.Status.DeclaredFeatures) == 0 {
		return 0
	}
	for i, feature := range schedulingFeatures {
		if slices.Contains(node.Status.DeclaredFeatures, feature.Name()) {
			declared |= 1 << i
		}
	}
	return declared | declaresAny
}

// All yields each feature of the set, with its name.
func (f Features) All() iter.Seq2[Features, string] {
	return func(yield func(Features, string) bool) {
		for i, feature := range schedulingFeatures {
			if one := Features(1 << i); f&one != 0 && !yield(one, feature.Name()) {
				return
			}
		}
	}
}
