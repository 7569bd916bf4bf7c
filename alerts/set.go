package alerts

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/prometheus/common/model"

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
	removers    []Remover
	runbookBase string
	// routedBy has the names of the routing labels under "node" and "namespace".
	routedBy map[string][]string
}

// NewSet returns the alerts with their default settings. Descriptions name the
// first of the removers that matches a taint's key.
func NewSet(removers []Remover) *Set {
	return &Set{
		definitions: catalogue(), removers: slices.Clone(removers), runbookBase: defaultRunbookBase,
		routedBy: map[string][]string{"node": slices.Sorted(maps.Keys(state.DefaultNodeLabels()))},
	}
}

// Names lists every alert, including those that are off.
func (s *Set) Names() []string {
	names := make([]string, len(s.definitions))
	for i, d := range s.definitions {
		names[i] = d.name
	}
	return names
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

// Override applies o to the named alert. On an error the alert is unchanged.
func (s *Set) Override(name string, o Override) error {
	found, err := s.find(name)
	if err != nil {
		return err
	}
	d := *found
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
		if *o.For < 0 {
			return errors.New("the hold time is negative")
		}
		d.hold = *o.For
	}
	*found = d
	return nil
}

func (s *Set) find(name string) (*definition, error) {
	i := slices.Index(s.Names(), name)
	if i < 0 {
		return nil, fmt.Errorf("no alert is named %q", name)
	}
	return &s.definitions[i], nil
}

// Thresholds returns the alerts' thresholds, on or off, for a report's findings to follow.
func (s *Set) Thresholds() *state.Thresholds {
	of := map[string]*definition{}
	for _, d := range s.definitions {
		of[d.name] = &d
	}
	return &state.Thresholds{
		Stuck: map[taint.Class]time.Duration{
			taint.Startup:    of["TaintStartupStuck"].window(),
			taint.Disruption: of["TaintDisruptionStuck"].window(),
			taint.Cordon:     of["TaintNodeCordonedLong"].window(),
		},
		Imminent:    of["TaintEvictionImminent"].window(),
		LosingAll:   of["TaintWorkloadLosingAllReplicas"].window(),
		Down:        of["TaintWorkloadDown"].window(),
		Blocked:     of["TaintPodsBlocked"].window(),
		Overdue:     of["TaintEvictionOverdue"].window(),
		Evicted:     of["TaintPodsEvicted"].window(),
		Stranded:    of["TaintPodsStranded"].window(),
		ClosedRatio: of["TaintClusterMostlyClosed"].threshold,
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
		if inRange := r >= 0 && r < 1; err != nil || !inRange {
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

func (s *Set) annotations(d *definition, description string) map[string]string {
	return map[string]string{
		"summary":     d.summary,
		"description": description,
		"runbook_url": s.runbookBase + d.name,
	}
}
