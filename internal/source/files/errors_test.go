package files

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
)

func podWith(spec string) string   { return "kind: Pod\nmetadata: {name: web}\nspec: {" + spec + "}\n" }
func nodeWith(rest string) string  { return "kind: Node\nmetadata: {name: n1}\n" + rest + "\n" }
func tolerating(one string) string { return podWith("tolerations: [{key: a}, {" + one + "}]") }

func requiring(term string) string {
	return podWith("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + term + "]}}}")
}

// bomb nests ten levels of ten aliases, each level written by format.
func bomb(format string) string {
	text := "kind: Pod\nl0: &l0 {a: b}\n"
	for i := 1; i <= 10; i++ {
		text += fmt.Sprintf("l%d: &l%[1]d "+format+"\n", i, strings.Repeat(fmt.Sprintf("*l%d, ", i-1), 10))
	}
	return text
}

func brokenFiles() []struct{ text, want string } {
	large := largeYAML(node, pod)
	lineOf := func(text, part string) int {
		before, _, _ := strings.Cut(text, part)
		return 1 + strings.Count(before, "\n")
	}
	return []struct{ text, want string }{
		{
			tolerating("key: b, operator: Equa1"),
			`:3: pod default/web: spec.tolerations[1].operator: unknown value "Equa1"; did you mean "Equal"?`,
		},
		{tolerating("key: b, effect: noschedule"), `effect: unknown value "noschedule"; did you mean "NoSchedule"?`},
		{tolerating("key: b, operator: In"), `use one of Equal, Exists, Lt, Gt`},
		{tolerating("effect: NoSchedule"), `operator: must be "Exists" when key is empty`},
		{tolerating("key: b, operator: Exists, value: c"), `value: must be empty`},
		{tolerating("key: b, tolerationSeconds: 5"), `effect: must be "NoExecute"`},
		{tolerating("key: b, operator: Gt, value: high"), `value: must be a whole number`},
		{tolerating("key: b, value: true"), `spec.tolerations[1].value: must be a string, not true; put it in quotes`},
		{tolerating("key: b, tolerationSeconds: 5m"), `tolerationSeconds: must be a whole number, not "5m"`},
		{tolerating("key: b, vlaue: c"), `spec.tolerations[1].vlaue: unknown field; did you mean "value"?`},
		{tolerating("key: b, toleration_seconds: 5"), `did you mean "tolerationSeconds"?`},
		{tolerating("key: b, key: c"), `:3: invalid YAML: key "key" already set in map`},
		{podWith("Tolerations: []"), `spec.Tolerations: unknown field; did you mean "tolerations"?`},
		{podWith("tolerations: {key: a}"), `spec.tolerations: must be a list, not a mapping`},
		{podWith("containers: [{tolerations: []}]"), `spec.containers[0].tolerations: unknown field here; it belongs under spec`},
		{
			podWith("containers: [{resources: {requests: {memory: 2GB}}}]"),
			`spec.containers[0].resources.requests.memory: must be a quantity such as 500m or 2Gi, not "2GB"`,
		},
		{podWith("containers: [{resources: {limits: {cpu: -1}}}]"), `limits.cpu: must not be negative`},
		{podWith("containers: [{resources: {limits: {CPU: 1}}}]"), `limits.CPU: unknown resource; did you mean "cpu"?`},
		{podWith(`overhead: {cpu: "1e-999999999"}`), `spec.overhead.cpu: "1e-999999999" is out of range`},
		{requiring(""), `nodeSelectorTerms: needs at least one term`},
		{
			requiring("{matchExpressions: [{key: a, operator: in, values: [b]}]}"),
			`[0].matchExpressions[0].operator: unknown value "in"; did you mean "In"?`,
		},
		{requiring("{matchExpressions: [{key: a, operator: In}]}"), `values: needs at least one`},
		{requiring("{matchExpression: []}"), `did you mean "matchExpressions"?`},
		{requiring("{matchFields: [{key: metadata.name, operator: In, values: [a, b]}]}"), `needs exactly one node name`},
		{nodeWith("spec: {taints: [{key: a}]}"), `node n1: spec.taints[0].effect: missing`},
		{
			nodeWith("spec: {taints: [{key: a, effect: NoExecute}, {key: a, value: b, effect: NoExecute}]}"),
			`spec.taints[1]: has the same key and effect as spec.taints[0]`,
		},
		{nodeWith("spec: {taints: [{key: a, effect: NoExecute, timeAdded: today}]}"), `timeAdded: must be a time such as`},
		{nodeWith("taints: []"), `taints: unknown field here; it belongs under spec`},
		{
			"kind: DaemonSet\nmetadata: {name: a}\nspec: {tolerations: []}",
			`DaemonSet default/a: spec.tolerations: unknown field here; it belongs under spec.template.spec`,
		},
		{"kind: pod\nmetadata: {name: web}", `kind: unknown value "pod"; did you mean "Pod"?`},
		{"apiVersion: v1\nmetadata: {name: web}", `"web": kind: missing`},
		{"kind: Pod\nspec: {}", `pod: metadata.name: missing`},
		{"kind: Pod\nmetadata: {name: \"\\e[2J\"}\nspec: 5", `pod "default/\x1b[2J": spec: must be a mapping`},
		{"kind: Pod\nspec:\n\ttolerations: []", `:3: invalid YAML: found character that cannot start any token`},
		{"kind: Pod\nmetadata:\n  name: {{ .Name }}", `:3: invalid YAML: a key must be plain text`},
		{node + "\n" + strings.Replace(node, "gpu", "tpu", 1), `:2: node n1: differs from the one at standard input:1`},
		{strings.Replace(node, `"spec"`, `"spec":{},"spec"`, 1), `node n1: spec: appears twice`},
		{strings.Replace(indented(kubectlList(node)), `"n1"`, `n1`, 1), `:8: invalid JSON: invalid character '1'`},
		{strings.Replace(indented(kubectlList(node)), `"n1"`, `"n1`, 1), `:8: invalid JSON`},
		{kubectlList(node, "null"), `kind: missing`},
		{kubectlList(node, ""), `:1: invalid JSON: invalid character ']'`},
		{"```yaml\n" + asYAML(node), ":1: invalid YAML: found character that cannot start any token; the line starts with \"```yaml\""},
		{"kind:\u00a0Pod\nspec: {}", ":2: invalid YAML"},
		{"kind: \uff30\uff4f\uff44\nmetadata: {name: web}", "is not plain ASCII"},
		{`{"kind":"List","items":{}}`, `items: must be a list`},
		{strings.Replace(podList, `"metadata":{}`, `"metadata":{"continue":"abc"}`, 1), `only one page of a longer list`},
		{
			`{"kind":"Status","apiVersion":"v1","message":"pods is forbidden"}`,
			`an error from the API server, not a dump: "pods is forbidden"`,
		},

		{strings.Replace(large, "Exists", "Exist", 1), fmt.Sprintf(":%d: pod shop/web:", lineOf(large, "operator: Exists"))},
		{strings.Replace(large, "name: n1", "name: n1: x", 1), fmt.Sprintf(":%d: invalid YAML", lineOf(large, "name: n1"))},
		{large[:len(large)-80], "the file is cut short"},
		{kubectlList(node, pod)[:200], "the file is cut short"},
		{node + "\n" + logs[:70], ":2: the file is cut short"},

		{"", "no Kubernetes objects"},
		{"NAME   STATUS\nn1     Ready\n", "no Kubernetes objects"},
		{kubectlList(), "no nodes, pods or DaemonSets"},
		{"apiVersion: apps/v1\nkind: Deployment\n", `no nodes, pods or DaemonSets, only ["Deployment"]`},
		{"k8s\x00\n\x09", "control characters are not allowed"},
		{asYAML(node) + "# caf\xe9\n", "UTF-8"},
		{strings.ReplaceAll(asYAML(node)+"---\n"+asYAML(pod), "\n", "\r"), "end lines with LF or CRLF"},
		{"# saved\n" + node + "\n" + pod, "more text follows the document"},
		{asYAML(node) + "...\nmetadata: {name: lost}", "more text follows the document"},
		{
			asYAML(kubectlList(node)) + asYAML(nodeList) + logs + "---\n" + strings.Replace(asYAML(pod), "Exists", "Exist", 1),
			fmt.Sprintf(":%d: pod shop/web",
				lineOf(asYAML(kubectlList(node))+asYAML(nodeList)+logs+"---\n"+asYAML(pod), "operator")),
		},
		{nodeWith("spec: {taints: [{key: a, value: yes, effect: NoSchedule}]}"), "must be a string, not true; put it in quotes"},
		{"kind: Pod\na: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 90) + "]", "aliases expand beyond the limit"},

		{bomb("[%s]"), "aliases expand beyond the limit"},
		{bomb("{<<: [%s]}"), "aliases expand beyond the limit"},
		{"kind: Pod\nspec: &a [*a]", "nested deeper than the limit"},
		{`{"spec":` + strings.Repeat("[", 20_000), "exceeded max depth"},
		{kubectlList(kubectlList(kubectlList(kubectlList(kubectlList(kubectlList(kubectlList(node))))))), "nested deeper than the limit"},
		{"spec: " + strings.Repeat("[", 20_000), "exceeded max depth"},
		{kubectlList(`"` + strings.Repeat("x", 18<<20) + `"`), "limit of 16 MiB"},
		{strings.Repeat("x", 18<<20), "limit of 16 MiB"},
		{strings.Repeat("some words\n", 1<<20), "limit of 500000 lines"},
	}
}

