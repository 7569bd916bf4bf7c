package harness

import "testing"

// Every end-to-end test rests on these being able to fail.
func TestMetricsCheck(t *testing.T) {
	metrics, err := ParseMetrics("a{x=\"1\",y=\"\"} 2\na{x=\"2\",y=\"z\"} 3\nab 5\n")
	must(t, err)
	for selector, sum := range map[string]float64{
		`a`: 5, `a{}`: 5, `{}`: 10, `a{x="1"}`: 2, `a{y=""}`: 2, `{x="2", y="z"}`: 3, `a{x="1",y="z"}`: 0, `b`: 0,
	} {
		if err := metrics.Check(map[string]float64{selector: sum}); err != nil {
			t.Error(err)
		}
		if metrics.Check(map[string]float64{selector: sum + 1}) == nil {
			t.Errorf("%s passes for %v too", selector, sum+1)
		}
	}
}

func TestDuplicateSeriesAreRefused(t *testing.T) {
	if _, err := ParseMetrics("a{x=\"1\",y=\"2\"} 1\na{y=\"2\",x=\"1\"} 2\n"); err == nil {
		t.Error("no error")
	}
}

func TestMalformedSelectorPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	Metrics{}.Select(`a{x!="1"}`)
}
