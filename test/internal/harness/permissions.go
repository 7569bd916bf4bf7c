package harness

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

// AllBut returns every permission that the exporter can use, but those for the named resources.
func AllBut(names ...string) (rules []rbacv1.PolicyRule) {
	for _, r := range kinds.Resources() {
		rule := rbacv1.PolicyRule{APIGroups: []string{r.Group}, Resources: []string{r.Plural}, Verbs: []string{"list", "watch"}}
		if r.Only.Name != "" {
			rule.ResourceNames = []string{r.Only.Name}
		}
		if !slices.Contains(names, r.Name()) {
			rules = append(rules, rule)
		}
	}
	return rules
}
