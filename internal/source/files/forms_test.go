package files

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

// A recorder is a sink that keeps a line for each object.
type recorder struct {
	lines []string
	node  *corev1.Node
	pod   *corev1.Pod
}

func (r *recorder) Node(n *corev1.Node) {
	r.node = n
	line := "node " + n.Name
	for _, taint := range n.Spec.Taints {
		line += " " + taint.ToString()
	}
	r.lines = append(r.lines, line)
}

func (r *recorder) Pod(p *corev1.Pod) {
	r.pod = p
	line := "pod " + p.Namespace + "/" + p.Name
	for _, toleration := range p.Spec.Tolerations {
		line += " " + toleration.Key
	}
	r.lines = append(r.lines, line)
}

func (r *recorder) DaemonSet(d *appsv1.DaemonSet) {
	r.lines = append(r.lines, "daemonset "+d.Namespace+"/"+d.Name)
}

func (r *recorder) Lease(l *coordinationv1.Lease) { r.lines = append(r.lines, "lease "+l.Name) }

func (r *recorder) sinks() sinks {
	return sinks{sinkOf("nodes", r.Node), sinkOf("pods", r.Pod), sinkOf("daemonsets", r.DaemonSet), sinkOf("leases", r.Lease)}
}

// sinkOf reads a resource as Cluster does.
func sinkOf[P kinds.Object](resource string, take func(P)) *sink {
	i := slices.IndexFunc(kinds.All, func(k kinds.Kind) bool { return k.Name() == resource })
	return savedSink(kinds.All[i], func(o kinds.Object) { take(o.(P)) })
}

func (f Files) readInto(all sinks) (savedAt time.Time, err error) {
	l := &loader{Files: f, sinks: all, namespace: "default"}
	err = l.readAll()
	return l.clock.savedAt(), err
}

func stdin(r io.Reader) Files { return Files{Paths: []string{"-"}, Stdin: r} }

