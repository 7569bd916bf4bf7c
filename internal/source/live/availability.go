package live

import (
	"log/slog"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

// unreadableResource is an optional resource that cannot be read, and why.
type unreadableResource struct {
	kinds.Resource
	problem *problem
}

// logUnreadable logs one line for them all, since a narrow role lacks many.
func logUnreadable(logger *slog.Logger, unreadable []unreadableResource) {
	var names, losses, causes []string
	for _, l := range unreadable {
		cause := l.problem.text
		if l.problem.denied && len(unreadable) > 1 {
			cause = "missing permission to list and watch"
		}
		names = append(names, l.Name())
		losses = slice.AppendNew(losses, l.Without)
		causes = slice.AppendNew(causes, cause)
	}
	if len(unreadable) > 0 {
		logger.Warn("Working on without "+strings.Join(names, ", ")+": "+strings.Join(losses, "; "), "err", strings.Join(causes, "; "))
	}
}

// logAbsent is for the one object that a resource is read for. It is no warning, since there is nothing
// to mend: k3s, for one, runs its controller manager without a Lease.
func logAbsent(logger *slog.Logger, r kinds.Resource) {
	logger.Info("The " + r.Kind + " " + r.Only.String() + " does not exist: " + r.Without)
}

func logNotServed(logger *slog.Logger, names []string) {
	if len(names) > 0 {
		logger.Debug("The cluster does not serve " + strings.Join(names, ", "))
	}
}
