package record

import (
	"maps"
	"strings"
	"testing"
)

func TestLabelsReadAsTheyWereWritten(t *testing.T) {
	set := map[string]string{"app": "web", "ab": "", "example.com/job-name": "job-name"}
	for _, key := range usualKeys {
		set[key] = "of " + key
	}
	labels := NewLabels(set)
	if got := maps.Collect(labels.All()); !maps.Equal(got, set) {
		t.Errorf("got %q, want %q", got, set)
	}
	if labels.Get("job-name") != "of job-name" || !labels.Has("ab") || labels.Has("name") {
		t.Errorf("a lookup in %q is wrong", labels)
	}
	cases := map[string][]string{
		"web":         {"absent", "ab", "app", "job-name"},
		"of job-name": {"job-name", "app"},
		"":            {"ab"},
	}
	for want, keys := range cases {
		if got := labels.First(keys); got != want {
			t.Errorf("the first of %q is %q, want %q", keys, got, want)
		}
	}
}

func TestLabelsOfAnyLengthAndBytesComeBack(t *testing.T) {
	for length := range 400 {
		set := map[string]string{
			strings.Repeat("k", length): strings.Repeat("\xff", length),
			"kubernetes.io/hostname":    strings.Repeat("v", length),
			"z":                         "",
		}
		if got := maps.Collect(NewLabels(set).All()); !maps.Equal(got, set) {
			t.Fatalf("got %q, want %q", got, set)
		}
	}
}
