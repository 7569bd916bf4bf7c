package device

import "github.com/taint-exporter/taint-exporter/internal/model/record"

// Matcher evaluates each selector once for each model of device. It is not safe for concurrent use.
type Matcher struct {
	classes   record.Table[*record.DeviceClass]
	selectors map[string]*selectorResults
}

// selectorResults is what is known of one selector. It does not keep the compiled selector alive, since there may be thousands.
type selectorResults struct {
	serials Serials
	byModel map[*record.DeviceModel]result
}

type result struct {
	truth Truth
	doubt Doubt
}

// NewMatcher returns one that knows the inventory's classes.
func (v *Inventory) NewMatcher() *Matcher {
	return &Matcher{classes: v.classes, selectors: map[string]*selectorResults{}}
}

func (m *Matcher) resultsOf(expression string) *selectorResults {
	results := m.selectors[expression]
	if results == nil {
		results = &selectorResults{serials: compile(expression).serials, byModel: map[*record.DeviceModel]result{}}
		m.selectors[expression] = results
	}
	return results
}

func (m *Matcher) evaluate(expression string, d *record.Device) (Truth, Doubt) {
	results := m.resultsOf(expression)
	if results.serials.SinglesOut(d) {
		return compile(expression).evaluate(d)
	}
	r, known := results.byModel[d.DeviceModel]
	if !known {
		r.truth, r.doubt = compile(expression).evaluate(d)
		results.byModel[d.DeviceModel] = r
	}
	return r.truth, r.doubt
}

// match mirrors the allocator's selectorsMatch: the selectors run in order, until one is false or fails.
func (m *Matcher) match(expressions []string, d *record.Device) (Truth, Doubt) {
	for _, expression := range expressions {
		if truth, doubt := m.evaluate(expression, d); truth != Yes {
			return truth, doubt
		}
	}
	return Yes, Doubt{}
}

// matchInClass mirrors isSelectable: the selectors of the class come first. No device is of a class that does not exist.
func (m *Matcher) matchInClass(name string, expressions []string, d *record.Device) (Truth, Doubt) {
	class := m.classes[record.Key{Name: name}]
	if class == nil {
		return No, Doubt{}
	}
	if truth, doubt := m.match(class.Selectors, d); truth != Yes {
		return truth, doubt
	}
	return m.match(expressions, d)
}

// Selects reports whether a rule selects a device. A nil device is one that its driver has withdrawn.
func (m *Matcher) Selects(r *record.DeviceTaintRule, id record.DeviceID, d *record.Device) Truth {
	s := r.Selector
	differs := func(wanted *string, actual string) bool { return wanted != nil && *wanted != actual }
	switch {
	case s == nil || differs(s.Driver, id.Driver) || differs(s.Pool, id.Pool) || differs(s.Device, id.Name):
		return No
	case s.Class == nil && len(s.Selectors) == 0:
		return Yes
	case d == nil:
		return No
	case s.Class == nil:
		return skipOnError(m.match(s.Selectors, d))
	case m.classes == nil: // they cannot be read
		return min(Maybe, skipOnError(m.match(s.Selectors, d)))
	}
	return skipOnError(m.matchInClass(*s.Class, s.Selectors, d))
}

// skipOnError mirrors the ResourceSlice tracker of Kubernetes 1.34: a rule passes over a device on which its selector fails.
func skipOnError(truth Truth, doubt Doubt) Truth {
	if doubt.Kind == SelectorFails {
		return No
	}
	return truth
}
