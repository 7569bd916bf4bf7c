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
)

const defaultJobSelector = `job="taint-exporter"`

// scope is how the exporter's series are found in a Prometheus.
type scope struct {
	job     string // matchers, without braces
	cluster string // a label name
}

func (s *Set) scope(o RuleOptions) (scope, error) {
	cluster := cmp.Or(o.ClusterLabel, clusterLabel)
	if err := checkLabelName(cluster); err != nil {
		return scope{}, fmt.Errorf("cluster label: %w", err)
	}
	if slices.Contains(s.routingLabels, cluster) {
		return scope{}, fmt.Errorf("cluster label: %[1]q is a routing label; remove that in the configuration, as in labels: "+
			"{node: {%[1]s: []}}", cluster)
	}
	if slices.Contains(takenLabels(), cluster) {
		return scope{}, fmt.Errorf("cluster label: %q already has a meaning on the exporter's series", cluster)
	}
	selector := cmp.Or(o.JobSelector, defaultJobSelector)
	job, err := parseSelector(selector, slices.Concat(objectLabels(), s.routingLabels))
	if err != nil {
		return scope{}, fmt.Errorf("job selector %q: %w", selector, err)
	}
	return scope{job: job, cluster: cluster}, nil
}

// suffix ends the names of the recorded series, so that the rules for two jobs can share a Prometheus.
func (s scope) suffix() string {
	if s.job == defaultJobSelector {
		return ""
	}
	digest := sha256.Sum256([]byte(s.job))
	return fmt.Sprintf(":%x", digest[:3])
}

var leadingMatcher = regexp.MustCompile(`^\s*([a-zA-Z_]\w*)\s*(=~|!~|!=|=)\s*("(?:[^"\\]|\\.)*"|'[^'"\\]*')\s*(?:,\s*|$)`)

var errMalformedSelector = errors.New(`want label matchers with quoted values, such as job="taint-exporter"`)

// parseSelector checks a list of PromQL matchers, in braces or not, and returns it in a standard form.
func parseSelector(text string, refusedLabels []string) (string, error) {
	rest := strings.TrimSpace(text)
	if strings.HasPrefix(rest, "{") && strings.HasSuffix(rest, "}") {
		rest = rest[1 : len(rest)-1]
	}
	var matchers []string
	for rest != "" || len(matchers) == 0 {
		m := leadingMatcher.FindStringSubmatch(rest)
		if m == nil {
			return "", errMalformedSelector
		}
		label := m[1]
		operator := m[2]
		quoted := m[3]
		value, err := strconv.Unquote(`"` + quoted[1:len(quoted)-1] + `"`)
		if err != nil {
			return "", errMalformedSelector
		}
		if strings.HasSuffix(operator, "~") {
			if _, err := regexp.Compile(value); err != nil {
				return "", err
			}
		}
		if slices.Contains(refusedLabels, label) {
			return "", fmt.Errorf("on the exporter's series %q describes the cluster's objects, not the target, "+
				"so matching on it would hide alerts", label)
		}
		matchers = append(matchers, label+operator+strconv.Quote(value))
		rest = rest[len(m[0]):]
	}
	return strings.Join(matchers, ", "), nil
}
