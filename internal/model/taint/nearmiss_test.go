package taint_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

func TestMismatches(t *testing.T) {
	type mismatches = []taint.Mismatch
	defaultToleration := sample.Pod("p").Admitted().Spec.Tolerations[0]
	for _, c := range []struct {
		toleration corev1.Toleration
		taint      string
		want       mismatches
	}{
		{sample.Toleration("special=gpu"), "special=gpu:NoSchedule", nil},
		{sample.Toleration("other=cpu:NoExecute"), "special=gpu:NoSchedule", nil},
		{sample.Toleration("pool-a"), "pool-b:NoSchedule", nil},
		{defaultToleration, corev1.TaintNodeNotReady + ":NoSchedule", nil},
		{sample.Toleration("Special=GPU"), "special=gpu:NoSchedule", mismatches{taint.KeyCaseDiffers, taint.ValueCaseDiffers}},
		{sample.Toleration("spceial=cpu"), "special=gpu:NoSchedule", mismatches{taint.KeyMistyped, taint.ValueDiffers}},
		{sample.Toleration("gpu"), "nvidia.com/gpu:NoSchedule", mismatches{taint.KeyMistyped}},
		{sample.Toleration("special=:NoExecute"), "special=gpu:NoSchedule", mismatches{taint.ValueMissing, taint.EffectDiffers}},
		{
			corev1.Toleration{Key: "sla", Operator: corev1.TolerationOpGt, Value: "950"},
			"sla=900:NoSchedule",
			mismatches{taint.ValueOutOfRange},
		},
	} {
		applied := taint.NewCatalogue(nil).Describe(sample.Taint(c.taint), false)
		if got := taint.Mismatches(&c.toleration, &applied); !slices.Equal(got, c.want) {
			t.Errorf("%s for %s: got %v, want %v", taint.DescribeToleration(&c.toleration), c.taint, got, c.want)
		}
	}
}
