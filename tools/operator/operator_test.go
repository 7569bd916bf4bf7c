// Package operator checks the chart against the Prometheus operator's own API types. It lives in
// the tools module so that the exporter does not depend on them.
package operator

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

const (
	helm  = "../../.tools/bin/helm"
	chart = "../../deploy/helm/taint-exporter"
)

var settings = map[string][]string{
	"stack":       {"--set=kubePrometheusStack.release=stack"},
	"every value": {"--values=../../test/deploy/testdata/every-value.yaml"},
	"sidecar":     {"--set=kubePrometheusStack.release=stack,config.alertmanager.targets[0].url=http://alertmanager:9093"},
	"own TLS": {"--set=kubePrometheusStack.release=stack,web.tls.secretName=serving," +
		"prometheus.monitor.tlsConfig.serverName=taints.example.com"},
}

func TestServiceMonitorScrapesTheServiceAsTheRulesExpect(t *testing.T) {
	for name, args := range settings {
		t.Run(name, func(t *testing.T) {
			service := render[corev1.Service](t, "service.yaml", args)
			monitor := render[monitoringv1.ServiceMonitor](t, "servicemonitor.yaml", args)
			assertKind(t, monitor.TypeMeta, monitoringv1.ServiceMonitorsKind)

			selector, err := metav1.LabelSelectorAsSelector(&monitor.Spec.Selector)
			if err != nil || selector.Empty() || !selector.Matches(labels.Set(service.Labels)) || monitor.Namespace != service.Namespace {
				t.Errorf("%v does not select the Service: %v", monitor.Spec.Selector, err)
			}
			if job := service.Labels[monitor.Spec.JobLabel]; job != "taint-exporter" {
				t.Errorf("the job would be %q", job)
			}
			if endpoint := monitor.Spec.Endpoints[0]; endpoint.Port != service.Spec.Ports[0].Name || !endpoint.HonorLabels {
				t.Errorf("want the Service's port and honorLabels, got %+v", endpoint)
			}
		})
	}
}

func TestServiceMonitorFollowsTLSAndBasicAuth(t *testing.T) {
	endpoint := render[monitoringv1.ServiceMonitor](t, "servicemonitor.yaml", settings["every value"]).Spec.Endpoints[0]
	tls := endpoint.TLSConfig
	if *endpoint.Scheme != "https" || tls.CA.Secret.Name != "serving-certificate" || *tls.ServerName != "taint-exporter.monitoring.svc" {
		t.Errorf("the scrape would not verify the exporter's certificate: %+v", tls)
	}
	if auth := endpoint.BasicAuth; auth.Username.Name != "scrape-auth" || auth.Password.Key != "password" {
		t.Errorf("the scrape would not log in: %+v", auth)
	}
}

func TestPrometheusRule(t *testing.T) {
	for name, args := range settings {
		t.Run(name, func(t *testing.T) {
			rule := render[monitoringv1.PrometheusRule](t, "prometheusrule.yaml", args)
			assertKind(t, rule.TypeMeta, monitoringv1.PrometheusRuleKind)
			if len(rule.Spec.Groups) == 0 {
				t.Error("there is no group of rules")
			}
			for _, group := range rule.Spec.Groups {
				if len(group.Rules) == 0 {
					t.Errorf("the group %s has no rule", group.Name)
				}
			}
		})
	}
}

func TestDecodingIsStrict(t *testing.T) {
	for _, spec := range []string{"{jobLable: a}", "{joblabel: a}", "{jobLabel: a, jobLabel: b}", "{jobLabel: 1}"} {
		if _, err := decode[monitoringv1.ServiceMonitor]([]byte("spec: " + spec)); err == nil {
			t.Errorf("%s was accepted", spec)
		}
	}
}

func assertKind(t *testing.T, got metav1.TypeMeta, kind string) {
	t.Helper()
	if want := monitoringv1.SchemeGroupVersion.WithKind(kind); got.GroupVersionKind() != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func render[T any](t *testing.T, template string, args []string) T {
	t.Helper()
	if _, err := os.Stat(helm); err != nil && os.Getenv("CI") != "true" {
		t.Skip("helm is missing: run scripts/install-tools helm")
	}
	var complaints strings.Builder
	command := []string{"template", "taint-exporter", chart, "--namespace=monitoring", "--show-only=templates/" + template}
	cmd := exec.Command(helm, append(command, args...)...)
	cmd.Stderr = &complaints
	text, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, &complaints)
	}
	object, err := decode[T](text)
	if err != nil {
		t.Fatalf("%s: %v", template, err)
	}
	return object
}

// decode is as strict as the API server: the case of a field's name matters too.
func decode[T any](text []byte) (object T, err error) {
	asJSON, err := yaml.YAMLToJSONStrict(text)
	if err != nil {
		return object, err
	}
	mistakes, err := kjson.UnmarshalStrict(asJSON, &object)
	if err == nil && len(mistakes) > 0 {
		err = mistakes[0]
	}
	return object, err
}
