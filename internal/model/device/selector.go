package device

import (
	"context"
	"strings"

	dracel "k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/utils/lru"

	"github.com/taint-exporter/taint-exporter/internal/model/record"
)

// selector is a CEL expression about a device, compiled by the scheduler's own library.
type selector struct {
	compiled dracel.CompilationResult
	serials  Serials
}

// recentSelectors spares each report the compiling. It is small because a compiled selector takes tens of KiB.
var recentSelectors = lru.New(128)

// allFeatures has the compiler accept whatever any cluster may have stored.
var allFeatures = dracel.Features{EnableConsumableCapacity: true, EnableListTypeAttributes: true}

// compile builds the CEL environment at its first call, so a cluster without devices never pays for that.
func compile(expression string) *selector {
	if recent, found := recentSelectors.Get(expression); found {
		return recent.(*selector)
	}
	compiler := dracel.GetCompiler(allFeatures)
	s := &selector{compiled: compiler.CompileCELExpression(expression, dracel.Options{DisableCostEstimation: true})}
	if s.compiled.Error == nil {
		s.serials = serialsReadBy(s.compiled)
	}
	recentSelectors.Add(expression, s)
	return s
}

// evaluate mirrors one round of the allocator's selectorsMatch. With Maybe it gives the error.
func (s *selector) evaluate(d *record.Device) (Truth, Doubt) {
	if s.compiled.Error != nil {
		return Maybe, s.doubt(SelectorUnsupported, s.compiled.Error)
	}
	// The library's cost limit bounds the time that this takes.
	matches, _, err := s.compiled.DeviceMatches(context.Background(), dracel.Device{
		Driver:                   d.Driver,
		AllowMultipleAllocations: &d.Shareable,
		Attributes:               d.Attributes(),
		Capacity:                 d.Capacity(),
	})
	switch {
	case err != nil && d.UnknownAttributes:
		return Maybe, s.doubt(SelectorUnsupported, err)
	case err != nil:
		return Maybe, s.doubt(SelectorFails, err)
	case matches:
		return Yes, Doubt{}
	}
	return No, Doubt{}
}

func (s *selector) doubt(kind DoubtKind, err error) Doubt {
	firstLine, _, _ := strings.Cut(err.Error(), "\n") // the others draw the place in the expression
	return Doubt{Kind: kind, Selector: s.compiled.Expression, Error: firstLine}
}
