package project

import (
	"bytes"
	"context"
	"errors"
	"go/build"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/jetway-io/jetway/internal/generator/config"
	"github.com/jetway-io/jetway/internal/tool/atomicfile"
	"github.com/jetway-io/jetway/templates"
)

// maxFlatResources is the size of provider up to which one API group is enough.
// It counts all resources, not the included ones, because a provider's groups
// should not have to change when more are included.
const maxFlatResources = 100

// scaffoldData is what the templates see.
type scaffoldData struct {
	Name, Source, Version string

	// These are for jetway.yaml. Example is one of the provider's type names.
	Group, Grouping, Example string
	Include                  []string

	// Output is the way from jetway.yaml to the output folder: "", or a path
	// that ends in a slash.
	Output    string
	Imports   []string
	OwnModule bool

	// Package is the name of a Go package that is already beside jetway.yaml, or "".
	Package string
}

func render(name string, data scaffoldData) ([]byte, error) {
	var out bytes.Buffer
	err := template.Must(template.ParseFS(templates.Files, "scaffold/"+name+".tmpl")).Execute(&out, data)
	return out.Bytes(), err
}

// config returns the existing configuration, or a new one with its text.
func (in *initializer) config(ctx context.Context) (*config.Config, []byte, error) {
	if in.existing != nil {
		return in.existing, nil, nil
	} else if in.checkout != nil {
		return in.upjetConfig(ctx)
	}
	types := slices.Concat(slices.Sorted(maps.Keys(in.schema.Resources)), slices.Sorted(maps.Keys(in.schema.DataSources)))
	data := scaffoldData{
		Source: in.address.Source(), Version: in.version, Include: in.opts.Include,
		Grouping: string(config.GroupingFlat), Example: types[0],
	}
	if len(in.schema.Resources) > maxFlatResources {
		data.Grouping = string(config.GroupingService)
	}
	parse := func() (*config.Config, []byte, error) {
		text, err := render(config.FileName, data)
		if err != nil {
			return nil, nil, err
		}
		cfg, err := config.Parse(filepath.Join(in.opts.Dir, config.FileName), text)
		return cfg, text, err
	}
	// A first draft checks the flags and finds the defaults, for the second to spell out.
	data.Group = strconv.Quote(in.opts.APIGroup)
	draft, _, err := parse()
	if err != nil {
		return nil, nil, err
	}
	data.Name, data.Group = draft.Name, draft.API.Group
	if data.Name == "null" {
		data.Name = strconv.Quote(data.Name) // hashicorp/null is a real provider.
	}
	return parse()
}

// renderScaffold returns the files that an author starts from, by path.
func renderScaffold(dir string, cfg *config.Config, mod *module) (map[string][]byte, error) {
	importPath, err := mod.importPath(cfg.Output)
	if err != nil {
		return nil, err
	}
	data := scaffoldData{
		Name: cfg.Name, Source: cfg.Terraform.Source, OwnModule: mod.dir == dir,
		Imports: slices.Sorted(slices.Values([]string{importPath + "/internal/controller", jetwayModule + "/pkg/runtime"})),
	}
	if output, err := filepath.Rel(dir, cfg.Output); err == nil && output != "." {
		data.Output = filepath.ToSlash(output) + "/"
	}
	if existing, err := build.ImportDir(dir, 0); err == nil {
		data.Package = existing.Name
	}
	files := map[string][]byte{}
	paths := []string{filepath.Join(dir, "generate.go"), filepath.Join(dir, "README.md"), filepath.Join(cfg.Output, "cmd", "provider", "main.go")}
	if data.OwnModule {
		// A project inside a larger module is not the top of its repository.
		paths = append(paths, filepath.Join(dir, "Makefile"), filepath.Join(dir, ".gitignore"), filepath.Join(dir, ".github", "workflows", "jetway.yml"))
	}
	for _, path := range paths {
		// Go embeds no file whose name starts with a dot.
		if files[path], err = render(strings.TrimPrefix(filepath.Base(path), "."), data); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// writeScaffold writes the files that do not exist yet.
func (in *initializer) writeScaffold(files map[string][]byte, report *Report) error {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		switch _, err := os.Lstat(path); {
		case err == nil && in.existing == nil:
			in.notef("Kept your %s.", path)
		case errors.Is(err, fs.ErrNotExist):
			if err := atomicfile.Write(path, files[path]); err != nil {
				return err
			}
			report.Changes.Added = append(report.Changes.Added, path)
		case err != nil:
			return err
		}
	}
	return nil
}
