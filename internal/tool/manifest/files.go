// Package manifest reads Kubernetes manifests. It finds the files in a folder,
// splits a file into documents, and takes the objects out of lists.
package manifest

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jetway-io/jetway/internal/text/textfile"
)

// HasExtension reports whether a name is that of a YAML or JSON file.
func HasExtension(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// Find returns the YAML and JSON files at any depth in a folder, in order, or the
// path itself if that is no folder. It skips what is hidden, such as .git.
func Find(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && HasExtension(name):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	return files, err
}

// ReadFile is [Read] for the file at a path.
func ReadFile(path string, limit int64) ([]Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file, limit)
}

// Read returns the documents of a file in any encoding, of up to limit bytes.
func Read(name string, r io.Reader, limit int64) ([]Document, error) {
	text, err := textfile.Read(r, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return split(name, text), nil
}