func TestBrokenFilesAreExplained(t *testing.T) {
	for _, c := range brokenFiles() {
		_, _, err := read(c.text)
		if err == nil || !strings.HasPrefix(err.Error(), "standard input:") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.300s\n got: %v\nwant: %s", c.text, err, c.want)
		}
	}
}

func TestOddButStoredObjectsAreRead(t *testing.T) {
	for _, text := range []string{
		tolerating(`key: b, operator: Gt, value: "5"`),
		tolerating("key: a"),
		tolerating("operator: Exists, effect: NoExecute, tolerationSeconds: -5"),
		requiring("{}"),
		requiring("{matchExpressions: [{key: a, operator: Gt, values: [high]}]}"),
		podWith(`nodeSelector: {hash: "12e45678"}, workloadRef: {name: a}, resourcePools: [], nodeSelectorPolicy: a`),
		podWith("volumes: [{name: a, secret: {defaultMode: 0644}}], hostNetwork: True"),
		nodeWith("spec: {taints: [{key: a, effect: NoExecute}, {key: a, value: 2026-01-01, effect: NoSchedule}]}"),
	} {
		if _, _, err := read(text); err != nil {
			t.Errorf("%s\n%v", text, err)
		}
	}
}

func TestOversizedFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sparse.json")
	must(0, os.WriteFile(path, []byte(node), 0o600))
	must(0, os.Truncate(path, 16<<30+1))
	got := &recorder{}
	_, err := Files{Paths: []string{path}}.readInto(got.sinks())
	if err == nil || !strings.Contains(err.Error(), "limit of 16 GiB") || got.lines != nil {
		t.Errorf("read %q, %v", got.lines, err)
	}
}

