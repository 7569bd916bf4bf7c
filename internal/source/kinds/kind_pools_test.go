package kinds

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/wire"
)

func TestAPoolThatDoesNotDecodeIsUnknownInADumpToo(t *testing.T) {
	reader, err := wire.NewReader(runtime.ContentTypeJSON, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range []Kind{nodePools, machineDeployments} {
		raw := []byte(`{"metadata": {"name": "bad"}, "spec": {"replicas": "many"}}`)
		for _, source := range []string{"the server", "the dump"} {
			d := k.NewDecoder()
			if err := d.Decode(reader, raw); err != nil {
				t.Fatal(err)
			}
			if bad := k.recordOf(d).(*record.Pool).Unreadable; bad == nil || bad.Path != "spec.replicas" {
				t.Errorf("%s from %s: the bad field is %v", k.Name(), source, bad)
			}
			raw, err = d.Save()
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}
