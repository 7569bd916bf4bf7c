package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
	"github.com/taint-exporter/taint-exporter/internal/source/sample"
	"github.com/taint-exporter/taint-exporter/internal/source/wire"
)

type marshaler interface{ Marshal() ([]byte, error) }

func encoded(t testing.TB, m any) []byte {
	t.Helper()
	message, ok := m.(marshaler)
	if !ok {
		t.Fatalf("%T has no protobuf encoding", m)
	}
	raw, err := message.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

// compareDecoders compares the record of the pruned bytes with that of the generated decoder alone.
// The masked decoder has held other objects before, as in a list.
func (s anySchema[R]) compareDecoders(masked decoder[R], raw []byte) error {
	reader, err := wire.NewReader(runtime.ContentTypeProtobuf, nil)
	if err != nil {
		return err
	}
	whole := s.newDecoder()
	whole.mask = nil
	if err := errors.Join(whole.decode(reader, raw), masked.decode(reader, raw)); err != nil {
		return err
	}
	everything := cmp.Exporter(func(reflect.Type) bool { return true })
	if want, got := whole.trim(), masked.trim(); !reflect.DeepEqual(want, got) {
		return fmt.Errorf("the mask changes the record (-whole +masked):\n%s", cmp.Diff(want, got, everything))
	}
	if whole.object.GetResourceVersion() != masked.object.GetResourceVersion() || whole.object.GetUID() != masked.object.GetUID() {
		return errors.New("the mask drops what a watch needs")
	}
	return nil
}

// compareSaved compares the record of an object with that of what a dump has of it.
func (s anySchema[R]) compareSaved(d decoder[R]) error {
	want := d.trim()
	saved, err := d.save()
	if err != nil {
		return err
	}
	read := s.newDecoder()
	if err := json.Unmarshal(saved, read.object); err != nil {
		return err
	}
	everything := cmp.Exporter(func(reflect.Type) bool { return true })
	if got := read.trim(); !reflect.DeepEqual(want, got) && !cmp.Equal(want, got, everything, cmpopts.EquateEmpty()) {
		return fmt.Errorf("a dump changes the record (-live +saved):\n%s", cmp.Diff(want, got, everything))
	}
	return nil
}

func (k kind[R]) checkRandomObjects(t *testing.T) error {
	for _, s := range k.schemas {
		source, masked := s.newDecoder(), s.newDecoder()
		filler := newFiller(t, reflect.TypeOf(source.object))
		objects := 30 // with no mask, only a panic can show
		if masked.mask != nil {
			objects = 600
		}
		for i := range objects {
			source.reset()
			filler.NilChance(float64(i%6) / 8).Fill(source.object)
			if k.Custom {
				source.trim()
				continue
			}
			if err := s.compareDecoders(masked, encoded(t, source.object)); err != nil {
				return err
			}
			if err := s.compareSaved(masked); err != nil {
				return err
			}
		}
	}
	return nil
}

func TestMasksHoldWhatRecordsRead(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.resource().Name(), func(t *testing.T) {
			checked, _ := k.(interface{ checkRandomObjects(*testing.T) error })
			if err := checked.checkRandomObjects(t); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAMaskThatLacksAFieldIsFound(t *testing.T) {
	lacking := nodes
	lacking.schemas = schemas(schema[corev1.Node, *record.Node]{
		trim: record.NewNode,
		mask: maskOf[corev1.Node]("ObjectMeta.Labels", "ObjectMeta.CreationTimestamp", "Spec", "Status").Mentioning("ObjectMeta.ManagedFields", "f:taints"),
	})
	if lacking.checkRandomObjects(t) == nil {
		t.Error("nobody missed the time of a cordon")
	}
}

func fuzzMask[R any](f *testing.F, k kind[R]) {
	s := k.schemas[0]
	f.Fuzz(func(t *testing.T, raw []byte) {
		d := s.newDecoder()
		_, _ = d.mask.Prune(nil, raw) // any bytes may be refused, but none may crash it
		if d.object.Unmarshal(raw) != nil {
			return
		}
		// As a server would send it: the generated decoder also takes much that no encoder writes.
		if raw = encoded(t, d.object); s.newDecoder().object.Unmarshal(raw) != nil {
			return
		}
		if err := s.compareDecoders(d, raw); err != nil {
			t.Error(err)
		}
	})
}

func FuzzPodMask(f *testing.F) {
	for _, pod := range sample.Incidents(time.Unix(1.8e9, 0)).Pods {
		f.Add(encoded(f, pod))
	}
	fuzzMask(f, pods)
}

func FuzzNodeMask(f *testing.F) {
	for _, node := range sample.Incidents(time.Unix(1.8e9, 0)).Nodes {
		f.Add(encoded(f, node))
	}
	fuzzMask(f, nodes)
}
