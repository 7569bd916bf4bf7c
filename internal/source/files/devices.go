package files

import (
	"errors"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

// The forms of the kinds that carry device taints.
var (
	ResourceSliceForm = Form[resourcev1.ResourceSlice]{dates: func(s *resourcev1.ResourceSlice, c *clock) {
		for i := range s.Spec.Devices {
			for _, t := range s.Spec.Devices[i].Taints {
				c.note(t.TimeAdded)
			}
		}
	}}
	DeviceTaintRuleForm = Form[kinds.DeviceTaintRule]{
		fields: fieldSet{
			"": {"metadata", "spec"}, "spec": {"deviceSelector", "taint"},
			"spec.deviceSelector": {"driver", "pool", "device"}, "spec.taint": {"key", "value", "effect", "timeAdded"},
		},
		dates: func(r *kinds.DeviceTaintRule, c *clock) { c.note(r.Spec.Taint.TimeAdded) },
	}
)

// DeviceTaintRules reads rules that are yet to be applied. Files that hold none are an error.
func (f Files) DeviceTaintRules() (rules []*record.DeviceTaintRule, err error) {
	form := DeviceTaintRuleForm
	form.essential, form.Check = "DeviceTaintRules", checkRule
	sink := NewSink(Kind{Group: resourcev1.GroupName, Name: "DeviceTaintRule", Versions: []string{"v1", "v1beta2", "v1alpha3"}}, form, func(r *kinds.DeviceTaintRule) {
		rules = append(rules, r.Record())
	})
	err = (&loader{sinks: sinks{sink}, isManifests: true}).readAll(f)
	return rules, err
}

func checkRule(r *kinds.DeviceTaintRule) error {
	if r.Spec.Taint.Key == "" {
		return errors.New("spec.taint.key: missing")
	}
	return oneOf("spec.taint.effect", string(r.Spec.Taint.Effect), []string{"None", "NoSchedule", "NoExecute"})
}
