package files

import "fmt"

// The limits lie well above what a dump of 150,000 pods needs.
const (
	maxFileBytes   = 16 << 30
	maxObjectBytes = 8 << 20
	maxObjects     = 1_000_000
	maxDepth       = 200
	maxExpansion   = 200 // how many times its own size YAML may grow through aliases
	// A value of two bytes can take hundreds once it is parsed, so size alone does not bound memory.
	maxYAMLValues    = 500_000
	maxDecodedValues = 100_000
)

var (
	errFileSize      = fmt.Errorf("larger than the limit of %d GiB for one file", maxFileBytes>>30)
	errObjectSize    = fmt.Errorf("larger than the limit of %d MiB for one object", maxObjectBytes>>20)
	errDepth         = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)
	errExpansion     = fmt.Errorf("YAML aliases expand beyond the limit of %d times the document's size", maxExpansion)
	errYAMLValues    = fmt.Errorf("more than the limit of %d values in one piece of YAML; save it with -o json", maxYAMLValues)
	errDecodedValues = fmt.Errorf("more than the limit of %d values in one object", maxDecodedValues)
)

// hasTooManyYAMLValues counts the marks that can start a value. Only parsing would tell which are within strings.
func hasTooManyYAMLValues(text []byte) bool {
	if len(text) <= maxYAMLValues {
		return false
	}
	values := 0
	for i, c := range text {
		if c == ',' || c == '[' || c == '{' || (c == '-' || c == ':' || c == '?') && i+1 < len(text) && (text[i+1] <= ' ' || text[i+1] > '~') {
			values++
		}
	}
	return values > maxYAMLValues
}

func hasTooManyJSONValues(text []byte) bool {
	if len(text) <= maxDecodedValues {
		return false
	}
	values, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			values++
		}
	}
	return values > maxDecodedValues
}
