package render

import "github.com/taint-exporter/taint-exporter/internal/words/terms"

var tones = map[terms.Tone]tone{terms.Good: good, terms.Warn: caution, terms.Bad: alarm}

// nameCell shows a value by its name in the JSON, which is what flags and the configuration take.
func nameCell[K ~string](t terms.Term[K]) cell { return cell{string(t.Name), tones[t.Tone]} }

// labelCell shows a value in words.
func labelCell[K ~string](t terms.Term[K]) cell { return cell{t.Phrase(), tones[t.Tone]} }
