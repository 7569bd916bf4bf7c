package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
	"github.com/taint-exporter/taint-exporter/internal/state"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
)

var tolerateWhen = [explain.TolerateWhens]string{
	explain.BelongsOnNodes:   "If the pod belongs on these nodes, give its template these tolerations.",
	explain.BelongsOnPool:    "If the pod belongs on that pool's nodes, give its template these tolerations.",
	explain.BelongsOnItsNode: "If the pod belongs on this node, give its template these tolerations.",
	explain.BelongsBesideDevices: "Whichever you choose, the node's own taints are in the way too. " +
		"If the pod belongs there, give its template these tolerations.",
	explain.BelongsOnMoreNodes: "If it belongs on these nodes too, give its template these tolerations.",
	explain.IsStartupAgent:     "This looks like the agent that the startup taint waits for, so give its template these tolerations.",
	explain.MayBeStartupAgent:  "If this is the agent that the startup taint waits for, give its template these tolerations.",
	explain.AgentNeedsIt: "If that controller needs this pod, as it may need DNS, give this pod's template these tolerations. " +
		"That breaks the circle.",
	explain.InStaticManifest: "Add these tolerations to its manifest on the node, which is usually in /etc/kubernetes/manifests.",
	explain.ShouldStay:       "To let future pods stay, give the template these tolerations, in this order: only the first match counts.",
	explain.LastResort: "As a last resort, give the pod's template these tolerations. " +
		"The pod may then land on a node that is not fit to run it.",
}

func claimFix(f explain.TolerateOnClaim) api.Fix {
	object := "ResourceClaim " + f.Claim.Name
	if f.Claim.Template != "" {
		object = "ResourceClaimTemplate " + f.Claim.Template
	}
	return tolerationFix(api.TolerateDevice, f.Tolerations, fmt.Sprintf(
		"If new pods may use such a device, give the request %s of the %s these tolerations. "+
			"That object cannot be edited, so create it anew.",
		f.Request, object))
}

func tolerationFix(kind api.FixKind, list explain.Tolerations, description string) api.Fix {
	if slices.ContainsFunc(list.Kept, func(t corev1.Toleration) bool { return t.Value == state.Redacted }) {
		description += " Put back the values that are redacted."
	}
	lines := []string{"tolerations:"}
	for _, t := range slices.Concat(list.New, list.Kept) {
		lines = append(lines, "- "+strings.Join(tolerationFields(t), "\n  "))
	}
	return api.Fix{Kind: kind, Description: description, Text: strings.Join(lines, "\n"), Tolerations: list.New}
}

// tolerationFields returns lines of YAML. A file's operator and effect can be any text, and must stay on their lines.
func tolerationFields(t corev1.Toleration) (fields []string) {
	if t.Key != "" {
		fields = append(fields, "key: "+strconv.Quote(t.Key))
	}
	if t.Operator != "" {
		fields = append(fields, "operator: "+quote.Text(string(t.Operator)))
	}
	if t.Value != "" {
		fields = append(fields, "value: "+strconv.Quote(t.Value))
	}
	if t.Effect != "" {
		fields = append(fields, "effect: "+quote.Text(string(t.Effect)))
	}
	if t.TolerationSeconds != nil {
		fields = append(fields, fmt.Sprintf("tolerationSeconds: %d", *t.TolerationSeconds))
	}
	return fields
}
