// Package atomicfile replaces a file in one step, so that a command that is cut
// off leaves the old content or the new.
//
// Unlike renameio, it builds on Windows, and does not wait for the disk after each
// of the hundreds of files in a new project.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A File takes its name only once it is committed.
type File struct {
	*os.File
	path string
}

// Create starts a file that will replace whatever is at path.
func Create(path string, mode fs.FileMode) (*File, error) {
	file, err := os.OpenFile(path+"."+rand.Text()[:8]+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return &File{file, path}, err
}

// Commit closes the file, and gives it its name.
func (f *File) Commit() error {
	if err := f.Close(); err != nil {
		return err
	}
	return os.Rename(f.Name(), f.path)
}

// Discard removes the file, unless it was committed.
func (f *File) Discard() { _, _ = f.Close(), os.Remove(f.Name()) }

// WritePrivate replaces a file with one that only its owner can read.
func WritePrivate(path string, content []byte) error { return write(path, content, 0o600) }

// Write replaces a file, or creates it and its folders. A file keeps its
// permissions, and a link to it stays a link.
func Write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	target, linkErr := filepath.EvalSymlinks(path)
	if info, err := os.Stat(target); errors.Join(linkErr, err) == nil {
		return write(target, content, info.Mode().Perm())
	}
	return write(path, content, 0o644)
}

func write(path string, content []byte, mode fs.FileMode) error {
	file, err := Create(path, mode)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(content); err != nil {
		return err
	}
	return file.Commit()
}
