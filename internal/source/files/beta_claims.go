package files

import (
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// betaClaimVersions write a request's class and count in the request itself, where v1 has them under exactly.
// The types here are ours because those of k8s.io/api would bring the whole version into the binary.
var betaClaimVersions = []string{"v1beta1", "v1alpha3"}

type betaClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              betaClaimSpec `json:"spec"`
}

type betaClaimTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Spec betaClaimSpec `json:"spec"`
	} `json:"spec"`
}

type betaClaimSpec struct {
	Devices struct {
		Requests    []betaRequest                 `json:"requests"`
		Constraints []resourcev1.DeviceConstraint `json:"constraints"`
	} `json:"devices"`
}

type betaRequest struct {
	Name                          string `json:"name"`
	resourcev1.ExactDeviceRequest `json:",inline"`
	FirstAvailable                []resourcev1.DeviceSubRequest `json:"firstAvailable"`
}

func (s betaClaimSpec) v1() resourcev1.ResourceClaimSpec {
	return resourcev1.ResourceClaimSpec{Devices: resourcev1.DeviceClaim{
		Requests:    slice.Map(s.Devices.Requests, betaRequest.v1),
		Constraints: s.Devices.Constraints,
	}}
}

func (r betaRequest) v1() resourcev1.DeviceRequest {
	if len(r.FirstAvailable) > 0 {
		return resourcev1.DeviceRequest{Name: r.Name, FirstAvailable: r.FirstAvailable}
	}
	return resourcev1.DeviceRequest{Name: r.Name, Exactly: &r.ExactDeviceRequest}
}

func betaClaimSink(set *manifest.Set) *sink {
	return sinkFor(custom(namespaced(resourcev1.GroupName, "ResourceClaim")), func(c *betaClaim) {
		set.DeviceClaims = append(set.DeviceClaims, &resourcev1.ResourceClaim{ObjectMeta: c.ObjectMeta, Spec: c.Spec.v1()})
	}).in(betaClaimVersions...)
}

func betaClaimTemplateSink(set *manifest.Set) *sink {
	return sinkFor(custom(namespaced(resourcev1.GroupName, "ResourceClaimTemplate")), func(t *betaClaimTemplate) {
		converted := &resourcev1.ResourceClaimTemplate{ObjectMeta: t.ObjectMeta}
		converted.Spec.Spec = t.Spec.Spec.v1()
		set.DeviceClaimTemplates = append(set.DeviceClaimTemplates, converted)
	}).in(betaClaimVersions...)
}
