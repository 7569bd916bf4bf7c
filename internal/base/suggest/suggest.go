// Package suggest finds what a mistyped word was probably meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxLength is above any Kubernetes name, and bounds the quadratic comparison.
const maxLength = 512

// Nearest returns the candidate closest to word, ignoring case. It reports
// false when even that one differs in more than half of its characters.
func Nearest(word string, candidates []string) (string, bool) {
	if len(word) > maxLength {
		return "", false
	}
	word = strings.ToLower(word)
	var best string
	least := -1
	for _, candidate := range candidates {
		// The difference in length is a cheap lower bound on the distance.
		if least >= 0 && max(len(word)-len(candidate), len(candidate)-len(word)) > least {
			continue
		}
		distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		if least < 0 || distance < least || distance == least && candidate < best {
			best, least = candidate, distance
		}
	}
	return best, least >= 0 && least <= max(len(word), len(best))/2
}
