package text

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
)

var mismatchWords = map[taint.Mismatch]string{
	taint.KeyCaseDiffers:   "the keys differ in case",
	taint.KeyMistyped:      "the key is not quite the same",
	taint.ValueCaseDiffers: "the values differ in case",
	taint.ValueMissing:     "the taint has a value, and the toleration has neither one nor the operator Exists",
	taint.ValueOutOfRange:  "the taint's value is not a number within the toleration's bound",
	taint.ValueDiffers:     "the values differ",
	taint.EffectDiffers:    "the effects differ",
}

// shortfall says what keeps a toleration from matching. The kind is empty if it is no near miss.
func shortfall(toleration *corev1.Toleration, t *taint.Applied) (kind taint.MissKind, problem string) {
	mismatches := taint.Mismatches(toleration, t)
	if len(mismatches) == 0 {
		return "", ""
	}
	problems := slice.Map(mismatches, func(m taint.Mismatch) string { return mismatchWords[m] })
	return mismatches[0].Kind(), strings.Join(problems, ", and ")
}
