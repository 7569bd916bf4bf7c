package files

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/state/manifest"
)

// maxTemplateDepth is how far below an object's spec a template is looked for. A JobSet's is the deepest known, at 5.
const maxTemplateDepth = 12

// A customObject is one of a kind that has no sink of its own.
type customObject struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              json.RawMessage `json:"spec"`
}

// A customReader makes workloads of the pod templates in objects of any kind.
type customReader struct {
	loader *loader
	set    *manifest.Set
	// sinks find the objects that come twice.
	sinks map[metav1.TypeMeta]*sink
}

func (r *customReader) read(o object) error {
	mayHoldTemplates := bytes.Contains(o.json, []byte(`"containers"`))
	if !mayHoldTemplates && !r.mayMatter(o.TypeMeta) {
		return nil
	}
	if r.sinks[o.TypeMeta] == nil {
		r.sinks[o.TypeMeta] = sinkFor(custom(namespaced("", o.Kind)), func(*customObject) {})
	}
	o.sink = r.sinks[o.TypeMeta]
	value := &customObject{}
	if _, err := unmarshal(o.json, value, nil); err != nil {
		return r.loader.locateError(o, err)
	}
	value.Name = cmp.Or(value.Name, value.GenerateName)
	written := record.Key{Namespace: value.Namespace, Name: value.Name}
	value.Namespace = cmp.Or(value.Namespace, r.loader.namespace)
	o.value = value

	if isFirst, err := r.loader.remember(o); !isFirst {
		return err
	}
	found := findTemplates(value.Spec, template{path: "spec"}, 0)
	if len(found) == 0 && r.mayMatter(o.TypeMeta) {
		r.set.NotRead = append(r.set.NotRead, manifest.Reference{TypeMeta: o.TypeMeta, Key: written})
	}
	for _, t := range found {
		w := &manifest.Workload{Kind: o.Kind, ObjectMeta: value.ObjectMeta, Custom: true}
		if err := fillWorkload(w, t, len(found) > 1); err != nil {
			return r.loader.locateError(o, err)
		}
		r.set.Workloads = append(r.set.Workloads, w)
	}
	return nil
}

// mayMatter is true of a custom kind, and of a kind that is read in other versions. The rest of Kubernetes' own make no pod.
func (r *customReader) mayMatter(meta metav1.TypeMeta) bool {
	group := meta.GroupVersionKind().Group
	isReadOtherwise := slices.ContainsFunc(r.loader.sinks, func(s *sink) bool { return s.Group == group && s.Kind == meta.Kind })
	return isReadOtherwise || isCustomGroup(group) && !strings.HasSuffix(group, ".k8s.io")
}

func fillWorkload(w *manifest.Workload, t template, isOneOfSeveral bool) error {
	if err := decodeTemplate(t.json, &w.Template); err != nil {
		return manifest.Within(t.path, err)
	}
	if t.claims != nil {
		// Claims in another form are the controller's own business.
		if _, err := unmarshal(t.claims, &w.ClaimTemplates, nil); err != nil {
			w.ClaimTemplates = nil
		}
	}
	if t.hasCount || isOneOfSeveral {
		w.Replicas = new(t.count())
	}
	if isOneOfSeveral {
		w.TemplatePath = t.path
	}
	w.SuspendIf(t.suspended)
	return nil
}

var templateFields = sync.OnceValue(func() fieldSet { return fieldsOf(reflect.TypeFor[corev1.PodTemplateSpec](), nil) })

func decodeTemplate(text []byte, into *corev1.PodTemplateSpec) error {
	oddFields, err := unmarshal(text, into, nil)
	if err != nil {
		return err
	}
	for _, odd := range oddFields {
		if odd.isRepeated {
			return errRepeated(odd.path)
		}
		// A kind may add fields of its own, so only a likely mistake counts.
		if mistake := templateFields().mistakeAt(odd.path, false); mistake != "" {
			return manifest.Invalid(odd.path, "%s", mistake)
		}
	}
	return manifest.ValidateNew(into)
}

// A template is a pod template, with what the fields on the way to it say of its pods.
type template struct {
	path string
	json []byte
	// replicas is the product of the counts on the way, if there were any.
	replicas  int64
	hasCount  bool
	suspended bool
	claims    []byte
}

func (t template) count() int32 {
	if !t.hasCount {
		return 1
	}
	return int32(t.replicas)
}

// findTemplates returns the pod templates in a value. A template is a field with a
// name such as template or podTemplate, which has containers in its spec.
func findTemplates(value json.RawMessage, at template, depth int) (found []template) {
	if depth > maxTemplateDepth || !bytes.Contains(value, []byte(`"containers"`)) {
		return nil
	}
	var items []json.RawMessage
	if json.Unmarshal(value, &items) == nil {
		for i, item := range items {
			inner := at
			inner.path = fmt.Sprintf("%s[%d]", at.path, i)
			found = append(found, findTemplates(item, inner, depth+1)...)
		}
		return found
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(value, &fields) // a string has none
	// A whole object within another is for another cluster, or for some later event.
	if fields["apiVersion"] != nil && fields["kind"] != nil {
		return nil
	}
	at.note(fields)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		inner := at
		inner.path = manifest.JoinPath(at.path, name)
		inner.json = fields[name]
		switch {
		case strings.HasPrefix(name, "patch"): // it changes the pods of others
		case isPodTemplate(name, inner.json):
			found = append(found, inner)
		default:
			found = append(found, findTemplates(inner.json, inner, depth+1)...)
		}
	}
	return found
}

// note takes the fields that Kubernetes' own kinds have beside a template, and that custom kinds copy.
func (t *template) note(fields map[string]json.RawMessage) {
	for _, name := range []string{"replicas", "parallelism"} {
		if count, err := strconv.ParseUint(string(fields[name]), 10, 31); err == nil {
			t.replicas = min(int64(t.count())*int64(count), math.MaxInt32)
			t.hasCount = true
		}
	}
	t.suspended = t.suspended || string(fields["suspend"]) == "true"
	t.claims = fields["volumeClaimTemplates"]
}

var (
	templateName = regexp.MustCompile(`(?i)template(spec)?$`)
	// plainName is that of a container or an image. A policy has patterns in their place, such as "*".
	plainName = regexp.MustCompile(`^[\w./:@-]+$`)
)

func isPodTemplate(name string, value []byte) bool {
	var shape struct {
		Spec struct {
			Containers []struct{ Name, Image string }
		}
	}
	_ = json.Unmarshal(value, &shape) // decoding it in full names what is wrong
	for _, c := range shape.Spec.Containers {
		if !plainName.MatchString(cmp.Or(c.Name, c.Image)) {
			return false
		}
	}
	return templateName.MatchString(name) && len(shape.Spec.Containers) > 0
}
