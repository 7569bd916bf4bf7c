package dashboards_test

import (
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"github.com/taint-exporter/taint-exporter/test/internal/harness"
)

// timeRange is the dashboards' default.
const timeRange = 6 * time.Hour

// A browser looks at one Prometheus at one moment.
type browser struct {
	t          *testing.T
	prometheus *harness.Prometheus
	now        time.Time
	// Times are shown as they stood at origin, so that a test's speed does not change them.
	origin time.Time
}

// refreshed looks at the latest moment for which every scrape is complete. A
// scrape is stamped with its start, so one that is under way, and may yet time
// out on a busy machine, would change the present between two queries.
func (b browser) refreshed() browser {
	b.t.Helper()
	b.now = time.Now()
	oldest := b.instant(`min(timestamp(up))`)[0].Value
	b.now = time.UnixMilli(int64(math.Round(1000 * float64(oldest))))
	return b
}

func (b browser) instant(expr string) model.Vector {
	b.t.Helper()
	var data struct{ Result model.Vector }
	b.prometheus.API(b.t, "query", url.Values{"query": {expr}, "time": {b.now.Format(time.RFC3339Nano)}}, &data)
	return data.Result
}

// during adds the time range to a request.
func (b browser) during(request url.Values) url.Values {
	request.Set("start", b.now.Add(-timeRange).Format(time.RFC3339Nano))
	request.Set("end", b.now.Format(time.RFC3339Nano))
	return request
}

// A view is an open dashboard.
type view struct {
	browser
	dashboard
	// chosen is what the URL sets; any other variable is All.
	chosen  url.Values
	options map[string][]string
}

var labelValues = regexp.MustCompile(`^label_values\((.+), (\w+)\)$`)

// open loads a page and runs its variables' queries, in order.
func (b browser) open(page string, chosen url.Values) view {
	b.t.Helper()
	v := view{browser: b, dashboard: load(b.t, page), chosen: chosen, options: map[string][]string{}}
	for _, variable := range v.Templating.List {
		if variable.Type == "datasource" {
			v.options[variable.Name] = []string{"prometheus"}
			continue
		}
		parts := labelValues.FindStringSubmatch(v.interpolate(variable.Query))
		if parts == nil {
			b.t.Fatalf("cannot run the variable query %s", variable.Query)
		}
		var values []string
		b.prometheus.API(b.t, "label/"+parts[2]+"/values", b.during(url.Values{"match[]": {parts[1]}}), &values)
		v.options[variable.Name] = values
	}
	for name, values := range chosen {
		for _, value := range values {
			if !slices.Contains(v.options[name], value) {
				b.t.Errorf("%s does not offer %s=%q, so Grafana would drop that choice", page, name, value)
			}
		}
	}
	return v
}

// selection is a variable's values, or else its custom all-value.
func (v view) selection(name string) (values []string, allValue string) {
	v.t.Helper()
	options, resolved := v.options[name]
	if !resolved {
		v.t.Fatalf("%s has no variable %s, or uses it too early", v.UID, name)
	}
	if values, ok := v.chosen[name]; ok {
		return values, ""
	}
	i := slices.IndexFunc(v.Templating.List, func(candidate variable) bool { return candidate.Name == name })
	return options, v.Templating.List[i].AllValue
}

// interpolate fills in a query as Grafana's Prometheus data source does. That leaves a group such as $1 alone.
func (v view) interpolate(query string) string {
	v.t.Helper()
	return regexp.MustCompile(`\$[a-z_]\w*`).ReplaceAllStringFunc(query, func(reference string) string {
		switch reference {
		case "$__range":
			return model.Duration(timeRange).String()
		case "$__rate_interval":
			return "4m" // four scrapes, of the made-up series too
		}
		values, allValue := v.selection(reference[1:])
		if allValue != "" {
			return allValue
		}
		escaped := make([]string, len(values))
		for i, value := range values {
			escaped[i] = strings.ReplaceAll(regexp.QuoteMeta(value), `\`, `\\`)
		}
		return "(" + strings.Join(escaped, "|") + ")"
	})
}

// resolve fills in a data link for a cell, and returns the page and the choices that it leads to.
func (v view) resolve(link, cell string) (page string, chosen url.Values) {
	v.t.Helper()
	filled := regexp.MustCompile(`\$\{[^}]*\}`).ReplaceAllStringFunc(link, func(reference string) string {
		name, format, _ := strings.Cut(strings.Trim(reference, "${}"), ":")
		switch {
		case name == "__url_time_range":
			return "from=now-6h&to=now"
		case name == "__value.raw" && format == "percentencode":
			return url.QueryEscape(cell)
		case format == "queryparam":
			values, allValue := v.selection(name)
			if allValue != "" {
				values = []string{"All"}
			}
			return url.Values{"var-" + name: values}.Encode()
		}
		v.t.Fatalf("cannot fill in %s", reference)
		return ""
	})
	address, err := url.Parse(filled)
	if err != nil {
		v.t.Fatal(err)
	}
	page = strings.TrimPrefix(address.Path, "/d/taint-exporter-")
	if uid := load(v.t, page).UID; address.Path != "/d/"+uid {
		v.t.Fatalf("%s does not lead to %s", filled, uid)
	}
	if !address.Query().Has("from") {
		v.t.Errorf("%s loses the time range", link)
	}
	chosen = url.Values{}
	for key, values := range address.Query() {
		if name, ok := strings.CutPrefix(key, "var-"); ok && values[0] != "All" {
			chosen[name] = values
		}
	}
	return page, chosen
}
