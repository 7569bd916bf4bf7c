package alerts

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/taint-exporter/taint-exporter/collector"
	"github.com/taint-exporter/taint-exporter/internal/base/slice"
)

const (
	defaultJobSelector = `job="taint-exporter"`
	// anyJob stands in where no matcher is left, since a rule may put a comma and more matchers after them.
	anyJob = `job=~".*"`

	// targetJoin keeps the series of the targets that the whole selector chooses, and leaves their values as they are.
	// taint_exporter_synced has the target's labels alone. Its range outlasts those that the rules take of the other series.
	targetJoin = ` * on (job, instance) group_left () group by (job, instance) (last_over_time(taint_exporter_synced{%%job%%}[1h]))`
)

// scope returns the placeholders that say how the exporter's series are found in a Prometheus:
//
//   - cluster is the name of the label that tells clusters apart.
//   - job is the whole selector, without braces, for the series that have only the target's labels.
//   - direct and join are for those with labels of their own, which hide the target's of the same name. A matcher on
//     such a label, like zone, would hide alerts. So direct has only the other matchers, and join then applies them all.
//   - suffix ends the names of the recorded series, so that the rules for two jobs can share a Prometheus.
func (s *Set) scope(o RuleOptions) (placeholders, error) {
	cluster := cmp.Or(o.ClusterLabel, clusterLabel)
	if err := s.checkClusterLabel(cluster); err != nil {
		return nil, fmt.Errorf("cluster label: %w", err)
	}
	selector := cmp.Or(o.JobSelector, defaultJobSelector)
	matchers, err := parseSelector(selector)
	if err != nil {
		return nil, fmt.Errorf("job selector %q: %w", selector, err)
	}
	ownLabels := slices.Concat(objectLabels(), collector.RoutingOnSeries(s.routingLabels))
	direct := slice.Filter(matchers, func(m matcher) bool { return !slices.Contains(ownLabels, m.label) })

	values := placeholders{
		"cluster": cluster,
		"job":     selectorOf(matchers),
		"direct":  cmp.Or(selectorOf(direct), anyJob),
	}
	if len(direct) < len(matchers) {
		values["join"] = fill(targetJoin, values)
	}
	if job := values["job"]; job != defaultJobSelector {
		digest := sha256.Sum256([]byte(job))
		values["suffix"] = fmt.Sprintf(":%x", digest[:3])
	}
	return values, nil
}

func (s *Set) checkClusterLabel(name string) error {
	if slices.Contains(s.routingLabels, name) {
		return fmt.Errorf("%[1]q is a routing label; remove that in the configuration, as in labels: {node: {%[1]s: []}}", name)
	}
	if slices.Contains(takenLabels(), name) {
		return fmt.Errorf("%q already has a meaning on the exporter's series", name)
	}
	return checkLabelName(name)
}

// matcher is one of PromQL's label matchers.
type matcher struct{ label, operator, value string }

func (m matcher) String() string { return m.label + m.operator + strconv.Quote(m.value) }

// selectorOf writes matchers in the one form that the chart's schema allows.
func selectorOf(matchers []matcher) string {
	return strings.Join(slice.Map(matchers, matcher.String), ", ")
}

var leadingMatcher = regexp.MustCompile(`^\s*([a-zA-Z_]\w*)\s*(=~|!~|!=|=)\s*("(?:[^"\\]|\\.)*"|'[^'"\\]*')\s*(?:,\s*|$)`)

var errMalformedSelector = errors.New(`want label matchers with quoted values, such as job="taint-exporter"`)

// parseSelector reads a list of matchers, in braces or not.
func parseSelector(text string) ([]matcher, error) {
	rest := strings.TrimSpace(text)
	if strings.HasPrefix(rest, "{") && strings.HasSuffix(rest, "}") {
		rest = rest[1 : len(rest)-1]
	}
	var matchers []matcher
	for rest != "" || len(matchers) == 0 {
		parts := leadingMatcher.FindStringSubmatch(rest)
		if parts == nil {
			return nil, errMalformedSelector
		}
		quoted := parts[3]
		value, err := strconv.Unquote(`"` + quoted[1:len(quoted)-1] + `"`)
		if err != nil {
			return nil, errMalformedSelector
		}
		m := matcher{label: parts[1], operator: parts[2], value: value}
		if strings.HasSuffix(m.operator, "~") {
			if _, err := regexp.Compile(m.value); err != nil {
				return nil, err
			}
		}
		matchers = append(matchers, m)
		rest = rest[len(parts[0]):]
	}
	return matchers, nil
}
