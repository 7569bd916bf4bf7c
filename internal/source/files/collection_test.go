package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A tree is the text of files by their names.
type tree map[string]string

func (files tree) with(more tree) tree {
	all := maps.Clone(files)
	maps.Copy(all, more)
	return all
}

func (files tree) folder(t *testing.T) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

func (files tree) tar() string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	must(0, w.WriteHeader(&tar.Header{Name: "./link.json", Typeflag: tar.TypeSymlink, Linkname: "absent.json"}))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(0, w.WriteHeader(&tar.Header{Name: "./" + name, Size: int64(len(files[name]))}))
		must(io.WriteString(w, files[name]))
	}
	must(0, w.Close())
	return out.String()
}

func (files tree) zip() string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	must(w.Create("empty.json/"))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(io.WriteString(must(w.Create(name)), files[name]))
	}
	must(0, w.Close())
	return out.String()
}

// saved writes one file, and returns its path.
func saved(t *testing.T, name, text string) string {
	return filepath.Join(tree{name: text}.folder(t), name)
}

type reading struct {
	objects []string
	log     string
	err     error
}

func readLogged(path, stdin string) reading {
	var log bytes.Buffer
	got := &recorder{}
	logger := slog.New(slog.NewTextHandler(&log, nil))
	_, err := Files{Paths: []string{path}, Stdin: strings.NewReader(stdin), Logger: logger}.readInto(got.sinks())
	return reading{slices.Sorted(slices.Values(got.lines)), log.String(), err}
}

// readings are of the files as a folder, a zip, a tar and a tar.gz.
func (files tree) readings(t *testing.T) []reading {
	archive := files.tar()
	return []reading{
		readLogged(files.folder(t), ""), readLogged(saved(t, "bundle.zip", files.zip()), ""),
		readLogged("-", archive), readLogged("-", gzipped(archive)),
	}
}

const resources = "support-bundle-2026-01-31T08_00_00/cluster-resources/"

var (
	deployment = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web"},"spec":{"template":{"spec":{"containers":[{}]}}}}`
	stored     = func(object, version string) string {
		return strings.Replace(object, `"metadata":{`, `"metadata":{"resourceVersion":"`+version+`",`, 1)
	}

	clutter = tree{
		"analysis.json":                   `[{"name":"node.resources","severity":"debug","kind":"node"}]`,
		"version.yaml":                    "apiVersion: v1\nspec: {versionNumber: 1}\n",
		"cluster_version.json":            `{"info":{"major":"1"},"kind":5,"metadata":"none"}`,
		"packages.json":                   `{"items":[{"id":1},2,null]}`,
		"broker/nodes.json":               `[{"name":"rabbit@0"}]`,
		"metrics.json":                    "# HELP up\nup{kind=\"Pod\"} 1\nsum: {a\n",
		"cut.json":                        `{"samples":[1,2`,
		"binary.json":                     "\x00\x01\x02",
		"empty.json":                      "",
		"app.log":                         pod,
		"host-collectors/manifests/a.yml": strings.Replace(pod, "web", "etcd", 1),
	}
	bundle = tree{
		resources + "nodes.json":                 nodeList,
		resources + "pods/shop.json":             podList,
		resources + "deployments/shop.json":      kubectlList(stored(deployment, "7")),
		resources + "events/shop.json":           `{"kind":"EventList","items":[{"involvedObject":{"kind":"Pod"}},{"cut`,
		resources + "resources.json":             `[{"groupVersion":"v1","resources":[{"name":"pods","kind":"Pod"}]}]`,
		resources + "services-errors.json":       `["forbidden"]`,
		resources + "custom-resources/a.io.json": `[{"apiVersion":"a.io/v1","kind":"Node","metadata":{"name":"n1"}}]`,
	}
	rancher = tree{
		"bundle/metadata.yaml":                      "projectname: Longhorn\n",
		"bundle/nodes/n1.zip":                       "PK\x03\x04",
		"bundle/yamls/cluster/v1/nodes.yaml":        asYAML(kubectlList(stored(node, "1"))),
		"bundle/yamls/namespaced/shop/v1/pods.yaml": asYAML(kubectlList(stored(pod, "2"))),
		"bundle/yamls/namespaced/shop/longhorn.io/v1beta2/nodes.yaml": asYAML(
			kubectlList(`{"apiVersion":"longhorn.io/v1beta2","kind":"Node"}`),
		),
	}
	mustGather = tree{
		"image/cluster-scoped-resources/core/nodes/n1.yaml": "---\n" + asYAML(stored(node, "1")),
		"image/namespaces/shop/core/pods.yaml": "---\n" + asYAML(
			`{"apiVersion":"v1","kind":"PodList","items":[`+stored(pod, "2")+`]}`,
		),
		"image/namespaces/shop/pods/web/web.yaml":     "---\n" + asYAML(stored(pod, "3")),
		"image/namespaces/shop/apps/deployments.yaml": asYAML(kubectlList(stored(deployment, "4"))),
	}
)

