package answers

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/jsonpath"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// A situation is a small cluster that is easy to get wrong, a question about it, and the right answer.
type situation struct {
	name    string
	cluster sample.Cluster
	// command is "explain pod shop/web" if it is empty.
	command string
	want    fields
	// says must be somewhere in the answer, and never nowhere.
	says, never []string
}

// fields holds what JSONPath expressions give.
type fields map[string]string

const (
	month        = 30 * 24 * time.Hour
	zone, host   = corev1.LabelTopologyZone, corev1.LabelHostname
	gpu          = "nvidia.com/gpu"
	controlPlane = "node-role.kubernetes.io/control-plane"
	unreachable  = corev1.TaintNodeUnreachable
	cordon       = corev1.TaintNodeUnschedulable
)

var (
	noon = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)
	of   = sample.Of
)

func ago(d time.Duration) time.Time { return noon.Add(-d) }

// node has run for a month, and has had the taints from the start. They are NoSchedule unless they say otherwise.
func node(name string, taints ...string) sample.NodeBuilder {
	n := sample.Node(name).Created(ago(month))
	for _, taint := range taints {
		if !strings.Contains(taint, ":") {
			taint += ":NoSchedule"
		}
		n.TaintSince(ago(month), taint)
	}
	return n
}

// replica belongs to the Deployment that its name starts with.
func replica(name, cpu string) sample.PodBuilder {
	app, _, _ := strings.Cut(name, "-")
	return sample.Pod("shop/"+name).OwnedBy("Deployment", app).Label("app", app).Request("cpu", cpu).Admitted().Created(ago(24 * time.Hour))
}

// waiting was refused by the scheduler twenty minutes ago.
func waiting(name, cpu string) sample.PodBuilder {
	return replica(name, cpu).Created(ago(20 * time.Minute)).Unschedulable("0/3 nodes are available")
}

// fullNode is open, and has no CPU left.
func fullNode(name string) sample.Cluster {
	return of(node(name), replica("filler-"+name, "8").On(name))
}

// verdict expects the blamed taints by their keys.
func verdict(verdict string, keys ...string) fields {
	return fields{".verdict": verdict, ".taints[*].key": strings.Join(keys, " ")}
}

func (f fields) and(path, value string) fields {
	f[path] = value
	return f
}

func check(t *testing.T, situations []situation) {
	t.Parallel()
	for _, s := range situations {
		t.Run(s.name, func(t *testing.T) {
			if s.command == "" {
				s.command = "explain pod shop/web"
			}
			dump := harness.WriteFile(t, "cluster.json", string(s.cluster.Dump()))
			text := ask[json.RawMessage](t, append(strings.Fields(s.command), "--from-file", dump, "--at", noon.Format(time.RFC3339))...)
			for path, want := range s.want {
				if got := lookUp(t, text, path); got != want {
					t.Errorf("%s is %q, want %q", path, got, want)
				}
			}
			for _, words := range s.says {
				if !strings.Contains(string(text), words) {
					t.Errorf("the answer lacks %q", words)
				}
			}
			for _, words := range s.never {
				if strings.Contains(string(text), words) {
					t.Errorf("the answer has %q", words)
				}
			}
			if t.Failed() {
				compact, _ := json.Marshal(text)
				t.Logf("%s", compact)
			}
		})
	}
}

func lookUp(t *testing.T, text []byte, path string) string {
	t.Helper()
	var answer any
	var found strings.Builder
	expression := jsonpath.New(path)
	if err := errors.Join(json.Unmarshal(text, &answer), expression.Parse("{"+path+"}")); err != nil {
		t.Fatal(err)
	}
	if err := expression.Execute(&found, answer); err != nil {
		return err.Error()
	}
	return found.String()
}
