package files

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/taint-exporter/taint-exporter/internal/base/quote"
)

// What each packing starts with. Nothing is unpacked to disk, so no path in an archive is ever opened.
const (
	gzipMagic  = "\x1f\x8b"
	zipMagic   = "PK\x03\x04"
	tarMagic   = "ustar"
	tarMagicAt = 257
)

// readNamed reads a file that the user has named, which may be an archive.
func (l *loader) readNamed(name string, r io.Reader) error {
	content, err := l.gunzip(r)
	if err != nil {
		return fileError(name, err)
	}
	start, err := content.Peek(tarMagicAt + len(tarMagic))
	isTar := err == nil && bytes.HasSuffix(start, []byte(tarMagic)) && bytes.Contains(start, []byte{0})
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return fileError(name, err)
	case bytes.HasPrefix(start, []byte(zipMagic)):
		return l.readZip(name, r)
	case isTar:
		return l.readTar(name, content)
	}
	l.file = file{layout: layoutOf(name)}
	return l.readText(name, asText(content))
}

// gunzip undoes gzip, if there is any.
func (l *loader) gunzip(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReader(r)
	if start, _ := buffered.Peek(len(gzipMagic)); string(start) != gzipMagic {
		return buffered, nil
	}
	content, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	return bufio.NewReader(l.limited(content)), nil
}

func (l *loader) readTar(name string, content io.Reader) error {
	archive := tar.NewReader(content)
	for range maxObjects {
		member, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			// gzip's checksum comes last.
			_, err = io.Copy(io.Discard, io.LimitReader(content, maxDocumentBytes))
			return fileError(name, err)
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return fileError(name, err)
		case member.Size > l.bytesLeft:
			return fileError(name, errFileSize)
		case member.Typeflag != tar.TypeReg:
			continue
		}
		open := func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }
		if err := l.readArchived(name, member.Name, open); err != nil {
			return err
		}
	}
	return fileError(name, errTooManyFiles)
}

func (l *loader) readZip(name string, r io.Reader) error {
	// A zip has its table of contents at its end.
	file, isFile := r.(*os.File)
	if !isFile {
		return fmt.Errorf("%s: a zip cannot be read from a pipe; pass its path", name)
	}
	info, err := file.Stat()
	if err != nil {
		return pathError(err)
	}
	archive, err := zip.NewReader(file, info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("%s: %w, or it is no zip file: %w", name, errCutShort, err)
	}
	if len(archive.File) > maxObjects {
		return fileError(name, errTooManyFiles)
	}
	for _, member := range archive.File {
		// The zip reader holds a member to the size that it declares.
		if member.UncompressedSize64 > uint64(l.bytesLeft) {
			return fileError(name, errFileSize)
		}
		l.bytesLeft -= int64(member.UncompressedSize64)
		if !member.Mode().IsRegular() {
			continue
		}
		if err := l.readArchived(name, member.Name, member.Open); err != nil {
			return err
		}
	}
	return nil
}

// readArchived reads a file of an archive, if its name is one that may hold objects.
func (l *loader) readArchived(archive, member string, open func() (io.ReadCloser, error)) error {
	if slices.ContainsFunc(strings.Split(member, "/"), isHidden) {
		return nil
	}
	if err := l.refuseUnrenderedArchive(archive, member); err != nil {
		return err
	}
	if !mayHoldObjects(member) {
		l.remarks.otherFiles++
		return nil
	}
	name := archive + "/" + quote.ASCII(strings.TrimPrefix(member, "./"))
	content, err := open()
	if err != nil {
		return fileError(name, err)
	}
	defer content.Close()
	return l.readMember(name, content)
}

// readMember reads one file of a folder or an archive. That it cannot be parsed is
// an error only if it may hold what is wanted, since the answer would then have a hole.
func (l *loader) readMember(name string, r io.Reader) error {
	l.file = file{layout: layoutOf(name), inCollection: true}
	content, err := l.gunzip(r)
	if err != nil {
		return fileError(name, err)
	}
	text := asText(content)
	start, err := io.ReadAll(io.LimitReader(text, partBytes))
	if err != nil {
		return fileError(name, err)
	}
	l.remarks.noteLayout(name, l.file.layout, start)

	before := l.recognised
	err = l.readText(name, io.MultiReader(bytes.NewReader(start), text))
	if err == nil {
		if l.recognised == before {
			l.remarks.otherFiles++
		}
		return nil
	}

	mayBeWanted := l.isManifests || l.file.hasWantedKind || l.file.promisesWantedKind || l.sinks.areMentionedIn(start)
	if mayBeWanted || l.bytesLeft < 0 {
		return err
	}
	l.remarks.noteUnparsed(err)
	return nil
}
