package alerting_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

type alertmanagerConfig struct {
	Route        route
	InhibitRules []struct {
		Source []string `yaml:"source_matchers,omitempty"`
		Target []string `yaml:"target_matchers"`
		Equal  []string `yaml:",omitempty"`
	} `yaml:"inhibit_rules"`
	Receivers []struct{ Name string }
}

type route struct {
	Matchers       []string `yaml:",omitempty"`
	Receiver       string   `yaml:",omitempty"`
	GroupBy        []string `yaml:"group_by,omitempty"`
	GroupWait      string   `yaml:"group_wait,omitempty"`
	GroupInterval  string   `yaml:"group_interval,omitempty"`
	RepeatInterval string   `yaml:"repeat_interval,omitempty"`
	Routes         []route  `yaml:",omitempty"`
}

func readYAML[T any](t *testing.T, path ...string) (value T) {
	t.Helper()
	file, err := os.Open(harness.Path(path...))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func stackConfig(t *testing.T) alertmanagerConfig {
	type values struct {
		Alertmanager struct{ Config alertmanagerConfig }
	}
	return readYAML[values](t, "deploy", "examples", "kube-prometheus-stack.yaml").Alertmanager.Config
}

func TestTheStacksValuesHoldTheExampleRouting(t *testing.T) {
	stack := stackConfig(t)
	example := readYAML[alertmanagerConfig](t, "alerts", "alertmanager.example.yaml")
	example.Route.Matchers = []string{`alertname=~"Taint.+"`}
	if diff := cmp.Diff(example.Route, stack.Route.Routes[len(stack.Route.Routes)-1]); diff != "" {
		t.Errorf("the route (-example +stack):\n%s", diff)
	}
	if diff := cmp.Diff(example.InhibitRules, stack.InhibitRules[len(stack.InhibitRules)-len(example.InhibitRules):]); diff != "" {
		t.Errorf("the inhibitions (-example +stack):\n%s", diff)
	}
}

// speedUp is how much faster than life the Alertmanager's waits are.
const speedUp = 10

// startSpedUp sends every receiver's notifications to one webhook, and returns a function that raises alerts.
func startSpedUp(t *testing.T, config alertmanagerConfig) (*harness.Webhook, func(alerts ...string)) {
	webhook := harness.StartWebhook(t)
	written, err := yaml.Marshal(config)
	if err != nil {
		t.Fatal(err)
	}
	text := regexp.MustCompile(`group_(wait|interval): \w+`).ReplaceAllStringFunc(string(written), func(setting string) string {
		name, value, _ := strings.Cut(setting, ": ")
		wait, err := time.ParseDuration(value)
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("%s: %dms", name, wait.Milliseconds()/speedUp)
	})
	text = regexp.MustCompile(`- name: (.+)`).ReplaceAllString(text, fmt.Sprintf("- {name: $1, webhook_configs: [{url: %q}]}", webhook.URL))
	alertmanager := harness.StartAlertmanager(t, text)
	return webhook, func(alerts ...string) {
		for _, labels := range alerts {
			args := append([]string{"alert", "add", "--alertmanager.url=" + alertmanager.URL}, strings.Fields("alertname="+labels)...)
			harness.MustRun(t, harness.Tool(t, "amtool"), args...)
		}
	}
}

// In the stack's own route, a warning joins the group of whatever else fires in its namespace, and waits five minutes.
func TestTheStacksValuesDeliverACountdownInTime(t *testing.T) {
	t.Parallel()
	without := stackConfig(t)
	without.Route.Routes = without.Route.Routes[:1]
	for name, c := range map[string]struct {
		config alertmanagerConfig
		want   []string
	}{
		"with our route": {stackConfig(t), []string{
			"chat TaintEvictionImminent",
			"pager TaintWorkloadLosingAllReplicas",
			"tickets TaintNodeCordonedLong",
		}},
		"without it": {without, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			webhook, raise := startSpedUp(t, c.config)
			raise("InfoInhibitor severity=none", "KubePodNotReady severity=warning namespace=shop", "KubeNodeNotReady severity=warning")
			awaitNotification(t, webhook, "KubePodNotReady", "firing")
			awaitNotification(t, webhook, "KubeNodeNotReady", "firing")

			// The second comes just after the first has been notified, which is the worst moment.
			for _, subject := range []string{"first", "second"} {
				raise("TaintWorkloadLosingAllReplicas severity=critical namespace=shop workload="+subject,
					"TaintEvictionImminent severity=warning node="+subject)
				if c.want != nil {
					awaitNotification(t, webhook, imminent, "firing")
				}
			}
			raise("TaintNodeCordonedLong severity=info node=second", "KubePodCrashLooping severity=warning namespace=shop")
			// This one marks the end of the stack's five minutes.
			awaitNotification(t, webhook, "KubePodCrashLooping", "firing")

			all := webhook.Notifications()
			tooLate := all[0].Received.Add(4 * time.Minute / speedUp)
			var inTime []string
			for _, n := range all {
				for _, a := range n.Alerts {
					if n.Received.Before(tooLate) && (a.Labels["node"] == "second" || a.Labels["workload"] == "second") {
						inTime = append(inTime, n.Receiver+" "+a.Labels["alertname"])
					}
				}
			}
			slices.Sort(inTime)
			if diff := cmp.Diff(c.want, inTime); diff != "" {
				t.Errorf("delivered within four minutes (-want +got):\n%s", diff)
			}
		})
	}
}