func TestBundlesAreRead(t *testing.T) {
	for name, c := range map[string]struct {
		files tree
		log   []string
	}{
		"among clutter": {
			clutter.with(tree{"a.yaml": "replicas: {name: 1}\napiVersion: 2\n---\n" + asYAML(kubectlList(node, pod))}),
			[]string{"files=8", "cannot be parsed, and that name no kind that is read\" files=3"},
		},
		"troubleshoot.sh": {bundle.with(tree{"helm/release.yaml": deployment}), []string{"files=2", "events/shop.json"}},
		"older, with no kinds": {bundle.with(tree{
			resources + "nodes.json": "[{" + nodeFields + "}]", resources + "pods/shop.json": `{"items":[{` + podFields + "}]}",
			resources + "deployments/shop.json": `[{"metadata":{"name":"web"},"spec":{"template":{"spec":{"containers":[]}}}}]`,
		}), []string{"files=2", "events/shop.json"}},
		"with pods missing": {
			bundle.with(tree{resources + "pods-errors.json": `{"ml":"forbidden"}`}),
			[]string{"files=3", "events/shop.json", "lacks some or all pods"},
		},
		"with a collector's pod": {bundle.with(tree{
			"probe/probe.json": `{"metadata":{"name":"probe","uid":"u"},"spec":{"containers":[{"name":"collector"}]}}`,
		}), []string{"files=3", "events/shop.json"}},
		"Rancher":     {rancher, []string{"files=2", "some namespaces only"}},
		"must-gather": {mustGather, []string{"some namespaces only"}},
		"with a manifest": {
			tree{"all.json": kubectlList(node, pod, stored(deployment, "1")), "web.json": deployment},
			[]string{`check command with -f" workloads=1 first="Deployment at `},
		},
	} {
		for _, got := range c.files.readings(t) {
			if diff := cmp.Diff(nodeAndPod, got.objects); diff != "" || got.err != nil {
				t.Errorf("%s: %v\n%s", name, got.err, diff)
			}
			isMissing := func(want string) bool { return !strings.Contains(got.log, want) }
			if strings.Count(got.log, "\n") != len(c.log) || slices.ContainsFunc(c.log, isMissing) {
				t.Errorf("%s: logged\n%swant %q", name, got.log, c.log)
			}
		}
	}
}

func TestABrokenNodeOrPodInABundleIsAnError(t *testing.T) {
	other := strings.Replace(pod, "web", "other", 1)
	for name, c := range map[string]struct{ text, want string }{
		resources + "pods/ml.json": {`[{"metadata":{"name":"cut`, "cut short"},
		"x/nodes.json":             {`{"kind":"Status","message":"forbidden"}`, "forbidden"},
		"x/nodes.yaml":             {"\x00\x01\x02\x03", "control characters"},
		"cut.json":                 {kubectlList(other)[:80], "cut short"},
		"cut.yaml":                 {"apiVersion: v1\nitems:\n" + asYAML("["+other+"]"), "cut short"},
		"typo.json":                {strings.Replace(other, "Exists", "Exist", 1), "did you mean"},
		"slip.json":                {strings.Replace(other, "Pod", "pod", 1), "did you mean"},
		"kindless.yaml":            {"metadata: {name: a}\nspec: {containers: []}", "kind: missing"},
		"late.yaml":                {"a: [\n---\n" + strings.Repeat("# far below\n", 20_000) + asYAML(other), "invalid YAML"},
		"kindless.json":            {`[{"metadata":{"name":"a","uid":"u"},"spec":{"containers":[]}}]`, "kind: missing"},
		"twice.json":               {strings.Replace(node, "gpu", "tpu", 1), "differs from"},
	} {
		for _, got := range bundle.with(tree{name: c.text}).readings(t) {
			if got.err == nil || !strings.Contains(got.err.Error(), name) || !strings.Contains(got.err.Error(), c.want) {
				t.Errorf("%s: got %v, want %q", name, got.err, c.want)
			}
		}
	}
}

