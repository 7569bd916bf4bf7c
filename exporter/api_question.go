package exporter

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/taint-exporter/taint-exporter/internal/words/api"
	"github.com/taint-exporter/taint-exporter/internal/words/text"
)

const (
	// maxLimit is the longest list in an answer, and the default limit.
	maxLimit = 10_000
	// maxQuery has room for the most taints that a what-if takes, at their longest.
	maxQuery = 16 << 10
	// maxName is that of Kubernetes. An unknown name is compared with all others, at a cost that grows with its length.
	maxName = validation.DNS1123SubdomainMaxLength
	// maxTaint has room for the longest key, value and effect.
	maxTaint = 2 * maxName
)

// A question is the checked input of a request. Each endpoint reads its own part.
type question struct {
	limit           int
	namespace, name string
	search          string
	proposal        text.Proposal
}

func parseQuestion(r *http.Request, parameters []string) (question, error) {
	query, err := parseQuery(r.URL.RawQuery, slices.Concat(parameters, []string{"limit"}))
	if err != nil {
		return question{}, err
	}
	q := question{
		limit:     maxLimit,
		namespace: r.PathValue("namespace"),
		name:      r.PathValue("name"),
		search:    query.Get("search"),
		proposal: text.Proposal{
			Action:   api.Action(query.Get("action")),
			Selector: query.Get("selector"),
			Taints:   query["taint"],
			// A form sends the field that was left empty too.
			Nodes: slices.DeleteFunc(query["node"], func(name string) bool { return name == "" }),
		},
	}
	for _, name := range slices.Concat(q.proposal.Nodes, []string{q.namespace, q.name}) {
		if len(name) > maxName {
			return question{}, text.BadInput("a name is at most %d bytes long", maxName)
		}
	}
	for _, spec := range q.proposal.Taints {
		if len(spec) > maxTaint {
			return question{}, text.BadInput("a taint is at most %d bytes long", maxTaint)
		}
	}
	err = cmp.Or(
		parseBool(query, "force", &q.proposal.Force),
		parseBool(query, "cordonAll", &q.proposal.CordonAll),
		parseCount(query, "surge", &q.proposal.Surge),
		parseCount(query, "maxUnavailable", &q.proposal.MaxUnavailable),
	)
	if err != nil {
		return question{}, err
	}
	if query.Has("limit") {
		q.limit, err = strconv.Atoi(query.Get("limit"))
		if err != nil || q.limit < 1 || q.limit > maxLimit {
			return question{}, text.BadInput("limit must be a whole number from 1 to %d", maxLimit)
		}
	}
	return q, nil
}

func parseBool(query url.Values, name string, into *bool) error {
	if !query.Has(name) {
		return nil
	}
	value, err := strconv.ParseBool(query.Get(name))
	if err != nil {
		return text.BadInput("%s must be true or false", name)
	}
	*into = value
	return nil
}

// parseCount leaves nil for a parameter that is not given, which is not the same as 0.
func parseCount(query url.Values, name string, into **int) error {
	if !query.Has(name) {
		return nil
	}
	value, err := strconv.Atoi(query.Get(name))
	if err != nil {
		return text.BadInput("%s must be a whole number of nodes", name)
	}
	*into = &value
	return nil
}

// parseQuery refuses a parameter that would otherwise be ignored: an answer
// to ?namespace=shop that covers every namespace would mislead.
func parseQuery(raw string, known []string) (url.Values, error) {
	if len(raw) > maxQuery {
		return nil, text.BadInput("the query is longer than %d bytes", maxQuery)
	}
	query, err := url.ParseQuery(raw)
	if err != nil {
		return nil, text.BadInput("cannot read the query: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.Contains(known, name) {
			return nil, text.BadInput("unknown parameter %q; this route takes %s", name, strings.Join(known, ", "))
		}
		repeatable := name == "taint" || name == "node"
		if len(query[name]) > 1 && !repeatable {
			return nil, text.BadInput("parameter %q is given more than once", name)
		}
	}
	return query, nil
}
