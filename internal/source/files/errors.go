package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

var errCutShort = errors.New("the file is cut short")

func readError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}

// fileError names the file in the error of a read, if there is one.
func fileError(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, readError(err))
}

// pathError leaves out the system call, so that every error starts with its file.
func pathError(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", e.Path, e.Err)
	}
	return err
}
