package files

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A folder or an archive is a collection. Nobody chose its files one by one, so
// what is no Kubernetes object is passed over there, and is no error.

func (l *loader) readPath(name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return pathError(err)
	}
	if !info.IsDir() {
		return l.readFile(name, l.readNamed)
	}
	// The trailing separator makes WalkDir enter a root that is a symbolic link.
	root := filepath.Clean(name) + string(filepath.Separator)
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		hidden := name != root && isHidden(entry.Name())
		switch {
		case err != nil:
			return pathError(err)
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case entry.IsDir() && name != root && l.skipSubfolders:
			l.remarks.warnf("the subfolder %s was not read. Add -R to read it.", printable(name))
			return filepath.SkipDir
		case hidden || entry.IsDir():
			return nil
		case !mayHoldObjects(filepath.ToSlash(name)) || entry.Type()&^fs.ModeSymlink != 0:
			l.remarks.otherFiles++
			return nil
		}
		return l.readFile(name, l.readMember)
	})
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") && name != "." && name != ".." }

func mayHoldObjects(name string) bool {
	ext := path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	return (ext == ".json" || ext == ".yaml" || ext == ".yml") && !hostFiles.MatchString(name)
}

func (l *loader) readFile(name string, read func(string, io.Reader) error) error {
	file, err := os.Open(name)
	if err != nil {
		return pathError(err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxFileBytes {
		return fmt.Errorf("%s: %w", name, errFileSize)
	}
	l.bytesRead = 0
	return read(name, file)
}

// pathError leaves out the system call, so that every error starts with its file.
func pathError(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", e.Path, e.Err)
	}
	return err
}

// readNamed reads a file that the user has named, which may be an archive.
func (l *loader) readNamed(name string, r io.Reader) error {
	content, err := unzipped(r)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	const magicAt = 257
	start, err := content.Peek(magicAt + 6)
	switch magic := string(start[min(magicAt, len(start)):]); {
	case err != nil && !errors.Is(err, io.EOF):
		return fmt.Errorf("%s: %w", name, readError(err))
	case magic == "ustar\x00" || magic == "ustar " && bytes.IndexByte(start, 0) >= 0:
		return l.readArchive(name, content)
	}
	l.file = file{layout: layoutOf(name)}
	text, err := asUTF8(content)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return l.readText(name, text)
}

func (l *loader) readArchive(name string, content *bufio.Reader) error {
	archive := tar.NewReader(content)
	for members := 0; ; members++ {
		member, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// gzip's checksum comes last.
			if _, err = io.Copy(io.Discard, io.LimitReader(content, maxObjectBytes)); err == nil {
				return nil
			}
		}
		switch {
		case err != nil && !errors.Is(err, tar.ErrInsecurePath): // no path is ever opened
			return fmt.Errorf("%s: %w", name, readError(err))
		case members == maxObjects:
			return fmt.Errorf("%s: more than the limit of %d files in one archive", name, maxObjects)
		case member.Size > maxFileBytes-l.bytesRead:
			return fmt.Errorf("%s: unpacked, it is %w", name, errFileSize)
		}
		atLeast := l.bytesRead + member.Size
		switch {
		case member.Typeflag != tar.TypeReg || slices.ContainsFunc(strings.Split(member.Name, "/"), isHidden):
		case !mayHoldObjects(member.Name):
			l.remarks.otherFiles++
		default:
			if err := l.readMember(name+"/"+printable(strings.TrimPrefix(member.Name, "./")), archive); err != nil {
				return err
			}
		}
		l.bytesRead = max(l.bytesRead, atLeast)
	}
}

// readMember reads one file of a collection. That it is broken is an error only
// if it may hold what is wanted, since the answer would then have a hole.
func (l *loader) readMember(name string, r io.Reader) error {
	l.file = file{layout: layoutOf(name), inCollection: true}
	before, scan := l.recognised, kindScanner{wanted: l.sinks}
	content, err := unzipped(r)
	if err == nil {
		scan.r, err = asUTF8(content)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	} else if err = l.readText(name, &scan); err != nil && !l.file.spoke {
		rest, _ := io.Copy(io.Discard, io.LimitReader(&scan, maxFileBytes-l.bytesRead+1)) // what can be read of it
		l.bytesRead += rest
	}
	l.remarks.noteLayout(name, l.file.layout, scan.size)
	switch {
	case l.bytesRead > maxFileBytes:
		return fmt.Errorf("%s: %w", name, errFileSize)
	case err != nil && (l.file.spoke || l.file.telling || scan.found):
		return err
	case err != nil:
		l.remarks.noteUnreadable(err)
	case l.recognised == before:
		l.remarks.otherFiles++
	}
	return nil
}
