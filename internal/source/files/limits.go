package files

import (
	"fmt"
	"io"
)

// partBytes is how much of a YAML List is parsed at a time. Within a part all of YAML works, aliases between items included.
const partBytes = 1 << 20

// The limits lie well above what a dump of 150,000 pods needs.
const (
	maxFileBytes     = 16 << 30
	maxDocumentBytes = 16 << 20
	maxKindlessBytes = 1 << 30
	maxObjects       = 1_000_000
	maxDepth         = 200
	maxListDepth     = 4
	// maxExpansion is how many times its own size YAML may grow through aliases.
	maxExpansion = 200
	// A value of two bytes can take hundreds once it is parsed, so size alone does not bound memory.
	maxYAMLValues    = 500_000
	maxDecodedValues = 200_000
)

var (
	errFileSize     = fmt.Errorf("larger than the limit of %d GiB for one file, unpacked", maxFileBytes>>30)
	errDocumentSize = fmt.Errorf("larger than the limit of %d MiB for one object; %s", maxDocumentBytes>>20, howToDump)
	errKindlessSize = fmt.Errorf("more than the limit of %d GiB of items come before their list's kind; %s",
		maxKindlessBytes>>30, howToDump)
	errTooManyObjects = fmt.Errorf("more than the limit of %d objects", maxObjects)
	errTooManyFiles   = fmt.Errorf("more than the limit of %d files in one archive", maxObjects)
	errDepth          = fmt.Errorf("nested deeper than the limit of %d levels", maxDepth)
	errListDepth      = fmt.Errorf("lists are nested deeper than the limit of %d levels", maxListDepth)
	errExpansion      = fmt.Errorf("YAML aliases expand beyond the limit of %d times the document's size, or of %d MiB",
		maxExpansion, 2*maxDocumentBytes>>20)
	errYAMLValues    = fmt.Errorf("more than the limit of %d lines and values in one YAML document; %s", maxYAMLValues, howToDump)
	errDecodedValues = fmt.Errorf("more than the limit of %d values in one object", maxDecodedValues)
)

// limited charges what is read to the file on disk that it comes from.
func (l *loader) limited(r io.Reader) io.Reader { return &limitedReader{r, &l.bytesLeft} }

// limitedReader fails at its limit, where io.LimitedReader would end as if all had been read.
type limitedReader struct {
	from      io.Reader
	bytesLeft *int64
}

func (r *limitedReader) Read(p []byte) (int, error) {
	if *r.bytesLeft < 0 {
		return 0, errFileSize
	}
	n, err := r.from.Read(p)
	*r.bytesLeft -= int64(n)
	return n, err
}
