package files

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const (
	byteOrderMark = "\ufeff"
	// kubectl cluster-info dump prints container logs between these.
	logsStart = "==== START logs for "
	logsEnd   = "==== END logs for "
)

// jsonStart tells JSON from YAML in flow style, whose keys are bare.
var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*("|/|$)`)

// readText reads every document of one file. Each may be JSON or YAML.
func (l *loader) readText(name string, text io.Reader) (err error) {
	in := l.newInput(place{name, 1}, text)
	for in.failure == nil && err == nil && len(in.peek(1)) > 0 {
		switch {
		case in.startsWith(byteOrderMark):
			in.skip(len(byteOrderMark))
		case in.startsWith(logsStart):
			err = in.skipLogs()
		case in.atMarker():
			in.skip(len("---"))
		case in.atFiller():
			in.readLine()
		case jsonStart.Match(in.peek(256)):
			err = l.readJSON(in)
		default:
			err = l.readYAML(in)
		}
	}
	// A failed read also looks like a syntax error, so it takes precedence.
	if in.failure != nil {
		return in.errorf("%w", in.failure)
	}
	return err
}

// unzipped undoes gzip, if there is any.
func unzipped(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReader(r)
	if start, _ := buffered.Peek(2); string(start) != "\x1f\x8b" {
		return buffered, nil
	}
	content, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, fmt.Errorf("broken gzip header: %w", err)
	}
	return bufio.NewReader(content), nil
}

// otherPackings are told by their first bytes.
var otherPackings = map[string]string{"PK\x03\x04": "zip", "\xfd7zX": "xz", "\x28\xb5\x2f\xfd": "zstd", "BZh9": "bzip2"}

// asUTF8 undoes the wide encodings that PowerShell's redirection writes.
func asUTF8(buffered *bufio.Reader) (io.Reader, error) {
	start, err := buffered.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, readError(err)
	}
	begins := func(mark string) bool { return bytes.HasPrefix(start, []byte(mark)) }
	halfZero := func(i int) bool { return len(start) == 4 && start[i] == 0 && start[i+2] == 0 && start[1-i] != 0 }
	switch {
	case begins("\xff\xfe\x00\x00"), begins("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder().Reader(buffered), nil
	case begins("\xff\xfe"), halfZero(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(buffered), nil
	case begins("\xfe\xff"), halfZero(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(buffered), nil
	case otherPackings[string(start)] != "":
		return nil, fmt.Errorf("packed with %s, but only gzip and tar are read; unpack it first", otherPackings[string(start)])
	case bytes.ContainsAny(start, "\x00\x01\x02\x03\x04"):
		return nil, errors.New("binary data, not YAML or JSON")
	}
	return buffered, nil
}

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}

var errCutShort = errors.New("the file is cut short")

// An input is UTF-8 text that knows its current line. After a failure it
// behaves as if the text had ended, so that its users need check only once.
type input struct {
	place
	r       *bufio.Reader
	read    *int64
	failure error
}

func (l *loader) newInput(start place, r io.Reader) *input {
	return &input{place: start, r: bufio.NewReaderSize(r, 64<<10), read: &l.bytesRead}
}

// peek returns the next n bytes, or fewer at the end.
func (in *input) peek(n int) []byte {
	if in.failure != nil {
		return nil
	}
	next, err := in.r.Peek(n)
	if err != nil && !errors.Is(err, io.EOF) {
		in.failure = readError(err)
	}
	return next
}

// window returns all the bytes at hand, which is none only at the end.
func (in *input) window() []byte { return in.peek(max(1, in.r.Buffered())) }

// skip consumes n bytes that have been peeked at.
func (in *input) skip(n int) {
	in.line += bytes.Count(in.peek(n), []byte("\n"))
	_, _ = in.r.Discard(n)
	if *in.read += int64(n); *in.read > maxFileBytes {
		in.failure = errFileSize
	}
}

func (in *input) startsWith(prefix string) bool { return string(in.peek(len(prefix))) == prefix }

// atMarker reports whether a YAML document starts or ends here.
func (in *input) atMarker() bool {
	next := in.peek(4)
	return (in.startsWith("---") || in.startsWith("...")) && (len(next) == 3 || isSpace(next[3]))
}

// atFiller reports whether the rest of the line is blank, a comment or a YAML directive.
func (in *input) atFiller() bool {
	return in.startsWith("%YAML") || isFiller(in.peek(256))
}

func isFiller(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\r")
	return len(line) == 0 || line[0] == '\n' || line[0] == '#'
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// readPart returns the rest of the line, or as much of it as is at hand. The
// result is valid until the next read.
func (in *input) readPart() []byte {
	part := in.window()
	if end := bytes.IndexByte(part, '\n'); end >= 0 {
		part = part[:end+1]
	}
	in.skip(len(part))
	return part
}

// readLine returns the rest of the line, valid until the next read.
func (in *input) readLine() []byte {
	part := in.readPart()
	if endsLine(part) {
		return part
	}
	line := bytes.Clone(part)
	for !endsLine(part) {
		part = in.readPart()
		if line = append(line, part...); len(line) > maxObjectBytes {
			in.failure = fmt.Errorf("the line is %w", errObjectSize)
		}
	}
	return line
}

func endsLine(part []byte) bool { return len(part) == 0 || part[len(part)-1] == '\n' }

// skipLogs passes over one container's log, which may hold anything at all.
func (in *input) skipLogs() error {
	start := in.place
	end := []byte(logsEnd + string(bytes.TrimSpace(in.readLine()[len(logsStart):])))
	// The closing words share a line with a log that lacks its last newline.
	var tail []byte
	for {
		part := in.readPart()
		tail = append(tail[:copy(tail, tail[max(0, len(tail)-len(end)-2):])], part...)
		if endsLine(part) && bytes.HasSuffix(bytes.TrimSpace(tail), end) {
			return nil
		}
		if len(part) == 0 {
			return start.errorf("%w: the container log that starts here has no end", errCutShort)
		}
	}
}
