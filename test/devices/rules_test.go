package devices_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestARehearsedRuleEvictsWhomItWasSaidTo(t *testing.T) {
	t.Parallel()
	plane := sharedPlane(t)
	plane.Apply(t, sample.Node("repair"), sample.GPUs("repair", 5))
	for i, claim := range []sample.DeviceClaimBuilder{
		sample.GPUClaim("rules/not-selected"), sample.GPUClaim("rules/plain"), sample.GPUClaim("rules/empty-effect").Tolerate("repair"),
		sample.GPUClaim("rules/briefly").TolerateFor("repair:NoExecute", 3), sample.GPUClaim("rules/for-ever").Tolerate("repair:NoExecute"),
	} {
		hold(t, plane, sample.Pod("rules/"+claim.Name).On("repair"), claim, i)
	}
	// It fails on the first device, which the rule then passes over.
	selectors := []any{map[string]any{"cel": map[string]any{"expression": "8 / " + attributes + ".index > 0"}}}
	repair := sample.DeviceRule("repair", "repair:NoExecute", time.Time{}).On("repair")
	rule, err := alpha(t, repair, map[string]any{"selectors": selectors}).MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	file := harness.WriteFile(t, "rule.json", string(rule))
	resources := "nodes,pods,resourceslices,resourceclaims,deviceclasses,devicetaintrules"
	saved := plane.Kubectl(t, "get", resources, "--namespace=rules", "--output=json")

	want := map[string]int64{"plain": 0, "empty-effect": 0, "briefly": 3}
	for _, source := range []string{"--kubeconfig=" + plane.Kubeconfig, "--from-file=" + harness.WriteFile(t, "cluster.json", saved)} {
		var answer api.WhatIf
		output := harness.MustRun(t, harness.Binary(t), "what-if", "-f", file, "-o", "json", source)
		if err := json.Unmarshal([]byte(output), &answer); err != nil {
			t.Fatal(err)
		}
		said := map[string]int64{}
		for _, p := range answer.Pods {
			if p.Outcome != api.NotEvicted {
				said[p.Name] = p.AfterSeconds
			}
		}
		if diff := cmp.Diff(want, said); diff != "" {
			t.Errorf("%s (-want +said):\n%s", source, diff)
		}
	}

	plane.Kubectl(t, "apply", "-f", file)
	justThose := func() error {
		if got := slices.Sorted(maps.Keys(deletions(t, plane, "rules"))); !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
			return fmt.Errorf("%v are evicted, want %v", got, want)
		}
		return nil
	}
	harness.Eventually(t, justThose)
	harness.Consistently(t, 3*time.Second, justThose)
}
