package files

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	kjson "sigs.k8s.io/json"
)

// A fieldSet lists the fields that the analysis reads, by their parent's path.
// An unknown field is a mistake if it looks like one of these; any other is
// taken to come from a newer Kubernetes.
type fieldSet map[string][]string

var (
	nodeFields = fieldSet{
		"":            {"metadata", "spec", "status"},
		"metadata":    {"name", "labels"},
		"spec":        {"taints", "unschedulable"},
		"spec.taints": {"key", "value", "effect", "timeAdded"},
		"status":      {"capacity", "allocatable"},
	}
	podFields = podSpecFields("spec", fieldSet{
		"":         {"metadata", "spec", "status"},
		"metadata": {"name", "namespace", "labels", "ownerReferences", "deletionTimestamp"},
		"status":   {"phase"},
	})
)

const required = "requiredDuringSchedulingIgnoredDuringExecution"

// templateFields are those of a kind that has its pod template at the path, or of a pod if that is empty.
func templateFields(template string) fieldSet {
	if template == "" {
		return podFields
	}
	set := fieldSet{"": {"metadata"}, "metadata": {"name", "namespace"}}
	parent := ""
	for name := range strings.SplitSeq(template+".spec", ".") {
		set[parent] = append(set[parent], name)
		parent = strings.TrimPrefix(parent+"."+name, ".")
	}
	return podSpecFields(parent, set)
}

func podSpecFields(spec string, set fieldSet) fieldSet {
	const terms = ".affinity.nodeAffinity." + required + ".nodeSelectorTerms"
	for path, fields := range (fieldSet{
		"": {
			"tolerations", "nodeName", "nodeSelector", "affinity", "schedulingGates",
			"containers", "initContainers", "resources", "overhead", "hostNetwork",
		},
		".tolerations":                       {"key", "operator", "value", "effect", "tolerationSeconds"},
		".affinity":                          {"nodeAffinity"},
		".affinity.nodeAffinity":             {required},
		".affinity.nodeAffinity." + required: {"nodeSelectorTerms"},
		terms:                                {"matchExpressions", "matchFields"},
		terms + ".matchExpressions":          {"key", "operator", "values"},
		terms + ".matchFields":               {"key", "operator", "values"},
		".containers":                        {"resources"},
		".containers.resources":              {"requests", "limits"},
		".initContainers":                    {"resources", "restartPolicy"},
		".initContainers.resources":          {"requests", "limits"},
		".resources":                         {"requests", "limits"},
	}) {
		set[spec+path] = fields
	}
	return set
}

var (
	listIndex = regexp.MustCompile(`\[\d+\]`)
	// oftenMisplaced are the fields that wrong indentation moves to another parent.
	oftenMisplaced = []string{
		"taints", "unschedulable", "allocatable", "capacity", "labels", "namespace", "tolerations", "nodeName",
		"nodeSelector", "affinity", "nodeAffinity", "nodeSelectorTerms", "matchExpressions", "requests", "limits",
	}
)

// judge decides whether an unknown or repeated field makes the object unreadable.
func (s fieldSet) judge(doubt error) error {
	field, ok := errors.AsType[kjson.FieldError](doubt)
	if !ok {
		return doubt
	}
	path := printable(field.FieldPath())
	if strings.HasPrefix(doubt.Error(), "duplicate") {
		return fmt.Errorf("%s: appears twice", path)
	}
	parent, name := "", listIndex.ReplaceAllString(field.FieldPath(), "")
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		parent, name = name[:dot], name[dot+1:]
	}
	siblings, isRead := s[parent]
	if meant, ok := misspelling(name, siblings); ok {
		return fmt.Errorf("%s: unknown field; did you mean %q?", path, meant)
	}
	// Newer versions do mirror parts of the spec in the status.
	if !isRead || parent == "status" || !slices.Contains(oftenMisplaced, name) {
		return nil
	}
	for _, home := range slices.Sorted(maps.Keys(s)) {
		if slices.Contains(s[home], name) {
			return fmt.Errorf("%s: unknown field here; it belongs under %s", path, home)
		}
	}
	return nil
}

// judgeByType refuses an unknown field that is a slip for any of the type's, or is one from a level or two away.
func judgeByType(path string, t reflect.Type) error {
	names := strings.Split(listIndex.ReplaceAllString(path, ""), ".")
	name, parents := names[len(names)-1], names[:len(names)-1]
	for depth, parent := range parents {
		if fieldOf(t, name) != nil && depth >= len(parents)-2 {
			return fmt.Errorf("%s: unknown field here; it belongs %s", printable(path), under(parents[:depth]))
		}
		if t = fieldOf(t, parent); t == nil {
			return nil // a name with a dot in it
		}
	}
	if meant, ok := misspelling(name, fieldNames(t)); ok {
		return fmt.Errorf("%s: unknown field; did you mean %q?", printable(path), meant)
	}
	for _, sibling := range fieldNames(t) {
		if fieldOf(fieldOf(t, sibling), name) != nil {
			return fmt.Errorf("%s: unknown field here; it belongs %s", printable(path), under(append(parents, sibling)))
		}
	}
	return nil
}

func under(parents []string) string {
	if len(parents) == 0 {
		return "at the top"
	}
	return "under " + strings.Join(parents, ".")
}

// fieldOf returns the type of a struct's field, or of that field's items.
func fieldOf(t reflect.Type, name string) reflect.Type {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for t = fieldType(t, name); t != nil && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice); {
		t = t.Elem()
	}
	return t
}

func fieldNames(t reflect.Type) (names []string) {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		if name := jsonName(field); name != "" && name != "-" && fieldType(t, name) != nil {
			names = append(names, name)
		}
	}
	return names
}

// misspelling returns the known word that word is almost surely a slip for. It
// is stricter than a suggestion, because a match refuses the file.
func misspelling(word string, known []string) (string, bool) {
	if slices.Contains(known, word) {
		return "", false
	}
	plain := strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(word))
	for _, candidate := range known {
		target := strings.ToLower(strings.ReplaceAll(candidate, "-", ""))
		allowed := 1 + min(2, len(target)/10)
		if len(plain) > len(target)+allowed {
			continue
		}
		distance := levenshtein.ComputeDistance(plain, target)
		if distance <= allowed || distance == 2 && sameLetters(plain, target) {
			return candidate, true
		}
	}
	return "", false
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
