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
