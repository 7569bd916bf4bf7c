package answers

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"

	"github.com/taint-exporter/taint-exporter/internal/engine/blame"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

func TestEveryFormOfDumpGivesTheLiveReport(t *testing.T) {
	t.Parallel()
	// With no controller and no scheduler the cluster holds still.
	plane := harness.StartControlPlane(t, harness.Options{})
	// It has only what every form can hold.
	cluster := sample.Incidents(time.Now())
	cluster.Others = sample.StatefulSet(1, sample.Pod("shop/postgres")).Others // without it, that outage would be of a deleted workload
	cluster.Pods = slices.DeleteFunc(cluster.Pods, func(p *corev1.Pod) bool { return len(p.Spec.Volumes)+len(p.Spec.ResourceClaims) > 0 })
	// Only budgets could tell whether these hold a drain.
	cluster.Pods = slices.DeleteFunc(cluster.Pods, func(p *corev1.Pod) bool { return p.Spec.NodeName == "cordoned-1" })
	plane.Apply(t, cluster)
	live := ask[api.Summary](t, "report", "--kubeconfig", plane.Kubeconfig)
	if live.Verdicts[blame.Blocked] == 0 || len(live.Countdowns) == 0 || len(live.Stranded) == 0 || len(live.ExcludedDaemonSets) == 0 {
		t.Fatalf("too little to compare: %+v", live)
	}

	const get = "get nodes,pods,daemonsets -A -o "
	// A form is the kubectl commands that write it, each into a file of its own.
	forms := map[string]struct {
		commands []string
		edit     func([]string) []string
	}{
		"JSON":                {commands: []string{get + "json"}},
		"YAML":                {commands: []string{get + "yaml"}},
		"with managed fields": {commands: []string{get + "yaml --show-managed-fields"}},
		"PowerShell":          {commands: []string{get + "yaml"}, edit: asPowerShellWrites},
		"appended":            {commands: []string{"get pods,daemonsets -A -o yaml", "get nodes -o yaml"}, edit: appended},
		"raw lists": {commands: []string{
			"get --raw /api/v1/pods",
			"get --raw /api/v1/nodes",
			"get --raw /apis/apps/v1/daemonsets",
		}},
		"cluster-info":      {commands: []string{"cluster-info dump -A"}},
		"cluster-info YAML": {commands: []string{"cluster-info dump -A -o yaml"}},
		"folder":            {commands: []string{"cluster-info dump -A --output-directory"}},
		"folder of YAML":    {commands: []string{"cluster-info dump -A -o yaml --output-directory"}},
	}
	// All at once, beyond the limit on parallel tests: kubectl mostly waits for its own rate limiter.
	var running sync.WaitGroup
	defer running.Wait()
	for name, form := range forms {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				args := []string{"report", "--at", live.At.Format(time.RFC3339)}
				var texts []string
				for _, command := range form.commands {
					if strings.HasSuffix(command, "--output-directory") {
						dir := t.TempDir()
						plane.Kubectl(t, append(strings.Fields(command), dir)...)
						args = append(args, "--from-file", dir)
					} else {
						texts = append(texts, plane.Kubectl(t, strings.Fields(command)...))
					}
				}
				if form.edit != nil {
					texts = form.edit(texts)
				}
				for _, text := range texts {
					args = append(args, "--from-file", harness.WriteFile(t, "dump", text))
				}
				saved := ask[api.Summary](t, args...)
				// Only managed fields say who set a taint, and kubectl leaves them out by default.
				if diff := cmp.Diff(live, saved, cmpopts.IgnoreFields(api.Answer{}, "Source"), cmpopts.IgnoreUnexported(api.Answer{}),
					cmpopts.IgnoreFields(api.AgedTaint{}, "SetBy")); diff != "" {
					t.Errorf("(-live +saved):\n%s", diff)
				}
			})
		})
	}
}

func appended(texts []string) []string { return []string{strings.Join(texts, "")} }

func asPowerShellWrites(texts []string) []string {
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(texts[0], "\n", "\r\n"))) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	return []string{string(wide)}
}
