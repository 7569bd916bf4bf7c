package dump

import (
	"errors"
	"fmt"
	"maps"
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
	daemonSetFields = podSpecFields("spec.template.spec", fieldSet{
		"":              {"metadata", "spec"},
		"metadata":      {"name", "namespace"},
		"spec":          {"template"},
		"spec.template": {"spec"},
	})
)

func podSpecFields(spec string, set fieldSet) fieldSet {
	const (
		required = "requiredDuringSchedulingIgnoredDuringExecution"
		terms    = ".affinity.nodeAffinity." + required + ".nodeSelectorTerms"
	)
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
