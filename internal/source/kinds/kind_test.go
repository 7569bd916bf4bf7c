package kinds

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
	"github.com/taint-exporter/taint-exporter/internal/state"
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
func (k Kind) compareDecoders(masked Decoder, raw []byte) error {
	reader, err := wire.NewReader(runtime.ContentTypeProtobuf, nil)
	if err != nil {
		return err
	}
	whole := k.NewDecoder()
	whole.Mask = nil
	if err := errors.Join(whole.Decode(reader, raw), masked.Decode(reader, raw)); err != nil {
		return err
	}
	everything := cmp.Exporter(func(reflect.Type) bool { return true })
	if want, got := k.recordOf(whole), k.recordOf(masked); !reflect.DeepEqual(want, got) {
		return fmt.Errorf("the mask changes the record (-whole +masked):\n%s", cmp.Diff(want, got, everything))
	}
	if whole.Object.GetResourceVersion() != masked.Object.GetResourceVersion() || whole.Object.GetUID() != masked.Object.GetUID() {
		return errors.New("the mask drops what a watch needs")
	}
	return nil
}

// compareSaved compares the record of an object with that of what a dump has of it.
func (k Kind) compareSaved(d Decoder) error {
	want := k.recordOf(d)
	saved, err := d.Save()
	if err != nil {
		return err
	}
	read := k.NewDecoder()
	if err := json.Unmarshal(saved, read.Object); err != nil {
		return err
	}
	everything := cmp.Exporter(func(reflect.Type) bool { return true })
	if got := k.recordOf(read); !reflect.DeepEqual(want, got) && !cmp.Equal(want, got, everything, cmpopts.EquateEmpty()) {
		return fmt.Errorf("a dump changes the record (-live +saved):\n%s", cmp.Diff(want, got, everything))
	}
	return nil
}

func (k Kind) checkRandomObjects(t *testing.T) error {
	source := k.NewDecoder()
	masked := k.NewDecoder()
	filler := newFiller(t, reflect.TypeOf(source.Object))
	objects := 30 // with no mask, only a panic can show
	if masked.Mask != nil {
		objects = 120
	}
	for i := range objects {
		source.reset()
		filler.NilChance(float64(i%6) / 8).Fill(source.Object)
		if k.Custom {
			k.recordOf(source)
			continue
		}
		if err := k.compareDecoders(masked, encoded(t, source.Object)); err != nil {
			return err
		}
		if err := k.compareSaved(masked); err != nil {
			return err
		}
	}
	return nil
}

func TestMasksHoldWhatRecordsRead(t *testing.T) {
	for _, k := range All {
		t.Run(k.Name(), func(t *testing.T) {
			if err := k.checkRandomObjects(t); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAMaskThatLacksAFieldIsFound(t *testing.T) {
	lacking := newKind(state.Nodes, nodes.Resource, schema[corev1.Node, *record.Node]{
		trim: record.NewNode,
		mask: maskOf[corev1.Node]("ObjectMeta.Labels", "ObjectMeta.CreationTimestamp", "Spec", "Status").
			Mentioning("ObjectMeta.ManagedFields", "f:taints"),
	})
	if lacking.checkRandomObjects(t) == nil {
		t.Error("nobody missed the time of a cordon")
	}
}

func fuzzMask(f *testing.F, k Kind) {
	f.Fuzz(func(t *testing.T, raw []byte) {
		d := k.NewDecoder()
		_, _ = d.Mask.Prune(nil, raw) // any bytes may be refused, but none may crash it
		if d.Object.Unmarshal(raw) != nil {
			return
		}
		// As a server would send it: the generated decoder also takes much that no encoder writes.
		raw = encoded(t, d.Object)
		if k.NewDecoder().Object.Unmarshal(raw) != nil {
			return
		}
		if err := k.compareDecoders(d, raw); err != nil {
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

// recordOf returns the record of the object that was decoded last.
func (k Kind) recordOf(d Decoder) any {
	b := k.NewBatch()
	b.Add(d.Object)
	return b.(interface{ first() any }).first()
}

func (b *batch[R]) first() any { return b.records[0] }
