package analysis_test

import (
	"fmt"
	"testing"

	"github.com/taint-exporter/taint-exporter/internal/analysis"
)

func TestAges(t *testing.T) {
	scaleDown := fmt.Sprintf("ToBeDeletedByClusterAutoscaler=%d", second(-40).Unix())
	namesake := evicting("a")
	namesake.UID = "another"
	for name, c := range map[string]timerCase{
		"timeAdded":             {begin(evicting().TaintSince(second(-50), "a:NoSchedule").TaintsWritten(opening)), "-50 time_added"},
		"the value":             {begin().at(5, evicting(scaleDown)), "-40 value"},
		"a value that is none":  {begin().at(5, evicting("ToBeDeletedByClusterAutoscaler=1")), "5 observed"},
		"another key's number":  {begin().at(5, evicting("a=1700000000")), "5 observed"},
		"an old node":           {begin(evicting()).at(5, evicting("a").TaintsWritten(second(4))), "5 observed"},
		"managedFields":         {begin(evicting("a").TaintsWritten(second(-9)).TaintsWritten(second(-30))), "-30 managed_fields"},
		"nothing to go by":      {begin(evicting("a")), "0 first_seen"},
		"it holds":              {begin(evicting("a").TaintsWritten(second(-30))).at(5, evicting("a", "b").TaintsWritten(second(5))), "-30 managed_fields"},
		"through a relist":      {begin().at(5, evicting("a")).relist(60, evicting("a").TaintsWritten(second(50))), "5 observed"},
		"until the taint goes":  {begin(evicting("a")).at(5, evicting()).at(7, evicting("a")), "7 observed"},
		"or the node is a twin": {begin(evicting("a")).at(5, namesake), "5 observed"},
	} {
		taint := c.story.report().Nodes[0].Taints[0]
		if got := fmt.Sprintf("%.0f %s", taint.Since.Sub(opening).Seconds(), taint.Source); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestCatalogue(t *testing.T) {
	catalogue := analysis.NewCatalogue([]analysis.Rule{
		{Prefix: "node.kubernetes.io/", Class: analysis.Dedicated},
		{Prefix: "readiness.k8s.io/gpu", Class: analysis.Dedicated},
		{Key: "ToBeDeletedByClusterAutoscaler", Class: analysis.Cordon},
	})
	for key, want := range map[string]analysis.Class{
		"node.kubernetes.io/unreachable":                                               analysis.Condition,
		"node.kubernetes.io/other":                                                     analysis.Dedicated,
		"readiness.k8s.io/gpu-driver":                                                  analysis.Dedicated,
		"readiness.k8s.io/network":                                                     analysis.Startup,
		"example.com/agent-not-ready":                                                  analysis.Startup,
		"ignore-taint.cluster-autoscaler.kubernetes.io/mine":                           analysis.Startup,
		"ignore-taint.cluster-autoscaler.kubernetes.io/oke-impending-node-termination": analysis.Disruption,
		"ToBeDeletedByClusterAutoscaler":                                               analysis.Cordon,
		"criticaladdonsonly":                                                           analysis.Custom,
	} {
		if got := catalogue.Lookup(key).Class; got != want {
			t.Errorf("%s is %s, want %s", key, got, want)
		}
	}
	if got := catalogue.Lookup("ToBeDeletedByClusterAutoscaler").Value; got != analysis.UnixTime {
		t.Errorf("a new class made the autoscaler's value %q", got)
	}
	for _, rule := range analysis.NewCatalogue(nil).Rules() {
		if err := rule.Validate(); err != nil || rule.Class.Passing() == (rule.RemovedBy == "") {
			t.Errorf("%+v is invalid (%v), or says wrongly who removes it", rule, err)
		}
	}
}
