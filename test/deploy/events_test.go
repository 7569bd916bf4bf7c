package deploy

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
)

func TestOnlyEventsBringAWriteVerb(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]struct{ flag, role bool }{
		"":                        {},
		"events: {enabled: true}": {flag: true, role: true},
		"events: {enabled: true}\nrbac: {create: false}": {flag: true},
	} {
		rendered := mustHelm(t, values, "template")
		args := theOnly[appsv1.Deployment](t, rendered, "Deployment").Spec.Template.Spec.Containers[0].Args
		if slices.Contains(args, "--events") != want.flag {
			t.Errorf("%q gives %q", values, args)
		}
		const eventsRule = "resources: [events]\n    verbs: [create, patch]"
		if strings.Contains(rendered, eventsRule) != want.role {
			t.Errorf("%q: the rule for Events should be there: %t", values, want.role)
		}
		others := strings.NewReplacer(eventsRule, "", "verbs: [list, watch]", "").Replace(rendered)
		if strings.Contains(others, "verbs:") {
			t.Errorf("%q gives other verbs:\n%s", values, rendered)
		}
	}
}
