package validate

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

const (
	stdinPath    = "-"
	maxFileBytes = 256 << 20
)

// expand replaces each folder by the manifests in it, and lists no file twice.
func expand(paths []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, path := range paths {
		found := []string{path}
		if info, err := os.Stat(path); path != stdinPath && err != nil {
			return nil, err
		} else if path != stdinPath && info.IsDir() {
			if found, err = manifestsIn(path); err != nil {
				return nil, err
			}
		}
		for _, file := range found {
			if clean := filepath.Clean(file); !seen[clean] {
				seen[clean], files = true, append(files, file)
			}
		}
	}
	return files, nil
}

// manifestsIn passes over what is hidden, such as .git and an editor's files.
func manifestsIn(dir string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case !entry.IsDir() && !hidden && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			files = append(files, filepath.Join(dir, name))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no .yaml, .yml or .json file", dir)
	}
	return files, err
}

// read returns a file's text, and the name that findings give it.
func read(path string, stdin io.Reader) (name string, text []byte, err error) {
	name, source := "<stdin>", stdin
	if path != stdinPath {
		file, err := os.Open(path)
		if err != nil {
			return "", nil, err
		}
		defer file.Close()
		name, source = path, file
	}
	if text, err = textfile.Read(source, maxFileBytes); err != nil {
		return "", nil, fmt.Errorf("%s: %w", name, err)
	}
	return name, text, nil
}
