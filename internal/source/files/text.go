package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// asText reads UTF-8, or the UTF-16 that a byte-order mark announces.
func asText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// kubectl cluster-info dump prints each container's log between these, amid the objects.
const (
	logsStart = "==== START logs for "
	logsEnd   = "==== END logs for "
)

// jsonStart tells JSON from YAML in flow style, whose keys are bare.
var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*("|$)`)

// readText reads every document of one file.
func (l *loader) readText(name string, text io.Reader) error {
	in := &untilLogs{text: bufio.NewReaderSize(text, 64<<10), place: place{name, 1}, atLineStart: true}
	for {
		read := l.readYAML
		if start, _ := in.text.Peek(512); jsonStart.Match(start) {
			read = l.readJSON
		}
		if err := read(in.place, in); err != nil {
			return err
		}
		if !in.atLogs() {
			return l.file.dump.checkWhole()
		}
		if err := in.skipLog(); err != nil {
			return err
		}
	}
}

// untilLogs reads text up to the next container log, and knows the line that it has reached.
type untilLogs struct {
	text *bufio.Reader
	place
	atLineStart bool
}

func (u *untilLogs) atLogs() bool {
	next, _ := u.text.Peek(len(logsStart))
	return u.atLineStart && string(next) == logsStart
}

func (u *untilLogs) Read(p []byte) (int, error) {
	if u.atLogs() {
		return 0, io.EOF
	}
	ahead, err := u.text.Peek(min(len(p)+len(logsStart), u.text.Size()))
	if len(ahead) == 0 {
		return 0, err
	}
	if end := bytes.Index(ahead, []byte("\n"+logsStart)); end >= 0 {
		ahead = ahead[:end+1]
	} else if err == nil {
		// A log may be starting in the last bytes.
		ahead = ahead[:len(ahead)-len(logsStart)]
	}
	n := copy(p, ahead)
	u.line += countLines(p[:n])
	u.atLineStart = bytes.HasSuffix(p[:n], []byte("\n"))
	return u.text.Discard(n)
}

// skipLog passes over one container's log, which may hold anything at all.
func (u *untilLogs) skipLog() error {
	start := u.place
	title, _ := u.text.ReadSlice('\n') // a failure comes again below
	end := append([]byte(logsEnd), bytes.TrimSpace(title[len(logsStart):])...)
	u.line++

	// The closing words share a line with a log that lacks its last newline, and that line may be of any length.
	var tail []byte
	for {
		part, err := u.text.ReadSlice('\n')
		tail = append(tail, part...)
		if errors.Is(err, bufio.ErrBufferFull) {
			tail = tail[len(tail)-len(part):]
			continue
		}
		u.line++
		switch {
		case bytes.HasSuffix(bytes.TrimSpace(tail), end):
			return nil
		case errors.Is(err, io.EOF):
			return start.errorf("%w: the container log that starts here has no end", errCutShort)
		case err != nil:
			return start.errorf("%w", readError(err))
		}
		tail = tail[:0]
	}
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }
