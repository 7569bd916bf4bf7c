package files

import (
	"bytes"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"
)

// A header is what objects of every kind have in common.
type header struct {
	metav1.TypeMeta
	Metadata struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Message json.RawMessage `json:"message"`
	Spec    json.RawMessage `json:"spec"`
}

func readHeader(text []byte) (header, error) {
	var head header
	err := kjson.UnmarshalCaseSensitivePreserveInts(text, &head)
	if err != nil {
		_, err = unmarshal(text, &header{}, nil) // for the field's name
	}
	return head, err
}

// peekType reads no further than it must: kubectl puts these two fields first.
// Whatever goes wrong here is reported by the full decoding that follows.
func peekType(text []byte) (meta metav1.TypeMeta) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return meta
	}
	for decoder.More() && (meta.Kind == "" || meta.APIVersion == "") {
		var err error
		switch key, _ := decoder.Token(); key {
		case "kind":
			err = decoder.Decode(&meta.Kind)
		case "apiVersion":
			err = decoder.Decode(&meta.APIVersion)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			break
		}
	}
	return meta
}

// isForeign reports whether a document is no Kubernetes object at all, as Helm's values are not.
func isForeign(text []byte) bool {
	head, err := readHeader(text)
	isMapping := bytes.HasPrefix(text, []byte("{"))
	isAnonymous := head.Kind == "" && head.APIVersion == "" && head.Metadata.Name == ""
	return !isMapping || err == nil && isAnonymous && head.Spec == nil
}

// A probe holds the fields by which an object is known when its kind does not help.
type probe struct {
	Metadata struct{ Name, UID, ResourceVersion, CreationTimestamp string }
	Spec     struct {
		Containers, Taints, JobTemplate json.RawMessage
		Template                        struct {
			Spec struct{ Containers json.RawMessage }
		}
	}
	Status map[string]json.RawMessage
}

func probeOf(text []byte) (p probe) {
	_ = json.Unmarshal(text, &p) // a field of another type is as good as none
	return p
}

func (p probe) isWorkload() bool {
	return p.Spec.Template.Spec.Containers != nil || p.Spec.JobTemplate != nil
}

func (p probe) isPodOrNode() bool {
	return p.Spec.Containers != nil || p.Spec.Taints != nil || p.Status["allocatable"] != nil
}

func (p probe) wasStored() bool {
	return p.Metadata.UID != "" || p.Metadata.ResourceVersion != "" || p.Metadata.CreationTimestamp != ""
}
