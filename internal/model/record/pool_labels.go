package record

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// labelAliases mirrors Karpenter's NormalizedLabels, with those that its providers add.
var labelAliases = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
	"beta.kubernetes.io/arch":           corev1.LabelArchStable,
	"beta.kubernetes.io/os":             corev1.LabelOSStable,
	"topology.ebs.csi.aws.com/zone":     corev1.LabelTopologyZone,
	"topology.disk.csi.azure.com/zone":  corev1.LabelTopologyZone,
	"topology.gke.io/zone":              corev1.LabelTopologyZone,
}

// CanonicalLabel returns the standard key for a node label that has several.
func CanonicalLabel(key string) string { return cmp.Or(labelAliases[key], key) }

// standardLabels are set by the kubelet or the cloud provider.
var standardLabels = []string{
	corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion,
	corev1.LabelInstanceTypeStable,
	corev1.LabelArchStable,
	corev1.LabelOSStable,
	corev1.LabelWindowsBuild,
	"topology.k8s.aws/zone-id",
}

// providerPrefixes begin the WellKnownLabels that Karpenter's providers add outside a domain of their own.
// They are not whole domains: eks.amazonaws.com/nodegroup, for one, is never on a node of Karpenter's.
var providerPrefixes = []string{
	"eks.amazonaws.com/instance-",
	"eks.amazonaws.com/compute-type",
	"kubernetes.azure.com/cluster",
	"kubernetes.azure.com/mode",
	"kubernetes.azure.com/scalesetpriority",
	"kubernetes.azure.com/priority",
	"kubernetes.azure.com/os-sku",
	"kubernetes.azure.com/fips_enabled",
	"kubernetes.azure.com/sku-",
}

// decidedByInstanceType reports a label that a new node gets even if the pool does not define it.
func (p *Pool) decidedByInstanceType(key string) bool {
	if slices.Contains(standardLabels, key) {
		return true
	}
	if p.karpenter == nil {
		return false
	}
	// A provider with a domain of its own, such as karpenter.k8s.aws, has its node class there too.
	domain, _, _ := strings.Cut(key, "/")
	isProviders := strings.HasPrefix(domain, "karpenter.") && domain != karpenterGroup
	mayBePools := p.karpenter.classGroup == "" || p.karpenter.classGroup == domain
	return isProviders && mayBePools || hasAnyPrefix(key, providerPrefixes)
}
