package suggest

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

var separators = strings.NewReplacer("_", "", "-", "")

// Misspelling returns the known word that word is almost surely a slip for. It
// is stricter than Nearest, for callers that refuse a file on a match.
func Misspelling(word string, known []string) (string, bool) {
	if slices.Contains(known, word) {
		return "", false
	}
	plain := strings.ToLower(separators.Replace(word))
	for _, candidate := range known {
		target := strings.ToLower(separators.Replace(candidate))
		allowed := 1 + min(2, len(target)/10)
		if len(plain) > len(target)+allowed {
			continue
		}
		distance := levenshtein.ComputeDistance(plain, target)
		isTransposed := distance == 2 && sameLetters(plain, target)
		if distance <= allowed || isTransposed {
			return candidate, true
		}
	}
	return "", false
}

func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}
