package kinds

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

// recordSources are the files that turn objects into records.
const recordSources = "../../model/record/*.go"

// vocabulary holds the strings that records look for, which chance alone would never write: by the
// name of their type, the API's constants that the sources mention, and under "" the sources' own literals.
var vocabulary = sync.OnceValues(func() (map[string][]string, error) {
	own, err := readAll(recordSources)
	if err != nil {
		return nil, err
	}
	api, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "k8s.io/api").Output()
	if err != nil {
		return nil, err
	}
	// The pattern matches the types, the annotation keys and the well-known labels.
	theirs, err := readAll(filepath.Join(strings.TrimSpace(string(api)), "*", "v1", "[atw]*s.go"))
	if err != nil {
		return nil, err
	}
	mentioned := map[string]bool{}
	words := map[string][]string{}
	for _, match := range regexp.MustCompile(`v1\.(\w+)`).FindAllStringSubmatch(own, -1) {
		mentioned[match[1]] = true
	}
	for _, match := range regexp.MustCompile(`(?m)^(?:const|\t) ?(\w+) +(?:string|(\w+))? ?= "(.*?)"`).FindAllStringSubmatch(theirs, -1) {
		if mentioned[match[1]] {
			words[match[2]] = append(words[match[2]], match[3])
		}
	}
	literals := map[string]bool{}
	for _, match := range regexp.MustCompile(`[( ]"([\w:./-]+)"[,):\s]`).FindAllStringSubmatch(own, -1) {
		literals[match[1]] = true
	}
	words[""] = append(words[""], slices.Sorted(maps.Keys(literals))...)
	return words, nil
})

func readAll(pattern string) (string, error) {
	paths, _ := filepath.Glob(pattern) // the pattern is valid
	var all strings.Builder
	for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
		text, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		all.Write(text)
	}
	if all.Len() == 0 {
		return "", fmt.Errorf("no files match %s", pattern)
	}
	return all.String(), nil
}

// newFiller fills every field of an object, the same way in each run.
func newFiller(t *testing.T, of reflect.Type) *randfill.Filler {
	words, err := vocabulary()
	if err != nil {
		t.Fatal(err)
	}
	word := func(c randfill.Continue, typeName string) string {
		known := words[typeName]
		if len(known) == 0 || typeName != "" && c.Intn(4) == 0 {
			known = words[""]
		}
		// The plain words let two fields agree, as a container's name and its status's must.
		if typeName == "" && c.Bool() {
			known = []string{"", "a", "b"}
		}
		return pick(c, known)
	}
	specFields := slices.DeleteFunc(slices.Clone(words[""]), func(w string) bool { return !strings.HasPrefix(w, "f:") })
	annotationKeys := slice.Filter(words[""], func(w string) bool { return strings.Contains(w, "/") })
	reasons := slice.Filter(words[""], camelCase.MatchString)
	funcs := []any{
		// These aim at what chance would take hundreds of objects to hit.
		func(meta *metav1.ObjectMeta, c randfill.Continue) {
			c.FillNoCustom(meta)
			for range c.Intn(len(annotationKeys)) {
				metav1.SetMetaDataAnnotation(meta, pick(c, annotationKeys), pick(c, []string{"true", "false"}))
			}
		},
		func(waiting *corev1.ContainerStateWaiting, c randfill.Continue) {
			c.FillNoCustom(waiting)
			waiting.Reason = pick(c, reasons)
		},
		func(owner *metav1.OwnerReference, c randfill.Continue) {
			c.FillNoCustom(owner)
			owner.APIVersion = pick(c, []string{"v1", "apps/v1", "example.com/v1"})
			owner.Kind = pick(c, []string{"Pod", owner.Kind})
		},
		func(source *corev1.VolumeSource, c randfill.Continue) { fillSomePointers(source, c) },

		func(q *resource.Quantity, c randfill.Continue) {
			*q = *resource.NewQuantity(c.Int63n(100), resource.DecimalSI)
		},
		// Left to itself a Time fills no pointer to one.
		func(t **metav1.Time, c randfill.Continue) {
			if c.Intn(3) > 0 {
				*t = new(metav1.Unix(c.Int63n(2e9), 0))
			}
		},
		func(t **metav1.MicroTime, c randfill.Continue) {
			*t = new(metav1.NewMicroTime(time.Unix(c.Int63n(2e9), 0)))
		},
		func(*runtime.RawExtension, randfill.Continue) {},
		func(f *metav1.FieldsV1, c randfill.Continue) {
			*f = *metav1.NewFieldsV1(fmt.Sprintf(`{"f:spec":{%q:{}}}`, pick(c, specFields)))
		},
	}
	for _, stringType := range stringTypes(of) {
		signature := reflect.FuncOf([]reflect.Type{reflect.PointerTo(stringType), reflect.TypeFor[randfill.Continue]()}, nil, false)
		funcs = append(funcs, reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
			c, _ := reflect.TypeAssert[randfill.Continue](args[1])
			args[0].Elem().SetString(word(c, strings.TrimPrefix(stringType.Name(), "string")))
			return nil
		}).Interface())
	}
	return randfill.NewWithSeed(1).NumElements(1, 2).Funcs(funcs...)
}

var camelCase = regexp.MustCompile(`^([A-Z][a-z]+){2,}$`)

func pick(c randfill.Continue, words []string) string { return words[c.Intn(len(words))] }

// fillSomePointers is for a union, of which a record looks no further than the first member that is set.
func fillSomePointers[T any](union *T, c randfill.Continue) {
	for _, field := range reflect.ValueOf(union).Elem().Fields() {
		if c.Intn(4) == 0 {
			field.Set(reflect.New(field.Type().Elem()))
			c.Fill(field.Interface())
		}
	}
}

// stringTypes finds the named string types in the fields of the given types, and string itself.
func stringTypes(queue ...reflect.Type) (found []reflect.Type) {
	seen := map[reflect.Type]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if seen[t] {
			continue
		}
		seen[t] = true
		switch t.Kind() {
		case reflect.String:
			found = append(found, t)
		case reflect.Map:
			queue = append(queue, t.Key(), t.Elem())
		case reflect.Pointer, reflect.Slice:
			queue = append(queue, t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				queue = append(queue, field.Type)
			}
		default:
		}
	}
	return found
}
