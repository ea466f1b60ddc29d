package validate

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/jetway-io/jetway/internal/tool/manifest"
)

const (
	stdinPath    = "-"
	maxFileBytes = 256 << 20
)

// expand replaces each folder by the manifests in it, and lists no file twice.
func expand(paths []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, path := range paths {
		found, err := []string{path}, error(nil)
		if path != stdinPath {
			found, err = manifest.Find(path)
		}
		if err != nil {
			return nil, err
		} else if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no .yaml, .yml or .json file", path)
		}
		for _, file := range found {
			if clean := filepath.Clean(file); !seen[clean] {
				seen[clean], files = true, append(files, file)
			}
		}
	}
	return files, nil
}

func read(path string, stdin io.Reader) ([]manifest.Document, error) {
	if path == stdinPath {
		return manifest.Read("<stdin>", stdin, maxFileBytes)
	}
	return manifest.ReadFile(path, maxFileBytes)
}
