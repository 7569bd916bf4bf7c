// Package suggest finds what a mistyped word was probably meant to be.
package suggest

import (
	"math"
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
	least := math.MaxInt
	for _, candidate := range candidates {
		// The difference in length is a cheap lower bound on the distance.
		if max(len(word), len(candidate))-min(len(word), len(candidate)) > least {
			continue
		}
		distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		winsTie := distance == least && candidate < best
		if distance < least || winsTie {
			best = candidate
			least = distance
		}
	}
	return best, least <= max(len(word), len(best))/2
}
