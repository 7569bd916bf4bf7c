package files

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	resourcev1 "k8s.io/api/resource/v1"
)

func TestAClaimReadsAlikeInEveryVersion(t *testing.T) {
	const (
		manifests = `
apiVersion: resource.k8s.io/%[1]s
kind: ResourceClaim
metadata: {name: c}
spec: %[2]s
---
apiVersion: resource.k8s.io/%[1]s
kind: ResourceClaimTemplate
metadata: {name: t}
spec: {spec: %[2]s}
---
apiVersion: v1
kind: Pod
metadata: {name: p}
spec: {containers: [{name: app, image: app}]}
`
		spec = `{devices: {requests: [{name: a, %s}, {name: b, firstAvailable: [{name: x, deviceClassName: nic}]}], ` +
			`constraints: [{matchAttribute: example.com/root}]}}`
		exact = `deviceClassName: gpu, count: 2, tolerations: [{key: xid, operator: Exists}], selectors: [{cel: {expression: "true"}}]`
	)
	read := func(version, request string) []resourcev1.ResourceClaimSpec {
		text := fmt.Sprintf(manifests, version, fmt.Sprintf(spec, request))
		set, err := Files{Paths: []string{"-"}, Stdin: strings.NewReader(text), Logger: slog.New(slog.DiscardHandler)}.Manifests("shop")
		if err != nil {
			t.Fatalf("%s: %v", version, err)
		}
		if len(set.DeviceClaims) != 1 || len(set.DeviceClaimTemplates) != 1 || set.DeviceClaimTemplates[0].Namespace != "shop" {
			t.Fatalf("%s gives the claims %v and the templates %v", version, set.DeviceClaims, set.DeviceClaimTemplates)
		}
		return []resourcev1.ResourceClaimSpec{set.DeviceClaims[0].Spec, set.DeviceClaimTemplates[0].Spec.Spec}
	}
	want := read("v1", "exactly: {"+exact+"}")
	for _, version := range betaClaimVersions {
		if diff := cmp.Diff(want, read(version, exact)); diff != "" {
			t.Errorf("%s (-v1 +got):\n%s", version, diff)
		}
	}
}
