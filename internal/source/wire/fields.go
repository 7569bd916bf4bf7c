package wire

import "google.golang.org/protobuf/encoding/protowire"

// Fields returns the strings or messages at a path of field numbers, in a message that is known to decode.
func Fields(message []byte, path ...protowire.Number) (found [][]byte) {
	if len(path) == 0 {
		return [][]byte{message}
	}
	for len(message) > 0 {
		f, rest, err := nextField(message)
		if err != nil {
			break
		}
		message = rest
		if f.number == path[0] && f.kind == protowire.BytesType {
			found = append(found, Fields(f.payload, path[1:]...)...)
		}
	}
	return found
}
