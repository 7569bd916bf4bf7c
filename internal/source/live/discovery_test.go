package live

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

// serving answers discovery for one group, given each version's resources.
func serving(group string, versions map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		groups := metav1.APIGroupList{Groups: []metav1.APIGroup{{Name: "apps"}, {Name: group}}}
		for version, resource := range versions {
			groups.Groups[1].Versions = append(groups.Groups[1].Versions, metav1.GroupVersionForDiscovery{Version: version})
			if r.URL.Path == "/prefix"+groupPath(group, version) {
				_ = json.NewEncoder(w).Encode(metav1.APIResourceList{APIResources: []metav1.APIResource{{Name: resource}}})
				return
			}
		}
		_ = json.NewEncoder(w).Encode(groups)
	}
}

func TestDiscoveryPicksTheBestVersionThatIsServed(t *testing.T) {
	const group = "resource.k8s.io"
	k := kinds.Kind{
		Resource: kinds.Resource{Group: group, Plural: "slices", Discovered: true},
		Versions: []string{"v1", "v1beta2", "v1beta1"},
	}
	for want, handler := range map[string]http.HandlerFunc{
		"version v1,":                 serving(group, map[string]string{"v1beta1": "slices", "v1": "slices", "v2": "slices"}),
		"version v1beta1,":            serving(group, map[string]string{"v1beta1": "slices", "v1": "rules"}),
		"does not serve":              serving("other.io", map[string]string{"v1": "slices"}),
		"cluster does not serve":      serving(group, map[string]string{"v1": "rules"}),
		`served only as ["v1alpha2"]`: serving(group, map[string]string{"v1alpha2": "slices"}),
		"permission for discovery":    func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
	} {
		e, err := clientOf(t, handler).locate(t.Context(), k)
		if got := fmt.Sprintf("version %s, %v", e.version, err); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
