package device

import (
	"cmp"
	"slices"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// Matcher evaluates each selector once for each model of device. It is not safe for concurrent use.
type Matcher struct {
	classes   record.Table[*record.DeviceClass]
	selectors map[string]*evaluated
}

type evaluated struct {
	selector
	byModel map[*record.DeviceModel]value
}

// NewMatcher returns one that knows the inventory's classes.
func (v *Inventory) NewMatcher() *Matcher { return &Matcher{v.classes, map[string]*evaluated{}} }

func (m *Matcher) selector(source string) *evaluated {
	s := m.selectors[source]
	if s == nil {
		s = &evaluated{compile(source), map[*record.DeviceModel]value{}}
		m.selectors[source] = s
	}
	return s
}

func (m *Matcher) readSerials(expressions []string) bool {
	return slices.ContainsFunc(expressions, func(source string) bool { return m.selector(source).readsSerials })
}

// match reports whether all the expressions hold. With Maybe it says why it cannot tell.
func (m *Matcher) match(expressions []string, d *record.Device) (all Truth, why doubt) {
	all = Yes
	for _, source := range expressions {
		s := m.selector(source)
		holds, known := s.byModel[d.DeviceModel]
		if !known {
			if holds = s.evaluate(d); !s.readsSerials {
				s.byModel[d.DeviceModel] = holds
			}
		}
		if holds == false {
			return No, ""
		}
		if reason, inDoubt := holds.(doubt); inDoubt {
			all, why = Maybe, reason
		}
	}
	return all, why
}

// matchInClass is match for the devices of a class. None is of one that does not exist.
func (m *Matcher) matchInClass(name string, expressions []string, d *record.Device) (Truth, doubt) {
	class := m.classes[record.Key{Name: name}]
	if class == nil {
		return No, ""
	}
	inClass, why := m.match(class.Selectors, d)
	if inClass == No {
		return No, ""
	}
	selected, whyElse := m.match(expressions, d)
	return min(inClass, selected), cmp.Or(why, whyElse)
}

// Selects reports whether a rule selects a device, of which nil is one that is no longer published.
func (m *Matcher) Selects(r *record.DeviceTaintRule, id record.DeviceID, d *record.Device) Truth {
	differs := func(wanted *string, actual string) bool { return wanted != nil && *wanted != actual }
	switch s := r.Selector; {
	case s == nil || differs(s.Driver, id.Driver) || differs(s.Pool, id.Pool) || differs(s.Device, id.Name):
		return No
	case s.Class == nil && len(s.Selectors) == 0:
		return Yes
	case d == nil:
		return No
	case s.Class != nil && m.classes != nil:
		selected, _ := m.matchInClass(*s.Class, s.Selectors, d)
		return selected
	default:
		selected, _ := m.match(s.Selectors, d)
		if s.Class != nil { // and classes cannot be read
			return min(selected, Maybe)
		}
		return selected
	}
}
