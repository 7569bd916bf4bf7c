package files

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type machineSet struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Replicas int `json:"replicas"`
	} `json:"spec"`
}

func TestKindsOfOneNameAreKeptApart(t *testing.T) {
	set := func(apiVersion string, replicas int) string {
		return fmt.Sprintf(`{"apiVersion":%q,"kind":"MachineSet","metadata":{"name":"a"},"spec":{"replicas":%d}}`, apiVersion, replicas)
	}
	for text, want := range map[string]string{
		kubectlList(set("one.io/v1", 1), set("two.io/v1", 2), set("one.io/v1", 1)):                "one.io:1 two.io:2 true true",
		kubectlList(set("one.io/v9", 1), set("other.io/v1", 2)):                                   "false false",
		`{"apiVersion":"two.io/v1","kind":"MachineSetList","items":[]}`:                           "false true",
		"apiVersion: two.io/v1\nitems: [{metadata: {name: a}, spec: {}}]\nkind: MachineSetList\n": "two.io:0 false true",

		kubectlList(set("one.io/v1", 1), set("one.io/v1", 2)): "MachineSet default/a: differs from the one at",
	} {
		var got string
		sinkOf := func(group string) *sink {
			take := func(m *machineSet) { got += fmt.Sprintf("%s:%d ", group, m.Spec.Replicas) }
			return sinkFor(custom(namespaced(group, "MachineSet")), take).in("v1")
		}
		one := sinkOf("one.io")
		two := sinkOf("two.io")
		_, err := stdin(strings.NewReader(text)).readInto(sinks{one, two})
		got += fmt.Sprint(one.found(), two.found())
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %s, %v, want %s", text, got, err, want)
		}
	}
}
