package files

import (
	"github.com/taint-exporter/taint-exporter/internal/base/order"
	"github.com/taint-exporter/taint-exporter/internal/base/quote"
	"github.com/taint-exporter/taint-exporter/internal/source/kinds"
)

// An openDump is the output of the dump command that a file is in the middle of. It is zero in any other file.
type openDump struct {
	start place
	// promised is how many lists the header announces, and lists how many have come.
	promised, lists int
}

// beginDump takes a dump's header.
func (l *loader) beginDump(o object) error {
	l.file.hasWantedKind = true
	if err := l.file.dump.checkWhole(); err != nil {
		return err
	}
	if o.APIVersion != kinds.DumpVersion {
		return o.errorf("this dump is in the format %s, and this release reads %s; upgrade taint-exporter",
			quote.ASCII(o.APIVersion), kinds.DumpVersion)
	}
	var head kinds.DumpHeader
	if _, err := unmarshal(o.json, &head, nil); err != nil {
		return l.locateError(o, err)
	}
	l.file.dump = openDump{start: o.place, promised: head.Lists}
	l.clock.dumped = order.Later(l.clock.dumped, head.Metadata.CreationTimestamp.Time)
	return nil
}

// checkWhole finds a cut between two lists, where the rest of the text is sound.
func (d openDump) checkWhole() error {
	if d.lists >= d.promised {
		return nil
	}
	return d.start.errorf("%w: the dump has only %d of its %d lists", errCutShort, d.lists, d.promised)
}