func read(text string) (*recorder, time.Time, error) {
	r := &recorder{}
	newest, err := stdin(strings.NewReader(text)).readInto(r.sinks())
	return r, newest, err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const (
	nodeFields = `"metadata":{"name":"n1"},"spec":{"taints":[{"key":"gpu","value":"true","effect":"NoSchedule"}]}`
	podFields  = `"metadata":{"name":"web","namespace":"shop","annotations":{"note":"a \"quote\", a } and\n- kind: Node\n---\n\\"}},` +
		`"spec":{"tolerations":[{"key":"gpu","operator":"Exists"}]}`
	node     = `{"apiVersion":"v1","kind":"Node",` + nodeFields + `}`
	pod      = `{"apiVersion":"v1","kind":"Pod",` + podFields + `}`
	nodeList = `{"kind":"NodeList","apiVersion":"v1","metadata":{},"items":[{` + nodeFields + `}]}`
	podList  = `{"kind":"PodList","apiVersion":"v1","metadata":{},"items":[{` + podFields + `}]}`
	logs     = "==== START logs for container app of pod shop/web ====\n" + `{"kind":"Pod"` + "\n---\n\x00\xff no newline" +
		"==== END logs for container app of pod shop/web ====\n"
)

var nodeAndPod = []string{"node n1 gpu=true:NoSchedule", "pod shop/web gpu"}

func kubectlList(items ...string) string {
	return `{"apiVersion":"v1","items":[` + strings.Join(items, ",") + `],"kind":"List","metadata":{"resourceVersion":""}}`
}

func asYAML(text string) string { return string(must(yaml.JSONToYAML([]byte(text)))) }

func indented(text string) string {
	return string(must(json.MarshalIndent(json.RawMessage(text), "", "    "))) + "\n"
}

func utf16(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	return must(unicode.UTF16(order, mark).NewEncoder().String(text))
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(io.WriteString(w, text))
	must(0, w.Close())
	return out.String()
}

// padding is an item of no interest that makes a YAML List too large to be parsed whole. A comment is the quickest to parse.
var padding = "- {apiVersion: v1, kind: ConfigMap} # " + strings.Repeat("x", partBytes) + "\n"

func yamlItems(items ...string) string { return asYAML("[" + strings.Join(items, ",") + "]") }

// largeYAML is a List whose items come after padding.
func largeYAML(items ...string) string {
	return strings.Replace(asYAML(kubectlList(items...)), "items:\n", "items:\n"+padding, 1)
}

func forms() map[string]string {
	large := largeYAML(node, pod)
	return map[string]string{
		"kubectl JSON":          indented(kubectlList(node, pod)),
		"kubectl YAML":          asYAML(kubectlList(node, pod)),
		"compact JSON":          kubectlList(node, pod),
		"large YAML":            large,
		"large YAML with CRLF":  crlf(large),
		"large YAML, indented":  "kind: List\nitems: # all\n\n  " + strings.ReplaceAll(padding+yamlItems(node, pod), "\n", "\n  "),
		"YAML documents":        "# saved\n---\n" + asYAML(node) + "...\n--- # next\n\n---\n" + asYAML(pod) + "---\n",
		"YAML appended with >>": asYAML(kubectlList(node)) + asYAML(kubectlList(pod)),
		"JSON appended with >>": indented(kubectlList(node)) + indented(kubectlList(pod)),
		"JSON lines":            node + "\n" + pod,
		"JSON and YAML":         node + "\n---\n" + asYAML(pod),
		"JSON array":            "[" + node + "," + pod + "]",
		"YAML sequence":         asYAML("[" + node + "," + pod + "]"),
		"nested lists":          kubectlList(kubectlList(node), podList),
		"raw API lists":         nodeList + podList,
		"raw list, kind last":   `{"items":[{` + nodeFields + `}],"kind":"NodeList"}` + pod,
		"cluster-info dump": indented(nodeList) +
			`{"kind":"EventList","items":[{"reason":"x"}]}{"kind":"ServiceList","items":null}` + "\n" +
			logs + indented(podList) + logs,
		"cluster-info dump, YAML": asYAML(nodeList) + logs + "---\n" + asYAML(podList) + logs,
		"the same object twice":   asYAML(kubectlList(node, pod)) + "---\n" + podList,
		"UTF-8 with a mark":       "\ufeff" + crlf(indented(kubectlList(node, pod))),
		"PowerShell JSON":         utf16(crlf(indented(kubectlList(node, pod))), unicode.LittleEndian, unicode.UseBOM),
		"PowerShell YAML":         utf16(crlf(asYAML(kubectlList(node, pod))), unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":                utf16(kubectlList(node, pod), unicode.BigEndian, unicode.UseBOM),
		"gzip":                    gzipped(kubectlList(node, pod)),
		"large YAML, appended":    large + large,
		"large raw YAML": "apiVersion: v1\nitems:\n" + yamlItems("{"+nodeFields+"}") + padding + padding +
			"kind: NodeList\n---\n" + asYAML(pod),
		"a long line in a log": nodeList + "\n" + strings.Replace(logs, "no newline", strings.Repeat("x", 128<<10-30), 1) + podList,
		"a custom resource's Node": kubectlList(
			`{"apiVersion":"longhorn.io/v1beta2","kind":"Node","metadata":{"name":"n1"},"spec":{"taints":5}}`,
			node,
			pod,
		),
		"fields of newer versions": kubectlList(node, strings.Replace(pod, `"operator"`, `"expression":"x","operator"`, 1)),
		"flow style and anchors": `{kind: List, items: [
  {kind: Node, metadata: {name: n1}, spec: {taints: [&t {key: &k gpu, value: "true", effect: NoSchedule}]}},
  {kind: Pod, metadata: {<<: [{name: other}, {namespace: shop}], name: web}, spec: {tolerations: [{key: *k}]}},
]}`,
	}
}

func TestEveryFormGivesTheSameObjects(t *testing.T) {
	for name, text := range forms() {
		t.Run(name, func(t *testing.T) {
			got := &recorder{}
			// Short reads put the edge of the buffer inside tokens.
			shorten := iotest.OneByteReader
			if len(text) > partBytes {
				shorten = iotest.HalfReader
			}
			if _, err := stdin(shorten(strings.NewReader(text))).readInto(got.sinks()); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(nodeAndPod, got.lines); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTruncatedListIsRefusedWhereverItIsCut(t *testing.T) {
	whole := asYAML(kubectlList(node, pod))
	for name, text := range map[string]string{
		"JSON": strings.TrimSpace(indented(kubectlList(node, pod))),
		"YAML": whole[:strings.LastIndex(whole, "List")+len("List")], // nothing after the kind matters
		"gzip": gzipped(whole),
	} {
		for cut := range len(text) {
			if got, _, err := read(text[:cut]); err == nil {
				t.Errorf("%s cut after %q: read %q", name, text[:cut], got.lines)
			}
		}
	}
}

func TestFolder(t *testing.T) {
	dir := tree{
		"nodes.json":        nodeList,
		"shop/pods.YAML":    asYAML(podList),
		"shop/events.json":  `{"kind":"EventList","items":[]}`,
		"shop/web/logs.txt": "{ not JSON",
		"values.yaml":       "replicas: 2\n",
		".git/broken.json":  "{",
		"shop/._pods.json":  "\x00\x05\x16\x07",
		"zz/daemonsets.yml": "kind: DaemonSet\napiVersion: apps/v1\nmetadata: {name: agent}\n",
		"zz/leases.json": `{"kind":"LeaseList","items":[{"metadata":{"name":"kube-controller-manager","namespace":"kube-system"}},` +
			`{"metadata":{"name":"n1","namespace":"kube-node-lease"}}]}`,
		"zz/nothing-yet.yaml": "",
	}.folder(t)
	got := &recorder{}
	if _, err := (Files{Paths: []string{dir, filepath.Join(dir, "nodes.json")}}).readInto(got.sinks()); err != nil {
		t.Fatal(err)
	}
	want := []string{nodeAndPod[0], nodeAndPod[1], "daemonset default/agent", "lease kube-controller-manager"}
	if diff := cmp.Diff(want, got.lines); diff != "" {
		t.Error(diff)
	}

	for path, want := range map[string]string{
		"zz/nothing-yet.yaml": "nothing-yet.yaml: no Kubernetes objects",
		"absent.yaml":         "absent.yaml: no such file",
	} {
		_, err := (Files{Paths: []string{dir, filepath.Join(dir, path)}}).readInto(new(recorder).sinks())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestManifestsGetTheAPIServersDefaults(t *testing.T) {
	got, _, err := read(`
kind: Node
metadata: {name: n1}
status: {capacity: {cpu: 4, nvidia.com/gpu: 1}}
---
kind: Pod
metadata: {name: train}
spec:
  resources: {limits: {cpu: 3, memory: 1Gi}}
  initContainers: [{name: fetch, resources: {limits: {cpu: .5}}}]
  containers: [{name: app, resources: {requests: {cpu: 1}, limits: {cpu: 2, nvidia.com/gpu: 1}}}]
`)
	if err != nil {
		t.Fatal(err)
	}
	for want, list := range map[string]corev1.ResourceList{
		`{"cpu":"4","nvidia.com/gpu":"1"}`: got.node.Status.Allocatable,
		`{"cpu":"1","nvidia.com/gpu":"1"}`: got.pod.Spec.Containers[0].Resources.Requests,
		`{"cpu":"500m"}`:                   got.pod.Spec.InitContainers[0].Resources.Requests,
		`{"memory":"1Gi"}`:                 got.pod.Spec.Resources.Requests,
	} {
		if text := string(must(json.Marshal(list))); text != want {
			t.Errorf("got %s, want %s", text, want)
		}
	}
	if got.pod.Namespace != "default" {
		t.Errorf("namespace %q", got.pod.Namespace)
	}
}

func TestNewestIsAMomentThatHasPassed(t *testing.T) {
	const created = "kind: Pod\nmetadata:\n  name: a\n  creationTimestamp: 2026-01-01T10:00:00Z\n"
	for text, want := range map[string]string{
		"kind: Pod\nmetadata: {name: a}": "00:00:00",
		created:                          "10:00:00",
		created + "  deletionTimestamp: 2026-01-01T12:00:00Z":                                                    "10:00:00",
		created + "  deletionTimestamp: 2026-01-01T12:00:00Z\n  deletionGracePeriodSeconds: 3600":                "11:00:00",
		created + "  managedFields: [{time: '2026-01-01T12:30:00+02:00'}]":                                       "10:30:00",
		"kind: Node\nmetadata: {name: a}\nstatus: {conditions: [{lastHeartbeatTime: '2026-01-01T10:05:00Z'}]}\n": "10:05:00",
	} {
		if _, newest, err := read(text); err != nil || newest.Format(time.TimeOnly) != want {
			t.Errorf("%s\ngot %v, %v, want %s", text, newest, err, want)
		}
	}
}

// manyPods is a List that is made as it is read.
type manyPods struct {
	head, item, tail string
	made, count      int
	pending          bytes.Buffer
}

func (m *manyPods) Read(p []byte) (int, error) {
	if m.made == 0 {
		m.pending.WriteString(m.head)
	}
	for m.made < m.count && m.pending.Len() < len(p) {
		m.pending.WriteString(strings.Replace(m.item, "web", fmt.Sprint("web-", m.made), 1))
		m.made++
		if m.made == m.count {
			m.pending.WriteString(m.tail)
		}
	}
	return m.pending.Read(p)
}

func largeLists(count int) map[string]*manyPods {
	return map[string]*manyPods{
		"JSON":     {count: count, head: `{"apiVersion":"v1","items":[`, item: indented(pod) + ",", tail: node + `],"kind":"List"}`},
		"YAML":     {count: count, head: "apiVersion: v1\nitems:\n", item: yamlItems(pod), tail: "kind: List\n"},
		"raw YAML": {count: count, head: "apiVersion: v1\nitems:\n", item: yamlItems("{" + podFields + "}"), tail: "kind: PodList\n"},
	}
}

// A lagMeter is a sink that notes how far reading runs ahead of it.
type lagMeter struct {
	source      *manyPods
	pods, worst int
}

func (l *lagMeter) Pod(*corev1.Pod) {
	l.pods++
	l.worst = max(l.worst, l.source.made-l.pods)
}

func TestLargeListsAreStreamed(t *testing.T) {
	const count = 3_000
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // each core gets its share at once
	for name, source := range largeLists(count) {
		if name != "JSON" {
			source.item += "# " + strings.Repeat("x", 2<<10) + "\n" // so that few pods fill a part
		}
		meter := &lagMeter{source: source}
		if _, err := stdin(source).readInto(sinks{sinkOf("pods", meter.Pod)}); err != nil || meter.pods != count {
			t.Errorf("%s: read %d pods, %v", name, meter.pods, err)
		}
		// Items without a kind have to wait for that of their list.
		if name != "raw YAML" && meter.worst > count/2 {
			t.Errorf("%s: %d pods were held at once", name, meter.worst)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for name := range largeLists(0) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				source := largeLists(10_000)[name]
				must(stdin(source).readInto(sinks{sinkOf("pods", func(*corev1.Pod) {})}))
			}
		})
	}
}
