package files

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// readPath reads what the user has named.
func (l *loader) readPath(name string) error {
	if name == "-" {
		l.bytesLeft = maxFileBytes
		return l.readNamed(l.argument, l.limited(l.Stdin))
	}
	info, err := os.Stat(name)
	if err != nil {
		return pathError(err)
	}
	if info.IsDir() {
		return l.readFolder(name)
	}
	if err := l.refuseUnrenderedFile(name); err != nil {
		return err
	}
	return l.readFile(name, l.readNamed)
}

func (l *loader) readFolder(folder string) error {
	// The trailing separator makes WalkDir enter a root that is a symbolic link.
	root := filepath.Clean(folder) + string(filepath.Separator)
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return pathError(err)
		}
		isFileOrLink := entry.Type()&^fs.ModeSymlink == 0
		switch {
		case name == root:
			return l.refuseUnrenderedFolder(name)
		case entry.IsDir():
			return l.enterSubfolder(name)
		case isHidden(entry.Name()):
			return nil
		case !isFileOrLink || !mayHoldObjects(filepath.ToSlash(name)):
			l.remarks.otherFiles++
			return nil
		}
		return l.readFile(name, l.readMember)
	})
}

// enterSubfolder returns SkipDir for one that is not to be read.
func (l *loader) enterSubfolder(name string) error {
	if isHidden(filepath.Base(name)) {
		return filepath.SkipDir
	}
	if l.isManifests && !l.Recursive {
		l.remarks.subfolders = append(l.remarks.subfolders, name)
		return filepath.SkipDir
	}
	return l.refuseUnrenderedFolder(name)
}

func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") && name != "." && name != ".."
}

func mayHoldObjects(name string) bool {
	switch path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")) {
	case ".json", ".yaml", ".yml":
		return !hostFiles.MatchString(name)
	}
	return false
}

func (l *loader) readFile(name string, read func(name string, content io.Reader) error) error {
	file, err := os.Open(name)
	if err != nil {
		return pathError(err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxFileBytes {
		return fileError(name, errFileSize)
	}
	l.bytesLeft = maxFileBytes
	return read(name, file)
}
