// Package registrydocs reads descriptions from a Terraform provider's
// documentation, in the layouts that the Terraform Registry publishes.
package registrydocs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/jetway-io/jetway/internal/text/textfile"
	"github.com/jetway-io/jetway/internal/tf"
)

// maxPageBytes is several times the largest page of the AWS provider.
const maxPageBytes = 8 << 20

// A Folder is an index of documentation pages.
type Folder struct {
	pages map[pageKey]string
}

type pageKey struct {
	mode tf.Mode
	stem string
}

// Open indexes a folder that holds resources and data-sources, or r and d.
func Open(dir string) (*Folder, error) {
	f := &Folder{pages: map[pageKey]string{}}
	if err := f.index(dir, tf.Provider); err != nil {
		return nil, fmt.Errorf("cannot read the docs folder of jetway.yaml: %w", err)
	}
	found := false
	for _, sub := range []pageKey{
		{tf.Managed, "r"}, {tf.Managed, "resources"},
		{tf.Data, "d"}, {tf.Data, "data-sources"},
	} {
		switch err := f.index(filepath.Join(dir, sub.stem), sub.mode); {
		case err == nil:
			found = true
		case !errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("cannot read the docs folder of jetway.yaml: %w", err)
		}
	}
	if !found {
		return nil, fmt.Errorf("the docs folder %s holds none of the folders resources, data-sources, r and d", dir)
	}
	return f, nil
}

func (f *Folder) index(dir string, mode tf.Mode) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if ext := filepath.Ext(name); !entry.IsDir() && (ext == ".md" || ext == ".markdown") {
			stem, _, _ := strings.Cut(name, ".")
			f.pages[pageKey{mode, stem}] = filepath.Join(dir, name)
		}
	}
	return nil
}

// Page returns the page of a Terraform type. It is empty if there is none.
func (f *Folder) Page(mode tf.Mode, terraformType string) (*Page, error) {
	_, short, _ := strings.Cut(terraformType, "_")
	stems := []string{short, terraformType}
	if mode == tf.Provider {
		stems = []string{"index"}
	}
	for _, stem := range stems {
		if path, ok := f.pages[pageKey{mode, stem}]; ok {
			text, err := read(path)
			if err != nil {
				return nil, fmt.Errorf("cannot read the documentation of %s: %w", terraformType, err)
			}
			return parse(string(text)), nil
		}
	}
	return &Page{}, nil
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return textfile.Read(file, maxPageBytes)
}