// FuzzRead wants objects or else an error that names the file and is safe to print.
func FuzzRead(f *testing.F) {
	add := func(text string) {
		if len(text) < 4<<10 {
			f.Add(text)
		}
	}
	for _, text := range forms() {
		add(text)
	}
	for _, c := range brokenFiles() {
		add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _, err := read(text)
		switch {
		case err == nil && len(got.lines) == 0:
			t.Error("no objects and no error")
		case err != nil && (!strings.HasPrefix(err.Error(), "standard input:") || strings.ContainsFunc(err.Error(), unicode.IsControl)):
			t.Errorf("error %q", err)
		}
	})
}

// endless repeats its text for ever, and counts what was read.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.text[(e.read+i)%len(e.text)]
	}
	e.read += len(p)
	return len(p), nil
}

func TestGigabytesOfBlankLinesAreRefusedAtTheirStart(t *testing.T) {
	// gzip's members can be concatenated, so this stands for any amount.
	megabyte := gzipped(strings.Repeat("\n", 1<<20))
	for _, before := range []string{"", asYAML(node), node, `{"items":[`} {
		blank := &endless{text: megabyte}
		_, err := stdin(io.MultiReader(strings.NewReader(gzipped(before)), blank)).readInto(new(recorder).sinks())
		if megabytes := blank.read / len(megabyte); err == nil || !strings.Contains(err.Error(), "limit of") || megabytes > 32 {
			t.Errorf("after %q and %d MiB: %v", before, megabytes, err)
		}
	}
}

func TestASlipInAStoredObjectIsOnlyAWarning(t *testing.T) {
	got := readLogged("-", "kind: Pod\nmetadata: {name: web, uid: u}\nspec: {nodeNames: [a]}")
	if got.err != nil || !strings.Contains(got.log, "standard input:3: pod default/web: spec.nodeNames: unknown field") {
		t.Errorf("%+v", got)
	}
}
