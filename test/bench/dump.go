package main

import (
	"bufio"
	"encoding/json"
	"os"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// dump is a file of JSON lines for --from-file, and a count of what is in it.
type dump struct {
	path                        string
	encoder                     *json.Encoder
	nodes, cores, pods, pending int
}

func newDump(t *testing.T, path string, write func(*dump)) *dump {
	file, err := os.Create(path)
	must(t, err)
	buffered := bufio.NewWriterSize(file, 1<<20)
	d := &dump{path: path, encoder: json.NewEncoder(buffered)}
	write(d)
	must(t, buffered.Flush())
	must(t, file.Close())
	return d
}

func (d *dump) add(parts ...sample.Part) {
	c := sample.Of(parts...)
	for _, n := range c.Nodes {
		d.nodes++
		d.cores += int(n.Status.Allocatable.Cpu().Value())
	}
	for _, p := range c.Pods {
		d.pods++
		if p.Spec.NodeName == "" {
			d.pending++
		}
	}
	for _, object := range c.All() {
		utilruntime.Must(d.encoder.Encode(object))
	}
}

// addNone says that the cluster has no object of a kind, which is not the same as leaving the kind out.
func (d *dump) addNone(apiVersion, kind string) {
	empty := metav1.List{TypeMeta: metav1.TypeMeta{APIVersion: apiVersion, Kind: kind + "List"}, Items: []runtime.RawExtension{}}
	utilruntime.Must(d.encoder.Encode(empty))
}
