package live

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

func TestAListThatTheServerCannotFinishIsReadInPages(t *testing.T) {
	for name, fail := range map[string]func(http.ResponseWriter){
		"broken off": func(w http.ResponseWriter) { fmt.Fprint(w, `{"items":[{"metadata":{"name":"a"}},`) },
		"not begun": func(w http.ResponseWriter) {
			w.WriteHeader(http.StatusGatewayTimeout)
			fmt.Fprint(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Timeout","code":504}`)
		},
	} {
		t.Run(name, func(t *testing.T) { readsInPages(t, fail) })
	}
}

func readsInPages(t *testing.T, fail func(http.ResponseWriter)) {
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch query := r.URL.Query(); {
		case query.Has("resourceVersion") || !query.Has("limit"):
			fail(w)
		case query.Get("continue") == "":
			fmt.Fprint(w, `{"metadata":{"continue":"after-a"},"items":[{"metadata":{"name":"a"}}]}`)
		default:
			fmt.Fprint(w, `{"metadata":{"resourceVersion":"9"},"items":[{"metadata":{"name":"b"}}]}`)
		}
	})
	e, _ := client.locate(t.Context(), kinds.All[0]) // it needs no discovery
	read := func() ([]string, metav1.ListMeta, error) {
		var names nameCollector
		meta, err := client.list(t.Context(), e, metav1.ListOptions{ResourceVersion: "0"}, &names)
		return names, meta, err
	}
	if _, _, err := read(); err == nil {
		t.Error("a list that broke quickly was not left to an ordinary retry")
	}
	client.slowList = 0
	if names, meta, err := read(); err != nil || !slices.Equal(names, []string{"a", "b"}) || meta.ResourceVersion != "9" {
		t.Errorf("%v, %v, %v", names, meta, err)
	}
}

type nameCollector []string

func (n *nameCollector) add(d kinds.Decoder) error {
	*n = append(*n, d.Object.GetName())
	return nil
}

func (n *nameCollector) clear() { *n = nil }