func TestBrokenArchivesAreRefused(t *testing.T) {
	whole := gzipped(bundle.with(clutter).tar())
	for cut := 0; cut < len(whole); cut += 7 {
		if got := readLogged("-", whole[:cut]); got.err == nil {
			t.Errorf("cut at %d of %d: read %q", cut, len(whole), got.objects)
		}
	}
	zipped := bundle.zip()
	for _, text := range []string{zipped[:len(zipped)/2], zipped[:len(zipped)-1]} {
		if got := readLogged(saved(t, "bundle.zip", text), ""); got.err == nil || !strings.Contains(got.err.Error(), "cut short") {
			t.Errorf("a cut zip: %+v", got)
		}
	}
	var huge bytes.Buffer
	must(0, tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "audit.log", Size: 17 << 30}))
	for text, want := range map[string]string{
		huge.String(): "limit of 16 GiB", "PK\x03\x04...": "pass its path", clutter.tar(): "no Kubernetes objects",
	} {
		if got := readLogged("-", text); got.err == nil || !strings.Contains(got.err.Error(), want) {
			t.Errorf("got %v, want %q", got.err, want)
		}
	}
}

func TestAWrongTypeMattersOnlyWhereItIsRead(t *testing.T) {
	for text, want := range map[string]string{
		nodeWith("status: {nodeInfo: {machineID: 12345678901234567890123456789012, kernelVersion: 6.1}}"): "",
		nodeWith("status: {nodeInfo: {machineID: 1e99999}, images: 5}\nspec: {unschedulable: yes}"):       "",
		podWith("containers: [{env: [{name: PORT, value: 80}], args: [1]}], hostNetwork: yes"):            "",

		nodeWith("status: {nodeInfo: {machineID: 1}, capacity: {cpu: many}}"): "status.capacity.cpu: must be a quantity",
		nodeWith("status: {nodeInfo: {machineID: 1}}\nspec: {taint: []}"):     `did you mean "taints"?`,
		nodeWith("status: 5"): "status: must be a mapping",
		podWith("containers: [{args: [1], ports: [{hostPort: http}]}]"): "ports[0].hostPort: must be a whole number",
	} {
		if _, _, err := read(text); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}

func TestAnObjectOfManyShortValuesIsRefusedCheaply(t *testing.T) {
	for name, text := range map[string]string{
		"flow YAML":  podWith("args: [" + strings.Repeat("a,", 2*maxYAMLValues) + "]"),
		"block YAML": "kind: Pod\nargs:\n" + strings.Repeat("- a\n", 1<<20),
		"JSON":       `{"kind":"Pod","metadata":{"name":"a"},"spec":{"containers":[` + strings.Repeat("{},", 2*maxDecodedValues) + "{}]}}",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := read(text)
		runtime.ReadMemStats(&after)
		times := int(after.TotalAlloc-before.TotalAlloc) / len(text)
		if err == nil || !strings.Contains(err.Error(), "values in one") || times > 40 {
			t.Errorf("%s: %v, after allocating %d times its size", name, err, times)
		}
	}
}

func TestRanchersNullsAreEmptyValues(t *testing.T) {
	const text = `
kind: Pod
metadata: {name: web, creationTimestamp: "null", labels: {role: "null", "null": 'say "null'}}
spec:
  priority: 2.000001e+09
  tolerations: [{key: gpu, operator: Exists, value: "null"}]
  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
    {matchExpressions: [{key: role, operator: In, values: ["null", "null"]}]}]}}}
`
	got := &recorder{}
	must(Files{Paths: []string{saved(t, "yamls/namespaced/shop/v1/pods.yaml", text)}}.readInto(got.sinks()))
	required := got.pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	values := required.NodeSelectorTerms[0].MatchExpressions[0].Values
	wantLabels := map[string]string{"role": "", "null": `say "null`}
	if !maps.Equal(got.pod.Labels, wantLabels) || !slices.Equal(values, []string{"", ""}) || *got.pod.Spec.Priority != 2_000_001_000 {
		t.Errorf("%v", got.pod)
	}

	must(stdin(strings.NewReader("kind: Pod\nmetadata: {name: web, labels: {role: 'null'}}")).readInto(got.sinks()))
	if got.pod.Labels["role"] != "null" {
		t.Errorf("outside such a bundle: %v", got.pod.Labels)
	}
}
