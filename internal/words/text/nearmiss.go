package text

import (
	"fmt"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

var mismatchTexts = map[taint.Mismatch]string{
	taint.KeyCaseDiffers:   "the keys differ in case",
	taint.KeyMistyped:      "the key is not quite the same",
	taint.ValueCaseDiffers: "the values differ in case",
	taint.ValueMissing:     "the taint has a value, and the toleration has neither one nor the operator Exists",
	taint.ValueOutOfRange:  "the taint's value is not a number within the toleration's bound",
	taint.ValueDiffers:     "the values differ",
	taint.EffectDiffers:    "the effects differ",
}

func nearMiss(m explain.NearMiss) api.NearMiss {
	message := fmt.Sprintf("The toleration %s does not count for the taint %s: %s.",
		taint.DescribeToleration(&m.Toleration), m.Taint, missProblem(m))
	return api.NearMiss{Kind: m.Kind, Taint: m.Taint, Toleration: m.Toleration, Message: message}
}

func missProblem(m explain.NearMiss) string {
	switch m.Kind {
	case taint.Shadowed:
		return "only the first match counts, and that is " + taint.DescribeToleration(&m.Earlier)
	case taint.EmptyEffect:
		return "unlike on a node, a toleration stops an eviction from a device only if it has the effect NoExecute"
	case taint.OnPod:
		return "it is the pod's, and for a device only those of the claim count"
	}
	problems := slice.Map(m.Mismatches, func(mismatch taint.Mismatch) string { return mismatchTexts[mismatch] })
	return strings.Join(problems, ", and ")
}
