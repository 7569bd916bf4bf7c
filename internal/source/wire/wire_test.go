package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/taint-exporter/taint-exporter/internal/source/sample"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// enveloped encodes with the API server's own serializer.
func enveloped(o runtime.Object) []byte {
	return must(runtime.Encode(protobuf.NewSerializer(nil, nil), o))
}

func readNames(contentType string, body []byte) (names []string, meta metav1.ListMeta, err error) {
	r := must(NewReader(contentType, bytes.NewReader(body)))
	meta, err = r.List(func(raw []byte) error {
		var pod corev1.Pod
		err := r.Decode(raw, MaskOf[corev1.Pod]("ObjectMeta.Name"), &pod)
		names = append(names, pod.Name)
		return err
	})
	return names, meta, err
}

func TestAListIsWholeOrAnError(t *testing.T) {
	list := &corev1.PodList{
		ListMeta: metav1.ListMeta{ResourceVersion: "7"},
		Items:    []corev1.Pod{*sample.Pod("a").Pod, *sample.Pod("b").Pod},
	}
	for contentType, body := range map[string][]byte{
		// The envelope's last four bytes are two empty fields after the list.
		runtime.ContentTypeProtobuf: bytes.TrimSuffix(enveloped(list), []byte("\x1a\x00\x22\x00")),
		runtime.ContentTypeJSON:     must(json.Marshal(list)),
	} {
		names, meta, err := readNames(contentType, body)
		if err != nil || !slices.Equal(names, []string{"a", "b"}) || meta.ResourceVersion != "7" {
			t.Errorf("%s: %v, %v, %v", contentType, names, meta, err)
		}
		for length := range body {
			if _, _, err := readNames(contentType, body[:length]); err == nil || errors.Is(err, io.EOF) {
				t.Fatalf("%s cut off at byte %d of %d: %v", contentType, length, len(body), err)
			}
		}
	}
}

func TestAWatchEndsCleanlyOnlyBetweenEvents(t *testing.T) {
	var body bytes.Buffer
	event := metav1.WatchEvent{Type: string(watch.Deleted), Object: runtime.RawExtension{Raw: enveloped(sample.Pod("a").On("n").Pod)}}
	must(protobuf.LengthDelimitedFramer.NewFrameWriter(&body).Write(must(event.Marshal())))

	const contentType = runtime.ContentTypeProtobuf + ";stream=watch"
	r := must(NewReader(contentType, bytes.NewReader(body.Bytes())))
	change, raw, err := r.Event()
	var pod corev1.Pod
	mask := MaskOf[corev1.Pod]("Spec.NodeName")
	if err != nil || change != watch.Deleted || r.Decode(raw, mask, &pod) != nil ||
		pod.Spec.NodeName != "n" || pod.Name != "" {
		t.Errorf("%s, %v, %v", change, &pod, err)
	}
	if _, _, err := r.Event(); !errors.Is(err, io.EOF) {
		t.Errorf("after the last event: %v", err)
	}
	for length := 1; length < body.Len(); length++ {
		if _, _, err := must(NewReader(contentType, bytes.NewReader(body.Bytes()[:length]))).Event(); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("cut off at byte %d: %v", length, err)
		}
	}
}

func TestAGarbledLengthIsRefused(t *testing.T) {
	_, _, err := must(NewReader(runtime.ContentTypeProtobuf, strings.NewReader("\xff\xff\xff\xff"))).Event()
	if err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Error(err)
	}
}
