package blame

import (
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/engine/schedule"
)

// Verdict says why a pod is pending.
type Verdict string

// The verdicts. Only the first two blame taints.
const (
	// Blocked: nodes suit the pod, and each has a taint that it does not tolerate.
	Blocked Verdict = "blocked"
	// PartlyBlocked: the nodes open to it are full, and a tainted one has room.
	PartlyBlocked Verdict = "partly_blocked"
	// NoMatchingNode: no node matches its selector and affinity.
	NoMatchingNode Verdict = "no_matching_node"
	// NoRoom: the matching nodes are too small or full.
	NoRoom Verdict = "no_room"

	// These name what rules out the last nodes.
	UnmetVolume      Verdict = "unmet_volume"
	UnmetSpread      Verdict = "unmet_spread"
	UnmetPodAffinity Verdict = "unmet_pod_affinity"
	UnmetHostPort    Verdict = "unmet_host_port"
	UnmetDevice      Verdict = "unmet_device"

	// Preempting: it has a nominated node, and waits for pods there to go.
	Preempting Verdict = "preempting"
	// Fits: an open node passes every check, and the scheduler has not refused the pod.
	Fits Verdict = "fits"
	// Undetermined: the scheduler refused it and no check says why, or something could not be checked.
	Undetermined Verdict = "undetermined"
)

type verdictRow struct {
	verdict      Verdict
	blamesTaints bool
	// obstacles are those that give this verdict when they rule out the last nodes.
	obstacles []schedule.Obstacle
	// onItsWay is true if the pod needs nobody's help to get a node.
	onItsWay bool
}

// verdictTable is the one list of verdicts, the most urgent first.
var verdictTable = []verdictRow{
	{verdict: Blocked, blamesTaints: true, obstacles: []schedule.Obstacle{schedule.Tainted}},
	{verdict: PartlyBlocked, blamesTaints: true},
	{verdict: NoMatchingNode, obstacles: []schedule.Obstacle{schedule.NotSelected}},
	{verdict: NoRoom, obstacles: []schedule.Obstacle{schedule.TooSmall, schedule.Full}},
	{verdict: UnmetVolume, obstacles: []schedule.Obstacle{schedule.Volume}},
	{verdict: UnmetSpread, obstacles: []schedule.Obstacle{schedule.Spread}},
	{verdict: UnmetPodAffinity, obstacles: []schedule.Obstacle{schedule.PodAffinity}},
	{verdict: UnmetHostPort, obstacles: []schedule.Obstacle{schedule.HostPort}},
	{verdict: UnmetDevice, obstacles: []schedule.Obstacle{schedule.Device}},
	{verdict: Undetermined},
	{verdict: Preempting, onItsWay: true},
	{verdict: Fits, onItsWay: true},
}

// Verdicts lists them all, the most urgent first.
var Verdicts = slice.Map(verdictTable, func(r verdictRow) Verdict { return r.verdict })

func (v Verdict) row() verdictRow {
	if i := slices.Index(Verdicts, v); i >= 0 {
		return verdictTable[i]
	}
	return verdictRow{}
}

// BlamesTaints reports whether taints are what keeps the pod pending.
func (v Verdict) BlamesTaints() bool { return v.row().blamesTaints }

// OnItsWay reports whether the pod needs nobody's help to get a node.
func (v Verdict) OnItsWay() bool { return v.row().onItsWay }

// Obstacles returns those that give this verdict when they rule out the last nodes.
func (v Verdict) Obstacles() []schedule.Obstacle { return v.row().obstacles }

func verdictFor(o schedule.Obstacle) Verdict {
	i := slices.IndexFunc(verdictTable, func(r verdictRow) bool { return slices.Contains(r.obstacles, o) })
	return verdictTable[i].verdict
}
