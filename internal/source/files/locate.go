package files

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// placeOf finds the line of the field that a message starts with, or else of its nearest parent.
// The text's line breaks are where the file has them, be it converted from YAML.
func (p piece) placeOf(message string) place {
	at, offset := p.place, 0
	for value := p.text; ; {
		var best member
		for _, m := range membersOf(value) {
			if rest, found := strings.CutPrefix(message, m.name); found && strings.IndexAny(rest, ".[:") == 0 && len(m.name) >= len(best.name) {
				best = m
			}
		}
		if best.value == nil {
			return at
		}
		at.line = p.line + bytes.Count(p.text[:offset+best.nameAt], []byte("\n"))
		value, offset, message = best.value, offset+best.valueAt, strings.TrimPrefix(message[len(best.name):], ".")
	}
}

// A member is a field of an object, or an item of an array, which is named [0], [1] and so on.
type member struct {
	name            string
	value           json.RawMessage
	nameAt, valueAt int
}

func membersOf(text []byte) (members []member) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	open, _ := decoder.Token()
	for i := 0; (open == json.Delim('{') || open == json.Delim('[')) && decoder.More(); i++ {
		m := member{name: fmt.Sprintf("[%d]", i)}
		if open == json.Delim('{') {
			key, _ := decoder.Token()
			m.name, m.nameAt = fmt.Sprint(key), int(decoder.InputOffset())
		}
		if decoder.Decode(&m.value) != nil {
			break
		}
		if m.valueAt = int(decoder.InputOffset()) - len(m.value); m.nameAt == 0 {
			m.nameAt = m.valueAt
		}
		members = append(members, m)
	}
	return members
}
