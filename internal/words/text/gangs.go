package text

import (
	"fmt"

	"github.com/taint-exporter/taint-exporter/internal/facts/explain"
)

// gangText says what a pod's scheduling group means for it.
func gangText(g explain.InGang) string {
	needs := fmt.Sprintf("It is one of the gang %s, which is bound only once %s can have a node together",
		g.Name, Plural(g.MinCount, "pod"))
	switch {
	case g.Missing:
		return fmt.Sprintf("It belongs to the PodGroup %s, which is not found. The scheduler waits until that exists.", g.Name)
	case g.Pods < g.MinCount:
		return fmt.Sprintf("%s, and only %d %s.", needs, g.Pods, agree(g.Pods, "exists", "exist"))
	case g.OfStuckMember:
		return fmt.Sprintf("%s, and only %d can. This answer says why %s gets none once the others have theirs.",
			needs, g.Placed, g.Stuck.Name)
	}
	return needs + "."
}
