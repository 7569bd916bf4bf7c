package alerts

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/internal/base/slice"
	"github.com/taint-exporter/taint-exporter/internal/facts/report"
	"github.com/taint-exporter/taint-exporter/internal/model/taint"
	"github.com/taint-exporter/taint-exporter/internal/state"
)

// No runbook site is published, so links lead to the exporter's own pages, as
// seen through kubectl port-forward.
const defaultRunbookBase = "http://localhost:10466/runbooks/"

// Set is every alert, with the user's changes. Finish changing it before
// making rules or a sidecar from it.
type Set struct {
	definitions []definition
	runbookBase string
	// routingLabels are in order.
	routingLabels []string
	kubeContext   string
}

// NewSet returns the alerts with their default settings.
func NewSet() *Set {
	s := &Set{definitions: catalogue(), runbookBase: defaultRunbookBase}
	s.RouteBy(&state.Options{NodeLabels: state.DefaultNodeLabels()})
	return s
}

// Names lists every alert, including those that are off.
func (s *Set) Names() []string {
	return slice.Map(s.definitions, func(d definition) string { return d.name })
}

// Override changes one alert. A zero field changes nothing.
type Override struct {
	Enabled  *bool
	Severity string
	// Threshold is a duration such as "20m" or a number, as the alert requires.
	Threshold string
	// For is how long the condition must hold before the alert fires.
	For *time.Duration
}

// Override applies o to the named alert.
func (s *Set) Override(name string, o Override) error {
	d, err := s.find(name)
	if err != nil {
		return err
	}
	if o.Enabled != nil {
		d.off = !*o.Enabled
	}
	if o.Severity != "" {
		// Routing schemes differ (page, P1), so any one word will do.
		if strings.ContainsFunc(o.Severity, func(r rune) bool { return !isWordRune(r) }) {
			return fmt.Errorf("want one word, such as info, warning or critical, not %q", o.Severity)
		}
		d.severity = o.Severity
	}
	if o.Threshold != "" {
		threshold, err := d.unit.parse(o.Threshold)
		if err != nil {
			return err
		}
		d.threshold = threshold
	}
	if o.For != nil {
		d.hold = *o.For
	}
	return nil
}

func (s *Set) find(name string) (*definition, error) {
	i := slices.IndexFunc(s.definitions, func(d definition) bool { return d.name == name })
	if i < 0 {
		return nil, fmt.Errorf("no alert is named %q", name)
	}
	return &s.definitions[i], nil
}

// Thresholds returns the alerts' thresholds, on or off, for a report to follow.
func (s *Set) Thresholds() *state.Thresholds {
	of := map[report.Kind]*definition{}
	for _, d := range s.definitions {
		of[d.kind] = &d
	}
	return &state.Thresholds{
		Stuck: map[taint.Class]time.Duration{
			taint.Startup:    of[report.StartupStuck].thresholdDuration(),
			taint.Disruption: of[report.DisruptionStuck].thresholdDuration(),
			taint.Cordon:     of[report.CordonedLong].thresholdDuration(),
		},
		Zone:          of[report.ZoneDown].thresholdDuration(),
		Down:          of[report.WorkloadDown].thresholdDuration(),
		Quorum:        of[report.QuorumLost].thresholdDuration(),
		LosingAll:     of[report.LosingAllReplicas].thresholdDuration(),
		Imminent:      of[report.CountingDown].thresholdDuration(),
		Blocked:       of[report.PodsBlocked].thresholdDuration(),
		Overdue:       of[report.EvictionOverdue].thresholdDuration(),
		Evicted:       of[report.PodsEvicted].thresholdDuration(),
		Stranded:      of[report.PodsStranded].thresholdDuration(),
		Drain:         of[report.DrainStuck].thresholdDuration(),
		ClosedRatio:   of[report.ClusterMostlyClosed].threshold,
		ExcludedNodes: int(of[report.DaemonSetExcluded].threshold),

		DisruptionAlertOff: of[report.DisruptionStuck].off,
	}
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-.", r)
}

func (u unit) parse(text string) (float64, error) {
	switch u {
	case duration:
		d, err := model.ParseDuration(text)
		if err != nil || d <= 0 {
			return 0, fmt.Errorf("want a duration above zero, such as 90s, 20m or 1h30m, not %q", text)
		}
		return time.Duration(d).Seconds(), nil
	case ratio:
		r, err := strconv.ParseFloat(text, 64)
		inRange := r >= 0 && r < 1
		if err != nil || !inRange {
			return 0, fmt.Errorf("want a share from 0 to below 1, such as 0.3, not %q", text)
		}
		return r, nil
	case count:
		n, err := strconv.ParseUint(text, 10, 32)
		if err != nil {
			return 0, fmt.Errorf("want a whole number of nodes, not %q", text)
		}
		return float64(n), nil
	default:
		return 0, errors.New(`this alert has no threshold; its delay is set by "for"`)
	}
}

// SetRunbookBase makes each runbook_url the base followed by the alert's name.
// A slash goes between them unless the base ends in one of / # =.
func (s *Set) SetRunbookBase(base string) error {
	u, err := url.Parse(base)
	switch {
	case err != nil || u.Scheme == "" || strings.ContainsAny(base, "{} "):
		return errors.New("want an absolute URL, such as https://wiki.example.com/runbooks/")
	case u.User != nil:
		return errors.New("the URL holds credentials, which every notification would show")
	}
	if !strings.ContainsAny(base[len(base)-1:], "/#=") {
		base += "/"
	}
	s.runbookBase = base
	return nil
}
