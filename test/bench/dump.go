package main

import (
	"bufio"
	"encoding/json"
	"os"
	"testing"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

// dump is a file of JSON lines for --from-file, and a count of what is in it.
type dump struct {
	path                 string
	encoder              *json.Encoder
	nodes, pods, pending int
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

func (d *dump) addNode(n sample.NodeBuilder) {
	d.nodes++
	utilruntime.Must(d.encoder.Encode(n.Node))
}

func (d *dump) addPod(p sample.PodBuilder) {
	if d.pods++; p.Spec.NodeName == "" {
		d.pending++
	}
	utilruntime.Must(d.encoder.Encode(p.Pod))
}
