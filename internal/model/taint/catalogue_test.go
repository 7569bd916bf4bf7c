package taint_test

import (
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

func TestCatalogue(t *testing.T) {
	catalogue := taint.NewCatalogue([]taint.Rule{
		{Prefix: "node.kubernetes.io/", Class: taint.Dedicated},
		{Prefix: "readiness.k8s.io/gpu", Class: taint.Dedicated},
		{Key: "ToBeDeletedByClusterAutoscaler", Class: taint.Cordon},
	})
	for key, want := range map[string]taint.Class{
		"node.kubernetes.io/unreachable":                                               taint.Condition,
		"node.kubernetes.io/other":                                                     taint.Dedicated,
		"readiness.k8s.io/gpu-driver":                                                  taint.Dedicated,
		"readiness.k8s.io/network":                                                     taint.Startup,
		"example.com/agent-not-ready":                                                  taint.Startup,
		"ignore-taint.cluster-autoscaler.kubernetes.io/mine":                           taint.Startup,
		"ignore-taint.cluster-autoscaler.kubernetes.io/oke-impending-node-termination": taint.Disruption,
		"ToBeDeletedByClusterAutoscaler":                                               taint.Cordon,
		"criticaladdonsonly":                                                           taint.Custom,
	} {
		if got := catalogue.Lookup(key).Class; got != want {
			t.Errorf("%s is %s, want %s", key, got, want)
		}
	}
	if got := catalogue.Lookup("ToBeDeletedByClusterAutoscaler").Value; got != taint.UnixTime {
		t.Errorf("a new class made the autoscaler's value %q", got)
	}
	for _, rule := range taint.NewCatalogue(nil).Rules() {
		if err := rule.Validate(); err != nil || rule.Class.Transient() == (rule.RemovedBy == "") {
			t.Errorf("%+v is invalid (%v), or says wrongly who removes it", rule, err)
		}
	}
}
