package kinds

import (
	"cmp"

	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/wire"
)

// DeviceTaintRule is a rule in any of RuleVersions. k8s.io/api has dropped the fields by which Kubernetes 1.33
// and 1.34 select devices too, and a rule that was read without them would seem to select every device.
type DeviceTaintRule struct {
	metav1.TypeMeta
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		DeviceSelector *ruleSelector          `json:"deviceSelector,omitempty"`
		Taint          resourcev1.DeviceTaint `json:"taint"`
	} `json:"spec"`
	Status resourcev1.DeviceTaintRuleStatus `json:"status"`
}

type ruleSelector struct {
	Driver          *string                     `json:"driver,omitempty"`
	Pool            *string                     `json:"pool,omitempty"`
	Device          *string                     `json:"device,omitempty"`
	DeviceClassName *string                     `json:"deviceClassName,omitempty"`
	Selectors       []resourcev1.DeviceSelector `json:"selectors,omitempty"`
}

// RuleVersions have the same fields under the same numbers, which a test holds them to.
var RuleVersions = []string{"v1", "v1beta2", "v1alpha3"}

func (r *DeviceTaintRule) v1() *resourcev1.DeviceTaintRule {
	rule := &resourcev1.DeviceTaintRule{ObjectMeta: r.ObjectMeta, Spec: resourcev1.DeviceTaintRuleSpec{Taint: r.Spec.Taint}}
	if s := r.Spec.DeviceSelector; s != nil {
		rule.Spec.DeviceSelector = &resourcev1.DeviceTaintSelector{Driver: s.Driver, Pool: s.Pool, Device: s.Device}
	}
	return rule
}

// Record trims the rule.
func (r *DeviceTaintRule) Record() *record.DeviceTaintRule {
	s := cmp.Or(r.Spec.DeviceSelector, &ruleSelector{})
	return record.NewDeviceTaintRule(r.v1(), s.DeviceClassName, s.Selectors)
}

// Marshal encodes what v1 has of the rule as protobuf. It hides the method of the metadata.
func (r *DeviceTaintRule) Marshal() ([]byte, error) {
	return r.v1().Marshal()
}

// Unmarshal decodes protobuf.
func (r *DeviceTaintRule) Unmarshal(message []byte) error {
	// These are the numbers of the fields.
	const (
		spec      = 2
		selector  = 1
		className = 1
		selectors = 5
	)

	var rule resourcev1.DeviceTaintRule
	if err := rule.Unmarshal(message); err != nil {
		return err
	}
	r.ObjectMeta = rule.ObjectMeta
	r.Spec.Taint = rule.Spec.Taint
	v1 := rule.Spec.DeviceSelector
	if v1 == nil {
		return nil
	}
	s := &ruleSelector{Driver: v1.Driver, Pool: v1.Pool, Device: v1.Device}
	r.Spec.DeviceSelector = s
	for _, name := range wire.Fields(message, spec, selector, className) {
		s.DeviceClassName = new(string(name))
	}
	for _, encoded := range wire.Fields(message, spec, selector, selectors) {
		var one resourcev1.DeviceSelector
		if err := one.Unmarshal(encoded); err != nil {
			return err
		}
		s.Selectors = append(s.Selectors, one)
	}
	return nil
}
