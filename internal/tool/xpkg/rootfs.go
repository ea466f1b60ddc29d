package xpkg

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const (
	whiteout       = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
	// maxLinks is the kernel's limit on the symbolic links in one path.
	maxLinks = 40
)

// A rootFS is the files that a stack of layers leaves, by absolute path. Nothing is
// unpacked: the layers are stored without compression, and read in place.
type rootFS map[string]entry

// An entry is a member of a tar file on disk.
type entry struct {
	header  *tar.Header
	archive string
	offset  int64
}

func readRootFS(ctx context.Context, layers []v1.Layer, work string) (rootFS, error) {
	r := rootFS{}
	for _, layer := range layers {
		content, err := layer.Uncompressed()
		if err != nil {
			return nil, err
		}
		archive, _, _, err := spool(ctx, work, content)
		if err := errors.Join(err, content.Close()); err != nil {
			return nil, err
		}
		entries, err := listArchive(archive)
		if err != nil {
			return nil, fmt.Errorf("a layer is not a tar archive: %w", err)
		}
		r.apply(entries)
	}
	return r, nil
}

// apply lays one layer over the others. Its whiteouts hide nothing of its own.
func (r rootFS) apply(layer []entry) {
	removeBelow := func(dir string) {
		prefix := strings.TrimSuffix(dir, "/") + "/"
		maps.DeleteFunc(r, func(name string, _ entry) bool { return strings.HasPrefix(name, prefix) })
	}
	for _, e := range layer {
		dir, file := path.Split(e.name())
		if file == opaqueWhiteout {
			removeBelow(r.resolve(dir))
		} else if hidden, ok := strings.CutPrefix(file, whiteout); ok {
			name := path.Join(r.resolve(dir), hidden)
			delete(r, name)
			removeBelow(name)
		}
	}
	for _, e := range layer {
		dir, file := path.Split(e.name())
		if strings.HasPrefix(file, whiteout) {
			continue
		}
		name := path.Join(r.resolve(dir), file)
		if old, ok := r[name]; ok && old.header.Typeflag == tar.TypeDir && e.header.Typeflag != tar.TypeDir {
			removeBelow(name)
		}
		if target, ok := r[r.resolve(e.header.Linkname)]; ok && e.header.Typeflag == tar.TypeLink {
			e = target
		}
		r[name] = e
	}
}

// resolve follows symbolic links as a process in the image would. What it
// returns need not exist.
func (r rootFS) resolve(name string) string {
	resolved, rest := "/", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		e, ok := r[next]
		if !ok || e.header.Typeflag != tar.TypeSymlink || links == maxLinks {
			resolved = next
			continue
		}
		if links++; path.IsAbs(e.header.Linkname) {
			resolved = "/"
		}
		rest = append(strings.Split(e.header.Linkname, "/"), rest...)
	}
	return resolved
}

// file returns the regular file at a path, following links.
func (r rootFS) file(name string) (entry, bool) {
	e, ok := r[r.resolve(name)]
	return e, ok && e.header.Typeflag == tar.TypeReg
}

// listArchive indexes a tar file without reading its members.
func listArchive(archive string) ([]entry, error) {
	file, err := os.Open(archive)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var entries []entry
	for reader := tar.NewReader(file); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return entries, nil
		} else if err != nil {
			return nil, err
		}
		offset, err := file.Seek(0, io.SeekCurrent)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{header: header, archive: archive, offset: offset})
	}
}

func (e entry) name() string { return path.Clean("/" + e.header.Name) }

// A member reads one entry.
type member struct {
	*io.SectionReader
	io.Closer
}

func (e entry) open() (member, error) {
	file, err := os.Open(e.archive)
	if err != nil {
		return member{}, err
	}
	return member{io.NewSectionReader(file, e.offset, e.header.Size), file}, nil
}

func (e entry) read() ([]byte, error) { return readAll(e.open()) }

// readAll takes the results of an open, and reads and closes the file.
func readAll(r io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}
